"""A camera's path through a whole take."""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, as_floats, as_rotations, as_times, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens

MOST_FRAMES = 10_000_000
"""46 hours at 60 frames a second."""

_LENS = Lens()


class Track:
    """One camera for each frame. A lens value or `shots` may be a single number, which then holds throughout."""

    def __init__(
        self,
        times: ArrayLike,
        positions: ArrayLike,
        rotations_xyzw: ArrayLike,
        *,
        fov_y_deg: ArrayLike = _LENS.fov_y_deg,
        focus_distance: ArrayLike = _LENS.focus_distance,
        f_stop: ArrayLike = _LENS.f_stop,
        shots: ArrayLike = 0,
        aspect: float = _LENS.aspect,
        near: float = _LENS.near,
        cut_reasons: Mapping[int, str] | None = None,
        shot_subjects: Mapping[int, tuple[str, ...]] | None = None,
        shot_labels: Mapping[int, str] | None = None,
        blended_subjects: Mapping[int, tuple[str, ...]] | None = None,
    ) -> None:
        self.times = as_times("times", times)
        self.positions = as_floats("positions", positions, len(self), 3)
        self.rotations_xyzw = as_rotations("rotations_xyzw", rotations_xyzw, len(self))
        self.fov_y_deg = self._per_frame("fov_y_deg", fov_y_deg)
        self.focus_distance = self._per_frame("focus_distance", focus_distance)
        self.f_stop = self._per_frame("f_stop", f_stop)
        self.shots = self._per_frame("shots", shots).astype(np.int64)
        self.aspect, self.near = aspect, near
        self.cut_reasons = dict(cut_reasons or {})
        """Why each cut was made, where that is known, by the first frame after it."""
        self.shot_subjects = dict(shot_subjects or {})
        """Whom each shot opens on, by its number, where that is not everyone."""
        self.blended_subjects = dict(blended_subjects or {})
        """Whom a shot is of on each frame, by its number, where a blend has changed that since it opened."""
        self.shot_labels = dict(shot_labels or {})
        """What each shot is, such as "close-up of hero", where that is known."""
        for extreme in (np.min, np.max):  # Lens refuses what is out of range.
            self._lens(extreme(self.fov_y_deg), extreme(self.focus_distance), extreme(self.f_stop))

    @classmethod
    def from_cameras(cls, times: ArrayLike, cameras: Iterable[Camera]) -> "Track":
        frames = list(cameras)
        if not frames:
            raise BadInput("a track needs at least one camera")
        opening = {camera.shot: camera.subjects for camera in reversed(frames)}
        return cls(
            times,
            [camera.position for camera in frames],
            [camera.rotation_xyzw for camera in frames],
            fov_y_deg=[camera.lens.fov_y_deg for camera in frames],
            focus_distance=[camera.lens.focus_distance for camera in frames],
            f_stop=[camera.lens.f_stop for camera in frames],
            shots=[camera.shot for camera in frames],
            aspect=frames[0].lens.aspect,
            near=min(camera.lens.near for camera in frames),
            cut_reasons={frame: camera.cut_reason for frame, camera in enumerate(frames) if camera.cut_reason},
            shot_subjects={shot: names for shot, names in opening.items() if names},
            blended_subjects={
                frame: camera.subjects for frame, camera in enumerate(frames) if camera.subjects != opening[camera.shot]
            },
        )

    @property
    def cuts(self) -> list[int]:
        """The first frame after each cut."""
        return (np.flatnonzero(np.diff(self.shots)) + 1).tolist()

    def camera(self, frame: int) -> Camera:
        return Camera(
            self.positions[frame].copy(),
            self.rotations_xyzw[frame].copy(),
            self._lens(self.fov_y_deg[frame], self.focus_distance[frame], self.f_stop[frame]),
            int(self.shots[frame]),
            self.cut_reasons.get(frame, ""),
            self.blended_subjects.get(frame, self.shot_subjects.get(int(self.shots[frame]), ())),
        )

    def __len__(self) -> int:
        return len(self.times)

    def __iter__(self) -> Iterator[Camera]:
        return map(self.camera, range(len(self)))

    def _per_frame(self, name: str, values: ArrayLike) -> Floats:
        return as_floats(name, np.full(len(self), values) if np.ndim(values) == 0 else values, len(self))

    def _lens(self, fov_y_deg: float, focus_distance: float, f_stop: float) -> Lens:
        return Lens(
            fov_y_deg=float(fov_y_deg),
            aspect=self.aspect,
            near=self.near,
            focus_distance=float(focus_distance),
            f_stop=float(f_stop),
        )


def frame_times(start_s: float, end_s: float, fps: float) -> Floats:
    """The frames from `start_s` to the first that reaches `end_s`, forgiving times that a file has rounded."""
    steps = (end_s - start_s) * positive("fps", fps)
    if not steps < MOST_FRAMES:
        raise BadInput(f"{end_s - start_s:g} s at {fps:g} fps is over the limit of {MOST_FRAMES:,} frames")
    return start_s + np.arange(math.ceil(steps - 0.05) + 1) / fps

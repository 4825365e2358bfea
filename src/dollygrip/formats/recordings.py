"""Reads a recorded or exported camera path, in any format."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from dollygrip.formats.cameras import chan, colmap, datasets, nerfstudio, opencv, track_csv
from dollygrip.formats.cameras.raw import Raw
from dollygrip.formats.source import Source, read_text, reading
from dollygrip.formats.transforms import matrices_from_quaternions, turned
from dollygrip.geometry.scene import Scene
from dollygrip.model.arrays import Floats, Ints, as_rotations, positive
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.store import PathLike
from dollygrip.model.track import Track

SHORTEST_GAP_S, SHORTEST_GAP_STEPS = 0.25, 3.5
"""A pause between poses is a gap if it is longer than both: so many seconds, and so many of the usual steps."""


@dataclass(frozen=True, eq=False)
class Recording:
    track: Track
    """Every pose, in Z-up metres. A new shot starts after each gap."""
    axes: Axes
    """The file's coordinates."""
    format: str
    size: tuple[int, int] | None
    """The picture's, in pixels, where the file gives it."""
    files: tuple[Path, ...]
    notes: tuple[str, ...]
    """What had to be assumed or left out."""

    @property
    def takes(self) -> list[Track]:
        """The unbroken stretches between its gaps and cuts."""
        track = self.track
        return [
            Track(
                track.times[rows],
                track.positions[rows],
                track.rotations_xyzw[rows],
                **{name: getattr(track, name)[rows] for name in track_csv.LENS_COLUMNS},
                aspect=track.aspect,
                near=track.near,
            )
            for rows in itertools.starmap(slice, itertools.pairwise([0, *track.cuts, len(track)]))
        ]


def load_recording(
    path: PathLike,
    scene: Scene | None = None,
    *,
    up: str | Sequence[float] | None = None,
    scale: float | None = None,
    fps: float | None = None,
    lens: Lens | None = None,
    camera: str | None = None,
    animation: Sequence[str] = (),
    rotation_order: str | None = None,
) -> Recording:
    """Reads our CSV or .npz, TUM, KITTI, EuRoC, RealEstate10K, COLMAP, nerfstudio, .chan or a glTF camera.

    With a `scene`, the poses are taken to line up with its file, as those that `save_track` writes do.
    `fps` is for formats that count frames, and `lens` for what the file leaves out. `camera` and `animation` choose
    within a glTF file. `rotation_order` is a .chan file's.
    """
    file, lens = Path(path), lens or Lens()
    with reading(file):
        raw = _read(file, camera, animation, rotation_order)
        notes = []
        times = raw.times
        if raw.fps:
            rate = fps or float(raw.stamp.get("fps", raw.fps))
            times = times / positive("fps", rate)
            notes += [] if fps or "fps" in raw.stamp else [f"it has no times: took {rate:g} fps; --fps overrides"]
        if "fov_y_deg" not in raw.lens:
            notes.append(f"it has no lens: took a field of view of {lens.fov_y_deg:.3g} degrees; --fov overrides")
        rows = _rising(times)
        if len(rows) < len(times):
            notes.append(f"left out {len(times) - len(rows):,} poses that repeat the time of the one before")
        rotations = as_rotations("rotations", raw.rotations_xyzw[rows], len(rows))
        axes = _axes(raw, rotations, scene, up, scale)
        turn, metres = _world_from_file(raw, axes, scene if up is None and scale is None else None)
        values: dict[str, Any] = {
            name: raw.lens[name][rows] if name in raw.lens else getattr(lens, name) for name in track_csv.LENS_COLUMNS
        }
        if "focus_distance" in raw.lens:
            values["focus_distance"] = values["focus_distance"] * metres
        shots, gaps = _shots(times[rows], None if raw.shots is None else raw.shots[rows])
        aspect = float(raw.stamp.get("aspect", raw.size[0] / raw.size[1] if raw.size else lens.aspect))
        near = float(raw.stamp["near"]) * (metres if raw.format == "glTF" else 1) if "near" in raw.stamp else lens.near
        poses = raw.positions[rows] @ turn.T * metres, turned(turn, rotations)
        track = Track(times[rows], *poses, **values, shots=shots, aspect=aspect, near=near, cut_reasons=gaps)
    return Recording(track, axes, raw.format, raw.size, (file, *raw.files), tuple(notes))


def _read(path: Path, camera: str | None, animation: Sequence[str], rotation_order: str | None) -> Raw:
    suffix = path.suffix.lower()
    if path.is_dir() or re.fullmatch(r"(images|cameras|points3D)\.(txt|bin)", path.name):
        return colmap.read_colmap(path)
    if suffix in (".glb", ".gltf"):
        from dollygrip.formats.gltf.cameras import read_gltf_camera

        return read_gltf_camera(Source(path, animation), camera)
    if suffix == ".npz":
        return opencv.read_opencv(path)
    text = read_text(path)
    if suffix.startswith(".usd") or "\0" in text:
        raise BadInput("is not a format that cameras are read from; export the camera as glTF")
    if suffix == ".json":
        return nerfstudio.read_nerfstudio(text)
    if suffix == ".chan":
        return chan.read_chan(text, rotation_order)
    head = text[:4096].lower()
    if "q_rs_w" not in head and ("fov" in head or (suffix in (".csv", ".tsv") and not re.search(r"(?m)^\d{18}", head))):
        return track_csv.read_csv(text)
    return datasets.read_dataset(path, text)


def _rising(times: Floats) -> Ints:
    """The poses to keep: loggers repeat a time now and then."""
    steps = np.diff(times, prepend=-np.inf)
    if (steps < 0).any():
        raise BadInput(f"pose {np.argmax(steps < 0) + 1} is earlier than the one before it; sort them by time")
    return np.flatnonzero(steps > 0)


def _axes(
    raw: Raw, rotations: Floats, scene: Scene | None, up: str | Sequence[float] | None, scale: float | None
) -> Axes:
    fixed = raw.format in ("glTF", "chan")
    level = scene.axes if scene and not fixed else None
    if up is None:
        up = raw.stamp.get("up") or (level.up if level else raw.up)
    if up is None:
        raise BadInput('does not say which way is up; give --up, or start it with "# dollygrip-track 1 up=y scale=1"')
    if scale is None:
        scale = float(raw.stamp.get("scale", level.scale if level else 1.0))
    return Axes(up if len(up) else _level_up(rotations), scale)


def _world_from_file(raw: Raw, axes: Axes, scene: Scene | None) -> tuple[Floats, float]:
    """A turn and a scale. A format with axes of its own sits beside the level as that is stated, not as it is."""
    if scene is None or raw.format not in ("glTF", "chan"):
        return axes.world_from_file, axes.scale
    turn = scene.axes.world_from_file @ scene.stated_axes.world_from_file.T @ axes.world_from_file
    return turn, axes.scale * scene.axes.scale / scene.stated_axes.scale


def _level_up(rotations_xyzw: Floats) -> Sequence[float]:
    """The direction that leaves the cameras with least roll and, of those that do, is nearest to their own up."""
    turns = matrices_from_quaternions(rotations_xyzw)
    rights, own_up = turns[:, :, 0], turns[:, :, 1].mean(axis=0)
    return np.linalg.solve(rights.T @ rights / len(rights) + 0.002 * np.eye(3), own_up).tolist()


def _shots(times: Floats, stated: Floats | None) -> tuple[Ints, dict[int, str]]:
    """Each pose's shot, and a reason for each cut that a gap makes."""
    steps = np.diff(times)
    gaps = steps > max(SHORTEST_GAP_S, SHORTEST_GAP_STEPS * np.median(steps) if len(steps) else 0)
    shots = np.zeros(len(times)) if stated is None else stated
    gaps &= np.diff(shots) == 0
    reasons = {int(step) + 1: f"a gap of {steps[step]:.3g} s in the recording" for step in np.flatnonzero(gaps)}
    return (shots + np.cumsum(np.r_[0, gaps])).astype(np.int64), reasons

"""One move, played on new subjects in open space."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.framing.body import CHEST
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import distance, set_row
from dollygrip.model.arrays import Floats, as_times, interpolated, positive
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track, frame_times
from dollygrip.moves.move import Move
from dollygrip.moves.setups import Picture, Reel, as_reel, as_stance, rotation_of, set_up

HEADING_BLUR_S = 0.5
"""A subject's heading is averaged over about this long each way, or its every twitch would swing the camera."""

_BLUR_RATE = 100.0
_BLUR = np.exp(-0.5 * np.linspace(-4, 4, 2 * round(4 * HEADING_BLUR_S * _BLUR_RATE) + 1) ** 2)

LEAST_SPACING = 1e-3
"""In heights: two subjects nearer than this have no line between them."""


def retarget(
    move: Move,
    subjects: Motion | Sequence[Motion],
    *,
    start_s: float | None = None,
    fps: float = 60.0,
    times: ArrayLike | None = None,
    aspect: float = Lens().aspect,
    level: bool = False,
) -> Track:
    """The move on these subjects, each at its recorded place on screen. Nothing is checked against a level.

    It starts at `start_s`, by default when the first subject's motion does, and has frames at `fps` or at `times`.
    Two subjects of unlike height keep their places only if the horizon tilts; with `level` the horizon holds instead.
    """
    motions = as_motions(subjects)
    if len(motions) != move.subject_count:
        raise BadInput(f'"{move.name}" is a {move.kind} move, and needs {move.subject_count}, not {len(motions)}')
    start_s = float(motions[0].times[0]) if start_s is None else start_s
    frames = frame_times(start_s, start_s + move.seconds, fps) if times is None else as_times("times", times)
    picture, rows = Picture(positive("aspect", aspect), 0.0, bool(level)), np.empty((len(frames), 10))
    start = stances(motions, np.array([start_s], float))[0]
    _play(as_reel([move]), frames - start_s, stances(motions, frames), start, picture, rows)
    lens = {"fov_y_deg": rows[:, 7], "focus_distance": rows[:, 8], "f_stop": rows[:, 9], "aspect": aspect}
    return Track(frames, rows[:, :3], rows[:, 3:7], **lens)  # type: ignore[arg-type]


def as_motions(subjects: Motion | Sequence[Motion]) -> list[Motion]:
    motions = [subjects] if isinstance(subjects, Motion) else list(subjects)
    if len(motions) not in (1, 2) or not all(isinstance(each, Motion) for each in motions):
        raise BadInput("a move has one or two subjects: give a Motion, or a list of two")
    return motions


def stances(motions: Sequence[Motion], times: Floats) -> Floats:
    """The numbers of a `Stance` for each time."""
    chests = [
        interpolated(times, each.times, each.positions) + np.array([0, 0, CHEST * each.height]) for each in motions
    ]
    height, spacing = motions[0].height, np.linalg.norm(chests[-1] - chests[0], axis=1)
    if len(motions) == 2 and spacing.min() < LEAST_SPACING * height:
        raise BadInput(f"the two subjects are in the same place at {times[spacing.argmin()]:.2f} s")
    return np.column_stack([chests[0], chests[-1], _headings(motions[0], times), np.full(len(times), height)])


def _headings(motion: Motion, times: Floats) -> Floats:
    """Blurred on a grid that depends on the motion alone, so that a moment's heading is the same in every call."""
    ticks, half = (times.clip(motion.times[0], motion.times[-1]) - motion.times[0]) * _BLUR_RATE, len(_BLUR) // 2
    grid = np.arange(math.floor(ticks[0]) - half, math.ceil(ticks[-1]) + half + 1)
    headings = np.unwrap(np.arctan2(motion.forwards[:, 1], motion.forwards[:, 0]))
    even = np.interp(grid, (motion.times - motion.times[0]) * _BLUR_RATE, headings)
    return np.interp(ticks, grid[half:-half], np.convolve(even, _BLUR / _BLUR.sum(), "valid"))


@kernel
def _play(reel: Reel, times: Floats, stood: Floats, start: Floats, picture: Picture, rows: Floats) -> None:
    """Each row gets a position, a rotation, the field of view, the focus distance and the f-stop."""
    for frame in range(len(times)):
        setup = set_up(reel, 0, times[frame], as_stance(stood[frame]), as_stance(start), picture)
        set_row(rows, frame, setup.eye)
        rows[frame, 3], rows[frame, 4], rows[frame, 5], rows[frame, 6] = rotation_of(setup)
        rows[frame, 7] = 2.0 * math.degrees(math.atan(setup.half_height))
        rows[frame, 8], rows[frame, 9] = setup.focus * distance(setup.eye, setup.target), setup.f_stop

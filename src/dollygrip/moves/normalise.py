"""From a recording and its subjects to a move."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from dollygrip.framing.projection import View, project
from dollygrip.framing.toric import to_toric
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, quat, to_angles
from dollygrip.geometry.vectors import distance, row, sub
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.moves.move import (
    BEARING,
    COLUMNS,
    FIRST_X,
    FIRST_Y,
    FIXED,
    FOCUS,
    FOV_Y,
    KINDS,
    LONGEST_S,
    ONE,
    PHI,
    RANGE,
    RISE,
    ROLL,
    SECOND_X,
    SECOND_Y,
    THETA,
    TWO,
    Move,
)
from dollygrip.moves.retarget import as_motions, retarget, stances
from dollygrip.moves.setups import as_stance, between

FIXED_WITHIN = 0.02
"""A camera that strays by less than this share of its distance from the subject is a fixed one."""

FURTHEST_OFF_SCREEN = 10.0
"""In half pictures from the centre. A subject may leave the picture, but no move is framed on one further out."""

MOST_TURN_ERROR_DEG = 0.005
MOST_PLACE_ERROR = 1e-4
"""In heights of the subject. A move must give its recording back this nearly."""


def normalise(
    track: Track,
    subjects: Motion | Sequence[Motion],
    *,
    name: str = "move",
    contexts: Iterable[str] = (),
    fixed: bool | None = None,
    source: str = "",
) -> Move:
    """The move of one uncut `track` relative to its one or two subjects, whose motions share its clock.

    `fixed` says whether the camera stays put when a lone subject moves; by default it does if the recorded one did.
    """
    motions = as_motions(subjects)
    _check_recording(track, motions)
    stood = stances(motions, track.times)
    if len(motions) == 2 and fixed:
        raise BadInput("a fixed camera has one subject, not two")
    if fixed is None:
        strays = np.linalg.norm(np.ptp(track.positions, axis=0))
        fixed = bool(strays < FIXED_WITHIN * np.linalg.norm(track.positions - stood[:, :3], axis=1).min())
    kind = TWO if len(motions) == 2 else FIXED if fixed else ONE
    keys = np.zeros((len(track), COLUMNS))
    keys[:, FOV_Y:] = np.column_stack([np.radians(track.fov_y_deg), track.focus_distance, track.f_stop])
    astray = _describe(track.positions, track.rotations_xyzw, float(track.aspect), stood, kind, keys)
    if astray >= 0:
        raise BadInput(
            f"{track.times[astray] - track.times[0]:.2f} s into the recording, a subject is beside or behind the "
            "camera; check where it is, or leave that part out"
        )
    angles = [PHI if kind == TWO else BEARING, ROLL]
    keys[:, angles] = np.unwrap(keys[:, angles], axis=0)
    move = Move(name, KINDS[kind], track.times, keys, contexts=contexts, source=source)
    _check_replay(move, track, motions)
    return move


def _check_recording(track: Track, motions: Sequence[Motion]) -> None:
    first, last = track.times[[0, -1]]
    if track.cuts:
        raise BadInput(
            f"the recording has a cut or a gap {track.times[track.cuts[0]] - first:.2f} s in; a move has none"
        )
    if not 0.0 < last - first <= LONGEST_S:
        raise BadInput(f"the recording lasts {last - first:g} s; a move lasts above 0 and at most {LONGEST_S:g} s")
    for motion in motions:
        if len(motion.times) > 1 and (motion.times[0] >= last or motion.times[-1] <= first):
            raise BadInput(
                f"a subject moves from {motion.times[0]:.2f} to {motion.times[-1]:.2f} s, but the recording runs from "
                f"{first:.2f} to {last:.2f} s; give both the same clock"
            )


def _check_replay(move: Move, track: Track, motions: Sequence[Motion]) -> None:
    """Places on screen fix the camera everywhere but straight above the subjects, or on the line through two."""
    again = retarget(move, motions, start_s=track.times[0], times=track.times, aspect=track.aspect)
    alike = abs(np.einsum("ij,ij->i", again.rotations_xyzw, track.rotations_xyzw))
    turned = alike < math.cos(math.radians(MOST_TURN_ERROR_DEG) / 2)
    shifted = np.linalg.norm(again.positions - track.positions, axis=1) > MOST_PLACE_ERROR * motions[0].height
    if len(wrong := np.flatnonzero(turned | shifted)):
        cause = "is in line with both subjects" if shifted[wrong[0]] else "looks straight down or up"
        raise BadInput(
            f"{move.times[wrong[0]]:.2f} s into the recording, the camera {cause}, which no framing describes; "
            "check which way is up, or leave that part out"
        )


@kernel
def _describe(eyes: Floats, rotations: Floats, aspect: float, stood: Floats, kind: int, keys: Floats) -> int:
    """Completes keys that hold the lens. Gives the first frame with a subject far out of the picture, or else -1."""
    for frame in range(len(eyes)):
        eye, stance, values = row(eyes, frame), as_stance(stood[frame]), keys[frame]
        half_height = math.tan(values[FOV_Y] / 2)
        view = View(eye, quat(rotations[frame]), half_height * aspect, half_height)
        first, second = project(view, stance.first), project(view, stance.second)
        for x, y, depth in (first, second):
            if depth <= 0.0 or max(abs(x), abs(y)) > FURTHEST_OFF_SCREEN:
                return frame
        values[FIRST_X], values[FIRST_Y] = first[:2]
        values[ROLL] = to_angles(view.rotation_xyzw)[2]
        values[FOCUS] /= distance(eye, between(eye, stance.first, stance.second))
        if kind == TWO:
            _, values[THETA], values[PHI] = to_toric(eye, stance.first, stance.second)
            values[SECOND_X], values[SECOND_Y] = second[:2]
        else:
            base = as_stance(stood[0]) if kind == FIXED else stance
            yaw, values[RISE] = angles_of(sub(eye, base.first))
            values[BEARING], values[RANGE] = yaw - base.heading, distance(eye, base.first) / base.height
    return -1

"""How a camera's footage does on each beat: whether it can be shown at all, and how good it is."""

import math
from typing import NamedTuple

from dollygrip.directing.editing.mounts import Footage
from dollygrip.framing.body import HEAD, HEIGHT, body_gap, body_point, hidden_from
from dollygrip.framing.limits import JOLT_ACCELERATION, JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.framing.projection import View, in_frame
from dollygrip.framing.quality import shot_quality
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, inverse, quat, to_rotvec
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import distance, dot, flat, lerp, norm, row, scaled, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.subject import HUMAN_HEIGHT

QUALITY, LOST, COLUMNS = 0, 1, 2
"""Columns of a rating: the mean quality, and the share of the beat on which a subject is out of view."""

LOOKS_PER_S = 30.0
"""How often quality is judged. Contacts and jolts are looked for on every frame."""

FROM_BEHIND = 0.7
"""What is left of the quality when a subject is seen from straight behind."""

HASTY_PAN = 0.6
"""A pan of this many picture widths a second halves the quality."""

DRIFT = math.log(3.0)
"""A subject that comes this many times nearer than it was framed, or goes as much further, halves the quality."""

CAUTION = 0.8
"""The share of a jolt that footage may reach."""


class Stretch(NamedTuple):
    """Some beats of the take. Frames count from the start of the first."""

    edges: Ints
    solids: Solids
    bodies: Floats
    forwards: Floats
    fps: float
    camera_radius: float


class Optics(NamedTuple):
    half_width: float
    half_height: float
    framed_from: float
    """The distance that it was framed at; 0 if it was not framed at one moment."""
    heads_only: bool
    """For a shot so close that no more of its subjects can show."""


@kernel
def sound_beats(stretch: Stretch, footage: Footage, own: Ints, key: int) -> tuple[int, int]:
    """The beats on either side of the `key` one in which the camera neither touches anything nor jolts."""
    first = stop = key
    while stop < len(stretch.edges) - 1 and _is_sound(stretch, footage, own, stop):
        stop += 1
    while stop > key and first > 0 and _is_sound(stretch, footage, own, first - 1):
        first -= 1
    return first, stop


@kernel
def rate(stretch: Stretch, footage: Footage, own: Ints, optics: Optics, first: int, ratings: Floats) -> None:
    """Fills a row of `ratings` for each beat from `first` on."""
    stride = max(int(stretch.fps / LOOKS_PER_S), 1)
    for index in range(len(ratings)):
        frames = range(stretch.edges[first + index], stretch.edges[first + index + 1], stride)
        ratings[index, QUALITY] = ratings[index, LOST] = 0.0
        for frame in frames:
            quality = _quality(stretch, footage, own, optics, frame)
            ratings[index, QUALITY] += quality / len(frames)
            ratings[index, LOST] += (quality == 0.0) / len(frames)


@kernel
def _quality(stretch: Stretch, footage: Footage, own: Ints, optics: Optics, frame: int) -> float:
    eye, solids, bodies = row(footage.positions, frame), stretch.solids[frame], stretch.bodies[frame]
    view = View(eye, quat(footage.rotations_xyzw[frame]), optics.half_width, optics.half_height)
    quality, facing = 1.0 if optics.heads_only else shot_quality(solids, bodies, own, view), 0.0
    reach = 0.0
    for subject in own:
        head = body_point(bodies, subject, HEAD)
        if optics.heads_only and (not in_frame(view, head) or hidden_from(solids, bodies, subject, eye, head)):
            return 0.0
        facing += (1.0 + dot(unit(flat(sub(eye, head))), row(stretch.forwards[frame], subject))) / 2 / len(own)
        reach += distance(eye, head) / len(own)
    drift = math.log(reach / optics.framed_from) / DRIFT if optics.framed_from else 0.0
    pan = norm(_spin(footage, frame)) * stretch.fps / (2.0 * math.atan(optics.half_width)) / HASTY_PAN
    return quality * (1.0 - (1.0 - FROM_BEHIND) * (1.0 - facing) ** 2) / (1.0 + pan * pan + drift * drift)


@kernel
def _is_sound(stretch: Stretch, footage: Footage, own: Ints, beat: int) -> bool:
    fps, scale = stretch.fps, stretch.bodies[0, own[0], HEIGHT] / HUMAN_HEIGHT
    for frame in range(stretch.edges[beat], stretch.edges[beat + 1]):
        eye, before = row(footage.positions, frame), row(footage.positions, max(frame - 1, 0))
        for body in range(stretch.bodies.shape[1]):
            if body_gap(stretch.bodies[frame], body, eye) < stretch.camera_radius:
                return False
        stood = eye == before and frame > stretch.edges[beat]  # Then only a mover can have come near.
        if not is_clear(stretch.solids[frame][int(stood) :], before, eye, stretch.camera_radius):
            return False
        if frame >= 2:
            spin = scaled(_spin(footage, frame), math.degrees(fps))
            spin_before = scaled(_spin(footage, frame - 1), math.degrees(fps))
            acceleration = distance(lerp(row(footage.positions, frame - 2), eye, 0.5), before) * 2.0 * fps * fps
            if (
                acceleration > CAUTION * JOLT_ACCELERATION * scale
                or norm(spin) > CAUTION * JOLT_TURN_RATE_DEG
                or distance(spin, spin_before) * fps > CAUTION * JOLT_TURN_ACCELERATION_DEG
            ):
                return False
    return True


@kernel
def _spin(footage: Footage, frame: int) -> Vec:
    """The turn from the frame before."""
    before = quat(footage.rotations_xyzw[max(frame - 1, 0)])
    return to_rotvec(compose(quat(footage.rotations_xyzw[frame]), inverse(before)))

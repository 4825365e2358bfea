"""The camera that a move gives at one moment, for subjects who stand anywhere (Sanokho, 4.1.1 to 4.1.3)."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.framing.projection import aim_angles
from dollygrip.framing.toric import Pair, Toric, angle_between, from_toric, orient, screen_ray
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rotations import direction_of, from_angles, to_angles
from dollygrip.geometry.vectors import TINY, add, clamp, distance, lerp, moved, sub
from dollygrip.model.arrays import Floats, Ints, Quat, Vec
from dollygrip.moves.move import (
    BEARING,
    COLUMNS,
    F_STOP,
    FIRST_X,
    FIRST_Y,
    FIXED,
    FOCUS,
    FOV_Y,
    KINDS,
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

_FIRST_KEY, _LAST_KEY, KIND = range(3)


class Reel(NamedTuple):
    """Moves, end to end, as kernels see them."""

    moves: Ints
    """The first key, last key and kind of each."""
    times: Floats
    keys: Floats


class Stance(NamedTuple):
    """How the subjects stand at one moment."""

    first: Vec
    """The first subject's chest."""
    second: Vec
    """The second's, or with one subject the first's again."""
    heading: float
    height: float
    """Both of the first subject."""


class Picture(NamedTuple):
    """What the picture must keep, whatever the move."""

    aspect: float
    half_height: float
    """That of the one lens to use, or 0 for each move's own."""
    level: bool
    """Keeps the recorded horizon where the exact places of two subjects on screen would tilt it."""


class Setup(NamedTuple):
    """A camera, told by what it looks at, so that it can be shifted and keep its framing."""

    eye: Vec
    target: Vec
    """A lone subject's chest, or the point between two that halves the angle under which they are seen."""
    right: float
    up: float
    """With `right`, where the target shows, one metre in front of the camera."""
    roll: float
    half_height: float
    focus: float
    """A share of the distance to the target."""
    f_stop: float


def as_reel(moves: Sequence[Move]) -> Reel:
    counts = np.array([len(move.times) for move in moves], np.int64)
    kinds = [KINDS.index(move.kind) for move in moves]
    spans = np.column_stack([counts.cumsum() - counts, counts.cumsum() - 1, kinds])
    return Reel(spans, np.concatenate([move.times for move in moves]), np.concatenate([move.keys for move in moves]))


@kernel
def as_stance(values: Floats) -> Stance:
    """From its eight numbers in order."""
    return Stance((values[0], values[1], values[2]), (values[3], values[4], values[5]), values[6], values[7])


@kernel
def set_up(reel: Reel, move: int, time_s: float, stance: Stance, start: Stance, picture: Picture) -> Setup:
    """The camera `time_s` into a move. A fixed camera stands where the subject's stance at the `start` put it."""
    key = on_stack(COLUMNS, np.float64)
    _read_key(reel, move, time_s, key)
    recorded = math.tan(key[FOV_Y] / 2)
    half_height = picture.half_height or recorded
    half_width, roll, target = half_height * picture.aspect, key[ROLL], stance.first
    ray = screen_ray(key[FIRST_X], key[FIRST_Y], half_width, half_height)
    if reel.moves[move, KIND] == TWO:
        other = screen_ray(key[SECOND_X], key[SECOND_Y], half_width, half_height)
        eye = from_toric(Toric(angle_between(ray, other), key[THETA], key[PHI]), stance.first, stance.second)
        if not picture.level:
            roll = to_angles(orient(eye, Pair(stance.first, stance.second, ray, other)))[2]
        target, ray = between(eye, stance.first, stance.second), add(ray, other)
    else:
        base = start if reel.moves[move, KIND] == FIXED else stance
        reach = key[RANGE] * base.height * recorded / half_height  # Another lens keeps the subject's size.
        eye = moved(base.first, direction_of(base.heading + key[BEARING], key[RISE]), reach)
    return Setup(eye, target, -ray[0] / ray[2], -ray[1] / ray[2], roll, half_height, key[FOCUS], key[F_STOP])


@kernel
def rotation_of(setup: Setup) -> Quat:
    cosine, sine = math.cos(setup.roll), math.sin(setup.roll)
    right, up = setup.right * cosine - setup.up * sine, setup.right * sine + setup.up * cosine
    yaw, pitch = aim_angles(sub(setup.target, setup.eye), right, up)
    return from_angles(yaw, pitch, setup.roll)


@kernel
def between(eye: Vec, first: Vec, second: Vec) -> Vec:
    """The point of a segment that is seen midway between its ends."""
    to_first = distance(eye, first)
    return lerp(first, second, to_first / max(to_first + distance(eye, second), TINY))


@kernel
def _read_key(reel: Reel, move: int, time_s: float, key: Floats) -> None:
    """A Catmull-Rom curve through the keys, so that sparse ones leave no corners. The lens never overshoots."""
    times, keys = reel.times, reel.keys
    first, last = reel.moves[move, _FIRST_KEY], reel.moves[move, _LAST_KEY]
    low, high = first, last
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if times[middle] <= time_s else (low, middle)
    before, after, span = max(low - 1, first), min(high + 1, last), times[high] - times[low]
    t = clamp((time_s - times[low]) / span, 0.0, 1.0)
    leaving = t * (1.0 - t) * (1.0 - t) * span / (times[high] - times[before])
    arriving = t * t * (t - 1.0) * span / (times[after] - times[low])
    for column in range(COLUMNS):
        a, b = keys[low, column], keys[high, column]
        value = a + (b - a) * t * t * (3.0 - 2.0 * t)
        value += leaving * (b - keys[before, column]) + arriving * (keys[after, column] - a)
        key[column] = clamp(value, min(a, b), max(a, b)) if column >= FOV_Y else value

"""When a tour reaches each part of its path: at an even pace, slower in bends and at its stops."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats
from dollygrip.planning.timing import eased_progress
from dollygrip.planning.tours.path import Path, softened

TURN_RATE = math.radians(50)
"""The fastest that the way of travel turns, each second."""

ACCELERATION, SIDEWAYS_ACCELERATION = 0.9, 2.0
"""m/s²."""

STAY_S = 3.0
"""About how long the camera lingers at an object that must be shown."""


class Schedule(NamedTuple):
    times: Floats
    places: Floats
    """How many points along the path the camera is by each time."""

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    def stretched(self, seconds: float) -> "Schedule":
        return Schedule(self.times * (seconds / self.seconds), self.places)


def schedule(path: Path, pace: float, scale: float, stays: Floats, cut_to_s: float = math.inf) -> Schedule:
    """From rest to rest, or once round a loop without a halt. It lingers at the `stays`, and may end early."""
    count, acceleration = len(path.points), ACCELERATION * max(scale, pace / 1.4)
    if count < 4 or cut_to_s < 0.5:
        return Schedule(np.array([0.0, 1e-9]), np.zeros(2))
    limits = _speed_limits(path, pace, scale, stays)
    if path.loop:
        run_up = math.ceil((pace**2 / acceleration + 3 * pace) / path.spacing)
        round_and_on = limits[np.arange(-run_up, count + run_up + 1) % count]
        alongs = np.linspace(0, (count + 2 * run_up) * path.spacing, len(round_and_on))
        times, gone = eased_progress(alongs, round_and_on, acceleration)
        places = gone / path.spacing - run_up
        inside, ends = (places > 0) & (places < count), np.interp([0, count], places, times)
        return Schedule(np.r_[ends[0], times[inside], ends[1]] - ends[0], np.r_[0, places[inside], count])
    last = count - 1.0
    for attempt in range(12):
        rows = np.linspace(0, last, max(math.ceil(last) + 1, 8))
        times, gone = eased_progress(rows * path.spacing, np.interp(rows, np.arange(count), limits), acceleration)
        if times[-1] <= cut_to_s:
            return Schedule(times, gone / path.spacing)
        early_s = cut_to_s - 0.5 - pace / acceleration / 2 if attempt == 0 else cut_to_s
        shorter = np.interp(early_s, times, gone) if attempt == 0 else gone[-1] - (times[-1] - cut_to_s + 0.05) * pace
        last = max(shorter / path.spacing, last / 3 if attempt else min(last / 3, 1.0))
    return Schedule(np.array([0.0, 1e-9]), np.zeros(2))


def _speed_limits(path: Path, pace: float, scale: float, stays: Floats) -> Floats:
    steps = np.roll(path.points, -1, axis=0) - path.points
    steps /= np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-12)
    turns = 2 * np.arcsin((np.linalg.norm((steps - np.roll(steps, 1, axis=0)) * (1, 1, 0.4), axis=1) / 2).clip(0, 1))
    if not path.loop:
        turns[[0, -1]] = 0.0
    bends = softened(turns[:, None], 1.0 * scale / path.spacing, path.loop)[:, 0].clip(1e-12) / path.spacing
    limits = np.minimum(TURN_RATE / bends, np.sqrt(SIDEWAYS_ACCELERATION * scale / bends))
    limits = np.minimum(limits, pace * (1.0 - 0.5 * steps[:, 2] ** 2))
    for stay in np.rint(stays).astype(int):
        rows = np.arange(stay - 1, stay + 2)
        rows = rows % len(limits) if path.loop else rows.clip(0, len(limits) - 1)
        limits[rows] = np.minimum(limits[rows], 2.5 * path.spacing / STAY_S)
    return limits

"""When a camera reaches each part of a path: by arc length, eased, and slower where it must be."""

import math

import numpy as np

from dollygrip.model.arrays import Floats

EASE_S = 0.8
"""Acceleration builds up and dies away over this long."""

_TICK_S = 1 / 200


def arc_lengths(points: Floats) -> Floats:
    """Metres along the polyline to each point."""
    return np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]


def turn_per_metre(directions: Floats, alongs: Floats) -> Floats:
    """Radians that a direction, given at each point, turns for each metre there."""
    units = directions / np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-12)
    return np.linalg.norm(np.gradient(units, alongs, axis=0), axis=1)


def blurred(values: Floats, width: float) -> Floats:
    """Averaged over a bell that many samples wide. The values are held beyond their ends."""
    half = max(1, round(width / 2))
    bell = np.hanning(2 * half + 1)
    return np.convolve(np.pad(values, half, mode="edge"), bell / bell.sum(), mode="valid")


def eased_progress(alongs: Floats, speed_limits: Floats, acceleration: float) -> tuple[Floats, Floats]:
    """Times, and metres gone by each, of a quick run from rest to rest under a speed limit at each point."""
    squared = np.r_[0.0, speed_limits[1:-1] ** 2, 0.0]
    # Speed² changes by at most 2a a metre, so each limit casts a cone forwards and one backwards.
    gain = 2 * acceleration * alongs
    forwards = gain + np.minimum.accumulate(squared - gain)
    backwards = np.minimum.accumulate((squared + gain)[::-1])[::-1] - gain
    speeds = np.sqrt(np.minimum(forwards, backwards).clip(0))
    arrivals = np.r_[0.0, np.cumsum(2 * np.diff(alongs) / (speeds[1:] + speeds[:-1]))]

    tick = max(_TICK_S, arrivals[-1] / 1e6)
    ticks = np.interp(np.arange(math.ceil(arrivals[-1] / tick) + 1) * tick, arrivals, speeds)
    width = math.ceil(min(EASE_S, arrivals[-1]) / tick)
    eased = blurred(np.pad(ticks, width // 2 + 1), width)
    gone = np.r_[0.0, np.cumsum(eased[1:] + eased[:-1])]
    return np.arange(len(gone)) * tick, gone * (alongs[-1] / gone[-1])

"""Random numbers keyed by a seed and an item, so that threads and order of work never change a result."""

import math

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import scaled
from dollygrip.model.arrays import Vec

_GOLDEN, _FIRST, _SECOND = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_30, _27, _31 = np.uint64(30), np.uint64(27), np.uint64(31)


@kernel
def keyed(seed: int, item: int) -> int:
    """A new seed of 53 bits, by the SplitMix64 mixing function."""
    bits = np.uint64(seed) * _SECOND + (np.uint64(item) + np.uint64(1)) * _GOLDEN
    bits = (bits ^ (bits >> _30)) * _FIRST
    bits = (bits ^ (bits >> _27)) * _SECOND
    return np.int64((bits ^ (bits >> _31)) >> np.uint64(11))  # type: ignore[return-value]


@kernel
def uniform(seed: int, item: int) -> float:
    """From 0 up to 1."""
    return keyed(seed, item) * 2.0**-53


@kernel
def on_sphere(seed: int, item: int) -> Vec:
    """A unit vector, every direction as likely."""
    key = keyed(seed, item)
    z, yaw = 2.0 * uniform(key, 0) - 1.0, 2.0 * math.pi * uniform(key, 1)
    ring = math.sqrt(1.0 - z * z)
    return ring * math.cos(yaw), ring * math.sin(yaw), z


@kernel
def in_ball(seed: int, item: int) -> Vec:
    """A point of the unit ball, every part as likely."""
    return scaled(on_sphere(seed, item), uniform(keyed(seed, item), 2) ** (1 / 3))

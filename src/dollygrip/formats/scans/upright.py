"""Which way is up in a scan, by its floors and walls."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.model.axes import NAMED_AXES

PATCHES, SEEDS = 6000, 100
PARALLEL, SQUARE = math.cos(math.radians(6)), math.sin(math.radians(4))
LEVEL_WITHIN_DEG, STEEPEST_GROUND_DEG = 2.5, 20.0
LEAST_FLOOR, LEAST_WALLS = 0.08, 0.12
"""Shares of the area."""
CLEARLY = 2.0
"""The presumed axis gives way to one that has this many times its floor for the height."""
LOWEST_ROOM_M = 2.1
LOPSIDED = 0.68
"""Floors are overhead if their mean height is over this share of the whole."""


class Patches(NamedTuple):
    """Places on a surface, each of which stands for the same area."""

    points: Floats
    normals: Floats

    def heights(self, axis: Floats) -> Floats:
        """From 0, without the lowest and highest hundredth."""
        heights = self.points @ axis
        low, high = np.percentile(heights, [1, 99])
        return heights.clip(low, high) - low

    def floors(self, axis: Floats) -> np.ndarray:
        return abs(self.normals @ axis) > PARALLEL

    def walls(self, axis: Floats) -> np.ndarray:
        return abs(self.normals @ axis) < SQUARE


def patches_of(corners: Floats) -> Patches:
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    faces = np.searchsorted(np.cumsum(areas), (np.arange(PATCHES) + 0.5) / PATCHES * areas.sum())
    return Patches(corners[faces].mean(axis=1), normals[faces] / areas[faces, None])


def likely_up(patches: Patches, presumed: Vec) -> Vec:
    """`presumed` itself, unless the scan says otherwise."""
    given, axes = np.array(presumed), _main_axes(patches)
    if not axes:
        return presumed
    axis = max(axes, key=lambda each: abs(each @ given))
    rival = max(axes, key=lambda each: _flatness(patches, each))
    narrow = patches.heights(rival).max() < LOWEST_ROOM_M < patches.heights(axis).max()  # As across a corridor.
    if _flatness(patches, rival) > CLEARLY * _flatness(patches, axis) and not narrow:
        axis = rival
    axis = axis if axis @ given >= 0 else -axis
    angle, walled = math.degrees(math.acos(min(axis @ given, 1.0))), patches.walls(axis).mean() > LEAST_WALLS
    if angle < (LEVEL_WITHIN_DEG if walled else STEEPEST_GROUND_DEG):
        axis = given
    heights = patches.heights(axis)
    if walled and heights[patches.floors(axis)].sum() > LOPSIDED * heights.max() * patches.floors(axis).sum():
        axis = -axis
    named = (each for each in (presumed, *NAMED_AXES.values()) if axis @ each > math.cos(math.radians(1)))
    return next(named, as_vec("up", axis.round(4)))


def _flatness(patches: Patches, axis: Floats) -> float:
    return float(patches.floors(axis).mean() / max(patches.heights(axis).max(), 1e-300))


def _main_axes(patches: Patches) -> list[Floats]:
    """Up to three ways, roughly square to one another, that much of the surface faces."""
    axes: list[Floats] = []
    normals = patches.normals
    while len(normals) > LEAST_FLOOR * PATCHES and len(axes) < 3:
        seeds = normals[:: 1 + len(normals) // SEEDS]
        axis = seeds[(abs(seeds @ normals.T) > PARALLEL).sum(axis=1).argmax()]
        for _ in range(4):
            alike = normals[abs(normals @ axis) > PARALLEL]
            axis = np.linalg.eigh(alike.T @ alike)[1][:, 2]
        if len(alike) < LEAST_FLOOR * PATCHES:
            break
        axes.append(axis if axis[abs(axis).argmax()] > 0 else -axis)
        normals = normals[abs(normals @ axis) < 0.2]
    return axes

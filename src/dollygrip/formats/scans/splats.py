"""Gaussian splats as points, so that a large one covers its disc and not only its centre."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.scans.cloud import Splats, sample_of
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import quat, rotate
from dollygrip.geometry.vectors import add, dot, row, set_row
from dollygrip.model.arrays import Floats, Ints

FAINTEST = 0.04
"""Splats with less opacity are never looked at. Those above it may add up to a surface."""
EDGE_SIGMAS = 1.6
"""Where a splat is taken to end: it has about a quarter of its opacity there."""
MOST_ADDED = 10_000_000
BACKGROUND_RADII, BACKGROUND_SIZE = 4.0, 0.02
"""A splat is of the far background if it is this many times as far from the middle as three quarters of them are,
and wider than this share of that distance."""


class Spread(NamedTuple):
    points: Floats
    sources: Ints
    """The splat that each came from."""
    cover: Floats
    """The area that each hides: its share of the splat's, times its opacity."""
    step: float


def worth_keeping(centres: Floats, splats: Splats) -> NDArray[np.bool_]:
    """Not those that are too faint to see, nor those that paint the sky and the horizon."""
    seen = splats.opacities >= FAINTEST
    if not seen.any():
        return seen
    widths = splats.sizes.max(axis=1)
    distances = np.linalg.norm(centres - np.median(sample_of(centres[seen]), axis=0), axis=1)
    radius = np.percentile(sample_of((distances + widths)[seen]), 75)
    far = (distances > BACKGROUND_RADII * radius) & (widths > BACKGROUND_SIZE * radius)
    return seen & ~far & (widths < 2 * radius)


def spread(centres: Floats, splats: Splats, finest_step: float) -> Spread:
    """Points through each splat, no further apart than a step that keeps their number in bounds."""
    step, sizes = finest_step, sample_of(splats.sizes)
    while _counts(sizes, step).prod(axis=1).mean() > 1 + MOST_ADDED / len(centres):
        step *= 1.15
    while (counts := _counts(splats.sizes, step)).prod(axis=1).sum() > len(centres) + 1.2 * MOST_ADDED:
        step *= 1.15  # The sample missed some giant.
    most = int(counts.prod(axis=1).sum())
    found = Spread(np.empty((most, 3)), np.empty(most, np.int32), np.empty(most), step)
    count = _spread(centres, splats, counts.astype(np.int32), found)
    return Spread(found.points[:count], found.sources[:count], found.cover[:count], step)


def _counts(sizes: Floats, step: float) -> Floats:
    return np.maximum(np.ceil(sizes * (2 * EDGE_SIGMAS / step) - 0.5), 1)


@kernel
def _spread(centres: Floats, splats: Splats, counts: Any, found: Spread) -> int:
    count = 0
    for splat in range(len(centres)):
        (a, b, c), first, total = row(splats.sizes, splat), count, 0.0
        across, along, through = counts[splat, 0], counts[splat, 1], counts[splat, 2]
        for index in range(across * along * through):
            sigmas = _at(index, across), _at(index // across, along), _at(index // (across * along), through)
            if dot(sigmas, sigmas) <= EDGE_SIGMAS**2:
                offset = rotate(quat(splats.rotations_xyzw[splat]), (sigmas[0] * a, sigmas[1] * b, sigmas[2] * c))
                set_row(found.points, count, add(row(centres, splat), offset))
                found.sources[count], found.cover[count] = splat, math.exp(-0.5 * dot(sigmas, sigmas))
                total += found.cover[count]
                count += 1
        area = 2 * math.pi * max(a * b, b * c, c * a)
        for index in range(first, count):
            found.cover[index] *= splats.opacities[splat] * area / total
    return count


@kernel
def _at(index: int, count: int) -> float:
    """In standard deviations, the middle of one of `count` equal slices."""
    return EDGE_SIGMAS * ((2 * (index % count) + 1) / count - 1)

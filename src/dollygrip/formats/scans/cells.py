"""Gathers a scan's points in the cells of a grid that suits its density and its noise."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from dollygrip.formats.scans.cloud import sample_of
from dollygrip.formats.scans.lattice import FURTHEST, key_of
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import row, scaled
from dollygrip.model.arrays import Floats, Ints

FINEST_M, FEWEST_ACROSS = 0.04, 100
"""Cells are no smaller than this, unless the whole scan would then be under so many cells across."""
COARSEST_CHOSEN_M = 0.1
"""Only sparse points or a vast scan make cells larger than this."""
USUAL_CELLS, MOST_CELLS = 250_000, 4_000_000
SPACINGS_PER_CELL, NOISES_PER_CELL = 1.4, 3.5

# Columns of sums. The last six are products of coordinates.
WEIGHT, COUNT, OPACITY, POINT, COLOUR, SCATTER, WIDTH = 0, 1, 2, 3, 6, 9, 15


class Samples(NamedTuple):
    """Points, each of which has the colour and opacity in its source's row. Plain points have only colours."""

    points: Floats
    colours: NDArray[np.float32]
    sources: Ints
    cover: Floats
    opacities: Floats


class Cells(NamedTuple):
    """What fell in each cell. Lengths are in cells."""

    points: Floats
    weights: Floats
    counts: Floats
    opacities: Floats
    colours: Floats
    scatters: Floats
    """Covariances: xx, yy, zz, xy, yz, zx."""

    def only(self, rows: NDArray[Any]) -> "Cells":
        return Cells(*(np.ascontiguousarray(column[rows]) for column in self))


def finest_cell(points: Floats, margin: float = 0.0) -> float:
    across = np.ptp(np.percentile(sample_of(points, 20_000), [5, 95], axis=0), axis=0).max() + margin
    return float(min(FINEST_M, across / FEWEST_ACROSS))


def cell_size(points: Floats, finest: float) -> float:
    """Large enough that a surface leaves few cells empty, and that its noise stays within one."""
    some = np.unique(sample_of(points), axis=0)
    near = min(32, len(some))
    distances, rows = KDTree(some, balanced_tree=False).query(sample_of(some, 4000), [*range(1, near + 1)])
    patches = np.pi * distances[:, near // 4] ** 2 / max(near // 4, 1)
    spacing = math.sqrt(np.median(patches) * len(sample_of(points)) / len(points))
    area = np.minimum(patches, 10 * np.median(patches)).mean() * len(some)
    spokes = some[rows] - some[rows].mean(axis=1, keepdims=True)
    noise = math.sqrt(max(np.percentile(np.linalg.eigvalsh(spokes.mT @ spokes / near)[:, 0], 25), 0.0))
    chosen = min(max(NOISES_PER_CELL * noise, math.sqrt(area / USUAL_CELLS)), COARSEST_CHOSEN_M)
    return max(finest, chosen, SPACINGS_PER_CELL * spacing, math.sqrt(1.3 * area / MOST_CELLS))


def gathered(samples: Samples, size: float) -> tuple[Cells, float]:
    """The cells, and their size, which is larger than asked if there would be too many."""
    keys = np.empty(len(samples.points), np.int64)
    while True:
        _keys(samples.points, size, keys)
        order = np.argsort(keys)
        order = order[np.searchsorted(keys, 0, sorter=order) :]
        count = np.count_nonzero(np.diff(keys[order])) + 1
        if count <= MOST_CELLS:
            break
        size *= 1.1 * math.sqrt(count / MOST_CELLS)
    sums = np.zeros((count, WIDTH))
    _add_up(samples, size, keys, order, sums)
    sums[:, OPACITY:] /= sums[:, :1]
    points = sums[:, POINT:COLOUR]
    scatters = sums[:, SCATTER:] - points[:, [0, 1, 2, 0, 1, 2]] * points[:, [0, 1, 2, 1, 2, 0]]
    columns = points, sums[:, WEIGHT], sums[:, COUNT], sums[:, OPACITY], sums[:, COLOUR:SCATTER], scatters
    return Cells(*map(np.ascontiguousarray, columns)), size


@kernel
def _keys(points: Floats, size: float, keys: Ints) -> None:
    """-1 for a point beyond the grid."""
    for index in range(len(points)):
        x, y, z = scaled(row(points, index), 1 / size)
        inside = max(abs(x), abs(y), abs(z)) < FURTHEST
        keys[index] = key_of(math.floor(x + 0.5), math.floor(y + 0.5), math.floor(z + 0.5)) if inside else -1


@kernel
def _add_up(samples: Samples, size: float, keys: Ints, order: Ints, sums: Floats) -> None:
    cell, last = -1, -1
    for index in order:
        cell, last = cell + (keys[index] != last), keys[index]
        source, weight, opacity = index, 1.0, 1.0
        if len(samples.sources):
            source = samples.sources[index]
            weight, opacity = max(samples.cover[index] / size**2, 1e-12), samples.opacities[source]
        point = scaled(row(samples.points, index), 1 / size)
        sums[cell, WEIGHT] += weight
        sums[cell, COUNT] += 1
        sums[cell, OPACITY] += weight * opacity
        for axis in range(3):
            sums[cell, POINT + axis] += weight * point[axis]
            sums[cell, SCATTER + axis] += weight * point[axis] ** 2
            sums[cell, SCATTER + 3 + axis] += weight * point[axis] * point[(axis + 1) % 3]
            if len(samples.colours):
                sums[cell, COLOUR + axis] += weight * samples.colours[source, axis]

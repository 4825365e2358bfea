"""A growing set of spheres of very different sizes, indexed by a hash grid with one level for each size."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import row
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS, gap_to, set_sphere

MOST_NEAR = 256
"""The length of the array that `near` fills."""

_CELLS_PER_SPHERE = 8  # A cell is at least as wide as the spheres of its level.
_WIDEST_SEARCH = 4.0  # In cells from the point. Spheres much smaller than a search are left to find it themselves.
_COUNT, _ENTRIES, _LEVELS = 0, 1, 2
_NEXT, _SPHERE = 0, 1


class Grid(NamedTuple):
    spheres: Floats
    """The first `sphere_count` rows are in use."""
    heads: Ints
    entries: Ints
    totals: Ints
    finest_cell: float


def new_grid(spheres: Floats, capacity: int, finest_cell: float) -> Grid:
    heads = np.full(1 << (4 * capacity).bit_length(), -1, np.int32)
    entries = np.empty((_CELLS_PER_SPHERE * capacity, 2), np.int32)
    grid = Grid(np.empty((capacity, 4)), heads, entries, np.zeros(3, np.int64), finest_cell)
    _insert_all(grid, spheres)
    return grid


def held(grid: Grid) -> Floats:
    return grid.spheres[: grid.totals[_COUNT]]


def with_room(grid: Grid, more: int) -> Grid:
    """The grid itself, or a larger copy if it cannot take that many more spheres."""
    needed = len(held(grid)) + more
    return grid if needed <= len(grid.spheres) else new_grid(held(grid), 2 * needed, grid.finest_cell)


@kernel
def spare(grid: Grid) -> int:
    return len(grid.spheres) - grid.totals[_COUNT]


@kernel
def insert(grid: Grid, centre: Vec, radius: float) -> None:
    index, level, cell = grid.totals[_COUNT], 0, grid.finest_cell
    while cell < 2.0 * radius * (1.0 + 1e-6):
        level, cell = level + 1, 2.0 * cell
    set_sphere(grid.spheres, index, centre, radius)
    grid.totals[_COUNT] += 1
    grid.totals[_LEVELS] = max(grid.totals[_LEVELS], level + 1)
    low, high = _cell_of(centre, -radius, cell), _cell_of(centre, radius, cell)
    for x in range(low[0], high[0] + 1):
        for y in range(low[1], high[1] + 1):
            for z in range(low[2], high[2] + 1):
                bucket, entry = _bucket(grid, level, x, y, z), grid.totals[_ENTRIES]
                grid.entries[entry, _NEXT], grid.entries[entry, _SPHERE] = grid.heads[bucket], index
                grid.heads[bucket] = entry
                grid.totals[_ENTRIES] += 1


@kernel
def holder(grid: Grid, point: Vec) -> int:
    """A sphere that holds the point, or -1."""
    cell = grid.finest_cell
    for level in range(grid.totals[_LEVELS]):
        x, y, z = _cell_of(point, 0.0, cell)
        entry = grid.heads[_bucket(grid, level, x, y, z)]
        while entry >= 0:
            if gap_to(grid.spheres, grid.entries[entry, _SPHERE], point) < 0.0:
                return grid.entries[entry, _SPHERE]
            entry = grid.entries[entry, _NEXT]
        cell *= 2.0
    return -1


@kernel
def near(grid: Grid, point: Vec, reach: float, found: Ints) -> int:
    """Lists the spheres that come within `reach` of the point, as many as fit, and gives their number."""
    count, cell = 0, grid.finest_cell
    for level in range(grid.totals[_LEVELS]):
        if reach <= _WIDEST_SEARCH * cell:
            low, high = _cell_of(point, -reach, cell), _cell_of(point, reach, cell)
            for x in range(low[0], high[0] + 1):
                for y in range(low[1], high[1] + 1):
                    for z in range(low[2], high[2] + 1):
                        count = _gather(grid, _bucket(grid, level, x, y, z), point, reach, found, count)
        cell *= 2.0
    return count


@kernel
def _gather(grid: Grid, bucket: int, point: Vec, reach: float, found: Ints, count: int) -> int:
    entry = grid.heads[bucket]
    while entry >= 0 and count < len(found):
        sphere = grid.entries[entry, _SPHERE]
        if gap_to(grid.spheres, sphere, point) < reach:
            slot = 0
            while slot < count and found[slot] != sphere:
                slot += 1
            found[slot], count = sphere, max(count, slot + 1)
        entry = grid.entries[entry, _NEXT]
    return count


@kernel
def _cell_of(point: Vec, offset: float, cell: float) -> tuple[int, int, int]:
    x, y, z = point
    return math.floor((x + offset) / cell), math.floor((y + offset) / cell), math.floor((z + offset) / cell)


@kernel
def _bucket(grid: Grid, level: int, x: int, y: int, z: int) -> int:
    return (x * 73856093 + y * 19349663 + z * 83492791 + level * 50331653) & (len(grid.heads) - 1)


@kernel(nogil=True)
def _insert_all(grid: Grid, spheres: Floats) -> None:
    for index in range(len(spheres)):
        insert(grid, row(spheres, index), spheres[index, RADIUS])

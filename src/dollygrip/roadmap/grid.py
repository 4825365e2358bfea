"""A growing set of spheres of very different sizes, indexed by a hash grid with one level for each size."""

from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import dot, row, sub
from dollygrip.model.arrays import Bools, Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS, set_sphere
from dollygrip.roadmap.cells import cell_of

MOST_NEAR = 256
"""The length of the array that `near` fills."""

_CELL_PER_RADIUS, _CELLS_PER_SPHERE = 1.3, 27
_WIDEST_SEARCH = 3.0  # In cells from the point. Spheres much smaller than a search are left to find it themselves.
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
    heads = np.full(1 << (8 * capacity).bit_length(), -1, np.int32)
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


def are_covered(points: Floats, spheres: Floats, finest_cell: float) -> Bools:
    covered, grid = np.empty(len(points), bool), new_grid(spheres, len(spheres), finest_cell)
    in_chunks(_cover, len(points), grid, np.ascontiguousarray(points), covered, chunk=1 << 14)
    return covered


@kernel(nogil=True)
def _cover(first: int, stop: int, grid: Grid, points: Floats, covered: Bools) -> None:
    for index in range(first, stop):
        covered[index] = holder(grid, row(points, index)) >= 0


@kernel
def spare(grid: Grid) -> int:
    return len(grid.spheres) - grid.totals[_COUNT]


@kernel
def insert(grid: Grid, centre: Vec, radius: float) -> None:
    index, level, cell = grid.totals[_COUNT], 0, grid.finest_cell
    while cell < _CELL_PER_RADIUS * radius:
        level, cell = level + 1, 2.0 * cell
    set_sphere(grid.spheres, index, centre, radius)
    grid.totals[_COUNT] += 1
    grid.totals[_LEVELS] = max(grid.totals[_LEVELS], level + 1)
    low, high = cell_of(centre, -radius, cell), cell_of(centre, radius, cell)
    for x in range(low[0], high[0] + 1):
        for y in range(low[1], high[1] + 1):
            for z in range(low[2], high[2] + 1):
                if not _reaches(centre, radius, cell, x, y, z):
                    continue
                bucket, entry = _bucket(grid, level, x, y, z), grid.totals[_ENTRIES]
                grid.entries[entry, _NEXT], grid.entries[entry, _SPHERE] = grid.heads[bucket], index
                grid.heads[bucket] = entry
                grid.totals[_ENTRIES] += 1


@kernel
def holder(grid: Grid, point: Vec) -> int:
    """A sphere that holds the point, or -1."""
    x, y, z = cell_of(point, 0.0, grid.finest_cell)
    for level in range(grid.totals[_LEVELS]):
        entry = grid.heads[_bucket(grid, level, x >> level, y >> level, z >> level)]
        while entry >= 0:
            if _is_within(grid, grid.entries[entry, _SPHERE], point, 0.0):
                return grid.entries[entry, _SPHERE]
            entry = grid.entries[entry, _NEXT]
    return -1


@kernel
def near(grid: Grid, point: Vec, reach: float, least_radius: float, found: Ints) -> int:
    """Lists the spheres that come within `reach` of the point, as many as fit, and gives their number.

    Those smaller than `least_radius` may be left out.
    """
    count, cell = 0, grid.finest_cell
    for level in range(grid.totals[_LEVELS]):
        if reach <= _WIDEST_SEARCH * cell and _CELL_PER_RADIUS * least_radius <= cell:
            low, high = cell_of(point, -reach, cell), cell_of(point, reach, cell)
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
        if _is_within(grid, sphere, point, reach):
            slot = 0
            while slot < count and found[slot] != sphere:
                slot += 1
            found[slot], count = sphere, max(count, slot + 1)
        entry = grid.entries[entry, _NEXT]
    return count


@kernel
def _is_within(grid: Grid, sphere: int, point: Vec, reach: float) -> bool:
    offset, furthest = sub(row(grid.spheres, sphere), point), grid.spheres[sphere, RADIUS] + reach
    return dot(offset, offset) < furthest * furthest


@kernel
def _reaches(centre: Vec, radius: float, cell: float, x: int, y: int, z: int) -> bool:
    """Whether a sphere reaches into that cell."""
    u = max(abs(centre[0] - (x + 0.5) * cell) - 0.5 * cell, 0.0)
    v = max(abs(centre[1] - (y + 0.5) * cell) - 0.5 * cell, 0.0)
    w = max(abs(centre[2] - (z + 0.5) * cell) - 0.5 * cell, 0.0)
    return u * u + v * v + w * w <= radius * radius


@kernel
def _bucket(grid: Grid, level: int, x: int, y: int, z: int) -> int:
    """Cells that are above one another share a line of the processor's cache."""
    return (x * 73856093 + y * 19349663 + z + level * 50331653) & (len(grid.heads) - 1)


@kernel(nogil=True)
def _insert_all(grid: Grid, spheres: Floats) -> None:
    for index in range(len(spheres)):
        insert(grid, row(spheres, index), spheres[index, RADIUS])

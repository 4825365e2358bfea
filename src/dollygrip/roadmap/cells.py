"""Cells of space as numbers: to put points in an order that keeps neighbours together, and to take one from each."""

import math

import numpy as np

from dollygrip.geometry.chance import keyed
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import row
from dollygrip.model.arrays import Floats, Ints, Vec

ITEM_BITS = 29
"""The low bits of a sort key, which hold the item's number. NumPy sorts plain integers far quicker than it ranks."""
ITEM = (1 << ITEM_BITS) - 1

_AXIS_BITS = 11
_PART = 64


def along_z_curve(points: Floats, cell: float) -> tuple[Ints, int]:
    """The points' numbers in Morton order, which repeats every 2,048 cells; and how many cells hold a point."""
    keys = np.empty(len(points), np.int64)
    in_chunks(_z_keys, len(keys), np.ascontiguousarray(points), cell, keys, chunk=1 << 18)
    keys.sort()
    return keys & ITEM, int(np.count_nonzero(np.diff(keys >> ITEM_BITS))) + 1


def largest_first(spheres: Floats, cell: float) -> Ints:
    """The spheres' numbers, part by part of the level, which the processor's cache can hold."""
    parts = np.empty(len(spheres), np.int64)
    _z_keys(0, len(parts), np.ascontiguousarray(spheres), _PART * cell, parts)
    return np.lexsort((-spheres[:, 3], parts >> ITEM_BITS))


@kernel(nogil=True)
def _z_keys(first: int, stop: int, points: Floats, cell: float, keys: Ints) -> None:
    for index in range(first, stop):
        x, y, z = cell_of(row(points, index), 0.0, cell)
        code = 0
        for bit in range(_AXIS_BITS):
            code |= ((x >> bit & 1) << 2 | (y >> bit & 1) << 1 | (z >> bit & 1)) << 3 * bit
        keys[index] = code << ITEM_BITS | index


@kernel
def cell_of(point: Vec, offset: float, cell: float) -> tuple[int, int, int]:
    x, y, z = point
    return math.floor((x + offset) / cell), math.floor((y + offset) / cell), math.floor((z + offset) / cell)


@kernel
def cell_key(point: Vec, cell: float, kind: int) -> int:
    """A hash of the cell that a point is in. Each `kind` has cells of its own. It is never 0."""
    x, y, z = cell_of(point, 0.0, cell)
    return keyed(keyed(keyed(x, kind), y), z) | 1


@kernel
def is_marked(marks: Ints, key: int) -> bool:
    """`marks` has a power of two of slots, each holding the last key that fell to it. So it may forget, but not lie."""
    return marks[(key >> 20) & (len(marks) - 1)] == key


@kernel
def mark(marks: Ints, key: int) -> bool:
    """Says whether the key is new."""
    is_new = not is_marked(marks, key)
    marks[(key >> 20) & (len(marks) - 1)] = key
    return is_new

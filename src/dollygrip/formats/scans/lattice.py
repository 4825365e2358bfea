"""Numbers at the nodes of a vast, almost empty grid. Nodes are kept in blocks of 4 x 4 x 4, found by hashing."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Ints, Vec

BITS = 21
MIDDLE = 1 << BITS - 1
FURTHEST = MIDDLE - 256
"""Nodes from the origin."""
BLOCK = 64


class Lattice(NamedTuple):
    table: Ints
    """A block's key plus one, and its number; zeros where there is none. Its length is a power of two."""
    corners: Ints
    """The lowest node of each block."""
    used: Ints
    """How many blocks there are, as its one item."""


def new_lattice(most_blocks: int) -> Lattice:
    table = np.zeros((2 << most_blocks.bit_length(), 2), np.int64)
    return Lattice(table, np.zeros((most_blocks, 3), np.int64), np.ones(1, np.int64))


@kernel
def key_of(x: int, y: int, z: int) -> int:
    return (x + MIDDLE) << 2 * BITS | (y + MIDDLE) << BITS | z + MIDDLE


@kernel
def slot_of(lattice: Lattice, x: int, y: int, z: int, add: bool) -> int:
    """Where a node's values are. Slots below BLOCK stand for any node that has none, and must not be written to."""
    key, mask = key_of(x >> 2, y >> 2, z >> 2) + 1, len(lattice.table) - 1
    place = ((x >> 2) * 73856093 + (y >> 2) * 19349663 + (z >> 2) * 83492791) & mask
    while lattice.table[place, 0] != key and lattice.table[place, 0] != 0:
        place = (place + 1) & mask
    block = lattice.table[place, 1]
    if block == 0 and add and lattice.used[0] < len(lattice.corners):
        block = lattice.used[0]
        lattice.used[0] += 1
        lattice.table[place, 0], lattice.table[place, 1] = key, block
        lattice.corners[block, 0], lattice.corners[block, 1], lattice.corners[block, 2] = x & ~3, y & ~3, z & ~3
    return block * BLOCK + ((x & 3) << 4 | (y & 3) << 2 | z & 3)


@kernel
def node_at(lattice: Lattice, slot: int) -> tuple[int, int, int]:
    corner = lattice.corners[slot // BLOCK]
    return corner[0] + (slot >> 4 & 3), corner[1] + (slot >> 2 & 3), corner[2] + (slot & 3)


@kernel
def nearest_node(point: Vec) -> tuple[int, int, int]:
    return math.floor(point[0] + 0.5), math.floor(point[1] + 0.5), math.floor(point[2] + 0.5)


@kernel
def step_to(side: int) -> tuple[int, int, int]:
    """Sides 0 to 2 are +X, +Y and +Z, and the next three their opposites."""
    sign = 1 - 2 * (side // 3)
    return sign * (side % 3 == 0), sign * (side % 3 == 1), sign * (side % 3 == 2)

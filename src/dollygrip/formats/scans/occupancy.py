"""Solid occupancy: the nodes of the grid that are near a small disc of the scan's surface. Lengths are in cells."""

import math
from typing import Any, NamedTuple

import numpy as np

from dollygrip.formats.scans.lattice import BLOCK, FURTHEST, Lattice, nearest_node, new_lattice, slot_of
from dollygrip.formats.scans.planes import Planes
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import dot, norm, row, set_row, sub
from dollygrip.model.arrays import Floats, Ints, Vec

DISC_RADIUS = 0.5
REACH = 0.88
"""Just over half a cell's diagonal, so that no cell has free corners on both sides of a surface."""
MOST_ADDED = 2_000_000


class Occupancy(NamedTuple):
    lattice: Lattice
    owners: Ints
    """For each slot, the number of the nearest disc. They count from 1, and a free node has 0."""
    gaps: Any
    """The squared distance to that disc's centre."""
    centres: Floats
    normals: Floats
    colours: Floats
    spreads: Floats
    used: Ints
    """The number of the next disc, as its one item."""


def occupied(planes: Planes, colours: Floats) -> Occupancy:
    """With room for the discs that will close gaps. Room that is never written to takes no memory."""
    discs = len(colours) + MOST_ADDED
    blocks = len(colours) // 2 + MOST_ADDED // 8
    nodes = np.zeros(blocks * BLOCK, np.int32), np.zeros(blocks * BLOCK, np.float32)
    columns = np.zeros((discs, 3)), np.zeros((discs, 3)), np.zeros((discs, 3)), np.zeros(discs)
    solid = Occupancy(new_lattice(blocks), *nodes, *columns, np.ones(1, np.int64))
    _add_all(solid, planes, colours)
    return solid


@kernel
def _add_all(solid: Occupancy, planes: Planes, colours: Floats) -> None:
    for disc in range(len(colours)):
        add_disc(solid, row(planes.points, disc), row(planes.normals, disc), row(colours, disc), planes.spreads[disc])


@kernel
def add_disc(solid: Occupancy, centre: Vec, normal: Vec, colour: Vec, spread: float) -> None:
    disc = solid.used[0]
    if disc == len(solid.spreads):
        return
    solid.used[0] += 1
    set_row(solid.centres, disc, centre)
    set_row(solid.normals, disc, normal)
    set_row(solid.colours, disc, colour)
    solid.spreads[disc] = spread
    reach = DISC_RADIUS + REACH
    for x in range(math.ceil(centre[0] - reach), math.floor(centre[0] + reach) + 1):
        for y in range(math.ceil(centre[1] - reach), math.floor(centre[1] + reach) + 1):
            for z in range(math.ceil(centre[2] - reach), math.floor(centre[2] + reach) + 1):
                spoke = sub((float(x), float(y), float(z)), centre)
                gap, height = dot(spoke, spoke), dot(spoke, normal) ** 2
                if height + max(math.sqrt(max(gap - height, 0.0)) - DISC_RADIUS, 0.0) ** 2 < REACH**2:
                    slot = slot_of(solid.lattice, x, y, z, True)
                    if slot >= BLOCK and (solid.owners[slot] == 0 or gap < solid.gaps[slot]):
                        solid.owners[slot], solid.gaps[slot] = disc, gap


@kernel
def owner_at(solid: Occupancy, point: Vec) -> int:
    x, y, z = nearest_node(point)
    return int(np.int64(solid.owners[slot_of(solid.lattice, x, y, z, False)]))


@kernel
def share_inside(solid: Occupancy, points: Floats) -> float:
    inside = 0
    for index in range(len(points)):
        inside += norm(row(points, index)) < FURTHEST and owner_at(solid, row(points, index)) != 0
    return inside / len(points)

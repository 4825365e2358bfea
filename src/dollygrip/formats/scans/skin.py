"""A closed surface round the occupancy, by dual contouring. Lengths are in cells.

The grid says only what joins what. Each vertex is placed by the planes of the discs beside it, so a floor at any tilt
is flat and a corner is sharp.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dollygrip.formats.scans.lattice import BLOCK, node_at, slot_of, step_to
from dollygrip.formats.scans.occupancy import DISC_RADIUS, REACH, Occupancy
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import add, cross, dot, limited, moved, row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec

MARGIN = 0.25
"""How far the surface stands off the discs, besides their points' spread. It covers what simplifying takes away."""
RIM_MARGIN = 0.3
"""More at a free edge, of which the last points fall short."""
RIM_WEIGHT, STIFFNESS = 0.15, 0.04
"""Beside a disc's face: how much its rim counts, and how much a vertex is held to the mean of its points."""

# Columns of sums over the planes that place a vertex.
_WEIGHT, _COUNT, _POINT, _PULL, _SQUARES, _PRODUCTS, _WIDTH = 0, 1, 2, 5, 8, 11, 14


class Skin(NamedTuple):
    vertices: Floats
    faces: Ints
    """Wound to face outwards."""


def skin_of(solid: Occupancy) -> Skin:
    slots = np.flatnonzero(solid.owners[: solid.lattice.used[0] * BLOCK])
    sides, numbers = np.empty(len(slots), np.uint8), np.zeros(len(solid.owners), np.int32)
    faces = np.empty((2 * _free_sides(solid, slots, sides), 3), np.int32)
    sums = np.zeros((min(2 * len(faces), 8 * len(slots)) + 1, _WIDTH), np.float32)
    cubes = np.zeros((len(sums), 3), np.int32)
    count = _connect(solid, slots, sides, numbers, faces, cubes, sums)
    skin = Skin(np.empty((count, 3)), faces)
    _place(cubes, sums, skin)
    return skin


@kernel
def _free_sides(solid: Occupancy, slots: Ints, sides: Ints) -> int:
    """Sets a bit for each free neighbour of each solid node, and counts them."""
    count = 0
    for index in range(len(slots)):
        (x, y, z), bits = node_at(solid.lattice, slots[index]), 0
        for side in range(6):
            dx, dy, dz = step_to(side)
            if solid.owners[slot_of(solid.lattice, x + dx, y + dy, z + dz, False)] == 0:
                bits, count = bits | 1 << side, count + 1
        sides[index] = bits
    return count


@kernel
def _connect(solid: Occupancy, slots: Ints, sides: Ints, numbers: Ints, faces: Ints, cubes: Ints, sums: Any) -> int:
    """Two triangles across each edge from a solid node to a free one, between the vertices of the four cubes at it."""
    count, face = 0, 0
    for index in range(len(slots)):
        (x, y, z), disc = node_at(solid.lattice, slots[index]), solid.owners[slots[index]]
        for side in range(6):
            if sides[index] >> side & 1:
                dx, dy, dz = step_to(side)
                point, normal, weight = _surface_towards(solid, disc, (float(x + dx), float(y + dy), float(z + dz)))
                one, other = step_to((side + 1 + side // 3) % 3), step_to((side + 2 - side // 3) % 3)
                for corner in range(4):
                    a, b = int(corner == 0 or corner == 3), int(corner < 2)
                    cx = x + min(dx, 0) - a * one[0] - b * other[0]
                    cy = y + min(dy, 0) - a * one[1] - b * other[1]
                    cz = z + min(dz, 0) - a * one[2] - b * other[2]
                    slot = slot_of(solid.lattice, cx, cy, cz, True)
                    if numbers[slot] == 0:
                        cubes[count, 0], cubes[count, 1], cubes[count, 2] = cx, cy, cz
                        count += 1
                        numbers[slot] = count
                    vertex = numbers[slot] - 1
                    spoke = sub(point, (float(cx), float(cy), float(cz)))
                    _add_plane(sums[vertex], spoke, normal, weight)
                    if corner < 3:
                        faces[face, corner] = vertex
                    if corner != 1:
                        faces[face + 1, max(corner - 1, 0)] = vertex
                face += 2
    return count


@kernel
def _surface_towards(solid: Occupancy, disc: int, free: Vec) -> tuple[Vec, Vec, float]:
    """The point of a thickened disc that faces a free node, the normal there, and how far to trust it."""
    centre, normal, margin = row(solid.centres, disc), row(solid.normals, disc), MARGIN + solid.spreads[disc]
    height = dot(sub(free, centre), normal)
    aside = moved(sub(free, centre), normal, -height)
    if abs(height) > 0.75 * REACH:
        outward = scaled(normal, math.copysign(1.0, height))
        return moved(add(centre, limited(aside, 2 * DISC_RADIUS)), outward, margin), outward, 1.0
    rim = add(centre, limited(aside, DISC_RADIUS))
    outward = unit(sub(free, rim))
    return moved(rim, outward, margin + RIM_MARGIN), outward, RIM_WEIGHT


@kernel
def _add_plane(sums: Any, point: Vec, normal: Vec, weight: float) -> None:
    sums[_WEIGHT] += weight
    sums[_COUNT] += 1
    for axis in range(3):
        sums[_POINT + axis] += point[axis]
        sums[_PULL + axis] += weight * normal[axis] * dot(normal, point)
        sums[_SQUARES + axis] += weight * normal[axis] ** 2
        sums[_PRODUCTS + axis] += weight * normal[axis] * normal[(axis + 1) % 3]


@kernel
def _three(sums: Any, vertex: int, column: int, factor: float) -> Vec:
    return sums[vertex, column] * factor, sums[vertex, column + 1] * factor, sums[vertex, column + 2] * factor


@kernel
def _place(cubes: Ints, sums: Any, skin: Skin) -> None:
    """Each vertex goes where its planes most nearly meet."""
    for vertex in range(len(skin.vertices)):
        share = 1.0 / sums[vertex, _WEIGHT]
        mean, pull = _three(sums, vertex, _POINT, 1.0 / sums[vertex, _COUNT]), _three(sums, vertex, _PULL, share)
        (xx, yy, zz), (xy, yz, zx) = _three(sums, vertex, _SQUARES, share), _three(sums, vertex, _PRODUCTS, share)
        left = sub(pull, (dot((xx, xy, zx), mean), dot((xy, yy, yz), mean), dot((zx, yz, zz), mean)))
        a, b, c = (xx + STIFFNESS, xy, zx), (xy, yy + STIFFNESS, yz), (zx, yz, zz + STIFFNESS)
        shift = dot(cross(b, c), left), dot(cross(c, a), left), dot(cross(a, b), left)
        place = add(mean, limited(scaled(shift, 1 / dot(a, cross(b, c))), 1.0))
        set_row(skin.vertices, vertex, add(place, _three(cubes, vertex, 0, 1.0)))

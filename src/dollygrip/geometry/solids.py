"""The table through which kernels see a world: one row for the level, then one for each mover.

`solids[:1]` is the level alone and `solids[1:]` the movers alone. A copy of the table freezes the movers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import array_at
from dollygrip.geometry.rotations import inverse, quat, rotate
from dollygrip.geometry.vectors import add, distance, nearest_on_segment, sub, vec
from dollygrip.model.arrays import Vec

SOLID = np.dtype(
    [
        ("centre", "f8", (3,)),  # Where the origin of its triangles is, in the world.
        ("rotation_xyzw", "f8", (4,)),
        ("reach", "f8"),  # No triangle is further than this from the centre.
        ("grit", "f8"),  # The usual length of a triangle's side.
        ("solid_tree", "i8"),  # Embree scene of everything that stops a camera.
        ("opaque_tree", "i8"),  # Embree scene of everything that stops a view.
        ("vertices", "i8"),  # Addresses of the float64 vertices and int32 faces of the solid tree.
        ("faces", "i8"),
        ("on_nearest", "i8"),  # Addresses of the callbacks of point queries.
        ("on_sweep", "i8"),
    ]
)

type Solids = NDArray[Any]
type Solid = Any
"""One row of the table."""

_ANY_LENGTH = 1 << 40


@kernel
def local_direction(solid: Solid, direction: Vec) -> Vec:
    """A direction of the world, in the solid's own axes."""
    rotation = quat(solid.rotation_xyzw)
    return direction if rotation[3] == 1.0 else rotate(inverse(rotation), direction)


@kernel
def local_point(solid: Solid, point: Vec) -> Vec:
    return local_direction(solid, sub(point, vec(solid.centre)))


@kernel
def world_direction(solid: Solid, direction: Vec) -> Vec:
    return rotate(quat(solid.rotation_xyzw), direction)


@kernel
def world_point(solid: Solid, point: Vec) -> Vec:
    return add(world_direction(solid, point), vec(solid.centre))


@kernel
def may_touch(solid: Solid, start: Vec, end: Vec, radius: float) -> bool:
    """False if the solid is surely further than `radius` from the segment."""
    centre = vec(solid.centre)
    return distance(nearest_on_segment(centre, start, end), centre) <= solid.reach + radius


@kernel
def corners(vertices_address: int, faces_address: int, face: int) -> tuple[Vec, Vec, Vec]:
    """A triangle, in its solid's own coordinates."""
    vertices = array_at(vertices_address, _ANY_LENGTH, np.float64)
    a, b, c = vec(array_at(faces_address + 12 * face, 3, np.int32))
    return _vertex(vertices, a), _vertex(vertices, b), _vertex(vertices, c)


@kernel
def _vertex(vertices: Any, index: Any) -> Vec:
    first = np.uint64(3 * index)
    return vertices[first], vertices[first + np.uint64(1)], vertices[first + np.uint64(2)]

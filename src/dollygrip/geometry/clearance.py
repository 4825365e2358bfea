"""How much room there is round a point, and along a step. See-through objects count."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core.ccallback import CFunc

from dollygrip.geometry.embree import point_query
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.kernel_cache import open_cache
from dollygrip.geometry.kernel_compiler import Compiler
from dollygrip.geometry.memory import address_of, array_at, on_stack
from dollygrip.geometry.solids import Solid, Solids, corners, local_direction, local_point, may_touch, world_point
from dollygrip.geometry.triangles import is_beyond, nearest_on_triangle, sphere_meets_triangle
from dollygrip.geometry.vectors import clamp, distance, moved, sub, unit, vec
from dollygrip.model.arrays import Floats, Vec

# What a query shares with its callback, as float64 slots. The last two hold addresses, as int64.
_POINT, _OTHER, _CENTRE, _BEST, _RADIUS, _SLACK, _PIECE, _OPEN = 0, 3, 6, 9, 10, 11, 12, 13
_VERTICES, _FACES, _SLOTS = 14, 15, 16

_SHORTEST_PIECE, _LONGEST_PIECE, _PIECE_PER_GRIT = 0.3, 3.0, 2.0
"""How far one query of a sweep covers at least, each way: in radii, and less among small triangles."""
_MOST_PIECES, _SHORT_OF = 8192, 0.85

_CONTEXT_WORDS = 48  # RTCPointQueryContext is 35 words in builds with one instance level, as all releases are.

_FLOAT32_SLACK = 1e-6
"""Embree culls in float32, so it searches this much further, relative to the size of the numbers."""


@kernel
def nearest(solids: Solids, point: Vec, within: float) -> tuple[float, Vec]:
    """The distance to the nearest surface and the point on it, or `within` and `point` if none is that near.

    A small `within` is quicker. It may be inf.
    """
    shared = on_stack(_SLOTS, np.float64)
    found = point
    for index in range(len(solids)):
        solid = solids[index]
        if distance(point, vec(solid.centre)) <= solid.reach + within:
            local = local_point(solid, point)
            _put(shared, _POINT, local)
            shared[_BEST] = within
            _visit(solid, solid.on_nearest, local, within, shared)
            if shared[_BEST] < within:
                within, found = shared[_BEST], world_point(solid, _get(shared, _OTHER))
    return within, found


@kernel
def clearance(solids: Solids, point: Vec, within: float) -> float:
    """The distance to the nearest surface, or `within` if that is less."""
    return nearest(solids, point, within)[0]


@kernel
def sweep(solids: Solids, start: Vec, end: Vec, radius: float) -> float:
    """How far a sphere goes from `start` towards `end` before it touches something, exactly.

    It gives inf if the whole way is clear, and 0 if the sphere starts in contact.
    """
    shared = on_stack(_SLOTS, np.float64)
    length, direction = distance(start, end), unit(sub(end, start))
    beyond = length * (1.0 + 1e-12) + 1e-12
    shared[_BEST], shared[_RADIUS] = beyond, radius
    for index in range(len(solids)):
        solid = solids[index]
        if may_touch(solid, start, end, radius):
            local, heading = local_point(solid, start), local_direction(solid, direction)
            _put(shared, _POINT, local)
            _put(shared, _OTHER, heading)
            # Each query covers a short piece, and beyond it nearly to the nearest corner, so open space is quick.
            half = clamp(_PIECE_PER_GRIT * solid.grit, _SHORTEST_PIECE * radius, _LONGEST_PIECE * radius)
            half = min(length / 2.0, max(half, length / _MOST_PIECES))
            gone, stride = 0.0, _LONGEST_PIECE * radius
            while gone < min(length, shared[_BEST]) or gone == 0.0:
                centre = moved(local, heading, gone + half)
                _put(shared, _CENTRE, centre)
                shared[_PIECE], shared[_OPEN] = half + radius, max(half, min(stride, length - gone - half)) + radius
                _visit(solid, solid.on_sweep, centre, shared[_OPEN], shared)
                stride = shared[_OPEN] - radius
                gone, stride = gone + half + stride + 1e-300, 2.0 * stride
    return shared[_BEST] if shared[_BEST] < beyond else math.inf


@kernel
def is_clear(solids: Solids, start: Vec, end: Vec, radius: float) -> bool:
    """Whether a sphere goes straight from `start` to `end` without touching anything."""
    return sweep(solids, start, end, radius) == math.inf


@functools.cache
def callbacks() -> tuple[Any, Any]:
    """The compiled `on_nearest` and `on_sweep` of the solids table."""
    return _compiled(_on_nearest), _compiled(_on_sweep)


def _compiled(function: Callable[[int], int]) -> Any:
    callback = CFunc(function, ((types.intp,), types.int8), {}, {"_nrt": False, "error_model": "numpy"}, Compiler)
    callback._cache = open_cache(function)
    callback.compile()
    return callback


@kernel
def _visit(solid: Solid, callback: int, centre: Vec, radius: float, shared: Floats) -> None:
    """Has Embree call back for each triangle that may be within `radius` of `centre`."""
    query, context = on_stack(5, np.float32), on_stack(_CONTEXT_WORDS, np.int32)
    for word in range(_CONTEXT_WORDS):
        context[word] = 0
    shared[_SLACK] = _FLOAT32_SLACK * (abs(centre[0]) + abs(centre[1]) + abs(centre[2]))
    addresses = array_at(address_of(shared), _SLOTS, np.int64)
    addresses[_VERTICES], addresses[_FACES] = solid.vertices, solid.faces
    query[0], query[1], query[2] = centre
    query[3], query[4] = 0.0, _widened(radius, shared)
    point_query(solid.solid_tree, address_of(query), address_of(context), callback, address_of(shared))


@kernel
def _widened(radius: float, shared: Floats) -> float:
    return radius * (1.0 + _FLOAT32_SLACK) + shared[_SLACK]


@kernel
def _offered(arguments: int) -> tuple[int, int, tuple[Vec, Vec, Vec]]:
    """From RTCPointQueryFunctionArguments: the addresses of the query and the shared slots, and the triangle."""
    pointers = array_at(arguments, 2, np.int64)
    addresses = array_at(pointers[1], _SLOTS, np.int64)
    face = array_at(arguments + 16, 1, np.int32)[0]
    return pointers[0], pointers[1], corners(addresses[_VERTICES], addresses[_FACES], face)


def _on_nearest(arguments: int) -> int:
    query, slots, (a, b, c) = _offered(arguments)
    shared = array_at(slots, _SLOTS, np.float64)
    if is_beyond(_get(shared, _POINT), a, b, c, shared[_BEST]):
        return 0
    squared, point = nearest_on_triangle(_get(shared, _POINT), a, b, c, shared[_BEST])
    if squared >= shared[_BEST] * shared[_BEST]:
        return 0
    shared[_BEST] = math.sqrt(squared)
    _put(shared, _OTHER, point)
    array_at(query, 5, np.float32)[4] = _widened(shared[_BEST], shared)
    return 1


def _on_sweep(arguments: int) -> int:
    query, slots, (a, b, c) = _offered(arguments)
    shared = array_at(slots, _SLOTS, np.float64)
    start, direction, centre = _get(shared, _POINT), _get(shared, _OTHER), _get(shared, _CENTRE)
    if is_beyond(centre, a, b, c, shared[_OPEN]):
        return 0
    shared[_BEST] = sphere_meets_triangle(start, direction, shared[_RADIUS], a, b, c, shared[_BEST])
    if shared[_OPEN] == shared[_PIECE]:
        return 0
    # All within the radius that is left get tested, whichever that is, and one short of the wall holds few.
    shared[_OPEN] = max(shared[_PIECE], min(shared[_OPEN], _SHORT_OF * distance(centre, a)))
    array_at(query, 5, np.float32)[4] = _widened(shared[_OPEN], shared)
    return 1


@kernel
def _get(shared: Floats, first: int) -> Vec:
    return shared[first], shared[first + 1], shared[first + 2]


@kernel
def _put(shared: Floats, first: int, value: Vec) -> None:
    shared[first], shared[first + 1], shared[first + 2] = value

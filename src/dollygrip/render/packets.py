"""Rays of a picture, traced eight at a time."""

from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.embree import intersect_8, occluded_8
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import address_of, array_at, on_stack
from dollygrip.geometry.rays import (
    DIRECTION,
    FAR,
    FLAGS,
    GEOMETRY,
    HIT_WORDS,
    LANES,
    MASK,
    NEAR,
    NORMAL,
    OPTION_SLOTS,
    ORIGIN,
    TIME,
    set_coherent,
)
from dollygrip.geometry.solids import Solids, world_direction
from dollygrip.geometry.vectors import dot, moved, scaled, unit
from dollygrip.model.arrays import Floats, Vec

PACKET_WORDS = HIT_WORDS * LANES
INSTANCE = GEOMETRY + 1
"""The word of RTCHit that holds the row of the solids table, one past the last for a limb, or -1 for a mark."""

NOTHING = -1
LIFT = 1e-3
"""Rays leave a surface from this far above it, for each metre from the eye, to clear float32's rounding."""


class Eye(NamedTuple):
    """The rays of a picture. Pixel coordinates run right and down from its top left corner."""

    position: Vec
    """In the stage's coordinates."""
    forward: Vec
    corner: Vec
    """From the middle of the picture to its top left corner, one metre ahead; with parallel rays, at the eye."""
    right: Vec
    """One pixel's step."""
    down: Vec
    parallel: bool
    nears: Floats
    """Rows of depths at which each pixel's rays start; a single one serves for all."""


class Surface(NamedTuple):
    """What a ray met."""

    depth: float
    point: Vec
    """Just off the surface, on the eye's side."""
    normal: Vec


@kernel
def set_lane(rays: Any, lane: int, origin: Vec, direction: Vec, near: float, far: float) -> None:
    """A lane whose `far` is below its `near` is left out."""
    for axis in range(3):
        rays[(ORIGIN + axis) * LANES + lane] = origin[axis]
        rays[(DIRECTION + axis) * LANES + lane] = direction[axis]
    rays[NEAR * LANES + lane], rays[FAR * LANES + lane] = near, far


@kernel
def aim_lane(rays: Any, lane: int, eye: Eye, x: float, y: float) -> None:
    """Sets the ray through a place in the picture. Distances along it are depths."""
    offset = moved(moved(eye.corner, eye.right, x), eye.down, y)
    near = eye.nears[min(int(y), eye.nears.shape[0] - 1), min(int(x), eye.nears.shape[1] - 1)]
    shift = 1.0 if eye.parallel else 0.0
    set_lane(rays, lane, moved(eye.position, offset, shift), moved(eye.forward, offset, 1.0 - shift), near, np.inf)


@kernel
def trace(rays: Any, tree: int, nearest: bool) -> None:
    """Finds each lane's `nearest` hit, or else only whether it has one, which makes its far end negative."""
    words = array_at(address_of(rays), PACKET_WORDS, np.int32)
    active, options = on_stack(LANES, np.int32), on_stack(OPTION_SLOTS, np.int64)
    set_coherent(options)
    for lane in range(LANES):
        active[lane] = -(rays[FAR * LANES + lane] > rays[NEAR * LANES + lane])
        words[TIME * LANES + lane] = words[FLAGS * LANES + lane] = 0
        words[MASK * LANES + lane] = words[GEOMETRY * LANES + lane] = words[INSTANCE * LANES + lane] = NOTHING
    if nearest:
        intersect_8(address_of(active), tree, address_of(rays), address_of(options))
    else:
        occluded_8(address_of(active), tree, address_of(rays), 0)


@kernel
def number(rays: Any, word: int, lane: int) -> float:
    return np.float64(rays[word * LANES + lane])


@kernel
def whole(rays: Any, word: int, lane: int) -> int:
    return int(np.int64(array_at(address_of(rays), PACKET_WORDS, np.int32)[word * LANES + lane]))


@kernel
def vector(rays: Any, word: int, lane: int) -> Vec:
    return number(rays, word, lane), number(rays, word + 1, lane), number(rays, word + 2, lane)


@kernel
def met_solid(solids: Solids, rays: Any, lane: int) -> bool:
    """Whether a lane met the level or a mover."""
    return 0 <= whole(rays, INSTANCE, lane) < len(solids)


@kernel
def surface_of(solids: Solids, rays: Any, lane: int) -> Surface:
    """What a lane that has a hit met."""
    depth, direction, normal = number(rays, FAR, lane), vector(rays, DIRECTION, lane), vector(rays, NORMAL, lane)
    solid = whole(rays, INSTANCE, lane)
    normal = unit(world_direction(solids[solid], normal) if 0 < solid < len(solids) else normal)
    normal = scaled(normal, -1.0 if dot(normal, direction) > 0.0 else 1.0)
    return Surface(depth, moved(moved(vector(rays, ORIGIN, lane), direction, depth), normal, LIFT * depth), normal)

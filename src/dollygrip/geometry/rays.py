"""Sight lines and first hits. Rays pass through see-through objects."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.embree import intersect_1, occluded_1, occluded_8
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import address_of, array_at, on_stack
from dollygrip.geometry.solids import Solid, Solids, local_direction, local_point, may_touch, world_direction
from dollygrip.geometry.vectors import ZERO, dot, scaled, sub, unit, vec
from dollygrip.model.arrays import Floats, Ints, Vec

PACKET = 16
"""Sight lines that Embree traces together. Those that start or end near one another go quicker so."""

PACKET_FLOATS = 6 * PACKET

SURFACE_TOLERANCE = 1e-4
"""The share of a sight line left out at each end, or a point on a wall is hidden by that wall."""

# Words of RTCRay and, after it, RTCHit.
ORIGIN, NEAR, DIRECTION, TIME, FAR, MASK, ID, FLAGS, RAY_WORDS = 0, 3, 4, 7, 8, 9, 10, 11, 12
NORMAL, U, V, FACE, GEOMETRY, HIT_WORDS = 12, 15, 16, 17, 18, 24

LANES = 8
"""Embree's packets of 16 need AVX-512, and elsewhere go ray by ray, so a packet goes in two halves."""

OPTION_SLOTS = 4
_ALIKE = 0.9
_COHERENT_WITH_ALL_FEATURES = (-1 << 32) | (1 << 16)
_PACKET_WORDS = RAY_WORDS * LANES
_SIGHT_END = 1.0 - SURFACE_TOLERANCE


class Hit(NamedTuple):
    distance: float
    """In lengths of the ray's direction; inf for a miss."""
    solid: int
    """The row of the solids table; -1 for a miss."""
    face: int
    normal: Vec
    """Of unit length, on the side that the ray came from."""
    u: float
    """With `v`, the weights of the face's second and third corners."""
    v: float


@kernel
def blocked(solids: Solids, start: Vec, end: Vec) -> bool:
    """Whether anything hides `end` from `start`."""
    ray = on_stack(RAY_WORDS, np.float32)
    for index in range(len(solids)):
        solid = solids[index]
        if index == 0 or may_touch(solid, start, end, 0.0):
            set_ray(ray, 0, 1, solid, start, sub(end, start), SURFACE_TOLERANCE, _SIGHT_END)
            occluded_1(solid.opaque_tree, address_of(ray), 0)
            if ray[FAR] < 0.0:
                return True
    return False


@kernel
def set_line(lines: Floats, lane: int, start: Vec, end: Vec) -> None:
    """Puts a sight line in a packet, made by `on_stack(PACKET_FLOATS, np.float64)`."""
    lines[lane], lines[PACKET + lane], lines[2 * PACKET + lane] = start
    lines[3 * PACKET + lane], lines[4 * PACKET + lane], lines[5 * PACKET + lane] = end


@kernel
def blocked_lines(solids: Solids, lines: Floats, count: int) -> int:
    """Traces the first `count` lines of a packet. Bit `lane` of the result is set if that line is blocked."""
    rays, active = on_stack(_PACKET_WORDS, np.float32), on_stack(LANES, np.int32)
    coherent, hidden = on_stack(OPTION_SLOTS, np.int64), 0
    set_coherent(coherent)
    for head in range(0, count, LANES):
        options = address_of(coherent) if _run_alike(lines, head, min(head + LANES, count) - 1) else 0
        for index in range(len(solids)):
            solid = solids[index]
            if index == 0 and solid.rotation_xyzw[3] == 1.0:
                _set_unturned_rays(rays, active, vec(solid.centre), lines[head:], count - head)
            elif not _set_rays_near(rays, active, solid, lines[head:], count - head):
                continue
            occluded_8(address_of(active), solid.opaque_tree, address_of(rays), options)
            for lane in range(LANES):
                hidden |= (active[lane] & (rays[FAR * LANES + lane] < 0.0)) << (head + lane)
    return hidden


@kernel
def set_coherent(options: Ints) -> None:
    """Fills an RTCOccludedArguments or RTCIntersectArguments, for rays that start together and run alike."""
    options[0] = _COHERENT_WITH_ALL_FEATURES
    for slot in range(1, OPTION_SLOTS):
        options[slot] = 0


@kernel
def _line(lines: Floats, lane: int) -> tuple[Vec, Vec]:
    start = lines[lane], lines[PACKET + lane], lines[2 * PACKET + lane]
    return start, (lines[3 * PACKET + lane], lines[4 * PACKET + lane], lines[5 * PACKET + lane])


@kernel
def _run_alike(lines: Floats, one: int, other: int) -> bool:
    """Judged by two of them. Embree's coherent mode is a fifth quicker for such lines, and half as quick for others."""
    (start, end), (other_start, other_end) = _line(lines, one), _line(lines, other)
    span, other_span = sub(end, start), sub(other_end, other_start)
    apart, along = sub(start, other_start), dot(span, other_span)
    parallel = along * abs(along) > _ALIKE * _ALIKE * dot(span, span) * dot(other_span, other_span)
    return parallel and dot(apart, apart) < 0.04 * along


@kernel
def _set_unturned_rays(rays: Floats, active: Ints, centre: Vec, lines: Floats, count: int) -> None:
    """The level's case, without a branch, so that it compiles to vector instructions."""
    for lane in range(LANES):
        start, end = _line(lines, lane)
        _set_local_ray(rays, lane, LANES, sub(start, centre), sub(end, start), SURFACE_TOLERANCE, _SIGHT_END)
        active[lane] = -(lane < count)


@kernel
def _set_rays_near(rays: Floats, active: Ints, solid: Solid, lines: Floats, count: int) -> bool:
    """Whether any of the lines comes near the solid."""
    wanted = False
    for lane in range(LANES):
        start, end = _line(lines, lane)
        active[lane] = -(lane < count and may_touch(solid, start, end, 0.0))
        if active[lane]:
            set_ray(rays, lane, LANES, solid, start, sub(end, start), SURFACE_TOLERANCE, _SIGHT_END)
            wanted = True
    return wanted


@kernel
def bits_set(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


@kernel
def first_hit(solids: Solids, origin: Vec, direction: Vec, reach: float) -> Hit:
    """The first thing that a view from `origin` meets, up to `reach` lengths of `direction`."""
    ray = on_stack(HIT_WORDS, np.float32)
    words = array_at(address_of(ray), HIT_WORDS, np.int32)
    hit = Hit(math.inf, -1, -1, ZERO, 0.0, 0.0)
    for index in range(len(solids)):
        solid = solids[index]
        set_ray(ray, 0, 1, solid, origin, direction, 0.0, min(reach, hit.distance))
        words[GEOMETRY] = -1
        intersect_1(solid.opaque_tree, address_of(ray), 0)
        if words[GEOMETRY] != -1:
            local = np.float64(ray[NORMAL]), np.float64(ray[NORMAL + 1]), np.float64(ray[NORMAL + 2])
            normal = unit(world_direction(solid, local))
            facing = scaled(normal, -math.copysign(1.0, dot(normal, direction)))
            far, u, v = np.float64(ray[FAR]), np.float64(ray[U]), np.float64(ray[V])
            hit = Hit(far, index, int(np.int64(words[FACE])), facing, u, v)
    return hit


@kernel
def set_ray(
    rays: Floats, lane: int, lanes: int, solid: Solid, origin: Vec, direction: Vec, near: float, far: float
) -> None:
    """Fills one lane of an RTCRay, or of a packet of them, with a ray in the solid's own coordinates."""
    _set_local_ray(rays, lane, lanes, local_point(solid, origin), local_direction(solid, direction), near, far)


@kernel
def _set_local_ray(rays: Floats, lane: int, lanes: int, origin: Vec, direction: Vec, near: float, far: float) -> None:
    first = ORIGIN * lanes + lane
    rays[first], rays[first + lanes], rays[first + 2 * lanes] = origin
    first = DIRECTION * lanes + lane
    rays[first], rays[first + lanes], rays[first + 2 * lanes] = direction
    rays[NEAR * lanes + lane], rays[FAR * lanes + lane] = near, far
    rays[TIME * lanes + lane] = rays[FLAGS * lanes + lane] = 0.0
    array_at(address_of(rays), RAY_WORDS * lanes, np.int32)[MASK * lanes + lane] = -1

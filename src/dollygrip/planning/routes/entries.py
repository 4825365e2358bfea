"""How the ends of a route get onto the roadmap: by the spheres that hold them, or by a swept test to those nearby."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.vectors import distance, row, set_row
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.planning.routes.request import Request
from dollygrip.roadmap.balls import RADIUS, gap_to, roomy_ball
from dollygrip.roadmap.grid import Grid, near
from dollygrip.roadmap.nearby import Nearby
from dollygrip.roadmap.site import COMFORTABLE

_NEARBY = 4.0
"""In camera radii."""
_MOST_NEARBY = 48
_QUICK_ENTRIES, _QUICK_TRIES = 3, 6
_THOROUGH_ENTRIES = 64


class Entries(NamedTuple):
    spheres: Ints
    """A row for the start and one for the end, padded with -1."""
    vias: Floats
    """For each, a point that it can go straight to, which is in those spheres or has a clear way to their centres."""


def quick_entries() -> Entries:
    return Entries(np.empty((2, _QUICK_ENTRIES), np.int64), np.empty((2, 3)))


def thorough_entries(request: Request, nearby: Nearby) -> Entries:
    """Tries many more spheres, however far, for a point in a nook or high above the level."""
    entries = Entries(np.empty((2, _THOROUGH_ENTRIES), np.int64), np.empty((2, 3)))
    for side, point in enumerate((request.start, request.end)):
        candidates = nearby.nearest(point, 4 * _THOROUGH_ENTRIES)
        enter(request, nearby.spheres, candidates, len(candidates), entries, side)
    return entries


@kernel
def share_a_region(regions: Ints, entries: Entries) -> bool:
    for one in entries.spheres[0]:
        for other in entries.spheres[1]:
            if one >= 0 and other >= 0 and regions[one] == regions[other]:
                return True
    return False


@kernel
def enter_nearby(request: Request, grid: Grid, entries: Entries) -> None:
    found = on_stack(_MOST_NEARBY, np.int64)
    for side in range(2):
        count = near(grid, request.end if side else request.start, _NEARBY * request.radius, 0.0, found)
        enter(request, grid.spheres, found[:count], _QUICK_TRIES, entries, side)


@kernel
def enter(request: Request, spheres: Floats, candidates: Ints, tries: int, entries: Entries, side: int) -> None:
    """Fills one side of the entries from the nearest candidates. If it reaches none, it backs off the walls first."""
    via, chosen = request.end if side else request.start, entries.spheres[side]
    for _ in range(2):
        set_row(entries.vias, side, via)
        count = 0
        for rank in range(min(tries, len(candidates))):
            centre, radius = fitted(request, spheres, _next_nearest(spheres, candidates, rank, via))
            if count < len(chosen) and radius > 0.0:
                is_inside = distance(via, centre) < radius
                if is_inside or is_clear(request.solids, via, centre, request.radius):
                    chosen[count], count = candidates[rank], count + 1
        for slot in range(count, len(chosen)):
            chosen[slot] = -1
        if count:
            return
        roomier = roomy_ball(request.solids, via, COMFORTABLE * request.radius).centre
        if not is_clear(request.solids, via, roomier, request.radius):
            return
        via = roomier


@kernel
def _next_nearest(spheres: Floats, candidates: Ints, rank: int, point: Vec) -> int:
    """One step of a selection sort."""
    best, least = rank, math.inf
    for slot in range(rank, len(candidates)):
        gap = gap_to(spheres, candidates[slot], point)
        if gap < least:
            best, least = slot, gap
    candidates[rank], candidates[best] = candidates[best], candidates[rank]
    return candidates[rank]


@kernel
def fitted(request: Request, spheres: Floats, sphere: int) -> tuple[Vec, float]:
    """The centre and radius of a sphere, pushed aside and shrunk if a mover is in it. The radius may fall below 0."""
    centre, room = row(spheres, sphere), spheres[sphere, RADIUS] + request.radius
    if len(request.solids) > 1 and clearance(request.solids[1:], centre, room) < room:
        ball = roomy_ball(request.solids, centre, room)
        centre, room = ball.centre, ball.room
    return centre, room - request.radius

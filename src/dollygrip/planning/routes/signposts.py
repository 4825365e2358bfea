"""Searches the highways back from the end of a leg, so that each district knows the way on and what it will cost.

The straight distance tells a search little where walls or shadow stand between, and it would try the whole level.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel, without_gil
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET
from dollygrip.geometry.vectors import TINY, ZERO, distance, row, set_vec, vec
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.planning.routes.entries import Entries, quick_entries
from dollygrip.planning.routes.request import Request, edge_cost, hidden_shares
from dollygrip.roadmap.highways import Highways, find_highways
from dollygrip.roadmap.roadmap import Roadmap

SIGN = np.dtype(
    [
        ("rate", "f8"),  # The cost of a metre at the hub; 0 until the search comes near.
        ("cost", "f8"),  # From the hub to the end.
        ("towards", "f8", (3,)),  # The next hub, or the end.
        ("beyond", "f8"),  # The cost from there.
        ("closed", "i8"),
    ]
)

_OFF_THE_MAP = 1e9
"""The cost from a district without a sign, in camera radii: it is tried only when movers stop all the others."""


class Signposts(NamedTuple):
    districts: Ints
    signs: NDArray[Any]


class Survey(NamedTuple):
    """The memory of the search that sets them up."""

    signs: NDArray[Any]
    keys: Floats
    queue: Ints
    queued: Ints


NO_SIGNPOSTS = Signposts(np.empty(0, np.int32), np.empty(0, SIGN))


def new_survey(highways: Highways, entries: Entries) -> Survey:
    most, signs = len(highways.lengths) + entries.spheres.size, np.zeros(len(highways.graph.spheres), SIGN)
    return Survey(signs, np.empty(most), np.empty(most, np.int64), np.zeros(1, np.int64))


def warm_signposts(roadmap: Roadmap, *, nogil: bool) -> None:
    """Compiles what only a large roadmap would."""
    highways, entries = find_highways(roadmap.graph, roadmap.links, roadmap.regions), quick_entries()
    request = Request(roadmap.world.solids, np.empty((0, 1, 3)), ZERO, ZERO, roadmap.camera_radius, 1.0)
    (without_gil(set_up) if nogil else set_up)(request, highways, entries, new_survey(highways, entries), False, 0)


@kernel
def cost_from(request: Request, signposts: Signposts, sphere: int, point: Vec) -> float:
    """About what is left to pay from a point of that sphere."""
    district = signposts.districts[sphere]
    if district < 0 or not 0.0 < signposts.signs[district].cost < math.inf:
        return _OFF_THE_MAP * request.radius + request.hidden_weight * distance(point, request.end)
    sign = signposts.signs[district]
    return sign.beyond + sign.rate * distance(point, vec(sign.towards))


@kernel
def is_in_shadow(request: Request, signposts: Signposts, sphere: int) -> bool:
    """Whether there are signs, and the hub of that sphere's district sees no focus."""
    district = signposts.districts[sphere] if sphere < len(signposts.districts) else -1
    return district >= 0 and signposts.signs[district].rate == edge_cost(request, 1.0, 1.0)


@kernel
def set_up(request: Request, highways: Highways, entries: Entries, survey: Survey, begin: bool, budget: int) -> int:
    """A* until it comes to the start. Gives the budget spent, which is all of it if there may be more to do."""
    hubs, signs, queued = highways.graph, survey.signs, survey.queued[0]
    for sphere in entries.spheres[1]:
        if begin and sphere >= 0 and highways.districts[sphere] >= 0:
            last = int(np.int64(highways.districts[sphere]))
            if signs[last].rate == 0.0:
                _rate(request, hubs.spheres, signs, last)
            signs[last].cost = signs[last].rate * (distance(row(hubs.spheres, last), request.end) + TINY)
            set_vec(signs[last].towards, request.end)
            queued = push(survey.keys, survey.queue, queued, 0.0, last)
    spent = 0
    while queued and spent < budget:
        here, spent = survey.queue[0], spent + 1
        sign, queued = signs[here], pop(survey.keys, survey.queue, queued)
        if sign.closed:
            continue
        sign.closed = 1
        for slot in range(hubs.firsts[here], hubs.firsts[here + 1]):
            there = hubs.neighbours[slot]
            other = signs[there]
            if other.rate == 0.0:
                _rate(request, hubs.spheres, signs, there)
            cost = sign.cost + highways.lengths[slot] * (sign.rate + other.rate) / 2.0
            if cost < other.cost and not other.closed:
                other.cost, other.beyond = cost, sign.cost
                set_vec(other.towards, row(hubs.spheres, here))
                key = cost + distance(row(hubs.spheres, there), request.start)
                queued = push(survey.keys, survey.queue, queued, key, there)
        for sphere in entries.spheres[0]:
            queued = 0 if sphere >= 0 and highways.districts[sphere] == here else queued
    survey.queued[0] = queued
    return spent


@kernel
def _rate(request: Request, hubs: Floats, signs: NDArray[Any], hub: int) -> None:
    """Traces the packet of neighbouring hubs that has this one."""
    first = hub - hub % PACKET
    shares, count = on_stack(PACKET, np.float64), min(PACKET, len(hubs) - first)
    hidden_shares(request, hubs[first:], count, shares)
    for lane in range(count):
        signs[first + lane].rate, signs[first + lane].cost = edge_cost(request, 1.0, shares[lane]), math.inf

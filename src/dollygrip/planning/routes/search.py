"""A* over the roadmap's spheres on visibility-weighted cost (Oskam, ch. 5), advanced by a counted budget.

Each sphere that the search touches is traced from the real foci with one packet. It then stands for one point, its
anchor, in the middle of the part that sees best, so a route can follow a beam of visibility narrower than the sphere.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import PACKET
from dollygrip.geometry.vectors import ZERO, add, distance, lerp, row, scaled, set_row, set_vec, vec
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.planning.routes.entries import Entries, fitted
from dollygrip.planning.routes.occlusion import PACKET_POINTS, sample_disc
from dollygrip.planning.routes.request import Request, edge_cost, hidden_share
from dollygrip.planning.routes.signposts import NO_SIGNPOSTS, Signposts, cost_from, is_in_shadow
from dollygrip.roadmap.balls import portal
from dollygrip.roadmap.links import Graph

INFLATION = 1.5
"""The heuristic is this many times the straight distance, so the cost found is at most this many times the graph's
least. A path from sphere to sphere zigzags by about as much, so little is lost."""

UNFINISHED, EXHAUSTED = 0, -1

NODE = np.dtype(
    [
        ("sphere", "i8"),
        ("parent", "i8"),  # A node, as are the items of the queue.
        ("closed", "i8"),
        ("cost", "f8"),
        ("centre", "f8", (3,)),  # The sphere, as movers have left it.
        ("radius", "f8"),
        ("anchor", "f8", (3,)),
        ("hidden", "f8"),
    ]
)
_USED, _QUEUED = 0, 1
_GOAL = 0


class Frontier(NamedTuple):
    """A search's memory, which the next one reuses."""

    nodes: NDArray[Any]
    """For the end of the route, then for each sphere as it is touched, so a search of a vast level stays compact."""
    node_of: Ints
    """For each sphere, and last for the end. It is stale unless that node is in use and names the sphere."""
    keys: Floats
    queue: Ints
    totals: Ints


class Guess(NamedTuple):
    """The heuristic. The thesis's (eq. 5.5) overestimates: it takes all the way from a hidden sphere to be hidden."""

    inflation: float
    toll: float
    """The cost of the shadow that the end lies in."""
    is_scouting: bool
    """Stop at the first sphere that sees a focus."""
    signposts: Signposts = NO_SIGNPOSTS
    """If there are any, they take the place of the straight distance and the toll."""


def new_frontier(graph: Graph) -> Frontier:
    most_queued = len(graph.neighbours) + 2 * len(graph.spheres) + 1
    nodes, node_of = np.zeros(len(graph.spheres) + 1, NODE), np.zeros(len(graph.spheres) + 1, np.int32)
    return Frontier(nodes, node_of, np.zeros(most_queued), np.empty(most_queued, np.int64), np.zeros(2, np.int64))


def looked_at(frontier: Frontier) -> Ints:
    """The spheres that the last search touched."""
    return frontier.nodes["sphere"][1 : frontier.totals[_USED]]


@kernel
def search(
    request: Request, graph: Graph, entries: Entries, frontier: Frontier, guess: Guess, begin: bool, budget: int
) -> tuple[int, int]:
    """Gives the number of spheres on the path found, `UNFINISHED` or `EXHAUSTED`; and how much budget it spent."""
    nodes = frontier.nodes
    if begin:
        frontier.totals[_USED] = frontier.totals[_QUEUED] = 0
        _touch(request, graph, frontier, len(graph.spheres), False)
    for spent in range(budget):
        if begin:
            here, begin = -1, False
        elif frontier.totals[_QUEUED] == 0:
            return EXHAUSTED, spent
        else:
            here = frontier.queue[0]
            frontier.totals[_QUEUED] = pop(frontier.keys, frontier.queue, frontier.totals[_QUEUED])
            if here == _GOAL or (guess.is_scouting and nodes[here].hidden < 1.0):
                return 1 if guess.is_scouting else _depth(nodes, _GOAL), spent
            if nodes[here].closed:
                continue
        _expand(request, graph, entries, frontier, here, guess)
    return UNFINISHED, budget


@kernel
def _expand(request: Request, graph: Graph, entries: Entries, frontier: Frontier, here: int, guess: Guess) -> None:
    """Offers the way through a node, or from the start if `here` is -1, to all that it leads to."""
    nodes, at = frontier.nodes, frontier.nodes[here].sphere if here >= 0 else -1
    if here < 0:
        anchor, hidden, cost, onward = request.start, hidden_share(request, request.start), 0.0, entries.spheres[0]
    else:
        anchor, hidden, cost = vec(nodes[here].anchor), nodes[here].hidden, nodes[here].cost
        onward = graph.neighbours[graph.firsts[at] : graph.firsts[at + 1]]
        nodes[here].closed = 1
    is_exit = False
    for sphere in entries.spheres[1]:
        is_exit = is_exit or sphere == at >= 0
    for slot in range(len(onward) + is_exit):
        sphere = onward[slot] if slot < len(onward) else len(graph.spheres)
        if sphere < 0:
            continue
        there = int(np.int64(frontier.node_of[sphere]))
        if there >= frontier.totals[_USED] or nodes[there].sphere != sphere:
            is_dim = hidden == 1.0 and is_in_shadow(request, guess.signposts, sphere)
            there = _touch(request, graph, frontier, sphere, is_dim)
        node = nodes[there]
        length = distance(anchor, vec(node.anchor))
        # The ends of a step count for half of it, and its middle for the other half.
        least = cost + edge_cost(request, length, length * (hidden + node.hidden) / 4.0)
        if node.closed or least >= node.cost:
            continue
        middle = hidden_share(request, lerp(anchor, vec(node.anchor), 0.5)) if hidden + node.hidden < 2.0 else 1.0
        total = least + edge_cost(request, 0.0, length * middle / 2.0)
        if total < node.cost and (here < 0 or there == _GOAL or _is_open(request, nodes[here], node)):
            node.cost, node.parent = total, here
            left = distance(vec(node.anchor), request.end)
            key = total + guess.inflation * left + min(guess.toll, edge_cost(request, 0.0, left))
            if len(guess.signposts.signs) and there != _GOAL:
                key = total + guess.inflation * cost_from(request, guess.signposts, sphere, vec(node.anchor))
            frontier.totals[_QUEUED] = push(frontier.keys, frontier.queue, frontier.totals[_QUEUED], key, there)


@kernel
def _touch(request: Request, graph: Graph, frontier: Frontier, sphere: int, is_dim: bool) -> int:
    """Gives a sphere the next node."""
    index = frontier.totals[_USED]
    node, frontier.node_of[sphere], frontier.totals[_USED] = frontier.nodes[index], index, index + 1
    node.sphere, node.cost, node.closed = sphere, math.inf, 0
    _look(request, graph, node, sphere, is_dim)
    return index


@kernel
def _look(request: Request, graph: Graph, node: Any, sphere: int, is_dim: bool) -> None:
    """Fits a sphere round the movers, and finds its anchor. One ray will do if it is hidden, and likely to be."""
    if sphere == len(graph.spheres):
        set_vec(node.anchor, request.end)
        node.hidden = hidden_share(request, request.end)
        return
    centre, radius = fitted(request, graph.spheres, sphere)
    set_vec(node.centre, centre)
    set_vec(node.anchor, centre)
    node.radius, node.hidden, node.closed = radius, 0.0, radius <= 0.0
    if len(request.foci) == 0 or node.closed:
        return
    if is_dim and hidden_share(request, centre) == 1.0:
        node.hidden = 1.0
        return
    points, shares = in_rows(on_stack(PACKET_POINTS, np.float64), 3), on_stack(PACKET, np.float64)
    least, most = sample_disc(request, centre, radius, points, shares)
    node.hidden = least
    if least < most:
        middle, count, nearest = ZERO, 0, math.inf
        for lane in range(PACKET):
            if shares[lane] == least:
                middle, count = add(middle, row(points, lane)), count + 1
        for lane in range(PACKET):
            apart = distance(row(points, lane), scaled(middle, 1.0 / count))
            if shares[lane] == least and apart < nearest:
                nearest = apart
                set_vec(node.anchor, row(points, lane))


@kernel
def _is_open(request: Request, one: Any, other: Any) -> bool:
    """Movers can part two spheres; the way between their centres may be clear all the same."""
    a, b = vec(one.centre), vec(other.centre)
    return distance(a, b) < one.radius + other.radius or is_clear(request.solids, a, b, request.radius)


@kernel
def _depth(nodes: NDArray[Any], node: int) -> int:
    depth = 0
    while nodes[node].parent >= 0:
        node, depth = nodes[node].parent, depth + 1
    return depth


@kernel
def trace_back(request: Request, entries: Entries, frontier: Frontier, path: Floats) -> None:
    """Writes the path found as a clear polyline: 3 rows for each sphere and 4 more, some of which may repeat."""
    nodes, last = frontier.nodes, len(path) - 1
    set_row(path, 0, request.start)
    set_row(path, last, request.end)
    here, slot = nodes[_GOAL].parent, last - 2
    set_row(path, last - 1, row(entries.vias, 1))
    leaving = _doorstep(nodes[here], row(entries.vias, 1))
    while here >= 0:
        node, before = nodes[here], nodes[here].parent
        centre = vec(node.centre)
        if before < 0:
            entering = next_leaving = _doorstep(node, row(entries.vias, 0))
        elif distance(centre, vec(nodes[before].centre)) < node.radius + nodes[before].radius:
            entering = next_leaving = portal(centre, node.radius, vec(nodes[before].centre), nodes[before].radius)[0]
        else:
            entering, next_leaving = centre, vec(nodes[before].centre)
        set_row(path, slot, leaving)
        set_row(path, slot - 1, vec(node.anchor))
        set_row(path, slot - 2, entering)
        here, slot, leaving = before, slot - 3, next_leaving
    set_row(path, 1, row(entries.vias, 0))


@kernel
def _doorstep(node: Any, via: Vec) -> Vec:
    """Where the way between a sphere and the point that enters by it leaves off."""
    return via if distance(via, vec(node.centre)) < node.radius else vec(node.centre)

"""Li and Cheng's planner: a best-first search of a roadmap that is fixed to the subject, and checked only as needed."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, KEY_POINTS, POINTS_TO_SHOW, line_gap
from dollygrip.framing.preferences import SPOILED_COST, Wishes, preference_cost, spoiling_cost
from dollygrip.geometry.chance import uniform
from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.vectors import UP, add, distance, moved, row, set_row, sub
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.planning.follow.costs import Stage
from dollygrip.planning.follow.viewpoints import may_cut, viewpoint
from dollygrip.planning.prediction import CARRIES_ON

NODES, NEIGHBOURS = 900, 10
PREDICTION_STEP_S = 0.25

_ENTRIES, _VIRTUAL_LINKS = 24, 16
"""The camera is linked to about so many nodes near it; and, if it may cut, so many others are tried."""
_DECAY = 0.7
"""What being hidden counts for, beside being hidden one step of prediction earlier (eq. 2)."""
_MOVING_COST = 1.0
"""For each metre from where the camera is, for a subject of human height (eq. 3)."""
_BERTH = 1.5
"""Camera radii between a node and a wall."""

_NEAR, _VIRTUAL = -1, -2
"""The parents of nodes that the camera is linked to."""


class Graph(NamedTuple):
    offsets: Floats
    """From the chest of a subject that faces +X."""
    neighbours: Ints
    costs: Floats
    """In this search: NaN for a node not yet checked, and inf for one where no camera fits."""
    parents: Ints
    keys: Floats
    queue: Ints


def new_graph(wishes: Wishes) -> Graph:
    offsets = np.empty((NODES, 3))
    _spread(wishes, offsets)
    gaps = np.linalg.norm(offsets[:, None] - offsets, axis=2)
    neighbours = np.ascontiguousarray(gaps.argsort(axis=1, kind="stable")[:, 1 : NEIGHBOURS + 1])
    parents, queue = np.zeros((2, NODES), np.int64)
    return Graph(offsets, neighbours, np.zeros(NODES), parents, np.zeros(NODES), queue)


@kernel
def _spread(wishes: Wishes, offsets: Floats) -> None:
    for node in range(NODES):
        set_row(offsets, node, viewpoint(wishes, 0.0, node))


@kernel
def search(stage: Stage, graph: Graph, eye: Vec, cut_cost: float, seed: int, budget: int) -> tuple[Vec, bool]:
    """Where to make for after checking `budget` nodes, and whether by a cut. It is `eye` if no node can be reached.

    With a `cut_cost` of 0 or less, any node that shows the subject may be cut to.
    """
    chest, heading = row(stage.futures.chests[CARRIES_ON], 0), stage.futures.headings[0]
    here, reach = _turned(sub(eye, chest), -heading), math.inf
    for node in range(NODES):
        graph.costs[node] = math.nan
        graph.keys[node] = distance(row(graph.offsets, node), here)
        reach = min(reach, graph.keys[node])
    size, best, least, entries = 0, -1, math.inf, 0
    reach += stage.wishes.distance * (_ENTRIES / NODES) ** (1.0 / 3.0)
    for node in range(NODES):
        place, parent = _place(stage, graph, node, 0), _NEAR
        if cut_cost <= 0.0 or distance(row(graph.offsets, node), here) > reach or entries >= 2 * _ENTRIES:
            drawn = cut_cost < math.inf and uniform(seed, node) * NODES < _VIRTUAL_LINKS
            if not (cut_cost <= 0.0 or (drawn and may_cut(eye, place, chest, heading))) or _hidden(stage, place, 0):
                continue
            parent = _VIRTUAL
        elif not is_clear(stage.worlds[0], eye, place, stage.camera_radius):
            continue
        entries += parent == _NEAR
        moving = cut_cost if parent == _VIRTUAL else _MOVING_COST * distance(eye, place) / stage.wishes.scale
        graph.costs[node], graph.parents[node] = _node_cost(stage, graph, node) + moving, parent
        if graph.costs[node] < math.inf:
            size = push(graph.keys, graph.queue, size, graph.costs[node], node)

    while size > 0:
        node, cost = graph.queue[0], graph.keys[0]
        size = pop(graph.keys, graph.queue, size)
        if cost < least:
            best, least = node, cost
        if budget <= 0:
            break
        for link in range(NEIGHBOURS if graph.parents[node] != _VIRTUAL else 0):
            other = graph.neighbours[node, link]
            if math.isnan(graph.costs[other]):
                budget -= 1
                place = _place(stage, graph, other, 0)
                if is_clear(stage.worlds[0], _place(stage, graph, node, 0), place, stage.camera_radius):
                    moving = _MOVING_COST * distance(eye, place) / stage.wishes.scale
                    graph.costs[other], graph.parents[other] = _node_cost(stage, graph, other) + moving, node
                    if graph.costs[other] < math.inf:
                        size = push(graph.keys, graph.queue, size, graph.costs[other], other)
    if best < 0:
        return eye, False
    # Back along the path, to the first node that the camera can go straight to.
    while graph.parents[best] >= 0:
        if is_clear(stage.worlds[0], eye, _place(stage, graph, best, 0), stage.camera_radius):
            break
        best = graph.parents[best]
    return _place(stage, graph, best, 0), graph.parents[best] == _VIRTUAL


@kernel
def _node_cost(stage: Stage, graph: Graph, node: int) -> float:
    """The costs of the view from a node and of its being hidden, now and soon (eq. 1 and 2); inf if it is in a wall."""
    place, berth = _place(stage, graph, node, 0), _BERTH * stage.camera_radius
    if clearance(stage.worlds[0], place, berth) < berth:
        return math.inf
    offset = row(graph.offsets, node)
    cost = preference_cost(stage.wishes, offset, 0.0) + spoiling_cost(stage.wishes, offset)
    for moment in range(len(stage.futures.headings)):
        cost += SPOILED_COST * _DECAY**moment * _hidden(stage, _place(stage, graph, node, moment), moment)
    return cost


@kernel
def _hidden(stage: Stage, eye: Vec, moment: int) -> bool:
    chest, shown = row(stage.futures.chests[CARRIES_ON], moment), 0
    for share in KEY_POINTS:
        point = moved(chest, UP, (share - CHEST) * HUMAN_HEIGHT * stage.wishes.scale)
        hidden = blocked(stage.worlds[moment], eye, point)
        for other in range(stage.others.shape[1]):
            hidden |= line_gap(stage.others[moment], other, eye, point) < 0.0
        shown += not hidden
        if shown == POINTS_TO_SHOW:
            return False
    return True


@kernel
def _place(stage: Stage, graph: Graph, node: int, moment: int) -> Vec:
    offset = _turned(row(graph.offsets, node), stage.futures.headings[moment])
    return add(row(stage.futures.chests[CARRIES_ON], moment), offset)


@kernel
def _turned(offset: Vec, yaw: float) -> Vec:
    cosine, sine = math.cos(yaw), math.sin(yaw)
    return cosine * offset[0] - sine * offset[1], sine * offset[0] + cosine * offset[1], offset[2]

"""Whether two spheres are joined well enough already, so that a new way between them would add nothing."""

import numpy as np

from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.vectors import distance, row
from dollygrip.model.arrays import Ints
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.grid import MOST_NEAR, Grid, near
from dollygrip.roadmap.links import Graph

_MOST_VISITS = 512


def without_links(graph: Graph) -> Graph:
    """For a grid that is gaining spheres: `is_joined` then asks the grid itself, which is slower."""
    return Graph(graph.spheres[:0], graph.firsts[:1], graph.neighbours[:0])


@kernel
def is_joined(grid: Grid, graph: Graph, start: int, goal: int, within: float) -> bool:
    """Whether a greedy search finds a way no longer than `within` from one sphere's centre to another's."""
    keys, queue = on_stack(_MOST_VISITS, np.float64), on_stack(_MOST_VISITS, np.int64)
    visited, lengths = on_stack(_MOST_VISITS, np.int64), on_stack(_MOST_VISITS, np.float64)
    found, target = on_stack(MOST_NEAR, np.int64), row(grid.spheres, goal)
    visited[0], lengths[0], count, size = start, 0.0, 1, push(keys, queue, 0, 0.0, 0)
    while size:
        here, gone = visited[queue[0]], lengths[queue[0]]
        if here == goal:
            return True
        size, centre = pop(keys, queue, size), row(grid.spheres, here)
        if len(graph.spheres):
            onward = graph.neighbours[graph.firsts[here] : graph.firsts[here + 1]]
        else:
            onward = found[: near(grid, centre, grid.spheres[here, RADIUS], 0.0, found)]
        for sphere in onward:
            there = row(grid.spheres, sphere)
            length, left = gone + distance(centre, there), distance(there, target)
            if length + left <= within and count < _MOST_VISITS and not _lists(visited, count, sphere):
                visited[count], lengths[count] = sphere, length
                size, count = push(keys, queue, size, length + 2.0 * left, count), count + 1
    return False


@kernel
def _lists(items: Ints, count: int, item: int) -> bool:
    slot = 0
    while slot < count and items[slot] != item:
        slot += 1
    return slot < count

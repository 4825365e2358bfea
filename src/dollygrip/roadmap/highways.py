"""A coarse graph over a large roadmap: the "highways" of Oskam's outlook, to which the spheres are the local roads.

The largest sphere of each neighbourhood is a hub, and every sphere belongs to the district of the hub that it has the
shortest way to. A highway joins two districts that touch, and is as long as the shortest way between their hubs.
"""

from typing import NamedTuple

import numpy as np

from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import distance, row
from dollygrip.model.arrays import Floats, Ints
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.links import Graph

FEWEST_SPHERES = 30_000
"""A smaller roadmap is searched quickly enough without."""

_DISTRICT = 128
"""Spheres to a hub."""


class Highways(NamedTuple):
    districts: Ints
    """For each sphere; -1 in a region too small to have a hub."""
    graph: Graph
    """Of the hubs."""
    lengths: Floats
    """For each of its `neighbours`."""


def find_highways(graph: Graph, links: Ints, regions: Ints) -> Highways:
    """The spheres must be listed with neighbours together, as a bake lists them."""
    count, order = len(regions), np.argsort(regions, kind="stable")  # Or the sky would take a dungeon's hubs.
    radii = np.pad(graph.spheres[order, RADIUS], (0, -count % _DISTRICT)).reshape(-1, _DISTRICT)
    hubs = order[np.arange(0, count, _DISTRICT) + radii.argmax(axis=1)]
    districts, ways, most = np.full(count, -1, np.int32), np.full(count, np.inf), len(graph.neighbours) + len(hubs)
    districts[hubs], ways[hubs] = np.arange(len(hubs)), 0.0
    _spread(graph, hubs, districts, ways, np.empty(most), np.empty(most, np.int64))

    one, other = links[districts[links[:, 0]] != districts[links[:, 1]]].T
    centres = graph.spheres[:, :RADIUS]
    lengths = np.tile(ways[one] + np.linalg.norm(centres[one] - centres[other], axis=1) + ways[other], 2)
    pairs = districts[np.r_[one, other]].astype(np.int64) * len(hubs) + districts[np.r_[other, one]]
    pairs, which = np.unique(pairs, return_inverse=True)
    shortest = np.full(len(pairs), np.inf)
    np.minimum.at(shortest, which, lengths)
    firsts = np.searchsorted(pairs, len(hubs) * np.arange(len(hubs) + 1))
    return Highways(districts, Graph(graph.spheres[hubs], firsts, pairs % len(hubs)), shortest)


@kernel
def _spread(graph: Graph, hubs: Ints, districts: Ints, ways: Floats, keys: Floats, queue: Ints) -> None:
    """Dijkstra's search, from all the hubs at once."""
    size = 0
    for hub in hubs:
        size = push(keys, queue, size, 0.0, hub)
    while size:
        here, gone = queue[0], keys[0]
        size = pop(keys, queue, size)
        if gone == ways[here]:
            for there in graph.neighbours[graph.firsts[here] : graph.firsts[here + 1]]:
                way = gone + distance(row(graph.spheres, here), row(graph.spheres, there))
                if way < ways[there]:
                    ways[there], districts[there] = way, districts[here]
                    size = push(keys, queue, size, way, there)

"""The cheapest ways between places, or between viewpoints."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.heap import pop, push
from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Floats, Ints


class Network(NamedTuple):
    """Node i leads to `neighbours[firsts[i]:firsts[i + 1]]`, at those `costs`."""

    firsts: Ints
    neighbours: Ints
    costs: Floats

    @classmethod
    def of(cls, links: Ints, costs: Floats, count: int) -> "Network":
        sources = links.T.ravel()
        order, firsts = np.argsort(sources, kind="stable"), np.r_[0, np.cumsum(np.bincount(sources, minlength=count))]
        return cls(firsts, links[:, ::-1].T.ravel()[order].astype(np.int64), np.tile(costs, 2)[order])


class Search:
    """Searches one network again and again, each time at a cost in proportion to the part that it reaches."""

    def __init__(self, network: Network) -> None:
        count, most = len(network.firsts) - 1, len(network.neighbours) + 1
        self._network, self._costs, self._parents = network, np.full(count, math.inf), np.empty(count, np.int64)
        self._scratch, self._touched = (np.empty(most), np.empty(most, np.int64), np.empty(count, np.int64)), 0

    def costs_from(self, root: int, most: float) -> Floats:
        """To each node; inf for those that cost much over `most`."""
        self._run(root, -1, most)
        return self._costs.copy()

    def way(self, start: int, goal: int) -> list[int]:
        """The nodes after the start."""
        self._run(goal, start, math.inf)
        way = [start]
        while way[-1] != goal:
            way.append(int(self._parents[way[-1]]))
        return way[1:]

    def _run(self, root: int, goal: int, most: float) -> None:
        self._costs[self._scratch[2][: self._touched]] = math.inf
        self._touched = _dijkstra(self._network, int(root), int(goal), most, self._costs, self._parents, *self._scratch)


@kernel(nogil=True)
def _dijkstra(
    network: Network,
    root: int,
    goal: int,
    most: float,
    costs: Floats,
    parents: Ints,
    keys: Floats,
    items: Ints,
    touched: Ints,
) -> int:
    costs[root], touched[0], count = 0.0, root, 1
    waiting = push(keys, items, 0, 0.0, root)
    while waiting and items[0] != goal and keys[0] <= most:
        node, key = items[0], keys[0]
        waiting = pop(keys, items, waiting)
        if key > costs[node]:
            continue
        for link in range(network.firsts[node], network.firsts[node + 1]):
            other, cost = network.neighbours[link], key + network.costs[link]
            if cost < costs[other]:
                if costs[other] == math.inf:
                    touched[count], count = other, count + 1
                costs[other], parents[other] = cost, node
                waiting = push(keys, items, waiting, cost, other)
    return count

"""Which moves fit the present context, and in what order to try them so that the edit does not repeat itself."""

from collections.abc import Collection

import numpy as np

from dollygrip.model.arrays import Ints
from dollygrip.moves.graph import MoveGraph

MEMORY_SHOTS = 12.0
"""After this many other moves, most of the objection to using one again has faded."""

REPEAT_COST = 3.0
"""That of using a move again at once, beside a random preference of up to 1."""


class Repertoire:
    def __init__(self, graph: MoveGraph, seed: int) -> None:
        self._moves, self._chance = graph.moves, np.random.default_rng(seed)
        self._staleness = np.zeros(len(self._moves))
        self._fitting = np.zeros(len(self._moves), bool)

    def want(self, subject_count: int, contexts: Collection[str]) -> None:
        self._fitting[:] = [move.fits(subject_count, contexts) for move in self._moves]

    def fits(self, move: int) -> bool:
        return bool(self._fitting[move])

    def order(self, first: int) -> tuple[Ints, int]:
        """The moves that fit, least stale first but led by `first`; and a seed for where to enter them."""
        costs = self._staleness + self._chance.random(len(self._moves))
        if first >= 0:
            costs[first] = -1.0
        ranked = costs.argsort()
        return ranked[self._fitting[ranked]], int(costs.max() * 2**40)

    def used(self, move: int) -> None:
        self._staleness *= np.exp(-1.0 / MEMORY_SHOTS)
        self._staleness[move] += REPEAT_COST

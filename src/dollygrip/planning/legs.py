"""Plans one leg of a route as a clear polyline: search, then refinement, in steps that can pause."""

import math
import weakref
from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

import numpy as np

from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel, without_gil
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, as_vec
from dollygrip.planning.corridor import fit_corridor
from dollygrip.planning.entries import Entries, enter_nearby, quick_entries, share_a_region, thorough_entries
from dollygrip.planning.nooks import way_out
from dollygrip.planning.refinement import new_workspace, refine
from dollygrip.planning.request import Request, hidden_share
from dollygrip.planning.search import INFLATION, UNFINISHED, Frontier, Guess, new_frontier, search, trace_back
from dollygrip.planning.shortcuts import shorten, stretch_cost
from dollygrip.roadmap.roadmap import Roadmap

Result = TypeVar("Result")
Steps: TypeAlias = Generator[int, None, Result]
"""Work that pauses now and then, to say how many units it has just done."""

_PASSES = (3, 2)
"""Rounds of refinement in each corridor. The second is fitted only where the first gained much and left shadow."""
_NEARLY_STRAIGHT, _STILL_SHADED, _MUCH_GAINED = 1.02, 1.1, 0.05
_MOST_SCOUTED = 600

_idle: weakref.WeakKeyDictionary[Roadmap, list[Frontier]] = weakref.WeakKeyDictionary()


class Unjoined(Exception):
    """The ends of a leg are free, but no way joins them."""

    def __init__(self, entries: Entries) -> None:
        self.entries = entries


class LegPlanner:
    def __init__(self, roadmap: Roadmap, world: World, *, nogil: bool) -> None:
        self._roadmap, self._world = roadmap, world
        self.form: Callable[[Any], Any] = without_gil if nogil else _as_it_is
        """Gives the form of a kernel to call."""
        self.budget = 0
        """How much a step may do before it pauses, if it can pause that soon."""

    def leg(self, request: Request) -> Steps[Floats]:
        straight, is_end_hidden = self.form(_survey)(request)
        if straight <= _NEARLY_STRAIGHT * math.dist(request.start, request.end):
            return np.array([request.start, request.end])
        path = yield from self._searched(request, is_end_hidden, straight < math.inf)
        path, cost, _ = yield from self._shortened(request, path)
        if straight < cost:
            path, cost = np.array([request.start, request.end]), straight
        for rounds in _PASSES:
            refined = yield from self._refined(request, path, rounds)
            refined, refined_cost, length = yield from self._shortened(request, refined)
            gain = cost - refined_cost
            if gain > 0.0:
                path, cost = refined, refined_cost
            if cost < _STILL_SHADED * length or gain < _MUCH_GAINED * cost:
                break
        return path

    def _searched(self, request: Request, is_end_hidden: bool, can_go_straight: bool) -> Steps[Floats]:
        """Tries ever harder to get both ends onto the roadmap."""
        entries = quick_entries()
        enter_nearby(request, self._roadmap.grid, entries)
        path = yield from self._search(request, entries, is_end_hidden)
        if path is not None:
            return path
        if can_go_straight:
            return np.array([request.start, request.end])
        leads = [np.array([request.start]), np.array([request.end])]
        for is_last_try in (False, True):
            entries = thorough_entries(request, self._roadmap.graph.spheres)
            yield 200
            path = yield from self._search(request, entries, is_end_hidden)
            if path is not None:
                return np.vstack([leads[0], path, leads[1][::-1]])
            if is_last_try or share_a_region(self._roadmap.regions, entries):
                break
            for side, point in enumerate((request.start, request.end)):
                lead = yield from way_out(self._world, point, request.radius)
                leads[side] = leads[side] if lead is None else lead
            request = request._replace(start=as_vec("start", leads[0][-1]), end=as_vec("end", leads[1][-1]))
        raise Unjoined(entries)

    def _search(self, request: Request, entries: Entries, is_end_hidden: bool) -> Steps[Floats | None]:
        if not share_a_region(self._roadmap.regions, entries):
            return None
        idle = _idle.setdefault(self._roadmap, [])
        try:
            frontier = idle.pop()
        except IndexError:
            frontier = new_frontier(self._roadmap.graph)
        try:
            toll = (yield from self._toll(request, entries, frontier)) if is_end_hidden else 0.0
            found = yield from self._expand(request, entries, frontier, Guess(INFLATION, toll, False), 1 << 60)
            if found < 0:
                return None
            path = np.empty((3 * found + 4, 3))
            trace_back(request, entries, frontier, path)
            return path
        finally:
            idle.append(frontier)

    def _toll(self, request: Request, entries: Entries, frontier: Frontier) -> Steps[float]:
        """What any way to a hidden end must pay for the last shadow. Unless told, A* tries the whole level first."""
        back = request._replace(foci=request.foci[:, ::-1].copy(), start=request.end, end=request.start)
        back_entries = Entries(entries.spheres[::-1].copy(), entries.vias[::-1].copy())
        found = yield from self._expand(back, back_entries, frontier, Guess(0.0, 0.0, True), _MOST_SCOUTED)
        return float(frontier.keys[0]) * (2.0 if found == UNFINISHED else 1.0)

    def _expand(self, request: Request, entries: Entries, frontier: Frontier, guess: Guess, most: int) -> Steps[int]:
        found, begin, graph = UNFINISHED, True, self._roadmap.graph
        while found == UNFINISHED and most > 0:
            found, spent = self.form(search)(request, graph, entries, frontier, guess, begin, min(self.budget, most))
            begin, most = False, most - spent
            yield spent
        return found

    def _shortened(self, request: Request, path: Floats) -> Steps[tuple[Floats, float, float]]:
        count, cost, length = self.form(shorten)(request, path, np.empty(len(path)))
        yield len(path) // 2
        return path[:count], cost, length

    def _refined(self, request: Request, path: Floats, rounds: int) -> Steps[Floats]:
        spheres = np.empty((256 + 16 * len(path), 4))
        count = self.form(fit_corridor)(request, path, spheres)
        yield count + 1
        if count == 0:
            return path.copy()
        refined = np.empty((2 * count + 1, 3))
        count = self.form(refine)(request, new_workspace(spheres[:count], len(request.foci)), rounds, refined)
        yield 2 * count
        return refined[:count]


def _as_it_is(function: Any) -> Any:
    return function


@kernel
def _survey(request: Request) -> tuple[float, bool]:
    """The cost of going straight, which is inf if that is not clear; and whether the end sees no focus."""
    solids, start, end, cost = request.solids, request.start, request.end, math.inf
    if not blocked(solids, start, end) and is_clear(solids, start, end, request.radius):
        cost = stretch_cost(request, start, end, math.inf)
    return cost, hidden_share(request, end) == 1.0

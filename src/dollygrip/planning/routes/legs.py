"""Plans one leg of a route as a clear polyline: search, then refinement, in steps that can pause."""

import math
import weakref
from collections.abc import Callable, Generator
from typing import Any

import numpy as np

from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel, without_gil
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.planning.routes.corridor import fit_corridor
from dollygrip.planning.routes.entries import Entries, enter_nearby, quick_entries, share_a_region, thorough_entries
from dollygrip.planning.routes.gaps import gaps_beside_movers
from dollygrip.planning.routes.nooks import way_out
from dollygrip.planning.routes.refinement import new_workspace, refine
from dollygrip.planning.routes.request import Request, hidden_share
from dollygrip.planning.routes.search import (
    EXHAUSTED,
    INFLATION,
    UNFINISHED,
    Frontier,
    Guess,
    looked_at,
    new_frontier,
    search,
    trace_back,
)
from dollygrip.planning.routes.shortcuts import shorten, stretch_cost
from dollygrip.planning.routes.signposts import Signposts, new_survey, set_up
from dollygrip.roadmap.highways import Highways
from dollygrip.roadmap.roadmap import Roadmap

type Steps[Result] = Generator[int, None, Result]
"""Work that pauses now and then, to say how many units it has just done."""

_PASSES = (3, 2)
"""Rounds of refinement in each corridor. The second is fitted only where the first gained much and left shadow."""
_NEARLY_STRAIGHT, _STILL_SHADED, _MUCH_GAINED = 1.02, 1.1, 0.05
_MOST_SCOUTED, _MOST_GAPS_TRIED = 600, 24
_FAR, _MOST_LOCAL, _ALL = 500.0, 1000, 1 << 60
"""Where there are highways, they guide a leg of that many camera radii, or one that has searched that many spheres."""
_HEADLONG, _HUBS_PER_UNIT = 10.0, 4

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
        self._reached = roadmap.graph.spheres[:0]
        """The spheres that the last failed search came to."""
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
        """Tries ever harder to join the ends."""
        entries = quick_entries()
        enter_nearby(request, self._roadmap.grid, entries)
        path = yield from self._search(request, entries, is_end_hidden)
        if path is None and can_go_straight:
            path = np.array([request.start, request.end])
        if path is None:
            path, entries = yield from self._search_thoroughly(request, is_end_hidden)
        if path is None and share_a_region(self._roadmap.regions, entries):
            path = yield from self._through_gaps(request, set())
        elif path is None:
            path = yield from self._out_of_nooks(request, is_end_hidden)
        if path is None:
            raise Unjoined(entries)
        return path

    def _search_thoroughly(self, request: Request, is_end_hidden: bool) -> Steps[tuple[Floats | None, Entries]]:
        entries = thorough_entries(request, self._roadmap.nearby)
        yield 200
        return (yield from self._search(request, entries, is_end_hidden)), entries

    def _out_of_nooks(self, request: Request, is_end_hidden: bool) -> Steps[Floats | None]:
        leads = []
        for point in (request.start, request.end):
            lead = yield from way_out(self._world, point, request.radius)
            if lead is None:
                return None
            leads.append(lead)
        request = request._replace(start=as_vec("start", leads[0][-1]), end=as_vec("end", leads[1][-1]))
        path, _ = yield from self._search_thoroughly(request, is_end_hidden)
        return None if path is None else np.vstack([leads[0], path, leads[1][::-1]])

    def _through_gaps(self, request: Request, tried: set[Vec]) -> Steps[Floats | None]:
        """After a search that movers stopped: goes to a gap beside one that it came to, and on from there."""
        gaps = gaps_beside_movers(self._world, self._reached, request.radius)
        yield 300
        blind = request._replace(foci=request.foci[:0])
        for gap in gaps:
            if gap not in tried and len(tried) < _MOST_GAPS_TRIED:
                tried.add(gap)
                before, _ = yield from self._search_thoroughly(blind._replace(end=gap), False)
                if before is not None:
                    after, _ = yield from self._search_thoroughly(blind._replace(start=gap), False)
                    if after is None:
                        after = yield from self._through_gaps(blind._replace(start=gap), tried)
                    if after is not None:
                        return np.vstack([before, after])
        return None

    def _search(self, request: Request, entries: Entries, is_end_hidden: bool) -> Steps[Floats | None]:
        if not share_a_region(self._roadmap.regions, entries):
            return None
        idle = _idle.setdefault(self._roadmap, [])
        try:
            frontier = idle.pop()
        except IndexError:
            frontier = new_frontier(self._roadmap.graph)
        try:
            highways, found = self._roadmap.highways, UNFINISHED
            if highways is None or math.dist(request.start, request.end) < _FAR * request.radius:
                toll = (yield from self._toll(request, entries, frontier)) if is_end_hidden else 0.0
                most = _ALL if highways is None else _MOST_LOCAL
                found = yield from self._expand(request, entries, frontier, Guess(INFLATION, toll, False), most)
            if highways is not None and found == UNFINISHED:
                found = yield from self._by_highways(request, entries, frontier, highways)
            if found < 0:
                self._reached = self._roadmap.graph.spheres[looked_at(frontier)]
                return None
            path = np.empty((3 * found + 4, 3))
            trace_back(request, entries, frontier, path)
            return path
        finally:
            idle.append(frontier)

    def _by_highways(self, request: Request, entries: Entries, frontier: Frontier, highways: Highways) -> Steps[int]:
        if len(request.solids) > 1:  # If movers shut the end in, a search from the start would try the whole level.
            back, back_entries = _reversed(request._replace(foci=request.foci[:0]), entries)
            if (
                yield from self._expand(back, back_entries, frontier, Guess(0.0, 0.0, False), _MOST_LOCAL)
            ) == EXHAUSTED:
                return EXHAUSTED
        survey, begin, spent, budget = new_survey(highways, entries), True, 0, 0
        while spent == budget:
            budget = min(self.budget * _HUBS_PER_UNIT, _ALL)
            spent, begin = self.form(set_up)(request, highways, entries, survey, begin, budget), False
            yield spent // _HUBS_PER_UNIT
        guess = Guess(INFLATION, 0.0, False, Signposts(highways.districts, survey.signs))
        found = yield from self._expand(request, entries, frontier, guess, _MOST_LOCAL)
        if found == UNFINISHED:  # The way is dearer than the signs say, as in a shadow between two hubs that see.
            found = yield from self._expand(request, entries, frontier, guess._replace(inflation=_HEADLONG), _ALL)
        return found

    def _toll(self, request: Request, entries: Entries, frontier: Frontier) -> Steps[float]:
        """What any way to a hidden end must pay for the last shadow. Unless told, A* tries the whole level first."""
        found = yield from self._expand(*_reversed(request, entries), frontier, Guess(0.0, 0.0, True), _MOST_SCOUTED)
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


def _reversed(request: Request, entries: Entries) -> tuple[Request, Entries]:
    back = request._replace(foci=request.foci[:, ::-1].copy(), start=request.end, end=request.start)
    return back, Entries(entries.spheres[::-1].copy(), entries.vias[::-1].copy())


def _as_it_is(function: Any) -> Any:
    return function


@kernel
def _survey(request: Request) -> tuple[float, bool]:
    """The cost of going straight, which is inf if that is not clear; and whether the end sees no focus."""
    solids, start, end, cost = request.solids, request.start, request.end, math.inf
    if not blocked(solids, start, end) and is_clear(solids, start, end, request.radius):
        cost = stretch_cost(request, start, end, math.inf)
    return cost, hidden_share(request, end) == 1.0

"""Plans a route from one place to another that keeps its foci in sight (Oskam, ch. 5 and 6)."""

import math
import weakref
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.kernel import kernel, without_gil
from dollygrip.geometry.rays import blocked
from dollygrip.model.arrays import Floats, as_vec
from dollygrip.model.errors import BadInput
from dollygrip.planning import refusals
from dollygrip.planning.corridor import fit_corridor
from dollygrip.planning.entries import Entries, enter_nearby, quick_entries, thorough_entries
from dollygrip.planning.foci import Foci, Focus
from dollygrip.planning.refinement import ROUNDS, new_workspace, refine
from dollygrip.planning.request import Request
from dollygrip.planning.route import Route
from dollygrip.planning.search import INFLATION, UNFINISHED, Frontier, new_frontier, search, trace_back
from dollygrip.planning.shortcuts import shorten, stretch_cost
from dollygrip.planning.smoothing import blunt, new_curve, smooth
from dollygrip.roadmap.balls import SKIN
from dollygrip.roadmap.roadmap import Roadmap

HIDDEN_WEIGHT = 20.0
"""A metre that cannot see the focus costs as much as this many that can."""

FURTHEST = 1e6
"""Camera radii between one stop of a route and the next: 200 km by default."""

_WHOLE = 1 << 60
_WORTH_ANOTHER_PASS = 1.1
"""A refined path that costs this many times its length still has enough in shadow to be refined again."""

Result = TypeVar("Result")
_Steps: TypeAlias = Generator[int, None, Result]
"""Work that pauses now and then, to say how many units it has just done."""

_idle: weakref.WeakKeyDictionary[Roadmap, list[Frontier]] = weakref.WeakKeyDictionary()


def plan(
    roadmap: Roadmap,
    start: ArrayLike,
    end: ArrayLike,
    *,
    focus: Focus = None,
    waypoints: Iterable[ArrayLike] = (),
    hidden_weight: float = HIDDEN_WEIGHT,
) -> Route:
    """The smooth, clear route from `start` through the `waypoints` to `end` that best keeps the `focus` in sight.

    The focus is a point, a `Motion`, or a list of either. Movers count where they are now. With a `hidden_weight` of 1,
    or no focus, the route is the shortest. Raises `NoRoute`, with the reason.
    """
    route = Planning(roadmap, start, end, focus=focus, waypoints=waypoints, hidden_weight=hidden_weight).advance(_WHOLE)
    assert route is not None
    return route


class Planning:
    """`plan`, in slices. It works on a snapshot of the movers, and the route does not depend on how it is sliced.

    Pass `nogil` if `advance` will run on another thread.
    """

    def __init__(
        self,
        roadmap: Roadmap,
        start: ArrayLike,
        end: ArrayLike,
        *,
        focus: Focus = None,
        waypoints: Iterable[ArrayLike] = (),
        hidden_weight: float = HIDDEN_WEIGHT,
        nogil: bool = False,
    ) -> None:
        if not 1.0 <= hidden_weight < math.inf:
            raise BadInput(f"hidden_weight must be 1 or more, not {hidden_weight}")
        self._roadmap, self._weight, self._foci = roadmap, float(hidden_weight), Foci(focus)
        self._world = roadmap.world.snapshot() if len(roadmap.world.solids) > 1 else roadmap.world
        self._solids = self._world.solids
        self._stops = [as_vec("start", start), *(as_vec("a waypoint", each) for each in waypoints), as_vec("end", end)]
        self._form: Callable[[Any], Any] = without_gil if nogil else _as_it_is
        self._steps, self._budget = self._plan(), 0
        self._outcome: Route | Exception | None = None
        self.spent = 0
        """Units of work so far. One is about the cost of searching one sphere: a few microseconds."""

    def advance(self, budget: int) -> Route | None:
        """Does about `budget` units of work, and gives the route once it is ready, or raises `NoRoute`."""
        self._budget = budget
        try:
            while self._outcome is None and self._budget > 0:
                done = next(self._steps)
                self._budget, self.spent = self._budget - done, self.spent + done
        except StopIteration as finished:
            self._outcome = finished.value
        except Exception as error:
            self._outcome = error
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _plan(self) -> _Steps[Route]:
        stops, radius = self._stops, self._radius()
        marks = [0.0]
        for index in range(1, len(stops)):
            marks.append(marks[-1] + math.dist(stops[index - 1], stops[index]))
        if marks[-1] > FURTHEST * radius:
            raise BadInput(f"a route of {marks[-1]:.3g} m is over the limit of {FURTHEST * radius:.3g} m")
        whole = Request(self._solids, self._weighed(0.0, 1.0), stops[0], stops[-1], radius, self._weight)
        if len(stops) == 2:
            path = yield from self._leg(whole)
            pins = np.zeros(len(path), bool)
        else:
            path, pins = np.array(stops[:1]), np.zeros(1, bool)
            for index in range(1, len(stops)):
                if stops[index] != stops[index - 1]:
                    foci = self._weighed(marks[index - 1] / marks[-1], marks[index] / marks[-1])
                    leg = yield from self._leg(whole._replace(foci=foci, start=stops[index - 1], end=stops[index]))
                    path, pins = np.vstack([path, leg[1:]]), np.r_[pins, np.zeros(len(leg) - 2, bool), True]
            pins[-1] = False
        points = yield from self._smoothed(whole, path, pins)
        return Route(points, self._foci, self._world, self._roadmap.camera_radius)

    def _weighed(self, first: float, last: float) -> Floats:
        return self._foci.over(first, last)[: None if self._weight > 1.0 else 0]

    def _radius(self) -> float:
        """The camera's radius with its skin, or with as much of that as the stops leave."""
        camera_radius = self._roadmap.camera_radius
        radius = SKIN * camera_radius
        for index, stop in enumerate(self._stops):
            room = clearance(self._solids, stop, radius)
            if room < camera_radius * (1.0 - 1e-9):
                raise refusals.in_wall(self._roadmap, self._world, self._stops, index, room)
            radius = radius if room == radius else room * (1.0 - 1e-9)
        return radius

    def _leg(self, request: Request) -> _Steps[Floats]:
        straight = self._form(_straight_cost)(request)
        if straight <= 1.02 * math.dist(request.start, request.end):
            return np.array([request.start, request.end])
        path = yield from self._searched(request, straight < math.inf)
        path, cost, _ = yield from self._shortened(request, path)
        if straight < cost:
            path, cost = np.array([request.start, request.end]), straight
        for rounds in (ROUNDS, ROUNDS - 1):
            refined = yield from self._refined(request, path, rounds)
            refined, refined_cost, length = yield from self._shortened(request, refined)
            gain = cost - refined_cost
            if gain > 0.0:
                path, cost = refined, refined_cost
            if cost < _WORTH_ANOTHER_PASS * length or gain < 0.05 * cost:
                break
        return path

    def _searched(self, request: Request, can_go_straight: bool) -> _Steps[Floats]:
        roadmap, entries = self._roadmap, quick_entries()
        enter_nearby(request, roadmap.grid, entries)
        path = yield from self._search(request, entries)
        if path is None and can_go_straight:
            return np.array([request.start, request.end])
        if path is None and len(roadmap.radii):
            entries = thorough_entries(request, roadmap.graph.spheres)
            yield 200
            path = yield from self._search(request, entries)
        if path is None:
            raise refusals.no_way(roadmap, self._world, self._stops, request, entries)
        return path

    def _search(self, request: Request, entries: Entries) -> _Steps[Floats | None]:
        roadmap = self._roadmap
        if not refusals.share_a_region(roadmap.regions, entries):
            return None
        idle = _idle.setdefault(roadmap, [])
        try:
            frontier = idle.pop()
        except IndexError:
            frontier = new_frontier(roadmap.graph)
        try:
            found, begin = UNFINISHED, True
            while found == UNFINISHED:
                found, spent = self._form(search)(
                    request, roadmap.graph, entries, frontier, begin, self._budget, INFLATION
                )
                begin = False
                yield spent
            if found < 0:
                return None
            path = np.empty((3 * found + 4, 3))
            trace_back(request, entries, frontier, path)
            return path
        finally:
            idle.append(frontier)

    def _shortened(self, request: Request, path: Floats) -> _Steps[tuple[Floats, float, float]]:
        count, cost, length = self._form(shorten)(request, path, np.empty(len(path)))
        yield len(path) // 2
        return path[:count], cost, length

    def _refined(self, request: Request, path: Floats, rounds: int) -> _Steps[Floats]:
        spheres = np.empty((256 + 16 * len(path), 4))
        count = self._form(fit_corridor)(request, path, spheres)
        yield count + 1
        if count == 0:
            return path.copy()
        refined = np.empty((2 * count + 1, 3))
        count = self._form(refine)(request, new_workspace(spheres[:count], len(request.foci)), rounds, refined)
        yield 2 * count
        return refined[:count]

    def _smoothed(self, request: Request, path: Floats, pins: Any) -> _Steps[Floats]:
        if len(path) == 1:
            return np.vstack([path, path])
        blunted, blunted_pins = np.empty((3 * len(path), 3)), np.empty(3 * len(path), bool)
        count, length = self._form(blunt)(request, path, pins, blunted, blunted_pins)
        curve = new_curve(length, count, request.radius)
        count = self._form(smooth)(request, blunted[:count], blunted_pins[:count], curve)
        yield 8 * len(path)
        return curve.points[:count]


def _as_it_is(function: Any) -> Any:
    return function


@kernel
def _straight_cost(request: Request) -> float:
    """The cost of going straight from start to end; inf if that is not clear."""
    if blocked(request.solids, request.start, request.end):
        return math.inf
    if not is_clear(request.solids, request.start, request.end, request.radius):
        return math.inf
    return stretch_cost(request, request.start, request.end, math.inf)

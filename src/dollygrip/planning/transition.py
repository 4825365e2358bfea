"""Plans a route from one place to another that keeps its foci in sight (Oskam, ch. 5 and 6)."""

import itertools
import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.clearance import clearance
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.model.errors import BadInput
from dollygrip.planning.route import Route
from dollygrip.planning.routes import refusals
from dollygrip.planning.routes.foci import Foci, Focus
from dollygrip.planning.routes.legs import LegPlanner, Steps, Unjoined
from dollygrip.planning.routes.request import Request
from dollygrip.planning.routes.smoothing import new_curve, smooth
from dollygrip.planning.routes.waypoints import joined
from dollygrip.roadmap.balls import SKIN
from dollygrip.roadmap.roadmap import Roadmap

HIDDEN_WEIGHT = 20.0
"""A metre that cannot see the focus costs as much as this many that can."""

FURTHEST = 1e6
"""Camera radii along a route: 200 km by default."""

_WHOLE = 1 << 60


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
        self._legs, self._steps = LegPlanner(roadmap, self._world, nogil=nogil), self._plan()
        self._outcome: Route | Exception | None = None
        self.spent = 0
        """Units of work so far. One is about the cost of searching one sphere: a few microseconds."""

    def advance(self, budget: int) -> Route | None:
        """Does about `budget` units of work, and gives the route once it is ready, or raises `NoRoute`."""
        self._legs.budget = int(budget)
        try:
            while self._outcome is None and self._legs.budget > 0:
                done = next(self._steps)
                self._legs.budget, self.spent = self._legs.budget - done, self.spent + done
        except StopIteration as finished:
            self._outcome = finished.value
        except Exception as error:
            self._outcome = error
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def _plan(self) -> Steps[Route]:
        radius, spans = self._radius(), [(a, b) for a, b in itertools.pairwise(self._stops) if a != b]
        marks = [0.0, *itertools.accumulate(itertools.starmap(math.dist, spans))]
        if marks[-1] > FURTHEST * radius:
            raise BadInput(f"a route of {marks[-1]:.3g} m is over the limit of {FURTHEST * radius:.3g} m")
        legs = []
        for index, (start, end) in enumerate(spans):
            request = self._request(start, end, marks[index] / marks[-1], marks[index + 1] / marks[-1], radius)
            try:
                legs.append((yield from self._legs.leg(request)))
            except Unjoined as unjoined:
                raise refusals.no_way(self._roadmap, self._world, self._stops, request, unjoined.entries) from None
        points = (yield from self._smoothed(legs, radius)) if legs else np.array(self._stops[:2])
        return Route(points, self._foci, self._world, self._roadmap.camera_radius)

    def _smoothed(self, legs: list[Floats], radius: float) -> Steps[Floats]:
        path, pins = joined(legs, self._world, radius) if legs[1:] else (legs[0], np.zeros(len(legs[0]), bool))
        request, curve = self._request(self._stops[0], self._stops[-1], 0.0, 1.0, radius), new_curve(path, radius)
        count = self._legs.form(smooth)(request, path, pins, curve)
        yield 8 * len(path)
        return curve.points[:count]

    def _request(self, start: Vec, end: Vec, first_share: float, last_share: float, radius: float) -> Request:
        foci = self._foci.over(first_share, last_share)
        return Request(self._solids, foci if self._weight > 1.0 else foci[:0], start, end, radius, self._weight)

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

"""Brings a camera back to a subject that it has lost, along a route from the global planner (Oskam, ch. 7)."""

import numpy as np

from dollygrip.model.arrays import Floats, Vec, interpolated
from dollygrip.model.errors import DollygripError
from dollygrip.planning.follow.horizon import STEP_S, STEPS
from dollygrip.planning.timing import arc_lengths
from dollygrip.planning.transition import Planning
from dollygrip.roadmap.roadmap import Roadmap

NO_WAY: Floats = np.zeros((0, 3))

GRACE_S = 0.5
"""A subject that is lost for less is left to the plan for the next second. A route is kept for as long."""
NO_ROUTE_S, LONGEST_S = 1.5, 5.0
"""When it gives up: if there is no route, and in any case."""

_WORK_PER_S = 6000
"""Of the planner's units. Most routes take a few frames."""
_GAINING = 5.0
"""m/s faster than a subject of human height."""
_SPEEDING_UP = 12.0
"""m/s²."""


class WayBack:
    def __init__(self, roadmap: Roadmap) -> None:
        self._roadmap = roadmap
        self.found()

    def found(self) -> None:
        """Says that the subject is in sight."""
        self.knots = NO_WAY
        """Where to be at each knot of the plan; no rows if there is no route to take."""
        self.given_up = False
        """True now and then, once only a cut will find the subject."""
        self._lost_s, self._due_s, self._refused = 0.0, GRACE_S, False
        self._planning: Planning | None = None
        self._points, self._alongs = NO_WAY, np.zeros(0)

    def lost(self, dt: float, eye: Vec, chest: Vec, speeds: tuple[float, float], scale: float) -> None:
        """Says that it has been out of sight for `dt` more. `speeds` are the camera's and the subject's."""
        self._lost_s += dt
        self.given_up = False
        try:
            if self._lost_s >= self._due_s and self._planning is None:
                self._due_s = self._lost_s + GRACE_S
                self.given_up = self._lost_s >= (NO_ROUTE_S if self._refused else LONGEST_S)
                self._planning = Planning(self._roadmap, eye, self._roadmap.nearest_free(chest), focus=chest)
            if self._planning and (route := self._planning.advance(1 + int(_WORK_PER_S * dt))):
                self._points, self._alongs = route.points, arc_lengths(route.points)
                self._planning, self._refused = None, False
        except DollygripError:
            self._planning, self._refused, self._points = None, True, NO_WAY
        self.knots = NO_WAY if self.given_up or not len(self._points) else self._ahead(eye, speeds, scale)

    def _ahead(self, eye: Vec, speeds: tuple[float, float], scale: float) -> Floats:
        top = speeds[1] + _GAINING * scale
        paces = np.minimum(speeds[0] + _SPEEDING_UP * scale * STEP_S * np.arange(STEPS), top)
        reachable = np.searchsorted(self._alongs, 2.0 * GRACE_S * top) + 1  # The route may double back beyond a wall.
        here = self._alongs[np.linalg.norm(self._points[:reachable] - eye, axis=1).argmin()]
        return interpolated(here + STEP_S * np.r_[0.0, np.cumsum(paces)], self._alongs, self._points)

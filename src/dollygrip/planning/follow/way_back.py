"""Brings a camera back to a subject that it has lost, along a route from the global planner (Oskam, ch. 7)."""

import numpy as np

from dollygrip.geometry.rays import blocked
from dollygrip.model.arrays import Floats, Vec, as_vec, interpolated
from dollygrip.model.errors import DollygripError
from dollygrip.planning.follow.horizon import STEP_S, STEPS
from dollygrip.planning.timing import arc_lengths, turn_per_metre
from dollygrip.planning.transition import Planning
from dollygrip.roadmap.roadmap import Roadmap

NO_WAY: Floats = np.zeros((0, 3))

GRACE_S, ROUTE_S = 0.35, 0.5
"""A subject that is lost for less than the first is left to the plan for the next second. A route lasts the second."""
NO_ROUTE_S, LONGEST_S = 1.5, 5.0
"""When it gives up: if there is no route, and in any case."""

_WORK_PER_S = 6000
"""Of the planner's units. Most routes take a few frames."""
_CREEPING, _GAINING = 2.0, 5.0
"""m/s, for a subject of human height: round the sharpest bend; and faster than the subject on a straight."""
_SPEEDING_UP = 12.0
"""m/s², along the route or across it."""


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
        self._underway, self._kept = slice(0), NO_WAY
        """The next half second of the route, and those points of it with which the next route will start."""
        self._points, self._alongs, self._bends = NO_WAY, np.zeros(0), np.zeros(0)

    def lost(self, dt: float, eye: Vec, chest: Vec, speeds: tuple[float, float], scale: float) -> None:
        """Says that it has been out of sight for `dt` more. `speeds` are the camera's and the subject's."""
        self._lost_s += dt
        self.given_up = False
        try:
            if self._lost_s >= self._due_s and self._planning is None:
                self._due_s = self._lost_s + ROUTE_S
                self.given_up = self._lost_s >= (NO_ROUTE_S if self._refused else LONGEST_S)
                # Planned from the camera itself, the route would flip between two ways round that are as good.
                self._kept = self._points[self._underway]
                start = self._kept[-1] if len(self._kept) else eye
                self._planning = Planning(self._roadmap, start, self._roadmap.nearest_free(chest), focus=chest)
            if self._planning and (route := self._planning.advance(1 + int(_WORK_PER_S * dt))):
                self._take(np.vstack([self._kept[:-1], route.points]))
        except DollygripError:
            self._planning, self._refused, self._points = None, True, NO_WAY
        self.knots = NO_WAY if self.given_up or not len(self._points) else self._ahead(eye, speeds, scale)

    def _take(self, points: Floats) -> None:
        self._planning, self._refused, self._underway = None, False, slice(0)
        points = points[np.diff(arc_lengths(points), prepend=-1.0) > 1e-9]
        self._points = points if len(points) > 1 else NO_WAY
        if len(self._points):
            self._alongs = arc_lengths(points)
            self._bends = turn_per_metre(np.gradient(points, axis=0), self._alongs)

    def _ahead(self, eye: Vec, speeds: tuple[float, float], scale: float) -> Floats:
        top, push, alongs = speeds[1] + _GAINING * scale, _SPEEDING_UP * scale, self._alongs
        squared = np.minimum(top**2, push / self._bends.clip(1e-9)) + 2.0 * push * alongs
        limits = np.sqrt((np.minimum.accumulate(squared[::-1])[::-1] - 2.0 * push * alongs).clip(0.0))
        reachable = np.searchsorted(alongs, top * ROUTE_S * 2.0) + 1  # The route may double back beyond a wall.
        here = np.linalg.norm(self._points[:reachable] - eye, axis=1).argmin()
        if blocked(self._roadmap.world.solids, eye, as_vec("a route's point", self._points[here])):
            self._points, self._due_s = NO_WAY, 0.0  # It has strayed behind a wall, and needs another route.
            return NO_WAY
        marks, speed = [alongs[here]], speeds[0]
        for _ in range(STEPS):
            speed = min(speed + push * STEP_S, max(np.interp(marks[-1], alongs, limits), _CREEPING * scale))
            marks.append(marks[-1] + speed * STEP_S)
        self._underway = slice(here, np.searchsorted(alongs, marks[STEPS // 2]))
        return interpolated(marks, alongs, self._points)

"""Finds the way to a destination that moves: straight if it can, else by a route that is planned again and again."""

import itertools
import math

from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.clearance import clearance, is_clear
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.vectors import moved, nearest_on_segment
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.planning.braking import slid
from dollygrip.planning.dodging import ROUNDING
from dollygrip.planning.refuge import refuge
from dollygrip.rigs.journey.blend import Blend
from dollygrip.rigs.journey.destination import NOBODY
from dollygrip.rigs.journey.pursuit import Traveller, is_direct, next_on_route
from dollygrip.rigs.journey.replanning import Replanner
from dollygrip.rigs.rig import PATIENCE_S
from dollygrip.roadmap.roadmap import Roadmap

_REPLAN_S = 0.2
"""Between the start of one search and the next."""

_HEAD_START_S = 0.15
"""A route starts where the camera will be this much later (Oskam, eq. 7.1), so it tends to keep to the same side."""

_CRAWL = 0.5
"""Camera radii a second, below which a camera that has not arrived is stuck."""


class Navigator:
    def __init__(self, roadmap: Roadmap, budget: int, threaded: bool) -> None:
        self._world, self._radius = roadmap.world, roadmap.camera_radius
        self._planner = Replanner(roadmap, budget, threaded)
        self.restart()

    def restart(self) -> None:
        self._planner.cancel()
        self._route: Floats | None = None
        self._for_blend: Blend | None = None
        self._since_plan_s = self._since_check_s = math.inf
        self._refused, self._stuck_s = False, 0.0
        self.given_up = False
        """Whether there is no way, or has been none for too long."""

    def collect(self, dt: float) -> None:
        """Takes up what the planner has found. Call it first in each frame."""
        self._since_plan_s, self._since_check_s = self._since_plan_s + dt, self._since_check_s + dt
        found = self._planner.collect()
        if found is None:
            return
        if self._for_blend is None:
            self._refused = isinstance(found, NoRoute)
            self._route = None if isinstance(found, NoRoute) else found
        elif isinstance(found, NoRoute):
            self.given_up = True
        else:
            self._for_blend.take(found)

    def keep_clear(self, blend: Blend, focus: Vec) -> None:
        """Has a route planned for the rest of a blend if something is in its way."""
        if self._planner.busy or self._since_check_s < _REPLAN_S:
            return
        way, self._since_check_s = blend.way_ahead(), 0.0
        solids = self._world.solids
        if not all(is_clear(solids, *piece, self._radius * ROUNDING) for piece in itertools.pairwise(way)):
            self._plan([way[0], *self._past_the_focus(way, focus), way[-1]], focus, blend)

    def heading_for(self, me: Traveller, destination: Vec, focus: Vec, dt: float) -> tuple[Vec, float] | None:
        """The next point of the way and the length beyond it, or None if the way is straight."""
        solids = self._world.solids
        if is_direct(solids, me.position, destination, self._radius):
            self._route, self._refused, self._stuck_s = None, False, 0.0
            return None
        stuck = self._refused or math.hypot(*me.velocity) < _CRAWL * self._radius
        near = math.dist(me.position, destination) < 2.0 * self._radius
        self._stuck_s = self._stuck_s + dt if stuck and not near else 0.0
        self.given_up |= self._stuck_s > PATIENCE_S
        if not self._planner.busy and self._since_plan_s >= _REPLAN_S and not near:
            soon = moved(me.position, me.velocity, _HEAD_START_S)
            start = soon if is_clear(solids, me.position, soon, self._radius) else me.position
            self._plan([start, destination], focus)
        if self._route is None or near:
            return None  # It slides on towards the destination rather than stand and wait.
        point, way = next_on_route(solids, self._route, me)
        return point, way - math.dist(me.position, point) + math.dist(self._route[-1].tolist(), destination)

    def _plan(self, stops: list[Vec], focus: Vec, blend: Blend | None = None) -> None:
        start, *between, end = (refuge(self._world.solids, NOBODY, stop, focus, self._radius, False) for stop in stops)
        self._for_blend, self._since_plan_s = blend, 0.0
        self._planner.start(start, end, focus, between)

    def _past_the_focus(self, way: list[Vec], focus: Vec) -> list[Vec]:
        """A waypoint on the side that `way` takes, if a route would run over the subject: the planner sees none."""
        solids, start, end = self._world.solids, way[0], way[-1]
        passing = math.dist(nearest_on_segment(focus, start, end), focus)
        if passing >= min(NEAREST * self._radius / CAMERA_RADIUS, math.dist(start, focus), math.dist(end, focus)):
            return []
        if blocked(solids, start, focus) or blocked(solids, end, focus):
            return []
        return [slid(solids, focus, way[len(way) // 2], 0.9 * clearance(solids, focus, 2.0 * self._radius))]

"""The motor layer: turns "go there" into a smooth move, with limited turning, that avoids things (Resner, 3.3, 3.4)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from dollygrip.stories.ground import Ground, Point, ahead, bearing, cylinder, outside

SWERVES = tuple(math.radians(20.0 * step) for step in range(1, 10))
"""Tried in turn, to either side, when the way ahead is shut."""

FEEL_S, LOOK_AHEAD_S = 0.1, 0.3
"""How often the way ahead is felt for, and how far beyond the room that it takes to turn."""

TURN_LAG_S = 0.12


@dataclass(eq=False)
class Motor:
    ground: Ground
    place: Point
    heading: float
    radius: float
    turning_radius: float
    """Of its tightest circle when it is moving."""
    pivot_rate: float = 4.0
    """Radians a second, when it stands, or has no room for that circle."""
    acceleration: float = 7.0
    slowest_in_turn: float = 0.3
    """The share of its speed that it keeps while it faces the wrong way."""
    others: Sequence["Motor"] = ()
    """Those whom it goes round."""
    speed: float = 0.0
    wished_speed: float = 0.0
    _wish: float | None = None
    _reach: float = math.inf
    _swerve: float = 0.0
    _cornered: bool = False
    _feel_s: float = 0.0
    _route: list[Point] = field(default_factory=list)
    _route_end: Point | None = None

    def go(self, heading: float, speed: float, reach: float = math.inf) -> None:
        """Obstacles further than `reach` are not in its way."""
        self._wish, self.wished_speed, self._reach = heading, speed, reach

    def go_towards(self, point: Point, speed: float, short_by: float = 0.0) -> None:
        self.go(bearing(self.place, point), speed, math.dist(self.place, point) - short_by)

    def go_to(self, point: Point, speed: float, short_by: float = 0.0, arriving_at: float = 0.0) -> None:
        """By a shortest route, slowing to `arriving_at` when `short_by` from the point. Call it again on the way."""
        cell, left = self.ground.cell, max(math.dist(self.place, point) - short_by, 0.0)
        speed = min(speed, math.sqrt(arriving_at**2 + self.acceleration * left))
        if self._route_end is None or math.dist(self._route_end, point) > 2 * cell:
            self._route = []
        if left < cell or (not self._route and self.ground.is_clear(self.place, point, cell)):
            self.go_towards(point, speed, short_by + cell)
            return
        if not self._route or not self.ground.is_clear(self.place, self._route[0], cell):
            self._route, self._route_end = self.ground.route(self.place, point), point
        # Corners are cut where the cells allow, and the last stretch is left to the straight line above.
        while self._route and self._may_skip():
            del self._route[0]
        self.go_towards(self._route[0] if self._route else point, speed)

    def stop(self, facing: Point | None = None) -> None:
        self._wish, self.wished_speed = None if facing is None else bearing(self.place, facing), 0.0
        self._route, self._swerve, self._cornered = [], 0.0, False

    def step(self, dt: float) -> None:
        self._feel_s -= dt
        if self._feel_s <= 0.0 and self._wish is not None and self.wished_speed:
            self._swerve, self._feel_s = self._way_round(self._wish), FEEL_S
            self._cornered = not self._is_clear(
                self.heading, min(2.2 * self.radius + self.speed**2 / self.acceleration / 2, self._reach)
            )
        turn = 0.0 if self._wish is None else math.remainder(self._wish + self._swerve - self.heading, math.tau)
        wished = self.wished_speed * max(math.cos(turn), 0.0 if self._cornered else self.slowest_in_turn)
        self.speed += min(max(wished - self.speed, -self.acceleration * dt), self.acceleration * dt)
        pivots = self._cornered or not (self.speed or self.wished_speed)
        most = dt * max(self.speed / self.turning_radius, self.pivot_rate * pivots)
        self.heading += min(max(-turn * math.expm1(-dt / TURN_LAG_S), -most), most)
        x, y = ahead(self.place, self.heading, self.speed * dt)
        for other in self.others:
            if math.dist((x, y), other.place) < self.radius + other.radius:
                x, y = outside(cylinder(*other.place, other.radius), x, y, self.radius)
        self.place = self.ground.pushed_out(x, y, self.radius)

    def _may_skip(self) -> bool:
        route, cell = self._route, self.ground.cell
        return (
            math.dist(self.place, route[0]) < cell or not route[1:] or self.ground.is_clear(self.place, route[1], cell)
        )

    def _way_round(self, wish: float) -> float:
        """The least swerve that has a clear way ahead. It keeps to the side that it has begun to turn to."""
        reach = min(self.radius + self.turning_radius + LOOK_AHEAD_S * self.speed, self._reach)
        if self._is_clear(wish, reach):
            return 0.0
        side = math.copysign(1.0, self._swerve or math.remainder(self.heading - wish, math.tau))
        swerves = [side * each for each in SWERVES] + [-side * each for each in SWERVES]
        swerves.sort(key=lambda each: abs(each) * (1.0 if each * side > 0 else 2.5))
        return next((each for each in swerves if self._is_clear(wish + each, reach)), 0.0)

    def _is_clear(self, heading: float, reach: float) -> bool:
        for other in self.others:
            gap, off = math.dist(self.place, other.place), bearing(self.place, other.place) - heading
            if gap < reach and math.cos(off) > 0.0 and gap * abs(math.sin(off)) < 1.2 * (self.radius + other.radius):
                return False
        return reach <= 0.0 or self.ground.is_clear(self.place, ahead(self.place, heading, reach), 2 * self.radius)

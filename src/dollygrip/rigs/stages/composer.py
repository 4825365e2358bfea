"""Pans and tilts to hold the focus at a place in the picture."""

import math
from dataclasses import dataclass

from dollygrip.framing.projection import View, aim_angles, project
from dollygrip.geometry.rotations import from_angles, to_angles
from dollygrip.geometry.vectors import add, moved, sub
from dollygrip.model.arrays import Vec, as_floats
from dollygrip.model.errors import BadInput
from dollygrip.rigs.head import Head
from dollygrip.rigs.springs import AngleSpring, Spring, Tracker
from dollygrip.rigs.stages.stage import Pose, Stage, Tick

Pair = tuple[float, float]

_PACE_SMOOTHING_S = 0.5
"""Of the velocity behind the look-ahead, which would otherwise pass on every stumble."""

_EASED_FROM = 0.6
"""The share of the soft zone at which its edge begins to be felt, so that meeting it is no bump."""


@dataclass(kw_only=True, eq=False)
class Composer(Stage):
    """Screen places run from -1 to 1, left to right and bottom to top. Zones are half widths and half heights."""

    aims_itself = True

    screen: Pair = (0.0, 0.0)
    """Where the focus belongs."""
    dead_zone: Pair = (0.1, 0.1)
    """Within this of its place, the focus moves and the camera does not turn."""
    soft_zone: Pair = (0.7, 0.6)
    """Between the two zones the camera turns after it, `lag_s` behind. It gets no further, unless that took a jolt."""
    lag_s: float = 0.35
    look_ahead_s: float = 0.0
    """Frames where the focus will be this much later, which leaves room in front of a runner."""

    def check(self) -> None:
        self._within(0.0, math.inf, "lag_s", "look_ahead_s")
        screen, dead, soft = (
            as_floats(f"Composer: {name}", getattr(self, name), 2) for name in ("screen", "dead_zone", "soft_zone")
        )
        if (abs(screen) > 1.0).any() or (dead < 0.0).any() or (soft < dead).any():
            raise BadInput("Composer: screen runs from -1 to 1, and dead_zone from 0 to soft_zone")

    def restart(self) -> None:
        self._pace, self._yaw, self._pitch, self._head = Tracker(), AngleSpring(), Spring(), Head()
        self._goal: Pair | None = None

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        wished, pose = pose, pose._replace(position=add(pose.position, tick.held))
        self._pace.follow(pose.focus, _PACE_SMOOTHING_S, tick.dt)
        ahead = moved(pose.focus, self._pace.velocity, float(self.look_ahead_s))
        if self._goal is None:
            start = to_angles(pose.rotation_xyzw)[:2]
            self._goal = self._holding(pose, start, ahead, (0.0, 0.0), 1.0)
        self._goal = self._holding(pose, self._goal, ahead, self.dead_zone, 1.0)
        yaw, pitch = self._goal
        trailing = self._yaw.follow(yaw, self.lag_s, tick.dt), self._pitch.follow(pitch, self.lag_s, tick.dt)
        yaw, pitch = self._holding(pose, trailing, pose.focus, self.soft_zone, _EASED_FROM)
        return wished._replace(rotation_xyzw=from_angles(*self._head.follow((yaw, pitch, 0.0), tick.dt)))

    def _holding(self, pose: Pose, angles: Pair, point: Vec, zone: Pair, eased_from: float) -> Pair:
        """The yaw and pitch nearest to `angles` that show `point` within `zone`."""
        half_height = pose.lens.half_height
        half_width = half_height * pose.lens.aspect
        x, y, depth = project(View(pose.position, from_angles(*angles, 0.0), half_width, half_height), point)
        held_x, held_y = _held(x, self.screen[0], zone[0], eased_from), _held(y, self.screen[1], zone[1], eased_from)
        if point == pose.position or (depth > 0.0 and (held_x, held_y) == (x, y)):
            return angles
        yaw, pitch = aim_angles(sub(point, pose.position), held_x * half_width, held_y * half_height)
        return yaw, min(max(pitch, -math.pi / 2), math.pi / 2)


def _held(value: float, middle: float, half: float, eased_from: float) -> float:
    """`value`, kept within `half` of `middle`. Past the share `eased_from` of that, it closes on the edge smoothly."""
    free, off = half * eased_from, abs(value - middle)
    if off <= free:
        return value
    give = half - free
    return middle + math.copysign(free + (give and give * math.tanh((off - free) / give)), value - middle)

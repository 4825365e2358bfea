"""Pulls focus."""

import math
from dataclasses import dataclass, replace

from dollygrip.geometry.rays import first_hit
from dollygrip.geometry.rotations import view_direction
from dollygrip.geometry.vectors import add, dot, sub
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick

_INFINITY = 1000.0
"""Metres, for a person, at which a lens that sees only sky is focused."""


@dataclass(kw_only=True, eq=False)
class AutoFocus(Stage):
    """Sets the lens's focus distance to the depth of the focus."""

    centre: bool = False
    """Focuses on the part of the level in the middle of the picture instead, as suits first person."""
    lag_s: float = 0.15

    def check(self) -> None:
        self._within(0.0, math.inf, "lag_s")

    def restart(self) -> None:
        self._dioptres = Spring()  # A focus ring turns evenly in these, not in metres.

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        eye, ahead = add(pose.position, tick.held), view_direction(pose.rotation_xyzw)
        if self.centre:
            depth = min(first_hit(tick.roadmap.world.solids, eye, ahead, math.inf).distance, _INFINITY * tick.scale)
        else:
            depth = dot(sub(pose.focus, eye), ahead)
        dioptres = self._dioptres.follow(1.0 / max(depth, pose.lens.near), self.lag_s, tick.dt)
        return pose._replace(lens=replace(pose.lens, focus_distance=1.0 / dioptres))

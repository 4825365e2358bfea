"""The ray-cast camera, or spring arm."""

import math
from dataclasses import dataclass

from dollygrip.geometry.rays import blocked
from dollygrip.geometry.vectors import lerp
from dollygrip.planning.braking import SKIN
from dollygrip.rigs.reach import POLE_S, boom_reach
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(kw_only=True, eq=False)
class Arm(Stage):
    """Draws the camera towards the focus, to the near side of whatever comes between them."""

    tethered = True

    in_lag_s: float = 0.08
    """How quickly it draws in."""
    out_lag_s: float = 0.6
    """How slowly it lets out again."""
    pole_s: float = POLE_S
    """How long a thin pole may hide the focus before the arm draws in past it."""

    def check(self) -> None:
        self._within(0.0, math.inf, "in_lag_s", "out_lag_s", "pole_s")

    def restart(self) -> None:
        self._length, self._hidden_s = Spring(), 0.0
        self._short = math.inf

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        solids, full = tick.roadmap.world.solids, math.dist(pose.focus, pose.position)
        if full == 0.0:
            return pose
        self._hidden_s = self._hidden_s + tick.dt if blocked(solids, pose.focus, pose.position) else 0.0
        radius = tick.roadmap.camera_radius * (1.0 + SKIN)
        reach = boom_reach(solids, pose.focus, pose.position, radius, self._hidden_s < self.pole_s)
        share = reach / full
        eased = -math.expm1(-tick.dt / self.out_lag_s) if self.out_lag_s else 1.0
        self._short = share if share < self._short else self._short + (share - self._short) * eased
        share = self._length.follow(self._short, self.in_lag_s, tick.dt)
        return pose if share > 1.0 - 1e-9 else pose._replace(position=lerp(pose.focus, pose.position, share))

"""The physical camera (Oskam, 3.2 and 3.3): a spring on each of its six degrees of freedom."""

import math
from dataclasses import dataclass

from dollygrip.geometry.rotations import from_angles, to_angles
from dollygrip.rigs.springs import AngleSpring, PointSpring, Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(kw_only=True, eq=False)
class Physical(Stage):
    """Gives the camera weight: it trails what the stages before it ask, and settles without swinging."""

    lag_s: float = 0.3
    """How far its position trails."""
    turn_lag_s: float = 0.1
    """How far its yaw, pitch and roll trail."""
    keeps_focus: bool = True
    """Whether it aims from where it is, rather than from where it was asked to be. Turn it off in first person."""

    def check(self) -> None:
        self._within(0.0, math.inf, "lag_s", "turn_lag_s")

    def restart(self) -> None:
        self._position, self._angles = PointSpring(), (AngleSpring(), Spring(), AngleSpring())

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        position = self._position.follow(pose.position, self.lag_s, tick.dt)
        aim = to_angles((pose.moved_to(position) if self.keeps_focus else pose).rotation_xyzw)
        angles = (
            spring.follow(angle, self.turn_lag_s, tick.dt) for spring, angle in zip(self._angles, aim, strict=True)
        )
        return Pose(position, from_angles(*angles), pose.lens, pose.focus)

"""Over the shoulder."""

import math
from dataclasses import dataclass

from dollygrip.geometry.rotations import rotate
from dollygrip.geometry.vectors import add
from dollygrip.rigs.springs import PointSpring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(kw_only=True, eq=False)
class Shoulder(Stage):
    """Moves the camera sideways and up without turning it, so that it looks past the subject."""

    right: float = 0.55
    """Metres for a person; negative for the left shoulder."""
    up: float = 0.25
    lag_s: float = 0.3
    """Eases a change of shoulder."""

    def swap(self) -> None:
        """Goes to the other shoulder."""
        self.right = -self.right

    def check(self) -> None:
        self._within(-math.inf, math.inf, "right", "up")
        self._within(0.0, math.inf, "lag_s")

    def restart(self) -> None:
        self._offset = PointSpring()

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        offset = self._offset.follow((self.right * tick.scale, self.up * tick.scale, 0.0), self.lag_s, tick.dt)
        return pose._replace(position=add(pose.position, rotate(pose.rotation_xyzw, offset)))

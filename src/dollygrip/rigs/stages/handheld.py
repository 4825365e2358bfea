"""The drift of a camera held in the hand."""

import math
from dataclasses import dataclass

from dollygrip.rigs.stages.noise import wobbled
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(kw_only=True, eq=False)
class HandHeld(Stage):
    """Put it last, so that no damping or aiming takes it out again."""

    angle_deg: float = 1.2
    """The most that it turns each way."""
    sway: float = 0.03
    """The most that it moves each way, in metres for a person."""
    frequency_hz: float = 0.5
    seed: int = 0

    def check(self) -> None:
        self._within(0.0, math.inf, "angle_deg", "sway", "frequency_hz")
        self._within(0, 2**53, "seed")

    def restart(self) -> None:
        self._cycles: float | None = None

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        self._cycles = 0.0 if self._cycles is None else self._cycles + self.frequency_hz * tick.dt
        size = math.radians(self.angle_deg), self.sway * tick.scale
        return Pose(*wobbled(pose.position, pose.rotation_xyzw, int(self.seed), self._cycles, *size), *pose[2:])

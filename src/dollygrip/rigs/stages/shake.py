"""The shake of a blow or a blast."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from dollygrip.model.arrays import Vec, as_vec
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.noise import wobbled
from dollygrip.rigs.stages.stage import Pose, Stage, Tick, within

_ATTACK_S = 0.02
"""Long enough that the picture does not leap, and short enough to feel instant."""

_STRONGEST = 3.0
"""Blows add up to no more than this."""


@dataclass(kw_only=True, eq=False)
class Shake(Stage):
    """Does nothing until `kick` is called. Put it last, so that no damping or aiming takes it out again."""

    angle_deg: float = 3.0
    """The most that a blow of strength 1 turns it each way."""
    sway: float = 0.005
    """The most that such a blow moves it, in metres for a person. The guard allows little at this frequency."""
    frequency_hz: float = 9.0
    decay_s: float = 0.25
    """In this time a shake dies down to 37%."""
    reach: float = 8.0
    """Metres, for a person, from a blow at which it is felt half as much."""
    seed: int = 0

    def kick(self, strength: float = 1.0, *, at: ArrayLike | None = None) -> None:
        """Starts a shake. A blow `at` a place in the level is weaker from further off."""
        self._kicks.append((within("strength", strength, 0.0), None if at is None else as_vec("at", at)))

    def check(self) -> None:
        self._within(0.0, math.inf, "angle_deg", "sway", "frequency_hz")
        self._within(1e-3, math.inf, "decay_s", "reach")
        self._within(0, 2**53, "seed")

    def restart(self) -> None:
        self._kicks: list[tuple[float, Vec | None]] = []
        self._strength, self._cycles, self._felt = 0.0, 0.0, Spring(0.0)

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        for strength, place in self._kicks:
            away = 0.0 if place is None else math.dist(place, pose.position) / (self.reach * tick.scale)
            self._strength = min(self._strength + strength / (1.0 + away * away), _STRONGEST)
        self._kicks.clear()
        self._strength *= math.exp(-tick.dt / self.decay_s)
        self._cycles += self.frequency_hz * tick.dt
        felt = self._felt.follow(self._strength, _ATTACK_S, tick.dt)
        if felt < 1e-6:
            return pose
        size = math.radians(self.angle_deg) * felt, self.sway * tick.scale * felt
        return Pose(*wobbled(pose.position, pose.rotation_xyzw, int(self.seed), self._cycles, *size), *pose[2:])

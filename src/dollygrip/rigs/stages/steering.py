"""A direction that swings after the subject's heading, and that the player can turn."""

import math

from dollygrip.geometry.rotations import wrapped
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.stage import within

STEEPEST_TURN = math.radians(85.0)
"""The player cannot tilt past this, so the view never goes over the pole."""


class Steering:
    def __init__(self) -> None:
        self.idle_s = math.inf
        """Since the player last turned."""
        self._goal: float | None = None
        self._yaw = self._pitch = 0.0
        self._swing, self._turn, self._tilt = Spring(), Spring(), Spring()

    def turn(self, left_deg: float, up_deg: float) -> None:
        yaw, pitch = math.radians(within("left_deg", left_deg)), math.radians(within("up_deg", up_deg))
        if yaw or pitch:
            self._yaw, self._pitch, self.idle_s = self._yaw + yaw, self._pitch + pitch, 0.0

    def swing(self, heading: float, lag_s: float, max_rate_deg: float, dt: float) -> float:
        """The yaw that trails `heading`: half the lag sets its pace, and half takes the edges off."""
        if self._goal is None:
            self._goal = heading
        share = -math.expm1(-2.0 * dt / lag_s) if lag_s else 1.0
        furthest = math.radians(max_rate_deg) * dt
        self._goal += min(max(wrapped(heading - self._goal) * share, -furthest), furthest)
        return self._swing.follow(self._goal, lag_s / 2, dt)

    def turned(self, pitch: float, lag_s: float, dt: float) -> tuple[float, float]:
        """The yaw that the player has added, and `pitch` with what the player has added."""
        self.idle_s += dt
        self._pitch = min(max(self._pitch, min(-STEEPEST_TURN - pitch, 0.0)), max(STEEPEST_TURN - pitch, 0.0))
        return self._turn.follow(self._yaw, lag_s, dt), pitch + self._tilt.follow(self._pitch, lag_s, dt)

    def relax_tilt(self, lag_s: float, dt: float) -> None:
        self._pitch *= math.exp(-dt / lag_s) if lag_s else 0.0

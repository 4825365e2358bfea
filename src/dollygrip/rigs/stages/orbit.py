"""Third person and top down: a camera at a distance and a pitch from the focus (Oskam, fig. 3.1)."""

import math
from dataclasses import dataclass
from typing import ClassVar

from dollygrip.geometry.rotations import direction_of, from_angles
from dollygrip.geometry.vectors import moved
from dollygrip.rigs.springs import PointSpring, Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick
from dollygrip.rigs.stages.steering import Steering

_ZOOM_LAG_S = 0.3


@dataclass(kw_only=True, eq=False)
class Orbit(Stage):
    """Looks at the focus from behind the subject. The player can turn it, and it swings back when left alone."""

    default_distance: ClassVar[float] = 4.0

    distance: float | None = None
    """Metres from the focus; by default 4 for a person. A change is eased."""
    pitch_deg: float = 15.0
    """How far down it looks."""
    heading_deg: float | None = None
    """A fixed way to look, anticlockwise from +X, in place of the way the subject faces."""
    lag_s: float = 0.1
    """How far it trails the focus."""
    swing_lag_s: float = 0.8
    """How far it trails the subject's turns."""
    max_swing_deg: float = 90.0
    """Degrees a second, when it swings by itself."""
    recentre_after_s: float | None = 1.5
    """How long after the player's last turn it starts to swing back. With None it never swings."""
    input_lag_s: float = 0.08
    """Smooths the player's turns. They still show in the very next frame."""
    tethered: bool = True
    """Whether it belongs on the subject's side of walls. A top-down view over a roof does not."""

    def turn(self, left_deg: float = 0.0, up_deg: float = 0.0) -> None:
        """Player input: turns the view so far to the left and up."""
        self._steering.turn(left_deg, up_deg)

    def check(self) -> None:
        self._within(0.0, math.inf, "distance", "lag_s", "swing_lag_s", "max_swing_deg", "recentre_after_s")
        self._within(0.0, math.inf, "input_lag_s")
        self._within(-90.0, 90.0, "pitch_deg")
        self._within(-math.inf, math.inf, "heading_deg")

    def restart(self) -> None:
        self._steering, self._pivot, self._distance = Steering(), PointSpring(), Spring()

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        steering, dt = self._steering, tick.dt
        heading = tick.heading if self.heading_deg is None else math.radians(self.heading_deg)
        turn, pitch = steering.turned(-math.radians(self.pitch_deg), self.input_lag_s, dt)
        recentring = self.recentre_after_s is not None and steering.idle_s > self.recentre_after_s
        if recentring:
            steering.relax_tilt(self.swing_lag_s, dt)
        aim = heading - turn if recentring else heading
        yaw = turn + steering.swing(aim, self.swing_lag_s, self.max_swing_deg if recentring else 0.0, dt)
        wanted = self.default_distance * tick.scale if self.distance is None else float(self.distance)
        pivot, distance = self._pivot.follow(pose.focus, self.lag_s, dt), self._distance.follow(wanted, _ZOOM_LAG_S, dt)
        return Pose(moved(pivot, direction_of(yaw, pitch), -distance), from_angles(yaw, pitch, 0.0), *pose[2:])

"""First person: a camera at a height in the subject (Oskam, fig. 3.1)."""

import math
from dataclasses import dataclass

from dollygrip.framing.body import HEAD
from dollygrip.geometry.rotations import direction_of, from_angles
from dollygrip.geometry.vectors import moved
from dollygrip.rigs.springs import Spring, Tracker
from dollygrip.rigs.stages.stage import Pose, Stage, Tick
from dollygrip.rigs.stages.steering import Steering


@dataclass(kw_only=True, eq=False)
class Eyes(Stage):
    """Looks from the subject's head the way it faces, up and down too. The player can turn it from there."""

    rides = tethered = True

    height: float | None = None
    """Metres above the subject's position; by default, its eyes."""
    smoothing_s: float = 0.16
    """Takes the edge off steps and stairs, without trailing a steady walk. With 0 it is fixed to the subject."""
    swing_lag_s: float = 0.3
    """How far it trails the subject's turns. Use 0 if `forward` is already the player's aim."""
    max_swing_deg: float = 200.0
    """Degrees a second, unless `swing_lag_s` is 0."""

    def turn(self, left_deg: float = 0.0, up_deg: float = 0.0) -> None:
        """Player input: turns the view so far to the left and up, at once."""
        self._steering.turn(left_deg, up_deg)

    def check(self) -> None:
        self._within(0.0, math.inf, "height", "smoothing_s", "swing_lag_s", "max_swing_deg")

    def restart(self) -> None:
        self._steering, self._place, self._rise = Steering(), Tracker(), Spring()

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        assert tick.subject is not None  # The stack refuses a stage that rides without one.
        x, y, z = tick.subject.position.tolist()
        eyes = x, y, z + (HEAD * tick.subject.height if self.height is None else self.height)
        ahead = (1.0, 0.0, 0.0) if tick.subject.forward is None else tick.subject.forward.tolist()
        rise = self._rise.follow(math.atan2(ahead[2], math.hypot(ahead[0], ahead[1])), self.swing_lag_s, tick.dt)
        turn, pitch = self._steering.turned(rise, 0.0, tick.dt)
        yaw = turn + tick.heading
        if self.swing_lag_s:
            yaw = turn + self._steering.swing(tick.heading, self.swing_lag_s, self.max_swing_deg, tick.dt)
        position = self._place.follow(eyes, self.smoothing_s, tick.dt)
        focus = moved(position, direction_of(yaw, pitch), float(pose.lens.focus_distance))
        return Pose(position, from_angles(yaw, pitch, 0.0), pose.lens, focus)

"""Values that remember: each follows a target from frame to frame, and starts on the first that it is given."""

from collections.abc import Callable
from typing import Any

from dollygrip.geometry.vectors import ZERO, moved
from dollygrip.model.arrays import Vec
from dollygrip.rigs.damping import damp, damp_angle, damp_point


class _Spring[Value: (float, Vec)]:
    def __init__(self, step: Callable[..., tuple[Value, Value]], rest: Value, start: Value | None) -> None:
        self._step: Any = step
        self._was: Value | None = start
        self.value: Value = rest if start is None else start
        self.rate: Value = rest

    def follow(self, target: Value, lag_s: float, dt: float) -> Value:
        if self._was is None:
            self.value = target
        else:
            self.value, self.rate = self._step(self.value, self.rate, self._was, target, float(lag_s), dt)
        self._was = target
        return self.value


class Spring(_Spring[float]):
    def __init__(self, start: float | None = None) -> None:
        super().__init__(damp, 0.0, start)


class AngleSpring(_Spring[float]):
    def __init__(self) -> None:
        super().__init__(damp_angle, 0.0, None)


class PointSpring(_Spring[Vec]):
    def __init__(self) -> None:
        super().__init__(damp_point, ZERO, None)


class Tracker:
    """Smooths a point without trailing it while it moves steadily, and gives a velocity free of stutter."""

    def __init__(self) -> None:
        self._first, self._second = PointSpring(), PointSpring()

    @property
    def velocity(self) -> Vec:
        return self._second.rate

    @property
    def trailing(self) -> Vec:
        """The smoothed point, `smoothing_s` behind. Unlike the one that `follow` gives, it never overshoots."""
        return self._second.value

    def follow(self, target: Vec, smoothing_s: float, dt: float) -> Vec:
        trailing = self._second.follow(self._first.follow(target, smoothing_s / 2, dt), smoothing_s / 2, dt)
        return moved(trailing, self._second.rate, float(smoothing_s))

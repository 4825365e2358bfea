"""A dolly on a rail."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.rotations import looking_along
from dollygrip.geometry.vectors import sub
from dollygrip.model.arrays import Floats, as_floats, interpolated
from dollygrip.model.errors import BadInput
from dollygrip.planning.timing import arc_lengths
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick

_SAMPLES, _SAMPLES_PER_POINT = 4096, 32
"""The rail is kept as at least so many even, straight pieces."""

_SEARCH = 2.0
"""Metres each way, for a person, in which the dolly looks for a better place. It never hops to another stretch."""

_TOP_SPEED = 12.0
"""m/s, for a person, at which it keeps up."""


@dataclass(eq=False)
class Rail(Stage):
    """Runs on a smooth curve through `points`, facing the focus. It keeps abreast of that, unless given a `speed`."""

    points: ArrayLike
    _: KW_ONLY
    speed: float | None = None
    """m/s at which it runs from the first point to the last, however they are spaced."""
    lag_s: float = 0.5
    """Eases its starts and stops."""

    def check(self) -> None:
        self._within(0.0, math.inf, "speed", "lag_s")
        self._curve, self._piece = _even_curve(as_floats("Rail: points", self.points, None, 3))

    def restart(self) -> None:
        self._along = Spring()
        self._goal: float | None = None

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        last = len(self._curve) - 1
        if self._goal is None:
            self._goal = 0.0 if self.speed is not None else self._nearest(pose, 0, last)
        elif self.speed is not None:
            self._goal = min(self._goal + self.speed * tick.dt / self._piece, float(last))
        else:
            here, furthest = round(self._goal), _TOP_SPEED * tick.scale * tick.dt / self._piece
            search = math.ceil(max(_SEARCH * tick.scale / self._piece, furthest))
            step = self._nearest(pose, max(here - search, 0), here + search) - self._goal
            self._goal += min(max(step, -furthest), furthest)
        along = min(max(self._along.follow(self._goal, self.lag_s, tick.dt), 0.0), last)
        index = min(int(along), last - 1)
        start, end = self._curve[index : index + 2]
        position = tuple((start + (end - start) * (along - index)).tolist())
        return Pose(position, looking_along(sub(pose.focus, position)), pose.lens, pose.focus)

    def _nearest(self, pose: Pose, first: int, last: int) -> float:
        offsets = self._curve[first : last + 1] - pose.focus
        return float(first + np.einsum("ij,ij->i", offsets, offsets).argmin())


def _even_curve(points: Floats) -> tuple[Floats, float]:
    """Evenly spaced points of a spline, and their spacing."""
    from scipy.interpolate import CubicSpline

    points = points[np.linalg.norm(np.diff(points, axis=0, prepend=np.inf), axis=1) > 0.0]
    if len(points) < 2:
        raise BadInput("Rail: points must hold at least two different places")
    knots, count = arc_lengths(points), max(_SAMPLES, _SAMPLES_PER_POINT * len(points))
    dense = CubicSpline(knots, points, bc_type="natural")(np.linspace(0.0, knots[-1], 4 * count))
    lengths = arc_lengths(dense)
    return interpolated(np.linspace(0.0, lengths[-1], count + 1), lengths, dense), lengths[-1].item() / count

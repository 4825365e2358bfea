"""Fits several subjects in the picture."""

import math
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import numpy as np

from dollygrip.framing.body import HEIGHT, RADIUS, as_bodies
from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import inverse, looking_along, rotate, view_direction
from dollygrip.geometry.vectors import UP, ZERO, lerp, moved, row, scaled, sub
from dollygrip.model.arrays import Floats, Quat, Vec
from dollygrip.model.errors import BadInput
from dollygrip.model.subject import Subject
from dollygrip.rigs.rig import subject_named
from dollygrip.rigs.springs import PointSpring, Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick

_GONE = 1e-3
"""A member that has left is forgotten when its weight is down to this."""

_NARROWEST, _WIDEST = math.tan(math.radians(10.0) / 2), math.tan(math.radians(100.0) / 2)
"""Half heights of the picture, between which it zooms."""


@dataclass(eq=False)
class Group(Stage):
    """Makes the middle of the group the focus. Members may come and go: the framing eases."""

    names: Collection[str] | None = None
    """The members; by default, every subject."""
    _: KW_ONLY
    by: Literal["dolly", "zoom"] = "dolly"
    """Whether it moves along its line of view, or stays and changes the lens."""
    fill: float = 0.7
    """The share of the picture's width or height that the group takes up."""
    lag_s: float = 0.45
    join_lag_s: float = 0.9
    """How slowly a member comes to count, or ceases to."""

    def check(self) -> None:
        self._within(0.0, math.inf, "lag_s", "join_lag_s")
        self._within(0.01, 1.0, "fill")
        if self.by not in ("dolly", "zoom"):
            raise BadInput(f'Group: by must be "dolly" or "zoom", not {self.by!r}')
        if isinstance(self.names, str):
            self.names = [self.names]

    def restart(self) -> None:
        self._members: dict[str, tuple[Subject, Spring]] = {}
        self._middle, self._size = PointSpring(), Spring()

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        weights, bodies = self._weighed(tick), as_bodies(subject for subject, _ in self._members.values())
        middle = self._middle.follow(_gather(bodies, weights), self.lag_s, tick.dt)
        slopes = self.fill * pose.lens.aspect, float(self.fill)
        if self.by == "dolly":
            tangents = slopes[0] * pose.lens.half_height, slopes[1] * pose.lens.half_height
            needed = _distance_needed(bodies, middle, pose.rotation_xyzw, tangents, NEAREST * tick.scale)
            distance = self._size.follow(needed, self.lag_s, tick.dt)
            return pose._replace(position=moved(middle, view_direction(pose.rotation_xyzw), -distance), focus=middle)
        rotation = looking_along(sub(middle, pose.position))
        needed = min(max(_half_height_needed(bodies, pose.position, rotation, slopes), _NARROWEST), _WIDEST)
        fov_y_deg = 2.0 * math.degrees(self._size.follow(math.atan(needed), self.lag_s, tick.dt))
        return Pose(pose.position, rotation, replace(pose.lens, fov_y_deg=fov_y_deg), middle)

    def _weighed(self, tick: Tick) -> Floats:
        present = {name: each for name, each in tick.subjects.items() if self.names is None or name in self.names}
        if not present and not self._members:
            subject_named(tick.subjects, next(iter(self.names or ()), "of the group"))
        start = 0.0 if self._members else 1.0
        for name, subject in present.items():
            self._members[name] = subject, self._members[name][1] if name in self._members else Spring(start)
        for name, (_, weight) in list(self._members.items()):
            # With nobody left, it holds on where they last were.
            if (
                present
                and weight.follow(float(name in present), self.join_lag_s, tick.dt) < _GONE
                and name not in present
            ):
                del self._members[name]
        return np.array([max(weight.value, 1e-12) for _, weight in self._members.values()])


@kernel
def _gather(bodies: Floats, weights: Floats) -> Vec:
    """Draws members that count less towards the others, and gives the middle of the box round them all."""
    mean, total = ZERO, 0.0
    for index in range(len(bodies)):
        mean, total = moved(mean, row(bodies, index), weights[index]), total + weights[index]
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for index in range(len(bodies)):
        x, y, z = lerp(scaled(mean, 1.0 / total), row(bodies, index), weights[index])
        bodies[index, 0], bodies[index, 1], bodies[index, 2] = x, y, z
        bodies[index, HEIGHT] *= weights[index]
        bodies[index, RADIUS] *= weights[index]
        low = min(low[0], x), min(low[1], y), min(low[2], z)
        high = max(high[0], x), max(high[1], y), max(high[2], z + bodies[index, HEIGHT])
    return lerp(low, high, 0.5)


@kernel
def _extent(bodies: Floats, end: int, origin: Vec, rotation: Quat) -> Vec:
    """How far out from the view axis, across and up, the foot or the top of a member reaches; and its depth."""
    index = end // 2
    x, y, z = rotate(inverse(rotation), sub(moved(row(bodies, index), UP, end % 2 * bodies[index, HEIGHT]), origin))
    return abs(x) + bodies[index, RADIUS], abs(y), -z


@kernel
def _distance_needed(bodies: Floats, middle: Vec, rotation: Quat, slopes: tuple[float, float], nearest: float) -> float:
    needed = 0.0
    for end in range(2 * len(bodies)):
        across, up, depth = _extent(bodies, end, middle, rotation)
        needed = max(needed, max(across / slopes[0], up / slopes[1], nearest) - depth)
    return needed


@kernel
def _half_height_needed(bodies: Floats, eye: Vec, rotation: Quat, slopes: tuple[float, float]) -> float:
    needed = 0.0
    for end in range(2 * len(bodies)):
        across, up, depth = _extent(bodies, end, eye, rotation)
        needed = max(needed, max(across / slopes[0], up / slopes[1]) / max(depth, 1e-9))
    return needed

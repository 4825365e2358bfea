"""Animations that blend and can be interrupted, over feet that stay where they are put."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dollygrip.model.arrays import Vec
from dollygrip.stories.ground import Point, between
from dollygrip.stories.motor import Motor

BLEND_S = 0.35

LEAST_CADENCE = 1.0
"""Cycles a second. They go on while a character stands, so that it can gather its feet."""

SETTLED = 0.15
"""The share of its reach within which a foot is near enough home not to take a step."""


class Clip(NamedTuple):
    """An animation, as numbers that can be mixed. Lengths are in metres and angles in radians."""

    cadence: float = 0.5
    """Cycles a second that are added for each m/s."""
    planted: float = 0.6
    """The share of a cycle for which a foot is down, if the leg is long enough."""
    lift: float = 0.08
    second_foot: float = 0.5
    """How far through the cycle it is behind the first; and likewise the third and fourth."""
    third_foot: float = 0.25
    fourth_foot: float = 0.75
    bounce: float = 0.0
    crouch: float = 0.0
    lean: float = 0.0
    """Forwards."""
    nod: float = 0.0
    """Of the head, downwards."""
    sway: float = 0.0
    """How far the head goes from side to side."""
    mouth: float = 0.0
    raised: float = 0.0
    """Of a person's hands, a dog's tail or a rabbit's ears, from -1 to 1."""


@dataclass(slots=True)
class _Foot:
    home: Point
    """Ahead and to the left of the character."""
    place: Point
    """In the world."""
    height: float = 0.0
    left_from: Point | None = None
    """While it is in the air: where it took off, as `home` is given."""
    swung: float = 0.0
    span: float = 1.0
    """The share of a cycle that this swing takes."""


class Animation:
    """`homes` are where the feet stand at rest, and `reach` is how far from there a leg can hold one."""

    def __init__(self, motor: Motor, clip: Clip, homes: Sequence[Point], reach: float) -> None:
        self._motor, self._reach = motor, reach
        self.pose = self._from = self._to = clip
        """The mixture that is showing."""
        self.phase, self.time_s, self._blended = 0.0, 0.0, 1.0
        self._feet = [_Foot(home, self._to_world(home)) for home in homes]

    def play(self, clip: Clip) -> None:
        """Blends to it from whatever is showing, even in the middle of another blend."""
        if clip is not self._to:
            self._from, self._to, self._blended = self.pose, clip, 0.0

    def feet(self) -> list[Vec]:
        """Ahead of the character, to its left, and up."""
        return [(*self._to_body(foot.place), foot.height) for foot in self._feet]

    def step(self, dt: float) -> None:
        if self._blended < 1.0:
            self._blended = min(self._blended + dt / BLEND_S, 1.0)
            share = eased(self._blended)
            self.pose = Clip(*(a + (b - a) * share for a, b in zip(self._from, self._to, strict=True)))
        pose, speed = self.pose, self._motor.speed
        cadence = LEAST_CADENCE + pose.cadence * speed
        planted = min(pose.planted, 1.6 * self._reach * cadence / speed) if speed else pose.planted
        advance, lead = cadence * dt, planted * speed / cadence / 2
        self.phase, self.time_s = (self.phase + advance) % 1.0, self.time_s + dt
        for foot, behind in zip(self._feet, (0.0, pose.second_foot, pose.third_foot, pose.fourth_foot), strict=False):
            if foot.left_from is None:
                self._stand(foot, (self.phase - behind) % 1.0, advance, planted)
            else:
                self._swing(foot, advance, lead)

    def _stand(self, foot: _Foot, phase: float, advance: float, planted: float) -> None:
        """A foot takes off as its cycle begins, or sooner if its leg can stretch no more. It still lands in time."""
        place = self._to_body(foot.place)
        strain = math.dist(place, foot.home) / self._reach
        if strain > 1.0 or (phase < advance and strain > SETTLED):
            foot.left_from, foot.swung, foot.span = place, 0.0, max((1.0 - planted - phase) % 1.0, 0.2)
            if strain > 1.0:
                foot.left_from = between(foot.home, place, 1.0 / strain)
                foot.place, foot.height = self._to_world(foot.left_from), 0.1 * self.pose.lift

    def _swing(self, foot: _Foot, advance: float, lead: float) -> None:
        assert foot.left_from is not None
        foot.swung = min(foot.swung + advance / foot.span, 1.0)
        landing = foot.home[0] + lead, foot.home[1]
        foot.place = self._to_world(between(foot.left_from, landing, eased(foot.swung)))
        foot.height = self.pose.lift * math.sin(math.pi * foot.swung**0.8)
        if foot.swung == 1.0:
            foot.left_from, foot.height = None, 0.0

    def _to_world(self, point: Point) -> Point:
        (x, y), cosine, sine = self._motor.place, math.cos(self._motor.heading), math.sin(self._motor.heading)
        return x + point[0] * cosine - point[1] * sine, y + point[0] * sine + point[1] * cosine

    def _to_body(self, point: Point) -> Point:
        (x, y), cosine, sine = self._motor.place, math.cos(self._motor.heading), math.sin(self._motor.heading)
        return (point[0] - x) * cosine + (point[1] - y) * sine, (point[1] - y) * cosine - (point[0] - x) * sine


def eased(share: float) -> float:
    return share * share * (3.0 - 2.0 * share)

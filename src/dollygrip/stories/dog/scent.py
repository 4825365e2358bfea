"""The trail that the rabbit leaves, which fades."""

import math
from collections import deque
from typing import NamedTuple

import dollygrip as dg
from dollygrip.stories.ground import Point

LASTS_S, SPACING = 25.0, 0.3
NOSE_REACH = 1.5
"""Metres within which the dog smells it."""

COLOUR, RADIUS = (0.95, 0.12, 0.55), 0.1


class Whiff(NamedTuple):
    place: Point
    left_s: float


class Scent:
    def __init__(self) -> None:
        self._whiffs: deque[Whiff] = deque()
        self._now_s = 0.0

    def step(self, now_s: float, place: Point | None) -> None:
        """The rabbit is at `place`. With None there is no trail at all."""
        whiffs, self._now_s = self._whiffs, now_s
        while whiffs and (place is None or now_s - whiffs[0].left_s > LASTS_S):
            whiffs.popleft()
        if place is not None and (not whiffs or math.dist(whiffs[-1].place, place) >= SPACING):
            whiffs.append(Whiff(place, now_s))

    def lead(self, nose: Point, metres: float = 0.0, reach: float = NOSE_REACH) -> Point | None:
        """The place that far along the trail from the freshest scent within `reach`, if there is any."""
        for age, whiff in enumerate(reversed(self._whiffs)):
            if math.dist(whiff.place, nose) < reach:
                return self._whiffs[-1 - max(age - round(metres / SPACING), 0)].place
        return None

    def marks(self) -> "list[dg.Mark]":
        strengths = (1.0 - (self._now_s - whiff.left_s) / LASTS_S for whiff in self._whiffs)
        return [
            dg.Mark((*whiff.place, 0.0), RADIUS * (1.4 - 0.7 * strength), COLOUR, 0.75 * strength)
            for whiff, strength in zip(self._whiffs, strengths, strict=True)
        ]

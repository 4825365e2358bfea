"""What a shot must or should do: the four constraints of Bares, Grégoire and Lester."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from dollygrip.framing.body import HEAD, HIPS, KEY_POINTS
from dollygrip.framing.cast import Actor
from dollygrip.framing.terms import Band, Optics, Range, Terms
from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput

type Wanted = float | Sequence[float]
"""The best value, with a usual allowance either side; `(least, most)`; or `(least, best, most)`."""

type Cast = Mapping[str, Actor]

IN_PICTURE: Band = (-1.0, -0.8, 0.8, 1.0)
"""Anywhere on screen, but better off the edges."""

LARGEST: Any = 1e9
"""Beyond any distance or angle that means something."""

_TO_EDGE: Band = (-1.0, -0.95, 0.95, 1.0)
"""For the part of a subject that a shot size is meant to fill the picture with."""

TASTE = 0.05
"""The weight of what is chosen for a request that is silent: a three-quarter view from a little above."""

EDGE_WEIGHT = 4.0
"""Makes touching the picture's edge as bad as being 23 degrees from a best angle."""

_THREE_QUARTERS, _A_LITTLE_ABOVE = math.radians(30.0), (-math.pi / 2, math.radians(6.0), math.pi / 2)
_ROOM_ROUND_SUBJECT = 1.45
"""The picture's height over that of what it shows, where no distance or size is asked for."""


def as_range(name: str, wanted: Wanted, allowance: float, lowest: float, highest: float) -> Range:
    """The least, best and most of what was asked for, which must lie between `lowest` and `highest`."""
    values: list[Any] = [wanted] if not isinstance(wanted, Sequence | np.ndarray) else list(wanted)
    if not 1 <= len(values) <= 3 or not all(map(_is_number, values)):
        raise BadInput(f"{name} must be a number, [least, most] or [least, best, most], not {wanted!r}")
    numbers = [float(each) for each in values]
    if numbers != sorted(numbers):
        raise BadInput(f"{name} must go from least to most, not {numbers}")
    if numbers[0] < lowest or numbers[-1] > highest:
        limits = f"at least {lowest:g}" if highest == math.inf else f"from {lowest:g} to {highest:g}"
        raise BadInput(f"{name} must be {limits}, not {wanted}")
    if len(numbers) == 1:
        return max(numbers[0] - allowance, lowest), numbers[0], min(numbers[0] + allowance, highest)
    return numbers[0], numbers[1] if len(numbers) == 3 else sum(numbers) / 2, numbers[-1]


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(value) < LARGEST


def between(values: Range) -> str:
    return f"{values[0]:.3g} to {values[2]:.3g}"


@dataclass(eq=False)
class Constraint:
    """One wish about one subject."""

    subject: str
    _: KW_ONLY
    strength: float = 1.0
    """Weaker constraints give way first, and pull less towards their optimum."""
    relax: bool = True
    """Whether it may be given up. Constraints that may not, and that conflict, go to separate shots."""

    sets_angle: ClassVar[bool] = False
    sets_distance: ClassVar[bool] = False

    def __post_init__(self) -> None:
        self.strength = positive("strength", self.strength)
        self.check()

    def check(self) -> None:
        """Works out its ranges, or raises BadInput."""

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        raise NotImplementedError


@dataclass(eq=False)
class Include(Constraint):
    """The subject is in the picture, at its full width."""

    share: Wanted | None = None
    """How much of its height, from the top down. By default its shot size says; or else a third, and at best all."""
    _: KW_ONLY
    relax: bool = False

    def check(self) -> None:
        self.range = None if self.share is None else as_range("include", self.share, 0.0, 0.0, 1.0)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor = cast[self.subject]
        if self.range is None and actor.size:
            top, bottom, best = actor.size.top, actor.size.bottom, actor.size.bottom
        else:
            least, wished, _ = self.range or (1 / 3, 1.0, 1.0)
            top, bottom, best = 1.0, 1.0 - least, 1.0 - wished
        weight, pad = EDGE_WEIGHT * self.strength, min(actor.radius, (top - bottom) * actor.height / 2)
        terms.mark(weight, actor.point(top), IN_PICTURE, IN_PICTURE if actor.size is None else _TO_EDGE, pad)
        terms.mark(weight, actor.point(bottom), IN_PICTURE, IN_PICTURE if actor.size is None else _TO_EDGE, pad)
        if best < bottom:
            terms.mark(TASTE * weight, actor.point(best), y=(-math.inf, IN_PICTURE[1], IN_PICTURE[2], math.inf))
        fitting = _ROOM_ROUND_SUBJECT * max(top - best, 0.1) * actor.height / 2 / optics.usual
        centre = actor.centre
        terms.shell(0.0 if actor.ranged else 4 * TASTE, centre, (actor.radius, fitting, math.inf))
        if not actor.angled:
            around = actor.yaw - math.pi, actor.yaw + _THREE_QUARTERS, actor.yaw + math.pi
            terms.sector(TASTE * self.strength, centre, around, _A_LITTLE_ABOVE, mirrored=True)

    def __str__(self) -> str:
        return f"{self.subject} in the picture"


@dataclass(eq=False)
class Unhidden(Constraint):
    """Neither the level nor another subject is in the way."""

    share: Wanted = 1.0
    """Of three points: head, chest and hips, drawn together in a shot size that ends above the hips."""
    _: KW_ONLY
    relax: bool = False

    def check(self) -> None:
        least, best, most = as_range("unhidden", self.share, 0.0, 0.0, 1.0)
        self.range = (least, 1.0, 1.0) if isinstance(self.share, Real) else (least, best, most)
        # A typed 0.67 or 0.66 means two points of the three.
        least, best, most = (len(KEY_POINTS) * each for each in self.range)
        self._points = float(math.ceil(least - 0.03)), float(round(best)), float(math.floor(most + 0.03))
        if self._points[0] > self._points[2]:
            raise BadInput(f"unhidden counts three points, so its range must hold 0, 1/3, 2/3 or 1, not {self.share}")

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor = cast[self.subject]
        lowest = actor.z + actor.height * (max(actor.size.bottom, HIPS) if actor.size else HIPS)
        terms.sight(self.strength, actor.point(HEAD), actor.index, lowest, self._points)

    def __str__(self) -> str:
        return f"{self.subject} unhidden" + (f" by a share of {between(self.range)}" if self.range[0] < 1 else "")


@dataclass(eq=False)
class Vantage(Constraint):
    """The side that the subject is seen from."""

    bearing_deg: Wanted = (-180.0, 0.0, 180.0)
    """0 is in front of it, 90 on its left, 180 behind. A single number allows 20 degrees either way."""
    elevation_deg: Wanted = (-20.0, 6.0, 45.0)
    """Above the horizontal. A single number allows 10 degrees either way."""

    sets_angle = True

    def check(self) -> None:
        self.bearings = as_range("bearing_deg", self.bearing_deg, 20.0, -360.0, 360.0)
        self.elevations = as_range("elevation_deg", self.elevation_deg, 10.0, -88.0, 88.0)
        self._radians = [math.radians(each) for each in (*self.bearings, *self.elevations)]

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor, (least, best, most, low, level, high) = cast[self.subject], self._radians
        yaw = actor.yaw
        terms.sector(self.strength, actor.centre, (yaw + least, yaw + best, yaw + most), (low, level, high))

    def __str__(self) -> str:
        return f"{self.subject} from bearing {between(self.bearings)} and elevation {between(self.elevations)} degrees"


@dataclass(eq=False)
class Distance(Constraint):
    """How far the camera is from the subject."""

    metres: Wanted
    """A single number allows a fifth either way."""

    sets_distance = True

    def check(self) -> None:
        allowance = self.metres / 5 if isinstance(self.metres, Real) else 0.0
        self.range = as_range("distance", self.metres, float(allowance), 0.0, math.inf)  # type: ignore[arg-type]
        positive("the best distance", self.range[1])

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        terms.shell(self.strength, cast[self.subject].centre, self.range)

    def __str__(self) -> str:
        return f"{self.subject} from {between(self.range)} m away"

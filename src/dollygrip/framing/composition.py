"""Constraints in the words of film: shot size, place on screen, headroom, lead room and the classic set-ups."""

import math
from dataclasses import dataclass

from dollygrip.framing.body import HEAD
from dollygrip.framing.constraints import Cast, Constraint, Wanted, as_range, between
from dollygrip.framing.rules import ON_LINE_DEG
from dollygrip.framing.sizes import SIZES, plain, size_name
from dollygrip.framing.terms import ANYWHERE, Band, Optics, Range, Terms
from dollygrip.model.errors import BadInput, suggestion

ACROSS = {"left third": -1 / 3, "centre": 0.0, "center": 0.0, "right third": 1 / 3}
UPWARDS = {"lower third": -1 / 3, "centre": 0.0, "center": 0.0, "upper third": 1 / 3}
SIDES = {"left": 1.0, "right": -1.0}

PLACE_WEIGHT = 4.0
"""A quarter of the screen's width out of place is as bad as a radian from a best angle."""

UNLESS_PLACED = 1e-6
"""The weight of a shot size's own height for the head, which any other constraint on it overrules."""

HAIR = 5e-5
"""Screen units, a twentieth of a pixel at 1920 wide, that a range of no width is given."""


def _band(values: Range | None) -> Band:
    if values is None:
        return ANYWHERE
    least, best, most = values
    return (least, best, best, most) if most - least > 2 * HAIR else (best - HAIR, best, best, best + HAIR)


def _named(what: str, name: str, known: dict[str, float]) -> float:
    if plain(name) not in known:
        raise BadInput(f'{what} cannot be "{name}"; {suggestion(plain(name), known)}')
    return known[plain(name)]


@dataclass(eq=False)
class Size(Constraint):
    """How large the subject is in the picture. Unless a lens is given, the solver zooms as well as moves."""

    size: str
    """From "extreme close-up" to "extreme long"."""

    sets_distance = True

    def check(self) -> None:
        self.size = size_name(self.size)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor, size = cast[self.subject], SIZES[self.size]
        least, best, most = size.least * actor.height, size.span * actor.height, size.most * actor.height
        terms.mark(PLACE_WEIGHT * self.strength, actor.centre, span=(least, best, most))
        terms.mark(UNLESS_PLACED, actor.point(HEAD), y=(-math.inf, size.head_y, size.head_y, math.inf))
        usual = min(max(math.tan(math.radians(size.fov_y_deg) / 2), optics.narrowest), optics.widest)
        in_corner = math.sqrt(1 + optics.narrowest**2 * (1 + optics.aspect**2))
        distances = least / 2 / optics.widest, best / 2 / usual, most / 2 / optics.narrowest * in_corner
        terms.shell(self.strength / 2, actor.centre, distances)

    def __str__(self) -> str:
        return f"{self.subject} in {self.size} shot"


@dataclass(eq=False)
class Place(Constraint):
    """Where the subject's head is on screen, from -1 to 1. A single number or a name allows 0.05 either way."""

    x: Wanted | str | None = None
    """Rightwards; or "left third", "centre" or "right third"."""
    y: Wanted | str | None = None
    """Upwards; or "lower third", "centre" or "upper third"."""

    def check(self) -> None:
        if self.x is None and self.y is None:
            raise BadInput("a place on screen needs x, y or both")
        self.across, self.upwards = self._range("x", self.x, ACROSS), self._range("y", self.y, UPWARDS)

    @staticmethod
    def _range(axis: str, wanted: Wanted | str | None, names: dict[str, float]) -> Range | None:
        number = _named(axis, wanted, names) if isinstance(wanted, str) else wanted
        return None if number is None else as_range(axis, number, 0.05, -1.0, 1.0)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        head = cast[self.subject].point(HEAD)
        terms.mark(PLACE_WEIGHT * self.strength, head, _band(self.across), _band(self.upwards))

    def __str__(self) -> str:
        axes = (f"{axis} {between(values)}" for axis, values in (("x", self.across), ("y", self.upwards)) if values)
        return f"{self.subject} on screen at {' and '.join(axes)}"


@dataclass(eq=False)
class Headroom(Constraint):
    """The space between the top of the subject and the top of the picture."""

    share: Wanted = 0.08
    """Of the picture's height. A single number allows 0.03 either way."""

    def check(self) -> None:
        self.range = as_range("headroom", self.share, 0.03, 0.0, 1.0)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        most, best, least = (1.0 - 2.0 * share for share in self.range)
        terms.mark(PLACE_WEIGHT * self.strength, cast[self.subject].point(1.0), y=_band((least, best, most)))

    def __str__(self) -> str:
        return f"{self.subject} with headroom of {between(self.range)}"


@dataclass(eq=False)
class LeadRoom(Constraint):
    """More space on the side that the subject faces. It fades out within 30 degrees of facing to or from the camera."""

    share: Wanted = 2 / 3
    """Of the picture's width, ahead of the subject. A single number allows 0.06 either way."""

    def check(self) -> None:
        self.range = as_range("lead_room", self.share, 0.06, 0.0, 1.0)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor, (least, best, most) = cast[self.subject], (2.0 * share - 1.0 for share in self.range)
        facing = math.cos(actor.yaw), math.sin(actor.yaw)
        terms.mark(PLACE_WEIGHT * self.strength, actor.point(HEAD), _band((least, best, most)), lead=facing)

    def __str__(self) -> str:
        return f"{self.subject} with lead room of {between(self.range)}"


@dataclass(eq=False)
class Relation(Constraint):
    """A constraint that places the camera by a second subject, who need not be in the picture."""

    other: str

    def check(self) -> None:
        if self.other == self.subject:
            raise BadInput(f'"{self.subject}" is named twice; this needs a second subject')


@dataclass(eq=False)
class OverShoulder(Relation):
    """The subject is seen past the head of `other`, which is in the picture."""

    shoulder: str | None = None
    """Their "left" or "right", as they face the subject. By default, either."""

    sets_angle = sets_distance = True

    def check(self) -> None:
        super().check()
        self._side = 0.0 if self.shoulder is None else _named("shoulder", self.shoulder, SIDES)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor, other = cast[self.subject], cast[self.other]
        head, back = other.point(HEAD), 0.8 * other.height
        gap = max(math.hypot(actor.x - other.x, actor.y - other.y), other.radius)
        # Far enough round that the sight line passes the near subject with most of its radius to spare.
        turn = min(math.asin(min(1.7 * other.radius * (1 / back + 1 / gap), 1.0)), math.radians(50.0))
        turns = (0.4 * turn, turn, 1.5 * turn) if self._side else (-1.5 * turn, turn, 1.5 * turn)
        least, best, most = sorted(actor.yaw_to(other) - (self._side or -1.0) * each for each in turns)
        slope = math.atan2(head[2] - actor.point(HEAD)[2], gap) / 2
        terms.sector(self.strength, head, (least, best, most), (slope - 0.2, slope + 0.05, slope + 0.4), not self._side)
        terms.shell(self.strength, head, (0.45 * back, back, 1.7 * back))
        terms.mark(self.strength, head, (-0.95, -0.65, 0.65, 0.95), (-0.9, -0.8, 0.8, 0.9))

    def __str__(self) -> str:
        return f"{self.subject} over the shoulder of {self.other}"


@dataclass(eq=False)
class PointOfView(Relation):
    """The subject as `other` sees it: the camera is just in front of their face."""

    sets_angle = sets_distance = True

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        other = cast[self.other]
        head, yaw, near = other.point(HEAD), other.yaw_to(cast[self.subject]), other.radius + optics.radius
        terms.shell(PLACE_WEIGHT * self.strength, head, (0.9 * near, 1.05 * near, 1.4 * near))
        terms.sector(PLACE_WEIGHT * self.strength, head, (yaw - 0.5, yaw, yaw + 0.5), (-0.3, 0.0, 0.3))

    def __str__(self) -> str:
        return f"{self.subject} from the point of view of {self.other}"


@dataclass(eq=False)
class Side(Relation):
    """The camera keeps to one side of the line from the subject to `other`: the 180 degree rule."""

    side: str
    """The "left" or "right" of someone who looks along that line."""

    def check(self) -> None:
        super().check()
        self._side = _named("side", self.side, SIDES)

    def add_terms(self, terms: Terms, cast: Cast, optics: Optics) -> None:
        actor = cast[self.subject]
        square = actor.yaw_to(cast[self.other]) + self._side * math.pi / 2
        half = math.radians(90.0 - ON_LINE_DEG / 2)
        terms.sector(0.0, actor.centre, (square - half, square, square + half), (-math.pi / 2, 0.0, math.pi / 2))

    def __str__(self) -> str:
        return f"the {plain(self.side)} of the line from {self.subject} to {self.other}"

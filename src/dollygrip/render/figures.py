"""What a host may add to a picture: posed figures, and marks on the ground. Colours are linear red, green and blue."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, Vec, as_floats
from dollygrip.model.errors import BadInput

START, START_RADIUS, END, END_RADIUS, LIMB_COLOUR, LIMB_COLUMNS = 0, 3, 4, 7, 8, 11
"""Columns of a row of limbs."""

MARK_RADIUS, MARK_COLOUR, MARK_OPACITY, MARK_COLUMNS = 3, 4, 7, 8
"""Columns of a row of marks, which starts with the position."""


class Figure:
    """A posed body of balls and tapering, round-ended limbs.

    They are given in the figure's own coordinates: x ahead, y to its left and z up, from `position`, times `scale`.
    By default these are the world's.
    """

    def __init__(self, position: ArrayLike = (0, 0, 0), heading_deg: float = 0.0, scale: float = 1.0) -> None:
        self._position, self._scale = as_floats("a figure's position", position, 3), scale
        cosine, sine = math.cos(math.radians(heading_deg)), math.sin(math.radians(heading_deg))
        self._axes = scale * np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]])
        self._rows: list[tuple[float, ...]] = []

    def limb(
        self, start: Iterable[float], end: Iterable[float], radius: float, colour: Vec, end_radius: float | None = None
    ) -> None:
        self._rows.append((*start, radius, *end, radius if end_radius is None else end_radius, *colour))

    def ball(self, centre: Vec | Floats, radius: float, colour: Vec) -> None:
        self.limb(centre, centre, radius, colour)

    def rows(self) -> Floats:
        """The limbs in the world's coordinates."""
        rows = as_floats("a figure's limbs", self._rows or np.empty((0, LIMB_COLUMNS)), None, LIMB_COLUMNS)
        for point, radius in ((START, START_RADIUS), (END, END_RADIUS)):
            rows[:, point : point + 3] = rows[:, point : point + 3] @ self._axes + self._position
            rows[:, radius] *= self._scale
            if (rows[:, radius] <= 0).any():
                raise BadInput(f"limb {rows[:, radius].argmin()} of a figure must have a radius above 0")
        return rows


class Mark(NamedTuple):
    """A level disc of colour on the ground."""

    position: Vec | Floats
    radius: float
    colour: Vec
    opacity: float = 1.0


def mark_rows(marks: Iterable[Mark]) -> Floats:
    rows = [(*mark.position, mark.radius, *mark.colour, mark.opacity) for mark in marks]
    return as_floats("marks", rows or np.empty((0, MARK_COLUMNS)), None, MARK_COLUMNS)


def bent(root: ArrayLike, tip: ArrayLike, upper: float, lower: float, towards: ArrayLike) -> tuple[Floats, Floats]:
    """The middle joint and the tip of a limb of two bones, bent `towards` a side. It stops short if it cannot reach."""
    start, side = np.asarray(root, float), np.asarray(towards, float)
    span = np.asarray(tip, float) - start
    length = max(math.hypot(*span), 1e-9)
    along, reach = span / length, min(max(length, abs(upper - lower) + 1e-9), upper + lower)
    to_joint = (reach**2 + upper**2 - lower**2) / (2 * reach)
    side = side - along * (side @ along)
    out = math.sqrt(max(upper**2 - to_joint**2, 0.0)) / max(math.hypot(*side), 1e-9)
    return start + along * to_joint + side * out, start + along * reach

"""Constraints as kernels see them. Each is a few terms of four kinds, and each term names the constraint that owns it.

A shell and a sector bound where the eye may be. A mark bounds where a point lands on screen. A sight counts how much of
a subject is unhidden.
"""

import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.solids import Solids
from dollygrip.model.arrays import Floats, Vec

type Table = NDArray[Any]
type Term = Any
"""One row of a table."""

type Range = tuple[float, float, float]
"""The least, the best and the most."""

type Band = tuple[float, float, float, float]
"""Along one axis of the screen: the least allowed, the two ends of what is ideal, and the most allowed."""

ANYWHERE: Band = (-math.inf, -math.inf, math.inf, math.inf)

IGNORED, WISHED, HELD = 0, 1, 2
"""The role of a constraint in one search. A wish draws the camera towards its optimum, but bars nothing."""


def _table(fields: str) -> np.dtype[Any]:
    return np.dtype([("owner", "i8"), *((name, "f8") for name in f"weight x y z {fields}".split())], align=True)


SHELL = _table("near best far")
SECTOR = _table(
    "yaw half_yaw best_turn mirrored low_pitch best_pitch high_pitch "
    "cos_yaw sin_yaw cos_half sin_half cos_turn sin_turn cos_low sin_low cos_best sin_best cos_high sin_high"
)
MARK = _table("left from_x to_x right bottom from_y to_y top pad lead_x lead_y least_span best_span most_span")
SIGHT = _table("subject lowest_z least best most")

# Packing a row takes a quarter of the time that NumPy takes to read it from a tuple.
_pack_shell, _pack_sector, _pack_mark, _pack_sight = (
    struct.Struct(f"q{table.itemsize // 8 - 1}d").pack for table in (SHELL, SECTOR, MARK, SIGHT)
)

CUT = np.dtype([("eye", "f8", 3), ("half_height", "f8"), ("point", "f8", 3), ("line", "f8", 3)], align=True)
"""With a `line`, the one through `point` may not be crossed. With none, `point` is a subject that may not jump."""

NO_CUTS = np.empty(0, CUT)
NOWHERE: Vec = (math.nan, math.nan, math.nan)


class Optics(NamedTuple):
    """The camera's size, and the half heights (see `View`) that its lens may take."""

    radius: float
    aspect: float
    narrowest: float
    usual: float
    widest: float


class Stage(NamedTuple):
    """All that a search reads."""

    solids: Solids
    bodies: Floats
    shells: Table
    sectors: Table
    marks: Table
    sights: Table
    cuts: Table
    """A cut from any of these cameras must keep the editing rules."""
    stay: Vec
    """An eye that it costs to leave, or NOWHERE."""
    optics: Optics
    reach: float
    """How far off to search when no shell says."""


class Terms:
    """Gathers the terms of a request. `owner` is set to each constraint's number before it adds its own."""

    def __init__(self) -> None:
        self.owner = 0
        self._shells: list[bytes] = []
        self._sectors: list[bytes] = []
        self._marks: list[bytes] = []
        self._sights: list[bytes] = []

    def shell(self, weight: float, centre: Vec, distance: Range) -> None:
        self._shells.append(_pack_shell(self.owner, weight, *centre, *distance))

    def sector(self, weight: float, centre: Vec, yaw: Range, pitch: Range, mirrored: bool = False) -> None:
        """Directions from `centre` to the eye, in radians. If `mirrored`, either side of the middle is as good."""
        middle, half = (yaw[0] + yaw[2]) / 2, min((yaw[2] - yaw[0]) / 2, math.pi)
        turn, (low, best, high), cos, sin = yaw[1] - middle, pitch, math.cos, math.sin
        around = cos(middle), sin(middle), cos(half), sin(half), cos(turn), sin(turn)
        above = cos(low), sin(low), cos(best), sin(best), cos(high), sin(high)
        self._sectors.append(
            _pack_sector(self.owner, weight, *centre, middle, half, turn, mirrored, *pitch, *around, *above)
        )

    def mark(
        self,
        weight: float,
        point: Vec,
        x: Band = ANYWHERE,
        y: Band = ANYWHERE,
        pad: float = 0.0,
        lead: tuple[float, float] = (0.0, 0.0),
        span: Range = (0.0, 0.0, math.inf),
    ) -> None:
        """Where `point` may land, with `pad` metres to spare on either side.

        With `lead`, a level direction, `x` is for when that points left on screen, and is mirrored when it points
        right. `span` is the picture's height in metres, at the point's depth.
        """
        self._marks.append(_pack_mark(self.owner, weight, *point, *x, *y, pad, *lead, *span))

    def sight(self, weight: float, head: Vec, subject: int, lowest_z: float, points_shown: Range) -> None:
        self._sights.append(_pack_sight(self.owner, weight, *head, subject, lowest_z, *points_shown))

    def tables(self) -> tuple[Table, Table, Table, Table]:
        read, join = np.frombuffer, b"".join
        shells, sectors = read(join(self._shells), SHELL), read(join(self._sectors), SECTOR)
        return shells, sectors, read(join(self._marks), MARK), read(join(self._sights), SIGHT)

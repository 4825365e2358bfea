"""What a cut costs beyond its price: the editing rules, and sameness."""

from typing import NamedTuple

from dollygrip.directing.editing.cutting import BROKEN
from dollygrip.framing.body import CHEST, body_point
from dollygrip.framing.rules import crosses_line, is_jump_cut
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import row, sub
from dollygrip.model.arrays import Floats, Ints, Vec


class Ends(NamedTuple):
    """The cameras on one side of a cut."""

    eyes: Floats
    half_heights: Floats
    casts: Ints
    """A bit for each subject that a camera is of."""


@kernel
def price_cuts(bodies: Floats, forwards: Floats, before: Ends, after: Ends, sameness: float, costs: Floats) -> None:
    """`bodies` and `forwards` are those of the frames on either side. A cut to the same subjects costs `sameness`."""
    for old in range(len(before.eyes)):
        for new in range(len(after.eyes)):
            eyes, cast = (row(before.eyes, old), row(after.eyes, new)), before.casts[old] | after.casts[new]
            zoom, broken = before.half_heights[old] / after.half_heights[new], False
            for frame in range(len(bodies)):
                broken = broken or _breaks_a_rule(bodies[frame], forwards[frame], eyes, zoom, cast)
            costs[old, new] = BROKEN * broken + sameness * (before.casts[old] == after.casts[new])


@kernel
def _breaks_a_rule(bodies: Floats, forwards: Floats, eyes: tuple[Vec, Vec], zoom: float, cast: int) -> bool:
    """The line of interest joins any two subjects of the two shots. One alone has the way that it faces."""
    for subject in range(len(bodies)):
        if (cast >> subject) & 1:
            here = body_point(bodies, subject, CHEST)
            if is_jump_cut(eyes[0], eyes[1], here, zoom):
                return True
            if cast == 1 << subject and crosses_line(eyes[0], eyes[1], here, row(forwards, subject)):
                return True
            for other in range(len(bodies)):
                joined = other != subject and ((cast >> other) & 1 or len(bodies) == 2)
                if joined and crosses_line(eyes[0], eyes[1], here, sub(row(bodies, other), here)):
                    return True
    return False

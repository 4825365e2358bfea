"""What a cut costs beyond its price: the editing rules, and sameness.

The editor has many cuts to choose from, so it keeps every line that the live director might choose between: the one
that joins the foremost subjects, however far apart, and the way that one faces who leads both shots.
"""

from typing import NamedTuple

from dollygrip.directing.editing.cutting import BROKEN
from dollygrip.framing.body import CHEST, body_point
from dollygrip.framing.rules import crosses_line, is_jump_cut
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, row, sub
from dollygrip.model.arrays import Floats, Ints, Vec


class Ends(NamedTuple):
    """The cameras on one side of a cut."""

    eyes: Floats
    half_heights: Floats
    casts: Ints
    """A bit for each subject that a camera is of."""
    leads: Ints
    """(cameras, 2): its foremost subject, and the next or else the same again."""


@kernel
def price_cuts(bodies: Floats, forwards: Floats, before: Ends, after: Ends, sameness: float, costs: Floats) -> None:
    """`bodies` and `forwards` are those of the frames on either side. A cut to the same subjects costs `sameness`."""
    for old in range(len(before.eyes)):
        for new in range(len(after.eyes)):
            eyes, cast = (row(before.eyes, old), row(after.eyes, new)), before.casts[old] | after.casts[new]
            zoom, broken = before.half_heights[old] / after.half_heights[new], False
            lead, next_lead = before.leads[old, 0], after.leads[new, 0]
            partner = _partner(len(bodies[0]), lead, (next_lead, before.leads[old, 1], after.leads[new, 1]))
            for frame in range(len(bodies)):
                here = row(bodies[frame], lead)
                facing = row(forwards[frame], lead) if lead == next_lead else ZERO
                for line in (sub(row(bodies[frame], partner), here), facing):
                    broken = broken or crosses_line(eyes[0], eyes[1], here, line)
                broken = broken or _jumps(bodies[frame], eyes, zoom, cast)
            costs[old, new] = BROKEN * broken + sameness * (before.casts[old] == after.casts[new])


@kernel
def _partner(subjects: int, lead: int, others: tuple[int, int, int]) -> int:
    """The other end of the line from the foremost subject. In a cast of two it holds even while one is off screen."""
    for other in others:
        if other != lead:
            return other
    return 1 - lead if subjects == 2 else lead


@kernel
def _jumps(bodies: Floats, eyes: tuple[Vec, Vec], zoom: float, cast: int) -> bool:
    jumps = False
    for subject in range(len(bodies)):
        if (cast >> subject) & 1:
            jumps = jumps or is_jump_cut(eyes[0], eyes[1], body_point(bodies, subject, CHEST), zoom)
    return jumps

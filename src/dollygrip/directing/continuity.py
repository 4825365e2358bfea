"""Which subjects and which line the editing rules apply to, at a cut between two shots."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dollygrip.framing.body import CHEST, HEAD
from dollygrip.framing.projection import as_view, in_frame
from dollygrip.framing.rules import crosses_line, is_jump_cut
from dollygrip.framing.terms import CUT, Table
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.model.subject import Subject

TOGETHER_HEIGHTS = 8.0
"""Two subjects who are nearer than this (14 m for people), and see each other, have a line between them."""


def line_of_interest(
    solids: Solids, subjects: Mapping[str, Subject], before: Sequence[str], after: Sequence[str]
) -> tuple[Vec, Vec] | None:
    """A point and a direction, for a cut between shots of those subjects.

    The line joins the two foremost subjects, if they are together. Failing that, it is the way that a subject faces who
    is foremost in both shots.
    """
    names = [name for name in dict.fromkeys([*before[:1], *after[:1], *before, *after]) if name in subjects]
    if not before or not after or not names:
        return None
    first = subjects[names[0]]
    if names[1:]:
        head, other = point_of(first, HEAD), point_of(subjects[names[1]], HEAD)
        if math.dist(head, other) < TOGETHER_HEIGHTS * first.height and not blocked(solids, head, other):
            return head, (other[0] - head[0], other[1] - head[1], 0.0)
    if before[0] == after[0] and first.forward is not None:
        return point_of(first, HEAD), tuple(first.forward.tolist())
    return None


def cut_rules(
    solids: Solids, subjects: Mapping[str, Subject], before: Camera, after: Sequence[str], pair: Sequence[str] = ()
) -> Table:
    """What a cut from `before` to a shot of the subjects `after` must respect, as rows of `terms.CUT`.

    The line between a `pair` who are talking holds even between two shots of one of them.
    """
    view, chests = as_view(before), {name: point_of(subjects[name], CHEST) for name in after}
    rules = [(chest, ZERO) for name, chest in chests.items() if name in before.subjects or in_frame(view, chest)]
    lines = (line_of_interest(solids, subjects, *names) for names in ((before.subjects, after), (pair[:1], pair[1:])))
    rules += filter(None, lines)
    return np.array([(view.eye, view.half_height, *rule) for rule in rules], CUT)


def keeps_rules(rules: Table, after: Camera) -> bool:
    view = as_view(after)
    for eye, half_height, *rule in rules.tolist():
        before, point, line = (tuple(each.tolist()) for each in (eye, *rule))
        if crosses_line(before, view.eye, point, line):
            return False
        if line == ZERO and is_jump_cut(before, view.eye, point, half_height / view.half_height):
            return False
    return True


def point_of(subject: Subject, share: float) -> Vec:
    x, y, z = subject.position.tolist()
    return x, y, z + share * subject.height

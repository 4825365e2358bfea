"""The set-ups worth trying at one moment, from who stands near whom and how they move."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import cast

from dollygrip.directing.idioms import chase, dialogue, group
from dollygrip.directing.setups import Setup
from dollygrip.framing.composition import LeadRoom, Side, Size
from dollygrip.framing.constraints import Constraint, Vantage
from dollygrip.model.arrays import Floats
from dollygrip.model.subject import Subject

TOGETHER, TALKING = 5.0, 2.2
"""Subjects this many heights apart may share a shot; this many, and standing, they are taken to be talking."""

STROLL = 0.5
"""Heights a second. Anyone slower is standing, and can be held in a tight shot."""

ALONE = 0.9
"""The preference for a plain shot of one subject, beside those of an idiom."""

ESTABLISHED = 0.7
"""The preference for the two-shot of a dialogue, which opens it and then gives way to the faces."""

STANDING_ANGLE_DEG, MOVING_ANGLE_DEG = 35.0, 55.0


def setups_for(subjects: Mapping[str, Subject], velocities: Mapping[str, Floats]) -> Iterator[Setup]:
    """Set-ups with constraints, from both sides of the line of interest, so that the edit can keep to either."""
    standing = {name: math.hypot(*velocities[name]) < STROLL * each.height for name, each in subjects.items()}
    parties = set()
    for name, each in subjects.items():
        size, angle = ("medium", STANDING_ANGLE_DEG) if standing[name] else ("full", MOVING_ANGLE_DEG)
        for bearing in (angle, -angle):
            wishes = [Size(name, size), Vantage(name, bearing), LeadRoom(name, 0.6)]
            yield Setup("single", wishes, preference=ALONE)
        near = sorted(
            (other for other in subjects if _apart(each, subjects[other]) < TOGETHER and other != name),
            key=lambda other: _apart(each, subjects[other]),
        )
        if near:
            parties |= {frozenset((name, near[0])), frozenset((name, *near))}

    for party in sorted([name for name in subjects if name in members] for members in parties):
        first, second = party[:2]
        if party[2:]:
            yield from _either_side(group(*party), party)
        elif standing[first] and standing[second] and _apart(subjects[first], subjects[second]) < TALKING:
            for setup in _either_side(dialogue(first, second), party):
                yield replace(setup, preference=ESTABLISHED if setup.opens else 1.0)
        else:
            yield from _either_side(group(*party), party)
            if not (standing[first] or standing[second]) and velocities[first] @ velocities[second] > 0:
                leads = (subjects[second].position - subjects[first].position) @ velocities[first] > 0
                yield from _framed(chase(first, second) if leads else chase(second, first))


def _apart(one: Subject, other: Subject) -> float:
    return math.dist(one.position, other.position) / one.height


def _framed(setups: Sequence[Setup]) -> list[Setup]:
    return [each for each in setups if not isinstance(each.shot, str)]


def _either_side(setups: Sequence[Setup], party: Sequence[str]) -> Iterator[Setup]:
    for setup in _framed(setups):
        lead = setup.subjects[0]
        other = next(name for name in party if name != lead)
        for side in ("left", "right"):
            yield replace(setup, shot=[*constraints_in(setup), Side(lead, other, side, relax=False)])


def constraints_in(setup: Setup) -> Sequence[Constraint]:
    return cast(Sequence[Constraint], setup.shot)

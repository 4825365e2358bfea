"""The shots worth trying at one moment, given who stands near whom."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from dollygrip.framing.composition import LeadRoom, OverShoulder, Side, Size
from dollygrip.framing.constraints import Constraint, Include, Vantage
from dollygrip.model.subject import Subject

TOGETHER, TALKING = 5.0, 2.2
"""Subjects this many heights apart share a shot; this many, and standing, they get shots over each other's shoulder."""

STROLL = 0.5
"""Heights a second. Anyone faster is not held in a tight shot."""


class SetUp(NamedTuple):
    label: str
    subjects: tuple[str, ...]
    constraints: list[Constraint]
    merit: float = 1.0
    """How much it is preferred, all else being equal."""


def set_ups(subjects: Mapping[str, Subject], speeds: Mapping[str, float]) -> Iterator[SetUp]:
    """Each comes from both sides of the line of interest, so that the edit can keep to either."""
    still = {name: speeds[name] < STROLL * each.height for name, each in subjects.items()}
    pairs = set()
    for name, each in subjects.items():
        gaps = {other: math.dist(each.position, subjects[other].position) / each.height for other in subjects}
        near = sorted((other for other in gaps if other != name and gaps[other] < TOGETHER), key=gaps.__getitem__)
        size = "medium" if still[name] else "full"
        for side, sign in (("left", 1.0), ("right", -1.0)):
            angle = Vantage(name, sign * (35.0 if still[name] else 55.0))
            yield SetUp(f"{size} shot of {name}", (name,), [Size(name, size), angle, LeadRoom(name, 0.6)], 0.95)
            if near and gaps[near[0]] < TALKING and still[name] and still[near[0]]:
                wishes = [OverShoulder(name, near[0], relax=False), Side(name, near[0], side), Size(name, "medium")]
                yield SetUp(f"{name} over the shoulder of {near[0]}", (name,), wishes)
        if near:
            pairs |= {frozenset((name, near[0])), frozenset((name, *near))}
    for group in sorted(tuple(name for name in subjects if name in members) for members in pairs):
        label = f"two-shot of {group[0]} and {group[1]}" if len(group) == 2 else f"group shot of {', '.join(group)}"
        for side in ("left", "right"):
            yield SetUp(label, group, [*map(Include, group), Side(group[0], group[1], side, relax=False)])

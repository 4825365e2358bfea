"""The shot list: who matters when, and which shots the user wants."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from dollygrip.framing.constraints import Constraint
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput, suggestion


@dataclass(frozen=True)
class Cue:
    """A stretch of the take, and the `subjects` that matter in it.

    With `constraints`, it is one shot that meets them. Without, the editor chooses its shots of those subjects.
    """

    start_s: float
    end_s: float
    subjects: Sequence[str] = ()
    constraints: Sequence[Constraint] = ()
    label: str = ""
    """What to call a shot that is asked for, on the contact sheet."""

    def __post_init__(self) -> None:
        if not -math.inf < self.start_s < self.end_s:
            raise BadInput(f"a cue must end after it starts, not run from {self.start_s} s to {self.end_s} s")
        named = [self.subjects] if isinstance(self.subjects, str) else self.subjects
        subjects = tuple(dict.fromkeys([*named, *(each.subject for each in self.constraints)]))
        if not subjects:
            raise BadInput(f"{self} names no subject")
        object.__setattr__(self, "subjects", subjects)

    def __str__(self) -> str:
        return f"the cue from {self.start_s:g} s to {self.end_s:g} s"


def checked_cues(cues: Iterable[Cue], names: Collection[str], times: Floats) -> list[Cue]:
    """The cues in order of time. Each is within the take and about its subjects, and no two shots overlap."""
    listed = list(cues)
    for cue in listed:
        if not isinstance(cue, Cue):
            raise BadInput(f"cues must each be a Cue, not {type(cue).__name__}")
        for name in cue.subjects:
            if name not in names:
                raise BadInput(f'{cue} is of "{name}", which is no subject; {suggestion(name, names)}')
        if cue.start_s >= times[-1] or cue.end_s <= times[0]:
            raise BadInput(f"{cue} is outside the take, which runs from {times[0]:g} s to {times[-1]:g} s")
    listed.sort(key=lambda cue: cue.start_s)
    for first, second in itertools.pairwise(cue for cue in listed if cue.constraints):
        if second.start_s < first.end_s:
            raise BadInput(f"{first} and {second} each ask for a shot, so they must not overlap")
    return listed

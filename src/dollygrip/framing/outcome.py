"""What the solver gives back: the shots, what had to give, and why."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass

from dollygrip.framing.constraints import Constraint
from dollygrip.framing.problem import Problem
from dollygrip.framing.relaxing import conflict, incompatible_pairs
from dollygrip.model.camera import Camera
from dollygrip.model.errors import DollygripError


class NoShot(DollygripError):
    """No camera meets constraints that may not be relaxed."""

    def __init__(self, constraints: Iterable[Constraint] = ()) -> None:
        self.constraints = tuple(constraints)
        """Those in conflict. Without any one of them, the rest can be met."""
        advice = "widen a range, allow one to relax, or move a subject"
        super().__init__(f"no camera that is clear of the level has {in_words(self.constraints)}; {advice}")


@dataclass(frozen=True, slots=True)
class Shot:
    camera: Camera
    subjects: tuple[str, ...]
    """Those that it shows, the most strongly wanted first."""
    met: tuple[Constraint, ...]


class Framing:
    """One shot, or several if the request was split. The reasons are worked out when they are first read."""

    def __init__(self, problem: Problem, shots: list[Shot], sets: list[int]) -> None:
        self.shots = shots
        self.problem, self._sets = problem, sets
        self._met = functools.reduce(int.__or__, sets)

    @property
    def camera(self) -> Camera:
        """That of the first shot, which holds the strongest constraint."""
        return self.shots[0].camera

    @property
    def met(self) -> tuple[Constraint, ...]:
        return self.problem.listed(self._met)

    @property
    def relaxed(self) -> tuple[Constraint, ...]:
        return self.problem.listed(self.problem.everything & ~self._met)

    @functools.cached_property
    def why_relaxed(self) -> dict[Constraint, tuple[Constraint, ...]]:
        """For each relaxed constraint, those it gave way to. With none, the level or the lens alone rules it out."""
        problem, reasons = self.problem, {}
        for member, each in zip(problem.members(problem.everything & ~self._met), self.relaxed, strict=True):
            held = next((held for held in self._sets if held & problem.about[each.subject]), self._sets[0])
            found = conflict(problem, held | problem.with_basics(member), member)
            reasons[each] = problem.listed(found & ~member)
        return reasons

    @functools.cached_property
    def why_split(self) -> dict[tuple[int, int], tuple[Constraint, ...]]:
        """For each two shots, by their places in `shots`, constraints of theirs that no one camera meets."""
        problem, required = self.problem, [held & self.problem.required for held in self._sets]
        pairs = ((first, second) for second in range(len(required)) for first in range(second))
        return {(a, b): problem.listed(conflict(problem, required[a] | required[b])) for a, b in pairs}

    @functools.cached_property
    def incompatible_pairs(self) -> list[tuple[Constraint, ...]]:
        """Every two constraints that can each be met, but not together."""
        return [self.problem.listed(pair) for pair in incompatible_pairs(self.problem)]

    def __str__(self) -> str:
        lines = []
        for number, shot in enumerate(self.shots, 1):
            lines += [f"Shot {number}, of {in_words(shot.subjects)}", *(f"  met: {each}" for each in shot.met)]
        for each, others in self.why_relaxed.items():
            cause = f"it conflicts with {in_words(others)}" if others else "no camera with this lens can do it here"
            lines.append(f"Relaxed: {each}, because {cause}")
        for (first, second), causes in self.why_split.items():
            lines.append(f"Split: shots {first + 1} and {second + 1}, because no one camera has {in_words(causes)}")
        return "\n".join(lines)


def in_words(items: Iterable[object]) -> str:
    *others, last = [str(each) for each in items] or ["nothing"]
    return f"{', '.join(others)} and {last}" if others else last

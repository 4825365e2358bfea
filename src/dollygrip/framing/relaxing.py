"""What to do when no one camera meets everything: find the conflicts, relax, and split (Bares, steps 4 to 6)."""

import itertools

from dollygrip.framing.problem import THOROUGH, Problem

MOST_REGROUPINGS = 200
"""Groupings tried in the search for fewer shots. That is all of them for five subjects."""


def incompatible_pairs(problem: Problem) -> list[int]:
    """Step 4: the edges of the graph, between constraints that each have a camera, but none in common."""
    alone = [each for each in problem.members(problem.everything) if _possible(problem, each)]
    return [a | b for a, b in itertools.combinations(alone, 2) if not _possible(problem, a | b)]


def conflict(problem: Problem, chosen: int, keep: int = 0) -> int:
    """A part of an impossible set, with `keep` in it, that is impossible too and has nothing to spare.

    Constraints can agree in pairs and still have no common point, so it may be larger than an edge of the graph.
    """
    for member in reversed(problem.members(chosen & ~keep)):
        rest = chosen & ~member
        if rest and not _possible(problem, rest):
            chosen = rest
    return chosen


def relaxed(problem: Problem, held: int, optional: int) -> int:
    """Step 5: `held` with as much of `optional` as can be. No constraint gives way for the sake of weaker ones."""
    if optional and problem.is_possible(whole := problem.with_basics(held | optional), like=held):
        return whole
    for member in problem.members(optional):
        if problem.is_possible(more := problem.with_basics(held | member), like=held):
            held = more
    return held


def bundles(problem: Problem) -> tuple[list[int], int]:
    """The required constraints, in sets that each have a camera: one set for each subject, unless its own conflict.

    Also gives a constraint that no camera meets even in a shot of its own, or 0.
    """
    found: list[int] = []
    for name, about in problem.about.items():
        left, basics = about & problem.required, problem.basics[name]
        while left:
            bundle = left | basics
            if not (problem.is_possible(bundle) or problem.is_possible(bundle, THOROUGH)):
                first = problem.members(left & ~basics or left)[0]
                if not problem.is_possible(basics | first, THOROUGH):
                    return found, first
                bundle = relaxed(problem, basics | first, left)
            found.append(bundle)
            left &= ~bundle
    return found, 0


def fewest_shots(problem: Problem, sets: list[int]) -> list[int]:
    """Step 6: the sets, merged into as few as will do. It colours the graph of conflicts by branch and bound."""
    best, tries = sets, 0
    pending: list[tuple[list[int], int, int]] = [([], 0, 0)]
    while pending and tries < MOST_REGROUPINGS + len(sets) ** 2:
        shots, placed, first_choice = pending.pop()
        if len(shots) >= len(best):
            continue
        if placed == len(sets):
            best = shots
            continue
        for choice in range(first_choice, len(shots)):
            tries += 1
            merged = shots[choice] | sets[placed]
            if problem.is_possible(merged, like=shots[choice]):
                pending.append((shots, placed, choice + 1))
                pending.append(([*shots[:choice], merged, *shots[choice + 1 :]], placed + 1, 0))
                break
        else:
            pending.append(([*shots, sets[placed]], placed + 1, 0))
    return best


def _possible(problem: Problem, chosen: int) -> bool:
    """With only the inclusion that a constraint cannot do without, so that occlusion is blamed only where it counts."""
    return problem.is_possible(chosen | problem.with_basics(chosen) & problem.inclusions, THOROUGH)

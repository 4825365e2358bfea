"""Finds the camera for a shot described in film terms, or says what had to give (Bares, figure 3)."""

from collections.abc import Iterable, Mapping

import numpy as np

from dollygrip.framing.constraints import Constraint
from dollygrip.framing.outcome import Framing, NoShot, Shot
from dollygrip.framing.problem import FEW, THOROUGH, Problem
from dollygrip.framing.relaxing import bundles, conflict, fewest_shots, relaxed
from dollygrip.framing.terms import CUT, NOWHERE
from dollygrip.geometry.vectors import ZERO
from dollygrip.geometry.world import World
from dollygrip.model.arrays import as_vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.subject import HUMAN_HEIGHT, Subject

MOST_EFFORT = 1000.0

_USUAL_LENS = Lens()


def frame(
    world: World,
    subjects: Mapping[str, Subject],
    constraints: Iterable[Constraint] = (),
    *,
    lens: Lens | None = None,
    zoom: bool | None = None,
    camera_radius: float | None = None,
    split: bool = True,
    near: Camera | None = None,
    effort: float = 1.0,
) -> Framing:
    """The fewest shots that meet every required constraint, with as many of the others as can be.

    Each subject that a constraint names is included and unhidden, unless another says otherwise; with no constraints,
    all are. The rest only stand in the way. `zoom` lets shot sizes choose the field of view, and is on unless `lens` is
    given. The camera stays where `near` is unless a move is plainly worth it. `effort` multiplies the work done.

    Raises NoShot, which names the constraints in conflict.
    """
    if not isinstance(world, World):
        raise BadInput(f"frame needs a World, such as scene.world, not {type(world).__name__}")
    for name, each in subjects.items():
        if not isinstance(each, Subject):
            raise BadInput(f'subject "{name}" must be a Subject, not {type(each).__name__}')
    if positive("effort", effort) > MOST_EFFORT:
        raise BadInput(f"effort must be at most {MOST_EFFORT:g}, not {effort:g}")
    if camera_radius is None:
        camera_radius = CAMERA_RADIUS * min([each.height for each in subjects.values()], default=1.0) / HUMAN_HEIGHT
    problem = Problem(
        world.snapshot()
        if len(world.solids) > 1
        else world,  # The reasons are worked out later, when doors may have moved.
        subjects,
        constraints,
        lens or _USUAL_LENS,
        positive("camera_radius", camera_radius),
        zooms=lens is None if zoom is None else zoom,
        effort=effort,
        stay=NOWHERE if near is None else as_vec("the position of near", near.position),
    )
    sets = solve(problem, split)
    return Framing(problem, [shot_of(problem, held) for held in sets], sets)


def views(framing: Framing, count: int) -> list[Shot]:
    """Up to `count` ways to take the first shot, best first, that meet what it meets and differ plainly.

    Any two are 30 degrees apart round the first subject, or show it at very different sizes.
    """
    problem, found = framing.problem.thorough(), [framing.shots[0]]
    held, centre = problem.set_of(found[0].met), problem.cast[found[0].subjects[0]].centre
    while len(found) < count:
        problem.cut_from(
            np.array([(shot.camera.position, shot.camera.lens.half_height, centre, ZERO) for shot in found], CUT)
        )
        if not problem.is_possible(held, THOROUGH):
            break
        found.append(shot_of(problem, held))
    return found[: max(count, 0)]


def solve(problem: Problem, split: bool) -> list[int]:
    """The set of constraints that each shot meets."""
    required = problem.with_basics(problem.required)
    if not required or problem.is_possible(required, THOROUGH):
        if problem.is_possible(problem.everything, THOROUGH, like=required):
            return [problem.everything]
        sets = [required]
    elif len(problem.about) < FEW and problem.is_possible(problem.everything, THOROUGH):
        # More constraints leave less to search, so this can find a camera that the search for fewer missed.
        return [problem.everything]
    elif split:
        alone, hopeless = bundles(problem)
        if hopeless:
            raise NoShot(problem.listed(conflict(problem, problem.with_basics(hopeless))))
        sets = fewest_shots(problem, alone)
    else:
        raise NoShot(problem.listed(conflict(problem, required)))
    # A wish about a subject goes to the first shot of it that can meet it. One about a subject of no shot goes to any.
    left, unplaced = problem.everything & ~required, problem.everything & ~problem.on_subjects_of(required)
    for index, held in enumerate(sets):
        sets[index] = relaxed(problem, held, left & (problem.on_subjects_of(held) | unplaced))
        left &= ~sets[index]
    if not sets[0]:
        raise NoShot(problem.listed(conflict(problem, problem.with_basics(problem.members(left)[0]))))
    return sets


def shot_of(problem: Problem, held: int) -> Shot:
    """The best camera for a set that has one. What was relaxed still draws it."""
    met = problem.listed(held)
    names = tuple(dict.fromkeys([each.subject for each in met]))
    return Shot(problem.best_camera(held, problem.on_subjects_of(held) & ~problem.required, names), names, met)

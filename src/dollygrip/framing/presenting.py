"""Shows the shots of a split request in turn or at once (Bares, step 7)."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dollygrip.framing.body import CHEST
from dollygrip.framing.constraints import Constraint, Include, Vantage
from dollygrip.framing.insets import Box, free_slot, most_insets, subject_boxes
from dollygrip.framing.outcome import Framing, Shot
from dollygrip.framing.problem import THOROUGH, Problem
from dollygrip.framing.projection import as_view, points_shown
from dollygrip.framing.rules import MIN_SHOT_S, is_jump_cut
from dollygrip.framing.solver import shot_of
from dollygrip.model.arrays import positive
from dollygrip.model.camera import Camera
from dollygrip.model.layout import Layout, Viewport
from dollygrip.model.track import Track, frame_times

FROM_ABOVE_DEG = (-5.0, 35.0, 88.0)


def present(framing: Framing, information: str = "low") -> list[Layout]:
    """The screens to show, one after another. A single shot is one screen.

    Several open with an overview of all their subjects, if there is one. At "low" each shot then has a screen of its
    own. At "medium" they take turns as an inset, and at "high" up to three are insets at once. A shot that repeats
    another view is left out, and one for which there is no room as an inset gets a screen of its own.
    """
    most, problem = most_insets(information), framing.problem
    opening = overview(framing) if framing.shots[1:] else None
    shots: list[Shot] = []
    for shot in [opening, *framing.shots] if opening else framing.shots:
        if not any(_repeats(problem, shot, other) for other in shots):
            shots.append(shot)
    main, *others = (shot.camera for shot in shots)
    covered = subject_boxes(as_view(main), problem.stage.bodies)
    if not most or not free_slot(covered, ()):
        return [Layout(shot.camera) for shot in shots]
    pages: list[dict[Box, Viewport]] = [{}]
    for camera in others:
        if len(pages[-1]) == most or not free_slot(covered, pages[-1]):
            pages.append({})
        if slot := free_slot(covered, pages[-1]):
            pages[-1][slot] = Viewport(camera, *slot)
    return [Layout(main, tuple(page.values())) for page in pages]


def shown_in_turn(screens: Sequence[Layout]) -> list[Camera]:
    """Every camera of the screens, once."""
    return list(
        dict.fromkeys(each for screen in screens for each in (screen.main, *(one.camera for one in screen.insets)))
    )


def screens_track(cameras: Sequence[Camera], start_s: float, fps: float) -> Track:
    """The cameras one after another, each held for the shortest shot that the editing rules allow."""
    count = math.ceil(MIN_SHOT_S * positive("fps", fps))
    times = frame_times(start_s, start_s + (count * len(cameras) - 1) / fps, fps)
    numbered = [replace(camera, shot=number) for number, camera in enumerate(cameras)]
    return Track.from_cameras(times, (camera for camera in numbered for _ in range(count)))


def overview_of(names: Sequence[str]) -> list[Constraint]:
    """All that is left of a request when everything is relaxed but seeing everyone: a view from above if need be."""
    around = -180.0, 30.0, 180.0
    return [*(Include(name, 1.0) for name in names), Vantage(names[0], around, FROM_ABOVE_DEG, strength=0.6)]


def overview(framing: Framing) -> Shot | None:
    """One shot of every subject, if there are several and the level allows it."""
    first, names = framing.problem, list(dict.fromkeys(name for shot in framing.shots for name in shot.subjects))
    if not names[1:]:
        return None
    wanted = overview_of(names)
    problem = Problem(first.world, first.subjects, wanted, first.lens, first.camera_radius, effort=first.effort)
    return shot_of(problem, problem.everything) if problem.is_possible(problem.everything, THOROUGH) else None


def _repeats(problem: Problem, shot: Shot, other: Shot) -> bool:
    """Whether `other` shows every subject of `shot` as fully, from much the same angle and at much the same size."""
    view, earlier, stage = as_view(shot.camera), as_view(other.camera), problem.stage
    for actor in (problem.cast[name] for name in shot.subjects):
        now, before = (points_shown(stage.solids, stage.bodies, actor.index, each) for each in (view, earlier))
        if before < now or not is_jump_cut(
            earlier.eye, view.eye, actor.point(CHEST), earlier.half_height / view.half_height
        ):
            return False
    return True

"""From a level and two points, given or drawn by a seed, to the files of a move between them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dollygrip.jobs.steps.level import Level, point
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import USUAL_FPS, Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.jobs.steps.subjects import Subjects
from dollygrip.model.errors import BadInput, NoRoute, as_typed

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.arrays import Floats
    from dollygrip.model.axes import Axes
    from dollygrip.model.lens import Lens
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track
    from dollygrip.planning.route import Route
    from dollygrip.roadmap.roadmap import Roadmap

RANDOM = "random"


@dataclass
class Transition:
    start: str | None = None
    end: str | None = None
    focus: list[str] | None = None
    via: list[str] | None = None
    apart: str | None = None
    seconds: float | None = None
    fps: float | None = None
    overview: Path | None = None

    def __post_init__(self) -> None:
        check_overview(self.overview)
        self.span()

    @property
    def is_random(self) -> bool:
        return self.start is None or self.end is None or RANDOM in (self.focus or ())

    def span(self) -> tuple[float, float] | None:
        """The least and the most metres between random ends."""
        if self.apart is None:
            return None
        try:
            least, most = map(float, [*self.apart.split("..", 1), "inf"][:2])
        except ValueError:
            least = most = math.nan
        if not 0 <= least < most:
            raise BadInput(f'--apart must be like 5 (or more) or 5..20, in metres, not "{self.apart}"')
        return least, most

    def points(self, axes: "Axes") -> "tuple[list[Any], list[Floats], list[Floats]]":
        """The ends, foci and waypoints in Z-up metres. An end that is not given is None."""
        ends = {"--from": self.start, "--to": self.end}
        return (
            [None if text is None else point(option, text, axes) for option, text in ends.items()],
            [point("--focus", each, axes) for each in self.focus or () if each != RANDOM],
            [point("--via", each, axes) for each in self.via or ()],
        )


def make_transition(
    level: Level, subjects: Subjects, move: Transition, camera: Optics, outputs: Outputs, seed: int
) -> Made:
    scene, motions = subjects.load(level)
    camera.default_to(scene)
    outputs.check([*scene.files, *subjects.files], [move.overview], camera.pixels)
    move.points(scene.axes)
    roadmap = level.roadmap(scene, camera.radius(motions))
    try:
        tries = _drawn(move, roadmap, scene.axes, seed) if move.is_random else iter([move])
        flown, route, track = _first_flown(tries, roadmap, scene, motions, camera.lens())
    except NoRoute as error:
        raise BadInput(f"{level.path}: {error.describe(scene.axes.to_file)}") from error
    if move.is_random:
        foci = "".join(f" --focus {each}" for each in flown.focus or ())
        level.voice.say(f"drew --from {flown.start} --to {flown.end}{foci}")
    seen = float(route.seen().mean()) if len(route.foci) else None
    view = "" if seen is None else f", focus in view for {seen:.0%} of it"
    level.voice.say(f"route: {route.length:.1f} m in {track.times[-1] - track.times[0]:.1f} s{view}")
    outputs.write(track, scene, motions, camera.pixels)
    if move.overview:
        _draw_overview(move.overview, flown, route, roadmap, scene, motions)
        level.voice.say(f"wrote {move.overview}")
    details = {"from": flown.start, "to": flown.end, "focus": flown.focus or []}
    return Made(roadmap, track, motions, details | {"length_m": route.length, "focus_seen": seen})


def _drawn(move: Transition, roadmap: "Roadmap", axes: "Axes", seed: int) -> Iterator[Transition]:
    """Each is as a user would type it, to about a millimetre, so that typing it gives the same move."""
    from dollygrip.planning.random_ends import random_ends

    places = 3 + math.ceil(math.log10(axes.scale / (5 * roadmap.camera_radius)))

    def typed(place: "Floats") -> str:
        return as_typed(axes.to_file(place), places)

    start, end = move.points(axes)[0]
    for ends in random_ends(roadmap, seed, start, end, move.span()):
        focus = [typed(ends.focus) if each == RANDOM else each for each in move.focus or ()]
        yield replace(move, start=move.start or typed(ends.start), end=move.end or typed(ends.end), focus=focus)


def _first_flown(
    moves: Iterator[Transition], roadmap: "Roadmap", scene: "Scene", motions: "Mapping[str, Motion]", lens: "Lens"
) -> "tuple[Transition, Route, Track]":
    from dollygrip.planning.transition import plan

    refusals = []
    for move in moves:
        ends, points, waypoints = move.points(scene.axes)
        foci: list[Any] = [*points, *motions.values()]
        try:
            route = plan(roadmap, *ends, focus=foci or None, waypoints=waypoints)
            return move, route, route.track(fps=move.fps or scene.fps or USUAL_FPS, lens=lens, seconds=move.seconds)
        except NoRoute as error:
            refusals.append(error)
    raise refusals[0]


def _draw_overview(
    path: Path, move: Transition, route: "Route", roadmap: "Roadmap", scene: "Scene", motions: "Mapping[str, Motion]"
) -> None:
    import dollygrip as dg

    _, points, waypoints = move.points(scene.axes)
    walks, seen, shortest = {name: motion.positions for name, motion in motions.items()}, None, None
    if len(route.foci):
        seen, shortest = route.seen(), dg.plan(roadmap, route.points[0], route.points[-1], waypoints=waypoints).points
    dg.save_overview(path, scene, route.points, seen, shortest=shortest, foci=points, subjects=walks)

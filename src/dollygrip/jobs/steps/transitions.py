"""From a level and two points to the files of a move between them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dollygrip.jobs.steps.level import Level, point
from dollygrip.jobs.steps.made import Made
from dollygrip.jobs.steps.optics import USUAL_FPS, Optics
from dollygrip.jobs.steps.outputs import Outputs, check_overview
from dollygrip.jobs.steps.subjects import Subjects
from dollygrip.model.errors import BadInput, NoRoute


@dataclass
class Transition:
    start: str
    end: str
    focus: list[str] | None = None
    via: list[str] | None = None
    seconds: float | None = None
    fps: float | None = None
    overview: Path | None = None

    def __post_init__(self) -> None:
        check_overview(self.overview)


def make_transition(level: Level, subjects: Subjects, move: Transition, camera: Optics, outputs: Outputs) -> Made:
    import dollygrip as dg

    overview = move.overview
    scene, motions = subjects.load(level)
    camera.default_to(scene)
    outputs.check([*scene.files, *subjects.files], [overview], camera.pixels)
    ends = point("--from", move.start, scene.axes), point("--to", move.end, scene.axes)
    points = [point("--focus", each, scene.axes) for each in move.focus or ()]
    foci: list[Any] = [*points, *motions.values()]
    waypoints = [point("--via", each, scene.axes) for each in move.via or ()]
    roadmap = level.roadmap(scene, camera.radius(motions))
    try:
        route = dg.plan(roadmap, *ends, focus=foci or None, waypoints=waypoints)
        track = route.track(fps=move.fps or scene.fps or USUAL_FPS, lens=camera.lens(), seconds=move.seconds)
    except NoRoute as error:
        raise BadInput(f"{level.path}: {error.describe(scene.axes.to_file)}") from error
    seen = f", focus in view for {route.seen().mean():.0%} of it" if foci else ""
    level.voice.say(f"route: {route.length:.1f} m in {track.times[-1] - track.times[0]:.1f} s{seen}")
    outputs.write(track, scene, motions, camera.pixels)
    if overview:
        from dollygrip.render.overview import save_overview

        walks = {name: motion.positions for name, motion in motions.items()}
        shortest = dg.plan(roadmap, *ends, waypoints=waypoints).points if foci else None
        save_overview(
            overview,
            scene,
            route.points,
            route.seen() if foci else None,
            shortest=shortest,
            foci=points,
            subjects=walks,
        )
        level.voice.say(f"wrote {overview}")
    return Made(roadmap, track, motions)

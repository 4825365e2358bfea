"""`dollygrip plan`"""

from typing import Annotated, Any

from typer import Option

from dollygrip.cli.console import say
from dollygrip.cli.options import USUAL_FPS, CameraOptions, LevelFps, LevelOptions, point
from dollygrip.cli.outputs import OutputOptions, Overview, check_overview
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.model.errors import BadInput, NoRoute


def plan(
    start: Annotated[str, Option("--from", metavar="X,Y,Z", help="Where the camera starts.")],
    end: Annotated[str, Option("--to", metavar="X,Y,Z", help="Where it ends.")],
    level: LevelOptions,
    subjects: SubjectOptions,
    camera: CameraOptions,
    outputs: OutputOptions,
    focus: Annotated[list[str] | None, Option(metavar="X,Y,Z", help="A point to keep in view; may repeat.")] = None,
    via: Annotated[list[str] | None, Option(metavar="X,Y,Z", help="A point to pass through; may repeat.")] = None,
    seconds: Annotated[float | None, Option(metavar="N", help="How long the move takes.")] = None,
    fps: LevelFps = None,
    overview: Overview = None,
) -> None:
    """Move the camera between two points, keeping any focus or subject in view."""
    import dollygrip as dg

    check_overview(overview)
    scene, motions = subjects.load(level)
    camera.default_to(scene)
    outputs.check([*scene.files, *subjects.files], [overview], camera.pixels)
    ends = point("--from", start, scene.axes), point("--to", end, scene.axes)
    points = [point("--focus", each, scene.axes) for each in focus or ()]
    foci: list[Any] = [*points, *motions.values()]
    waypoints = [point("--via", each, scene.axes) for each in via or ()]
    roadmap = level.roadmap(scene, camera.radius(motions))
    try:
        route = dg.plan(roadmap, *ends, focus=foci or None, waypoints=waypoints)
        track = route.track(fps=fps or scene.fps or USUAL_FPS, lens=camera.lens(), seconds=seconds)
    except NoRoute as error:
        raise BadInput(f"{level.path}: {error.describe(scene.axes.to_file)}") from error
    seen = f", focus in view for {route.seen().mean():.0%} of it" if foci else ""
    say(f"route: {route.length:.1f} m in {track.times[-1] - track.times[0]:.1f} s{seen}")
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
        say(f"wrote {overview}")

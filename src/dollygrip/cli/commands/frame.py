"""`dollygrip frame`"""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dollygrip.cli.console import announce_compiling, say
from dollygrip.cli.options import CameraOptions, Fps, LevelOptions
from dollygrip.cli.outputs import OutputOptions, check_places
from dollygrip.cli.subjects import SubjectOptions
from dollygrip.jobs.steps.subjects import check_footing
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.model.axes import Axes
    from dollygrip.model.camera import Camera

EFFORT = 50.0
"""One request can afford many times the search of a live frame, and still take a few milliseconds."""

MOST_VIEWS = 36


def frame(
    level: LevelOptions,
    shot: Annotated[Path, Argument(metavar="SHOT.toml", help="The subjects and how to film them.", show_default=False)],
    camera: CameraOptions,
    outputs: OutputOptions,
    cast: SubjectOptions,
    views: Annotated[int, Option(metavar="N", min=1, max=MOST_VIEWS, help="Give up to N views that differ.")] = 1,
    fps: Fps = 60.0,
) -> None:
    """Find the camera for a shot described in film terms, or say what had to give."""
    import dollygrip as dg
    from dollygrip.formats.shots import read_shot, request_of
    from dollygrip.framing import solver
    from dollygrip.framing.outcome import NoShot
    from dollygrip.framing.presenting import present, screens_track, shown_in_turn
    from dollygrip.render.screens import is_still, save_screens

    described = read_shot(shot)
    scene, motions = cast.load(level)
    stills = [path for path in outputs.output or () if is_still(path)]
    clips = replace(outputs, output=[path for path in outputs.output or () if path not in stills])
    inputs = [*scene.files, *cast.files, shot]
    clips.check(inputs)
    check_places(outputs.output or (), inputs)
    subjects, constraints = request_of(shot, described, scene.axes, motions)
    announce_compiling()
    scene.world.seek(described.time)
    standing = {
        name: dg.Motion(
            [described.time],
            [each.position],
            forwards=None if each.forward is None else [each.forward],
            height=each.height,
            radius=each.radius,
        )
        for name, each in subjects.items()
    }
    check_footing(scene, standing, level.voice)
    zoom = camera.may_zoom
    options = {"lens": camera.lens(), "zoom": zoom, "camera_radius": camera.radius(standing), "effort": EFFORT}
    try:
        framing = dg.frame(scene.world, subjects, constraints, split=described.split, **options)  # type: ignore[arg-type]
    except (NoShot, BadInput) as error:
        raise BadInput(f"{shot}: {error}") from error
    say(framing)
    if views > 1 and framing.shots[1:]:
        raise BadInput(f"{shot}: --views needs a request that one shot can meet, and this takes {len(framing.shots)}")
    if views > 1:
        screens = [dg.Layout(each.camera) for each in solver.views(framing, views)]
    else:
        screens = present(framing, described.information)
    cameras = shown_in_turn(screens)
    for number, each in enumerate(cameras, 1):
        say(f"camera {number}, of {', '.join(each.subjects)}: {_described(each, scene.axes)}")
    if clips.output or not stills:
        clips.write(screens_track(cameras, described.time, fps), scene, standing, size=camera.pixels)
    for path in stills:
        save_screens(path, scene, screens, subjects, size=camera.pixels)
        say(f"wrote {path}")


def _described(camera: "Camera", axes: "Axes") -> str:
    from scipy.spatial.transform import Rotation

    target = camera.position + Rotation.from_quat(camera.rotation_xyzw).apply((0, 0, -camera.lens.focus_distance))
    eye, aim = (",".join(f"{part:z.3f}" for part in axes.to_file(each)) for each in (camera.position, target))
    return f"at {eye} looking at {aim}, fov {camera.lens.fov_y_deg:.1f} ({camera.lens.focal_length_mm:.0f} mm)"

"""`dollygrip bake`"""

from pathlib import Path
from typing import Annotated

from typer import Option

from dollygrip.cli.console import say
from dollygrip.cli.options import CameraOptions, CameraRadius, LevelOptions
from dollygrip.cli.outputs import check_places


def bake(
    level: LevelOptions,
    camera_radius: CameraRadius = None,
    output: Annotated[
        list[Path] | None, Option("--output", "-o", metavar="FILE", help="Also write it here, for Roadmap.load.")
    ] = None,
) -> None:
    """Find a level's free space now. Other commands do it when they need to, and all reuse the result."""
    radius = CameraOptions(camera_radius=camera_radius).radius()
    scene = level.load()
    check_places(output or (), scene.files)
    roadmap = level.roadmap(scene, radius)
    for path in output or ():
        roadmap.save(path)
        say(f"wrote {path}")

"""`dollygrip tour`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from dollygrip.cli import head_start
from dollygrip.cli.options import CameraOptions, LevelFps, LevelOptions, Seed
from dollygrip.cli.outputs import OutputOptions, Overview
from dollygrip.jobs.steps.touring import Touring, make_tour


@dataclass
class TourOptions(Touring):
    seconds: Annotated[float, Option(metavar="N", help="How long the tour takes.")] = Touring.seconds
    start: Annotated[
        str | None, Option("--from", metavar="X,Y,Z", help="Start on the floor under this point, and tour that part.")
    ] = None
    flying: Annotated[bool, Option("--flying", help="Fly, rather than keep to eye height over the floor.")] = False
    eye_height: Annotated[float, Option(metavar="M", help="Metres over the floor.")] = Touring.eye_height
    speed: Annotated[
        float | None, Option(metavar="M/S", help="The top speed.  [default: 1.4, or 2.2 flying; less in a small room]")
    ] = None
    loop: Annotated[bool, Option("--loop", help="End as it began, so that it repeats without a seam.")] = False
    show: Annotated[list[str] | None, Option(metavar="GLOB", help="Objects that must be shown; may repeat.")] = None
    orbit: Annotated[str | None, Option(metavar="GLOB", help="Go round this one object instead.")] = None
    fps: LevelFps = None
    overview: Overview = None


def tour(
    touring: TourOptions, level: LevelOptions, camera: CameraOptions, outputs: OutputOptions, seed: Seed = 0
) -> None:
    """Walk or fly through a level, seeing as much of it as the time allows."""
    head_start.expect("tour")
    make_tour(level, touring, camera, outputs, seed)

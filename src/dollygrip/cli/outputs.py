"""The options that name the files to write."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from dollygrip.cli import head_start
from dollygrip.cli.console import CONSOLE
from dollygrip.jobs.steps.outputs import PICTURE_SUFFIXES as PICTURE_SUFFIXES
from dollygrip.jobs.steps.outputs import Outputs, is_picture
from dollygrip.jobs.steps.outputs import check_overview as check_overview
from dollygrip.jobs.steps.outputs import check_places as check_places

HELP = (
    "Where to write; may repeat. A camera: .csv .glb .gltf .usd[acz] .chan .tum .json .colmap .npz .otio. "
    "A preview: .mp4 .webp .gif .png."
)

Overview = Annotated[Path | None, Option(metavar="PNG", help="Also draw the camera's path from above.")]


@dataclass
class OutputOptions(Outputs):
    output: Annotated[list[Path] | None, Option("--output", "-o", metavar="FILE", help=HELP)] = None
    with_level: Annotated[bool, Option("--with-level", help="Put a copy of the level in each glTF file.")] = False
    depth: Annotated[bool, Option("--depth", help="Write metric depth beside each frame-####.png.")] = False
    masks: Annotated[bool, Option("--masks", help="Write each pixel's object beside each frame-####.png.")] = False
    voice = CONSOLE

    def __post_init__(self) -> None:
        if any(map(is_picture, self.output or ())):
            head_start.expect("pictures")

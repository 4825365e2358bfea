"""Options that commands share. A command takes a whole group by having a parameter of its type.

Each group adds its help to a class of `jobs/steps`, which does the work.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from dollygrip.cli import head_start
from dollygrip.cli.console import CONSOLE
from dollygrip.jobs.steps.level import Level, roadmap_for
from dollygrip.jobs.steps.level import described as described
from dollygrip.jobs.steps.level import point as point
from dollygrip.jobs.steps.optics import USUAL_FPS as USUAL_FPS
from dollygrip.jobs.steps.optics import Optics, Picture

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.roadmap.roadmap import Roadmap

Up = Annotated[str | None, Option(metavar="AXIS", help="The file's up axis: y, z, -z, or a vector such as 0,0.1,1.")]
Scale = Annotated[float | None, Option(metavar="M", help="Metres per unit of the file.")]
Animation = Annotated[list[str] | None, Option(metavar="CLIP", help="The clip to play, where several move one node.")]
Fps = Annotated[float, Option(metavar="N", min=0.001, max=10_000, help="Frames a second.")]
LevelFps = Annotated[
    float | None,
    Option(metavar="N", min=0.001, max=10_000, help="Frames a second.  [default: a .blend's or FBX's own, or 60]"),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="The same seed gives the same result.")]
CameraRadius = Annotated[
    float | None, Option(metavar="M", help="Metres kept clear round the camera.  [default: 0.2 for a 1.8 m subject]")
]


@dataclass
class LevelOptions(Level):
    path: Annotated[
        Path, Argument(metavar="LEVEL", help="glTF, USD, .blend, FBX, OBJ, DAE, STL or PLY.", show_default=False)
    ]
    up: Up = None
    scale: Scale = None
    ignore: Annotated[list[str] | None, Option(metavar="GLOB", help="Leave out these nodes, meshes or materials.")] = (
        None
    )
    see_through: Annotated[list[str] | None, Option(metavar="GLOB", help="These stop the camera, not the view.")] = None
    animation: Animation = None
    assets: Annotated[Path | None, Option(metavar="FOLDER", help="Let the level refer to files in this folder.")] = None
    voice = CONSOLE

    def __post_init__(self) -> None:
        if self.may_be_scan:
            head_start.expect("bake")


@dataclass
class LensOptions(Picture):
    size: Annotated[str | None, Option(metavar="WxH", help="The picture in pixels, which sets the aspect.")] = None
    fov: Annotated[float | None, Option(metavar="DEG", help="Vertical field of view.  [default: 50]")] = None
    lens_mm: Annotated[float | None, Option("--lens", metavar="MM", help="Focal length on a full-frame sensor.")] = None


@dataclass
class CameraOptions(LensOptions, Optics):
    camera_radius: CameraRadius = None


def roadmap_of(scene: "Scene", camera_radius: float) -> "Roadmap":
    return roadmap_for(scene, camera_radius, CONSOLE)

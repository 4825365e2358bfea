"""Options that commands share. A command takes a whole group by having a parameter of its type."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from dollygrip.cli.console import announce_compiling, note, progress, say
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.arrays import Floats
    from dollygrip.model.axes import Axes
    from dollygrip.model.lens import Lens
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track
    from dollygrip.roadmap.roadmap import Roadmap

LARGEST_SIDE_PX = 16_384
USUAL_FPS = 60.0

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
class LevelOptions:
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

    def load(self, subjects: Sequence[str] = (), forwards: Mapping[str, str] | None = None) -> "Scene":
        """Reads the level, and says how it took it."""
        from dollygrip.formats.levels import load
        from dollygrip.formats.plausibility import sampled_corners, up_doubt

        marks: dict[str, Any] = {"ignore": self.ignore or (), "see_through": self.see_through or ()}
        cast: dict[str, Any] = {"subjects": subjects, "forwards": forwards, "animation": self.animation or ()}
        scene = load(self.path, up=self.up, scale=self.scale, assets=self.assets, **marks, **cast)
        say(f"{self.path}: {sum(len(mesh.faces) for mesh in scene.meshes):,} triangles, {described(scene.axes)}")
        for text in (*scene.notes, up_doubt(sampled_corners(scene), scene) if self.up is None else None):
            note(text, self.path)
        return scene

    def roadmap(self, scene: "Scene", camera_radius: float) -> "Roadmap":
        """The level's roadmap, unless the level's size makes no sense."""
        from dollygrip.formats.plausibility import sampled_corners, size_doubt
        from dollygrip.model.lens import CAMERA_RADIUS
        from dollygrip.model.subject import HUMAN_HEIGHT

        stature = HUMAN_HEIGHT * camera_radius / CAMERA_RADIUS
        if self.scale is None and (doubt := size_doubt(sampled_corners(scene), stature)):
            raise BadInput(f"{self.path}: {doubt}")
        return roadmap_of(scene, camera_radius)


@dataclass
class LensOptions:
    size: Annotated[str | None, Option(metavar="WxH", help="The picture in pixels, which sets the aspect.")] = None
    fov: Annotated[float | None, Option(metavar="DEG", help="Vertical field of view.  [default: 50]")] = None
    lens_mm: Annotated[float | None, Option("--lens", metavar="MM", help="Focal length on a full-frame sensor.")] = None

    def __post_init__(self) -> None:
        self.lens()

    @property
    def pixels(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        sides = re.fullmatch(r"\s*(\d+)\s*[xX*\u00d7]\s*(\d+)\s*", self.size)
        if not sides or not all(2 <= int(side) <= LARGEST_SIDE_PX for side in sides.groups()):
            raise BadInput(f'--size must be like 1920x1080, with sides from 2 to {LARGEST_SIDE_PX}, not "{self.size}"')
        return int(sides[1]), int(sides[2])

    @property
    def may_zoom(self) -> bool:
        """Whether shots may choose their own field of view."""
        return self.fov is None and self.lens_mm is None

    def default_to(self, scene: "Scene") -> None:
        """Takes the picture that the level states, where there is no --size."""
        if self.size is None and scene.size:
            self.size = "{}x{}".format(*scene.size)

    def lens(self, aspect: float | None = None) -> "Lens":
        """`aspect` holds where there is no --size."""
        from dollygrip.model.arrays import positive
        from dollygrip.model.lens import Lens

        aspect = pixels[0] / pixels[1] if (pixels := self.pixels) else aspect or Lens().aspect
        if self.fov is not None and self.lens_mm is not None:
            raise BadInput("--fov and --lens set the same thing; give one")
        if self.lens_mm is not None:
            return Lens.from_mm(positive("--lens", self.lens_mm), aspect=aspect)
        if self.fov is not None and not 0 < self.fov < 180:
            raise BadInput(f"--fov must be between 0 and 180 degrees, not {self.fov:g}")
        return Lens(fov_y_deg=self.fov or Lens().fov_y_deg, aspect=aspect)

    def impose(self, track: "Track") -> None:
        """Gives a track that was read from a file whichever of these options were set."""
        if self.pixels:
            track.aspect = self.lens().aspect
        if self.fov or self.lens_mm:
            track.fov_y_deg[:] = self.lens(track.aspect).fov_y_deg


@dataclass
class CameraOptions(LensOptions):
    camera_radius: CameraRadius = None

    def radius(self, motions: "Mapping[str, Motion] | None" = None) -> float:
        """As given, or else in proportion to the smallest subject."""
        from dollygrip.model.arrays import positive
        from dollygrip.model.lens import CAMERA_RADIUS

        if self.camera_radius is not None:
            return positive("--camera-radius", self.camera_radius)
        return float(f"{CAMERA_RADIUS * min((each.scale for each in (motions or {}).values()), default=1.0):.2g}")


def roadmap_of(scene: "Scene", camera_radius: float) -> "Roadmap":
    """From the cache, or newly baked."""
    announce_compiling()
    from dollygrip.jobs.bakes import bake_and_keep, kept_roadmap

    roadmap, how = kept_roadmap(scene.world, camera_radius), "reused"
    if roadmap is None:
        with progress("Baking") as done:
            roadmap, how = bake_and_keep(scene.world, camera_radius, done), "baked"
    say(f"roadmap {how}: {len(roadmap.radii):,} spheres, for a camera of radius {roadmap.camera_radius:g} m")
    return roadmap


def described(axes: "Axes") -> str:
    return f"up {axes.up_name}, scale {axes.scale:g} (metres per unit)"


def point(option: str, text: str, axes: "Axes") -> "Floats":
    """X,Y,Z in a file's coordinates, as Z-up metres."""
    try:
        parts = [
            float(part) for part in re.split(r"\s*[,;]\s*|\s+", text.replace("\N{MINUS SIGN}", "-").strip(" ()[]"))
        ]
    except ValueError:
        parts = []
    if len(parts) != 3 or not math.isfinite(sum(parts)):
        raise BadInput(f'{option} must be three finite numbers, as X,Y,Z, not "{text}"')
    return axes.to_world(parts)

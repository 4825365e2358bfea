"""A level file with the user's settings: from its name to its roadmap."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from dollygrip.jobs.steps.voice import Voice
from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.arrays import Floats
    from dollygrip.model.axes import Axes
    from dollygrip.roadmap.roadmap import Roadmap


@dataclass
class Level:
    path: Path
    up: str | None = None
    scale: float | None = None
    ignore: list[str] | None = None
    see_through: list[str] | None = None
    animation: list[str] | None = None
    assets: Path | None = None
    voice: ClassVar[Voice] = Voice()

    @property
    def may_be_scan(self) -> bool:
        """A scan is made solid by kernels, which come before those of the bake."""
        return self.path.suffix.lower() == ".ply"

    def load(self, subjects: Sequence[str] = (), forwards: Mapping[str, str] | None = None) -> "Scene":
        """Reads the level, and says how it took it."""
        from dollygrip.formats.levels import load
        from dollygrip.formats.plausibility import sampled_corners, up_doubt

        marks: dict[str, Any] = {"ignore": self.ignore or (), "see_through": self.see_through or ()}
        cast: dict[str, Any] = {"subjects": subjects, "forwards": forwards, "animation": self.animation or ()}
        if self.may_be_scan:
            self.voice.before_kernels()
        scene = load(self.path, up=self.up, scale=self.scale, assets=self.assets, **marks, **cast)
        triangles = sum(len(mesh.faces) for mesh in scene.meshes)
        self.voice.say(f"{self.path}: {triangles:,} triangles, {described(scene.axes)}")
        for text in (*scene.notes, up_doubt(sampled_corners(scene), scene) if self.up is None else None):
            self.voice.note(text, self.path)
        return scene

    def roadmap(self, scene: "Scene", camera_radius: float) -> "Roadmap":
        """The level's roadmap, unless the level's size makes no sense."""
        from dollygrip.formats.plausibility import sampled_corners, scan_size_doubt, size_doubt
        from dollygrip.model.lens import CAMERA_RADIUS
        from dollygrip.model.subject import HUMAN_HEIGHT

        stature = HUMAN_HEIGHT * camera_radius / CAMERA_RADIUS
        if self.scale is None and (
            doubt := scan_size_doubt(scene, stature) or size_doubt(sampled_corners(scene), stature)
        ):
            raise BadInput(f"{self.path}: {doubt}")
        return self._baked(scene, camera_radius)

    def _baked(self, scene: "Scene", camera_radius: float) -> "Roadmap":
        return roadmap_for(scene, camera_radius, self.voice)


def roadmap_for(scene: "Scene", camera_radius: float, voice: Voice) -> "Roadmap":
    """From the cache, or newly baked."""
    voice.before_kernels()
    from dollygrip.jobs.bakes import bake_and_keep, kept_roadmap

    roadmap, how = kept_roadmap(scene.world, camera_radius), "reused"
    if roadmap is None:
        with voice.progress("Baking") as done:
            roadmap, how = bake_and_keep(scene.world, camera_radius, done), "baked"
    voice.say(f"roadmap {how}: {len(roadmap.radii):,} spheres, for a camera of radius {roadmap.camera_radius:g} m")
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

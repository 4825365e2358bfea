"""The camera that the user asks for."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dollygrip.model.errors import BadInput

if TYPE_CHECKING:
    from dollygrip.geometry.scene import Scene
    from dollygrip.model.lens import Lens
    from dollygrip.model.motion import Motion
    from dollygrip.model.track import Track

LARGEST_SIDE_PX = 16_384
USUAL_FPS = 60.0


@dataclass
class Picture:
    size: str | None = None
    fov: float | None = None
    lens_mm: float | None = None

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
class Optics(Picture):
    camera_radius: float | None = None

    def radius(self, motions: "Mapping[str, Motion] | None" = None) -> float:
        """As given, or else in proportion to the smallest subject."""
        from dollygrip.model.arrays import positive
        from dollygrip.model.lens import CAMERA_RADIUS

        if self.camera_radius is not None:
            return positive("--camera-radius", self.camera_radius)
        return float(f"{CAMERA_RADIUS * min((each.scale for each in (motions or {}).values()), default=1.0):.2g}")

"""The lens: how much of the world the picture holds, and what is sharp."""

import math
from dataclasses import dataclass, replace
from typing import Any

from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput

SENSOR_WIDTH_MM = 36.0
"""Focal lengths are those of a full-frame sensor, whose width spans the longer side of the picture."""

CAMERA_RADIUS = 0.2
"""Metres: the default size of the sphere that holds the near plane and never touches the level."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Lens:
    fov_y_deg: float = 50.0
    """Vertical field of view."""
    aspect: float = 16 / 9
    """Picture width over height."""
    near: float = 0.1
    """Distance of the near plane. Rigs lower it until the plane fits in the camera's sphere."""
    focus_distance: float = 4.0
    """Depth, along the view axis, that is sharp."""
    f_stop: float = 8.0
    """Lower it for a shallower depth of field."""

    def __post_init__(self) -> None:
        if not 0.0 < self.fov_y_deg < 180.0:
            raise BadInput(f"fov_y_deg must be between 0 and 180, not {self.fov_y_deg}")
        positive("aspect", self.aspect)
        positive("near", self.near)
        positive("focus_distance", self.focus_distance)
        positive("f_stop", self.f_stop)

    @classmethod
    def from_mm(cls, focal_length_mm: float, *, aspect: float = 16 / 9, **others: Any) -> "Lens":
        """The lens of that focal length on a full-frame sensor."""
        half_height = sensor_height_mm(aspect) / 2 / positive("focal_length_mm", focal_length_mm)
        return cls(fov_y_deg=2 * math.degrees(math.atan(half_height)), aspect=aspect, **others)

    @property
    def half_height(self) -> float:
        """Half the picture's height one metre in front of the camera."""
        return math.tan(math.radians(self.fov_y_deg) / 2)

    @property
    def focal_length_mm(self) -> float:
        return sensor_height_mm(self.aspect) / 2 / self.half_height

    def fitted(self, camera_radius: float) -> "Lens":
        """This lens, with the corners of its near plane inside a sphere of `camera_radius`."""
        limit = self.furthest_near(camera_radius, self.aspect)
        return self if self.near <= limit else replace(self, near=limit)

    def furthest_near(self, camera_radius: float, aspect: float) -> float:
        """The greatest near distance that keeps a picture of that aspect inside the camera's sphere."""
        return camera_radius / math.sqrt(1 + self.half_height**2 * (1 + aspect**2))


def sensor_height_mm(aspect: float) -> float:
    return SENSOR_WIDTH_MM / max(aspect, 1.0)

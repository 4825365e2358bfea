"""A zoom lens."""

import math
from dataclasses import dataclass, replace

from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.rigs.springs import Spring
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(kw_only=True, eq=False)
class Zoom(Stage):
    """Sets the lens in millimetres or in degrees. With neither, it is the rig's own until `to` is called."""

    focal_length_mm: float | None = None
    """On a full-frame sensor."""
    fov_y_deg: float | None = None
    lag_s: float = 0.4

    def to(self, *, focal_length_mm: float | None = None, fov_y_deg: float | None = None) -> None:
        """Eases to another lens, or with neither back to the rig's own."""
        Zoom(focal_length_mm=focal_length_mm, fov_y_deg=fov_y_deg)
        self.focal_length_mm, self.fov_y_deg = focal_length_mm, fov_y_deg

    def check(self) -> None:
        self._within(0.1, 1e5, "focal_length_mm")
        self._within(0.01, 179.0, "fov_y_deg")
        self._within(0.0, math.inf, "lag_s")
        if self.focal_length_mm is not None and self.fov_y_deg is not None:
            raise BadInput("Zoom: give focal_length_mm or fov_y_deg, not both")

    def restart(self) -> None:
        self._log_size = Spring()  # The picture then grows by even steps.

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        fov_y_deg = self.fov_y_deg or pose.lens.fov_y_deg
        if self.focal_length_mm is not None:
            fov_y_deg = Lens.from_mm(self.focal_length_mm, aspect=pose.lens.aspect).fov_y_deg
        log_size = self._log_size.follow(math.log(math.tan(math.radians(fov_y_deg) / 2)), self.lag_s, tick.dt)
        return pose._replace(lens=replace(pose.lens, fov_y_deg=2.0 * math.degrees(math.atan(math.exp(log_size)))))

"""A planned route, and the camera move along it."""

import functools
import math

import numpy as np

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.model.lens import Lens
from dollygrip.model.track import Track
from dollygrip.planning.routes.foci import Foci
from dollygrip.planning.timing import arc_lengths


class Route:
    def __init__(self, points: Floats, foci: Foci, world: World, camera_radius: float) -> None:
        self.points = points
        """(n, 3): the smoothed curve from start to end, in steps shorter than half the camera's radius."""
        self.foci, self.world, self.camera_radius = foci, world, camera_radius

    @functools.cached_property
    def length(self) -> float:
        return float(arc_lengths(self.points)[-1])

    def seen(self) -> Floats:
        """The share of the foci in sight from each point; 1 if there are none."""
        if not len(self.foci):
            return np.ones(len(self.points))
        foci = self.foci.at_shares(arc_lengths(self.points) / max(self.length, math.ulp(1.0)))
        return 1.0 - self.world.blocked(foci, self.points).mean(axis=0)

    @property
    def hidden_length(self) -> float:
        """Metres from which the foci are not in sight."""
        return float(np.trapezoid(1.0 - self.seen(), arc_lengths(self.points)))

    def track(
        self,
        *,
        fps: float = 60.0,
        lens: Lens | None = None,
        seconds: float | None = None,
        max_speed: float | None = None,
        max_acceleration: float | None = None,
    ) -> Track:
        """The move from rest to rest, looking at the foci, or ahead if there are none.

        It takes `seconds`, or as long as a moving focus moves, or else as long as the limits ask. Those default to
        4 m/s and 3 m/s² for a camera of the usual size; with `seconds`, to whatever does not jolt.
        """
        from dollygrip.planning.routes.flight import Limits, fly

        limits = Limits.for_camera(self.camera_radius, max_speed, max_acceleration, hurried=seconds is not None)
        return fly(self, fps, (lens or Lens()).fitted(self.camera_radius), seconds, limits)

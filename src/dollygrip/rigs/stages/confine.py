"""A volume that the camera stays in."""

import itertools
import math
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import dot, lerp, moved, row
from dollygrip.model.arrays import Floats, Vec, as_floats
from dollygrip.model.errors import BadInput
from dollygrip.rigs.stages.stage import Pose, Stage, Tick


@dataclass(eq=False)
class Confine(Stage):
    """Keeps the camera in the box between two `corners`, or in the convex hull of more. The focus keeps its place."""

    corners: ArrayLike
    _: KW_ONLY
    margin: float = 0.5
    """Metres, for a person, from a side at which the camera starts to slow."""

    def check(self) -> None:
        from scipy.spatial import ConvexHull, QhullError

        self._within(0.0, math.inf, "margin")
        corners = as_floats("Confine: corners", self.corners, None, 3)
        if len(corners) == 2:
            corners = np.array(list(itertools.product(*corners.T)))
        try:
            sides = ConvexHull(corners).equations
        except (QhullError, ValueError):
            raise BadInput("Confine: corners must enclose a volume; give two opposite ones, or four or more") from None
        self._sides = sides[np.unique(sides[:, :3].round(6) + 0.0, axis=0, return_index=True)[1]]
        self._middle: Vec = tuple(corners.mean(axis=0).tolist())

    def apply(self, pose: Pose, tick: Tick) -> Pose:
        return pose.moved_to(_confined(self._sides, self._middle, pose.position, self.margin * tick.scale))


@kernel
def _confined(sides: Floats, middle: Vec, point: Vec, margin: float) -> Vec:
    for index in range(len(sides)):
        outward = row(sides, index)
        band = min(margin, -(dot(outward, middle) + sides[index, 3]))
        into_band = dot(outward, point) + sides[index, 3] + band
        if into_band > 0.0:
            point = moved(point, outward, (band * math.tanh(into_band / band) if band else 0.0) - into_band)
    # Where sides meet at a sharp angle, a push from one can cross another.
    share = 1.0
    for index in range(len(sides)):
        outside = dot(row(sides, index), point) + sides[index, 3]
        if outside > 0.0:
            room = -(dot(row(sides, index), middle) + sides[index, 3])
            share = min(share, room / (room + outside))
    return point if share == 1.0 else lerp(middle, point, share)

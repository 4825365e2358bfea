"""A scan as its file or its caller gives it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.model.arrays import Floats

MOST_POINTS = 100_000_000
MOST_SAMPLED = 400_000
"""So many points say enough about a whole cloud."""


class Splats(NamedTuple):
    opacities: Floats
    """From 0 to 1."""
    sizes: Floats
    """Standard deviations along each splat's own three axes."""
    rotations_xyzw: Floats


class Cloud(NamedTuple):
    points: Floats
    colours: NDArray[np.float32] | None = None
    """sRGB, from 0 to 1."""
    splats: Splats | None = None

    def only(self, rows: NDArray[Any]) -> "Cloud":
        splats = self.splats and Splats(*(column[rows] for column in self.splats))
        return Cloud(self.points[rows], None if self.colours is None else self.colours[rows], splats)


def sample_of(points: Floats, most: int = MOST_SAMPLED) -> Floats:
    """At random, because a stride would fall in step with a scanner's rows."""
    return points if len(points) <= most else points[np.random.default_rng(0).choice(len(points), most, replace=False)]


def fractions(colours: NDArray[Any]) -> NDArray[np.float32]:
    """Colours from 0 to 1, whether they run to 1, to 255 or, as a laser scanner's may, to 65,535."""
    values = np.nan_to_num(colours.astype(np.float32), copy=False, posinf=0, neginf=0)
    brightest = values.max(initial=0)
    values /= 65_535 if brightest > 1023 else 255 if brightest > 2 or colours.dtype.kind in "iu" else 1
    return values.clip(0, 1, out=values)

"""The spheres nearest a point, however far that is from them all, without a look at each."""

from collections.abc import Callable

import numpy as np

from dollygrip.model.arrays import Bools, Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS

_RUN = 128


class Nearby:
    """A box round each run of spheres. A bake lists neighbours together, so most boxes are small."""

    def __init__(self, spheres: Floats) -> None:
        self.spheres, firsts = spheres, np.arange(0, len(spheres), _RUN)
        centres, radii = spheres[:, :RADIUS], spheres[:, RADIUS]
        self._lows, self._highs = np.minimum.reduceat(centres, firsts), np.maximum.reduceat(centres, firsts)
        self._radii = np.maximum.reduceat(radii, firsts)

    def nearest(self, point: Vec, count: int, among: Callable[[Ints], Bools] | None = None) -> Ints:
        """Up to `count` spheres by the gap to their surfaces, nearest first. `among` says which of some will do."""
        outside = np.clip(point, self._lows, self._highs) - point
        bounds = np.sqrt(np.einsum("ij,ij->i", outside, outside)) - self._radii
        runs, taken = np.argsort(bounds), 0
        found, gaps = np.empty(0, np.int64), np.empty(0)
        while taken < len(runs) and (len(found) < count or bounds[runs[taken]] < gaps[-1]):
            more = (_RUN * runs[taken : 2 * taken + 16, None] + np.arange(_RUN)).ravel()
            more, taken = more[more < len(self.spheres)], 2 * taken + 16
            more = more[among(more)] if among else more
            spheres = self.spheres[more]
            gaps = np.r_[gaps, np.linalg.norm(spheres[:, :RADIUS] - point, axis=1) - spheres[:, RADIUS]]
            best = np.argsort(gaps)[:count]
            found, gaps = np.r_[found, more][best], gaps[best]
        return found

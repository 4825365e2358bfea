"""A few of the places, among which an itinerary is chosen, with what is in sight from each."""

import threading
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.solids import Solids
from dollygrip.model.arrays import Floats, Ints
from dollygrip.planning.tours.patches import Patches, sights_from
from dollygrip.planning.tours.places import Places
from dollygrip.planning.tours.ways import Network
from dollygrip.roadmap.links import find_regions

_CORNER_CUTTING = 0.9
"""A smoothed path is about this much of the way through the viewpoints."""


class Views(NamedTuple):
    """From viewpoint i, `patches[spans[i, 0]:spans[i, 1]]` are in sight, once it has been looked from."""

    eyes: Floats
    spans: Ints
    patches: NDArray[np.int32]


class Viewpoints:
    """One for the places that are joined within each cube of a grid: a roomy one, near their middle."""

    def __init__(self, solids: Solids, places: Places, patches: Patches, spacing: float) -> None:
        cubes, (one, other) = places.eyes // spacing, places.links.T
        inner = places.links[(cubes[one] == cubes[other]).all(axis=1)]
        self.of_place: Ints = np.unique(find_regions(inner, len(cubes)), return_inverse=True)[1]
        self.places = central(places.eyes, self.of_place, places.spacings)
        self.eyes = places.eyes[self.places]
        self.network = self._network(places)
        """Its costs are metres."""
        self._views = Views(self.eyes, np.full((len(self.eyes), 2), -1), np.empty(0, np.int32))
        self._solids, self._patches, self._used, self._lock = solids, patches, 0, threading.Lock()

    def views(self, wanted: Ints) -> Views:
        """With those viewpoints looked from. That waits until a tour comes near, and is then kept."""
        with self._lock:
            views, new = self._views, wanted[self._views.spans[wanted, 0] < 0]
            if len(new):
                new = np.unique(new)
                firsts, patches = sights_from(self._solids, self._patches, self.eyes[new])
                used = self._used + len(patches)
                if used > len(views.patches):
                    self._views = views = views._replace(patches=np.pad(views.patches, (0, used)))
                views.patches[self._used : used] = patches
                views.spans[new], self._used = self._used + np.c_[firsts[:-1], firsts[1:]], used
            return views

    def _network(self, places: Places) -> Network:
        crossing = places.links[self.of_place[places.links[:, 0]] != self.of_place[places.links[:, 1]]]
        pairs, ends = self.of_place[crossing], places.eyes[crossing]
        metres = np.linalg.norm(self.eyes[pairs] - ends.mean(axis=1, keepdims=True), axis=2).sum(axis=1)
        pairs.sort(axis=1)
        order = np.lexsort((metres, *pairs.T))
        shortest = order[np.diff(pairs[order], axis=0, prepend=-1).any(axis=1)]
        return Network.of(pairs[shortest], _CORNER_CUTTING * metres[shortest], len(self.eyes))


def central(points: Floats, groups: Ints, favours: Floats | float = 0.0) -> Ints:
    """For each group, the point that is nearest to its middle, less its favour."""
    counts = np.bincount(groups)
    middles = np.column_stack([np.bincount(groups, axis) / counts for axis in points.T])
    order = np.lexsort((np.linalg.norm(points - middles[groups], axis=1) - favours, groups))
    return order[np.cumsum(counts) - counts]

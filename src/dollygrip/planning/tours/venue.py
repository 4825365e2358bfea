"""One connected space to tour, with its viewpoints and all that can be seen from it."""

import math

import numpy as np

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.planning.tours.body import Body
from dollygrip.planning.tours.parts import Unreached
from dollygrip.planning.tours.patches import SIGHT, find_patches
from dollygrip.planning.tours.places import Places
from dollygrip.planning.tours.viewpoints import Viewpoints
from dollygrip.planning.tours.ways import Network, Search

WALKING_PACE, FLYING_PACE, SLOWEST_PACE = 1.4, 2.2, 0.3
"""Metres a second."""

CROSSING_S = 9.0
"""The pace is lowered in a level that would take less than this to cross."""

_AMPLE_APPEAL = 0.3
_FINEST_GRAIN, _COARSEST_GRAIN, _GRAINS = 0.25, 2.5, 500
"""Patches and viewpoints are sized by a grain, of which about that many squares cover the floor."""


class Venue:
    def __init__(self, world: World, body: Body, places: Places, appeals: Floats, unreached: list[Unreached]) -> None:
        self.world, self.body, self.places, self.unreached = world, body, places, unreached
        self.network = Network.of(places.links, _efforts(places, body.scale), len(places.eyes))
        area = _footprint(places, body.scale) if body.flying else places.shares.sum()
        grain = float(np.clip(math.sqrt(area / _GRAINS), _FINEST_GRAIN * body.scale, _COARSEST_GRAIN * body.scale))
        size = min(1.35 * grain, _COARSEST_GRAIN * body.scale)
        shares = places.shares * area / places.shares.sum()
        self.patches = find_patches(world, places.eyes, shares, size, SIGHT * body.scale)
        spacing = max(2.5 * grain, 2.0 * body.scale) if body.flying else max(1.8 * grain, 1.2 * body.scale)
        self.viewpoints = Viewpoints(body.solids, places, self.patches, spacing)
        floors = np.bincount(self.viewpoints.of_place, shares)
        appeals = np.bincount(self.viewpoints.of_place, shares * appeals) / floors
        self.charms = (appeals / _AMPLE_APPEAL).clip(0.1, 1.0)
        """What is seen from a viewpoint counts for this share. The open shows the most surface, but it is dull."""
        self.appeal = np.cumsum(floors * self.charms**3)
        """A running sum of each viewpoint's chance to be tried as the start."""
        self.breadth = self._breadth()
        """The longest way across it, up to about the reach of sight."""
        self.roundness = min(0.45 * spacing, 1.5 * body.scale, self.breadth / 6)
        """The size of a path's bends. Larger ones would cut off its visits to viewpoints."""
        usual = FLYING_PACE if body.flying else WALKING_PACE
        self.pace = float(np.clip(self.breadth / CROSSING_S, SLOWEST_PACE * body.scale, usual * body.scale))

    def _breadth(self) -> float:
        search, furthest = Search(self.viewpoints.network), 0
        for _ in range(2):
            metres = np.nan_to_num(search.costs_from(furthest, self.patches.sight), posinf=0.0)
            furthest = int(metres.argmax())
        return float(metres[furthest] + self.places.spacings[self.viewpoints.places[furthest]] + self.body.girth)


def _efforts(places: Places, scale: float) -> Floats:
    """A link costs more than its length where it is tight or steep."""
    spans = np.diff(places.eyes[places.links], axis=1)[:, 0]
    lengths, tightness = np.linalg.norm(spans, axis=1), (1.0 - places.spacings / (2.0 * scale)).clip(0) ** 2
    return lengths * (1 + tightness[places.links].sum(axis=1)) + 3 * spans[:, 2] ** 2 / lengths.clip(1e-12)


def _footprint(places: Places, scale: float) -> float:
    """The floor area of storeys that would fill the same space."""
    cubes = (places.eyes - places.eyes.min(axis=0)) // (np.array([2.0, 2.0, 5.0]) * scale)
    return len(np.unique(cubes @ (1.0, 2.0**17, 2.0**34))) * (2.0 * scale) ** 2

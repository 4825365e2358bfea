"""Which of a level's separate floors is the one where a person would be."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.chance import uniform
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import first_hit
from dollygrip.geometry.rotations import direction_of
from dollygrip.geometry.solids import corners, world_direction
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import cross, dot, row, sub
from dollygrip.model.arrays import Bools, Floats, Ints
from dollygrip.planning.tours.body import Body
from dollygrip.planning.tours.patches import SIGHT
from dollygrip.planning.tours.places import CLOSEST, WIDEST, Places
from dollygrip.planning.tours.viewpoints import central
from dollygrip.roadmap.links import find_regions

LEAST_ROOM = 3.0
"""Square metres: a smaller floor is a ledge or a table top."""

_RAYS, _NEAR = 12, 8.0


class Unreached(NamedTuple):
    """A part of the level that no way leads to, or an object that cannot be seen from anywhere on the tour."""

    what: str
    """The object's name, or "floor"."""
    position: Floats
    """A point on the floor, or the middle of the object."""
    area: float
    """Square metres of floor; 0 for an object."""


class Parts:
    """Floors that no walk joins. A roof has nothing round it, and inside a solid every face is turned away."""

    def __init__(self, body: Body, places: Places) -> None:
        self._body, self._places = body, places
        self.labels: Ints = np.unique(find_regions(places.links, len(places.eyes)), return_inverse=True)[1]
        views = outlooks(body, places.eyes, -0.1, 0.6)
        self.appeals = 0.01 + 0.15 * views.walled + views.furnished
        """How much each place is among buildings and furniture."""
        self.areas = np.bincount(self.labels, places.shares)
        means = Outlooks(*(np.bincount(self.labels, places.shares * each) / self.areas for each in views))
        self._views = means = means._replace(backs=means.backs / means.walled.clip(1e-12))
        sheltered = (0.001 + views.walled**1.5) * (0.05 + views.furnished) ** 1.5
        self._scores = np.bincount(self.labels, places.shares * sheltered) * (0.05 + (1.0 - means.backs) ** 2)

    def likeliest(self) -> int:
        return int(self._scores.argmax())

    def lived_in(self) -> Bools:
        """Which parts are rooms, yards or storeys, judged beside the likeliest."""
        main = self.likeliest()
        walled, backs, furnished, underfoot, overhead = self._views
        is_open = (walled < min(0.5, 0.8 * walled[main] + 0.1)) | (furnished < 0.25 * min(furnished[main], 0.4))
        is_solid = ((walled > 0.9) | (overhead > 0.5)) & (backs > 0.8 + 0.2 * backs[main])
        is_outside = (underfoot > 0.8) & (underfoot[main] < 0.02) & (walled < 0.9)
        roomy = np.bincount(self.labels, self._places.spacings > 1.01 * CLOSEST * self._body.scale)
        # A lone place with nothing round it is on top of something low, such as a bench.
        is_perch = (np.bincount(self.labels) == 1) & (self.areas > (WIDEST * self._body.scale) ** 2 * 1.4)
        is_ledge = is_perch | ((roomy == 0) & (furnished < 0.6))
        lived_in = ~(is_open | is_solid | is_outside | is_ledge) & (self.areas >= LEAST_ROOM * self._body.scale**2)
        lived_in[main] = True
        return lived_in

    def described(self, parts: Ints) -> list[Unreached]:
        """Each by a point on its floor, near the middle. The largest come first."""
        eyes = self._places.eyes
        feet = eyes[central(eyes, self.labels)] - (0.0, 0.0, self._body.eye_height)
        ranked = parts[np.argsort(-self.areas[parts], kind="stable")]
        return [Unreached("floor", feet[part], float(self.areas[part])) for part in ranked]


class Outlooks(NamedTuple):
    """Shares of the view from each of some eyes."""

    walled: Floats
    """What meets the level."""
    backs: Floats
    """What meets the back of a face."""
    furnished: Floats
    """What meets something upright, within a few paces."""
    underfoot: Floats
    overhead: Floats
    """1 where the floor, or the ceiling, is the back of a face."""


def outlooks(body: Body, eyes: Floats, lowest: float, highest: float) -> Outlooks:
    """Between those pitches."""
    found = Outlooks(*np.zeros((len(Outlooks._fields), len(eyes))))
    in_chunks(_look_round, len(eyes), body, eyes, lowest, highest, found, chunk=2048)
    return found


@kernel(nogil=True)
def _look_round(
    first: int, stop: int, body: Body, eyes: Floats, lowest: float, highest: float, found: Outlooks
) -> None:
    for index in range(first, stop):
        for ray in range(_RAYS + 2):
            pitch = lowest + (highest - lowest) * (ray + 0.5) / _RAYS if ray < _RAYS else 3.1 * (ray - _RAYS - 0.5)
            way = direction_of(2.4 * ray + 2.0 * math.pi * uniform(1, index), pitch)
            hit = first_hit(body.solids, row(eyes, index), way, SIGHT * body.scale)
            if hit.solid < 0:
                continue
            solid = body.solids[hit.solid]
            a, b, c = corners(solid.vertices, solid.faces, hit.face)
            is_back = dot(world_direction(solid, cross(sub(b, a), sub(c, a))), way) > 0.0
            if ray < _RAYS:
                nearness = min(max(2.0 - hit.distance / (_NEAR * body.scale), 0.0), 1.0)
                found.walled[index] += 1.0 / _RAYS
                found.backs[index] += is_back / _RAYS
                found.furnished[index] += nearness * (abs(hit.normal[2]) < 0.3) / _RAYS
            elif ray == _RAYS:
                found.underfoot[index] = is_back
            else:
                found.overhead[index] = is_back

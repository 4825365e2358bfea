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
from dollygrip.planning.tours.places import Places
from dollygrip.planning.tours.viewpoints import central
from dollygrip.roadmap.links import find_regions

LEAST_ROOM = 1.5
"""Square metres: a smaller floor is a ledge or a table top."""

_RAYS = 12


class Unreached(NamedTuple):
    """A part of the level that no way leads to, or an object that cannot be seen from anywhere on the tour."""

    what: str
    """The object's name, or "floor"."""
    position: Floats
    area: float
    """Square metres of floor; 0 for an object."""


class Parts:
    """Floors that no walk joins. A roof has nothing round it, and inside a solid every face is turned away."""

    def __init__(self, body: Body, places: Places) -> None:
        self._body, self._places = body, places
        self.labels: Ints = np.unique(find_regions(places.links, len(places.eyes)), return_inverse=True)[1]
        walled, backs, upright = outlooks(body, places.eyes, -0.1, 0.6)
        self.appeals = (0.01 + 0.3 * walled + upright) ** 2
        """How likely a tour is to start at each place: most of all among buildings and furniture."""
        shares = places.shares
        self.areas = np.bincount(self.labels, shares)
        self._walled = np.bincount(self.labels, shares * walled) / self.areas
        self._backs = np.bincount(self.labels, shares * backs) / (self.areas * self._walled).clip(1e-12)
        self._scores = self.areas * (0.001 + self._walled**1.5) * (0.02 + (1.0 - self._backs) ** 2)

    def likeliest(self) -> int:
        return int(self._scores.argmax())

    def lived_in(self, main: int) -> Bools:
        """Which parts are rooms, yards or storeys, judged beside the `main` one."""
        walled = self._walled >= min(0.5, 0.8 * self._walled[main] + 0.1)
        solid = (self._walled > 0.9) & (self._backs > 0.5 + self._backs[main] / 2 + 0.3 * (1 - self._backs[main]))
        lived_in = walled & ~solid & (self.areas >= LEAST_ROOM * self._body.scale**2)
        lived_in[main] = True
        return lived_in

    def described(self, parts: Ints) -> list[Unreached]:
        """Each by a point on its floor, near the middle. The largest come first."""
        eyes = self._places.eyes
        feet = eyes[central(eyes, self.labels)] - (0.0, 0.0, self._body.eye_height)
        ranked = parts[np.argsort(-self.areas[parts], kind="stable")]
        return [Unreached("floor", feet[part], float(self.areas[part])) for part in ranked]


def outlooks(body: Body, eyes: Floats, lowest: float, highest: float) -> Floats:
    """The shares of each eye's view, between those pitches, that meet the level, the back of a face, and a wall."""
    shares = np.zeros((3, len(eyes)))
    in_chunks(_look_round, len(eyes), body, eyes, lowest, highest, shares, chunk=2048)
    return shares


@kernel(nogil=True)
def _look_round(first: int, stop: int, body: Body, eyes: Floats, lowest: float, highest: float, shares: Floats) -> None:
    for index in range(first, stop):
        for ray in range(_RAYS):
            pitch = lowest + (highest - lowest) * (ray + 0.5) / _RAYS
            way = direction_of(2.4 * ray + 2.0 * math.pi * uniform(1, index), pitch)
            hit = first_hit(body.solids, row(eyes, index), way, SIGHT * body.scale)
            if hit.solid >= 0:
                solid = body.solids[hit.solid]
                a, b, c = corners(solid.vertices, solid.faces, hit.face)
                shares[0, index] += 1.0 / _RAYS
                shares[2, index] += (abs(hit.normal[2]) < 0.15) / _RAYS
                shares[1, index] += (dot(world_direction(solid, cross(sub(b, a), sub(c, a))), way) > 0.0) / _RAYS

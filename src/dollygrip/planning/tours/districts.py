"""The part of a vast level that one tour is kept to, so that its cost follows its length and not the level's size."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Bools, Floats
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.roadmap.roadmap import Roadmap

PLOT, MOST_PLOTS = 16.0, 600
"""A level is vast if it has detail in more squares of that many metres than this."""

REACH, REACH_SERVES = 80.0, 170.0
"""Metres from the middle of a district to its edge, for a tour of up to that many metres. Its area grows in step."""

_DRAWS, _MOST_COUNTED = 8, 200_000


class District(NamedTuple):
    west: float = -math.inf
    south: float = -math.inf
    east: float = math.inf
    north: float = math.inf

    def holds(self, points: Floats, margin: float = 0.0) -> Bools:
        x, y = points[:, 0], points[:, 1]
        return (
            (x > self.west + margin) & (x < self.east - margin) & (y > self.south + margin) & (y < self.north - margin)
        )


EVERYWHERE = District()


class Plots:
    """Where a level has detail, which is where it has vertices, and above all where its roadmap has small spheres."""

    def __init__(self, roadmap: Roadmap) -> None:
        self._scale, every = roadmap.camera_radius / CAMERA_RADIUS, 1 + len(roadmap.radii) // _MOST_COUNTED
        self._side = PLOT * self._scale
        plots = roadmap.centres[::every][roadmap.radii[::every] < self._side / 4, :2] // self._side
        vertices = roadmap.world.vertices
        rough = np.unique(vertices[:: 1 + len(vertices) // _MOST_COUNTED, :2] // self._side @ (1, 1j))
        self._plots, counts = np.unique(np.r_[plots @ (1, 1j), rough], return_counts=True)
        self._chances = counts**2.0 / max((counts**2.0).sum(), 1.0)

    def districts(self, metres: float, musts: Floats, seed: int) -> Iterator[District]:
        """To be tried in turn, for a tour of that length. One holds all of the `musts`, or else the seed draws some."""
        if len(self._plots) <= MOST_PLOTS:
            yield EVERYWHERE
            return
        reach = REACH / PLOT * math.sqrt(max(metres / (REACH_SERVES * self._scale), 1.0))
        drawn = np.random.default_rng([seed, 1]).choice(self._plots, _DRAWS, p=self._chances)
        for plots in [musts[:, :2] // self._side] if len(musts) else np.c_[drawn.real, drawn.imag][:, None]:
            corners = np.r_[plots.min(axis=0) + 0.5 - round(reach), plots.max(axis=0) + 0.5 + round(reach)]
            yield District(*(corners * self._side).tolist())

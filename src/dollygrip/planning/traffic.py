"""Where movers and other subjects will be soon, if they carry on as they are going."""

import math
from collections.abc import Mapping

import numpy as np

from dollygrip.framing.body import as_bodies
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.model.subject import Subject

MOST_OTHERS = 8
"""Of a crowd, only so many of the nearest are planned for. The guard still keeps the camera out of them all."""

_SMOOTHING_S = 0.05


class Traffic:
    """Foresees `moments`, which are seconds from now. Movers are taken to slide without turning."""

    def __init__(self, world: World, moments: Floats) -> None:
        self._world, self._moments = world, moments[:, None, None]
        self._movers, self._subjects = _Drift(), _Drift()
        self._level = np.tile(world.solids[:1], (len(moments), 1))
        self._nobody = np.zeros((len(moments), 0, 5))

    def worlds(self, dt: float) -> Solids:
        """A table of solids for each moment."""
        solids = self._world.solids
        if len(solids) == 1:
            return self._level
        tables = np.repeat(solids[None], len(self._moments), axis=0)
        centres = solids["centre"][1:].copy()
        tables["centre"][:, 1:] += self._moments * self._movers.velocities(dt, self._world.movers, centres)
        return tables

    def others(self, dt: float, subjects: Mapping[str, Subject], lead: str) -> Floats:
        """The bodies of the subjects other than `lead`, at each moment."""
        if len(subjects) == 1:
            return self._nobody
        names = [name for name in subjects if name != lead]
        bodies = as_bodies(subjects[name] for name in names)
        foreseen = np.repeat(bodies[None], len(self._moments), axis=0)
        foreseen[..., :3] += self._moments * self._subjects.velocities(dt, names, bodies[:, :3])
        if len(names) <= MOST_OTHERS:
            return foreseen
        nearest = np.linalg.norm(bodies[:, :3] - subjects[lead].position, axis=1).argsort()[:MOST_OTHERS]
        return np.ascontiguousarray(foreseen[:, nearest])


class _Drift:
    """The smoothed velocities of named points. They start again from rest when the names change."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._points = self._velocities = np.zeros((0, 3))

    def velocities(self, dt: float, names: list[str], points: Floats) -> Floats:
        if names != self._names:
            self._velocities = np.zeros_like(points)
        elif dt > 0.0:
            self._velocities += -math.expm1(-dt / _SMOOTHING_S) * ((points - self._points) / dt - self._velocities)
        self._names, self._points = names, points
        return self._velocities

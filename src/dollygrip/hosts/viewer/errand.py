"""A person who runs to wherever they are sent, with a `Follow` camera behind."""

import numpy as np

from dollygrip.hosts.viewer.shows import Live, Moment
from dollygrip.model.arrays import Floats, interpolated
from dollygrip.model.layout import Layout
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.subject import HUMAN_HEIGHT, Subject
from dollygrip.planning.floors import floor_round, way_across
from dollygrip.planning.timing import arc_lengths
from dollygrip.rigs.follow import Follow
from dollygrip.roadmap.roadmap import Roadmap

NAME = "runner"
SPEED, ACCELERATION = 3.5, 6.0
_EASING_S = 0.12
"""Rounds the corners of the floor's grid."""


class Errand(Live):
    def __init__(self, roadmap: Roadmap, start: Floats, lens: Lens) -> None:
        self._world, self._scale = roadmap.world, roadmap.camera_radius / CAMERA_RADIUS
        self._rig, self._place, self._forward = Follow(roadmap, NAME, lens=lens), start, np.array([0.0, 1.0, 0.0])
        self._way, self._gone, self._speed = start[None], 0.0, 0.0
        super().__init__()

    def send(self, goal: Floats) -> float:
        """Sets off for the nearest place to `goal` that can be walked to, and gives how far short of it that is."""
        here = self._lead()
        self._way = np.vstack([here, way_across(*floor_round(self._world, here[None], self._scale), here, goal)])
        self._gone = 0.0
        return float(np.linalg.norm(self._way[-1] - goal))

    def _lead(self) -> Floats:
        return interpolated(self._gone, arc_lengths(self._way), self._way)

    def _next(self, time_s: float, dt: float) -> Moment:
        left, gain = max(arc_lengths(self._way)[-1] - self._gone, 0.0), ACCELERATION * self._scale
        self._speed = min(self._speed + gain * dt, SPEED * self._scale, np.sqrt(2 * gain * left))
        self._gone += min(self._speed * dt, left)
        step = (self._lead() - self._place) * -np.expm1(-dt / _EASING_S)
        self._place = self._place + step
        if np.hypot(*step[:2]) > 0.2 * self._scale * dt:
            self._forward = step
        subjects = {NAME: Subject(self._place, self._forward, height=HUMAN_HEIGHT * self._scale)}
        return Moment(time_s, Layout(self._rig.update(dt, subjects)), subjects)

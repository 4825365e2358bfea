"""The base of rigs that change what another rig wishes."""

import math

import numpy as np

from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.vectors import ZERO, add, scaled, sub
from dollygrip.model.arrays import Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.rigs.rig import Rig, Subjects


class Wrapper(Rig):
    """Stands in for `rig`, which hears of what the guard does to its wishes, but not of what the wrapper does."""

    def __init__(self, rig: Rig, *, max_acceleration: float | None = None) -> None:
        if not isinstance(rig, Rig):
            raise BadInput(f"{type(self).__name__} wraps a rig, not {type(rig).__name__}")
        super().__init__(rig.roadmap, lens=rig.lens, max_acceleration=max_acceleration or rig.max_acceleration)
        self._wrap(rig)
        self._inner_wish: Camera | None = None
        self._inner_position: Vec | None = None
        self._inner_dt = 0.0
        self.proposed: Vec | None = None
        """A subclass that moves the camera sets this to the position that it proposes."""

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        self._inner_wish, self._inner_dt = self.rig.propose(dt, subjects), dt
        self._wrap(self.rig)
        return self._inner_wish

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        wish = self._inner_wish
        if wish is None or self.proposed is None:
            self.rig.adopt(camera, velocity)
            return
        real, radius = as_vec("position", camera.position), self.roadmap.camera_radius
        position = add(as_vec("position", wish.position), sub(real, self.proposed))
        if math.dist(position, real) > 0.0 and clearance(self.roadmap.world.solids, position, radius) < radius:
            position = real
        if camera.cut_reason or self._inner_position is None or not self._inner_dt:
            velocity = ZERO
        else:
            velocity = scaled(sub(position, self._inner_position), 1.0 / self._inner_dt)
        self._inner_position = position
        self.rig.adopt(
            Camera(np.array(position), wish.rotation_xyzw, wish.lens, camera.shot, camera.cut_reason), velocity
        )

    def focus(self, subjects: Subjects) -> Vec | None:
        return self.rig.focus(subjects)

    def teleport(self) -> None:
        super().teleport()
        self._inner_position = None
        self.rig.teleport()

    def reset(self) -> None:
        super().reset()
        self.rig.reset()

    def _wrap(self, rig: Rig) -> None:
        self.rig, self.subject, self.rides = rig, rig.subject, rig.rides
        self.tethered, self.aims_itself = rig.tethered, rig.aims_itself

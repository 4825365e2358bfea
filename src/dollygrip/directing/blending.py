"""Starts a blend from the camera on screen, whatever rig made it."""

from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.travel import Travel
from dollygrip.roadmap.roadmap import Roadmap


def blend(camera: Camera, velocity: Vec, rig: Rig, seconds: float | None, subjects: Subjects) -> Travel:
    """The rig that eases from `camera` over to `rig`, round whatever is in the way, and then stays with it."""
    travel = Travel(_Outgoing(rig.roadmap, camera, next((name for name in camera.subjects if name in subjects), None)))
    travel.propose(0.0, subjects)
    travel.adopt(camera, velocity)
    travel.switch(rig, seconds=seconds)
    return travel


class _Outgoing(Rig):
    def __init__(self, roadmap: Roadmap, camera: Camera, subject: str | None) -> None:
        super().__init__(roadmap, subject, lens=camera.lens)
        self._last = Camera(camera.position, camera.rotation_xyzw, camera.lens)

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        return self._last

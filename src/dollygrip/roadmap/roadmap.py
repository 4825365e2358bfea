"""A level, ready for a camera of one size."""

from dollygrip.geometry.world import World
from dollygrip.model.arrays import positive
from dollygrip.model.lens import CAMERA_RADIUS


class Roadmap:
    def __init__(self, world: World, camera_radius: float) -> None:
        self.world, self.camera_radius = world, positive("camera_radius", camera_radius)

    @classmethod
    def bake(cls, world: World, *, camera_radius: float = CAMERA_RADIUS) -> "Roadmap":
        return cls(world, camera_radius)

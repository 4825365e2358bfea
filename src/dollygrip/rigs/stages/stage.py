"""What a stage is, and what it is handed."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dollygrip.geometry.rotations import view_direction
from dollygrip.geometry.vectors import moved
from dollygrip.model.arrays import Quat, Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.subject import Subject
from dollygrip.rigs.aiming import reaimed
from dollygrip.rigs.rig import Subjects
from dollygrip.roadmap.roadmap import Roadmap


class Pose(NamedTuple):
    """A camera on its way through a stack."""

    position: Vec
    rotation_xyzw: Quat
    lens: Lens
    focus: Vec
    """What it is filming: the subject's chest, until a stage says otherwise."""

    @classmethod
    def of(cls, camera: Camera, focus: Vec | None) -> "Pose":
        """With no `focus`, it is filming what is sharp in the middle of the picture."""
        position, rotation = as_vec("a rig's position", camera.position), tuple(camera.rotation_xyzw.tolist())
        focus = focus or moved(position, view_direction(rotation), float(camera.lens.focus_distance))
        return cls(position, rotation, camera.lens, focus)

    def camera(self, cut_reason: str, subjects: tuple[str, ...]) -> Camera:
        return Camera(np.array(self.position), np.array(self.rotation_xyzw), self.lens, 0, cut_reason, subjects)

    def moved_to(self, position: Vec) -> "Pose":
        """This pose at another place, turned so that the focus stays where it was in the picture."""
        if position == self.position:
            return self
        return Pose(position, reaimed(self.rotation_xyzw, self.position, position, self.focus), self.lens, self.focus)


@dataclass(slots=True)
class Tick:
    """What every stage knows of the frame."""

    dt: float
    subjects: Subjects
    roadmap: Roadmap
    subject: Subject | None
    heading: float
    """The way the subject faces, in radians anticlockwise from +X."""
    scale: float
    """The subject's size beside a person's. Default lengths are multiplied by it."""
    held: Vec
    """How far the last frame's camera ended up from what the stack proposed."""


class Stage(ABC):
    """One change to a camera. A subclass is a dataclass of settings, which may be changed between frames."""

    tethered: bool = False
    """See `Rig.tethered`."""

    aims_itself: ClassVar[bool] = False
    """See `Rig.aims_itself`. Such a stage allows for `Tick.held`."""

    rides: ClassVar[bool] = False
    """Whether it puts the camera inside the subject."""

    def __post_init__(self) -> None:
        self.check()
        self.restart()

    @abstractmethod
    def apply(self, pose: Pose, tick: Tick) -> Pose: ...

    def check(self) -> None:  # noqa: B027
        """Refuses settings that make no sense."""

    def restart(self) -> None:  # noqa: B027
        """Forgets all motion. It is called before the first frame and at each cut."""

    def _within(self, low: float, high: float, *names: str) -> None:
        for name in names:
            if (value := getattr(self, name)) is not None:
                within(f"{type(self).__name__}: {name}", value, low, high)


def within(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number from `low` to `high`."""
    try:
        if low <= value <= high and math.isfinite(value):
            return float(value)
    except TypeError:
        pass
    span = "" if low == -math.inf else f", {low:g} or more" if high == math.inf else f" from {low:g} to {high:g}"
    raise BadInput(f"{name} must be a number{span}, not {value!r}")

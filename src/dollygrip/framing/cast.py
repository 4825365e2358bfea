"""The subjects of a request, as its constraints need them."""

import math

from dollygrip.framing.body import CHEST, HEAD
from dollygrip.framing.sizes import ShotSize
from dollygrip.model.arrays import Vec
from dollygrip.model.subject import Subject


class Actor:
    """A subject, and what the request as a whole says of it."""

    __slots__ = ("angled", "height", "index", "radius", "ranged", "size", "x", "y", "yaw", "z")

    def __init__(self, index: int, subject: Subject) -> None:
        self.index, self.height, self.radius = index, subject.height, subject.radius
        self.x, self.y, self.z = subject.position.tolist()
        east, north, _ = (0.0, 1.0, 0.0) if subject.forward is None else subject.forward.tolist()
        self.yaw = math.atan2(north, east)
        self.size: ShotSize | None = None
        """The tightest shot size asked for."""
        self.angled = self.ranged = False
        """Whether any constraint gives it a best angle, and a best distance."""

    def point(self, share: float) -> Vec:
        """The point of its axis at that share of its height."""
        return self.x, self.y, self.z + share * self.height

    @property
    def centre(self) -> Vec:
        """What distances and angles are measured from: the chest, or the head in a shot that ends above the waist."""
        return self.point(HEAD if self.size and self.size.bottom > 0.5 else CHEST)

    def yaw_to(self, other: "Actor") -> float:
        return math.atan2(other.y - self.y, other.x - self.x)

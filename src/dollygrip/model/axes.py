"""A file's up axis and unit, and the way between its coordinates and our Z-up metres."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, Vec, as_vec, positive
from dollygrip.model.errors import BadInput

NAMED_AXES: dict[str, Vec] = {
    "x": (1.0, 0.0, 0.0),
    "y": (0.0, 1.0, 0.0),
    "z": (0.0, 0.0, 1.0),
    "-x": (-1.0, 0.0, 0.0),
    "-y": (0.0, -1.0, 0.0),
    "-z": (0.0, 0.0, -1.0),
}


def as_direction(name: str, value: str | Sequence[float]) -> Vec:
    """The unit vector for an axis such as `y` or `-z`, or for three numbers."""
    if isinstance(value, str):
        if (axis := value.strip().lower().removeprefix("+")) in NAMED_AXES:
            return NAMED_AXES[axis]
        if value.count(",") != 2:
            raise BadInput(f'{name} must be x, y, z, -x, -y, -z or a vector such as 0,0.1,1, not "{value}"')
    vector = np.array(as_vec(name, value.split(",") if isinstance(value, str) else value))
    return as_vec(name, vector / positive(f"the length of {name}", float(np.linalg.norm(vector))))


@dataclass(frozen=True, init=False)
class Axes:
    """Right-handed coordinates, which reach ours by the shortest turn: Y-up (x, y, z) becomes (x, -z, y)."""

    up: Vec
    scale: float
    """Metres per unit."""

    def __init__(self, up: str | Sequence[float] = "z", scale: float = 1.0) -> None:
        object.__setattr__(self, "up", as_direction("up", up))
        object.__setattr__(self, "scale", positive("scale", scale))

    @property
    def up_name(self) -> str:
        """The up axis as a user would type it."""
        names = (name for name, axis in NAMED_AXES.items() if axis == self.up)
        return next(names, ",".join(f"{part:.12g}" for part in self.up))

    @functools.cached_property
    def world_from_file(self) -> Floats:
        """The turn, as a 3 x 3 matrix without the scale."""
        x, y, z = self.up
        if z < -1 + 1e-12:
            return np.diag([1.0, -1.0, -1.0])
        bend = 1 / (1 + z)
        return np.array([[1 - x * x * bend, -x * y * bend, -x], [-x * y * bend, 1 - y * y * bend, -y], [x, y, z]])

    def to_world(self, points: ArrayLike) -> Floats:
        return np.asarray(points, float) @ (self.world_from_file.T * self.scale)

    def to_file(self, points: ArrayLike) -> Floats:
        return np.asarray(points, float) @ (self.world_from_file / self.scale)

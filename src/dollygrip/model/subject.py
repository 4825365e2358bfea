"""What the camera films."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, as_vec, positive

HUMAN_HEIGHT = 1.8
"""Metres. Default distances are those for a subject of this height, and scale with the real one."""

RADIUS_PER_HEIGHT = 0.15


@dataclass(frozen=True, slots=True, eq=False, init=False)
class Subject:
    """An upright volume standing on `position`."""

    position: Floats
    forward: Floats | None
    """The way it faces, of any length. With None, a rig takes the way it last moved."""
    height: float
    radius: float
    """Half its width."""

    def __init__(
        self,
        position: ArrayLike,
        forward: ArrayLike | None = None,
        *,
        height: float = HUMAN_HEIGHT,
        radius: float | None = None,
    ) -> None:
        assign = object.__setattr__
        assign(self, "position", np.array(as_vec("a subject's position", position)))
        assign(self, "forward", None if forward is None else np.array(as_vec("a subject's forward", forward)))
        assign(self, "height", positive("a subject's height", height))
        assign(self, "radius", positive("a subject's radius", RADIUS_PER_HEIGHT * height if radius is None else radius))

    @property
    def scale(self) -> float:
        """Its size beside a person's."""
        return self.height / HUMAN_HEIGHT

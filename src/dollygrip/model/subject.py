"""What the camera films."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, as_vec, positive

HUMAN_HEIGHT = 1.8
"""Metres. Default distances are those for a subject of this height, and scale with the real one."""

RADIUS_PER_HEIGHT = 0.15

_HEADINGS = np.radians(np.arange(0.0, 90.0, 3.0))


def build_of(points: Floats, height: float | None = None) -> tuple[float, float]:
    """The height and radius that stand for a body with these points, whichever way it faces.

    Distances go by height, so a car or a flat robot counts as being as tall as it is broad, or the camera would sit on
    its lid.
    """
    plan = (points[:, 0] + 1j * points[:, 1])[:, None] * np.exp(1j * _HEADINGS)
    girth = float(np.sqrt(np.ptp(plan.real, axis=0) * np.ptp(plan.imag, axis=0)).min())
    height = height or max(float(np.ptp(points[:, 2])), girth)
    return height, min(max(girth / 2, height / 10), height / 2)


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

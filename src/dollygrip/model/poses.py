"""A rigid object's path through a take."""

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, as_floats, as_rotations, as_times, interpolated


class Poses:
    """Where a door or a vehicle is at rising `times`: its own coordinates are turned, then moved."""

    def __init__(self, times: ArrayLike, positions: ArrayLike, rotations_xyzw: ArrayLike | None = None) -> None:
        self.times = as_times("times", times)
        count = len(self.times)
        self.positions = as_floats("positions", positions, count, 3)
        if rotations_xyzw is None:
            rotations_xyzw = np.tile((0.0, 0.0, 0.0, 1.0), (count, 1))
        self.rotations_xyzw = as_rotations("rotations_xyzw", rotations_xyzw, count)

    def at(self, times: Floats) -> tuple[Floats, Floats]:
        """Positions and rotations at any times. Both change steadily between keys, and hold beyond them."""
        from scipy.spatial.transform import Rotation, Slerp

        positions = interpolated(times, self.times, self.positions)
        if len(self.times) == 1:
            return positions, np.tile(self.rotations_xyzw, (len(times), 1))
        turn = Slerp(self.times, Rotation.from_quat(self.rotations_xyzw))
        return positions, turn(times.clip(self.times[0], self.times[-1])).as_quat()

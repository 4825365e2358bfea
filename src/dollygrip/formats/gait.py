"""Takes the sway and bounce of walking out of a path."""

import numpy as np

from dollygrip.model.arrays import Floats

SWAY_BLUR_S = 0.4
"""The blur's standard deviation. Of a sway that repeats every 1.1 s, as a walker's does, it leaves 7%."""


def without_sway(times: Floats, positions: Floats) -> Floats:
    """Positions at even `times`, each moved to the line that best fits its neighbours, so steady travel stays."""
    if len(times) < 3:
        return positions
    blur = SWAY_BLUR_S / float(np.median(np.diff(times)))
    reach = min(int(4 * blur) + 1, len(times))
    offsets = np.arange(-reach, reach + 1.0)
    bell = np.exp(-0.5 * (offsets / max(blur, 0.3)) ** 2)

    def moment(values: Floats, power: int) -> Floats:
        return np.convolve(values, bell * offsets**power)[reach:-reach]

    total, first, second = (moment(np.ones(len(times)), power) for power in range(3))
    fitted = [second * moment(column, 0) - first * moment(column, 1) for column in (positions - positions[0]).T]
    return positions[0] + np.column_stack(fitted) / (total * second - first**2)[:, None]

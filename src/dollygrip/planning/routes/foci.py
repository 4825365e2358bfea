"""What a route looks at: any number of points and moving subjects."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.framing.body import CHEST
from dollygrip.model.arrays import Floats, as_vec, interpolated
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion

type Focus = ArrayLike | Motion | Sequence[ArrayLike | Motion] | None

MOST_FOCI = 64
_MOMENTS = 128


class Foci:
    """A `Motion` is looked at in the chest. The camera is taken to set off as it starts and arrive as it ends."""

    def __init__(self, focus: Any) -> None:
        if focus is None:
            items = []
        elif isinstance(focus, Motion) or not hasattr(focus, "__len__") or (len(focus) and np.isscalar(focus[0])):
            items = [focus]
        else:
            items = list(focus)
        if len(items) > MOST_FOCI:
            raise BadInput(f"{len(items)} foci are over the limit of {MOST_FOCI}")
        self._items = [item if isinstance(item, Motion) else as_vec("focus", item) for item in items]
        motions = [item for item in self._items if isinstance(item, Motion)]
        self.span_s = (
            (min(each.times[0] for each in motions), max(each.times[-1] for each in motions)) if motions else None
        )
        """From the first time of any motion to the last; None if nothing moves."""

    def __len__(self) -> int:
        return len(self._items)

    def at(self, times: Floats) -> Floats:
        """(foci, times, 3)."""
        points = np.empty((len(self), len(times), 3))
        for index, item in enumerate(self._items):
            if isinstance(item, Motion):
                points[index] = interpolated(times, item.times, item.positions) + np.array([0, 0, CHEST * item.height])
            else:
                points[index] = item
        return points

    def at_shares(self, shares: Floats) -> Floats:
        """The same at shares of the way, from 0 to 1."""
        return self.at(np.interp(shares, (0, 1), self.span_s or (0, 0)))

    def over(self, first_share: float, last_share: float) -> Floats:
        """What a `Request` takes for that part of the way."""
        if self.span_s is None:
            return np.array(self._items).reshape(-1, 1, 3)
        return self.at_shares(np.linspace(first_share, last_share, _MOMENTS))

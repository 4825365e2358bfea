"""Morphological anti-aliasing: from the steps of a jagged edge, the share of each pixel that the true line covers."""

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import dot, lerp, row, set_row, sub
from dollygrip.model.arrays import Floats, Ints
from dollygrip.render.film import Film

FAINTEST = 0.03
"""Colours nearer than this make no edge that shows."""


def smooth_edges(film: Film) -> None:
    height, width = film.looks.shape
    colours, looks = film.colours.reshape(-1, 3), film.looks.reshape(-1)
    _smooth(colours, looks, height, width, width, 1)
    _smooth(colours, looks, width, 1, height, width)


@kernel(nogil=True)
def _smooth(colours: Floats, looks: Ints, lines: int, across: int, length: int, along: int) -> None:
    """Treats the edges between each line of pixels and the next. `across` and `along` are steps in the flat arrays."""
    for line in range(lines - 1):
        first, stop = line * across, 0
        while stop < length:
            start, stop = stop, stop + 1
            at = first + start * along
            if _parted(colours, looks, at, across):
                contrast = sub(row(colours, at), row(colours, at + across))
                while stop < length and _parted(colours, looks, first + stop * along, across):
                    beside = first + stop * along
                    if dot(contrast, sub(row(colours, beside), row(colours, beside + across))) <= 0.0:
                        break
                    stop += 1
                end = first + (stop - 1) * along
                before = _step(colours, at, across, -along) if start > 0 else 0.0
                after = _step(colours, end, across, along) if stop < length else 0.0
                _blend(colours, at, across, along, stop - start, (before, after))


@kernel
def _parted(colours: Floats, looks: Ints, at: int, across: int) -> bool:
    if looks[np.uint64(at)] == looks[np.uint64(at + across)]:
        return False
    contrast = sub(row(colours, at), row(colours, at + across))
    return dot(contrast, contrast) > FAINTEST**2


@kernel
def _step(colours: Floats, at: int, across: int, onward: int) -> float:
    """Past the end of a run: 1 if the edge steps into this line, -1 if into the next, and 0 if into neither."""
    here, there = row(colours, at), row(colours, at + across)
    middle, contrast = lerp(here, there, 0.5), sub(here, there)
    into_this = dot(sub(row(colours, at + onward), middle), contrast) < 0.0
    into_next = dot(sub(row(colours, at + across + onward), middle), contrast) > 0.0
    return 1.0 * into_this - 1.0 * into_next


@kernel
def _blend(colours: Floats, first: int, across: int, along: int, length: int, steps: tuple[float, float]) -> None:
    """The true line is half a pixel off at a step, and crosses between the two lines in the middle of the run."""
    for index in range(length):
        at, offset = first + index * along, (index + 0.5) / length - 0.5
        here, there = row(colours, at), row(colours, at + across)
        # The middle pixel of a run holds a sliver from each end.
        sliver = 0.125 / length if 2 * index + 1 == length else 0.0
        before, after = steps[0] * max(-offset, sliver), steps[1] * max(offset, sliver)
        set_row(colours, at, lerp(here, there, max(before, 0.0) + max(after, 0.0)))
        set_row(colours, at + across, lerp(there, here, max(-before, 0.0) + max(-after, 0.0)))

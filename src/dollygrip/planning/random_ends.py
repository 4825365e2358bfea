"""Ends for a transition, and a point to watch, drawn by a seed from where a person would be."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.planning.tours.survey import eye_places
from dollygrip.roadmap.roadmap import Roadmap

DRAWS = 64
PLACES_TRIED = 4096
"""For each draw, so that its cost does not grow with the level."""

USUAL_LEAST_APART = 10.0
"""Metres, or a third of the way across a small level."""
FOCUS_DISTANCE, FOCUS_DROP = 4.0, 0.4
"""The focus is about this far from the end, and this far below eye height."""


class Ends(NamedTuple):
    start: Floats
    end: Floats
    focus: Floats


def random_ends(
    roadmap: Roadmap, seed: int, start: Floats | None, end: Floats | None, apart: tuple[float, float] | None
) -> Iterator[Ends]:
    """Draws in turn, to be tried until one can be flown. An end that is given is kept.

    `apart` is the least and the most metres between the ends, in a straight line.
    """
    chance, scale = np.random.default_rng(seed), roadmap.camera_radius / CAMERA_RADIUS
    everywhere, drawn = eye_places(roadmap, start if start is not None else end, seed), False
    for _ in range(DRAWS):
        places = everywhere[chance.integers(len(everywhere), size=min(PLACES_TRIED, 8 * len(everywhere)))]
        across = float(np.linalg.norm(np.ptp(places, axis=0)))
        least, most = apart or (min(USUAL_LEAST_APART * scale, across / 3), math.inf)
        first, last = start, end
        if first is None or last is None:
            anchor = next(each for each in (start, end, places[0]) if each is not None)
            spans = np.linalg.norm(places - anchor, axis=1)
            if not len(others := places[(spans > 0) & (least <= spans) & (spans <= most)]):
                continue
            first, last = (anchor, others[0]) if end is None else (others[0], anchor)
        drawn = True
        yield Ends(
            first, last, _focus(roadmap, places - (0, 0, FOCUS_DROP * scale), last, FOCUS_DISTANCE * scale, chance)
        )
    if not drawn:
        span = f"{least:g} m or more" if math.isinf(most) else f"{least:g} to {most:g} m"
        raise NoRoute(f"no two places to stand were found {span} apart; they spread over {across:.3g} m")


def _focus(roadmap: Roadmap, points: Floats, end: Floats, distance: float, chance: np.random.Generator) -> Floats:
    """One in sight of the end, if any is."""
    misses = abs(np.log(np.linalg.norm(points - end, axis=1).clip(1e-9) / distance)) + chance.random(len(points)) / 2
    likely = points[np.argsort(misses, kind="stable")[:64]]
    return likely[roadmap.world.blocked(end, likely).argmin()]

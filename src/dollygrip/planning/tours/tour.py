"""A walk-through of a level, with no other input."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, positive
from dollygrip.model.errors import BadInput, NoRoute
from dollygrip.model.lens import Lens
from dollygrip.model.track import Track
from dollygrip.planning.floors import floor_round, place_to_stand
from dollygrip.planning.transition import plan
from dollygrip.roadmap.roadmap import Roadmap


class Unreached(NamedTuple):
    """A part of the level that no way leads to."""

    what: str
    position: Floats
    area: float
    """Square metres of floor."""


@dataclass(frozen=True, eq=False)
class Tour:
    track: Track
    seen: float
    """The share of the level that it saw, from 0 to 1."""
    unreached: list[Unreached]


def tour(
    roadmap: Roadmap,
    *,
    seconds: float = 60.0,
    seed: int = 0,
    fps: float = 60.0,
    lens: Lens | None = None,
    start: ArrayLike | None = None,
    flying: bool = False,
    eye_height: float = 1.6,
    speed: float | None = None,
    loop: bool = False,
    show: Iterable[str] = (),
    orbit: str | None = None,
) -> Tour:
    """A move between two places at eye height, which the seed chooses."""
    if show or orbit or loop or flying or speed:
        raise BadInput("a tour cannot yet fly, loop, orbit, show objects or change its speed")
    feet = place_to_stand(roadmap, None if start is None else np.asarray(start, float))
    if feet is None:
        raise NoRoute("the level has no floor with room to stand")
    eyes = floor_round(roadmap.world, feet[None])[0] + (0, 0, eye_height)
    chance = np.random.default_rng(seed)
    first = eyes[chance.integers(len(eyes))]
    last = chance.choice(eyes[np.linalg.norm(eyes - first, axis=1) < 0.4 + 0.5 * positive("seconds", seconds)])
    track = plan(roadmap, first, last).track(fps=fps, lens=lens, seconds=seconds)
    stands = track.positions[:: 1 + len(track) // 20, None]
    return Tour(track, float((~roadmap.world.blocked(stands, eyes[::10])).any(axis=0).mean()), [])

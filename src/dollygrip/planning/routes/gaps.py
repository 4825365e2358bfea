"""Gaps that movers leave, such as beside a half-open door. The roadmap has no sphere there."""

import numpy as np

from dollygrip.geometry.rotations import rotate
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.growth import Site, probe
from dollygrip.roadmap.seeds import find_seeds

_MOST_GAPS = 12
_APART = 3.0
"""In camera radii."""


def gaps_beside_movers(world: World, beside: Floats, radius: float) -> list[Vec]:
    """The middles of the openings that the camera fits, widest first, at movers that touch the spheres `beside`."""
    probes = [np.empty((0, 6))]
    for solid, shape in zip(world.solids[1:], world.shapes[1:], strict=True):
        gaps = np.linalg.norm(beside[:, :RADIUS] - solid["centre"], axis=1) - beside[:, RADIUS]
        if (gaps < solid["reach"] + _APART * radius).any():
            turn = np.array([rotate(tuple(solid["rotation_xyzw"]), tuple(axis)) for axis in np.eye(3)])
            probes.append(
                find_seeds((shape.vertices - shape.pivot) @ turn + solid["centre"], shape.faces, radius).probes
            )
    everywhere = (-np.inf,) * 3, (np.inf,) * 3
    balls, ways = probe(Site(world.solids, world.solids, *everywhere, radius), np.vstack(probes))
    balls = balls[ways.any(axis=1) & (balls[:, RADIUS] > 0)]
    chosen: list[Vec] = []
    while len(balls) and len(chosen) < _MOST_GAPS:
        chosen.append(as_vec("a gap", balls[balls[:, RADIUS].argmax(), :RADIUS]))
        balls = balls[np.linalg.norm(balls[:, :RADIUS] - chosen[-1], axis=1) > _APART * radius]
    return chosen

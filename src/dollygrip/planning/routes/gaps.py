"""Gaps that movers leave, such as beside a half-open door. The roadmap has no sphere there."""

import numpy as np

from dollygrip.geometry.rotations import rotate
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec, as_vec
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.folds import folded
from dollygrip.roadmap.grid import new_grid
from dollygrip.roadmap.probes import probe
from dollygrip.roadmap.seeds import PROBE, all_opaque, find_seeds
from dollygrip.roadmap.site import Site

_MOST_GAPS = 12
_APART = 3.0
"""In camera radii."""


def gaps_beside_movers(world: World, beside: Floats, radius: float) -> list[Vec]:
    """The middles of the openings that the camera fits, widest first, at movers that touch the spheres `beside`."""
    probes, solids = [np.empty(0, PROBE)], all_opaque(world.solids)
    for solid, shape in zip(world.solids[1:], world.shapes[1:], strict=True):
        gaps = np.linalg.norm(beside[:, :RADIUS] - solid["centre"], axis=1) - beside[:, RADIUS]
        if (gaps < solid["reach"] + _APART * radius).any():
            turn = np.array([rotate(tuple(solid["rotation_xyzw"]), tuple(axis)) for axis in np.eye(3)])
            placed = (shape.vertices - shape.pivot) @ turn + solid["centre"]
            probes.append(find_seeds(solids, folded(placed, shape.faces, radius, radius)[0], radius, 1.0).probes)
    everywhere = (-np.inf,) * 3, (np.inf,) * 3
    site, empty = Site(solids, solids, *everywhere, radius, 1.0, np.inf), new_grid(np.empty((0, 4)), 1, radius)
    balls = probe(site, empty, np.concatenate(probes))[1].spheres
    chosen: list[Vec] = []
    while len(balls) and len(chosen) < _MOST_GAPS:
        chosen.append(as_vec("a gap", balls[balls[:, RADIUS].argmax(), :RADIUS]))
        balls = balls[np.linalg.norm(balls[:, :RADIUS] - chosen[-1], axis=1) > _APART * radius]
    return chosen

"""From a level to its free spheres."""

import numpy as np

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.roadmap.balls import SKIN
from dollygrip.roadmap.grid import held, new_grid
from dollygrip.roadmap.growth import Site, grow, probe
from dollygrip.roadmap.passages import thread_passages
from dollygrip.roadmap.seeds import find_seeds

FINEST_CELL = 5.5
"""In camera radii: the smallest cells of the grid that indexes the spheres."""


def free_spheres(world: World, camera_radius: float, progress: Progress) -> Floats:
    """Rows of spheres, with those that are near in space near in the list. Movers play no part."""
    seeds = find_seeds(world.vertices, world.faces, camera_radius)
    points = seeds.details if len(seeds.details) else world.bounds
    details = World(points, np.arange(len(points)).repeat(3).reshape(-1, 3))
    low, high = (as_vec("bounds", corner) for corner in world.bounds)
    site = Site(world.solids[:1], details.solids, low, high, SKIN * camera_radius)
    progress(0.1)
    candidates, ways = probe(site, seeds.probes)
    grid = new_grid(np.empty((0, 4)), 1024, FINEST_CELL * camera_radius)
    grid = grow(site, grid, candidates, lambda done: progress(0.3 + 0.5 * done))
    grid = thread_passages(site, grid, candidates, ways, lambda done: progress(0.8 + 0.2 * done))
    spheres = held(grid)
    return spheres[_along_z_curve(spheres[:, :3])]


def _along_z_curve(points: Floats) -> Ints:
    """Morton order on each coordinate's rank, so that a few far spheres do not take up all the bits."""
    cells = (np.argsort(np.argsort(points, axis=0, kind="stable"), axis=0) << 10) // max(len(points), 1)
    codes = sum(((cells >> bit) & 1) @ (np.array([4, 2, 1]) << 3 * bit) for bit in range(10))
    return np.argsort(codes, kind="stable")

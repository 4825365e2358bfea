"""From a level to its free spheres.

A level with much surface is baked to a coarser grain: spheres in the open are larger, and fewer places are probed.
Whatever that leaves cut off is then searched at the finest grain, so only lesser short cuts are lost.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.threads import Progress
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.roadmap.balls import RADIUS, SKIN
from dollygrip.roadmap.bridges import build_bridges, find_gaps
from dollygrip.roadmap.cells import along_z_curve
from dollygrip.roadmap.folds import Surface, folded, middles_of
from dollygrip.roadmap.grid import Grid, are_covered, held, new_grid
from dollygrip.roadmap.growth import grow
from dollygrip.roadmap.links import as_graph, find_links, find_regions
from dollygrip.roadmap.passages import find_passages, thread_passages
from dollygrip.roadmap.probes import Openings, probe
from dollygrip.roadmap.seeds import TIGHT_GAP, all_opaque, find_seeds
from dollygrip.roadmap.site import COMFORTABLE, Site, is_thrifty

# In camera radii.
FINEST_CELL = 9.0
"""The smallest cells of the grid that indexes the spheres."""
_SURFACE_CELL, _CRAMPED = 8.0, 2.0

_MOST_FINE_CELLS = 40_000
"""A level whose faces take up more of `_SURFACE_CELL` than this has a grain of over 1."""
_DENSE, _MANY_FACES = 30, 200_000
"""With more faces than these, to such a cell and in all, a level's room is measured roughly."""


def free_spheres(world: World, camera_radius: float, progress: Progress) -> Floats:
    """Rows of spheres, with those that are near in space near in the list. Movers play no part."""
    level, radius = all_opaque(world.solids[:1]), SKIN * camera_radius
    surface, cells = folded(world.vertices, world.faces, radius, _SURFACE_CELL * radius)
    grain = _grain(cells)
    probes, corners = find_seeds(level, surface, radius, grain, lambda done: progress(0.2 * done))
    corners = corners if len(corners) else world.bounds
    details = World(corners, np.arange(len(corners)).repeat(3).reshape(-1, 3))
    low, high = (as_vec("bounds", corner) for corner in world.bounds)
    exact = radius if len(world.faces) > max(_DENSE * cells, _MANY_FACES) else math.inf
    site, is_tight = Site(level, details.solids, low, high, radius, grain, exact), probes["width"] < TIGHT_GAP * radius
    grid = new_grid(np.empty((0, 4)), 1024 + cells, FINEST_CELL * camera_radius)
    grid, openings = grow(site, grid, probes[~is_tight], lambda done: progress(0.2 + 0.55 * done))
    grid = _joined(site, grid, surface, openings, probes[is_tight], lambda done: progress(0.75 + 0.2 * done))
    return held(grid)[along_z_curve(held(grid), grid.finest_cell)[0]]


def _grain(cells: int) -> float:
    return math.sqrt(max(1.0, cells / _MOST_FINE_CELLS))


def _joined(
    site: Site, grid: Grid, surface: Surface, openings: Openings, tight: NDArray[Any], progress: Progress
) -> Grid:
    """Adds passages and bridges. All cores drop the many that add nothing, and the rest are tried in turn."""
    links = find_links(grid)
    graph = as_graph(held(grid), links)
    openings = Openings(*map(np.vstack, zip(openings, probe(site, grid, tight)[1], strict=True)))
    passages, gaps = [find_passages(site, grid, graph, openings)], find_gaps(site, grid, graph)
    progress(0.6)
    if site.grain > 1.0 or is_thrifty(site):
        ends, site = passages[0].trials["ends"], site._replace(grain=1.0, exact=math.inf)
        joins = np.vstack([links, ends[ends.min(axis=1) >= 0], gaps]).astype(np.int32)
        doubtful = _round_outliers(surface, graph.spheres, find_regions(joins, len(graph.spheres)), site.camera_radius)
        more = find_seeds(site.level, doubtful, site.camera_radius, 1.0).probes
        passages.append(find_passages(site, grid, graph, probe(site, grid, more[more["edge"].any(axis=1)])[1]))
    progress(0.9)
    return build_bridges(site, thread_passages(grid, graph, passages), graph, gaps)


def _round_outliers(surface: Surface, spheres: Floats, regions: Ints, camera_radius: float) -> Surface:
    """The faces near any sphere, other than a cramped one, that is cut off from the largest region."""
    outside = regions != np.bincount(regions, minlength=1).argmax()
    outliers = spheres[outside & (spheres[:, RADIUS] > _CRAMPED * camera_radius)]
    outliers[:, RADIUS] += np.minimum(outliers[:, RADIUS], COMFORTABLE * camera_radius) + 3.0 * camera_radius
    near = are_covered(middles_of(surface.vertices, surface.faces), outliers, FINEST_CELL * camera_radius)
    return Surface(surface.vertices, surface.faces[near], surface.flatness[near], surface.leans[near])

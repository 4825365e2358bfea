"""Fills the open part of free space with overlapping spheres, largest first (Oskam, 4.1.1).

The thesis picks from a uniform grid of candidates. Here each chosen sphere offers the next ones, just beyond its
surface, so sampling is as fine as the place demands. A candidate whose centre is already covered is dropped.
"""

import itertools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.clearance import clearance, nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.threads import Progress, in_chunks
from dollygrip.geometry.vectors import dot, moved, row, sub, unit
from dollygrip.model.arrays import Bools, Floats, Vec
from dollygrip.model.errors import BadInput
from dollygrip.roadmap.balls import RADIUS, set_sphere
from dollygrip.roadmap.cells import along_z_curve, largest_first
from dollygrip.roadmap.grid import Grid, held, holder, insert, with_room
from dollygrip.roadmap.probes import Openings, probe, settled
from dollygrip.roadmap.site import (
    COMFORTABLE,
    FEATURELESS,
    SMALLEST,
    Site,
    comfortable,
    is_in_niche,
    is_in_slab,
    is_in_tunnel,
    is_thrifty,
    is_within,
    spoke,
)

MOST_SPHERES = 5_000_000

_ROOM_PER_DETAIL_DISTANCE = 0.35
_LARGEST_PER_COMFORTABLE = 1.8
"""Larger spheres would blur the edges of shadows."""
_OFFER_DISTANCE, _THRIFTY_DISTANCE, _RING = 1.15, 1.35, 8
_SIZE_BAND = 0.7
_INTO_WALL = 0.55

_OFFERS = np.vstack([np.eye(3), -np.eye(3), list(itertools.product((-1, 1), repeat=3))])
_OFFERS = _OFFERS / np.linalg.norm(_OFFERS, axis=1, keepdims=True)


def grow(site: Site, grid: Grid, probes: NDArray[Any], progress: Progress) -> tuple[Grid, Openings]:
    """Chooses among the probes' spheres and all that they lead to, in bands of size.

    A probe waits for the band that its gap could hold. By then most gaps have a sphere, and need no probing.
    """
    smallest, sizes = SMALLEST * site.camera_radius, probes["width"] / 2.0 - site.camera_radius
    # Beside an edge that faces no gap, a probe only finds what growth has left, or an opening that lies aslant.
    sizes[np.isinf(sizes) & probes["edge"].any(axis=1)] = _SIZE_BAND * COMFORTABLE * site.camera_radius
    openings: list[Openings] = []
    waiting, ceiling = np.empty((0, 4)), math.inf
    floor = _SIZE_BAND * comfortable(site)
    while ceiling > 0.0:
        candidates, found = probe(site, grid, probes[(sizes >= floor) & ((sizes < ceiling) | (not openings))])
        openings.append(found)
        waiting = np.vstack([waiting, candidates[candidates[:, RADIUS] >= smallest]])
        while len(waiting) and (largest := waiting[:, RADIUS].max()) >= floor:
            grid, waiting = _band(site, grid, waiting, max(floor, _SIZE_BAND * largest))
            progress(min(1.0, (smallest / max(floor, smallest)) ** 0.5))
        ceiling, floor = floor, _SIZE_BAND * floor if floor > smallest else 0.0
    return grid, Openings(*map(np.vstack, zip(*openings, strict=True)))


def _band(site: Site, grid: Grid, offered: Floats, floor: float) -> tuple[Grid, Floats]:
    """Takes the candidates of at least that radius, and theirs in turn. Gives those left over."""
    later = []
    while len(offered):
        large = offered[:, RADIUS] >= floor
        later.append(offered[~large & (offered[:, RADIUS] >= SMALLEST * site.camera_radius)])
        grid, offered = _wave(site, grid, offered[large])
    return grid, np.vstack(later)


def _wave(site: Site, grid: Grid, candidates: Floats) -> tuple[Grid, Floats]:
    needed = np.empty(len(candidates), bool)
    in_chunks(_sift, len(needed), site, grid, candidates, needed, chunk=4096)
    candidates = candidates[needed]
    grid, first = with_room(grid, len(candidates)), len(held(grid))
    _choose(grid, candidates[largest_first(candidates, grid.finest_cell)])
    if len(held(grid)) > MOST_SPHERES:
        raise BadInput(
            f"the level needs over {MOST_SPHERES:,} spheres for a camera of radius {site.camera_radius:.3g} m; "
            "check its scale, or use a larger camera"
        )
    parents = held(grid)[first:]
    parents = parents[along_z_curve(parents, grid.finest_cell)[0]]  # Neighbours query the same part of the level.
    offered = np.zeros((len(parents) * len(_OFFERS), 4))
    in_chunks(_offer, len(parents), site, grid, parents, offered, chunk=max(16, min(512, len(parents) // 4)))
    return grid, offered


@kernel
def _choose(grid: Grid, candidates: Floats) -> None:
    for index in range(len(candidates)):
        if holder(grid, row(candidates, index)) < 0:
            insert(grid, row(candidates, index), candidates[index, RADIUS])


@kernel(nogil=True)
def _offer(first: int, stop: int, site: Site, grid: Grid, parents: Floats, offered: Floats) -> None:
    stride = _THRIFTY_DISTANCE if is_thrifty(site) else _OFFER_DISTANCE
    for parent in range(first, stop):
        centre = row(parents, parent)
        room, from_detail = parents[parent, RADIUS] + site.camera_radius, clearance(site.details, centre, np.inf)
        wanted = max(comfortable(site), _ROOM_PER_DETAIL_DISTANCE * from_detail)
        to_wall = unit(sub(nearest(site.level, centre, 1.05 * room)[1], centre))
        if from_detail > FEATURELESS * room and not is_in_tunnel(site, centre, to_wall, room):
            continue
        is_between = room < 0.99 * wanted and blocked(site.level, centre, moved(centre, to_wall, -1.2 * room))
        if is_between and is_in_slab(site, centre, to_wall, room):
            continue
        # Between facing walls, other seeds slide back to the plane that is halfway, and only add to the overlap.
        is_ringed = is_between and site.grain > 1.0
        for way in range(_RING if is_ringed else len(_OFFERS)):
            heading = spoke(to_wall, 2.0 * math.pi * way / _RING) if is_ringed else row(_OFFERS, way)
            seed = moved(centre, heading, stride * parents[parent, RADIUS])
            if dot(heading, to_wall) > _INTO_WALL or not _is_vacant(site, grid, seed, wanted):
                continue
            if blocked(site.level, centre, seed):
                continue
            ball = settled(site, grid, seed, wanted, _LARGEST_PER_COMFORTABLE * wanted, True)
            if ball.room > 0.0 and _is_vacant(site, grid, ball.centre, wanted):
                set_sphere(offered, parent * len(_OFFERS) + way, ball.centre, ball.room - site.camera_radius)


@kernel(nogil=True)
def _sift(first: int, stop: int, site: Site, grid: Grid, candidates: Floats, needed: Bools) -> None:
    for index in range(first, stop):
        centre = row(candidates, index)
        needed[index] = holder(grid, centre) < 0 and not is_in_niche(site, grid, centre, candidates[index, RADIUS])


@kernel
def _is_vacant(site: Site, grid: Grid, point: Vec, room: float) -> bool:
    return is_within(site, point, room) and holder(grid, point) < 0

"""Threads chains of small spheres through doors and gaps, but only where they join or shorten routes."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import distance, dot, lerp, moved, row, scaled, sub, unit, vec
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS, first_guess, gap_to, set_sphere, shrunk
from dollygrip.roadmap.cells import along_z_curve, largest_first
from dollygrip.roadmap.detours import is_joined, without_links
from dollygrip.roadmap.grid import MOST_NEAR, Grid, holder, insert, near, spare, with_room
from dollygrip.roadmap.links import Graph
from dollygrip.roadmap.probes import Openings
from dollygrip.roadmap.site import Site, is_thrifty, is_within

TIGHTEST = 0.01
"""In camera radii: the least room to spare, on each side, in a passage that is found."""

_MOST_LINKS = 4096
_CHAIN_FLOATS = 4 * _MOST_LINKS
_WORTHWHILE, _WELL_WORTHWHILE = 1.25, 1.6
"""A passage is kept if the way round is this many times as long; the second if the site `is_thrifty`."""
_ALIKE = 6.0
"""In their radii, rounded down to a power of two: the cells in which openings pass for the same."""
_STRIDE, _GROWTH = 1.3, 1.3
_LONG, _ROOMIER = 6.0, 2.0
"""In radii of the opening's sphere: a chain ends in any sphere once it is that long, or in one that large."""

_TRIAL = np.dtype(
    [
        ("centre", "f8", (3,)),
        ("radius", "f8"),
        ("way", "f8", (3,)),
        ("ends", "i8", (2,)),
        ("worth", "f8"),  # A way between them that is no longer than this makes the chain needless.
        ("pending", "?"),
    ],
    align=True,
)


def find_passages(site: Site, grid: Grid, graph: Graph, openings: Openings) -> NDArray[Any]:
    """The openings that would each, alone, join or shorten routes. `ends` are the spheres that one leads between."""
    trials = np.zeros(len(openings.ways), _TRIAL)
    trials["centre"], trials["radius"] = openings.spheres[:, :RADIUS], openings.spheres[:, RADIUS]
    trials["way"], trials["pending"] = openings.ways, trials["radius"] > TIGHTEST * site.camera_radius
    trials = trials[along_z_curve(openings.spheres, grid.finest_cell)[0]]
    if is_thrifty(site):
        trials = trials[_one_of_each(trials)]
    in_chunks(_thread, len(trials), site, grid, graph, trials, False, chunk=256)
    return trials[trials["pending"]]


def _one_of_each(trials: NDArray[Any]) -> Ints:
    """Of openings that are alike in size, way and place, as up the jambs of one door, the widest."""
    sizes = np.floor(np.log2(trials["radius"]))
    cells = np.floor(trials["centre"] / (_ALIKE * 2.0 ** sizes[:, None]))
    kinds = np.column_stack([cells, sizes, abs(trials["way"]).argmax(axis=1)]).astype(np.int64)
    order = np.lexsort((-trials["radius"], *kinds.T))
    return np.sort(order[np.diff(kinds[order], axis=0, prepend=kinds[order[:1]] - 1).any(axis=1)])


def thread_passages(site: Site, grid: Grid, graph: Graph, passages: NDArray[Any]) -> Grid:
    """Those that are still wanted, in turn and the widest first, since each can make the next needless."""
    trials = passages[largest_first(np.column_stack([passages["centre"], passages["radius"]]), grid.finest_cell)]
    while trials["pending"].any():
        grid, first = with_room(grid, 2 * _MOST_LINKS), int(trials["pending"].argmax())
        _thread(first, min(first + 4096, len(trials)), site, grid, without_links(graph), trials, True)
    return grid


@kernel(nogil=True)
def _thread(first: int, stop: int, site: Site, grid: Grid, graph: Graph, trials: NDArray[Any], keep: bool) -> None:
    chain = in_rows(on_stack(_CHAIN_FLOATS, np.float64), 4)
    for index in range(first, stop):
        if keep and spare(grid) < _MOST_LINKS:
            return
        trial = trials[index]
        if keep and is_joined(grid, graph, trial.ends[0], trial.ends[1], trial.worth):
            trial.pending = False
        if trial.pending:
            set_sphere(chain, 0, vec(trial.centre), trial.radius)
            count = _useful_chain(site, grid, graph, chain, trial)
            trial.pending = count > 0 and not keep
            for link in range(count if keep else 0):
                insert(grid, row(chain, link), chain[link, RADIUS])


@kernel
def _useful_chain(site: Site, grid: Grid, graph: Graph, chain: Floats, trial: Any) -> int:
    """Extends the chain's first sphere both ways, and gives the number of its spheres; 0 if it is not needed."""
    way = vec(trial.way)
    middle, one, length = _march(site, grid, chain, 1, way)
    if one < 0:
        return 0
    count, other, more = _march(site, grid, chain, middle, scaled(way, -1.0))
    trial.ends[0], trial.ends[1] = one, other
    trial.worth = (_WELL_WORTHWHILE if is_thrifty(site) else _WORTHWHILE) * (length + more)
    if other < 0 or is_joined(grid, graph, one, other, trial.worth):
        return 0
    return count


@kernel
def _march(site: Site, grid: Grid, chain: Floats, count: int, heading: Vec) -> tuple[int, int, float]:
    """Adds spheres along the middle of a passage, until one's centre is in the grid's spheres.

    Gives the new count, that sphere of the grid (-1 at a dead end), and the way to its centre in metres.
    """
    centre, radius, length, stride = row(chain, 0), chain[0, RADIUS], 0.0, _STRIDE
    while count < _MOST_LINKS and stride > 0.3:
        wanted = site.camera_radius + _GROWTH * radius + 0.1 * site.camera_radius
        seed = moved(centre, heading, stride * radius)
        ball = shrunk(site.level, seed, first_guess(site.level, seed, wanted, wanted), site.exact)
        step, fits = sub(ball.centre, centre), ball.room - site.camera_radius
        apart = distance(ball.centre, centre)
        if fits < TIGHTEST * site.camera_radius or apart > 0.95 * (radius + fits):
            stride /= 2.0
            continue
        if dot(step, heading) < 0.2 * stride * radius or not is_within(site, ball.centre, 0.0):
            break
        set_sphere(chain, count, ball.centre, fits)
        centre, radius, heading = ball.centre, fits, unit(lerp(heading, unit(step), 0.5))
        count, length, stride = count + 1, length + apart, _STRIDE
        reached = holder(grid, centre)
        # A small sphere that sits in the opening itself may lead nowhere.
        if reached >= 0 and max(length / _LONG, grid.spheres[reached, RADIUS] / _ROOMIER) > chain[0, RADIUS]:
            return count, reached, length + distance(centre, row(grid.spheres, reached))
    # It may have crossed a corridor just between two of its spheres.
    found = on_stack(MOST_NEAR, np.int64)
    for reached in found[: near(grid, centre, 0.9 * radius, 0.0, found)]:
        if gap_to(grid.spheres, reached, row(chain, 0)) > 0.0:
            return count, reached, length + distance(centre, row(grid.spheres, reached))
    return count, -1, math.inf

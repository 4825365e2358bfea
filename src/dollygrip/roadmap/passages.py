"""Threads chains of small spheres through doors and gaps, but only where they join or shorten routes."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import distance, dot, lerp, moved, row, scaled, sub, unit, vec
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.roadmap.balls import RADIUS, first_guess, gap_to, set_sphere, shrunk
from dollygrip.roadmap.cells import along_z_curve, largest_first
from dollygrip.roadmap.detours import is_joined, without_links
from dollygrip.roadmap.grid import MOST_NEAR, Grid, holder, insert, near, with_room
from dollygrip.roadmap.links import Graph
from dollygrip.roadmap.probes import Openings
from dollygrip.roadmap.site import Site, is_thrifty, is_within

TIGHTEST = 0.01
"""In camera radii: the least room to spare, on each side, in a passage that is found."""

_MOST_LINKS = 4096
_WORTHWHILE, _WELL_WORTHWHILE = 1.25, 1.6
"""A passage is kept if the way round is this many times as long; the second if the site `is_thrifty`."""
_ALIKE = 6.0
"""In their radii, rounded down to a power of two: the cells in which openings pass for the same."""
_STRIDE, _GROWTH = 1.3, 1.3
_LONG, _ROOMIER = 6.0, 2.0
"""In radii of the opening's sphere: a chain ends in any sphere once it is that long, or in one that large."""

_ROOMY = 3.5
"""In camera radii. A chain that grows this wide and meets no sphere has found a room that a coarse grain missed."""

_TRIAL = np.dtype(
    [
        ("centre", "f8", (3,)),
        ("radius", "f8"),
        ("way", "f8", (3,)),
        ("ends", "i8", (2,)),  # The spheres that it leads between; -1 for a new room.
        ("worth", "f8"),  # A way between them that is no longer than this makes the chain needless.
        ("links", "i8"),  # The number of spheres in its chain; 0 if it is needless.
    ]
)


class Passages(NamedTuple):
    trials: NDArray[Any]
    chains: Floats
    """The spheres of each, one after another."""


def find_passages(site: Site, grid: Grid, graph: Graph, openings: Openings) -> Passages:
    """The openings that would each, alone, join or shorten routes."""
    trials, found = np.zeros(len(openings.ways), _TRIAL), {}
    trials["centre"], trials["radius"] = openings.spheres[:, :RADIUS], openings.spheres[:, RADIUS]
    trials["way"] = openings.ways
    trials = trials[along_z_curve(openings.spheres, grid.finest_cell)[0]]
    trials = trials[trials["radius"] > TIGHTEST * site.camera_radius]
    if is_thrifty(site):
        trials = trials[_one_of_each(trials)]

    def march(first: int, stop: int) -> None:
        chains = np.empty((2 * _MOST_LINKS, 4))
        while first < stop:
            done, used = _march_all(site, grid, graph, trials[first:stop], chains)
            found[first], first = chains[:used].copy(), first + done

    in_chunks(march, len(trials), chunk=256)
    return Passages(
        trials[trials["links"] > 0], np.vstack([np.empty((0, 4)), *(found[each] for each in sorted(found))])
    )


def thread_passages(grid: Grid, graph: Graph, passages: Sequence[Passages]) -> Grid:
    """Those that are still wanted, in turn and the widest first, since each can make the next needless."""
    trials, chains = map(np.concatenate, zip(*passages, strict=True))
    order = largest_first(np.column_stack([trials["centre"], trials["radius"]]), grid.finest_cell)
    firsts = np.cumsum(trials["links"]) - trials["links"]
    for some in np.array_split(order, 1 + len(order) // 1024):
        grid = with_room(grid, int(trials["links"][some].sum()))
        _thread(grid, without_links(graph), trials[some], firsts[some], chains)
    return grid


def _one_of_each(trials: NDArray[Any]) -> Ints:
    """Of openings that are alike in size, way and place, as up the jambs of one door, the widest."""
    sizes = np.floor(np.log2(trials["radius"]))
    cells = np.floor(trials["centre"] / (_ALIKE * 2.0 ** sizes[:, None]))
    kinds = np.column_stack([cells, sizes, abs(trials["way"]).argmax(axis=1)]).astype(np.int64)
    order = np.lexsort((-trials["radius"], *kinds.T))
    return np.sort(order[np.diff(kinds[order], axis=0, prepend=kinds[order[:1]] - 1).any(axis=1)])


@kernel
def _thread(grid: Grid, graph: Graph, trials: NDArray[Any], firsts: Ints, chains: Floats) -> None:
    for index in range(len(trials)):
        trial, one, other = trials[index], trials[index].ends[0], trials[index].ends[1]
        if min(one, other) >= 0:
            is_wanted = not is_joined(grid, graph, one, other, trial.worth)
        else:
            is_wanted = holder(grid, vec(trial.centre)) < 0
        for link in range(firsts[index], firsts[index] + trial.links * is_wanted):
            insert(grid, row(chains, link), chains[link, RADIUS])


@kernel(nogil=True)
def _march_all(site: Site, grid: Grid, graph: Graph, trials: NDArray[Any], chains: Floats) -> tuple[int, int]:
    """Stops when `chains` may not hold another. Gives how many trials it made, and how many rows it filled."""
    done = used = 0
    while done < len(trials) and used + _MOST_LINKS <= len(chains):
        trial = trials[done]
        set_sphere(chains, used, vec(trial.centre), trial.radius)
        trial.links = _useful_chain(site, grid, graph, chains[used:], trial)
        done, used = done + 1, used + trial.links
    return done, used


@kernel
def _useful_chain(site: Site, grid: Grid, graph: Graph, chain: Floats, trial: Any) -> int:
    """Extends the chain's first sphere both ways, and gives the number of its spheres; 0 if it is not needed."""
    count, length = 1, 0.0
    for side in range(2):
        first = count
        count, reached, more = _march(site, grid, chain, first, scaled(vec(trial.way), 1.0 - 2.0 * side))
        trial.ends[side], length, widest = reached, length + more, 0.0
        for link in range(first, count):
            widest = max(widest, chain[link, RADIUS])
        if reached < 0 and (widest < _ROOMY * site.camera_radius or site.grain == 1.0):
            return 0
    one, other = trial.ends[0], trial.ends[1]
    trial.worth = (_WELL_WORTHWHILE if is_thrifty(site) else _WORTHWHILE) * length
    if max(one, other) < 0 or (min(one, other) >= 0 and is_joined(grid, graph, one, other, trial.worth)):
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
        if reached < 0 and radius > _ROOMIER * chain[0, RADIUS]:  # Out in a room, it may pass between the spheres.
            reached = _beside(grid, centre, radius, row(chain, 0))
        # A small sphere that sits in the opening itself may lead nowhere.
        if reached >= 0 and max(length / _LONG, grid.spheres[reached, RADIUS] / _ROOMIER) > chain[0, RADIUS]:
            return count, reached, length + distance(centre, row(grid.spheres, reached))
    # It may have crossed a corridor just between two of its spheres.
    reached = _beside(grid, centre, radius, row(chain, 0))
    return count, reached, length + distance(centre, row(grid.spheres, reached)) if reached >= 0 else math.inf


@kernel
def _beside(grid: Grid, centre: Vec, radius: float, opening: Vec) -> int:
    """A sphere of the grid that overlaps that one and does not hold the opening, or -1."""
    found = on_stack(MOST_NEAR, np.int64)
    for sphere in found[: near(grid, centre, 0.9 * radius, 0.0, found)]:
        if gap_to(grid.spheres, sphere, opening) > 0.0:
            return sphere
    return -1

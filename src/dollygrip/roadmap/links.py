"""Which spheres lead to which: a link for each portal, but for those that a third sphere makes needless."""

from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import distance, dot, row, sub
from dollygrip.model.arrays import Floats, Ints
from dollygrip.roadmap.balls import RADIUS, gap_to
from dollygrip.roadmap.cells import along_z_curve
from dollygrip.roadmap.grid import MOST_NEAR, Grid, held, near

_MOST_LINKS_TO_LARGER = 32


class Graph(NamedTuple):
    """The roadmap as kernels see it. Sphere i leads to `neighbours[firsts[i]:firsts[i + 1]]`."""

    spheres: Floats
    firsts: Ints
    neighbours: Ints


def find_links(grid: Grid) -> Ints:
    """Pairs of overlapping spheres, each pair once."""
    order, found = along_z_curve(held(grid), grid.finest_cell)[0], {}

    def link(first: int, stop: int) -> None:
        links = np.empty((_MOST_LINKS_TO_LARGER * (stop - first), 2), np.int32)
        found[first] = links[: _link(grid, order[first:stop], links)].copy()

    in_chunks(link, len(order), chunk=1024)
    return np.vstack([found[first] for first in sorted(found)])


def as_graph(spheres: Floats, links: Ints) -> Graph:
    firsts = np.r_[0, np.cumsum(np.bincount(links.ravel(), minlength=len(spheres)))]
    graph = Graph(spheres, firsts, np.empty(links.size, np.int64))
    _list_neighbours(links, firsts.copy(), graph.neighbours)
    return graph


def find_regions(links: Ints, count: int) -> Ints:
    """A number for each sphere, the same for all that a camera can travel between."""
    regions = np.arange(count)
    _unite(links, regions)
    return regions


@kernel(nogil=True)
def _link(grid: Grid, some: Ints, links: Ints) -> int:
    """Links each of some spheres to those that are larger, and gives the number of links."""
    spheres, found, total = grid.spheres, on_stack(MOST_NEAR, np.int64), 0
    for index in some:
        radius, most = spheres[index, RADIUS], total + _MOST_LINKS_TO_LARGER
        count = near(grid, row(spheres, index), radius, 0.0, found)
        for other in found[:count]:
            is_larger = spheres[other, RADIUS] > radius or (spheres[other, RADIUS] == radius and other > index)
            if is_larger and total < most and not _is_bypassed(spheres, index, other, found[:count]):
                links[total, 0], links[total, 1], total = index, other, total + 1
    return total


@kernel
def _list_neighbours(links: Ints, slots: Ints, neighbours: Ints) -> None:
    for link in range(len(links)):
        for end in range(2):
            neighbours[slots[links[link, end]]] = links[link, 1 - end]
            slots[links[link, end]] += 1


@kernel
def _is_bypassed(spheres: Floats, one: int, other: int, beside_one: Ints) -> bool:
    """Whether a third sphere overlaps both and lies between them. Its links are shorter, so connection is kept."""
    a, b = row(spheres, one), row(spheres, other)
    for third in beside_one:
        c = row(spheres, third)
        between = dot(sub(a, c), sub(b, c)) < -0.2 * distance(a, c) * distance(b, c)
        if between and gap_to(spheres, third, b) < spheres[other, RADIUS]:
            return True
    return False


@kernel
def _unite(links: Ints, regions: Ints) -> None:
    """Union-find, in which a root is the lowest sphere of its region."""
    for link in range(len(links)):
        one, other = np.int64(links[link, 0]), np.int64(links[link, 1])
        while regions[one] != regions[other]:
            if regions[one] < regions[other]:
                one, other = other, one
            regions[one], one = regions[other], regions[one]
    for sphere in range(len(regions)):
        regions[sphere] = regions[regions[sphere]]

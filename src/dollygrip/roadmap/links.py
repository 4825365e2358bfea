"""Which spheres lead to which: a link for each portal, but for those that a third sphere makes needless."""

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import distance, dot, row, sub
from dollygrip.model.arrays import Floats, Ints
from dollygrip.roadmap.balls import RADIUS, gap_to
from dollygrip.roadmap.grid import MOST_NEAR, Grid, held, near

_MOST_LINKS_TO_LARGER = 32


def find_links(grid: Grid) -> Ints:
    """Pairs of overlapping spheres, each pair once."""
    larger = np.full((len(held(grid)), _MOST_LINKS_TO_LARGER), -1, np.int32)
    in_chunks(_link, len(larger), grid, larger, chunk=1024)
    return np.column_stack([np.nonzero(larger >= 0)[0].astype(np.int32), larger[larger >= 0]])


def as_neighbours(links: Ints, count: int) -> tuple[Ints, Ints]:
    """Compressed rows: sphere i leads to `neighbours[firsts[i]:firsts[i + 1]]`."""
    sources, targets = links.T.ravel(), links[:, ::-1].T.ravel()
    firsts = np.r_[0, np.cumsum(np.bincount(sources, minlength=count))]
    return firsts, targets[np.argsort(sources, kind="stable")].astype(np.int64)


def find_regions(links: Ints, count: int) -> Ints:
    """A number for each sphere, the same for all that a camera can travel between."""
    regions = np.arange(count)
    _unite(links, regions)
    return regions


@kernel(nogil=True)
def _link(first: int, stop: int, grid: Grid, larger: Ints) -> None:
    spheres, found = grid.spheres, on_stack(MOST_NEAR, np.int64)
    for index in range(first, stop):
        radius, links = spheres[index, RADIUS], 0
        count = near(grid, row(spheres, index), radius, found)
        for slot in range(count):
            other = found[slot]
            is_larger = spheres[other, RADIUS] > radius or (spheres[other, RADIUS] == radius and other > index)
            if is_larger and links < _MOST_LINKS_TO_LARGER and not _is_bypassed(spheres, index, other, found[:count]):
                larger[index, links], links = other, links + 1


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

"""Tells what is really there from haze, stray points and small clumps in mid-air. Lengths are in cells."""

import numpy as np

from dollygrip.formats.scans.cells import Cells
from dollygrip.formats.scans.planes import Planes
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import distance, row
from dollygrip.model.arrays import Bools, Floats, Ints

SOLID_COVER, SOLID_OPACITY = 0.5, 0.4
"""Splats fill a cell if together they hide this much of it, or if, like a wire's, they are this opaque."""
FLAT_SHARE, SPARSE_FLAT_SHARE = 0.42, 0.6
"""A cell whose plane holds this much of its neighbourhood is part of a surface. Far-flung points need more."""
TOUCHING = 2.8
FEWEST_IN_A_DETAIL, FEWEST_IN_A_THING = 5, 10
"""Points: in what stands out from a surface, and in what touches nothing."""


def opaque(cells: Cells) -> Bools:
    return (cells.weights >= SOLID_COVER) | (cells.opacities >= SOLID_OPACITY)


def real(cells: Cells, planes: Planes, near: Ints, longest_link: float, smallest_radius: float) -> Bools:
    """Surfaces, however sparse, and whatever else is joined up into something of some size, however thin."""
    points = cells.points
    crowded = np.linalg.norm(points[near[:, min(3, near.shape[1] - 1)]] - points, axis=1) < TOUCHING
    flat = planes.shares >= np.where(crowded, FLAT_SHARE, SPARSE_FLAT_SHARE)
    details = _groups(points, near, np.where(flat, 0.0, TOUCHING))
    kept = flat | (np.bincount(details, cells.counts)[details] >= FEWEST_IN_A_DETAIL)
    things = _groups(points, near, np.where(flat, longest_link, TOUCHING) * kept)
    sizes = np.bincount(things).clip(1)
    variances = sum(
        np.bincount(things, axis**2) / sizes - (np.bincount(things, axis) / sizes) ** 2 for axis in points.T
    )
    large = (variances >= smallest_radius**2) & (np.bincount(things, cells.counts) >= FEWEST_IN_A_THING)
    return kept & large[things]


def _groups(points: Floats, near: Ints, reaches: Floats) -> Ints:
    """A number that points share if a chain of neighbours joins them, each within the reach of both its ends."""
    roots = np.arange(len(points))
    _join(points, near, reaches, roots)
    return roots


@kernel
def _join(points: Floats, near: Ints, reaches: Floats, roots: Ints) -> None:
    for one in range(len(points)):
        for other in near[one]:
            reach = min(reaches[one], reaches[other])
            if reach > 0.0 and distance(row(points, one), row(points, other)) < reach:
                a, b = _root(roots, one), _root(roots, int(np.int64(other)))
                roots[max(a, b)] = min(a, b)
    for one in range(len(points)):
        roots[one] = roots[roots[one]]


@kernel
def _root(roots: Ints, item: int) -> int:
    while roots[item] != item:
        roots[item] = roots[roots[item]]
        item = roots[item]
    return item

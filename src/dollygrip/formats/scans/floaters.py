"""Tells what is really there from haze, stray points and small clumps in mid-air. Lengths are in cells."""

import numpy as np

from dollygrip.formats.scans.cells import Cells
from dollygrip.formats.scans.planes import BAND, Planes, within
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import dot, norm, row, sub
from dollygrip.model.arrays import Bools, Floats, Ints

SOLID_COVER, SOLID_OPACITY = 0.5, 0.4
"""Splats fill a cell if together they hide this much of it, or if, like a wire's, they are this opaque."""
FLAT_SHARE, SPARSE_FLAT_SHARE = 0.42, 0.6
"""A cell whose plane holds this much of its neighbourhood is part of a surface. Far-flung points need more."""
TOUCHING, CROWD = 2.8, 9
"""A cell is not far-flung if it touches so many, which is more than a clump fills."""
FAINT, ADJACENT = 0.2, 1.8
"""A cell with under this share of a neighbour's points has this shorter reach, so strays do not tie clumps to walls."""
FEWEST_IN_A_DETAIL, FEWEST_IN_A_THING = 5, 10
"""Points: in what stands out from a surface, and in what touches nothing."""


def opaque(cells: Cells) -> Bools:
    return (cells.weights >= SOLID_COVER) | (cells.opacities >= SOLID_OPACITY)


def real(cells: Cells, planes: Planes, near: Ints, longest_link: float, smallest_radius: float) -> Bools:
    """Surfaces, however sparse, and whatever else is joined up into something of some size, however thin."""
    points = cells.points
    crowded = np.linalg.norm(points[near[:, min(CROWD, near.shape[1] - 1)]] - points, axis=1) < TOUCHING
    votes = np.empty(len(points))
    _vote(points, planes, near, votes)
    flat = np.minimum(planes.shares, votes) >= np.where(crowded, FLAT_SHARE, SPARSE_FLAT_SHARE)
    reaches = np.where(cells.counts < FAINT * cells.counts[near[:, :CROWD]].max(axis=1), ADJACENT, TOUCHING)
    details = _groups(points, planes.normals, near, np.where(flat, 0.0, reaches))
    kept = flat | (np.bincount(details, cells.counts)[details] >= FEWEST_IN_A_DETAIL)
    things = _groups(points, planes.normals, near, np.where(flat, longest_link, reaches) * kept)
    counts = np.bincount(things, cells.counts)
    shares = cells.counts / counts[things]
    variances = sum(
        np.bincount(things, shares * axis**2) - np.bincount(things, shares * axis) ** 2 for axis in points.T
    )
    large = (variances >= smallest_radius**2) & (counts >= FEWEST_IN_A_THING)
    return kept & large[things]


@kernel
def _vote(points: Floats, planes: Planes, near: Ints, votes: Floats) -> None:
    """The share of its neighbours in each cell's plane. Counted by their points, one dense clump would be most."""
    for cell in range(len(points)):
        centre, normal, held = row(planes.points, cell), row(planes.normals, cell), 0.0
        for other in near[cell]:
            held += within(dot(sub(row(points, other), centre), normal), BAND)
        votes[cell] = held / near.shape[1]


def _groups(points: Floats, normals: Floats, near: Ints, reaches: Floats) -> Ints:
    """A number that points share if a chain of neighbours joins them, each within the reach of both its ends.

    Those that do not touch must also lie in one plane.
    """
    roots = np.arange(len(points))
    _join(points, normals, near, reaches, roots)
    return roots


@kernel
def _join(points: Floats, normals: Floats, near: Ints, reaches: Floats, roots: Ints) -> None:
    for one in range(len(points)):
        for other in near[one]:
            reach, spoke = min(reaches[one], reaches[other]), sub(row(points, other), row(points, one))
            if max(abs(dot(spoke, row(normals, one))), abs(dot(spoke, row(normals, other)))) > BAND:
                reach = min(reach, TOUCHING)
            if norm(spoke) < reach:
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

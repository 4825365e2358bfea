"""The plane that each cell lies in. It takes out the noise, and keeps corners sharp and a thin wall's sides apart.

Lengths are in cells.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dollygrip.formats.scans.cells import Cells
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import ZERO, add, cross, dot, moved, row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec

NEIGHBOURS, NEAREST = 20, 7
BAND = 0.75
"""A point further than this from a plane has no part in it."""
CLEAN_SHARE = 0.88
"""A plane that holds this share of a neighbourhood is not bettered."""
ALIKE = math.cos(math.radians(20))
CHUNK = 1 << 14

type Plane = tuple[Vec, Vec]
"""A point and a unit normal."""


class Planes(NamedTuple):
    points: Floats
    normals: Floats
    shares: Floats
    """How much of the neighbourhood is in the plane."""
    spreads: Floats
    """The root mean square distance from it of those points."""


def neighbours_of(points: Floats) -> Ints:
    """The nearest to each point, itself first."""
    tree, ranks = KDTree(points, balanced_tree=False), [*range(1, min(NEIGHBOURS, len(points)) + 1)]
    near = np.empty((len(points), len(ranks)), np.int32)

    def query(first: int, stop: int) -> None:
        near[first:stop] = tree.query(points[first:stop], ranks, eps=0.1)[1]

    in_chunks(query, len(points), chunk=CHUNK)
    return near


def fitted(cells: Cells, near: Ints) -> Planes:
    """Each plane's point is the cell's own, moved on to it."""
    count = len(near)
    one, other = (Planes(np.empty((count, 3)), np.empty((count, 3)), np.zeros(count), np.empty(count)) for _ in "ab")
    in_chunks(_fit, count, cells, near, other, one, chunk=CHUNK)
    in_chunks(_fit, count, cells, near, one, other, chunk=CHUNK)
    in_chunks(_smooth, count, cells, near, other, one, chunk=CHUNK)
    in_chunks(_smooth, count, cells, near, one, other, chunk=CHUNK)
    return other


@kernel(nogil=True)
def _fit(first: int, stop: int, cells: Cells, near: Ints, before: Planes, after: Planes) -> None:
    """The first time, a cell tries the planes of its neighbourhood. The second, those that its neighbours found."""
    for cell in range(first, stop):
        own, ring, fresh = row(cells.points, cell), near[cell], before.shares[cell] == 0.0
        best, most = (own, (0.0, 0.0, 1.0)), -1.0
        for trial in range(2 if fresh else len(ring)):
            if fresh:
                plane = own, _through(cells, ring, NEAREST if trial else len(ring), best, math.inf)[1]
                plane = _through(cells, ring, len(ring), plane, BAND)
            else:
                plane = row(before.points, ring[trial]), row(before.normals, ring[trial])
            closeness = within(dot(sub(own, plane[0]), plane[1]), 1.5 * BAND)
            share = closeness * _support(cells, ring, plane)[0] if closeness > most else 0.0
            if share > most:
                best, most = plane, share
            if most > CLEAN_SHARE:
                break
        best = _through(cells, ring, len(ring), best, BAND)
        share, after.spreads[cell] = _support(cells, ring, best)
        height = dot(sub(own, best[0]), best[1])
        after.shares[cell] = max(share * within(height, 2.0 * BAND), 1e-9)
        set_row(after.points, cell, moved(own, best[1], -height))
        set_row(after.normals, cell, best[1])


@kernel
def within(height: float, band: float) -> float:
    return max(1.0 - (height / band) ** 2, 0.0) ** 2


@kernel
def _through(cells: Cells, ring: Ints, count: int, guess: Plane, band: float) -> Plane:
    """The least-squares plane of those of the first `count` neighbours that are within a band round the guess."""
    total, mean, squares, products = 0.0, ZERO, ZERO, ZERO
    for rank in range(min(count, len(ring))):
        other = ring[rank]
        x, y, z = spoke = sub(row(cells.points, other), guess[0])
        weight, scatter = cells.weights[other] * within(dot(spoke, guess[1]), band), cells.scatters[other]
        total, mean = total + weight, moved(mean, spoke, weight)
        squares = moved(squares, (x * x + scatter[0], y * y + scatter[1], z * z + scatter[2]), weight)
        products = moved(products, (x * y + scatter[3], y * z + scatter[4], z * x + scatter[5]), weight)
    if total == 0.0:
        return guess
    x, y, z = mean = scaled(mean, 1 / total)
    xx, yy, zz = sub(scaled(squares, 1 / total), (x * x - 1e-4, y * y - 1e-4, z * z - 1e-4))
    xy, yz, zx = sub(scaled(products, 1 / total), (x * y, y * z, z * x))
    return add(guess[0], mean), _least_axis((xx, xy, zx), (xy, yy, yz), (zx, yz, zz))


@kernel
def _least_axis(a: Vec, b: Vec, c: Vec) -> Vec:
    """The eigenvector of a covariance's least eigenvalue, which high powers of its adjugate single out."""
    a, b, c = cross(b, c), cross(c, a), cross(a, b)
    for _ in range(4):
        shrink = 1 / (a[0] + b[1] + c[2]) ** 2
        ab, bc, ca = dot(a, b) * shrink, dot(b, c) * shrink, dot(c, a) * shrink
        a, b, c = (dot(a, a) * shrink, ab, ca), (ab, dot(b, b) * shrink, bc), (ca, bc, dot(c, c) * shrink)
    return unit(a if a[0] >= max(b[1], c[2]) else b if b[1] >= c[2] else c)


@kernel
def _support(cells: Cells, ring: Ints, plane: Plane) -> tuple[float, float]:
    """The share of the neighbourhood that is in a plane, and its spread about it."""
    total, held, variance = 0.0, 1e-300, 0.0
    x, y, z = plane[1]
    for other in ring:
        height, scatter = dot(sub(row(cells.points, other), plane[0]), plane[1]), cells.scatters[other]
        weight = cells.weights[other] * within(height, BAND)
        inner = dot((x * x, y * y, z * z), (scatter[0], scatter[1], scatter[2]))
        inner += 2 * dot((x * y, y * z, z * x), (scatter[3], scatter[4], scatter[5]))
        total, held, variance = total + cells.weights[other], held + weight, variance + weight * (height**2 + inner)
    return held / total, math.sqrt(max(variance / held, 0.0))


@kernel(nogil=True)
def _smooth(first: int, stop: int, cells: Cells, near: Ints, before: Planes, after: Planes) -> None:
    """Averages each plane with the neighbours' that are like it. Halfway normals keep a curved surface's size."""
    for cell in range(first, stop):
        point, normal = row(before.points, cell), row(before.normals, cell)
        total, rise, spread, mean = 0.0, 0.0, 0.0, ZERO
        for other in near[cell]:
            theirs, spoke = row(before.normals, other), sub(row(before.points, other), point)
            theirs = scaled(theirs, math.copysign(1.0, dot(theirs, normal)))
            if dot(theirs, normal) > ALIKE:
                height = dot(spoke, unit(add(normal, theirs)))
                weight = before.shares[other] ** 4 * within(height, BAND)
                total, rise, mean = total + weight, rise + weight * height, moved(mean, theirs, weight)
                spread += weight * before.spreads[other]
        set_row(after.points, cell, moved(point, normal, rise / total))
        set_row(after.normals, cell, unit(scaled(mean, 1 / total)))
        after.shares[cell], after.spreads[cell] = before.shares[cell], spread / total

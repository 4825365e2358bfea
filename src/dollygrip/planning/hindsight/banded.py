"""Least squares on a chain of 3-vectors, where each term touches at most four neighbours.

The normal equations are then banded, so a Gauss-Newton step takes time in proportion to the chain's length.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import ZERO, dot, moved, row, scaled, sub
from dollygrip.model.arrays import Floats, Vec

BAND = 12

VELOCITY, ACCELERATION, JERK = (-1.0, 1.0), (1.0, -2.0, 1.0), (-1.0, 3.0, -3.0, 1.0)
"""Differences between neighbours."""

HALVINGS = 6
"""A step that raises the cost is halved this many times before the descent gives up."""


class Normals(NamedTuple):
    band: Floats
    """(3 n, BAND): each row of the matrix, from its diagonal on."""
    gradient: Floats


def descend(
    chain: Floats,
    assemble: Callable[[Floats, Normals], float],
    *,
    free: slice,
    steps: int,
    damping: float,
    enough: float,
) -> None:
    """Improves the `free` rows of `chain`, in place.

    `assemble` adds every term to the equations and gives the cost. A step shorter than `enough` is the last.
    """
    from scipy.linalg.lapack import dpbsv

    def linearised(trial: Floats) -> tuple[float, Normals]:
        normals = Normals(np.zeros((chain.size, BAND)), np.zeros(chain.size))
        normals.band[:, 0] = damping
        return assemble(trial, normals), normals

    step, unknowns = np.zeros_like(chain), slice(3 * free.start, 3 * free.stop)
    cost, normals = linearised(chain)
    for _ in range(steps):
        _, solution, failed = dpbsv(normals.band[unknowns].T, normals.gradient[unknowns], lower=1, overwrite_ab=1)
        if failed:
            break
        step[free] = solution.reshape(-1, 3)
        for _ in range(HALVINGS):
            lower, normals = linearised(chain - step)
            if lower <= cost:
                break
            step /= 2
        else:
            break
        chain -= step
        cost = lower
        if abs(step).max() < enough:
            break


@kernel
def add_term(normals: Normals, first: int, slopes: Any, residual: float, weight: float) -> float:
    """Adds `weight * residual²`, and gives it. `slopes` are the residual's gradients at rows `first` and on."""
    for a in range(len(slopes)):
        for i in range(3):
            line, slope = 3 * (first + a) + i, weight * slopes[a][i]
            normals.gradient[line] += slope * residual
            for b in range(a, len(slopes)):
                for j in range(i if a == b else 0, 3):
                    normals.band[line, 3 * (b - a) + j - i] += slope * slopes[b][j]
    return weight * residual * residual


@kernel
def add_limit(normals: Normals, first: int, slopes: Any, excess: float, weight: float) -> float:
    """A term that counts only while `excess` is above zero."""
    return add_term(normals, first, slopes, excess, weight) if excess > 0.0 else 0.0


@kernel
def combined(chain: Floats, first: int, stencil: Any) -> Vec:
    """The sum of the rows from `first` on, each times its number in `stencil`."""
    total = ZERO
    for a in range(len(stencil)):
        total = moved(total, row(chain, first + a), stencil[a])
    return total


@kernel
def spline_weights(place: float, count: int) -> tuple[int, tuple[float, float, float, float]]:
    """The first row and the stencil that give the chain's cubic B-spline at a place between its rows."""
    first = min(max(int(place) - 1, 0), count - 4)
    t = place - first - 1.0
    s = 1.0 - t
    return first, (s**3 / 6.0, 2.0 / 3.0 - t * t + t**3 / 2.0, 2.0 / 3.0 - s * s + s**3 / 2.0, t**3 / 6.0)


@kernel
def add_pull(normals: Normals, chain: Floats, first: int, stencil: Any, target: Vec, weight: float) -> float:
    """Adds `weight` times the squared distance of a combination of rows from `target`, and gives it."""
    miss = sub(combined(chain, first, stencil), target)
    for a in range(len(stencil)):
        pull = scaled(miss, weight * stencil[a])
        for i in range(3):
            normals.gradient[3 * (first + a) + i] += pull[i]
            for b in range(a, len(stencil)):
                normals.band[3 * (first + a) + i, 3 * (b - a)] += weight * stencil[a] * stencil[b]
    return weight * dot(miss, miss)

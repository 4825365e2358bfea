"""Simple shapes, for levels that are built in code."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, Ints

_BOX_SIDES = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def box(low: ArrayLike, high: ArrayLike) -> tuple[Floats, Ints]:
    """Vertices and faces of the box between two corners."""
    vertices = np.array(list(itertools.product(*np.array([low, high], float).T)))
    return vertices, _triangles(_BOX_SIDES)


def cylinder(base: ArrayLike, radius: float, height: float, sides: int = 16) -> tuple[Floats, Ints]:
    """Vertices and faces of a closed, upright cylinder."""
    angles = np.arange(sides) * 2 * np.pi / sides
    ring = np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.zeros(sides)])
    here, after = np.arange(sides), np.roll(np.arange(sides), -1)
    walls = _triangles(np.column_stack([here, after, after + sides, here + sides]))
    cap = np.column_stack([np.zeros(sides - 2, int), here[1:-1], here[2:]])
    vertices = np.vstack([ring, ring + np.array([0, 0, height])]) + np.asarray(base, float)
    return vertices, np.vstack([walls, cap[:, ::-1], cap + sides])


def lathed(outline: ArrayLike, sides: int) -> tuple[Floats, Ints]:
    """Vertices and faces of rows of radius and height, turned about Z."""
    radii, heights = np.asarray(outline, float).T[..., None]
    angles = np.arange(sides) * 2 * np.pi / sides
    vertices = np.dstack([radii * np.cos(angles), radii * np.sin(angles), heights.repeat(sides, axis=1)])
    here = np.arange(len(radii) * sides).reshape(-1, sides)
    after = np.roll(here, -1, axis=1)
    return vertices.reshape(-1, 3), _triangles(np.dstack([here[:-1], after[:-1], after[1:], here[1:]]).reshape(-1, 4))


def _triangles(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

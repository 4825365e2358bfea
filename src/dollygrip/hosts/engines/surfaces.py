"""Triangles for the shapes that engines describe by numbers alone."""

import numpy as np

from dollygrip.geometry.primitives import lathed
from dollygrip.model.arrays import Floats, Ints

SIDES = 32
"""Round shapes are then within half a percent of their radius of the true surface."""


def grid_faces(rows: int, columns: int) -> Ints:
    """Two triangles for each cell of a grid of vertices that is stored row by row."""
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
    beside, above = corner + 1, corner + columns
    return np.stack([corner, beside, above + 1, corner, above + 1, above], axis=-1).reshape(-1, 3)


def capsule(radius: float, half_length: float) -> tuple[Floats, Ints]:
    """Along Z, about the origin. With no length it is a sphere."""
    arc = np.linspace(0, np.pi / 2, SIDES // 4 + 1)
    radii, heights = radius * np.cos(arc), half_length + radius * np.sin(arc)
    return lathed(np.column_stack([np.r_[radii[::-1], radii], np.r_[-heights[::-1], heights]]), SIDES)


def height_field(heights: Floats, low: tuple[float, float], high: tuple[float, float]) -> tuple[Floats, Ints]:
    """The surface between two corners. Each row of `heights` runs along X, and the first has the lowest Y."""
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(low[0], high[0], columns), np.linspace(low[1], high[1], rows))
    return np.stack([x, y, heights], axis=-1).reshape(-1, 3), grid_faces(rows, columns)

"""The flat land that characters walk on: its obstacles, and grids over it for routes and eyesight."""

import functools
import itertools
import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dollygrip.stories.scenery import Rectangle

type Point = tuple[float, float]

NEARBY = 2.0
"""Metres: the side of the squares by which obstacles are looked up, and more than any character's radius."""

SCAN = 0.7
"""Cells between the points of a line that are looked up."""

ROUTES_KEPT = 256


class Obstacle(NamedTuple):
    """Everything within `radius` of a rectangle. With a rectangle of no size, it is a cylinder."""

    area: Rectangle
    radius: float = 0.0

    def offset(self, x: float, y: float) -> Point:
        """From the nearest point of the rectangle."""
        west, south, east, north = self.area
        return x - min(max(x, west), east), y - min(max(y, south), north)

    def gaps(self, x: Any, y: Any) -> Any:
        """How far each point is outside it."""
        west, south, east, north = self.area
        return np.hypot(x - np.clip(x, west, east), y - np.clip(y, south, north)) - self.radius


def cylinder(x: float, y: float, radius: float) -> Obstacle:
    return Obstacle((x, y, x, y), radius)


class Ground:
    """An `area` with obstacles, and a grid whose open cells are further than `margin` from them and from the edge."""

    def __init__(self, area: Rectangle, obstacles: Sequence[Obstacle], cell: float, margin: float) -> None:
        self.area, self.obstacles, self.cell = area, obstacles, cell
        west, south, east, north = area
        x, y = np.meshgrid(
            np.arange(west, east + cell, cell) + cell / 2, np.arange(south, north + cell, cell) + cell / 2
        )
        gaps = [x - west, east - x, y - south, north - y, *(each.gaps(x, y) for each in obstacles)]
        self._open = np.min(gaps, axis=0) > margin
        self._rows: list[list[bool]] = self._open.tolist()
        self._middles = np.column_stack([x[self._open], y[self._open]])
        self._near = functools.cache(self._obstacles_near)
        self._towards = functools.lru_cache(ROUTES_KEPT)(self._next_cells)

    def is_clear(self, start: Point, end: Point, skip: float = 0.0) -> bool:
        """Whether the cells along a line are open, but for its first `skip` metres."""
        (west, south, east, north), rows, cell = self.area, self._rows, self.cell
        if not (west < end[0] < east and south < end[1] < north):
            return False
        steps = math.ceil(math.dist(start, end) / (SCAN * cell)) or 1
        x, y = (start[0] - west) / cell, (start[1] - south) / cell
        dx, dy = (end[0] - start[0]) / (cell * steps), (end[1] - start[1]) / (cell * steps)
        return all(rows[int(y + dy * n)][int(x + dx * n)] for n in range(math.ceil(skip / (SCAN * cell)), steps + 1))

    def anywhere(self, chance: random.Random) -> Point:
        return tuple(self._middles[chance.randrange(len(self._middles))].tolist())

    def route(self, start: Point, end: Point) -> list[Point]:
        """The middles of the cells on a shortest way, and then `end`."""
        cells, following = [self._nearest_cell(start)], self._towards(self._nearest_cell(end))
        while (cell := following[cells[-1]]) >= 0:
            cells.append(cell)
        return [*map(tuple, self._middles[cells].tolist()), end]

    def pushed_out(self, x: float, y: float, radius: float) -> Point:
        """The place for a character who has just stepped to (x, y), which slides it along whatever it touches."""
        for obstacle in self._near(x // NEARBY, y // NEARBY):
            x, y = outside(obstacle, x, y, radius)
        west, south, east, north = self.area
        return min(max(x, west + radius), east - radius), min(max(y, south + radius), north - radius)

    def _obstacles_near(self, column: float, row: float) -> list[Obstacle]:
        x, y = (column + 0.5) * NEARBY, (row + 0.5) * NEARBY
        return [each for each in self.obstacles if math.hypot(*each.offset(x, y)) < each.radius + 2 * NEARBY]

    def _nearest_cell(self, point: Point) -> int:
        return int((abs(self._middles[:, 0] - point[0]) + abs(self._middles[:, 1] - point[1])).argmin())

    def _next_cells(self, goal: int) -> Any:
        from scipy.sparse.csgraph import dijkstra

        return dijkstra(self._steps, indices=goal, return_predecessors=True)[1]

    @functools.cached_property
    def _steps(self) -> Any:
        """The length of the step between each open cell and its eight neighbours."""
        from scipy.sparse import csr_array

        numbers = np.pad(
            np.where(self._open, self._open.cumsum().reshape(self._open.shape) - 1, -1), 1, constant_values=-1
        )
        steps = []
        for shift in filter(any, itertools.product((-1, 0, 1), repeat=2)):
            beside = np.roll(numbers, shift, (0, 1))
            both = (numbers >= 0) & (beside >= 0)
            steps.append((numbers[both], beside[both], np.full(both.sum(), math.hypot(*shift))))
        starts, ends, lengths = map(np.concatenate, zip(*steps, strict=True))
        return csr_array((lengths, (starts.astype(np.int32), ends.astype(np.int32))))


def outside(obstacle: Obstacle, x: float, y: float, radius: float) -> Point:
    """The nearest place to (x, y) at which a circle of that radius does not overlap the obstacle."""
    dx, dy = obstacle.offset(x, y)
    gap, least = math.hypot(dx, dy), obstacle.radius + radius
    return (x + dx * (least / gap - 1), y + dy * (least / gap - 1)) if 0.0 < gap < least else (x, y)


def bearing(start: Point, end: Point) -> float:
    """Radians anticlockwise from east."""
    return math.atan2(end[1] - start[1], end[0] - start[0])


def ahead(start: Point, heading: float, metres: float) -> Point:
    return start[0] + metres * math.cos(heading), start[1] + metres * math.sin(heading)


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share

"""The way out of a nook that is too narrow to hold a sphere of the roadmap, such as a crooked blind alley."""

from collections.abc import Generator

import numpy as np

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec
from dollygrip.roadmap.site import COMFORTABLE

_MOST_CELLS = 200_000
_CELL = 0.5
"""In camera radii."""
_STEPS = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))


def way_out(world: World, point: Vec, radius: float) -> Generator[int, None, Floats | None]:
    """Floods a fine lattice until it comes to a roomy place. Gives the clear path there, and yields work done."""
    origin, cell, roomy = np.array(point), _CELL * radius, COMFORTABLE / 2 * radius
    came_from = {(0, 0, 0): (0, 0, 0)}
    front = list(came_from)
    while front and len(came_from) < _MOST_CELLS:
        offers = {(x + u, y + v, z + w): (x, y, z) for x, y, z in front for u, v, w in _STEPS}
        cells = [each for each in offers if each not in came_from]
        if not cells:
            break
        ends, starts = origin + cell * np.array(cells), origin + cell * np.array([offers[each] for each in cells])
        clear = np.isinf(world.sweep(starts, ends, radius))
        front = [each for each, is_clear in zip(cells, clear, strict=True) if is_clear]
        came_from.update({each: offers[each] for each in front})
        yield len(cells)
        room = world.clearance(ends[clear], within=roomy)
        if len(room) and room.max() >= roomy:
            path = [front[room.argmax()]]
            while path[-1] != (0, 0, 0):
                path.append(came_from[path[-1]])
            return origin + cell * np.array(path[::-1])
    return None

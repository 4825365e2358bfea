"""Where a person can stand and walk in a level. Lengths are for one of human height, times `scale`."""

from typing import Any

import numpy as np
from scipy import sparse, spatial

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.roadmap.roadmap import Roadmap

CELL, REACH, STOREYS = 0.2, 25.0, 6
STEP_UP, BERTH, WIDE_BERTH = 0.25, 0.38, 0.9

_UP = np.array([0.0, 0.0, 1.0])
_LEVEL = 0.75
"""The least upward part of a floor's normal."""
_ROUND = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1)])


def floor_round(world: World, starts: Floats, scale: float = 1.0) -> tuple[Floats, Any]:
    """The largest stretch of floor that any of `starts` is on: its places, and the cost of each step between them."""
    start, up, cell = starts[len(starts) // 2], scale * _UP, scale * CELL
    low, high = np.maximum(world.bounds[0], start - scale * REACH), np.minimum(world.bounds[1], start + scale * REACH)
    x, y = np.meshgrid(*(np.arange(low[axis] + cell / 3, high[axis], cell) for axis in range(2)))
    origins, found = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, start[2] + 8.0 * scale)]), []
    for _ in range(STOREYS):
        hits = world.first_hit(origins, -up)
        met = np.isfinite(hits.distances)
        points = origins[met] - hits.distances[met, None] * _UP
        found.append(points[hits.normals[met, 2] > _LEVEL])
        origins = points - 0.3 * up
    places = np.vstack(found)
    rooms = [world.clearance(places + high * up, within=scale * WIDE_BERTH) for high in (0.9, 1.3, 1.6)]
    room: Floats = np.min(rooms, axis=0)
    places, room = places[room > scale * BERTH], room[room > scale * BERTH] / scale
    if not len(places):
        raise NoRoute("there is no floor with room to stand near {}", start)
    a, b = spatial.KDTree(places * (1, 1, CELL / STEP_UP / 2)).query_pairs(1.5 * cell, output_type="ndarray").T
    passable = abs(places[a, 2] - places[b, 2]) < scale * STEP_UP
    passable &= ~world.blocked(places[a] + up / 2, places[b] + up / 2)
    a, b = a[passable], b[passable]
    costs = np.linalg.norm(places[a] - places[b], axis=1) * (1 + 6 * (WIDE_BERTH - room[a]))
    graph = sparse.csr_array((costs, (a, b)), shape=(len(places),) * 2)
    islands = sparse.csgraph.connected_components(graph, directed=False)[1]
    touched = islands[spatial.KDTree(places).query(starts)[1]]
    joined = islands == touched[np.bincount(islands)[touched].argmax()]
    return places[joined], graph[joined][:, joined]


def way_across(places: Floats, graph: Any, start: Floats, goal: Floats) -> Floats:
    """The places of the cheapest walk over a floor, between those nearest to `start` and to `goal`."""
    first, last = (int(np.linalg.norm(places - point, axis=1).argmin()) for point in (start, goal))
    before = sparse.csgraph.dijkstra(graph, directed=False, indices=last, return_predecessors=True)[1]
    way = [first]
    while way[-1] != last:
        way.append(before[way[-1]])
    return places[way]


def place_to_stand(roadmap: Roadmap, near: Floats | None = None) -> Floats | None:
    """A spot of floor by `near`; without it, a walled-in one in the middle of the level. None if there is no floor."""
    world, scale = roadmap.world, roadmap.camera_radius / CAMERA_RADIUS
    roomy = np.flatnonzero(roadmap.radii > scale * BERTH)
    hits = world.first_hit(roadmap.centres[roomy], -_UP)
    standing = (0.9 * scale < hits.distances) & (hits.distances < 3.0 * scale) & (hits.normals[:, 2] > _LEVEL)
    if not standing.any():
        return None
    eyes, regions = roadmap.centres[roomy[standing]], roadmap.regions[roomy[standing]]
    misses = np.linalg.norm(eyes - (np.median(eyes, axis=0) if near is None else near), axis=1)
    if near is None:  # Not on a roof, nor in a closed box.
        open_sides = (~world.blocked(eyes[:, None], eyes[:, None] + scale * REACH * _ROUND)).sum(axis=1)
        shares = np.bincount(regions)[regions] / np.bincount(regions).max()
        misses += scale * REACH * (open_sides + 4.0 * (shares < 0.2))
    return eyes[misses.argmin()] - hits.distances[standing][misses.argmin()] * _UP

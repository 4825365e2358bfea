"""Why there is no route, in words that say what to change."""

import math

import numpy as np

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, Vec, as_vec
from dollygrip.model.errors import NoRoute
from dollygrip.planning.routes.entries import Entries, share_a_region
from dollygrip.planning.routes.request import Request
from dollygrip.roadmap.free_point import nearest_free
from dollygrip.roadmap.roadmap import Roadmap

_CUPBOARD = 500.0
"""The start is blamed, and not the end, only if its spheres' cubed radii add up to less than this many cameras'."""
_MARGINS = 1.14, 1.12, 1.1
"""In camera radii. Each is less than the last, so that a step can start where the one before it touched."""


def in_wall(roadmap: Roadmap, world: World, stops: list[Vec], index: int, room: float) -> NoRoute:
    """For a stop where the camera does not fit."""
    point, radius = stops[index], roadmap.camera_radius
    free = nearest_free(world.solids, roadmap.nearby, point, radius)
    # Backing away from a thick wall's face may only lead deeper into it.
    other = roadmap.sphere_at(stops[-1 if index == 0 else 0])
    if other >= 0:
        found = roadmap.sphere_at(free)
        if found < 0 or roadmap.regions[found] != roadmap.regions[other] or math.dist(free, point) > 2.0 * radius:
            free = _nearest_reachable(roadmap, point, np.array([other]))
    fault = f"is in a wall or too near one: the camera needs {radius:.3g} m of room and has {room:.3g} m"
    return NoRoute(f"{_name(stops, index)} {{}} {fault}; the nearest free point is {{}}", point, free)


def no_way(roadmap: Roadmap, world: World, stops: list[Vec], request: Request, entries: Entries) -> NoRoute:
    """For a leg whose ends are free but not joined."""
    ends = request.start, request.end
    names = [_name(stops, stops.index(point)) for point in ends]
    if len(roadmap.radii) and share_a_region(roadmap.regions, entries):
        movers = ", ".join(f'"{name}"' for name in world.movers[:5]).replace("{", "{{").replace("}", "}}")
        return NoRoute(f"movers ({movers}) block every way from {names[0]} {{}} to {names[1]} {{}}", *ends)
    reached = [spheres[spheres >= 0] for spheres in entries.spheres]
    volumes = [roadmap.region_sizes[np.unique(roadmap.regions[spheres])].sum() for spheres in reached]
    shut = int(not volumes[0] < min(volumes[1], _CUPBOARD * roadmap.camera_radius**3))
    fault = (
        f"{names[shut]} {{}} is inside a wall or sealed off from {names[1 - shut]}: "
        f"no opening fits a camera of radius {roadmap.camera_radius:.3g} m"
    )
    if not len(reached[1 - shut]):
        return NoRoute(fault, ends[shut])
    free = _nearest_reachable(roadmap, ends[shut], reached[1 - shut])
    return NoRoute(fault + "; the nearest free point that can be reached is {}", ends[shut], free)


def _name(stops: list[Vec], index: int) -> str:
    return "the start" if index == 0 else "the end" if index == len(stops) - 1 else f"waypoint {index}"


def _nearest_reachable(roadmap: Roadmap, point: Vec, beside: Ints) -> Floats:
    """Goes from the nearest spheres of those regions towards the point as far as the camera fits, then along walls."""
    regions, world = np.unique(roadmap.regions[beside]), roadmap.world
    places = roadmap.centres[roadmap.nearby.nearest(point, 32, lambda some: np.isin(roadmap.regions[some], regions))]
    target = np.array(point)
    for margin in _MARGINS:
        lengths = np.linalg.norm(target - places, axis=1, keepdims=True).clip(1e-300)
        gone = world.sweep(places, target, margin * roadmap.camera_radius)[:, None]
        places = places + np.minimum(gone / lengths, 1.0) * (target - places)
        places = places[[np.linalg.norm(places - point, axis=1).argmin()]]
        room, wall = nearest(world.solids, as_vec("a free point", places[0]), np.inf)
        away = (places[0] - wall) / room
        target = point + max(np.dot(places[0] - point, away), 0.0) * away
    return places[0]

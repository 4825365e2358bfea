"""Joins the legs of a route so that it can pass through each waypoint without stopping."""

import numpy as np

from dollygrip.geometry.vectors import perpendicular
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats

_FLAT_TIPS = (4.0, 2.5, 1.5, 0.8)
"""Half-lengths to try, in camera radii."""


def joined(legs: list[Floats], world: World, radius: float) -> tuple[Floats, Bools]:
    """One clear polyline, and which of its points are waypoints. A turn over a right angle there gets a flat tip."""
    points, pins = list(legs[0]), []
    for leg in legs[1:]:
        tip = points.pop()
        flat = _flat_tip(points[-1], tip, leg[1], world, radius)
        pins.append(len(points) + len(flat) // 2)
        points += [*flat, *leg[1:]]
    return np.array(points), np.isin(np.arange(len(points)), pins)


def _flat_tip(before: Floats, tip: Floats, after: Floats, world: World, radius: float) -> list[Floats]:
    arriving, leaving = ((b - a) / np.linalg.norm(b - a) for a, b in ((before, tip), (tip, after)))
    if arriving @ leaving < 0.0:
        across = arriving + leaving
        across = across / np.linalg.norm(across) if across @ across > 1e-4 else np.array(perpendicular(tuple(arriving)))
        for reach in _FLAT_TIPS:
            detour = np.array([before, tip - reach * radius * across, tip + reach * radius * across, after])
            if np.isinf(world.sweep(detour[:-1], detour[1:], radius)).all():
                return [detour[1], tip, detour[2]]
    return [tip]

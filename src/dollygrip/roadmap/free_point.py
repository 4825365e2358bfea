"""The nearest place to a point where a camera fits."""

import numpy as np

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.solids import Solids
from dollygrip.model.arrays import Floats, Vec
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.nearby import Nearby

_MARGIN = 1.1
"""In camera radii: enough that the point is still free when a user types it back, rounded."""


def nearest_free(solids: Solids, nearby: Nearby, point: Vec, camera_radius: float) -> Floats:
    """Backs away from the walls; where that leads nowhere, as inside a thin one, takes the nearest free sphere."""
    if nearest(solids, point, camera_radius)[0] >= camera_radius:
        return np.array(point)
    place, wanted = np.array(point), _MARGIN * camera_radius
    for _ in range(6):
        room, wall = nearest(solids, tuple(place), wanted)
        if room >= 0.99 * wanted:
            return place
        if room < 1e-9 * wanted:
            break
        place = wall + (place - wall) * wanted / room
    for place in _nearest_in_each(nearby.spheres[nearby.nearest(point, 256)], point):
        if nearest(solids, tuple(place), camera_radius)[0] >= camera_radius:
            return place
    return np.array(point)


def _nearest_in_each(spheres: Floats, point: Vec) -> Floats:
    """Each sphere's nearest point to `point`, a little inside it, nearest first."""
    offsets = point - spheres[:, :RADIUS]
    lengths = np.linalg.norm(offsets, axis=1).clip(1e-300)
    reaches = np.minimum(lengths, 0.97 * spheres[:, RADIUS])
    return (spheres[:, :RADIUS] + offsets * (reaches / lengths)[:, None])[np.argsort(lengths - reaches)]

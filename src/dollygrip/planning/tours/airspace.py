"""Where a tour may fly: the roadmap's spheres that are over the level's floors, or closed in by it."""

import numpy as np

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.planning.tours.body import DOWN, Body
from dollygrip.planning.tours.districts import District
from dollygrip.planning.tours.parts import outlooks
from dollygrip.planning.tours.places import WIDEST, Places
from dollygrip.roadmap.roadmap import Roadmap

CEILING = 7.0
"""Metres over open floor."""

CLOSED_IN = 0.8
"""The share of the view that meets the level."""


def air_places(roadmap: Roadmap, world: World, body: Body, floors: Floats, district: District) -> Places:
    """`floors` are the eyes of people who stand in the level. Without any, all of its free space will do."""
    from scipy.spatial import KDTree

    rooms = roadmap.radii + roadmap.camera_radius
    places = Places(roadmap.centres, np.minimum(rooms, WIDEST * body.scale), roadmap.links)
    places = places.only((rooms > body.girth) & district.holds(places.eyes))
    if len(floors):
        drops = world.first_hit(places.eyes, DOWN).distances
        over = np.flatnonzero(drops < (CEILING * body.scale + body.eye_height))
        stood = places.eyes[over] + (drops[over] - body.eye_height)[:, None] * np.array(DOWN)
        squashed = np.array([1.0, 1.0, 2.0])
        gaps = KDTree(floors * squashed).query(stood * squashed, distance_upper_bound=WIDEST * body.scale)[0]
        allowed = outlooks(body, places.eyes, -1.0, 1.0).walled >= CLOSED_IN
        allowed[over[np.isfinite(gaps)]] = True
        places = places.only(allowed)
    clear = np.isinf(world.sweep(places.eyes[places.links[:, 0]], places.eyes[places.links[:, 1]], body.girth))
    return places._replace(links=places.links[clear])

"""What stands between a camera and a subject, by name."""

from collections.abc import Mapping

from dollygrip.framing.body import KEY_POINTS, as_bodies, body_point, line_gap
from dollygrip.geometry.rays import SURFACE_TOLERANCE, first_hit
from dollygrip.geometry.vectors import lerp, sub
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Vec
from dollygrip.model.subject import Subject

MOST_SURFACES = 64
"""On one sight line. Past so many, fading more would show nothing more."""


def occluders(world: World, eye: Vec, name: str, subjects: Mapping[str, Subject]) -> list[str]:
    """The objects, movers and other subjects that hide the hips, chest or head of subject `name`, each once."""
    bodies, found = as_bodies(subjects.values()), []
    for share in KEY_POINTS:
        point, gone = body_point(bodies, list(subjects).index(name), share), 0.0
        for _ in range(MOST_SURFACES):
            hit = first_hit(world.solids, lerp(eye, point, gone), sub(point, eye), 1.0 - SURFACE_TOLERANCE - gone)
            if hit.solid < 0:
                break
            found.append(world.name_of(hit.solid, hit.face))
            gone += hit.distance + SURFACE_TOLERANCE
        found += [
            other for row, other in enumerate(subjects) if other != name and line_gap(bodies, row, eye, point) < 0
        ]
    return list(dict.fromkeys(found))

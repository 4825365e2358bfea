"""Compiles kernels ahead of the first frame, by rehearsing in a tiny level."""

import contextlib

import numpy as np

from dollygrip.geometry.primitives import box
from dollygrip.geometry.scene import Mesh, Scene
from dollygrip.geometry.world import World
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.model.motion import Motion
from dollygrip.planning.transition import plan
from dollygrip.rigs.follow import Follow
from dollygrip.rigs.warm import warm_rigs
from dollygrip.roadmap.roadmap import Roadmap


def warm_up(*, director: bool = False, moves: bool = False, tours: bool = False) -> None:
    """Compiles, or loads from the cache, all that baking, planning, the rigs and a one-subject `film` call.

    The live `director`, the rig that plays `moves`, and `tours` are added if asked for.
    """
    from dollygrip.directing.film import film

    roadmap = rehearsal_roadmap()
    rehearse_planning(roadmap)
    rig, walk = Follow(roadmap, "hero"), Motion([0, 1], [(-3, 0, 0), (-2, 0, 0)]).resampled(np.linspace(0, 1, 31))
    for subject in walk:
        rig.update(1 / 30, {"hero": subject})
    film(roadmap, {"hero": walk}, fps=30)
    warm_rigs()
    if director:
        pair = {"hero": walk, "friend": Motion([0, 3], [(-3, -2, 0), (3, -2, 0)])}
        film(roadmap, pair, fps=30, style="coverage", live=True)
    if moves:
        film(roadmap, {"hero": walk}, fps=30, style="moves", live=True)
    if tours:
        rehearse_tour()


def rehearsal_roadmap() -> Roadmap:
    return Roadmap.bake(_rehearsal_world())


def _rehearsal_world() -> World:
    meshes = [Mesh("ground", *box((-8, -4, -1), (8, 4, 0))), Mesh("pillar", *box((-1, -1, 0), (1, 1, 3)))]
    return Scene(meshes).world


def rehearse_planning(roadmap: Roadmap) -> None:
    plan(roadmap, (-3, 0, 1), (3, 0, 1), focus=(4, 0, 1)).track(fps=10)
    with contextlib.suppress(NoRoute):  # A refusal runs the slower ways of trying, too.
        plan(roadmap, (-3, 0, 1), (0, 0, 1))


def rehearse_tour() -> None:
    """On a roadmap that needs no bake, so that this can run beside a process that is compiling one."""
    from dollygrip.planning.tours.tour import tour

    roadmap = Roadmap(_rehearsal_world(), CAMERA_RADIUS, np.array([(-4.0, 0.0, 1.5, 1.0)]), np.empty((0, 2), np.int32))
    tour(roadmap, seconds=4, fps=10, start=(-4, 0, 1))

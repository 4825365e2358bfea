"""Compiles kernels ahead of the first frame, by rehearsing in a tiny level."""

import contextlib

import numpy as np

from dollygrip.geometry.primitives import box
from dollygrip.geometry.scene import Mesh, Scene
from dollygrip.geometry.vectors import ZERO
from dollygrip.geometry.world import World
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.model.motion import Motion
from dollygrip.planning.transition import plan
from dollygrip.rigs.follow import Follow
from dollygrip.rigs.warm import warm_rigs
from dollygrip.roadmap.bridges import build_bridges, find_gaps
from dollygrip.roadmap.passages import find_passages, thread_passages
from dollygrip.roadmap.probes import Openings
from dollygrip.roadmap.roadmap import Roadmap
from dollygrip.roadmap.site import Site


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


def unbaked_roadmap() -> Roadmap:
    """A way round the pillar that needs no bake, so that it can be used beside a process that is compiling one."""
    spheres = np.array(
        [(-3, 0, 1.5, 1.2), (-2, -2, 1.5, 1.1), (0, -2.5, 1.5, 1.2), (2, -2, 1.5, 1.1), (3, 0, 1.5, 1.2)]
    )
    links = np.array([(0, 1), (1, 2), (2, 3), (3, 4)], np.int32)
    return Roadmap(_rehearsal_world(), CAMERA_RADIUS, spheres, links)


def _rehearsal_world() -> World:
    meshes = [Mesh("ground", *box((-8, -4, -1), (8, 4, 0))), Mesh("pillar", *box((-1, -1, 0), (1, 1, 3)))]
    return Scene(meshes).world


def rehearse_joining() -> None:
    """The last stages of a bake, for a process beside one that is compiling the first."""
    roadmap = unbaked_roadmap()
    solids, grid, graph = roadmap.world.solids, roadmap.grid, roadmap.graph
    site = Site(solids, solids, ZERO, ZERO, CAMERA_RADIUS, 1.0, np.inf)
    passages = find_passages(site, grid, graph, Openings(graph.spheres[:1], np.eye(1, 3)))
    gaps = np.vstack([find_gaps(site, grid, graph), (0, 1)])
    build_bridges(site, thread_passages(grid, graph, [passages]), graph, gaps)


def rehearse_planning(roadmap: Roadmap) -> None:
    plan(roadmap, (-3, 0, 1), (3, 0, 1), focus=(4, 0, 1)).track(fps=10)
    with contextlib.suppress(NoRoute):  # A refusal runs the slower ways of trying, too.
        plan(roadmap, (-3, 0, 1), (0, 0, 1))


def rehearse_tour() -> None:
    from dollygrip.planning.tours.tour import tour

    tour(unbaked_roadmap(), seconds=4, fps=10, start=(-4, 0, 1))

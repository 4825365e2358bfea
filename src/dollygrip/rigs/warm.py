"""Runs every rig and stage through a little of all that can happen, so that no kernel is first met in a game."""

from dollygrip.geometry.primitives import box
from dollygrip.geometry.scene import Mesh, Scene
from dollygrip.model.subject import Subject
from dollygrip.planning.routes.signposts import warm_signposts
from dollygrip.rigs.presets import FirstPerson, SpringArm, ThirdPerson
from dollygrip.rigs.stack import Stack
from dollygrip.rigs.stages.auto_focus import AutoFocus
from dollygrip.rigs.stages.composer import Composer
from dollygrip.rigs.stages.confine import Confine
from dollygrip.rigs.stages.fixed import Fixed
from dollygrip.rigs.stages.group import Group
from dollygrip.rigs.stages.handheld import HandHeld
from dollygrip.rigs.stages.physical import Physical
from dollygrip.rigs.stages.shoulder import Shoulder
from dollygrip.rigs.travel import Travel
from dollygrip.roadmap.roadmap import Roadmap

_FRAMES, _STEP_S = 20, 0.1


def warm_rigs(*, threaded: bool = False) -> None:
    """Compiles, or loads from the cache, the kernels of the toolkit and of `Travel`, which may be `threaded`."""
    hut, ground = Mesh("hut", *box((-1, -1, 0), (1, 1, 3))), Mesh("ground", *box((-6, -6, -1), (6, 6, 0)))
    roadmap = Roadmap.bake(Scene([hut, ground]).world)
    warm_signposts(roadmap, nogil=threaded)
    subjects = {"hero": Subject((2, 0, 0), (1, 0, 0)), "friend": Subject((3, 2, 0))}
    framing = Group(), Group(by="zoom"), Shoulder(), Physical(), Confine([(-5, -5, 1), (5, 5, 5)]), Composer()
    rigs = [
        Stack(roadmap, "hero", Fixed((-2, 0, 2))),  # Behind the hut, so there is a route to plan.
        Stack(roadmap, "hero", Fixed((0, 0, 2))),  # Inside it, so there is none.
        FirstPerson(roadmap, "hero"),
        SpringArm(roadmap, "hero", *framing, HandHeld(), AutoFocus(centre=True), AutoFocus()),
    ]
    travel = Travel(ThirdPerson(roadmap, "hero"), threaded=threaded)
    travel.update(0.0, subjects)
    for rig in rigs:
        travel.switch(rig, seconds=_STEP_S)
        for _ in range(_FRAMES):
            travel.update(_STEP_S, subjects)
            travel.occluders()
        travel.switch(rig, seconds=1.0)
        travel.update(_STEP_S, subjects)

"""Tries a set-up out: where would its camera start, and how good would the shot be?"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dollygrip.directing.continuity import cut_rules, keeps_rules, point_of
from dollygrip.directing.holding import Hold, aimed, turn_from
from dollygrip.directing.paces import Paces
from dollygrip.directing.setups import Setup
from dollygrip.framing.body import CHEST, as_bodies
from dollygrip.framing.problem import Problem
from dollygrip.framing.projection import View, as_view
from dollygrip.framing.quality import shot_quality
from dollygrip.framing.relaxing import relaxed
from dollygrip.framing.solver import shot_of
from dollygrip.framing.terms import NO_CUTS, Table
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.vectors import moved
from dollygrip.model.camera import Camera
from dollygrip.model.lens import Lens
from dollygrip.rigs.follow import Follow
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.wrapper import Wrapper
from dollygrip.roadmap.roadmap import Roadmap

CELLS = 200
"""Tried for a solved shot: between the solver's quick look and its thorough one."""


class Take(NamedTuple):
    """A set-up that is ready to roll."""

    setup: Setup
    rig: Rig
    quality: float
    cuts_well: bool


class Crew(NamedTuple):
    """What every audition needs."""

    roadmap: Roadmap
    lens: Lens
    zooms: bool
    paces: Paces
    min_shot_s: float

    def audition(self, setup: Setup, subjects: Subjects, before: Camera | None) -> Take | None:
        """The set-up at its best, and if it can be, from where a cut from `before` keeps the rules."""
        rules = NO_CUTS if before is None else cut_rules(self.roadmap.world.solids, subjects, before, setup.subjects)
        if isinstance(setup.shot, Rig | str):
            rig = Follow(self.roadmap, setup.shot, lens=self.lens) if isinstance(setup.shot, str) else setup.shot
            rig.teleport()
            opening = replace(rig.propose(0.0, subjects), cut_reason="")
            quality = self.quality(as_view(opening), subjects, setup.subjects)
            return Take(setup, _Cued(rig, opening), quality, keeps_rules(rules, opening))
        return self._solved(setup, subjects, rules) or (
            self._solved(setup, subjects, NO_CUTS, False) if len(rules) else None
        )

    def quality(self, view: View, subjects: Subjects, names: tuple[str, ...]) -> float:
        order = list(subjects)
        indices = np.array([order.index(name) for name in names], np.int64)
        return shot_quality(self.roadmap.world.solids, as_bodies(subjects.values()), indices, view)

    def outlook(self, view: View, subjects: Subjects, names: tuple[str, ...], seconds: float) -> float:
        """The quality after `seconds`, if everyone goes on as they are and the camera keeps pace or else pans."""
        solids, later = self.roadmap.world.solids, self.paces.foreseen(subjects, seconds)
        now, then = ([point_of(cast[name], CHEST) for name in names] for cast in (subjects, later))
        if any(blocked(solids, *step) for step in zip(now, then, strict=True)):
            return 0.0  # Someone is about to turn, and there is no telling which way.
        eye = moved(view.eye, self.paces.of_camera(names, subjects[names[0]].height), seconds)
        eye = eye if is_clear(solids, view.eye, eye, self.roadmap.camera_radius) else view.eye
        pan, tilt, _ = turn_from(view.eye, now, view.rotation_xyzw)
        return self.quality(view._replace(eye=eye, rotation_xyzw=aimed(eye, then, pan, tilt)), later, names)

    def problem(self, setup: Setup, subjects: Subjects, rules: Table = NO_CUTS) -> Problem:
        assert not isinstance(setup.shot, Rig | str)
        world, radius = self.roadmap.world, self.roadmap.camera_radius
        return Problem(world, subjects, setup.shot, self.lens, radius, zooms=self.zooms, cuts=rules)

    def _solved(self, setup: Setup, subjects: Subjects, rules: Table, cuts_well: bool = True) -> Take | None:
        problem = self.problem(setup, subjects, rules)
        required = problem.required | sum(problem.basics.values())
        if not problem.is_possible(required, CELLS):
            return None
        opening = shot_of(problem, relaxed(problem, required, problem.everything & ~required)).camera
        view, names = as_view(opening), setup.subjects
        quality = self.quality(view, subjects, names)
        for share in (1.0, 0.5):
            quality = quality and min(quality, self.outlook(view, subjects, names, share * self.min_shot_s))
        return Take(setup, Hold(self.roadmap, names, problem.constraints, opening, self.paces), quality, cuts_well)


class _Cued(Wrapper):
    """A rig that has had its first frame in an audition, and starts from just there."""

    def __init__(self, rig: Rig, opening: Camera) -> None:
        super().__init__(rig)
        self._opening: Camera | None = opening

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        opening, self._opening = self._opening, None
        return opening or super().propose(dt, subjects)

    def teleport(self) -> None:
        if self._opening is None:
            super().teleport()

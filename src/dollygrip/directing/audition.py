"""Tries a set-up out: where would its camera start, and how good would the shot be?"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from dollygrip.directing.continuity import keeps_rules
from dollygrip.directing.holding import Hold, with_room
from dollygrip.directing.lookout import Lookout
from dollygrip.directing.paces import Paces
from dollygrip.directing.setups import Setup
from dollygrip.framing.constraints import Constraint, Distance, Include, Vantage
from dollygrip.framing.preferences import DISTANCE
from dollygrip.framing.problem import Problem
from dollygrip.framing.projection import as_view
from dollygrip.framing.relaxing import relaxed
from dollygrip.framing.solver import shot_of
from dollygrip.framing.terms import NO_CUTS, Table
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.model.lens import Lens
from dollygrip.rigs.follow import Follow
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.wrapper import Wrapper
from dollygrip.roadmap.roadmap import Roadmap

CELLS = 100
"""Tried for a solved shot. One that only a longer search would find has no room to move in."""

ROOM = 1.4
"""Camera radii kept clear round an opening, so that the guard has no cause to move it."""

LEAST_SAFETY = 0.85
"""The least chance of keeping its subjects in sight with which a solved shot is taken."""

FIRST_STEPS_S, UNSAFE = 0.6, 0.01
"""A rig takes about this long to find its stride, so it is worth this little while its subject rounds a corner."""


class Take(NamedTuple):
    """A set-up that is ready to roll."""

    setup: Setup
    rig: Rig
    quality: float
    cuts_well: bool = True


class Crew(NamedTuple):
    """What every audition needs."""

    roadmap: Roadmap
    lens: Lens
    zooms: bool
    paces: Paces
    min_shot_s: float

    def lookout(self, subjects: Subjects, names: tuple[str, ...], rides: Collection[str] = ()) -> Lookout:
        """A subject that the camera `rides` is not in its way."""
        if rides:
            subjects = {name: each for name, each in subjects.items() if name in names or name not in rides}
        return Lookout(self.roadmap, self.paces, subjects, names)

    def problem(self, constraints: Sequence[Constraint], subjects: Subjects, rules: Table = NO_CUTS) -> Problem:
        world, radius = self.roadmap.world, ROOM * self.roadmap.camera_radius
        return Problem(world, subjects, constraints, self.lens, radius, zooms=self.zooms, cuts=rules)

    def audition(
        self, setup: Setup, subjects: Subjects, rules: Table = NO_CUTS, may_blend: bool = False
    ) -> Take | None:
        """The set-up, from where a cut keeps the `rules`; or if it `may_blend`, from anywhere."""
        if isinstance(setup.shot, str):
            take = self._rolled(setup, Follow(self.roadmap, setup.shot, lens=self.lens), subjects, rules)
            return (
                take
                if take.cuts_well and take.quality
                else self._followed_from_elsewhere(setup, subjects, rules) or take
            )
        if isinstance(setup.shot, Rig):
            setup.shot.teleport()
            return self._rolled(setup, setup.shot, subjects, rules)
        solved = self._solved(setup, setup.shot, subjects, rules)
        if (
            solved is None
            and may_blend
            and len(rules)
            and (solved := self._solved(setup, setup.shot, subjects, NO_CUTS))
        ):
            return solved._replace(cuts_well=False)
        return solved

    def follow_on(self, name: str, camera: Camera, velocity: Vec) -> Take:
        """Follows one subject from just where `camera` is."""
        rig = Follow(self.roadmap, name, lens=camera.lens)
        rig.take_over(camera, velocity)
        return Take(Setup("follow", name), rig, 1.0)

    def _rolled(self, setup: Setup, rig: Rig, subjects: Subjects, rules: Table) -> Take:
        opening = replace(rig.propose(0.0, subjects), cut_reason="")
        view, lookout = as_view(opening), self.lookout(subjects, setup.subjects, rig.rides)
        quality = lookout.quality(view)
        if quality and setup.subjects:
            quality *= max(lookout.safety(view, FIRST_STEPS_S) ** 3, UNSAFE) * lookout.elbow_room(view)
        return Take(setup, _Cued(rig, opening), quality, keeps_rules(rules, opening))

    def _followed_from_elsewhere(self, setup: Setup, subjects: Subjects, rules: Table) -> Take | None:
        """For when the place that a follow camera would choose breaks a rule."""
        name = setup.subjects[0]
        behind = [Vantage(name, 180.0, 15.0), Distance(name, DISTANCE * subjects[name].scale), Include(name, 0.5)]
        opening = _opening(self.problem(behind, subjects, rules))
        return (
            None if opening is None else self._rolled(setup, self.follow_on(name, opening, ZERO).rig, subjects, rules)
        )

    def _solved(self, setup: Setup, constraints: Sequence[Constraint], subjects: Subjects, rules: Table) -> Take | None:
        """None unless it looks like keeping its subjects for as long as a shot must last."""
        names, seconds, lookout = setup.subjects, self.min_shot_s, self.lookout(subjects, setup.subjects)
        if names[1:] and not (lookout.keep_together(seconds) and (setup.opens or all(map(self.paces.knows, names)))):
            return None
        problem = self.problem(constraints, with_room(subjects, names, self.paces), rules)
        if (opening := _opening(problem)) is None or not lookout.has_way(view := as_view(opening), seconds / 2):
            return None
        quality = lookout.quality(view)
        for share in (1.0, 0.5, 0.25):
            quality = quality and min(quality, lookout.outlook(view, share * seconds))
        safety = quality and min(lookout.safety(view, share * seconds) for share in (0.3, 0.6, 1.0))
        if safety < LEAST_SAFETY:
            return None
        return Take(setup, Hold(self.roadmap, names, constraints, opening, self.paces), quality * safety)


def _opening(problem: Problem) -> Camera | None:
    required = problem.required | sum(problem.basics.values())
    if not problem.is_possible(required, CELLS):
        return None
    return shot_of(problem, relaxed(problem, required, problem.everything & ~required)).camera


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

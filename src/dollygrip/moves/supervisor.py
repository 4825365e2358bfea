"""Decides, ten times a second, whether the camera stays on its move, bends it, or leaves it (Sanokho, 6)."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import POINTS_TO_SHOW, as_bodies
from dollygrip.framing.projection import as_view, points_shown
from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.rotations import UNTURNED
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.camera import Camera
from dollygrip.model.motion import Motion
from dollygrip.moves.choice import CUT, NOTHING, Leaving, Search, choose
from dollygrip.moves.cues import Cue, joined, later
from dollygrip.moves.graph import LEAST_MOMENTS, SAMPLE_S, MoveGraph
from dollygrip.moves.outlook import Known, Outlook
from dollygrip.moves.repertoire import Repertoire
from dollygrip.moves.settings import Settings
from dollygrip.moves.setups import Picture
from dollygrip.moves.thick_path import TICKS, Trial, best_bend, cubes
from dollygrip.rigs.rig import Subjects
from dollygrip.roadmap.roadmap import Roadmap

LOOK_S = 0.1
"""Time between looks ahead."""

WARNING_MOMENTS = 5
"""A move is bent or left when it would fail within so many moments, which leaves time to get out of the way."""

FORESEEN_MOMENTS = 18
"""With the take known, the camera goes by choice to a move that lasts this long."""

LOST_S, RESCUE_MOMENTS = 0.35, 6
"""When Follow has lost the subject for so long, a move that lasts so many moments is better than none."""

ENDING_S = 0.3
"""The next move is sought this long before one ends."""

PATIENCE_S = (1.0, 12.0)
"""The least time on Follow. It trebles, up to the second figure, each time that a move fails as soon as it starts."""

MOST_RISK, MOST_RISK_AT_START = 0.25, 0.18
"""The odds of an unforeseen failure at which a move is left, and above which none is started."""

FURTHEST_HAND_OVER = 15.0
"""Metres. Follow turns to a new subject who is nearer than this to the old one, and in its sight."""

MARGIN = 1.25
"""Paths are tried with a camera this much larger, so that the guard has nothing to correct."""

VIEW, CONTEXT, ENDED, FITS = "the view was about to fail", "the context changed", "the move ended", "a move fits again"

_NO_CAMERA = Leaving(ZERO, ZERO, UNTURNED, 1.0, -1, 0.0, True, False)


class Change(NamedTuple):
    """The camera goes to another move, or to Follow."""

    cut_reason: str
    """Empty if it goes there without a cut."""


class Supervisor:
    cue: Cue | None
    """None while Follow has the camera."""
    outlook: Outlook
    """That of the subjects on screen."""
    camera: Camera | None
    velocity: Vec
    """With `camera`, the last frame's."""
    _coming: Outlook
    """That of the subjects who are wanted."""

    def __init__(
        self, roadmap: Roadmap, graph: MoveGraph, picture: Picture, settings: Settings, future: Mapping[str, Motion]
    ) -> None:
        self._roadmap, self._graph, self._picture, self._settings = roadmap, graph, picture, settings
        self._known = Known(roadmap.world, future) if future else None
        self._cubes = cubes(float(settings.thickness))
        to_time_occlusions = WARNING_MOMENTS + settings.tolerance().in_a_row // TICKS + 2
        self._steps = max(FORESEEN_MOMENTS if future else LEAST_MOMENTS, to_time_occlusions)
        self.wanted: tuple[str, ...] = ()
        self._contexts: tuple[str, ...] = ()
        self.rewind()

    def rewind(self) -> None:
        self._clock_s, self._repertoire = 0.0, Repertoire(self._graph, self._settings.seed)
        self.want(self.wanted, self._contexts)
        self.forget()

    def forget(self) -> None:
        self.cue, self.camera, self.velocity = None, None, ZERO
        self._cut_at = self._changed_at = self._looked_at = self._seen_at = self._clock_s
        self._patience_s, self._astray = PATIENCE_S[0], False

    def want(self, names: tuple[str, ...], contexts: tuple[str, ...]) -> None:
        self.wanted, self._contexts = names, contexts
        self._repertoire.want(len(names), contexts)

    def adopt(self, camera: Camera, velocity: Vec, metres_off_wish: float) -> None:
        self.camera, self.velocity = camera, velocity
        self._astray = metres_off_wish > self._roadmap.camera_radius / 2
        if camera.cut_reason:
            self._cut_at = self._clock_s

    def advance(self, dt: float, subjects: Subjects) -> Change | None:
        self._clock_s += dt
        if self.camera is None or not all(map(subjects.__contains__, self.outlook.names)):
            self.forget()
            self.outlook = self._coming = Outlook(self._roadmap.world, self.wanted, subjects, self._steps)
            self._move_on(self._trial(self.outlook, subjects), _NO_CAMERA)
            return Change(CONTEXT)
        self.outlook.observe(dt, subjects)
        if self.outlook.names == self.wanted:
            self._coming = self.outlook
        elif self._coming.names == self.wanted:
            self._coming.observe(dt, subjects)
        else:
            self._coming = Outlook(self._roadmap.world, self.wanted, subjects, self._steps)
        if self.cue is not None:
            self.cue = later(self.cue, dt)
        if self._clock_s - self._looked_at < LOOK_S - 1e-6:
            return None
        self._looked_at = self._clock_s
        if self._shows_subjects(self.camera, subjects):
            self._seen_at = self._clock_s
        leaving = self._leaving(self.camera, dt)
        return (
            self._from_follow(leaving, subjects) if self.cue is None else self._from_move(self.cue, leaving, subjects)
        )

    def _from_move(self, cue: Cue, leaving: Leaving, subjects: Subjects) -> Change | None:
        trial, changing = self._trial(self.outlook, subjects), self._coming is not self.outlook
        # Worked out even when it is not needed, so that a first contact never has to wait for the compiler.
        rejoined = joined(trial.reel, trial.picture, cue, self.outlook.now, leaving.eye, leaving.velocity)
        cue = rejoined if self._astray else cue
        tolerance = self._settings.tolerance(self._clock_s - self._seen_at)
        goal, lasts, risk = best_bend(trial, cue, self._cubes * self.outlook.scale, WARNING_MOMENTS, tolerance)
        self.cue = cue._replace(goal=goal)
        if lasts < WARNING_MOMENTS or risk > MOST_RISK:
            reason, holds_s = VIEW, lasts * SAMPLE_S * (risk <= MOST_RISK)
        elif self._graph.moves[cue.move].seconds - cue.time_s < ENDING_S:
            reason, holds_s = ENDED, 0.0
        elif changing or not self._repertoire.fits(cue.move):
            reason, holds_s = CONTEXT, math.inf
        else:
            return None
        if not leaving.may_cut and self._clock_s + holds_s > self._cut_at + MIN_SHOT_S + 2 * LOOK_S:
            return None
        if reason == VIEW and self._clock_s - self._changed_at < MIN_SHOT_S:
            self._patience_s = min(3 * self._patience_s, PATIENCE_S[1])
        else:
            self._patience_s = max(self._patience_s / 2, PATIENCE_S[0])
        trial = self._trial(self._coming, subjects) if changing else trial
        edge = self._move_on(trial, leaving, first=cue.move if reason == VIEW else -1)
        return self._fall_back(leaving) if edge == NOTHING else Change(reason if edge == CUT else "")

    def _from_follow(self, leaving: Leaving, subjects: Subjects) -> Change | None:
        changing = self._coming is not self.outlook
        lost = self._clock_s - self._seen_at > LOST_S and leaving.may_cut
        patience_s = self._patience_s if self._known is None else ENDING_S
        if not (lost or changing or self._clock_s - self._changed_at > patience_s):
            return None
        edge = self._move_on(self._trial(self._coming, subjects), leaving, rescue=lost)
        if edge != NOTHING:
            return Change((CONTEXT if changing else VIEW if lost else FITS) if edge == CUT else "")
        return self._fall_back(leaving) if changing else None

    def _fall_back(self, leaving: Leaving) -> Change | None:
        """Follow takes the camera as it is. To a subject elsewhere it cuts, and keeps the old one until it may."""
        old, new = self.outlook.line()[0], self._coming.line()[0]
        far = math.dist(old, new) > FURTHEST_HAND_OVER * self.outlook.scale
        elsewhere, following = far or blocked(self._roadmap.world.solids, old, new), self.cue is None
        if leaving.may_cut or not elsewhere:
            self.outlook = self._coming
        elif following:
            return None
        self.cue, self._changed_at = None, self._clock_s
        return Change(CONTEXT if elsewhere and leaving.may_cut else "")

    def _move_on(self, trial: Trial, leaving: Leaving, *, first: int = -1, rescue: bool = False) -> int:
        """Takes the best edge, if there is one, and gives its kind."""
        order, seed = self._repertoire.order(first)
        demands = (RESCUE_MOMENTS, MOST_RISK) if rescue else (LEAST_MOMENTS, MOST_RISK_AT_START)
        closer = self._settings.thickness * self._coming.scale
        search = Search(self._graph.nodes, order, self._lines(), self._coming.now, closer, *demands, seed)
        edge, cue, _ = choose(trial, search, leaving)
        if edge != NOTHING:
            self.cue, self.outlook = cue, self._coming
            self._changed_at = self._seen_at = self._clock_s
            self._repertoire.used(cue.move)
        return edge

    def _trial(self, outlook: Outlook, subjects: Subjects) -> Trial:
        if self._known is None:
            ahead = outlook.predicted(subjects)
        else:
            ahead = outlook.foreseen(subjects, self._known, self._clock_s)
        return Trial(self._graph.reel, self._picture, ahead, MARGIN * self._roadmap.camera_radius, MOST_RISK)

    def _leaving(self, camera: Camera, dt: float) -> Leaving:
        """The camera, where it would be in this frame if it coasted."""
        view, (x, y, z) = as_view(camera), self.velocity
        eye = view.eye[0] + x * dt, view.eye[1] + y * dt, view.eye[2] + z * dt
        playing = (-1, 0.0) if self.cue is None else (self.cue.move, self.cue.time_s)
        may_cut = self._clock_s - self._cut_at > MIN_SHOT_S + 1e-6
        return Leaving(eye, self.velocity, view.rotation_xyzw, view.half_height, *playing, may_cut, True)

    def _shows_subjects(self, camera: Camera, subjects: Subjects) -> bool:
        names = self.outlook.names[: 1 if self.cue is None else 2]
        bodies = as_bodies(subjects[name] for name in dict.fromkeys([*names, *subjects]))
        solids, view = self._roadmap.world.solids, as_view(camera)
        return all(points_shown(solids, bodies, index, view) >= POINTS_TO_SHOW for index in range(len(names)))

    def _lines(self) -> Floats:
        """The lines of interest: of the next shot, of this one if it shares a subject, and between their leads."""
        old, new = self.outlook.line(), self._coming.line()
        shared = self.outlook is not self._coming and not set(self.wanted).isdisjoint(self.outlook.names)
        across = (old[0], np.subtract(new[0], old[0])) if self.wanted[0] != self.outlook.names[0] else ()
        return np.array([*new, *(old if shared else ()), *across])

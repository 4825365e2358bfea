"""Decides, a few times a second, whether the camera stays on its move, bends it, or leaves it (Sanokho, 6)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from dollygrip.framing.body import POINTS_TO_SHOW
from dollygrip.framing.projection import View, points_shown
from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.moves.choice import CUT, LEAST_MOMENTS, NOTHING, Leaving, Search, choose
from dollygrip.moves.cues import Cue, joined, later
from dollygrip.moves.graph import SAMPLE_S, MoveGraph
from dollygrip.moves.outlook import Known, Outlook
from dollygrip.moves.repertoire import Repertoire
from dollygrip.moves.setups import Picture
from dollygrip.moves.thick_path import MOST_RISK, Tolerance, Trial, best_bend, cubes
from dollygrip.rigs.rig import Subjects
from dollygrip.roadmap.roadmap import Roadmap

STAY = -1

LOOK_S = 0.1
"""Time between looks ahead."""

WARNING_MOMENTS = 5
"""A move is bent or left when it would fail within so many moments, which leaves time to get out of the way."""

FORESEEN_MOMENTS = 18
"""With the take known, a cut goes by choice to a move that lasts this long."""

ENDING_S = 0.3
"""The next move is sought this long before one ends."""

RESCUE_MOMENTS = 4
"""When Follow has lost the subject, a move that lasts this long is better than none."""

SETTLE_S = 1.0
"""Least time on Follow before a glide back onto a move."""

MARGIN = 1.25
"""Paths are tried with a camera this much larger, so that the guard has nothing to correct."""

LONGEST_OCCLUSION_S = 10.0


@dataclass(frozen=True)
class Settings:
    thickness: float
    visibility: float
    longest_occlusion_s: float
    seed: int

    def __post_init__(self) -> None:
        for name, most in (("thickness", 100.0), ("visibility", 1.0), ("longest_occlusion_s", LONGEST_OCCLUSION_S)):
            if not 0.0 <= getattr(self, name) <= most:
                raise BadInput(f"{name} must be from 0 to {most:g}, not {getattr(self, name)}")


class Supervisor:
    outlook: Outlook
    """That of the subjects on screen."""

    def __init__(
        self,
        roadmap: Roadmap,
        graph: MoveGraph,
        picture: Picture,
        settings: Settings,
        future: Mapping[str, Motion] | None,
    ) -> None:
        self._roadmap, self._graph, self._picture, self._settings = roadmap, graph, picture, settings
        self._known = Known(roadmap.world, future) if future else None
        self._cubes = cubes(float(settings.thickness))
        self._in_a_row = math.floor(settings.longest_occlusion_s / SAMPLE_S + 1e-9)
        self._in_all = math.floor((1.0 - settings.visibility) * MIN_SHOT_S / SAMPLE_S + 1e-9)
        self._steps = max(FORESEEN_MOMENTS if future else LEAST_MOMENTS, WARNING_MOMENTS + self._in_a_row + 1)
        self.wanted: tuple[str, ...] = ()
        self._contexts: tuple[str, ...] = ()
        self.rewind()

    def rewind(self) -> None:
        self._clock_s, self._repertoire = 0.0, Repertoire(self._graph, self._settings.seed)
        self._looks = 0
        self.want(self.wanted, self._contexts)
        self.forget()

    def forget(self) -> None:
        self.cue: Cue | None = None
        """None while Follow has the camera."""
        self.camera: Camera | None = None
        self.velocity: Vec = (0.0, 0.0, 0.0)
        self._coming: Outlook | None = None
        """That of the subjects who are wanted."""
        self._shot_s = self._edge_s = self._look_s = self._hidden_s = 0.0
        self._astray = False

    def want(self, names: tuple[str, ...], contexts: tuple[str, ...]) -> None:
        self.wanted, self._contexts = names, contexts
        self._repertoire.want(len(names), contexts)

    def adopt(self, camera: Camera, velocity: Vec, off_wish: float) -> None:
        self.camera, self.velocity = camera, velocity
        self._astray = off_wish > self._roadmap.camera_radius / 2
        if camera.cut_reason:
            self._shot_s = 0.0

    def advance(self, dt: float, subjects: Subjects) -> None:
        self._clock_s += dt
        if self.camera is not None and not all(name in subjects for name in self.outlook.names):
            self.forget()
        if self._coming is None or self._coming.names != self.wanted:
            on_screen = self.camera is not None and self.outlook.names == self.wanted
            self._coming = (
                self.outlook if on_screen else Outlook(self._roadmap.world, self.wanted, subjects, self._steps)
            )
        elif self._coming is not self.outlook:
            self._coming.observe(dt, subjects)
        if self.camera is None:
            self.outlook = self._coming
            return
        self.outlook.observe(dt, subjects)
        self._shot_s, self._edge_s, self._look_s = self._shot_s + dt, self._edge_s + dt, self._look_s + dt
        if self.cue is not None:
            self.cue = later(self.cue, dt)

    def decide(self, dt: float, subjects: Subjects) -> tuple[int, str]:
        """STAY, or the kind of edge that it has taken; and the reason, if that is a cut."""
        if self.camera is not None and self._look_s < LOOK_S - 1e-9:
            return STAY, ""
        since_s, self._look_s, self._looks = self._look_s, 0.0, self._looks + 1
        trial = self._trial(self.outlook, subjects, since_s)
        if self.camera is None:
            self._move_on(trial, None)
            return CUT, "the subjects changed"
        may_cut = self._shot_s > MIN_SHOT_S + 1e-6
        leaving = self._leaving(dt, may_cut)
        self._hidden_s = 0.0 if self._in_view(trial, leaving) else self._hidden_s + since_s
        reason, failing_s = self._trouble(trial, leaving)
        changing = self._coming is not self.outlook
        if not reason or (not may_cut and self.cue is not None and failing_s > MIN_SHOT_S - self._shot_s + 2 * LOOK_S):
            return STAY, ""
        assert self._coming is not None
        edge = self._move_on(
            self._trial(self._coming, subjects, since_s) if changing else trial, leaving, reason == _VIEW
        )
        if edge != NOTHING:
            return edge, reason if edge == CUT else ""
        new_lead = self.wanted[0] != self.outlook.names[0]
        if may_cut or not new_lead:
            self.outlook = self._coming
        if self.cue is None and not (may_cut and new_lead):
            return STAY, ""
        self.cue, self._edge_s = None, 0.0
        return NOTHING, _CONTEXT if may_cut and new_lead else ""

    def _trouble(self, trial: Trial, leaving: Leaving) -> tuple[str, float]:
        """Bends the move as it needs. Gives why the camera should move on, if it should, and how long it can wait."""
        if self.cue is None:
            return _CONTEXT if self._coming is not self.outlook else "a move fits again", 0.0
        reel, cue = self._graph.reel, self.cue
        if self._astray:
            cue = joined(reel, self._picture, cue, self.outlook.now, leaving.eye, leaving.velocity)
        tolerance = Tolerance(self._in_a_row, self._in_all, round(self._hidden_s / SAMPLE_S))
        goal, lasts, risk = best_bend(trial, cue, self._cubes * _scale(self.outlook), WARNING_MOMENTS, tolerance)
        self.cue = cue._replace(goal=goal)
        left_s = self._graph.moves[cue.move].seconds - cue.time_s
        if lasts < WARNING_MOMENTS or risk > MOST_RISK:
            return _VIEW, min(left_s, lasts * SAMPLE_S) if risk <= MOST_RISK else 0.0
        if self._coming is not self.outlook or not self._repertoire.fits(cue.move):
            return _CONTEXT, math.inf if left_s > ENDING_S else 0.0
        return "the move ended" if left_s < ENDING_S else "", 0.0

    def _move_on(self, trial: Trial, leaving: Leaving | None, forward_first: bool = False) -> int:
        assert self._coming is not None
        lost = self.cue is None and self._hidden_s > 0.0
        search = Search(
            self._graph.nodes,
            self._repertoire.order(self.cue.move if self.cue is not None and forward_first else -1),
            self._lines(self._coming),
            self._coming.now,
            self._settings.thickness * _scale(self._coming),
            RESCUE_MOMENTS if lost else LEAST_MOMENTS,
            1.0 if lost else MOST_RISK / 2,
            self._settings.seed + self._looks,
        )
        edge, cue, _ = choose(trial, search, leaving or _NO_CAMERA)
        if edge != NOTHING:
            self.cue, self.outlook, self._edge_s, self._hidden_s = cue, self._coming, 0.0, 0.0
            self._repertoire.used(cue.move)
        return edge

    def _trial(self, outlook: Outlook, subjects: Subjects, since_s: float) -> Trial:
        if self._known is None:
            ahead = outlook.predicted(subjects, since_s)
        else:
            ahead = outlook.foreseen(subjects, self._known, self._clock_s)
        return Trial(self._graph.reel, self._picture, ahead, MARGIN * self._roadmap.camera_radius)

    def _leaving(self, dt: float, may_cut: bool) -> Leaving:
        camera, cue, (x, y, z) = self.camera, self.cue, self.velocity
        assert camera is not None
        eye, rotation = (camera.position + (x * dt, y * dt, z * dt)).tolist(), camera.rotation_xyzw.tolist()
        playing = (-1, 0.0) if cue is None else (cue.move, cue.time_s)
        may_glide = cue is not None or self._edge_s > SETTLE_S
        return Leaving(
            tuple(eye), (x, y, z), tuple(rotation), camera.lens.half_height, *playing, may_glide, may_cut, True
        )

    def _in_view(self, trial: Trial, leaving: Leaving) -> bool:
        view = View(leaving.eye, leaving.rotation_xyzw, leaving.half_height * self._picture.aspect, leaving.half_height)
        bodies, filmed = trial.ahead.bodies[0, 0], 1 if self.cue is None else trial.ahead.filmed
        return all(
            points_shown(trial.ahead.solids[0], bodies, index, view) >= POINTS_TO_SHOW for index in range(filmed)
        )

    def _lines(self, coming: Outlook) -> Floats:
        """The lines of interest of the next shot and, if it shares a subject with it, of this one."""
        shared = self.outlook is not coming and not set(coming.names).isdisjoint(self.outlook.names)
        return np.array([*coming.line(), *(self.outlook.line() if shared else ())])


def _scale(outlook: Outlook) -> float:
    return outlook.height / HUMAN_HEIGHT


_VIEW, _CONTEXT = "the view was about to fail", "the context changed"
_NO_CAMERA = Leaving((0.0, 0.0, 0.0), (0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), 1.0, -1, 0.0, False, True, False)

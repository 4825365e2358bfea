"""The follow camera."""

import math
from dataclasses import replace

import numpy as np

from dollygrip.framing.preferences import SPOILED_COST, Preferences, Wishes
from dollygrip.framing.projection import as_view
from dollygrip.geometry.rotations import view_direction
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Floats, Vec, as_vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.subject import Subject
from dollygrip.planning.follow.costs import Stage
from dollygrip.planning.follow.frame import AFRESH, RESCUE, Frame, Outcome, follow_frame, new_operator
from dollygrip.planning.follow.horizon import STEP_S, STEPS, restart
from dollygrip.planning.follow.pan import face
from dollygrip.planning.follow.viewpoints import cut_cost
from dollygrip.planning.follow.way_back import WayBack
from dollygrip.planning.guard import MAX_ACCELERATION
from dollygrip.planning.prediction import new_futures
from dollygrip.planning.traffic import Traffic
from dollygrip.planning.watch import REPORTED, Watch, new_watch
from dollygrip.rigs.rig import Rig, Subjects, subject_named
from dollygrip.roadmap.roadmap import Roadmap

LONGEST_STEP_S, LONGEST_HITCH_S = 0.06, 3.0
"""A longer frame than the first is planned in pieces. After the second, a subject that has moved gets a new shot."""

PLANNED_SHARE = 0.82
"""Of the acceleration that the guard allows. The rest is the guard's, to brake with."""


class Follow(Rig):
    """Keeps `subject` in view and in focus, and moves before a wall comes between them.

    `distance` is in metres from the chest: by default 4 for a person, and more or less for other sizes. It comes
    nearer in tight quarters. With `cuts`, it cuts to another view when no smooth move will keep the subject.
    `distance`, `preferences`, `cuts` and `subject` may be changed between frames, and the camera eases over.
    """

    tethered = True
    aims_itself = True
    subject: str

    _least_cut_cost = 5.0 * SPOILED_COST
    """What a cut must gain: about a third of the cost of losing the subject for the whole of the next second."""

    def __init__(
        self,
        roadmap: Roadmap,
        subject: str,
        *,
        distance: float | None = None,
        preferences: Preferences | None = None,
        cuts: bool = False,
        lens: Lens | None = None,
        max_acceleration: float | None = None,
    ) -> None:
        super().__init__(roadmap, subject, lens=lens, max_acceleration=max_acceleration)
        if not isinstance(preferences, Preferences | None):
            raise BadInput(f"preferences must be like Preferences(angle_deg=30), not a {type(preferences).__name__}")
        self.distance, self.preferences, self.cuts = distance, preferences or Preferences(), cuts
        self._futures = new_futures(STEPS)
        self._forget()

    def _forget(self) -> None:
        self._operator = new_operator()
        self._traffic = Traffic(self.roadmap.world, self._moments())
        self._watch: Watch | None = None
        self._eye: Vec | None = None
        self._wishes: Wishes | None = None
        self._watched, self._frame, self._shot_s, self._opening = "", 0, 0.0, False
        self._way_back = WayBack(self.roadmap)

    @property
    def distance(self) -> float | None:
        return self._distance

    @distance.setter
    def distance(self, metres: float | None) -> None:
        self._distance = None if metres is None else positive("distance", metres)

    def teleport(self) -> None:
        super().teleport()
        self._forget()

    def take_over(self, camera: Camera, velocity: Vec) -> None:
        """For a rig that wraps this one: the next `propose` carries on from another rig's camera, with no cut."""
        self._forget()
        self._carry_on(camera, velocity, afresh=True)

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        lead, reason = subject_named(subjects, self.subject), ""
        if (
            dt > LONGEST_HITCH_S
            and self._watch
            and math.dist(lead.position, self._watch.motion[REPORTED]) > lead.height
        ):
            self._forget()
            reason = "too long passed between two frames"
        if self._watch is None or self._watched != self.subject:
            self._watch, self._watched = new_watch(lead.position, math.pi / 2), self.subject
        dt, afresh = min(dt, LONGEST_HITCH_S), self._eye is None
        self._shot_s += dt
        stage = self._stage(dt, subjects, lead)
        if stage.wishes != self._wishes:  # New settings wake a camera that has come to rest.
            self._wishes, self._watch.notes["posed_s"] = stage.wishes, 0.0
        self._eye, rotation, chest, speeds, cut, lost = self._advance(dt, stage, self._watch, lead)
        self._opening = afresh
        if cut and not afresh:
            self._shot_s, reason = 0.0, f'no smooth move would keep "{self.subject}" in view'
        if lost and not cut:
            self._way_back.lost(dt, self._eye, chest, speeds, lead.scale)
        else:
            self._way_back.found()
        lens = replace(self.lens, focus_distance=max(math.dist(self._eye, chest), self.lens.near))
        return Camera(np.array(self._eye), np.array(rotation), lens, cut_reason=reason)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        if self._eye is not None and tuple(camera.position.tolist()) != self._eye:
            self._carry_on(camera, velocity, afresh=bool(camera.cut_reason) or self._opening)

    def _advance(self, dt: float, stage: Stage, watch: Watch, lead: Subject) -> Outcome:
        feet, forward = tuple(lead.position.tolist()), ZERO if lead.forward is None else tuple(lead.forward.tolist())
        pieces = 1 if self._eye is None else math.ceil(dt / LONGEST_STEP_S) or 1
        if pieces > 1:
            for between in np.linspace(watch.motion[REPORTED], feet, pieces + 1)[1:-1].tolist():
                self._frame += 1
                self._operate(stage, watch, Frame(dt / pieces, tuple(between), forward, self._frame, math.inf, False))
        self._frame += 1
        opening = self._opening and pieces == 1
        return self._operate(stage, watch, Frame(dt / pieces, feet, forward, self._frame, self._cut_cost(), opening))

    def _operate(self, stage: Stage, watch: Watch, frame: Frame) -> Outcome:
        return follow_frame(stage, self._operator, watch, frame)

    def _moments(self) -> Floats:
        """The seconds from now at which it foresees things."""
        return np.linspace(0.0, STEPS * STEP_S, STEPS + 1)

    def _cut_cost(self) -> float:
        if self._eye is None:
            return AFRESH
        if self._way_back.given_up:
            return RESCUE
        return cut_cost(self._shot_s, self._least_cut_cost) if self.cuts else math.inf

    def _carry_on(self, camera: Camera, velocity: Vec, *, afresh: bool) -> None:
        self._eye = as_vec("a camera's position", camera.position)
        restart(self._operator.chase.plan, self._eye, as_vec("velocity", velocity), afresh)
        if afresh:
            self._shot_s = 0.0
            self._way_back.found()
            face(self._operator.head, view_direction(as_view(camera).rotation_xyzw))

    def _stage(self, dt: float, subjects: Subjects, lead: Subject) -> Stage:
        return Stage(
            self._traffic.worlds(dt),
            self._traffic.others(dt, subjects, self.subject),
            self._futures,
            self._way_back.knots,
            self.preferences.wishes(self.distance, lead.scale),
            self.roadmap.camera_radius,
            PLANNED_SHARE * (self.max_acceleration or MAX_ACCELERATION * lead.scale),
        )

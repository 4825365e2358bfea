"""The dynamic controller (Oskam, ch. 7): any rig's pose is a destination, which the camera travels to."""

import math
from dataclasses import dataclass, field, replace

from dollygrip.geometry.rotations import from_angles, to_angles
from dollygrip.geometry.vectors import ZERO, scaled, sub
from dollygrip.model.arrays import Vec, as_vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.planning.guard import MAX_ACCELERATION
from dollygrip.rigs.head import Head
from dollygrip.rigs.journey.blend import Blend
from dollygrip.rigs.journey.destination import Chooser
from dollygrip.rigs.journey.navigator import Navigator
from dollygrip.rigs.journey.pursuit import Lead, Pursuer, Traveller
from dollygrip.rigs.rig import Rig, Subjects, chest_of, subject_named
from dollygrip.rigs.springs import Tracker
from dollygrip.rigs.stages.stage import Pose, within
from dollygrip.rigs.wrapper import Wrapper

MAX_SPEED = 12.0
"""m/s, for a subject of human height."""

BUDGET = 150
"""Units of planning a frame: about half a millisecond, and a route in one to four frames."""

_SMOOTHING_S = 0.2
"""Of the subject's motion, where it is used to look ahead."""

_ARRIVED = 0.01
"""Camera radii."""


@dataclass(slots=True)
class _Shot:
    """All that a cut forgets."""

    chooser: Chooser
    pursuer: Pursuer
    head: Head = field(default_factory=Head)
    subject: Tracker = field(default_factory=Tracker)
    chest: Vec | None = None
    """Smoothed by `subject`."""
    shown: Pose | None = None
    velocity: Vec = ZERO
    leader: Vec = ZERO
    """Where the wish was, or the blend."""
    blend: Blend | None = None
    blend_origin: Vec | None = None
    """Where the chest was when a blend between two views of one subject began."""
    on_board: bool = False
    """Whether the camera has reached a rig that rides its subject, and is now as rigid as that makes it."""


class Travel(Wrapper):
    """Goes where `rig` wishes, round whatever is in the way, and carries a `switch` to another rig.

    It plans `budget` steps of search a frame: on a second core if `threaded`, with the same result.
    """

    def __init__(
        self,
        rig: Rig,
        *,
        max_speed: float | None = None,
        max_acceleration: float | None = None,
        budget: int = BUDGET,
        threaded: bool = False,
    ) -> None:
        super().__init__(rig, max_acceleration=max_acceleration)
        self.max_speed = None if max_speed is None else positive("max_speed", max_speed)
        """m/s at which it closes on its destination; by default 12 for a person."""
        self._navigator = Navigator(self.roadmap, int(within("budget", budget, 1)), threaded)
        self._asked_cut, self._now = "", self._fresh()

    @property
    def blending(self) -> bool:
        return self._now.blend is not None

    def switch(self, rig: Rig, *, seconds: float | None = None, reason: str = "switch") -> None:
        """Eases over to another rig in `seconds`, or in what suits the distance. With 0 it cuts, and gives `reason`.

        A blend too short to be smooth arrives late. One with no way through is a cut.
        """
        seconds = None if seconds is None else within("seconds", seconds, 0.0)
        if not isinstance(rig, Rig) or rig.roadmap is not self.roadmap or rig is self:
            raise BadInput("switch needs another rig on the same roadmap")
        now, same_subject = self._now, rig.subject == self.subject
        if rig is not self.rig:
            rig.teleport()
            self._inner_position = None
        self._wrap(rig)
        if now.shown is None or seconds == 0.0:
            self._asked_cut = reason or "switch"
            return
        self._navigator.restart()
        if not same_subject:
            now.subject, now.chest = Tracker(), None
        now.blend, now.blend_origin = Blend(now.shown, sub(now.velocity, now.subject.velocity), seconds), now.chest
        now.chooser, now.on_board = Chooser(self.roadmap), False

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        lead = None if self.subject is None else subject_named(subjects, self.subject)
        camera = super().propose(dt, subjects)
        self._navigator.collect(dt)
        reason, self._asked_cut = self._asked_cut or camera.cut_reason, ""
        if not reason and self._navigator.given_up:
            reason = "there is no way from the camera to where its rig wants it"
        if reason:
            self._now = self._fresh()
        now, wish = self._now, Pose.of(camera, self.rig.focus(subjects))
        now.chest = now.subject.follow(chest_of(lead), _SMOOTHING_S, dt) if lead else None
        now.shown = wish if now.on_board else self._travelled(now, wish, self.scale(lead), dt)
        self.proposed = now.shown.position
        return now.shown.camera(reason, camera.subjects)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        super().adopt(camera, velocity)
        now, position = self._now, as_vec("position", camera.position)
        assert now.shown is not None
        if camera.cut_reason and position != now.shown.position:
            self._navigator.restart()
            now.head, now.pursuer = Head(), Pursuer(self.roadmap.world)
        if now.on_board:
            now.head, now.pursuer = Head(to_angles(now.shown.rotation_xyzw)), Pursuer(self.roadmap.world)
            now.leader = now.shown.position
            now.on_board = math.dist(position, now.shown.position) < 2.0 * self.roadmap.camera_radius
        now.shown, now.velocity = now.shown._replace(position=position), velocity

    def focus(self, subjects: Subjects) -> Vec | None:
        return self._now.shown.focus if self._now.shown and not self._now.on_board else None

    def teleport(self) -> None:
        super().teleport()
        self._now = self._fresh()

    def _wrap(self, rig: Rig) -> None:
        super()._wrap(rig)
        self.tethered, self.aims_itself = False, True

    def _fresh(self) -> _Shot:
        self._navigator.restart()
        return _Shot(Chooser(self.roadmap), Pursuer(self.roadmap.world))

    def _travelled(self, now: _Shot, wish: Pose, scale: float, dt: float) -> Pose:
        radius, max_speed = self.roadmap.camera_radius, self.max_speed or MAX_SPEED * scale
        if self.rig.tethered and not self.rides:
            camera = None if now.shown is None else now.shown.position
            goal = wish.moved_to(now.chooser.beside_subject(wish, camera, now.subject.velocity, scale, dt))
        else:
            goal = wish.moved_to(now.chooser.free(wish.position, wish.focus))
        leader, unhindered, aimed_from = wish.position, goal is wish, wish
        if now.blend is not None:
            carried = sub(now.chest, now.blend_origin) if now.chest and now.blend_origin else ZERO
            goal = aimed_from = now.blend.advance(dt, goal, carried, (scale, max_speed))
            self._navigator.keep_clear(now.blend, goal.focus)
            leader, unhindered = goal.position, True
        position = goal.position
        if now.shown is not None:
            acceleration = self.max_acceleration or MAX_ACCELERATION * scale
            me = Traveller(now.shown.position, now.velocity, radius, scale, max_speed, acceleration)
            lead = Lead(goal.position, 0.0, scaled(sub(leader, now.leader), 1.0 / dt), now.subject.velocity, goal.focus)
            if way := self._navigator.heading_for(me, goal.position, goal.focus, dt):
                lead = Lead(*way, ZERO, ZERO, goal.focus)
            position = now.pursuer.step(me, lead, unhindered, dt)
        now.leader = leader
        if now.blend is not None and now.blend.done:
            now.blend, now.leader = None, wish.position
        if self.rides and now.blend is None:
            now.on_board = math.dist(position, wish.position) < _ARRIVED * radius
        return _seen_from(aimed_from, position, now.head, dt)


def _seen_from(wish: Pose, position: Vec, head: Head, dt: float) -> Pose:
    """The picture that was wished for, from another place: framed the same, as sharp, and turned to without a jolt."""
    rotation = from_angles(*head.follow(to_angles(wish.moved_to(position).rotation_xyzw), dt))
    lens, wished, real = wish.lens, math.dist(wish.position, wish.focus), math.dist(position, wish.focus)
    if wished and real and abs(real - wished) > 1e-3 * wished:
        lens = replace(lens, focus_distance=lens.focus_distance * real / wished)
    return Pose(position, rotation, lens, wish.focus)

"""What every rig shares: checked input, the guard, cuts, teleports and origin shifts."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.framing.body import CHEST, as_bodies, body_gap
from dollygrip.framing.limits import LEAP_HEIGHTS, SPRINT_HEIGHTS_PER_S
from dollygrip.geometry.rays import blocked
from dollygrip.model.arrays import Floats, Quat, Vec, as_vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.subject import Subject
from dollygrip.planning.guard import MAX_ACCELERATION, PASSED, POSITION, TRAPPED, VELOCITY, Guard
from dollygrip.rigs.aiming import Reaimer, reaimed
from dollygrip.rigs.occluders import occluders
from dollygrip.roadmap.roadmap import Roadmap

type Subjects = Mapping[str, Subject]

SHORTEST_STEP_S = 1e-6
"""A shorter `dt` is a pause: the picture holds."""

PATIENCE_S = 1.0
"""How long a tethered camera may be stuck behind something, out of sight of its subject, before it cuts."""


class Rig(ABC):
    """A camera that moves frame by frame.

    A subclass writes `propose`, and `teleport` if it remembers anything. `update` is `propose` and then the guard, so
    a rig that wraps another calls the inner one's `propose`, and passes `adopt` and `teleport` on to it. All that a
    subclass sees is in the level's own coordinates, whatever `shift_origin` has been told.
    """

    tethered = False
    """Whether the camera belongs on its subject's side of every wall, and should cut to get back there."""

    aims_itself = False
    """Whether it turns back to its focus by itself when the guard moves it. If not, the camera is turned for it."""

    rides: Collection[str] = ()
    """The subjects that the camera may be inside, as a first-person one is."""

    def __init__(
        self,
        roadmap: Roadmap,
        subject: str | None = None,
        *,
        lens: Lens | None = None,
        max_acceleration: float | None = None,
    ) -> None:
        if not isinstance(roadmap, Roadmap):
            raise BadInput(f"a rig needs a Roadmap, not {type(roadmap).__name__}; make one with Roadmap.bake(world)")
        self.roadmap, self.subject = roadmap, subject
        self.lens = (lens or Lens()).fitted(roadmap.camera_radius)
        self.max_acceleration = None if max_acceleration is None else positive("max_acceleration", max_acceleration)
        """m/s². By default, just short of a jolt for a subject of this size."""
        self.camera: Camera | None = None
        """What `update` last gave."""
        self._guard = Guard(roadmap.world, roadmap.camera_radius)
        self._reaimer = Reaimer()
        self._shift: Floats | None = None
        self._cut, self._shot, self._lost_s = "", 0, 0.0
        self._subjects: Subjects = {}
        self._inside: Collection[str] = ()
        self._trail: tuple[str | None, list[float], list[float]] | None = None

    @abstractmethod
    def propose(self, dt: float, subjects: Subjects) -> Camera:
        """The camera that this rig wishes for, unguarded. One with a `cut_reason` asks for a cut.

        `dt` is 0 only on a first frame, or the first after `teleport`.
        """

    def adopt(self, camera: Camera, velocity: Vec) -> None:  # noqa: B027
        """Hears, after each `propose`, where the camera really went. After a cut it has a `cut_reason`."""

    def focus(self, subjects: Subjects) -> Vec | None:
        """The point that keeps its place in the picture when the camera is held off its wish: the subject's chest."""
        if self.subject is None or self.subject in self.rides:
            return None
        return chest_of(subject_named(subjects, self.subject))

    def scale(self, lead: Subject | None) -> float:
        """What default lengths are multiplied by: the subject's size beside a person's, or else the camera's."""
        return lead.scale if lead else self.roadmap.camera_radius / CAMERA_RADIUS

    def teleport(self) -> None:
        """Makes the next frame a cut, with no memory of earlier motion. Call it on a respawn, or to resume a rig."""
        self._cut, self._trail = "teleport", None

    def reset(self) -> None:
        """Goes back to before the first frame. Settings and the origin stay."""
        self.teleport()
        self.camera, self._cut, self._shot = None, "", 0

    def shift_origin(self, offset: ArrayLike) -> None:
        """Says that the caller's whole world has moved by `offset`. The picture does not change.

        From now on, subjects come in and cameras go out in the new coordinates. The roadmap and its movers keep theirs.
        """
        self._shift = np.add(as_vec("offset", offset), 0.0 if self._shift is None else self._shift)

    def occluders(self, subject: str | None = None) -> list[str]:
        """The names of the objects, movers and other subjects that hid the subject in the last frame."""
        name = subject or self.subject
        if self.camera is None or name is None:
            return []
        subject_named(self._subjects, name)
        return occluders(self.roadmap.world, self._position(), name, self._subjects)

    def update(self, dt: float, subjects: Subjects) -> Camera:
        """The camera `dt` seconds after the last one. Bad input raises BadInput and changes nothing."""
        dt, subjects = _checked_dt(dt), self._in_level(subjects)
        lead = None if self.subject is None else subject_named(subjects, self.subject)
        if self.camera is not None and not self._cut and dt < SHORTEST_STEP_S:
            position, rotation = np.array(self._position()), self.camera.rotation_xyzw.copy()
            return self._let_out(replace(self.camera, position=position, rotation_xyzw=rotation, cut_reason=""))
        if lead is not None and self._has_leapt(dt, lead):
            trail = self._trail
            self.teleport()
            self._cut, self._trail = f'"{self.subject}" was teleported', trail
        wish = self.propose(dt, subjects)
        camera = self._guarded(dt, subjects, wish, self.scale(lead))
        self._cut, self._shot, self._subjects = "", camera.shot, subjects
        self.adopt(camera, tuple(self._guard.state[VELOCITY].tolist()))
        return self._let_out(camera)

    def _guarded(self, dt: float, subjects: Subjects, wish: Camera, scale: float) -> Camera:
        wished, solid = as_vec("the position that a rig proposes", wish.position), self._solid(subjects)
        reason, verdict = "" if self.camera is None else self._cut or wish.cut_reason, TRAPPED
        if self.camera is not None and not reason:
            verdict = self._guard.step(dt, wished, solid, self.max_acceleration or MAX_ACCELERATION * scale)
            if verdict == TRAPPED:
                reason = f'"{self._guard.obstacle}" left the camera no smooth way out'
            elif self._is_stuck(dt, subjects, verdict):
                reason, verdict = "the camera was stuck out of sight of its subject", TRAPPED
        if verdict == TRAPPED:
            self._guard.place(wished, solid, self._anchor(subjects), tethered=self.tethered)
            self._lost_s = 0.0
        rotation = np.array(wish.rotation_xyzw, float)
        if verdict == TRAPPED or not (self.aims_itself or verdict == PASSED) or not self._reaimer.at_rest:
            rotation[:] = self._reaimed(tuple(rotation.tolist()), wished, self.focus(subjects), verdict, dt)
        position, lens = self._guard.state[POSITION].copy(), wish.lens.fitted(self._guard.radius)
        return Camera(position, rotation, lens, self._shot + bool(reason), reason, wish.subjects)

    def _anchor(self, subjects: Subjects) -> Vec | None:
        return self.focus(subjects) if self.subject is None else chest_of(subjects[self.subject])

    def _is_stuck(self, dt: float, subjects: Subjects, verdict: int) -> bool:
        anchor = self._anchor(subjects) if self.tethered and verdict != PASSED else None
        lost = anchor is not None and blocked(self.roadmap.world.solids, self._position(), anchor)
        self._lost_s = self._lost_s + dt if lost else 0.0
        return self._lost_s > PATIENCE_S

    def _reaimed(self, rotation: Quat, wished: Vec, focus: Vec | None, verdict: int, dt: float) -> Quat:
        position, wanted = self._position(), rotation
        if focus and position != wished and (verdict == TRAPPED or not self.aims_itself):
            wanted = reaimed(rotation, wished, position, focus)
        if verdict != TRAPPED:
            return self._reaimer.eased(rotation, wanted, dt)
        self._reaimer = Reaimer(None if self.aims_itself or wanted == rotation else (rotation, wanted))
        return wanted

    def _position(self) -> Vec:
        return tuple(self._guard.state[POSITION].tolist())

    def _solid(self, subjects: Subjects) -> Subjects:
        """The subjects to stay out of. One that the camera rode counts again once the camera has left it."""
        if not self.rides and not self._inside:
            return subjects
        left = (name for name in self._inside if name in subjects and name not in self.rides and not self._cut)
        room = 2.0 * self._guard.radius
        still = [name for name in left if body_gap(as_bodies([subjects[name]]), 0, self._position()) < room]
        self._inside = [*self.rides, *still]
        return {name: each for name, each in subjects.items() if name not in self._inside}

    def _has_leapt(self, dt: float, lead: Subject) -> bool:
        now, trail = lead.position.tolist(), self._trail
        if trail is None or trail[0] != self.subject:
            self._trail = self.subject, now, [0.0, 0.0, 0.0]
            return False
        (_, was, velocity), dt = trail, max(dt, SHORTEST_STEP_S)
        self._trail = self.subject, now, [(now[0] - was[0]) / dt, (now[1] - was[1]) / dt, (now[2] - was[2]) / dt]
        furthest = lead.height * (LEAP_HEIGHTS + SPRINT_HEIGHTS_PER_S * dt)
        return math.dist(now, was) > furthest and math.dist(self._trail[2], velocity) * dt > furthest

    def _in_level(self, subjects: Any) -> Subjects:
        if type(subjects) is not dict and not isinstance(subjects, Mapping):
            raise BadInput(f'subjects must be like {{"hero": Subject(...)}}, not {type(subjects).__name__}')
        for name, each in subjects.items():
            if not isinstance(each, Subject):
                raise BadInput(f'subject "{name}" must be a Subject, not {type(each).__name__}')
            if not math.isfinite(sum(each.position.tolist())):  # Its array may have been written to.
                raise BadInput(f'the position of "{name}" must be finite, not {each.position.tolist()}')
        if self._shift is None:
            return dict(subjects)
        return {
            name: Subject(each.position - self._shift, each.forward, height=each.height, radius=each.radius)
            for name, each in subjects.items()
        }

    def _let_out(self, camera: Camera) -> Camera:
        if self._shift is not None:
            camera = replace(camera, position=camera.position + self._shift)
        self.camera = camera
        return camera


def subject_named(subjects: Subjects, name: str) -> Subject:
    if name not in subjects:
        raise BadInput(f'there is no subject "{name}"; {suggestion(name, map(str, subjects))}')
    return subjects[name]


def chest_of(subject: Subject) -> Vec:
    x, y, z = subject.position.tolist()
    return x, y, z + CHEST * subject.height


def _checked_dt(dt: Any) -> float:
    try:
        if 0.0 <= dt < math.inf:
            return float(dt)
    except TypeError:
        pass
    raise BadInput(f"dt must be the seconds since the last frame, 0 or more, not {dt!r}")

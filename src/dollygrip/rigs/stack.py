"""A rig made of stages."""

import math

import numpy as np

from dollygrip.geometry.vectors import ZERO, sub
from dollygrip.model.arrays import Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.subject import Subject
from dollygrip.rigs.rig import Rig, Subjects, chest_of, subject_named
from dollygrip.rigs.springs import Tracker
from dollygrip.rigs.stages.stage import Pose, Stage, Tick
from dollygrip.rigs.wrapper import Wrapper
from dollygrip.roadmap.roadmap import Roadmap

_TOW_HEIGHTS = 0.05
"""A subject with no `forward` faces away from a point that it tows this far behind, so a shuffle does not turn it."""

_STEADYING_S = 0.08
"""Smooths a subject that is updated less often than the camera, so that no stage passes the stutter on."""

_ALONG_Y = np.array([math.sqrt(0.5), 0.0, 0.0, math.sqrt(0.5)])


class Stack(Wrapper):
    """Runs `stages` in order on a camera that starts at the subject's chest, and then the guard.

    With `subject` None, the stages take the first subject of each frame, if there is one.
    """

    _focus: Vec | None = None
    _opening = True

    def __init__(
        self,
        roadmap: Roadmap,
        subject: str | None,
        *stages: Stage,
        lens: Lens | None = None,
        max_acceleration: float | None = None,
    ) -> None:
        self._stack(_AtSubject(roadmap, subject, lens=lens), stages, max_acceleration)

    @staticmethod
    def on(rig: Rig, *stages: Stage, max_acceleration: float | None = None) -> "Stack":
        """Runs `stages` on what another rig wishes. From then on, update the stack and not that rig."""
        stack = Stack.__new__(Stack)
        stack._stack(rig, stages, max_acceleration)
        return stack

    def stage[Kind: Stage](self, kind: type[Kind]) -> Kind:
        """The first stage of that class."""
        for stage in self.stages:
            if isinstance(stage, kind):
                return stage
        raise BadInput(f"this rig has no {kind.__name__} stage")

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        wish = super().propose(dt, subjects)
        if wish.cut_reason:
            self._restart()
        lead = _lead(subjects, self.subject)
        tick = Tick(dt, subjects, self.roadmap, lead, self._heading_of(lead), self.scale(lead), self._held)
        pose = Pose.of(wish, self.rig.focus(subjects))
        for stage in self.stages:
            pose = stage.apply(pose, tick)
        self.proposed, self._focus = pose.position, pose.focus
        return pose.camera(wish.cut_reason, wish.subjects)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        self._held = sub(as_vec("position", camera.position), self.proposed or ZERO)
        if (camera.cut_reason or self._opening) and self._held != ZERO:
            for stage in self.stages:
                if stage.aims_itself:  # It aimed from a place that the guard refused.
                    stage.restart()
        self._opening = False
        super().adopt(camera, velocity)

    def focus(self, subjects: Subjects) -> Vec | None:
        return None if self.rides else self._focus

    def teleport(self) -> None:
        super().teleport()
        self._restart()

    def reset(self) -> None:
        super().reset()
        self._heading = math.pi / 2

    def _stack(self, rig: Rig, stages: tuple[Stage, ...], max_acceleration: float | None) -> None:
        for stage in stages:
            if not isinstance(stage, Stage):
                raise BadInput(f"a stack takes stages, such as Orbit(), not {stage!r}")
        self.stages = list(stages)
        super().__init__(rig, max_acceleration=max_acceleration)
        self._heading, self._held = math.pi / 2, ZERO
        self._towed: tuple[float, float] | None = None

    def _wrap(self, rig: Rig) -> None:
        super()._wrap(rig)
        for stage in self.stages:
            self.tethered |= stage.tethered
            self.aims_itself |= stage.aims_itself
            if stage.rides:
                if rig.subject is None:
                    raise BadInput(f"{type(stage).__name__} needs the stack to name its subject")
                self.rides = (rig.subject,)

    def _restart(self) -> None:
        self._towed, self._held, self._opening = None, ZERO, True
        for stage in self.stages:
            stage.restart()

    def _heading_of(self, lead: Subject | None) -> float:
        if lead is None:
            return self._heading
        x, y, _ = lead.position.tolist()
        towed_x, towed_y = self._towed = self._towed or (x, y)
        rope = _TOW_HEIGHTS * lead.height
        if math.hypot(x - towed_x, y - towed_y) > rope * (1.0 + 1e-6):
            self._heading = math.atan2(y - towed_y, x - towed_x)
            self._towed = x - rope * math.cos(self._heading), y - rope * math.sin(self._heading)
        if lead.forward is not None and (lead.forward[0] or lead.forward[1]):
            self._heading = math.atan2(lead.forward[1], lead.forward[0])
        return self._heading


class _AtSubject(Rig):
    """Where a stack starts: at the subject's chest, or the origin, looking along +Y."""

    _chest: Tracker | None = None

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        lead, self._chest = _lead(subjects, self.subject), self._chest or Tracker()
        if lead is not None:
            self._chest.follow(chest_of(lead), _STEADYING_S, dt)
        return Camera(np.array(self._chest.trailing), _ALONG_Y, self.lens)

    def focus(self, subjects: Subjects) -> Vec | None:
        return self._chest.trailing if self._chest else None

    def teleport(self) -> None:
        super().teleport()
        self._chest = None


def _lead(subjects: Subjects, name: str | None) -> Subject | None:
    return next(iter(subjects.values()), None) if name is None else subject_named(subjects, name)

"""The rig that holds a solved shot while its subjects move."""

import math
from collections.abc import Sequence

import numpy as np

from dollygrip.directing.paces import WALKING, Paces
from dollygrip.framing.body import CHEST
from dollygrip.framing.constraints import Constraint
from dollygrip.framing.problem import Problem
from dollygrip.geometry.rotations import angles_of, from_angles, to_angles, wrapped
from dollygrip.geometry.vectors import ZERO, add, moved, sub, unit
from dollygrip.model.arrays import Quat, Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.model.subject import Subject
from dollygrip.rigs.head import Head
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.springs import PointSpring
from dollygrip.roadmap.roadmap import Roadmap

REFRAME_S = 0.1
"""How often the shot is solved again."""

AHEAD_S = 0.45
"""It is solved for where the subjects will be by the time the camera has eased there."""

MOVE_LAG_S, AIM_LAG_S = 0.4, 0.3

SWAY, SWERVE = 0.4, 0.6
"""Of its own radius: the room left round each of a group, and the more round one that is moving."""


class Hold(Rig):
    """Starts on `opening`, keeps pace with the subjects, and eases to a new place only when that is plainly better.

    It never zooms, and it is locked off while they stand still.
    """

    aims_itself = True

    def __init__(
        self, roadmap: Roadmap, names: tuple[str, ...], constraints: Sequence[Constraint], opening: Camera, paces: Paces
    ) -> None:
        super().__init__(roadmap, names[0], lens=opening.lens)
        self._names, self._constraints, self._paces, self._opening = names, constraints, paces, opening
        self._dolly = self._eye = as_vec("position", opening.position)
        """The point that keeps pace with the subjects, and where the camera really is."""
        self._velocity, self._head = ZERO, Head()
        self._offset: Vec = ZERO
        """Where the camera should be, from the dolly."""
        self._turn: Vec | None = None
        """The pan and tilt away from the middle of the subjects."""
        self._offset_spring, self._turn_spring, self._since_s = PointSpring(), PointSpring(), 0.0

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        chests = self._chests(subjects)
        if self._turn is None:
            dt = 0.0  # The opening was judged where it is.
            self._turn = turn_from(self._eye, chests, tuple(self._opening.rotation_xyzw.tolist()))
        pace = self._paces.of_camera(self._names, subjects[self._names[0]].height)
        self._dolly, self._since_s = moved(self._dolly, pace, dt), self._since_s + dt
        if self._since_s >= REFRAME_S:
            self._since_s = 0.0
            self._reframe(subjects, pace)
        eye = add(self._dolly, self._offset_spring.follow(self._offset, MOVE_LAG_S, dt))
        pan, tilt, _ = self._turn_spring.follow(self._turn, AIM_LAG_S, dt)
        # Aimed from where the camera really is, in case a wall has held it back.
        angles = self._head.follow(to_angles(aimed(moved(self._eye, self._velocity, dt), chests, pan, tilt)), dt)
        return Camera(np.array(eye), np.array(from_angles(*angles)), self.lens)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        self._eye, self._velocity = as_vec("position", camera.position), velocity

    def _chests(self, subjects: Subjects) -> list[Vec]:
        return [add(self._paces.places[name], (0.0, 0.0, CHEST * subjects[name].height)) for name in self._names]

    def _reframe(self, subjects: Subjects, pace: Vec) -> None:
        later, roadmap = self._paces.foreseen(self.roadmap.world.solids, subjects, AHEAD_S), self.roadmap
        stay = moved(self._eye, pace, AHEAD_S)
        problem = Problem(
            roadmap.world,
            with_room(later, self._names, self._paces),
            self._constraints,
            self.lens,
            roadmap.camera_radius,
            stay=stay,
        )
        # Only seeing the subjects is held. An angle is a wish now, or one who turned round would fling the camera.
        held = sum(problem.basics.values())
        if problem.is_possible(held):
            camera = problem.best_camera(held, problem.everything, self._names)
            eye, chests = as_vec("position", camera.position), [problem.cast[name].point(CHEST) for name in self._names]
            self._offset = sub(eye, moved(self._dolly, pace, AHEAD_S))
            self._turn = turn_from(eye, chests, tuple(camera.rotation_xyzw.tolist()))


def with_room(subjects: Subjects, names: Sequence[str], paces: Paces) -> Subjects:
    """The subjects, with those of a group made stouter, so that a swerve does not hide one behind another."""
    roomy = dict(subjects)
    for name in names if names[1:] else ():
        each = subjects[name]
        stoutness = 1.0 + SWAY + SWERVE * min(math.hypot(*paces.velocity(name)) / each.height / WALKING, 1.0)
        roomy[name] = Subject(each.position, each.forward, height=each.height, radius=each.radius * stoutness)
    return roomy


def aimed(eye: Vec, points: Sequence[Vec], pan: float = 0.0, tilt: float = 0.0) -> Quat:
    """The level camera that is turned by `pan` and `tilt` from the middle of the points."""
    yaw, pitch = _middle(eye, points)
    return from_angles(yaw + pan, min(max(pitch + tilt, -math.pi / 2), math.pi / 2), 0.0)


def turn_from(eye: Vec, points: Sequence[Vec], rotation: Quat) -> Vec:
    (yaw, pitch, _), (middle_yaw, middle_pitch) = to_angles(rotation), _middle(eye, points)
    return wrapped(yaw - middle_yaw), pitch - middle_pitch, 0.0


def _middle(eye: Vec, points: Sequence[Vec]) -> tuple[float, float]:
    total = ZERO
    for point in points:
        total = add(total, unit(sub(point, eye)))
    return angles_of(total)

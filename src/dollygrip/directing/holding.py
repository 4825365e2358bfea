"""The rig that holds a solved shot while its subjects move."""

import math
from collections.abc import Sequence

import numpy as np

from dollygrip.directing.paces import Paces
from dollygrip.framing.body import CHEST
from dollygrip.framing.constraints import Constraint
from dollygrip.framing.problem import Problem
from dollygrip.geometry.rotations import angles_of, from_angles, to_angles, wrapped
from dollygrip.geometry.vectors import ZERO, add, moved, sub, unit
from dollygrip.model.arrays import Quat, Vec, as_vec
from dollygrip.model.camera import Camera
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.springs import PointSpring
from dollygrip.roadmap.roadmap import Roadmap

REFRAME_S = 0.2
"""How often the shot is solved again."""

AHEAD_S = 0.6
"""It is solved for where the subjects will be by the time the camera has eased there."""

MOVE_LAG_S, AIM_LAG_S = 0.6, 0.4


class Hold(Rig):
    """Starts on `opening`, keeps pace with the subjects, and eases to a new place only when that is plainly better.

    It never zooms, and it is locked off while they stand still.
    """

    def __init__(
        self, roadmap: Roadmap, names: tuple[str, ...], constraints: Sequence[Constraint], opening: Camera, paces: Paces
    ) -> None:
        super().__init__(roadmap, names[0], lens=opening.lens)
        self._names, self._constraints, self._paces, self._opening = names, constraints, paces, opening
        self._dolly = self._eye = as_vec("position", opening.position)
        """The point that keeps pace with the subjects, and where the camera really is."""
        self._offset: Vec = ZERO
        """Where the camera should be, from the dolly."""
        self._turn: Vec | None = None
        """The pan and tilt away from the middle of the subjects."""
        self._offset_spring, self._turn_spring, self._since_s = PointSpring(), PointSpring(), 0.0

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        chests = self._chests(subjects)
        if self._turn is None:
            self._turn = turn_from(self._eye, chests, tuple(self._opening.rotation_xyzw.tolist()))
        pace = self._paces.of_camera(self._names, subjects[self._names[0]].height)
        self._dolly, self._since_s = moved(self._dolly, pace, dt), self._since_s + dt
        if self._since_s >= REFRAME_S:
            self._since_s = 0.0
            self._reframe(subjects, pace)
        eye = add(self._dolly, self._offset_spring.follow(self._offset, MOVE_LAG_S, dt))
        pan, tilt, _ = self._turn_spring.follow(self._turn, AIM_LAG_S, dt)
        return Camera(np.array(eye), np.array(aimed(eye, chests, pan, tilt)), self.lens)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        self._eye = as_vec("position", camera.position)

    def _chests(self, subjects: Subjects) -> list[Vec]:
        return [add(self._paces.places[name], (0.0, 0.0, CHEST * subjects[name].height)) for name in self._names]

    def _reframe(self, subjects: Subjects, pace: Vec) -> None:
        later, roadmap = self._paces.foreseen(subjects, AHEAD_S), self.roadmap
        stay = moved(self._eye, pace, AHEAD_S)
        problem = Problem(roadmap.world, later, self._constraints, self.lens, roadmap.camera_radius, stay=stay)
        # Only seeing the subjects is held. An angle is a wish now, or one who turned round would fling the camera.
        held = sum(problem.basics.values())
        if problem.is_possible(held):
            camera = problem.best_camera(held, problem.everything, self._names)
            eye, chests = as_vec("position", camera.position), [problem.cast[name].point(CHEST) for name in self._names]
            self._offset = sub(eye, moved(self._dolly, pace, AHEAD_S))
            self._turn = turn_from(eye, chests, tuple(camera.rotation_xyzw.tolist()))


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

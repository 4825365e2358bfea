"""What the characters' figures are put together with."""

import math

import numpy as np

import dollygrip as dg
from dollygrip.model.arrays import Floats, Vec
from dollygrip.stories.ground import Point, bearing
from dollygrip.stories.motor import Motor

WHITE, BLACK = (0.95, 0.95, 0.93), (0.01, 0.01, 0.012)


class Joint:
    """Axes at a point of a figure: tipped forwards by `pitch`, then turned left by `yaw`."""

    def __init__(self, origin: Vec | Floats, pitch: float = 0.0, yaw: float = 0.0) -> None:
        level, left = np.array([[math.cos(yaw), math.sin(yaw), 0.0], [-math.sin(yaw), math.cos(yaw), 0.0]])
        up, cosine, sine = np.array([0.0, 0.0, 1.0]), math.cos(pitch), math.sin(pitch)
        self._origin, self._axes = origin, np.array([cosine * level - sine * up, left, sine * level + cosine * up])

    def at(self, x: float, y: float, z: float) -> Floats:
        point: Floats = (x, y, z) @ self._axes + self._origin
        return point


def add_eyes(figure: "dg.Figure", head: Joint, left_eye: Vec, radius: float) -> None:
    x, y, z = left_eye
    for side in (-1, 1):
        figure.ball(head.at(x, y * side, z), radius, WHITE)
        figure.ball(head.at(x + 0.55 * radius, (y + 0.18 * radius) * side, z + 0.1 * radius), 0.55 * radius, BLACK)


def glance(motor: Motor, point: Point, most: float) -> float:
    """How far a head turns to the left to look towards a point. It comes back to the front for one right behind."""
    off = math.remainder(bearing(motor.place, point) - motor.heading, math.tau)
    return min(max(off, -most), most) * min((math.pi - abs(off)) / 0.2, 1.0)

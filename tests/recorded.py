"""Generated recordings and subjects, for the tests of moves. They share no geometry with the product."""

import numpy as np
from scipy.spatial.transform import Rotation

import dollygrip as dg


def standing(position, forward=(1, 0, 0), height=1.8):
    return dg.Motion([0], [position], forwards=[forward], height=height)


def strolling(times, start, heading=0.0, height=1.8):
    """A walk on a gentle curve, at half its height each second."""
    headings = heading + 0.15 * (times - times[0])
    steps = np.column_stack([np.cos(headings), np.sin(headings), 0 * times]) * np.gradient(times)[:, None]
    return dg.Motion(times, np.add(start, 0.5 * height * steps.cumsum(axis=0)), height=height)


def chests(motion, times):
    return motion.resampled(times).positions + np.array([0, 0, 1.3 / 1.8 * motion.height])


def looking(eyes, targets):
    """Level cameras, as SciPy rotations."""
    back = np.subtract(eyes, targets)
    right = np.cross((0, 0, 1), back)
    axes = np.stack([right, np.cross(back, right), back], axis=-1)
    return Rotation.from_matrix(axes / np.linalg.norm(axes, axis=-2, keepdims=True))


def filmed(times, eyes, targets):
    """An unsteady operator, who keeps the target near the middle while zooming and pulling focus."""
    wobble = Rotation.from_rotvec(0.08 * np.sin(np.outer(times, (1.3, 2.1, 0.7))))
    lens = {"fov_y_deg": 50 + 8 * np.sin(times), "focus_distance": 5 + np.cos(times), "f_stop": 4 + np.sin(times)}
    return dg.Track(times, eyes, (looking(eyes, targets) * wobble).as_quat(), **lens)


def turn_deg(first, second):
    turns = Rotation.from_quat(first.rotations_xyzw) * Rotation.from_quat(second.rotations_xyzw).inv()
    return np.degrees(turns.magnitude())

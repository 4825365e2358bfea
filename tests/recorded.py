"""Generated recordings and subjects, for the tests of moves. They share no geometry with the product."""

import numpy as np
import pinhole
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


def jolts(track):
    """The frames at which, within a shot, the camera passes 40 m/s², 240 degrees/s or 2000 degrees/s²."""
    dt, rotations = np.diff(track.times).mean(), Rotation.from_quat(track.rotations_xyzw)
    spins = (rotations[1:] * rotations[:-1].inv()).as_rotvec(degrees=True) / dt
    rates = np.diff(track.positions, 2, axis=0) / dt**2, spins[1:], np.diff(spins, axis=0) / dt
    over = (np.linalg.norm(rates, axis=2).T > (40, 240, 2000)).any(axis=1)
    return 1 + np.flatnonzero(over & (track.shots[2:] == track.shots[:-2]))


def aligned_error(points, truth):
    """The root mean square distance to `truth` after the best shift, turn and scaling (Umeyama)."""
    points, truth = points - points.mean(axis=0), truth - truth.mean(axis=0)
    turned = Rotation.align_vectors(truth, points)[0].apply(points)
    return np.sqrt(((turned * (turned * truth).sum() / (turned**2).sum() - truth) ** 2).sum(axis=1).mean())


def box_round(track, frame, feet, height, size):
    """The box, in pixels, that a user would draw round a subject."""
    ends = pinhole.through(track.camera(frame), [np.add(feet, (0, 0, height)), feet])
    (_, top), (x, bottom) = (ends * (1, -1) + 1) / 2 * size
    return x - (bottom - top) / 7, top, x + (bottom - top) / 7, bottom

"""Runs a rig through a scene, and measures what a viewer would notice without the product's own code."""

import functools

import levels
import naive
import numpy as np
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry.rotations import looking_along
from dollygrip.rigs.rig import Rig

RADIUS, CHEST = 0.2, np.array([0, 0, 1.3])


def baked(*boxes, **named):
    return dg.Roadmap.bake(levels.world_of(*boxes, **named))


@functools.cache
def open_ground():
    return baked(levels.GROUND)


@functools.cache
def two_rooms():
    return baked(*levels.two_rooms())


def baked_soup(seed, count=30):
    """Large triangles, slivers and triangles without area, crossing one another within about 4 m of the origin."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-4, 4, (count, 1, 3)) + random.normal(0, 1.2, (count, 3, 3))
    corners[:5, 2] = corners[:5, 1] + random.normal(0, 1e-4, (5, 3))
    corners[5:7, 2] = corners[5:7, 1]
    return dg.Roadmap.bake(dg.World(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)))


class Scripted(Rig):
    """Wishes to be at `path(t)`, facing its subject."""

    def __init__(self, roadmap, path, subject="hero", **options):
        super().__init__(roadmap, subject, **options)
        self.path, self.time = path, None

    def propose(self, dt, subjects):
        self.time = 0.0 if self.time is None else self.time + dt
        position = np.array(self.path(self.time), float)
        towards = tuple((self.focus(subjects) - position).tolist())
        return dg.Camera(position, np.array(looking_along(towards)), self.lens)


def standing(position, forward=(1, 0, 0), **size):
    return lambda t: dg.Subject(position, forward, **size)


def walking(points, speed=3.0, **size):
    """A subject that goes through `points`, rounding the corners and easing off and in, and then stands."""
    points = np.array(points, float)
    times = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))] / speed
    fine = np.arange(-1, times[-1] + 2, 0.002)
    window = np.hanning(250) / np.hanning(250).sum()
    columns = [
        np.convolve(np.interp(fine - 0.25, times, axis - axis[0]), window, "valid") + axis[0] for axis in points.T
    ]
    fine, headings = fine[125 : 125 + len(columns[0])], np.diff(points, axis=0)

    def subject(t):
        leg = min(np.searchsorted(times[1:], t - 0.25), len(headings) - 1)
        return dg.Subject([np.interp(t, fine, column) for column in columns], headings[leg], **size)

    return subject


def run(rig, hero, seconds=None, *, fps=60, times=None, each=None):
    """The track. `hero(t)` gives the subject, or several by name; `each(t)` is called before every frame."""
    times = np.arange(round(seconds * fps) + 1) / fps if times is None else np.asarray(times)
    cameras = []
    for t, dt in zip(times, np.diff(times, prepend=times[0]), strict=True):
        if each:
            each(t)
        subjects = hero(t)
        cameras.append(rig.update(dt, subjects if isinstance(subjects, dict) else {"hero": subjects}))
    return dg.Track.from_cameras(times, cameras)


def at(moment, action):
    """An `each` that acts once, on the first frame from that time."""
    pending = [action]
    return lambda t: pending and t >= moment - 1e-9 and pending.pop()()


def least_clearance(level, track, step=0.02):
    """Between frames too, except across cuts."""
    return min(
        naive.clearance(level, naive.densify(shot, step)).min() for shot in np.split(track.positions, track.cuts)
    )


def peak_acceleration(track):
    velocities = np.diff(track.positions, axis=0) / np.diff(track.times)[:, None]
    changes = np.linalg.norm(np.diff(velocities, axis=0), axis=1) / ((track.times[2:] - track.times[:-2]) / 2)
    return changes[track.shots[2:] == track.shots[:-2]].max(initial=0.0)


def turn_rates(track):
    """Degrees a second."""
    rotations = Rotation.from_quat(track.rotations_xyzw)
    return np.degrees((rotations[1:] * rotations[:-1].inv()).magnitude()) / np.diff(track.times)


def roll(track):
    """The sine of each frame's roll."""
    return Rotation.from_quat(track.rotations_xyzw).apply((1, 0, 0))[:, 2]


def views(track):
    return Rotation.from_quat(track.rotations_xyzw).apply((0, 0, -1))


def chests(hero, track):
    return np.array([(each := hero(t)).position + CHEST * each.scale for t in track.times])


def on_screen(track, points):
    """Where a point, or one for each frame, is in the picture: from -1 to 1 across and up. Behind the camera is inf."""
    local = Rotation.from_quat(track.rotations_xyzw).inv().apply(points - track.positions)
    half = np.tan(np.radians(track.fov_y_deg) / 2)[:, None] * (track.aspect, 1)
    return np.where(local[:, 2:] < 0, local[:, :2] / (-local[:, 2:] * half), np.inf)


def seen(level, track, points):
    return (abs(on_screen(track, points)) < 1).all(axis=1) & ~naive.blocked(level, track.positions, points)

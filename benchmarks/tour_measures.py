"""Judges tours by code and samples that the planner has no part in, and makes the random walks to compare them with."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

import dollygrip as dg

RADIUS, TOLERANCE, EYE = 0.2, 0.002, 1.6
SIGHT, LOOK_S, SAMPLES = 30.0, 0.25, 12_000
DOWN = (0, 0, -1)


def touches(world, track):
    """Whether the camera is in the level anywhere, in steps of 2 cm."""
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(track.positions, axis=0), axis=1))]
    marks = np.union1d(along, np.arange(0, along[-1], 0.02))
    points = np.column_stack([np.interp(marks, along, axis) for axis in track.positions.T])
    return bool(world.clearance(points, within=RADIUS).min() < RADIUS - TOLERANCE)


def peaks(track):
    """Acceleration, turn rate and turn acceleration. A jolt is over 40 m/s², 240°/s or 2000°/s²."""
    dt, turns = track.times[1] - track.times[0], Rotation.from_quat(track.rotations_xyzw)
    spin = (turns[1:] * turns[:-1].inv()).as_rotvec(degrees=True) / dt
    rates = np.diff(track.positions, 2, axis=0) / dt**2, spin, np.diff(spin, axis=0) / dt
    return np.array([np.linalg.norm(each, axis=1).max() for each in rates])


def looks(track):
    frames = np.searchsorted(track.times, np.arange(0, track.times[-1], LOOK_S) - 1e-9)
    return track.positions[frames], Rotation.from_quat(track.rotations_xyzw[frames]).as_matrix()


def staring(world, track):
    """The share of the time for which over half of the picture is nearer than 1.5 m."""
    eyes, turns = looks(track)
    high = np.tan(np.radians(track.fov_y_deg[0]) / 2)
    x, y = np.meshgrid(np.linspace(-0.9, 0.9, 9) * high * track.aspect, np.linspace(-0.8, 0.8, 5) * high)
    rays = np.c_[x.ravel(), y.ravel(), -np.ones(x.size)] @ turns.transpose(0, 2, 1)
    return float((np.median(world.first_hit(eyes[:, None], rays).distances, axis=1) < 1.5).mean())


def off_course_deg(track):
    """How far the view is from the way of travel, on each frame at over 0.5 m/s."""
    steps = np.diff(track.positions[:, :2], axis=0) / np.diff(track.times)[:, None]
    ahead = Rotation.from_quat(track.rotations_xyzw[1:]).apply((0, 0, -1))
    turns = np.angle((steps @ (1, 1j)) / (ahead[:, :2] @ (1, 1j)), deg=True)
    return abs(turns[np.linalg.norm(steps, axis=1) > 0.5])


def apart(tracks):
    """For each pair, the mean distance between the two cameras at the same moment."""
    eyes = np.array([looks(track)[0] for track in tracks])
    return np.concatenate([np.linalg.norm(eyes[:index] - each, axis=2).mean(axis=1) for index, each in enumerate(eyes)])


class Surface:
    """Points spread evenly by area over both sides of the level: those within `sight` and in view of any of `eyes`."""

    def __init__(self, world, eyes, sight=SIGHT):
        self.world, self.sight, chance = world, sight, np.random.default_rng(1)
        corners, low, high = world.vertices[world.faces], eyes.min(axis=0) - SIGHT, eyes.max(axis=0) + SIGHT
        while True:  # A huge ground plane is split, so that only what is near is sampled.
            corners = corners[((corners.max(axis=1) > low) & (corners.min(axis=1) < high)).all(axis=1)]
            if not (huge := np.ptp(corners, axis=1).max(axis=1) > SIGHT).any():
                break
            a, b, c = corners[huge].transpose(1, 0, 2)
            ab, bc, ca = (a + b) / 2, (b + c) / 2, (c + a) / 2
            quarters = (a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)
            corners = np.concatenate([corners[~huge], *(np.stack(each, axis=1) for each in quarters)])
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        areas = np.linalg.norm(normals, axis=1)
        faces = chance.choice(len(areas), SAMPLES, p=areas / areas.sum())
        sides = chance.choice([-1, 1], (SAMPLES, 1)) * normals[faces] / areas[faces, None]
        self.points = np.einsum("ij,ijk->ik", chance.dirichlet((1, 1, 1), SAMPLES), corners[faces]) + 0.003 * sides
        near = KDTree(eyes).query(self.points)[0] < SIGHT
        self.points, self.is_ground = self.points[near], sides[near, 2] > 0.99
        visible = self.in_sight(eyes)
        self.points, self.is_ground = self.points[visible], self.is_ground[visible]

    def seen(self, track):
        """Which of the points are ever in the picture, looking four times a second."""
        high = np.tan(np.radians(track.fov_y_deg[0]) / 2)
        return self.in_sight(*looks(track), (high * track.aspect, high))

    def in_sight(self, eyes, turns=None, halves=None):
        left = np.arange(len(self.points))
        for index, eye in enumerate(eyes):
            spans = self.points[left] - eye
            tried = np.einsum("ij,ij->i", spans, spans) < self.sight**2
            if halves:
                x, y, z = (spans @ turns[index]).T
                tried &= (abs(x) < -z * halves[0]) & (abs(y) < -z * halves[1])
            tried[tried] = ~self.world.blocked(eye, self.points[left[tried]])
            left = left[~tried]
        return ~np.isin(np.arange(len(self.points)), left)


def stepped(world, eyes, headings, metres):
    """Where a step leads, and whether it is free of walls, ledges and stairs of over 0.42 m."""
    there = eyes + np.reshape(metres, (-1, 1)) * np.c_[np.cos(headings), np.sin(headings), np.zeros(len(eyes))]
    rises = EYE - world.first_hit(there, DOWN).distances
    free = abs(rises) <= 0.42
    there[free, 2] += rises[free]
    for drop in (0.0, 0.45, 0.9):
        free[free] = np.isinf(world.sweep(eyes[free] - (0, 0, drop), there[free] - (0, 0, drop), RADIUS))
    return there, free


def walkable(world, starts, cell=0.3, margin=SIGHT):
    """An eye in each cell of a grid that steps lead to from the `starts`, up to a margin round them."""
    low, high, known, found, front = starts.min(axis=0) - margin, starts.max(axis=0) + margin, set(), [], starts
    while len(front):
        keys, firsts = np.unique((front - low) // (cell, cell, 1.0) @ (1, 2**16, 2**32), return_index=True)
        front = front[firsts[[key not in known for key in keys.tolist()]]]
        known.update(keys.tolist())
        found.append(front)
        there, free = stepped(world, front.repeat(8, axis=0), np.tile(np.arange(8) * np.pi / 4, len(front)), cell)
        front = there[free & ((there > low) & (there < high)).all(axis=1)]
    return np.vstack(found)


def random_walks(world, tracks, starts=None, seed=0):
    """One for each tour: from the same start unless given, with the same lens, and as far in each moment as it goes.

    It sets off any way, and its heading drifts by 20° in a second. Where a step is not free it takes any heading that
    is. It looks where it is going, turning at up to 90° a second.
    """
    chance, paths = np.random.default_rng(seed), np.array([looks(track)[0] for track in tracks])
    eyes, headings = [paths[:, 0] if starts is None else starts], chance.uniform(-np.pi, np.pi, len(tracks))
    yaws = [headings.copy()]
    for stride in np.linalg.norm(np.diff(paths[..., :2], axis=1), axis=2).T:
        headings += np.radians(20) * np.sqrt(LOOK_S) * chance.normal(size=len(tracks))
        here, waiting = eyes[-1].copy(), np.arange(len(tracks))
        for _ in range(30):
            there, free = stepped(world, here[waiting], headings[waiting], stride[waiting])
            here[waiting[free]], waiting = there[free], waiting[~free]
            if not len(waiting):
                break
            headings[waiting] = chance.uniform(-np.pi, np.pi, len(waiting))
        most = np.radians(90) * LOOK_S
        eyes.append(here)
        yaws.append(yaws[-1] + np.angle(np.exp(1j * (headings - yaws[-1]))).clip(-most, most))
    times, lens = np.arange(len(eyes)) * LOOK_S, {"fov_y_deg": tracks[0].fov_y_deg[0], "aspect": tracks[0].aspect}
    turns = (np.c_[np.full(len(times), np.pi / 2), yaw - np.pi / 2] for yaw in np.transpose(yaws))
    return [
        dg.Track(times, path, Rotation.from_euler("xz", turn).as_quat(), **lens)
        for path, turn in zip(np.transpose(eyes, (1, 0, 2)), turns, strict=True)
    ]

"""Whether cameras meet constraints, from the definitions in docs/shots.md. It shares no code with the solver.

It reads only the values that a constraint was made with, which must be full (least, best, most) ranges.
"""

from typing import NamedTuple

import naive
import numpy as np
import pinhole
from scipy.spatial.transform import Rotation

HIPS, CHEST, HEAD = 0.9 / 1.8, 1.3 / 1.8, 1.65 / 1.8

# The least and most height of the picture, then the bottom and top of what shows, all in heights of the subject.
SIZES = {
    "extreme close-up": (0.08, 0.18, HEAD - 0.02, HEAD + 0.02),
    "close-up": (0.18, 0.34, 0.84, 1),
    "medium close-up": (0.34, 0.5, 0.7, 1),
    "medium": (0.5, 0.72, 0.56, 1),
    "medium long": (0.72, 1.05, 0.36, 1),
    "full": (1.05, 1.8, 0, 1),
    "long": (1.8, 4.5, 0, 1),
    "extreme long": (4.5, 20, 0, 1),
}
SLACK = 1e-6


class Cameras(NamedTuple):
    eyes: np.ndarray
    rotations: np.ndarray
    fov_y_deg: float = 50.0
    aspect: float = 16 / 9

    @classmethod
    def of(cls, camera):
        return cls(camera.position[None], camera.rotation_xyzw[None], camera.lens.fov_y_deg, camera.lens.aspect)

    def some(self, chosen):
        return self._replace(eyes=self.eyes[chosen], rotations=self.rotations[chosen])

    def screen(self, point):
        return pinhole.screen(self.eyes, self.rotations, point, self.fov_y_deg, self.aspect)

    def span(self, point):
        """The picture's height at a point's depth."""
        depth = np.einsum("ij,ij->i", Rotation.from_quat(self.rotations).apply((0, 0, -1)), point - self.eyes)
        return 2 * depth * np.tan(np.radians(self.fov_y_deg) / 2)


class NaiveLevel:
    def __init__(self, world):
        self.world = world

    def blocked(self, starts, ends):
        return naive.blocked(self.world, starts, ends)

    def clearance(self, points):
        return naive.clearance(self.world, points)


def point(subject, share):
    return subject.position + np.array([0, 0, share * subject.height])


def body_gap(subject, points):
    """How far points are outside a subject's capsule."""
    offset = points - subject.position
    on_spine = offset[..., 2].clip(subject.radius, subject.height - subject.radius)
    return np.hypot(np.hypot(offset[..., 0], offset[..., 1]), offset[..., 2] - on_spine) - subject.radius


def through_body(subject, starts, ends):
    """Whether segments pass through a subject. The gap is convex along a segment, so thirds find its least."""
    starts, ends = np.broadcast_arrays(starts, ends)
    span = (ends - starts)[:, :2]
    share = (((subject.position - starts)[:, :2] * span).sum(1) / (span**2).sum(1).clip(1e-12)).clip(0, 1)
    near = np.linalg.norm(starts[:, :2] + share[:, None] * span - subject.position[:2], axis=1) < subject.radius
    low, high = starts[near], ends[near]
    for _ in range(30 * near.any()):
        a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        first = (body_gap(subject, a) < body_gap(subject, b))[:, None]
        low, high = np.where(first, low, a), np.where(first, b, high)
    near[near] = body_gap(subject, low) < -1e-4
    return near


def within(values, limits):
    return (values >= limits[0] - SLACK) & (values <= limits[-1] + SLACK)


def turn_deg(direction, offsets):
    """From a direction to each offset, anticlockwise seen from above."""
    return np.degrees(np.angle((offsets[..., 0] + 1j * offsets[..., 1]) / complex(*direction[:2])))


class Checker:
    def __init__(self, level, subjects, constraints, camera_radius=0.2):
        self.level, self.subjects, self.camera_radius = level, subjects, camera_radius
        self.sizes = {each.subject: SIZES[each.size] for each in constraints if type(each).__name__ == "Size"}

    def is_clear(self, cameras):
        gaps = [body_gap(subject, cameras.eyes) for subject in self.subjects.values()]
        return np.min([self.level.clearance(cameras.eyes), *gaps], axis=0) >= self.camera_radius

    def meets(self, constraint, cameras):
        return getattr(self, type(constraint).__name__.lower())(constraint, self.subjects[constraint.subject], cameras)

    def centre(self, name):
        return point(self.subjects[name], HEAD if name in self.sizes and self.sizes[name][2] > 0.5 else CHEST)

    def include(self, constraint, subject, cameras):
        if constraint.share is None:
            bottom, top = self.sizes[constraint.subject][2:] if constraint.subject in self.sizes else (2 / 3, 1)
        else:
            bottom, top = 1 - constraint.share[0], 1
        pad, fits = min(subject.radius, (top - bottom) * subject.height / 2), True
        for end in (point(subject, bottom), point(subject, top)):
            x, y = abs(cameras.screen(end)).T
            fits = fits & (x + 2 * pad / abs(cameras.span(end)) / cameras.aspect <= 1 + SLACK) & (y <= 1 + SLACK)
        return fits

    def unhidden(self, constraint, subject, cameras):
        lowest = max(self.sizes[constraint.subject][2], HIPS) if constraint.subject in self.sizes else HIPS
        others, shown = [each for each in self.subjects.values() if each is not subject], 0
        for share in np.interp((HIPS, CHEST, HEAD), (HIPS, HEAD), (lowest, HEAD)):
            target = point(subject, share)
            hidden = [through_body(other, cameras.eyes, target) for other in others]
            shown = shown + ~np.any([self.level.blocked(cameras.eyes, target), *hidden], axis=0)
        return within(shown / 3, (constraint.share, 1) if np.isscalar(constraint.share) else constraint.share)

    def vantage(self, constraint, subject, cameras):
        offsets = cameras.eyes - self.centre(constraint.subject)
        least, *_, most = constraint.bearing_deg
        bearing = (turn_deg(subject.forward, offsets) - least + SLACK) % 360 + least - SLACK
        elevation = np.degrees(np.arcsin(offsets[:, 2] / np.linalg.norm(offsets, axis=1)))
        return within(bearing, (least, most)) & within(elevation, constraint.elevation_deg)

    def distance(self, constraint, subject, cameras):
        return within(np.linalg.norm(cameras.eyes - self.centre(constraint.subject), axis=1), constraint.metres)

    def size(self, constraint, subject, cameras):
        return within(cameras.span(self.centre(constraint.subject)) / subject.height, SIZES[constraint.size][:2])

    def place(self, constraint, subject, cameras):
        x, y = cameras.screen(point(subject, HEAD)).T
        return within(x, constraint.x or (-np.inf, np.inf)) & within(y, constraint.y or (-np.inf, np.inf))

    def headroom(self, constraint, subject, cameras):
        return within((1 - cameras.screen(point(subject, 1))[:, 1]) / 2, constraint.share)

    def leadroom(self, constraint, subject, cameras):
        to_left = (-2 * np.sin(np.radians(turn_deg(subject.forward, subject.position - cameras.eyes)))).clip(-1, 1)
        least, *_, most = 2 * np.array(constraint.share) - 1
        x = cameras.screen(point(subject, HEAD))[:, 0]
        return abs(x - to_left * (least + most) / 2) <= (most - least) / 2 + SLACK

    def overshoulder(self, constraint, subject, cameras):
        other = self.subjects[constraint.other]
        offsets = cameras.eyes - point(other, HEAD)
        turn = turn_deg(other.position - subject.position, offsets)
        limits = {None: (-75, 75), "left": (-75, 0), "right": (0, 75)}[constraint.shoulder]
        near = np.linalg.norm(offsets, axis=1) < 1.4 * other.height
        return within(turn, limits) & near & (abs(cameras.screen(point(other, HEAD))).max(axis=1) < 1)

    def pointofview(self, constraint, subject, cameras):
        other = self.subjects[constraint.other]
        offsets = cameras.eyes - point(other, HEAD)
        ahead = abs(turn_deg(subject.position - other.position, offsets)) < 30
        return ahead & (np.linalg.norm(offsets, axis=1) < 1.5 * (other.radius + self.camera_radius))

    def side(self, constraint, subject, cameras):
        turn = turn_deg(self.subjects[constraint.other].position - subject.position, cameras.eyes - subject.position)
        return turn > 0 if constraint.side == "left" else turn < 0

    def faults(self, framing):
        """What a framing reports as met and is not."""
        found = []
        for shot in framing.shots:
            cameras = Cameras.of(shot.camera)
            found += [str(each) for each in shot.met if not self.meets(each, cameras)[0]]
            found += [] if self.is_clear(cameras)[0] else ["the camera is clear"]
        return found

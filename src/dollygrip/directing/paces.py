"""How the subjects are moving, from where they have been."""

import math
from collections.abc import Iterable, Sequence

from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Vec
from dollygrip.model.subject import Subject
from dollygrip.rigs.rig import LEAP_HEIGHTS, SPRINT_HEIGHTS_PER_S, Subjects
from dollygrip.rigs.springs import Tracker

SMOOTHING_S = 0.3

STANDING, WALKING = 0.15, 0.5
"""Heights a second. A camera stands still for subjects slower than the first, and keeps pace from the second."""


class Paces:
    def __init__(self) -> None:
        self._trackers: dict[str, Tracker] = {}
        self._heights: dict[str, float] = {}
        self.places: dict[str, Vec] = {}
        """Where each stands, without its stutter."""
        self.leapt: set[str] = set()
        """Those that have just been teleported."""

    def watch(self, dt: float, subjects: Subjects, names: Iterable[str]) -> None:
        trackers, places, self.leapt = {}, {}, set()
        for name in names:
            if subject := subjects.get(name):
                place, tracker = tuple(subject.position.tolist()), self._trackers.get(name)
                furthest = subject.height * (LEAP_HEIGHTS + SPRINT_HEIGHTS_PER_S * dt)
                if tracker and math.dist(place, self.places[name]) > furthest + math.hypot(*tracker.velocity) * dt:
                    tracker = None
                    self.leapt.add(name)
                trackers[name] = tracker = tracker or Tracker()
                places[name] = tracker.follow(place, SMOOTHING_S, dt)
        self._trackers, self.places = trackers, places

    def velocity(self, name: str) -> Vec:
        return self._trackers[name].velocity if name in self._trackers else ZERO

    def of_camera(self, names: Sequence[str], height: float) -> Vec:
        """The velocity of a camera that goes along with these subjects."""
        x, y, z = (sum(parts) / len(names) for parts in zip(*map(self.velocity, names), strict=True))
        share = min(max((math.hypot(x, y, z) / height - STANDING) / (WALKING - STANDING), 0.0), 1.0)
        return x * share, y * share, z * share

    def foreseen(self, subjects: Subjects, seconds: float) -> dict[str, Subject]:
        """Everyone, after going on as they are for that long."""
        later = dict(subjects)
        for name, tracker in self._trackers.items():
            each, (x, y, z), (east, north, up) = subjects[name], self.places[name], tracker.velocity
            place = x + east * seconds, y + north * seconds, z + up * seconds
            later[name] = Subject(place, each.forward, height=each.height, radius=each.radius)
        return later

"""How the subjects are moving, from where they have been."""

import math
from collections.abc import Iterable, Sequence

from dollygrip.directing.risk import free_share
from dollygrip.framing.body import CHEST
from dollygrip.framing.limits import LEAP_HEIGHTS, SPRINT_HEIGHTS_PER_S
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Vec
from dollygrip.model.subject import Subject
from dollygrip.rigs.rig import Subjects
from dollygrip.rigs.springs import Tracker

SMOOTHING_S = 0.3

STANDING, WALKING = 0.15, 0.5
"""Heights a second. A camera stands still for subjects slower than the first, and keeps pace from the second."""


class Paces:
    def __init__(self) -> None:
        self._trackers: dict[str, Tracker] = {}
        self._now_s = 0.0
        self._since_s: dict[str, float] = {}
        self.places: dict[str, Vec] = {}
        """Where each stands, without its stutter."""
        self.leapt: set[str] = set()
        """Those that have just been teleported."""

    def watch(self, dt: float, subjects: Subjects, names: Iterable[str]) -> None:
        trackers, places, since_s, self.leapt = {}, {}, {}, set()
        self._now_s += dt
        for name in names:
            if subject := subjects.get(name):
                place, tracker = tuple(subject.position.tolist()), self._trackers.get(name)
                furthest = subject.height * (LEAP_HEIGHTS + SPRINT_HEIGHTS_PER_S * dt)
                if tracker and math.dist(place, self.places[name]) > furthest + math.hypot(*tracker.velocity) * dt:
                    tracker = None
                    self.leapt.add(name)
                since_s[name] = self._since_s[name] if tracker else self._now_s
                trackers[name] = tracker = tracker or Tracker()
                places[name] = tracker.follow(place, SMOOTHING_S, dt)
        self._trackers, self.places, self._since_s = trackers, places, since_s

    def forget(self) -> None:
        self._trackers = {}

    def knows(self, name: str) -> bool:
        """Whether a subject has been watched for long enough to tell how it moves."""
        return self._now_s - self._since_s[name] > SMOOTHING_S

    def velocity(self, name: str) -> Vec:
        return self._trackers[name].velocity if name in self._trackers else ZERO

    def of_camera(self, names: Sequence[str], height: float) -> Vec:
        """The velocity of a camera that goes along with these subjects."""
        x, y, z = (sum(parts) / len(names) for parts in zip(*map(self.velocity, names), strict=True))
        share = min(max((math.hypot(x, y, z) / height - STANDING) / (WALKING - STANDING), 0.0), 1.0)
        return x * share, y * share, z * share

    def foreseen(self, solids: Solids, subjects: Subjects, seconds: float) -> dict[str, Subject]:
        """Everyone, after going on as they are for that long, or up to a wall."""
        later = dict(subjects)
        for name in self._trackers.keys() & later.keys():
            each, (x, y, z), (east, north, up) = subjects[name], self.places[name], self._trackers[name].velocity
            free_s = seconds * free_share(
                solids, (x, y, z + CHEST * each.height), (east * seconds, north * seconds, up * seconds)
            )
            place = x + east * free_s, y + north * free_s, z + up * free_s
            later[name] = Subject(place, each.forward, height=each.height, radius=each.radius)
        return later

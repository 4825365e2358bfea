"""One picture on the screen, the main view or an inset: which set-up it shows, and when it changes."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from dollygrip.directing.audition import Crew, Take
from dollygrip.directing.holding import Hold
from dollygrip.directing.setups import Setup
from dollygrip.framing.projection import as_view
from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.travel import Travel

REVIEW_S, RETRY_S = 0.1, 0.3
"""How often a shot that may end is looked at, and how long after auditions that led nowhere."""

LOYALTY = 1.3
"""Another shot must be this many times as good as the one on screen."""

JUST_SEEN = 0.6
"""What is left of the score of a set-up that has just been on. It recovers over twice the longest shot."""

LOOK_AHEAD_S = 0.7
"""A solved shot is left when it is this near to losing its subjects."""

OPENING = 10.0
"""Multiplies the score of a set-up that opens its goal."""

BY_BLEND = 1e-3
"""What is left of the score of a take that no cut may reach. It is blended to, when there is nothing else."""


@dataclass(frozen=True, slots=True)
class Change:
    """A change of shot, on the frame that it starts."""

    kind: Literal["cut", "blend"]
    reason: str
    goal: str
    setup: str
    subjects: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Brief:
    """What a channel is to show."""

    goal: str
    setups: Sequence[Setup]
    blend_s: float | None = 0.0
    """To come in from another goal. 0 is a cut, and None a blend that suits the distance."""
    restless: bool = True
    """Whether it tires of a shot."""


class Channel(Rig):
    """A rig that shows the best set-up of the first of its `briefs` that has one."""

    aims_itself = True

    def __init__(self, crew: Crew, max_shot_s: float) -> None:
        super().__init__(crew.roadmap, lens=crew.lens)
        self.crew, self.max_shot_s = crew, max_shot_s
        self.briefs: Sequence[Brief] = ()
        self.goal: str | None = None
        """The name of the goal on screen."""
        self.change: Change | None = None
        """The change of shot that began in the last frame, if one did."""
        self.take: Take | None = None
        self._travel: Travel | None = None
        self._shown: Camera | None = None
        self._now_s = self._began_s = self._review_s = 0.0
        self._seen_s: dict[Hashable, float] = {}

    @property
    def blending(self) -> bool:
        return self._travel is not None and self._travel.blending

    def update(self, dt: float, subjects: Subjects) -> Camera:
        self.change = None
        camera = super().update(dt, subjects)
        assert self.take is not None
        self.camera = replace(camera, subjects=self.take.setup.subjects)
        return self.camera

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        self._now_s += dt
        if reason := self._broken(subjects):
            self._start_afresh(subjects, reason)
        elif self._now_s >= self._review_s and not self.blending:
            self._review(subjects)
        assert self._travel is not None
        camera = self._travel.propose(dt, subjects)
        self.rides = self._travel.rides
        return replace(camera, cut_reason=reason) if reason else camera

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        assert self._travel is not None and self.take is not None and self.goal is not None
        self._travel.adopt(camera, velocity)
        setup = self.take.setup
        self._shown = replace(camera, subjects=setup.subjects)
        if camera.cut_reason:
            self.change = Change("cut", camera.cut_reason, self.goal, setup.name, setup.subjects)
            self._began_s, self._review_s = self._now_s, self._now_s + self.crew.min_shot_s

    def focus(self, subjects: Subjects) -> Vec | None:
        return self._travel.focus(subjects) if self._travel else None

    def teleport(self) -> None:
        super().teleport()
        self._travel = self._shown = None

    def reset(self) -> None:
        super().reset()
        self.goal = self.take = None
        self._seen_s.clear()

    def _broken(self, subjects: Subjects) -> str:
        """Why the shot cannot go on at all, if it cannot."""
        if self.take is None or self._travel is None:
            return "start"
        for name in sorted(self.take.setup.needs):
            if name not in subjects:
                return f'"{name}" has gone'
            if name in self.crew.paces.leapt:
                return f'"{name}" was teleported'
        return ""

    def _start_afresh(self, subjects: Subjects, reason: str) -> None:
        self._shown, chosen = None, None
        for brief in self.briefs:
            if chosen := self._best(brief, subjects, 0.0):
                break
        if chosen is None:  # Nobody can be seen from anywhere, but there must be a picture.
            setup = Setup("follow", next(iter(subjects)))
            chosen = self.crew.audition(setup, subjects, None)
        assert chosen is not None
        self._travel = Travel(chosen.rig)
        self._roll(brief, chosen)

    def _review(self, subjects: Subjects) -> None:
        assert self.take is not None and self._travel is not None
        self._review_s, key = self._now_s + REVIEW_S, self.take.setup.key
        for brief in self.briefs:
            same = next((setup for setup in brief.setups if setup.key == key), None)
            quality = self._quality(subjects) if same else 0.0
            tired = brief.restless and self._now_s - self._began_s > self.max_shot_s
            bar = same.preference * quality * (JUST_SEEN / 2 if tired else LOYALTY) if same else 0.0
            if take := self._best(brief, subjects, bar, again=not quality):
                reason = "variety" if tired and quality else "a better view" if same or brief.goal == self.goal else ""
                seconds = 0.0 if reason else brief.blend_s
                seconds = None if seconds == 0.0 and not take.cuts_well else seconds
                reason = reason or f'goal "{brief.goal}"'
                self._travel.switch(take.rig, seconds=seconds, reason=reason)
                if seconds != 0.0:
                    self.change = Change("blend", reason, brief.goal, take.setup.name, take.setup.subjects)
                self._roll(brief, take)
                return
            if same and (quality or isinstance(same.shot, Rig | str)):
                self.goal = brief.goal
                return

    def _quality(self, subjects: Subjects) -> float:
        assert self.take is not None and self._shown is not None
        view, names = as_view(self._shown), self.take.setup.subjects
        quality = self.crew.quality(view, subjects, names)
        if quality and isinstance(self.take.rig, Hold):
            return (quality + 3.0 * min(quality, self.crew.outlook(view, subjects, names, LOOK_AHEAD_S))) / 4.0
        return quality

    def _best(self, brief: Brief, subjects: Subjects, bar: float, again: bool = True) -> Take | None:
        """The take that scores most, if above `bar`. With `again`, the set-up on screen may be tried from elsewhere."""
        on_screen = self.take.setup.key if self.take and self._shown else None
        hopes = [(self._hope(brief, setup), setup) for setup in brief.setups if setup.needs <= subjects.keys()]
        best, desperate = None, bar == 0.0
        for hope, setup in sorted(hopes, key=lambda each: -each[0]):
            if hope <= bar:
                break
            if setup.key == on_screen and (not again or isinstance(setup.shot, Rig)):
                continue
            self._review_s = self._now_s + RETRY_S
            blends = brief.goal != self.goal and brief.blend_s != 0.0
            if take := self.crew.audition(setup, subjects, None if blends else self._shown):
                score = hope * take.quality * (1.0 if take.cuts_well else BY_BLEND * desperate)
                if score > bar or (best is None and desperate and isinstance(setup.shot, Rig)):
                    best, bar = take, score
        return best

    def _hope(self, brief: Brief, setup: Setup) -> float:
        """The score of a set-up if its shot were perfect."""
        if setup.opens and brief.goal != self.goal:
            return setup.preference * OPENING
        rested = (self._now_s - self._seen_s.get(setup.key, -math.inf)) / (2.0 * self.max_shot_s)
        return setup.preference * (JUST_SEEN + (1.0 - JUST_SEEN) * min(rested, 1.0))

    def _roll(self, brief: Brief, take: Take) -> None:
        if self.take is not None:
            forgotten = self._now_s - 2.0 * self.max_shot_s
            self._seen_s = {key: seen for key, seen in self._seen_s.items() if seen > forgotten}
            self._seen_s[self.take.setup.key] = self._now_s
        self.goal, self.take = brief.goal, take
        self._began_s, self._review_s = self._now_s, self._now_s + self.crew.min_shot_s

"""Which set-up deserves the screen. Its score is its preference, times its quality, times how fresh it is."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from dollygrip.directing.audition import Crew, Take
from dollygrip.directing.continuity import cut_rules
from dollygrip.directing.setups import Setup
from dollygrip.framing.terms import NO_CUTS
from dollygrip.model.camera import Camera
from dollygrip.rigs.rig import Rig, Subjects

JUST_SEEN = 0.6
"""What is left of the score of a set-up that has just been on."""

OPENING = 2.0
"""Multiplies the score of a set-up that opens its goal."""

LAST_RESORT = 1e-3
"""What is left of the score of a take that no cut may reach, or of a host's rig that does not see its subject."""


@dataclass(frozen=True, slots=True)
class Brief:
    """What a channel is to show."""

    goal: str
    setups: Sequence[Setup]
    blend_s: float | None = 0.0
    """To come in from another goal. 0 is a cut, and None a blend that suits the distance."""
    restless: bool = True
    """Whether it tires of a shot."""
    posting: object = None
    """Differs each time that the goal is posted anew."""

    @property
    def pair(self) -> list[str]:
        """Two subjects of whom one is filmed by way of the other, as over a shoulder; or none."""
        return next(
            (sorted(each.needs) for each in self.setups if len(each.needs) == 2 and len(each.subjects) == 1), []
        )


class Chooser:
    """A set-up that has been on is fresh again after `rest_s`."""

    def __init__(self, crew: Crew, rest_s: float) -> None:
        self._crew, self._rest_s = crew, rest_s
        self.now_s = 0.0
        self.auditions = 0
        self._seen_s: dict[Hashable, float] = {}

    def saw(self, setup: Setup) -> None:
        self._seen_s = {key: seen for key, seen in self._seen_s.items() if seen > self.now_s - self._rest_s}
        self._seen_s[setup.key] = self.now_s

    def best(
        self,
        brief: Brief,
        subjects: Subjects,
        before: Camera | None,
        *,
        arriving: bool,
        bar: float = 0.0,
        but: Setup | None = None,
    ) -> Take | None:
        """The take that scores most, if that is above `bar`. Only a goal that is `arriving` may need a blend.

        Set-ups that could not win even with a perfect shot are not tried, so a good shot costs nothing to keep.
        """
        setups = (setup for setup in brief.setups if setup is not but and setup.needs <= subjects.keys())
        hopes = sorted(((self._hope(setup, arriving), setup) for setup in setups), key=lambda each: -each[0])
        before, best = None if arriving and brief.blend_s != 0.0 else before, None
        solids = self._crew.roadmap.world.solids
        for hope, setup in hopes:
            if hope <= bar:
                break
            self.auditions += 1
            rules = NO_CUTS if before is None else cut_rules(solids, subjects, before, setup.subjects, brief.pair)
            if take := self._crew.audition(setup, subjects, rules, may_blend=arriving):
                quality = max(take.quality, LAST_RESORT) if arriving and isinstance(setup.shot, Rig) else take.quality
                score = hope * quality * (1.0 if take.cuts_well else LAST_RESORT * arriving)
                if score > bar:
                    best, bar = take, score
        return best

    def _hope(self, setup: Setup, arriving: bool) -> float:
        """The score of a set-up if its shot were perfect."""
        if setup.opens and arriving:
            return setup.preference * OPENING
        rested = (self.now_s - self._seen_s.get(setup.key, -math.inf)) / self._rest_s
        return setup.preference * (JUST_SEEN + (1.0 - JUST_SEEN) * min(rested, 1.0))

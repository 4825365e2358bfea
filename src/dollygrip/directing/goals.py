"""What the host wants shown, and the brief that each goal makes for the screen."""

import math
from dataclasses import dataclass

from dollygrip.directing.audition import Crew
from dollygrip.directing.choosing import Brief
from dollygrip.directing.setups import Setup
from dollygrip.framing.presenting import overview_of
from dollygrip.framing.relaxing import bundles, fewest_shots
from dollygrip.rigs.rig import Rig, Subjects

RESPLIT_S = 1.0
"""How often a goal of constraints is split anew, as its subjects move."""

PART, LAST_RESORT = 0.8, 0.2
"""Preferences, beside 1 for the whole request: for one shot of its split, and for simply following a subject."""


@dataclass(slots=True)
class Goal:
    name: str
    setups: list[Setup]
    priority: float
    blend_s: float | None
    left_s: float = math.inf
    """Until it is withdrawn by itself."""
    _brief: Brief | None = None
    _stale_s: float = 0.0

    def brief(self, dt: float, crew: Crew, subjects: Subjects, insets: bool) -> Brief:
        """With `insets` to show the parts of a split request, the main view stays on the overview."""
        self._stale_s -= dt
        if self._brief is None or self._stale_s <= 0.0:
            whole = self.setups[0]
            if self.setups[1:] or isinstance(whole.shot, Rig | str):
                self._brief, self._stale_s = Brief(self.name, self.setups, self.blend_s, True, self.setups), math.inf
            else:
                parts = _parts(whole, crew, subjects) if whole.needs <= subjects.keys() else []
                follows = [Setup("follow", name, preference=LAST_RESORT) for name in whole.subjects]
                setups = [whole, *parts, *follows]
                self._brief, self._stale_s = (
                    Brief(self.name, setups, self.blend_s, bool(parts) and not insets, self.setups),
                    RESPLIT_S,
                )
        return self._brief


def _parts(whole: Setup, crew: Crew, subjects: Subjects) -> list[Setup]:
    """The overview and the shots that a request splits into; none while one camera can do it all."""
    assert not isinstance(whole.shot, Rig | str)
    problem = crew.problem(whole.shot, subjects)
    if problem.is_possible(problem.required | sum(problem.basics.values())):
        return []
    alone, _ = bundles(problem)
    sets = [held | problem.on_subjects_of(held) & ~problem.required for held in fewest_shots(problem, alone)]
    parts = [Setup("detail", problem.listed(each), preference=PART) for each in sets]
    return [Setup("overview", overview_of(whole.subjects), opens=True), *parts] if parts[1:] else parts

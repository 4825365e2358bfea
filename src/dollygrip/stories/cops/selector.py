"""The cinematic goal selector: it turns the story's epoch, or the viewer's request, into a goal for the director."""

import math
from collections.abc import Mapping
from typing import Any

import dollygrip as dg
from dollygrip.stories.cops.people import PEOPLE
from dollygrip.stories.cops.plot import Epoch, Plot
from dollygrip.stories.cops.town import DOORS

VANTAGES = {
    "behind": (165.0, 14.0),
    "in front": (25.0, 10.0),
    "left": (80.0, 12.0),
    "right": (-80.0, 12.0),
    "above": (150.0, 42.0),
}
"""The bearing and elevation of each, in degrees."""

STORY, EVERYONE, NOBODY = "the story", "everyone", "nobody"
WATCHABLE = (*PEOPLE, "bag", "bank", "hideout")

TOGETHER, APART = 11.0, 14.0
"""Metres between two subjects: they are offered a shot together below the first, and lose it above the second."""

FOLLOW_METRES, TWO_SHOT_METRES = 4.6, (4.2, 5.2, 14.0)

INSISTENCE = 3.0
"""The weight of the viewer's vantage. At 1, a follow camera is slow to swing round after a turn."""

LOW = -8.0, 6.0, 25.0
"""The least, best and most elevation of a shot from eye level."""

ALONE, ASIDE, FROM_ELSEWHERE = 0.5, 0.24, 0.08
"""Preferences, beside 1 for a shot of two: for a person alone, a thing alone, and a person from the wrong vantage."""


class Selector:
    def __init__(self, director: "dg.Director", plot: Plot, settings: Mapping[str, Any], lens: "dg.Lens") -> None:
        self._director, self._plot, self._settings = director, plot, settings
        self._followers = {
            name: dg.Follow(director.roadmap, name, distance=FOLLOW_METRES, lens=lens) for name in PEOPLE
        }
        self._posted: tuple[Any, ...] = ()
        self._together = False
        self.goal = Epoch("", ())
        """The name and the subjects of the goal that is posted."""

    def post(self, subjects: "Mapping[str, dg.Subject]") -> set[str]:
        """Gives the subjects of the goal, and of the shot on screen."""
        goal = self._wanted()
        gap = math.dist(*(subjects[name].position for name in (goal.subjects * 2)[:2]))
        self._together = len(goal.subjects) == 2 and gap < (APART if self._together and goal == self.goal else TOGETHER)
        posted = goal, self._together, *(self._settings[f"{name} vantage"] for name in PEOPLE)
        if posted != self._posted:
            for name, follower in self._followers.items():
                bearing, elevation = VANTAGES[self._settings[f"{name} vantage"]]
                follower.preferences = dg.Preferences(
                    angle_deg=bearing - 180.0, elevation_deg=elevation, angle_weight=INSISTENCE
                )
            self._director.withdraw(self.goal.name)
            self._director.post(goal.name, self._setups(goal))
            self._posted, self.goal = posted, goal
        self._director.information = self._settings["information"]
        return {*goal.subjects, *(self._director.setup.needs if self._director.setup else ())}

    def _wanted(self) -> Epoch:
        watch, also = self._settings["watch"], self._settings["also watch"]
        if watch == STORY and also == NOBODY:
            return self._plot.epoch()
        first = self._plot.epoch().subjects if watch == STORY else (*PEOPLE, "bag") if watch == EVERYONE else (watch,)
        holder = self._plot.bag.holder
        # Whoever has the bag stands for it.
        names = [holder.name if holder and name == "bag" else name for name in (*first, also) if name != NOBODY]
        return Epoch("the viewer's request", tuple(dict.fromkeys(names)))

    def _setups(self, goal: Epoch) -> "list[dg.Setup]":
        setups = [self._alone(name) for name in goal.subjects]
        # For when a cut to the preferred vantage would break a rule: the director finds a side that does not.
        setups += [dg.Setup(name, name, preference=FROM_ELSEWHERE) for name in goal.subjects if name in PEOPLE]
        if not self._together:
            return [*setups, *self._overview(goal.subjects)] if goal.subjects[1:] else setups
        first, second = goal.subjects
        if goal.name == "sighting":  # A shot of the bag alone would still be running when it was picked up.
            setups = [each for each in setups if each.subjects != ("bag",)]
        if goal.name == "pursuit":
            return [*(each for each in dg.chase(first, second) if each.subjects[1:]), *setups]
        both = [dg.Include(first, 1.0, strength=2.0), dg.Include(second, 1.0), dg.Distance(first, TWO_SHOT_METRES)]
        if second in DOORS:
            views = [_facade(second)]
        elif goal.name in ("arrest", "grab"):  # They face each other, so only a view from the side shows both.
            views = [dg.Vantage(first, (side - 30.0, side, side + 30.0), LOW, relax=False) for side in (-80.0, 80.0)]
        else:
            views = [self._vantage(first)]
        return [*(dg.Setup("two-shot", [*both, view], opens=True) for view in views), *setups]

    def _overview(self, names: tuple[str, ...]) -> "list[dg.Setup]":
        """A bird's-eye view of where everyone is."""
        above = dg.Vantage(names[0], (-180.0, 0.0, 180.0), (25.0, 40.0, 58.0), relax=False)
        return [dg.Setup("overview", [*(dg.Include(name, 1.0) for name in names), above])]

    def _vantage(self, name: str) -> "dg.Vantage":
        bearing, elevation = VANTAGES[self._settings.get(f"{name} vantage", "in front")]
        return dg.Vantage(name, (bearing - 60.0, bearing, bearing + 60.0), (0.0, elevation, 50.0))

    def _alone(self, name: str) -> "dg.Setup":
        if name in DOORS:
            return dg.Setup(name, [dg.Include(name, 1.0), dg.Size(name, "full"), _facade(name)], preference=ASIDE)
        if name == "bag":
            return dg.Setup(
                name,
                [dg.Include(name, 1.0), dg.Size(name, "long"), dg.Vantage(name, elevation_deg=LOW)],
                preference=ASIDE,
            )
        return dg.Setup(name, self._followers[name], preference=ALONE)


def _facade(building: str) -> "dg.Vantage":
    return dg.Vantage(building, (-60.0, -20.0, 60.0), LOW, relax=False)

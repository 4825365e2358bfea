"""The officer and the robbers. Each pursues one goal at a time, and the plot says which comes next."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from dollygrip.stories.animation import Animation
from dollygrip.stories.character import Character, State
from dollygrip.stories.cops import bodies
from dollygrip.stories.cops.town import DOORS, Town
from dollygrip.stories.ground import Point, bearing
from dollygrip.stories.motor import Motor

OFFICER, ROBBERS = "Murphy", ("Sam", "Jake")
PEOPLE = (OFFICER, *ROBBERS)

STROLLING, LADEN = 0.5, 0.86
"""Shares of full speed: while searching, and under the weight of the bag."""

ARMS_REACH, CATCH_REACH, AT_DOOR, ONLOOKING = 0.95, 1.7, 2.0, 4.5
"""Metres."""

LEAD_S = 0.5
"""An onlooker lets a carrier run this long before joining in."""

HEAD_START_S, REMEMBERS_S = 2.5, 4.0
"""How long a pursuit lasts at least, and how long it goes on after a carrier who is out of sight."""

LOOKS_ABOUT_S = 2.5
"""How long a search lasts at least, which gives the story time to open."""

SECONDS = {"stoop": 0.7, "gloat": 1.6, "arrest": 2.6, "deliver": 3.5, "held": 9.0, "dazed": 5.5, "back off": 6.0}
"""The goals that are reached by letting time pass."""


@dataclass(eq=False)
class Bag:
    place: Point
    holder: "Person | None" = None
    claimed: bool = False
    """While it is changing hands, nobody else may take it."""


class Planner(Protocol):
    bag: Bag
    people: "list[Person]"

    def successor(self, person: "Person", outcome: str) -> str:
        """The goal that follows the person's present one, which has ended so."""


class Person(Character):
    def __init__(
        self, name: str, place: Point, town: Town, plot: Planner, chance: random.Random, settings: Mapping[str, Any]
    ) -> None:
        self._town, self._plot, self._chance, self._settings = town, plot, chance, settings
        self.base = "bank" if name == OFFICER else "hideout"
        self.facing: Point | None = None
        """What it turns to while it stands."""
        self._stroll, self._seen_s = place, 0.0
        motor = Motor(town.ground, place, chance.uniform(-math.pi, math.pi), 0.35, 0.6, acceleration=7.5)
        acts = {"search": self._search, "fetch": self._fetch, "carry": self._carry, "pursue": self._pursue}
        acts["back off"] = self._back_off
        states = {goal: State(clip, acts.get(goal, self._wait)) for goal, clip in bodies.CLIPS.items()}
        super().__init__(name, motor, Animation(motor, bodies.CLIPS["search"], bodies.FEET, 0.46), states)

    @property
    def speed(self) -> float:
        return float(self._settings[f"{self.name} speed"])

    def sees(self, point: Point) -> bool:
        """Within its eyesight, with no building in the way."""
        near = math.dist(self.motor.place, point) <= self._settings[f"{self.name} eyesight"]
        return near and self._town.sight.is_clear(self.motor.place, point)

    def _search(self) -> str | None:
        bag = self._plot.bag
        if math.dist(self.motor.place, self._stroll) < AT_DOOR:
            spots = (self._town.ground.anywhere(self._chance) for _ in range(2))
            self._stroll = min(spots, key=lambda spot: math.hypot(*spot))  # The outskirts are dull.
        self.motor.go_to(self._stroll, STROLLING * self.speed)
        if bag.claimed or (bag.holder is None and self.state_s < LOOKS_ABOUT_S):
            return None
        if not self.sees(bag.holder.motor.place if bag.holder else bag.place):
            return None
        return self._plot.successor(self, "saw the carrier" if bag.holder else "saw the bag")

    def _fetch(self) -> str | None:
        bag = self._plot.bag
        if bag.holder or bag.claimed:
            return self._plot.successor(self, "was too late")
        self.motor.go_to(bag.place, self.speed, short_by=self._room(bag.place, 0.7 * ARMS_REACH))
        return self._plot.successor(self, "done") if math.dist(self.motor.place, bag.place) < ARMS_REACH else None

    def _carry(self) -> str | None:
        x, y = DOORS[self.base]
        step = x, y - AT_DOOR
        self.motor.go_to(step, LADEN * self.speed)
        return self._plot.successor(self, "done") if math.dist(self.motor.place, step) < ARMS_REACH else None

    def _pursue(self) -> str | None:
        bag = self._plot.bag
        if bag.holder is None or bag.claimed:
            return self._plot.successor(self, "was too late")
        quarry = bag.holder.motor.place
        self._seen_s = self.state_s if self.sees(quarry) else min(self._seen_s, self.state_s)
        self.motor.go_to(
            quarry, self.speed, short_by=self._room(quarry, 0.8 * CATCH_REACH), arriving_at=bag.holder.motor.speed
        )
        # Two who meet head on need room to pull up in.
        mine, theirs = self.motor, bag.holder.motor
        head_on = (1.0 - math.cos(mine.heading - theirs.heading)) / 2
        skid = head_on * (mine.speed**2 + theirs.speed**2) / (2 * mine.acceleration)
        if self.distance_to(bag.holder) < CATCH_REACH + 0.8 * skid and self.state_s > HEAD_START_S:
            return self._plot.successor(self, "done")
        return self._plot.successor(self, "lost") if self.state_s - self._seen_s > REMEMBERS_S else None

    def _back_off(self) -> str | None:
        """Whoever came second looks on from a distance."""
        bag, place = self._plot.bag, self.motor.place
        scene = bag.holder.motor.place if bag.holder else bag.place
        if math.dist(place, scene) < ONLOOKING and self.state_s < SECONDS["back off"] / 3:
            self.motor.go(bearing(scene, place), STROLLING * self.speed)
            return None
        self.facing = scene
        under_way = not bag.claimed and (bag.holder is None or bag.holder.state_s > LEAD_S)
        return self._plot.successor(self, "done") if under_way else self._wait()

    def _room(self, prize: Point, least: float) -> float:
        """How far short of the prize to stay. It hangs back while a rival is nearer, so that there is no scrum."""
        mine, rivals = (
            math.dist(self.motor.place, prize),
            (each for each in self._plot.people if each.state == self.state),
        )
        return ONLOOKING if any(math.dist(each.motor.place, prize) < min(mine, ONLOOKING) for each in rivals) else least

    def _wait(self) -> str | None:
        self.motor.stop(self.facing)
        return self._plot.successor(self, "done") if self.state_s >= SECONDS[self.state] else None

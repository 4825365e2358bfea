"""The narrative planner: it gives each character its next goal, tracks the story's epochs, and comments on them."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dollygrip.stories.cops.people import OFFICER, PEOPLE, Bag, Person
from dollygrip.stories.cops.town import DOORS, Town
from dollygrip.stories.ground import Point, ahead

EPOCHS = ("search", "sighting", "grab", "transport", "pursuit", "arrest", "delivery")

SUCCESSORS = {
    ("search", "saw the bag"): ("fetch", "{name} spots the money bag."),
    ("search", "saw the carrier"): ("pursue", "{name} sees {holder} with the money, and gives chase."),
    ("fetch", "done"): ("stoop", ""),
    ("fetch", "was too late"): ("back off", ""),
    ("stoop", "done"): ("gloat", "{name} has the money."),
    ("gloat", "done"): ("carry", "{name} makes for the {base}."),
    ("carry", "done"): ("deliver", "{name} gets the money to the {base}."),
    ("pursue", "done"): ("gloat", "{name} snatches the bag from {holder}!"),
    ("pursue", "arrested"): ("arrest", '"Hands up!" {name} arrests {holder}.'),
    ("pursue", "lost"): ("search", "{holder} has given {name} the slip."),
    ("pursue", "was too late"): ("back off", ""),
    ("arrest", "done"): ("gloat", "{name} takes the money back."),
    ("deliver", "done"): ("search", "A careless teller has lost another bag."),
    ("held", "done"): ("search", ""),
    ("dazed", "done"): ("search", ""),
    ("back off", "done"): ("search", ""),
}
"""For each goal and the way that it ended, the next goal and the commentary."""

AT_HAND = 3.0
"""Metres from the bag at which a sighting becomes a grab."""

OUT_OF_THE_WAY, IN_TOWN = 13.0, 20.0
"""Metres. A bag is lost this far from everyone and from the doors, and within this of the middle of town."""


class Epoch(NamedTuple):
    name: str
    subjects: tuple[str, ...]
    """Whom and what it is about, the most important first."""


class Plot:
    def __init__(
        self, town: Town, chance: random.Random, settings: Mapping[str, Any], say: Callable[[str], None]
    ) -> None:
        self._ground, self._chance, self._say = town.ground, chance, say
        self.people: list[Person] = []
        for name in PEOPLE:
            self.people.append(Person(name, self._lonely_place(), town, self, chance, settings))
        for person in self.people:
            person.motor.others = [other.motor for other in self.people if other is not person]
        self.bag = Bag(self._lonely_place())
        self._loser = ""
        say("A bag of money is lost somewhere in town.")

    def successor(self, person: Person, outcome: str) -> str:
        if (person.name, person.state, outcome) == (OFFICER, "pursue", "done"):
            outcome = "arrested"
        goal, comment = SUCCESSORS[person.state, outcome]
        if comment:
            self._say(
                comment.format(name=person.name, base=person.base, holder=self.bag.holder and self.bag.holder.name)
            )
        self._settle(person, goal)
        return goal

    def epoch(self) -> Epoch:
        bag, holder = self.bag, self.bag.holder
        place = holder.motor.place if holder else bag.place
        by_goal = {
            each.state: each.name for each in sorted(self.people, key=lambda one: -math.dist(one.motor.place, place))
        }
        if "arrest" in by_goal:
            return Epoch("arrest", (OFFICER, self._loser))
        if holder is None:
            if name := by_goal.get("stoop") or by_goal.get("fetch"):
                arrived = any(
                    each.name == name and math.dist(each.motor.place, place) < AT_HAND for each in self.people
                )
                return Epoch("grab", (name,)) if arrived else Epoch("sighting", (name, "bag"))
            return Epoch("search", PEOPLE)
        if holder.state == "gloat":
            return Epoch("grab", (holder.name, *([self._loser] if self._loser else [])))
        if holder.state == "deliver":
            return Epoch("delivery", (holder.name, holder.base))
        if "pursue" in by_goal:
            return Epoch("pursuit", (OFFICER if self.people[0].state == "pursue" else by_goal["pursue"], holder.name))
        return Epoch("transport", (holder.name, holder.base))

    def _settle(self, person: Person, goal: str) -> None:
        """What a person's taking up a goal does to the bag, and to whoever had it."""
        bag, holder = self.bag, self.bag.holder
        person.facing = holder.motor.place if holder and holder is not person else None if holder else bag.place
        if person.state == "deliver":
            self.bag = Bag(self._lonely_place())
        elif goal == "deliver":
            person.facing, bag.claimed = ahead(person.motor.place, -math.pi / 2, 100.0), True
        elif goal == "stoop":
            self._loser, bag.claimed = "", True
        elif goal == "carry":
            bag.claimed = False
        elif goal in ("arrest", "gloat"):
            if holder and person.state == "pursue":
                holder.enter("held" if goal == "arrest" else "dazed")
                holder.facing, self._loser = person.motor.place, holder.name
            bag.holder, bag.claimed = person if goal == "gloat" else holder, True

    def _lonely_place(self) -> Point:
        taken = [*DOORS.values(), *(person.motor.place for person in self.people)]
        places = (self._ground.anywhere(self._chance) for _ in range(200))
        in_town = (place for place in places if math.hypot(*place) < IN_TOWN)
        return max(in_town, key=lambda place: min(OUT_OF_THE_WAY, *(math.dist(place, each) for each in taken)))

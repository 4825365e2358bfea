"""How the dog and the rabbit behave (Resner, 3.2 and appendix C)."""

import math
import random
from collections.abc import Mapping
from typing import Any

from dollygrip.stories.animation import Animation
from dollygrip.stories.character import Character, State
from dollygrip.stories.dog import bodies
from dollygrip.stories.dog.scent import NOSE_REACH, Scent
from dollygrip.stories.dog.streets import CELL, Streets
from dollygrip.stories.ground import Ground, Point, ahead, bearing, between
from dollygrip.stories.motor import Motor

DOG_SIGHT, DOG_LOSES_SIGHT, RABBIT_SIGHT, RABBIT_CALMS = 6.5, 9.5, 5.0, 10.0
"""Metres. Each notices the other at one range and forgets it at a longer one, so that neither dithers."""

WALKING, TROTTING, HOPPING = 0.33, 0.62, 0.4
"""Shares of an animal's full speed."""

HEEL = 2.0
"""Metres: the dog comes no nearer, so the chase never ends."""

NEW_HEADING_S, SNIFF_S, ALERT_S = 2.0, 1.4, 0.7
KEEN = 1.5
"""Once it has its nose down, it smells this many times as far."""

HUNCHES = 3
"""It wanders towards the best of so many random spots, as if it had a faint scent on the wind."""

HEAD_START_S = 6.0

TIRED, RELAXED = 1.0, 0.15

JUNCTION_REACH, CORNER_SPEED, ABOUT_TURN_S = 0.6, 2.6, 2.0
"""How near a junction the rabbit turns, how fast, and how often at most it doubles back."""

NIBBLE_CHANCE, NIBBLE_S = 0.35, 3.0
"""Left in peace, it may stop at a junction."""


class Rabbit(Character):
    """Keeps to the streets, and passes under the barriers."""

    def __init__(self, streets: Streets, chance: random.Random, settings: Mapping[str, Any]) -> None:
        self._ways, self._chance, self._settings = streets.ways, chance, settings
        self._from = chance.choice(list(self._ways))
        self._to = chance.choice(self._ways[self._from])
        self._next = self._to
        open_ground = Ground(streets.ground.area, (), 4 * CELL, 0.0)
        motor = Motor(open_ground, self._from, bearing(self._from, self._to), 0.2, 0.25, acceleration=10.0)
        states = {"not chased": State(bodies.HOP, self._potter), "chased": State(bodies.BOLT, self._flee)}
        super().__init__("rabbit", motor, Animation(motor, bodies.HOP, bodies.RABBIT_FEET, 0.17), states)
        self.dog: Character | None = None
        self._speed = self._nibble_s = self._turned_s = 0.0
        self._choose()

    def step(self, dt: float) -> None:
        """It steers on every frame, since a street is narrower than it runs between two thoughts."""
        motor, length = self.motor, math.dist(self._from, self._to)
        self._nibble_s, self._turned_s = self._nibble_s - dt, self._turned_s + dt
        left = math.dist(motor.place, self._to)
        if left < JUNCTION_REACH:
            self._from, self._to = self._to, self._next
            self._choose()
            if self._chance.random() < NIBBLE_CHANCE:
                self._nibble_s = NIBBLE_S
        turns = math.cos(bearing(self._to, self._next) - bearing(self._from, self._to)) < 0.5
        braked = math.sqrt(CORNER_SPEED**2 + 2 * motor.acceleration * max(left - JUNCTION_REACH, 0.0))
        aim = between(self._from, self._to, min(1.0 - (math.dist(motor.place, self._to) - 1.0) / length, 1.0))
        if self._speed:
            motor.go(bearing(motor.place, aim), min(self._speed, braked) if turns else self._speed, reach=0.0)
        else:
            motor.stop()
        super().step(dt)

    def _potter(self) -> str | None:
        nibbling = self._nibble_s > 0.0
        self.animation.play(bodies.NIBBLE if nibbling else bodies.HOP)
        self._speed = 0.0 if nibbling else HOPPING * self._settings["rabbit speed"]
        return "chased" if self.dog and self.distance_to(self.dog) < RABBIT_SIGHT else None

    def _flee(self) -> str | None:
        assert self.dog is not None
        self._speed, self._nibble_s, place = self._settings["rabbit speed"], 0.0, self.motor.place
        gap, off = self.distance_to(self.dog), bearing(place, self.dog.motor.place) - bearing(self._from, self._to)
        in_the_way = math.cos(off) > 0.5 and gap < math.dist(place, self._to) + HEEL
        if in_the_way and self._turned_s > ABOUT_TURN_S:
            self._from, self._to, self._turned_s = self._to, self._from, 0.0
            self._choose()
        return "not chased" if gap > RABBIT_CALMS else None

    def _choose(self) -> None:
        """The street to take at the coming junction: any, or when it is chased, one that leads away from the dog."""
        onward = [each for each in self._ways[self._to] if each != self._from]
        if self.dog and self.state == "chased":
            dog = self.dog.motor.place
            self._next = max(onward, key=lambda end: math.dist(end, dog) * self._chance.uniform(1, 1.6))
        else:
            self._next = self._chance.choice(onward)


class Dog(Character):
    """Goes anywhere but through the obstacles, and cannot turn sharply."""

    def __init__(
        self, ground: Ground, rabbit: Rabbit, scent: Scent, chance: random.Random, settings: Mapping[str, Any]
    ) -> None:
        self._rabbit, self._scent, self._chance, self._settings = rabbit, scent, chance, settings
        first_whiff, places = _head_start(rabbit, scent), [ground.anywhere(chance) for _ in range(200)]
        far = [each for each in places if math.dist(each, rabbit.motor.place) > DOG_LOSES_SIGHT]
        place, self._spot = min(far, key=lambda each: abs(math.dist(each, first_whiff) - 2 * NOSE_REACH)), first_whiff
        motor = Motor(ground, place, bearing(place, first_whiff), 0.35, settings["dog turning radius"])
        motor.others, motor.slowest_in_turn = [rabbit.motor], 0.75
        states = {
            "wander": State(bodies.WALK, self._wander, 1 / 90),
            "sniff the ground": State(bodies.SNIFF_GROUND, self._sniff),
            "track": State(bodies.TROT, self._track, 1 / 45),
            "prick up": State(bodies.SNIFF_AIR, self._prick_up, -1 / 20),
            "chase": State(bodies.RUN, self._chase, 1 / 14),
            "sniff the air": State(bodies.SNIFF_AIR, self._sniff, -1 / 20),
            "rest": State(bodies.PANT, self._rest, -1 / 5),
        }
        super().__init__("dog", motor, Animation(motor, bodies.WALK, bodies.DOG_FEET, 0.3), states)
        self._heading, self._heading_s = motor.heading, NEW_HEADING_S

    def step(self, dt: float) -> None:
        self.motor.turning_radius, self._heading_s = self._settings["dog turning radius"], self._heading_s - dt
        super().step(dt)

    def _trail(self, reach: float = NOSE_REACH) -> Point | None:
        """Where the scent leads, if there is any within reach of its nose."""
        nose = ahead(self.motor.place, self.motor.heading, 0.5)
        return self._scent.lead(nose, self.motor.turning_radius / 2, reach)

    def _sees_rabbit(self) -> bool:
        return self.distance_to(self._rabbit) < DOG_SIGHT

    def _wander(self) -> str | None:
        if self._heading_s <= 0.0:
            # It drifts towards some spot, or it would dither in one corner of the map.
            if math.dist(self.motor.place, self._spot) < DOG_SIGHT:
                spots = (self.motor.ground.anywhere(self._chance) for _ in range(HUNCHES))
                self._spot = min(spots, key=lambda spot: math.dist(spot, self._rabbit.motor.place))
            self._heading = bearing(self.motor.place, self._spot) + self._chance.uniform(-0.7, 0.7)
            self._heading_s = NEW_HEADING_S
        self.motor.go(self._heading, WALKING * self._settings["dog speed"])
        if self.fatigue >= TIRED:
            return "rest"
        return "chase" if self._sees_rabbit() else "sniff the ground" if self._trail() else None

    def _sniff(self) -> str | None:
        lead = self._trail(KEEN * NOSE_REACH)
        self.motor.stop(facing=lead if self.state_s > SNIFF_S / 2 else None)
        return None if self.state_s < SNIFF_S else "track" if lead else "wander"

    def _track(self) -> str | None:
        if self.fatigue >= TIRED:
            return "rest"
        if self._sees_rabbit():
            return "prick up"
        if (lead := self._trail(KEEN * NOSE_REACH)) is None:
            return "sniff the ground"
        self.motor.go(bearing(self.motor.place, lead), TROTTING * self._settings["dog speed"])
        return None

    def _prick_up(self) -> str | None:
        self.motor.stop(facing=self._rabbit.motor.place)
        return "chase" if self.state_s >= ALERT_S else None

    def _chase(self) -> str | None:
        gap, motor = self.distance_to(self._rabbit), self.motor
        # It matches the rabbit's pace as it comes to heel.
        speed = max(self._rabbit.motor.speed + 2.5 * (gap - HEEL), 0.5)
        motor.go_towards(self._rabbit.motor.place, min(speed, self._settings["dog speed"]), short_by=HEEL / 2)
        return "rest" if self.fatigue >= TIRED else "sniff the air" if gap > DOG_LOSES_SIGHT else None

    def _rest(self) -> str | None:
        return self.previous if self.fatigue <= RELAXED else None


def _head_start(rabbit: Rabbit, scent: Scent) -> Point:
    """Has the rabbit lay a trail before the story opens. Gives where that begins."""
    start, steps = rabbit.motor.place, 200
    for step in range(-steps, 0):
        rabbit.step(HEAD_START_S / steps)
        scent.step(step * HEAD_START_S / steps, rabbit.motor.place)
    return start

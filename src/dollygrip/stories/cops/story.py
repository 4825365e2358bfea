"""Cops and Robbers: an officer and two robbers compete for a money bag that is lost in a town."""

import math

import dollygrip as dg
from dollygrip.stories.controls import Choice, Slider
from dollygrip.stories.cops.bodies import BAG_HEIGHT, HEIGHT, bag_figure, person_figure
from dollygrip.stories.cops.people import OFFICER, PEOPLE
from dollygrip.stories.cops.plot import Plot
from dollygrip.stories.cops.selector import EVERYONE, NOBODY, STORY, VANTAGES, WATCHABLE, Selector
from dollygrip.stories.cops.town import DOORS, town
from dollygrip.stories.focus import FocusPuller
from dollygrip.stories.ground import ahead, between
from dollygrip.stories.sets import Set
from dollygrip.stories.story import Story

F_STOP, FOV_Y_DEG = 1.4, 42.0

AT_SIDE, BAG_SPEED = 0.6, 7.0
"""The bag keeps this many metres from its holder, and changes hands at this speed."""

FRONT_HEIGHT = 4.6
"""A building is filmed as a thin subject in its doorway, which reaches up to its sign."""


class CopsAndRobbers(Story):
    title = "Cops and Robbers"
    camera_radius = 0.2
    controls = (
        Choice("watch", STORY, (STORY, EVERYONE, *WATCHABLE)),
        Choice("also watch", NOBODY, (NOBODY, *WATCHABLE)),
        Choice("information", "medium", ("low", "medium", "high")),
        *(
            control
            for name, vantage in zip(PEOPLE, ("behind", "in front", "left"), strict=True)
            for control in (
                Slider(f"{name} speed", 4.4 if name == OFFICER else 4.0, 1.5, 6.5, "m/s"),
                Slider(f"{name} eyesight", 20.0 if name == OFFICER else 16.0, 3.0, 40.0, "m"),
                Choice(f"{name} vantage", vantage, tuple(VANTAGES)),
            )
        ),
    )

    @property
    def state(self) -> str:
        return self.plot.epoch().name

    def figures(self) -> "dict[str, dg.Figure]":
        bag, holder = self.plot.bag, self.plot.bag.holder
        holder = None if holder and holder.state == "held" else holder  # He has dropped it at his side.
        figures = {person.name: person_figure(person, laden=person is holder) for person in self.characters}
        return figures | dict.fromkeys(DOORS, dg.Figure()) | {"bag": dg.Figure() if holder else bag_figure(bag.place)}

    def _build(self) -> Set:
        return town().set

    def _begin(self) -> None:
        self.plot = Plot(town(), self.chance, self.settings, self._say)
        self.characters, self._focus = self.plot.people, FocusPuller(F_STOP)
        self.selector = Selector(self.director, self.plot, self.settings, self._lens_for(FOV_Y_DEG))
        self._fronts = {
            name: dg.Subject((x, y - 0.6, 0.0), (0.0, -1.0, 0.0), height=FRONT_HEIGHT, radius=0.02)
            for name, (x, y) in DOORS.items()
        }

    def _act(self, dt: float) -> None:
        for person in self.characters:
            person.step(dt)
        if holder := (bag := self.plot.bag).holder:
            side = ahead(holder.motor.place, holder.motor.heading - 1.2, AT_SIDE)
            bag.place = between(bag.place, side, min(BAG_SPEED * dt / (math.dist(bag.place, side) or 1.0), 1.0))

    def _cast(self) -> "dict[str, dg.Subject]":
        people = {person.name: person.subject(HEIGHT, 0.3) for person in self.characters}
        return (
            people
            | self._fronts
            | {"bag": dg.Subject((*self.plot.bag.place, 0.0), (0.0, -1.0, 0.0), height=BAG_HEIGHT, radius=0.2)}
        )

    def _film(self, dt: float) -> "dg.Layout":
        wanted = self.selector.post(self.subjects)
        # The director is told of a thing only while it is to be filmed, or it would cover it and steer round it.
        cast = {name: each for name, each in self.subjects.items() if name in PEOPLE or name in wanted}
        camera = self.director.update(dt, cast)
        return self._focus.pull(dt, self.director.layout, self.subjects[camera.subjects[0]])

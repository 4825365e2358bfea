"""Dog and Rabbit: a dog hunts a rabbit over a street map, by sight and by scent."""

import dollygrip as dg
from dollygrip.stories.controls import Choice, Slider
from dollygrip.stories.dog.animals import Dog, Rabbit
from dollygrip.stories.dog.bodies import DOG_HEIGHT, RABBIT_HEIGHT, dog_figure, rabbit_figure
from dollygrip.stories.dog.scent import Scent
from dollygrip.stories.dog.shots import Shots
from dollygrip.stories.dog.streets import street_map
from dollygrip.stories.focus import FocusPuller
from dollygrip.stories.sets import Set
from dollygrip.stories.story import Story

F_STOP = 0.75
"""Wider than most real lenses open, so that the blur shows in a small picture."""

CAPTIONS = {
    "wander": "The dog casts about.",
    "sniff the ground": "What's this?",
    "track": "He has the scent.",
    "prick up": "There it is!",
    "chase": "The chase is on.",
    "sniff the air": "Where did it go?",
    "rest": "Out of breath.",
}


class DogAndRabbit(Story):
    title = "Dog and Rabbit"
    camera_radius = 0.15
    controls = (
        Slider("dog speed", 4.4, 2.0, 7.0, "m/s"),
        Slider("rabbit speed", 5.0, 2.0, 7.0, "m/s"),
        Slider("dog turning radius", 1.5, 0.5, 4.0, "m"),
        Choice("trail", "on", ("on", "hidden", "off")),
    )

    @property
    def state(self) -> str:
        return self.dog.state

    def figures(self) -> "dict[str, dg.Figure]":
        return {"dog": dog_figure(self.dog, self.rabbit), "rabbit": rabbit_figure(self.rabbit, self.dog)}

    def marks(self) -> "list[dg.Mark]":
        return self.scent.marks() if self.settings["trail"] == "on" else []

    def _build(self) -> Set:
        self.streets = street_map(self.chance)
        return self.streets.set

    def _begin(self) -> None:
        self.scent = Scent()
        self.rabbit = Rabbit(self.streets, self.chance, self.settings)
        self.dog = self.rabbit.dog = Dog(self.streets.ground, self.rabbit, self.scent, self.chance, self.settings)
        self.characters = self.dog, self.rabbit
        self._shots, self._focus = Shots(self.director, self.dog, self.rabbit, self._lens_for), FocusPuller(F_STOP)

    def _act(self, dt: float) -> None:
        self.rabbit.step(dt)
        self.scent.step(self.time_s, None if self.settings["trail"] == "off" else self.rabbit.motor.place)
        self.dog.step(dt)
        if self.dog.state_s == 0.0:
            self._say(CAPTIONS[self.dog.state])

    def _cast(self) -> "dict[str, dg.Subject]":
        """For the camera each faces the other, wherever its legs are taking it. That aims the points of view."""
        dog, rabbit = self.dog.motor.place, self.rabbit.motor.place
        x, y = rabbit[0] - dog[0], rabbit[1] - dog[1]
        return {
            "dog": dg.Subject((*dog, 0.0), (x, y, -0.15), height=DOG_HEIGHT, radius=0.3),
            "rabbit": dg.Subject((*rabbit, 0.0), (-x, -y, 0.0), height=RABBIT_HEIGHT, radius=0.18),
        }

    def _film(self, dt: float) -> "dg.Layout":
        self._shots.post()
        camera = self.director.update(dt, self.subjects)
        return self._focus.pull(dt, self.director.layout, self.subjects[self._shots.who_matters(dt, camera)])

"""A character: a state machine for behaviour, over a motor layer and its animation (Resner, 3.1 to 3.3)."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import dollygrip as dg
from dollygrip.stories.animation import Animation, Clip
from dollygrip.stories.motor import Motor

THINK_S = 0.1
"""Behaviour decides this often. The motor carries on in between."""


class State(NamedTuple):
    clip: Clip
    act: Callable[[], str | None]
    """Gives the motor its orders, and may name the next state."""
    effort: float = 0.0
    """Fatigue gained in a second."""


class Character:
    """It starts in the first of its `states`."""

    def __init__(self, name: str, motor: Motor, animation: Animation, states: Mapping[str, State]) -> None:
        self.name, self.motor, self.animation, self.states = name, motor, animation, states
        self.state = self.previous = next(iter(states))
        self.state_s, self.fatigue = 0.0, 0.0
        """How long it has been in this state, and how tired it is, from 0 to 1."""
        self._think_s = 0.0

    def enter(self, state: str) -> None:
        self.previous, self.state, self.state_s = self.state, state, 0.0
        self.motor.stop()
        self.animation.play(self.states[state].clip)
        self._think_s = 0.0

    def step(self, dt: float) -> None:
        self.state_s, self._think_s = self.state_s + dt, self._think_s - dt
        if self._think_s <= 0.0:
            self._think_s += THINK_S
            if following := self.states[self.state].act():
                self.enter(following)
        self.fatigue = min(max(self.fatigue + self.states[self.state].effort * dt, 0.0), 1.0)
        self.motor.step(dt)
        self.animation.step(dt)

    def distance_to(self, other: "Character") -> float:
        return math.dist(self.motor.place, other.motor.place)

    def subject(self, height: float, radius: float, facing: float | None = None) -> "dg.Subject":
        """As the camera sees it: `facing` the way it heads, unless that is given."""
        facing = self.motor.heading if facing is None else facing
        forward = math.cos(facing), math.sin(facing), 0.0
        return dg.Subject((*self.motor.place, 0.0), forward, height=height, radius=radius)

    def blank_figure(self) -> "dg.Figure":
        """One with no limbs yet, standing where the character does."""
        return dg.Figure((*self.motor.place, 0.0), math.degrees(self.motor.heading))

"""What the stories share: a seeded world that plays itself, a director who films it, and controls."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import dollygrip as dg
from dollygrip.framing.sizes import plain
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.stories.controls import Control

if TYPE_CHECKING:
    from dollygrip.render.textures import Pixels

LONGEST_STEP_S = 0.05
"""A longer frame is played in pieces, so that nobody runs through a wall or past a turning."""

LONGEST_HITCH_S = 2.0
"""The story moves on by at most this in one step."""


class Story(ABC):
    """Plays from a `seed`. It has its first frame as soon as it is made.

    Without a `lens`, shots choose their own field of view. `bake` makes the roadmap of its scene, for a camera radius.
    """

    title: ClassVar[str]
    controls: ClassVar[tuple[Control, ...]]
    camera_radius: ClassVar[float]

    def __init__(
        self,
        seed: int = 0,
        *,
        lens: "dg.Lens | None" = None,
        zoom: bool | None = None,
        bake: "Callable[[dg.Scene, float], dg.Roadmap] | None" = None,
    ) -> None:
        if not isinstance(seed, int) or seed < 0:
            raise BadInput(f"seed must be a whole number, 0 or more, not {seed!r}")
        self.chance, self.time_s = random.Random(seed), 0.0
        self.settings: dict[str, Any] = {control.name: control.default for control in self.controls}
        """The value of each control. Change them with `set`."""
        self.caption = ""
        """The running commentary."""
        self.scene = self._build()
        radius = self.camera_radius
        self.roadmap = bake(self.scene, radius) if bake else dg.Roadmap.bake(self.scene.world, radius)
        self.director = dg.Director(self.roadmap, lens=lens, zoom=zoom)
        self._begin()
        self.subjects = self._cast()
        self.layout = self._film(0.0)
        """The camera of this frame, with its insets."""

    def set(self, name: str, value: Any) -> None:
        """Changes a control, from the next step on."""
        for control in self.controls:
            if plain(name) == plain(control.name):
                self.settings[control.name] = control.checked(value)
                return
        raise BadInput(f'{self.title} has no control "{name}"; {suggestion(name, self.settings)}')

    def step(self, dt: float) -> "dg.Layout":
        """Plays on for `dt` seconds, and gives the new `layout`."""
        if not 0.0 <= dt < math.inf:
            raise BadInput(f"dt must be the seconds since the last frame, 0 or more, not {dt!r}")
        dt = min(dt, LONGEST_HITCH_S)
        pieces = math.ceil(dt / LONGEST_STEP_S)
        for _ in range(pieces):
            self.time_s += dt / pieces
            self._act(dt / pieces)
            self.subjects = self._cast()
            self.layout = self._film(dt / pieces)
        return self.layout

    def renderer(self, size: tuple[int, int] = (640, 360), **options: Any) -> "dg.Renderer":
        """A renderer for `draw`, whose key light follows the shot."""
        settings: dict[str, Any] = {"key_light": "shot"} | options
        return dg.Renderer(self.scene, size, **settings)

    def draw(self, renderer: "dg.Renderer") -> "Pixels":
        """This frame's picture, with its insets and caption."""
        figures, marks = self.figures(), self.marks()
        return renderer.draw(self.layout, self.subjects, figures=figures, marks=marks, caption=self.caption)

    @property
    @abstractmethod
    def state(self) -> str:
        """Where the story has got to, in a word or two."""

    @abstractmethod
    def figures(self) -> "dict[str, dg.Figure]":
        """A posed figure for each subject. They are made only when asked for."""

    def marks(self) -> "list[dg.Mark]":
        """What is drawn on the ground."""
        return []

    @abstractmethod
    def _build(self) -> "dg.Scene": ...

    @abstractmethod
    def _begin(self) -> None:
        """Places the characters."""

    @abstractmethod
    def _act(self, dt: float) -> None: ...

    @abstractmethod
    def _cast(self) -> "dict[str, dg.Subject]": ...

    @abstractmethod
    def _film(self, dt: float) -> "dg.Layout":
        """Posts the director's goals, and has it film the frame."""

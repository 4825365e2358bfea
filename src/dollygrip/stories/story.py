"""What the stories share: a seeded world that plays itself, a director who films it, and controls."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

import dollygrip as dg
from dollygrip.framing.sizes import plain
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.stories.controls import Control
from dollygrip.stories.sets import Set

if TYPE_CHECKING:
    from dollygrip.render.renderer import Frame
    from dollygrip.render.textures import Pixels
    from dollygrip.stories.character import Character

LONGEST_STEP_S = 0.05
"""A longer frame is played in pieces, so that nobody runs through a wall or past a turning."""

LONGEST_HITCH_S = 2.0
"""The story moves on by at most this in one step."""

CAPTION_S = 3.0


class Story(ABC):
    """Plays from a `seed`. It has its first frame as soon as it is made.

    Without a `lens`, shots choose their own field of view. `bake` makes the roadmap of its scene, for a camera radius.
    """

    title: ClassVar[str]
    controls: ClassVar[tuple[Control, ...]]
    camera_radius: ClassVar[float]
    characters: "Sequence[Character]"

    def __init__(
        self,
        seed: int = 0,
        *,
        settings: Mapping[str, Any] | None = None,
        lens: "dg.Lens | None" = None,
        zoom: bool | None = None,
        bake: "Callable[[dg.Scene, float], dg.Roadmap] | None" = None,
    ) -> None:
        if not isinstance(seed, int) or seed < 0:
            raise BadInput(f"seed must be a whole number, 0 or more, not {seed!r}")
        self.chance, self.time_s = random.Random(seed), 0.0
        self.settings: dict[str, Any] = {control.name: control.default for control in self.controls}
        """The value of each control. Change them with `set`."""
        for name, value in (settings or {}).items():
            self.set(name, value)
        self._said, self._lens = ("", 0.0), lens or dg.Lens()
        self._zooms = lens is None if zoom is None else zoom
        self.scene, blocks = self._build()
        radius = self.camera_radius
        self.roadmap = bake(blocks, radius) if bake else dg.Roadmap.bake(blocks.world, camera_radius=radius)
        self.director = dg.Director(self.roadmap, lens=lens, zoom=zoom)
        self._begin()
        self.subjects = self._cast()
        self.layout = self._film(0.0)
        """The camera of this frame, with its insets."""

    @property
    def caption(self) -> str:
        """The running commentary. It is empty when there is no news."""
        text, since_s = self._said
        return text if self.time_s - since_s < CAPTION_S else ""

    @property
    def shot_label(self) -> str:
        """What the main view is."""
        assert self.director.setup is not None
        return f"{self.director.goal}: {self.director.setup.name}"

    @classmethod
    def control(cls, name: str) -> Control:
        """The control of that name, in any letter case, and with spaces, hyphens or underscores between its words."""
        for control in cls.controls:
            if plain(name) == plain(control.name):
                return control
        raise BadInput(f'{cls.title} has no control "{name}"; {suggestion(name, (each.name for each in cls.controls))}')

    def set(self, name: str, value: Any) -> None:
        """Changes a control, from the next step on."""
        control = self.control(name)
        self.settings[control.name] = control.checked(value)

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
        figures, marks = self.shown_figures(), self.marks()
        return renderer.draw(self.layout, self.subjects, figures=figures, marks=marks, caption=self.caption)

    def frame(self, renderer: "dg.Renderer") -> "Frame":
        """This frame's main view, with its depths and objects."""
        return renderer.frame(self.layout.main, self.subjects, figures=self.shown_figures(), marks=self.marks())

    @property
    @abstractmethod
    def state(self) -> str:
        """Where the story has got to, in a word or two."""

    @abstractmethod
    def figures(self) -> "dict[str, dg.Figure]":
        """A posed figure for each subject. They are made only when asked for."""

    def shown_figures(self) -> "dict[str, dg.Figure]":
        """Those for the picture through the lens. In a point of view, its owner's is empty."""
        return self.figures() | {name: dg.Figure() for name in self.director.rides}

    def marks(self) -> "list[dg.Mark]":
        """What is drawn on the ground."""
        return []

    def _say(self, text: str) -> None:
        self._said = text, self.time_s

    def _lens_for(self, fov_y_deg: float) -> "dg.Lens":
        return replace(self._lens, fov_y_deg=fov_y_deg) if self._zooms else self._lens

    @abstractmethod
    def _build(self) -> Set: ...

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

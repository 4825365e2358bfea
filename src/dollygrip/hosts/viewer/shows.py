"""What the viewer plays: a finished take, or something live whose last minutes are kept to scrub through."""

import itertools
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats
from dollygrip.model.layout import Layout
from dollygrip.model.motion import Motion
from dollygrip.model.subject import Subject
from dollygrip.model.track import Track
from dollygrip.render.figures import Figure, Mark
from dollygrip.stories.performance import take_of
from dollygrip.stories.story import Story

FPS = 30
KEPT_S = 300


class Moment(NamedTuple):
    time_s: float
    layout: Layout
    subjects: Mapping[str, Subject]
    figures: Mapping[str, Figure] = {}
    marks: Sequence[Mark] = ()
    caption: str = ""


class Show(ABC):
    is_live = False

    @property
    @abstractmethod
    def span_s(self) -> tuple[float, float]: ...

    @abstractmethod
    def at(self, time_s: float) -> Moment:
        """The frame nearest that time. A live show plays on to it."""

    @abstractmethod
    def take(self, seconds: float = np.inf) -> tuple[Track, Mapping[str, Motion]]:
        """All of it; of a live show, the last so many seconds."""


class Finished(Show):
    def __init__(
        self, track: Track, motions: Mapping[str, Motion] | None = None, props: Mapping[str, Figure] | None = None
    ) -> None:
        self._track, self._props = track, props or {}
        self._motions = {name: motion.resampled(track.times) for name, motion in (motions or {}).items()}

    @property
    def span_s(self) -> tuple[float, float]:
        return float(self._track.times[0]), float(self._track.times[-1])

    def at(self, time_s: float) -> Moment:
        times = self._track.times
        frame = min(int(np.searchsorted(times, time_s - 1e-9)), len(times) - 1)
        subjects = {name: motion.subject(frame) for name, motion in self._motions.items()}
        return Moment(float(times[frame]), Layout(self._track.camera(frame)), subjects, self._props)

    def take(self, seconds: float = np.inf) -> tuple[Track, Mapping[str, Motion]]:
        return self._track, self._motions


class Live(Show):
    is_live = True

    def __init__(self) -> None:
        self._kept = deque([self._next(0.0, 0.0)], maxlen=KEPT_S * FPS)

    @abstractmethod
    def _next(self, time_s: float, dt: float) -> Moment: ...

    @property
    def span_s(self) -> tuple[float, float]:
        return self._kept[0].time_s, self._kept[-1].time_s

    def at(self, time_s: float) -> Moment:
        while self._kept[-1].time_s < time_s - 0.5 / FPS:
            self._kept.append(self._next(self._kept[-1].time_s + 1 / FPS, 1 / FPS))
        return self._kept[min(max(round((time_s - self._kept[0].time_s) * FPS), 0), len(self._kept) - 1)]

    def take(self, seconds: float = np.inf) -> tuple[Track, Mapping[str, Motion]]:
        moments = list(itertools.islice(self._kept, int(max(len(self._kept) - 1 - seconds * FPS, 0)), None))
        return take_of([each.layout.main for each in moments], [dict(each.subjects) for each in moments], FPS)


class Playing(Live):
    def __init__(self, story: Story) -> None:
        self.story = story
        super().__init__()

    def _next(self, time_s: float, dt: float) -> Moment:
        story = self.story
        layout = story.step(dt)
        figures = {name: _Still(figure) for name, figure in story.shown_figures().items()}
        return Moment(time_s, layout, story.subjects, figures, story.marks(), story.caption)


class _Still(Figure):
    """A figure in a tenth of the memory."""

    def __init__(self, figure: Figure) -> None:
        self._kept = figure.rows().astype(np.float32)

    def rows(self) -> Floats:
        return self._kept.astype(np.float64)

"""A subject's path through a whole take."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.model.arrays import Floats, as_floats, as_times, interpolated, positive
from dollygrip.model.subject import HUMAN_HEIGHT, RADIUS_PER_HEIGHT, Subject

STILL_HEIGHTS_PER_S = 0.11
"""A subject slower than this (0.2 m/s for a person) is standing, and keeps the way it faced."""


class Motion:
    """Where a subject stands at rising `times`, which need not be even.

    Without `forwards` it faces the way it last moved.
    """

    def __init__(
        self,
        times: ArrayLike,
        positions: ArrayLike,
        *,
        forwards: ArrayLike | None = None,
        height: float = HUMAN_HEIGHT,
        radius: float | None = None,
    ) -> None:
        self.times = as_times("times", times)
        self.positions = as_floats("positions", positions, len(self.times), 3)
        self.height = positive("height", height)
        self.radius = positive("radius", RADIUS_PER_HEIGHT * height if radius is None else radius)
        if forwards is None:
            velocities = np.diff(self.positions, axis=0) / np.diff(self.times)[:, None]
            self.forwards = _level_directions(np.vstack([np.zeros(3), velocities]), STILL_HEIGHTS_PER_S * height)
        else:
            self.forwards = _level_directions(as_floats("forwards", forwards, len(self.times), 3), 0.0)

    @property
    def scale(self) -> float:
        """Its size beside a person's."""
        return self.height / HUMAN_HEIGHT

    def resampled(self, times: ArrayLike) -> "Motion":
        """The same motion at other times. Before its start and after its end, it stands still."""
        headings = np.unwrap(np.arctan2(self.forwards[:, 1], self.forwards[:, 0]))
        rows = interpolated(times, self.times, np.column_stack([self.positions, headings]))
        forwards = np.column_stack([np.cos(rows[:, 3]), np.sin(rows[:, 3]), np.zeros(len(rows))])
        return Motion(times, rows[:, :3], forwards=forwards, height=self.height, radius=self.radius)

    def subject(self, index: int) -> Subject:
        """The subject at `times[index]`."""
        return Subject(self.positions[index], self.forwards[index], height=self.height, radius=self.radius)

    def __iter__(self) -> Iterator[Subject]:
        return map(self.subject, range(len(self.times)))


def _level_directions(vectors: Floats, shortest: float) -> Floats:
    """Horizontal unit vectors. One no longer than `shortest` takes the last before it that is, or else the first."""
    level = vectors * (1, 1, 0)
    lengths = np.linalg.norm(level, axis=1)
    usable = np.flatnonzero(lengths > shortest)
    if not len(usable):
        return np.tile((0.0, 1.0, 0.0), (len(vectors), 1))
    latest = usable[(np.searchsorted(usable, np.arange(len(vectors)), side="right") - 1).clip(0)]
    return level[latest] / lengths[latest, None]

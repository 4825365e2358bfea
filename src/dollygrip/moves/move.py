"""A camera move, described relative to its subjects so that it can be played on others (Sanokho, 4.1 and 4.4)."""

import math
from collections.abc import Collection, Iterable

from numpy.typing import ArrayLike

from dollygrip.model.arrays import as_floats, as_times
from dollygrip.model.errors import BadInput, suggestion

FIXED, ONE, TWO = range(3)

KINDS = ("fixed", "one-subject", "two-subject")
"""A fixed camera stays where it was set up and swivels. The others travel with their subjects."""

BEARING, RISE, RANGE = 0, 1, 2
"""Columns of a move's keys: where the camera is, seen from a lone subject's chest.

Bearing is anticlockwise from the way it faces, and range is in its heights. A fixed camera's are taken from where the
subject was at the start.
"""

THETA, PHI, SECOND_X, SECOND_Y = 0, 1, 2, 3
"""With two subjects these columns hold toric coordinates, and where the second subject's chest is on screen."""

FIRST_X, FIRST_Y, ROLL, FOV_Y, FOCUS, F_STOP, COLUMNS = range(4, 11)
"""Angles are in radians, and unwrapped. Focus is a share of the distance to the subjects."""

LONGEST_S = 600.0
LONGEST_NAME = 100


class Move:
    """Keys at rising `times` from 0. `normalise` makes one from a recording."""

    def __init__(
        self, name: str, kind: str, times: ArrayLike, keys: ArrayLike, *, contexts: Iterable[str] = (), source: str = ""
    ) -> None:
        if kind not in KINDS:
            raise BadInput(f'there is no kind of move called "{kind}"; {suggestion(kind, KINDS)}')
        self.name, self.kind = _label("a move's name", name), kind
        self.contexts = as_contexts(contexts)
        """What it suits, such as "walking" or "talking"."""
        self.source = source
        """Where it came from: "generated", or the name of a recording."""
        self.times = as_times("times", times)
        self.times -= self.times[0]
        self.keys = as_floats("keys", keys, len(self.times), COLUMNS)
        if not 0.0 < self.seconds <= LONGEST_S:
            raise BadInput(f'move "{name}" lasts {self.seconds:g} s; it must be above 0 and at most {LONGEST_S:g} s')
        if self.keys[:, FOV_Y:].min() <= 0.0 or self.keys[:, FOV_Y].max() >= math.pi:
            raise BadInput(f'move "{name}" has a field of view, focus or f-stop that no lens has')

    @property
    def seconds(self) -> float:
        return float(self.times[-1])

    @property
    def subject_count(self) -> int:
        return 2 if self.kind == KINDS[TWO] else 1

    def fits(self, subject_count: int, contexts: Collection[str]) -> bool:
        """Whether it has that many subjects, and one of `contexts` as a context or as its name. None asks for any."""
        mine = {*self.contexts, self.name.casefold()}
        return subject_count == self.subject_count and (not contexts or not mine.isdisjoint(contexts))

    def mirrored(self, name: str | None = None) -> "Move":
        """The same move from the other side of its subjects."""
        keys = self.keys.copy()
        if self.subject_count == 2:
            keys[:, PHI], keys[:, SECOND_X] = math.pi - keys[:, PHI], -keys[:, SECOND_X]
        else:
            keys[:, BEARING] *= -1
        keys[:, [FIRST_X, ROLL]] *= -1
        name = name or f"{self.name}-mirrored"
        return Move(name, self.kind, self.times, keys, contexts=self.contexts, source=self.source)

    def __repr__(self) -> str:
        return f'<Move "{self.name}": {self.kind}, {self.seconds:.1f} s>'


def as_contexts(contexts: Iterable[str]) -> tuple[str, ...]:
    """One context or several, without repeats or letter case."""
    listed = [contexts] if isinstance(contexts, str) else contexts
    return tuple(dict.fromkeys(_label("a context", each).casefold() for each in listed))


def check_contexts(moves: Iterable[Move], contexts: Iterable[str]) -> None:
    """Refuses a context that no move has, as most likely a slip of the finger."""
    known = {word for move in moves for word in (*move.contexts, move.name.casefold())}
    for context in as_contexts(contexts):
        if context not in known:
            raise BadInput(f'no move has the context or name "{context}"; {suggestion(context, known)}')


def _label(what: str, text: str) -> str:
    if not (isinstance(text, str) and text.isprintable() and 0 < len(text.strip()) <= LONGEST_NAME):
        raise BadInput(f"{what} must be 1 to {LONGEST_NAME} printable characters, not {text!r:.60}")
    return text.strip()

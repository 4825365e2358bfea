"""What can go wrong. Each message gives the place, the fault and the way out, on one line."""

import difflib
from collections.abc import Callable, Iterable
from typing import Any

MOST_NAMES_LISTED = 12


class DollygripError(Exception):
    """Any failure that the caller can mend."""


class BadInput(DollygripError, ValueError):
    """A file or value that cannot be used."""


class NoRoute(DollygripError):
    """No collision-free path meets the request. Each `{}` in the `reason` stands for one of the `points`."""

    def __init__(self, reason: str, *points: Any) -> None:
        super().__init__(reason, *points)
        self.reason, self.points = reason, points

    def describe(self, to_user: Callable[[Any], Iterable[float]]) -> str:
        """The reason, with each point converted to the user's own coordinates and written as it would be typed."""
        typed = (as_typed(to_user(point)) for point in self.points)
        return self.reason.format(*typed) if self.points else self.reason

    def __str__(self) -> str:
        return self.describe(tuple)


def as_typed(point: Iterable[float], places: int = 3) -> str:
    """X,Y,Z, as the command line takes a point."""
    return ",".join(f"{round(float(part), places) + 0.0:.12g}" for part in point)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown `name`: the nearest known one, or else a list of them."""
    names = sorted(set(known))
    if nearest := difflib.get_close_matches(name, names, n=1):
        return f'did you mean "{nearest[0]}"?'
    listed = ", ".join(f'"{each}"' for each in names[:MOST_NAMES_LISTED]) or "none"
    return f"known: {listed}" + (f" and {len(names) - MOST_NAMES_LISTED} more" if names[MOST_NAMES_LISTED:] else "")

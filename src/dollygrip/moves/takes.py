"""The moves in a whole recording, which may have gaps and may not say what it is of."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.moves.attention import looked_at
from dollygrip.moves.graph import SHORTEST_S
from dollygrip.moves.move import Move
from dollygrip.moves.normalise import normalise


def moves_in(
    track: Track,
    subjects: Sequence[Motion],
    name: str,
    *,
    start_s: float = 0.0,
    end_s: float = math.inf,
    **options: Any,
) -> tuple[list[Move], int]:
    """A move for each unbroken stretch that is long enough to play, and how many stretches were too short.

    `start_s` and `end_s` count from the first pose. With no subjects, each stretch gets the one that it looks at.
    The other options are those of `normalise`.
    """
    elapsed = track.times - track.times[0]
    first, stop = np.searchsorted(elapsed, [start_s - 1e-6, end_s + 1e-6]).tolist()
    spans = list(itertools.pairwise([first, *(cut for cut in track.cuts if first < cut < stop), stop]))
    kept = [(low, high) for low, high in spans if high > low and elapsed[high - 1] - elapsed[low] >= SHORTEST_S]
    if not kept:
        raise BadInput(f"no unbroken stretch of the part chosen lasts {SHORTEST_S:g} s, which is the least for a shot")
    moves = []
    for number, (low, high) in enumerate(kept, 1):
        lens = {value: getattr(track, value)[low:high] for value in ("fov_y_deg", "focus_distance", "f_stop")}
        poses = (values[low:high] for values in (track.times, track.positions, track.rotations_xyzw))
        take, called = Track(*poses, **lens, aspect=track.aspect), name if len(kept) == 1 else f"{name}-{number}"
        try:
            moves.append(normalise(take, subjects or looked_at(take), name=called, **options))
        except BadInput as error:
            raise BadInput(f"in the stretch from {elapsed[low]:.2f} s: {error}" if low else str(error)) from error
    return moves, len(spans) - len(kept)

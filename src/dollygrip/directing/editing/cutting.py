"""The cheapest edit, by dynamic programming over which camera is on screen and for how long it has been.

Time is counted in beats, and a cut falls only between two of them.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats, Ints

BROKEN = 1e7
"""The cost of breaking a rule. No edit's other costs add up to it, so one is broken only if every edit breaks one."""

CUT_PER_PACE = 0.6
"""A cut costs this for each second of the pace. A shot grows dearer as it runs, so that the pace is cheapest."""

STALE = 2.5
"""A shot grows no dearer after this many times the pace."""

type Joins = Callable[[int, Ints, Ints], Floats]
"""For the start of a beat, the extra cost of a cut from each of some cameras (rows) to each of others (columns)."""


class Pacing(NamedTuple):
    pace_s: float
    """The usual length of a shot."""
    min_shot_s: float
    beat_s: float
    """The usual length of a beat."""


class Reel(NamedTuple):
    edges_s: Floats
    """When each beat starts, and when the last ends."""
    cameras: Sequence[Ints]
    """For each beat, the cameras that run all through it. A camera's beats are consecutive."""
    costs: Sequence[Floats]
    """For each beat, what it costs to show each of those."""


def best_edit(reel: Reel, joins: Joins, pacing: Pacing) -> list[tuple[int, int]]:
    """The first beat and the camera of each shot; empty if no chain of cameras covers the take."""
    ages = int(np.ceil(max(STALE * pacing.pace_s, 2 * pacing.min_shot_s) / pacing.beat_s)) + 1
    fatigue = 2 * CUT_PER_PACE / pacing.pace_s * pacing.beat_s * np.arange(ages)
    # For each running camera and age: the cheapest edit that ends so, and the beat at which its last shot began.
    totals: Floats = np.empty((0, ages))
    starts: Ints = np.empty((0, ages), np.int64)
    running: Ints = np.empty(0, np.int64)
    history: list[dict[str, Ints]] = []
    for beat, (cameras, costs) in enumerate(zip(reel.cameras, reel.costs, strict=True)):
        entering, arrivals = np.zeros(len(cameras)), {}
        if beat:
            leaving, began = _leaving(totals, starts, reel.edges_s, beat, pacing)
            ways = leaving[:, None] + joins(beat, running, cameras)
            ways[running[:, None] == cameras] = np.inf
            source = ways.argmin(axis=0)
            entering = ways.min(axis=0) + CUT_PER_PACE * pacing.pace_s
            arrivals = {"camera": running[source], "began": began[source]}
        history.append(arrivals)
        totals, starts = _aged(totals, starts, running, cameras)
        totals[:, 0], starts[:, 0] = entering, beat
        totals += costs[:, None] + fatigue * (reel.edges_s[beat + 1] - reel.edges_s[beat])
        running = cameras
        if not np.isfinite(totals).any():
            return []

    leaving, began = _leaving(totals, starts, reel.edges_s, len(history), pacing)
    shots = [(int(began[leaving.argmin()]), int(running[leaving.argmin()]))]
    while (beat := shots[-1][0]) > 0:
        place = np.flatnonzero(reel.cameras[beat] == shots[-1][1])[0]
        shots.append((int(history[beat]["began"][place]), int(history[beat]["camera"][place])))
    return shots[::-1]


def _leaving(totals: Floats, starts: Ints, edges_s: Floats, beat: int, pacing: Pacing) -> tuple[Floats, Ints]:
    """For each camera, the cheapest edit whose shot on it ends before `beat`, and when that shot began."""
    ended = totals + BROKEN * (edges_s[beat] - edges_s[starts] < pacing.min_shot_s - 1e-9)
    best = np.arange(len(ended)), ended.argmin(axis=1)
    return ended[best], starts[best]


def _aged(totals: Floats, starts: Ints, running: Ints, cameras: Ints) -> tuple[Floats, Ints]:
    """The tables for the next beat's cameras, with every shot one beat older. The oldest column keeps its best."""
    older, since = np.full((len(cameras), totals.shape[1]), np.inf), np.zeros((len(cameras), totals.shape[1]), np.int64)
    _, was, now = np.intersect1d(running, cameras, assume_unique=True, return_indices=True)
    older[now, 1:], since[now, 1:] = totals[was, :-1], starts[was, :-1]
    stays = totals[was, -1] < totals[was, -2]
    older[now[stays], -1], since[now[stays], -1] = totals[was[stays], -1], starts[was[stays], -1]
    return older, since

"""The path and pace of a tour that roams the level, by way of whatever it must show."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import NoRoute
from dollygrip.planning.timing import arc_lengths
from dollygrip.planning.tours.exhibits import Showing, in_order
from dollygrip.planning.tours.gaze import Mark
from dollygrip.planning.tours.itinerary import Planner, Stop
from dollygrip.planning.tours.pacing import STAY_S, Schedule, schedule
from dollygrip.planning.tours.path import Path, path_along, trail_between
from dollygrip.planning.tours.venue import Venue
from dollygrip.planning.tours.ways import Search

STARTS = 16
"""The seed draws this many starts, and the search takes the best."""

_FITTINGS = 6


class NearMiss(NoRoute):
    """The time is too short, but might do with other places to see the objects from."""


class Entrance(NamedTuple):
    place: int
    trail: Floats
    """From the start to that place."""


class Roaming(NamedTuple):
    path: Path
    schedule: Schedule
    marks: list[Mark]
    """One for each showing, in their given order."""


def roam(
    venue: Venue,
    entrance: Entrance | None,
    showings: Sequence[Showing],
    seconds: float,
    pace: float,
    loop: bool,
    chance: np.random.Generator,
) -> Roaming:
    """Smoothing shortens a path and bends slow it, so the itinerary's length is tuned until the pace is right."""
    planner, of_place, fixed = Planner(venue, pace, chance), venue.viewpoints.of_place, loop or bool(showings)

    def stop_at(view: int, stay_s: float) -> Stop:
        return Stop(view, planner.search.costs_from(view, 4.0 * seconds * pace + venue.breadth), stay_s)

    firsts: Ints = np.searchsorted(venue.appeal, chance.uniform(0, venue.appeal[-1], STARTS))
    firsts = of_place[[entrance.place]] if entrance else np.unique(firsts) if not fixed else firsts[:1]
    stops = [stop_at(int(of_place[showing.place]), STAY_S + 2.0) for showing in showings]
    firsts[0], order = _visits(int(firsts[0]), entrance is None, stops, seconds * pace, loop)
    stops, ends = [stops[index] for index in order], [showings[index].place for index in order]
    if loop:
        stops.append(stop_at(int(firsts[0]), 0.0))
    if any(
        math.isinf(stop.metres_to[view])
        for view, stop in zip([firsts[0], *(each.view for each in stops)], stops, strict=False)
    ):
        raise NoRoute(f"{seconds:g} s is far too short to reach all that must be shown, at {pace:.2g} m/s")
    walk_in_s = (1 + loop) * math.dist(*entrance.trail[[0, -1]]) / pace if entrance else 0.0
    budget_s, best, least_s = (seconds if fixed else 1.12 * seconds + 3.0) - walk_in_s, None, math.inf
    for fitting in range(_FITTINGS):
        if fitting == _FITTINGS - 1 and best is None:
            budget_s = 0.0
        legs = planner.itinerary(firsts, budget_s, stops, loop)
        path = _path(venue, legs, ends, entrance, loop, chance)
        stays = path.pins[: len(order)]
        timed = schedule(path, pace, venue.body.scale, stays)
        shown_by_s = np.interp(stays.max(initial=0.0), timed.places, timed.times) + STAY_S * bool(order)
        natural_s = timed.seconds
        if not loop and timed.seconds > seconds and (shown_by_s + 1.0 < seconds or not order):
            timed = schedule(path, pace, venue.body.scale, stays, seconds)
        least_s = min(least_s, timed.seconds)
        if timed.seconds <= seconds and (best is None or timed.seconds > best[0]):
            stretched = timed.stretched(seconds)
            times = dict(zip(order, np.interp(stays, stretched.places, stretched.times).tolist(), strict=True))
            marks = [Mark(times[index], showing.aim) for index, showing in enumerate(showings)]
            best = timed.seconds, Roaming(path, stretched, marks)
        if best and (best[0] > (0.85 if fixed else 0.93) * seconds or len(venue.appeal) == 1):
            break
        budget_s *= float(np.clip((0.94 if fixed else 1.08) * seconds / natural_s, 0.3, 2.0))
    if best is None:
        what = "reach all that must be shown" if showings else "get into the level and back"
        refusal = NearMiss if least_s < 1.5 * seconds else NoRoute
        raise refusal(f"{seconds:g} s is too short to {what}, at {pace:.2g} m/s; it needs about {1.05 * least_s:.0f} s")
    return best[1]


def _visits(first: int, may_move: bool, stops: Sequence[Stop], metres: float, loop: bool) -> tuple[int, list[int]]:
    """The start, and the order of the stops. A start that leaves too little time moves to one of them."""
    if not stops:
        return first, []
    views = [first, *(stop.view for stop in stops)]
    table = np.array([stop.metres_to[views] for stop in stops]).clip(max=1e9)
    table = np.vstack([np.r_[0.0, table[:, 0]], table])
    order = in_order((table + table.T) / 2, loop)
    way = [0, *order, *[0] * loop]
    if may_move and table[way[:-1], way[1:]].sum() > 0.5 * metres:
        return _visits(views[order[-1]], False, stops, metres, loop)
    return first, (order - 1).tolist()


def _path(
    venue: Venue,
    legs: list[list[int]],
    ends: list[int],
    entrance: Entrance | None,
    loop: bool,
    chance: np.random.Generator,
) -> Path:
    """Each leg is a list of viewpoints, and the first few lead to the places of `ends`."""
    eyes, body, search = venue.places.eyes, venue.body, Search(venue.network)
    places, pins = [entrance.place if entrance else int(venue.viewpoints.places[legs[0][0]])], []
    for index, leg in enumerate(legs):
        goals = venue.viewpoints.places[_turning_points(venue.viewpoints.eyes[leg], leg)].tolist()
        goals[-1] = ends[index] if index < len(ends) else places[0] if loop else goals[-1]
        for goal in goals:
            places += search.way(places[-1], goal)
        pins += [len(places)] * (index < len(ends))
    trails = [entrance.trail if entrance else eyes[places[:1]]]
    for one, other in itertools.pairwise(places):
        trail = trail_between(body, eyes[one], eyes[other])
        if trail is None:  # A link is sure to be walked in one direction only.
            back = trail_between(body, eyes[other], eyes[one])
            trail = eyes[[one, other]] if back is None else back[::-1]
        trails.append(trail)
    if entrance:
        trails, pins = [*trails, *[entrance.trail[::-1]] * loop], [*pins, 0]
    elif not loop and not ends and len(trails) > 2:  # No two seeds then start at the same spot.
        trails[:2] = [trails[1][chance.integers(len(trails[1])) :]]
    return path_along(body, trails, pins, loop, venue.roundness, chance)


def _turning_points(eyes: Floats, views: list[int]) -> list[int]:
    """Without the first, and those that a much straighter way would pass near."""
    kept, alongs = [0], arc_lengths(eyes)
    for index in range(1, len(views) - 1):
        direct = math.dist(eyes[kept[-1]], eyes[index + 1])
        if index - kept[-1] >= 4 or direct < 0.88 * (alongs[index + 1] - alongs[kept[-1]]):
            kept.append(index)
    return [views[index] for index in (*kept[1:], -1)]

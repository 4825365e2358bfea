"""Moves a path within its corridor, to be short and to see the foci (Oskam, 6.2 and 6.3).

The path has a point on each portal, and one more inside each partly hidden sphere, which becomes the thesis's border
node. The thesis moves one point at a time, which can stall. Here dynamic programming picks among candidates for all of
them at once, reading the cost of each step from the occlusion maps, and the candidates close in round by round.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import PACKET
from dollygrip.geometry.vectors import (
    ZERO,
    add,
    distance,
    dot,
    limited,
    moved,
    row,
    scaled,
    set_row,
    set_vec,
    sub,
    unit,
    vec,
)
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.routes.occlusion import PACKET_POINTS, RAYS_ACROSS, draw_map, on_map, sample_disc, window_on
from dollygrip.planning.routes.request import Request, edge_cost, focus_for
from dollygrip.roadmap.balls import RADIUS, portal

CANDIDATES = 12
_CLOSING_IN = 0.5
_SAMPLES = 6
_PARTLY = -1.0
_INSET = 0.95
"""Keeps points off the rim of a portal, to leave room for rounding the corner there."""

_STEPS, _PLACES = CANDIDATES * CANDIDATES, 4 * CANDIDATES

STATION = np.dtype(
    [
        ("sphere", "i8"),  # The one that the step to this station lies in.
        ("hidden", "f8"),  # That sphere's hidden share if it is the same throughout, else _PARTLY.
        ("centre", "f8", (3,)),
        ("normal", "f8", (3,)),  # Zero where the station is a ball and not a disc.
        ("radius", "f8"),
        ("candidates", "f8", (CANDIDATES, 3)),
        ("costs", "f8", (CANDIDATES,)),
        ("previous", "i8", (CANDIDATES,)),
    ]
)


def _patterns() -> Floats:
    """For each round: no offset, then others spread evenly over all directions, turned differently each time."""
    index = np.arange(CANDIDATES - 1)
    heights, turns = 1 - (2 * index + 1) / len(index), index * math.pi * (3 - math.sqrt(5))
    rings = np.sqrt(1 - heights**2)
    spread = np.vstack([np.zeros(3), np.column_stack([rings * np.cos(turns), rings * np.sin(turns), heights])])
    return np.array([np.roll(spread, turn, axis=1) * (-1) ** turn for turn in range(6)])


_PATTERNS = _patterns()


class Workspace(NamedTuple):
    spheres: Floats
    stations: NDArray[Any]
    maps: Floats
    """(spheres, foci, rows, columns)."""


def new_workspace(spheres: Floats, foci: int) -> Workspace:
    maps = np.empty((len(spheres), foci, RAYS_ACROSS, RAYS_ACROSS))
    return Workspace(spheres, np.empty(2 * len(spheres) + 1, STATION), maps)


@kernel
def refine(request: Request, work: Workspace, rounds: int, path: Floats) -> int:
    """Writes the refined path, which needs a row for each station, and gives its number of points."""
    count = _place_stations(request, work)
    stations = work.stations[:count]
    for index in range(count):
        set_row(path, index, vec(stations[index].centre))
    for turn in range(rounds):
        for index in range(count):
            _offer(stations[index], row(path, index), turn)
            if index:
                _step(request, work, stations[index - 1], stations[index])
        choice = 0
        for index in range(count - 1, -1, -1):
            set_row(path, index, row(stations[index].candidates, choice))
            choice = stations[index].previous[choice] if index else 0
    return count


@kernel
def _place_stations(request: Request, work: Workspace) -> int:
    spheres, stations, count = work.spheres, work.stations, 1
    points, shares = in_rows(on_stack(PACKET_POINTS, np.float64), 3), on_stack(PACKET, np.float64)
    _place(stations[0], 0, 0.0, request.start, ZERO, 0.0)
    for sphere in range(len(spheres)):
        centre, radius, hidden = row(spheres, sphere), spheres[sphere, RADIUS], 0.0
        if len(request.foci):
            least, most = sample_disc(request, centre, radius, points, shares)
            hidden = least if least == most else _PARTLY
        if hidden == _PARTLY:
            for focus in range(len(request.foci)):
                window = window_on(focus_for(request, focus, centre), centre, radius)
                draw_map(request.solids, window, centre, work.maps[sphere, focus])
            _place(stations[count], sphere, hidden, centre, ZERO, radius)
            count += 1
        middle, normal, width = request.end, ZERO, 0.0
        if sphere + 1 < len(spheres):
            middle, width = portal(centre, radius, row(spheres, sphere + 1), spheres[sphere + 1, RADIUS])
            normal = unit(sub(row(spheres, sphere + 1), centre))
        _place(stations[count], sphere, hidden, middle, normal, width if normal != ZERO else 0.0)
        count += 1
    return count


@kernel
def _place(station: Any, sphere: int, hidden: float, centre: Vec, normal: Vec, radius: float) -> None:
    station.sphere, station.hidden, station.radius = sphere, hidden, _INSET * radius
    set_vec(station.centre, centre)
    set_vec(station.normal, normal)


@kernel
def _offer(station: Any, present: Vec, turn: int) -> None:
    centre, normal, pattern = vec(station.centre), vec(station.normal), _PATTERNS[turn % len(_PATTERNS)]
    reach = 0.9 * station.radius * _CLOSING_IN**turn
    for index in range(CANDIDATES):
        offset = scaled(row(pattern, index), reach)
        wanted = add(sub(present, centre), moved(offset, normal, -dot(offset, normal)))
        set_row(station.candidates, index, add(centre, limited(wanted, station.radius)))
        station.costs[index] = 0.0


@kernel
def _step(request: Request, work: Workspace, before: Any, station: Any) -> None:
    """Finds the cheapest way to each of a station's candidates."""
    hidden = on_stack(_STEPS, np.float64)
    for pair in range(_STEPS):
        hidden[pair] = max(station.hidden, 0.0)
    if station.hidden == _PARTLY:
        _read_maps(request, work, before, station, hidden)
    for to in range(CANDIDATES):
        least, choice, target = math.inf, 0, row(station.candidates, to)
        for source in range(CANDIDATES):
            length = distance(row(before.candidates, source), target)
            cost = before.costs[source] + edge_cost(request, length, length * hidden[to * CANDIDATES + source])
            if cost < least:
                least, choice = cost, source
        station.costs[to], station.previous[to] = least, choice


@kernel
def _read_maps(request: Request, work: Workspace, before: Any, station: Any, hidden: Floats) -> None:
    """Adds the hidden share of the step between each pair of candidates."""
    places = in_rows(on_stack(_PLACES, np.float64), 4)
    centre, radius = row(work.spheres, station.sphere), work.spheres[station.sphere, RADIUS]
    for focus in range(len(request.foci)):
        window, cells = window_on(focus_for(request, focus, centre), centre, radius), work.maps[station.sphere, focus]
        for index in range(CANDIDATES):
            places[index, 0], places[index, 1] = on_map(window, row(before.candidates, index))
            places[index, 2], places[index, 3] = on_map(window, row(station.candidates, index))
        for to in range(CANDIDATES):
            for source in range(CANDIDATES):
                x, y, total = places[source, 0], places[source, 1], 0.0
                across, down = places[to, 2] - x, places[to, 3] - y
                for sample in range(_SAMPLES):
                    share = (sample + 0.5) / _SAMPLES
                    total += cells[np.uint32(y + share * down), np.uint32(x + share * across)]
                hidden[to * CANDIDATES + source] += total / (_SAMPLES * len(request.foci))

"""A first path for the whole shot: the cheapest chain of stations through time, by dynamic programming.

It is rough, but it decides what smoothing cannot: which side of each pillar, and who goes through each door first.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import body_gap, line_gap
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, bits_set, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import Progress
from dollygrip.geometry.vectors import distance, dot, lerp, row, scaled, sub
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import NoRoute
from dollygrip.planning.hindsight.stages import (
    BEARING,
    COLUMNS,
    COST,
    HIDDEN,
    ROOM,
    VELOCITY,
    get_vec,
    put_vec,
    rate_stations,
)
from dollygrip.planning.hindsight.stations import RING, STATIONS, Stations, lay_out, station
from dollygrip.planning.hindsight.take import (
    Take,
    chest_at,
)
from dollygrip.roadmap.roadmap import Roadmap

STAGE_S = 0.2
"""Time from one station to the next."""

STAGES_AT_ONCE = 64
"""Movers are placed for this many stages at a time."""

BLINK = 0.5
"""The briefest loss of sight counts as this share of a stage: smoothing cannot take a sight line across a pole."""

SWING, RUSH, SWERVE = 0.6, 0.02, 0.004
"""Costs per second of the squares of turn rate round the subject, speed and acceleration."""

BRISK_SWING, WILD_SWING = math.radians(160.0), 20.0
"""Turn rate beyond the first costs the second."""

FASTEST = 12.0
"""m/s, beyond the subject's own speed."""

CUT = 4.0 * HIDDEN
"""The price of a cut, which is paid only rather than lose the subject for seconds on end."""

RING_KEPT, TRIES = 96, 10
"""At each stage this many of the ring's stations go on, each trying so many ways of being reached."""


class _Search(NamedTuple):
    stages: Ints
    """The sample of each stage."""
    tables: Floats
    """(2, STATIONS, columns), for even and odd stages."""
    parents: Ints
    """(stages, STATIONS): the station before; `~station` if a cut lies between."""


def rough_path(roadmap: Roadmap, take: Take, times: Floats, progress: Progress) -> tuple[Floats, list[int]]:
    """A position for each sample, and the samples that come after a cut."""
    stations = lay_out(roadmap, take)
    stride, last = max(1, round(STAGE_S / take.step_s)), len(times) - 1
    stages = np.unique(np.r_[np.arange(0, last, stride), np.flatnonzero(np.isfinite(take.pins[:, 0])), last])
    tables = np.full((2, STATIONS, COLUMNS), np.inf)
    search = _Search(stages, tables, np.zeros((len(stages), STATIONS), np.int16))
    for first in range(0, len(stages), STAGES_AT_ONCE):
        stop = min(first + STAGES_AT_ONCE, len(stages))
        solids = roadmap.world.solids_at(times[stages[max(first - 1, 0)] : stages[stop - 1] + 1])
        if (stuck := _advance(take, stations, search, solids, first, stop)) >= 0:
            raise NoRoute(f"at {times[stages[stuck]]:.2f} s there is no room for the camera near its subject")
        progress(stop / len(stages))

    path, cuts = np.empty((len(times), 3)), []
    index = int(tables[(len(stages) - 1) % 2, :, COST].argmin())
    path[last] = station(take, stations, last, index)[1]
    for stage in range(len(stages) - 1, 0, -1):
        start, end, parent = int(stages[stage - 1]), int(stages[stage]), int(search.parents[stage, index])
        index = max(parent, ~parent)
        path[start:end] = station(take, stations, start, index)[1]
        if parent < 0:
            cuts.append(end)
        else:
            path[start:end] += (path[end] - path[start]) * (np.arange(end - start) / (end - start))[:, None]
    return path, cuts[::-1]


@kernel(nogil=True)
def _advance(take: Take, stations: Stations, search: _Search, solids: Solids, first: int, stop: int) -> int:
    """Works through some stages, with `solids` from the stage before them on. Gives one that has no room, or -1."""
    origin = search.stages[max(first - 1, 0)]
    for stage in range(first, stop):
        start, end = search.stages[max(stage - 1, 0)], search.stages[stage]
        table = search.tables[stage % 2]
        if not rate_stations(take, stations, solids[end - origin], end, table):
            return stage
        if stage > 0:
            leg = _Leg(solids[start - origin : end - origin + 1], start, end, search.tables[1 - stage % 2], table)
            _link(take, leg, search.parents[stage])
    return -1


class _Leg(NamedTuple):
    """From one stage to the next."""

    solids: Solids
    """For each sample from `start` to `end`, both included."""
    start: int
    end: int
    before: Floats
    after: Floats


@kernel
def _link(take: Take, leg: _Leg, parents: Ints) -> None:
    """Finds the cheapest way to each station that goes on. The level is asked only about ways that could be that."""
    sources, hopes = on_stack(STATIONS, np.int64), on_stack(STATIONS, np.float64)
    bounds, totals = on_stack(STATIONS, np.float64), on_stack(STATIONS, np.float64)
    count, cheapest = _survivors(leg.before, sources)
    seconds, by_cut = (leg.end - leg.start) * take.step_s, leg.before[cheapest, COST] + CUT
    longest = distance(chest_at(take, leg.start), chest_at(take, leg.end)) + FASTEST * take.scale * seconds
    for index in range(STATIONS):
        bound, totals[index] = by_cut, math.inf
        for source in range(count if index < RING and leg.after[index, COST] < math.inf else 0):
            bound = min(bound, _hope(leg, sources[source], index, seconds, take.scale, longest))
        bounds[index] = (bound if index < RING else 0.0) + seconds * leg.after[index, COST]
    while True:
        index, beaten_by = _least(bounds, STATIONS), 0
        if bounds[index] == math.inf:
            break
        for other in range(RING if index < RING else 0):
            beaten_by += totals[other] < bounds[index]
        bounds[index] = math.inf
        if beaten_by < RING_KEPT:
            for source in range(count):
                hopes[source] = _hope(leg, sources[source], index, seconds, take.scale, longest)
            cost, parent = _best_way(take, leg, index, sources[:count], hopes, by_cut)
            totals[index] = cost + seconds * leg.after[index, COST]
            parents[index] = parent if parent >= 0 else ~cheapest
    for index in range(STATIONS):
        leg.after[index, COST] = totals[index]


@kernel
def _best_way(take: Take, leg: _Leg, index: int, sources: Ints, hopes: Floats, best: float) -> tuple[float, int]:
    """The cost and the source of the cheapest clear way to a station, or `best` and -1 if none costs less."""
    seconds, parent = (leg.end - leg.start) * take.step_s, -1
    for _ in range(TRIES if index < RING else len(sources)):
        source = _least(hopes, len(sources))
        if hopes[source] >= best:
            break
        hidden = _hidden_share(take, leg, sources[source], index)
        cost = hopes[source] + HIDDEN * take.insistence[leg.end] * seconds * max(hidden, BLINK * (hidden > 0.0))
        if cost < best and _passable(take, leg, sources[source], index):
            best, parent = cost, sources[source]
        hopes[source] = math.inf
    if parent >= 0:
        put_vec(leg.after, index, VELOCITY, scaled(sub(row(leg.after, index), row(leg.before, parent)), 1.0 / seconds))
    return best, parent


@kernel
def _least(values: Floats, count: int) -> int:
    """The place of the least of the first `count` values."""
    place, least = 0, values[0]
    for index in range(1, count):
        if values[index] < least:
            place, least = index, values[index]
    return place


@kernel
def _survivors(table: Floats, kept: Ints) -> tuple[int, int]:
    """Lists the stations that go on to the next stage. Gives how many there are, and the cheapest."""
    count = cheapest = 0
    for index in range(STATIONS):
        cost, rank = table[index, COST], 0
        if cost < math.inf:
            for other in range(RING if index < RING else 0):
                rank += table[other, COST] < cost
            if rank < RING_KEPT:
                kept[count] = index
                count += 1
            cheapest = index if cost < table[cheapest, COST] else cheapest
    return count, cheapest


@kernel
def _hope(leg: _Leg, source: int, index: int, seconds: float, scale: float, longest: float) -> float:
    """The cost of reaching a station from another, if the way proves clear and in sight."""
    step = sub(row(leg.after, index), row(leg.before, source))
    if dot(step, step) > longest * longest:
        return math.inf
    velocity = scaled(step, 1.0 / seconds)
    change = sub(velocity, get_vec(leg.before, source, VELOCITY))
    swerve = 0.0 if math.isnan(change[0]) else dot(change, change) / (STAGE_S * STAGE_S)
    swing = distance(get_vec(leg.after, index, BEARING), get_vec(leg.before, source, BEARING)) / seconds
    turning = SWING * swing * swing + WILD_SWING * max(swing - BRISK_SWING, 0.0) ** 2
    moving = (RUSH * dot(velocity, velocity) + SWERVE * swerve) / (scale * scale)
    return leg.before[source, COST] + seconds * (turning + moving)


@kernel
def _hidden_share(take: Take, leg: _Leg, source: int, index: int) -> float:
    """The share of the way on which the chest is hidden, tested often enough to notice a pole."""
    lines = on_stack(PACKET_FLOATS, np.float64)
    start, end, hidden = row(leg.before, source), row(leg.after, index), 0
    for lane in range(PACKET):
        share = (lane + 0.5) / PACKET
        steps = share * (leg.end - leg.start)
        sample, eye = leg.start + int(steps), lerp(start, end, share)
        chest = lerp(chest_at(take, sample), chest_at(take, sample + 1), steps % 1.0)
        set_line(lines, lane, chest, eye)
        for other in range(1, take.bodies.shape[1]):
            hidden |= int(line_gap(take.bodies[sample], other, eye, chest) < 0.0) << lane
    return bits_set(hidden | blocked_lines(leg.solids[len(leg.solids) // 2], lines, PACKET)) / PACKET


@kernel
def _passable(take: Take, leg: _Leg, source: int, index: int) -> bool:
    """Whether the camera goes straight from one station to the other without touching anything."""
    start, end, steps = row(leg.before, source), row(leg.after, index), leg.end - leg.start
    for step in range(1, steps):
        eye, bodies = lerp(start, end, step / steps), take.bodies[leg.start + step]
        for body in range(len(bodies)):
            if body_gap(bodies, body, eye) < take.camera_radius:
                return False
    for step in range(steps if leg.solids.shape[1] > 1 else 0):
        here, there = lerp(start, end, step / steps), lerp(start, end, (step + 1) / steps)
        if not is_clear(leg.solids[step + 1][1:], here, there, take.camera_radius):
            return False
    in_the_open = leg.before[source, ROOM] + leg.after[index, ROOM] > distance(start, end)
    return in_the_open or is_clear(leg.solids[0][:1], start, end, take.camera_radius)

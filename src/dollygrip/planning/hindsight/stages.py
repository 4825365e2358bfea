"""One stage of the search: a table of its stations, and what it costs to be at each."""

import math

from dollygrip.framing.body import KEY_POINTS, body_point, hidden_from
from dollygrip.framing.limits import NEAREST, STEEPEST_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import flat, norm, scaled, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.hindsight.stations import RING, STATIONS, Stations, station
from dollygrip.planning.hindsight.take import (
    BEARING_WEIGHT,
    DISTANCE_WEIGHT,
    ELEVATION_WEIGHT,
    Take,
    chest_at,
    is_pinned,
    misses,
    room_at,
)

# Costs per second, beside those of the wish.
HIDDEN, AWKWARD, PARTLY_HIDDEN, CLOSE, TIGHT = 200.0, 120.0, 2.0, 6.0, 3.0

ROOMY, COMFORTABLE_DISTANCE = 0.35, 2.2
"""The camera feels tight with less room than the first beyond its radius, and close when nearer than the second."""

# Columns of a stage's table. It starts with the position.
BEARING, VELOCITY, ROOM, COST, COLUMNS = 3, 6, 9, 10, 11


@kernel
def rate_stations(take: Take, stations: Stations, solids: Solids, sample: int, table: Floats) -> bool:
    """Fills a stage's table with what it costs per second to be at each station. False if none has room."""
    bodies, chest = take.bodies[sample], chest_at(take, sample)
    found = False
    for blind in range(2):  # The ring's hidden stations are a last resort.
        for index in range(STATIONS):
            offered, eye = station(take, stations, sample, index)
            table[index, COST] = math.inf
            if not offered or (index < RING and not blind and blocked(solids, chest, eye)):
                continue
            room = room_at(solids, bodies, eye, take.camera_radius + 2.0 * ROOMY * take.scale) - take.camera_radius
            if room > 0.0:
                shown = 0
                for share in KEY_POINTS:
                    shown += not hidden_from(solids, bodies, 0, eye, body_point(bodies, 0, share))
                found |= index < RING or is_pinned(take, sample) or blind == 1
                cost = _place_cost(take, sample, scaled(sub(eye, chest), 1.0 / take.scale), room / take.scale)
                put_vec(table, index, 0, eye)
                put_vec(table, index, BEARING, unit(flat(sub(eye, chest))))
                put_vec(table, index, VELOCITY, (math.nan, 0.0, 0.0))
                table[index, ROOM] = room
                table[index, COST] = cost + PARTLY_HIDDEN * (shown < 3) + HIDDEN * take.insistence[sample] * (shown < 2)
        if found:
            break
    return found


@kernel
def _place_cost(take: Take, sample: int, offset: Vec, room: float) -> float:
    far, high, aside = misses(take, sample, offset)
    reach = norm(offset)
    awkward = reach < NEAREST or abs(high + take.wish.elevation) > math.radians(STEEPEST_DEG)
    wished = DISTANCE_WEIGHT * far * far + ELEVATION_WEIGHT * high * high + BEARING_WEIGHT * aside * aside
    return (
        take.insistence[sample] * wished
        + CLOSE * max(min(COMFORTABLE_DISTANCE, take.wish.distance) - reach, 0.0) ** 2
        + TIGHT * max(1.0 - room / ROOMY, 0.0) ** 2
        + AWKWARD * awkward
    )


@kernel
def get_vec(table: Floats, index: int, column: int) -> Vec:
    return table[index, column], table[index, column + 1], table[index, column + 2]


@kernel
def put_vec(table: Floats, index: int, column: int, value: Vec) -> None:
    table[index, column], table[index, column + 1], table[index, column + 2] = value

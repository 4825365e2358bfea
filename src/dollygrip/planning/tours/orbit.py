"""An inspection of one object: round it at the distance that frames it, or as far round as the level allows."""

import math

import numpy as np

from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, as_vec
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import Lens
from dollygrip.planning.tours.body import Body, settled
from dollygrip.planning.tours.exhibits import Exhibit
from dollygrip.planning.tours.pacing import TURN_RATE, Schedule, schedule
from dollygrip.planning.tours.path import Path, path_along, trail_between
from dollygrip.planning.tours.places import stood_under

BEARINGS = 48
RINGS = 1.15 ** np.arange(-6, 5)
"""The distances tried, as shares of the best."""

ELEVATIONS = np.radians([10.0, 30.0])
"""A flying orbit rises and falls between these, where there is room."""

ORBIT_RATE = math.radians(18)
"""Each second. It is slower if there is time, and quicker if one lap would not fit."""

LEAST_ARC = 4
"""In bearings."""


def ring_round(
    world: World,
    body: Body,
    exhibit: Exhibit,
    floor_eye: Floats,
    start: Floats,
    lens: Lens,
    chance: np.random.Generator,
) -> tuple[list[Floats], bool]:
    """Trails that follow one another round the object, and whether they close.

    `floor_eye` is a place that sees it. A whole ring begins on the side of `start`.
    """
    best = exhibit.best_distance(lens, body.scale) * chance.uniform(0.95, 1.1)
    first = math.atan2(*(start - exhibit.middle)[1::-1])
    yaws = first + chance.choice([-1, 1]) * 2 * np.pi * np.arange(BEARINGS) / BEARINGS
    over = float(world.first_hit(floor_eye, (0, 0, 1)).distances)
    headroom = floor_eye[2] + over - 2 * body.girth - exhibit.middle[2]
    eyes = _stations(body, exhibit, floor_eye, best * RINGS, yaws, chance.uniform(0, 2 * np.pi), headroom)
    valid = np.isfinite(eyes[..., 2])
    seen = np.zeros(valid.shape)
    seen[valid] = 1.0 - world.blocked(eyes[valid][:, None], exhibit.points).mean(axis=1)
    hidden = 1.0 - seen / max(seen.max(), 1e-9)
    costs = np.where(valid, 4 * np.log(RINGS) ** 2 * np.where(RINGS < 1, 2, 1) + hidden + 6.0 * (seen == 0), np.inf)
    trails = {}
    for bearing, ring in np.argwhere(valid).tolist():
        for onto in range(max(ring - 1, 0), min(ring + 2, len(RINGS))):
            if valid[after := (bearing + 1) % BEARINGS, onto]:
                trails[bearing, ring, onto] = trail_between(body, eyes[bearing, ring], eyes[after, onto])
    steps = np.full((BEARINGS, len(RINGS), len(RINGS)), np.inf)
    for (bearing, ring, onto), trail in trails.items():
        if trail is not None:
            steps[bearing, ring, onto] = costs[bearing, ring] + 0.5 * (ring != onto)
    way, closed = _best_way(steps)
    if len(way) < LEAST_ARC:
        raise exhibit.refusal("has no room round it" + ("" if body.flying else " to walk in; try flying"))
    return [trail for step in way if (trail := trails[step]) is not None], closed


def _stations(
    body: Body, exhibit: Exhibit, floor_eye: Floats, radii: Floats, yaws: Floats, phase: float, room: float
) -> Floats:
    """The eye at each bearing and distance; NaN where the body cannot be."""
    eyes, heights = np.full((len(yaws), len(radii), 3), np.nan), np.full(len(radii), floor_eye[2])
    for bearing, yaw in enumerate(yaws):
        way, rise = (
            np.array([math.cos(yaw), math.sin(yaw), 0.0]),
            ELEVATIONS.mean() + np.ptp(ELEVATIONS) / 2 * math.sin(yaw + phase),
        )
        for ring, radius in enumerate(radii):
            if body.flying:
                up = max(min(radius * math.sin(rise), room), -0.7 * radius)
                eye = settled(body, as_vec("eye", exhibit.middle + math.sqrt(radius**2 - up**2) * way + (0, 0, up)))
            else:
                x, y, _ = exhibit.middle + radius * way
                eye = stood_under(body, (x, y, heights[ring]))
                if abs(eye[2] - heights[ring]) < body.eye_height:
                    heights[ring] = eye[2]
            eyes[bearing, ring] = eye
    return eyes


def _best_way(steps: Floats) -> tuple[list[tuple[int, int, int]], bool]:
    """Each step's bearing, ring and next ring: all the way round if it can be, or else the arc that sees the most."""
    count, rings = steps.shape[:2]
    totals, choices = np.where(np.eye(rings) > 0, 0.0, np.inf), list[Ints]()
    for bearing in range(count):
        options = totals[:, :, None] + steps[bearing]
        totals, choices = options.min(axis=1), [*choices, options.argmin(axis=1)]
    first = int(totals.diagonal().argmin())
    if totals[first, first] < 2.2 * count:
        way, ring = [], first
        for bearing in range(count - 1, -1, -1):
            way.append((bearing, before := int(choices[bearing][first, ring]), ring))
            ring = before
        return way[::-1], True
    best, arcs = (0.0, list[tuple[int, int, int]]()), [(0.0, list[tuple[int, int, int]]())] * rings
    for turn in range(2 * count):
        bearing, longer = turn % count, []
        for onto in range(rings):
            merits = [
                arcs[ring][0] + 3.0 - steps[bearing, ring, onto] if len(arcs[ring][1]) < count - 1 else -1.0
                for ring in range(rings)
            ]
            ring = int(np.argmax(merits))
            longer.append((merits[ring], [*arcs[ring][1], (bearing, ring, onto)]) if merits[ring] > 0 else (0.0, []))
        arcs, best = longer, max(best, *longer, key=lambda arc: arc[0])
    return best[1], False


def laps(
    body: Body, trails: list[Floats], closed: bool, middle: Floats, seconds: float, pace: float, loop: bool
) -> tuple[Path, Schedule]:
    """Whole laps if there is time for one, or else part of one. An arc is gone along and back."""
    radius = float(np.linalg.norm(np.vstack(trails)[:, :2] - middle[:2], axis=1).mean())
    path = path_along(body, trails, (), closed, min(body.scale, radius / 6), None)
    if not closed:
        path = path._replace(points=np.vstack([path.points, path.points[-2:0:-1]]), loop=True)
    lap, none = len(path.points), np.empty(0)
    lap_s = schedule(path, min(pace, ORBIT_RATE * radius), body.scale, none).seconds
    if loop:
        if (least_s := schedule(path, min(pace, TURN_RATE * radius), body.scale, none).seconds) > seconds:
            raise NoRoute(
                f"{seconds:g} s is too short to go round and back to the start; it needs {math.ceil(least_s)} s"
            )
        rows = np.arange(lap * max(int(seconds / lap_s), 1))
    else:
        part = 1.0 if closed else 0.5
        rows = np.arange(int(lap * part * max(int(seconds / lap_s / part), 1)) + 1)
    path = Path(path.points[rows % lap], path.spacing, none, loop)
    even = min(1.15 * len(rows) * path.spacing / seconds, TURN_RATE * radius, pace)
    for attempt in (even, min(pace, TURN_RATE * radius)):
        if (timed := schedule(path, attempt, body.scale, none)).seconds <= seconds:
            return path, timed.stretched(seconds)
    return path, schedule(path, attempt, body.scale, none, seconds).stretched(seconds)

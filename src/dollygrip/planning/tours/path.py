"""From a list of places to a smooth line for the eye, on which the body never leaves the floor or meets a wall."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.clearance import nearest
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Bools, Floats, Vec, as_vec, interpolated
from dollygrip.planning.timing import arc_lengths
from dollygrip.planning.tours.body import STRIDE, Body, berth, is_stride, settled, walk

BENDS = (2.4, 2.4, 2.0, 1.6, 1.2, 0.8)
"""The lengths over which the line is averaged, in each round of smoothing."""

SWAY = 0.35
"""The lengths by which the seed moves the line, where there is room."""

STAIR_BLUR = 1.4
"""Metres over which the eye's height is averaged."""


class Path(NamedTuple):
    points: Floats
    """Evenly spaced. Those of a loop go round once, and the first is not repeated."""
    spacing: float
    pins: Floats
    """How many points along it each stop is."""
    loop: bool

    def at(self, places: Floats) -> Floats:
        return spline(self.points, places, self.loop)


def spline(rows: Floats, places: Floats, loop: bool) -> Floats:
    """The cubic B-spline, so many rows along. It passes through the ends of an open line."""
    padded, first = _padded(rows, 1, 3, loop), np.floor(places).astype(int).clip(0, len(rows))
    t = (places - first)[:, None]
    weights = (1 - t) ** 3 / 6, 2 / 3 - t**2 + t**3 / 2, 2 / 3 - (1 - t) ** 2 + (1 - t) ** 3 / 2, t**3 / 6
    return np.sum([weight * padded[first + index] for index, weight in enumerate(weights)], axis=0)


def _padded(rows: Floats, before: int, after: int, loop: bool) -> Floats:
    pads = (before, after), (0, 0)
    return np.pad(rows, pads, mode="wrap") if loop else np.pad(rows, pads, mode="reflect", reflect_type="odd")


def softened(values: Floats, width: float, loop: bool) -> Floats:
    """Each column averaged over a bell that many rows wide. The ends of an open line stay where they are."""
    half = max(2, round(width / 2))
    bell, padded = np.hanning(2 * half + 1), _padded(values, half, half, loop)
    return np.column_stack([np.convolve(column, bell / bell.sum(), mode="valid") for column in padded.T])


def trail_between(body: Body, start: Floats, goal: Floats) -> Floats | None:
    """The strides from one place to another, with both of them; None if a walk does not arrive."""
    trail = np.empty((int(1.5 * math.dist(start, goal) / (STRIDE * body.girth)) + 5, 3))
    count = _trail(body, as_vec("start", start), as_vec("goal", goal), trail)
    return trail[:count] if count else None


def path_along(
    body: Body,
    trails: Sequence[Floats],
    stops: Sequence[int],
    loop: bool,
    roundness: float,
    chance: np.random.Generator | None,
) -> Path:
    """Smooths trails that follow one another, over lengths of that `roundness`. The `stops` between them stay put."""
    points = np.vstack([trails[0][:1], *(trail[1:] for trail in trails)])
    pins = np.cumsum([0.0, *(len(trail) - 1 for trail in trails)])[list(stops)]
    path = _respaced(body, Path(points[: len(points) - (loop and len(points) > 1)], 0.0, pins, loop))
    unit_m = min(roundness, len(path.points) * path.spacing / 16) if loop else roundness  # Or it shrinks to a point.
    for round_, bend in enumerate(BENDS):
        if len(path.points) < 4:
            return path
        width, pushes = bend * unit_m / path.spacing, np.empty_like(path.points)
        coarse = pushes[::2].copy()
        in_chunks(_berths, len(coarse), body, path.points[::2].copy(), coarse, chunk=2048)
        pushes = np.repeat(coarse, 2, axis=0)[: len(pushes)]
        if round_ == 0 and chance:
            sway = softened(chance.normal(size=pushes.shape), 3 * width, loop) * math.sqrt(2 * width)
            pushes += SWAY * unit_m * sway.clip(-2, 2)
        straighter = softened(path.points, 1.5 * width, loop)
        shifts = (
            straighter - path.points + softened(pushes, 1.5 * width, loop) * (1.0 if round_ < len(BENDS) - 1 else 0.3)
        )
        path = _respaced(
            body, path._replace(points=_shifted(body, path, shifts * _freedom(path, width)[:, None], width))
        )
    return glided(body, path)


def glided(body: Body, path: Path) -> Path:
    """With stairs evened out, and the eye eased away from whatever that brings it near, such as a lintel."""
    points = path.points.copy()
    if not body.flying:
        points[:, 2:] = softened(points[:, 2:], STAIR_BLUR * body.scale / path.spacing, path.loop)
    pushes = np.empty_like(points)
    for _ in range(8):
        in_chunks(_intrusions, len(points), body, points, pushes, chunk=4096)
        if abs(pushes).max() < 0.02 * body.girth:
            break
        points += 1.3 * softened(pushes, 8, path.loop)
    return path._replace(points=points)


def _freedom(path: Path, width: float) -> Floats:
    """0 at each stop, and 1 well away from them."""
    rows, round_trip = np.arange(len(path.points)), len(path.points) if path.loop else 1e18
    pins = np.sort(np.r_[-1e18, path.pins - round_trip, path.pins, path.pins + round_trip, 1e18])
    after = np.searchsorted(pins, rows, side="right")
    return np.sin(np.pi / 2 * (np.minimum(rows - pins[after - 1], pins[after] - rows) / width).clip(0, 1)) ** 2


def _shifted(body: Body, path: Path, shifts: Floats, width: float) -> Floats:
    """Each point moved by as much of its shift as leaves a way that can be walked."""
    points, shares = path.points.copy(), np.ones(len(shifts))
    changed, bad = np.ones(len(shifts), bool), np.zeros(len(shifts), bool)
    for attempt in range(100):
        points[changed] = (path.points + shares[:, None] * shifts)[changed]
        _check(body, points, changed, shares > 0, path.loop, bad)
        if not bad.any():
            return points
        ends = bad | np.roll(bad, -1)
        near = softened(np.c_[ends].astype(float), width, path.loop)[:, 0]
        fade = (1.0 - near * width / (6.0 if attempt < 3 else 2.0)).clip(0.5 if attempt < 3 else 0.0, 1.0)
        fade[ends] = 0.5 * (attempt < 3)
        changed, shares = fade < 1.0, shares * fade
    return path.points


def _respaced(body: Body, path: Path) -> Path:
    points = np.vstack([path.points, path.points[:1]]) if path.loop else path.points
    alongs = arc_lengths(points)
    steps = math.ceil(alongs[-1] / (0.85 * STRIDE * body.girth))
    spacing = alongs[-1] / steps if steps else STRIDE * body.girth
    even = interpolated(np.arange(max(steps + (not path.loop), 1)) * spacing, alongs, points)
    return Path(even, spacing, np.interp(path.pins, np.arange(len(alongs)), alongs) / spacing, path.loop)


@kernel
def _trail(body: Body, start: Vec, goal: Vec, trail: Floats) -> int:
    end, count = walk(body, start, goal, trail[1:])
    set_row(trail, 0, start)
    set_row(trail, count + 1, goal)
    return count + 2 if is_stride(body, end, goal) else 0


@kernel(nogil=True)
def _berths(first: int, stop: int, body: Body, points: Floats, pushes: Floats) -> None:
    for index in range(first, stop):
        set_row(pushes, index, berth(body, row(points, index)))


@kernel(nogil=True)
def _intrusions(first: int, stop: int, body: Body, points: Floats, pushes: Floats) -> None:
    for index in range(first, stop):
        room, wall = nearest(body.solids, row(points, index), 0.95 * body.girth)
        set_row(pushes, index, scaled(unit(sub(row(points, index), wall)), 0.95 * body.girth - room))


@kernel(nogil=True)
def _check(body: Body, points: Floats, changed: Bools, moved: Bools, loop: bool, bad: Bools) -> None:
    """Settles the points that have `changed`, and flags each that the one before it does not lead to."""
    for index in range(len(points)):
        if changed[index] and moved[index]:
            set_row(points, index, settled(body, row(points, index)))
    for index in range(0 if loop else 1, len(points)):
        before = index - 1 if index else len(points) - 1
        if changed[index] or changed[before]:
            unmoved = not (moved[index] or moved[before])
            bad[index] = not (unmoved or is_stride(body, row(points, before), row(points, index)))

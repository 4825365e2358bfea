"""The places where a body can be, and the walks between them.

They spread over the floors from seeds, close together where it is tight and far apart in the open, and stop a little
way out on bare ground. So their number follows what can be toured, and not the level's box.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.chance import uniform
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.rotations import direction_of
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import UP, add, distance, dot, flat, lerp, moved, norm, row, set_row, sub, unit
from dollygrip.model.arrays import Bools, Floats, Ints, Vec
from dollygrip.model.errors import BadInput
from dollygrip.planning.tours.body import DOWN, NOWHERE, Body, berth, eye_level, is_stride, settled, walk
from dollygrip.planning.tours.districts import District
from dollygrip.roadmap.balls import RADIUS
from dollygrip.roadmap.grid import MOST_NEAR, Grid, held, insert, near, new_grid, spare, with_room
from dollygrip.roadmap.links import find_regions

CLOSEST, WIDEST = 0.7, 2.8
"""Metres between neighbouring places."""

VERGE = 6.0
"""Metres that a tour may stray onto bare ground."""

MOST_PLACES = 8_000_000

_BARE_BALL = 12.0
"""Ground is bare if it is flat, and a ball of this radius that rests on it touches nothing else."""
_SPOKES, _MOST_LINKS, _BENDS, _BATCH = 8, 16, 16, 1 << 13


class Places(NamedTuple):
    eyes: Floats
    spacings: Floats
    """How far each is from its neighbours, which says how much room it has."""
    links: Ints
    """Pairs, with a `walk` from the first to the second."""

    @property
    def shares(self) -> Floats:
        """About the square metres that each stands for."""
        return 1.45 * self.spacings**2 + 1e-9

    def only(self, kept: Bools) -> "Places":
        numbers = (np.cumsum(kept) - 1).astype(np.int32)
        return Places(self.eyes[kept], self.spacings[kept], numbers[self.links[kept[self.links].all(axis=1)]])


def floor_places(body: Body, seeds: Floats, district: District) -> Places:
    """All in the district that is joined to the floor under any of the `seeds`."""
    grid = new_grid(np.empty((0, 4)), _BATCH, WIDEST * body.scale)
    strayed, done = np.zeros(_BATCH), np.zeros(2, np.int64)
    while done[0] < len(seeds) or done[1] < len(held(grid)):
        if len(held(grid)) > MOST_PLACES:
            raise BadInput(f"the level has over {MOST_PLACES:,} places to stand, which is the limit; check its scale")
        grid = with_room(grid, _BATCH)
        strayed = np.pad(strayed, (0, len(grid.spheres) - len(strayed)))
        _spread(body, grid, strayed, seeds, district, done)
    spheres = held(grid)
    others, walked = np.full((len(spheres), _MOST_LINKS), -1, np.int32), np.zeros((len(spheres), _MOST_LINKS), bool)
    in_chunks(_link, len(spheres), body, grid, others, walked, chunk=256)
    links, failures = (
        np.c_[np.nonzero(kind)[0].astype(np.int32), others[kind]] for kind in (walked, ~walked & (others >= 0))
    )
    return _bridged(body, Places(spheres[:, :RADIUS].copy(), spheres[:, RADIUS].copy(), links), failures)


def _bridged(body: Body, places: Places, failures: Ints) -> Places:
    """With more places where a walk that bends, as through a door, joins floors that no straight one did."""
    regions = find_regions(places.links, len(places.eyes))
    sizes = np.bincount(regions)[regions]
    pairs = failures[(regions[failures[:, 0]] != regions[failures[:, 1]]) & (sizes[failures].max(axis=1) > 8)]
    bends = np.full((len(pairs), 3), np.nan)
    in_chunks(_bridge, len(pairs), body, places.eyes, pairs, bends, chunk=128)
    found = np.isfinite(bends[:, 2])
    new = (len(places.eyes) + np.arange(found.sum())).astype(np.int32)
    links = np.vstack([places.links, np.c_[new, pairs[found, 0]], np.c_[new, pairs[found, 1]]])
    return Places(np.vstack([places.eyes, bends[found]]), np.r_[places.spacings, np.zeros(len(new))], links)


@kernel
def stood_under(body: Body, point: Vec) -> Vec:
    """The place on the floor under a point. Its z is NaN if the body cannot stand there."""
    drop = first_hit(body.solids, point, DOWN, math.inf).distance
    return settled(body, moved(point, UP, body.eye_height - drop)) if drop < math.inf else NOWHERE


@kernel(nogil=True)
def _spread(body: Body, grid: Grid, strayed: Floats, seeds: Floats, district: District, done: Ints) -> None:
    """`done` counts the seeds and the places that have been spread from. A seed waits until the last has run out."""
    for _ in range(_BATCH):
        if spare(grid) <= _SPOKES:
            return
        if done[1] < len(grid.spheres) - spare(grid):
            x, y, _ = row(grid.spheres, done[1])
            if district.west < x < district.east and district.south < y < district.north:
                _spread_from(body, grid, strayed, done[1])
            done[1] += 1
        elif done[0] < len(seeds):
            seed = row(seeds, done[0])
            drop = first_hit(body.solids, seed, DOWN, math.inf).distance
            if drop < math.inf and not _is_covered(body, grid, moved(seed, UP, body.eye_height - drop)):
                _add(body, grid, strayed, stood_under(body, seed), VERGE * body.scale)
            done[0] += 1


@kernel
def _spread_from(body: Body, grid: Grid, strayed: Floats, index: int) -> None:
    here, reach = row(grid.spheres, index), 1.15 * grid.spheres[index, RADIUS]
    slope = _slope(body, here)
    for spoke in range(_SPOKES):
        goal = moved(here, _along(slope, spoke + uniform(0, index)), reach)
        if not _is_covered(body, grid, goal):
            there = _walked(body, here, goal)
            _add(body, grid, strayed, there, strayed[index] + distance(here, there))


@kernel
def _add(body: Body, grid: Grid, strayed: Floats, eye: Vec, stray: float) -> None:
    if math.isnan(eye[2]) or _is_covered(body, grid, eye):
        return
    spacing = _spacing(body, eye)
    if spacing < 1.5 * body.scale:
        eye = _walked(body, eye, add(eye, berth(body, eye)))
        if _is_covered(body, grid, eye):
            return
        spacing = _spacing(body, eye)
    stray = stray if _is_bare(body, eye) else 0.0
    if stray <= VERGE * body.scale:
        strayed[len(grid.spheres) - spare(grid)] = stray
        insert(grid, eye, spacing)


@kernel
def _is_covered(body: Body, grid: Grid, eye: Vec) -> bool:
    """Whether a place is near, on much the same level, and with no wall between them."""
    found = on_stack(MOST_NEAR, np.int64)
    for slot in range(near(grid, eye, 0.0, 0.0, found)):
        other = row(grid.spheres, found[slot])
        rise, run = abs(other[2] - eye[2]), norm(flat(sub(other, eye)))
        if rise > 0.4 * body.step + run or not _in_view(body, other, eye):
            continue
        if rise < 0.4 * body.step or not math.isnan(eye_level(body, lerp(eye, other, 0.5), 0.2 * rise)):
            return True
    return False


@kernel
def _slope(body: Body, eye: Vec) -> Vec:
    """The floor's rise for each metre along x and y, where it is even. Stairs are a slope."""
    arm, rises = 0.5 * body.scale, on_stack(2, np.float64)
    for axis in range(2):
        out = arm * (1 - axis), arm * axis, 0.0
        ahead, behind = eye_level(body, add(eye, out), 1.2 * arm), eye_level(body, sub(eye, out), 1.2 * arm)
        rises[axis] = (ahead - behind) / (2.0 * arm) if abs(ahead + behind - 2.0 * eye[2]) < 0.5 * body.step else 0.0
    return rises[0], rises[1], 0.0


@kernel
def _along(slope: Vec, spoke: float) -> Vec:
    way = direction_of(2.0 * math.pi * spoke / _SPOKES, 0.0)
    return unit(moved(way, UP, dot(way, slope)))


@kernel
def _spacing(body: Body, eye: Vec) -> float:
    """About the radius of the clear floor round a place."""
    waist, radius, slope = moved(eye, DOWN, 0.5 * body.eye_height), WIDEST * body.scale, _slope(body, eye)
    for spoke in range(_SPOKES):
        way = _along(slope, float(spoke))
        radius = min(radius, 1.3 * first_hit(body.solids, waist, way, radius).distance)
        while radius > CLOSEST * body.scale:
            drop = first_hit(body.solids, moved(waist, way, 0.7 * radius), DOWN, 2.0 * body.eye_height).distance
            if abs(drop - 0.5 * body.eye_height) < 0.4 * body.step + 0.2 * radius:
                break
            radius *= 0.7
    return max(radius, CLOSEST * body.scale)


@kernel
def _is_bare(body: Body, eye: Vec) -> bool:
    ball = _BARE_BALL * body.scale
    if blocked(body.solids, eye, moved(eye, UP, ball)):
        return False
    for spoke in range(4):
        out = moved(eye, direction_of(math.pi * spoke / 2, 0.0), 0.5 * ball)
        drop = first_hit(body.solids, out, DOWN, math.inf).distance
        if drop < math.inf and abs(drop - body.eye_height) > 0.3 * body.step:
            return False
    return clearance(body.solids, moved(eye, UP, ball + body.step - body.eye_height), ball) >= ball


@kernel(nogil=True)
def _link(first: int, stop: int, body: Body, grid: Grid, others: Ints, walked: Bools) -> None:
    found = on_stack(MOST_NEAR, np.int64)
    for index in range(first, stop):
        here, spacing, links = row(grid.spheres, index), grid.spheres[index, RADIUS], 0
        reach = min(0.5 * spacing + 0.9 * body.scale, 1.7 * body.scale)
        for slot in range(near(grid, here, reach, 0.0, found)):
            other = found[slot]
            there = row(grid.spheres, other)
            wider = grid.spheres[other, RADIUS] > spacing or (grid.spheres[other, RADIUS] == spacing and other > index)
            gentle = abs(there[2] - here[2]) < body.step + norm(flat(sub(there, here)))
            if wider and gentle and links < _MOST_LINKS:
                others[index, links], walked[index, links], links = other, _leads(body, here, there), links + 1


@kernel(nogil=True)
def _bridge(first: int, stop: int, body: Body, eyes: Floats, pairs: Ints, bends: Floats) -> None:
    for pair in range(first, stop):
        one, other = row(eyes, pairs[pair, 0] + 0), row(eyes, pairs[pair, 1] + 0)
        for attempt in range(_BENDS):
            out = direction_of(2.4 * attempt + pair, 0.0)
            bend = moved(lerp(one, other, 0.5), out, 1.8 * body.scale * math.sqrt(attempt / _BENDS))
            if _in_view(body, bend, one) and _in_view(body, bend, other):
                bend = settled(body, (bend[0], bend[1], eye_level(body, bend, 2.0 * body.step)))
                if not math.isnan(bend[2]) and _leads(body, bend, one) and _leads(body, bend, other):
                    set_row(bends, pair, bend)
                    break


@kernel
def _leads(body: Body, start: Vec, goal: Vec) -> bool:
    return is_stride(body, _walked(body, start, goal), goal)


@kernel
def _walked(body: Body, start: Vec, goal: Vec) -> Vec:
    return walk(body, start, goal, in_rows(on_stack(3, np.float64), 3)[:0])[0]


@kernel
def _in_view(body: Body, one: Vec, other: Vec) -> bool:
    """From knee to knee."""
    knee = body.eye_height - body.step
    return not blocked(body.solids, moved(one, DOWN, knee), moved(other, DOWN, knee))

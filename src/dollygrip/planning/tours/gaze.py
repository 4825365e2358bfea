"""Where a tour looks: at what it has not seen yet, broadly ahead, never at a near wall, and turning calmly.

The pan is chosen for the whole tour by dynamic programming, and then the tilt. Each state's best past carries the set
of patches that it has shown, so nothing is counted twice.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rotations import angles_of, direction_of, wrapped
from dollygrip.geometry.vectors import UP, cross, dot, row, sub, unit
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.lens import Lens
from dollygrip.planning.tours.patches import Patches, Sights
from dollygrip.planning.tours.path import softened, spline
from dollygrip.planning.tours.venue import Venue

BEAT_S = 0.5
"""The time between choices."""

PANS, MOST_PAN = 48, 3
"""Ways to face, and how many of them a beat may turn by: 45° a second."""

TILT_STEP, TILTS, MOST_TILT = math.radians(3), 41, 2

NEAR_WALL, TOO_NEAR = 2.5, 1.7
"""Metres: a picture is the worse the more of it is nearer than the first, and much worse for the second."""

DEEP = 10.0
"""Metres. The first and last pictures are held the longest, so they should be level, and about this deep."""

AHEAD, ASIDE = math.radians(25), math.radians(75)
"""Looking this far off the way of travel costs nothing, and this far costs 1 a beat."""

LEAST_CURIOSITY, MOST_CURIOSITY = 2.0, 18.0
"""The gain from showing as much that is new as comes into sight in a beat. Lower them for a steadier gaze."""

BLUR_S = 2.0

_SLOTS, _MEMORY_BEATS, _NEVER = 8192, 240, 1 << 30
_ENDS = [0, 1, -2, -1]
_TILT_REACH = 0.15
"""Radians above and below the picture that count for the pan, since the tilt may yet bring them in."""
_PAN_STEP, _SPANS = 2 * math.pi / PANS, 3 * PANS + 1
_YAWS: Floats = np.arange(PANS, dtype=np.float64) * _PAN_STEP


type _Gains = NDArray[np.float32]


class Mark(NamedTuple):
    """A point to look at, at a time."""

    time_s: float
    point: Floats


class _Axis(NamedTuple):
    """The states of the pan (0) or of the tilt (1)."""

    which: int
    lowest: float
    step: float
    most: int
    turn_cost: float
    half_along: float
    half_across: float
    """Half the picture's angle along this axis, and along the other."""


class _Memory(NamedTuple):
    """Patches lately in sight each have one of a ring of slots."""

    slot_of: Ints
    owners: Ints
    born: Ints
    shown: Ints
    """Before and after a beat, for each state, a bit for each slot."""


def gaze(
    venue: Venue, lens: Lens, eyes: Floats, beat_s: float, sights: Sights, marks: list[Mark], loop: bool
) -> Floats:
    """Yaw and pitch at each beat. The last of a loop is its first, give or take whole turns."""
    halves = math.atan(lens.half_height * lens.aspect), math.atan(lens.half_height)
    ahead = _travel(eyes, beat_s, loop) / venue.pace
    rest = _resting_pitch(venue, eyes, ahead, loop)
    aims = [_aim(mark, eyes, beat_s) for mark in marks]
    worths = (venue.patches.worths * _curiosity(venue.patches, sights)).astype(np.float32)[sights.patches]

    def gains(yaws: Floats) -> _Gains:
        """There is little need to turn to what will soon come into the picture anyway."""
        waits = _framed(venue.patches, sights, eyes, np.c_[yaws, rest], lens, 0.85)[1]
        return np.where(waits < _MEMORY_BEATS, worths / np.float32(10), worths)

    pan = _Axis(0, 0.0, _PAN_STEP, MOST_PAN, 0.03, halves[0], halves[1] + _TILT_REACH)
    costs = _pan_costs(venue, eyes, ahead, rest, halves[0])
    for near, heed, spans in aims:
        offs = _between(_YAWS, np.arctan2(spans[:, 1], spans[:, 0])[:, None])
        costs[near] += heed * np.minimum(offs / 0.25, offs**2 / 0.25**2)
    yaws = _chosen(venue.patches, sights, eyes, pan, rest, costs, gains(np.arctan2(ahead[:, 1], ahead[:, 0])), loop)

    tilt = _Axis(1, -TILT_STEP * (TILTS // 2), TILT_STEP, MOST_TILT, 0.02, *halves[::-1])
    pitches = tilt.lowest + TILT_STEP * np.arange(TILTS)
    costs = ((pitches - rest[:, None]) / math.radians(32)) ** 2
    costs[_ENDS] *= 100.0
    for near, heed, spans in aims:
        wanted = np.arctan2(spans[:, 2], np.hypot(spans[:, 0], spans[:, 1]))[:, None]
        costs[near] += heed * ((pitches - wanted) / 0.25) ** 2
    return np.c_[yaws, _chosen(venue.patches, sights, eyes, tilt, yaws, costs, gains(yaws), loop)]


def steered(chosen: Floats, beats: Floats, loop: bool) -> Floats:
    """The angles at any time, in beats: a smooth curve near the `chosen` ones."""
    count, width = len(chosen) - 1, BLUR_S / BEAT_S + 1
    if loop:
        drift = (chosen[-1] - chosen[0]) / count
        calm = softened(chosen[:-1] - np.arange(count)[:, None] * drift, width, True)
        return spline(calm, beats, True) + beats[:, None] * drift
    return spline(softened(np.pad(chosen, ((4, 4), (0, 0)), mode="edge"), width, False), beats + 4, False)


def share_seen(patches: Patches, sights: Sights, eyes: Floats, angles: Floats, lens: Lens) -> float:
    """The share of all the patches' area that is in the picture from any of the eyes."""
    seen = _framed(patches, sights, eyes, angles, lens, 1.0)[0] < _NEVER
    return float(patches.areas[seen].sum() / max(patches.areas.sum(), 1e-300))


def _framed(
    patches: Patches, sights: Sights, eyes: Floats, angles: Floats, lens: Lens, share: float
) -> tuple[Ints, Ints]:
    """When each patch is first in that middle share of the picture, and how long after each sight of it it next is."""
    firsts, waits = np.full(len(patches.areas), _NEVER, np.int32), np.empty(len(sights.patches), np.int32)
    high = share * lens.half_height
    _frame(patches.points, sights, eyes, angles, high * lens.aspect, high, firsts, waits)
    return firsts, waits


def _curiosity(patches: Patches, sights: Sights) -> float:
    """The gain from a unit of worth. In a small level each corner counts; in a large one there is always more ahead."""
    spells = np.array_split(sights.firsts, math.ceil(len(sights.firsts) / (_MEMORY_BEATS / 2 + 1)))
    met = (np.bincount(sights.patches[spell[0] : spell[-1]]).nonzero() for spell in spells)
    worth = max(sum(float(patches.worths[each].sum()) for each in met), 1.0)
    share = worth / len(spells) / max(float(patches.worths.sum()), 1.0)
    return (LEAST_CURIOSITY + share * (MOST_CURIOSITY - LEAST_CURIOSITY)) * max(len(sights.firsts), 60) / worth


def _between(angles: Floats, others: Floats) -> Floats:
    return abs((angles - others + math.pi) % (2 * math.pi) - math.pi)


def _aim(mark: Mark, eyes: Floats, beat_s: float) -> tuple[Ints, Floats, Floats]:
    """The beats round a mark's time, how much it weighs in each, and the way to it."""
    lags_s = np.arange(len(eyes)) * beat_s - mark.time_s
    near = np.flatnonzero(abs(lags_s) < 3.0)
    return near, 4 * MOST_CURIOSITY * np.cos(np.pi / 2 * (lags_s[near, None] / 3.0)) ** 4, mark.point - eyes[near]


def _travel(eyes: Floats, beat_s: float, loop: bool) -> Floats:
    """The velocity a moment later, as people look into a bend before they take it."""
    steps = np.diff(eyes, axis=0) / beat_s
    padded = np.pad(steps, ((0, 3), (0, 0)), mode="wrap" if loop else "edge")
    return (padded[:-2] + padded[1:-1] + padded[2:]) / 3


def _resting_pitch(venue: Venue, eyes: Floats, ahead: Floats, loop: bool) -> Floats:
    """A little under level; along stairs; and further down from high in the air."""
    pitches = -0.05 + 0.5 * np.arcsin((ahead[:, 2] / np.linalg.norm(ahead, axis=1).clip(0.5)).clip(-1, 1))
    if venue.body.flying:
        down, up = (venue.world.first_hit(eyes, (0, 0, way)).distances.clip(max=venue.patches.sight) for way in (-1, 1))
        high = np.where(down < venue.patches.sight, down - np.minimum(up, venue.body.eye_height), 0.0)
        pitches = 0.5 * pitches - np.arctan(high / (12.0 * venue.body.scale)).clip(0, 0.45)
    return softened(pitches[:, None], 6, loop)[:, 0].clip(-0.7, 0.7)


def _pan_costs(venue: Venue, eyes: Floats, ahead: Floats, pitches: Floats, half_width: float) -> Floats:
    """For each beat and way to face: near walls, emptiness, and looking away from the way of travel."""
    yaws, scale = _YAWS, venue.body.scale
    level = np.cos(pitches)[:, None]
    ways = np.stack([level * np.cos(yaws), level * np.sin(yaws), np.sin(pitches)[:, None] + 0 * yaws], axis=2)
    depths = venue.world.first_hit(eyes[:, None], ways).distances / scale
    offs = _between(yaws[:, None], yaws)
    picture = np.cos(np.pi / 2 * (offs / (half_width + _PAN_STEP)).clip(0, 1))
    picture /= picture.sum(axis=0)
    crowded = (1.0 - depths / NEAR_WALL).clip(0) @ picture
    empty = (depths > 2 * venue.patches.sight / scale) @ picture
    astray = (_between(yaws, np.arctan2(ahead[:, 1], ahead[:, 0])[:, None]) - AHEAD).clip(0) / (ASIDE - AHEAD)
    speeds = np.hypot(ahead[:, 0], ahead[:, 1]).clip(max=1.0)[:, None]
    staring = ((depths < TOO_NEAR) @ picture - 0.3).clip(0)
    walls = 2.0 * crowded + 25.0 * crowded**2 + 40.0 * staring**2
    walls[_ENDS] = 4.0 * walls[_ENDS] + 80.0 * ((1.0 - depths[_ENDS] / DEEP).clip(0) @ picture) ** 2
    return walls + 1.5 * empty**4 + speeds * astray**2 * (1 + astray**4) / 2


def _chosen(
    patches: Patches,
    sights: Sights,
    eyes: Floats,
    axis: _Axis,
    others: Floats,
    costs: Floats,
    gains: _Gains,
    loop: bool,
) -> Floats:
    """The best angle about one axis at each beat, given those about the other and the gain from each sight."""
    beats, states = costs.shape
    if loop:  # Both ends are held at what suits the beats round them.
        barred = np.arange(states) != (costs[:3].sum(axis=0) + costs[-3:].sum(axis=0)).argmin()
        costs[0, barred] = costs[-1, barred] = math.inf
    slots = np.full(_SLOTS, -1), np.zeros(_SLOTS, np.int64), np.zeros((2, states, _SLOTS // 64), np.int64)
    memory, moves = _Memory(np.zeros(len(patches.worths), np.int64), *slots), np.zeros((beats, states), np.int8)
    state = _search(patches, sights, eyes, axis, np.ascontiguousarray(others), costs, gains, memory, moves)
    chosen = np.empty(beats)
    for beat in range(beats - 1, -1, -1):
        chosen[beat], state = state, state - int(moves[beat, state % states])
    return axis.lowest + axis.step * chosen


@kernel(nogil=True)
def _search(
    patches: Patches,
    sights: Sights,
    eyes: Floats,
    axis: _Axis,
    others: Floats,
    costs: Floats,
    offers: _Gains,
    memory: _Memory,
    moves: Ints,
) -> int:
    """Fills in the move by which each state is best reached at each beat, and gives the best last state."""
    states, ring = costs.shape[1], 0
    scores, bettered, gains = on_stack(PANS, np.float64), on_stack(PANS, np.float64), on_stack(_SPANS, np.float64)
    slots, lows, highs = on_stack(_SLOTS, np.int32), on_stack(_SLOTS, np.int32), on_stack(_SLOTS, np.int32)
    worths = on_stack(_SLOTS, np.float32)
    for state in range(states):
        scores[state] = 0.0
    for beat in range(len(costs)):
        before, after, count = memory.shown[beat & 1], memory.shown[1 - (beat & 1)], 0
        for entry in range(sights.firsts[beat], sights.firsts[beat + 1]):
            patch = sights.patches[entry] + 0
            yaw, pitch = angles_of(sub(row(patches.points, patch), row(eyes, beat)))
            along, across = (pitch, yaw) if axis.which else (yaw % (2.0 * math.pi), pitch)
            if abs(wrapped(across - others[beat])) < 0.95 * axis.half_across:
                ring = _remember(memory, before, patch, beat, ring)
                slots[count], worths[count] = memory.slot_of[patch], offers[entry]
                # From -states to 2 states, so that a span need not wrap.
                lows[count] = states + max(
                    math.ceil((along - 0.93 * axis.half_along - axis.lowest) / axis.step), -states
                )
                highs[count] = states + min(
                    math.floor((along + 0.93 * axis.half_along - axis.lowest) / axis.step) + 1, 2 * states
                )
                count += 1
        for state in range(states):
            bettered[state] = -math.inf
        for last in range(states):
            if scores[last] == -math.inf:
                continue
            for slot in range(3 * states + 1):
                gains[slot] = 0.0
            for entry in range(count):
                if not (before[last, slots[entry] >> 6] >> (slots[entry] & 63)) & 1:
                    gains[lows[entry]] += worths[entry]
                    gains[highs[entry]] -= worths[entry]
            for slot in range(3 * states):
                gains[slot + 1] += gains[slot]
            for move in range(-axis.most * (beat > 0), axis.most * (beat > 0) + 1):
                state = (last + move) % states
                if axis.which == 0 or state == last + move:
                    gain = gains[states + state] + (0.0 if axis.which else gains[state] + gains[2 * states + state])
                    jerk = move - moves[beat - 1, last] if beat else 0
                    score = scores[last] + gain - costs[beat, state] - axis.turn_cost * (move * move + 4 * jerk * jerk)
                    if score > bettered[state]:
                        bettered[state], moves[beat, state] = score, move
        for state in range(states):
            scores[state], last = bettered[state], (state - moves[beat, state]) % states
            for word in range(_SLOTS // 64):
                after[state, word] = before[last, word]
            for entry in range(count):
                past = states + state - lows[entry]
                if (past >= 0 or not axis.which) and past % states < highs[entry] - lows[entry]:
                    after[state, slots[entry] >> 6] |= 1 << (slots[entry] & 63)
    best = 0
    for state in range(states):
        best = state if scores[state] > scores[best] else best
    return best


@kernel
def _remember(memory: _Memory, shown: Ints, patch: int, beat: int, ring: int) -> int:
    """Gives a patch a clean slot, unless it has had one of late. Gives the next slot of the ring."""
    slot = memory.slot_of[patch]
    if memory.owners[slot] == patch and beat - memory.born[slot] < _MEMORY_BEATS:
        return ring
    memory.slot_of[patch], memory.owners[ring], memory.born[ring] = ring, patch, beat
    for state in range(len(shown)):
        shown[state, ring >> 6] &= ~(1 << (ring & 63))
    return (ring + 1) % _SLOTS


@kernel
def _frame(
    points: Floats, sights: Sights, eyes: Floats, angles: Floats, wide: float, high: float, nexts: Ints, waits: Ints
) -> None:
    for beat in range(len(eyes) - 1, -1, -1):
        ahead = direction_of(angles[beat, 0], angles[beat, 1])
        right = unit(cross(ahead, UP))
        up = cross(right, ahead)
        for entry in range(sights.firsts[beat], sights.firsts[beat + 1]):
            patch = sights.patches[entry] + 0
            span = sub(row(points, patch), row(eyes, beat))
            depth, waits[entry] = dot(span, ahead), nexts[patch] - beat
            if abs(dot(span, right)) < wide * depth and abs(dot(span, up)) < high * depth:
                nexts[patch] = beat

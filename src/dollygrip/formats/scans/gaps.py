"""Closes the gaps between sparse points, and holes. Both close within their surface's plane, so corners stay empty.

Lengths are in cells.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.formats.scans.floaters import TOUCHING
from dollygrip.formats.scans.occupancy import Occupancy, add_disc, owner_at
from dollygrip.formats.scans.planes import BAND, Planes
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import cross, distance, dot, lerp, moved, perpendicular, row, scaled, sub
from dollygrip.model.arrays import Bools, Floats, Ints, Vec

LINKS = 10
"""A point is joined to so many of its nearest."""
SHORTEST_LINK = 1.8
"""Nearer discs meet by themselves."""
SEED_SHARE, SEED_OFFSET = 0.5, 2
"""Holes are looked for this far from each disc whose plane holds this much of its neighbourhood."""
RIM_IN_PLANE = 0.45
"""The least share of a hole's rim that lies in its plane. The mouth of a shaft or a box has less."""
CHORDS, DEEP_BITE = 8, 0.31
"""A bite's least area, over the square of its mouth. A half disc has 0.39, and the corner of a doorway 0.25."""
PARALLEL, SQUARE = math.cos(math.radians(25)), math.cos(math.radians(60))
MOST_CREASES, PAST_CREASE = 2, 3.0
LEAST_BITE, ATTEMPTS = 5, 4
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class _Flood(NamedTuple):
    """Scratch for a search over the squares of a plane, which are counted from a disc in it."""

    visits: Ints
    """The number of the last search that came to each square."""
    squares: Ints
    rim: Ints
    creases: Ints
    """Discs of other surfaces that cross the plane at the rim."""
    scanned: int
    """Discs from this one on fill holes. They flank no bite, or each filling would lead to the next."""


def close_gaps(solid: Occupancy, planes: Planes, colours: Floats, near: Ints, kept: Bools, longest: float) -> None:
    _link(solid, planes, colours, near, kept, longest)


def close_holes(solid: Occupancy, shares: Floats, widest: float) -> None:
    """A hole is closed if it is no wider than `widest` in any direction. A door is taller than that."""
    span = max(round(widest) - 2, 1)  # The solid reaches about a cell in from each side.
    side = 2 * (span + SEED_OFFSET + 2) + 1
    scratch = np.zeros((side, side), np.int64), np.empty((side**2, 2), np.int64), np.empty(side**2, np.int64)
    _close_holes(solid, shares, span, _Flood(*scratch, np.zeros(MOST_CREASES, np.int64), int(solid.used[0])))


@kernel
def _link(solid: Occupancy, planes: Planes, colours: Floats, near: Ints, kept: Bools, longest: float) -> None:
    for one in range(len(near)):
        start, normal = row(planes.points, one), row(planes.normals, one)
        for rank in range(1, min(LINKS + 1, near.shape[1]) if kept[one] else 0):
            other = near[one, rank]
            end = row(planes.points, other)
            length, in_plane = distance(start, end), abs(dot(sub(end, start), normal)) < BAND
            if kept[other] and length > SHORTEST_LINK and length < (longest if in_plane else TOUCHING * (rank < 3)):
                for step in range(1, math.ceil(length)):
                    share = step / math.ceil(length)
                    if _is_open(solid, lerp(start, end, share), normal):
                        colour = lerp(row(colours, one), row(colours, other), share)
                        add_disc(solid, lerp(start, end, share), normal, colour, planes.spreads[one])


@kernel
def _is_open(solid: Occupancy, point: Vec, normal: Vec) -> bool:
    owner = owner_at(solid, point)
    return owner == 0 or distance(point, row(solid.centres, owner)) > 1.0


@kernel
def _close_holes(solid: Occupancy, shares: Floats, span: int, flood: _Flood) -> None:
    search = 0
    for disc in range(1, solid.used[0]):
        if disc > len(shares) or shares[disc - 1] >= SEED_SHARE:
            centre, normal = row(solid.centres, disc), row(solid.normals, disc)
            across = perpendicular(normal)
            axes = across, cross(normal, across)
            step = STEPS[disc % 4]  # A hole has discs enough round it for each to look one way.
            start = SEED_OFFSET * step[0], SEED_OFFSET * step[1]
            if owner_at(solid, _place(centre, axes, start[0], start[1])) == 0:
                search += ATTEMPTS
                _close_hole(solid, disc, axes, start, span, search, flood)


@kernel
def _close_hole(
    solid: Occupancy, disc: int, axes: tuple[Vec, Vec], start: tuple[int, int], span: int, search: int, flood: _Flood
) -> None:
    """Tries it as a hole that creases may end, as one that they do not, and as a large and a small bite."""
    for attempt in range(ATTEMPTS):
        widest = span if attempt < 3 else 2 * span // 3
        creases = flood.creases[: 0 if attempt else MOST_CREASES]
        scratch = _Flood(flood.visits, flood.squares, flood.rim, creases, flood.scanned)
        squares, rim = _flood(solid, disc, axes, start, widest, search - attempt, scratch, attempt >= 2)
        if squares and not _runs_on(solid, disc, rim, scratch):
            if _is_a_hole(solid, disc, axes, squares, rim, scratch):
                _fill(solid, disc, axes, squares, rim, scratch)
            return


@kernel
def _place(centre: Vec, axes: tuple[Vec, Vec], u: int, v: int) -> Vec:
    return moved(moved(centre, axes[0], float(u)), axes[1], float(v))


@kernel
def _flood(
    solid: Occupancy,
    disc: int,
    axes: tuple[Vec, Vec],
    start: tuple[int, int],
    span: int,
    search: int,
    flood: _Flood,
    bite: bool,
) -> tuple[int, int]:
    """Counts of the free squares that join the start, and of the discs round them; zeros if they spread too far.

    A hole may run over a crease, as from a wall on to the floor. So a surface that crosses its rim ends it.
    A `bite` ends at its mouth, and must be deep for the width of that.
    """
    centre, normal, middle = row(solid.centres, disc), row(solid.normals, disc), len(flood.visits) // 2
    flood.squares[0, 0], flood.squares[0, 1] = start
    flood.visits[middle + start[0], middle + start[1]] = search
    for index in range(len(flood.creases)):
        flood.creases[index] = 0
    done, count, rim = 0, 1, 0
    low, high = (middle, middle), (-middle, -middle)
    while done < count:
        u, v = flood.squares[done, 0], flood.squares[done, 1]
        done += 1
        point = _place(centre, axes, u, v)
        if bite and not _is_flanked(solid, point, axes, span, flood.scanned):
            low, high = (min(low[0], u), min(low[1], v)), (max(high[0], u), max(high[1], v))
            done, count = done - 1, count - 1
            flood.squares[done, 0], flood.squares[done, 1] = flood.squares[count, 0], flood.squares[count, 1]
            continue
        if _past_crease(solid, centre, point, flood.creases):
            continue
        if (u - start[0]) ** 2 + (v - start[1]) ** 2 > span**2:
            return 0, 0
        for du, dv in STEPS:
            if flood.visits[middle + u + du, middle + v + dv] != search:
                flood.visits[middle + u + du, middle + v + dv] = search
                owner = owner_at(solid, _place(centre, axes, u + du, v + dv))
                if owner == 0:
                    flood.squares[count, 0], flood.squares[count, 1] = u + du, v + dv
                    count += 1
                else:
                    flood.rim[rim] = owner
                    rim += 1
                    if abs(dot(row(solid.normals, owner), normal)) < SQUARE:
                        _note_crease(solid, centre, owner, flood.creases)
    mouth = (high[0] - low[0] + 1) ** 2 + (high[1] - low[1] + 1) ** 2
    if low[0] <= high[0] and count < max(DEEP_BITE * mouth, LEAST_BITE):
        return 0, 0
    inner = 0
    for index in range(count):
        u, v = flood.squares[index, 0], flood.squares[index, 1]
        if not _past_crease(solid, centre, _place(centre, axes, u, v), flood.creases):
            flood.squares[inner, 0], flood.squares[inner, 1] = u, v
            for other in range(inner):
                if (u - flood.squares[other, 0]) ** 2 + (v - flood.squares[other, 1]) ** 2 > span**2:
                    return 0, 0
            inner += 1
    return inner, rim


@kernel
def _is_flanked(solid: Occupancy, point: Vec, axes: tuple[Vec, Vec], span: int, scanned: int) -> bool:
    """Whether a line through it, no longer than the span, has its own plane's surface at both ends."""
    normal = cross(axes[0], axes[1])
    for chord in range(CHORDS):
        angle, length, ends = math.pi * chord / CHORDS, 0, 0
        way = moved(scaled(axes[0], math.cos(angle)), axes[1], math.sin(angle))
        for sign in (1.0, -1.0):
            for out in range(1, span - length + 1):
                owner = owner_at(solid, moved(point, way, sign * out))
                if owner != 0:
                    ends += owner < scanned and abs(dot(sub(row(solid.centres, owner), point), normal)) < BAND
                    break
                length += 1
        if ends == 2:
            return True
    return False


@kernel
def _height(solid: Occupancy, disc: int, point: Vec) -> float:
    return dot(sub(point, row(solid.centres, disc)), row(solid.normals, disc))


@kernel
def _past_crease(solid: Occupancy, centre: Vec, point: Vec, creases: Ints) -> bool:
    past = False
    for crease in creases:
        past |= crease != 0 and _height(solid, crease, centre) * _height(solid, crease, point) < 0.0
    return past


@kernel
def _note_crease(solid: Occupancy, centre: Vec, disc: int, creases: Ints) -> None:
    if abs(_height(solid, disc, centre)) > SEED_OFFSET:
        for index in range(len(creases)):
            if creases[index] == 0:
                creases[index] = disc
            if abs(dot(row(solid.normals, disc), row(solid.normals, creases[index]))) > PARALLEL:
                return


@kernel
def _runs_on(solid: Occupancy, disc: int, rim: int, flood: _Flood) -> bool:
    """Whether the surface goes on past a crease, which then ends no hole: a shelf must not make two holes of a door."""
    centre, normal = row(solid.centres, disc), row(solid.normals, disc)
    for crease in flood.creases:
        for index in range(rim if crease != 0 else 0):
            point = row(solid.centres, flood.rim[index])
            height = _height(solid, crease, point)
            if abs(height) < 1.5:
                past = -height - math.copysign(PAST_CREASE, _height(solid, crease, centre))
                owner = owner_at(solid, moved(point, row(solid.normals, crease), past))
                if owner != 0 and abs(dot(row(solid.normals, owner), normal)) > PARALLEL:
                    return True
    return False


@kernel
def _is_a_hole(solid: Occupancy, disc: int, axes: tuple[Vec, Vec], squares: int, rim: int, flood: _Flood) -> bool:
    """Its rim is largely in its plane, and it lies between the two places where a crease meets the rim."""
    centre, normal, in_plane = row(solid.centres, disc), row(solid.normals, disc), 0
    for index in range(rim):
        in_plane += abs(dot(row(solid.normals, flood.rim[index]), normal)) > PARALLEL
    for crease in flood.creases:
        if crease != 0:
            way, low, high = cross(normal, row(solid.normals, crease)), math.inf, -math.inf
            for index in range(rim):
                point = row(solid.centres, flood.rim[index])
                if abs(_height(solid, crease, point)) < 1.5:
                    low, high = min(low, dot(point, way)), max(high, dot(point, way))
            for index in range(squares):
                point = _place(centre, axes, flood.squares[index, 0], flood.squares[index, 1])
                if abs(_height(solid, crease, point)) < 1.0 and not low < dot(point, way) < high:
                    return False
    return in_plane >= RIM_IN_PLANE * rim


@kernel
def _fill(solid: Occupancy, disc: int, axes: tuple[Vec, Vec], squares: int, rim: int, flood: _Flood) -> None:
    """With discs whose height and colour are blended from the rim's."""
    centre, normal = row(solid.centres, disc), row(solid.normals, disc)
    for index in range(squares):
        point = _place(centre, axes, flood.squares[index, 0], flood.squares[index, 1])
        total, rise, colour = 1e-9, 0.0, scaled(row(solid.colours, disc), 1e-9)
        for each in range(rim):
            other = flood.rim[each]
            spoke, cosine = sub(row(solid.centres, other), point), dot(row(solid.normals, other), normal)
            if abs(cosine) > PARALLEL:
                weight = 1 / (1 + dot(spoke, spoke))
                total, rise = total + weight, rise + weight * dot(spoke, normal)
                colour = moved(colour, row(solid.colours, other), weight)
        add_disc(solid, moved(point, normal, rise / total), normal, scaled(colour, 1 / total), solid.spreads[disc])

"""The surface that can be seen from a set of places, as patches, and which of them are in sight from a point."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import dot, row, sub
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Ints, Vec

SIGHT = 30.0
"""Metres: what is further off does not count as seen."""

STEEPEST = math.sin(math.radians(55))
"""Nor does what is more steeply above or below."""

MOST_IN_SIGHT = 3072

_LEAST_RAYS, _RAYS_PER_PATCH, _RAYS_AT_ONCE = 20_000, 8, 1 << 18
_GROWTHS, _SHOOTS = 10, 4
_YARD = 0.2
"""In reaches of sight: ground within about this of a wall belongs to it."""
_STRIPS = 8
"""Patches are sorted along x within strips, of which this many make up the reach of sight."""


class Patches(NamedTuple):
    points: Floats
    normals: Floats
    areas: Floats
    """Square metres. Some are 0, so that the sum over many is true."""
    worths: Floats
    """For choosing where to look: small things count for more than their area, and ground for less."""
    keys: Floats
    """They rise, with the strip in the whole part and the way along it in the fraction."""
    corner: Vec
    width: float
    sight: float


class Sights(NamedTuple):
    """From eye i, `patches[firsts[i]:firsts[i + 1]]` are in sight."""

    firsts: Ints
    patches: NDArray[np.int32]


def find_patches(world: World, eyes: Floats, shares: Floats, size: float, sight: float) -> Patches:
    """One for each cube of that `size`, and way of facing, that the `eyes` see. `shares` are their floor areas."""
    chance, corner = np.random.default_rng(0), eyes.min(axis=0) - 1.0137 * sight
    total = max(_LEAST_RAYS, _RAYS_PER_PATCH * shares.sum() / size**2)
    owners = np.repeat(np.arange(len(eyes)), np.ceil(total * shares / shares.sum()).astype(int) + 2)
    found = []
    for batch in np.array_split(owners, 1 + len(owners) // _RAYS_AT_ONCE):
        rise, yaw = STEEPEST * chance.uniform(-1, 1, len(batch)) ** 3, chance.uniform(0, 2 * math.pi, len(batch))
        rise = np.where(np.arange(len(batch)) % 3, np.cbrt(rise / STEEPEST) * STEEPEST, rise)  # A third reach far.
        ways = np.c_[np.sqrt(1 - rise**2)[:, None] * np.c_[np.cos(yaw), np.sin(yaw)], rise]
        found.append(_met(world, eyes[batch], ways, sight, corner, size))
    hits = _one_each(np.vstack(found), corner, size)
    points, normals, _ = np.hsplit(_grown(world, hits, sight, corner, size, chance), 3)
    areas = _areas(world, points, normals, corner, size)
    worths = (0.7 * areas / size**2 + 0.3) * _interests(points, normals, corner, _YARD * sight)
    width = float(np.ptp(eyes[:, 0]) + 3 * sight)
    keys = (points[:, 1] - corner[1]) // (sight / _STRIPS) + (points[:, 0] - corner[0]) / width
    order, lifted = np.argsort(keys), points + 0.002 * size * normals
    return Patches(
        lifted[order], normals[order], areas[order], worths[order], keys[order], tuple(corner.tolist()), width, sight
    )


def sights_from(solids: Solids, patches: Patches, eyes: Floats) -> Sights:
    counts, lists = np.zeros(len(eyes), np.int64), [np.empty(0, np.int32)]
    rows = np.empty((min(len(eyes), 1024), MOST_IN_SIGHT), np.int32)
    for head in range(0, len(eyes), 1024):
        some = counts[head : head + 1024]
        in_chunks(_look, len(some), solids, patches, eyes[head : head + 1024], rows, some, chunk=8)
        lists += [np.concatenate([rows[index, :count] for index, count in enumerate(some.tolist())])]
    return Sights(np.r_[0, np.cumsum(counts)], np.concatenate(lists))


def _interests(points: Floats, normals: Floats, corner: Floats, yard: float) -> Floats:
    """Ground counts for less than walls, and for little if it is neither beside nor under anything."""
    is_ground = normals[:, 2] > 0.6
    plots = (np.floor((points[:, :2] - corner[:2]) / yard) @ (1 << 24, 1)).astype(np.int64)
    round_about = np.add.outer((1 << 24) * np.arange(-1, 2), np.arange(-1, 2)).ravel()
    is_bare = ~np.isin(plots, np.unique(plots[~is_ground])[:, None] + round_about)
    return np.where(is_ground, np.where(is_bare, 0.1, 0.7), 1.0)


def _facings(normals: Floats) -> Ints:
    """Twice the main axis, and one more if it points along it."""
    axes = abs(normals * (1.0, 1.001, 1.002)).argmax(axis=1)
    return 2 * axes + (normals[np.arange(len(axes)), axes] > 0)


def _met(world: World, eyes: Floats, ways: Floats, sight: float, corner: Floats, size: float) -> Floats:
    """A row for each patch that the rays meet: its point, its normal, and an eye that sees it."""
    distances, normals, _ = world.first_hit(eyes, ways)
    met = np.flatnonzero((distances < sight) & (abs(ways[:, 2]) < STEEPEST))
    return _one_each(np.c_[eyes[met] + distances[met, None] * ways[met], normals[met], eyes[met]], corner, size)


def _grown(
    world: World, hits: Floats, sight: float, corner: Floats, size: float, chance: np.random.Generator
) -> Floats:
    """Few rays find what is seen at a slant or through a gap, so more are aimed beside each new find."""
    found, known = [hits], _keys(hits, corner, size)
    for _ in range(_GROWTHS):
        if not len(hits):
            break
        aimed = []
        for some in np.array_split(hits, 1 + _SHOOTS * len(hits) // _RAYS_AT_ONCE):
            points, normals, eyes = np.hsplit(some.repeat(_SHOOTS, axis=0), 3)
            ways = points + 1.5 * size * np.cross(normals, chance.normal(size=points.shape)) - eyes
            aimed.append(_met(world, eyes, ways / np.linalg.norm(ways, axis=1, keepdims=True), sight, corner, size))
        hits = _one_each(np.vstack(aimed), corner, size)
        keys = _keys(hits, corner, size)
        new = known[np.searchsorted(known, keys).clip(max=len(known) - 1)] != keys
        hits, known = hits[new], np.sort(np.r_[known, keys[new]], kind="stable")
        found.append(hits)
    return np.vstack(found)


def _keys(hits: Floats, corner: Floats, size: float) -> Ints:
    cubes = np.floor((hits[:, :3] - corner) / size).astype(np.int64) & 0xFFFFF
    return (cubes[:, 0] << 43) + (cubes[:, 1] << 23) + (cubes[:, 2] << 3) + _facings(hits[:, 3:6])


def _one_each(hits: Floats, corner: Floats, size: float) -> Floats:
    """In the order of their keys."""
    keys = _keys(hits, corner, size)
    order = np.argsort(keys, kind="stable")
    firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.diff(firsts, append=len(order))
    return hits[order[firsts + (keys[order[firsts]] % 1009 * counts) // 1009]]


def _areas(world: World, points: Floats, normals: Floats, corner: Floats, size: float) -> Floats:
    """A patch stands for its cube's whole section if the line through the middle meets it, and else for nothing."""
    facings = _facings(normals)
    outs = np.eye(3)[facings // 2] * np.where(facings % 2, 1.0, -1.0)[:, None]
    middles = corner + size * ((points - corner) // size + 0.5)
    distances, met, _ = world.first_hit(middles + size / 2 * outs, -outs)
    return np.where((distances < size) & (_facings(met) == facings), size**2 / (met * outs).sum(axis=1).clip(0.5), 0.0)


@kernel(nogil=True)
def _look(first: int, stop: int, solids: Solids, patches: Patches, eyes: Floats, rows: Ints, counts: Ints) -> None:
    lines, waiting = on_stack(PACKET_FLOATS, np.float64), on_stack(PACKET, np.int64)
    strip_width = patches.sight / _STRIPS
    for index in range(first, stop):
        eye, lanes, count = row(eyes, index), 0, 0
        x, y, _ = sub(eye, patches.corner)
        for step in range(2 * _STRIPS + 1):
            strip = math.floor(y / strip_width) + (step + 1) // 2 * (1 - 2 * (step & 1))  # The nearest first.
            patch = _first_from(patches.keys, strip + max(x - patches.sight, 0.0) / patches.width)
            end = strip + min((x + patches.sight) / patches.width, 1.0)
            while patch < len(patches.keys) and patches.keys[patch] < end:
                span = sub(row(patches.points, patch), eye)
                squared = dot(span, span)
                in_reach = squared < patches.sight**2 and span[2] * span[2] < STEEPEST * STEEPEST * squared
                if in_reach and dot(span, row(patches.normals, patch)) < 0.0:
                    set_line(lines, lanes, eye, row(patches.points, patch))
                    waiting[lanes], lanes = patch, lanes + 1
                    if lanes == PACKET:
                        count, lanes = _keep(solids, lines, waiting, lanes, rows[index], count), 0
                patch += 1
        counts[index] = _keep(solids, lines, waiting, lanes, rows[index], count)


@kernel
def _keep(solids: Solids, lines: Floats, waiting: Ints, lanes: int, kept: Ints, count: int) -> int:
    hidden = blocked_lines(solids, lines, lanes)
    for lane in range(lanes):
        if not (hidden >> lane) & 1 and count < len(kept):
            kept[count], count = waiting[lane], count + 1
    return count


@kernel
def _first_from(keys: Floats, key: float) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low

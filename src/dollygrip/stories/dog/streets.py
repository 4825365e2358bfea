"""The street map, drawn anew for each seed, and what stands on it."""

import itertools
import math
import random
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.scene import Material, Mesh
from dollygrip.stories import scenery
from dollygrip.stories.ground import Ground, Obstacle, Point, between, cylinder
from dollygrip.stories.scenery import grown, slab, turned
from dollygrip.stories.sets import Set, set_of

COLUMNS, ROWS, BLOCK = 5, 4, 9.0
"""Junctions across and up the map, and the usual metres between them."""

HALF_STREET, VERGE = 0.95, 2.5
CLOSED_STREETS, BARRIERS, BEDS = 4, 6, 8

HEADROOM, BARRIER_TOP = 0.78, 0.89
"""A barrier's plank is above the rabbit's ears, and level with the dog's head."""

FLOWER_HEIGHT = 0.3

CELL, MARGIN = 0.25, 0.55

LAWN = Material("lawn", (0.17, 0.42, 0.07), scenery.GRASS.texture)
STREET = Material("street", (0.62, 0.48, 0.30), scenery.blocks(6, 6, staggered=True, joint=0.86, variety=0.1))
SOIL = Material("soil", (0.05, 0.22, 0.04))
RED, WHITE = Material("red", (0.85, 0.06, 0.04)), Material("white", (0.9, 0.9, 0.86))
PETALS = tuple(
    Material("petals", each) for each in ((0.95, 0.12, 0.2), (0.98, 0.72, 0.04), (0.5, 0.2, 0.9), (0.95, 0.9, 0.9))
)


class Streets(NamedTuple):
    ways: dict[Point, list[Point]]
    """For each junction, those at the other ends of its streets."""
    ground: Ground
    """With the obstacles that stop the dog."""
    set: Set


def street_map(chance: random.Random) -> Streets:
    xs, ys = ([BLOCK * (i - (n - 1) / 2 + chance.uniform(-0.13, 0.13)) for i in range(n)] for n in (COLUMNS, ROWS))
    ways, area = _ways(xs, ys, chance), grown((xs[0], ys[0], xs[-1], ys[-1]), VERGE)
    streets = [(start, end) for start in ways for end in ways[start] if start < end]
    meshes, blocks, obstacles = _paving(streets), [], []
    for start, end in chance.sample(streets, BARRIERS):
        x, y = between(start, end, chance.uniform(0.4, 0.6))
        dx, dy = (HALF_STREET, 0.0) if start[0] == end[0] else (0.0, HALF_STREET)
        obstacles.append(Obstacle((x - dx, y - dy, x + dx, y + dy), 0.1))
        blocks += _barrier((x - dx, y - dy), (x + dx, y + dy))
    meshes += blocks
    lawns = list(itertools.product(itertools.pairwise(xs), itertools.pairwise(ys)))
    for index, (across, up) in enumerate(chance.sample(lawns, BEDS)):
        x, y, radius = sum(across) / 2, sum(up) / 2, chance.uniform(0.9, 1.4)
        # A bed leaves room for the dog to pass between it and a barrier.
        radius = min(radius, *(each.gaps(x, y) - 2 * MARGIN - CELL for each in obstacles))
        obstacles.append(cylinder(x, y, radius))
        blocks.append(slab("bed", grown((x, y, x, y), radius), 0, FLOWER_HEIGHT, SOIL))
        meshes += _flower_bed(x, y, radius, chance) if index % 4 else _pond(x, y, radius)
    return Streets(ways, Ground(area, obstacles, CELL, MARGIN), set_of(area, meshes, blocks, chance, village=True))


def _ways(xs: list[float], ys: list[float], chance: random.Random) -> dict[Point, list[Point]]:
    """A grid with some streets closed, but never so as to leave a dead end."""
    ways: dict[Point, list[Point]] = {junction: [] for junction in itertools.product(xs, ys)}
    streets = [((a, y), (b, y)) for a, b in itertools.pairwise(xs) for y in ys]
    streets += [((x, a), (x, b)) for a, b in itertools.pairwise(ys) for x in xs]
    for start, end in streets:
        ways[start].append(end)
        ways[end].append(start)
    for _ in range(CLOSED_STREETS):
        inner = [ends for ends in streets if ends[1] in ways[ends[0]] and sum(len(ways[each]) for each in ends) > 6]
        if inner:
            start, end = chance.choice(inner)
            ways[start].remove(end)
            ways[end].remove(start)
    return ways


def _paving(streets: list[tuple[Point, Point]]) -> list[Mesh]:
    meshes = [slab("lawn", (-170, -170, 170, 170), -0.4, -0.012, LAWN)]
    for area in [(*start, *end) for start, end in streets]:
        meshes += [slab("street", grown(area, HALF_STREET), -0.1, 0, STREET)]
        meshes += [slab("kerb", grown(area, HALF_STREET + 0.1), -0.1, -0.006, scenery.STONE)]
    return meshes


def _barrier(start: Point, end: Point) -> list[Mesh]:
    stripes = [between(start, end, share) for share in np.linspace(-0.04, 1.04, 8)]
    meshes = [
        turned("barrier", (*foot, 0), [(0.1, 0), (0.035, 0.06), (0.035, 1.0), (0, 1.03)], WHITE, 8)
        for foot in (start, end)
    ]
    for index, (a, b) in enumerate(itertools.pairwise(stripes)):
        dx, dy = (0.0, 0.02) if a[1] == b[1] else (0.02, 0.0)
        plank = a[0] - dx, a[1] - dy, b[0] + dx, b[1] + dy
        meshes.append(slab("barrier", plank, HEADROOM, BARRIER_TOP, WHITE if index % 2 else RED))
    return meshes


def _rim(name: str, x: float, y: float, radius: float, filling: Material) -> list[Mesh]:
    rim = [(radius, -0.02), (radius, 0.1), (radius - 0.14, 0.1), (radius - 0.14, 0)]
    return [
        turned(name, (x, y, 0), rim, scenery.STONE, 24),
        turned(name, (x, y, 0), [(radius - 0.1, 0.05), (0, 0.05)], filling),
    ]


def _pond(x: float, y: float, radius: float) -> list[Mesh]:
    return _rim("pond", x, y, radius, scenery.WATER)


def _flower_bed(x: float, y: float, radius: float, chance: random.Random) -> list[Mesh]:
    meshes, colours = _rim("flower bed", x, y, radius, SOIL), chance.sample(PETALS, 2)
    count = int(26 * radius**2)
    for index in range(count):  # Like the seeds of a sunflower, which spreads them evenly.
        out, turn = (radius - 0.25) * math.sqrt(index / count), 2.4 * index
        base = x + out * math.cos(turn), y + out * math.sin(turn), chance.uniform(0.05, 0.14)
        meshes.append(
            turned("flower bed", base, [(0, 0), (0.075, 0.08), (0.05, 0.14), (0, 0.15)], chance.choice(colours), 6)
        )
    return meshes

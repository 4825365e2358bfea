"""Materials and props for levels that are built in code."""

import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from dollygrip.geometry.primitives import box, lathed
from dollygrip.geometry.scene import Material, Mesh
from dollygrip.model.arrays import Floats, Vec
from dollygrip.render.textures import Pixels, greys, mottle

type Rectangle = tuple[float, float, float, float]
"""West, south, east and north."""

SIDE = 256
"""Texels across a texture, which spans 2 m."""


def blocks(across: int, down: int, *, staggered: bool, joint: float = 0.78, variety: float = 0.09) -> Pixels:
    """Bricks or paving, so many to 2 m, each of its own shade."""
    y, x = np.indices((SIDE, SIDE)) * np.array([down, across])[:, None, None] / SIDE
    x = x + staggered * 0.5 * (y.astype(int) % 2)
    shades = 1 - variety * np.random.default_rng(across).random((down, across))[y.astype(int), x.astype(int) % across]
    joints = (x % 1 < 2 * across / SIDE) | (y % 1 < 2 * down / SIDE)
    return greys(np.where(joints, joint, shades))


_MOTTLED, _BRICKS = greys(0.96 + 0.014 * mottle(SIDE, 0.25, seed=1)), blocks(4, 8, staggered=True, joint=0.84)

GRASS = Material("grass", (0.20, 0.46, 0.09), greys(0.92 + 0.03 * mottle(SIDE, 0.3, seed=2)))
PAVING = Material("paving", (0.54, 0.42, 0.29), blocks(2, 2, staggered=True, variety=0.07))
TILES = Material("tiles", (0.10, 0.46, 0.52), blocks(2, 2, staggered=False, joint=0.7, variety=0.16))
BRICK = Material("brick", (0.40, 0.33, 0.66), _BRICKS)
ROOF = Material("roof", (0.58, 0.14, 0.07), blocks(6, 6, staggered=True))
STONE = Material("stone", (0.76, 0.70, 0.60))
WOOD = Material("wood", (0.36, 0.17, 0.07))
LEAVES = Material("leaves", (0.09, 0.36, 0.07))
BLOSSOM = Material("blossom", (0.92, 0.36, 0.48))
WATER = Material("water", (0.06, 0.50, 0.80))
PANE = Material("pane", (0.05, 0.16, 0.30))


def plaster(colour: Vec) -> Material:
    return Material("plaster", colour, _MOTTLED)


def slab(name: str, area: Rectangle, bottom: float, top: float, material: Material) -> Mesh:
    return Mesh(name, *box((*area[:2], bottom), (*area[2:], top)), material)


def grown(area: Rectangle, margin: float) -> Rectangle:
    return area[0] - margin, area[1] - margin, area[2] + margin, area[3] + margin


def turned(name: str, base: Vec, outline: Iterable[tuple[float, float]], material: Material, sides: int = 20) -> Mesh:
    """An upright shape turned on a lathe. Its `outline` is radii and heights."""
    vertices, faces = lathed(list(outline), sides)
    return Mesh(name, vertices + base, faces, material)


def column(x: float, y: float, height: float, radius: float) -> list[Mesh]:
    shaft = [(1.2 * radius, 0.2), (radius, 0.35), (0.88 * radius, height - 0.4), (1.2 * radius, height - 0.2)]
    ends = (slab("column", grown((x, y, x, y), 1.25 * radius), z, z + 0.2, STONE) for z in (0.0, height - 0.2))
    return [turned("column", (x, y, 0), shaft, STONE, 28), *ends]


def tree(x: float, y: float, height: float, crown: Material = LEAVES) -> list[Mesh]:
    outline = height * np.array([(0, 0.42), (0.2, 0.46), (0.31, 0.62), (0.28, 0.8), (0.15, 0.95), (0, 1)])
    trunk = height * np.array([(0.045, 0), (0.03, 0.5)])
    return [turned("tree", (x, y, 0), trunk, WOOD, 8), turned("tree", (x, y, 0), outline, crown, 9)]


def hill(x: float, y: float, radius: float, height: float, material: Material = GRASS) -> Mesh:
    outline = np.array([(1, -0.01), (0.7, 0.45), (0.4, 0.85), (0.15, 0.98), (0, 1)]) * (radius, height)
    return turned("hill", (x, y, 0), outline, material, 11)


def hipped_roof(name: str, area: Rectangle, eaves: float) -> Mesh:
    west, south, east, north = area
    inset = min(east - west, north - south) / 2 - 0.05
    rings: list[Floats] = []
    for (x0, y0, x1, y1), z in ((area, eaves), (grown(area, -inset), eaves + 0.62 * inset)):
        rings.append(np.array([(x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)]))
    return Mesh(name, np.vstack(rings), np.vstack([lathed([(1, 0), (1, 1)], 4)[1], [(4, 5, 6), (4, 6, 7)]]), ROOF)


def house(name: str, area: Rectangle, height: float, walls: Material) -> list[Mesh]:
    """A closed building with a plinth, rows of windows and a roof."""
    west, south, east, north = area
    parts = [
        slab(name, area, 0, height, walls),
        slab(name, grown(area, 0.04), 0, 0.45, STONE),
        slab(name, grown(area, 0.25), height, height + 0.16, STONE),
        hipped_roof(name, grown(area, 0.35), height + 0.16),
    ]
    xs, ys = (np.linspace(a, b, 2 * max(int((b - a) / 2.2), 1) + 1)[1::2] for a, b in ((west, east), (south, north)))
    for z, (half, proud, material) in itertools.product(
        np.arange(1.75, height - 0.9, 2.5), ((0.5, 0.03, STONE), (0.4, 0.045, PANE))
    ):
        spans = [(x - half, y - proud, x + half, y + proud) for x in xs for y in (south, north)]
        spans += [(x - proud, y - half, x + proud, y + half) for y in ys for x in (west, east)]
        parts += [slab(name, span, z - half - 0.15, z + half + 0.15, material) for span in spans]
    return parts


def wall(
    name: str, area: Rectangle, height: float, material: Material, openings: Sequence[tuple[float, ...]] = ()
) -> list[Mesh]:
    """A wall with framed `openings`, in order along it: each has a start, an end, a bottom and a top."""
    along = 0 if area[2] - area[0] > area[3] - area[1] else 1

    def piece(start: float, end: float, bottom: float, top: float, finish: Material, proud: float = 0.0) -> Mesh:
        west, south, east, north = grown(area, proud)
        return slab(name, (west, start, east, end) if along else (start, south, end, north), bottom, top, finish)

    parts, reached, frame, lip = [], area[along], 0.16, 0.02
    for start, end, bottom, top in openings:
        parts += [piece(reached, start, 0, height, material), piece(start, end, top, height, material)]
        parts += [piece(a, a + frame + lip, bottom, top - lip, STONE, 0.05) for a in (start - frame, end - lip)]
        parts.append(piece(start - frame, end + frame, top - lip, top + frame, STONE, 0.05))
        if bottom:
            parts.append(piece(start, end, 0, bottom - frame, material))
            parts.append(piece(start - frame, end + frame, bottom - frame, bottom, STONE, 0.05))
        reached = end
    return [*parts, piece(reached, area[along + 2], 0, height, material)]

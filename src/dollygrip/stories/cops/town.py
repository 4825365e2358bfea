"""The town: a bank, a hideout, five more buildings and two parks, with hills all round."""

import functools
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.scene import Material, Mesh
from dollygrip.model.arrays import Vec
from dollygrip.render.textures import Pixels
from dollygrip.stories import scenery
from dollygrip.stories.ground import Ground, Obstacle, Point, cylinder
from dollygrip.stories.scenery import BLOSSOM, LEAVES, STONE, Rectangle, grown, house, plaster, slab, tree, turned
from dollygrip.stories.sets import Set, set_of

AREA: Rectangle = (-29.0, -26.0, 29.0, 26.0)

BANK: Rectangle = (-22.0, 11.5, -12.0, 19.0)
HIDEOUT: Rectangle = (12.0, -17.5, 21.0, -11.0)
BANK_HEIGHT, HIDEOUT_HEIGHT, TRIM = 5.4, 4.0, 0.13
"""Windows, doors and signs stand out from a wall by less than the last."""

HOUSES = (
    ((-4.5, 11.0, 4.5, 19.0), 6.0, (0.92, 0.62, 0.12)),
    ((12.0, 11.0, 21.0, 18.0), 3.8, (0.26, 0.68, 0.50)),
    ((-21.0, -4.0, -12.0, 3.5), 5.6, (0.90, 0.38, 0.34)),
    ((12.5, -3.5, 21.5, 4.0), 5.8, (0.16, 0.45, 0.80)),
    ((-4.5, -18.5, 4.5, -11.0), 3.8, (0.92, 0.78, 0.56)),
)
"""The plan, height and colour of each."""

PARKS: tuple[Rectangle, ...] = ((-6.0, -5.0, 6.0, 5.0), (-22.5, -19.5, -11.0, -10.0))
TREES = ((-4.6, 3.6, BLOSSOM), (4.6, -3.6, LEAVES), (-20.5, -12.0, LEAVES), (-13.5, -17.5, BLOSSOM))
FOUNTAIN, POND = (0.0, 0.0, 1.5), (-17.5, -15.5, 1.7)

DOORS: dict[str, Point] = {"bank": (-17.0, BANK[1] - 0.3), "hideout": (16.5, HIDEOUT[1] - 0.3)}
"""Each is on its building's south side."""

CELL, MARGIN = 1.0, 0.75

ROAD = Material("road", (0.33, 0.30, 0.29), scenery.blocks(5, 5, staggered=True, joint=0.85, variety=0.12))
IRON, LAMP = Material("iron", (0.02, 0.05, 0.05)), Material("lamp", (1.0, 0.9, 0.5))


class Town(NamedTuple):
    set: Set
    ground: Ground
    sight: Ground
    """Only the buildings are obstacles in this one."""


@functools.cache
def town() -> Town:
    """It is the same for every seed."""
    plans = [BANK, HIDEOUT, *(plan for plan, _, _ in HOUSES)]
    lamps = [(plan[0] - 0.5, plan[1] - 0.5) for plan in plans]
    obstacles = [Obstacle(plan, 0.1) for plan in plans] + [cylinder(*FOUNTAIN), cylinder(*POND)]
    obstacles += [cylinder(x, y, 0.2) for x, y, _ in TREES]
    obstacles += [Obstacle((x, y, x + 0.5, y + 0.5), 0.12) for x, y in lamps]
    obstacles += [Obstacle((BANK[0] + 0.6, BANK[1], BANK[2] - 0.6, BANK[1]), 0.6)]  # Its columns.
    props = [*_parks(), *(part for lamp in lamps for part in _lamp(*lamp))]
    meshes = [*_land(), *props, *_bank(), *_hideout()]
    meshes += [slab("pavement", grown(plan, 1.5), -0.1, 0.0, scenery.PAVING) for plan in plans]
    for number, (plan, height, colour) in enumerate(HOUSES, 1):
        meshes += house(f"house {number}", plan, height, plaster(colour))
    blocks = [mesh for mesh in props if mesh.name != "park"] + _plain_buildings(meshes)
    sight = Ground(AREA, [Obstacle(plan) for plan in plans], CELL, 0.0)
    return Town(
        set_of(AREA, meshes, blocks, random.Random(5), village=False), Ground(AREA, obstacles, CELL, MARGIN), sight
    )


def _plain_buildings(meshes: list[Mesh]) -> list[Mesh]:
    """For each building, its roof, its walls, and a box round its trim that stops the camera but not the view."""
    portico = slab("bank", (BANK[0] + 0.2, BANK[1] - 0.63, BANK[2] - 0.2, BANK[1]), 0, 4.7, STONE)
    blocks = [replace(portico, see_through=True), *(mesh for mesh in meshes if mesh.name == "column")]
    for plan, height in [(BANK, BANK_HEIGHT), (HIDEOUT, HIDEOUT_HEIGHT), *(each[:2] for each in HOUSES)]:
        trim = replace(slab("trim", grown(plan, TRIM), 0, height, STONE), see_through=True)
        blocks += [
            slab("walls", plan, 0, height, STONE),
            trim,
            slab("eaves", grown(plan, 0.25), height, height + 0.16, STONE),
        ]
    return blocks + [mesh for mesh in meshes if mesh.material is scenery.ROOF]


def _land() -> list[Mesh]:
    return [slab("meadow", (-170, -170, 170, 170), -0.4, -0.05, scenery.GRASS), slab("road", AREA, -0.3, -0.02, ROAD)]


def _parks() -> list[Mesh]:
    meshes = [slab("park", area, -0.1, 0.0, scenery.GRASS) for area in PARKS]
    meshes += [slab("park", grown(area, 0.25), -0.1, -0.008, STONE) for area in PARKS]
    for name, (x, y, radius), rim in (("fountain", FOUNTAIN, 0.45), ("pond", POND, 0.12)):
        basin = [(radius, 0), (radius, rim), (radius - 0.22, rim), (radius - 0.22, 0)]
        water = [(radius - 0.2, 0.7 * rim), (0, 0.7 * rim)]
        meshes += [turned(name, (x, y, 0), basin, STONE), turned(name, (x, y, 0), water, scenery.WATER)]
    spout = [(0.25, 0.3), (0.1, 0.8), (0.55, 1.0), (0.08, 1.0), (0.06, 1.3), (0.14, 1.42), (0, 1.6)]
    meshes.append(turned("fountain", (*FOUNTAIN[:2], 0), spout, STONE))
    for x, y, leaves in TREES:
        _, crown = tree(x, y, 7.0, leaves)
        meshes += [crown, turned("tree", (x, y, 0), [(0.17, 0), (0.12, 0.4), (0.09, 3.5)], scenery.WOOD, 8)]
    return meshes


def _bank() -> list[Mesh]:
    west, south, east, _ = BANK
    meshes = house("bank", BANK, BANK_HEIGHT, plaster((0.80, 0.76, 0.68)))
    meshes.append(slab("bank", (west + 0.2, south - 0.6, east - 0.2, south), 3.4, 4.7, STONE))
    for x in (west + 0.7, west + 3.1, east - 3.1, east - 0.7):
        meshes += scenery.column(x, south - 0.25, 3.4, 0.26)
    return [*meshes, *_door("bank", (0.02, 0.09, 0.3), 4.05, 0.62)]


def _hideout() -> list[Mesh]:
    return [
        *house("hideout", HIDEOUT, HIDEOUT_HEIGHT, scenery.BRICK),
        *_door("hideout", (0.35, 0.02, 0.03), 3.25, 0.12),
    ]


def _door(name: str, colour: Vec, sign_z: float, sign_proud: float) -> list[Mesh]:
    """With a signboard above it."""
    x, y = DOORS[name][0], DOORS[name][1] + 0.3
    corners = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)])
    board = np.column_stack([x + 2.0 * corners[:, 0], np.full(4, y - sign_proud), sign_z + 0.5 * corners[:, 1]])
    paint = Material("sign", (1.0, 1.0, 1.0), functools.partial(_sign, name.upper(), colour))
    return [
        slab(name, (x - 1.7, y - 0.07, x + 1.7, y), 0, 2.7, STONE),
        *(slab(name, (x + a, y - 0.1, x + a + 1.17, y), 0, 2.45, Material("door", colour)) for a in (-1.2, 0.03)),
        Mesh(name, board, np.array([(0, 2, 1), (0, 3, 2)]), paint, uvs=(corners * (1, -1) + 1) / 2),
    ]


def _sign(word: str, colour: Vec) -> Pixels:
    from PIL import Image, ImageDraw

    from dollygrip.render.lettering import font

    board = Image.new("RGB", (512, 128), tuple(round(255 * part**0.45) for part in colour))
    ImageDraw.Draw(board).text((256, 64), word, (255, 215, 90), font(96), "mm", stroke_width=2)
    return np.array(board)


def _lamp(x: float, y: float) -> list[Mesh]:
    post = [(0.12, 0), (0.1, 0.6), (0.05, 0.75), (0.04, 3.0), (0.12, 3.1)]
    globe = [(0.1, 3.1), (0.21, 3.3), (0.16, 3.5), (0, 3.58)]
    return [turned("lamp", (x, y, 0), post, IRON, 8), turned("lamp", (x, y, 0), globe, LAMP, 10)]

"""A story's level, as it is drawn and as the camera knows it."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.scene import Material, Mesh, Scene
from dollygrip.stories import scenery
from dollygrip.stories.scenery import Rectangle, grown, slab

CAMERA_ROOM, FENCE_HEIGHT = 8.0, 30.0
"""Metres: how far outside the characters' area the camera may go, and the height of the unseen fence that holds it."""

HEDGE_HEIGHT = 0.3
WALLS = tuple(map(scenery.plaster, ((0.92, 0.62, 0.12), (0.16, 0.45, 0.8), (0.9, 0.38, 0.34), (0.92, 0.78, 0.56))))


class Set(NamedTuple):
    scene: Scene
    """What is drawn."""
    blocks: Scene
    """What is baked. As in most games it is plainer, and holds all that the camera could touch. It bakes far sooner."""


def set_of(
    area: Rectangle, drawn: Sequence[Mesh], blocks: Sequence[Mesh], chance: random.Random, *, village: bool
) -> Set:
    """Puts a hedge round the `area`, and beyond the camera's reach, trees, hills and perhaps a `village`."""
    hedge = [slab("hedge", grown(side, 0.3), -0.1, HEDGE_HEIGHT, scenery.LEAVES) for side in _sides(grown(area, 0.3))]
    lot = grown(area, CAMERA_ROOM)
    fence = [
        replace(slab("fence", grown(side, 0.1), -1, FENCE_HEIGHT, Material()), see_through=True) for side in _sides(lot)
    ]
    floor = slab("ground", lot, -1, 0, Material())
    return Set(Scene([*drawn, *hedge, *_backdrop(lot, chance, village)]), Scene([*blocks, *hedge, *fence, floor]))


def _sides(area: Rectangle) -> list[Rectangle]:
    west, south, east, north = area
    return [
        (west, south, east, south),
        (west, north, east, north),
        (west, south, west, north),
        (east, south, east, north),
    ]


def _backdrop(lot: Rectangle, chance: random.Random, village: bool) -> list[Mesh]:
    meshes, ring = [], np.abs(grown(lot, 3.0)).reshape(2, 2).max(axis=0)
    for index, angle in enumerate(np.linspace(0, math.tau, 42, endpoint=False)):
        way = np.array([math.cos(angle), math.sin(angle)])
        x, y = way / max(abs(way / ring)) * chance.uniform(1.0, 1.15)
        if village and index % 3 == 0:
            meshes += scenery.house("house", grown((x, y, x, y), 2.3), chance.choice((3.2, 5.4)), chance.choice(WALLS))
        else:
            meshes += scenery.tree(x, y, chance.uniform(4.5, 8), scenery.LEAVES if index % 4 else scenery.BLOSSOM)
        if index % 2:
            x, y = way * chance.uniform(105, 130)
            meshes.append(scenery.hill(x, y, chance.uniform(28, 40), chance.uniform(8, 22)))
    return meshes

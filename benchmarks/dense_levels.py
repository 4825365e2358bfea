"""Generated levels of three kinds, each of about as many triangles as are asked for."""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np
from city import Building, placed
from scipy import ndimage

import dollygrip as dg
from dollygrip.geometry.primitives import box, lathed
from dollygrip.geometry.scene import joined

TRIANGLES = 5_000_000


class Level(NamedTuple):
    scene: dg.Scene
    places: np.ndarray
    """Spots of floor, all over the level, between which a camera can go at eye height."""


def scan(triangles=TRIANGLES, seed=0):
    """One of the city's buildings and its yard, as photogrammetry gives them: even triangles, with 3 mm of noise."""
    random = np.random.default_rng(seed)
    building = Building(random, Counter())
    boxes = np.array([*building.boxes, *building.panes])
    sizes = boxes[:, 1] - boxes[:, 0]
    spacing = np.sqrt(2 * (2 * (sizes * np.roll(sizes, 1, axis=1)).sum() + 50 * 40) / triangles)
    sheets = [_sheet((-25, -20, 0), (50, 0, 0), (0, 40, 0), spacing)]
    for (low, _), size in zip(boxes, sizes, strict=True):
        for axis, side in itertools.product(range(3), range(2)):
            out, across, up = np.roll(np.diag(size), axis, axis=0)
            sheets.append(_sheet(low + side * out, across, up, spacing))
    meshes = [dg.Mesh("", vertices + random.normal(0, 0.003, vertices.shape), faces) for vertices, faces in sheets]
    return Level(dg.Scene([_as_one("scan", meshes)]), np.array(building.rooms))


def terrain(triangles=TRIANGLES, seed=0):
    """1 km square of hills 80 m high, rough at every scale down to that of its triangles."""
    random, count = np.random.default_rng(seed), round(np.sqrt(triangles / 2))
    vertices, faces = _sheet((0, 0, 0), (1000, 0, 0), (0, 1000, 0), 1000 / count)
    rows = round(np.sqrt(len(vertices)))
    for cells in 4 << np.arange(int(np.log2(rows / 4)) + 1):
        vertices[:, 2] += ndimage.zoom(random.normal(0, 60 / cells, (cells, cells)), rows / cells, order=3).ravel()
    inland = vertices[(abs(vertices[:, :2] - 500) < 450).all(axis=1)]
    return Level(dg.Scene([dg.Mesh("terrain", vertices, faces)]), random.choice(inland, 100))


def props(triangles=TRIANGLES, seed=0):
    """A hall 100 m square, with 1,600 carved urns and statues in rows, each a mesh of its own."""
    random, rings = np.random.default_rng(seed), round(np.sqrt(triangles / 1600 / 2))
    walls = [((0, 0, -0.3), (100, 100, 0)), ((0, 0, 7), (100, 100, 7.3)), ((0, -0.3, 0), (100, 0, 7))]
    walls += [((0, 100, 0), (100, 100.3, 7)), ((-0.3, 0, 0), (0, 100, 7)), ((100, 0, 0), (100.3, 100, 7))]
    meshes, shares = [_as_one("hall", [dg.Mesh("", *box(*wall)) for wall in walls])], np.linspace(0, 1, rings + 1)
    for index, spot in enumerate(itertools.product(1.25 + 2.5 * np.arange(40), 1.25 + 2.5 * np.arange(40), [0])):
        widths = np.interp(shares, np.linspace(0, 1, 9), [0.3, *random.uniform(0.1, 0.5, 7), 0])
        vertices, faces = lathed(np.column_stack([widths, shares * random.uniform(0.8, 2.6)]), rings)
        flutes = np.sin(random.integers(3, 10) * np.arctan2(vertices[:, 1], vertices[:, 0]) + 9 * vertices[:, 2])
        vertices[:, :2] *= 1 + 0.15 * flutes[:, None]
        meshes.append(dg.Mesh(f"prop {index}", placed(vertices, random.uniform(0, 2 * np.pi), spot), faces))
    return Level(dg.Scene(meshes), np.column_stack([2.5 * random.integers(1, 40, (100, 2)), np.zeros(100)]))


def _sheet(corner, across, up, spacing):
    """A rectangle, cut into triangles."""
    columns, rows = (max(1, round(np.linalg.norm(side) / spacing)) + 1 for side in (across, up))
    vertices = corner + np.linspace(0, 1, columns)[:, None] * across + np.linspace(0, 1, rows)[:, None, None] * up
    low = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return vertices.reshape(-1, 3), (low + np.array([0, 1, columns + 1, 0, columns + 1, columns])).reshape(-1, 3)


def _as_one(name, meshes):
    return dg.Mesh(name, *joined(meshes)[:2])

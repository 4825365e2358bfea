"""A generated city with interiors. `city()` is 1 km square; `city(blocks=2)` is 200 m square, and as dense.

Each block of 100 m has four buildings of 3 to 7 storeys, turned a little off the streets. A storey is a corridor with a
row of rooms on each side, one of which holds the stairs. Each room has a door, a window, a table and a cupboard. Three
windows in four are glazed, and one room in a hundred is locked. The streets have kerbs, lamps, trees, benches and cars.
"""

import itertools
from collections import Counter
from typing import NamedTuple

import numpy as np

import dollygrip as dg
from dollygrip.geometry.primitives import box, cylinder, lathed
from dollygrip.geometry.scene import joined

BLOCK, STREET, KERB = 100.0, 14.0, 0.12
STOREY, SLAB, WALL, CORRIDOR = 3.2, 0.25, 0.2, 2.2
DOOR, WINDOW = (1.0, 0.0, 2.1), (1.6, 0.9, 2.3)  # The width, the bottom and the top.
STEPS, TREAD, FLIGHT = 8, 0.28, 1.4
GLAZED, LOCKED = 0.75, 0.01

_CORNERS, _SIDES = box((0, 0, 0), (1, 1, 1))
_GLASS, _STONE = dg.Material("glass", (0.5, 0.7, 0.8)), dg.Material("paving", (0.3, 0.3, 0.3))


class City(NamedTuple):
    scene: dg.Scene
    rooms: np.ndarray
    """The middle of the floor of each room that can be walked to."""
    locked: np.ndarray
    """The same for those that nothing can enter."""
    crossings: np.ndarray
    """The middle of each crossing of two streets."""
    counts: dict


def city(blocks=10, seed=0):
    random, side, counts = np.random.default_rng(seed), blocks * BLOCK, Counter()
    meshes, rooms, locked = [dg.Mesh("ground", *box((0, 0, -1), (side, side, 0)), _STONE)], [], []
    for corner in BLOCK * np.array(list(itertools.product(range(blocks), range(blocks), [0]))):
        meshes.append(_street_furniture(corner, random, counts))
        for lot in itertools.product((30.0, 70.0), (30.0, 70.0), [KERB]):
            building = Building(random, counts)
            turn, name = random.integers(4) * np.pi / 2 + random.uniform(-0.12, 0.12), f"building {counts['buildings']}"
            paint = dg.Material("plaster", tuple(random.uniform(0.45, 0.75, 3)))
            for part, boxes, material in (("", building.boxes, paint), (" windows", building.panes, _GLASS)):
                vertices, faces = as_mesh(boxes)
                vertices = placed(vertices, turn, corner + lot)
                meshes.append(dg.Mesh(name + part, vertices, faces, material, see_through=material is _GLASS))
            rooms.append(placed(building.rooms, turn, corner + lot))
            locked.append(placed(building.locked, turn, corner + lot))
    counts["triangles"] = sum(len(mesh.faces) for mesh in meshes)
    crossings = BLOCK * np.array(list(itertools.product(range(1, blocks), range(1, blocks), [0]))).reshape(-1, 3)
    return City(dg.Scene(meshes), np.vstack(rooms), np.vstack(locked), crossings, dict(counts))


class Building:
    """Boxes, as pairs of corners, round the origin. The corridor runs along X, and has a street door at each end."""

    def __init__(self, random, counts):
        self._random, self._counts = random, counts
        self.boxes, self.panes, self.rooms, self.locked = [], [], [], []
        self._depth = CORRIDOR / 2 + random.uniform(5.5, 8.0)
        cuts = np.r_[0, 2 * FLIGHT + WALL, 2 * FLIGHT + WALL + np.cumsum(random.uniform(4.0, 6.5, 5))]
        self._cuts = cuts - cuts[-1] / 2
        storeys = random.integers(3, 8)
        for storey in range(storeys):
            self._storey(storey * STOREY, is_top=storey == storeys - 1)
        counts.update(buildings=1, storeys=int(storeys))

    def _storey(self, floor, is_top):
        west, east, depth, near = self._cuts[0], self._cuts[-1], self._depth, CORRIDOR / 2
        for x in (west, east):
            self._wall(1, x, -depth, depth, floor, 0.0, WINDOW if floor else DOOR, self._random.random() < GLAZED)
        for sign, (index, (left, right)) in itertools.product((1, -1), enumerate(itertools.pairwise(self._cuts))):
            if index:
                self._wall(1, left, *sorted((sign * near, sign * depth)), floor)
            if (sign, index) == (1, 0):
                self._wall(0, depth, left, right, floor, (left + right) / 2, WINDOW, glazed=True)
                if not is_top:
                    self._stairs(left + WALL / 2, floor)
            else:
                self._room(left, right, sign, floor)
        low, high, well = floor + STOREY - SLAB, floor + STOREY, (west if is_top else self._cuts[1])
        self.boxes += [((west, -depth, low), (east, near, high)), ((well, near, low), (east, depth, high))]

    def _room(self, left, right, sign, floor):
        random, middle, far = self._random, (left + right) / 2, sign * self._depth
        is_locked, door = random.random() < LOCKED, random.uniform(left + 0.9, right - 0.9)
        self._wall(0, sign * CORRIDOR / 2, left, right, floor, door, None if is_locked else DOOR)
        self._wall(0, far, left, right, floor, middle, WINDOW, is_locked or random.random() < GLAZED)
        x, y = random.uniform(left + 0.3, right - 1.7), far - sign * 0.9 - 0.4
        self.boxes.append(((x, y, floor + 0.72), (x + 1.4, y + 0.8, floor + 0.76)))
        for u, v in itertools.product((x, x + 1.34), (y, y + 0.74)):
            self.boxes.append(((u, v, floor), (u + 0.06, v + 0.06, floor + 0.72)))
        y = sign * random.uniform(2.8, self._depth - 2.2)
        self.boxes.append(((left + WALL / 2, y - 0.6, floor), (left + 0.6, y + 0.6, floor + 2.0)))
        (self.locked if is_locked else self.rooms).append((middle, (far + sign * CORRIDOR / 2) / 2, floor))
        self._counts.update(rooms=1)

    def _stairs(self, x, floor):
        """Up and away from the corridor, round a landing, and back."""
        rise, near = STOREY / 2 / STEPS, CORRIDOR / 2
        for step in range(STEPS):
            y, back, top = near + step * TREAD, near + (STEPS - 1 - step) * TREAD, floor + (step + 1) * rise
            self.boxes.append(((x, y, top - SLAB), (x + FLIGHT, y + TREAD, top)))
            top += STOREY / 2
            self.boxes.append(((x + FLIGHT, back, top - SLAB), (x + 2 * FLIGHT, back + TREAD, top)))
        top = floor + STOREY / 2
        self.boxes.append(((x, near + STEPS * TREAD, top - SLAB), (x + 2 * FLIGHT, self._depth, top)))
        self._counts.update(staircases=1)

    def _wall(self, axis, across, first, last, floor, middle=0.0, opening=None, glazed=False):
        """A wall that runs along an axis, with at most one opening."""

        def piece(start, stop, bottom, top, half=WALL / 2):
            order = slice(None, None, -1 if axis else 1)
            return (*(start, across - half)[order], floor + bottom), (*(stop, across + half)[order], floor + top)

        if opening is None:
            self.boxes.append(piece(first, last, 0.0, STOREY))
            return
        width, bottom, top = opening
        left, right = middle - width / 2, middle + width / 2
        self.boxes += [piece(first, left, 0, STOREY), piece(right, last, 0, STOREY), piece(left, right, top, STOREY)]
        if opening is WINDOW:
            self.boxes.append(piece(left, right, 0.0, bottom))
            self.panes += [piece(left, right, bottom, top, 0.01)] * glazed
        self._counts.update(["windows" if opening is WINDOW else "doors"])


def _street_furniture(corner, random, counts):
    """A block's pavement, and what stands along its four sides."""
    edge, middle = BLOCK / 2 - STREET / 2, np.add(corner, (BLOCK / 2, BLOCK / 2, 0))
    lamp = [cylinder((0, 0, 0), 0.07, 5.0, 8), box((-0.15, -0.1, 5.0), (0.15, 1.2, 5.15))]
    crown = [(0, 2.6), (1.4, 3.0), (2.0, 4.2), (1.6, 5.6), (0, 6.4)]
    tree = [cylinder((0, 0, 0), 0.18, 3.0, 8), lathed(crown, 10)]
    bench = [box((-0.9, -0.25, 0.5), (0.9, 0.25, 0.56)), box((-0.9, -0.3, 0), (0.9, -0.25, 1.0))]
    car = [box((-2.1, -0.9, 0.25), (2.1, 0.9, 0.9)), box((-1.2, -0.8, 0.9), (0.9, 0.8, 1.45))]
    kinds = [("lamps", lamp, 4, -0.5), ("trees", tree, 5, -2.2), ("benches", bench, 2, -1.2), ("cars", car, 6, 1.2)]
    parts = [box(middle - (edge, edge, 0), np.add(middle, (edge, edge, KERB)))]
    for quarter, (name, shapes, count, out) in itertools.product(range(4), kinds):
        for along in edge * ((np.arange(count) + random.uniform(0.25, 0.75, count)) * 2 / count - 1):
            parts += [(placed(np.add(v, (along, edge + out, 0)), quarter * np.pi / 2, middle), f) for v, f in shapes]
        counts[name] += count
    return dg.Mesh(f"street {corner[0]:.0f} {corner[1]:.0f}", *joined([dg.Mesh("", *part) for part in parts])[:2])


def as_mesh(boxes):
    low, high = np.array(boxes).reshape(-1, 2, 1, 3).transpose(1, 0, 2, 3)
    faces = _SIDES + len(_CORNERS) * np.arange(len(low))[:, None, None]
    return (low + _CORNERS * (high - low)).reshape(-1, 3), faces.reshape(-1, 3)


def placed(points, turn, origin):
    cosine, sine = np.cos(turn), np.sin(turn)
    return np.reshape(points, (-1, 3)) @ np.array([[cosine, sine, 0], [-sine, cosine, 0], [0, 0, 1]]) + origin

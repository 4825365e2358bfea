"""What blocks a camera: a fixed level, and movers that are placed anew each frame."""

import copy
import functools
import hashlib
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry import batches
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import UNTURNED, quat, rotate
from dollygrip.geometry.shape import Shape
from dollygrip.geometry.solids import SOLID, Solids
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import add, row, vec
from dollygrip.model.arrays import Bools, Floats, Ints, Quat, Vec, as_vec, positive
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.poses import Poses


class Hits(NamedTuple):
    distances: Floats
    """Metres to the first thing that stops the view; inf for a miss."""
    normals: Floats
    names: list[str | None]
    """The object or mover that was hit."""


class _Mover(NamedTuple):
    slot: int
    shape: Shape
    poses: Poses | None


class World:
    """Triangle soup in Z-up metres. Every triangle blocks from both sides.

    `see_through` flags faces that stop the camera but not its view. `objects` names runs of faces: each item is a
    name, or all the names that it answers to with its own first, and how many faces it has.

    Queries take one point or any array of points, and use every core on large ones.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        see_through: ArrayLike = False,
        objects: Sequence[tuple[str | Sequence[str], int]] = (),
    ) -> None:
        self._level = Shape(vertices, faces, see_through)
        self.vertices, self.faces = self._level.vertices, self._level.faces
        self.objects = [((names,) if isinstance(names, str) else tuple(names), count) for names, count in objects]
        self._names = [names[0] for names, _ in self.objects] + ["level"]
        self._ends = np.cumsum([count for _, count in objects])
        self._movers: dict[str, _Mover] = {}
        self.solids: Solids = np.array([self._level.solid()], SOLID)
        """The table that kernels take. Adding or removing a mover replaces it, so fetch it for each call."""

    @functools.cached_property
    def bounds(self) -> Floats:
        """The lowest and the highest corner of the level's box."""
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        points = self.vertices if used.all() else self.vertices[used]
        return np.array([(axis.min(), axis.max()) for axis in points.T]).T.copy() if len(points) else np.zeros((2, 3))

    @functools.cached_property
    def fingerprint(self) -> str:
        """Differs between any two levels. Movers play no part in it."""
        digest = hashlib.sha256()
        for array in (self.vertices, self.faces, np.packbits(self._level.see_through)):
            digest.update(array.data)
        return digest.hexdigest()

    @property
    def movers(self) -> list[str]:
        """Their names, in the order of `solids[1:]`."""
        return list(self._movers)

    @property
    def shapes(self) -> list[Shape]:
        """One for each row of `solids`."""
        return [self._level, *(mover.shape for mover in self._movers.values())]

    def add_mover(
        self,
        name: str,
        vertices: ArrayLike,
        faces: ArrayLike,
        *,
        see_through: ArrayLike = False,
        poses: Poses | None = None,
    ) -> None:
        """Adds a door, a vehicle or the like. It needs no new bake. With `poses`, `seek` places it."""
        if name in self._movers:
            raise BadInput(f'there is a mover called "{name}" already; remove it first')
        shape = Shape(vertices, faces, see_through)
        self._movers[name] = _Mover(len(self.solids), shape, poses)
        self.solids = np.append(self.solids, np.array([shape.solid()], SOLID))
        if poses is not None:
            self.place(name, poses.positions[0], poses.rotations_xyzw[0])

    def remove_mover(self, name: str) -> None:
        self.solids = np.delete(self.solids, self._mover(name).slot)
        others = [(other, mover) for other, mover in self._movers.items() if other != name]
        self._movers = {other: mover._replace(slot=slot) for slot, (other, mover) in enumerate(others, 1)}

    def place(self, name: str, position: ArrayLike, rotation_xyzw: Any = UNTURNED) -> None:
        """Turns a mover about the origin of its own vertices, then moves that origin to `position`."""
        mover, length = self._mover(name), math.hypot(*rotation_xyzw)
        if len(rotation_xyzw) != 4 or not 1e-6 < length < math.inf:
            raise BadInput(f'the rotation of mover "{name}" must be a quaternion, not {tuple(rotation_xyzw)}')
        x, y, z, w = (float(part) / length for part in rotation_xyzw)
        _place(self.solids, mover.slot, mover.shape.pivot, as_vec(f'the position of "{name}"', position), (x, y, z, w))

    def solids_at(self, times: ArrayLike) -> Solids:
        """One table for each time, with the movers that have poses where those put them, and the rest as they are."""
        moments = np.array(times, float, ndmin=1)
        tables = np.tile(self.solids, (len(moments), 1))
        for mover in self._movers.values():
            if mover.poses is not None:
                _place_all(tables, mover.slot, mover.shape.pivot, *map(np.ascontiguousarray, mover.poses.at(moments)))
        return tables

    def seek(self, time_s: float) -> None:
        """Puts the movers that have poses where they are at that time."""
        if self._movers:
            self.solids[:] = self.solids_at(time_s)[0]

    def snapshot(self) -> "World":
        """A world that shares this one's triangles, and whose movers are placed independently from now on."""
        frozen = copy.copy(self)
        frozen.solids, frozen._movers = self.solids.copy(), dict(self._movers)
        return frozen

    def name_of(self, solid: int, face: int) -> str:
        """The object or mover that a kernel's `Hit` refers to."""
        return self.movers[solid - 1] if solid else self._names[np.searchsorted(self._ends, face, side="right")]

    def blocked(self, starts: ArrayLike, ends: ArrayLike) -> Bools:
        """Whether anything hides each end from its start. Neighbouring lines that run alike go quickest."""
        shape, lines = _rows(starts, ends)
        hidden = np.empty(len(lines[0]), bool)
        in_chunks(batches.sight_lines, len(hidden), self.solids, *lines, hidden, chunk=1 << 15)
        return hidden.reshape(shape)[()]

    def first_hit(self, origins: ArrayLike, directions: ArrayLike) -> Hits:
        """What a view from each origin meets first."""
        shape, rays = _rows(origins, directions)
        found, faces = np.empty((len(rays[0]), 4)), np.empty((len(rays[0]), 2), np.int64)
        in_chunks(batches.first_hits, len(found), self.solids, *rays, found, faces, chunk=1 << 14)
        return Hits(found[:, 3].reshape(shape)[()], found[:, :3].reshape(*shape, 3), self._names_of(faces))

    def clearance(self, points: ArrayLike, *, within: float = math.inf) -> Floats:
        """The distance from each point to the nearest surface, or `within` if that is less."""
        shape, (rows,) = _rows(points)
        room = np.empty(len(rows))
        in_chunks(batches.clearances, len(room), self.solids, rows, float(within), room, chunk=1 << 11)
        return room.reshape(shape)[()]

    def sweep(self, starts: ArrayLike, ends: ArrayLike, radius: float) -> Floats:
        """How far a sphere goes from each start towards its end before it touches; inf if the way is clear."""
        shape, steps = _rows(starts, ends)
        gone = np.empty(len(steps[0]))
        in_chunks(batches.sweeps, len(gone), self.solids, *steps, positive("radius", radius), gone, chunk=1 << 10)
        return gone.reshape(shape)[()]

    def _mover(self, name: str) -> _Mover:
        if name not in self._movers:
            raise BadInput(f'the world has no mover "{name}"; {suggestion(name, self._movers)}')
        return self._movers[name]

    def _names_of(self, faces: Ints) -> list[str | None]:
        names = np.array([*self._names, *self._movers, None], object)
        in_level = np.searchsorted(self._ends, faces[:, 1], side="right")
        return names[
            np.select([faces[:, 0] == 0, faces[:, 0] > 0], [in_level, len(self._ends) + faces[:, 0]], -1)
        ].tolist()


def _rows(*points: ArrayLike) -> tuple[tuple[int, ...], list[Floats]]:
    """The shape that the arrays of points broadcast to, and each as rows."""
    arrays = [np.asarray(each, np.float64) for each in points]
    for array in arrays:
        if array.shape[-1:] != (3,) or not math.isfinite(array.sum()):
            raise BadInput("points must be finite, with x, y and z along their last axis")
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    whole = (array if array.shape == shape else np.broadcast_to(array, shape) for array in arrays)
    return shape[:-1], [np.require(array.reshape(-1, 3), requirements=["C", "W"]) for array in whole]


@kernel
def _place(solids: Solids, index: int, pivot: Floats, position: Vec, rotation: Quat) -> None:
    solid = solids[index]
    solid.centre[0], solid.centre[1], solid.centre[2] = add(position, rotate(rotation, vec(pivot)))
    for part in range(4):
        solid.rotation_xyzw[part] = rotation[part]


@kernel
def _place_all(tables: Solids, index: int, pivot: Floats, positions: Floats, rotations: Floats) -> None:
    for moment in range(len(tables)):
        _place(tables[moment], index, pivot, row(positions, moment), quat(rotations[moment]))

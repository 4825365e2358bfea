"""What moves in an engine's scene: measured once, then placed from the engine's poses on each frame."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dollygrip.formats.transforms import matrices_from_quaternions
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import first_hit
from dollygrip.geometry.rotations import rotate
from dollygrip.geometry.scene import Mesh, joined
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import ZERO, add, moved, row, set_row, set_vec
from dollygrip.model.arrays import Floats, Ints, Quat, Vec, positive
from dollygrip.model.axes import as_direction
from dollygrip.model.errors import BadInput
from dollygrip.model.subject import RADIUS_PER_HEIGHT, build_of

_DOWN: Vec = (0.0, 0.0, -1.0)


class Frames(NamedTuple):
    """Where the engine has some bodies now. Both engines put w first."""

    positions: Floats
    rotations_wxyz: Floats


class Build(NamedTuple):
    """How a subject's upright volume sits on its body."""

    centre: Vec
    """The middle of the body, in its own coordinates. It does not swing round when the body rolls."""
    drop: float
    """From there down to its feet."""
    forward: Vec | None
    height: float
    radius: float


def in_own_frame(meshes: Sequence[Mesh], frame: Frames) -> list[Mesh]:
    """Meshes that are given where they now stand, in the coordinates of the one body in `frame`."""
    return [replace(mesh, vertices=_local(mesh.vertices, frame)) for mesh in meshes]


def measured(name: str, meshes: Sequence[Mesh], frame: Frames, forward: str | None, height: float | None) -> Build:
    """The build of the subject that is drawn by `meshes`, where they now stand."""
    facing = None if forward is None else as_direction(f'the forward axis of "{name}"', forward)
    if height is not None:
        height = positive(f'the height of "{name}"', height)
    vertices, faces, _ = joined(meshes)
    if not len(faces):
        if height is None:
            raise BadInput(f'subject "{name}" shows nothing that can be measured; give its height')
        return Build(ZERO, 0.0, facing, height, RADIUS_PER_HEIGHT * height)
    # Boxed in its own heading, so that the way it happens to face does not move its middle.
    w, x, y, z = frame.rotations_wxyz[0]
    heading = np.exp(1j * math.atan2(2 * (x * y + z * w), 1 - 2 * (y * y + z * z)))
    points = vertices[np.unique(faces)]
    plan = (points[:, 0] + 1j * points[:, 1]) / heading
    points = np.column_stack([plan.real, plan.imag, points[:, 2]])
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    across = complex(*middle[:2]) * heading
    centre = _local(np.array([across.real, across.imag, middle[2]]), frame)
    return Build(tuple(centre.tolist()), float(np.ptp(points[:, 2])) / 2, facing, *build_of(points, height))


def _local(points: Floats, frame: Frames) -> Floats:
    return (points - frame.positions[0]) @ matrices_from_quaternions(np.roll(frame.rotations_wxyz[0], -1))


@kernel
def place_bodies(
    solids: Solids, slots: Ints, positions: Floats, rotations_wxyz: Floats, anchors: Floats, stances: Floats
) -> int:
    """Places the movers, which come first, in their `slots`; then gives each subject's feet and forward in `stances`.

    A body's anchors are its pivot or centre, its forward axis, and its drop. It stops at a body whose pose is not
    finite, and gives its number; or else -1.
    """
    for body in range(len(positions)):
        turn = _xyzw(rotations_wxyz, body)
        centre = add(row(positions, body), rotate(turn, row(anchors[body], 0)))
        if not math.isfinite(centre[0] + centre[1] + centre[2]):
            return body
        if body < len(slots):
            solid = solids[slots[body]]
            set_vec(solid.centre, centre)
            set_vec(solid.rotation_xyzw, turn[:3])
            solid.rotation_xyzw[3] = turn[3]
        else:
            # One that crouches or falls still stands on the floor, not under it.
            drop, stance = anchors[body, 2, 0], stances[body - len(slots)]
            set_row(stance, 0, moved(centre, _DOWN, min(drop, first_hit(solids, centre, _DOWN, drop).distance)))
            set_row(stance, 1, rotate(turn, row(anchors[body], 1)))
    return -1


@kernel
def _xyzw(rotations_wxyz: Floats, body: int) -> Quat:
    return rotations_wxyz[body, 1], rotations_wxyz[body, 2], rotations_wxyz[body, 3], rotations_wxyz[body, 0]

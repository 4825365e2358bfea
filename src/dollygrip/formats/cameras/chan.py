"""Nuke's .chan: frame, position, angles about x, y and z, and vertical field of view. Y is up."""

from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.raw import Raw
from dollygrip.formats.cameras.take import Take
from dollygrip.formats.tables import number_rows
from dollygrip.formats.transforms import about_axis, matrices_from_quaternions, quaternions_from_matrices
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput

NUKE_FPS = 24.0
NUKE_ORDER = "zxy"
"""The first axis named is turned about first. The file does not say, and this is Nuke's default."""


def write_chan(path: Path, take: Take) -> None:
    placed = take.beside_level(Axes("y"))
    turns = matrices_from_quaternions(placed.rotations_xyzw)
    level = np.hypot(turns[:, 1, 0], turns[:, 1, 1])
    tilt, roll = (
        np.arctan2(-turns[:, 1, 2], level),
        np.where(level < 1e-7, 0, np.arctan2(turns[:, 1, 0], turns[:, 1, 1])),
    )
    unrolled = turns @ about_axis("z", -np.degrees(roll))
    pan = np.arctan2(-unrolled[:, 2, 0], unrolled[:, 0, 0])
    angles = np.degrees(np.unwrap(np.column_stack([tilt, pan, roll]), axis=0))
    table = np.column_stack([take.frames, placed.positions, angles, take.track.fov_y_deg])
    np.savetxt(path, table + 0.0, ["%d"] + ["%.9f"] * 7, "\t")


def read_chan(text: str, order: str | None) -> Raw:
    order = (order or NUKE_ORDER).lower()
    if sorted(order) != ["x", "y", "z"]:
        raise BadInput(f'the rotation order must be x, y and z in some order, not "{order}"')
    rows = number_rows(text)
    if rows.shape[1] not in (7, 8):
        raise BadInput(f"has {rows.shape[1]} columns; a .chan file has 7 or 8")
    first, second, third = (about_axis(axis, rows[:, 4 + "xyz".index(axis)]) for axis in order)
    lens = {"fov_y_deg": rows[:, 7]} if rows.shape[1] == 8 else {}
    return Raw("chan", rows[:, 0], rows[:, 1:4], quaternions_from_matrices(third @ second @ first), "y", NUKE_FPS, lens)

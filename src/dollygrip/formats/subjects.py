"""A subject's path, from a table or from motion capture."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from dollygrip.formats.source import read_text, reading
from dollygrip.formats.tables import METRES_PER, SECONDS_PER, read_table, rising_rows
from dollygrip.model.axes import Axes
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike
from dollygrip.model.subject import HUMAN_HEIGHT

FORWARD_COLUMNS = ("forward_x", "forward_y", "forward_z")


def load_motion(
    path: PathLike,
    axes: Axes | None = None,
    *,
    height: float | None = None,
    scale: float | None = None,
    forward: str | Sequence[float] | None = None,
) -> Motion:
    """Reads a `t,x,y,z` table in a level's `axes`, or a BVH file.

    `height` is in metres. `scale` is metres per unit of this file, where that is not the level's. `forward` is the
    axis of a BVH skeleton's root that it faces along; without it, a subject faces the way it moves.
    """
    file, axes = Path(path), axes or Axes()
    with reading(file):
        if file.suffix.lower() == ".bvh":
            from dollygrip.formats.bvh import read_bvh

            return read_bvh(read_text(file), height, scale, forward)
        table = read_table(read_text(file), "txyz", FORWARD_COLUMNS)
        times = table.columns["t"] * (table.unit("t", SECONDS_PER) or 1.0)
        metres = table.stacked("xyz") * [scale or table.unit(axis, METRES_PER) or axes.scale for axis in "xyz"]
        rows = rising_rows(times, metres, table.lines)
        forwards = None
        if table.columns.keys() >= set(FORWARD_COLUMNS):
            forwards = axes.to_world(table.stacked(FORWARD_COLUMNS)[rows])
        positions = np.asarray(metres[rows] @ axes.world_from_file.T)
        return Motion(times[rows], positions, forwards=forwards, height=HUMAN_HEIGHT if height is None else height)

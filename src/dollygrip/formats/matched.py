"""What match-move finds besides a camera: a point cloud, and subjects' paths."""

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.subjects import FORWARD_COLUMNS
from dollygrip.model.arrays import Floats
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike, whole_file


def save_points(path: PathLike, points: Floats, colours: NDArray[np.uint8]) -> None:
    """Writes coloured points as PLY, whose habit is our own: Z-up metres."""
    import trimesh

    with whole_file(path) as draft:
        draft.write_bytes(trimesh.PointCloud(points, colours).export(file_type="ply"))


def save_motion(path: PathLike, motion: Motion) -> None:
    """Writes the table that `load_motion` reads, in Z-up metres."""
    rows = np.column_stack([motion.times, motion.positions, motion.forwards])
    with whole_file(path) as draft:
        np.savetxt(draft, rows, "%.9g", ",", header=",".join((*"txyz", *FORWARD_COLUMNS)), comments="")

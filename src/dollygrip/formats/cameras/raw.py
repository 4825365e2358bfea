"""What every reader of a camera format hands back: poses in the file's own coordinates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.take import OPENCV_FROM_OURS
from dollygrip.formats.transforms import matrices_from_quaternions, nearest_rotations, quaternions_from_matrices
from dollygrip.model.arrays import Floats, as_floats, as_rotations

VIDEO_FPS = 30.0
"""The rate that numbered pictures are taken to have."""


@dataclass
class Raw:
    format: str
    times: Floats
    positions: Floats
    rotations_xyzw: Floats
    """Of a camera that looks along -Z with +Y up."""
    up: str | None
    """The format's habit. "" where it has none, and the cameras themselves must tell; None where the user must."""
    fps: float | None = None
    """Where `times` are frame numbers: the rate to assume if the user gives none."""
    lens: dict[str, Floats] = field(default_factory=dict)
    """Those of fov_y_deg, focus_distance and f_stop that the file has."""
    shots: Floats | None = None
    size: tuple[int, int] | None = None
    stamp: dict[str, str] = field(default_factory=dict)
    """Those of up, scale, aspect and near that the file states."""
    files: Sequence[Path] = ()
    """Others that were read."""


def poses_from_matrices(world_from_camera: Floats, *, opencv: bool = False) -> tuple[Floats, Floats]:
    """Positions and rotations from (n, 3 or 4, 4) matrices."""
    matrices = as_floats("poses", world_from_camera, None, None, 4)
    turns = nearest_rotations(matrices[:, :3, :3])
    return matrices[:, :3, 3], quaternions_from_matrices(turns @ OPENCV_FROM_OURS if opencv else turns)


def poses_from_extrinsics(camera_from_world: Floats) -> tuple[Floats, Floats]:
    """Positions and rotations from OpenCV's (n, 3 or 4, 4) matrices."""
    turns = camera_from_world[:, :3, :3].transpose(0, 2, 1)
    return poses_from_matrices(np.concatenate([turns, -turns @ camera_from_world[:, :3, 3:]], axis=2), opencv=True)


def from_opencv(rotations_xyzw: Floats) -> Floats:
    """The same cameras in the other convention. It works both ways."""
    units = as_rotations("rotations", rotations_xyzw, len(rotations_xyzw))
    return as_rotations(
        "rotations", quaternions_from_matrices(matrices_from_quaternions(units) @ OPENCV_FROM_OURS), len(units)
    )


def fov_deg(focal_length: Floats, picture_height: Floats | float) -> Floats:
    return np.degrees(2 * np.arctan(picture_height / 2 / focal_length))


def frame_numbers(names: Sequence[str]) -> Floats:
    """From the last digits in pictures' names, or, if those do not tell them apart, from their order by name."""
    digits = [re.findall(r"\d+", name.rpartition(".")[0] or name) for name in names]
    if all(digits) and len({int(each[-1]) for each in digits}) == len(names):
        return np.array([each[-1] for each in digits], float)
    return np.argsort(np.argsort(names)).astype(float)

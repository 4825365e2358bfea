"""The text formats of research data sets: TUM, KITTI, EuRoC and RealEstate10K. All have OpenCV's camera axes."""

import re
from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.raw import Raw, fov_deg, from_opencv, poses_from_extrinsics, poses_from_matrices
from dollygrip.formats.cameras.take import Take, read_stamp
from dollygrip.formats.source import read_text
from dollygrip.formats.tables import number_rows
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput

KITTI_FPS = 10.0
TUM_WIDTH, KITTI_WIDTH, EUROC_WIDTH, REAL_ESTATE_WIDTH = 8, 12, 17, 19


def write_tum(path: Path, take: Take) -> None:
    placed = take.in_level()
    table = np.column_stack([take.track.times, placed.positions, from_opencv(placed.rotations_xyzw)])
    np.savetxt(path, table + 0.0, "%.9f", header=f"{take.stamp}\ntimestamp tx ty tz qx qy qz qw")


def read_dataset(path: Path, text: str) -> Raw:
    """Tells the formats apart by their number of columns."""
    rows = number_rows(text)
    width = rows.shape[1]
    # EuRoC's own files give their header; its estimates keep only the first eight columns, in nanoseconds.
    if (
        width == EUROC_WIDTH
        or re.search(r"q_\w*w\b.*q_\w*x\b", text[:1000])
        or (width == TUM_WIDTH and _is_euroc(text, rows))
    ):
        return Raw("EuRoC", rows[:, 0] * 1e-9, rows[:, 1:4], from_opencv(rows[:, [5, 6, 7, 4]]), "z")
    if width == TUM_WIDTH:
        seconds = rows[:, 0] * (1e-9 if rows[0, 0] > 1e17 else 1.0)
        return Raw("TUM", seconds, rows[:, 1:4], from_opencv(rows[:, 4:]), "z", stamp=read_stamp(text))
    if width == KITTI_WIDTH:
        return _kitti(path, rows)
    if width == REAL_ESTATE_WIDTH:
        poses = poses_from_extrinsics(rows[:, 7:].reshape(-1, 3, 4))
        lens, stamp = {"fov_y_deg": fov_deg(rows[:, 2], 1.0)}, {"aspect": str(rows[0, 2] / rows[0, 1])}
        return Raw("RealEstate10K", rows[:, 0] * 1e-6, *poses, "-y", lens=lens, stamp=stamp)
    raise BadInput(f"has {width} columns; TUM has 8, KITTI 12, EuRoC 17 and RealEstate10K 19")


def _is_euroc(text: str, rows: Floats) -> bool:
    return rows[0, 0] > 1e17 and "," in text.rstrip().rpartition("\n")[2]


def _kitti(path: Path, rows: Floats) -> Raw:
    poses = poses_from_matrices(rows.reshape(-1, 3, 4), opencv=True)
    clock = path.with_name("times.txt")
    if clock.is_file() and len(times := number_rows(read_text(clock))) == len(rows):
        return Raw("KITTI", times[:, 0], *poses, "-y", files=[clock])
    return Raw("KITTI", np.arange(len(rows), dtype=float), *poses, "-y", fps=KITTI_FPS)

"""Each frame's intrinsics and extrinsics, as OpenCV takes them, in a NumPy archive."""

from pathlib import Path

import numpy as np

from dollygrip.formats.cameras.raw import Raw, fov_deg, poses_from_extrinsics
from dollygrip.formats.cameras.take import VERSION, Take, read_stamp
from dollygrip.model import store

KIND = "cameras"


def write_opencv(path: Path, take: Take) -> None:
    track, placed = take.track, take.in_level()
    intrinsics = np.tile(np.eye(3), (len(track), 1, 1))
    intrinsics[:, 0, 0] = intrinsics[:, 1, 1] = take.focal_lengths_px
    intrinsics[:, :2, 2] = (np.array(take.size) - 1) / 2  # OpenCV counts from the centre of the first pixel.
    arrays = {
        "times": track.times,
        "intrinsics": intrinsics,
        "extrinsics": placed.extrinsics(),
        "size": np.array(take.size),
        "focus_distance": track.focus_distance * placed.units_per_metre,
        "f_stop": track.f_stop,
        "shots": track.shots,
    }
    store.save(path, KIND, store.Stored(VERSION, {"stamp": take.stamp}, arrays))


def read_opencv(path: Path) -> Raw:
    _, header, arrays = store.load(path, KIND, VERSION)
    width, height = arrays["size"].tolist()
    lens = {name: arrays[name] for name in ("focus_distance", "f_stop")}
    lens["fov_y_deg"] = fov_deg(arrays["intrinsics"][:, 1, 1], height)
    poses, stamp = poses_from_extrinsics(arrays["extrinsics"]), read_stamp(header["stamp"])
    return Raw("OpenCV", arrays["times"], *poses, "z", None, lens, arrays["shots"], (width, height), stamp)

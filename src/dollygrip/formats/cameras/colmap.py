"""COLMAP's sparse models: a folder with cameras and images, as text or binary."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dollygrip.formats.cameras.raw import VIDEO_FPS, Raw, fov_deg, frame_numbers, poses_from_extrinsics
from dollygrip.formats.cameras.take import Take, read_stamp
from dollygrip.formats.source import read_bytes, read_text
from dollygrip.formats.transforms import composed, quaternions_from_matrices
from dollygrip.model.errors import BadInput
from dollygrip.model.store import whole_file

FILES = ("cameras.txt", "images.txt", "points3D.txt")
MODELS = {
    "SIMPLE_PINHOLE": 3,
    "PINHOLE": 4,
    "SIMPLE_RADIAL": 4,
    "RADIAL": 5,
    "OPENCV": 8,
    "OPENCV_FISHEYE": 8,
    "FULL_OPENCV": 12,
    "FOV": 5,
    "SIMPLE_RADIAL_FISHEYE": 4,
    "RADIAL_FISHEYE": 5,
    "THIN_PRISM_FISHEYE": 12,
    "RAD_TAN_THIN_PRISM_FISHEYE": 16,
}
"""How many parameters each has, in the order of their numbers in binary files."""
POINT_BYTES = 24


class _Camera(NamedTuple):
    width: int
    height: int
    focal_y: float


class _Image(NamedTuple):
    pose: Sequence[float]
    """Camera from world: qw, qx, qy, qz, tx, ty, tz."""
    camera: int
    name: str


def write_colmap(folder: Path, take: Take) -> None:
    if others := sorted(each.name for each in folder.glob("*") if each.name not in FILES):
        raise BadInput(f"{folder}: holds {others[0]}, which would be mixed up with the new model; name a new folder")
    width, height = take.size
    focals, cameras = np.unique(take.focal_lengths_px, return_inverse=True)
    extrinsics = take.in_level().extrinsics()
    poses = np.column_stack(
        [np.roll(quaternions_from_matrices(extrinsics[:, :3, :3]), 1, axis=1), extrinsics[:, :3, 3]]
    )
    lenses = (
        f"{n} PINHOLE {width} {height} {f!r} {f!r} {width / 2} {height / 2}\n" for n, f in enumerate(focals.tolist(), 1)
    )
    images = (
        f"{number} {' '.join(map(repr, pose))} {camera + 1} frame_{frame:06d}.png\n\n"
        for number, (pose, camera, frame) in enumerate(zip(poses.tolist(), cameras, take.frames, strict=True), 1)
    )
    folder.mkdir(exist_ok=True)
    with (
        whole_file(folder / FILES[0]) as first,
        whole_file(folder / FILES[1]) as second,
        whole_file(folder / FILES[2]) as third,
    ):
        first.write_text("".join(lenses))
        second.write_text(f"# {take.stamp} fps={take.fps:.12g}\n{''.join(images)}")
        third.write_text("")


def read_colmap(path: Path) -> Raw:
    """`path` is the model's folder, a file in it, or the project above sparse/0."""
    folders = [path, path / "0", path / "sparse", path / "sparse" / "0"] if path.is_dir() else [path.parent]
    kinds = (".bin", ".txt") if path.is_dir() else (path.suffix,)
    listings = (folder / f"images{kind}" for folder in folders for kind in kinds)
    if (listing := next((each for each in listings if each.is_file()), None)) is None:
        raise BadInput("is a folder with no COLMAP model in it: there is no images.bin or images.txt")
    lenses, stamp = listing.with_stem("cameras"), {}
    if listing.suffix == ".bin":
        cameras, images = dict(_binary_cameras(read_bytes(lenses))), list(_binary_images(read_bytes(listing)))
    else:
        text = read_text(listing)
        cameras, images, stamp = dict(_text_cameras(read_text(lenses))), list(_text_images(text)), read_stamp(text)
    if not images:
        raise BadInput("has no registered images")
    frames = frame_numbers([image.name for image in images])
    images = [images[index] for index in np.argsort(frames)]
    poses, used = np.array([image.pose for image in images]), np.array([cameras[image.camera] for image in images])
    placed = poses_from_extrinsics(composed(poses[:, 4:], np.roll(poses[:, :4], -1, axis=1), np.ones(3)))
    lens, size = {"fov_y_deg": fov_deg(used[:, 2], used[:, 1])}, (int(used[0, 0]), int(used[0, 1]))
    return Raw("COLMAP", np.sort(frames), *placed, "", VIDEO_FPS, lens, None, size, stamp, [listing, lenses])


def _camera(model: str, width: int, height: int, parameters: Sequence[float]) -> _Camera:
    return _Camera(width, height, parameters[0 if model.startswith(("SIMPLE", "RADIAL")) else 1])


def _text_cameras(text: str) -> Iterator[tuple[int, _Camera]]:
    for words in map(str.split, text.splitlines()):
        if words and not words[0].startswith("#"):
            yield int(words[0]), _camera(words[1], int(words[2]), int(words[3]), [*map(float, words[4:])])


def _text_images(text: str) -> Iterator[_Image]:
    lines = iter(text.splitlines())
    for line in lines:
        if (words := line.split(maxsplit=9)) and not words[0].startswith("#"):
            yield _Image([*map(float, words[1:8])], int(words[8]), words[9].strip())
            next(lines, None)  # Its points, on a line that may be empty.


def _binary_cameras(data: bytes) -> Iterator[tuple[int, _Camera]]:
    offset = 8
    for _ in range(struct.unpack_from("<Q", data)[0]):
        identity, number, width, height = struct.unpack_from("<IiQQ", data, offset)
        if not 0 <= number < len(MODELS):
            raise BadInput(f"camera model {number} is not known; convert the model to text")
        model, count = list(MODELS.items())[number]
        yield identity, _camera(model, width, height, struct.unpack_from(f"<{count}d", data, offset + 24))
        offset += 24 + 8 * count


def _binary_images(data: bytes) -> Iterator[_Image]:
    offset = 8
    for _ in range(struct.unpack_from("<Q", data)[0]):
        _, *pose, camera = struct.unpack_from("<I7dI", data, offset)
        end = data.index(b"\0", offset + 64)
        yield _Image(pose, camera, data[offset + 64 : end].decode(errors="replace"))
        offset = end + 9 + POINT_BYTES * struct.unpack_from("<Q", data, end + 1)[0]

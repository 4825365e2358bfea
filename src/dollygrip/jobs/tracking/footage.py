"""A video or a folder of frames, unpacked as small upright pictures with their times."""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra

LONGEST_SIDE = 960
"""Pixels. Larger frames are shrunk: features in them take longer to find, and place the camera little better."""

MOST_FPS = 30.0
"""Faster footage is thinned to this. An operator's tremor lies well below half of it."""

FEWEST_FRAMES, MOST_FRAMES = 3, 3600

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp")


class Footage(NamedTuple):
    source: Path
    folder: Path
    times: Floats
    """Seconds from the source's first frame."""
    numbers: Ints
    """Which frame of the source each picture is, from 0."""
    size: tuple[int, int]
    source_size: tuple[int, int]


def picture_name(index: int) -> str:
    return f"{index:06}.ppm"


def unpack(source: Path, folder: Path, fps: float, start_s: float, end_s: float) -> Footage:
    """Writes the frames from `start_s` to `end_s` into `folder`. `fps` is the rate of a folder of frames."""
    if not source.exists():
        raise BadInput(f"{source}: there is no such file or folder")
    times: list[float] = []
    numbers, source_size, size = [], (0, 0), (0, 0)
    frames = _from_folder(source, fps, start_s) if source.is_dir() else _from_video(source, start_s)
    for number, time_s, picture in frames:
        if time_s > end_s:
            break
        if times and time_s - times[-1] < 0.75 / MOST_FPS:
            continue
        if len(times) == MOST_FRAMES:
            raise BadInput(f"{source}: has over {MOST_FRAMES:,} frames; choose one shot by its start and end")
        if times and picture.size != source_size:
            now, was = ("x".join(map(str, each)) for each in (picture.size, source_size))
            raise BadInput(f"{source}: frame {number} is {now}, but those before it are {was}")
        source_size = picture.size
        picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        picture.save(folder / picture_name(len(times)))
        size = picture.size
        times.append(time_s)
        numbers.append(number)
    if len(times) < FEWEST_FRAMES:
        chosen = " in the part chosen" if start_s > 0 or end_s < math.inf else ""
        raise BadInput(f"{source}: has {len(times)} frames{chosen}; tracking a camera takes at least {FEWEST_FRAMES}")
    return Footage(source, folder, np.array(times), np.array(numbers), size, source_size)


def _from_folder(folder: Path, fps: float, start_s: float) -> Iterator[tuple[int, float, Image.Image]]:
    def by_number(path: Path) -> list[str | int]:
        return [int(part) if odd % 2 else part for odd, part in enumerate(re.split(r"(\d+)", path.name.lower()))]

    paths = (path for path in folder.iterdir() if path.suffix.lower() in PICTURE_SUFFIXES and path.name[0] != ".")
    for number, path in enumerate(sorted(paths, key=by_number)):
        if number / fps >= start_s:
            try:
                with Image.open(path) as stored:
                    picture = ImageOps.exif_transpose(stored)
            except (OSError, ValueError, Image.DecompressionBombError) as error:
                raise BadInput(f"{path}: is not a picture, or is cut off or damaged") from error
            if picture.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
                picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
            yield number, number / fps, picture.convert("RGB")


def _from_video(path: Path, start_s: float) -> Iterator[tuple[int, float, Image.Image]]:
    av = import_extra("av", "match-move", "Reading video")
    try:
        # A playlist may name other files or addresses. With no protocol allowed, only this one is read.
        with path.open("rb") as file, av.open(file, options={"protocol_whitelist": "none"}) as container:
            if not container.streams.video:
                raise BadInput(f"{path}: holds no video")
            stream, first_s = container.streams.video[0], None
            stream.codec_context.thread_type, stretch = "AUTO", float(stream.sample_aspect_ratio or 1)
            for number, frame in enumerate(container.decode(stream)):
                time_s = number / float(stream.guessed_rate or MOST_FPS) if frame.time is None else frame.time
                first_s = time_s if first_s is None else first_s
                if time_s - first_s >= start_s:
                    picture = frame.to_image(width=round(frame.width * stretch), height=frame.height)
                    yield number, time_s - first_s, picture.rotate(frame.rotation, expand=True)
    except (av.FFmpegError, OSError) as error:
        raise BadInput(f"{path}: is not a video, or is cut off or damaged") from error

"""Writes frames as they come, so that a long clip never has more than one in memory."""

import itertools
import re
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
from PIL import GifImagePlugin, Image

from dollygrip.model.arrays import positive
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.extras import import_extra
from dollygrip.model.store import PathLike, whole_file
from dollygrip.render.textures import Pixels

CLIP_SUFFIXES = (".mp4", ".webp", ".gif", ".png")

FRAME_NUMBER = re.compile(r"#+(?=[^#]*$)")
"""In the name of a PNG file, the place for each frame's number."""

QUALITY = 80


def check_clip_path(path: PathLike) -> None:
    """Fails now, before any drawing, if a clip cannot be written in that format."""
    suffix = Path(path).suffix.lower()
    if suffix not in CLIP_SUFFIXES:
        raise BadInput(f'{path}: a clip cannot be a "{suffix}" file; {suggestion(suffix, CLIP_SUFFIXES)}')
    if suffix == ".mp4":
        import_extra("av", "video", "Writing MP4")


def is_numbered(path: PathLike) -> bool:
    """Whether the name stands for a PNG file for each frame."""
    return Path(path).suffix.lower() == ".png" and bool(FRAME_NUMBER.search(Path(path).name))


def numbered(path: Path, index: int) -> Path:
    return path.with_name(FRAME_NUMBER.sub(lambda place: f"{index:0{len(place[0])}}", path.name))


def save_picture(path: PathLike, pixels: Pixels | Image.Image) -> None:
    """Writes one picture, in the format that the extension names."""
    known = (".png", ".jpg", ".jpeg", ".webp", ".gif")
    if (suffix := Path(path).suffix.lower()) not in known:
        raise BadInput(f'{path}: a picture cannot be a "{suffix}" file; {suggestion(suffix, known)}')
    with whole_file(path) as draft:
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(draft)


def save_clip(
    path: PathLike, frames: Iterable[Pixels], fps: float, *, count: int | None = None, quality: int = QUALITY
) -> None:
    """Writes frames of one size to MP4, animated WebP or GIF, or to PNG files numbered in place of `####`.

    WebP needs to know the `count` of frames beforehand; without it, they are first gathered in memory.
    `quality`, from 0 to 100, is for MP4 and WebP.
    """
    check_clip_path(path)
    target, suffix, fps = Path(path), Path(path).suffix.lower(), positive("fps", fps)
    if suffix == ".png":
        _save_numbered(target, frames)
        return
    if suffix == ".webp" and count is None:
        frames = list(frames)
        count = len(frames)
    with whole_file(target) as draft:
        draft.touch()  # A folder that cannot be written to should fail before the drawing, not after.
        stream = _alike(target, frames)
        if suffix == ".webp":
            _save_webp(draft, stream, fps, count or 0, quality)
        elif suffix == ".gif":
            _save_gif(draft, stream, fps)
        else:
            _save_mp4(draft, stream, fps, quality)


def _alike(path: Path, frames: Iterable[Pixels]) -> Iterator[Pixels]:
    shape = None
    for index, frame in enumerate(frames):
        shape = shape or (*frame.shape[:2], 3)
        if frame.shape != shape or frame.dtype != np.uint8:
            raise BadInput(f"{path}: frame {index} is {frame.dtype} of shape {frame.shape}, not uint8 of shape {shape}")
        yield frame
    if shape is None:
        raise BadInput(f"{path}: a clip needs at least one frame")


def _save_numbered(path: Path, frames: Iterable[Pixels]) -> None:
    if not is_numbered(path):
        raise BadInput(f'{path}: frames as PNG need "#" where their number goes, as in "{path.stem}-####.png"')
    for index, frame in enumerate(frames):
        save_picture(numbered(path, index), frame)


class _Reel(Image.Image):
    """An animation that makes each frame when Pillow's encoder seeks to it."""

    def __init__(self, frames: Iterator[Pixels], count: int) -> None:
        super().__init__()
        self._frames, self.n_frames = frames, count

    def seek(self, frame: int) -> None:
        if (pixels := next(self._frames, None)) is None:
            raise BadInput(f"the clip ended after {frame + 1} of its {self.n_frames + 1} frames")
        image = Image.fromarray(pixels)
        self.im, self._mode, self._size = image.im, image.mode, image.size


def _save_webp(path: Path, frames: Iterator[Pixels], fps: float, count: int, quality: int) -> None:
    first = Image.fromarray(next(frames))
    # A moving camera changes every pixel, so trying each frame as a difference too would only double the time.
    options: dict[str, Any] = {"quality": quality, "method": 2, "kmin": 0, "kmax": 1, "loop": 0}
    first.save(path, save_all=True, append_images=[_Reel(frames, count - 1)], duration=1000 / fps, **options)
    if next(frames, None) is not None:
        raise BadInput(f"the clip has more frames than its count of {count}")


def _save_gif(path: Path, frames: Iterator[Pixels], fps: float) -> None:
    with path.open("wb") as file:
        for index, frame in enumerate(frames):
            image = Image.fromarray(frame).quantize(method=Image.Quantize.FASTOCTREE)
            if index == 0:
                file.writelines(GifImagePlugin.getheader(image, info={"loop": 0})[0])
            hundredths = round(100 * (index + 1) / fps) - round(100 * index / fps)
            file.writelines(GifImagePlugin.getdata(image, duration=10 * hundredths, include_color_table=True))
        file.write(b";")


def _save_mp4(path: Path, frames: Iterator[Pixels], fps: float, quality: int) -> None:
    av, first = import_extra("av", "video", "Writing MP4"), next(frames)
    # H.264 that players accept has even sides.
    padding = (0, first.shape[0] % 2), (0, first.shape[1] % 2), (0, 0)
    with av.open(str(path), "w", options={"movflags": "faststart"}) as file:
        options = {"preset": "veryfast", "crf": f"{51 - 0.4 * quality:.0f}"}
        # Without these, the bytes depend on the number of cores, and on some processors differ from run to run.
        options |= {"threads": "4", "x264-params": "cpu-independent=1"}
        stream = file.add_stream("libx264", Fraction(fps).limit_denominator(1001), options)
        codec = stream.codec_context
        codec.height, codec.width = np.pad(first, padding).shape[:2]
        codec.pix_fmt, codec.colorspace = "yuv420p", 6  # BT.601, by which the frames are converted.
        for frame in itertools.chain([first], frames):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.pad(frame, padding, "edge"), format="rgb24")))
        file.mux(stream.encode())

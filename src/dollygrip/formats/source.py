"""A level file, and the only way from it to other files: those in or below its folder, or one that the user allows."""

import io
import json
import re
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PureWindowsPath

import numpy as np

from dollygrip.geometry.scene import Texture
from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike

MOST_FILE_BYTES = 4 << 30
LONGEST_TEXTURE_SIDE = 2048
"""Pixels. Previews show no more detail than this, and a level may have hundreds of textures."""
PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "DDS", "TIFF", "GIF", "AVIF")
"""Those that Pillow decodes by itself; for some others it runs a program."""


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Puts the file's name before any complaint that arises while it is read."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror or error}") from error
    except BadInput as error:
        if str(error).startswith(f"{path}"):
            raise
        raise BadInput(f"{path}: {error}") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a missing key, a wrong type and the like into one line about the file. Readers need not foresee each."""
    with about(path), np.errstate(all="ignore"):
        try:
            yield
        except BadInput:
            raise
        except KeyError as error:
            raise BadInput(f"is damaged: {error} is missing or unknown") from error
        except (ValueError, IndexError, TypeError, AttributeError, OverflowError, struct.error) as error:
            raise BadInput(f"is damaged: {error}") from error


def read_bytes(path: Path) -> bytes:
    """The whole of a file that has something in it."""
    with about(path):
        if path.is_dir():
            raise BadInput("is a folder, not a file")
        check_size(path)
        data = path.read_bytes()
        if not data or data.isspace():
            raise BadInput("is empty")
        if data.startswith(b"version https://git-lfs"):
            raise BadInput("is a Git LFS pointer, not the file itself; run: git lfs pull")
        return data


def check_size(path: Path) -> None:
    if path.stat().st_size > MOST_FILE_BYTES:
        raise BadInput(f"{path}: is over the limit of {MOST_FILE_BYTES >> 30} GB")


def read_text(path: Path) -> str:
    data = read_bytes(path)
    return data.decode(json.detect_encoding(data), errors="replace")


class Source:
    def __init__(
        self, path: Path, animations: Sequence[str] = (), assets: Iterable[PathLike] = (), scale: float | None = None
    ) -> None:
        self.path = path
        self.scale = scale
        """The metres per unit that the user gave. A scan needs it to tell a hole from a door."""
        self._folders = {path.parent.resolve(), path.resolve().parent, *(Path(each).resolve() for each in assets)}
        self.animations = animations
        """The clips that the user chose."""
        self.files = [path]
        self.notes: list[str] = []
        self._missing_textures: set[str] = set()

    def check_local(self, reference: str) -> None:
        if re.match(r"[A-Za-z][\w+.-]+:|[/\\]{2}", reference) or "\0" in reference:
            raise BadInput(f'refers to "{reference[:200]}", which is an address; only local files are read')

    def neighbour(self, reference: str, as_written: str | None = None) -> Path:
        """The file that the level refers to, by a path from its own folder."""
        self.check_local(reference)
        path, name = (self.path.parent / reference.replace("\\", "/")).resolve(), as_written or reference
        if not any(map(path.is_relative_to, self._folders)):
            raise BadInput(f'refers to "{name}", which is outside its folder; allow that file\'s folder with --assets')
        self.files.append(path)  # Even if it is missing: a level that can do without it changes when it appears.
        if not path.is_file():
            raise BadInput(f'needs "{name}", which is missing')
        check_size(path)
        return path

    def texture(self, reference: str) -> Callable[[], Texture | None] | None:
        """A picture to decode later. Exporters write paths on the author's disk, so its bare name is tried too."""
        for candidate in (reference, PureWindowsPath(reference).name):
            try:
                return lazy_texture(self.neighbour(candidate).read_bytes)
            except BadInput:
                continue
        self._missing_textures.add(reference)
        return None

    def all_notes(self) -> list[str]:
        if not (missing := sorted(self._missing_textures)):
            return self.notes
        others = f" and {len(missing) - 1} more" if missing[1:] else ""
        return [*self.notes, f'plain colours stand in for textures not in the level\'s folder: "{missing[0]}"{others}']


def lazy_texture(encoded: Callable[[], bytes | memoryview]) -> Callable[[], Texture | None]:
    """A function that decodes a picture once. A damaged one is no reason to refuse a level, and gives None."""

    @cache
    def decode() -> Texture | None:
        from PIL import Image

        try:
            picture = Image.open(io.BytesIO(encoded()), formats=PICTURE_FORMATS).convert("RGB")
        except (OSError, ValueError, Image.DecompressionBombError):
            return None
        picture.thumbnail((LONGEST_TEXTURE_SIDE, LONGEST_TEXTURE_SIDE))
        return np.array(picture)

    return decode

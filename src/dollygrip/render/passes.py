"""Numbered frames with their depths and object masks beside them, and a legend. docs/pictures.md has the formats."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dollygrip.model.errors import BadInput
from dollygrip.model.store import PathLike, whole_file
from dollygrip.render.clips import FRAME_NUMBER, is_numbered, numbered, save_picture
from dollygrip.render.renderer import Frame

VERSION = 1


def legend_path(path: PathLike) -> Path:
    if not is_numbered(path):
        raise BadInput(f'{path}: depth and masks go beside numbered frames, as in "{Path(path).stem}-####.png"')
    return Path(path).with_name(FRAME_NUMBER.sub("legend", Path(path).stem) + ".json")


def save_passes(path: PathLike, frames: Iterable[Frame], times: Iterable[float], *, depth: bool, masks: bool) -> None:
    """The legend is written last, so it is there only if all of its frames are."""
    legend, listed = legend_path(path), []
    values, names, lookup = dict[str, int](), list[str](), np.zeros(1, np.int32)
    with whole_file(legend) as draft:
        for index, (frame, time_s) in enumerate(zip(frames, times, strict=True)):
            picture = numbered(Path(path), index)
            save_picture(picture, frame.colour)
            if index == 0:
                legend.unlink(missing_ok=True)
            if frame.names != names:  # Figures may come and go, but a value keeps its meaning.
                names = frame.names
                lookup = np.array([0, *(values.setdefault(name, len(values) + 1) for name in names[1:])], np.int32)
            entry = {"time_s": float(time_s), "colour": picture.name}
            if depth:
                entry["depth"] = _save_tiff(picture.with_suffix(".depth.tiff"), frame.depth)
            if masks:
                entry["mask"] = _save_tiff(picture.with_suffix(".mask.tiff"), lookup[frame.objects])
            listed.append(entry)
        document = {"format": "dollygrip-frames", "version": VERSION, "objects": ["sky", *values], "frames": listed}
        draft.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")


def _save_tiff(path: Path, values: NDArray[Any]) -> str:
    with whole_file(path) as draft:
        Image.fromarray(values).save(draft, compression="tiff_adobe_deflate")
    return path.name

"""What the properties of a PLY file's points mean, for clouds, splats and SuperSplat's compressed splats."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from dollygrip.formats.scans.cloud import Cloud, Splats, fractions
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.axes import as_direction
from dollygrip.model.errors import BadInput

type Columns = Mapping[str, NDArray[Any]]

SH_CONSTANT = 0.5 / math.sqrt(math.pi)
"""The spherical harmonic of degree 0."""
COLOUR_NAMES = (("red", "green", "blue"), ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
CHUNK = 256
"""Compressed splats to each row of ranges."""


def stated_up(comments: Sequence[str]) -> Vec | None:
    """From nerfstudio's and Brush's "Vertical axis" comment. Brush writes y whenever it does not know."""
    for comment in reversed(comments):
        if found := re.fullmatch(
            r"vertical axis: *(?:(-?[xyz])|\[?([-\d.e]+)[ ,]+([-\d.e]+)[ ,]+([-\d.e]+)\]?)", comment
        ):
            stated = found[1] or ",".join(found.groups()[1:])
            return None if stated == "y" else as_direction("its vertical axis", stated)
    return None


def cloud_of(points: Columns, chunks: Columns) -> Cloud:
    if "packed_position" in points:
        return _unpacked(points, chunks)
    places = _stacked(points, *"xyz", kind=None)
    if "opacity" not in points or "scale_0" not in points:
        return Cloud(places, _colours(points))
    # A 2D splat has no third scale.
    logs = _stacked({"scale_2": np.broadcast_to(-np.inf, len(places)), **points}, "scale_0", "scale_1", "scale_2")
    rotations = _stacked(points, "rot_1", "rot_2", "rot_3", "rot_0")
    return Cloud(places, _colours(points), Splats(expit(points["opacity"].astype(float)), np.exp(logs), rotations))


def _stacked(columns: Columns, *names: str, kind: type | None = float) -> NDArray[Any]:
    if missing := [name for name in names if name not in columns]:
        raise BadInput(f'has no property "{missing[0]}" beside its {", ".join(list(columns)[:12])}')
    return np.stack([columns[name] for name in names], axis=1, dtype=kind)


def _colours(points: Columns) -> NDArray[np.float32] | None:
    if "f_dc_0" in points:
        return (0.5 + SH_CONSTANT * _stacked(points, "f_dc_0", "f_dc_1", "f_dc_2", kind=np.float32)).clip(0, 1)
    for names in COLOUR_NAMES:
        if all(name in points for name in names):
            return fractions(_stacked(points, *names, kind=None))
    return None


def _unpacked(points: Columns, chunks: Columns) -> Cloud:
    count = len(points["packed_position"])
    if len(chunks.get("min_x", ())) * CHUNK < count:
        raise BadInput(f'is a compressed splat, but has too few "chunk" elements for its {count:,} splats')

    def ranged(shares: Floats, *names: str) -> Floats:
        low, high = (_stacked(chunks, *(f"{end}_{name}" for name in names)) for end in ("min", "max"))
        return low.repeat(CHUNK, axis=0)[:count] + shares * (high - low).repeat(CHUNK, axis=0)[:count]

    paint, turn = _fields(points["packed_color"], 8, 8, 8, 8), _fields(points["packed_rotation"], 2, 10, 10, 10)
    colours = ranged(paint[:, :3], *"rgb") if "min_r" in chunks else paint[:, :3]
    # Three parts of the quaternion are kept, with the place among w, x, y and z of the fourth and largest.
    three, largest = (turn[:, 1:] - 0.5) * math.sqrt(2), np.rint(3 * turn[:, :1]) == np.arange(4)
    wxyz = np.empty((count, 4))
    wxyz[largest], wxyz[~largest] = np.sqrt((1 - (three**2).sum(axis=1)).clip(0)), three.ravel()
    logs = ranged(_fields(points["packed_scale"], 11, 10, 11), "scale_x", "scale_y", "scale_z")
    places = ranged(_fields(points["packed_position"], 11, 10, 11), *"xyz")
    return Cloud(places, colours.clip(0, 1).astype(np.float32), Splats(paint[:, 3], np.exp(logs), np.roll(wxyz, -1, 1)))


def _fields(words: NDArray[Any], *widths: int) -> Floats:
    """Runs of bits, from the highest down, each as a share of its greatest value."""
    shifts, masks = (32 - np.cumsum(widths)).astype(np.uint32), ((1 << np.array(widths)) - 1).astype(np.uint32)
    return (words.astype(np.uint32)[:, None] >> shifts & masks) / masks

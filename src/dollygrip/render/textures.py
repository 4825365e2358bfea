"""Textures as one array of ever smaller copies, filtered so that distant detail does not shimmer."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import clamp
from dollygrip.model.arrays import Floats, Ints, Vec

type Pixels = NDArray[np.uint8]
"""(height, width, 3) in sRGB, top row first."""

MOST_HALVINGS = 11
"""Textures are kept square, at most 2048 on a side."""

MOST_TEXELS = 1 << 25
"""All of a level's textures together, before their smaller copies. Past this, the largest are halved."""

_FRACTION_BITS = 8 + MOST_HALVINGS
"""Texture coordinates become whole numbers, in 256ths of the finest texel."""

_ONES = 1 | 1 << 16 | 1 << 32
"""A texel being mixed has 16 bits for each of red, blue and green, so that one multiplication weighs all three."""

_SHADES = np.arange(256) / 255
_LINEAR = np.where(_SHADES < 0.04045, _SHADES / 12.92, ((_SHADES + 0.055) / 1.055) ** 2.4).astype(np.float32)


class Atlas(NamedTuple):
    texels: NDArray[np.uint32]
    """Red in the lowest byte, then green and blue."""
    halvings: Ints
    """Each texture's side is 2 to this power."""
    starts: Ints
    """For each texture, where each of its copies starts, largest first."""


def as_atlas(textures: Sequence[Pixels]) -> Atlas:
    halvings = np.array([min(math.ceil(math.log2(max(each.shape[:2]))), MOST_HALVINGS) for each in textures], np.int64)
    while (4**halvings).sum() > MOST_TEXELS:
        halvings = halvings.clip(max=halvings.max() - 1)
    starts, copies, filled = np.zeros((len(textures), MOST_HALVINGS + 1), np.int64), [], 0
    for index, texture in enumerate(textures):
        image = Image.fromarray(texture).convert("RGB")
        for level in range(halvings[index] + 1):
            side = 1 << int(halvings[index] - level)
            image = image.resize((side, side), Image.Resampling.BILINEAR)
            copies.append(np.frombuffer(image.tobytes("raw", "RGBX"), "<u4"))
            starts[index, level], filled = filled, filled + side * side
    return Atlas(np.concatenate(copies), halvings, starts)


def mottle(side: int, roughness: float, seed: int) -> Floats:
    """Noise that tiles, with a mean of 0 and a spread of 1. `roughness` near 0 is cloudy, and near 1 is grainy."""
    frequencies = np.hypot(*np.meshgrid(np.fft.rfftfreq(side), np.fft.fftfreq(side)))
    frequencies[0, 0] = np.inf
    white = np.fft.rfft2(np.random.default_rng(seed).normal(size=(side, side)))
    noise = np.fft.irfft2(white * np.maximum(frequencies, 3 / side) ** (1.5 * roughness - 2))
    return noise / noise.std()


def greys(shades: Floats) -> Pixels:
    """A texture from shades between 0 and 1."""
    return np.repeat((255 * shades.clip(0, 1)).astype(np.uint8)[..., None], 3, axis=2)


@kernel
def sample(atlas: Atlas, texture: int, u: float, v: float, footprint: float) -> Vec:
    """The linear colour round (u, v), averaged over `footprint` widths of the texture."""
    halvings = atlas.halvings[np.uint64(texture)]
    texels_across = clamp(footprint * (1 << halvings), 1.0, 1 << halvings)
    # The bits of a float, read as a whole number, are its logarithm, straight between powers of two.
    logarithm: Any = (np.float64(texels_across).view(np.int64) >> 44) - (1023 << 8)
    # Copies are blended only midway between their sizes, which saves half of the look-ups.
    logarithm = (logarithm & ~255) + min(max(2 * (logarithm & 255) - 64, 0), 256)
    level, share = logarithm >> 8, logarithm & 255
    x, y = int(u * (1 << _FRACTION_BITS)), int(v * (1 << _FRACTION_BITS))
    starts = atlas.starts[np.uint64(texture)]
    mixed = _bilinear(atlas, starts[np.uint64(level)], halvings - level, x, y)
    if share:
        mixed = _mix(mixed, _bilinear(atlas, starts[np.uint64(level + 1)], halvings - level - 1, x, y), share)
    return _LINEAR[mixed & 255], _LINEAR[mixed >> 32 & 255], _LINEAR[mixed >> 16 & 255]


@kernel
def _bilinear(atlas: Atlas, start: int, halvings: int, u: int, v: int) -> int:
    last, spare = (1 << halvings) - 1, _FRACTION_BITS - 8 - halvings
    x, y = (u >> spare) - 128, (v >> spare) - 128
    left, right = x >> 8 & last, (x >> 8) + 1 & last
    top, bottom = start + ((y >> 8 & last) << halvings), start + (((y >> 8) + 1 & last) << halvings)
    upper = _mix(_texel(atlas, top + left), _texel(atlas, top + right), x & 255)
    return _mix(upper, _mix(_texel(atlas, bottom + left), _texel(atlas, bottom + right), x & 255), y & 255)


@kernel
def _texel(atlas: Atlas, index: int) -> int:
    packed = int(np.int64(atlas.texels[np.uint64(index)]))
    return (packed | packed << 24) & 255 * _ONES


@kernel
def _mix(first: int, second: int, share: int) -> int:
    """`share` is out of 256."""
    return ((first << 8) + (second - first) * share + 128 * _ONES) >> 8 & 255 * _ONES

"""Depth of field: each pixel is spread over the disc that a thin lens would make of it.

A disc is a span in each row, and a span is two entries in a running sum, so the cost grows with the radius and not
with the area. Layers of depth are summed apart and laid over one another, so that a blurred background does not
bleed over a sharp subject.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.lens import Lens
from dollygrip.render.exposure import spread

STEPS = 8
"""Radii are rounded to this many steps a pixel."""

WIDEST = 0.06
"""The largest radius of blur, as a share of the picture's height."""

SHARP_PIXELS = 0.75
"""A picture with no wider radius than this is left as it is."""

LAYERS = 5
NEAR_FOCUS, FAR_FROM_FOCUS = 1.5, 5.0
"""Radii in pixels that part the layers, on each side of the focus."""


def blur_radii(lens: Lens, depths: NDArray[np.float32], height: int) -> NDArray[np.float32]:
    """The radius in pixels of the circle of confusion in a picture of that height; negative in front of the focus."""
    focal_length = lens.focal_length_mm / 1000
    aperture, beyond = focal_length / lens.f_stop, max(lens.focus_distance - focal_length, 1e-6)
    at_infinity = aperture / beyond * height / (4 * lens.half_height)
    return np.float32(at_infinity) * (1 - np.float32(lens.focus_distance) / depths)


def focused(lens: Lens, colours: NDArray[np.float32], depths: NDArray[np.float32]) -> NDArray[np.float32]:
    """The picture as that lens would show it."""
    if abs(blur_radii(lens, np.array([depths.min(), depths.max()]), len(depths))).max() <= SHARP_PIXELS:
        return colours
    radii, widest = blur_radii(lens, depths, len(depths)), math.ceil(WIDEST * len(depths))
    steps = np.rint(radii.clip(-widest, widest) * STEPS).astype(np.int32)
    blurred = np.empty_like(colours)
    spread(_blur, len(colours), colours, steps, abs(steps).max(axis=1), _chords(widest), blurred)
    return blurred


@functools.cache
def _chords(widest: int) -> Floats:
    """For each step of radius and each row from the middle: half the disc's width there, and the light it gets."""
    radii = np.arange(widest * STEPS + 1)[:, None].clip(STEPS // 2) / STEPS
    edges = ((np.arange(widest + 3) - 0.5) / radii).clip(-1, 1)
    areas = np.diff(edges * np.sqrt(1 - edges**2) + np.arcsin(edges), axis=1) * radii**2
    halves = (areas / 2).clip(0.5)
    return np.stack([halves, areas / (math.pi * radii**2) / (2 * halves)], axis=-1)


def _blur(first: int, stop: int, colours: Floats, steps: Ints, widest: Ints, chords: Floats, blurred: Floats) -> None:
    sums = np.zeros((colours.shape[1] + 2, LAYERS, 4))
    _blur_rows(first, stop, colours, steps, widest, chords, sums, blurred)


@kernel(nogil=True)
def _blur_rows(
    first: int, stop: int, colours: Floats, steps: Ints, widest: Ints, chords: Floats, sums: Floats, blurred: Floats
) -> None:
    height, width = steps.shape
    reach = chords.shape[1] - 1
    for y in range(first, stop):
        for source in range(max(y - reach, 0), min(y + reach + 1, height)):
            gap = abs(source - y)
            if chords[widest[source], gap, 1] > 0.0:
                for x in range(width):
                    step = steps[source, x]
                    half, weight = chords[abs(step), gap, 0], chords[abs(step), gap, 1]
                    if weight > 0.0:
                        light = colours[source, x, 0], colours[source, x, 1], colours[source, x, 2]
                        _add_step(sums, max(x + 0.5 - half, 0.0), _layer(step), light, weight)
                        _add_step(sums, min(x + 0.5 + half, width), _layer(step), light, -weight)
        _compose(sums, blurred[y])


@kernel
def _layer(step: int) -> int:
    """0 is the furthest."""
    away = int(abs(step) > NEAR_FOCUS * STEPS) + int(abs(step) > FAR_FROM_FOCUS * STEPS)
    return 2 - away if step > 0 else 2 + away


@kernel
def _add_step(sums: Floats, x: float, layer: int, light: tuple[float, float, float], weight: float) -> None:
    """Makes the running sum rise at `x`, which may be within a pixel."""
    pixel = int(x)
    after = weight * (x - pixel)
    here, beside = sums[np.uint64(pixel), np.uint64(layer)], sums[np.uint64(pixel + 1), np.uint64(layer)]
    for channel in range(4):
        value = light[channel] if channel < 3 else 1.0
        here[channel] += (weight - after) * value
        beside[channel] += after * value


@kernel
def _compose(sums: Floats, blurred: Floats) -> None:
    """Lays the layers of one row over one another, and empties `sums` for the next."""
    for x in range(len(sums)):
        red, green, blue, cover = 0.0, 0.0, 0.0, 0.0
        for layer in range(LAYERS):
            running = sums[x, layer]
            share = 1.0 / max(running[3], 1.0)
            left = 1.0 - running[3] * share
            red, green = red * left + running[0] * share, green * left + running[1] * share
            blue, cover = blue * left + running[2] * share, cover * left + running[3] * share
            for channel in range(4):
                if x + 1 < len(sums):
                    sums[x + 1, layer, channel] += running[channel]
                running[channel] = 0.0
        if x < len(blurred):
            blurred[x, 0], blurred[x, 1], blurred[x, 2] = red / cover, green / cover, blue / cover

"""The passes that turn a shot into pixels, each spread over every core."""

import functools

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import CORES, in_chunks
from dollygrip.render.ambient import new_cells, smooth_cells, trace_cells
from dollygrip.render.shading import Film, Shot, find_edges, shade_pixels
from dollygrip.render.textures import Pixels

AMBIENT_METRES = 1.5
"""How far from a corner its shade reaches."""

BRIGHTEST, TONE_STEPS = 4.0, 1 << 14
SHOULDER = 0.55
"""Brighter light than this is compressed, so that it nears white and never clips."""


def _tones() -> NDArray[np.uint8]:
    light = np.linspace(0.0, BRIGHTEST, TONE_STEPS)
    light = np.where(light < SHOULDER, light, 1 - (1 - SHOULDER) * np.exp((SHOULDER - light) / (1 - SHOULDER)))
    return np.rint(255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)).astype(np.uint8)


TONES = _tones()
"""The sRGB byte for each even step of light up to `BRIGHTEST`."""


def expose(shot: Shot, width: int, height: int) -> Film:
    """Traces a picture."""
    shape, pixels = (height, width), _in_tiles(width, height)
    parts, looks = np.empty((2, *shape), np.int32)
    film = Film(np.empty((*shape, 3), np.float32), np.empty(shape, np.float32), parts, looks, new_cells(width, height))
    spread(trace_cells, len(film.cells), shot.stage, shot.eye, AMBIENT_METRES * shot.lighting.scale, film.cells)
    spread(smooth_cells, len(film.cells), shot.eye, film.cells, pieces=1)
    spread(shade_pixels, len(pixels), shot, pixels, False, film)
    on_edge = np.empty(len(pixels), bool)
    spread(find_edges, len(pixels), film, pixels, on_edge, pieces=1)
    edges = pixels.take(np.flatnonzero(on_edge), axis=0)
    spread(shade_pixels, len(edges), shot, edges, True, film, pieces=2)
    return film


def develop(colours: NDArray[np.float32]) -> Pixels:
    """Linear light as sRGB bytes."""
    pixels = np.empty(colours.shape, np.uint8)
    spread(_tone, pixels.size, colours.reshape(-1), TONES, pixels.reshape(-1), pieces=1)
    return pixels


def spread(work: object, count: int, *arguments: object, pieces: int = 4) -> None:
    """Runs a kernel over `count` items, in so many `pieces` for each core. Uneven work needs more of them."""
    in_chunks(work, count, *arguments, chunk=-(-count // (pieces * CORES)))  # type: ignore[arg-type]


@functools.lru_cache(maxsize=8)
def _in_tiles(width: int, height: int) -> NDArray[np.int32]:
    """The x and y of every pixel, in tiles of four by two: one packet each."""
    y, x = np.indices((height, width), np.int32).reshape(2, -1)
    return np.column_stack([x, y])[np.argsort(y // 2 * width + x // 4, kind="stable")]


@kernel(nogil=True)
def _tone(first: int, stop: int, light: NDArray[np.float32], tones: Pixels, pixels: Pixels) -> None:
    for index in range(first, stop):
        step = light[index] * ((TONE_STEPS - 1) / BRIGHTEST) + 0.5
        pixels[index] = tones[int(min(step, TONE_STEPS - 1)) if step > 0.0 else 0]

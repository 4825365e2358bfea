"""The passes that turn a shot into pixels, each spread over every core."""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import LANES
from dollygrip.geometry.threads import CORES, in_chunks
from dollygrip.model.arrays import Floats
from dollygrip.render.ambient import new_cells, smooth_cells, trace_cells
from dollygrip.render.edges import smooth_edges
from dollygrip.render.film import Film, Samples, fill_rows, list_gaps, new_film, new_samples
from dollygrip.render.shading import Shot, shade_pixels
from dollygrip.render.textures import Pixels

AMBIENT_METRES = 1.5
"""How far from a corner its shade reaches."""

PIECES_PER_CORE = 8
"""Some parts of a picture take much longer than others."""

BRIGHTEST, TONE_STEPS = 4.0, 1 << 14
SHOULDER = 0.55
"""Brighter light than this is compressed, so that it nears white and never clips."""


def _tones() -> NDArray[np.uint8]:
    light = np.linspace(0.0, BRIGHTEST, TONE_STEPS)
    light = np.where(light < SHOULDER, light, 1 - (1 - SHOULDER) * np.exp((SHOULDER - light) / (1 - SHOULDER)))
    return np.rint(255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)).astype(
        np.uint8
    )


TONES = _tones()
"""The sRGB byte for each even step of light up to `BRIGHTEST`."""


def expose(shot: Shot, width: int, height: int) -> Film:
    """Traces a picture."""
    cells, samples = new_cells(width, height), new_samples(width, height)
    spread(trace_cells, len(cells), shot.stage, shot.eye, AMBIENT_METRES * shot.lighting.scale, cells)
    smooth_cells(shot.eye, cells)
    grid, film = _first_pixels(width, height), new_film(width, height)
    spread(shade_pixels, len(grid), shot, cells, grid, samples, multiple=LANES)
    spread(_complete_rows, height, shot, cells, samples, film, multiple=8)
    return film


def _complete_rows(first: int, stop: int, shot: Shot, cells: Floats, samples: Samples, film: Film) -> None:
    width = film.depths.shape[1]
    gaps = np.empty(((stop - first) * width, 2), np.int32)
    shade_pixels(0, list_gaps(first, stop, samples, width, gaps), shot, cells, gaps, samples)
    fill_rows(first, stop, samples, shot.paints.atlas, film)


def develop(film: Film) -> Pixels:
    """The picture as sRGB bytes. The film's edges are smoothed in place."""
    smooth_edges(film)
    pixels = np.empty(film.colours.shape, np.uint8)
    spread(_tone, pixels.size, film.colours.reshape(-1), TONES, pixels.reshape(-1))
    return pixels


def spread(work: Callable[..., None], count: int, *arguments: object, multiple: int = 1) -> None:
    """Runs a kernel over `count` items, in pieces whose lengths are a `multiple` of something."""
    piece = multiple * math.ceil(count / (multiple * PIECES_PER_CORE * CORES))
    firsts = iter(range(0, count, piece))

    # Each core takes its own next piece. A job for each piece would wake this thread too often for a frame's budget.
    def take_pieces(*_: int) -> None:
        for first in firsts:
            work(first, min(first + piece, count), *arguments)

    in_chunks(take_pieces, CORES, chunk=1)


@functools.lru_cache(maxsize=8)
def _first_pixels(width: int, height: int) -> NDArray[np.int32]:
    """The x and y of every other pixel of every other row, in tiles of four by two: one packet each."""
    y, x = np.indices((height // 2 + 1, width // 2 + 1), np.int32).reshape(2, -1)
    return 2 * np.column_stack([x, y])[np.argsort(y // 2 * (width + 1) + x, kind="stable")]


@kernel(nogil=True)
def _tone(first: int, stop: int, light: NDArray[np.float32], tones: Pixels, pixels: Pixels) -> None:
    for index in range(first, stop):
        step = light[index] * ((TONE_STEPS - 1) / BRIGHTEST) + 0.5
        pixels[index] = tones[int(min(step, TONE_STEPS - 1)) if step > 0.0 else 0]

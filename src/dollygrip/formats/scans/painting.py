"""The scan's colours as textures, so that a patterned wall can still be a few triangles. Lengths are in cells.

Each triangle has a rectangle of its own, along its longest side. Rectangles are packed in rows, tallest first.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.scans.lattice import slot_of
from dollygrip.formats.scans.occupancy import Occupancy
from dollygrip.formats.scans.skin import MARGIN
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import ZERO, add, clamp, cross, dot, moved, row, scaled, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec

LONGEST_SIDE, MOST_TEXELS = 2048, 14_000_000
BORDER = 1
"""Texels round each rectangle, which keep its neighbours out of it when the texture is seen from afar."""


class Painting(NamedTuple):
    corners: Floats
    """(n, 3, 3): the triangles, each with its longest side first."""
    uvs: NDArray[np.float32]
    pages: Ints
    """The texture of each triangle."""
    textures: NDArray[np.uint8]


def painted(corners: Floats, solid: Occupancy) -> Painting:
    sides = np.linalg.norm(np.roll(corners, -1, axis=1) - corners, axis=2)
    corners = np.take_along_axis(corners, (sides.argmax(axis=1)[:, None, None] + np.arange(3)[:, None]) % 3, axis=1)
    base, spoke, lengths = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0], sides.max(axis=1).clip(1e-9)
    apexes = (np.einsum("ij,ij->i", base, spoke) / lengths**2).clip(0, 1)
    extents = np.column_stack([lengths, np.linalg.norm(np.cross(base, spoke), axis=1) / lengths])
    spans = np.ceil(extents)
    while (spans + 2 * BORDER + 1).prod(axis=1).sum() > MOST_TEXELS and spans.max() > 1:
        spans = np.ceil(extents := 0.85 * extents)
    sizes = (spans.clip(1) + 2 * BORDER + 1).clip(max=LONGEST_SIDE).astype(np.int64)
    side = min(1 << math.ceil(math.log2(max(math.sqrt(1.2 * sizes.prod(axis=1).sum()), sizes.max()))), LONGEST_SIDE)
    places = np.empty((len(corners), 3), np.int64)
    _pack(sizes, np.argsort(-sizes[:, 1], kind="stable"), side, places)
    usual = 255 * solid.colours[1 : solid.used[0]].mean(axis=0)
    textures = np.full((places[:, 2].max() + 1, side, side, 3), usual.astype(np.uint8))
    in_chunks(_paint, len(corners), solid, corners, apexes, sizes, places, textures, chunk=1 << 12)
    shares = np.zeros((len(corners), 3, 2))
    shares[:, 1, 0], shares[:, 2, 0], shares[:, 2, 1] = 1, apexes, 1
    uvs = (places[:, None, :2] + BORDER + 0.5 + shares * (sizes[:, None] - 2 * BORDER - 1)) / side
    return Painting(corners, uvs.astype(np.float32), places[:, 2].copy(), textures)


@kernel
def _pack(sizes: Ints, order: Ints, side: int, places: Ints) -> None:
    left, top, height, page = side, 0, 0, 0
    for face in order:
        if left + sizes[face, 0] > side:
            left, top, height = 0, top + height, sizes[face, 1]
        if top + height > side:
            top, page = 0, page + 1
        places[face, 0], places[face, 1], places[face, 2] = left, top, page
        left += sizes[face, 0]


@kernel(nogil=True)
def _paint(
    first: int, stop: int, solid: Occupancy, corners: Floats, apexes: Floats, sizes: Ints, places: Ints, textures: Any
) -> None:
    for face in range(first, stop):
        start, apex = row(corners[face], 0), apexes[face]
        base = sub(row(corners[face], 1), start)
        rise = moved(sub(row(corners[face], 2), start), base, -apex)
        start = moved(start, unit(cross(base, rise)), -MARGIN)
        across, down = sizes[face, 0] - 2 * BORDER - 1, sizes[face, 1] - 2 * BORDER - 1
        colour = row(solid.colours, 1)
        for y in range(sizes[face, 1]):
            v = clamp((y - BORDER) / down, 0.0, 1.0)
            # Beyond the triangle, and a texel's slack, each row repeats its last colour.
            inner, last = max(v - 1 / down, 0.0), -1.0
            low, high = inner * apex - 1 / across, 1 - inner * (1 - apex) + 1 / across
            for x in range(sizes[face, 0]):
                u = clamp((x - BORDER) / across, max(low, 0.0), min(high, 1.0))
                if u != last:
                    colour, last = _colour_at(solid, moved(moved(start, base, u), rise, v), colour), u
                for channel in range(3):
                    textures[places[face, 2], places[face, 1] + y, places[face, 0] + x, channel] = (
                        255 * colour[channel] + 0.5
                    )


@kernel
def _colour_at(solid: Occupancy, point: Vec, otherwise: Vec) -> Vec:
    """A blend of the discs that own the nodes round the point, in which the nearest count most."""
    total, colour = 0.0, ZERO
    x, y, z = math.floor(point[0]), math.floor(point[1]), math.floor(point[2])
    for corner in range(8):
        disc = solid.owners[slot_of(solid.lattice, x + (corner >> 2), y + (corner >> 1 & 1), z + (corner & 1), False)]
        if disc:
            spoke = sub(row(solid.centres, disc), point)
            weight = 1 / (0.3 + dot(spoke, spoke)) ** 2
            total, colour = total + weight, add(colour, scaled(row(solid.colours, disc), weight))
    return scaled(colour, 1 / total) if total > 0.0 else otherwise

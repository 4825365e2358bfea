"""How sharply triangle soup folds at each of its edges. Faces meet where their corners coincide, shared or not."""

from typing import NamedTuple

import numpy as np

from dollygrip.geometry.chance import keyed
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import add, cross, dot, row, scaled, set_row, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.roadmap.cells import ITEM, ITEM_BITS, along_z_curve, cell_key

IN_FRONT, BEHIND = 1, 2

_NONE, _SEVERAL = -1, -2
_WELD = 1e-3
"""In camera radii."""
_DOUBLED = 0.99
"""A face that folds back as flat as this is the other side of a sheet."""
_CHUNK = 1 << 16


class Surface(NamedTuple):
    vertices: Floats
    faces: Ints
    """Those that are near in space are near in the list."""
    flatness: Floats
    """For each side of each face, the cosine of its fold with the next face. 0 for a right angle or sharper, and
    unless exactly two faces share it."""
    leans: Ints
    """Where that next face may be: `IN_FRONT` of this one, `BEHIND` it, or both. 0 at the rim of a sheet."""


def folded(vertices: Floats, faces: Ints, camera_radius: float, cell: float) -> tuple[Surface, int]:
    """The surface, and how many cells of that size hold the middle of a face."""
    order, cells = along_z_curve(middles_of(vertices, faces), cell)
    surface = Surface(vertices, faces.take(order, 0), np.zeros(faces.shape, np.float32), np.zeros(faces.shape, np.int8))
    keys = np.empty(faces.size, np.int64)
    in_chunks(_key_sides, len(faces), surface, _WELD * camera_radius, keys, chunk=_CHUNK)
    keys.sort()
    partners = np.full(faces.size, _NONE, np.int32)
    in_chunks(_pair, len(keys), keys, partners, chunk=4 * _CHUNK)
    in_chunks(_fold, len(faces), surface, partners, chunk=_CHUNK)
    return surface, cells


def middles_of(vertices: Floats, faces: Ints) -> Floats:
    middles = np.empty((len(faces), 3))
    in_chunks(_find_middles, len(faces), vertices, faces, middles, chunk=_CHUNK)
    return middles


@kernel
def corner(surface: Surface, face: int, index: int) -> Vec:
    return row(surface.vertices, surface.faces[face, index % 3])


@kernel
def area_normal(surface: Surface, face: int) -> Vec:
    """As long as twice the face's area."""
    first = corner(surface, face, 0)
    return cross(sub(corner(surface, face, 1), first), sub(corner(surface, face, 2), first))


@kernel
def has_area(normal: Vec, camera_radius: float) -> bool:
    return dot(normal, normal) > 1e-24 * (camera_radius * camera_radius) * (camera_radius * camera_radius)


@kernel
def middle_of(vertices: Floats, faces: Ints, face: int) -> Vec:
    total = add(row(vertices, faces[face, 0]), row(vertices, faces[face, 1]))
    return scaled(add(total, row(vertices, faces[face, 2])), 1.0 / 3.0)


@kernel(nogil=True)
def _find_middles(first: int, stop: int, vertices: Floats, faces: Ints, middles: Floats) -> None:
    for face in range(first, stop):
        set_row(middles, face, middle_of(vertices, faces, face))


@kernel(nogil=True)
def _key_sides(first: int, stop: int, surface: Surface, weld: float, keys: Ints) -> None:
    """Sides with the same two ends get the same high bits. Those of faces without area are keyed apart."""
    shift = (0.5 * weld, 0.5 * weld, 0.5 * weld)  # Round coordinates would lie on the borders of cells.
    for face in range(first, stop):
        kind = 0 if has_area(area_normal(surface, face), weld / _WELD) else face + 1
        start = cell_key(add(corner(surface, face, 0), shift), weld, kind)
        for side in range(3):
            end = cell_key(add(corner(surface, face, side + 1), shift), weld, kind)
            keys[3 * face + side] = (keyed(min(start, end), max(start, end)) << 10) & ~ITEM | 3 * face + side
            start = end


@kernel(nogil=True)
def _pair(first: int, stop: int, keys: Ints, partners: Ints) -> None:
    for index in range(first, min(stop, len(keys) - 1)):
        edge = keys[index] >> ITEM_BITS
        has_third = index > 0 and keys[index - 1] >> ITEM_BITS == edge
        has_third |= index + 2 < len(keys) and keys[index + 2] >> ITEM_BITS == edge
        if keys[index + 1] >> ITEM_BITS == edge:
            one, other = keys[index] & ITEM, keys[index + 1] & ITEM
            partners[one], partners[other] = (_SEVERAL, _SEVERAL) if has_third else (other, one)


@kernel(nogil=True)
def _fold(first: int, stop: int, surface: Surface, partners: Ints) -> None:
    for face in range(first, stop):
        normal = unit(area_normal(surface, face))
        for side in range(3):
            partner = int(np.int64(partners[3 * face + side]))
            if partner == _SEVERAL:
                surface.leans[face, side] = IN_FRONT | BEHIND
            elif partner >= 0:
                start = corner(surface, face, side)
                across = sub(corner(surface, partner // 3, partner + 2), start)
                flatness = abs(dot(normal, unit(area_normal(surface, partner // 3))))
                turns_back = dot(across, cross(normal, sub(corner(surface, face, side + 1), start))) > 0.0
                if not turns_back or flatness < _DOUBLED:
                    surface.flatness[face, side] = 0.0 if turns_back else flatness
                    surface.leans[face, side] = IN_FRONT if dot(across, normal) > 0.0 else BEHIND

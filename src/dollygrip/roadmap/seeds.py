"""Where a bake looks first, from the level's own edges and faces, so that its cost follows detail and not size.

Every opening has a rim of edges that are not flat, so a probe beside each such edge finds every door, however tight.
A probe is dear and a ray is cheap. So a ray measures the gap in front of each place first, and of all the places that
face one gap, only one is probed.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rays import blocked, first_hit
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import Progress, in_chunks
from dollygrip.geometry.vectors import ZERO, cross, distance, lerp, moved, norm, scaled, set_row, set_vec, sub, unit
from dollygrip.model.arrays import Floats, Ints, Vec
from dollygrip.roadmap.cells import cell_key, is_marked, mark
from dollygrip.roadmap.folds import BEHIND, IN_FRONT, Surface, area_normal, corner, has_area, middle_of
from dollygrip.roadmap.site import VAST

_FLAT, _GENTLE, _SHARP = np.cos(np.radians([4.0, 20.0, 50.0]))
_MOST_PROBES_PER_EDGE = 9
_RUN = 4096

# In camera radii.
TIGHT_GAP = 4.0
"""A gap that is narrower than this holds no sphere but those of a passage."""
_PROBE_SPACING, _FACE_SPACING, _DETAIL_SPACING = 2.5, 8.0, 4.0
_WIDE_GAP, _WIDEST_GAP, _TOUCHING, _HAIR = 7.5, 20.0, 1 / 3, 0.02

_EDGE, _FACE, _DETAIL, _GAP = 0, 16, 32, 48
"""Kinds of cell. Each has 16 numbers, for the main axes of a probe's directions."""


PROBE = np.dtype(
    [
        ("seed", "f8", (3,)),  # One camera radius from the level.
        ("edge", "f8", (3,)),  # The way of the edge that it is beside; zero over a face.
        ("middle", "f8", (3,)),  # Of the gap that it faces.
        ("width", "f8"),  # Of that gap; inf if none was found.
    ]
)


class Seeds(NamedTuple):
    probes: NDArray[Any]
    """Of `PROBE`."""
    details: Floats
    """Corners of the level. Spheres are larger the further they are from these."""


class _Patch(NamedTuple):
    """The search of one run of faces."""

    solids: Solids
    radius: float
    grain: float
    taken: Ints
    probes: NDArray[Any]
    details: Floats
    counts: Ints


def all_opaque(solids: Solids) -> Solids:
    """A table in which rays stop at all that stops a camera, glass too."""
    table = solids.copy()
    table["opaque_tree"] = table["solid_tree"]
    return table


def find_seeds(
    solids: Solids, surface: Surface, camera_radius: float, grain: float, progress: Progress | None = None
) -> Seeds:
    """For those faces, among all that is in `solids`, which must be `all_opaque`. A larger `grain` gives fewer."""
    found = {}

    def search(first: int, stop: int) -> None:
        most = 2 * (stop - first + np.count_nonzero(surface.flatness[first:stop] < _FLAT) * _MOST_PROBES_PER_EDGE)
        arrays = (
            np.zeros(16 * _RUN, np.int64),
            np.empty(most, PROBE),
            np.empty((3 * (stop - first), 3)),
            np.zeros(2, np.int64),
        )
        patch = _Patch(solids, camera_radius, grain, *arrays)
        _search(first, stop, surface, patch)
        found[first] = patch.probes[: patch.counts[0]].copy(), patch.details[: patch.counts[1]].copy()

    in_chunks(search, len(surface.faces), chunk=_RUN, progress=progress)
    probes, details = zip(*(found[first] for first in sorted(found)), strict=True)
    return Seeds(np.concatenate(probes), np.vstack(details))


@kernel(nogil=True)
def _search(first: int, stop: int, surface: Surface, patch: _Patch) -> None:
    for face in range(first, stop):
        normal = area_normal(surface, face)
        if not has_area(normal, patch.radius):
            continue
        normal, middle = scaled(normal, 1.0 / norm(normal)), middle_of(surface.vertices, surface.faces, face)
        if mark(
            patch.taken,
            cell_key(middle, _FACE_SPACING * math.sqrt(patch.grain) * patch.radius, _FACE + _main_axis(normal)),
        ):
            for sign in (1.0, -1.0):
                _consider(patch, middle, scaled(normal, sign), ZERO, _FACE_SPACING * patch.grain)
        for side in range(3):
            flatness, start = surface.flatness[face, side], corner(surface, face, side)
            if flatness < _FLAT:
                lean = surface.leans[face, side]
                _along_edge(patch, start, corner(surface, face, side + 1), normal, flatness < _SHARP, lean)
            if flatness < _GENTLE and mark(
                patch.taken, cell_key(start, _DETAIL_SPACING * patch.grain * patch.radius, _DETAIL)
            ):
                set_row(patch.details, patch.counts[1], start)
                patch.counts[1] += 1


@kernel
def _along_edge(patch: _Patch, start: Vec, end: Vec, normal: Vec, is_sharp: bool, lean: int) -> None:
    """A sharp edge is probed straight out along its face, which is across the opening; a gentle one on both sides."""
    radius, way, spacing = patch.radius, unit(sub(end, start)), _PROBE_SPACING * patch.grain * patch.grain
    # An odd number, from the middle outwards, so that the first is in the middle of a small window's side.
    count = int(min(distance(start, end) / (_PROBE_SPACING * patch.grain * radius), _MOST_PROBES_PER_EDGE)) | 1
    for index in range(count):
        place = lerp(start, end, 0.5 + (index + 1) // 2 * (1 - 2 * (index & 1)) / count)
        for side in range(1 if is_sharp else 2):
            out = cross(way, normal) if is_sharp else scaled(normal, 1.0 - 2.0 * side)
            seed, kind = moved(place, out, radius), _EDGE + 3 * _main_axis(out) + _main_axis(way)
            key, reach = cell_key(seed, _PROBE_SPACING * radius, kind), _TOUCHING * radius
            if not mark(patch.taken, key):
                continue
            # Most sharp edges of a soup butt against a face that carries on where theirs stops.
            if is_sharp and blocked(patch.solids, moved(seed, normal, reach), moved(seed, normal, -reach)):
                continue
            if not is_sharp:
                _consider(patch, place, out, way, spacing)
            elif lean:  # A ray in the plane of a wall's face would only graze the far side of its door.
                for bit, sign in ((IN_FRONT, 1.0), (BEHIND, -1.0)):
                    if lean & bit:
                        _consider(patch, moved(place, normal, sign * _HAIR * radius), out, way, spacing)
            else:  # No ray finds the far side of a hole in a sheet.
                _keep(patch, seed, way, seed, math.inf, cell_key(seed, _PROBE_SPACING * radius, kind + _GAP))


@kernel
def _consider(patch: _Patch, place: Vec, out: Vec, way: Vec, spacing: float) -> None:
    """Keeps one probe for each gap, in cells as wide as it is; and with nothing in front, one for each `spacing`."""
    radius, seed = patch.radius, moved(place, out, patch.radius)
    ahead = first_hit(patch.solids, moved(place, out, _TOUCHING * radius), out, _WIDEST_GAP * radius).distance
    width, kind = ahead + _TOUCHING * radius, _GAP + 3 * _main_axis(out) + _main_axis(way)
    if width == math.inf:
        is_forward = out[0] + out[1] + out[2] > 0.0
        if way == ZERO or patch.grain <= VAST:
            _keep(patch, seed, way, seed, width, cell_key(seed, spacing * radius, kind + 16 * (1 + is_forward)))
    elif width > (TIGHT_GAP if patch.grain > VAST else 2.0) * radius:
        middle = moved(place, out, width / 2.0)
        _keep(patch, seed, way, middle, width, _gap_key(patch, middle, out, way, width))


@kernel
def _gap_key(patch: _Patch, middle: Vec, out: Vec, way: Vec, width: float) -> int:
    """Cells are long along the edge and narrow across it, or a door would pass for a like gap beside it.

    Over a face they are wide all round. So they are for a wide gap in a vast level, which growth finds by itself.
    """
    is_rough = way == ZERO or (patch.grain > VAST and width > _WIDE_GAP * patch.radius)
    step = 2.0 if is_rough else 1.25
    size, axis, (x, y, z) = round(math.log(width / patch.radius) / math.log(step)), _main_axis(way), middle
    kind, cell = _GAP + 48 + 16 * size + 3 * _main_axis(out), step**size * patch.radius
    if is_rough:
        return cell_key(middle, 2.0 * cell, -kind)
    squeezed = x / 4.0 if axis == 0 else x, y / 4.0 if axis == 1 else y, z / 4.0 if axis == 2 else z
    return cell_key(squeezed, 0.5 * cell, kind + axis)


@kernel
def _keep(patch: _Patch, seed: Vec, way: Vec, middle: Vec, width: float, key: int) -> None:
    """Unless that key has a probe already, or this one lies in or against another face."""
    touching = _TOUCHING * patch.radius
    if not is_marked(patch.taken, key) and clearance(patch.solids, seed, touching) == touching:
        probe = patch.probes[patch.counts[0]]
        probe.width = width
        mark(patch.taken, key)
        set_vec(probe.seed, seed)
        set_vec(probe.edge, way)
        set_vec(probe.middle, middle)
        patch.counts[0] += 1


@kernel
def _main_axis(direction: Vec) -> int:
    x, y, z = abs(direction[0]), abs(direction[1]), abs(direction[2])
    return 0 if x >= max(y, z) else 1 if y >= z else 2

"""Where a bake looks first, from the level's own edges and faces, so that its cost follows detail and not size.

Every opening has a rim of edges that are not flat, so a probe beside each such edge finds every door, however tight.
"""

from typing import NamedTuple

import numpy as np

from dollygrip.model.arrays import Bools, Floats, Ints

_FLAT, _GENTLE, _SHARP = np.cos(np.radians([4.0, 20.0, 50.0]))
_MOST_PROBES_PER_EDGE = 9

# In camera radii.
_PROBE_SPACING, _FACE_SPACING, _DETAIL_SPACING = 2.5, 8.0, 4.0


class Seeds(NamedTuple):
    probes: Floats
    """Rows of a point one camera radius from the level, and the way of the edge that it is beside, if any."""
    details: Floats
    """Corners of the level. Spheres are larger the further they are from these."""


def find_seeds(vertices: Floats, faces: Ints, camera_radius: float) -> Seeds:
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    solid = np.einsum("ij,ij->i", normals, normals) > 1e-24 * camera_radius**4
    corners, normals = corners[solid], _unit(normals[solid])
    flatness = _flatness(_hashed(np.round(vertices / (1e-3 * camera_radius)))[faces[solid]], normals)

    face, side = np.nonzero(flatness < _FLAT)
    starts, ends, flatness = corners[face, side], corners[face, (side + 1) % 3], flatness[face, side]
    details = starts[flatness < _GENTLE]
    centres = corners.mean(axis=1)
    spread = _one_per_cell(centres, _FACE_SPACING * camera_radius, normals)
    over_faces = np.vstack([centres[spread] + sign * camera_radius * normals[spread] for sign in (1, -1)])
    beside_edges = _edge_probes(starts, ends, normals[face], flatness < _SHARP, camera_radius)
    return Seeds(
        np.vstack([np.hstack([over_faces, np.zeros_like(over_faces)]), beside_edges]),
        details[_one_per_cell(details, _DETAIL_SPACING * camera_radius)],
    )


def _flatness(corner_keys: Ints, normals: Floats) -> Floats:
    """For each side of each face, the cosine of its fold with the next face. 0 unless exactly two faces share it."""
    following = np.roll(corner_keys, -1, axis=1)
    keys = (np.minimum(corner_keys, following) * 0x2545F4914F6CDD1D + np.maximum(corner_keys, following)).ravel()
    order = np.argsort(keys)
    same = np.r_[False, np.diff(keys[order]) == 0, False]
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    one, other = order[pairs], order[pairs + 1]
    flatness = np.zeros(len(keys))
    flatness[one] = flatness[other] = abs(np.einsum("ij,ij->i", normals[one // 3], normals[other // 3]))
    return flatness.reshape(-1, 3)


def _edge_probes(starts: Floats, ends: Floats, normals: Floats, sharp: Bools, camera_radius: float) -> Floats:
    """A sharp edge is probed straight out along its face, which is across the opening; a gentle one on both sides."""
    spacing, spans = _PROBE_SPACING * camera_radius, ends - starts
    ways = _unit(spans)
    gentle = np.flatnonzero(~sharp)
    edges = np.r_[np.arange(len(starts)), gentle]
    outs = np.vstack([np.where(sharp[:, None], np.cross(ways, normals), normals), -normals[gentle]])
    # An odd number, so that one is in the middle of a small window's side.
    counts = (np.linalg.norm(spans[edges], axis=1) / spacing).clip(max=_MOST_PROBES_PER_EDGE).astype(int) | 1
    item = np.repeat(np.arange(len(edges)), counts)
    shares = (np.arange(len(item)) - (np.cumsum(counts) - counts)[item] + 0.5) / counts[item]
    points = starts[edges[item]] + shares[:, None] * spans[edges[item]] + camera_radius * outs[item]
    kept = _one_per_cell(points, spacing, outs[item], ways[edges[item]])
    return np.hstack([points[kept], ways[edges[item[kept]]]])


def _one_per_cell(points: Floats, cell: float, *directions: Floats) -> Ints:
    """The first point in each cell of a grid, for each main axis that its directions may have."""
    columns = np.column_stack([np.floor(points / cell), *(abs(each).argmax(axis=1) for each in directions)])
    return np.sort(np.unique(_hashed(columns), return_index=True)[1])


def _hashed(columns: Floats) -> Ints:
    keys = np.zeros(len(columns), np.int64)
    for column in columns.astype(np.int64).T:
        keys = (keys + column) * 0x5851F42D4C957F2D
        keys ^= keys >> 29
    return keys


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

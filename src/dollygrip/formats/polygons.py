"""Polygons as triangles. A fan would close the doorway in a concave wall, so those are cut ear by ear."""

import numpy as np

from dollygrip.model.arrays import Floats, Ints


def triangulated(corners: Floats, sizes: Ints) -> tuple[Ints, Ints]:
    """Rows of three indices into `corners`, which lists each polygon's points in turn, and each row's polygon."""
    if (sizes == 3).all():
        return np.arange(len(corners)).reshape(-1, 3), np.arange(len(sizes))
    firsts = np.cumsum(sizes) - sizes
    rows, owners = [np.empty((0, 3), np.int64)], [np.empty(0, np.int64)]
    for size in np.unique(sizes[sizes >= 3]).tolist():
        polygons = np.flatnonzero(sizes == size)
        rings = firsts[polygons, None] + np.arange(size)
        concave = _concave(corners[rings]) if size > 3 else np.zeros(len(rings), bool)
        fan = np.column_stack([np.zeros(size - 2, int), np.arange(1, size - 1), np.arange(2, size)])
        rows.append(rings[~concave][:, fan].reshape(-1, 3))
        owners.append(np.repeat(polygons[~concave], size - 2))
        for polygon, ring in zip(polygons[concave], rings[concave], strict=True):
            rows.append(ring[ears(corners[ring], [size])])
            owners.append(np.full(len(rows[-1]), polygon))
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    return np.concatenate(rows)[order], owner[order]


def ears(points: Floats, ring_ends: list[int]) -> Ints:
    """The triangles of one polygon: its outline, then any holes."""
    import mapbox_earcut

    flat = np.delete(points, abs(_normals(points[None, : ring_ends[0]])[0]).argmax(), axis=1)
    return mapbox_earcut.triangulate_float64(np.ascontiguousarray(flat), np.array(ring_ends, np.uint32)).reshape(-1, 3)


def _normals(rings: Floats) -> Floats:
    spokes = rings - rings[:, :1]
    return np.cross(spokes[:, :-1], spokes[:, 1:]).sum(axis=1)


def _concave(rings: Floats) -> np.ndarray:
    """Whether some triangle of each ring's fan is turned over."""
    spokes = rings[:, 1:] - rings[:, :1]
    blades = np.cross(spokes[:, :-1], spokes[:, 1:])
    normals = blades.sum(axis=1)
    return np.einsum("ijk,ik->ij", blades, normals).min(axis=1) < -1e-9 * np.einsum("ik,ik->i", normals, normals)


def strip(indices: Ints) -> Ints:
    return np.column_stack([indices[:-2], indices[1:-1], indices[2:]])


def fan(indices: Ints) -> Ints:
    return np.column_stack([np.repeat(indices[:1], len(indices[2:])), indices[1:-1], indices[2:]])

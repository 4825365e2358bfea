"""One rigid set of triangles, checked and indexed for queries."""

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.clearance import callbacks
from dollygrip.geometry.embree import TriangleTree
from dollygrip.geometry.solids import Solid
from dollygrip.model.arrays import Floats, Ints, as_floats
from dollygrip.model.errors import BadInput

MOST_FACES = 100_000_000
FURTHEST = 1e12
"""Metres from the origin. Embree drops, in silence, triangles that are much further."""


def checked_triangles(vertices: ArrayLike, faces: ArrayLike) -> tuple[Floats, Ints]:
    """Finite float64 vertices and int32 faces that index them."""
    points = as_floats("vertices", vertices if np.size(vertices) else np.empty((0, 3)), None, 3)
    corners = np.asarray(faces) if np.size(faces) else np.empty((0, 3), np.int32)
    if corners.ndim != 2 or corners.shape[1] != 3 or corners.dtype.kind not in "iu":
        raise BadInput(f"faces must be whole numbers of shape (n, 3), not {corners.dtype} of shape {corners.shape}")
    if len(corners) > MOST_FACES:
        raise BadInput(f"{len(corners):,} triangles are over the limit of {MOST_FACES:,}")
    if len(corners) and not 0 <= corners.min() <= corners.max() < len(points):
        face = np.argwhere((corners < 0) | (corners >= len(points)))[0, 0]
        raise BadInput(f"faces[{face}] is {corners[face].tolist()}, but there are {len(points)} vertices")
    if len(points) and max(-points.min(), points.max()) > FURTHEST:
        raise BadInput(f"vertices[{abs(points).max(axis=1).argmax()}] is over {FURTHEST:g} m from the origin")
    return points, np.array(corners, np.int32, order="C")


class Shape:
    """Triangles, kept relative to a `pivot` among them, because Embree works in float32."""

    def __init__(self, vertices: ArrayLike, faces: ArrayLike, see_through: ArrayLike = False) -> None:
        self.vertices, self.faces = checked_triangles(vertices, faces)
        if np.ndim(see_through) and np.shape(see_through) != (len(self.faces),):
            raise BadInput(f"see_through must have one flag for each of the {len(self.faces)} faces")
        self.see_through = np.broadcast_to(np.array(see_through, bool), len(self.faces))
        sample, beside = self.vertices[self.faces[:: 1 + len(self.faces) // 10_000, :2].T]
        self._grit = np.median(np.linalg.norm(beside - sample, axis=1)) if len(sample) else 0.0
        self.pivot: Floats = np.median(sample, axis=0) if len(sample) else np.zeros(3)
        self._local = self.vertices - self.pivot
        self._reach = np.sqrt(np.einsum("ij,ij->i", self._local, self._local).max(initial=0.0))
        self._solid = self._opaque = TriangleTree(self._local, self.faces)
        if self.see_through.any():
            # Embree leaves out a face with a NaN corner, and the other faces keep their numbers.
            opaque = np.where(self.see_through[:, None], len(self._local), self.faces)
            self._opaque = TriangleTree(np.vstack([self._local, np.full(3, np.nan)]), opaque)

    def solid(self) -> Solid:
        """Its row of the solids table, where it was modelled."""
        trees = self._solid.address, self._opaque.address, self._local.ctypes.data, self.faces.ctypes.data
        return (
            self.pivot,
            (0, 0, 0, 1),
            self._reach,
            self._grit,
            *trees,
            *(callback.address for callback in callbacks()),
        )

"""One moment of a scene as Embree sees it: the level, the movers where they now are, figures and marks."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.geometry.embree import TriangleTree, device, rtc
from dollygrip.geometry.solids import Solid, Solids
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats
from dollygrip.render.figures import END, END_RADIUS, MARK_RADIUS, START, START_RADIUS

_ROUND_CONES, _ORIENTED_DISCS, _INSTANCE = 16, 52, 121  # RTC_GEOMETRY_TYPE_*
_INDEX, _VERTEX, _NORMAL = 0, 1, 3  # RTC_BUFFER_TYPE_*
_UINT, _FLOAT3, _FLOAT4, _ROWS_3X4 = 0x5001, 0x9003, 0x9004, 0x9134  # RTC_FORMAT_*

MARK_LIFT = 0.05
"""A mark floats this share of its radius above its position, so that the ground there does not hide it."""


class Stage(NamedTuple):
    """Embree scenes, in coordinates whose origin is the level's pivot. An absent scene is 0."""

    opaque: int
    """Everything that stops a view. Its instances are the rows of `solids`, then the figures."""
    figures: int
    """The limbs alone."""
    veils: int
    """Glass and marks, which tint what is behind them."""
    solids: Solids
    limbs: Floats
    marks: Floats


def glass_trees(world: World) -> list[TriangleTree | None]:
    """The see-through faces of each solid, if it has any."""
    return [
        TriangleTree(shape.vertices - shape.pivot, shape.faces[shape.see_through]) if shape.see_through.any() else None
        for shape in world.shapes
    ]


@contextmanager
def staged(solids: Solids, glass: Sequence[TriangleTree | None], limbs: Floats, marks: Floats) -> Iterator[Stage]:
    """The stage, good until the block ends. The world's own trees are placed in it, not built again."""
    origin = solids[0]["centre"]
    with ExitStack() as cleanup:
        figures = _tree([_cones(limbs, origin)], cleanup) if len(limbs) else 0
        opaque = [_instance(int(solid["opaque_tree"]), solid, origin) for solid in solids]
        # Embree tries cones one ray at a time. As an instance, they are passed over by a whole packet at once.
        opaque += [_instance(figures, solids[0], origin)] if figures else []
        veils = [_instance(tree.address, solid, origin) for solid, tree in zip(solids, glass, strict=True) if tree]
        veils += [_discs(marks, origin)] if len(marks) else []
        yield Stage(_tree(opaque, cleanup), figures, _tree(veils, cleanup) if veils else 0, solids, limbs, marks)


class _Geometry:
    """An Embree geometry, with the buffers that it reads."""

    def __init__(self, kind: int) -> None:
        self.handle = ctypes.c_void_p(rtc.rtcNewGeometry(device(), kind))
        self._buffers: list[NDArray[Any]] = []

    def share(self, kind: int, layout: int, rows: NDArray[Any]) -> None:
        self._buffers.append(rows)
        rtc.rtcSetSharedGeometryBuffer(self.handle, kind, 0, layout, rows.ctypes.data, 0, rows.strides[0], len(rows))

    def release(self) -> None:
        rtc.rtcReleaseGeometry(self.handle)


def _tree(parts: list[_Geometry], cleanup: ExitStack) -> int:
    tree = rtc.rtcNewScene(device())
    cleanup.callback(rtc.rtcReleaseScene, tree)
    for geometry in parts:
        rtc.rtcCommitGeometry(geometry.handle)
        rtc.rtcAttachGeometry(tree, geometry.handle)
        cleanup.callback(geometry.release)
    rtc.rtcCommitScene(tree)
    return tree


def rotation_matrix(rotation_xyzw: Floats) -> Floats:
    """The columns are the turned axes."""
    x, y, z, w = np.divide(rotation_xyzw, math.hypot(*rotation_xyzw))
    crossing = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    return np.eye(3) + 2 * w * crossing + 2 * crossing @ crossing


def _instance(tree: int, solid: Solid, origin: Floats) -> _Geometry:
    transform = np.column_stack([rotation_matrix(solid["rotation_xyzw"]), solid["centre"] - origin])
    geometry = _Geometry(_INSTANCE)
    rtc.rtcSetGeometryInstancedScene(geometry.handle, ctypes.c_void_p(tree))
    rtc.rtcSetGeometryTransform(geometry.handle, 0, _ROWS_3X4, transform.astype(np.float32, order="C").ctypes)
    return geometry


def _cones(limbs: Floats, origin: Floats) -> _Geometry:
    starts, ends, radii = limbs[:, START : START + 3], limbs[:, END : END + 3].copy(), limbs[:, START_RADIUS]
    # Embree needs a cone to have some length, so a ball gets a little.
    ends[:, 2] += np.where(np.linalg.norm(ends - starts, axis=1) < 0.01 * radii, 0.02 * radii, 0.0)
    balls = np.column_stack([starts - origin, radii, ends - origin, limbs[:, END_RADIUS]])
    geometry = _Geometry(_ROUND_CONES)
    geometry.share(_VERTEX, _FLOAT4, balls.astype(np.float32, order="C").reshape(-1, 4))
    geometry.share(_INDEX, _UINT, np.arange(0, 2 * len(limbs), 2, dtype=np.uint32))
    return geometry


def _discs(marks: Floats, origin: Floats) -> _Geometry:
    discs = np.column_stack([marks[:, :3] - origin, marks[:, MARK_RADIUS]])
    # Later marks lie above earlier ones, or those that overlap would flicker.
    discs[:, 2] += MARK_LIFT * marks[:, MARK_RADIUS] * np.linspace(1.0, 2.0, len(marks))
    geometry = _Geometry(_ORIENTED_DISCS)
    geometry.share(_VERTEX, _FLOAT4, discs.astype(np.float32, order="C"))
    geometry.share(_NORMAL, _FLOAT3, np.tile(np.array([0, 0, 1, 0], np.float32), (len(marks), 1)))
    return geometry

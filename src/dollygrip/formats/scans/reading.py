"""A scan as the contents of a level, whether it comes from a file or from arrays."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dollygrip.formats.casting import cast
from dollygrip.formats.contents import Contents, Node, check_count
from dollygrip.formats.plausibility import Scanned, scan_doubts
from dollygrip.formats.scans.cloud import MOST_POINTS, Cloud, Splats, fractions
from dollygrip.formats.scans.keeping import kept_solid
from dollygrip.formats.scans.painting import Painting
from dollygrip.formats.scans.solid import grain_of
from dollygrip.formats.scans.upright import likely_up, patches_of
from dollygrip.formats.source import Source
from dollygrip.geometry.scene import Mesh, Scene
from dollygrip.model.arrays import Floats, Vec, positive
from dollygrip.model.axes import NAMED_AXES, Axes
from dollygrip.model.errors import BadInput

COARSE_GRAIN_M, COARSE_CELL_M = 0.02, 0.3


def scene_from_points(
    points: ArrayLike,
    colours: ArrayLike | None = None,
    *,
    sizes: ArrayLike | None = None,
    rotations_xyzw: ArrayLike | None = None,
    opacities: ArrayLike | None = None,
    up: str | Sequence[float] = "z",
    scale: float = 1.0,
) -> Scene:
    """A solid level from (n, 3) points in any coordinates: `up` is their up axis, and `scale` their metres per unit.

    `colours` are sRGB, to 1 or to 255. With `sizes`, the points are Gaussian splats: these are their three standard
    deviations, not logarithms, and `opacities` run from 0 to 1. One row may stand for all the points.
    """
    axes, places = Axes(up, scale), _numbers("points", points)
    if places.ndim != 2 or places.shape[1] != 3:
        raise BadInput(f"points must have shape (n, 3), not {places.shape}")
    count, splats = len(places), None
    if sizes is not None:
        splats = Splats(
            _rows("opacities", 1.0 if opacities is None else opacities, count).astype(float),
            _rows("sizes", sizes, count, 3).astype(float),
            _rows("rotations_xyzw", (0, 0, 0, 1) if rotations_xyzw is None else rotations_xyzw, count, 4).astype(float),
        )
        if (splats.sizes < 0).any() or (abs(splats.opacities - 0.5) > 0.5).any():
            raise BadInput(
                "sizes must not be negative, and opacities must be from 0 to 1: give no logarithms or logits"
            )
    elif opacities is not None or rotations_xyzw is not None:
        raise BadInput("opacities and rotations_xyzw describe splats, which need sizes too")
    cloud = Cloud(places, None if colours is None else fractions(_rows("colours", colours, count, 3)), splats)
    source = Source(Path("scan"), scale=axes.scale)
    scene = cast(scan_contents(source, cloud, axes.up), axes, {})
    return replace(scene, notes=(*source.notes, *scan_doubts(scene)))


def scan_contents(source: Source, cloud: Cloud, stated_up: Vec | None) -> Contents:
    count, kind = len(cloud.points), "splats" if cloud.splats else "points"
    check_count(kind, count, MOST_POINTS)
    scale = 1.0 if source.scale is None else positive("scale", source.scale)
    cloud = _sound(cloud)
    solid = kept_solid(cloud, scale)
    share = 1 - (1 - solid.left_out) * len(cloud.points) / count
    source.notes.append(
        f"{count:,} {kind} made solid in cells of {solid.cell_m:.2g} m; {share:.1%} left out as faint, stray or far off"
    )
    if (grain := grain_of(cloud.points) * scale) > COARSE_GRAIN_M:
        source.notes.append(f"so far from the origin, floats hold places only to {grain:.2g} m; save it with doubles")
    elif solid.cell_m > COARSE_CELL_M:
        source.notes.append("cells so coarse may close doors; if its unit is not the metre, give --scale")
    elif cloud.splats and source.scale is None:
        source.notes.append("splats trained on photographs have no unit; if these are not in metres, give --scale")
    up = stated_up
    if up is None and cloud.splats:
        up = _splats_up(solid.arrays["corners"] * scale)
    return Contents([Node(source.path.stem, _meshes(solid.arrays))], up="z", true_up=up)


def _meshes(arrays: dict[str, NDArray[Any]]) -> list[Mesh]:
    def mesh(corners: Floats, material: Scanned, uvs: NDArray[Any] | None = None) -> Mesh:
        return Mesh("", corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), material, uvs=uvs)

    if "textures" not in arrays:
        return [mesh(arrays["corners"], Scanned())]
    corners, uvs, pages, textures = Painting(**arrays)
    return [
        mesh(corners[pages == page], Scanned("", (1.0, 1.0, 1.0), texture), uvs[pages == page].reshape(-1, 2))
        for page, texture in enumerate(textures)
    ]


def _splats_up(corners: Floats) -> Vec:
    """Most trainers keep COLMAP's coordinates, in which up is only somewhere near -Y. Other tools turn them to Z."""
    patches = patches_of(corners)
    as_z, as_y = (likely_up(patches, NAMED_AXES[name]) for name in ("z", "-y"))
    return as_z if as_z[2] > 0.7 and (as_z[2] >= -as_y[1] - 1e-9) else as_y


def _sound(cloud: Cloud) -> Cloud:
    """Without the points that are not numbers, which scanners write where they saw nothing. Rotations become unit."""
    with np.errstate(all="ignore"):
        sound = np.isfinite(cloud.points @ np.ones(3, np.float32))
        if splats := cloud.splats:
            lengths = np.linalg.norm(splats.rotations_xyzw, axis=1, keepdims=True)
            sound &= np.isfinite(splats.opacities + splats.sizes @ np.ones(3) + lengths[:, 0])
            turns = np.where(lengths > 0, splats.rotations_xyzw / lengths, (0, 0, 0, 1))
            cloud = cloud._replace(splats=splats._replace(rotations_xyzw=turns))
    if not sound.any():
        raise BadInput("has no points whose values are all numbers")
    return cloud if sound.all() else cloud.only(sound)


def _numbers(name: str, values: ArrayLike) -> np.ndarray:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "iuf" else array.astype(float)
    except (TypeError, ValueError):
        raise BadInput(f"{name} must be an array of numbers") from None


def _rows(name: str, values: ArrayLike, *shape: int) -> np.ndarray:
    array = _numbers(name, values)
    if array.shape not in (shape, shape[1:], ()):
        raise BadInput(f"{name} must have shape {shape}, not {array.shape}")
    return np.broadcast_to(array, shape).copy()

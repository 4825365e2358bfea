"""From a scan's points to the coloured triangles of a solid level."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dollygrip.formats.scans import floaters, splats
from dollygrip.formats.scans.cells import Samples, cell_size, finest_cell, gathered
from dollygrip.formats.scans.cloud import Cloud, sample_of
from dollygrip.formats.scans.gaps import close_gaps, close_holes
from dollygrip.formats.scans.occupancy import occupied, share_inside
from dollygrip.formats.scans.painting import painted
from dollygrip.formats.scans.pinholes import plug_pinholes
from dollygrip.formats.scans.planes import Planes, fitted, neighbours_of
from dollygrip.formats.scans.simplifying import simplified
from dollygrip.formats.scans.skin import skin_of
from dollygrip.model.arrays import Floats
from dollygrip.model.errors import BadInput

LONGEST_GAP_M, WIDEST_HOLE_M = 0.5, 1.3
"""The first is less than a door's width, and the second less than its height."""
SMALLEST_THING_M = 0.15
"""What touches nothing is a floater if its root mean square radius is less than this."""
MOST_CELLS_PER_M = 25
"""A scan whose cells are finer than this is small, or not in metres. The lengths above shrink with its cells."""


class Solid(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    """Those of a `Painting`, or its `corners` alone if the scan has no colours. They are in the cloud's coordinates."""
    cell_m: float
    left_out: float
    """The share of the points that are outside the solid, being faint, stray or far off."""


def solid_of(cloud: Cloud, scale: float) -> Solid:
    """`scale` is in metres per unit."""
    middle = np.median(sample_of(cloud.points).astype(float), axis=0)
    samples, finest = _samples(cloud, middle, scale)
    cells, size = gathered(samples, cell_size(samples.points, finest))
    per_m = min(1 / size, MOST_CELLS_PER_M)
    del samples
    if cloud.splats:
        cells = cells.only(floaters.opaque(cells))
    _check(len(cells.points) > 0)
    near, longest = neighbours_of(cells.points), max(LONGEST_GAP_M * per_m, floaters.TOUCHING)
    planes = fitted(cells, near)
    kept = floaters.real(cells, planes, near, longest, max(SMALLEST_THING_M * per_m, 1.5))
    _check(bool(kept.any()))
    solid = occupied(Planes(*(column[kept] for column in planes)), cells.colours[kept])
    close_gaps(solid, planes, cells.colours, near, kept, longest)
    close_holes(solid, planes.shares[kept], WIDEST_HOLE_M * per_m)
    plug_pinholes(solid)
    left_out = 1 - share_inside(solid, np.ascontiguousarray((sample_of(cloud.points) - middle) * (scale / size)))
    del cells, planes, near
    vertices, faces = simplified(skin_of(solid))
    arrays = {"corners": vertices[faces]} if cloud.colours is None else painted(vertices[faces], solid)._asdict()
    return Solid(arrays | {"corners": arrays["corners"] * (size / scale) + middle}, size, float(left_out))


def grain_of(points: Floats) -> float:
    """The least step that their type can hold, where most of them are."""
    return float(np.spacing(np.median(abs(sample_of(points, 1000)), axis=0).max().astype(np.result_type(points, "f4"))))


def _samples(cloud: Cloud, middle: Floats, scale: float) -> tuple[Samples, float]:
    """In metres from the middle, and the finest cell that they allow."""
    if cloud.splats:
        cloud = cloud.only(splats.worth_keeping(cloud.points, cloud.splats))
        _check(len(cloud.points) > 0)
    points = np.subtract(cloud.points, middle, order="C")
    points *= scale
    colours = np.empty((0, 3), np.float32) if cloud.colours is None else cloud.colours
    blobs = cloud.splats and cloud.splats._replace(sizes=cloud.splats.sizes * scale)
    finest = finest_cell(points, float(np.median(sample_of(blobs.sizes).max(axis=1))) if blobs else 0.0)
    _check(finest > 0)
    finest = max(finest, grain_of(cloud.points) * scale)
    if not blobs:
        return Samples(points, colours, np.empty(0, np.int32), np.empty(0), np.empty(0)), finest
    spread = splats.spread(points, blobs, finest)
    samples = Samples(spread.points, colours, spread.sources, spread.cover, blobs.opacities)
    return samples, spread.step


def _check(something_left: bool) -> None:
    if not something_left:
        raise BadInput("has no surface: its points are too few, too scattered or too faint")

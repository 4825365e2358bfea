"""Joins spheres that just miss each other in open space, where growth from two sides met without overlapping."""

import numpy as np

from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import in_rows, on_stack
from dollygrip.geometry.rays import blocked
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import distance, moved, row, sub, unit
from dollygrip.model.arrays import Floats, Ints
from dollygrip.roadmap.balls import RADIUS, gap_to, set_sphere
from dollygrip.roadmap.cells import along_z_curve, largest_first
from dollygrip.roadmap.detours import is_joined, without_links
from dollygrip.roadmap.grid import MOST_NEAR, Grid, insert, near, with_room
from dollygrip.roadmap.links import Graph
from dollygrip.roadmap.site import SMALLEST, Site

_WIDEST = 3.0
"""In camera radii, times the root of the grain: the gap that is bridged, besides the smaller sphere's radius."""
_DETOUR = 2.5
"""A gap is bridged if the way round is this many times as long."""
_MOST_SPANS, _MOST_BRIDGES, _AT_ONCE = 8, 2, 1024
_SPAN_FLOATS = 4 * _MOST_SPANS


def find_gaps(site: Site, grid: Grid, graph: Graph) -> Ints:
    """Pairs of spheres that want a bridge."""
    across = np.full((len(graph.spheres), _MOST_BRIDGES), -1, np.int32)
    order = along_z_curve(graph.spheres, grid.finest_cell)[0]
    in_chunks(_find_gaps, len(order), site, grid, graph, order, across, chunk=1024)
    return np.column_stack([np.nonzero(across >= 0)[0], across[across >= 0]])


def build_bridges(site: Site, grid: Grid, graph: Graph, pairs: Ints) -> Grid:
    """Those that are still wanted, in turn, since one can serve for the next."""
    pairs = pairs[largest_first(grid.spheres[pairs[:, 0]], grid.finest_cell)]
    for first in range(0, len(pairs), _AT_ONCE):
        grid = with_room(grid, _MOST_SPANS * _AT_ONCE)
        _build(site, grid, without_links(graph), pairs[first : first + _AT_ONCE])
    return grid


@kernel(nogil=True)
def _find_gaps(first: int, stop: int, site: Site, grid: Grid, graph: Graph, order: Ints, across: Ints) -> None:
    spheres, found, spans = grid.spheres, on_stack(MOST_NEAR, np.int64), in_rows(on_stack(_SPAN_FLOATS, np.float64), 4)
    for index in order[first:stop]:
        centre, radius, bridges = row(spheres, index), spheres[index, RADIUS], 0
        count = near(grid, centre, 1.5 * radius + _WIDEST * site.grain**0.5 * site.camera_radius, radius, found)
        for other in found[:count]:
            if bridges == _MOST_BRIDGES or spheres[other, RADIUS] < radius:
                continue
            if gap_to(spheres, other, centre) >= radius and _spanned(site, grid, graph, index, other, spans):
                across[index, bridges], bridges = other, bridges + 1


@kernel
def _build(site: Site, grid: Grid, graph: Graph, pairs: Ints) -> None:
    spans = in_rows(on_stack(_SPAN_FLOATS, np.float64), 4)
    for pair in range(len(pairs)):
        for span in range(_spanned(site, grid, graph, pairs[pair, 0], pairs[pair, 1], spans)):
            insert(grid, row(spans, span), spans[span, RADIUS])


@kernel
def _spanned(site: Site, grid: Grid, graph: Graph, one: int, other: int, spans: Floats) -> int:
    """Lays spheres straight from one to the other, and gives their number; 0 if they do not fit or are not needed."""
    start, end = row(grid.spheres, one), row(grid.spheres, other)
    length, way, gone = distance(start, end), unit(sub(end, start)), grid.spheres[one, RADIUS]
    if blocked(site.level, start, end) or is_joined(grid, graph, one, other, _DETOUR * length):
        return 0
    for span in range(_MOST_SPANS):
        centre = moved(start, way, gone)
        radius = clearance(site.level, centre, length + site.camera_radius) - site.camera_radius
        if radius < SMALLEST / 2 * site.camera_radius:
            break
        set_sphere(spans, span, centre, radius)
        gone += radius
        if gone - 0.2 * radius > length - grid.spheres[other, RADIUS]:
            return span + 1
    return 0

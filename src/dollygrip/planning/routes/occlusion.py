"""Occlusion maps: a free sphere as a focus sees it (Oskam, 6.3 and A.2).

Nothing stands inside the sphere, so all its points on one line of sight are seen or hidden together, and a flat map
describes the whole volume.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import clamp, cross, distance, dot, moved, perpendicular, set_row, sub, unit
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.routes.request import Request, focus_for, hidden_shares

PACKET_POINTS = 3 * PACKET
_TILE = 4
RAYS_ACROSS = 3 * _TILE
"""A map has one cell fewer than this each way, and each cell holds the hidden share of its four corners."""

_HALF = (RAYS_ACROSS - 1) / 2

# A sunflower pattern: even over the disc, with its last points near the rim.
_TURNS = np.arange(PACKET) * math.pi * (3 - math.sqrt(5))
_DISC = 0.92 * np.sqrt(np.arange(PACKET) / (PACKET - 1))[:, None] * np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


class Window(NamedTuple):
    """The projection of a map."""

    focus: Vec
    ahead: Vec
    right: Vec
    up: Vec
    half_width: float
    """One metre from the focus."""


@kernel
def window_on(focus: Vec, centre: Vec, radius: float) -> Window:
    """A focus in the sphere sees all of it, so any finite width will do there."""
    ahead, sine = unit(sub(centre, focus)), min(radius / distance(centre, focus), 0.95)
    right = perpendicular(ahead)
    return Window(focus, ahead, right, cross(right, ahead), sine / math.sqrt(1.0 - sine * sine))


@kernel
def sample_disc(request: Request, centre: Vec, radius: float, points: Floats, shares: Floats) -> tuple[float, float]:
    """Traces a packet of points across a sphere, facing the first focus. Gives the least and most hidden shares."""
    window = window_on(focus_for(request, 0, centre), centre, radius)
    for lane in range(PACKET):
        across = moved(centre, window.right, radius * _DISC[lane, 0])
        set_row(points, lane, moved(across, window.up, radius * _DISC[lane, 1]))
    hidden_shares(request, points, PACKET, shares)
    least, most = 1.0, 0.0
    for lane in range(PACKET):
        least, most = min(least, shares[lane]), max(most, shares[lane])
    return least, most


@kernel
def draw_map(solids: Solids, window: Window, centre: Vec, cells: Floats) -> None:
    """Fills a (RAYS_ACROSS, RAYS_ACROSS) array, but for its last row and column."""
    lines, depth = on_stack(PACKET_FLOATS, np.float64), distance(window.focus, centre)
    for top in range(0, RAYS_ACROSS, _TILE):
        for left in range(0, RAYS_ACROSS, _TILE):
            for lane in range(PACKET):
                x, y = (left + lane % _TILE) / _HALF - 1.0, (top + lane // _TILE) / _HALF - 1.0
                spread = window.half_width / max(1.0, math.sqrt(x * x + y * y))  # Corners fold onto the rim.
                way = moved(moved(window.ahead, window.right, x * spread), window.up, y * spread)
                set_line(lines, lane, window.focus, moved(window.focus, way, depth / dot(way, way)))
            hidden = blocked_lines(solids, lines, PACKET)
            for lane in range(PACKET):
                cells[top + lane // _TILE, left + lane % _TILE] = (hidden >> lane) & 1
    for y in range(RAYS_ACROSS - 1):
        for x in range(RAYS_ACROSS - 1):
            cells[y, x] = (cells[y, x] + cells[y, x + 1] + cells[y + 1, x] + cells[y + 1, x + 1]) / 4.0


@kernel
def on_map(window: Window, point: Vec) -> tuple[float, float]:
    """A point's column and row."""
    offset = sub(point, window.focus)
    scale = _HALF / (window.half_width * max(dot(offset, window.ahead), 1e-9))
    x, y = _HALF + scale * dot(offset, window.right), _HALF + scale * dot(offset, window.up)
    return clamp(x, 0.0, 2.0 * _HALF - 1e-6), clamp(y, 0.0, 2.0 * _HALF - 1e-6)

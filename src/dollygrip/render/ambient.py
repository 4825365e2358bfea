"""How open each surface is to light from all round, which is what gives corners and rooms their shape.

It is traced on a coarse grid of the picture. The cells of each three by three block look in different directions, so
that their average has no noise to flicker.
"""

import math

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import FAR, GEOMETRY, LANES
from dollygrip.geometry.vectors import ZERO, clamp, cross, dot, moved, perpendicular, row, scaled, sub
from dollygrip.model.arrays import Floats
from dollygrip.render.packets import (
    NOTHING,
    PACKET_WORDS,
    Eye,
    Surface,
    aim_lane,
    number,
    set_lane,
    surface_of,
    trace,
    whole,
)
from dollygrip.render.stage import Stage

CELL_PIXELS = 7
POINT, FACING, TRACED, OPENNESS, CELL_COLUMNS = 0, 3, 6, 7, 8

USUAL_OPENNESS = 0.75
"""For a sliver that no cell lies on."""

PLANE_TOLERANCE = 0.02
"""A cell is on another surface if it is this far off the plane, for each metre from the eye."""


def _fan() -> Floats:
    """Nine packets of directions about +Z, denser towards it as light is, along one golden spiral.

    Their lengths vary up to 1, so that shade fades with distance.
    """
    order = np.arange(9 * LANES)
    rings, angles = np.sqrt((order + 0.5) / len(order)), order * math.pi * (3 - math.sqrt(5))
    directions = np.column_stack([rings * np.cos(angles), rings * np.sin(angles), np.sqrt(1 - rings**2)])
    directions *= (0.12 + 0.88 * (order * (math.sqrt(2) - 1) % 1))[:, None]
    sectors = directions[np.argsort(angles % math.tau)].reshape(LANES, 9, 3)
    for lane, sector in enumerate(sectors):  # Each packet gets one from each sector, at mixed heights.
        sector[:] = np.roll(sector[np.argsort(sector[:, 2])], 4 * lane, axis=0)
    return np.ascontiguousarray(sectors.transpose(1, 0, 2)).reshape(-1, 3)


_FAN = _fan()


def new_cells(width: int, height: int) -> Floats:
    return np.zeros((-(-height // CELL_PIXELS), -(-width // CELL_PIXELS), CELL_COLUMNS))


@kernel(nogil=True)
def trace_cells(first: int, stop: int, stage: Stage, eye: Eye, reach: float, cells: Floats) -> None:
    """Fills rows of cells. Nothing further than `reach` from a surface darkens it."""
    rays, fan = on_stack(PACKET_WORDS, np.float32), on_stack(PACKET_WORDS, np.float32)
    width = cells.shape[1]
    for y in range(first, stop):
        for head in range(0, width, LANES):
            for lane in range(LANES):
                aim_lane(rays, lane, eye, (head + lane + 0.5) * CELL_PIXELS, (y + 0.5) * CELL_PIXELS)
            trace(rays, stage.opaque, True)
            for x in range(head, min(head + LANES, width)):
                point, normal, total = ZERO, ZERO, 0.0
                if whole(rays, GEOMETRY, x - head) != NOTHING:
                    _, point, normal = surface_of(stage.solids, rays, x - head)
                    across = perpendicular(normal)
                    along = cross(normal, across)
                    for lane in range(LANES):
                        a, b, c = row(_FAN, (y % 3 * 3 + x % 3) * LANES + lane)
                        set_lane(fan, lane, point, moved(moved(scaled(normal, c), across, a), along, b), 0.0, reach)
                    trace(fan, stage.opaque, False)
                    for lane in range(LANES):
                        total += number(fan, FAR, lane) >= 0.0
                for axis in range(3):
                    cells[y, x, POINT + axis], cells[y, x, FACING + axis] = point[axis], normal[axis]
                cells[y, x, TRACED] = total / LANES


@kernel(nogil=True)
def smooth_cells(eye: Eye, cells: Floats) -> None:
    """Averages each cell with its neighbours on the same surface."""
    height, width = cells.shape[:2]
    for y in range(height):
        for x in range(width):
            point = cells[y, x, POINT], cells[y, x, POINT + 1], cells[y, x, POINT + 2]
            normal = cells[y, x, FACING], cells[y, x, FACING + 1], cells[y, x, FACING + 2]
            surface = Surface(dot(sub(point, eye.position), eye.forward), point, normal)
            total, weights = 0.0, 0.0
            for near_y in range(max(y - 1, 0), min(y + 2, height)):
                for near_x in range(max(x - 1, 0), min(x + 2, width)):
                    weight = _likeness(cells, near_y, near_x, surface)
                    total, weights = total + weight * cells[near_y, near_x, TRACED], weights + weight
            # On a sliver, too few directions were tried to be trusted.
            doubt = 0.1 * (4.5 - weights) ** 2
            cells[y, x, OPENNESS] = (total + doubt * USUAL_OPENNESS) / (weights + doubt)


@kernel
def openness(cells: Floats, x: float, y: float, surface: Surface) -> float:
    """From 0, shut in, to 1, for a surface seen at that place in the picture."""
    across = clamp(x / CELL_PIXELS - 0.5, 0.0, cells.shape[1] - 1.0)
    down = clamp(y / CELL_PIXELS - 0.5, 0.0, cells.shape[0] - 1.0)
    left, top = int(across), int(down)
    total, weights = 1e-3 * USUAL_OPENNESS, 1e-3
    for corner in range(4):
        step_x, step_y = corner & 1, corner >> 1
        near_x, near_y = min(left + step_x, cells.shape[1] - 1), min(top + step_y, cells.shape[0] - 1)
        weight = (1.02 - abs(left + step_x - across)) * (1.02 - abs(top + step_y - down))
        weight *= _likeness(cells, near_y, near_x, surface)
        total, weights = total + weight * cells[near_y, near_x, OPENNESS], weights + weight
    return total / weights


@kernel
def _likeness(cells: Floats, y: int, x: int, surface: Surface) -> float:
    cell = cells[np.uint64(y), np.uint64(x)]
    gap = dot(sub((cell[POINT], cell[POINT + 1], cell[POINT + 2]), surface.point), surface.normal)
    facing = dot((cell[FACING], cell[FACING + 1], cell[FACING + 2]), surface.normal)
    return max(facing - 0.5, 0.0) if abs(gap) < PLANE_TOLERANCE * surface.depth else 0.0

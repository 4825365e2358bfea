"""World queries over arrays, as chunks for the thread pool."""

import numpy as np

from dollygrip.geometry.clearance import clearance, sweep
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, blocked_lines, first_hit, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import row, set_row, unit
from dollygrip.model.arrays import Bools, Floats, Ints


@kernel(nogil=True)
def sight_lines(first: int, stop: int, solids: Solids, starts: Floats, ends: Floats, hidden: Bools) -> None:
    lines = on_stack(PACKET_FLOATS, np.float64)
    for head in range(first, stop, PACKET):
        count = min(PACKET, stop - head)
        for lane in range(count):
            set_line(lines, lane, row(starts, head + lane), row(ends, head + lane))
        mask = blocked_lines(solids, lines, count)
        for lane in range(count):
            hidden[head + lane] = (mask >> lane) & 1


@kernel(nogil=True)
def first_hits(
    first: int, stop: int, solids: Solids, origins: Floats, directions: Floats, found: Floats, faces: Ints
) -> None:
    """Each row of `found` gets the normal and the distance; each of `faces`, the solid and its face."""
    for index in range(first, stop):
        hit = first_hit(solids, row(origins, index), unit(row(directions, index)), np.inf)
        set_row(found, index, hit.normal)
        found[index, 3], faces[index, 0], faces[index, 1] = hit.distance, hit.solid, hit.face


@kernel(nogil=True)
def clearances(first: int, stop: int, solids: Solids, points: Floats, within: float, room: Floats) -> None:
    for index in range(first, stop):
        room[index] = clearance(solids, row(points, index), within)


@kernel(nogil=True)
def sweeps(first: int, stop: int, solids: Solids, starts: Floats, ends: Floats, radius: float, gone: Floats) -> None:
    for index in range(first, stop):
        gone[index] = sweep(solids, row(starts, index), row(ends, index), radius)

"""Plugs the pits and pinholes that chance leaves between points. Light shows through them, and they cost triangles."""

import numpy as np

from dollygrip.formats.scans.lattice import BLOCK, node_at, slot_of, step_to
from dollygrip.formats.scans.occupancy import Occupancy
from dollygrip.geometry.kernel import kernel


def plug_pinholes(solid: Occupancy) -> None:
    _mark(solid)
    owners = solid.owners[: solid.lattice.used[0] * BLOCK]
    np.abs(owners, out=owners)


@kernel
def _mark(solid: Occupancy) -> None:
    """A free node between two solid ones, and beside a third, gets an owner. It is negated, so that none leads on."""
    for slot in range(BLOCK, solid.lattice.used[0] * BLOCK):
        if solid.owners[slot] > 0:
            x, y, z = node_at(solid.lattice, slot)
            for axis in range(3):
                dx, dy, dz = step_to(axis)
                if _owner(solid, x + dx, y + dy, z + dz) == 0 and _owner(solid, x + 2 * dx, y + 2 * dy, z + 2 * dz) > 0:
                    beside = 0
                    for side in range(6):
                        sx, sy, sz = step_to(side)
                        beside += _owner(solid, x + dx + sx, y + dy + sy, z + dz + sz) > 0
                    plug = slot_of(solid.lattice, x + dx, y + dy, z + dz, True) if beside >= 3 else 0
                    if plug >= BLOCK:
                        solid.owners[plug] = -solid.owners[slot]


@kernel
def _owner(solid: Occupancy, x: int, y: int, z: int) -> int:
    return int(np.int64(solid.owners[slot_of(solid.lattice, x, y, z, False)]))

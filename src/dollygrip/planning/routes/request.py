"""What is asked of one leg of a route, and how much of a path sees what it should."""

from typing import NamedTuple

import numpy as np

from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET_FLOATS, blocked, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import TINY, distance, row
from dollygrip.model.arrays import Floats, Vec


class Request(NamedTuple):
    solids: Solids
    foci: Floats
    """(foci, moments, 3): where each is at evenly spaced moments of the leg. One moment means that they stand still."""
    start: Vec
    end: Vec
    radius: float
    """The clearance to keep."""
    hidden_weight: float


@kernel
def edge_cost(request: Request, length: float, hidden_length: float) -> float:
    """Length, with the hidden part counted `hidden_weight` times (Oskam, eq. 5.1)."""
    return length + (request.hidden_weight - 1.0) * hidden_length


@kernel
def focus_for(request: Request, focus: int, eye: Vec) -> Vec:
    """Where a focus is when the camera passes `eye`, judged by how much nearer that is to one end than the other."""
    moments = request.foci.shape[1]
    moment = 0
    if moments > 1:
        gone = distance(request.start, eye)
        moment = int(0.5 + (moments - 1) * gone / max(gone + distance(eye, request.end), TINY))
    return request.foci[focus, moment, 0], request.foci[focus, moment, 1], request.foci[focus, moment, 2]


@kernel
def hidden_share(request: Request, eye: Vec) -> float:
    """The share of the foci that a camera there cannot see."""
    hidden = 0
    for focus in range(len(request.foci)):
        hidden += blocked(request.solids, focus_for(request, focus, eye), eye)
    return hidden / max(len(request.foci), 1)


@kernel
def hidden_shares(request: Request, eyes: Floats, count: int, shares: Floats) -> None:
    """The same for up to a packet of places."""
    lines = on_stack(PACKET_FLOATS, np.float64)
    for lane in range(count):
        shares[lane] = 0.0
    for focus in range(len(request.foci)):
        for lane in range(count):
            set_line(lines, lane, focus_for(request, focus, row(eyes, lane)), row(eyes, lane))
        hidden = blocked_lines(request.solids, lines, count)
        for lane in range(count):
            shares[lane] += ((hidden >> lane) & 1) / len(request.foci)

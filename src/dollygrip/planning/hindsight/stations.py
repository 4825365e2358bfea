"""The places where the search may put the camera at one moment.

A ring of them travels with the subject. Others stand still: marks along its trail, which lead through every door that
it uses, and along the way to the nearest pin.
"""

import contextlib
import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import HEAD, HIPS
from dollygrip.framing.limits import NEAREST
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.vectors import add, lerp, row
from dollygrip.model.arrays import Floats, Ints, Vec, interpolated
from dollygrip.model.errors import NoRoute
from dollygrip.planning.hindsight.take import Take, chest_at, is_pinned
from dollygrip.planning.timing import arc_lengths
from dollygrip.roadmap.roadmap import Roadmap

BEARINGS, DISTANCES = 24, 4
RISES = tuple(map(math.radians, (0.0, -13.0, 22.0)))
"""Elevations of the ring, from the one wished for."""

SQUEEZES = [(1.1 * NEAREST, 10.0), (1.1 * NEAREST, 50.0), (0.6 * NEAREST, 10.0), (0.6 * NEAREST, 50.0)]
SQUEEZED_BEARINGS = 8
"""The ring also has a few places, by distance and elevation in degrees, for a lift or a cupboard."""

RING = BEARINGS * DISTANCES * len(RISES) + SQUEEZED_BEARINGS * len(SQUEEZES)

INNERMOST = 1.25 * NEAREST

MARK_SPACING = 0.35
MARKS_BEHIND, MARKS = 18, 30
"""How many marks of the trail are on offer at once: about 6 m of it behind the subject, and 4 m ahead."""

APPROACH = 24
"""Places on the route from the nearest pin to the subject, and as many on a line from between the pins to it."""

JOURNEY_SPEED = 5.0

STATIONS = RING + MARKS + 2 * APPROACH


class Stations(NamedTuple):
    ring: Floats
    """(RING, 3): offsets from the chest."""
    marks: Floats
    latest_mark: Ints
    """For each sample, the last mark that the subject has passed."""
    approaches: Floats
    """(2 x pins, APPROACH, 3): the way to each pin, and the way back."""
    nearest_pin: Ints
    """For each sample, the approach on offer. Empty, like the next, without pins."""
    between_pins: Floats
    """For each sample, a point that goes steadily from each pin to the next."""


def lay_out(roadmap: Roadmap, take: Take) -> Stations:
    feet, height = take.bodies[:, 0, :3], take.bodies[0, 0, 3]
    gone = arc_lengths(feet)
    spacing = max(MARK_SPACING * take.scale, gone[-1] / len(gone))
    # As high as the head, unless the camera would then stick out above the subject.
    lift = np.clip(height - take.camera_radius, HIPS * height, HEAD * height)
    marks = interpolated(np.arange(gone[-1] // spacing + 1) * spacing, gone, feet + np.array((0.0, 0.0, lift)))
    return Stations(_ring(take), marks, (gone // spacing).astype(np.int64), *_for_pins(roadmap, take))


def _ring(take: Take) -> Floats:
    reaches = np.geomspace(take.wish.distance, min(INNERMOST, take.wish.distance), DISTANCES).tolist()
    circles = [(reach, take.wish.elevation + rise, BEARINGS) for rise in RISES for reach in reaches]
    circles += [(reach, math.radians(rise), SQUEEZED_BEARINGS) for reach, rise in SQUEEZES]
    reach, rise, turn = np.array([(*circle, step / count) for *circle, count in circles for step in range(count)]).T
    yaw = take.headings[0] + take.wish.bearing + math.tau * turn
    directions = np.column_stack([np.cos(yaw) * np.cos(rise), np.sin(yaw) * np.cos(rise), np.sin(rise)])
    return directions * (reach * take.scale)[:, None]


def _for_pins(roadmap: Roadmap, take: Take) -> tuple[Floats, Ints, Floats]:
    pinned, samples = np.flatnonzero(np.isfinite(take.pins[:, 0])), np.arange(len(take.pins))
    if not len(pinned):
        return np.empty((0, APPROACH, 3)), np.empty(0, np.int64), np.empty((0, 3))
    loose = np.isnan(np.pad(take.pins[:, 0], 1))
    ends = pinned[loose[pinned] | loose[pinned + 2] | (pinned == pinned[0])]  # A hold is approached at its ends.
    heads, routes = take.bodies[:, 0, :3] + (0.0, 0.0, HEAD * take.bodies[0, 0, 3]), []
    for end in ends:
        # The camera leaves the subject, and rejoins it, as long from the pin as the journey takes.
        pin = take.pins[end, :3]
        journey = arc_lengths(_approach(roadmap, pin, heads[end]))[-1] / (JOURNEY_SPEED * take.scale * take.step_s)
        meetings = np.clip([end - journey, end + journey], 0, len(samples) - 1).astype(int)
        routes += [_approach(roadmap, pin, head) for head in heads[meetings]]
    nearest = np.rint(np.interp(samples, ends, np.arange(len(ends)))).astype(np.int64)
    nearest = 2 * nearest + (samples > ends[nearest])
    return np.array(routes), nearest, interpolated(samples, pinned.astype(float), take.pins[pinned, :3])


def _approach(roadmap: Roadmap, pin: Floats, head: Floats) -> Floats:
    points = np.array([pin, head])
    if roadmap.world.sweep(pin, head, roadmap.camera_radius) < math.inf:
        from dollygrip.planning.transition import plan

        with contextlib.suppress(NoRoute):  # The search then cuts, and says so.
            points = plan(roadmap, pin, roadmap.nearest_free(head)).points
    gone = arc_lengths(points)
    return interpolated(np.linspace(0.0, gone[-1], APPROACH), gone, points)


@kernel
def station(take: Take, stations: Stations, sample: int, index: int) -> tuple[bool, Vec]:
    """Whether that station is on offer at that sample, and where it is."""
    chest = chest_at(take, sample)
    if is_pinned(take, sample):
        return index == STATIONS - 1, row(take.pins, sample)
    if index < RING:
        return True, add(chest, row(stations.ring, index))
    if index < RING + MARKS:
        mark = stations.latest_mark[sample] + index - RING - MARKS_BEHIND
        return (True, row(stations.marks, mark)) if 0 <= mark < len(stations.marks) else (False, chest)
    if not len(stations.approaches):
        return False, chest
    if index < RING + MARKS + APPROACH:
        return True, row(stations.approaches[stations.nearest_pin[sample]], index - RING - MARKS)
    return True, lerp(row(stations.between_pins, sample), chest, (STATIONS - 1 - index) / APPROACH)

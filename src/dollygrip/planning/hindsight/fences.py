"""What smoothing knows of the level: for each sample, a few planes that keep the camera off walls and out of shadow.

A soup of triangles has no inside, so a camera that strays through a wall cannot tell which way is back. Each sample
therefore has an anchor, which follows the camera only as far as it can go in the clear and in sight of the subject.
The planes are drawn as seen from there.
"""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, HEAD, HIPS, RADIUS, body_point, hidden_from, spine
from dollygrip.geometry.clearance import is_clear, nearest, sweep
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.rays import PACKET, PACKET_FLOATS, blocked_lines, set_line
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import (
    cross,
    distance,
    dot,
    lerp,
    moved,
    nearest_on_segment,
    norm,
    row,
    scaled,
    set_row,
    sub,
    unit,
)
from dollygrip.model.arrays import Floats, Vec
from dollygrip.planning.hindsight.take import Take

WALLS, SHADOWS = 3, 3
FENCES = WALLS + SHADOWS

WALL_REACH = 1.0
"""Metres beyond the camera's radius within which a wall is noticed."""

SIGHT_REACH, SIGHT_SPREAD = 0.2, 0.2
"""What comes this near the sight line is noticed: metres at the subject, and more for each metre from it."""

SHOULDER, MOST_LEVERAGE = 0.2, 4.0
"""To show so many metres more of the subject past an edge, the camera moves up to so many times as far."""

REFINEMENTS, SQUARE = 12, 0.1
"""The search for the narrowest place takes at most so many steps to come within this sine of a right angle."""

ALIKE = 0.7
"""Two planes whose normals have a greater cosine stand for the same obstacle."""

SHORTENINGS = 4
"""How many times an anchor halves a move that would cut it off from a neighbour, before it stays put."""

STILL = 0.01
"""Metres. The planes of a sample that has moved less stand as they are."""


class Fences(NamedTuple):
    anchors: Floats
    """(samples, 3)."""
    room: Floats
    """From each anchor to the nearest surface; NaN before the first survey."""
    contacts: Floats
    """(samples, FENCES, 3): the points of the level that the planes go through; NaN for none."""
    planes: Floats
    """(samples, FENCES, 5): normal, offset and berth. The camera belongs where `normal . position >= offset`, and
    must be further in by the berth to see the subject's shoulders too."""


def unsurveyed(path: Floats) -> Fences:
    """Fences whose anchors are a path that is known to be clear."""
    count = len(path)
    return Fences(
        path.copy(), np.full(count, np.nan), np.full((count, FENCES, 3), np.nan), np.zeros((count, FENCES, 5))
    )


def opaque_part(solids: Solids) -> Solids:
    """Tables in which only what stops a view has a surface."""
    opaque = solids.copy()
    opaque["solid_tree"] = solids["opaque_tree"]
    return opaque


@kernel(nogil=True)
def survey(take: Take, solids: Solids, opaque: Solids, path: Floats, fences: Fences) -> None:
    """Moves each anchor towards `path`, and draws its planes anew."""
    for sample in range(len(path)):
        anchor, goal, bodies = row(fences.anchors, sample), row(path, sample), take.bodies[sample]
        room = fences.room[sample]
        if not math.isnan(room):
            if distance(anchor, goal) < STILL * take.scale:
                continue
            goal = _clear_towards(solids[sample], anchor, goal, room, take.camera_radius / 2)
            if take.insistence[sample] == 1.0:  # On the way to a pin, sight may be given up to stay smooth.
                goal = _seen_towards(solids[sample], bodies, anchor, goal)
            anchor = _linked_towards(solids[sample][:1], fences, sample, goal, take.camera_radius / 2)
            set_row(fences.anchors, sample, anchor)
        post = _Post(anchor, fences.contacts[sample], fences.planes[sample], take.scale)
        fences.room[sample] = _fence_walls(solids[sample], bodies, post, take.camera_radius)
        _fence_shadows(opaque[sample], bodies, post)


@kernel
def _clear_towards(solids: Solids, anchor: Vec, goal: Vec, room: float, radius: float) -> Vec:
    """The sphere is smaller than the camera, so that an anchor slides along a wall that the camera grazes."""
    length = distance(anchor, goal)
    if length < room - radius:
        return goal
    return lerp(anchor, goal, min(0.8 * sweep(solids, anchor, goal, radius) / length, 1.0))


@kernel
def _seen_towards(solids: Solids, bodies: Floats, anchor: Vec, goal: Vec) -> Vec:
    """As far as the chest stays in sight. An anchor that has no sight of it has none to lose."""
    lines, chest = on_stack(PACKET_FLOATS, np.float64), body_point(bodies, 0, CHEST)
    for lane in range(PACKET):
        set_line(lines, lane, chest, lerp(anchor, goal, lane / (PACKET - 1)))
    hidden = blocked_lines(solids, lines, PACKET)
    for lane in range(0 if hidden & 1 else PACKET):
        if (hidden >> lane) & 1:
            return lerp(anchor, goal, (lane - 1) / (PACKET - 1))
    return goal


@kernel
def _linked_towards(level: Solids, fences: Fences, sample: int, goal: Vec, radius: float) -> Vec:
    """As far as the way to both neighbours stays clear. Otherwise the chain could snap across the end of a wall."""
    anchor = row(fences.anchors, sample)
    for _ in range(SHORTENINGS):
        linked = True
        for neighbour in (max(sample - 1, 0), min(sample + 1, len(fences.anchors) - 1)):
            other = row(fences.anchors, neighbour)
            near = distance(other, goal) < fences.room[neighbour] - radius
            linked = linked and (near or is_clear(level, other, goal, radius))
        if linked:
            return goal
        goal = lerp(anchor, goal, 0.5)
    return anchor


class _Post(NamedTuple):
    """One sample's part of the fences."""

    anchor: Vec
    contacts: Floats
    planes: Floats
    scale: float


@kernel
def _fence_walls(solids: Solids, bodies: Floats, post: _Post, camera_radius: float) -> float:
    """Earlier contacts are kept, because the nearest surface alone tells nothing of a door's other jamb."""
    reach = camera_radius + WALL_REACH * post.scale
    room, found = nearest(solids, post.anchor, reach)
    for slot in range(WALLS):
        post.planes[slot, 3] = -math.inf
    for offer in range(WALLS + 1 + len(bodies)):
        if offer < WALLS:
            contact = row(post.contacts, offer)
        elif offer == WALLS:
            contact = found
        else:
            contact = _nearest_on_body(bodies, offer - WALLS - 1, post.anchor)
        away = sub(post.anchor, contact)
        if 0.0 < norm(away) < reach:
            _offer(post, 0, WALLS, contact, unit(away), dot(unit(away), contact) + camera_radius, 0.0)
    return room


@kernel
def _fence_shadows(opaque: Solids, bodies: Floats, post: _Post) -> None:
    """Walks the sight line, and fences off the shadow of whatever comes near it."""
    for slot in range(WALLS, FENCES):
        post.planes[slot, 3] = -math.inf
    low, high = body_point(bodies, 0, CHEST), body_point(bodies, 0, HEAD)
    if hidden_from(opaque, bodies, 0, post.anchor, low):
        return
    if hidden_from(opaque, bodies, 0, post.anchor, high):
        hips = body_point(bodies, 0, HIPS)
        low, high = (low if hidden_from(opaque, bodies, 0, post.anchor, hips) else hips), low
    middle = lerp(low, high, 0.5)
    for other in range(1, len(bodies)):
        beside = nearest_on_segment(body_point(bodies, other, CHEST), middle, post.anchor)
        _offer_shadow(post, low, high, _nearest_on_body(bodies, other, beside))
    length, ahead = distance(middle, post.anchor), unit(sub(post.anchor, middle))
    along, before, was_open, was_closing = 0.0, 0.0, False, False
    while True:
        reach, point = SIGHT_REACH * post.scale + SIGHT_SPREAD * along, moved(middle, ahead, along)
        gap, contact = nearest(opaque, point, reach)
        closing = dot(sub(contact, point), ahead) > 0.0
        if not closing and (was_closing or (was_open and gap < reach)):
            _offer_shadow(post, low, high, _narrowest(opaque, middle, ahead, before, along, reach))
        if along >= length:
            return
        before, was_open, was_closing = along, gap >= reach, closing
        along = min(along + max(gap, 0.5 * reach), length)


@kernel
def _narrowest(opaque: Solids, origin: Vec, ahead: Vec, first: float, last: float, reach: float) -> Vec:
    """The point of the level that a line passes nearest, between two distances along it; NaN if none is found.

    Only there does the way from the obstacle to the line stand square to the edge that casts the shadow.
    """
    along = (first + last) / 2
    for attempt in range(REFINEMENTS):
        point = moved(origin, ahead, along)
        gap, contact = nearest(opaque, point, reach)
        onward = dot(sub(contact, point), ahead)
        if gap >= reach:
            break
        if abs(onward) < SQUARE * gap:
            return contact
        first, last = (along, last) if onward > 0.0 else (first, along)
        # Stepping abreast of the contact is quick at an edge, and halving is quick along a face.
        along = along + onward if attempt % 2 == 0 and first < along + onward < last else (first + last) / 2
    return math.nan, math.nan, math.nan


@kernel
def _offer_shadow(post: _Post, low: Vec, high: Vec, contact: Vec) -> None:
    """Offers the edge of an obstacle's shadow, when lit from the worse of two points of the subject."""
    middle = lerp(low, high, 0.5)
    line, towards = sub(post.anchor, middle), sub(contact, middle)
    if 0.0 < dot(towards, line) < dot(line, line):
        across = sub(scaled(line, dot(towards, line) / dot(line, line)), towards)
        source = low if across[2] > 0.0 else high
        normal = unit(cross(sub(contact, source), cross(across, line)))
        leverage = min(dot(line, line) / dot(towards, line) - 1.0, MOST_LEVERAGE)
        _offer(post, WALLS, FENCES, contact, normal, dot(normal, source), SHOULDER * leverage)


@kernel
def _offer(post: _Post, first: int, stop: int, contact: Vec, normal: Vec, offset: float, berth: float) -> None:
    """Puts a plane in the place of one like it, or else of the slackest, if it is tighter than that."""
    chosen, slackest = first, -math.inf
    for slot in range(first, stop):
        other = row(post.planes, slot)
        slack = dot(other, post.anchor) - post.planes[slot, 3]
        if slack < math.inf and dot(other, normal) > ALIKE:
            chosen, slackest = slot, slack
            break
        if slack > slackest:
            chosen, slackest = slot, slack
    if dot(normal, post.anchor) - offset < slackest:
        set_row(post.contacts, chosen, contact)
        set_row(post.planes, chosen, normal)
        post.planes[chosen, 3], post.planes[chosen, 4] = offset, berth


@kernel
def _nearest_on_body(bodies: Floats, index: int, point: Vec) -> Vec:
    low, high = spine(bodies, index)
    axis = nearest_on_segment(point, low, high)
    return moved(axis, unit(sub(point, axis)), bodies[index, RADIUS])

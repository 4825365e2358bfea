"""What is measured on each frame of a track. Nothing is measured across a cut."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, HEAD, HEIGHT, KEY_POINTS, body_gap, body_point, hidden_from
from dollygrip.framing.projection import View, in_frame, points_shown, project
from dollygrip.geometry.clearance import clearance
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import compose, inverse, quat, to_rotvec
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.threads import in_chunks
from dollygrip.geometry.vectors import TINY, distance, lerp, norm, row, set_row, sub
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats, interpolated
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track

BLOCK = 4096
"""Frames at a time, which bounds the memory that movers' positions take."""

MOVER_CHECKS_PER_S, MOST_CHECKS_PER_FRAME = 240, 64
"""Movers are placed this often between frames."""

MOST_STEPS_PER_FRAME = 4096


class Movement(NamedTuple):
    """For each frame: m/s, m/s², m/s³, degrees a second and degrees a second². It is 0 where a shot is too short."""

    speed: Floats
    acceleration: Floats
    jerk: Floats
    turn_rate_deg: Floats
    turn_acceleration_deg: Floats


class Framing(NamedTuple):
    """How one subject appears on each frame."""

    visible: Floats
    """The share of its hips, chest and head that are in the picture and not hidden."""
    size: Floats
    """Its height over the picture's; 0 when neither its chest nor its head is in the picture."""
    head_shown: Floats
    distance: Floats
    """Metres from the camera to its chest."""
    steepness_deg: Floats
    """How far the camera is above or below its chest."""
    gap: Floats
    """Metres from the camera to its surface; negative inside it."""


def movement_of(track: Track) -> Movement:
    turns = np.zeros((len(track) - 1, 3))
    _turns(track.rotations_xyzw, turns)
    moves = _rates(track, np.diff(track.positions, axis=0), 3)
    return Movement(*moves, *_rates(track, np.degrees(turns), 2))


def clearance_of(world: World, track: Track, camera_radius: float) -> Floats:
    """The least distance from the level or a mover, on each frame and on the way to it from the one before."""
    room, joined = np.empty(len(track)), np.r_[False, np.diff(track.shots) == 0]
    in_chunks(_level_room, len(track), world.solids[:1], track.positions, joined, camera_radius, room, chunk=BLOCK)
    if world.movers:
        seconds = np.diff(track.times, prepend=track.times[0]) * joined
        checks = np.ceil(seconds * MOVER_CHECKS_PER_S - 0.01).clip(1, MOST_CHECKS_PER_FRAME).astype(int)
        for block in _blocks(len(track)):
            firsts = np.cumsum(checks[block]) - checks[block]
            frames = np.repeat(np.arange(block.start, block.stop), checks[block])
            back = (np.arange(len(frames)) - firsts[frames - block.start]) / checks[frames]
            times, near = track.times[frames] - back * seconds[frames], room[frames]
            _mover_room(world.solids_at(times), interpolated(times, track.times, track.positions), near)
            room[block] = np.minimum.reduceat(near, firsts)
    return room


def framing_of(world: World, track: Track, motions: list[Motion]) -> list[Framing]:
    """`motions` are at the track's times."""
    found = np.empty((len(track), len(motions), len(Framing._fields)))
    half_heights = np.tan(np.radians(track.fov_y_deg) / 2)
    for block in _blocks(len(track) if motions else 0):
        bodies = np.empty((block.stop - block.start, len(motions), 5))
        for index, motion in enumerate(motions):
            bodies[:, index, :3], bodies[:, index, 3:] = motion.positions[block], (motion.height, motion.radius)
        poses = track.positions[block], track.rotations_xyzw[block], half_heights[block]
        _frame(world.solids_at(track.times[block]), bodies, *poses, float(track.aspect), found[block])
    return [Framing(*found[:, index].T) for index in range(len(motions))]


def _blocks(count: int) -> list[slice]:
    return [slice(first, min(first + BLOCK, count)) for first in range(0, count, BLOCK)]


def _rates(track: Track, steps: Floats, orders: int) -> list[Floats]:
    """The sizes of successive derivatives, by divided differences, each put on the frame nearest its middle."""
    sizes, rates = [], steps
    for order in range(1, orders + 1):
        rates = rates * order / (track.times[order:] - track.times[:-order])[:, None]
        cuts = np.cumsum(np.r_[0, np.diff(track.shots) != 0])
        size, first = np.zeros(len(track)), (order + 1) // 2
        size[first : first + len(rates)] = np.linalg.norm(rates, axis=1) * (cuts[order:] == cuts[:-order])
        sizes.append(size)
        rates = np.diff(rates, axis=0)
    return sizes


@kernel
def _turns(rotations: Floats, turns: Floats) -> None:
    for frame in range(len(turns)):
        set_row(turns, frame, to_rotvec(compose(quat(rotations[frame + 1]), inverse(quat(rotations[frame])))))


@kernel(nogil=True)
def _level_room(first: int, stop: int, level: Solids, eyes: Floats, joined: Bools, radius: float, room: Floats) -> None:
    """Walks back along each step. Clearance changes no faster than distance, so far from a wall it can stride."""
    for frame in range(first, stop):
        end, start = row(eyes, frame), row(eyes, frame - 1 if joined[frame] else frame)
        length, gone, least = distance(start, end), 0.0, math.inf
        while gone <= length:
            here = clearance(level, lerp(end, start, gone / max(length, TINY)), math.inf)
            if here == math.inf:
                break
            least = min(least, here)
            gone += max(here - least, 0.15 * max(least, radius), length / MOST_STEPS_PER_FRAME)
        room[frame] = least


@kernel
def _mover_room(tables: Solids, eyes: Floats, room: Floats) -> None:
    for moment in range(len(room)):
        room[moment] = clearance(tables[moment][1:], row(eyes, moment), room[moment])


@kernel
def _frame(
    tables: Solids, bodies: Floats, eyes: Floats, rotations: Floats, half_heights: Floats, aspect: float, found: Floats
) -> None:
    for frame in range(len(eyes)):
        solids, cast, eye = tables[frame], bodies[frame], row(eyes, frame)
        view = View(eye, quat(rotations[frame]), half_heights[frame] * aspect, half_heights[frame])
        for index in range(len(cast)):
            chest, head, out = body_point(cast, index, CHEST), body_point(cast, index, HEAD), found[frame, index]
            depth, offset = project(view, chest)[2], sub(eye, chest)
            framed = depth > TINY and (in_frame(view, chest) or in_frame(view, head))
            out[0] = points_shown(solids, cast, index, view) / len(KEY_POINTS)
            out[1] = cast[index, HEIGHT] / (2.0 * depth * view.half_height) if framed else 0.0
            out[2] = in_frame(view, head) and not hidden_from(solids, cast, index, eye, head)
            out[3], out[4] = norm(offset), math.degrees(math.atan2(abs(offset[2]), math.hypot(offset[0], offset[1])))
            out[5] = body_gap(cast, index, eye)

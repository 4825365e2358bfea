"""BVH motion capture, as the path of the ground under the performer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dollygrip.formats.contents import MOST_DEPTH, check_count
from dollygrip.formats.gait import without_sway
from dollygrip.formats.transforms import about_axis
from dollygrip.model.arrays import Floats, as_floats, positive
from dollygrip.model.axes import Axes, as_direction
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT

LIKELY_HEIGHTS_M = (0.3, 3.0)
"""BVH states no unit. A performer outside this range is not in metres."""


@dataclass
class _Joint:
    parent: int | None
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def read_bvh(text: str, height: float | None, scale: float | None, forward: str | Sequence[float] | None) -> Motion:
    times, points, root_turns = joint_positions(text)
    spans = np.median(np.ptp(points, axis=1), axis=0)
    up = "z" if spans[2] > 1.5 * spans[1] else "y"  # Y by habit, but Blender writes Z.
    tall = positive("the skeleton's height", float(spans["xyz".index(up)]))
    if scale is None and height is None and not LIKELY_HEIGHTS_M[0] < tall < LIKELY_HEIGHTS_M[1]:
        guess = f"{HUMAN_HEIGHT / tall:.2g} makes it {HUMAN_HEIGHT} m"
        raise BadInput(f"its skeleton is {tall:.3g} units tall; give --subject-height, or --subject-scale ({guess})")
    axes = Axes(up, scale or (1.0 if height is None else height / tall))
    points = axes.to_world(points)
    bases = without_sway(times, np.column_stack([points[:, 0, :2], points[:, :, 2].min(axis=1)]))
    forwards = None
    if forward is not None:
        forwards = without_sway(times, axes.to_world(root_turns @ as_direction("forward", forward)))
    return Motion(times, bases, forwards=forwards, height=height or tall * axes.scale)


def joint_positions(text: str) -> tuple[Floats, Floats, Floats]:
    """Times, (frames, joints, 3) positions with the root first, and the root's rotations, in the file's coordinates."""
    motion = re.search(r"(?i)\bMOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:\s*(\S+)", text)
    if not motion:
        raise BadInput("is cut off, or is no BVH: it has no MOTION section")
    joints, frames = _skeleton(text[: motion.start()]), int(motion[1])
    width = sum(len(joint.channels) for joint in joints)
    values = np.array(text[motion.end() :].split(), float)
    if not 0 < frames * width <= len(values):
        raise BadInput(f"is cut off: it promises {frames:,} frames and holds {len(values) // max(width, 1):,}")
    columns = iter(as_floats("frames", values[: frames * width].reshape(frames, width), None, None).T)
    places: list[Floats] = []
    turns: list[Floats] = []
    for joint in joints:
        place, turn = np.tile(joint.offset, (frames, 1)), np.broadcast_to(np.eye(3), (frames, 3, 3))
        for channel in joint.channels:
            if channel.endswith("position"):
                place[:, "xyz".index(channel[0])] = next(columns)
            else:
                turn = turn @ about_axis(channel[0], next(columns))
        if joint.parent is not None:
            place = places[joint.parent] + np.einsum("tij,tj->ti", turns[joint.parent], place)
            turn = turns[joint.parent] @ turn
        places.append(place)
        turns.append(turn)
    return (
        np.arange(frames, dtype=np.float64) * positive("its frame time", float(motion[2])),
        np.stack(places, axis=1),
        turns[0],
    )


def _skeleton(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    opened: list[int] = []
    words = text.lower().replace("{", " { ").replace("}", " } ").split()
    for index, word in enumerate(words):
        if word == "{":
            check_count("levels of joints", len(opened), MOST_DEPTH)
            joints.append(_Joint(opened[-1] if opened else None))
            opened.append(len(joints) - 1)
        elif word == "}":
            opened.pop()
        elif word == "offset":
            joints[opened[-1]].offset = np.array(words[index + 1 : index + 4], float)
        elif word == "channels":
            joints[opened[-1]].channels = words[index + 2 : index + 2 + int(words[index + 1])]
    return joints

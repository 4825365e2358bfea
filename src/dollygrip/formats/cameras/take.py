"""What the writers of camera formats share: a track in the coordinates of a file, its frame numbers and its keys."""

import functools
import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dollygrip.formats.transforms import composed, turned
from dollygrip.geometry.scene import Scene
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.axes import Axes
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.track import Track

VERSION = 1
OPENCV_FROM_OURS = np.diag([1.0, -1.0, -1.0])
"""OpenCV's camera looks along +Z with +Y down. The turn is its own inverse."""
FAR_M = 10_000.0
LONE_FRAME_FPS = 24.0
LATEST_START_S = 86_400.0
"""A take that starts later than this is on a wall clock. A timeline moves it to 0, like one that starts before 0."""
CUT_LEAD_S = 0.0005
"""How long before a shot's first frame the jump is keyed. Blender merges keys within a hundredth of a frame."""


class Placed(NamedTuple):
    """A track's poses in some file's coordinates."""

    positions: Floats
    rotations_xyzw: Floats
    units_per_metre: float

    def world_from_camera(self) -> Floats:
        """(n, 4, 4)"""
        return composed(self.positions, self.rotations_xyzw, np.ones(3))

    def extrinsics(self) -> Floats:
        """(n, 4, 4): camera from world, for OpenCV's camera."""
        matrices = self.world_from_camera()
        matrices[:, :3, :3] @= OPENCV_FROM_OURS
        return np.asarray(np.linalg.inv(matrices), np.float64)


@dataclass(frozen=True, eq=False)
class Take:
    """A track, the level that it goes with, and the size of its picture in pixels."""

    track: Track
    scene: Scene
    size: tuple[int, int]
    with_level: bool = False

    def in_level(self) -> Placed:
        """In the level file's own coordinates."""
        axes = self.scene.axes
        rotations = turned(axes.world_from_file.T, self.track.rotations_xyzw)
        return Placed(axes.to_file(self.track.positions), rotations, 1 / axes.scale)

    def beside_level(self, axes: Axes) -> Placed:
        """In a format with these axes, for a program that takes the level's axes as they are stated."""
        own, stated = self.in_level(), self.scene.stated_axes
        rotations = turned(axes.world_from_file.T @ stated.world_from_file, own.rotations_xyzw)
        units = own.units_per_metre * stated.scale / axes.scale
        return Placed(axes.to_file(stated.to_world(own.positions)), rotations, units)

    @functools.cached_property
    def fps(self) -> float:
        """The usual frame rate, rounded if that is all that keeps it from being whole."""
        steps = np.diff(self.track.times)
        if not len(steps):
            return LONE_FRAME_FPS
        usual = np.sort(steps)[len(steps) // 2]
        rate = float(1 / steps[abs(steps - usual) < usual / 2].mean())
        return float(round(rate)) if abs(rate - round(rate)) < 2e-4 * rate else rate

    @property
    def timeline(self) -> Floats:
        """Its times, as an animation has them."""
        times = self.track.times
        return times if 0 <= times[0] < LATEST_START_S else times - times[0]

    @property
    def frames(self) -> Ints:
        """A rising number for each pose, which skips where the track has a gap."""
        steps = np.maximum(np.round(np.diff(self.track.times) * self.fps), 1)
        return np.cumsum(np.r_[round(self.timeline[0] * self.fps), steps]).astype(np.int64)

    @property
    def focal_lengths_px(self) -> Floats:
        return self.size[1] / 2 / np.tan(np.radians(self.track.fov_y_deg) / 2)

    def keys(self, kind: type[np.floating]) -> tuple[Floats, Ints]:
        """Times of that type, and the frame that each shows, such that interpolating between them smears no cut.

        Just before a cut the old camera is held, and then the new one starts at the next time that the type can hold.
        """
        times, cuts = self.timeline.astype(kind), np.array(self.track.cuts, np.int64)
        if (np.diff(times) <= 0).any():
            raise BadInput("the track's frames are too close together for this format's times; use CSV")
        lead = np.minimum(CUT_LEAD_S, (times[cuts] - times[cuts - 1]) / 4)
        jump = (times[cuts] - np.maximum(lead, np.spacing(times[cuts]))).astype(kind)
        held = np.minimum(np.nextafter(jump, kind(0)), jump - kind(1e-9))
        every = np.concatenate([times, jump, held, (jump - lead).astype(kind)])
        frames = np.concatenate([np.arange(len(times)), cuts, cuts - 1, cuts - 1])
        keys, first = np.unique(every, return_index=True)
        return keys.astype(float), frames[first]

    @property
    def stamp(self) -> str:
        """What a reader needs to know of a file in the level's coordinates."""
        axes = self.scene.axes
        stamp = f"dollygrip-track {VERSION} up={axes.up_name} scale={axes.scale:.12g}"
        for name in ("aspect", "near"):
            if not math.isclose(value := getattr(self.track, name), getattr(Lens(), name)):
                stamp += f" {name}={value:.12g}"
        return stamp


def read_stamp(text: str) -> dict[str, str]:
    """The settings in the comments at the top of one of our files, if it is one."""
    stamp = re.search(r"(?i)dollygrip-track[\s,;]+(\d+)(.*)", text[:4096])
    if not stamp:
        return {}
    check_version(int(stamp[1]))
    settings = re.findall(r"(\w+)\s*=\s*([^\s;\"]*[^\s,;\"])", stamp[2].lower())
    return dict(settings)


def check_version(version: int) -> None:
    if version > VERSION:
        raise BadInput(f"is track version {version}; this dollygrip reads up to {VERSION}: upgrade it")

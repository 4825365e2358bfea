"""Turns a route into a track: timed within limits, and aimed (Oskam, 7.2 and 7.3)."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from dollygrip.framing.limits import JOLT_ACCELERATION, JOLT_TURN_ACCELERATION_DEG, JOLT_TURN_RATE_DEG
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import from_angles
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, interpolated, positive
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.track import Track, frame_times
from dollygrip.planning.routes.foci import Foci
from dollygrip.planning.timing import arc_lengths, blurred, eased_progress, turn_per_metre

# For a camera of the usual size; they scale with its radius.
CRUISE_SPEED, CRUISE_ACCELERATION, LOOK_AHEAD = 4.0, 3.0, 3.0

CRUISE_TURN_RATE_DEG = 75.0
_AIM_BLUR_S = 0.25
_GAZE_BLUR_S = 1.2
_STEEPEST_GAZE = math.radians(35)
_SHORT_OF_A_JOLT = 0.9
_MOST_SLOWDOWNS = 12


class Flown(Protocol):
    points: Floats
    foci: Foci
    world: World
    camera_radius: float


class Limits(NamedTuple):
    speed: float
    acceleration: float
    turn_rate: float
    """Radians a second."""

    @classmethod
    def for_camera(cls, radius: float, speed: float | None, acceleration: float | None, *, hurried: bool) -> "Limits":
        scale = radius / CAMERA_RADIUS
        usual = cls(CRUISE_SPEED * scale, CRUISE_ACCELERATION * scale, math.radians(CRUISE_TURN_RATE_DEG))
        if hurried:
            turn_rate = math.radians(_SHORT_OF_A_JOLT * JOLT_TURN_RATE_DEG)
            usual = cls(math.inf, _SHORT_OF_A_JOLT * JOLT_ACCELERATION * scale, turn_rate)
        return cls(
            usual.speed if speed is None else positive("max_speed", speed),
            usual.acceleration if acceleration is None else positive("max_acceleration", acceleration),
            usual.turn_rate,
        )


def fly(route: Flown, fps: float, lens: Lens, seconds: float | None, limits: Limits) -> Track:
    """Shapes the run at cruising pace, then stretches or squeezes it as a whole until it just keeps the limits."""
    start_s, end_s = route.foci.span_s or (0.0, 0.0)
    cruise = Limits.for_camera(route.camera_radius, None, None, hurried=False)
    alongs = arc_lengths(route.points)
    clock, gone = _pace(route, alongs, cruise if seconds is not None else limits)
    duration = positive("seconds", seconds) if seconds is not None else max(clock[-1], end_s - start_s)
    for _ in range(_MOST_SLOWDOWNS):
        times = frame_times(start_s, start_s + max(duration, 1 / positive("fps", fps)), fps)
        progress = _on_curve(gone[:, None], clock, np.linspace(0.0, clock[-1], len(times)))[:, 0]
        positions = _on_curve(route.points, alongs, progress)
        angles, depths = _aim(route, times, positions, alongs, progress)
        haste = _haste(positions, angles, fps, limits)
        if np.isfinite(route.world.sweep(positions[:-1], positions[1:], route.camera_radius * (1 - 1e-6))).any():
            haste = max(haste, 1.5)  # The chord between two frames cuts a corner.
        if haste <= 1.0:
            break
        duration *= haste * 1.01
    else:
        raise NoRoute(f"no pace at {fps:g} fps keeps the camera smooth and clear between frames; raise the frame rate")
    if seconds is not None and duration > seconds:
        raise NoRoute(f"the move of {alongs[-1]:.3g} m needs {duration:.3g} s to keep its limits, not {seconds:g} s")
    rotations = np.empty((len(times), 4))
    level_rotations(angles, rotations)
    return Track(
        times,
        positions,
        rotations,
        fov_y_deg=lens.fov_y_deg,
        focus_distance=lens.focus_distance if depths is None else depths.clip(lens.near),
        f_stop=lens.f_stop,
        aspect=lens.aspect,
        near=lens.near,
    )


def _pace(route: Flown, alongs: Floats, limits: Limits) -> tuple[Floats, Floats]:
    """Slower in bends, and where the view swings. Bends and changes of speed each get a share of the acceleration."""
    if alongs[-1] < 1e-9 * route.camera_radius:
        return np.array([0.0, 1.0]), np.zeros(2)
    marks = np.linspace(0.0, alongs[-1], max(len(alongs), 16))
    points = _on_curve(route.points, alongs, marks)
    bends = turn_per_metre(np.gradient(points, marks, axis=0), marks).clip(1e-12)
    towards = _towards(route, route.foci.at_shares(marks / marks[-1]), points, alongs, marks)[0]
    swings = turn_per_metre(towards * (1, 1, 0.2), marks).clip(1e-12, 1.0 / route.camera_radius)
    speeds = np.minimum(np.sqrt(0.6 * limits.acceleration / bends), 0.85 * limits.turn_rate / swings)
    return eased_progress(marks, speeds.clip(max=limits.speed), 0.6 * limits.acceleration)


def _on_curve(points: Floats, alongs: Floats, progress: Floats) -> Floats:
    """Cubic between the points, or the camera would feel each of them as a small kink."""
    if alongs[-1] == 0.0 or len(points) < 3:
        return interpolated(progress, alongs, points)
    distinct = np.r_[True, np.diff(alongs) > 0]
    points, alongs = points[distinct], alongs[distinct]
    slopes = _spline_slopes(points, np.diff(alongs)[:, None])
    step = (np.searchsorted(alongs, progress, side="right") - 1).clip(0, len(alongs) - 2)
    length = np.diff(alongs)[step, None]
    t = (progress - alongs[step])[:, None] / length
    span = points[step + 1] - points[step]
    bulge = (1 - t) * (slopes[step] * length - span) - t * (slopes[step + 1] * length - span)
    return points[step] + t * span + t * (1 - t) * bulge


def _spline_slopes(points: Floats, steps: Floats) -> Floats:
    """Those of the natural cubic spline. Each Jacobi round halves the error, and spares a command importing SciPy."""
    chords = np.diff(points, axis=0) / steps
    share = np.vstack([[0.0], steps[1:] / (steps[1:] + steps[:-1]), [1.0]])
    slopes = mean = share * np.vstack([chords[:1], chords]) + (1 - share) * np.vstack([chords, chords[-1:]])
    for _ in range(16):
        slopes = (3 * mean - share * np.roll(slopes, 1, axis=0) - (1 - share) * np.roll(slopes, -1, axis=0)) / 2
    return slopes


def _towards(
    route: Flown, foci: Floats, eyes: Floats, alongs: Floats, progress: Floats
) -> tuple[Floats, Floats | None]:
    """Which way to look from each eye, and how far off the foci are: between them all, or along the way."""
    if len(foci):
        lengths = np.linalg.norm(foci - eyes, axis=2, keepdims=True).clip(1e-12)
        return ((foci - eyes) / lengths).mean(axis=0), lengths.mean(axis=(0, 2))
    reach = LOOK_AHEAD * route.camera_radius / CAMERA_RADIUS
    behind, ahead = (interpolated(progress + share * reach, alongs, route.points) for share in (-0.3, 1.0))
    return ahead - behind, None


def _aim(route: Flown, times: Floats, eyes: Floats, alongs: Floats, progress: Floats) -> tuple[Floats, Floats | None]:
    """Yaw and pitch on each frame. Looking straight up or down, the heading is taken from before and after."""
    towards, depths = _towards(route, route.foci.at(times), eyes, alongs, progress)
    level = np.hypot(towards[:, 0], towards[:, 1])
    pitch, headed = np.arctan2(towards[:, 2], level), level > 0.15 * abs(towards[:, 2]) + 1e-9
    if not headed.any():
        headed[[0, -1]] = True
    yaw = np.interp(times, times[headed], np.unwrap(np.arctan2(towards[headed, 1], towards[headed, 0])))
    blur_s = _AIM_BLUR_S
    if depths is None:
        pitch, blur_s = _STEEPEST_GAZE * np.sin(pitch), _GAZE_BLUR_S
    frames = blur_s / (times[1] - times[0])
    return np.column_stack([blurred(yaw, frames), blurred(pitch, frames)]), depths


def _haste(positions: Floats, angles: Floats, fps: float, limits: Limits) -> float:
    """How many times longer the move must take to keep its limits."""

    def peak(values: Floats, order: int) -> float:
        return np.linalg.norm(np.diff(values, order, axis=0), axis=1).max(initial=0.0) * fps**order

    return max(
        peak(positions, 1) / limits.speed / (1 + 1e-9),
        math.sqrt(peak(positions, 2) / limits.acceleration),
        peak(angles, 1) / max(limits.turn_rate, math.radians(_SHORT_OF_A_JOLT * JOLT_TURN_RATE_DEG) / 2),
        math.sqrt(peak(angles, 2) / math.radians(_SHORT_OF_A_JOLT * JOLT_TURN_ACCELERATION_DEG)),
    )


@kernel
def level_rotations(angles: Floats, rotations: Floats) -> None:
    for frame in range(len(angles)):
        turn = rotations[frame]
        turn[0], turn[1], turn[2], turn[3] = from_angles(angles[frame, 0], angles[frame, 1], 0.0)

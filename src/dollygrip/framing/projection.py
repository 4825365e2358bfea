"""Where things land in the picture. Screen x runs from -1 (left) to 1, and y from -1 (bottom) to 1."""

import math
from typing import NamedTuple

from dollygrip.framing.body import KEY_POINTS, body_point, hidden_from
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.rotations import angles_of, inverse, rotate
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import TINY, clamp, sub, unit
from dollygrip.model.arrays import Floats, Quat, Vec
from dollygrip.model.camera import Camera


class View(NamedTuple):
    """A camera as kernels see it."""

    eye: Vec
    rotation_xyzw: Quat
    half_width: float
    """Half the picture's width one metre in front of the camera."""
    half_height: float


def as_view(camera: Camera) -> View:
    half_height = camera.lens.half_height
    eye, rotation = tuple(map(float, camera.position)), tuple(map(float, camera.rotation_xyzw))
    return View(eye, rotation, half_height * camera.lens.aspect, half_height)  # type: ignore[arg-type]


@kernel
def project(view: View, point: Vec) -> Vec:
    """Screen x and y, and the depth along the view axis, which is negative behind the camera."""
    x, y, z = rotate(inverse(view.rotation_xyzw), sub(point, view.eye))
    depth = max(-z, TINY)
    return x / (depth * view.half_width), y / (depth * view.half_height), -z


@kernel
def in_frame(view: View, point: Vec) -> bool:
    x, y, depth = project(view, point)
    return depth > 0.0 and abs(x) < 1.0 and abs(y) < 1.0


@kernel
def points_shown(solids: Solids, bodies: Floats, index: int, view: View) -> int:
    """How many of a subject's key points are in the picture and not hidden."""
    shown = 0
    for share in KEY_POINTS:
        point = body_point(bodies, index, share)
        shown += in_frame(view, point) and not hidden_from(solids, bodies, index, view.eye, point)
    return shown


@kernel
def aim_angles(towards: Vec, right: float, up: float) -> tuple[float, float]:
    """Yaw and pitch of the level camera that sees the direction `towards` at a chosen place in its picture.

    `right` and `up` are that place one metre in front of the camera: screen x and y times the half width and height.
    """
    yaw, pitch = angles_of(towards)
    x, y, ahead = unit((right, up, 1.0))
    rise = math.asin(clamp(math.sin(pitch) / math.hypot(y, ahead), -1.0, 1.0))
    tilt = rise - math.atan2(y, ahead)
    return yaw + math.atan2(x, ahead * math.cos(tilt) - y * math.sin(tilt)), tilt

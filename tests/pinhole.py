"""A plain pinhole camera on SciPy's rotations, which shares no code with the product."""

import numpy as np
from scipy.spatial.transform import Rotation


def screen(eye, rotation_xyzw, points, fov_y_deg=50.0, aspect=16 / 9):
    """Screen x and y from -1 to 1, or inf behind the camera. Eyes, rotations and points broadcast."""
    axes = Rotation.from_quat(np.reshape(rotation_xyzw, (-1, 4))).as_matrix()
    axes = axes.reshape(*np.shape(rotation_xyzw)[:-1], 3, 3)
    local = np.einsum("...ij,...i->...j", axes, np.subtract(points, eye))
    half_height = np.tan(np.radians(np.asarray(fov_y_deg)) / 2)[..., None]
    with np.errstate(divide="ignore", invalid="ignore"):
        places = local[..., :2] / -local[..., 2:] / (half_height * (aspect, 1))
    return np.where(local[..., 2:] < 0, places, np.inf)


def through(camera, points):
    return screen(camera.position, camera.rotation_xyzw, points, camera.lens.fov_y_deg, camera.lens.aspect)


def roll_deg(rotation_xyzw):
    """How far the picture's right edge is lifted; 180 for a camera that is level but upside down."""
    right, up, _ = Rotation.from_quat(rotation_xyzw).as_matrix().T
    return np.degrees(np.arctan2(right[2], up[2]))

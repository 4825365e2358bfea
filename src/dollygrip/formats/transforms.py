"""Whole arrays of rotations. SciPy has these too, but importing it would double the time that a command takes."""

import numpy as np

from dollygrip.model.arrays import Floats


def matrices_from_quaternions(xyzw: Floats) -> Floats:
    """(..., 3, 3) from (..., 4) of any length."""
    x, y, z, w = np.moveaxis(xyzw * np.sqrt(2 / np.square(xyzw).sum(axis=-1, keepdims=True)), -1, 0)
    entries = [
        *(1 - y * y - z * z, x * y - z * w, x * z + y * w),
        *(x * y + z * w, 1 - x * x - z * z, y * z - x * w),
        *(x * z - y * w, y * z + x * w, 1 - x * x - y * y),
    ]
    return np.stack(entries, axis=-1).reshape(*xyzw.shape[:-1], 3, 3)


def quaternions_from_matrices(matrices: Floats) -> Floats:
    """(n, 4) as xyzw, from (n, 3, 3) rotations."""
    trace = np.trace(matrices, axis1=1, axis2=2)
    twist = matrices - matrices.transpose(0, 2, 1)
    outer = np.empty((len(matrices), 4, 4))  # Four times the quaternion's product with itself.
    outer[:, :3, :3] = matrices + matrices.transpose(0, 2, 1) + (1 - trace)[:, None, None] * np.eye(3)
    outer[:, 3, :3] = outer[:, :3, 3] = twist[:, (2, 0, 1), (1, 2, 0)]
    outer[:, 3, 3] = 1 + trace
    longest = outer[np.arange(len(outer)), outer.diagonal(axis1=1, axis2=2).argmax(axis=1)]
    return longest / np.copysign(np.linalg.norm(longest, axis=1), longest[:, 3])[:, None]


def turned(turn: Floats, rotations_xyzw: Floats) -> Floats:
    """Each rotation followed by the 3 x 3 `turn`. Signs that were continuous stay so."""
    x, y, z, w = quaternions_from_matrices(turn[None])[0]
    return rotations_xyzw @ np.array([[w, z, -y, -x], [-z, w, x, -y], [y, -x, w, -z], [x, y, z, w]])


def composed(translations: Floats, rotations_xyzw: Floats, scales: Floats) -> Floats:
    """(..., 4, 4) matrices that scale, then turn, then move."""
    linear = matrices_from_quaternions(rotations_xyzw) * scales[..., None, :]
    matrices = np.zeros((*np.broadcast_shapes(linear.shape[:-2], translations.shape[:-1]), 4, 4))
    matrices[..., :3, :3], matrices[..., :3, 3], matrices[..., 3, 3] = linear, translations, 1.0
    return matrices


def nearest_rotations(linear: Floats) -> Floats:
    """The rotation in each of (n, 3, 3) matrices that may also scale, mirror or shear."""
    left, _, right = np.linalg.svd(linear)
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def slerp(starts: Floats, ends: Floats, shares: Floats) -> Floats:
    """Rows of unit quaternions, part of the short way from each start to its end."""
    cosines = np.einsum("ij,ij->i", starts, ends)[:, None]
    angles = np.maximum(np.arccos(abs(cosines).clip(0, 1)), 1e-6)
    after = np.copysign(np.sin(shares[:, None] * angles), cosines)
    return (np.sin((1 - shares[:, None]) * angles) * starts + after * ends) / np.sin(angles)


def about_axis(axis: str, degrees: Floats) -> Floats:
    """(n, 3, 3) turns about x, y or z."""
    xyzw = np.zeros((len(degrees), 4))
    xyzw[:, "xyz".index(axis)], xyzw[:, 3] = np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)
    return matrices_from_quaternions(xyzw)

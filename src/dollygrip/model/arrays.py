"""Callers' numbers, checked and put in the one layout that kernels are compiled for."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dollygrip.model.errors import BadInput

type Floats = NDArray[np.float64]
type Ints = NDArray[np.integer[Any]]
type Bools = NDArray[np.bool_]
type Vec = tuple[float, float, float]
type Quat = tuple[float, float, float, float]
"""A rotation, as x, y, z, w."""


def as_vec(name: str, value: Any) -> Vec:
    """Three finite numbers as a tuple. Quick enough to call every frame."""
    try:
        x, y, z = value.tolist() if type(value) is np.ndarray else value
        vec = float(x), float(y), float(z)
    except (TypeError, ValueError):
        raise BadInput(f"{name} must be three numbers, not {' '.join(repr(value).split())[:60]}") from None
    if not math.isfinite(vec[0] + vec[1] + vec[2]):
        raise BadInput(f"{name} must be finite, not {vec}")
    return vec


def as_floats(name: str, values: ArrayLike, *shape: int | None) -> Floats:
    """A finite, C-ordered float64 copy with the given shape, in which None stands for any length."""
    try:
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise BadInput(f"{name} must be an array of numbers") from None
    if array.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, array.shape, strict=True)):
        wanted = ", ".join("n" if length is None else str(length) for length in shape)
        raise BadInput(f"{name} must have shape ({wanted}), not {array.shape}")
    if not np.isfinite(array).all():
        place = tuple(np.argwhere(~np.isfinite(array))[0])
        raise BadInput(f"{name}{''.join(f'[{row}]' for row in place[:1])} holds {array[place]}; it must be finite")
    return array


def as_times(name: str, values: ArrayLike) -> Floats:
    """At least one time, each later than the one before."""
    times = as_floats(name, values, None)
    if not len(times):
        raise BadInput(f"{name} is empty")
    if len(stalls := np.flatnonzero(np.diff(times) <= 0)):
        row = stalls[0] + 1
        raise BadInput(f"{name} must rise, but {name}[{row}] is {times[row]:g} after {times[row - 1]:g}")
    return times


def as_rotations(name: str, values: ArrayLike, count: int) -> Floats:
    """Unit quaternions whose signs never flip between neighbours, so that interpolation takes the short way."""
    rotations = as_floats(name, values, count, 4)
    lengths = np.linalg.norm(rotations, axis=1)
    if lengths.min() < 1e-6:
        raise BadInput(f"{name}[{lengths.argmin()}] is all zeros, which is no rotation")
    flips = np.where(np.einsum("ij,ij->i", rotations[1:], rotations[:-1]) < 0, -1.0, 1.0)
    return rotations * (np.cumprod(np.r_[1.0, flips]) / lengths)[:, None]


def positive(name: str, value: float) -> float:
    """A finite number above zero."""
    if not 0.0 < value < math.inf:
        raise BadInput(f"{name} must be above 0, not {value}")
    return float(value)


def interpolated(times: ArrayLike, known_times: Floats, rows: Floats) -> Floats:
    """`rows` at other times: linear between the known ones, and held beyond them."""
    return np.stack([np.interp(np.asarray(times, float), known_times, column) for column in rows.T], axis=-1)

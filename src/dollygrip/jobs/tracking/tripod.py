"""A camera that only turns. With no parallax there is no depth to solve for, and COLMAP's mapper cannot start."""

import functools

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.spatial.transform import Rotation

from dollygrip.jobs.tracking.features import FOCAL_LENGTHS, Features
from dollygrip.jobs.tracking.footage import Footage
from dollygrip.jobs.tracking.solution import OPENCV_FROM_OURS, Solution, bridging_note, every_frame
from dollygrip.model.arrays import Floats, Ints

MOST_ERROR = 1.3e-3
"""In lengths of the picture's longer side. A turn that explains the matches this well leaves no real parallax."""

STILL_SHARE = 0.75
"""The share of the matches that a turn must explain. The rest may be on things that move."""

LEAST_TURN_DEG = 2.0
"""A smaller turn says nothing about the focal length."""

PLENTY_OF_MATCHES = 300

_PAIRS_TRIED = 12
_LENS_GUESSED = "the camera hardly turns, so its field of view is a guess; give it if you know it"


def solve_tripod(footage: Footage, features: Features, focal: float, focal_known: bool) -> Solution | None:
    """The turns that explain the footage, or None if it has parallax."""
    side, rays = max(footage.size), functools.partial(_rays, footage, features)

    def fitted(length: float) -> Floats:
        """The angle of each wide pair's turn, and its error in pixels."""
        pairs = ((rays(a, rows[:, 0], length), rays(b, rows[:, 1], length)) for (a, b), rows in wide)
        return np.array([(turn.magnitude(), error * length) for turn, error in (_turn(*pair) for pair in pairs)])

    wide = _widest_pairs(features)
    turns_enough = fitted(focal)[:, 0].max() > np.radians(LEAST_TURN_DEG)
    if turns_enough and not focal_known:
        bounds, options = np.log(np.multiply(FOCAL_LENGTHS, side)), {"xatol": 1e-3}
        best = minimize_scalar(lambda log: fitted(np.exp(log))[:, 1].mean(), bounds=bounds, options=options)
        focal = float(np.exp(best.x))
    if fitted(focal)[:, 1].max() > MOST_ERROR * side:
        return None

    turns, errors = {0: Rotation.identity()}, []
    for picture in [*features.keys[1:], *sorted(set(range(len(footage.times))) - set(features.keys))]:
        known, seen = [], []
        for other, rows in features.partners(picture):
            if other in turns:
                known.append(turns[other].apply(rays(other, rows[:, 1], focal)))
                seen.append(rays(picture, rows[:, 0], focal))
        if known:
            turns[picture], error = _turn(np.vstack(known), np.vstack(seen))
            errors.append(error * focal)
    poses = {picture: (np.zeros(3), turn.as_matrix() @ OPENCV_FROM_OURS) for picture, turn in turns.items()}
    notes = bridging_note(footage, len(poses)) + (() if focal_known or turns_enough else (_LENS_GUESSED,))
    cloud = np.empty((0, 3)), np.empty((0, 3), np.uint8)
    return Solution(*every_frame(footage, poses), focal, *cloud, float(np.mean(errors)), notes)


def most_parallax(footage: Footage, features: Features, focal: float) -> tuple[int, int]:
    """The two key frames that show depth best: they share many features, which no turn explains."""

    def merit(pair: tuple[int, int]) -> float:
        rows = features.matches[pair]
        rays = (_rays(footage, features, picture, which, focal) for picture, which in zip(pair, rows.T, strict=True))
        return _turn(*rays)[1] * min(len(rows) / PLENTY_OF_MATCHES, 1.0) ** 2

    keys = set(features.keys)
    return max((pair for pair in features.matches if keys.issuperset(pair)), key=merit)


def _rays(footage: Footage, features: Features, picture: int, which: Ints, focal: float) -> Floats:
    lines = np.column_stack([features.points[picture][which] - np.divide(footage.size, 2), np.full(len(which), focal)])
    return lines / np.linalg.norm(lines, axis=1, keepdims=True)


def _widest_pairs(features: Features) -> list[tuple[tuple[int, int], Ints]]:
    """Through the whole clip, key frames with the furthest later one that they overlap, where parallax is plainest."""
    furthest = {a: b for a, b in sorted(features.matches) if a in features.keys and b in features.keys}
    pairs = list(furthest.items())
    return [(pair, features.matches[pair]) for pair in pairs[:: -(-len(pairs) // _PAIRS_TRIED)]]


def _turn(wanted: Floats, given: Floats) -> tuple[Rotation, float]:
    """The turn that takes most of the rays `given` to those `wanted`, and the angle within which it does."""
    kept = np.ones(len(given), bool)
    for _ in range(4):
        left, _, right = np.linalg.svd(wanted[kept].T @ given[kept])
        turn = left @ np.diag([1.0, 1.0, np.linalg.det(left @ right)]) @ right
        errors = np.linalg.norm(wanted - given @ turn.T, axis=1)
        within = float(np.quantile(errors, STILL_SHARE))
        kept = errors <= within
    return Rotation.from_matrix(turn), within

"""The subject that a recording seems to be of, when nobody has said."""

import numpy as np

from dollygrip.framing.body import CHEST
from dollygrip.model.arrays import Floats, interpolated
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.model.track import Track

FILLS = 0.6
"""The share of the picture's height that the proposed subject takes up, at the camera's usual distance."""

NEAREST_SHARE = 0.3
"""Sight lines meet by chance, not on a subject, if the camera comes nearer than this share of its usual distance."""

MOST_MISS_DEG = 10.0
LEAST_SPREAD_DEG = 2.0
"""Sight lines meet if they typically miss a point by less than the first, and fan out by more than the second."""

PATHS_AHEAD = 1.5
"""With nothing else to go by, the subject is this many times the size of the camera's path in front of it."""

FURTHER = (1.0, 1.5, 2.0)
"""It is put up to so many times further off, if it can then stand still and stay in the picture."""

LAG_S = 1.0
"""A subject that the camera pans after is where it looked, averaged over this long each way."""


def looked_at(track: Track, points: Floats | None = None) -> Motion:
    """A subject whose chest is at the point that the camera keeps looking at, of a size to suit the picture.

    If there is no such point, as in a pan or a tracking shot, the subject keeps ahead of the camera, at the depth of
    the scene's `points` if there are any. It faces the way it travels, or else the camera.
    """
    from scipy.spatial.transform import Rotation

    eyes, views = track.positions, Rotation.from_quat(track.rotations_xyzw).apply((0.0, 0.0, -1.0))
    half_height = np.tan(np.radians(np.median(track.fov_y_deg)) / 2)
    chest = _meeting_point(eyes, views)
    depth = _depth(eyes, views, points, half_height)
    for further in (1.0,) if points is not None and len(points) else FURTHER:
        if chest is None:
            chest = _steady_point(_ahead(eyes, views, further * depth), eyes, views, half_height)
    chests = _averaged(track.times, _ahead(eyes, views, depth)) if chest is None else np.tile(chest, (len(eyes), 1))
    height = FILLS * 2 * half_height * float(np.median(np.linalg.norm(chests - eyes, axis=1)))
    travel = chests[-1] - chests[0]
    forward = travel if np.hypot(*travel[:2]) > height else (eyes - chests).mean(axis=0)
    feet = chests - (0.0, 0.0, CHEST * height)
    return Motion(track.times, feet, forwards=np.tile(forward, (len(eyes), 1)), height=height)


def _meeting_point(eyes: Floats, views: Floats) -> Floats | None:
    across = np.eye(3) - views[:, :, None] * views[:, None, :]
    if np.linalg.eigvalsh(across.mean(axis=0))[0] < np.sin(np.radians(LEAST_SPREAD_DEG)) ** 2:
        return None
    point = np.linalg.solve(across.sum(axis=0), np.einsum("nij,nj->i", across, eyes))
    depths, reaches = np.einsum("ij,ij->i", point - eyes, views), np.linalg.norm(point - eyes, axis=1)
    in_front = depths.min() > max(NEAREST_SHARE * np.median(reaches), 1e-6 * np.ptp(eyes, axis=0).max())
    travels = np.ptp(eyes, axis=0).max() > 0.0
    return point if travels and in_front and np.median(depths / reaches) > np.cos(np.radians(MOST_MISS_DEG)) else None


def _depth(eyes: Floats, views: Floats, points: Floats | None, half_height: float) -> float:
    """How far off the nearer things in the middle of the picture are, halfway through; or a guess."""
    size = np.linalg.norm(np.ptp(eyes, axis=0))
    depth = PATHS_AHEAD * size or HUMAN_HEIGHT / (FILLS * 2 * half_height)
    if points is not None and len(points):
        lines = points - eyes[len(eyes) // 2]
        depths = lines @ views[len(eyes) // 2]
        central = np.argsort(-depths / np.linalg.norm(lines, axis=1))[: max(len(points) // 20, 1)]
        depth = float(np.quantile(depths[central], 0.25))
    return depth


def _ahead(eyes: Floats, views: Floats, depth: float) -> Floats:
    """The point that each camera looks at. On a push in, it stays in one place, past the end of the path."""
    gone = (eyes - eyes.mean(axis=0)) @ views.mean(axis=0)
    return eyes + views * (depth - gone * (gone.max() < (1 - NEAREST_SHARE) * depth))[:, None]


def _steady_point(ahead: Floats, eyes: Floats, views: Floats, half_height: float) -> Floats | None:
    """The middle of what was looked at, if it stays well inside the picture."""
    point = ahead.mean(axis=0)
    cosines = np.einsum("ij,ij->i", point - eyes, views) / np.linalg.norm(point - eyes, axis=1).clip(1e-300)
    return point if cosines.min() > np.cos(np.arctan(0.7 * half_height)) else None


def _averaged(times: Floats, rows: Floats) -> Floats:
    """Smoothed, so that the operator's tremor stays in the move. The window narrows to nothing at each end."""
    reach = np.minimum(np.minimum(times - times[0], times[-1] - times), LAG_S)
    shares = np.linspace(-1, 1, 41)
    weights = np.cos(shares * np.pi / 2) ** 2
    shifted = (interpolated(times + share * reach, times, rows) for share in shares)
    return sum((weight * each for weight, each in zip(weights, shifted, strict=True)), 0 * rows) / weights.sum()

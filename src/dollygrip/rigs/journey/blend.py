"""An eased move from where a camera is to a pose that may itself be moving."""

import math
from dataclasses import replace
from typing import NamedTuple

from dollygrip.geometry.rotations import from_angles, inverse, rotate, to_angles, wrapped
from dollygrip.geometry.vectors import ZERO, add, lerp, moved, smoothstep, sub
from dollygrip.model.arrays import Floats, Vec, interpolated
from dollygrip.model.lens import Lens
from dollygrip.planning.timing import arc_lengths
from dollygrip.rigs.head import turn_between
from dollygrip.rigs.stages.stage import Pose

_PEAK_SPEED, _PEAK_ACCELERATION = 15 / 8, 10 / math.sqrt(3)
"""Of the easing curve, for a move of length 1 that takes 1 second."""

_EASY_ACCELERATION, _EASY_TURN_RATE, _SHORTEST_S = 9.0, math.radians(150.0), 0.6
"""What sets the length of a blend that was given none: m/s² for a person, radians a second, and seconds."""

_PIECES = 12
"""The rest of the way is checked as so many straight pieces."""


class _Detour(NamedTuple):
    points: Floats
    shares: Floats
    """Of the whole blend, at each point."""
    start_error: Vec


class Blend:
    """Swings round the focus, the short way as it first was, or follows a route once it is given one."""

    def __init__(self, start: Pose, drift: Vec, seconds: float | None) -> None:
        """`drift` is the camera's velocity beside that of its focus, which it loses gradually."""
        self._start, self._drift, self._seconds = start, drift, seconds
        self._timed = seconds is not None
        self._angles = to_angles(start.rotation_xyzw)
        self._turn: Vec | None = None
        self._end, self._carried = start, ZERO
        self._detour: _Detour | None = None
        self._progress = self._elapsed_s = 0.0

    @property
    def done(self) -> bool:
        return self._progress >= 1.0 - 1e-9

    def advance(self, dt: float, end: Pose, carried: Vec, easy: tuple[float, float]) -> Pose:
        """The pose `dt` later. `carried` is how far the first focus has moved; `easy`, the scale and top speed."""
        turn = turn_between(self._angles, to_angles(end.rotation_xyzw))
        if self._turn is not None:  # The end may pass the half turn; the side that was chosen stays.
            turn = self._turn[0] + wrapped(turn[0] - self._turn[0]), turn[1], turn[2]
        self._turn, self._end, self._carried, self._easy = turn, end, carried, easy
        if self._seconds is None:
            self._seconds = self._easy_seconds()
        self._progress, self._elapsed_s = min(self._progress + dt / self._seconds, 1.0), self._elapsed_s + dt
        share = smoothstep(self._progress)
        swung = self._swung(share)._replace(lens=_between(self._start.lens, end.lens, share))
        return swung.moved_to(self._position(share))

    def way_ahead(self) -> list[Vec]:
        """Points from here to the end, if nothing moves any more."""
        share = smoothstep(self._progress)
        return [self._position(share + (1.0 - share) * piece / _PIECES) for piece in range(_PIECES + 1)]

    def take(self, points: Floats) -> None:
        """Goes the rest of the way by this route, evenly along its length, bent to meet the moving end."""
        share = smoothstep(self._progress)
        lengths = arc_lengths(points)
        if lengths[-1] > 0.0 and share < 1.0:
            start_error = sub(self._position(share), tuple(points[0].tolist()))
            self._detour = _Detour(points, share + (1.0 - share) * lengths / lengths[-1], start_error)
            if not self._timed:
                self._seconds = max(self._seconds or 0.0, self._easy_seconds())

    def _swung(self, share: float) -> Pose:
        """Focus, direction and the focus's place in the picture, each that share of the way."""
        start, end = self._start, self._end
        rotation = from_angles(*moved(self._angles, self._turn or ZERO, share))
        focus = lerp(add(start.focus, self._carried), end.focus, share)
        offset = rotate(rotation, lerp(_offset(start), _offset(end), share))
        return Pose(add(focus, offset), rotation, end.lens, focus)

    def _position(self, share: float) -> Vec:
        if self._detour is None:
            fade_s = (self._seconds or _SHORTEST_S) / 3
            coasted_s = -fade_s * math.expm1(-self._elapsed_s / fade_s)
            return moved(self._swung(share).position, self._drift, coasted_s * (1.0 - share))
        points, shares, start_error = self._detour
        along = (share - shares[0].item()) / (1.0 - shares[0].item())
        error = lerp(start_error, sub(self._end.position, tuple(points[-1].tolist())), along * along)
        return add(tuple(interpolated(share, shares, points).tolist()), error)

    def _easy_seconds(self) -> float:
        way, (scale, max_speed) = self.way_ahead(), self._easy
        length = sum(map(math.dist, way, way[1:]))
        gently = math.sqrt(_PEAK_ACCELERATION * length / (_EASY_ACCELERATION * scale))
        turning = _PEAK_SPEED * math.hypot(*self._turn or ZERO) / _EASY_TURN_RATE
        return max(gently, turning, _PEAK_SPEED * length / max_speed, _SHORTEST_S)


def _offset(pose: Pose) -> Vec:
    """From the focus to the camera, in the camera's axes."""
    return rotate(inverse(pose.rotation_xyzw), sub(pose.position, pose.focus))


def _between(start: Lens, end: Lens, share: float) -> Lens:
    """Each setting changes by even ratios, which is how the eye sees it."""
    if start == end:
        return end

    def mixed(first: float, last: float) -> float:
        return first * (last / first) ** share

    return replace(
        end,
        fov_y_deg=2.0 * math.degrees(math.atan(mixed(start.half_height, end.half_height))),
        focus_distance=mixed(start.focus_distance, end.focus_distance),
        f_stop=mixed(start.f_stop, end.f_stop),
    )

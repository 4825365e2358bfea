"""Where the subjects are and will be, and the steadier stance that a move is hung on.

A move fixed straight to a subject would repeat its every stumble, and whip round whenever it turned.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST, HEIGHT, as_bodies, body_point
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.memory import on_stack
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import UP, ZERO, lerp, moved, row, set_row, vec
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, Vec
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT, Subject
from dollygrip.model.track import frame_times
from dollygrip.moves.graph import SAMPLE_S
from dollygrip.planning.prediction import FUTURES, Futures, new_futures, predict
from dollygrip.planning.traffic import Traffic
from dollygrip.planning.watch import POSITION, Watch, new_watch, observe
from dollygrip.rigs.damping import damp, damp_angle

QUICK_S, SLOW_S = 0.25, 1.0
"""Each chest is damped with both lags. Carrying on past the quick one, away from the slow, cancels the lag."""

HEADING_S = 1.4

AIM_SHARE = 0.7
"""How much of the way from the stance to the real subjects the camera aims. The rest lets them stir in the picture."""

SURPRISE_MOMENTS = 7
"""How far the less likely futures are followed: for most of the time until a new shot may be cut."""

KNOWN_RATE = 20
"""Samples a second of a future that is known."""

# A pose is two chests and a heading. The steadying state is the last pose, then each damped copy and its rate.
_POSE, _HEADING = 7, 6
_QUICK, _QUICK_RATE, _SLOW, _SLOW_RATE, _STATE = 7, 14, 21, 28, 35

AIM, STANCE_WIDTH = 8, 11
"""A row of stances holds a `Stance`, and from this column the shift of the aim."""


class Ahead(NamedTuple):
    """A few futures, the likeliest first, at moments 0.2 s apart. Moment 0 is now."""

    stances: Floats
    """(future, moment, column)."""
    bodies: Floats
    """(future, moment, subject, column). Those being filmed come first."""
    odds: Floats
    solids: Solids
    """A table for each moment."""
    filmed: int


class Known:
    """A whole take, sampled so that any stretch of it is quick to fetch."""

    def __init__(self, world: World, motions: Mapping[str, Motion]) -> None:
        start, end = min(each.times[0] for each in motions.values()), max(each.times[-1] for each in motions.values())
        times = frame_times(start, end + 1 / KNOWN_RATE, KNOWN_RATE)
        sampled = {name: motion.resampled(times) for name, motion in motions.items()}
        self.paths = {
            name: np.column_stack([each.positions, np.unwrap(np.arctan2(each.forwards[:, 1], each.forwards[:, 0]))])
            for name, each in sampled.items()
        }
        self._world, self._table, self._solids = world, world.solids, world.solids_at(times)

    def solids_at(self, ticks: Floats) -> Solids | None:
        """None if there is no mover, or if the movers are no longer those of the take."""
        if len(self._table) == 1 or self._world.solids is not self._table:
            return None
        return self._solids.take(np.rint(ticks).astype(int), 0, mode="clip")


class Outlook:
    """Follows the one or two subjects called `names`."""

    def __init__(self, world: World, names: tuple[str, ...], subjects: Mapping[str, Subject], steps: int) -> None:
        self.names, self._moments = names, np.linspace(0.0, steps * SAMPLE_S, steps + 1)
        self._traffic = Traffic(world, self._moments)
        self._watches = [new_watch(subjects[name].position, math.pi / 2) for name in names]
        # The futures of two subjects would have to be tried in pairs, so they get the likeliest alone.
        surprises = FUTURES if len(names) == 1 else 1
        self._futures = [(new_futures(SURPRISE_MOMENTS, surprises), new_futures(steps, 1)) for _ in names]
        self._state, self._since_s = np.zeros(_STATE), 0.0
        self.now = np.zeros((2, STANCE_WIDTH))
        """The stance, and how fast each of its numbers changes."""
        self.observe(0.0, subjects)

    @property
    def scale(self) -> float:
        """The first subject's size beside a person's."""
        return float(self.now[0, _POSE]) / HUMAN_HEIGHT

    def line(self) -> tuple[Vec, Vec]:
        """The line of interest: from the first subject to the second, or the way that a lone one really faces."""
        x, y, z, other_x, other_y, _, heading = self._state[:_POSE].tolist()
        way = (other_x - x, other_y - y) if len(self.names) == 2 else (math.cos(heading), math.sin(heading))
        return (x, y, z), (way[0], way[1], 0.0)

    def observe(self, dt: float, subjects: Mapping[str, Subject]) -> None:
        self._since_s += dt
        for name, watch in zip(self.names, self._watches, strict=True):
            subject = subjects[name]
            forward = ZERO if subject.forward is None else tuple(subject.forward.tolist())
            observe(watch, dt, tuple(subject.position.tolist()), forward, subject.height)
        heights = subjects[self.names[0]].height, subjects[self.names[-1]].height
        _follow(self._state, dt, self._watches[0], self._watches[-1].motion, heights, self.now)

    def predicted(self, subjects: Mapping[str, Subject]) -> Ahead:
        """Those being filmed are walked along the level. The rest carry on as they have been going."""
        since_s, self._since_s = self._since_s, 0.0
        passers = {name: each for name, each in subjects.items() if name not in self.names[1:]}
        others = self._traffic.others(since_s, passers, self.names[0])
        ahead = self._blank(self._futures[0][0].odds, self._traffic.worlds(since_s), len(self.names) + others.shape[1])
        ahead.bodies[:, :, : ahead.filmed] = as_bodies(subjects[name] for name in self.names)
        ahead.bodies[:, :, ahead.filmed :] = others
        for index, (watch, futures) in enumerate(zip(self._watches, self._futures, strict=True)):
            _predict(ahead.solids, watch, *futures, ahead.bodies, index)
        _steady_all(self._state, self._futures[0][1].headings, ahead)
        return ahead

    def foreseen(self, subjects: Mapping[str, Subject], known: Known, clock_s: float) -> Ahead:
        """Each subject takes its known path, or stands still if it has none."""
        ticks = (clock_s + self._moments) * KNOWN_RATE
        names = [*self.names, *(name for name in subjects if name not in self.names)]
        solids = known.solids_at(ticks)
        ahead = self._blank(np.ones(1), self._traffic.worlds(0.0) if solids is None else solids, len(names))
        ahead.bodies[:] = as_bodies(subjects[name] for name in names)
        headings = np.full(len(ticks), self._state[_HEADING])
        for index, name in enumerate(names):
            if name in known.paths:
                _read_path(known.paths[name], ticks, ahead.bodies[0], index, headings)
        _steady_all(self._state, headings, ahead)
        return ahead

    def _blank(self, odds: Floats, solids: Solids, subject_count: int) -> Ahead:
        shape = len(odds), len(self._moments)
        return Ahead(
            np.empty((*shape, STANCE_WIDTH)), np.empty((*shape, subject_count, 5)), odds, solids, len(self.names)
        )


@kernel
def _follow(state: Floats, dt: float, first: Watch, second: Floats, heights: tuple[float, float], now: Floats) -> None:
    pose = (
        *moved(row(first.motion, POSITION), UP, CHEST * heights[0]),
        *moved(row(second, POSITION), UP, CHEST * heights[1]),
        first.notes[0].heading,
    )
    if dt == 0.0:
        for part in range(_POSE):
            state[part] = state[_QUICK + part] = state[_SLOW + part] = pose[part]
    _steady(state, dt, pose, heights[0], now[0])
    for part in range(_POSE):
        now[1, part] = _unlagged(state[_QUICK_RATE + part], state[_SLOW_RATE + part])


@kernel
def _steady(state: Floats, dt: float, pose: tuple[float, ...], height: float, stance: Floats) -> None:
    """Advances the state to `pose`, and fills in a row of stances."""
    for part in range(_POSE):
        for damped, rate, lag_s in (
            (_QUICK + part, _QUICK_RATE + part, QUICK_S),
            (_SLOW + part, _SLOW_RATE + part, SLOW_S),
        ):
            if part == _HEADING:
                state[damped], state[rate] = damp_angle(
                    state[damped], state[rate], state[part], pose[part], HEADING_S, dt
                )
            else:
                state[damped], state[rate] = damp(state[damped], state[rate], state[part], pose[part], lag_s, dt)
        state[part], stance[part] = pose[part], _unlagged(state[_QUICK + part], state[_SLOW + part])
    stance[_POSE] = height
    for axis in range(3):
        stance[AIM + axis] = AIM_SHARE * (pose[axis] - stance[axis] + pose[3 + axis] - stance[3 + axis]) / 2


@kernel
def _unlagged(quick: float, slow: float) -> float:
    return quick + (quick - slow) * QUICK_S / (SLOW_S - QUICK_S)


@kernel
def _steady_all(state: Floats, headings: Floats, ahead: Ahead) -> None:
    later = on_stack(_STATE, np.float64)
    for future in range(len(ahead.odds)):
        for part in range(_STATE):
            later[part] = state[part]
        for moment in range(SURPRISE_MOMENTS + 1 if future else len(headings)):
            bodies = ahead.bodies[future, moment]
            pose = (*body_point(bodies, 0, CHEST), *body_point(bodies, ahead.filmed - 1, CHEST), headings[moment])
            _steady(later, SAMPLE_S if moment else 0.0, pose, bodies[0, HEIGHT], ahead.stances[future, moment])


@kernel
def _predict(solids: Solids, watch: Watch, near: Futures, far: Futures, bodies: Floats, index: int) -> None:
    """Every future goes a short way, and the likeliest alone goes all the way."""
    height = bodies[0, 0, index, HEIGHT]
    for futures in (near, far):
        predict(solids, watch, height, SAMPLE_S, futures)
        for future in range(len(futures.odds)):
            for moment in range(1, len(futures.headings)):
                set_row(bodies[future, moment], index, moved(row(futures.chests[future], moment), UP, -CHEST * height))


@kernel
def _read_path(path: Floats, ticks: Floats, bodies: Floats, index: int, headings: Floats) -> None:
    """Puts a subject on its known path at each moment after the present. The first subject's headings are kept."""
    for moment in range(1, len(ticks)):
        tick = min(int(ticks[moment]), len(path) - 2)
        share = min(ticks[moment] - tick, 1.0)
        set_row(bodies[moment], index, lerp(vec(path[tick]), vec(path[tick + 1]), share))
        if index == 0:
            headings[moment] = path[tick, 3] + share * (path[tick + 1, 3] - path[tick, 3])

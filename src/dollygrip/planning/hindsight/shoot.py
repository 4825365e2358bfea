"""Follows one subject through a whole take: search, smooth, aim and check, with a cut only where there must be one."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dollygrip.framing.body import CHEST
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import Floats, interpolated
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.planning.hindsight.aiming import aim
from dollygrip.planning.hindsight.breaks import unbroken, wall_crossings
from dollygrip.planning.hindsight.frames import contacts, posed
from dollygrip.planning.hindsight.pins import Pin, pin_table
from dollygrip.planning.hindsight.search import rough_path
from dollygrip.planning.hindsight.smoothing import smoothed
from dollygrip.planning.hindsight.take import Take, Wish
from dollygrip.roadmap.roadmap import Roadmap

SAMPLE_RATE, BRISK, MOST_OVERSAMPLING = 30.0, 8.0, 3
"""Samples a second, whatever the frame rate. A subject faster than BRISK m/s, to scale, gets a multiple."""

FEWEST_SAMPLES = 4

SEARCH_SHARE = 0.75
"""Of the time that a shot takes to plan."""

NO_WAY = "the camera had no clear way to stay with its subject"

RETAKES = 8
"""How many times over a shot may be split, before there is taken to be no room."""

SHORTEST_RETAKE_S = 0.5


class _Shot(NamedTuple):
    frames: range
    motion: Motion
    reason: str
    """For the cut that starts it."""
    retake: int = 0


@dataclass(frozen=True)
class _Crew:
    roadmap: Roadmap
    others: Sequence[Motion]
    times: Floats
    wish: Wish
    lens: Lens
    pins: list[Pin]
    progress: Progress | None

    def film(self, shot: _Shot) -> tuple[Floats, Floats] | list[int]:
        """The shot's positions and rotations; or, if it cannot be done in one, the frames at which to cut."""
        frames, world = self.times[shot.frames.start : shot.frames.stop], self.roadmap.world
        times = _sample_times(shot.motion, frames)
        take = self._take(shot.motion, times)
        rough, cuts = rough_path(self.roadmap, take, times, self._part(shot, 0.0, SEARCH_SHARE))
        if cuts and len(frames) > 1:
            return np.searchsorted(frames, times[cuts] - take.step_s / 2).tolist()
        path = smoothed(world, take, times, rough, self._part(shot, SEARCH_SHARE, 1.0))
        angles = aim(chests(take.bodies[:, 0]) - path, take.step_s, self.lens)
        positions, rotations = posed(path, angles, (frames - times[0]) / take.step_s)
        bodies = bodies_at([shot.motion, *self.others], frames)
        touching = np.flatnonzero(contacts(world, frames, positions, bodies, take.camera_radius))
        if len(touching):
            return touching[np.diff(frames[touching], prepend=-math.inf) > SHORTEST_RETAKE_S].tolist()
        return positions, rotations

    def _take(self, motion: Motion, times: Floats) -> Take:
        forwards = motion.resampled(times).forwards
        headings, bodies = np.arctan2(forwards[:, 1], forwards[:, 0]), bodies_at([motion, *self.others], times)
        step_s, radius = float(times[-1] - times[0]) / (len(times) - 1), self.roadmap.camera_radius
        return Take(bodies, headings, *pin_table(self.pins, times), step_s, motion.scale, radius, self.wish)

    def _part(self, shot: _Shot, start: float, end: float) -> Progress:
        def tell(share: float) -> None:
            if self.progress and not shot.retake:
                done = shot.frames.start + len(shot.frames) * (start + share * (end - start))
                self.progress(done / len(self.times))

        return tell


def shoot(
    roadmap: Roadmap,
    motions: Mapping[str, Motion],
    name: str,
    times: Floats,
    *,
    wish: Wish,
    lens: Lens,
    pins: Iterable[Pin] = (),
    progress: Progress | None = None,
) -> Track:
    """The camera on the subject `name` at `times`. It keeps out of the other subjects, and looks past them."""
    others = [motion for other, motion in motions.items() if other != name]
    crew = _Crew(roadmap, others, times, wish, lens.fitted(roadmap.camera_radius), list(pins), progress)
    positions, rotations, depths = np.empty((len(times), 3)), np.empty((len(times), 4)), np.empty(len(times))
    waiting, reasons = _shots(roadmap, name, motions[name], times)[::-1], {}
    while waiting:
        shot = waiting.pop()
        span, filmed = slice(shot.frames.start, shot.frames.stop), crew.film(shot)
        if isinstance(filmed, tuple):
            positions[span], rotations[span] = filmed
            depths[span] = np.linalg.norm(chests(bodies_at([shot.motion], times[span])[:, 0]) - filmed[0], axis=1)
            reasons[span.start] = shot.reason
        elif shot.retake < RETAKES and len(shot.frames) > 1:
            cuts = np.clip(filmed, 1, len(shot.frames) - 1)
            waiting += _split(shot._replace(retake=shot.retake + 1), cuts, NO_WAY)[::-1]
        else:
            raise NoRoute(f'at {times[span][0]:.2f} s there is no room for the camera near "{name}"')
    del reasons[0]
    return Track(
        times,
        positions,
        rotations,
        fov_y_deg=lens.fov_y_deg,
        focus_distance=depths,
        f_stop=lens.f_stop,
        shots=np.searchsorted(sorted(reasons), np.arange(len(times)), side="right"),
        aspect=lens.aspect,
        near=crew.lens.near,
        cut_reasons=reasons,
        shot_subjects=dict.fromkeys(range(len(reasons) + 1), (name,)) if others else None,
    )


def bodies_at(motions: Sequence[Motion], times: Floats) -> Floats:
    """(times, subjects, 5): the rows of bodies at each time."""
    bodies = np.empty((len(times), len(motions), 5))
    for index, motion in enumerate(motions):
        bodies[:, index, :3] = interpolated(times, motion.times, motion.positions)
        bodies[:, index, 3:] = motion.height, motion.radius
    return bodies


def chests(bodies: Floats) -> Floats:
    return bodies[..., :3] + bodies[..., 3:4] * (0.0, 0.0, CHEST)


def _shots(roadmap: Roadmap, name: str, motion: Motion, times: Floats) -> list[_Shot]:
    """The stretches of the take between the subject's teleports and its passages through walls."""
    pieces, shots = unbroken(motion), list[_Shot]()
    starts = [0, *np.searchsorted(times, [piece.times[0] - 1e-6 for piece in pieces[1:]]).tolist(), len(times)]
    for piece, first, stop in zip(pieces, starts, starts[1:], strict=False):
        if first < stop:
            frames = times[first:stop]
            cuts = np.searchsorted(frames, wall_crossings(roadmap.world, piece, frames))
            whole = _Shot(range(first, stop), piece, f'"{name}" was teleported')
            shots += _split(whole, cuts, f'"{name}" went through a wall')
    return shots


def _split(shot: _Shot, cuts: Iterable[int], reason: str) -> list[_Shot]:
    edges = sorted({0, *map(int, cuts), len(shot.frames)})
    return [
        shot._replace(frames=shot.frames[first:stop], reason=reason if first else shot.reason)
        for first, stop in itertools.pairwise(edges)
    ]


def _sample_times(motion: Motion, frames: Floats) -> Floats:
    feet = interpolated(frames, motion.times, motion.positions)
    speeds = np.linalg.norm(np.diff(feet, axis=0), axis=1) / np.diff(frames) / motion.scale
    rate = SAMPLE_RATE * np.clip(np.ceil(np.percentile(np.r_[0.0, speeds], 95) / BRISK), 1, MOST_OVERSAMPLING)
    seconds = max(frames[-1] - frames[0], (FEWEST_SAMPLES - 1) / rate)
    return frames[0] + np.linspace(0.0, seconds, max(round(seconds * rate) + 1, FEWEST_SAMPLES))

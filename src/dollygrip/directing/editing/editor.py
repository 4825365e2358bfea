"""Coverage: shoots every candidate camera over the take, and assembles the best edit of them."""

import functools
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from dollygrip.directing.editing.angles import Angle, Studio
from dollygrip.directing.editing.assembly import assembled
from dollygrip.directing.editing.continuity import Ends, price_cuts
from dollygrip.directing.editing.cues import Cue
from dollygrip.directing.editing.cutting import BROKEN, Pacing, Reel, best_edit
from dollygrip.directing.editing.rating import LOST, QUALITY
from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.geometry.threads import Progress
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.planning.hindsight.shoot import shoot
from dollygrip.planning.hindsight.take import Wish
from dollygrip.roadmap.roadmap import Roadmap

MOST_SUBJECTS = 16
BEAT_S = 0.25

REACH_PACES, LEAST_REACH_S, OVERLAPS = 1.25, 5.0, 3
"""A framed shot runs this long either side of its moment, and new ones are framed so many times in that long."""

FOLLOW_MERIT = 0.85
"""A follow shot never loses its subject, so there is always something to cut to. A framed shot is preferred."""

LOST_COST = 60.0
"""For each second with a subject out of view. A second of the poorest shot that shows them costs 1."""

OFF_CUE_COST = 10.0
"""For each second of a shot that shows nobody whom a cue names."""

SAMENESS_PER_PACE = 0.2
"""The extra cost of a cut that stays on the same subjects, for each second of the pace."""

IN_TURN, UNNAMED = 2.0, 0.02
"""How much a subject matters, beside 1: while its turn lasts, and while a cue names others."""

TURN_PACES = 1.5

OPENING_BONUS = 2.5
"""For each second at the start of the take that a shot is of several who matter: it shows where they stand."""


class Brief(NamedTuple):
    fps: float
    lens: Lens
    zoom: bool
    wishes: Mapping[str, Wish]
    """For each subject's follow shot."""
    pace_s: float
    cues: Sequence[Cue]


def coverage(
    roadmap: Roadmap, motions: Mapping[str, Motion], times: Floats, brief: Brief, progress: Progress | None
) -> Track:
    fps, lens, zoom, wishes, pace_s, cues = brief
    if len(motions) > MOST_SUBJECTS:
        raise BadInput(f'coverage is of at most {MOST_SUBJECTS} subjects, not {len(motions)}; use the style "follow"')
    tell, follows = progress or (lambda share: None), {}
    for done, name in enumerate(motions):
        told = functools.partial(lambda done, share: tell((done + share) / len(motions) / 2), done)
        follows[name] = shoot(roadmap, motions, name, times, wish=wishes[name], lens=lens, progress=told)
    studio = Studio(roadmap, motions, times, _edges(times, fps, list(follows.values()), cues), fps)

    spare, requests = math.ceil(MIN_SHOT_S / BEAT_S), [cue for cue in cues if cue.constraints]
    angles = [angle for cue in requests for angle in studio.requested(cue, spare, lens, zoom)]
    for name, track in follows.items():
        angles += studio.of_track(track, name, f"following {name}", FOLLOW_MERIT)
    reach = math.ceil(max(REACH_PACES * pace_s, LEAST_REACH_S) / BEAT_S)
    for key in range(0, len(studio.beats), math.ceil(reach / OVERLAPS)):
        angles += studio.framed_at(key, reach, lens, zoom)
        tell(0.5 + 0.45 * key / len(studio.beats))

    bench = _Bench(studio, angles, cues, pace_s)
    shots = best_edit(bench.reel, bench.joins, Pacing(pace_s, MIN_SHOT_S, BEAT_S))
    tell(1.0)
    forced = [
        bool(bench.joins(beat, np.array([old]), np.array([new]))[0, 0] >= BROKEN)
        for (_, old), (beat, new) in itertools.pairwise(shots)
    ]
    return assembled(studio, [(beat, angles[camera]) for beat, camera in shots], forced, lens)


def _edges(times: Floats, fps: float, follows: Sequence[Track], cues: Sequence[Cue]) -> Ints:
    """The frames that a cut may come before: one each beat, those that a cue names, and those that force one."""
    even = np.rint(np.arange(0.0, len(times), max(BEAT_S * fps, 1.0)))
    named = np.searchsorted(times, [moment - 1e-6 for cue in cues for moment in (cue.start_s, cue.end_s)])
    return np.unique(np.concatenate([even, named, *(track.cuts for track in follows), [len(times)]])).astype(np.int64)


class _Bench:
    """The angles, laid side by side on each beat and priced."""

    def __init__(self, studio: Studio, angles: list[Angle], cues: Sequence[Cue], pace_s: float) -> None:
        self.studio, self.angles, self._sameness = studio, angles, SAMENESS_PER_PACE * pace_s
        self._half_heights = np.array([angle.lens.half_height for angle in angles])
        self._casts = np.array([np.sum(1 << angle.own) for angle in angles])
        self._leads = np.array([np.resize(angle.own, 2) for angle in angles])
        self._ends = np.concatenate([angle.ends for angle in angles])
        # An angle's row of `_ends` for a beat is that beat plus its offset.
        self._offsets = np.cumsum([len(each.beats) for each in angles]) - [each.beats.stop for each in angles]
        edges_s = studio.times[studio.edges.clip(max=len(studio.times) - 1)]
        self._asked = np.full(len(studio.beats), None, object)
        for cue in cues:
            if cue.constraints:
                self._asked[studio.beat_at(cue.start_s) : studio.beat_at(cue.end_s)] = cue

        seconds, interest = np.diff(studio.edges) / studio.fps, _interest(studio, cues, pace_s)
        opening = OPENING_BONUS * (edges_s[:-1] - edges_s[0] < MIN_SHOT_S)
        costs = []
        for angle in angles:
            span = slice(angle.beats.start, angle.beats.stop)
            # The cosine between who matters and whom it shows: both leaving out and taking in too many lower it.
            apt = interest[span, angle.own].sum(axis=1) / math.sqrt(len(angle.own))
            apt += opening[span] * interest[span, angle.own].min(axis=1) * (len(angle.own) > 1)
            worth = angle.merit * angle.ratings[:, QUALITY] * apt
            astray = OFF_CUE_COST * (interest[span, angle.own].max(axis=1) <= UNNAMED)
            cost = seconds[span] * (1.0 - worth + astray + LOST_COST * angle.ratings[:, LOST])
            costs.append(np.where([asked in (None, angle.cue) for asked in self._asked[span]], cost, np.inf))
        beats = np.concatenate([angle.beats for angle in angles])
        owners = np.repeat(np.arange(len(angles)), [len(angle.beats) for angle in angles])
        order, bounds = np.argsort(beats, kind="stable"), np.cumsum(np.bincount(beats))[:-1]
        self.reel = Reel(edges_s, np.split(owners[order], bounds), np.split(np.concatenate(costs)[order], bounds))

    def joins(self, beat: int, before: Ints, after: Ints) -> Floats:
        costs, frame = np.full((len(before), len(after)), np.inf), self.studio.edges[beat]
        if self._asked[beat] is None or self._asked[beat] is not self._asked[beat - 1]:
            old, new = self._side(before, beat - 1, 1), self._side(after, beat, 0)
            span = slice(frame - 1, frame + 1)
            price_cuts(self.studio.bodies[span], self.studio.forwards[span], old, new, self._sameness, costs)
        return costs

    def _side(self, cameras: Ints, beat: int, end: int) -> Ends:
        eyes = self._ends[self._offsets[cameras] + beat, end]
        return Ends(eyes, self._half_heights[cameras], self._casts[cameras], self._leads[cameras])


def _interest(studio: Studio, cues: Sequence[Cue], pace_s: float) -> Floats:
    """(beats, subjects): how much each matters, as rows of unit length. They take turns, so that none is left out."""
    elapsed = studio.times[studio.edges[:-1]] - studio.times[0]
    named = np.zeros((len(elapsed), len(studio.names)), bool)
    for cue in cues:
        span = slice(studio.beat_at(cue.start_s), studio.beat_at(cue.end_s))
        named[span, [studio.names.index(name) for name in cue.subjects]] = True
    named[~named.any(axis=1)] = True
    turn = elapsed // (TURN_PACES * pace_s) % named.sum(axis=1)
    interest = np.where(named, np.where(named.cumsum(axis=1) == turn[:, None] + 1, IN_TURN, 1.0), UNNAMED)
    return interest / np.linalg.norm(interest, axis=1, keepdims=True)

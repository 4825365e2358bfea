"""The cameras that the editor chooses among, each rated beat by beat."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from dollygrip.directing.editing.cues import Cue
from dollygrip.directing.editing.mounts import Footage, Mount, footage_of, guides_of
from dollygrip.directing.editing.rating import COLUMNS, LOST, Optics, Stretch, rate, sound_beats
from dollygrip.directing.editing.situations import constraints_in, setups_for
from dollygrip.directing.setups import Setup
from dollygrip.framing.body import CHEST
from dollygrip.framing.composition import OverShoulder, Size
from dollygrip.framing.constraints import Include
from dollygrip.framing.outcome import Framing, NoShot
from dollygrip.framing.sizes import SIZES
from dollygrip.framing.solver import frame, views
from dollygrip.geometry.chance import uniform
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.planning.hindsight.shoot import bodies_at
from dollygrip.roadmap.roadmap import Roadmap

TRAVELLING = 0.5
"""A shot whose subjects move this many heights is tried on a dolly as well as on a tripod."""

WHIM = 0.12
"""The most that chance takes off the preference for a set-up."""

MOMENTS_OF_A_CUE, VIEWS_OF_A_CUE = 5, 3

MOST_LOST = 0.25
"""A shot that is asked for is refused if its subjects are out of view for more than this share of it."""

BEATS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Angle:
    """One camera, running without a cut for some beats."""

    label: str
    """Empty if the picture is to say what it is, since a moving subject does not stay as it was framed."""
    own: Ints
    """Whom it is of."""
    lens: Lens
    beats: range
    ratings: Floats
    ends: Floats
    """(beats, 2, 3): where it is on the first and on the last frame of each beat."""
    footage: Callable[[range], Footage]
    """Shoots any of its frames again, which takes less memory than keeping them."""
    merit: float = 1.0
    cue: Cue | None = None
    """The request that it answers."""


class Studio:
    """A take, divided into beats at the frames `edges`, on which cameras are tried."""

    def __init__(self, roadmap: Roadmap, motions: Mapping[str, Motion], times: Floats, edges: Ints, fps: float) -> None:
        self.roadmap, self.names, self.times, self.edges, self.fps = roadmap, list(motions), times, edges, fps
        self.motions = {name: motion.resampled(times) for name, motion in motions.items()}
        self.bodies = bodies_at(list(motions.values()), times)
        self.forwards = np.stack([motion.forwards for motion in self.motions.values()], axis=1)
        self.guides = guides_of(self.bodies, fps)
        self.beats = range(len(edges) - 1)

    def beat_at(self, time_s: float) -> int:
        """The first beat that starts at that time or after it."""
        return int(np.searchsorted(self.times[self.edges[:-1]], time_s - 1e-6))

    def of_track(self, track: Track, name: str, label: str, merit: float) -> Iterator[Angle]:
        """An angle for each shot of a track that is known to be clear and smooth."""
        own, lens = self._own([name]), track.camera(0).lens

        def footage(frames: range) -> Footage:
            span = slice(frames.start, frames.stop)
            return Footage(track.positions[span], track.rotations_xyzw[span])

        for first, stop in itertools.pairwise(np.searchsorted(self.edges, [0, *track.cuts, len(track)]).tolist()):
            beats, ratings = range(first, stop), np.empty((stop - first, COLUMNS))
            for start in range(0, len(beats), BEATS_AT_ONCE):
                part = beats[start : start + BEATS_AT_ONCE]
                rows = ratings[start : start + BEATS_AT_ONCE]
                rate(self._stretch(part), footage(self._frames(part)), own, _optics(lens, 0.0, False), 0, rows)
            yield Angle(label, own, lens, beats, ratings, _ends(track.positions, self.edges, beats), footage, merit)

    def framed_at(self, key: int, reach: int, lens: Lens, zoom: bool) -> Iterator[Angle]:
        """The usual set-ups, framed at the start of the beat `key` and run for up to `reach` beats either way."""
        beats, now = self.beats[max(key - reach, 0) : key + reach], int(self.edges[key])
        stretch, then = self._stretch(beats), min(now + 1, len(self.times) - 1)
        velocities = (self.guides.dolly[then] - self.guides.dolly[max(then - 1, 0)]) * self.fps
        subjects = {name: motion.subject(now) for name, motion in self.motions.items()}
        for index, setup in enumerate(setups_for(subjects, dict(zip(self.names, velocities, strict=True)))):
            with contextlib.suppress(NoShot):
                camera = self._framing(setup, now, lens, zoom).camera
                # Without a little chance, a scene in which nothing moves would go round the same two shots.
                whim = 1.0 - WHIM * uniform(key, index)
                varied = replace(setup, name=_over_shoulder(setup), preference=whim * setup.preference)
                yield from self._mounted(varied, camera, key, beats, stretch)

    def requested(self, cue: Cue, spare: int, lens: Lens, zoom: bool) -> list[Angle]:
        """The ways to take a shot that was asked for. Each runs all through it, and up to `spare` beats beyond."""
        first, stop = self.beat_at(cue.start_s), self.beat_at(cue.end_s)
        if first == stop:
            raise BadInput(f"{cue} asks for a shot, but holds no frame")
        beats = self.beats[max(first - spare, 0) : stop + spare]
        setup = Setup(cue.label, [*cue.constraints, *map(Include, _unplaced(cue))])
        setup = replace(setup, name=cue.label or _over_shoulder(setup))
        stretch, found, causes = self._stretch(beats), list[Angle](), []
        for key in sorted({round(each) for each in np.linspace(first, stop - 1, MOMENTS_OF_A_CUE)}):
            try:
                framing = self._framing(setup, int(self.edges[key]), lens, zoom)
            except NoShot as refusal:
                causes.append(str(refusal))
                continue
            for shot in views(framing, VIEWS_OF_A_CUE):
                found += self._mounted(setup, shot.camera, key, beats, stretch)
        whole = [each for each in found if each.beats.start <= first and stop <= each.beats.stop]
        lost = [each.ratings[first - each.beats.start : stop - each.beats.start, LOST].mean() for each in whole]
        if min(lost, default=1.0) > MOST_LOST:
            cause = "no tripod or dolly keeps its subjects in view and stays clear for so long; shorten it"
            raise BadInput(f"{cue} cannot be shot: {cause if found or not causes else causes[0]}")
        return [replace(each, cue=cue) for each in whole]

    def _framing(self, setup: Setup, now: int, lens: Lens, zoom: bool) -> Framing:
        world, radius = self.roadmap.world.snapshot(), self.roadmap.camera_radius
        world.seek(self.times[now])
        subjects = {name: motion.subject(now) for name, motion in self.motions.items()}
        return frame(world, subjects, constraints_in(setup), lens=lens, zoom=zoom, camera_radius=radius, split=False)

    def _mounted(self, setup: Setup, camera: Camera, key: int, beats: range, stretch: Stretch) -> Iterator[Angle]:
        own, frames = self._own(setup.subjects), self._frames(beats)
        tight = any(isinstance(each, Size) and SIZES[each.size].bottom > CHEST for each in constraints_in(setup))
        moved = np.ptp(self.bodies[frames.start : frames.stop, own, :3], axis=0).max() / self.bodies[0, own[0], 3]
        framed_from = float(np.linalg.norm(self.guides.pan[self.edges[key], own] - camera.position, axis=1).mean())
        pose = tuple(camera.position.tolist()), tuple(camera.rotation_xyzw.tolist())
        for travels in (False, True)[: 1 + bool(moved > TRAVELLING)]:
            again = functools.partial(footage_of, Mount(int(self.edges[key]), *pose, travels), self.guides, own)
            footage = again(frames)
            first, stop = sound_beats(stretch, footage, own, key - beats.start)
            ratings = np.empty((stop - first, COLUMNS))
            rate(stretch, footage, own, _optics(camera.lens, framed_from, tight), first, ratings)
            if (ratings[:, LOST] < 1.0).any():
                ends = _ends(footage.positions, stretch.edges, range(first, stop))
                yield Angle(setup.name, own, camera.lens, beats[first:stop], ratings, ends, again, setup.preference)

    def _own(self, names: Iterable[str]) -> Ints:
        return np.array([self.names.index(name) for name in names])

    def _frames(self, beats: range) -> range:
        return range(self.edges[beats.start], self.edges[beats.stop])

    def _stretch(self, beats: range) -> Stretch:
        edges, radius = self.edges[beats.start : beats.stop + 1], self.roadmap.camera_radius
        span = slice(edges[0], edges[-1])
        solids = self.roadmap.world.solids_at(self.times[span])
        return Stretch(edges - edges[0], solids, self.bodies[span], self.forwards[span], float(self.fps), radius)


def _optics(lens: Lens, framed_from: float, heads_only: bool) -> Optics:
    return Optics(lens.half_height * lens.aspect, lens.half_height, framed_from, heads_only)


def _ends(positions: Floats, edges: Ints, beats: range) -> Floats:
    return np.stack([positions[edges[beats.start : beats.stop]], positions[edges[1:][beats.start : beats.stop] - 1]], 1)


def _unplaced(cue: Cue) -> list[str]:
    """The subjects that a cue names, but says nothing more of."""
    return [name for name in cue.subjects if all(each.subject != name for each in cue.constraints)]


def _over_shoulder(setup: Setup) -> str:
    return next((str(each) for each in constraints_in(setup) if isinstance(each, OverShoulder)), "")

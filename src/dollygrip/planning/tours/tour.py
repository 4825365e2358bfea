"""A walk-through of a level, with no other input."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.kernel import kernel
from dollygrip.geometry.solids import Solids
from dollygrip.geometry.vectors import row
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Floats, as_vec, positive
from dollygrip.model.errors import BadInput, NoRoute
from dollygrip.model.lens import CAMERA_RADIUS, Lens
from dollygrip.model.track import Track, frame_times
from dollygrip.planning.routes.flight import level_rotations
from dollygrip.planning.tours.body import EYE_HEIGHT
from dollygrip.planning.tours.districts import EVERYWHERE
from dollygrip.planning.tours.exhibits import MOST_EXHIBITS, Exhibit, Showing, exhibits_named, showing
from dollygrip.planning.tours.gaze import BEAT_S, gaze, share_seen, steered
from dollygrip.planning.tours.orbit import laps, ring_round
from dollygrip.planning.tours.parts import Unreached
from dollygrip.planning.tours.patches import sights_from
from dollygrip.planning.tours.roaming import Entrance, NearMiss, Roaming, roam
from dollygrip.planning.tours.survey import Survey, survey_for
from dollygrip.planning.tours.venue import WALKING_PACE, Venue
from dollygrip.roadmap.roadmap import Roadmap

LONGEST_S = 6 * 3600.0
FASTEST = 15.0
"""Metres a second, for a human."""

_ATTEMPTS = 8


@dataclass(frozen=True, eq=False)
class Tour:
    """What `tour` made, and how much of the level it showed."""

    track: Track
    """One uncut shot."""
    seen: float
    """The share that it saw, from 0 to 1, of the surface that can be seen from the part of the level that it is in."""
    unreached: list[Unreached]
    """Objects that it was to show and could not, then the floors that no way leads to, the largest first."""
    district: Floats | None = None
    """In a vast level, the least and greatest x and y of the district that it kept to. The fields above are of that."""


class _Brief(NamedTuple):
    seconds: float
    lens: Lens
    pace: float
    loop: bool


def tour(
    roadmap: Roadmap,
    *,
    seconds: float = 60.0,
    seed: int = 0,
    fps: float = 60.0,
    lens: Lens | None = None,
    start: ArrayLike | None = None,
    flying: bool = False,
    eye_height: float = EYE_HEIGHT,
    speed: float | None = None,
    loop: bool = False,
    show: Iterable[str] = (),
    orbit: str | None = None,
) -> Tour:
    """A smooth, uncut tour of the part of the level where a person would be, which sees as much of it as it can.

    It starts over the floor under `start`, if that is given. `speed` is the most that it goes at. A `loop` ends as it
    began, and on the move. It stops by each object that a name or glob of `show` matches, or else goes round and round
    the one that `orbit` names. Raises `NoRoute`, with the reason.
    """
    if positive("seconds", seconds) > LONGEST_S:
        raise BadInput(f"a tour of {seconds:g} s is over the limit of {LONGEST_S:g} s")
    times = frame_times(0.0, max(seconds, 1 / positive("fps", fps)), fps)
    patterns, lens = [show] if isinstance(show, str) else list(show), (lens or Lens()).fitted(roadmap.camera_radius)
    if orbit is not None and patterns:
        raise BadInput("an orbit is of one object, and cannot show others too")
    chance = np.random.default_rng(_checked_seed(seed))
    named = [exhibits_named(roadmap.world, pattern) for pattern in patterns]
    inspected = None if orbit is None else exhibits_named(roadmap.world, orbit, as_one=True)[0]
    musts = [exhibit.middle for group in named for exhibit in group] + ([*inspected.bounds] if inspected else [])
    musts += [] if start is None else [np.array(as_vec("start", start))]
    usual = WALKING_PACE * roadmap.camera_radius / CAMERA_RADIUS
    metres = seconds * (usual if speed is None else positive("speed", speed))
    survey = survey_for(
        roadmap, positive("eye_height", eye_height), bool(flying), metres, np.reshape(musts, (-1, 3)), seed
    )
    if speed is not None and speed > FASTEST * survey.body.scale:
        raise BadInput(f"a speed of {speed:g} m/s is over the limit of {FASTEST * survey.body.scale:g} m/s")
    venue, entrance = _way_in(survey, start)
    brief = _Brief(float(times[-1]), lens, speed or venue.pace, bool(loop))
    faults: list[NoRoute] = []
    for _ in range(_ATTEMPTS):
        showings, hidden = _showings(venue, named, lens, chance)
        if inspected:
            roaming = _orbit(venue, inspected, entrance, brief, chance)
        else:
            try:
                roaming = roam(venue, entrance, showings, brief.seconds, brief.pace, brief.loop, chance)
            except NoRoute as error:
                faults.append(error)
                if any(isinstance(fault, NearMiss) for fault in faults):
                    continue
                raise
        track, seen = _shot(venue, roaming, inspected, brief, times)
        if (fault := _fault(roadmap, track, roaming, showings)) is None:
            district = None if survey.district == EVERYWHERE else np.reshape(survey.district, (2, 2))
            floors = [each._replace(position=each.position.copy()) for each in venue.unreached]
            return Tour(track, seen, [*hidden, *floors], district)
        faults.append(fault)
    raise faults[0]


def _checked_seed(seed: int) -> int:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise BadInput(f"seed must be a whole number from 0 up, not {seed!r}")
    return operator.index(seed)


def _way_in(survey: Survey, start: ArrayLike | None) -> tuple[Venue, Entrance | None]:
    if start is None:
        return survey.venue(survey.parts.likeliest()), None
    venue, place, trail = survey.entrance(as_vec("start", start))
    return venue, Entrance(place, trail)


def _showings(
    venue: Venue, groups: list[list[Exhibit]], lens: Lens, chance: np.random.Generator
) -> tuple[list[Showing], list[Unreached]]:
    """A glob may match some objects that cannot be seen, but not only those."""
    exhibits = {exhibit.bounds.tobytes(): exhibit for group in groups for exhibit in group}
    if len(exhibits) > MOST_EXHIBITS:
        raise BadInput(f"{len(exhibits):,} objects to show are over the limit of {MOST_EXHIBITS}")
    found = {key: showing(venue, exhibit, lens, chance) for key, exhibit in exhibits.items()}
    for group in groups:
        if not any(found[exhibit.bounds.tobytes()] for exhibit in group):
            raise group[0].refusal("cannot be seen from anywhere that the tour can reach")
    hidden = [Unreached(exhibit.name, exhibit.middle, 0.0) for key, exhibit in exhibits.items() if not found[key]]
    return list(filter(None, found.values())), hidden


def _orbit(
    venue: Venue, exhibit: Exhibit, entrance: Entrance | None, brief: _Brief, chance: np.random.Generator
) -> Roaming:
    if (shown := showing(venue, exhibit, brief.lens, chance)) is None:
        raise exhibit.refusal("cannot be seen from anywhere that the tour can reach")
    eye = venue.places.eyes[shown.place]
    trails, closed = ring_round(
        venue.world, venue.body, exhibit, eye, entrance.trail[0] if entrance else eye, brief.lens, chance
    )
    return Roaming(*laps(venue.body, trails, closed, exhibit.middle, brief.seconds, brief.pace, brief.loop), [])


def _shot(
    venue: Venue, roaming: Roaming, inspected: Exhibit | None, brief: _Brief, times: Floats
) -> tuple[Track, float]:
    """The track, and the share of the level that it sees."""
    lens, beats = brief.lens, np.linspace(0.0, brief.seconds, max(round(brief.seconds / BEAT_S), 1) + 1)
    eyes, positions = (roaming.path.at(np.interp(each, *roaming.schedule)) for each in (beats, times))
    sights, focus = sights_from(venue.body.solids, venue.patches, eyes), np.full(len(times), lens.focus_distance)
    if inspected:
        at_beats, angles = (_towards(inspected.middle - each) for each in (eyes, positions))
        focus = np.linalg.norm(inspected.middle - positions, axis=1).clip(lens.near)
    else:
        chosen = gaze(venue, lens, eyes, max(float(beats[1]), 0.8 * BEAT_S), sights, roaming.marks, brief.loop)
        at_beats, angles = (steered(chosen, each / beats[1], brief.loop) for each in (beats, times))
    rotations = np.empty((len(times), 4))
    level_rotations(angles, rotations)
    optics = {"fov_y_deg": lens.fov_y_deg, "f_stop": lens.f_stop, "aspect": lens.aspect, "near": lens.near}
    track = Track(times, positions, rotations, focus_distance=focus, **optics)  # type: ignore[arg-type]
    return track, share_seen(venue.patches, sights, eyes, at_beats, lens)


def _towards(spans: Floats) -> Floats:
    return np.c_[np.arctan2(spans[:, 1], spans[:, 0]), np.arctan2(spans[:, 2], np.hypot(spans[:, 0], spans[:, 1]))]


def _fault(roadmap: Roadmap, track: Track, roaming: Roaming, showings: list[Showing]) -> NoRoute | None:
    """Every tour is checked as it will be played, with the movers where their poses put them."""
    world = roadmap.world
    if (frame := _first_touch(world, track, roadmap.camera_radius)) is not None:
        moving = " and its movers" if world.movers else ""
        return NoRoute(
            f"no tour keeps clear of the level{moving} between frames, as near {{}}; raise the frame rate",
            track.positions[frame],
        )
    for mark, (exhibit, _, _) in zip(roaming.marks, showings, strict=True):
        near = np.flatnonzero(abs(track.times - mark.time_s) < max(1.5, track.times[1]))
        if not any(exhibit.is_shown(world, track.camera(int(frame))) for frame in near[:: 1 + len(near) // 8]):
            return exhibit.refusal("could not be brought into the picture; allow more time")
    return None


def _first_touch(world: World, track: Track, radius: float) -> int | None:
    for head in range(0, len(track) - 1, 4096):
        frames = slice(head, head + 4097)
        if (frame := _touch(world.solids_at(track.times[frames]), track.positions[frames], radius)) >= 0:
            return head + frame
    return None


@kernel(nogil=True)
def _touch(tables: Solids, positions: Floats, radius: float) -> int:
    for frame in range(len(positions) - 1):
        if not is_clear(tables[frame], row(positions, frame), row(positions, frame + 1), radius):
            return frame
    return -1

"""What every tour of a level shares. It is worked out once, and lasts as long as the roadmap."""

import functools
import threading
import weakref
from typing import Any

import numpy as np

from dollygrip.model.arrays import Floats, Ints, Vec, as_vec
from dollygrip.model.errors import NoRoute
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.planning.tours.airspace import air_places
from dollygrip.planning.tours.body import DOWN, EYE_HEIGHT, Body, settled
from dollygrip.planning.tours.districts import EVERYWHERE, District, Plots
from dollygrip.planning.tours.parts import Parts
from dollygrip.planning.tours.path import trail_between
from dollygrip.planning.tours.places import CLOSEST, WIDEST, Places, floor_places, stood_under
from dollygrip.planning.tours.venue import Venue
from dollygrip.roadmap.roadmap import Roadmap

MOST_KEPT = 4
"""Surveys of one roadmap, which differ in the eye's height, in flying, in their district or in where the movers are."""

_kept: "weakref.WeakKeyDictionary[Roadmap, dict[Any, Survey]]" = weakref.WeakKeyDictionary()
_plots: "weakref.WeakKeyDictionary[Roadmap, Plots]" = weakref.WeakKeyDictionary()
_lock = threading.RLock()


def survey_for(roadmap: Roadmap, eye_height: float, flying: bool, metres: float, musts: Floats, seed: int) -> "Survey":
    """For a tour of that length, which comes to all of the `musts`. In a vast level, it is of a district."""
    with _lock:
        if roadmap not in _plots:
            _plots[roadmap] = Plots(roadmap)
    for district in _plots[roadmap].districts(metres, musts, seed):
        if len((survey := survey_of(roadmap, eye_height, flying, district)).places.eyes):
            break
    return survey


def survey_of(roadmap: Roadmap, eye_height: float, flying: bool, district: District = EVERYWHERE) -> "Survey":
    key = eye_height, flying, district, roadmap.world.solids_at(0.0).tobytes()
    with _lock:
        surveys = _kept.setdefault(roadmap, {})
        surveys[key] = surveys.pop(key) if key in surveys else Survey(roadmap, eye_height, flying, district)
        while len(surveys) > MOST_KEPT:
            del surveys[next(iter(surveys))]
        return surveys[key]


def eye_places(roadmap: Roadmap, near: Floats | None = None, seed: int = 0) -> Floats:
    """Where a person's eyes could be in the part that a tour would take, or in the part that is nearest to a point."""
    musts = np.reshape(() if near is None else near, (-1, 3))
    survey = survey_for(roadmap, EYE_HEIGHT * roadmap.camera_radius / CAMERA_RADIUS, False, 0.0, musts, seed)
    labels, eyes, part = survey.parts.labels, survey.places.eyes, survey.parts.likeliest()
    if near is not None:
        nearest = _nearest(eyes, as_vec("near", near), 32)
        part = labels[nearest[survey.world.blocked(near, eyes[nearest]).argmin()]]
    return eyes[labels == part]


class Survey:
    def __init__(self, roadmap: Roadmap, eye_height: float, flying: bool, district: District) -> None:
        self.district = district
        self.world = roadmap.world.snapshot()
        self.world.seek(0.0)
        self.body = Body.carrying(self.world.solids, roadmap.camera_radius, eye_height)
        self.places = self._flown(roadmap) if flying else self._walked(roadmap)
        self.body = self.body._replace(flying=flying)
        self._venues: dict[int, Venue] = {}

    @functools.cached_property
    def parts(self) -> Parts:
        if not len(self.places.eyes):
            if self.body.flying:
                raise NoRoute("the level has no room for the camera to fly in")
            tall = f"{self.body.eye_height + self.body.girth:.3g} m"
            raise NoRoute(
                f"the level has no floor with {tall} of headroom and anything near it; check its axes, or fly"
            )
        return Parts(self.body, self.places)

    def venue(self, part: int) -> Venue:
        with _lock:
            if part not in self._venues:
                inside, others = self.parts.labels == part, self.parts.lived_in()
                # A floor that runs over the district's edge may be joined beyond it.
                others[self.parts.labels[~self.district.holds(self.places.eyes, WIDEST * self.body.scale)]] = False
                others[part] = False
                unreached = self.parts.described(np.flatnonzero(others))
                appeals = self.parts.appeals[inside]
                self._venues[part] = Venue(self.world, self.body, self.places.only(inside), appeals, unreached)
            return self._venues[part]

    def entrance(self, start: Vec) -> tuple[Venue, int, Floats]:
        """The venue that a point is in, the place of it that is first reached from there, and the way to that."""
        x, y, z = start
        eye = settled(self.body, start) if self.body.flying else stood_under(self.body, (x, y, z + self.body.step / 2))
        if np.isnan(eye[2]):
            lacking = "room for the camera at" if self.body.flying else "floor with room to stand under"
            raise NoRoute(f"there is no {lacking} {{}}", start)
        labels = self.parts.labels
        for place in _nearest(self.places.eyes, eye, 32):
            if (trail := trail_between(self.body, np.array(eye), self.places.eyes[place])) is not None:
                return self.venue(int(labels[place])), int((labels[:place] == labels[place]).sum()), trail
        raise NoRoute("no way leads from {} into the level", start)

    def _walked(self, roadmap: Roadmap) -> Places:
        """Of the spheres over each scrap of floor, one is enough to start from."""
        centres = roadmap.centres[self.district.holds(roadmap.centres)]
        drops = self.world.first_hit(centres, DOWN).distances
        centres, drops = centres[np.isfinite(drops)], drops[np.isfinite(drops)]
        scraps = np.floor((centres + drops[:, None] * DOWN) / (CLOSEST * self.body.scale)).astype(np.int64)
        firsts = np.unique((scraps & 0xFFFFF) @ (1 << 40, 1 << 20, 1), return_index=True)[1]
        return floor_places(self.body, centres[np.sort(firsts)], self.district)

    def _flown(self, roadmap: Roadmap) -> Places:
        ground = survey_of(roadmap, self.body.eye_height, False, self.district)
        floors = ground.places.eyes
        if len(floors):
            floors = floors[ground.parts.lived_in()[ground.parts.labels]]
        return air_places(roadmap, self.world, self.body, floors, self.district)


def _nearest(points: Floats, point: Vec, count: int) -> Ints:
    gaps = np.linalg.norm(points - point, axis=1)
    some = np.argpartition(gaps, min(count, len(gaps) - 1))[:count]
    return some[np.argsort(gaps[some], kind="stable")]

"""How good a view is now, and how it is likely to fare over the next second or two."""

import math
from typing import NamedTuple

import numpy as np

from dollygrip.directing.continuity import point_of
from dollygrip.directing.holding import aimed, turn_from
from dollygrip.directing.paces import STANDING, Paces
from dollygrip.directing.risk import stays_in_sight
from dollygrip.framing.body import CHEST, as_bodies, line_gap
from dollygrip.framing.projection import View
from dollygrip.framing.quality import shot_quality
from dollygrip.geometry.clearance import is_clear
from dollygrip.geometry.vectors import ZERO, moved, scaled
from dollygrip.model.arrays import Vec
from dollygrip.rigs.rig import Subjects
from dollygrip.roadmap.roadmap import Roadmap

CROWDED = 0.25
"""What is left of a view's worth when someone is about to walk through it."""

PASSING_S, NEARBY = (0.25, 0.5, 0.9), 5.0
"""The moments ahead, and the distance in heights, at which others are looked out for."""


class Lookout(NamedTuple):
    """Judges views of the subjects `names`, as everyone stands in this frame."""

    roadmap: Roadmap
    paces: Paces
    subjects: Subjects
    names: tuple[str, ...]

    def quality(self, view: View) -> float:
        order = list(self.subjects)
        indices = np.array([order.index(name) for name in self.names], np.int64)
        return shot_quality(self.roadmap.world.solids, as_bodies(self.subjects.values()), indices, view)

    def outlook(self, view: View, seconds: float, velocity: Vec | None = None) -> float:
        """The quality after `seconds`, if everyone goes on as they are and the camera has `velocity` or keeps pace."""
        later = self._replace(subjects=self.paces.foreseen(self.roadmap.world.solids, self.subjects, seconds))
        eye = self._carried(view, seconds) if velocity is None else moved(view.eye, velocity, seconds)
        pan, tilt, _ = turn_from(view.eye, self._chests(), view.rotation_xyzw)
        return later.quality(view._replace(eye=eye, rotation_xyzw=aimed(eye, later._chests(), pan, tilt)))

    def safety(self, view: View, seconds: float) -> float:
        """The chance that the level hides no one after `seconds`, for all that they may turn."""
        eye, solids = self._carried(view, seconds), self.roadmap.world.solids
        steps = (scaled(self.paces.velocity(name), seconds) for name in self.names)
        return math.prod(stays_in_sight(solids, eye, *each) for each in zip(self._chests(), steps, strict=True))

    def elbow_room(self, view: View) -> float:
        """1, or less if someone on the move is about to come between the camera and the first subject."""
        first, paces, least = self.names[0], self.paces, 1.0
        lead = self.subjects[first]
        watched = [name for name in paces.places if name in self.subjects]
        moving = {name for name in watched if math.hypot(*paces.velocity(name)) > STANDING * lead.height}
        others = (name for name in watched if name not in self.names and not moving.isdisjoint((name, first)))
        near = [name for name in others if math.dist(paces.places[name], lead.position) < NEARBY * lead.height]
        for seconds in PASSING_S if near else ():
            later, eye = paces.foreseen(self.roadmap.world.solids, self.subjects, seconds), self._carried(view, seconds)
            bodies, chest = as_bodies(later[name] for name in near), point_of(later[first], CHEST)
            least = min(least, *(line_gap(bodies, index, eye, chest) / lead.radius for index in range(len(near))))
        return CROWDED + (1.0 - CROWDED) * max(least, 0.0)

    def has_way(self, view: View, seconds: float) -> bool:
        """Whether a camera can keep pace for that long, with room to spare."""
        pace, room = self._pace(), 2.0 * self.roadmap.camera_radius
        return pace == ZERO or is_clear(self.roadmap.world.solids, view.eye, moved(view.eye, pace, seconds), room)

    def keep_together(self, seconds: float) -> bool:
        """Whether the subjects will be in much the same formation after that long."""
        first, *others = self.names
        places, velocity, height = self.paces.places, self.paces.velocity, self.subjects[first].height
        drifts = (
            (math.dist(velocity(name), velocity(first)), math.dist(places[name], places[first])) for name in others
        )
        return all(speed * seconds <= max(apart, height) for speed, apart in drifts)

    def _chests(self) -> list[Vec]:
        return [point_of(self.subjects[name], CHEST) for name in self.names]

    def _pace(self) -> Vec:
        return self.paces.of_camera(self.names, self.subjects[self.names[0]].height)

    def _carried(self, view: View, seconds: float) -> Vec:
        """Where a camera that keeps pace will be; or if a wall is in its way, where it is."""
        eye = moved(view.eye, self._pace(), seconds)
        return eye if is_clear(self.roadmap.world.solids, view.eye, eye, self.roadmap.camera_radius) else view.eye

"""A request made ready for the search, which remembers what it has found and ruled out.

A set of constraints is an integer with one byte for each, so that `to_bytes` gives the roles that kernels read.
"""

import copy
import math
from collections.abc import Iterable, Mapping
from typing import Any, cast

import numba
import numpy as np

from dollygrip.framing.cast import Actor
from dollygrip.framing.composition import Place, Relation, Size
from dollygrip.framing.constraints import Constraint, Include, Unhidden
from dollygrip.framing.search import QUEUE_ROWS, search
from dollygrip.framing.sizes import SIZES
from dollygrip.framing.terms import NO_CUTS, NOWHERE, Optics, Stage, Table, Terms
from dollygrip.geometry.rotations import looking_along
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import Lens
from dollygrip.model.subject import Subject

MOST_CONSTRAINTS = 1000
"""With those that naming a subject implies. The search for few shots grows with the square of this."""

THOROUGH, QUICK, SURVEY = 1500, 48, 12
"""Cells tried: for the request as a whole, for a part of it, and for a better part of a region that has a camera."""

FEW = 4
"""A cell costs a ray for each subject, so with fewer subjects than this a thorough search tries more cells."""

DESCENT_STEPS = 24

ZOOM_RANGE = (math.tan(math.radians(10.0) / 2), math.tan(math.radians(65.0) / 2))
"""Half heights of the lenses that a shot size may choose: about 115 mm to 16 mm."""

MARGIN = 1.02
"""The camera keeps this many of its radii from everything, so that a rig can take it over without being in contact."""


def _search(*arguments: Any) -> tuple[float, Vec, Vec, float]:
    """Compiles the search, then gives way to its machine code: checking a stage's types outlasts most calls."""
    global _search
    _search = cast(Any, search).compile(tuple(map(numba.typeof, arguments)))
    return _search(*arguments)


class Problem:
    """`zooms` lets shot sizes change the field of view of `lens`. `effort` multiplies every budget."""

    def __init__(
        self,
        world: World,
        subjects: Mapping[str, Subject],
        constraints: Iterable[Constraint],
        lens: Lens,
        camera_radius: float,
        *,
        zooms: bool = False,
        effort: float = 1.0,
        cuts: Table = NO_CUTS,
        stay: Vec = NOWHERE,
    ) -> None:
        self.cast = {name: Actor(index, subject) for index, (name, subject) in enumerate(subjects.items())}
        self.constraints = self._completed(list(constraints))
        self.world, self.subjects = world, dict(subjects)
        self.lens, self.camera_radius, self.effort = lens, camera_radius, effort
        self.about: dict[str, int] = {}
        """For each subject, the constraints on it."""
        self.basics: dict[str, int] = {}
        """For each subject, what every shot of it must meet: its inclusion, and being unhidden if that is required."""
        self.required = self.inclusions = 0
        terms, optics = Terms(), self._optics(zooms)
        for terms.owner, each in enumerate(self.constraints):
            each.add_terms(terms, self.cast, optics)
            member, name = 1 << 8 * terms.owner, each.subject
            self.about[name] = self.about.get(name, 0) | member
            if not each.relax:
                self.required |= member
            if type(each) is Include:
                self.inclusions |= member
            if type(each) is Include or (type(each) is Unhidden and not each.relax):
                self.basics[name] = self.basics.get(name, 0) | member
        self.everything = sum(self.about.values())
        bodies = np.array([(each.x, each.y, each.z, each.height, each.radius) for each in self.cast.values()])
        self.stage = Stage(world.solids, bodies, *terms.tables(), cuts, stay, optics, self._reach(optics))
        self._queue = np.empty((QUEUE_ROWS, self._budget(THOROUGH) + 2))
        self._survey = SURVEY
        self._eyes: dict[int, Vec] = {}
        self._empty: list[int] = []

    def members(self, chosen: int) -> list[int]:
        """Each constraint of a set as a set of its own, strongest first."""
        flags = chosen.to_bytes(len(self.constraints), "little")
        return [1 << 8 * index for index, flag in enumerate(flags) if flag]

    def listed(self, chosen: int) -> tuple[Constraint, ...]:
        flags = chosen.to_bytes(len(self.constraints), "little")
        return tuple([each for each, flag in zip(self.constraints, flags, strict=True) if flag])

    def with_basics(self, chosen: int) -> int:
        """A constraint on a subject means nothing in a shot that does not show it."""
        for name, about in self.about.items():
            if chosen & about:
                chosen |= self.basics[name]
        return chosen

    def on_subjects_of(self, chosen: int) -> int:
        """Every constraint on the subjects that a set is about."""
        return sum([about for about in self.about.values() if about & chosen])

    def set_of(self, constraints: Iterable[Constraint]) -> int:
        wanted = set(constraints)
        return sum(1 << 8 * index for index, each in enumerate(self.constraints) if each in wanted)

    def thorough(self) -> "Problem":
        """A copy that remembers nothing, and looks further afield for its best cameras."""
        other = copy.copy(self)
        other._eyes, other._empty, other._survey = {}, [], THOROUGH
        return other

    def is_possible(self, held: int, cells: int = QUICK, like: int = 0) -> bool:
        """Whether one camera meets all of `held`. The camera found for the set `like` is tried first."""
        if held in self._eyes:
            return True
        if cells == QUICK:
            for empty in self._empty:
                if held & empty == empty:
                    return False
        roles, start = (2 * held).to_bytes(len(self.constraints), "little"), self._eyes.get(like, self.stage.stay)
        cost, eye, _, _ = _search(self.stage, roles, start, self._queue, self._budget(cells), 0)
        if cost == math.inf:
            self._empty.append(held)
            return False
        self._eyes[held] = eye
        return True

    def best_camera(self, held: int, wished: int, names: tuple[str, ...]) -> Camera:
        """The camera that meets `held` and is nearest to the optimum of that and of `wished`. There must be one.

        It is focused on the first of `names`.
        """
        roles = (held + (held | wished)).to_bytes(len(self.constraints), "little")
        cells, steps = self._budget(self._survey), math.ceil(DESCENT_STEPS * self.effort)
        cost, eye, ahead, half_height = _search(self.stage, roles, self._eyes[held], self._queue, cells, steps)
        if cost == math.inf and wished:  # The wishes chose a zoom or an aim from which what is held is out of reach.
            return self.best_camera(held, 0, names)
        x, y, z = self.cast[names[0]].centre
        depth = (x - eye[0]) * ahead[0] + (y - eye[1]) * ahead[1] + (z - eye[2]) * ahead[2]
        lens = self.lens
        fov_y_deg = lens.fov_y_deg if half_height == lens.half_height else 2 * math.degrees(math.atan(half_height))
        lens = Lens(
            fov_y_deg=fov_y_deg,
            aspect=lens.aspect,
            near=lens.near,
            focus_distance=max(depth, lens.near),
            f_stop=lens.f_stop,
        )
        return Camera(np.array(eye), np.array(looking_along(ahead)), lens.fitted(self.camera_radius), subjects=names)

    def cut_from(self, cuts: Table) -> None:
        """From now on, finds only cameras that would cut well from these."""
        self.stage = self.stage._replace(cuts=cuts)
        self._eyes.clear()

    def _budget(self, cells: int) -> int:
        return int(cells * self.effort * (max(FEW / len(self.about), 1.0) if cells == THOROUGH else 1.0))

    def _completed(self, constraints: list[Constraint]) -> list[Constraint]:
        """Strongest first, and with every subject that is named included and unhidden, unless it says otherwise."""
        kinds: dict[str, set[type]] = {}
        for each in constraints:
            if not isinstance(each, Constraint):
                raise BadInput(f"{each!r} is not a constraint, such as Size or Vantage")
            actor = self._actor(each.subject)
            kinds.setdefault(each.subject, set()).add(type(each))
            actor.angled |= each.sets_angle
            actor.ranged |= each.sets_distance
            if isinstance(each, Relation):
                self._actor(each.other)
            elif isinstance(each, Size):
                actor.size = min(actor.size or SIZES[each.size], SIZES[each.size])
        kinds = kinds or {name: set() for name in self.cast}
        if not kinds:
            raise BadInput("there is no subject to frame")
        constraints += [kind(name) for name, has in kinds.items() for kind in (Include, Unhidden) if kind not in has]
        if len(constraints) > MOST_CONSTRAINTS:
            raise BadInput(f"{len(constraints):,} constraints are over the limit of {MOST_CONSTRAINTS:,}")
        return sorted(constraints, key=lambda each: -each.strength)

    def _actor(self, name: str) -> Actor:
        if name not in self.cast:
            raise BadInput(f'there is no subject "{name}"; {suggestion(str(name), self.cast)}')
        return self.cast[name]

    def _optics(self, zooms: bool) -> Optics:
        narrowest = usual = widest = self.lens.half_height
        if zooms and (sizes := [each.size for each in self.cast.values() if each.size]):
            narrowest, widest = ZOOM_RANGE
            if sum(isinstance(each, Place) and bool(each.across and each.upwards) for each in self.constraints) == 2:
                # The toric arc is that of one lens.
                narrowest = usual = widest = math.tan(math.radians(min(sizes).fov_y_deg) / 2)
        return Optics(MARGIN * self.camera_radius, float(self.lens.aspect), narrowest, usual, widest)

    def _reach(self, optics: Optics) -> float:
        """From this far off, all the subjects together fill a sixth of the picture."""
        actors = [self.cast[name] for name in self.about]
        first = actors[0].centre
        extent = max([2.0 * math.dist(first, each.centre) + max(each.height, 2.0 * each.radius) for each in actors])
        return 3.0 * extent / (optics.usual * min(optics.aspect, 1.0))

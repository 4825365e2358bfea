"""The live director: goals in, and out come a camera, its insets, and word of each cut and blend."""

import math
from dataclasses import replace

from dollygrip.directing.audition import Crew
from dollygrip.directing.channel import Channel
from dollygrip.directing.goals import Goal
from dollygrip.directing.idioms import coverage
from dollygrip.directing.inset_desk import InsetDesk
from dollygrip.directing.paces import Paces
from dollygrip.directing.setups import Shots, as_setups
from dollygrip.framing.insets import most_insets
from dollygrip.framing.rules import MIN_SHOT_S
from dollygrip.model.arrays import Vec, positive
from dollygrip.model.camera import Camera
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.layout import Layout, Viewport
from dollygrip.model.lens import Lens
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.roadmap.roadmap import Roadmap

MAX_SHOT_S = 6.0

MOST_COVERED = 12
"""With no goal, the director covers this many subjects: the first that it is given."""


class Director(Channel):
    """Shows the goal of highest priority that can be shown. With none, it covers everyone.

    A shot lasts at least `min_shot_s`. After `max_shot_s` it makes way for another of its goal that is nearly as good.
    Shot sizes choose their own field of view, unless `lens` is given.
    """

    def __init__(
        self,
        roadmap: Roadmap,
        *,
        lens: Lens | None = None,
        zoom: bool | None = None,
        information: str = "low",
        min_shot_s: float = MIN_SHOT_S,
        max_shot_s: float = MAX_SHOT_S,
    ) -> None:
        zooms = lens is None if zoom is None else zoom
        crew = Crew(roadmap, lens or Lens(), zooms, Paces(), positive("min_shot_s", min_shot_s))
        super().__init__(crew, max(positive("max_shot_s", max_shot_s), min_shot_s))
        most_insets(information)
        self.information = information
        """"low" for no insets, "medium" for one, and "high" for up to three. It may be changed at any time."""
        self._goals: dict[str, Goal] = {}
        self._everyone = Goal("", [], -math.inf, 0.0)
        self._covered: tuple[str, ...] = ()
        self._known: set[str] = set()
        self._desk = InsetDesk(crew, self.max_shot_s)
        self._insets: tuple[Viewport, ...] = ()
        self._frame: tuple[float, Subjects] = 0.0, {}

    @property
    def goals(self) -> list[str]:
        """Their names, by priority and then the latest first."""
        return list(self._goals)

    @property
    def layout(self) -> Layout:
        """The last frame's camera, with its insets."""
        if self.camera is None:
            raise BadInput("there is no layout before the first update")
        if self._shift is None:
            return Layout(self.camera, self._insets)
        moved = (replace(each.camera, position=each.camera.position + self._shift) for each in self._insets)
        return Layout(self.camera, tuple(replace(each, camera=next(moved)) for each in self._insets))

    def post(
        self,
        name: str,
        shots: Shots,
        *,
        priority: float = 0.0,
        seconds: float | None = None,
        blend_s: float | None = 0.0,
    ) -> None:
        """Adds a goal, or replaces the one of that name. It lapses after `seconds`.

        `shots` is an idiom, set-ups, constraints, a rig, or the name of a subject to follow. The goal comes in by a
        cut, or by a blend of `blend_s`; None picks a length that suits the distance.
        """
        setups = as_setups(name, shots)
        if not math.isfinite(priority) or not 0.0 <= (blend_s or 0.0) < math.inf:
            raise BadInput(f'goal "{name}" needs a finite priority, and a blend_s of 0 or more')
        if any(isinstance(each.shot, Rig) and each.shot.roadmap is not self.roadmap for each in setups):
            raise BadInput(f'a rig of goal "{name}" is on another roadmap than the director')
        goal = Goal(name, setups, priority, blend_s, math.inf if seconds is None else positive("seconds", seconds))
        # One that is replaced keeps its place among its equals.
        goals = {**self._goals, name: goal} if name in self._goals else {name: goal, **self._goals}
        self._goals = dict(sorted(goals.items(), key=lambda each: -each[1].priority))
        self._wake()

    def withdraw(self, name: str) -> None:
        """Drops a goal, if it is still there. Its shot runs on to the minimum length."""
        self._goals.pop(name, None)
        self._wake()

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        needed = self._needed(subjects)
        insets = most_insets(self.information) > 0
        self.crew.paces.watch(dt, subjects, needed)
        for goal in list(self._goals.values()):
            goal.left_s -= dt
            if goal.left_s < 0.0:
                self.withdraw(goal.name)
        goals = [*self._goals.values(), self._everyone]
        self.briefs, self._frame = [goal.brief(dt, self.crew, subjects, insets) for goal in goals], (dt, subjects)
        return super().propose(dt, subjects)

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        super().adopt(camera, velocity)
        assert self._shown is not None
        if most := most_insets(self.information):
            self._insets = self._desk.update(*self._frame, self._shown, self.briefs[:-1] or self.briefs, most)
        elif self._insets:
            self._desk.clear()
            self._insets = ()

    def teleport(self) -> None:
        super().teleport()
        self._desk.clear()
        self.crew.paces.forget()

    def _needed(self, subjects: Subjects) -> set[str]:
        """Everyone who might be filmed. A goal may name a subject who has gone, but not one who never was."""
        if not subjects:
            raise BadInput("a director needs at least one subject")
        needed = {name for goal in self._goals.values() for setup in goal.setups for name in setup.needs}
        if unknown := sorted(needed - self._known - subjects.keys()):
            goal = next(goal for goal in self._goals.values() if any(unknown[0] in each.needs for each in goal.setups))
            raise BadInput(
                f'goal "{goal.name}": there is no subject "{unknown[0]}"; {suggestion(unknown[0], subjects)}'
            )
        self._known = needed
        if (covered := tuple(subjects)[:MOST_COVERED]) != self._covered:
            self._covered, self._everyone = covered, Goal("coverage", coverage(*covered), -math.inf, 0.0)
        return needed.union(covered, self.setup.needs if self.setup else ())

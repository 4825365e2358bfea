"""One picture on the screen, the main view or an inset: which set-up it shows, and when it changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from dollygrip.directing.audition import Crew, Take
from dollygrip.directing.blending import blend
from dollygrip.directing.choosing import Brief, Chooser
from dollygrip.directing.holding import Hold
from dollygrip.directing.setups import Setup
from dollygrip.framing.projection import as_view
from dollygrip.geometry.vectors import ZERO
from dollygrip.model.arrays import Vec
from dollygrip.model.camera import Camera
from dollygrip.rigs.rig import Rig, Subjects
from dollygrip.rigs.travel import Travel

REVIEW_S, RETRY_S = 0.1, 0.25
"""How often a shot that may end is looked at, and how long after auditions that led nowhere."""

LOYALTY, TIRED = 1.3, 0.5
"""Another shot must be this many times as good as the one on screen: before that has had its time, and after."""

PASSING_S, WHILE_PASSING = 0.5, 0.4
"""Until a shot has been poor for this long, it counts as at least this good: whatever is wrong may well pass."""

LOOK_AHEAD_S, RESCUE_S = 0.7, 0.15
"""A solved shot is mostly judged by the first of these moments ahead. If it would fail by the second, it is over."""


@dataclass(frozen=True, slots=True)
class Change:
    """A change of shot, on the frame that it starts."""

    kind: Literal["cut", "blend"]
    reason: str
    goal: str
    setup: str
    subjects: tuple[str, ...]


@dataclass(slots=True)
class _Shot:
    brief: Brief
    setup: Setup
    rig: Rig
    """The take's own, or after a blend the Travel that carries it."""
    began_s: float
    review_s: float = 0.0
    check_s: float = 0.0
    good_s: float = 0.0
    """When it was last good."""
    makeshift: bool = False
    """Whether it is what is left of a solved shot that failed."""
    stands_in_for_cut: bool = False
    """Whether it began with a blend only because a cut would have broken a rule."""


class Channel(Rig):
    """A rig that shows the best set-up of the first of its `briefs` that has one."""

    def __init__(self, crew: Crew, max_shot_s: float) -> None:
        super().__init__(crew.roadmap, lens=crew.lens)
        self.crew, self.max_shot_s = crew, max_shot_s
        self.briefs: Sequence[Brief] = ()
        self.change: Change | None = None
        """The change of shot that began in the last frame, if one did."""
        self._chooser = Chooser(crew, 2.0 * max_shot_s)
        self._on: _Shot | None = None
        self._shown: Camera | None = None
        self._velocity = ZERO

    @property
    def goal(self) -> str | None:
        """The name of the goal on screen."""
        return self._on.brief.goal if self._on else None

    @property
    def setup(self) -> Setup | None:
        return self._on.setup if self._on else None

    @property
    def blending(self) -> bool:
        return self._on is not None and isinstance(self._on.rig, Travel) and self._on.rig.blending

    def update(self, dt: float, subjects: Subjects) -> Camera:
        self.change = None
        return super().update(dt, subjects)

    def propose(self, dt: float, subjects: Subjects) -> Camera:
        self._chooser.now_s += dt
        reason = self._direct(subjects)
        assert self._on is not None
        rig = self._on.rig
        wish = rig.propose(dt, subjects)
        self.rides, self.aims_itself = rig.rides, rig.aims_itself
        return Camera(
            wish.position, wish.rotation_xyzw, wish.lens, 0, reason or wish.cut_reason, self._on.setup.subjects
        )

    def adopt(self, camera: Camera, velocity: Vec) -> None:
        assert self._on is not None
        self._on.rig.adopt(camera, velocity)
        self._shown, self._velocity = camera, velocity
        if camera.cut_reason:  # It may be the rig's own, or the guard's.
            self._on.began_s = self._chooser.now_s
            self._report("cut", camera.cut_reason)

    def focus(self, subjects: Subjects) -> Vec | None:
        return self._on.rig.focus(subjects) if self._on else None

    def teleport(self) -> None:
        super().teleport()
        self._on = self._shown = None

    def reset(self) -> None:
        super().reset()
        self._chooser = Chooser(self.crew, 2.0 * self.max_shot_s)

    def _wake(self) -> None:
        """Has the briefs looked at in the next frame, if the shot may end."""
        if self._on is not None:
            self._on.review_s = 0.0

    def _direct(self, subjects: Subjects) -> str:
        """Changes shot if it should. Gives the reason, if that is by a cut."""
        on, shown, now_s = self._on, self._shown, self._chooser.now_s
        if on is None or shown is None:
            return self._start_afresh(subjects, "start")
        for name in sorted(on.setup.needs):
            if name not in subjects or name in self.crew.paces.leapt:
                return self._start_afresh(
                    subjects, f'"{name}" was teleported' if name in subjects else f'"{name}" has gone'
                )
        failing = False
        if isinstance(on.rig, Hold) and now_s >= on.check_s:
            on.check_s = now_s + RESCUE_S / 2
            failing = not self.crew.lookout(subjects, on.setup.subjects).outlook(
                as_view(shown), RESCUE_S, self._velocity
            )
        may_end = now_s - on.began_s >= self.crew.min_shot_s
        if may_end and self.blending:  # One that nobody asked for, and that shows nobody, is not worth waiting for.
            may_end = on.stands_in_for_cut and not self._quality(on, shown, subjects)
        reason = self._review(on, shown, subjects, failing) if may_end and (failing or now_s >= on.review_s) else ""
        if failing and self._on is on:
            self._rescue(on, shown, subjects)
        return reason

    def _start_afresh(self, subjects: Subjects, reason: str) -> str:
        for brief in self.briefs:
            if take := self._chooser.best(brief, subjects, None, arriving=True):
                break
        else:  # Nobody can be seen from anywhere, but there must be a picture.
            named = (name for brief in self.briefs for setup in brief.setups for name in setup.subjects)
            take = self.crew.audition(Setup("follow", next(name for name in named if name in subjects)), subjects)
        assert take is not None
        self._roll(brief, take, take.rig)
        return reason

    def _review(self, on: _Shot, shown: Camera, subjects: Subjects, failing: bool) -> str:
        """Goes down the goals, as far as the one that the present shot serves."""
        chooser, key = self._chooser, on.setup.key
        auditions, quality = chooser.auditions, 0.0 if failing else self._quality(on, shown, subjects)
        on.good_s = chooser.now_s if quality > WHILE_PASSING else on.good_s
        passing = not failing and chooser.now_s - max(on.good_s, on.began_s + self.crew.min_shot_s) < PASSING_S
        for brief in self.briefs:
            same = next((setup for setup in brief.setups if setup.key == key), None)
            tired = on.makeshift or (brief.restless and chooser.now_s - on.began_s > self.max_shot_s)
            bar = (
                same.preference * max(quality, WHILE_PASSING * passing) * (TIRED if tired else LOYALTY) if same else 0.0
            )
            # A shot that has lost its subject may be taken again from elsewhere, unless its rig is the host's only one.
            again = same is not None and not isinstance(same.shot, Rig) and (on.makeshift or not quality)
            arriving = same is None and brief.posting is not on.brief.posting
            if take := chooser.best(brief, subjects, shown, arriving=arriving, bar=bar, but=None if again else same):
                reason = f'goal "{brief.goal}"' if arriving else "variety" if tired and quality else "a better view"
                return self._change(brief, take, reason, brief.blend_s if arriving else 0.0, subjects)
            if same and (quality or isinstance(same.shot, Rig | str)):
                on.brief = brief
                break
        on.review_s = chooser.now_s + (REVIEW_S if chooser.auditions == auditions else RETRY_S)
        return ""

    def _change(self, brief: Brief, take: Take, reason: str, seconds: float | None, subjects: Subjects) -> str:
        assert self._shown is not None and self._on is not None
        if seconds == 0.0 and take.cuts_well:
            self._roll(brief, take, take.rig)
            return reason
        if self.blending:
            self._on.review_s = self._chooser.now_s + RETRY_S
            return ""
        self._roll(brief, take, blend(self._shown, self._velocity, take.rig, seconds or None, subjects))
        self._on.stands_in_for_cut = seconds == 0.0
        self._report("blend", reason)
        return ""

    def _rescue(self, on: _Shot, shown: Camera, subjects: Subjects) -> None:
        """A solved shot that is losing someone, and may not or cannot cut, goes on as a follow shot of one subject."""
        view, lookouts = as_view(shown), {name: self.crew.lookout(subjects, (name,)) for name in on.setup.subjects}
        kept = max(lookouts, key=lambda name: lookouts[name].quality(view) + lookouts[name].outlook(view, RESCUE_S))
        self._chooser.saw(on.setup)
        on.setup, on.rig, _, _ = self.crew.follow_on(kept, shown, self._velocity)
        on.makeshift = True
        self._report("blend", "the shot was losing a subject")

    def _quality(self, on: _Shot, shown: Camera, subjects: Subjects) -> float:
        view, lookout = as_view(shown), self.crew.lookout(subjects, on.setup.subjects, on.rig.rides)
        quality = lookout.quality(view)
        if not quality or not on.setup.subjects:
            return quality
        if isinstance(on.rig, Hold):
            ahead = min(quality, lookout.outlook(view, LOOK_AHEAD_S)) * lookout.safety(view, LOOK_AHEAD_S)
            return (quality + 3.0 * ahead) / 4.0
        return quality * lookout.elbow_room(view)

    def _roll(self, brief: Brief, take: Take, rig: Rig) -> None:
        if self._on is not None:
            self._chooser.saw(self._on.setup)
        self._on = _Shot(brief, take.setup, rig, self._chooser.now_s, check_s=self._chooser.now_s + REVIEW_S)

    def _report(self, kind: Literal["cut", "blend"], reason: str) -> None:
        assert self._on is not None
        self.change = Change(kind, reason, self._on.brief.goal, self._on.setup.name, self._on.setup.subjects)

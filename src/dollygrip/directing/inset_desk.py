"""The live insets: one for each subject that matters and that no other view shows plainly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dollygrip.directing.audition import Crew
from dollygrip.directing.channel import REVIEW_S, Channel
from dollygrip.directing.choosing import Brief
from dollygrip.directing.idioms import LAST_RESORT
from dollygrip.directing.setups import Setup
from dollygrip.framing.body import as_bodies
from dollygrip.framing.insets import Box, free_slot, subject_boxes
from dollygrip.framing.projection import View, as_view
from dollygrip.model.camera import Camera
from dollygrip.model.layout import Viewport
from dollygrip.rigs.rig import Rig, Subjects

PLAIN, FAINT = 0.75, 0.6
"""Qualities in another view: from the first up an inset would repeat it, and below the second one is wanted."""

PATIENCE_S = 0.5
"""How long a subject must be missed, or be plain elsewhere, before an inset opens or closes."""

INSET_FOV_DEG = 36.0
"""Tighter than the main view, or a followed subject is a speck in a picture this small."""

ROOMY = 0.06
"""Of the screen, between a new slot and the subjects, so that the inset need not move again soon."""


@dataclass(slots=True)
class _Inset:
    channel: Channel
    slot: Box | None = None
    age_s: float = 0.0
    repeated_s: float = 0.0


class InsetDesk:
    def __init__(self, crew: Crew, max_shot_s: float) -> None:
        self._crew = crew._replace(lens=replace(crew.lens, fov_y_deg=INSET_FOV_DEG)) if crew.zooms else crew
        self._max_shot_s = max_shot_s
        self._open: dict[str, _Inset] = {}
        self._missed_s: dict[str, float] = {}
        self._waited_s = 0.0

    def clear(self) -> None:
        self._open, self._missed_s = {}, {}

    def update(
        self, dt: float, subjects: Subjects, main: Camera, briefs: Sequence[Brief], most: int
    ) -> tuple[Viewport, ...]:
        """The insets for the subjects of `briefs`, of which the first are the most important."""
        self._waited_s += dt
        if (
            self._waited_s >= REVIEW_S
            or main.cut_reason
            or len(self._open) > most
            or not self._open.keys() <= subjects.keys()
        ):
            self._review(self._waited_s, subjects, main, _wanted(briefs, subjects), most)
            self._waited_s = 0.0
        covered = subject_boxes(as_view(main), as_bodies(subjects.values())) if self._open else []
        return tuple(filter(None, [self._viewport(dt, subjects, inset, covered) for inset in self._open.values()]))

    def _review(self, dt: float, subjects: Subjects, main: Camera, wanted: dict[str, list[Setup]], most: int) -> None:
        """Closes the insets that repeat another view, and opens one for a subject that has been missed."""
        views = [as_view(main)]
        for place, (name, inset) in enumerate(list(self._open.items())):
            inset.age_s += dt
            repeats = name in wanted and self._seen(name, views, subjects) >= PLAIN
            inset.repeated_s = inset.repeated_s + dt if repeats else 0.0
            # A cut hides the closing, so then it need not wait.
            repeats = inset.repeated_s > (0.0 if main.cut_reason else PATIENCE_S) or main.subjects == (name,)
            if name not in wanted or repeats or place >= most:
                del self._open[name]
                continue
            inset.channel.briefs = [Brief(name, wanted[name], restless=False)]
            if inset.slot and inset.channel.camera:
                views.append(as_view(inset.channel.camera))
        others = (name for name in wanted if name not in self._open and main.subjects != (name,))
        missed = (name for name in others if self._seen(name, views, subjects) < FAINT)
        self._missed_s = {name: self._missed_s.get(name, 0.0) + dt for name in missed}
        self._open_next(wanted, most)

    def _seen(self, name: str, views: list[View], subjects: Subjects) -> float:
        return max(self._crew.lookout(subjects, (name,)).quality(view) for view in views)

    def _viewport(self, dt: float, subjects: Subjects, inset: _Inset, covered: list[Box]) -> Viewport | None:
        """An inset keeps its slot until a subject is about to go under it, and is hidden while there is no other."""
        camera = inset.channel.update(dt, subjects)
        if inset.slot is None or any(map(inset.slot.meets, covered)):
            taken = [other.slot for other in self._open.values() if other.slot and other is not inset]
            inset.slot = free_slot(covered, taken, ROOMY)
        return Viewport(camera, *inset.slot) if inset.slot else None

    def _open_next(self, wanted: dict[str, list[Setup]], most: int) -> None:
        """Opens one for the subject missed longest. With no room, the oldest makes way once it has had its turn."""
        name = max(self._missed_s, key=self._missed_s.__getitem__, default=None)
        if name is None or self._missed_s[name] < PATIENCE_S:
            return
        if len(self._open) >= most:
            oldest = next(iter(self._open))
            if self._open[oldest].age_s < self._max_shot_s:
                return
            del self._open[oldest]
        self._open[name] = _Inset(Channel(self._crew, self._max_shot_s))
        self._open[name].channel.briefs = [Brief(name, wanted[name], restless=False)]


def _wanted(briefs: Sequence[Brief], subjects: Subjects) -> dict[str, list[Setup]]:
    """For each subject of the briefs, the set-ups that are about it alone."""
    wanted: dict[str, list[Setup]] = {}
    for setup in (setup for brief in briefs for setup in brief.setups):
        for name in setup.subjects:
            if name in subjects:
                setups = wanted.setdefault(name, [])
                # A host's rig can drive only one picture, and that is the main one.
                if setup.subjects == (name,) and not isinstance(setup.shot, Rig):
                    setups.append(setup)
    return {name: [*setups, Setup("follow", name, preference=LAST_RESORT)] for name, setups in wanted.items()}

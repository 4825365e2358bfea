"""The live insets: one for each subject that matters and that no other view shows plainly."""

from dataclasses import dataclass, replace

from dollygrip.directing.audition import Crew
from dollygrip.directing.channel import Channel
from dollygrip.directing.choosing import Brief
from dollygrip.directing.setups import Setup
from dollygrip.framing.body import as_bodies
from dollygrip.framing.insets import Box, free_slot, subject_boxes
from dollygrip.framing.projection import View, as_view
from dollygrip.model.camera import Camera
from dollygrip.model.layout import Viewport
from dollygrip.rigs.rig import Subjects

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

    def clear(self) -> None:
        self._open, self._missed_s = {}, {}

    def update(
        self, dt: float, subjects: Subjects, main: Camera, wanted: dict[str, list[Setup]], most: int
    ) -> tuple[Viewport, ...]:
        """`wanted` has the set-ups for each subject that matters, the most important first."""
        views = [as_view(main)]
        shown: list[Viewport] = []
        covered = subject_boxes(views[0], as_bodies(subjects.values()))
        for name, inset in list(self._open.items()):
            inset.age_s += dt
            inset.repeated_s = (
                inset.repeated_s + dt if name in wanted and self._seen(name, views, subjects) >= PLAIN else 0.0
            )
            # A cut hides the closing, so then it need not wait.
            repeats = inset.repeated_s > (0.0 if main.cut_reason else PATIENCE_S) or main.subjects == (name,)
            if name not in wanted or repeats or len(shown) >= most:
                del self._open[name]
            elif viewport := self._viewport(dt, subjects, inset, Brief(name, wanted[name], restless=False), covered):
                views.append(as_view(viewport.camera))
                shown.append(viewport)
        missed = (
            name
            for name in wanted
            if name not in self._open and main.subjects != (name,) and self._seen(name, views, subjects) < FAINT
        )
        self._missed_s = {name: self._missed_s.get(name, 0.0) + dt for name in missed}
        self._open_next(most)
        return tuple(shown)

    def _seen(self, name: str, views: list[View], subjects: Subjects) -> float:
        return max(self._crew.lookout(subjects, (name,)).quality(view) for view in views)

    def _viewport(
        self, dt: float, subjects: Subjects, inset: _Inset, brief: Brief, covered: list[Box]
    ) -> Viewport | None:
        """An inset keeps its slot until a subject is about to go under it, and is hidden while there is no other."""
        inset.channel.briefs = [brief]
        camera = inset.channel.update(dt, subjects)
        if inset.slot is None or any(map(inset.slot.meets, covered)):
            taken = [other.slot for other in self._open.values() if other.slot and other is not inset]
            inset.slot = free_slot(covered, taken, ROOMY)
        return Viewport(camera, *inset.slot) if inset.slot else None

    def _open_next(self, most: int) -> None:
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

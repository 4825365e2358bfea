"""Scores any track, ours or another tool's."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from dollygrip.framing.body import KEY_POINTS, POINTS_TO_SHOW
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats, positive
from dollygrip.model.errors import BadInput, suggestion
from dollygrip.model.lens import CAMERA_RADIUS
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.report.faults import KINDS, Check, Fault, camera_checks, editing_faults, follow_checks
from dollygrip.report.measures import Framing, Movement, clearance_of, framing_of, movement_of

FORMAT, VERSION = "dollygrip-report", 1

CLOSE_UP_SIZE = 2.0
"""A subject this many times as tall as the picture is in view if its head is."""

FAULTS_IN_SUMMARY = 3
STATISTICS = {"min": 0, "median": 50, "p90": 90, "max": 100}

_MOVEMENT_NAMES = (
    "speed (m/s)",
    "acceleration (m/s²)",
    "jerk (m/s³)",
    "turn rate (°/s)",
    "turn acceleration (°/s²)",
)


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """Each array has a value for each frame of the track."""

    track: Track
    camera_radius: float
    scale: float
    """The subjects' size beside a person's, by which the limits on lengths were multiplied."""
    clearance: Floats
    """Metres from the level and the movers: the least since the frame before."""
    movement: Movement
    subjects: dict[str, Framing]
    in_view: dict[str, Bools]
    spoiled: Bools
    """The frames with a fault, those of editing aside."""
    faults: list[Fault]
    """In order of time."""

    @property
    def passed(self) -> bool:
        return not self.faults

    def summary(self) -> str:
        """A line of figures, and the first few faults."""
        lines = [self._headline(), self._verdict(), *(f"  {fault}" for fault in self.faults[:FAULTS_IN_SUMMARY])]
        if len(self.faults) > FAULTS_IN_SUMMARY:
            lines.append(f"  and {len(self.faults) - FAULTS_IN_SUMMARY:,} more")
        return "\n".join(lines)

    def table(self) -> str:
        """The spread of each measure, and every fault."""
        rows = {"clearance (m)": self.clearance, **dict(zip(_MOVEMENT_NAMES, self.movement, strict=True))}
        for name, framing in self.subjects.items():
            rows[f"{name}: visible (%)"], rows[f"{name}: size (%)"] = 100 * framing.visible, 100 * framing.size
            rows[f"{name}: distance (m)"] = framing.distance
        width = max(map(len, rows))
        lines = [self._headline(), "", " " * width + "".join(f"{name:>10}" for name in STATISTICS)]
        lines += [
            f"{name:{width}}" + "".join(f"{_figure(x):>10}" for x in _spread(row).values())
            for name, row in rows.items()
        ]
        return "\n".join([*lines, "", self._verdict(), *(f"  {fault}" for fault in self.faults)])

    def as_json(self) -> dict[str, Any]:
        """The table's figures, ready for `json.dumps`."""
        subjects = {
            name: {"in_view": float(self.in_view[name].mean())}
            | {measure: _spread(getattr(framing, measure)) for measure in ("visible", "size", "distance")}
            for name, framing in self.subjects.items()
        }
        return {
            "format": FORMAT,
            "version": VERSION,
            "passed": self.passed,
            "frames": len(self.track),
            "spoiled_frames": int(self.spoiled.sum()),
            "seconds": float(np.ptp(self.track.times)),
            "cuts_s": self.track.times[self.track.cuts].tolist(),
            "camera_radius": self.camera_radius,
            "clearance": _spread(self.clearance),
            **{name: _spread(values) for name, values in self.movement._asdict().items()},
            "subjects": subjects,
            "faults": [fault._asdict() for fault in self.faults],
        }

    def __repr__(self) -> str:
        return f"<Score: {self._headline()}; {self._verdict()}>"

    def _headline(self) -> str:
        parts = [f"{np.ptp(self.track.times):.1f} s in {_counted(len(self.track.cuts) + 1, 'shot')}"]
        if math.isfinite(least := self.clearance.min()):
            parts.append(f"least clearance {_figure(least)} m")
        # Rounding down keeps "100%" for a subject that is never lost.
        shares = {name: math.floor(1000 * shown.mean()) / 10 for name, shown in self.in_view.items()}
        return ", ".join([*parts, *(f'"{name}" in view {share:g}%' for name, share in shares.items())])

    def _verdict(self) -> str:
        if self.passed:
            return "no faults"
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(each.kind for each in self.faults).items())
        spoiled = f"{self.spoiled.sum():,} of {_counted(len(self.track), 'frame')} spoiled"
        return f"{_counted(len(self.faults), 'fault')} ({kinds}), {spoiled}"


def score(
    world: World,
    track: Track,
    motions: Mapping[str, Motion] | None = None,
    *,
    camera_radius: float | None = None,
    follow: bool = False,
    allow: Iterable[str] = (),
) -> Score:
    """Measures a take and lists its faults, other than the kinds that you `allow`.

    With `follow` it is judged as a follow shot of the first subject, which must be neither too near nor too far.
    """
    if not isinstance(world, World):
        raise BadInput(f"a score needs a World, such as scene.world or roadmap.world, not a {type(world).__name__}")
    if follow and not motions:
        raise BadInput("a follow shot cannot be judged without its subject")
    allowed = checked_kinds(allow)
    moving = {name: motion.resampled(track.times) for name, motion in (motions or {}).items()}
    scales = [motion.scale for motion in moving.values()] or [1.0]
    radius = positive("camera_radius", CAMERA_RADIUS * min(scales) if camera_radius is None else camera_radius)
    clearance, movement = clearance_of(world, track, radius), movement_of(track)
    subjects = dict(zip(moving, framing_of(world, track, list(moving.values())), strict=True))
    in_view = {name: _in_view(framing, close_ups=not follow) for name, framing in subjects.items()}
    checks = [*camera_checks(clearance, movement, radius, max(scales)), *_subject_checks(track, subjects, in_view)]
    if follow:
        checks += follow_checks(*next(iter(subjects.items())), scales[0])
    checks = [check for check in checks if check.kind not in allowed]
    faults = [fault for check in checks for fault in check.faults(track.times)]
    faults += [fault for fault in editing_faults(world, track, moving, in_view) if fault.kind not in allowed]
    spoiled = np.any([np.zeros(len(track), bool), *(check.failed for check in checks)], axis=0)
    faults.sort(key=lambda fault: fault.start_s)
    return Score(track, radius, max(scales), clearance, movement, subjects, in_view, spoiled, faults)


def checked_kinds(kinds: Iterable[str]) -> set[str]:
    names = {kind.strip().lower().replace(" ", "-") for kind in ([kinds] if isinstance(kinds, str) else kinds)}
    for name in names.difference(KINDS):
        raise BadInput(f'there is no kind of fault called "{name}"; {suggestion(name, KINDS)}')
    return names


def _in_view(framing: Framing, *, close_ups: bool) -> Bools:
    enough = framing.visible >= POINTS_TO_SHOW / len(KEY_POINTS)
    return enough | (close_ups & (framing.size >= CLOSE_UP_SIZE) & (framing.head_shown > 0))


def _subject_checks(track: Track, subjects: Mapping[str, Framing], in_view: Mapping[str, Bools]) -> list[Check]:
    """A shot must show those that it says it is of. If it names nobody, it must show somebody."""
    wanted = {
        name: np.isin(track.shots, [shot for shot, names in track.shot_subjects.items() if name in names])
        for name in subjects
    }
    for name, frames in wanted.items():
        frames[list(track.blended_subjects)] = [name in names for names in track.blended_subjects.values()]
    unnamed, checks = ~np.any(list(wanted.values()), axis=0), []
    for name, framing in subjects.items():
        needed = wanted[name] | (unnamed & (len(subjects) == 1))
        checks.append(Check("lost", needed & ~in_view[name], f'"{name}" is hidden or out of the picture'))
        # A shot of others may be this one's own point of view.
        checks.append(Check("contact", needed & (framing.gap < 0), f'inside "{name}"'))
    if len(subjects) > 1:
        checks.append(Check("lost", unnamed & ~np.any(list(in_view.values()), axis=0), "no subject is in view"))
    return checks


def _spread(values: Floats) -> dict[str, float | None]:
    """None stands for the clearance of an empty level."""
    figures = np.percentile(values, list(STATISTICS.values()), method="nearest").tolist()
    return {name: figure if math.isfinite(figure) else None for name, figure in zip(STATISTICS, figures, strict=True)}


def _figure(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{round(value, 4):.3g}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

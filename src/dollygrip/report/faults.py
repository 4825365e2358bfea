"""What is wrong with a take, and when."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dollygrip.directing.continuity import line_of_interest, point_of
from dollygrip.framing import limits
from dollygrip.framing.body import CHEST
from dollygrip.framing.rules import MIN_CUT_ANGLE_DEG, MIN_SHOT_S, crosses_line, is_jump_cut
from dollygrip.geometry.world import World
from dollygrip.model.arrays import Bools, Floats, as_vec
from dollygrip.model.motion import Motion
from dollygrip.model.track import Track
from dollygrip.planning.hindsight.breaks import unbroken
from dollygrip.report.measures import Framing, Movement

KINDS = ("contact", "lost", "jolt", "crowded", "adrift", "jump-cut", "crossed-line", "short-shot")

CONTACT_TOLERANCE = 0.01
"""The share of the camera's radius that is forgiven, as files round positions."""

MERGE_S = 0.25
"""Like faults with less time between them are one."""


class Fault(NamedTuple):
    kind: str
    """One of `KINDS`."""
    start_s: float
    end_s: float
    detail: str

    def __str__(self) -> str:
        start, end = f"{self.start_s:.2f}", f"{self.end_s:.2f}"
        return f"{start if start == end else f'{start} to {end}'} s: {self.kind}: {self.detail}"


class Check(NamedTuple):
    """One way for a frame to go wrong."""

    kind: str
    failed: Bools
    detail: str
    """With `{}` where the worst of the `values` goes, if there are any."""
    values: Floats | None = None
    highest_is_worst: bool = True

    def faults(self, times: Floats) -> Iterator[Fault]:
        frames = np.flatnonzero(self.failed)
        apart = (np.diff(frames) > 1) & (np.diff(times[frames]) > MERGE_S)
        for run in filter(len, np.split(frames, np.flatnonzero(apart) + 1)):
            detail = self.detail
            if self.values is not None:
                worst = self.values[run].max() if self.highest_is_worst else self.values[run].min()
                detail = detail.replace("{}", f"{worst:,.0f}" if worst >= 100 else f"{worst:.3g}", 1)
            yield Fault(self.kind, float(times[run[0]]), float(times[run[-1]]), detail)


def camera_checks(clearance: Floats, movement: Movement, camera_radius: float, scale: float) -> list[Check]:
    touching = clearance < camera_radius * (1 - CONTACT_TOLERANCE)
    checks = [Check("contact", touching, f"{{}} m from a surface (radius {camera_radius:g})", clearance, False)]
    for values, limit, words in (
        (movement.acceleration, limits.JOLT_ACCELERATION * scale, "accelerates at {} m/s²"),
        (movement.turn_rate_deg, limits.JOLT_TURN_RATE_DEG, "turns at {}°/s"),
        (movement.turn_acceleration_deg, limits.JOLT_TURN_ACCELERATION_DEG, "changes its turn at {}°/s²"),
    ):
        checks.append(Check("jolt", values > limit, f"{words} (limit {limit:,g})", values))
    return checks


def follow_checks(name: str, framing: Framing, scale: float) -> list[Check]:
    """What spoils a follow shot, and would be a fair choice in another."""
    near, far, away = limits.NEAREST * scale, limits.FURTHEST * scale, framing.distance
    steep, steepest = framing.steepness_deg, limits.STEEPEST_DEG
    return [
        Check("crowded", away < near, f'{{}} m from "{name}" (limit {near:.3g})', away, False),
        Check("adrift", away > far, f'{{}} m from "{name}" (limit {far:.3g})', away),
        Check("adrift", steep > steepest, f'{{}}° above or below "{name}" (limit {steepest:g})', steep),
    ]


def editing_faults(
    world: World, track: Track, motions: Mapping[str, Motion], in_view: Mapping[str, Bools]
) -> Iterator[Fault]:
    """`motions` are at the track's times. A shot that does not say whom it is of is of those in view."""
    leaps = [piece.times[0] for motion in motions.values() for piece in unbroken(motion)[1:]] if track.cuts else []
    for start, cut in zip([0, *track.cuts], track.cuts, strict=False):
        time_s, lasted = float(track.times[cut]), track.times[cut] - track.times[start]
        # Half a frame is forgiven, since cuts fall on frames.
        if lasted + (time_s - track.times[cut - 1]) / 2 < MIN_SHOT_S:
            yield Fault("short-shot", float(track.times[start]), time_s, f"lasts {lasted:.2f} s (least {MIN_SHOT_S:g})")
        if time_s in leaps:
            continue
        old, new = track.camera(cut - 1), track.camera(cut)
        before, after = (
            [name for name in camera.subjects if name in motions] or [name for name in motions if in_view[name][frame]]
            for camera, frame in ((old, cut - 1), (new, cut))
        )
        eyes = as_vec("a position", old.position), as_vec("a position", new.position)
        subjects = {name: motion.subject(cut) for name, motion in motions.items()}
        for name in (name for name in before if name in after):
            if is_jump_cut(*eyes, point_of(subjects[name], CHEST), old.lens.half_height / new.lens.half_height):
                detail = f'moves under {MIN_CUT_ANGLE_DEG:g}° round "{name}", at much the same size'
                yield Fault("jump-cut", time_s, time_s, detail)
                break
        line = line_of_interest(world.solids_at(time_s)[0], subjects, before, after)
        if line and crosses_line(*eyes, *line):
            yield Fault("crossed-line", time_s, time_s, "cuts to the other side of the line of interest")

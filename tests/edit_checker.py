"""Judges an edited track by the rules in docs/director.md. It shares no code with the director or the editor.

A level is anything with `blocked(starts, ends)` and `clearance(points)`, such as `shot_checker.NaiveLevel`.
"""

import numpy as np
import pinhole
from shot_checker import CHEST, HEAD, HIPS, through_body, turn_deg

import dollygrip as dg

JUMP_DEG, JUMP_RATIO, ON_LINE_DEG, TOGETHER_HEIGHTS = 30.0, 1.8, 5.0, 8.0
JOLT, JOLT_TURN_DEG = 40.0, 240.0


def at(motion, share):
    return motion.positions + np.array([0, 0, share * motion.height])


def in_view(level, track, motions, name):
    """For each frame, whether two of the subject's hips, chest and head are in the picture and unhidden."""
    shown = 0
    for share in (HIPS, CHEST, HEAD):
        points = at(motions[name], share)
        places = pinhole.screen(track.positions, track.rotations_xyzw, points, track.fov_y_deg, track.aspect)
        hidden = level.blocked(track.positions, points)
        for other in (each for key, each in motions.items() if key != name):
            still = dg.Subject((0, 0, 0), height=other.height, radius=other.radius)
            hidden = hidden | through_body(still, track.positions - other.positions, points - other.positions)
        shown = shown + ((abs(places).max(axis=1) < 1) & ~hidden)
    return shown >= 2


def is_jump(track, frame, chest):
    old, new = track.positions[frame - 1 : frame + 1] - chest
    ranges = np.linalg.norm([old, new], axis=1)
    spans = ranges * np.tan(np.radians(track.fov_y_deg[frame - 1 : frame + 1]) / 2)
    return old @ new / ranges.prod() > np.cos(np.radians(JUMP_DEG)) + 1e-9 and spans.max() / spans.min() < JUMP_RATIO


def crosses(level, track, motions, frame, before, after):
    first, *others = (motions[name] for name in dict.fromkeys([before[0], after[0], *before, *after]))
    head, direction = at(first, HEAD)[frame], first.forwards[frame] if before[0] == after[0] else None
    if others:
        other = at(others[0], HEAD)[frame]
        if (
            np.linalg.norm(other - head) < TOGETHER_HEIGHTS * first.height
            and not level.blocked(head[None], other[None])[0]
        ):
            direction = other - head
    if direction is None:
        return False
    sines = np.sin(np.radians(turn_deg(direction, track.positions[frame - 1 : frame + 1] - head)))
    return sines.prod() < 0 and abs(sines).min() > np.sin(np.radians(ON_LINE_DEG)) + 1e-9


def check_edit(level, track, motions, *, whom=None, camera_radius=0.2, min_shot_s=2.0):
    """Counts of each fault. `whom` has each frame's subjects, where blends change them within a shot."""
    motions = {name: motion.resampled(track.times) for name, motion in motions.items()}
    whom = whom or [track.shot_subjects.get(shot, tuple(motions)) for shot in track.shots.tolist()]
    lost = np.any([~in_view(level, track, motions, name) & [name in each for each in whom] for name in motions], axis=0)
    steady, steps = np.diff(track.shots) == 0, np.diff(track.times)
    between = [track.positions[:-1] + share * np.diff(track.positions, axis=0) for share in (0.25, 0.5, 0.75)]
    room = level.clearance(np.vstack([track.positions, *(each[steady] for each in between)]))
    velocities = np.diff(track.positions, axis=0) / steps[:, None]
    jolts = (np.linalg.norm(np.diff(velocities, axis=0), axis=1) / steps[1:] > JOLT) & steady[1:] & steady[:-1]
    turns = 2 * np.arccos(abs((track.rotations_xyzw[1:] * track.rotations_xyzw[:-1]).sum(axis=1)).clip(0, 1))
    cuts = [(frame, whom[frame - 1], whom[frame]) for frame in track.cuts]
    return {
        "shots": len(cuts) + 1,
        "wall contacts": int((room < camera_radius - 1e-3).sum()),
        "jolts": int(jolts.sum() + ((np.degrees(turns) / steps > JOLT_TURN_DEG) & steady).sum()),
        "jump cuts": sum(
            any(is_jump(track, frame, at(motions[name], CHEST)[frame]) for name in before if name in after)
            for frame, before, after in cuts
        ),
        "crossed lines": sum(bool(crosses(level, track, motions, *cut)) for cut in cuts),
        # The last shot is left out: a live director cannot know when the take will end.
        "short shots": int((np.diff(track.times[[0, *track.cuts]]) < min_shot_s - 1e-6).sum()),
        "in view %": 100 * float(1 - lost.mean()),
    }

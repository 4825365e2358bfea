"""Joins the chosen shots into one track, and says what each is."""

import itertools
from collections.abc import Sequence

import numpy as np

from dollygrip.directing.editing.angles import Angle, Studio
from dollygrip.framing.body import HEIGHT
from dollygrip.framing.outcome import in_words
from dollygrip.framing.sizes import SIZES
from dollygrip.model.arrays import Floats
from dollygrip.model.lens import Lens
from dollygrip.model.track import Track
from dollygrip.planning.hindsight.shoot import chests

TRACKING = 0.25
"""A camera that moves this many heights of its subject is said to track."""

EXCUSE = ", against the editing rules, which no edit could keep here"


def assembled(studio: Studio, shots: Sequence[tuple[int, Angle]], forced: Sequence[bool], lens: Lens) -> Track:
    """`shots` are each one's first beat and angle; `forced` says which cuts between them break a rule."""
    edges, angles = [*(int(studio.edges[beat]) for beat, _ in shots), len(studio.times)], [each for _, each in shots]
    positions, rotations, depths, labels = [], [], [], []
    for angle, (first, stop) in zip(angles, itertools.pairwise(edges), strict=True):
        footage, bodies = angle.footage(range(first, stop)), studio.bodies[first:stop, angle.own]
        positions.append(footage.positions)
        rotations.append(footage.rotations_xyzw)
        depths.append(np.linalg.norm(chests(bodies) - footage.positions[:, None], axis=2).mean(axis=1))
        labels.append(angle.label or _label(studio, angle, footage.positions, depths[-1]))
    cuts = zip(edges[1:-1], labels[1:], forced, strict=True)
    return Track(
        studio.times,
        np.concatenate(positions),
        np.concatenate(rotations),
        fov_y_deg=np.repeat([angle.lens.fov_y_deg for angle in angles], np.diff(edges)),
        focus_distance=np.concatenate(depths),
        f_stop=lens.f_stop,
        shots=np.repeat(np.arange(len(shots)), np.diff(edges)),
        aspect=lens.aspect,
        near=min(angle.lens.fitted(studio.roadmap.camera_radius).near for angle in angles),
        cut_reasons={frame: f"cut to {label}{EXCUSE * broken}" for frame, label, broken in cuts},
        shot_subjects={shot: tuple(studio.names[each] for each in angle.own) for shot, angle in enumerate(angles)},
        shot_labels=dict(enumerate(labels)),
    )


def _label(studio: Studio, angle: Angle, positions: Floats, depths: Floats) -> str:
    height = studio.bodies[0, angle.own[0], HEIGHT]
    if len(angle.own) == 1:
        span = 2 * angle.lens.half_height * np.median(depths) / height
        size = next((name for name, size in SIZES.items() if span < size.most), "extreme long")
        kind = size if size.endswith("close-up") else f"{size} shot"
    else:
        kind = "two-shot" if len(angle.own) == 2 else "group shot"
    tracks = np.ptp(positions, axis=0).max() > TRACKING * height
    return f"{kind} of {in_words(studio.names[each] for each in angle.own)}{', tracking' * bool(tracks)}"

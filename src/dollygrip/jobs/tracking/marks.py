"""Subjects that the user has marked, found in the solved scene. Their known height gives the scene its scale."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import PchipInterpolator

from dollygrip.jobs.tracking.footage import Footage, picture_name
from dollygrip.jobs.tracking.solution import Solution
from dollygrip.model.arrays import Floats, as_floats, interpolated, positive
from dollygrip.model.errors import BadInput
from dollygrip.model.motion import Motion
from dollygrip.model.subject import HUMAN_HEIGHT

STILL_WITHIN = 0.3
"""In its heights. A subject whose marks lie this close together is standing still."""

GROUND_POINTS = 12
"""The height of the ground is that of so many points that show nearest to a subject's feet."""

GROUND_WITHIN = 1.5
"""In the subject's heights on screen. Points further from its feet say nothing about where it stands."""

LARGEST_MASK = 0.4
"""A box that covers more of the picture than this is tracked along with the rest."""


@dataclass(frozen=True, kw_only=True)
class Marks:
    """Where one subject is in a few frames, which count from 0. One mark is enough for a subject that stands still."""

    boxes: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """Left, top, right and bottom, in pixels from the top left corner, round the subject from head to foot."""
    places: Mapping[int, Sequence[float]] = field(default_factory=dict)
    """The x, y and z of its feet, and its height, in the coordinates that a solve without marks gives."""
    height: float = HUMAN_HEIGHT
    """Its real height, in metres."""

    def __post_init__(self) -> None:
        positive("a subject's height", self.height)
        if bool(self.boxes) == bool(self.places):
            raise BadInput("mark a subject either by boxes or by places")
        for frame, box in self.boxes.items():
            left, top, right, bottom = as_floats(f"the box in frame {frame}", box, 4)
            if right <= left or bottom <= top:
                raise BadInput(f"the box in frame {frame} must be left, top, right, bottom, not {tuple(box)}")
        for frame, place in self.places.items():
            positive(f"the height in frame {frame}", as_floats(f"the place in frame {frame}", place, 4)[3])

    def table(self) -> tuple[Floats, Floats]:
        """The marked frames in order, and the four numbers of each."""
        marks = self.boxes or self.places
        return np.array(sorted(marks), float), np.array([marks[frame] for frame in sorted(marks)], float)


def check_marks(footage: Footage, name: str, marks: Marks) -> None:
    (first, last), (width, height) = footage.numbers[[0, -1]], footage.source_size
    for frame, (left, top, right, bottom) in zip(*marks.table(), strict=True):
        if not first <= frame <= last + 1:
            raise BadInput(f'"{name}" is marked in frame {frame:g}, but the footage has frames {first} to {last}')
        if marks.boxes and (left >= width or top >= height or right <= 0 or bottom <= 0 or bottom - top < 4):
            raise BadInput(f'the box of "{name}" in frame {frame:g} covers none of the {width}x{height} pixels')


def write_masks(footage: Footage, subjects: Sequence[Marks]) -> Path | None:
    """Hides the subjects that are boxed in several frames, so that the camera is not tracked against them."""
    shrink = footage.size[0] / footage.source_size[0]
    paths = [shrink * interpolated(footage.numbers, *marks.table()) for marks in subjects if len(marks.boxes) > 1]
    if not paths:
        return None
    (folder := footage.folder / "masks").mkdir()
    for index, boxes in enumerate(zip(*paths, strict=True)):
        mask = Image.new("L", footage.size, 255)
        for box in boxes:
            if np.prod(box[2:] - box[:2]) < LARGEST_MASK * np.prod(footage.size):
                ImageDraw.Draw(mask).rectangle(box.tolist(), fill=0)
        mask.save(folder / f"{picture_name(index)}.png", compress_level=1)
    return folder


def metres_per_unit(footage: Footage, solution: Solution, name: str, marks: Marks) -> float:
    if marks.places:
        return marks.height / float(marks.table()[1][:, 3].mean())
    pictures, offsets = _sightings(footage, solution, name, marks)
    if not len(solution.points):
        return 1.0
    # A subject that stands still is where its sightings agree. That needs no ground, and is the more exact.
    eyes, away = (each - each.mean(axis=0) for each in (solution.eyes[pictures], offsets))
    agreed = -float((eyes * away).sum() / max((eyes * eyes).sum(), 1e-300))
    stands = agreed > 0 and np.linalg.norm(agreed * eyes + away, axis=1).max() < STILL_WITHIN * marks.height / 2
    stands = stands and np.linalg.norm(away, axis=1).max() > STILL_WITHIN * marks.height
    grounds = [_by_ground(solution, *sighting, marks.height) for sighting in zip(pictures, offsets, strict=True)]
    grounded = float(np.median(found)) if (found := [each for each in grounds if each > 0]) else 0.0
    if stands and (not grounded or abs(np.log(agreed / grounded)) < 0.2):
        return agreed
    if not grounded:
        raise BadInput(
            f'{footage.source}: no ground was tracked near the feet of "{name}", so its distance is unknown; '
            "box a subject that stands still in frames far apart, or mark it by its place"
        )
    return grounded


def marked_motion(footage: Footage, solution: Solution, name: str, marks: Marks, scale: float) -> Motion:
    """The subject, in metres. `solution` is in units of which `scale` makes metres."""
    frames, rows = marks.table()
    feet = scale * rows[:, :3]
    if marks.boxes:
        pictures, offsets = _sightings(footage, solution, name, marks)
        feet = scale * solution.eyes[pictures] + offsets
    if np.linalg.norm(np.ptp(feet, axis=0)) < STILL_WITHIN * marks.height:
        place = feet.mean(axis=0)
        facing = scale * solution.eyes.mean(axis=0) - place
        return Motion(footage.times[[0, -1]], [place] * 2, forwards=[facing] * 2, height=marks.height)
    path = PchipInterpolator(frames, feet)(footage.numbers.clip(frames[0], frames[-1]))
    return Motion(footage.times, path, height=marks.height)


def _sightings(footage: Footage, solution: Solution, name: str, marks: Marks) -> tuple[list[int], Floats]:
    """The pictures with a box, and the metres from each camera to the feet of an upright subject that fills it."""
    frames, boxes = marks.table()
    pictures, offsets = abs(footage.numbers - frames[:, None]).argmin(axis=1).tolist(), []
    focal = solution.focal_px * footage.source_size[0] / footage.size[0]
    for frame, picture, box in zip(frames, pictures, boxes - np.tile(footage.source_size, 2) / 2, strict=True):
        foot, crown = (solution.axes[picture] @ ((box[0] + box[2]) / 2, -y, -focal) for y in (box[3], box[1]))
        foot, crown = foot / np.hypot(*foot[:2]), crown / np.hypot(*crown[:2])
        if crown[2] <= foot[2]:
            raise BadInput(f'no upright subject fits the box of "{name}" in frame {frame:g}')
        offsets.append(foot * marks.height / (crown[2] - foot[2]))
    return pictures, np.array(offsets)


def _by_ground(solution: Solution, picture: int, feet: Floats, height: float) -> float:
    """Metres per unit, if the points that show just in front of the feet are at their level; 0 if there are none."""
    lines = solution.points - solution.eyes[picture]
    rays, reach = lines / np.linalg.norm(lines, axis=1, keepdims=True), np.linalg.norm(feet)
    apart = np.linalg.norm(rays - feet / reach, axis=1)
    near = np.flatnonzero((rays[:, 2] < min(feet[2] / reach, 0.0)) & (apart < GROUND_WITHIN * height / reach))
    if len(near) < GROUND_POINTS / 3:
        return 0.0
    return float(feet[2] / np.median(lines[near[apart[near].argsort()[:GROUND_POINTS]], 2]))

"""From footage to a camera track, a point cloud and subjects (Sanokho, 4.2)."""

import math
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from dollygrip.framing.body import CHEST
from dollygrip.geometry.threads import Progress
from dollygrip.jobs.tracking.features import find_features, focal_px, quiet_colmap
from dollygrip.jobs.tracking.footage import Footage, unpack
from dollygrip.jobs.tracking.marks import Marks, check_marks, marked_motion, metres_per_unit, write_masks
from dollygrip.jobs.tracking.solution import Solution, upright
from dollygrip.jobs.tracking.structure import solve_structure
from dollygrip.jobs.tracking.tripod import solve_tripod
from dollygrip.model.arrays import Floats, positive
from dollygrip.model.errors import BadInput
from dollygrip.model.lens import Lens
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike
from dollygrip.model.subject import HUMAN_HEIGHT
from dollygrip.model.track import Track
from dollygrip.moves.attention import looked_at

PROPOSED = "subject"
"""The name of the subject that is proposed when none is marked."""


@dataclass(frozen=True, eq=False)
class MatchMove:
    """A solved shot, in Z-up metres, with the first camera at the origin and facing along +Y."""

    track: Track
    subjects: dict[str, Motion]
    points: Floats
    """A pan has none, since it shows no depth."""
    colours: NDArray[np.uint8]
    error_px: float
    """How far tracked features typically lie from where the solution puts them."""
    size: tuple[int, int]
    """The footage's, in pixels."""
    notes: tuple[str, ...]
    """What had to be assumed."""

    @property
    def is_pan(self) -> bool:
        return not len(self.points)


def match_move(
    footage: PathLike,
    *,
    subjects: Mapping[str, Marks] | None = None,
    fov_y_deg: float | None = None,
    fps: float = 30.0,
    start_s: float = 0.0,
    end_s: float = math.inf,
    progress: Progress | None = None,
) -> MatchMove:
    """Solves one uncut shot, on one focal length, from a video or from a folder of frames at `fps`.

    The first of the marked `subjects` fixes the scale. With none, the point that the camera keeps looking at is
    proposed as a subject of human height.
    """
    marked, tell = dict(subjects or {}), progress or (lambda share: None)
    if len(marked) > 2:
        raise BadInput(f"mark one or two subjects, not {len(marked)}")
    if fov_y_deg is not None:
        Lens(fov_y_deg=fov_y_deg)
    with quiet_colmap() as colmap, tempfile.TemporaryDirectory(prefix="dollygrip-") as folder:
        frames = unpack(Path(footage), Path(folder), positive("fps", fps), start_s, end_s)
        for name, marks in marked.items():
            check_marks(frames, name, marks)
        tell(0.1)
        focal, known = focal_px(frames.size, fov_y_deg), fov_y_deg is not None
        features = find_features(colmap, frames, focal, write_masks(frames, list(marked.values())), tell)
        tell(0.75)
        pan = solve_tripod(frames, features, focal, known)
        solution = pan or solve_structure(colmap, frames, features, focal, known)
    tell(1.0)
    return with_subjects(frames, upright(solution), marked)


def with_subjects(footage: Footage, solution: Solution, marked: Mapping[str, Marks]) -> MatchMove:
    """An upright solution, brought to metres by its subjects."""
    solution = _scaled(solution, HUMAN_HEIGHT / looked_at(_track(footage, solution), solution.points).height)
    if marked:
        scale = metres_per_unit(footage, solution, *next(iter(marked.items())))
        motions = {name: marked_motion(footage, solution, name, marks, scale) for name, marks in marked.items()}
        solution = _scaled(solution, scale)
    else:
        motions = {PROPOSED: looked_at(_track(footage, solution), solution.points)}
    lead = next(iter(motions.values()))
    chests = lead.resampled(footage.times).positions + np.array([0.0, 0.0, CHEST * lead.height])
    depths = np.einsum("ij,ij->i", solution.eyes - chests, solution.axes[:, :, 2])
    track, cloud = _track(footage, solution, depths.clip(Lens().near)), (solution.points, solution.colours)
    return MatchMove(track, motions, *cloud, solution.error_px, footage.source_size, solution.notes)


def _scaled(solution: Solution, factor: float) -> Solution:
    return solution._replace(eyes=solution.eyes * factor, points=solution.points * factor)


def _track(footage: Footage, solution: Solution, focus: Floats | float = 1.0) -> Track:
    fov_y_deg = 2 * math.degrees(math.atan(footage.size[1] / 2 / solution.focal_px))
    rotations, aspect = Rotation.from_matrix(solution.axes).as_quat(), footage.source_size[0] / footage.source_size[1]
    return Track(footage.times, solution.eyes, rotations, fov_y_deg=fov_y_deg, focus_distance=focus, aspect=aspect)

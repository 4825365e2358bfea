"""The overview picture of a scored take."""

from collections.abc import Mapping

import numpy as np

from dollygrip.geometry.scene import Scene
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike
from dollygrip.render.overview import save_overview
from dollygrip.report.score import Score


def save_take_overview(path: PathLike, scene: Scene, score: Score, motions: Mapping[str, Motion]) -> None:
    """Draws the camera's path from above, coloured by whether it shows its subjects, beside their own paths."""
    track = score.track
    seen = np.mean(list(score.in_view.values()), axis=0) if score.in_view else None
    walks = {name: motion.resampled(track.times).positions for name, motion in motions.items()}
    save_overview(path, scene, track.positions, seen, subjects=walks, cuts=track.cuts)

"""A score as a file."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from dollygrip.geometry.scene import Scene
from dollygrip.model.motion import Motion
from dollygrip.model.store import PathLike, whole_file
from dollygrip.render.overview import save_overview
from dollygrip.report.score import Score
from dollygrip.report.timeline import save_timeline


def save_report(path: PathLike, score: Score) -> None:
    """Writes the table to .txt, its figures to .json, or the timeline to a picture file."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".json", ".txt"):
        save_timeline(path, score)
        return
    with whole_file(path) as draft:
        text = json.dumps(score.as_json(), indent=2) if suffix == ".json" else score.table()
        draft.write_text(text + "\n", encoding="utf-8")


def save_take_overview(path: PathLike, scene: Scene, score: Score, motions: Mapping[str, Motion]) -> None:
    """Draws the camera's path from above, coloured by whether it shows its subjects, beside their own paths."""
    track = score.track
    seen = np.mean(list(score.in_view.values()), axis=0) if score.in_view else None
    walks = {name: motion.resampled(track.times).positions for name, motion in motions.items()}
    save_overview(path, scene, track.positions, seen, subjects=walks, cuts=track.cuts)

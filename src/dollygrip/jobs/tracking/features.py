"""SIFT features and their matches, by COLMAP.

Only key frames are matched widely and solved together. Each other frame is matched to the keys on either side of it.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from dollygrip.geometry.threads import CORES, Progress
from dollygrip.jobs.tracking.footage import Footage, picture_name
from dollygrip.model.arrays import Floats, Ints
from dollygrip.model.errors import BadInput
from dollygrip.model.extras import import_extra

KEY_GAP_S = 0.25
FEWEST_KEYS = 8
KEY_REACHES = (1, 2, 4, 8)
"""Each key frame is matched to those this many keys later."""

MOST_FEATURES = 1000
FEWEST_MATCHES = 20
"""Two pictures that share fewer features than this are not taken to overlap."""

SMALL_SIDE = 500
"""Pixels. A smaller picture is searched at twice its size, or too few features are found."""

USUAL_FOCAL_LENGTH, FOCAL_LENGTHS = 0.9, (0.3, 6.0)
"""In lengths of the picture's longer side: the solve starts from 32 mm, and believes 11 to 216 mm."""


class Features(NamedTuple):
    database: Path
    image_ids: list[int]
    keys: list[int]
    points: list[Floats]
    """The features of each picture, in pixels from its top left corner."""
    matches: dict[tuple[int, int], Ints]
    """For two pictures that overlap, the earlier first: rows of a feature in each."""

    def partners(self, picture: int) -> Iterator[tuple[int, Ints]]:
        """Each key frame that overlaps `picture`, with rows of a feature of the picture and one of the key."""
        for key in self.keys:
            if (rows := self.matches.get((min(key, picture), max(key, picture)))) is not None:
                yield key, rows if picture < key else rows[:, ::-1]


@contextlib.contextmanager
def quiet_colmap() -> Iterator[ModuleType]:
    """pycolmap, seeded, and without its running commentary."""
    colmap = import_extra("pycolmap", "match-move", "match-move")
    level, colmap.logging.minloglevel = colmap.logging.minloglevel, int(colmap.logging.FATAL)
    colmap.set_random_seed(0)
    try:
        yield colmap
    finally:
        colmap.logging.minloglevel = level


def focal_px(size: tuple[int, int], fov_y_deg: float | None) -> float:
    if fov_y_deg is None:
        return USUAL_FOCAL_LENGTH * max(size)
    return size[1] / 2 / math.tan(math.radians(fov_y_deg) / 2)


def find_features(colmap: Any, footage: Footage, focal: float, masks: Path | None, progress: Progress) -> Features:
    database, names = footage.folder / "features.db", [picture_name(index) for index in range(len(footage.times))]
    reader = colmap.ImageReaderOptions(camera_params=f"{focal},{footage.size[0] / 2},{footage.size[1] / 2},0")
    if masks:
        reader.mask_path = masks
    sift = {"max_num_features": MOST_FEATURES, "first_octave": -1 if max(footage.size) < SMALL_SIDE else 0}
    # An upright feature is told from others more surely, and a camera rolls little between key frames.
    extraction = colmap.FeatureExtractionOptions(num_threads=CORES, sift={**sift, "upright": True})
    colmap.extract_features(database, footage.folder, names, colmap.CameraMode.SINGLE, reader, extraction)
    progress(0.5)

    keys, pairs = _pairs(footage.times)
    (listing := footage.folder / "pairs.txt").write_text("".join(f"{names[a]} {names[b]}\n" for a, b in pairs))
    matching = colmap.FeatureMatchingOptions(num_threads=CORES)
    checking = colmap.TwoViewGeometryOptions(detect_watermark=False, ransac={"max_num_trials": 500, "random_seed": 0})
    colmap.match_image_pairs(database, matching, colmap.ImportedPairingOptions(match_list_path=listing), checking)
    with contextlib.closing(colmap.Database.open(database)) as stored:
        ids = [stored.read_image_with_name(name).image_id for name in names]
        points = [stored.read_keypoints(each)[:, :2].astype(float) for each in ids]
        found = {(a, b): stored.read_two_view_geometry(ids[a], ids[b]).inlier_matches.astype(int) for a, b in pairs}
    features = Features(database, ids, keys, points, {pair: m for pair, m in found.items() if len(m) >= FEWEST_MATCHES})
    _check_overlap(footage, features)
    return features


def _pairs(times: Floats) -> tuple[list[int], list[tuple[int, int]]]:
    count = max(FEWEST_KEYS, round(np.ptp(times) / KEY_GAP_S) + 1)
    keys = np.unique(np.linspace(0, len(times) - 1, count).round().astype(int)).tolist()
    pairs = [pair for reach in KEY_REACHES for pair in zip(keys, keys[reach:], strict=False)]
    for before, after in itertools.pairwise(keys):
        pairs += [pair for index in range(before + 1, after) for pair in ((before, index), (index, after))]
    return keys, pairs


def _check_overlap(footage: Footage, features: Features) -> None:
    for before, after in itertools.pairwise(features.keys):
        if not any(a <= before and after <= b for a, b in features.matches):
            start, end = footage.times[[before, after]]
            fewest = min(len(features.points[before]), len(features.points[after]))
            cause = "the picture changes altogether: there is a cut, or the camera turns too fast"
            if fewest < 3 * FEWEST_MATCHES:
                cause = f"the picture has only {fewest} features to track: it is too plain, dark or blurred"
            raise BadInput(f"{footage.source}: between {start:.2f} and {end:.2f} s {cause}; solve another part of it")

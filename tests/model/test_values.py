import numpy as np
import pytest

import dollygrip as dg
from dollygrip.model import store


def test_a_50_mm_lens_on_full_frame_is_27_degrees_high():
    assert dg.Lens.from_mm(50, aspect=3 / 2).fov_y_deg == pytest.approx(26.99, abs=0.01)


def test_the_corners_of_a_wide_near_plane_stay_in_the_camera_sphere():
    lens = dg.Lens(fov_y_deg=120, aspect=2.4, near=1.0).fitted(0.2)
    assert lens.near * np.linalg.norm([1, 3**0.5, 2.4 * 3**0.5]) == pytest.approx(0.2)


def test_a_subject_that_stops_keeps_facing_the_way_it_went():
    motion = dg.Motion([0, 1, 2, 3, 4], [(0, 0, 0), (0, 0, 0), (1, 0, 0), (1, 1, 5), (1, 1, 5)])
    assert motion.forwards.tolist() == [[1, 0, 0]] * 3 + [[0, 1, 0]] * 2


def test_quaternion_signs_are_continuous_along_a_track():
    track = dg.Track([0, 1, 2], np.zeros((3, 3)), [(0, 0, 0, 1), (0, 0, 0, -1), (0, 0, 0, 2)])
    assert track.rotations_xyzw[:, 3].tolist() == [1, 1, 1]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: dg.Subject((0, np.nan, 0)), "position must be finite"),
        (lambda: dg.Subject((0, 0)), "three numbers"),
        (lambda: dg.Motion([0, 1, 1], np.zeros((3, 3))), r"times\[2\] is 1 after 1"),
        (lambda: dg.Lens(fov_y_deg=180), "between 0 and 180"),
    ],
)
def test_a_bad_value_names_its_cause(make, cause):
    with pytest.raises(dg.BadInput, match=cause):
        make()


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "kept.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), store.whole_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("kept.csv", "old")]


def test_a_stored_file_of_another_kind_or_a_later_version_is_refused(tmp_path):
    store.save(tmp_path / "a", "roadmap", store.Stored(2, {}, {}))
    with pytest.raises(dg.BadInput, match="version 2; this dollygrip reads up to 1"):
        store.load(tmp_path / "a", "roadmap", 1)
    with pytest.raises(dg.BadInput, match="not a moves"):
        store.load(tmp_path / "a", "moves", 2)

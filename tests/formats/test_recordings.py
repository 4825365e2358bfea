import json

import numpy as np
import pytest
from gltf_files import Gltf
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.formats.recordings import load_recording
from dollygrip.model.axes import Axes

H = 0.5**0.5
EUROC_HEADER = "#timestamp, p_RS_R_x [m], p_RS_R_y [m], p_RS_R_z [m], q_RS_w [], q_RS_x [], q_RS_y [], q_RS_z []"
NERF_POSES = [[[1, 0, 0, 1], [0, 0, -1, y], [0, 1, 0, 3], [0, 0, 0, 1]] for y in (2, 3)]
TRACK_HEADER = "t,x,y,z,qx,qy,qz,qw,fov_y_deg,focus_distance,f_stop,shot"

SAME_MOVE = {
    "tum.txt": f"# timestamp tx ty tz qx qy qz qw\n1305031098.0 1 2 3 {-H} 0 0 {H}\n1305031098.1 1 3 3 {-H} 0 0 {H}\n",
    "data.csv": EUROC_HEADER
    + "".join(f"\n1403636580{t}00000000,1,{y},3,{H},{-H},0,0" + ",0" * 9 for t, y in ((0, 2), (1, 3))),
    "00.txt": "1 0 0 1 0 1 0 -3 0 0 1 2\n1 0 0 1 0 1 0 -3 0 0 1 3\n",
    "estate.txt": "https://example.invalid/clip\n"
    + "".join(f"{t} 0.5 0.889 0.5 0.5 0 0 1 0 0 -1 0 1 0 3 0 0 1 {-y}\n" for t, y in ((0, 2), (100_000, 3))),
    "a.chan": "1\t1\t3\t-2\t0\t0\t0\t40\n2\t1\t3\t-3\t0\t0\t0\t40\n",
    "path.json": json.dumps(
        {
            "camera_path": [{"camera_to_world": np.ravel(pose).tolist(), "fov": 50} for pose in NERF_POSES],
            "render_width": 640,
            "render_height": 480,
            "seconds": 0.2,
        }
    ),
    "transforms.json": json.dumps(
        {"frames": [{"file_path": f"r_{9 + n}.png", "transform_matrix": NERF_POSES[n]} for n in (1, 0)]}
    ),
    "ours.csv": f"# dollygrip-track 1 up=y scale=0.01\n{TRACK_HEADER}\n0,100,300,-200,0,0,0,1,50,4,8,0\n"
    "0.1,100,300,-300,0,0,0,1,50,4,8,0\n",
}
"""A level camera at (1, 2, 3) that looks along +Y and goes a metre that way in 0.1 s."""


def read(folder, name, text, *scene, **options):
    (folder / name).write_text(text)
    return load_recording(folder / name, *scene, **options)


@pytest.mark.parametrize("name", SAME_MOVE)
def test_each_format_has_its_own_axes_quaternion_order_and_clock(tmp_path, name):
    track = read(tmp_path, name, SAME_MOVE[name], fps=10).track
    assert np.diff(track.times) == pytest.approx([0.1], abs=1e-6)
    assert track.positions == pytest.approx(np.array([(1, 2, 3), (1, 3, 3)]))
    assert Rotation.from_quat(track.rotations_xyzw[0]).apply([(0, 0, -1), (0, 1, 0)]) == pytest.approx(
        np.eye(3)[1:], abs=1e-9
    )


def test_a_gap_splits_and_a_repeated_time_is_dropped(tmp_path):
    times = [0, 0.03, 0.06, 0.06, 0.12, 2, 2.03]
    recording = read(tmp_path, "a.txt", "".join(f"{t} {t} 0 0 0 0 0 1\n" for t in times))
    assert [take.times.tolist() for take in recording.takes] == [[0, 0.03, 0.06, 0.12], [2, 2.03]]
    assert "1.88 s" in recording.track.cut_reasons[4]


def test_a_track_without_its_first_line_needs_a_level_or_an_up_axis(tmp_path):
    bare = SAME_MOVE["ours.csv"].partition("\n")[2]
    with pytest.raises(dg.BadInput, match="--up"):
        read(tmp_path, "a.csv", bare)
    assert read(tmp_path, "a.csv", bare, up="y").track.positions[0] == pytest.approx((100, 200, 300))
    assert read(tmp_path, "a.csv", bare, dg.Scene([], axes=Axes("y", 0.01))).track.positions[0] == pytest.approx(
        (1, 2, 3)
    )


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", SAME_MOVE["ours.csv"].replace("track 1", "track 2"), "version 2"),
        ("a.txt", SAME_MOVE["tum.txt"][:-22], "line 3 has 6 numbers"),
        ("a.txt", SAME_MOVE["tum.txt"].replace(" 3 3 ", " nan 3 "), "line 3: column 3"),
        ("a.txt", "1 0 0 0 0 0 0 1\n0 0 0 0 0 0 0 1", "pose 2 is earlier"),
        ("a.txt", "1 0 0 0 0 0 0 0", "no rotation"),
        ("a.txt", "1 2 3 4 5", "has 5 columns"),
        ("a.json", SAME_MOVE["path.json"][:50], "cut off"),
    ],
    ids=range(7),
)
def test_a_bad_recording_is_refused_with_the_cause(tmp_path, name, text, cause):
    with pytest.raises(dg.BadInput, match=f"{name}: .*{cause}"):
        read(tmp_path, name, text)


def test_a_gltf_camera_follows_its_parent_between_an_animators_keys(tmp_path):
    gltf = Gltf()
    lens = gltf.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 0.1, "aspectRatio": 2})
    gltf.node("spare", camera=lens)
    crane = gltf.node("crane", children=[gltf.node("A", camera=lens, translation=[0, 0, 2])], scale=[2, 2, 2])
    gltf.clip("swing", crane, "rotation", [0, 1], [(0, 0, 0, 1), (0, H, 0, H)])
    track = load_recording(gltf.save(tmp_path / "a.gltf")).track
    angles = track.times * np.pi / 2
    assert track.positions == pytest.approx(
        4 * np.column_stack([np.sin(angles), -np.cos(angles), 0 * angles]), abs=1e-5
    )
    assert (len(track), track.aspect, track.fov_y_deg[0]) == pytest.approx((61, 2, np.degrees(0.5)))


def test_real_recordings_come_out_upright(data):
    folder = data / "data" / "trajectories"
    paths = [
        *folder.glob("tum_rgbd/*.txt"),
        *folder.glob("realestate10k/[0-9]*.txt"),
        *folder.glob("*/camera_path.json"),
    ]
    assert len(paths) == 13
    for path in paths:
        rights, ups, _ = Rotation.from_quat(load_recording(path).track.rotations_xyzw).as_matrix().transpose(2, 0, 1)
        assert abs(rights[:, 2]).mean() < 0.15
        assert ups[:, 2].mean() > 0.6

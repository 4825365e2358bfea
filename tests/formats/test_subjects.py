import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dollygrip as dg
from dollygrip.formats.bvh import joint_positions
from dollygrip.formats.subjects import load_motion
from dollygrip.model.axes import Axes

CLEAN = "t,x,y,z\n0,1.5,2,-3\n0.25,1250.5,2,-4\n"
BVH = """HIERARCHY
ROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
JOINT Leg { OFFSET 0 0 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 -90 0 } }
JOINT Spine { OFFSET 0 10 0 CHANNELS 3 Zrotation Xrotation Yrotation End Site { OFFSET 0 70 0 } } }
MOTION
Frames: 200
Frame Time: 0.025
""" + "".join(f"{5 * np.sin(n / 40 * 2 * np.pi)} 90 {n * 3} 0 0 90 0 0 0 0 0 0\n" for n in range(200))


def read(folder, content, name="walk.csv", **options):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_motion(folder / name, Axes("y"), **options)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "  "),
        CLEAN.partition("\n")[2],
        CLEAN.partition("\n")[2].replace(",", ";").replace(".", ","),
        "# " + CLEAN.replace(",", " "),
        CLEAN + CLEAN,
        f"Walk, take 2\n\n{CLEAN}\n,,,\n",
        '"Z","note","Time (ms)","Position X [cm]",y\n-3,"a, b",0,150,2\n\u22124,,250,"125,050.0",2\n',
        "```\nt,x,y,z\nms,m,m,m\n0,1.5,2,(3)\n250,1250.5,2,4-\n```\n",
        "t;x;y;z\n0,25;1.250,5;2;-4\n0;1,5;2;-3\n0;1,5;2;-3\n",
    ],
    ids=range(13),
)
def test_a_table_as_people_save_it_gives_the_same_walk(tmp_path, content):
    motion = read(tmp_path, content)
    assert motion.times.tolist() == [0, 0.25]
    assert motion.positions == pytest.approx(np.array([(1.5, 3, 2), (1250.5, 4, 2)]))


@given(st.lists(st.floats(-1e6, 1e6), min_size=3, max_size=3), st.sampled_from(",;\t| "), st.booleans())
def test_any_numbers_survive_any_separator(tmp_path_factory, point, separator, decimal_commas):
    text = "t,x,y,z\n" + ",".join(map(repr, [0.5, *point]))
    text = text.replace(",", separator).replace(".", "," if decimal_commas and separator != "," else ".")
    assert Axes("y").to_file(read(tmp_path_factory.getbasetemp(), text).positions[0]).tolist() == point


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("t,x,y,z\n", "no rows"),
        ("t,x,y\n0,1,2\n", "no column z"),
        (CLEAN.replace("-4", "NaN"), 'line 3: z is "NaN"'),
        (CLEAN.replace("1.5", ""), 'line 2: x is ""'),
        (CLEAN.replace("0.25", "#N/A"), 'line 3: t is "#N/A"'),
        (CLEAN[:-6], "line 3 has only 2 of 4 cells"),
        (CLEAN + "0.1,0,0,0\n", "line 4: t goes back"),
        (CLEAN + "0.25,0,0,0\n", "lines 3 and 4"),
        ("t,x,y,z\n0,1,5,2,3\n", "line 2 has 5 cells"),
        ("t;x;y;z\n0;1,250;2;3\n", "decimals or thousands"),
        ("t (frames),x,y,z\n0,1,2,3\n", '"frames"'),
    ],
)
def test_a_doubtful_table_is_refused_with_the_place(tmp_path, content, cause):
    with pytest.raises(dg.BadInput, match=rf"walk\.csv: .*{cause}"):
        read(tmp_path, content)


def test_motion_capture_walks_on_the_ground_without_its_sway(tmp_path):
    with pytest.raises(dg.BadInput, match=r"170 units tall.*--subject-scale"):
        read(tmp_path, BVH, "a.bvh")
    motion = read(tmp_path, BVH, "a.bvh", scale=0.01, forward="z")
    assert motion.height == pytest.approx(1.7)
    assert abs(motion.positions - np.outer(motion.times, (0, -1.2, 0)))[40:-40].max() < 0.005
    assert motion.forwards[50] == pytest.approx((1, 0, 0))
    with pytest.raises(dg.BadInput, match="promises 200 frames"):
        read(tmp_path, BVH[:2000], "a.bvh")


def test_joints_are_where_pybvh_has_them(data):
    path = data / "data" / "trajectories" / "bvh_cmu_02_01_walk" / "02_01.bvh"
    theirs = pytest.importorskip("pybvh").read_bvh_file(path).joint_positions()[200]
    ours = joint_positions(path.read_text())[1][200]
    assert np.linalg.norm(theirs[:, None] - ours, axis=2).min(axis=1).max() < 1e-3

import struct
import tomllib

import numpy as np
import pytest
import trimesh
from gltf_files import area, corners
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import dollygrip as dg
from dollygrip.model.axes import Axes

DOORWAY = [(0, 0), (1, 0), (1, 2), (2, 2), (2, 0), (3, 0), (3, 3), (0, 3)]
"""A wall of 3 by 3 with a door of 1 by 2, as one concave polygon."""


def written(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def collada(surface, nodes='<node name="wall"><instance_geometry url="#g"/></node>', asset="", points=DOORWAY):
    return f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema"><asset>{asset}</asset>
    <library_geometries><geometry id="g"><mesh><source id="s">
    <float_array id="a">{" ".join(f"{x} {y} 0" for x, y in points)}</float_array>
    <technique_common><accessor source="#a" count="{len(points)}" stride="3"/></technique_common></source>
    <vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
    {surface.replace("INPUT", '<input semantic="VERTEX" source="#v" offset="0"/>')}
    </mesh></geometry></library_geometries>
    <library_visual_scenes><visual_scene id="scene">{nodes}</visual_scene></library_visual_scenes></COLLADA>"""


def ply(encoding, polygons):
    head = f"ply\nformat {encoding} 1.0\nelement vertex 8\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(polygons)}\nproperty list uchar int vertex_indices\nend_header\n"
    rows = [("3f", (x, y, 0)) for x, y in DOORWAY] + [(f"B{len(each)}i", (len(each), *each)) for each in polygons]
    if encoding == "ascii":
        return head + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)
    return head.encode() + b"".join(struct.pack((">" if "big" in encoding else "<") + kind, *row) for kind, row in rows)


OBJ_POINTS = "".join(f"v {x} {y} 0\n" for x, y in DOORWAY)
POLYLIST = "<polylist>INPUT<vcount>8</vcount><p>0 1 2 3 4 5 6 7</p></polylist>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.obj", OBJ_POINTS + "f 1 2 3 4 5 6 7 8\n"),
        ("a.OBJ", OBJ_POINTS.replace("\n", " # note\r\n") + "vn 0 0 1\nf\t-8//1 -7//1 -6 -5 \\\n -4 -3 -2 -1"),
        ("a.obj", OBJ_POINTS + "vt 0 0\n  F 1/1/1 2/ 3// 4/0/1 5/1 6/1/ 7 8/0\n"),
        ("a.dae", collada(POLYLIST)),
        ("a.ply", ply("ascii", [range(8)])),
        ("a.ply", ply("binary_little_endian", [(0, 1, 2, 7), (2, 3, 7), (3, 6, 7), (3, 4, 5, 6)])),
        ("a.ply", ply("binary_big_endian", [range(8)])),
    ],
    ids=range(7),
)
def test_a_doorway_in_a_concave_wall_stays_open(tmp_path, name, content):
    assert area(dg.load(written(tmp_path, name, content))) == pytest.approx(7)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.obj", "obj"), ("a.stl", "stl"), ("a.stl", "stl_ascii"), ("a.ply", "ply")]
)
def test_what_trimesh_writes_is_read_whole_and_a_cut_off_copy_is_refused(tmp_path, name, kind):
    ball = trimesh.creation.icosphere(2)
    path = written(tmp_path, name, ball.export(file_type=kind))
    assert corners(dg.load(path)) == pytest.approx(ball.triangles, abs=1e-6)
    whole = path.read_bytes()
    for share in (0.05, 0.3, 0.56):
        with pytest.raises(dg.BadInput, match=rf"{name}: .*cut off"):
            dg.load(written(tmp_path, name, whole[: int(share * len(whole))].rstrip()))


def test_axes_come_from_the_habit_then_the_file_then_the_user(tmp_path):
    obj = written(tmp_path, "a.obj", "v 0 0 0\nv 1 0 0\nv 1 2 3\nf 1 2 3\n")
    assert dg.load(obj).meshes[0].vertices[2] == pytest.approx((1, -3, 2))
    assert dg.load(obj, up="Z", scale=0.1).meshes[0].vertices[2] == pytest.approx((0.1, 0.2, 0.3))
    dae = written(tmp_path, "a.dae", collada(POLYLIST, asset='<unit meter="0.0254"/><up_axis>Z_UP</up_axis>'))
    assert dg.load(dae).meshes[0].vertices.max(axis=0) == pytest.approx((0.0762, 0.0762, 0))


@given(st.tuples(*[st.integers(-5, 5)] * 3).filter(any))
def test_any_up_vector_turns_upright_without_mirroring(up):
    axes = Axes(up, 2.0)
    assert axes.to_world(up) == pytest.approx((0, 0, 2 * np.linalg.norm(up)), abs=1e-9)
    assert np.linalg.det(axes.world_from_file) == pytest.approx(1)
    assert axes.to_file(axes.to_world((1, 2, 3))) == pytest.approx((1, 2, 3))
    assert Axes(axes.up_name).up == pytest.approx(axes.up)


def test_collada_holes_strips_and_instanced_nodes(tmp_path):
    square = [(0, 0), (3, 0), (3, 3), (0, 3), (1, 1), (2, 1), (2, 2), (1, 2)]
    holed = collada("<polygons>INPUT<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph></polygons>", points=square)
    assert area(dg.load(written(tmp_path, "a.dae", holed))) == pytest.approx(8)
    nodes = """<node id="one"><instance_geometry url="#g"/></node>
    <node><translate>10 0 0</translate><rotate>0 0 1 90</rotate><scale>2 2 2</scale>
    <instance_node url="#one"/></node>"""
    scene = dg.load(
        written(tmp_path, "a.dae", collada("<tristrips>INPUT<p>0 1 3 2</p></tristrips>", nodes, points=square))
    )
    assert area(scene) == pytest.approx(9 + 36)
    assert corners(scene)[2:].min(axis=(0, 1)) == pytest.approx((4, 0, 0))


def test_obj_names_colours_and_textures(tmp_path):
    Image.new("RGB", (2, 2), (10, 200, 30)).save(tmp_path / "moss.png")
    written(tmp_path, "a.mtl", "newmtl moss\nmap_Kd C:\\art\\moss.png\nnewmtl pane\nKd 0 0 1\nd 0.3\n")
    faces = "vt 0 0\nvt 1 0.25\no floor\nusemtl moss\nf 1/1 2/2 3/1\no window\nusemtl pane\nf 4 5 6\no sky\nf 6 7 8\n"
    path = written(tmp_path, "a.obj", f"mtllib a.mtl\n{OBJ_POINTS}{faces}")
    floor, window = dg.load(path, ignore=["SK*"]).meshes
    assert (floor.name, floor.see_through, window.name, window.see_through) == ("floor", False, "window", True)
    assert floor.material.texture[0, 0].tolist() == [10, 200, 30]
    assert floor.uvs[1] == pytest.approx((1, 0.75))
    assert window.material.colour == (0, 0, 1)
    assert dg.load(path, see_through="moss").meshes[0].see_through
    with pytest.raises(dg.BadInput, match='did you mean "window"'):
        dg.load(path, ignore=["windw"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", "", "is empty"),
        ("a.obj", "v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3\n", "line 2: a vertex must be finite"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n", "line 4: a face uses point 4 of 3"),
        ("a.obj", "v 0 0 0\n\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 0 1 2\n", "line 6: a face's corners"),
        ("a.stl", bytes(80) + struct.pack("<I12fH", 1, *[np.nan] * 12, 0), "NaN"),
        ("a.stl", bytes(80) + struct.pack("<I", 4_000_000_000), "promises 4,000,000,000"),
        ("a.ply", ply("ascii", []), "has no surface"),
        ("a.ply", ply("binary_big_endian", [range(8)]).replace(b"face 1", b"face 999999999999"), "cut off"),
        ("a.dae", collada(POLYLIST)[:400], "cut off"),
        ("a.dae", collada(POLYLIST).replace("3 3 0", "3 NaN 0"), "NaN"),
        ("a.dae", collada(POLYLIST, '<node id="n"><instance_node url="#n"/></node>'), "cycle"),
        ("a.dae", collada(POLYLIST, '<node><instance_node url="other.dae#n"/></node>'), "not in this file"),
        ("a.glb", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.xyz", "1 2 3", "not read"),
    ],
    ids=range(14),
)
def test_a_bad_level_gets_one_line_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(dg.BadInput, match=rf"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
        dg.load(written(tmp_path, name, content))


def test_every_case_loads_as_trimesh_has_it_with_no_options(data):
    for folder in sorted((data / "cases").iterdir()):
        settings = tomllib.loads((folder / "case.toml").read_text())
        scene = dg.load(folder / settings["level"])
        peer = trimesh.load(folder / settings["level"], force="mesh", process=False, skip_materials=True)
        assert scene.axes == Axes(settings["up"], settings["scale"])
        assert np.sort(corners(scene).mean(axis=1), axis=0) == pytest.approx(
            np.sort(peer.triangles_center, axis=0), abs=1e-4
        )

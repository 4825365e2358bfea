import sys

import numpy as np
import pytest
from gltf_files import TRIANGLE, Gltf, area, corners
from node_tools import run_node
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.formats.survey import survey
from dollygrip.geometry.primitives import box

QUARTER_TURN_ABOUT_Y = [0, 0.5**0.5, 0, 0.5**0.5]
PERSON = box((-0.2, 0, -0.1), (0.2, 1.6, 0.1))


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def load(gltf, tmp_path):
    return lambda **options: dg.load(gltf.save(tmp_path / "a.gltf"), **options)


def test_parents_mirroring_and_the_default_scene(gltf, load):
    child = gltf.node("child", mesh=gltf.mesh(), scale=[-2, 1, 1])
    parent = gltf.node("parent", children=[child], translation=[5, 0, 0], rotation=QUARTER_TURN_ABOUT_Y)
    gltf.json |= {"scene": 1, "scenes": [{"nodes": [gltf.node("other", mesh=0)]}, {"nodes": [parent]}]}
    assert corners(load()) == pytest.approx(np.array([[(5, 0, 0), (5, 0, 2), (5, 2, 0)]]), abs=1e-6)
    assert not load(ignore=["parent"]).meshes


@pytest.mark.parametrize(("mode", "order"), [(5, (0, 1, 3, 2)), (6, (0, 1, 2, 3))])
def test_strips_and_fans(gltf, load, mode, order):
    gltf.node("square", mesh=gltf.mesh([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)], order, mode=mode))
    assert area(load()) == pytest.approx(4)
    assert corners(load()).mean(axis=(0, 1)) == pytest.approx((1, 1, 0))


def test_sparse_quantised_and_instanced(gltf, load):
    changes = {
        "count": 1,
        "indices": {"bufferView": gltf.view(np.array([2], "u1")), "componentType": 5121},
        "values": {"bufferView": gltf.view(np.array([0, -32768, 0], "i2"))},
    }
    positions = gltf.accessor([(0, 0, 0), (32767, 0, 0), (0, 0, 0)], "int16", normalized=True, sparse=changes)
    copies = {"TRANSLATION": gltf.accessor([(0, 0, 0), (0, 0, 7)]), "SCALE": gltf.accessor([(1, 1, 1), (3, 3, 3)])}
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": copies}}
    gltf.node("copies", mesh=gltf.mesh(attributes={"POSITION": positions}), extensions=instancing)
    assert corners(load()).tolist() == [[[0, 0, 0], [1, 0, 0], [0, -1, 0]], [[0, 0, 7], [3, 0, 7], [0, -3, 7]]]


def test_blending_and_transmission_are_see_through_and_a_mask_is_not(gltf, load):
    glass = {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
    for material in ({"alphaMode": "BLEND"}, glass, {"alphaMode": "MASK"}, {}):
        gltf.node("pane", mesh=gltf.mesh(material=gltf.add("materials", **material)))
    assert [mesh.see_through for mesh in load().meshes] == [True, True, False, False]


def test_draco_is_read_or_the_extra_is_named(gltf, load, monkeypatch):
    draco = pytest.importorskip("DracoPy")
    packed = draco.encode(*PERSON)
    identity = draco.decode(packed).attributes[0]["unique_id"]
    compression = {"bufferView": gltf.view(np.frombuffer(packed, "u1")), "attributes": {"POSITION": identity}}
    empty = gltf.add("accessors", componentType=5126, type="VEC3", count=8)
    gltf.node(
        "box", mesh=gltf.mesh(attributes={"POSITION": empty}, extensions={"KHR_draco_mesh_compression": compression})
    )
    assert area(load()) == pytest.approx(2 * (0.64 + 0.32 + 0.08), rel=1e-3)
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(dg.DollygripError, match=r"Draco.*pip install.*compressed"):
        load()


@pytest.mark.parametrize("flags", [["-cc"], ["-cc", "-vpf"]])
def test_what_gltfpack_compresses_is_read(gltf, tmp_path, flags):
    pytest.importorskip("meshopt")
    gltf.add("scenes", nodes=[gltf.node("box", mesh=gltf.mesh(*PERSON))])
    run_node("gltfpack/cli.js", "-i", gltf.save(tmp_path / "a.gltf"), "-o", tmp_path / "b.glb", *flags)
    assert area(dg.load(tmp_path / "b.glb")) == pytest.approx(2 * (0.64 + 0.32 + 0.08), rel=2e-3)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda json: json["nodes"][0].update(children=[0]), "cycle"),
        (lambda json: json["accessors"][0].update(count=4), r"accessors\[0\] runs past"),
        (lambda json: json["accessors"][0].update(count=10**12), "limit"),
        (lambda json: json["bufferViews"][0].update(byteLength=999), r"bufferViews\[0\] runs past"),
        (lambda json: json["nodes"][0].update(mesh=-1), r"meshes\[-1\]"),
        (lambda json: json["accessors"][0].pop("type"), "'type' is missing"),
        (lambda json: json.update(extensionsRequired=["VENDOR_solids"]), "VENDOR_solids"),
        (lambda json: json.update(buffers=[{"byteLength": 36, "uri": "https://example.invalid/a.bin"}]), "address"),
        (lambda json: json.update(buffers=[{"byteLength": 36, "uri": "gone.bin"}]), '"gone.bin", which is missing'),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(gltf, load, damage, cause):
    gltf.node("one", mesh=gltf.mesh())
    damage(gltf.json)
    with pytest.raises(dg.BadInput, match=rf"a\.gltf: .*{cause}"):
        load()


def test_files_outside_the_levels_folder_are_read_only_if_allowed(gltf, tmp_path):
    gltf.node("one", mesh=gltf.mesh())
    (tmp_path / "level").mkdir()
    (tmp_path / "shared.bin").write_bytes(gltf.data)
    for uri in ("../shared.bin", "..%2Fshared.bin", str(tmp_path / "shared.bin")):
        gltf.json["buffers"] = [{"byteLength": 36, "uri": uri}]
        path = gltf.save(tmp_path / "level" / "a.gltf")
        with pytest.raises(dg.BadInput, match="outside its folder"):
            dg.load(path)
        assert corners(dg.load(path, assets=tmp_path))[0] == pytest.approx(np.array(TRIANGLE))


@pytest.mark.parametrize(
    ("interpolation", "keys", "expected"),
    [
        ("LINEAR", [0, 4], lambda t: 2 * t),
        ("STEP", [0, 4], lambda t: 4.0 * (t >= 2)),
        ("CUBICSPLINE", [9, 0, 5, -1, 4, 9], CubicHermiteSpline([0, 2], [0, 4], [5, -1])),
    ],
)
def test_a_subject_stands_on_the_base_of_its_mesh_in_each_interpolation(gltf, load, interpolation, keys, expected):
    body = gltf.node("hero", mesh=gltf.mesh(PERSON[0] + (0, -0.8, 0), PERSON[1]), translation=[0, 1.8, 0])
    gltf.clip("go", gltf.node("cart", children=[body]), "translation", [0, 2], [(x, 0, 0) for x in keys], interpolation)
    scene = load(subjects=["Hero"])
    motion = scene.motions["Hero"]
    assert not scene.meshes
    assert not scene.movers
    assert motion.height == pytest.approx(1.6)
    assert motion.positions[:, 0] == pytest.approx(expected(motion.times), abs=1e-6)
    assert motion.positions[:, 1:] == pytest.approx(np.tile((0, 1), (121, 1)), abs=1e-6)


def test_a_skinned_walker_on_a_moving_parent_loses_its_sway_and_keeps_its_corner(gltf, load):
    hips = gltf.node("hips", children=[gltf.node("sword", mesh=gltf.mesh(np.multiply(TRIANGLE, (3, 1, 1))))])
    skin = {"JOINTS_0": gltf.accessor(np.zeros((8, 4)), "uint8"), "WEIGHTS_0": gltf.accessor([(1, 0, 0, 0)] * 8)}
    gltf.node("hero", mesh=gltf.mesh(*PERSON, skin), skin=gltf.add("skins", joints=[hips]), translation=[99, 0, 0])
    times = np.linspace(0, 8, 241)
    gltf.clip("walk", hips, "translation", times, np.outer(np.sin(2 * np.pi * times), (0.08, 0, 0)))
    gltf.clip("path", gltf.node("rig", children=[hips]), "translation", [0, 4, 8], [(0, 0, 0), (6, 0, 0), (6, 0, -6)])
    scene = load(subjects="hero")
    motion = scene.motions["hero"]
    path = np.column_stack([np.minimum(1.5 * motion.times, 6), np.maximum(1.5 * motion.times - 6, 0), 0 * motion.times])
    assert abs(motion.positions - path)[45:-45].max() < 0.01
    assert not scene.movers
    assert load(subjects="hero", forwards={"hero": "x"}).motions["hero"].forwards[-1] == pytest.approx((1, 0, 0))


def test_a_swinging_door_becomes_a_mover(gltf, load):
    door = gltf.node("door", mesh=gltf.mesh(), translation=[3, 0, 0], scale=[2, 1, 1])
    gltf.clip("open", door, "rotation", [0, 3], [(0, 0, 0, 1), QUARTER_TURN_ABOUT_Y])
    mover = load().movers["door"]
    (position,), (rotation,) = mover.poses.at(np.array([1.0]))
    edge = Rotation.from_quat(rotation).apply(mover.meshes[0].vertices[1]) + position
    assert edge == pytest.approx((3 + 2 * np.cos(np.pi / 6), 1, 0), abs=1e-6)


def test_morph_targets_shape_the_level(gltf, load):
    stretch = [{"POSITION": gltf.accessor([(0, 0, 0), (4, 0, 0), (0, 0, 0)])}]
    gltf.node("wall", mesh=gltf.mesh(targets=stretch), weights=[0.5])
    assert area(load()) == pytest.approx(3)


def test_competing_clips_need_a_choice(gltf, load):
    hero = gltf.node("hero", mesh=gltf.mesh(*PERSON))
    for name, reach in (("Walk", 1), ("Run", 5)):
        gltf.clip(name, hero, "translation", [0, 1], [(0, 0, 0), (reach, 0, 0)])
    with pytest.raises(dg.BadInput, match='--animation: "Walk", "Run"'):
        load(subjects="hero")
    assert load(subjects="hero", animation="Run").motions["hero"].positions[-1] == pytest.approx((5, 0, 0))


def test_the_survey_finds_the_sky_and_the_subject(gltf, tmp_path):
    gltf.node("sky", mesh=gltf.mesh(*box((-90, -5, -90), (90, 60, 90))))
    gltf.node("room", mesh=gltf.mesh(*box((-9, 0, -9), (9, 3, 9))))
    gltf.clip("go", gltf.node("hero", mesh=gltf.mesh(*PERSON)), "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])
    gltf.node("crate", mesh=gltf.mesh(*box((7, 0, 7), (8, 1, 8))))
    found = survey(gltf.save(tmp_path / "a.gltf"))
    assert (found["triangles"], found["bounds"]) == (48, [[-90, -5, -90], [90, 60, 90]])
    assert found["shells"] == ["sky"]
    assert found["subjects"] == [{"name": "hero", "height_m": pytest.approx(1.6), "skinned": False}]


@pytest.mark.parametrize("heading_deg", [0, 30, 45])
def test_a_car_counts_as_being_as_tall_as_it_is_broad_whichever_way_it_faces(tmp_path, heading_deg):
    file, half_turn = Gltf(), np.radians(heading_deg) / 2
    body = file.mesh(*dg.box((-2, 0, -1), (2, 1.2, 1)))
    file.add("scenes", nodes=[file.node("Car", mesh=body, rotation=[0, np.sin(half_turn), 0, np.cos(half_turn)])])
    car = dg.load(file.save(tmp_path / "car.gltf"), subjects=["Car"]).motions["Car"]
    assert (car.height, car.radius) == pytest.approx((8**0.5, 8**0.5 / 2), rel=0.01)

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gltf_files import Gltf, corners
from node_tools import gltf_errors, run_node
from PIL import Image
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.formats.recordings import load_recording
from dollygrip.formats.tracks import save_track
from dollygrip.geometry.primitives import box
from dollygrip.model.axes import Axes

FRAMES, CUT, FPS, SIZE = 30, 17, 24, (1200, 900)
MARK = np.array([0.4, 0.3, 1.1])
LEVELS = {"y up": Axes("y"), "z up": Axes("z"), "centimetres": Axes("y", 0.01)}


@pytest.fixture(scope="module")
def track():
    """A zooming orbit of the origin that goes on through a half turn, with a cut."""
    frames = np.arange(FRAMES)
    pans = 150 + 4 * frames + 100 * (frames >= CUT)
    turns = Rotation.from_euler("ZXZ", np.column_stack([pans, 80 - frames / 3, frames / 5]), degrees=True)
    lens = {"fov_y_deg": 60 - frames, "focus_distance": 3 + frames / 10, "f_stop": 2 + frames / 10}
    return dg.Track(
        frames / FPS,
        turns.apply((0, 0, 6)),
        turns.as_quat() * (-1) ** frames[:, None],
        **lens,
        shots=frames >= CUT,
        aspect=4 / 3,
        cut_reasons={CUT: "a door"},
    )


@pytest.fixture(params=LEVELS)
def scene(request):
    return dg.Scene([], axes=LEVELS[request.param], stated_axes=LEVELS[request.param])


def in_file(scene, point):
    x, y, z = point / scene.axes.scale
    return np.array([x, z, -y] if scene.axes.up_name == "y" else [x, y, z])


def pixels(positions, rotations_xyzw, fovs_deg, point):
    """Where cameras that look along -Z show a point, from the picture's top left corner."""
    seen = Rotation.from_quat(rotations_xyzw).inv().apply(point - positions)
    focals = SIZE[1] / 2 / np.tan(np.radians(fovs_deg) / 2)
    return np.divide(SIZE, 2) + seen[:, :2] * (1, -1) * (focals / -seen[:, 2])[:, None]


def marks(track):
    return pixels(track.positions, track.rotations_xyzw, track.fov_y_deg, MARK)


def saved(folder, name, track, scene=None, **options):
    save_track(folder / name, track, scene, size=SIZE, **options)
    return folder / name


def gltf_channels(path):
    """Each animated property's times and values, read by pygltflib."""
    gltf = pytest.importorskip("pygltflib").GLTF2().load(path)

    def values(index):
        accessor = gltf.accessors[index]
        view = gltf.bufferViews[accessor.bufferView]
        return np.frombuffer(gltf.binary_blob(), "<f4", view.byteLength // 4, view.byteOffset).reshape(
            accessor.count, -1
        )

    clip = gltf.animations[0]
    samplers = {channel.target.path: clip.samplers[channel.sampler] for channel in clip.channels}
    return gltf, {name: (values(each.input)[:, 0], values(each.output)) for name, each in samplers.items()}


@pytest.mark.parametrize(
    "name", ["a.csv", "a.glb", "a.gltf", "a.chan", "a.tum", "a.json", "transforms.json", "a.colmap", "a.npz"]
)
def test_every_format_gives_the_poses_back(tmp_path, track, scene, name):
    back = load_recording(saved(tmp_path, name, track, scene), lens=dg.Lens(aspect=4 / 3)).track
    assert back.times == pytest.approx(track.times, abs=1e-6)
    assert back.positions == pytest.approx(track.positions, abs=1e-5)
    assert (
        Rotation.from_quat(back.rotations_xyzw).inv() * Rotation.from_quat(track.rotations_xyzw)
    ).magnitude().max() < 1e-6
    assert back.aspect == pytest.approx(4 / 3)
    if name != "a.tum":
        assert back.fov_y_deg == pytest.approx(track.fov_y_deg, abs=1e-4)
    if name in ("a.csv", "a.glb", "a.npz"):
        assert back.cuts == [CUT]
        assert back.focus_distance == pytest.approx(track.focus_distance)


def test_the_csv_is_in_the_levels_axes_under_the_promised_header(tmp_path, track):
    scene = dg.Scene([], axes=Axes("y"))
    lines = saved(tmp_path, "a.csv", dg.Track([0], [(1, 2, 3)], [(0, 0, 0, 1)]), scene).read_text().splitlines()
    assert lines[:2] == ["# dollygrip-track 1 up=y scale=1", "t,x,y,z,qx,qy,qz,qw,fov_y_deg,focus_distance,f_stop,shot"]
    assert np.array(lines[2].split(","), float) == pytest.approx(
        [0, 1, 3, -2, -(0.5**0.5), 0, 0, 0.5**0.5, 50, 4, 8, 0]
    )


def test_gltf_keeps_the_picture_the_zoom_and_the_sign_and_smears_no_cut(tmp_path, track, scene):
    gltf, channels = gltf_channels(saved(tmp_path, "a.glb", track, scene))
    keys, positions = channels["translation"]
    rows = np.searchsorted(keys, track.times.astype("f4"))
    assert keys[rows] == pytest.approx(track.times)
    rotations, fovs = channels["rotation"][1], np.degrees(channels["pointer"][1][:, 0])
    assert pixels(positions[rows], rotations[rows], fovs[rows], MARK[[0, 2, 1]] * (1, 1, -1)) == pytest.approx(
        marks(track), abs=0.01
    )
    assert gltf.cameras[0].perspective.aspectRatio == pytest.approx(4 / 3)
    assert gltf.cameras[0].perspective.znear == pytest.approx(track.near)
    assert (np.einsum("ij,ij->i", rotations[1:], rotations[:-1]) > 0).all()
    between = np.interp(np.linspace(*track.times[CUT - 1 : CUT + 1], 20_000).astype("f4"), keys, positions[:, 0])
    assert abs(between[:, None] - track.positions[CUT - 1 : CUT + 1, 0]).min(axis=1).max() < 1e-4


def test_a_camera_lines_up_with_a_level_that_states_its_axes_wrongly(tmp_path, track):
    gltf = Gltf()
    gltf.node("mark", mesh=gltf.mesh([MARK * 100, (0, 0, 0), (1, 0, 0)]))
    scene = dg.load(gltf.save(tmp_path / "level.gltf"), up="z", scale=0.01)
    path = saved(tmp_path, "a.glb", track, scene)
    alone = load_recording(path).track
    as_opened = dg.load(tmp_path / "level.gltf").meshes[0].vertices[0]
    assert pixels(alone.positions, alone.rotations_xyzw, alone.fov_y_deg, as_opened) == pytest.approx(
        marks(track), abs=0.01
    )
    assert load_recording(path, scene).track.positions == pytest.approx(track.positions, abs=1e-5)


def test_every_kind_of_gltf_that_we_write_is_valid(tmp_path, track):
    gltf = Gltf()
    Image.new("RGB", (4, 4), "red").save(tmp_path / "red.png")
    texture = {"baseColorTexture": {"index": gltf.add("textures", source=gltf.add("images", uri="red.png"))}}
    uvs = {"TEXCOORD_0": gltf.accessor([(0, 0), (1, 0), (0, 1)])}
    gltf.node("wall", mesh=gltf.mesh(attributes=uvs, material=gltf.add("materials", pbrMetallicRoughness=texture)))
    gltf.clip("open", gltf.node("door", mesh=0), "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])
    level = dg.load(gltf.save(tmp_path / "level.gltf"))
    (tmp_path / "out").mkdir()
    wall_clock = dg.Track(1.3e9 + track.times, track.positions, track.rotations_xyzw, shots=track.shots)
    paths = [
        saved(tmp_path, "alone.gltf", track),
        saved(tmp_path, "clock.glb", wall_clock),
        saved(tmp_path, "still.glb", dg.Track([0], [(1, 2, 3)], [(0, 0, 0, 1)])),
        saved(tmp_path, "built.glb", track, dg.Scene(level.meshes, level.movers), with_level=True),
        saved(tmp_path, "out/copy.glb", track, level, with_level=True),
    ]
    for copy in map(dg.load, paths[-2:]):
        assert corners(copy) == pytest.approx(corners(level))
        assert copy.meshes[0].material.texture[0, 0].tolist() == [255, 0, 0]
        assert np.ptp(copy.movers["door"].poses.positions, axis=0) == pytest.approx((1, 0, 0), abs=1e-6)
    assert load_recording(paths[-1]).track.positions == pytest.approx(track.positions, abs=1e-5)
    assert load_recording(paths[1]).track.times == pytest.approx(wall_clock.times, abs=1e-5, rel=0)
    assert gltf_errors(*paths) == []


def test_a_compressed_level_survives_being_copied(tmp_path, track):
    pytest.importorskip("meshopt")
    gltf = Gltf()
    gltf.add("scenes", nodes=[gltf.node("box", mesh=gltf.mesh(*box((0, 0, 0), (1, 2, 3))))])
    run_node("gltfpack/cli.js", "-i", gltf.save(tmp_path / "a.gltf"), "-o", tmp_path / "b.gltf", "-cc")
    level = dg.load(tmp_path / "b.gltf")
    copy = saved(tmp_path, "c.glb", track, level, with_level=True)
    assert corners(dg.load(copy)) == pytest.approx(corners(level))
    assert gltf_errors(copy) == []


@pytest.mark.parametrize("name", ["a.usda", "a.usdc", "a.usdz"])
def test_usd_reads_back_the_picture_focus_and_cut(tmp_path, track, scene, name):
    pytest.importorskip("pxr")
    from pxr import Usd, UsdGeom

    stage = Usd.Stage.Open(str(saved(tmp_path, name, track, scene)))
    camera = UsdGeom.Camera(stage.GetDefaultPrim())
    assert (UsdGeom.GetStageUpAxis(stage).lower(), UsdGeom.GetStageMetersPerUnit(stage)) == (
        scene.axes.up_name,
        scene.axes.scale,
    )
    assert (stage.GetTimeCodesPerSecond(), stage.GetEndTimeCode()) == (FPS, FRAMES - 1)
    for frame, mark in enumerate(marks(track)):
        lens = camera.GetCamera(frame)
        x, y, _ = (lens.frustum.ComputeViewMatrix() * lens.frustum.ComputeProjectionMatrix()).Transform(
            tuple(in_file(scene, MARK))
        )
        assert np.array([1 + x, 1 - y]) * SIZE / 2 == pytest.approx(mark, abs=0.01)
        assert lens.focusDistance * scene.axes.scale == pytest.approx(track.focus_distance[frame])
        assert lens.fStop == pytest.approx(track.f_stop[frame])
    held, before = (np.array(camera.GetCamera(code).transform) for code in (CUT - 0.3, CUT - 1))
    assert held == pytest.approx(before)


def test_a_35_mm_lens_on_a_metre_stage_is_0_35(tmp_path):
    usd = pytest.importorskip("pxr.Usd")
    still = dg.Track([0], [(0, 0, 0)], [(0, 0, 0, 1)], fov_y_deg=dg.Lens.from_mm(35).fov_y_deg)
    stage = usd.Stage.Open(str(saved(tmp_path, "a.usda", still)))
    assert stage.GetDefaultPrim().GetAttribute("focalLength").Get() == pytest.approx(0.35)


def test_pycolmap_projects_alike_and_its_binary_model_is_read(tmp_path, track, scene):
    model = pytest.importorskip("pycolmap").Reconstruction(saved(tmp_path, "a.colmap", track, scene))
    images = sorted(model.images.values(), key=lambda image: image.name)
    assert np.array([image.project_point(in_file(scene, MARK)) for image in images]) == pytest.approx(
        marks(track), abs=1e-6
    )
    (tmp_path / "sparse" / "0").mkdir(parents=True)
    model.write_binary(tmp_path / "sparse" / "0")
    assert marks(load_recording(tmp_path, scene).track) == pytest.approx(marks(track), abs=1e-6)
    assert np.dot(load_recording(tmp_path).axes.up, in_file(scene, np.array([0, 0, scene.axes.scale]))) > 0.99


def test_evo_reads_the_same_poses(tmp_path, track, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # evo writes its settings there.
    read = pytest.importorskip("evo.tools.file_interface").read_tum_trajectory_file(saved(tmp_path, "a.tum", track))
    assert read.timestamps == pytest.approx(track.times)
    assert np.array(read.poses_se3) @ (0, 0, 6, 1) == pytest.approx(np.tile((0, 0, 0, 1), (FRAMES, 1)), abs=1e-7)


def test_opencv_matrices_project_alike(tmp_path, track, scene):
    with np.load(saved(tmp_path, "a.npz", track, scene)) as arrays:
        seen = arrays["intrinsics"] @ arrays["extrinsics"][:, :3] @ np.append(in_file(scene, MARK), 1)
    assert seen[:, :2] / seen[:, 2:] + 0.5 == pytest.approx(marks(track))


def test_chan_has_nukes_rotation_order_even_straight_down(tmp_path, track):
    rows = np.loadtxt(saved(tmp_path, "a.chan", track))
    turns = Rotation.from_euler("zxy", rows[:, [6, 4, 5]], degrees=True)
    assert pixels(rows[:, 1:4], turns.as_quat(), rows[:, 7], MARK[[0, 2, 1]] * (1, 1, -1)) == pytest.approx(
        marks(track)
    )
    down = dg.Track([0], [(0, 0, 5)], Rotation.from_euler("z", [[40]], degrees=True).as_quat())
    assert np.loadtxt(saved(tmp_path, "b.chan", down))[4:7] == pytest.approx((-90, 40, 0))


def test_nerfstudio_files_project_alike(tmp_path, track):
    path = json.loads(saved(tmp_path, "a.json", track).read_text())
    frames = json.loads(saved(tmp_path, "transforms.json", track).read_text())["frames"]
    matrices = np.reshape([each["camera_to_world"] for each in path["camera_path"]], (-1, 4, 4))
    fovs = [each["fov"] for each in path["camera_path"]]
    assert pixels(matrices[:, :3, 3], Rotation.from_matrix(matrices[:, :3, :3]).as_quat(), fovs, MARK) == pytest.approx(
        marks(track)
    )
    assert [each["transform_matrix"] for each in frames] == pytest.approx(matrices)
    assert frames[0]["fl_y"] == pytest.approx(450 * 3**0.5)
    assert path["seconds"] == pytest.approx(FRAMES / FPS)


def test_the_cut_list_has_a_clip_for_each_shot(tmp_path, track):
    timeline = pytest.importorskip("opentimelineio").adapters.read_from_file(str(saved(tmp_path, "a.otio", track)))
    spans = [clip.range_in_parent() for clip in timeline.find_clips()]
    assert [(span.start_time.value, span.duration.value, span.duration.rate) for span in spans] == [
        (0, CUT, FPS),
        (CUT, FRAMES - CUT, FPS),
    ]
    assert timeline.find_clips()[1].metadata["dollygrip"]["cut_reason"] == "a door"


def test_a_missing_extra_is_named_and_nothing_is_written(tmp_path, track, monkeypatch):
    monkeypatch.setitem(sys.modules, "pxr.Usd", None)
    with pytest.raises(dg.DollygripError, match=r"pip install.*\[usd\]"):
        saved(tmp_path, "a.usda", track)
    assert not list(tmp_path.iterdir())


def test_blender_shows_a_mark_where_we_put_it(tmp_path, track):
    python = os.environ.get("DOLLYGRIP_BPY") or pytest.skip("DOLLYGRIP_BPY names no Python with bpy")
    pytest.importorskip("pxr")
    x, y, z = MARK
    obj = "v {} {} {}\nv 0 0 0\nv 1 0 0\nf 1 2 3\n"
    usd = (
        '#usda 1.0\n(\nupAxis = "Y"\nmetersPerUnit = 0.01\n)\ndef Mesh "mark" {{\nint[] faceVertexCounts = [3]\n'
        "int[] faceVertexIndices = [0, 1, 2]\npoint3f[] points = [({}, {}, {}), (0, 0, 0), (1, 0, 0)]\n}}\n"
    )
    stl = "solid\nfacet normal 0 0 1\nouter loop\nvertex {} {} {}\nvertex 0 0 0\nvertex 1 0 0\n"
    stl += "endloop\nendfacet\nendsolid\n"
    levels = {
        "y.obj": (obj.format(x, z, -y), None),
        "z.stl": (stl.format(x, y, z), None),
        "cm.obj": (obj.format(100 * x, 100 * z, -100 * y), 0.01),
        "cm.usda": (usd.format(100 * x, 100 * z, -100 * y), None),
    }
    pairs = []
    for name, (text, scale) in levels.items():
        (tmp_path / name).write_text(text)
        scene = dg.load(tmp_path / name, scale=scale)
        pairs += [[str(tmp_path / name), str(saved(tmp_path, name + kind, track, scene))] for kind in (".glb", ".usda")]
    request = {"pairs": pairs, "size": SIZE, "fps": FPS, "frames": [*range(FRAMES), CUT - 0.5]}
    (tmp_path / "request.json").write_text(json.dumps(request))
    script = Path(__file__).with_name("blender_marks.py")
    subprocess.run([python, script, tmp_path / "request.json", tmp_path / "seen.json"], check=True, capture_output=True)
    misses = abs(json.loads((tmp_path / "seen.json").read_text()) - marks(track)[[*range(FRAMES), CUT - 1]])
    assert misses.max() < 0.5

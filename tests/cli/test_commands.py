import functools
import json
import os
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import naive
import numpy as np
import pytest
from gltf_files import Gltf
from PIL import Image

import dollygrip as dg
from dollygrip.geometry.primitives import box
from dollygrip.jobs import bakes
from dollygrip.roadmap.roadmap import Roadmap

pytestmark = pytest.mark.usefixtures("write_level")

PLAN = "plan level.obj --from -4,1.5,2 --to 4,1.5,-3"
CASES = ("arena", "cellar", "courtyards", "dungeon", "garage", "office", "rooms", "town")


def table(name):
    return np.loadtxt(name, delimiter=",", skiprows=2)


def test_plan_goes_between_the_points_as_typed_and_clear_of_the_walls(run):
    result = run(f"{PLAN} --focus 5,1,0 --lens 35 --size 320x240 -o a.csv -o a.glb --overview a.png")
    assert (result.code, "up y, scale 1" in result.out) == (0, True)
    rows, scene = table("a.csv"), dg.load("level.obj")
    assert rows[[0, -1], 1:4] == pytest.approx(np.array([(-4, 1.5, 2), (4, 1.5, -3)]))
    assert rows[0, 8] == pytest.approx(2 * np.degrees(np.arctan(13.5 / 35)))
    assert naive.clearance(scene.world, scene.axes.to_world(rows[:, 1:4])).min() >= 0.2
    assert Image.open("a.png").width > 100


def test_a_level_in_centimetres_is_refused_until_its_scale_is_given(run, write_level):
    write_level(units_per_metre=100)
    refusal = run("film level.obj --subject walk.csv -o a.csv")
    assert (refusal.code, "--scale" in refusal.last) == (1, True)
    assert run("film level.obj --subject walk.csv --scale 0.01 --fps 24 -o a.csv").code == 0
    assert Path("a.csv").read_text().startswith("# dollygrip-track 1 up=y scale=0.01")
    assert len(table("a.csv")) == 73
    assert 120 < np.linalg.norm(table("a.csv")[0, 1:4] - (-200, 100, 0)) < 600


def test_a_node_is_filmed_into_a_copy_of_its_scene(run, tmp_path):
    gltf = Gltf()
    gltf.node("ground", mesh=gltf.mesh(*box((-9, -1, -9), (9, 0, 9))))
    hero = gltf.node("Hero", mesh=gltf.mesh(*box((-0.2, 0, -0.2), (0.2, 1.7, 0.2))))
    gltf.clip("walk", hero, "translation", [0, 2], [(0, 0, 0), (3, 0, 0)])
    gltf.save(tmp_path / "scene.gltf")
    assert 'could be a subject: "Hero" (1.7 m tall)' in run("info scene.gltf").out
    assert run("film scene.gltf --subject Hero --with-level -o shot.glb").code == 0
    assert json.loads(run("info shot.glb --json").out)["triangles"] == 24
    assert run("convert shot.glb -o shot.csv").code == 0
    assert table("shot.csv")[-1, 1] - table("shot.csv")[0, 1] > 1


def test_a_bake_is_reused_until_the_level_changes_or_it_is_damaged(run, write_level, tmp_path):
    assert "roadmap baked" in run("bake level.obj -o kept.roadmap").out
    assert "roadmap reused" in run(PLAN).out
    assert "roadmap baked" in run(f"{PLAN} --camera-radius 0.25").out
    assert Roadmap.load("kept.roadmap", dg.load("level.obj").world).camera_radius == 0.2
    for path in (tmp_path / "cache" / "bakes").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert "roadmap baked" in run(PLAN).out
    write_level(door_y=2)
    assert "roadmap baked" in run(PLAN).out


def test_old_bakes_make_way(run, tmp_path, monkeypatch):
    monkeypatch.setattr(bakes, "MOST_KEPT_BYTES", 1)
    for radius in (0.3, 0.4):
        run("bake level.obj --camera-radius", radius)
    assert len(list((tmp_path / "cache" / "bakes").iterdir())) == 1
    assert "reused" in run("bake level.obj --camera-radius 0.4").out


def test_a_point_in_a_wall_gets_a_free_one_that_works_as_typed(run):
    refusal = run("plan level.obj --from 0.05,1.5,-3 --to 4,1.5,-3 -o a.csv")
    free = re.search(r"nearest free point is (\S+)", refusal.last)[1]
    assert refusal.code == 1
    assert np.linalg.norm(np.array(free.split(","), float) - (0.05, 1.5, -3)) < 0.6
    assert run(f"plan level.obj --from {free} --to 4,1.5,-3 -o a.csv").code == 0


def test_a_sealed_off_goal_is_named(run, write_level):
    write_level(door_width=0.1)
    refusal = run(f"{PLAN} -o a.csv")
    assert (refusal.code, "sealed" in refusal.last, Path("a.csv").exists()) == (1, True, False)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("info gone.obj", "gone.obj: cannot be read: No such file"),
        ("plan level.obj --from 1,2 --to 1,1,1", "--from must be three"),
        ("plan level.obj --from nan,1,1 --to 1,1,1", "--from must be three finite"),
        (f"{PLAN} -o a.fbx", "a.fbx: its extension"),
        (f"{PLAN} -o nowhere/a.csv", "no folder nowhere"),
        (f"{PLAN} -o a.csv -o ./a.csv", "twice"),
        (f"{PLAN} --fov 40 --lens 35", "give one"),
        (f"{PLAN} --size big", "--size must be"),
        (f"{PLAN} --up w", "up must be"),
        (f"{PLAN} --scale 0", "scale must be above 0"),
        (f"{PLAN} --ignore sky", 'no object or material is called "sky"'),
        ("film level.obj", "--subject"),
        ("film level.obj --subject walk.csv -o walk.csv", "is an input"),
        ("film level.obj --subject wlak.csv", "wlak.csv: cannot be read"),
        ("film level.obj --subject Hero", 'no node "Hero"'),
        ("film level.obj --subject walk.csv --pin soon", "--pin must be"),
        ("film level.obj --subject walk.csv --style folow", 'did you mean "follow"'),
        ("demo --size 9000x9000", "8192"),
    ],
)
def test_bad_input_gets_one_line_before_any_work_and_nothing_is_touched(run, tmp_path, words, cause):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run(words)
    assert (result.code, len(result.err.splitlines())) == (1, 1)
    assert cause in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_wrong_up_axis_is_noticed(run):
    as_written = dg.load("level.obj", up="z").world
    corners = as_written.vertices[as_written.faces].reshape(-1, 3)
    Path("y.stl").write_text("solid\n" + "".join(f"vertex {x} {y} {z}\n" for x, y, z in corners) + "endsolid\n")
    assert "give --up y" in run("info y.stl").err
    assert not run("info level.obj").err


def test_a_subject_too_tall_for_the_rooms_is_noticed(run):
    assert "headroom" in run("film level.obj --subject walk.csv --subject-height 5 --camera-radius 0.2").err


def test_names_from_a_file_do_not_act_on_the_terminal(run):
    Path("a.obj").write_text("o \x1b[2J[bold]x\nv 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3\n")
    assert r"\x1b[2J[bold]x" in run("info a.obj").out


def test_ctrl_c_leaves_the_old_file_and_no_draft(run, tmp_path, monkeypatch):
    def interrupted(path, *_, **__):
        Path(path).write_text("half")
        raise KeyboardInterrupt

    Path("a.csv").write_text("old")
    monkeypatch.setattr(np, "savetxt", interrupted)
    assert run(f"{PLAN} -o a.csv").code == 130
    assert Path("a.csv").read_text() == "old"
    assert not list(tmp_path.glob(".*"))


def test_progress_can_be_read_by_another_program(run, monkeypatch):
    monkeypatch.setenv("DOLLYGRIP_PROGRESS", "1")
    assert "progress: 100 Baking" in run("bake level.obj").err


def test_help_imports_nothing_slow():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dollygrip", "--help"], capture_output=True, text=True
    )
    assert "plan" in result.stdout
    assert not re.search(r"\| +(numpy|numba|rich|pydantic)\n", result.stderr)


@pytest.mark.parametrize("name", CASES)
def test_a_move_and_a_live_take_on_every_case(run, data, name):
    av = pytest.importorskip("av")
    folder = data / "cases" / name
    level = folder / tomllib.loads((folder / "case.toml").read_text())["level"]
    start, end, focus = (
        ",".join(each) for each in np.loadtxt(folder / "transitions.csv", str, delimiter=",")[1, :9].reshape(3, 3)
    )
    assert run(f"plan --from {start} --to {end} --focus {focus} -o move.glb -o move.mp4 --size 64x36", level).code == 0
    Path("walk.csv").write_text("".join((folder / "walk-1.csv").read_text().splitlines(keepends=True)[:302]))
    result = run("film --subject walk.csv --live -o camera.csv -o camera.glb -o preview.mp4 --size 64x36", level)
    assert (result.code, "floor" in result.err, "headroom" in result.err) == (0, False, False)
    scene = dg.load(level)
    assert scene.world.clearance(scene.axes.to_world(table("camera.csv")[:, 1:4])).min() >= 0.199
    with av.open("preview.mp4") as clip:
        assert clip.streams.video[0].frames == 151


def test_a_first_run_says_that_it_is_compiling_and_ctrl_c_stops_it_cleanly(tmp_path):
    command = [sys.executable, "-m", "dollygrip", *f"{PLAN} -o a.csv -o a.webp".split()]
    environment = os.environ | {"DOLLYGRIP_CACHE": str(tmp_path / "empty")}
    restore = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, cwd=tmp_path, preexec_fn=restore
    ) as process:
        assert process.stderr.readline().startswith("Compiling kernels")
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait()) == ("", 130)
    assert not list(tmp_path.glob("a.*"))


def test_the_second_process_gets_through_every_stage():
    """Its output is thrown away, so nothing else would show that it has stopped working."""
    command = [sys.executable, "-m", "dollygrip.cli.head_start", "pictures", "report", "planning"]
    result = subprocess.run(command, capture_output=True, text=True, cwd=Path(dg.__file__).parents[1])
    assert (result.returncode, result.stderr) == (0, "")

"""The add-on, in real Blender. DOLLYGRIP_BPY names a Python that can import bpy."""

import json
import os
import subprocess
import sys
from pathlib import Path

import levels
import numpy as np
import pinhole
import pytest
import trimesh

import dollygrip as dg
from dollygrip.cli.main import main

SIZE, FIRST, FRAMES, FPS = np.array((1280, 536)), 101, 150, 24 / 1.001
UNITS = {"y.obj": 1, "z.stl": 1, "cm.obj": 100}
BOXES = levels.two_rooms()
ROOMS = trimesh.util.concatenate([trimesh.creation.box(bounds=corners) for corners in BOXES])

ZOOMING = """
from dollygrip.cli.main import main
try:
    main()
finally:  # The editor holds one lens through a shot, so a zoom is laid over its track.
    stamp, names, *rows = open("camera.csv").read().splitlines()
    rows = [row.split(",") for row in rows]
    rows = [",".join([*row[:8], str(float(row[8]) * (1.2 - n / 300)), *row[9:]]) for n, row in enumerate(rows)]
    for path in ("camera.csv", folder / "kept.csv"):
        pathlib.Path(path).write_text("\\n".join([stamp, names, *rows, ""]))
"""
ENDLESS = """
try:
    print("progress: 40 Baking", file=sys.stderr, flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    (folder / "interrupted").touch()
"""
FAILING = "sys.exit('dollygrip: scene.sampled: has no triangles')"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("addon")


@pytest.fixture(scope="module")
def seen(folder):
    python = os.environ.get("DOLLYGRIP_BPY") or pytest.skip("DOLLYGRIP_BPY names no Python with bpy")
    if os.name == "nt":
        pytest.skip("stands scripts in for the command")
    with pytest.raises(SystemExit, match="0"):
        main(["blender-addon", "-o", str(folder / "addon.zip")])
    for name, unit in UNITS.items():
        points = ROOMS.vertices if name == "z.stl" else ROOMS.vertices[:, [0, 2, 1]] * (1, 1, -1)
        trimesh.Trimesh(points * unit, ROOMS.faces).export(folder / name)
    for name, text in {"zooming": ZOOMING, "endless": ENDLESS, "failing": FAILING}.items():
        head = f"#!{sys.executable}\nimport pathlib, sys, time\nfolder = pathlib.Path(__file__).parent\n"
        (folder / name).write_text(head + text)
        (folder / name).chmod(0o755)
    own_settings = os.environ | {"BLENDER_USER_RESOURCES": str(folder / "settings")}
    subprocess.run([python, Path(__file__).with_name("blender_session.py"), folder], check=True, env=own_settings)
    return json.loads((folder / "seen.json").read_text())


def on_screen(pixels):
    return ((np.array(pixels) >= 0) & (np.array(pixels) <= SIZE)).all(axis=-1)


@pytest.mark.parametrize("level", UNITS)
def test_blender_shows_the_levels_corners_where_we_put_them_on_every_frame(seen, folder, level):
    track, found = dg.load_recording(folder / f"{level}.csv").track, seen[level]
    assert track.cuts and len(set(track.fov_y_deg)) == FRAMES
    assert track.times == pytest.approx((FIRST + np.arange(FRAMES)) / FPS)
    theirs = np.array(found["corners"]) / UNITS[level]
    marks = ROOMS.vertices[np.linalg.norm(theirs[:, None] - ROOMS.vertices, axis=2).argmin(axis=1)]
    eyes, turns, fovs = track.positions[:, None], track.rotations_xyzw[:, None], track.fov_y_deg[:, None]
    ours = (pinhole.screen(eyes, turns, marks, fovs, SIZE[0] / SIZE[1]) + 1) / 2 * SIZE
    ahead = (pinhole.screen(eyes, turns, marks, 110, 1) ** 2).sum(axis=2) < 1
    assert ahead.any(axis=1).all() and on_screen(ours).any()
    worst = np.linalg.norm(ours - found["pixels"], axis=2)[ahead | on_screen(ours)].max()
    print(f"{level}: within {worst:.2g} pixels")
    assert worst < 0.5
    assert np.array(found["focus"]) / UNITS[level] == pytest.approx(track.focus_distance, rel=1e-5)


def test_each_cut_is_a_marker_and_stays_a_cut_between_frames(seen, folder):
    track, found = dg.load_recording(folder / "y.obj.csv").track, seen["y.obj"]
    assert [frame - FIRST for frame, _, camera in found["after"]["markers"] if camera] == [0, *track.cuts]
    assert [120, "mine (was old)", None] in found["after"]["markers"]
    assert found["before a cut"] == pytest.approx(track.positions[track.cuts[-1] - 1], abs=1e-5)


def test_only_cameras_are_added_and_one_undo_takes_them_away(seen):
    before, after, undone = (seen["y.obj"][moment] for moment in ("before", "after", "undone"))
    assert [each for each in after["objects"] if not each[0].startswith("Take shot")] == before["objects"]
    assert after["frame"] == before["frame"]
    assert (undone["objects"], undone["markers"]) == (before["objects"], before["markers"])


@pytest.mark.parametrize("aimed", [False, True])
def test_a_transition_leaves_one_cameras_picture_for_the_others_by_the_door(seen, aimed):
    found = seen["transitions"][aimed]
    assert found["camera"] == ["A", *["Transition"] * 97, "B"]
    for name, frame in (("A", 1), ("B", -2)):
        assert abs(np.subtract(found["pixels"][frame], found[name]))[on_screen(found[name])].max() < 0.5
    assert on_screen(found["ann halfway"]) == aimed
    eyes = np.array(found["eye"])
    gaps = [np.linalg.norm(eyes - eyes.clip(*corners), axis=1).min() for corners in BOXES]
    assert min(gaps) > 0.199
    assert np.linalg.norm(np.diff(eyes, 2, axis=0), axis=1).max() * FPS**2 < 15


def test_cancelling_stops_the_command_and_leaves_the_scene_as_it_was(seen, folder):
    assert [each["after"] for each in seen["cancelled"]] == [each["before"] for each in seen["cancelled"]]
    assert seen["cancelled"][1]["status"] == ["Baking", 0.4]
    assert (folder / "interrupted").exists()


def test_refusals_say_what_to_do(seen):
    missing, unselected, failed = seen["refusals"]
    assert "nowhere" in missing and "pip install ." in missing
    assert "Select what to film" in unselected
    assert failed.strip() == "Error: The scene has no triangles"

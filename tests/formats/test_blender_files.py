""".blend and FBX levels. DOLLYGRIP_BPY names a Python that can import bpy."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import dollygrip as dg
from dollygrip.cli.main import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    python = os.environ.get("DOLLYGRIP_BPY") or pytest.skip("DOLLYGRIP_BPY names no Python with bpy")
    folder = tmp_path_factory.mktemp("blender")
    subprocess.run([python, Path(__file__).with_name("blender_files.py"), folder], check=True, timeout=120)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOLLYGRIP_BLENDER", python)
        yield folder


@pytest.fixture(scope="module")
def scene(folder):
    return dg.load(folder / "scene.blend", subjects=["hero", "capture"])


def bounds(scene, name):
    points = np.concatenate([mesh.vertices for mesh in scene.meshes if name in mesh.names])
    return np.array([points.min(axis=0), points.max(axis=0)])


def test_the_level_is_what_would_be_rendered(scene):
    hidden_in_the_viewport = {"eye shut", "screen off", "in a hidden collection"}
    others = {"floor", "fence", "post", "oak/trunk", "pipe/pipe", "glass", "red", "late"}
    assert sorted(mesh.name for mesh in scene.meshes) == sorted(hidden_in_the_viewport | others)
    assert bounds(scene, "fence").tolist() == [[0, 9, 0], [3, 10, 1]]
    assert bounds(scene, "post").tolist() == [[0, 0, 0], [1, 1, 1]]
    assert bounds(scene, "oak").tolist() == [[-7, 3, 0], [-6, 4, 1]]
    assert [mesh.name for mesh in scene.meshes if mesh.see_through] == ["glass"]
    assert [mesh.material.colour for mesh in scene.meshes if mesh.name == "red"] == [(1, 0, 0)]
    assert any('"late" is rendered for part of the take' in note for note in scene.notes)


def test_strips_bones_and_constraints_move_things_on_the_scenes_frames(scene):
    share = np.linspace(0, 1, 51)[:, None]
    hero, capture = scene.motions["hero"], scene.motions["capture"]
    assert hero.times == pytest.approx(np.arange(10, 61) / 25)
    assert hero.positions == pytest.approx((0, -3, 0) + share * (5, 0, 0), abs=1e-3)
    assert capture.positions == pytest.approx(share * (0, 2, 0), abs=1e-3)
    assert (hero.height, capture.height) == pytest.approx((1.8, 1.8))
    assert list(scene.movers) == ["door", "shaft/cab"]
    assert scene.movers["shaft/cab"].poses.positions == pytest.approx((8.5, 0.5, 0.5) + share * (0, 0, 2), abs=1e-3)
    assert scene.movers["door"].poses.positions == pytest.approx((0.5, 5.5, 0.5) + share * (0, 0, 2), abs=1e-3)


def test_the_command_films_at_the_scenes_own_rate_range_and_picture(folder):
    with pytest.raises(SystemExit, match="0"):
        main(["film", str(folder / "scene.blend"), "--subject", "hero", "-o", str(folder / "camera.npz")])
    with np.load(folder / "camera.npz") as camera:
        assert camera["times"] == pytest.approx(np.arange(10, 61) / 25)
        assert camera["size"].tolist() == [1000, 500]


def test_a_files_scripts_and_drivers_are_not_run(folder, scene):
    assert not (folder / "ran").exists()
    assert any("were not run" in note for note in scene.notes)


def test_a_linked_file_outside_the_levels_folder_must_be_allowed(folder):
    with pytest.raises(dg.BadInput, match=r"library\.blend.*--assets"):
        dg.load(folder / "shots" / "linking.blend")
    in_centimetres = dg.load(folder / "shots" / "linking.blend", assets=folder)
    assert bounds(in_centimetres, "crate") == pytest.approx(np.array([(5, 0, 0), (5.01, 0.01, 0.01)]))
    assert in_centimetres.files[1].name == "library.blend"


def test_an_fbx_character_walks_as_it_was_keyed(folder):
    hero = dg.load(folder / "one take.FBX", subjects="hero skin").motions["hero skin"]
    assert hero.times == pytest.approx(np.arange(49) / 24)
    assert hero.positions == pytest.approx(hero.times[:, None] * (2, 0, 0), abs=1e-3)


def test_rival_fbx_takes_must_be_chosen_among(folder):
    with pytest.raises(dg.BadInput, match=r'--animation: "hero\|east", "hero\|north"'):
        dg.load(folder / "two takes.fbx", subjects="hero")
    hero = dg.load(folder / "two takes.fbx", subjects="hero", animation="hero|north").motions["hero"]
    assert hero.positions == pytest.approx(hero.times[:, None] * (0, 3, 0), abs=1e-3)
    assert hero.times[-1] == pytest.approx(1)


@pytest.mark.parametrize("name", ["scene.blend", "one take.FBX"])
def test_a_file_that_is_cut_off_gets_one_line(folder, tmp_path, name):
    (tmp_path / name).write_bytes((folder / name).read_bytes()[:3000])
    with pytest.raises(dg.BadInput, match=f"{name}: Blender .* cannot read it: .+") as refusal:
        dg.load(tmp_path / name)
    assert "\n" not in str(refusal.value)


def test_without_blender_the_message_says_how_to_name_it(tmp_path, monkeypatch):
    monkeypatch.setenv("DOLLYGRIP_BLENDER", str(tmp_path / "blender"))
    (tmp_path / "a.fbx").write_bytes(b"Kaydara")
    with pytest.raises(dg.BadInput, match=r"a\.fbx: is read through Blender, but DOLLYGRIP_BLENDER"):
        dg.load(tmp_path / "a.fbx")

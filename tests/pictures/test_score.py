import json
from dataclasses import replace

import naive
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from levels import GROUND, scene_of, two_rooms, world_of
from PIL import Image
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.cli.main import main
from dollygrip.formats.tracks import save_track
from dollygrip.geometry.primitives import box
from dollygrip.geometry.scene import Mover

OPEN, ROOMS = world_of(GROUND), world_of(*two_rooms())
HERO = {"hero": dg.Motion([0], [(0, 0, 0)], forwards=[(0, 1, 0)])}
PAIR = {"a": dg.Motion([0], [(-1, 0, 0)]), "b": dg.Motion([0], [(1, 0, 0)])}


def aimed(times, eyes, target=(0, 0, 1.3), **options):
    x, y, z = np.subtract(target, eyes).T
    angles = np.column_stack([np.arctan2(y, x) - np.pi / 2, np.pi / 2 + np.arctan2(z, np.hypot(x, y))])
    return dg.Track(times, eyes, Rotation.from_euler("ZX", angles).as_quat(), **options)


def edit(*eyes, seconds=3, **options):
    shots = np.arange(10 * seconds * len(eyes)) // (10 * seconds)
    return aimed(np.arange(len(shots)) / 10, np.array(eyes)[shots], shots=shots, **options)


def kinds(*arguments, **options):
    return [fault.kind for fault in dg.score(*arguments, **options).faults]


@pytest.mark.parametrize("uneven", [0, 0.3])
def test_an_orbit_has_the_rates_of_a_circle(uneven):
    times = (np.arange(240) + uneven * np.random.default_rng(0).uniform(-1, 1, 240)) / 60
    result = dg.score(OPEN, aimed(times, np.c_[4 * np.cos(times / 2), 4 * np.sin(times / 2), 1.3 + 0 * times]), HERO)
    assert result.passed
    speed, acceleration, jerk, turn_rate, _ = (values[2:-2] for values in result.movement)
    for values, expected in ((speed, 2), (acceleration, 1), (jerk, 0.5), (turn_rate, np.degrees(0.5))):
        assert values == pytest.approx(expected, rel=0.01)
    assert result.clearance == pytest.approx(1.3)
    assert result.subjects["hero"].size == pytest.approx(1.8 / (8 * np.tan(np.radians(25))))


@given(st.lists(st.tuples(st.floats(-5, 5), st.floats(-3, 3), st.floats(0.1, 2.9)), min_size=2, max_size=2))
def test_clearance_is_the_least_between_frames(eyes):
    least = naive.clearance(ROOMS, naive.densify(eyes, 0.01)).min()
    found = dg.score(ROOMS, aimed([0, 1], eyes)).clearance.min()
    assert found == pytest.approx(least, abs=0.02 if least < 0.1 else 0.003, rel=0.015)


def test_a_step_through_a_wall_is_a_contact_but_a_cut_is_nothing():
    eyes = [(-3, 2, 1.5)] * 3 + [(3, 2, 1.5)] * 3
    assert dg.score(ROOMS, aimed(range(6), eyes)).faults[0][:3] == ("contact", 3, 3)
    assert kinds(ROOMS, edit((-3, 2, 1.5), (3, 2, 1.5))) == []


def test_a_mover_that_passes_through_the_camera_between_frames_is_a_contact():
    train = Mover([dg.Mesh("train", *box((-0.1, -9, 0), (0.1, -3, 3)))], dg.Poses([1, 1.5], [(-5, 0, 0), (5, 0, 0)]))
    world = replace(scene_of(GROUND), movers={"train": train}).world
    assert [fault[:3] for fault in dg.score(world, aimed([0, 1, 2], [(0, -4, 1.5)] * 3)).faults] == [("contact", 2, 2)]


def test_a_hidden_subject_is_lost_for_just_as_long_as_plain_rays_say():
    world, times = world_of(GROUND, ((-0.5, -2.1, 0), (0.5, -2, 3))), np.arange(241) / 60
    eyes = np.c_[2 * times - 4, -4 + 0 * times, 1.5 + 0 * times]
    hidden = times[naive.blocked(world, eyes, np.array([0, 0, 1.3]))]
    (fault,) = dg.score(world, aimed(times, eyes), HERO).faults
    assert fault[:3] == ("lost", pytest.approx(hidden[0], abs=0.02), pytest.approx(hidden[-1], abs=0.02))


def test_a_lunge_is_a_jolt_at_its_time_and_may_be_allowed():
    times = np.arange(120) / 60
    track = aimed(times, np.c_[0 * times, np.where(times < 1, -4, -1), 1.3 + 0 * times])
    (fault,) = dg.score(OPEN, track, HERO).faults
    assert (fault.kind, fault.end_s) == ("jolt", 1.0)
    assert "10,800 m/s²" in fault.detail
    assert kinds(OPEN, track, HERO, follow=True) == ["jolt", "crowded"]
    assert dg.score(OPEN, track, HERO, allow=["Jolt"]).passed
    with pytest.raises(dg.BadInput, match='did you mean "jolt"'):
        dg.score(OPEN, track, allow=["jolts"])


@pytest.mark.parametrize(
    ("motions", "track", "expected"),
    [
        (HERO, edit((3, -3, 2), (3, 3, 2)), []),
        (HERO, edit((3, -3, 2), (3.5, -2.5, 2)), ["jump-cut"]),
        (HERO, edit((6, -6, 2), (2, -2, 1.5)), []),
        (HERO, edit((3, -3, 2), (-3, -3, 2)), ["crossed-line"]),
        (HERO, edit((3, -3, 2), (3, 3, 2), seconds=1), ["short-shot"]),
        (PAIR, edit((3, -3, 2), (-3, -3, 2)), []),
        (PAIR, edit((3, -3, 2), (3, 3, 2)), ["crossed-line"]),
    ],
)
def test_editing_rules(motions, track, expected):
    assert kinds(OPEN, track, motions) == expected


def test_a_shot_need_only_show_whom_it_is_of():
    single = {"target": (-1, 0, 1.3), "fov_y_deg": 20}
    assert kinds(OPEN, edit((-1, -3, 1.3), **single), PAIR) == []
    assert kinds(OPEN, edit((-1, -3, 1.3), shot_subjects={0: ("b",)}, **single), PAIR) == ["lost"]
    assert kinds(OPEN, edit((-1, -3, 1.3), target=(-1, -9, 1)), PAIR) == ["lost"]
    assert kinds(OPEN, edit((0, 2, 1.65), target=(0, 0, 1.65), fov_y_deg=12), HERO) == []


def test_one_frame_in_an_empty_level_is_valid_json():
    result = dg.score(dg.Scene([]).world, aimed([0], [(0, -4, 1)]), HERO)
    assert json.loads(json.dumps(result.as_json(), allow_nan=False))["passed"]
    assert "no faults" in result.table()


@pytest.mark.parametrize(("y", "status"), [(0, 0), (2, 3)])
def test_the_command_gives_json_pictures_and_a_status(tmp_path, monkeypatch, capsys, y, status):
    monkeypatch.chdir(tmp_path)
    trimesh.Trimesh(ROOMS.vertices, ROOMS.faces).export("level.stl")
    (tmp_path / "hero.csv").write_text("t,x,y,z\n0,5,0,0\n2,5,0,0\n")
    times = np.arange(61) / 30
    save_track(
        "camera.csv",
        aimed(times, np.c_[2 * times - 2, y + 0 * times, 1.5 + 0 * times], (5, 0, 1.3)),
        dg.load("level.stl"),
    )
    words = "report level.stl camera.csv --subject hero.csv --json -o time.png -o table.txt --overview plan.png"
    with pytest.raises(SystemExit) as stop:
        main(words.split())
    report = json.loads(capsys.readouterr().out)
    assert (stop.value.code, report["passed"]) == (status, not status)
    assert {fault["kind"] for fault in report["faults"]} == ({"contact", "lost"} if status else set())
    assert Image.open("time.png").width == Image.open("plan.png").width == 1200
    assert "hero: visible" in (tmp_path / "table.txt").read_text(encoding="utf-8")


def test_a_shot_that_blends_to_someone_else_need_no_longer_show_the_first():
    times, north = np.arange(121) / 30, np.array([0.7071, 0, 0, 0.7071])
    whom = [("ann",)] * 10 + [()] * 100 + [("bob",)] * 11
    cameras = [
        dg.Camera(np.array([x, -4, 1.3]), north, subjects=names)
        for x, names in zip(np.linspace(0, 6, 121), whom, strict=True)
    ]
    track = dg.Track.from_cameras(times, cameras)
    motions = {"ann": dg.Motion([0], [(0, 0, 0)]), "bob": dg.Motion([0], [(6, 0, 0)])}
    assert [camera.subjects for camera in track] == whom
    assert dg.score(dg.World(*dg.box((-9, -9, -1), (9, 9, 0))), track, motions).faults == []

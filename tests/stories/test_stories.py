"""The stories as a viewer gets them."""

import functools
import math

import naive
import numpy as np
import pinhole
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.cli.main import main
from dollygrip.stories.catalogue import STORIES, story
from dollygrip.stories.performance import Performance

COPS, DOG = STORIES


@functools.cache
def roadmap_of(name, seed):
    return story(name, seed).roadmap


def start(name, seed=0, **settings):
    roadmap = roadmap_of(name, seed if name == DOG else 0)
    return story(name, seed, settings=settings, bake=lambda scene, radius: roadmap)


def frames(game, seconds):
    for _ in range(round(30 * seconds)):
        yield game.step(1 / 30).main


def chest(subject):
    return subject.position + np.array([0, 0, 0.72 * subject.height])


def on_screen(camera, subject):
    return bool((abs(pinhole.through(camera, chest(subject))) < 1).all())


@pytest.mark.parametrize("name", STORIES)
def test_the_camera_shows_its_subjects_and_stays_clear_of_all_that_is_drawn(name):
    game, eyes, shown = start(name, 2), [], []
    for camera in frames(game, 30):
        eyes.append(camera.position)
        shown.append(all(on_screen(camera, game.subjects[each]) for each in camera.subjects))
    assert np.mean(shown) > 0.97
    assert camera.shot >= 4
    assert game.scene.world.clearance(eyes).min() > 0.99 * game.camera_radius
    assert naive.clearance(game.scene.world, eyes[::60]).min() > 0.99 * game.camera_radius


@pytest.mark.parametrize("name", STORIES)
def test_a_seed_gives_one_film_whether_or_not_it_is_drawn(name):
    plain, drawn = start(name, 2), start(name, 2)
    for first, second in zip(frames(plain, 5), frames(drawn, 5), strict=True):
        drawn.figures(), drawn.marks()
        assert (first.position == second.position).all()
    assert (start(name, 0).layout.main.position != start(name, 2).layout.main.position).any()


def test_the_hunt_is_intercut_from_the_right_of_the_eye_line_with_focus_on_an_animal():
    game, labels, sides, misfocus, pulled = start(DOG, 2), set(), [], [], set()
    for camera in frames(game, 60):
        labels.add(game.shot_label.partition(": ")[2])
        dog, rabbit = (game.subjects[name].position - camera.position for name in ("dog", "rabbit"))
        if camera.cut_reason and "view" not in game.shot_label:
            sides.append(np.cross(dog, rabbit)[2])
        depths = {name: _depth(camera, chest(game.subjects[name])) for name in camera.subjects}
        errors = {name: abs(depth / camera.lens.focus_distance - 1) for name, depth in depths.items()}
        misfocus.append(min(errors.values()))
        pulled |= {(camera.shot, name) for name, error in errors.items() if error < 0.03}
    assert {"two-shot past the dog", "two-shot past the rabbit", "the dog's view", "the rabbit's view"} <= labels
    assert max(sides) < 0
    assert np.median(misfocus) < 0.03
    assert any((shot, "rabbit") in pulled for shot, name in pulled if name == "dog")


def _depth(camera, point):
    return -Rotation.from_quat(camera.rotation_xyzw).inv().apply(point - camera.position)[2]


@pytest.mark.parametrize("watched", ["Jake", "bank"])
def test_the_viewer_chooses_whom_to_watch(watched):
    game = start(COPS, 1)
    game.step(1.0)
    game.set("watch", watched)
    *_, camera = frames(game, 3)
    assert camera.subjects == (watched,)
    assert on_screen(camera, game.subjects[watched])


@pytest.mark.parametrize(("vantage", "bearing"), [("behind", 165), ("in front", 25), ("right", -80)])
def test_the_viewer_chooses_the_vantage(vantage, bearing):
    game, cosines = start(COPS, 1, watch="Sam", sam_vantage=vantage, sam_speed=3, information="low"), []
    for camera in frames(game, 18):
        sam = game.subjects["Sam"]
        seen_from = np.angle(complex(*(camera.position - sam.position)[:2]) / complex(*sam.forward[:2]))
        cosines.append(math.cos(seen_from - math.radians(bearing)))
    # Walls and turns keep it from that side for some of the time.
    assert np.mean(np.array(cosines) > math.cos(math.radians(10))) > 0.2


@pytest.mark.parametrize(("information", "most"), [("low", {0}), ("medium", {1}), ("high", {2, 3})])
def test_the_information_level_sets_the_insets(information, most):
    game = start(COPS, 1, watch="everyone", information=information)
    assert max(len(game.layout.insets) for _ in frames(game, 4)) in most


def test_a_hidden_trail_is_not_drawn():
    assert len(start(DOG, 2).marks()) > 10
    assert not start(DOG, 2, trail="hidden").marks()


@pytest.mark.parametrize("name", STORIES)
def test_pauses_and_hitches_are_taken_in_stride(name):
    game = start(name, 2)
    for dt in (0.0, 1e-9, 0.5, 0.0, 1000.0, 1 / 240):
        camera = game.step(dt).main
        assert game.scene.world.clearance([camera.position]) > 0.99 * game.camera_radius
    assert game.time_s == pytest.approx(2.5 + 1 / 240)
    with pytest.raises(dg.BadInput, match="dt must be"):
        game.step(math.nan)


def test_a_performance_draws_the_film_that_it_recorded():
    roadmap, changes = roadmap_of(DOG, 2), [(1.0, "dog speed", 7)]
    played = Performance(DOG, 2, seconds=3, fps=20, changes=changes, bake=lambda scene, radius: roadmap)
    game = start(DOG, 2)
    for frame in range(60):
        if frame == 20:
            game.set("dog speed", 7)
        game.step(1 / 20)
    assert played.track.positions[-1] == pytest.approx(game.layout.main.position)
    assert (next(played.pictures([60], (64, 36))) == game.draw(game.renderer((64, 36)))).all()


@pytest.fixture
def demo(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dollygrip.jobs.bakes.cache_folder", lambda: tmp_path / "cache")

    def run(words):
        with pytest.raises(SystemExit) as stop:
            main(["demo", *words.split()])
        return stop.value.code, capsys.readouterr().err

    return run


@pytest.mark.parametrize(("name", "setting"), [(COPS, "0.2:Watch=sam"), (DOG, "dog-speed=6")])
def test_the_command_writes_a_track_a_clip_and_a_sheet(demo, name, setting):
    assert not demo(f"{name} --seconds 0.5 --fps 20 --size 64x48 --fov 40 --set {setting} -o a.csv -o a.webp -o a.png")[
        0
    ]
    table = np.loadtxt("a.csv", delimiter=",", skiprows=2)
    assert table[:, 8] == pytest.approx([40] * 11)
    with Image.open("a.webp") as clip, Image.open("a.png") as sheet:
        assert (clip.size, clip.n_frames) == ((64, 48), 11)
        assert sheet.width > 128


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("dog-and-rabit", 'did you mean "dog-and-rabbit"'),
        (f"{DOG} --set dog-sped=3", 'did you mean "dog speed"'),
        (f"{DOG} --set dog-speed=99", "from 2 to 7 m/s"),
        (f"{DOG} --set dog-speed=nan", "from 2 to 7 m/s"),
        (f"{COPS} --set watch=Sum", 'did you mean "Sam"'),
        (f"{DOG} --set trail", "NAME=VALUE"),
        (f"{DOG} --set 30:trail=off", "from 0 to 20 s"),
        (f"{DOG} --seconds 1e9", "at most"),
        (f"{DOG} --style coverage", "does not apply"),
        ("--set trail=off", "for the stories"),
    ],
)
def test_the_command_refuses_what_makes_no_sense(demo, tmp_path, words, message):
    code, error = demo(words)
    assert code
    assert message in error
    assert not list(tmp_path.glob("demo.*"))

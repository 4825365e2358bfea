import sys
import weakref

import naive
import numpy as np
import pytest
from levels import GROUND, scene_of, two_rooms
from PIL import Image, ImageSequence

import dollygrip as dg
from dollygrip.render.clips import save_clip
from dollygrip.render.lettering import BAD, GOOD, INK
from dollygrip.render.overview import save_overview
from dollygrip.render.preview import save_preview
from dollygrip.stories.demo import demo_level, demo_run

LOOKING_NORTH = (0.5**0.5, 0, 0, 0.5**0.5)


def shades(count, shape=(35, 63, 3)):
    return (np.full(shape, (20 + 7 * index, 200, 90), np.uint8) for index in range(count))


def read(path):
    """The frames, and how long they last in all."""
    if path.suffix.lower() == ".mp4":
        with pytest.importorskip("av").open(str(path)) as file:
            return [frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)], file.duration / 1e6
    with Image.open(path) as image:
        pairs = [(np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(image)]
    return [frame for frame, _ in pairs], sum(duration for _, duration in pairs) / 1000


def dolly(seconds=1.0, fps=60, **options):
    times = np.linspace(0, seconds, round(seconds * fps) + 1)
    return dg.Track(times, np.outer(times, (1, 0, 0)) + np.array([0, -5, 1.5]), [LOOKING_NORTH] * len(times), **options)


@pytest.mark.parametrize("name", ["clip.webp", "clip.GIF", "clip.mp4"])
def test_a_clip_keeps_its_frames_and_its_length_and_holds_few_in_memory(tmp_path, name):
    made = []

    def frames():
        for frame in shades(30):
            made.append(weakref.ref(frame))
            assert sum(each() is not None for each in made) <= 4
            yield frame

    save_clip(tmp_path / name, frames(), 30, count=30)
    found, seconds = read(tmp_path / name)
    assert seconds == pytest.approx(1.0, abs=0.01)
    assert np.array([frame[9, 9] for frame in found]) == pytest.approx(np.array([f[9, 9] for f in shades(30)]), abs=6)


@pytest.mark.parametrize("name", ["clip.webp", "clip.gif", "clip.mp4"])
def test_a_clip_that_fails_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(dg.BadInput, match="frame 3"):
        save_clip(tmp_path / name, [*shades(3), *shades(1, (8, 8, 3))], 30)
    with pytest.raises(dg.BadInput, match="at least one frame"):
        save_clip(tmp_path / name, [], 30)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("count", [3, 5])
def test_a_wrong_count_drops_no_frames_in_silence(tmp_path, count):
    with pytest.raises(dg.BadInput, match="frames"):
        save_clip(tmp_path / "clip.webp", shades(4), 30, count=count)


def test_mp4_without_its_extra_names_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(dg.DollygripError, match='"video" extra'):
        save_clip(tmp_path / "clip.mp4", shades(1), 30)


@pytest.mark.parametrize(("fps", "count"), [(60, 31), (24, 25), (50, 26)])
def test_a_preview_runs_in_real_time_with_the_tracks_aspect(tmp_path, fps, count):
    for name in ("take.webp", "take-#.png"):
        save_preview(tmp_path / name, scene_of(GROUND), dolly(fps=fps), size=(48, 27))
    assert len(list(tmp_path.glob("take-*.png"))) == fps + 1
    assert read(tmp_path / "take.webp")[1] == pytest.approx(count / (count - 1), abs=0.01)
    save_preview(tmp_path / "tall-##.png", scene_of(GROUND), dolly(0, aspect=0.25))
    assert Image.open(tmp_path / "tall-00.png").size == (160, 640)


def test_a_contact_sheet_has_a_picture_for_each_shot(tmp_path):
    track = dolly(shots=np.arange(61) // 16, shot_labels={1: "close-up"})
    save_preview(tmp_path / "sheet.png", scene_of(GROUND), track, {"a": dg.Motion([0], [(0, 0, 0)])}, size=(160, 90))
    assert Image.open(tmp_path / "sheet.png").size == (2 * 160 + 18, 2 * 90 + 18)


def test_the_overview_looks_under_the_roof_and_colours_the_route(tmp_path):
    points = np.linspace((-5, 0, 1.5), (5, 0, 1.5), 101)
    save_overview(tmp_path / "plan.png", scene_of(*two_rooms()), points, points[:, 0] > 0, size=(520, 348))
    picture = np.array(Image.open(tmp_path / "plan.png")).astype(int)
    # 13 m are 520 pixels, about the middle of the route.
    assert picture[150, 160] == pytest.approx(BAD, abs=3)
    assert picture[150, 360] == pytest.approx(GOOD, abs=3)
    assert picture[60, 260 - 4] == pytest.approx(INK, abs=3)
    assert picture[138, 260 - 4].min() > 100


@pytest.mark.parametrize("seed", range(3))
def test_the_demos_runner_keeps_clear_of_the_town_at_a_human_pace(seed):
    run = demo_run(60, seed)
    assert run.times[-1] == 60
    assert naive.clearance(demo_level().world, run.positions[::30] + np.array([0, 0, 1])).min() > 0.4
    speeds = np.linalg.norm(np.diff(run.positions, axis=0), axis=1) * 60
    assert speeds[120:].min() > 1.5
    assert speeds.max() < 4
    assert (demo_run(60, seed).positions == run.positions).all()
    assert (demo_run(60, seed + 1).positions != run.positions).any()

from pathlib import Path

import numpy as np
import pytest
from recorded import chests, filmed, standing

import dollygrip as dg
from dollygrip.formats.matched import save_motion
from dollygrip.formats.recordings import load_recording
from dollygrip.formats.tracks import save_track

TIMES = np.linspace(0, 8, 161)
EYES = np.column_stack([3 * np.cos(TIMES / 8 + 2.5), 3 * np.sin(TIMES / 8 + 2.5), 1.6 + 0 * TIMES])
HERO = standing((0, 0, 0))


@pytest.fixture(autouse=True)
def recording(tmp_path):
    save_track(tmp_path / "arc.csv", filmed(TIMES, EYES, chests(HERO, TIMES)))


def test_a_recording_is_added_listed_and_filmed_with(run, write_level):
    assert run("moves add my.moves arc.csv --subject 0,0,0 --facing 1,0,0 --context Sneaking --mirror").code == 0
    assert [line.split() for line in run("moves list my.moves").out.splitlines()[1:]] == [
        [name, "one-subject", "8.0", "arc.csv", "sneaking"] for name in ("arc", "arc-mirrored")
    ]
    assert dg.retarget(dg.load_moves("my.moves")[0], HERO, times=TIMES).positions == pytest.approx(EYES, abs=1e-5)
    filming = run("film level.obj --subject walk.csv --style moves --moves my.moves --context sneaking -o out.csv")
    assert filming.code == 0 and len(load_recording("out.csv").track) == 181


def test_two_subjects_with_heights_of_their_own(run):
    bo = dg.Motion([0, 8], [(1, 0, 0), (1.5, 1, 0)], height=1.2)
    save_motion("bo.csv", bo)
    assert run("moves add my.moves arc.csv --subject -0.2,0,0 --subject bo.csv --height 1.6 --height 1.2").code == 0
    subjects = [standing((-0.2, 0, 0), height=1.6), bo]
    assert dg.retarget(dg.load_moves("my.moves")[0], subjects, times=TIMES).positions == pytest.approx(EYES, abs=1e-5)


def test_gaps_split_a_recording_and_scraps_are_left_out(run):
    kept = (abs(TIMES - 3) > 0.3) & (abs(TIMES - 7) > 0.3)
    save_track("gappy.tum", filmed(TIMES[kept], EYES[kept], chests(HERO, TIMES[kept])))
    result = run("moves add my.moves gappy.tum")
    assert [move.name for move in dg.load_moves("my.moves")] == ["gappy-1", "gappy-2"]
    assert "left out 1 " in result.err and "keeps looking at" in result.err


def test_the_starter_moves_are_listed_as_generated(run):
    assert all(" generated " in line for line in run("moves list").out.splitlines()[1:])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("moves add arc.csv arc.csv", "input"),
        ("moves add my.moves arc.csv --start 7", "lasts 2.2 s"),
        ("moves add my.moves arc.csv --subject -9,0,0", "behind the camera"),
        ("moves add my.moves arc.csv --subject 1,2", "three finite numbers"),
        ("moves add my.moves arc.csv --height 2", "--subject"),
        ("moves list arc.csv", "not a dollygrip move-library"),
        ("match-move clip.mp4", "say where to write"),
        ("match-move clip.mp4 -o a.csv --box 1,2,3,4", "--box must be like"),
        ("match-move clip.mp4 -o a.csv --box 0:9,2,3,4", "left, top, right, bottom"),
        ("match-move clip.mp4 -o a.csv --box ann:0:1,2,3,4 --height anne:2", 'did you mean "ann"'),
        ("match-move clip.mp4 --library arc.csv", "not a dollygrip move-library"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(run, words, message):
    result = run(words)
    assert result.code == 1 and message in result.last
    assert [path.name for path in Path().iterdir()] == ["arc.csv"]

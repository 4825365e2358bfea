from pathlib import Path

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("write_level")

ANN = '[subjects.ann]\nposition = [-4, 0, 2]\nforward = "x"\n'
SHOT = ANN + "vantage = { bearing_deg = 0, elevation_deg = 0 }\ndistance = 3\n"


@pytest.fixture
def frame(run):
    def frame(text, options=""):
        Path("shot.toml").write_text(text, encoding="utf-8", newline="")
        return run(f"frame level.obj shot.toml {options}")

    return frame


def eyes(name="a.csv"):
    rows = np.loadtxt(name, delimiter=",", skiprows=2)
    return rows[np.unique(rows[:, -1], return_index=True)[1], 1:4]


def test_the_camera_is_given_in_the_levels_own_axes_with_a_picture(frame):
    result = frame(SHOT, "-o a.csv -o a.png --size 160x90")
    assert (result.code, "met: ann from 2.4 to 3.6 m away" in result.out, "at -1.000,1.300,2.000" in result.out) == (
        0,
        True,
        True,
    )
    assert eyes() == pytest.approx(np.array([(-1, 1.3, 2)]), abs=0.01)
    assert Image.open("a.png").size == (160, 90)


def test_a_file_as_typed_on_windows_reads_the_same(frame):
    typed = "\ufeff" + SHOT.replace("vantage", "Vantage").replace("bearing_deg", "bearing-deg").replace("\n", "\r\n")
    assert frame(typed).out == frame(SHOT).out


def test_a_split_request_gives_a_shot_for_each_and_says_why(frame):
    result = frame(
        ANN + "vantage = [{ bearing_deg = 90, relax = false }, { bearing_deg = -90, relax = false }]\n", "-o a.csv"
    )
    assert "Split: shots 1 and 2, because no one camera has ann from bearing 70 to 110" in result.out
    assert np.sign(eyes()[-2:, 2] - 2).tolist() == [-1, 1]


def test_views(frame):
    assert frame(ANN + 'size = "Medium Shot"\n', "--views 3 -o a.csv").code == 0
    assert len(eyes()) == 3


def test_a_moving_subject_is_taken_at_the_files_time(frame):
    frame("time = 3\n[subjects.walk]\nvantage = 0\ndistance = 2\n", "--subject walk.csv -o a.csv")
    assert eyes()[0, [0, 2]] == pytest.approx((4.5, 0), abs=0.1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ANN + "distnce = 3", 'subjects.ann: there is no key "distnce"; did you mean "distance"?'),
        (
            ANN + "vantage = { bearing = 3 }",
            'subjects.ann.vantage: there is no key "bearing"; did you mean "bearing_deg"?',
        ),
        (ANN + 'size = "closup"', 'subjects.ann.size: there is no shot size "closup"; did you mean "close-up"?'),
        (ANN + "distance = [5, 2]", "subjects.ann.distance: distance must go from least to most"),
        (ANN + "distance = { relax = false }", "subjects.ann.distance.metres is missing"),
        (ANN + 'over_shoulder = "an"', 'subjects.ann.over_shoulder: there is no subject "an"; did you mean "ann"?'),
        (ANN + "height = -1", "subjects.ann.height: should be greater than 0"),
        (ANN.replace('"x"', '"y"'), "has no level part"),
        (ANN.replace("-4, ", ""), "subjects.ann.position: it must be three numbers"),
        ("[subjects.ann]\nsize = 'full'", "subjects.ann.position is missing"),
        ("[subject.ann]", 'did you mean "subjects"?'),
        ("information = 'hihg'\n" + ANN, 'did you mean "high"?'),
        ("version = 2\nmood = 1\n" + ANN, "upgrade"),
        (ANN + "size = medium", "line 4"),
        ("a = " + "[" * 5000, "nested too deeply"),
        (ANN + "distance = { metres = 40, relax = false }", "has ann from 32 to 48 m away and ann unhidden"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_mistake_is_named_on_one_line(frame, text, message):
    result = frame(text, "-o a.csv")
    assert (result.code, Path("a.csv").exists()) == (1, False)
    assert "shot.toml: " in result.last
    assert message in result.last

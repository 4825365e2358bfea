import json
import re

import numpy as np
import pytest
from PIL import Image

pytestmark = pytest.mark.usefixtures("write_level")


def rows(name):
    return np.loadtxt(name, delimiter=",", skiprows=2, ndmin=2)


def test_a_tour_needs_only_a_level(run):
    result = run("tour level.obj -o tour.csv --overview plan.png")
    assert result.code == 0 and re.search(r"in 60 s, which saw (9\d|100)\.\d% of the level", result.out)
    assert len(rows("tour.csv")) == 3601 and rows("tour.csv")[:, 2] == pytest.approx(1.6, abs=0.01)
    assert Image.open("plan.png").size == (1200, 800)


def test_points_go_in_and_out_in_the_files_own_axes_and_units(run, write_level):
    write_level(units_per_metre=100, door_width=0.2)
    result = run("tour level.obj --scale 0.01 --from -300,0,200 --seconds 5 -o tour.csv")
    assert rows("tour.csv")[0, 1:4] == pytest.approx((-300, 160, 200), abs=5)
    x, y, z = map(float, re.search(r"not reached: about \d+ m² of floor at (\S+)", result.out)[1].split(","))
    assert 100 < x < 600 and y == 0 and abs(z) < 400


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--seconds 0", "--seconds"),
        ("--speed nan", "--speed"),
        ("--from 50,0,0", "no floor with room to stand under 50,0,0"),
        ("--orbit statue", "statue"),
        ("--depth -o a.png", "--depth needs numbered frames"),
        ("--masks -o a-#.png -o a-legend.json", "named as an output twice"),
    ],
)
def test_a_bad_request_gets_one_line(run, words, cause):
    result = run(f"tour level.obj {words}")
    assert result.code == 1 and cause in result.last


@pytest.mark.parametrize(
    "command",
    [
        "tour level.obj --seconds 1 --fps 2",
        "plan level.obj --from -3,1,0 --to -2,1,0 --fps 2",
        "film level.obj --subject walk.csv --fps 2",
        "frame level.obj shot.toml --fps 2",
        "demo dog-and-rabbit --seconds 0.1 --fps 20",
    ],
)
def test_depth_and_masks_match_the_camera_row_for_row(run, tmp_path, command):
    (tmp_path / "shot.toml").write_text("[subjects.ann]\nposition = [-3, 0, 0]\n")
    assert run(f"{command} --size 32x18 -o f-##.png -o track.csv --depth --masks").code == 0
    legend = json.loads((tmp_path / "f-legend.json").read_text())
    assert [each["time_s"] for each in legend["frames"]] == pytest.approx(rows("track.csv")[:, 0])
    depth, mask = (np.array(Image.open(legend["frames"][-1][kind])) for kind in ("depth", "mask"))
    assert (np.isfinite(depth) == (mask > 0)).all() and 0 < mask.max() < len(legend["objects"])


def test_a_batch_writes_the_files_of_the_command(run, tmp_path):
    keys = 'seed = 4\nseconds = 1\nfps = 2\nsize = "32x18"\noutput = "#.png"\ndepth = true\nmasks = true\n'
    (tmp_path / "jobs.toml").write_text(f'[[tour]]\nlevel = "level.obj"\n{keys}')
    assert run("batch jobs.toml -o out --workers 1").code == 0
    assert run("tour level.obj --seed 4 --seconds 1 --fps 2 --size 32x18 -o #.png --depth --masks").code == 0
    for name in ("legend.json", "2.png", "2.depth.tiff", "2.mask.tiff"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / name).read_bytes()

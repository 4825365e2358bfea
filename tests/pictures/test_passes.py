import json

import numpy as np
import pytest
from levels import scene_of
from PIL import Image

import dollygrip as dg

LOOKING_NORTH = (0.5**0.5, 0, 0, 0.5**0.5)
SCENE = scene_of(crate=((-1, 3, -1), (1, 4, 1)), sky=((-900, 100, -900), (900, 101, 0)))
TRACK = dg.Track(np.arange(5) / 60, np.outer(np.arange(5), (0, 0.123, 0)), [LOOKING_NORTH] * 5)


def test_each_frame_of_a_track_has_its_metres_and_its_objects(tmp_path):
    dg.save_preview(tmp_path / "f-###.png", SCENE, TRACK, size=(64, 36), depth=True, masks=True)
    legend = json.loads((tmp_path / "f-legend.json").read_text())
    assert (legend["format"], legend["version"], legend["objects"]) == ("dollygrip-frames", 1, ["sky", "crate", "sky"])
    assert [each["time_s"] for each in legend["frames"]] == TRACK.times.tolist()
    for index, entry in enumerate(legend["frames"]):
        assert entry["depth"] == f"f-00{index}.depth.tiff"
        colour, depth, mask = (np.array(Image.open(tmp_path / entry[kind])) for kind in ("colour", "depth", "mask"))
        frame = dg.Renderer(SCENE, (64, 36)).frame(TRACK.camera(index))
        assert (depth == frame.depth).all() and (colour == frame.colour).all()
        assert [mask[0, 0], mask[18, 32], mask[-1, 0]] == [0, 1, 2]
        assert depth[mask == 1] == pytest.approx(3 - 0.123 * index, abs=1e-4)
        assert depth[mask == 2] == pytest.approx(100 - 0.123 * index, abs=1e-2)
        assert np.isposinf(depth[mask == 0]).all()


def test_only_what_is_asked_for_is_written(tmp_path):
    dg.save_preview(tmp_path / "#.png", SCENE, TRACK, size=(16, 9), fps=15, masks=True)
    assert {path.name for path in tmp_path.iterdir()} == {"0.png", "1.png", "0.mask.tiff", "1.mask.tiff", "legend.json"}


@pytest.mark.parametrize("name", ["clip.webp", "sheet.png"])
def test_depth_needs_numbered_frames(tmp_path, name):
    with pytest.raises(dg.BadInput, match="####"):
        dg.save_preview(tmp_path / name, SCENE, TRACK, depth=True)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_run_leaves_no_legend_of_other_frames(tmp_path):
    def interrupt(done):
        if done > 0.5:
            raise KeyboardInterrupt

    dg.save_preview(tmp_path / "#.png", SCENE, TRACK, size=(16, 9), masks=True)
    with pytest.raises(KeyboardInterrupt):
        dg.save_preview(tmp_path / "#.png", SCENE, TRACK, size=(16, 9), masks=True, progress=interrupt)
    assert not list(tmp_path.glob("*.json"))

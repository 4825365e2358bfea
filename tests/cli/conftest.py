from types import SimpleNamespace

import levels
import numpy as np
import pytest

from dollygrip.cli.main import main
from dollygrip.jobs import bakes


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder, with a bake cache of its own. A string is split into words."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(bakes, "cache_folder", lambda: tmp_path / "cache")

    def run(words, *more):
        with pytest.raises(SystemExit) as stop:
            main([*words.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err, last=err.rstrip().rpartition("\n")[2])

    return run


@pytest.fixture
def write_level(tmp_path):
    """Writes two rooms as a Y-up OBJ, and a walk through their door."""

    def write(name="level.obj", units_per_metre=1, **rooms):
        lines, first = [], 1
        for mesh in levels.scene_of(*levels.two_rooms(**rooms)).meshes:
            lines += [f"o {mesh.name}", *(f"v {x} {z} {-y}" for x, y, z in mesh.vertices * units_per_metre)]
            lines += [f"f {a} {b} {c}" for a, b, c in mesh.faces + first]
            first += len(mesh.vertices)
        (tmp_path / name).write_text("\n".join([*lines, ""]))
        walk = "".join(f"{t},{(1.5 * t - 2) * units_per_metre},0,0\n" for t in np.arange(0, 3.1, 0.5))
        (tmp_path / "walk.csv").write_text(f"t,x,y,z\n{walk}")

    write()
    return write

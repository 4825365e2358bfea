"""Real files, read here and by Blender. DOLLYGRIP_BPY names a Python that can import bpy."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from dollygrip.formats.levels import read_contents
from dollygrip.formats.placing import placed
from dollygrip.formats.source import Source
from dollygrip.model.axes import Axes

BETWEEN_KEYS = "0.37"
"""There Blender's curves are not glTF's: it has tangents of its own, and does not turn at a steady rate."""


def test_triangles_bounds_and_poses_are_blenders(data, tmp_path, monkeypatch):
    python = os.environ.get("DOLLYGRIP_BPY") or pytest.skip("DOLLYGRIP_BPY names no Python with bpy")
    monkeypatch.setenv("DOLLYGRIP_BLENDER", python)
    suffixes = (".glb", ".gltf", ".obj", ".stl", ".dae", ".FBX")
    files = [path for path in (data / "data").rglob("*") if path.suffix in suffixes]
    script = Path(__file__).with_name("blender_scene.py")
    subprocess.run([python, script, tmp_path / "seen.json", *files], check=True, capture_output=True)
    for name, moments in json.loads((tmp_path / "seen.json").read_text()).items():
        contents = read_contents(Source(Path(name), ["Survey"] if name.endswith("Fox.glb") else []))
        for time_s, seen in moments.items():
            if time_s == BETWEEN_KEYS and "InterpolationTest" in name:
                continue
            groups = (placed(node, Axes(contents.up, contents.scale), float(time_s)) for node in contents.nodes)
            corners = [np.concatenate([mesh.vertices[mesh.faces] for mesh in each]) for each in groups if each]
            boxes, theirs = (
                np.array([(each.min((0, 1)), each.max((0, 1))) for each in corners]),
                np.array(seen["boxes"]),
            )
            assert sum(map(len, corners)) == seen["triangles"], name
            assert boxes[:, 0].min(axis=0) == pytest.approx(theirs[:, 0].min(axis=0), abs=1e-3), name
            assert boxes[:, 1].max(axis=0) == pytest.approx(theirs[:, 1].max(axis=0), abs=1e-3), name
            if len(moments) > 1:
                assert abs(boxes[:, None] - theirs).max(axis=(2, 3)).min(axis=1).max() < 1e-3, (name, time_s)

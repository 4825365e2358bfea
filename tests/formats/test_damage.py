"""However a file is damaged, it is read or refused with a message: never a traceback."""

import contextlib
import re

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

import dollygrip as dg

LEVELS = ("obj", "stl", "ply", "dae", "glb")
RECORDINGS = ("csv", "tum", "chan", "json", "gltf", "npz")
WRONG_VALUES = (b"", b"-1", b"0", b"1e400", b"99999999999", b"nan", b"null", b"[]", b'"x"', b"0.5")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    for kind in LEVELS:
        trimesh.creation.box().export(folder / f"whole.{kind}")
    track = dg.Track([0, 0.1, 0.2], np.eye(3), np.eye(4)[1:], fov_y_deg=[40, 45, 50], shots=[0, 0, 1])
    for kind in RECORDINGS:
        dg.save_track(folder / f"whole.{kind}", track)
    return folder


@pytest.mark.parametrize("kind", LEVELS + RECORDINGS)
@settings(max_examples=60)
@given(place=st.integers(0, 9999), wrong=st.sampled_from((None, *WRONG_VALUES)))
def test_a_cut_or_a_wrong_value_gives_no_traceback(folder, kind, place, wrong):
    whole = (folder / f"whole.{kind}").read_bytes()
    values = list(re.finditer(rb"-?\d[\d.]*", whole)) or [re.search(b".", whole)]
    start, end = values[place % len(values)].span()
    damaged = whole[: place % len(whole)] if wrong is None else whole[:start] + wrong + whole[end:]
    (folder / f"damaged.{kind}").write_bytes(damaged)
    with contextlib.suppress(dg.BadInput):
        read = dg.load if kind in LEVELS else dg.load_recording
        found = read(folder / f"damaged.{kind}")
        assert kind in RECORDINGS or all(np.isfinite(mesh.vertices[mesh.faces]).all() for mesh in found.meshes)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dollygrip.framing.projection import View, aim_angles, project
from dollygrip.geometry import rotations
from dollygrip.geometry.chance import in_ball
from dollygrip.geometry.heap import pop, push

turns = st.integers(0, 2**32).map(lambda seed: Rotation.random(rng=seed))


def xyzw(rotation):
    return tuple(rotation.as_quat())


@given(turns, turns)
def test_rotations_agree_with_scipy(one, other):
    assert rotations.rotate(xyzw(one), (1.0, 2.0, 3.0)) == pytest.approx(one.apply((1, 2, 3)))
    assert Rotation.from_quat(rotations.compose(xyzw(one), xyzw(other))).approx_equal(one * other)
    assert rotations.to_rotvec(xyzw(one)) == pytest.approx(one.as_rotvec())
    assert Rotation.from_quat(rotations.from_angles(*rotations.to_angles(xyzw(one)))).approx_equal(one)


@given(st.floats(-3, 3), st.floats(-0.8, 0.8), st.floats(-0.9, 0.9), st.floats(-0.9, 0.9))
def test_a_level_camera_can_put_a_point_anywhere_on_screen(yaw, pitch, x, y):
    point = (np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch))
    rotation = rotations.from_angles(*aim_angles(point, 0.8 * x, 0.45 * y), 0.0)
    right, up, back = Rotation.from_quat(rotation).inv().apply(point)
    assert (right / -back / 0.8, up / -back / 0.45) == pytest.approx((x, y), abs=1e-9)
    assert project(View((0.0, 0.0, 0.0), rotation, 0.8, 0.45), point)[:2] == pytest.approx((x, y), abs=1e-9)


def test_samples_fill_the_whole_ball_evenly():
    points = np.array([in_ball(7, item) for item in range(8000)])
    assert np.bincount((points > 0) @ (1, 2, 4)) == pytest.approx([1000] * 8, rel=0.12)
    assert (np.linalg.norm(points, axis=1) < 0.5).mean() == pytest.approx(1 / 8, abs=0.015)


@given(st.lists(st.floats(-9, 9), max_size=40))
def test_the_heap_gives_the_lowest_first(values):
    keys, items, size, out = np.empty(40), np.empty(40, np.int64), 0, []
    for item, value in enumerate(values):
        size = push(keys, items, size, value, item)
    while size:
        out.append(values[items[0]])
        size = pop(keys, items, size)
    assert out == sorted(values)

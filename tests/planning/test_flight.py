import numpy as np
import pytest
from levels import GROUND, two_rooms, world_of
from scipy.spatial.transform import Rotation

import dollygrip as dg


@pytest.fixture(scope="module")
def field():
    return dg.Roadmap.bake(world_of(GROUND))


@pytest.fixture(scope="module")
def through_door():
    return dg.plan(dg.Roadmap.bake(world_of(*two_rooms())), (-1, 3.5, 1.5), (1, 3.5, 1.5), focus=(5, -3, 1))


def rate(track, order):
    return np.linalg.norm(np.diff(track.positions, order, axis=0), axis=1) / np.diff(track.times)[0] ** order


def turn_rates_deg(track):
    rotations = Rotation.from_quat(track.rotations_xyzw)
    return np.degrees((rotations[1:] * rotations[:-1].inv()).magnitude()) / np.diff(track.times)


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_the_move_eases_from_rest_to_rest_within_its_limits(through_door, fps):
    track = through_door.track(fps=fps, max_speed=2, max_acceleration=1.5)
    assert track.positions[[0, -1]] == pytest.approx(through_door.points[[0, -1]])
    assert 1 < rate(track, 1).max() <= 2.001
    assert rate(track, 2).max() <= 1.5
    assert rate(track, 1)[[0, -1]].max() < 0.01
    assert np.percentile(rate(track, 3), 99) < 40


def test_the_camera_slows_for_the_bend_in_the_door():
    track = dg.plan(dg.Roadmap.bake(world_of(*two_rooms(door_y=-3))), (-1, 3.5, 1.5), (1, 3.5, 1.5)).track()
    speeds, door = rate(track, 1), abs(track.positions[1:, 0]).argmin()
    assert speeds[door] < 0.85 * min(speeds[:door].max(), speeds[door:].max())


def test_speed_is_steady_past_waypoints_that_are_near_and_far_apart(field):
    route = dg.plan(field, (-18, 0, 2), (18, 0, 2), waypoints=[(-2, 0, 2), (-1.9, 0, 2), (-1.5, 0, 2), (8, 0, 2)])
    track = route.track(max_speed=2)
    assert rate(track, 1)[abs(track.positions[1:, 0]) < 12] == pytest.approx(2, rel=0.02)


def test_the_focus_stays_in_the_middle_and_sharp_and_the_horizon_level(through_door):
    track = through_door.track()
    rotations = Rotation.from_quat(track.rotations_xyzw)
    x, y, z = rotations.inv().apply((5, -3, 1) - track.positions).T
    assert np.hypot(x / z, y / z).max() < 0.01
    assert track.focus_distance == pytest.approx(-z, rel=0.01)
    assert abs(rotations.apply((1, 0, 0))[:, 2]).max() < 1e-9


def test_with_no_focus_the_camera_looks_where_it_goes(field):
    track = dg.plan(field, (0, 0, 2), (-6, 8, 2)).track()
    assert Rotation.from_quat(track.rotations_xyzw).apply((0, 0, -1)) @ (-0.6, 0.8, 0) == pytest.approx(1)


def test_flying_straight_over_the_focus_turns_the_view_without_a_whip(field):
    assert turn_rates_deg(dg.plan(field, (-5, 0, 3), (5, 0, 3), focus=(0, 0, 1)).track()).max() < 120


def test_a_given_duration_is_kept_or_refused_with_the_time_needed(through_door):
    assert through_door.track(seconds=3, fps=30).times[-1] == pytest.approx(3)
    with pytest.raises(dg.NoRoute, match=r"needs \d\S* s to keep its limits, not 3 s"):
        through_door.track(seconds=3, max_speed=1)

import numpy as np
import pinhole
import pytest
from scipy.spatial.transform import Rotation

from dollygrip.framing.toric import Pair, Toric, from_toric, place, place_level, screen_ray, to_toric

HALF_HEIGHT = np.tan(np.radians(25))
PIXELS = np.array([960, 540])


def pair_of(points, places):
    rays = (screen_ray(x, y, HALF_HEIGHT * 16 / 9, HALF_HEIGHT) for x, y in np.array(places, float).tolist())
    return Pair(*map(tuple, np.array(points, float).tolist()), *rays)


def pixels_off(camera, points, places):
    return abs((pinhole.screen(*camera, points) - places) * PIXELS).max()


@pytest.mark.parametrize("placing", [place, place_level])
def test_both_points_land_where_they_were_asked_to(placing):
    random = np.random.default_rng(1)
    for _ in range(300):
        points, places = random.normal(size=(2, 3)) * 10 ** random.uniform(-1, 2) + 5e5, random.uniform(-1, 1, (2, 2))
        camera = placing(pair_of(points, places), random.uniform(0.02, 0.98), random.uniform(-3, 3))
        assert pixels_off(camera, points, places) < 0.1


def test_a_level_camera_is_found_wherever_one_took_the_picture():
    random = np.random.default_rng(2)
    for _ in range(300):
        rotation = Rotation.from_euler("xz", [random.uniform(10, 170), random.uniform(0, 360)], degrees=True)
        places = random.uniform(-1, 1, (2, 2))
        rays = np.column_stack([places * HALF_HEIGHT * (16 / 9, 1), [-1, -1]])
        points = rotation.apply(rays * random.uniform(1, 10, (2, 1)))
        camera = place_level(pair_of(points, places), random.uniform(0.05, 0.95), random.uniform(-3, 3))
        assert abs(pinhole.roll_deg(camera[1])) < 1e-4
        assert pixels_off(camera, points, places) < 0.1


@pytest.mark.parametrize("phi", [0.4, np.pi - 0.4])
def test_an_even_two_shot_is_level_from_any_height(phi):
    points, places = [(0, 0, 1.6), (2, 0, 1.6)], [(-0.3, 0.3), (0.3, 0.3)]
    eye, rotation = place_level(pair_of(points, places), 0.5, phi)
    assert eye[0] == pytest.approx(1)
    assert eye[1] < 0 < eye[2] - 1.6
    assert pinhole.roll_deg(rotation) == pytest.approx(0, abs=1e-6)


def test_points_one_above_the_other_shown_side_by_side_take_a_rolled_camera():
    points, places = [(0, 0, 0), (0, 0, 2)], [(-0.5, 0), (0.5, 0)]
    camera = place_level(pair_of(points, places), 0.5, 0.0)
    assert pixels_off(camera, points, places) < 0.1


def test_coordinates_of_known_eyes():
    first, second = (0.0, 0.0, 0.0), (2.0, 0.0, 0.0)
    assert to_toric((1.0, -1.0, 0.0), first, second) == pytest.approx((np.pi / 2, 0.5, 0))
    assert from_toric(Toric(np.pi / 3, 0.5, np.pi / 2), first, second) == pytest.approx((1, 0, 3**0.5))
    assert to_toric((0.0, 0.1, 0.0), first, second).theta < 0.05


def test_an_eye_comes_back_from_its_coordinates():
    for eye, first, second in np.random.default_rng(3).normal(size=(200, 3, 3)).tolist():
        points = tuple(first), tuple(second)
        assert from_toric(to_toric(tuple(eye), *points), *points) == pytest.approx(eye, abs=1e-9)

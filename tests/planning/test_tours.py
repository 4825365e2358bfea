import functools
import itertools
import tomllib

import driving
import levels
import naive
import numpy as np
import pytest
import scanner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import dollygrip as dg

EYE, RADIUS = 1.6, 0.2
STATUE = ((2.7, -0.3, 0), (3.3, 0.3, 1.8))


@functools.cache
def gallery():
    """Two roofed rooms with a statue, a vase, and a gem that is shut in a safe."""
    things = {"statue": STATUE, "vase": ((-5.6, 3.2, 0), (-5.2, 3.6, 1)), "gem": ((-5.1, -3.1, 0.4), (-5, -3, 0.5))}
    return driving.baked(*levels.two_rooms(), *levels.shell((-5.4, -3.4, 0.2), (-4.8, -2.8, 0.8), 0.1), **things)


@functools.cache
def ruin():
    """No roof, and walls 2.4 m high round a floor of 16 by 10 m. The room past x = 12 and y = 6 has no way in.

    The south wall has a window, the west one a gap over nothing, and the closed room a hatch. A low wall, which ends at
    y = 7, crosses the floor at x = 6, and there is a pit east of it.
    """
    floor = [
        ((0, 0, -0.2), (8, 10, 0)),
        ((10, 0, -0.2), (16, 10, 0)),
        ((8, 0, -0.2), (10, 3, 0)),
        ((8, 5, -0.2), (10, 10, 0)),
    ]
    south = [((0, -0.2, 0), (2, 0, 2.4)), ((4, -0.2, 0), (16, 0, 2.4)), ((2, -0.2, 0), (4, 0, 0.9))]
    west = [((-0.2, 0, 0), (0, 4, 2.4)), ((-0.2, 6, 0), (0, 10, 2.4))]
    others = [((0, 10, 0), (16, 10.2, 2.4)), ((16, 0, 0), (16.2, 10, 2.4)), ((5.9, 0, 0), (6.1, 7, 0.5))]
    closed = [((11.9, 6, 0), (12.1, 10, 2.4)), ((12, 5.9, 0), (13, 6.1, 2.4)), ((14, 5.9, 0), (16, 6.1, 2.4))]
    return driving.baked(*floor, *south, *west, *others, *closed, ((13, 5.9, 0), (14, 6.1, 1.1)))


def check(roadmap, track):
    assert np.isfinite(track.positions).all() and np.isfinite(track.rotations_xyzw).all() and not track.cuts
    assert driving.least_clearance(roadmap.world, track, step=0.1) >= roadmap.camera_radius - 0.002
    assert driving.peak_acceleration(track) < 10 and driving.turn_rates(track).max() < 70
    assert abs(driving.roll(track)).max() < 1e-6


def speeds(track):
    return np.linalg.norm(np.diff(track.positions, axis=0), axis=1) / np.diff(track.times)


@pytest.mark.parametrize("seed", range(3))
def test_a_tour_walks_both_rooms_and_not_the_roof(seed):
    track = dg.tour(gallery(), seconds=30, seed=seed, fps=15).track
    check(gallery(), track)
    assert track.times == pytest.approx(np.arange(451) / 15)
    assert track.positions[:, 2] == pytest.approx(EYE, abs=0.05)
    assert track.positions[:, 0].min() < -1 and track.positions[:, 0].max() > 1
    assert speeds(track).mean() > 0.6 and speeds(track).max() < 1.45 and speeds(track)[[0, -1]].max() < 0.05
    assert naive.blocked(gallery().world, track.positions, track.positions + driving.views(track)).mean() < 0.03


@pytest.mark.parametrize("seed", range(4))
def test_without_a_roof_it_stays_over_the_floor_and_lists_the_closed_room(seed):
    tour = dg.tour(ruin(), seconds=40, seed=seed, fps=10, start=(2, 2, 0) if seed % 2 else None)
    check(ruin(), tour.track)
    x, y, z = tour.track.positions.T
    assert z == pytest.approx(EYE, abs=0.05)
    assert ((x > 0) & (x < 16) & (y > 0) & (y < 10)).all() and x.max() > 10
    assert not ((abs(x - 9) < 1) & (abs(y - 4) < 1)).any()
    assert not ((abs(x - 6) < 0.1) & (y < 7)).any() and not ((x > 12) & (y > 6)).any()
    ((what, (east, north, up), area),) = tour.unreached
    assert what == "floor" and 12 < east < 16 and 6 < north < 10 and abs(up) < 0.01 and 7 < area < 25


def test_a_start_picks_the_part():
    tour = dg.tour(ruin(), seconds=10, fps=10, start=(14, 8, 0))
    assert tour.track.positions[0] == pytest.approx((14, 8, EYE), abs=0.05)
    assert (tour.track.positions[:, :2] > (12, 6)).all() and tour.unreached[0].area > 80
    with pytest.raises(dg.NoRoute, match="no floor with room to stand under 9,4,1"):
        dg.tour(ruin(), start=(9, 4, 1))


def test_it_climbs_the_stairs_to_another_storey():
    stairs = [((2 + 0.3 * step, 0, 0), (2.3 + 0.3 * step, 1.2, 0.2 * step + 0.2)) for step in range(15)]
    upstairs = ((0, 1.2, 2.8), (9, 7, 3)), ((6.5, 0, 2.8), (9, 1.2, 3))
    screen = ((0, 3, 3), (7, 3.2, 5.8))  # Or all of the storey would be in view from the stairs.
    house = driving.baked(*levels.shell((0, 0, 0), (9, 7, 5.8)), *stairs, *upstairs, screen)
    tour = dg.tour(house, seconds=45, fps=15)
    check(house, tour.track)
    eyes = tour.track.positions
    assert eyes[:, 2].min() < 1.7 and eyes[:, 2].max() > 4.5 and not tour.unreached
    assert naive.blocked(house.world, eyes, eyes - (0, 0, EYE + 0.42)).all()
    assert not naive.blocked(house.world, eyes, eyes - (0, 0, EYE - 0.42)).any()


def test_it_keeps_to_the_village_on_a_vast_plain():
    huts = [((x, y, 0), (x + 5, y + 5, 4)) for x, y in itertools.product((300, 312, 324), (0, 12))]
    track = dg.tour(driving.baked(((-1000, -1000, -1), (1000, 1000, 0)), *huts), fps=5).track
    assert abs(track.positions - (314, 8, EYE)).max(axis=0) == pytest.approx((0, 0, 0), abs=35)
    assert track.positions[:, 2].max() < 1.7


def test_the_share_seen_agrees_with_a_count_of_points():
    roadmap, random = driving.two_rooms(), np.random.default_rng(0)
    faces = [(2, 0, 96), (2, 3, 96), (1, -4, 36), (1, 4, 36), *((0, x, 24) for x in (-6, -0.11, 0.11, 6))]
    points = []
    for axis, place, area in faces:
        points.append(random.uniform((-6, -4, 0), (6, 4, 3), (area, 3)))
        points[-1][:, axis] = np.clip(place, (-5.99, -3.99, 0.01)[axis], (5.99, 3.99, 2.99)[axis])
    points = np.vstack(points)
    for seconds in (5, 40):
        tour, seen = dg.tour(roadmap, seconds=seconds, fps=2), np.zeros(len(points), bool)
        for eye, turn in zip(tour.track.positions, Rotation.from_quat(tour.track.rotations_xyzw), strict=True):
            x, y, z = turn.inv().apply(points - eye).T
            tried = ~seen & (np.maximum(abs(x) * 9 / 16, abs(y)) < -z * np.tan(np.radians(25)))
            seen[tried] = ~naive.blocked(roadmap.world, eye, points[tried])
        assert tour.seen == pytest.approx(seen.mean(), abs=0.07)
    assert seen.mean() > 0.9


def test_a_tour_depends_on_its_seed_and_not_on_those_before_it():
    fresh = dg.Roadmap.bake(ruin().world)
    dg.tour(ruin(), seconds=8, seed=9, flying=True)
    tours = [dg.tour(ruin(), seconds=20, seed=seed, fps=5) for seed in range(4)]
    again = dg.tour(fresh, seconds=20, seed=3, fps=5)
    assert (again.track.positions == tours[3].track.positions).all() and again.seen == tours[3].seen
    assert (again.track.rotations_xyzw == tours[3].track.rotations_xyzw).all()
    for one, other in itertools.combinations(tours, 2):
        assert np.linalg.norm(one.track.positions - other.track.positions, axis=1).mean() > 0.3


@pytest.mark.parametrize(
    "options", [{}, {"flying": True}, {"start": (-3, 2, 0)}, {"orbit": "statue"}, {"show": "vase"}]
)
def test_a_loop_has_no_seam(options):
    track = dg.tour(gallery(), seconds=30, fps=30, loop=True, **options).track
    assert track.positions[-1] == pytest.approx(track.positions[0], abs=1e-6)
    assert driving.views(track)[-1] == pytest.approx(driving.views(track)[0], abs=1e-6)
    frames = np.r_[: len(track) - 1, :30]
    twice = dg.Track(np.arange(len(frames)) / 30, track.positions[frames], track.rotations_xyzw[frames])
    check(gallery(), twice)
    assert driving.peak_acceleration(twice) < 4 and abs(np.diff(driving.turn_rates(twice))).max() * 30 < 150
    assert naive.length(track.positions) > 8


def test_flying_uses_the_height_and_stays_inside():
    hall = driving.baked(*levels.shell((0, 0, 0), (20, 10, 9)), ((9.8, 0, 0), (10.2, 10, 5)))
    track = dg.tour(hall, seconds=30, fps=15, flying=True).track
    check(hall, track)
    assert ((track.positions > 0) & (track.positions < (20, 10, 9))).all()
    assert track.positions[:, 0].min() < 9 and track.positions[:, 0].max() > 11


@pytest.mark.parametrize("flying", [False, True])
def test_objects_are_shown_in_the_middle_of_the_picture_or_listed(flying):
    tour = dg.tour(gallery(), seconds=30, fps=10, show=["STATUE", "[gv]*"], flying=flying)
    check(gallery(), tour.track)
    for top in ((3, 0, 1.81), (-5.4, 3.4, 1.01)):
        near = np.linalg.norm(tour.track.positions - top, axis=1) < 5
        central = (abs(driving.on_screen(tour.track, np.subtract(top, (0, 0, 0.6)))) < 0.5).all(axis=1)
        assert (near & central).sum() >= 10
    assert [(each.what, each.area) for each in tour.unreached] == [("gem", 0)]


@pytest.mark.parametrize("flying", [False, True])
def test_an_orbit_goes_all_round_and_keeps_its_object_in_the_middle(flying):
    track = dg.tour(gallery(), seconds=25, fps=10, orbit="statue", flying=flying).track
    check(gallery(), track)
    assert np.ptp(np.unwrap(np.angle((track.positions[:, :2] - (3, 0)) @ (1, 1j)))) > 1.9 * np.pi
    assert abs(driving.on_screen(track, (3, 0, 0.9))).max() < 0.01


def test_a_long_tour_of_a_small_room_does_not_dither():
    room = driving.baked(*levels.shell((0, 0, 0), (4, 3, 2.5)))
    track = dg.tour(room, seconds=120, fps=4).track
    check(room, track)
    pans = np.diff(np.unwrap(np.angle(driving.views(track)[:, :2] @ (1, 1j))))
    assert speeds(track).max() < 0.6 and (np.diff(np.sign(pans[abs(pans) > 0.02])) != 0).sum() < 20


@pytest.mark.parametrize("seconds", [0.01, 0.5, 2.0, 7.25])
@pytest.mark.parametrize("loop", [False, True])
def test_the_duration_is_exact_however_short(seconds, loop):
    track = dg.tour(gallery(), seconds=seconds, fps=100, loop=loop).track
    check(gallery(), track) if len(track) > 2 else None
    assert track.times[-1] == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"seconds": 0}, dg.BadInput, "seconds"),
        ({"seconds": 1e6}, dg.BadInput, "over the limit"),
        ({"seed": -1}, dg.BadInput, "seed"),
        ({"speed": 100}, dg.BadInput, "over the limit"),
        ({"eye_height": 0.1}, dg.BadInput, "at least 0.3 m"),
        ({"start": (0, np.nan, 0)}, dg.BadInput, "start"),
        ({"show": "statu"}, dg.BadInput, 'did you mean "statue"'),
        ({"show": "vase", "orbit": "statue"}, dg.BadInput, "one object"),
        ({"show": "gem"}, dg.NoRoute, "cannot be seen"),
        ({"show": ["vase", "statue"], "seconds": 3}, dg.NoRoute, "too short"),
        ({"orbit": "statue", "loop": True, "seconds": 2}, dg.NoRoute, "too short"),
    ],
)
def test_what_cannot_be_done_is_refused_with_the_reason(options, error, words):
    with pytest.raises(error, match=words):
        dg.tour(gallery(), **options)


@settings(max_examples=30)
@given(
    level=st.integers(0, 7),
    seed=st.integers(0, 2**40),
    seconds=st.floats(0.1, 15),
    fps=st.sampled_from([1, 7.5, 24, 60]),
    options=st.fixed_dictionaries(
        {"flying": st.booleans(), "loop": st.booleans(), "eye_height": st.sampled_from([0.5, 1.6])},
        optional={"speed": st.floats(0.1, 6), "start": st.tuples(*[st.floats(-4, 4)] * 3)},
    ),
)
def test_in_any_soup_a_tour_is_clear_or_refused(level, seed, seconds, fps, options):
    try:
        tour = dg.tour(soup(level), seconds=seconds, seed=seed, fps=fps, **options)
    except dg.NoRoute as error:
        assert str(error)
        return
    assert np.isfinite(tour.track.positions).all() and np.isfinite(tour.track.rotations_xyzw).all()
    assert driving.least_clearance(soup(level).world, tour.track, step=0.05) >= RADIUS - 0.002
    assert driving.peak_acceleration(tour.track) < 40 and 0 <= tour.seen <= 1


@functools.cache
def soup(seed):
    """Every other one stands on the ground."""
    roadmap = driving.baked_soup(seed)
    if seed % 2:
        return roadmap
    meshes = [dg.Mesh("soup", roadmap.world.vertices, roadmap.world.faces)]
    return dg.Roadmap.bake(dg.Scene([*meshes, dg.Mesh("ground", *dg.box((-7, -7, -3), (7, 7, -2)))]).world)


def test_in_a_vast_level_a_tour_keeps_to_a_district_that_holds_what_it_must():
    posts = [((x, y, 0), (x + 1, y + 1, 3)) for x, y in itertools.product(range(0, 500, 16), repeat=2)]
    world = levels.world_of(((-10, -10, -1), (510, 510, 0)), *posts, statue=((408, 408, 0), (409, 409, 2)))
    roadmap = dg.Roadmap(world, RADIUS, np.array([(x + 4, y + 4, 2, 1.5) for (x, y, _), _ in posts], float))
    tours = [
        dg.tour(roadmap, seconds=20, fps=2, **each)
        for each in ({"start": (70, 70, 0)}, {"show": "statue"}, {"seed": 1})
    ]
    for tour in tours:
        (low, high), eyes = tour.district, tour.track.positions[:, :2]
        assert (high - low == 160).all() and ((eyes > low - 4) & (eyes < high + 4)).all() and not tour.unreached
    assert tours[0].track.positions[0] == pytest.approx((70, 70, EYE), abs=0.05)
    assert np.linalg.norm(tours[1].track.positions - (408, 408, EYE), axis=1).min() < 6
    assert dg.tour(gallery(), seconds=1).district is None


def test_a_scan_is_toured_inside_and_clear_of_the_true_walls():
    true = levels.world_of(*levels.two_rooms(door_width=1.2))
    points = scanner.scan(true.vertices[true.faces], spacing=0.06)[0]
    track = dg.tour(dg.Roadmap.bake(dg.scene_from_points(points).world), seconds=25, fps=15).track
    assert driving.least_clearance(true, track, step=0.1) >= RADIUS and driving.peak_acceleration(track) < 10
    assert track.positions[:, 2] == pytest.approx(EYE, abs=0.2)
    assert track.positions[:, 0].min() < -1 and track.positions[:, 0].max() > 1


@pytest.mark.parametrize("name", ["courtyards", "dungeon", "office"])
def test_a_real_level_is_toured_where_its_walks_go(data, name):
    folder = data / "cases" / name
    case = tomllib.loads((folder / "case.toml").read_text())
    scene = dg.load(folder / case["level"], up=case["up"], scale=case["scale"])
    roadmap, walk = dg.Roadmap.bake(scene.world), np.loadtxt(folder / "walk-1.csv", delimiter=",", skiprows=1)
    feet = scene.axes.to_world(walk[::10, 1:4])
    eyes = np.vstack([dg.tour(roadmap, seed=seed, fps=2).track.positions for seed in range(2)])
    assert np.linalg.norm(eyes[:, None] - (0, 0, EYE) - feet, axis=2).min() < 1
    assert scene.world.first_hit(eyes, (0, 0, -1)).distances == pytest.approx(EYE, abs=0.45)

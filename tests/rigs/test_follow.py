import functools

import driving
import levels
import naive
import numpy as np
import pytest
from driving import CHEST, RADIUS, run, standing, walking
from hypothesis import given, settings
from hypothesis import strategies as st

import dollygrip as dg
from dollygrip.framing.preferences import Preferences
from dollygrip.geometry.primitives import box
from dollygrip.rigs.graph_follow import GraphFollow

BUILDING = ((-15, 0, 0), (0, 15, 8))
ROUND_THE_CORNER = [(-12, -0.7, 0), (0.7, -0.7, 0), (0.7, 10, 0)]
THERE_AND_BACK = [(-4, 2, 0), (-1, 0, 0), (0.8, 0, 0), (0.8, 3, 0), (4, 3, 0), (1, 0, 0), (-1, 0, 0), (-1, -3, 0)]

both = pytest.mark.parametrize("kind", [dg.Follow, GraphFollow])


@functools.cache
def plain():
    return driving.baked(((-300, -300, -1), (300, 300, 0)))


@functools.cache
def street():
    return driving.baked(levels.GROUND, BUILDING)


@functools.cache
def dead_end():
    walls = [((0, -1, 0), (8, -0.55, 2.2)), ((0, 0.55, 0), (8, 1, 2.2)), ((8, -1, 0), (8.4, 1, 2.2))]
    return driving.baked(levels.GROUND, *walls, ((0, -1, 2.2), (8.4, 1, 2.4)))


def offsets(hero, track):
    return track.positions - driving.chests(hero, track)


def seen(roadmap, hero, track):
    return driving.seen(roadmap.world, track, driving.chests(hero, track))


def assert_clear_and_smooth(roadmap, track):
    assert driving.least_clearance(roadmap.world, track, 0.05) >= RADIUS - 1e-6
    assert driving.peak_acceleration(track) < 40
    assert np.delete(driving.turn_rates(track), np.array(track.cuts, int) - 1).max() < 240
    assert abs(driving.roll(track)).max() < 1e-9


@both
def test_it_opens_behind_the_subject_and_stays_still(kind):
    hero = standing((1, 2, 0), forward=(0, 1, 0))
    track = run(kind(driving.open_ground(), "hero"), hero, 3)
    behind = 4 * np.array([0, -np.cos(np.radians(15)), np.sin(np.radians(15))])
    assert offsets(hero, track) == pytest.approx(np.tile(behind, (181, 1)), abs=1e-3)
    assert driving.on_screen(track, driving.chests(hero, track)) == pytest.approx(0, abs=1e-3)
    assert track.focus_distance == pytest.approx(4, abs=1e-3)


@pytest.mark.parametrize("speed", [1.5, 6.5, 30.0])
@pytest.mark.parametrize("fps", [30, 144])
def test_it_settles_behind_a_steady_runner(speed, fps):
    def hero(t):
        return dg.Subject((0.6 * speed * t, 0.8 * speed * t, 0))

    roadmap = plain()
    track = run(dg.Follow(roadmap, "hero"), hero, 9, fps=fps)
    last = offsets(hero, track)[-fps:]
    assert np.ptp(last, axis=0).max() < 0.002
    assert np.linalg.norm(last[-1]) == pytest.approx(4, abs=0.25)
    assert driving.turn_rates(track)[-fps:].max() < 0.05
    assert not track.cuts


@pytest.mark.parametrize("end", [(4, 3, 0), (0.8, 0.5, 0), (0, 0, 0), (-1, -3, 0), (5.5, 0, 0)])
def test_it_comes_to_rest_when_the_subject_does(end):
    hero = walking([(-4, 2, 0), (-1, 0, 0), (np.clip(end[0], -0.9, 0.6), 0, 0.001), end])
    track = run(dg.Follow(driving.two_rooms(), "hero"), hero, 14, fps=30)
    assert np.ptp(track.positions[-60:], axis=0).max() < 0.001
    assert seen(driving.two_rooms(), hero, track)[-1]


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_a_sprint_round_a_corner_is_never_hidden(fps):
    hero = walking(ROUND_THE_CORNER, 6.0)
    track = run(dg.Follow(street(), "hero"), hero, 5, fps=fps)
    assert seen(street(), hero, track).all()
    assert_clear_and_smooth(street(), track)
    assert not track.cuts


def test_it_keeps_a_runner_through_a_door_and_back():
    hero, roadmap = walking(THERE_AND_BACK, 3.5), driving.two_rooms()
    track = run(dg.Follow(roadmap, "hero"), hero, 8)
    assert seen(roadmap, hero, track).mean() > 0.95
    assert np.linalg.norm(offsets(hero, track), axis=1).min() > 1.2
    assert_clear_and_smooth(roadmap, track)


def test_uneven_steps_a_pause_and_a_hitch_give_much_the_same_path():
    hero = walking([(-15, 0, 0), (0, 0, 0), (5, 12, 0)], 4.0)
    steps = np.random.default_rng(0).uniform(1 / 240, 1 / 24, 250)
    steps[30] = 2.0
    rig, times = dg.Follow(driving.open_ground(), "hero"), np.r_[0, np.cumsum(steps)]
    uneven = run(rig, hero, times=times, each=lambda t: t > 0 and rig.update(0.0, {"hero": hero(t)}))
    even = run(dg.Follow(driving.open_ground(), "hero"), hero, 8)
    expected = np.column_stack([np.interp(times, even.times, axis) for axis in even.positions.T])
    assert np.linalg.norm(uneven.positions - expected, axis=1).max() < 0.5
    assert not uneven.cuts


def test_a_subject_moved_at_50_hz_does_not_shake_a_camera_at_144():
    track = run(
        dg.Follow(driving.open_ground(), "hero"),
        lambda t: dg.Subject((t * 50 // 1 / 10 - 15, 0, 0), (1, 0, 0)),
        6,
        fps=144,
    )
    assert np.ptp(np.diff(track.positions[-144:, 0]) * 144) < 0.1
    assert driving.turn_rates(track)[-144:].max() < 1.0


def test_the_sway_of_a_gait_does_not_nod_the_camera():
    def hero(t):
        return dg.Subject((3 * t - 10, 0.03 * np.sin(6 * t), 0.04 * abs(np.sin(6 * t))), (1, 0, 0))

    # A camera that held it dead centre would turn at up to 4.3 degrees a second.
    assert driving.turn_rates(run(dg.Follow(driving.open_ground(), "hero"), hero, 6))[-120:].max() < 3.0


@pytest.mark.parametrize("distance", [1.5, 2.0, 12.0])
def test_it_stays_behind_a_walker_at_any_distance(distance):
    hero = walking([(-5, 0, 0), (15, 0, 0)], 2.0)
    x, y, z = offsets(hero, run(dg.Follow(driving.open_ground(), "hero", distance=distance), hero, 6, fps=30)).T
    assert np.degrees(np.arctan2(abs(y), -x)).max() < 15
    assert np.hypot(x, z)[-1] == pytest.approx(distance, rel=0.15)


@pytest.mark.parametrize(("scale", "origin"), [(0.05, 0.0), (11.0, 0.0), (1.0, 5e5)])
def test_a_robot_a_dragon_and_a_far_level_are_filmed_alike(scale, origin):
    shift = np.array([origin, origin, 0])
    world = levels.world_of(*(np.multiply(each, scale) + shift for each in levels.two_rooms()))
    roadmap = dg.Roadmap.bake(world, camera_radius=RADIUS * scale)
    hero = walking(np.multiply(THERE_AND_BACK, scale) + shift, 3.5 * scale, height=1.8 * scale)
    track = run(dg.Follow(roadmap, "hero"), hero, 8)
    assert seen(roadmap, hero, track).mean() > 0.95
    assert 2 < np.median(np.linalg.norm(offsets(hero, track), axis=1)) / scale < 4.5
    assert driving.peak_acceleration(track) < 40 * scale


@both
def test_preferences_set_the_view_and_may_change(kind):
    hero = standing((0, 0, 0), forward=(1, 0, 0))
    rig = kind(driving.open_ground(), "hero")

    def change():
        rig.distance, rig.preferences = 6.0, Preferences(angle_deg=90, elevation_deg=30)

    track = run(rig, hero, 8, fps=30, each=driving.at(0.5, change))
    on_its_right = (0, -6 * np.cos(np.radians(30)), 3)
    assert offsets(hero, track)[-1] == pytest.approx(on_its_right, abs=0.3 if kind is dg.Follow else 1.5)
    assert_clear_and_smooth(driving.open_ground(), track)


def test_a_lamp_post_causes_no_lunge():
    roadmap = driving.baked(levels.GROUND, ((-0.05, -2.05, 0), (0.05, -1.95, 6)))
    hero = walking([(-8, 0, 0), (8, 0, 0)], 3.0)
    track = run(dg.Follow(roadmap, "hero", preferences=Preferences(angle_deg=90)), hero, 5)
    assert np.linalg.norm(offsets(hero, track), axis=1).min() > 3.0
    assert driving.peak_acceleration(track) < 10


def test_it_looks_past_a_companion_who_runs_between():
    hero = walking([(-12, 0, 0), (15, 0, 0)], 4.0)

    def both_of_them(t):
        return {"hero": hero(t), "friend": dg.Subject(np.add(hero(t).position, (-1.2, max(2 - t, 0), 0)), height=2.2)}

    track = run(dg.Follow(driving.open_ground(), "hero"), both_of_them, 6)
    friend = dg.World(*box((-1.4, -0.2, -1.3), (-1.0, 0.2, 0.6)))
    assert not naive.blocked(friend, offsets(hero, track)[150:], np.zeros(3)).any()
    assert driving.peak_acceleration(track) < 20


def test_it_rides_in_a_lift():
    roadmap = driving.baked(levels.GROUND)
    for index, side in enumerate(levels.shell((-2, -2, 0.3), (2, 2, 3))):
        roadmap.world.add_mover(f"side {index}", *box(*side))

    def height(t):
        return np.logaddexp(0, 3 * (t - 2))

    def rise(t):
        for name in roadmap.world.movers:
            roadmap.world.place(name, (0, 0, height(t)))

    track = run(dg.Follow(roadmap, "hero"), lambda t: dg.Subject((1, 0, 0.3 + height(t)), (1, 0, 0)), 6, each=rise)
    inside = track.positions[:, 2] - height(track.times)
    assert inside.min() > 1.3 and inside.max() < 3 - RADIUS
    assert not track.cuts


def test_it_gets_through_a_closing_door_or_cuts_and_says_why():
    roadmap, hero = driving.baked(*levels.two_rooms()), walking([(-3, 0, 0), (4, 0, 0)], 3.0)
    roadmap.world.add_mover("door", *box((-0.05, -0.5, 0), (0.05, 0.5, 2.1)))
    track = run(
        dg.Follow(roadmap, "hero"),
        hero,
        6,
        each=lambda t: roadmap.world.place("door", (0, np.clip(6 - 4 * t, 0, 1), 0)),
    )
    assert track.positions[-1, 0] > 0 and seen(roadmap, hero, track)[-1]
    assert len(track.cuts) <= 1 and set(track.cut_reasons) == set(track.cuts)


@both
def test_it_goes_round_by_the_door_when_the_subject_walks_through_the_wall(kind):
    roadmap, hero = driving.baked(*levels.two_rooms(door_y=3.0)), walking([(-3, -3, 0), (3, -3, 0)], 3.0)
    track = run(kind(roadmap, "hero"), hero, 6)
    assert seen(roadmap, hero, track)[-60:].all()
    assert not track.cuts
    assert_clear_and_smooth(roadmap, track)


def test_it_keeps_to_one_of_two_ways_back_that_are_as_good():
    roadmap = driving.baked(*levels.shell((-6, -6, 0), (6, 6, 3)), ((-0.1, -4.5, 0), (0.1, 4.5, 3)))
    hero = walking([(-2, 0, 0), (2, 0, 0)], 3.0)
    track = run(dg.Follow(roadmap, "hero"), hero, 5)
    lost = ~seen(roadmap, hero, track)
    across = track.positions[lost, 1]
    assert lost.sum() < 2.5 * 60 and not track.cuts
    assert min(across.max(), -across.min()) < 1.5


@both
def test_it_cuts_once_when_there_is_no_way_round(kind):
    roadmap = driving.baked(*levels.shell((-6, -4, 0), (6, 4, 3)), ((-0.1, -4, 0), (0.1, 4, 3)))
    hero = walking([(-3, 0, 0), (4, 0, 0)], 3.0)
    track = run(kind(roadmap, "hero"), hero, 5)
    assert len(track.cuts) == 1 and "hero" in track.cut_reasons[track.cuts[0]]
    assert seen(roadmap, hero, track)[track.cuts[0] :].all()
    assert_clear_and_smooth(roadmap, track)


def test_a_teleport_is_one_cut_with_no_glide():
    def hero(t):
        return dg.Subject((4 * t - 10, 0, 0) if t < 1 else (10, 10, 0), (1, 0, 0))

    track = run(dg.Follow(driving.open_ground(), "hero"), hero, 2)
    assert track.cuts == [60]
    assert np.ptp(track.positions[60:], axis=0).max() < 1e-3


def test_a_subject_that_vanishes_is_a_clear_error_and_the_camera_carries_on():
    hero, rig = walking([(-5, 0, 0), (5, 0, 0)]), dg.Follow(driving.open_ground(), "hero")

    def vanish():
        with pytest.raises(dg.BadInput, match='no subject "hero"'):
            rig.update(1 / 60, {})

    track = run(rig, hero, 2, each=driving.at(1, vanish))
    assert np.array_equal(track.positions, run(dg.Follow(driving.open_ground(), "hero"), hero, 2).positions)


def test_it_eases_over_to_another_subject():
    pair = {"hero": dg.Subject((0, 0, 0), (1, 0, 0)), "friend": dg.Subject((3, 5, 0), (1, 0, 0))}
    rig = dg.Follow(driving.open_ground(), "hero")
    track = run(rig, lambda t: pair, 6, each=driving.at(1, lambda: setattr(rig, "subject", "friend")))
    assert driving.on_screen(track, pair["friend"].position + CHEST)[-1] == pytest.approx(0, abs=0.01)
    assert_clear_and_smooth(driving.open_ground(), track)
    assert not track.cuts


def test_it_takes_over_a_moving_camera_without_a_cut():
    hero, rig = walking([(-10, 0, 0), (10, 0, 0)]), dg.Follow(driving.open_ground(), "hero")
    rig.take_over(dg.Camera(np.array([-10.0, -3, 2]), np.array([0.5**0.5, 0, 0, 0.5**0.5])), (2.0, 0.0, 0.0))
    camera = rig.propose(0.01, {"hero": hero(0)})
    assert camera.position == pytest.approx((-9.98, -3, 2), abs=1e-3)
    assert abs(camera.rotation_xyzw @ (0.5**0.5, 0, 0, 0.5**0.5)) > 0.9999 and not camera.cut_reason


@both
@pytest.mark.parametrize("cuts", [False, True])
def test_in_a_dead_end_it_cuts_only_if_allowed_and_keeps_its_side(kind, cuts):
    hero = walking([(-5, 0, 0), (7.4, 0, 0)], 1.5)
    leading = Preferences(angle_deg=170, elevation_deg=5, angle_weight=5)
    track = run(kind(dead_end(), "hero", preferences=leading, cuts=cuts), hero, 10, fps=30)
    chosen = [cut for cut in track.cuts if "no smooth way out" not in track.cut_reasons[cut]]  # Not by the guard.
    assert len(chosen) == cuts
    for cut in chosen:
        before, after = (each / np.linalg.norm(each) for each in offsets(hero, track)[cut - 1 : cut + 1])
        assert before @ after < np.cos(np.radians(30))
        assert before[1] * after[1] > 0 or min(abs(before[1]), abs(after[1])) < np.sin(np.radians(5))
        assert seen(dead_end(), hero, track).all()
    assert_clear_and_smooth(dead_end(), track)


def test_cuts_are_not_taken_where_a_move_will_do():
    hero = walking([(-8, 0, 0), (8, 0, 0), (-8, 1, 0), (0, 8, 0)], 4.0)
    assert not run(dg.Follow(driving.open_ground(), "hero", cuts=True), hero, 10, fps=30).cuts


def test_prediction_helps_the_graph_round_a_corner():
    hero = walking([(-12, -0.7, 0), (0.7, -0.7, 0), (0.7, 1, 0), (0.7, 10, 0)], 6.0)
    blind, seeing = (run(GraphFollow(street(), "hero", prediction_s=each), hero, 5) for each in (0, 1))
    assert seen(street(), hero, seeing).mean() > seen(street(), hero, blind).mean()


@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(-7, 7), st.floats(-5, 5), st.floats(-1, 2)), min_size=2, max_size=4, unique=True))
def test_no_walk_takes_the_camera_into_a_wall(points):
    hero, roadmap = walking([(-3, 0, 0.01), *points], 6.0), driving.two_rooms()
    track = run(dg.Follow(roadmap, "hero"), hero, 4, fps=30)
    assert_clear_and_smooth(roadmap, track)
    assert set(track.cut_reasons) == set(track.cuts)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda roadmap: dg.Follow(roadmap, "hero", distance=-1), "distance must be above 0"),
        (lambda roadmap: setattr(dg.Follow(roadmap, "hero"), "distance", np.nan), "distance must be above 0"),
        (lambda roadmap: dg.Follow(roadmap, "hero", preferences={"angle_deg": 9}), "preferences must be"),
        (lambda roadmap: GraphFollow(roadmap, "hero", prediction_s=-1), "prediction_s must be from 0"),
        (lambda roadmap: Preferences(elevation_deg=90), "elevation_deg must be from"),
        (lambda roadmap: Preferences(angle_weight=np.nan), "angle_weight must be 0 or more"),
    ],
)
def test_a_bad_setting_is_named(make, message):
    with pytest.raises(dg.BadInput, match=message):
        make(driving.open_ground())

import functools

import levels
import numpy as np
import pytest
from driving import (
    CHEST,
    RADIUS,
    Scripted,
    at,
    baked,
    chests,
    least_clearance,
    on_screen,
    open_ground,
    peak_acceleration,
    roll,
    run,
    seen,
    standing,
    turn_rates,
    two_rooms,
    walking,
)

import dollygrip as dg
from dollygrip.rigs.presets import FirstPerson, ThirdPerson, TopDown
from dollygrip.rigs.stack import Stack
from dollygrip.rigs.stages.fixed import Fixed
from dollygrip.rigs.travel import Travel

STILL = standing((0, 0, 0))


def tripod(roadmap, position, **lens):
    return Stack(roadmap, "hero", Fixed(position), **lens)


def blended(first, second, hero, seconds, until, **options):
    """The track of a switch at 0.5 s."""
    travel = Travel(first, **options)
    return run(travel, hero, until, each=at(0.5, lambda: travel.switch(second, seconds=seconds)))


def assert_smooth(roadmap, track):
    assert not track.cuts
    assert least_clearance(roadmap.world, track) >= RADIUS - 1e-6
    assert peak_acceleration(track) < 40
    assert turn_rates(track).max() < 240


@functools.cache
def corner():
    return baked(levels.GROUND, ((-9, -9, 0), (-1, -1, 9)))


def test_in_the_open_it_is_the_rig_that_it_wraps():
    hero = walking([(-8, 0, 0), (-2, 0, 0), (2, 3, 0)])
    plain, wrapped = (run(wrap(ThirdPerson(open_ground(), "hero")), hero, 5) for wrap in (lambda rig: rig, Travel))
    assert wrapped.positions == pytest.approx(plain.positions, abs=1e-6)
    assert wrapped.rotations_xyzw == pytest.approx(plain.rotations_xyzw, abs=1e-6)


def test_third_person_follows_through_a_door_and_settles():
    hero = walking([(-2, -2.5, 0), (-1.5, 0, 0), (1.2, 0, 0), (1.5, 2, 0), (4, 3, 0)])
    track = run(Travel(ThirdPerson(two_rooms(), "hero")), hero, 10)
    assert_smooth(two_rooms(), track)
    assert seen(two_rooms().world, track, chests(hero, track)).mean() > 0.93
    assert np.ptp(track.positions[-30:], axis=0).max() < 0.005


def test_a_wish_that_leaps_to_the_next_room_is_reached_by_the_door():
    rig = Scripted(two_rooms(), lambda t: (-2 if t < 0.2 else 2, 3, 2))
    track = run(Travel(rig), standing((4, 0, 0)), 5)
    assert_smooth(two_rooms(), track)
    assert track.positions[-1] == pytest.approx((2, 3, 2), abs=0.01)


def test_a_blend_takes_the_time_asked_eases_and_swings_round_the_subject():
    second = tripod(open_ground(), (0, 4, 3), lens=dg.Lens(fov_y_deg=30))
    track = blended(tripod(open_ground(), (-4, 0, 2)), second, STILL, 2, 3)
    left = np.linalg.norm(track.positions - (0, 4, 3), axis=1)
    assert left[135] > 0.01 > 1e-6 > left[150]
    assert peak_acceleration(track) < 15
    assert np.linalg.norm(track.positions - CHEST, axis=1).min() > 4
    assert abs(on_screen(track, CHEST)).max() < 1e-3
    assert track.fov_y_deg[[29, 150]] == pytest.approx((50, 30))


@pytest.mark.parametrize("seconds", [2.5, None])
def test_a_blend_goes_round_a_corner_and_keeps_the_subject(seconds):
    first, second = tripod(corner(), (-7, 0, 2)), tripod(corner(), (0, -7, 2))
    track = blended(first, second, standing((2, 2, 0)), seconds, 5)
    assert_smooth(corner(), track)
    assert seen(corner().world, track, CHEST + np.array([2, 2, 0])).all()
    assert track.positions[185 if seconds else -1] == pytest.approx((0, -7, 2), abs=0.2)


def test_a_blend_too_short_to_be_smooth_arrives_late():
    track = blended(tripod(two_rooms(), (-4, 3, 2)), tripod(two_rooms(), (4, 3, 2)), standing((3, -2, 0)), 0.1, 5)
    assert_smooth(two_rooms(), track)
    assert track.positions[-1] == pytest.approx((4, 3, 2), abs=0.01)


@pytest.mark.parametrize("pillar", [False, True])
def test_a_half_turn_keeps_the_side_that_it_chose_while_the_subject_crosses(pillar):
    roadmap = baked(levels.GROUND, ((-3, 2, 0), (3, 6, 6)), ((-3, -6, 0), (3, -2, 6))) if pillar else open_ground()

    def weaving(t):
        return dg.Subject((0, 0.2 * np.sin(5 * t), 0))

    track = blended(tripod(roadmap, (-5, 0, 2)), tripod(roadmap, (5, 0, 2)), weaving, 3, 4)
    yaws = np.unwrap(np.arctan2(track.positions[:, 1], track.positions[:, 0]))
    assert abs(np.diff(yaws)).sum() < np.pi + 0.15
    assert np.linalg.norm(track.positions - chests(weaving, track), axis=1).min() > 1.2
    assert_smooth(roadmap, track)


def test_a_round_of_switches_behind_a_runner_is_level_and_ends_on_each_rig():
    hero, kinds = walking([(-19, 0, 0), (19, 0, 0)]), [FirstPerson, TopDown, ThirdPerson]
    travel, switches = Travel(ThirdPerson(open_ground(), "hero")), iter(kinds)

    def switch(t):
        if round(t * 60) in (60, 300, 540):
            travel.switch(next(switches)(open_ground(), "hero"))

    track = run(travel, hero, 12.9, each=switch)
    assert_smooth(open_ground(), track)
    assert abs(roll(track)).max() < 0.01
    for kind, frame in zip(kinds, (295, 535, 750), strict=True):
        assert track.positions[frame] == pytest.approx(
            run(kind(open_ground(), "hero"), hero, frame / 60).positions[-1], abs=0.02
        )


def test_a_switch_in_the_middle_of_a_switch_is_smooth():
    first, second = tripod(open_ground(), (-4, 0, 2)), tripod(open_ground(), (0, 4, 2))
    travel = Travel(first)
    there, back = at(0.1, lambda: travel.switch(second, seconds=2)), at(1, lambda: travel.switch(first, seconds=2))
    track = run(travel, STILL, 3.5, each=lambda t: (there(t), back(t)))
    assert peak_acceleration(track) < 25
    assert track.positions[-1] == pytest.approx((-4, 0, 2), abs=1e-3)


def test_a_blend_to_follow_ends_behind_the_subject():
    hero = walking([(-8, 0, 0), (12, 0, 0)])
    track = blended(tripod(open_ground(), (0, 6, 3)), dg.Follow(open_ground(), "hero"), hero, 2, 6)
    assert_smooth(open_ground(), track)
    assert track.positions[-1] - chests(hero, track)[-1] == pytest.approx((-3.9, 0, 1), abs=1)


def test_a_switch_of_no_length_and_one_with_no_way_through_are_cuts():
    roadmap = baked(*levels.shell((-6, -4, 0), (6, 4, 3)), ((-0.1, -4, 0), (0.1, 4, 3)))
    for seconds, reason in ((0, "switch"), (2, "no way")):
        track = blended(tripod(roadmap, (-4, 3, 2)), tripod(roadmap, (4, 3, 2)), standing((3, 0, 0)), seconds, 1.5)
        assert [reason in each for each in track.cut_reasons.values()] == [True]
        assert track.positions[track.cuts[0]] == pytest.approx((4, 3, 2))


@pytest.mark.parametrize("budget", [3, 200])
def test_a_second_core_gives_the_very_same_track(budget):
    def track(threaded):
        first, second = tripod(two_rooms(), (-4, 3, 2)), tripod(two_rooms(), (4, 3, 2))
        return blended(first, second, standing((3, -2, 0)), 3, 6, budget=budget, threaded=threaded)

    assert (track(True).positions == track(False).positions).all()
    assert track(True).positions[-1] == pytest.approx((4, 3, 2), abs=0.01)

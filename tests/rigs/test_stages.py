import numpy as np
import pytest
from driving import (
    CHEST,
    at,
    chests,
    on_screen,
    open_ground,
    peak_acceleration,
    roll,
    run,
    seen,
    standing,
    turn_rates,
    two_rooms,
    views,
    walking,
)

import dollygrip as dg
from dollygrip.rigs.presets import FirstPerson, SpringArm, ThirdPerson, TopDown
from dollygrip.rigs.stack import Stack
from dollygrip.rigs.stages.auto_focus import AutoFocus
from dollygrip.rigs.stages.composer import Composer
from dollygrip.rigs.stages.confine import Confine
from dollygrip.rigs.stages.fixed import Fixed
from dollygrip.rigs.stages.group import Group
from dollygrip.rigs.stages.handheld import HandHeld
from dollygrip.rigs.stages.orbit import Orbit
from dollygrip.rigs.stages.physical import Physical
from dollygrip.rigs.stages.rail import Rail
from dollygrip.rigs.stages.shake import Shake
from dollygrip.rigs.stages.shoulder import Shoulder
from dollygrip.rigs.stages.zoom import Zoom

STILL = standing((0, 0, 0))
RUNNER = walking([(-15, 0, 0), (15, 0, 0)], 5)
BEHIND = np.array([-4 * np.cos(np.radians(15)), 0, 1.3 + 4 * np.sin(np.radians(15))])


def stack(*stages, **options):
    return Stack(open_ground(), "hero", *stages, **options)


def test_third_person_stands_behind_and_swings_round_a_turn_without_a_jolt():
    hero = walking([(0, 0, 0), (6, 0, 0), (0, 0.1, 0)], 4)
    track = run(ThirdPerson(open_ground(), "hero"), hero, 9)
    assert track.positions[0] == pytest.approx(BEHIND)
    assert track.positions[-1] == pytest.approx(BEHIND * (-1, 1, 1), abs=0.1)
    assert peak_acceleration(track) < 39
    assert abs(on_screen(track, chests(hero, track))).max() < 0.4


def test_a_subject_without_a_forward_faces_the_way_it_moves():
    track = run(ThirdPerson(open_ground(), "hero"), lambda t: dg.Subject((0, -min(t, 2), 0)), 7)
    assert views(track)[-1, 1] < -0.96


def test_first_person_sees_from_the_eyes_and_looks_where_the_player_does():
    rig = FirstPerson(open_ground(), "hero")
    track = run(rig, RUNNER, 4, each=at(3, lambda: rig.turn(90, 30)))
    assert track.positions[-1] == pytest.approx(RUNNER(4).position + np.array([0, 0, 1.65]), abs=1e-3)
    assert views(track)[179] == pytest.approx((1, 0, 0))
    assert views(track)[180] == pytest.approx((0, np.sqrt(0.75), 0.5))


def test_top_down_keeps_north_up_whichever_way_the_subject_turns():
    hero = walking([(0, 0, 0), (3, 0, 0), (3, -3, 0)])
    track = run(TopDown(open_ground(), "hero", pitch_deg=90), hero, 5)
    assert track.positions[-1] == pytest.approx((3, -3, 13.3), abs=0.01)
    assert turn_rates(track).max() < 1e-6
    assert on_screen(track, np.array([3, -2, 1.3]))[-1, 1] > 0.1


def test_a_spring_arm_draws_in_at_a_wall_and_lets_out_again():
    hero = walking([(-4.5, 2, 0), (-1, 2, 0)], 2)
    track = run(SpringArm(two_rooms(), "hero"), hero, 6)
    assert track.positions[0, 0] == pytest.approx(-5.8, abs=0.02)
    assert track.positions[-1] == pytest.approx(BEHIND + np.array([-1, 2, 0]), abs=0.02)
    assert seen(two_rooms().world, track, chests(hero, track)).all()


def test_an_orbit_stays_where_the_player_left_it_and_then_recentres():
    orbit = Orbit(recentre_after_s=2)
    track = run(stack(orbit), STILL, 9, each=lambda t: 0.5 < t < 1.505 and orbit.turn(1.5, -0.25))
    assert track.positions[200] == pytest.approx((0, -4 * np.cos(np.pi / 6), 3.3), abs=0.01)
    assert track.positions[-1] == pytest.approx(BEHIND, abs=0.02)


def test_the_player_cannot_orbit_over_the_pole():
    orbit = Orbit(recentre_after_s=None)
    track = run(stack(orbit), STILL, 4, each=lambda t: orbit.turn(0, -1))
    assert (views(track)[:, 0] > 0).all()
    assert views(track)[-1, 2] == pytest.approx(-np.sin(np.radians(85)))


def test_over_the_shoulder_puts_the_subject_to_one_side_and_swaps():
    shoulder = Shoulder()
    track = run(stack(Orbit(distance=2), shoulder), STILL, 3, each=at(1, shoulder.swap))
    across = on_screen(track, CHEST)[:, 0]
    assert across[0] == pytest.approx(-0.55 / 2 / np.tan(np.radians(25)) / (16 / 9))
    assert across[-1] == pytest.approx(-across[0], abs=1e-3)
    assert abs(np.diff(across)).max() < 0.04


def test_a_physical_camera_trails_by_its_lag_and_settles_without_a_swing():
    rigid, heavy = (run(stack(Orbit(), *more), RUNNER, 10) for more in ([], [Physical(lag_s=0.4)]))
    gaps = rigid.positions[:, 0] - heavy.positions[:, 0]
    assert gaps[300] == pytest.approx(5 * 0.4, abs=0.01)
    assert gaps.min() > -1e-9
    assert gaps[-1] < 1e-3


def test_the_composer_puts_the_subject_at_its_place_with_a_level_horizon():
    track = run(stack(Fixed((3, -5, 4)), Composer(screen=(-1 / 3, 1 / 3))), STILL, 0.1)
    assert on_screen(track, CHEST)[-1] == pytest.approx((-1 / 3, 1 / 3))
    assert abs(roll(track)).max() < 1e-9


def test_nothing_turns_while_the_subject_is_in_the_dead_zone():
    fidget = lambda t: dg.Subject((0.5 * np.sin(3 * t), 0, 0))  # noqa: E731
    assert turn_rates(run(stack(Fixed((0, -6, 2)), Composer(dead_zone=(0.15, 0.1))), fidget, 3)).max() < 1e-6


def test_the_soft_zone_holds_a_runner_whom_the_lag_would_lose():
    def furthest(soft_zone):
        track = run(stack(Fixed((0, -6, 2)), Composer(lag_s=2, soft_zone=soft_zone)), RUNNER, 6)
        return abs(on_screen(track, chests(RUNNER, track))[:, 0]).max()

    assert furthest((0.4, 0.4)) < 0.5 < 1 < furthest((9, 9))


def test_look_ahead_leaves_room_in_front_of_a_runner():
    track = run(stack(Fixed((0, -10, 2)), Composer(look_ahead_s=1)), RUNNER, 3)
    assert on_screen(track, chests(RUNNER, track))[-1, 0] < -0.1


@pytest.mark.parametrize("by", ["dolly", "zoom"])
def test_a_group_fills_the_picture_and_a_change_of_members_eases(by):
    def group(t):
        pair = {"hero": dg.Subject((0, 0, 0), (0, 1, 0)), "friend": dg.Subject((2, 0, 0))}
        return pair | ({"late": dg.Subject((8, 0, 0))} if 1 < t < 6 else {})

    track = run(stack(Orbit(distance=9), Group(by=by)), group, 13)
    left, right = (on_screen(track, np.array([x, 0, 0.9]))[:, 0] for x in (-0.27, 8.27))
    assert max(-left[350], right[350]) == pytest.approx(0.7, abs=0.05)
    assert min(-left[350], right[350]) > 0.45
    assert abs(np.diff(left)).max() < 0.02
    assert peak_acceleration(track) < 20
    assert left[-1] == pytest.approx(left[0], abs=0.01)


def test_a_rail_is_run_at_an_even_speed_however_its_points_are_spaced():
    points = [(-9, 4, 2), (-8.9, 4, 2), (-8, 4.2, 2), (3, 7, 2), (3.5, 7, 2), (9, 4, 3)]
    track = run(stack(Rail(points, speed=2)), STILL, 13)
    speeds = np.linalg.norm(np.diff(track.positions, axis=0), axis=1) * 60
    assert speeds[150:540] == pytest.approx(2, rel=0.01)
    assert track.positions[[0, -1]] == pytest.approx(np.array(points)[[0, -1]], abs=0.01)


def test_a_rail_keeps_abreast_of_the_subject_and_stops_at_its_end():
    track = run(stack(Rail([(-20, 4, 2), (5, 4, 2)], lag_s=0.2)), RUNNER, 7)
    assert track.positions[150] == pytest.approx((RUNNER(2.5 - 0.28).position[0], 4, 2), abs=0.05)
    assert track.positions[-1] == pytest.approx((5, 4, 2), abs=1e-3)


@pytest.mark.parametrize(
    "corners", [[(-9, 3, 1), (2, 7, 2)], [(-9, 5, 1), (2, 8, 1), (2, 3, 1), (2, 5, 4)]], ids=["box", "hull"]
)
def test_a_confined_camera_stays_in_its_volume_and_on_its_subject(corners):
    track = run(stack(Orbit(heading_deg=-60), Confine(corners)), RUNNER, 7)
    assert (track.positions >= np.min(corners, axis=0) - 1e-6).all()
    assert (track.positions <= np.max(corners, axis=0) + 1e-3).all()
    assert np.ptp(track.positions[:, 0]) > 9
    assert abs(on_screen(track, chests(RUNNER, track))).max() < 0.3


def test_hand_held_noise_is_bounded_seeded_and_the_same_at_any_frame_rate():
    slow, quick, other = (
        run(stack(Orbit(), HandHeld(seed=seed)), STILL, 6, fps=fps) for seed, fps in ((1, 24), (1, 120), (2, 24))
    )
    assert slow.rotations_xyzw == pytest.approx(quick.rotations_xyzw[::5])
    assert abs(slow.rotations_xyzw - other.rotations_xyzw).max() > 1e-3
    assert 0.2 < np.degrees(np.arccos(views(slow) @ (CHEST - BEHIND) / 4)).max() < 1.2 * np.sqrt(2)


def test_a_shake_starts_at_once_fades_with_distance_and_leaves_no_trace():
    def shaken(place):
        shake = Shake()
        return run(stack(Orbit(), Physical(), shake), STILL, 5, each=at(0.5, lambda: shake.kick(at=place)))

    near, far = shaken(BEHIND), shaken(BEHIND + np.array([24, 0, 0]))
    assert turn_rates(near)[28] < 1e-6 < 1 < turn_rates(near)[29]
    assert turn_rates(far).max() == pytest.approx(turn_rates(near).max() / 10, rel=0.05)
    assert near.rotations_xyzw[-1] == pytest.approx(near.rotations_xyzw[0])


def test_auto_focus_is_on_the_subject_even_where_a_wall_holds_the_camera():
    hero = walking([(-1, 0, 0), (-4, 0, 0)])
    track = run(ThirdPerson(two_rooms(), "hero", AutoFocus(), heading_deg=0), hero, 4)
    depths = np.einsum("ij,ij->i", chests(hero, track) - track.positions, views(track))
    assert depths[-1] < 2.5
    assert track.focus_distance[[0, -1]] == pytest.approx(depths[[0, -1]], rel=0.05)


def test_auto_focus_in_first_person_is_on_the_wall_ahead():
    track = run(FirstPerson(two_rooms(), "hero", AutoFocus(centre=True)), standing((-3, 2, 0)), 0.1)
    assert track.focus_distance[-1] == pytest.approx(2.9)


def test_a_zoom_eases_from_degrees_to_millimetres():
    zoom = Zoom(fov_y_deg=60)
    track = run(
        stack(Orbit(), zoom, lens=dg.Lens(aspect=1.5)), STILL, 4, each=at(0.5, lambda: zoom.to(focal_length_mm=50))
    )
    assert track.fov_y_deg[[0, -1]] == pytest.approx((60, 26.99), abs=0.01)  # A 50 mm lens on 36 x 24 mm.
    assert abs(np.diff(track.fov_y_deg)).max() < 1.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Orbit(distance=-1), "Orbit: distance must be a number, 0 or more"),
        (lambda: Orbit().turn(float("nan")), "left_deg must be a number"),
        (lambda: Composer(dead_zone=(0.9, 0.9)), "dead_zone from 0 to soft_zone"),
        (lambda: Rail([(0, 0, 0), (0, 0, 0)]), "two different places"),
        (lambda: Confine([(0, 0, 0), (1, 1, 0)]), "enclose a volume"),
        (lambda: Group(by="pan"), '"dolly" or "zoom"'),
        (lambda: Zoom(fov_y_deg=50, focal_length_mm=35), "not both"),
        (lambda: stack(Orbit), "takes stages"),
        (lambda: stack(Group(["heroes"])).update(0, {"hero": STILL(0)}), 'did you mean "hero"'),
        (lambda: ThirdPerson(open_ground().world, "hero"), "needs a Roadmap"),
    ],
)
def test_a_bad_setting_is_named(make, message):
    with pytest.raises(dg.BadInput, match=message):
        make()

import levels
import naive
import numpy as np
import pytest
from driving import (
    CHEST,
    RADIUS,
    Scripted,
    at,
    baked,
    least_clearance,
    on_screen,
    open_ground,
    peak_acceleration,
    roll,
    run,
    standing,
    two_rooms,
    walking,
)

import dollygrip as dg
from dollygrip.geometry.primitives import box

HERO = standing((-3, 0, 0))


def test_a_safe_smooth_wish_passes_unchanged():
    def circle(t):
        return -3 + 2.5 * np.cos(2 * t), 2.5 * np.sin(2 * t), 2.0

    track = run(Scripted(two_rooms(), circle), HERO, 3)
    assert abs(track.positions - [circle(t) for t in track.times]).max() < 1e-12


@pytest.mark.parametrize("fps", [24, 60, 240])
@pytest.mark.parametrize("speed", [2, 8, 20])
def test_a_camera_driven_at_a_wall_stops_at_it_without_a_jolt(fps, speed):
    rig = Scripted(two_rooms(), lambda t: (-1 - speed * min(t, 0.1) ** 2 * 5 - speed * max(t - 0.1, 0), 2, 2))
    track = run(rig, HERO, 4, fps=fps)
    assert least_clearance(rig.roadmap.world, track) >= RADIUS - 1e-9
    assert peak_acceleration(track) < 40
    assert not track.cuts
    assert track.positions[-1] == pytest.approx((-5.8, 2, 2), abs=0.03)


def test_it_slides_along_a_wall_and_keeps_the_subject_in_its_place():
    track = run(Scripted(two_rooms(), lambda t: (-5 - t, -3 + 2 * t, 2)), HERO, 3)
    assert track.positions[-1] == pytest.approx((-5.8, 3, 2), abs=0.05)
    assert abs(on_screen(track, HERO(0).position + CHEST)).max() < 1e-3
    assert abs(roll(track)).max() < 1e-6


def test_it_comes_to_rest_in_a_corner():
    track = run(Scripted(two_rooms(), lambda t: np.add((-5, 3, 2), np.multiply((-2, 2, 2), min(t, 1)))), HERO, 4)
    assert track.positions[-1] == pytest.approx((-5.8, 3.8, 2.8), abs=0.02)
    assert np.ptp(track.positions[-30:], axis=0).max() < 1e-4


def test_a_wish_that_leaps_is_reached_without_a_jolt_or_an_overshoot():
    track = run(Scripted(open_ground(), lambda t: (0 if t < 0.5 else 5, 3, 2)), HERO, 3)
    assert peak_acceleration(track) < 40
    assert track.positions[:, 0].max() < 5.01
    assert track.positions[-1] == pytest.approx((5, 3, 2))


@pytest.mark.parametrize("speed", [1.5, 5])
@pytest.mark.parametrize("aside", [0, 0.1])
def test_a_subject_that_backs_the_camera_against_a_wall_is_given_way_to(speed, aside):
    hero = walking([(-1, aside, 0), (-5.7, aside, 0)], speed)
    track = run(Scripted(two_rooms(), lambda t: (-5.5, 0, 1.3)), hero, 8)
    spine = np.array([hero(t).position for t in track.times]) + np.outer(
        track.positions[:, 2].clip(0.27, 1.53), (0, 0, 1)
    )
    assert np.linalg.norm(track.positions - spine, axis=1).min() >= 0.27 + RADIUS - 1e-6
    assert not track.cuts
    assert peak_acceleration(track) < 40
    assert np.ptp(track.positions[-30:], axis=0).max() < 0.005


def test_a_mover_pushes_the_camera_ahead_of_it_and_lets_it_back():
    roadmap, van = baked(levels.GROUND), box((-1, -1, 0), (1, 1, 3))
    roadmap.world.add_mover("van", *van)

    def front(t):
        return 3 - 4 * np.sin(min(t, np.pi))

    rig = Scripted(roadmap, lambda t: (0, 5, 2))
    track = run(rig, HERO, 5, each=lambda t: roadmap.world.place("van", (front(t) + 1, 5, 0)))
    assert not track.cuts
    assert peak_acceleration(track) < 40
    assert min(front(t) - x for t, x in zip(track.times, track.positions[:, 0], strict=True)) >= RADIUS - 1e-6
    assert track.positions[-1] == pytest.approx((0, 5, 2))


def test_a_press_that_leaves_no_way_out_gives_a_cut_that_names_it():
    roadmap = baked(*levels.two_rooms())
    roadmap.world.add_mover("press", *box((-0.05, -4, 0), (0.05, 4, 3)))
    rig = Scripted(roadmap, lambda t: (-5, 2, 2))
    track = run(rig, HERO, 2, each=lambda t: roadmap.world.place("press", (max(-4 - 2 * t, -5.9), 0, 0)))
    assert list(track.cut_reasons.values()) == ['"press" left the camera no smooth way out']
    assert (abs(track.positions[:, 0] - np.maximum(-4 - 2 * track.times, -5.9)) >= 0.05 + RADIUS - 1e-6).all()
    assert least_clearance(roadmap.world, track) >= RADIUS - 1e-9


def test_a_mover_too_quick_to_see_does_not_pass_through_the_camera_in_silence():
    roadmap = baked(levels.GROUND)
    roadmap.world.add_mover("blade", *box((2, 0, 0), (2.01, 9, 9)))
    slash = at(0.5, lambda: roadmap.world.place("blade", (-4, 0, 0)))
    assert run(Scripted(roadmap, lambda t: (0, 5, 2)), HERO, 1, each=slash).cuts == [30]


@pytest.mark.parametrize("x", [-0.25, -0.1, 0.0, 0.05, 0.15])
def test_a_start_in_a_wall_gets_clear_on_the_subjects_side(x):
    track = run(Scripted(two_rooms(), lambda t: (x, 2, 2)), HERO, 1)
    assert (track.positions[:, 0] <= -0.1 - RADIUS).all()
    assert np.linalg.norm(track.positions[0] - (x, 2, 2)) < 0.8
    assert not track.cuts


def test_the_near_plane_is_fitted_into_the_sphere():
    camera = Scripted(two_rooms(), lambda t: (-7, 0, 2), lens=dg.Lens(fov_y_deg=120, near=1)).update(
        0, {"hero": HERO(0)}
    )
    assert camera.lens.near * np.sqrt(1 + 3 * (1 + (16 / 9) ** 2)) == pytest.approx(RADIUS)


def test_a_pause_holds_the_picture_in_new_arrays():
    rig = Scripted(open_ground(), lambda t: (t, 3, 2))
    run(rig, HERO, 0.5)
    before, paused = rig.camera, rig.update(0, {"hero": HERO(0)})
    assert (paused.position == before.position).all()
    assert not np.shares_memory(paused.position, before.position)


@pytest.mark.parametrize(
    ("dt", "subjects", "message"),
    [
        (-0.1, {"hero": HERO(0)}, "dt must be"),
        (float("nan"), {"hero": HERO(0)}, "dt must be"),
        (float("inf"), {"hero": HERO(0)}, "dt must be"),
        (None, {"hero": HERO(0)}, "dt must be"),
        (0.1, {"Hero": HERO(0)}, 'no subject "hero"; did you mean "Hero"'),
        (0.1, {"hero": (0, 0, 0)}, "must be a Subject"),
        (0.1, HERO(0), "subjects must be like"),
    ],
)
def test_bad_input_is_named(dt, subjects, message):
    with pytest.raises(dg.BadInput, match=message):
        Scripted(open_ground(), lambda t: (0, 3, 2)).update(dt, subjects)


def test_all_that_hides_the_subject_is_listed_and_nothing_else():
    things = {"hedge": ((1, -1, 0), (1.5, 1, 1.4)), "sign": ((3, -1, 1.2), (3.1, 1, 2)), "shed": ((1, 3, 0), (2, 4, 3))}
    rig = Scripted(baked(levels.GROUND, **things), lambda t: (6, 0, 1.5))
    rig.roadmap.world.add_mover("cart", *box((4, -1, 0), (4.5, 1, 2)))
    rig.update(0, {"hero": HERO(0), "guard": dg.Subject((-1, 0, 0)), "cat": dg.Subject((-1, 2, 0))})
    assert sorted(rig.occluders()) == ["cart", "guard", "hedge", "sign"]
    assert naive.clearance(rig.roadmap.world, rig.camera.position) > RADIUS

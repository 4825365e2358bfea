"""One subject, filmed with hindsight."""

import naive
import numpy as np
import pinhole
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from levels import GROUND, shell, two_rooms, world_of
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry.primitives import box

THERE_AND_BACK = [(-4, -3, 0), (-1, 0, 0), (1, 0, 0), (2.5, 3, 0), (4, -2, 0), (1, 0, 0), (-1, 0, 0), (-3, 3, 0)]


def walk(corners, speed=3.0, wait_s=1.0, scale=1.0, origin=(0, 0, 0)):
    """Along a polyline with its corners rounded, and then a wait."""
    corners = np.array(corners, float)
    arrivals = np.r_[0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))] / speed
    times = np.arange(round((arrivals[-1] + wait_s) * 60) + 1) / 60
    feet = np.column_stack([np.interp(times, arrivals, axis) for axis in corners.T])
    return dg.Motion(times, gaussian_filter1d(feet, 6, axis=0, mode="nearest") * scale + origin, height=1.8 * scale)


def in_view(level, track, motion):
    feet, shown = motion.resampled(track.times).positions, 0
    for height in (0.9, 1.3, 1.65):
        points = feet + np.array([0, 0, height * motion.scale])
        framed = (abs(pinhole.screen(track.positions, track.rotations_xyzw, points)) < 1).all(axis=1)
        shown += framed & ~naive.blocked(level, track.positions, points)
    return shown >= 2


def assert_clear_and_smooth(level, track, scale=1.0):
    dt = track.times[1] - track.times[0]
    for frames in np.split(np.arange(len(track)), track.cuts):
        positions, rotations = track.positions[frames], Rotation.from_quat(track.rotations_xyzw[frames])
        assert naive.clearance(level, naive.densify(positions, 0.04 * scale)).min() >= 0.2 * scale
        assert np.linalg.norm(np.diff(positions, 2, axis=0), axis=1).max() / dt**2 < 40 * scale
        assert np.degrees((rotations[1:] * rotations[:-1].inv()).magnitude()).max() / dt < 240


def assert_flawless(level, track, motion):
    assert not track.cuts
    assert_clear_and_smooth(level, track, motion.scale)
    assert in_view(level, track, motion).all()
    chests = motion.resampled(track.times).positions + np.array([0, 0, 1.3 * motion.scale])
    reach = np.linalg.norm(track.positions - chests, axis=1) / motion.scale
    assert 1.2 < reach.min() <= reach.max() < 8


@pytest.fixture(scope="module")
def rooms():
    return dg.Roadmap.bake(world_of(*two_rooms()))


@pytest.fixture(scope="module")
def field():
    return dg.Roadmap.bake(world_of(((-10, -10, -1), (35, 20, 0))))


@pytest.mark.parametrize("fps", [24, 60, 144])
def test_it_follows_through_a_door_and_back_at_any_frame_rate(rooms, fps):
    motion = walk(THERE_AND_BACK, speed=4.0)
    track, usual = dg.film(rooms, {"hero": motion}, fps=fps), dg.film(rooms, {"hero": motion}, fps=30)
    assert_flawless(rooms.world, track, motion)
    assert track.times[0] == 0 and np.allclose(np.diff(track.times), 1 / fps)
    there = np.column_stack([np.interp(track.times, usual.times, axis) for axis in usual.positions.T])
    assert np.linalg.norm(track.positions - there, axis=1).max() < 0.5


def test_uneven_samples_do_no_harm(rooms):
    even = walk(THERE_AND_BACK)
    times = np.cumsum(np.r_[0, np.random.default_rng(1).uniform(0.005, 0.08, 400)])
    uneven = even.resampled(times[times < even.times[-1]])
    assert_flawless(rooms.world, dg.film(rooms, {"hero": dg.Motion(uneven.times, uneven.positions)}), even)


@pytest.mark.parametrize("speed", [0.0, 5.0, 11.0])
def test_it_settles_four_metres_behind_a_steady_subject(field, speed):
    motion = dg.Motion([0, 30], [(0, -160, 0), (0, 30 * speed - 160, 0)])
    track = dg.film(field, {"hero": motion})
    behind = (0, -4 * np.cos(np.radians(15)), 1.3 + 4 * np.sin(np.radians(15)))
    assert np.allclose(track.positions - motion.resampled(track.times).positions, behind, atol=1e-4)
    assert np.ptp(track.rotations_xyzw, axis=0).max() < 1e-5
    assert np.allclose(track.focus_distance, 4, atol=1e-3)


def test_it_comes_to_rest_after_the_subject_does(field):
    track = dg.film(field, {"hero": walk([(0, 0, 0), (8, 0, 0), (11, 7, 0)], wait_s=30)})
    assert np.ptp(track.positions[track.times > 20], axis=0).max() < 1e-4


def test_it_moves_before_the_subject_turns(field):
    track = dg.film(field, {"hero": walk([(0, 0, 0), (15, 0, 0), (15, 15, 0)])})
    assert track.positions[np.searchsorted(track.times, 4.6), 1] < -0.3


def test_distance_and_lens_are_obeyed(field):
    lens = dg.Lens(fov_y_deg=35, aspect=1.0, near=5.0)
    track = dg.film(field, {"hero": dg.Motion([0, 2], [(0, 0, 0)] * 2)}, distance=9, lens=lens)
    assert np.allclose(np.linalg.norm(track.positions - (0, 0, 1.3), axis=1), 9, atol=1e-3)
    assert (track.fov_y_deg == 35).all() and track.aspect == 1 and track.near < 0.2


@pytest.mark.parametrize(("scale", "origin"), [(0.05, 0), (11, 0), (1, 5e5)])
def test_any_size_anywhere_is_filmed_as_well(scale, origin):
    world = world_of(*(np.array(corners) * scale + origin for corners in two_rooms()))
    motion = walk(THERE_AND_BACK, scale=scale, origin=origin)
    assert_flawless(world, dg.film(dg.Roadmap.bake(world, camera_radius=0.2 * scale), {"hero": motion}), motion)


@settings(max_examples=6)
@given(st.integers(0, 1000))
def test_it_weaves_through_any_colonnade(seed):
    random = np.random.default_rng(seed)
    motion = walk(np.c_[random.uniform(-8, 8, (4, 2)), np.zeros(4)], speed=random.uniform(2, 5))
    spots = [
        spot for spot in random.uniform(-9, 9, (25, 2)) if np.hypot(*(motion.positions[:, :2] - spot).T).min() > 0.8
    ]
    world = world_of(GROUND, *(((x - 0.15, y - 0.15, 0), (x + 0.15, y + 0.15, 6)) for x, y in spots))
    assert_flawless(world, dg.film(dg.Roadmap.bake(world), {"hero": motion}, fps=30), motion)


def test_glass_stops_the_camera_but_is_looked_through():
    walls = [box(*GROUND), box((-10, -2.1, 0), (10, -2, 6))]
    vertices, faces = np.vstack([v for v, _ in walls]), np.vstack([walls[0][1], walls[1][1] + len(walls[0][0])])
    world = dg.World(vertices, faces, see_through=np.arange(len(faces)) >= len(walls[0][1]))
    track = dg.film(dg.Roadmap.bake(world), {"hero": dg.Motion([0, 3], [(0, 0, 0)] * 2)})
    assert np.allclose(track.positions[:, :2], (0, -4 * np.cos(np.radians(15))), atol=0.01)


def test_it_is_through_a_closing_door_in_time():
    world, door = world_of(*two_rooms()), box((-0.05, -0.5, 0), (0.05, 0.5, 2.1))
    world.add_mover("door", *door, poses=dg.Poses([2.8, 3.2], [(0, 1.1, 0), (0, 0, 0)]))
    motion, before = walk([(-5, 0, 0), (4, 0, 0)], speed=2.0), world.solids.copy()
    track = dg.film(dg.Roadmap.bake(world), {"hero": motion})
    assert_flawless(world, track, motion)
    assert (track.positions[track.times >= 3.2, 0] > 0.25).all()
    slid = np.interp(track.times, [2.8, 3.2], [1.1, 0])[:, None] * (0, 1, 0)
    assert naive.clearance(dg.World(*door), track.positions - slid).min() >= 0.2
    assert (world.solids == before).all()


def test_it_keeps_out_of_other_subjects_and_looks_past_them(field):
    hero = walk([(0, 0, 0), (20, 0, 0)])
    giant = dg.Motion(hero.times, hero.positions - (3.5, 0, 0), height=4.0)
    track = dg.film(field, {"hero": hero, "giant": giant}, style="follow")
    assert_flawless(field.world, track, hero)
    lines = np.linspace(track.positions, hero.positions + np.array([0, 0, 1.3]), 40)
    apart = np.linalg.norm((lines - giant.positions)[..., :2], axis=-1)
    assert apart[0].min() > giant.radius + 0.2 and apart.min() > giant.radius


@pytest.mark.parametrize(
    "pins",
    [{3.01: (9, 4, 1)}, {0: (-10, 20, 12)}, {2: (5, -3, 3), 6.5: (22, 3, 0.25)}, {4: (10, 12, 9), 6: (16, 12, 9)}],
)
def test_it_goes_through_its_pins(field, pins):
    motion = walk([(0, 0, 0), (30, 0, 0)])
    track = dg.film(field, {"hero": motion}, fps=100, pins=pins)
    assert not track.cuts and in_view(field.world, track, motion).all()
    assert_clear_and_smooth(field.world, track)
    for time, position in pins.items():
        assert np.allclose(track.positions[round(time * 100)], position, atol=0.002)


def test_it_stands_still_on_a_held_pin(field):
    motion = walk([(0, 0, 0), (30, 0, 0)])
    track = dg.film(field, {"hero": motion}, pins={(3, 6): (14, 5, 2)})
    assert np.allclose(track.positions[180:361], (14, 5, 2), atol=0.002)
    assert not track.cuts and in_view(field.world, track, motion).all()
    assert_clear_and_smooth(field.world, track)


def test_it_leaves_a_pin_in_another_room_by_the_door(rooms):
    motion = dg.Motion([0, 8], [(3, 3, 0)] * 2)
    track = dg.film(rooms, {"hero": motion}, pins={0: (-3, 3, 2)})
    assert not track.cuts and np.allclose(track.positions[0], (-3, 3, 2), atol=0.002)
    assert_clear_and_smooth(rooms.world, track)
    assert in_view(rooms.world, track, motion)[180:].all()


def test_it_gives_up_the_view_rather_than_dash_to_a_hidden_pin(rooms):
    track = dg.film(rooms, {"hero": dg.Motion([0, 10], [(3, 3, 0)] * 2)}, pins={5: (-4, 3, 2)})
    assert not track.cuts and np.allclose(track.positions[300], (-4, 3, 2), atol=0.002)
    assert_clear_and_smooth(rooms.world, track)


def test_a_teleport_is_a_clean_cut(rooms):
    first, second = walk([(-5, -2, 0), (-2, 2, 0)]), walk([(2, -3, 0), (5, 2, 0)])
    feet = np.vstack([first.positions, second.positions])
    motion = dg.Motion(np.arange(len(feet)) / 60, feet)
    track = dg.film(rooms, {"hero": motion})
    assert track.cuts == [len(first.times)]
    assert track.cut_reasons == {len(first.times): '"hero" was teleported'}
    assert_clear_and_smooth(rooms.world, track)
    assert in_view(rooms.world, track, motion).all()


def test_walking_through_a_wall_is_a_clean_cut(rooms):
    motion = dg.Motion([0, 4], [(-4, 3, 0), (4, 3, 0)])
    track = dg.film(rooms, {"hero": motion})
    assert list(track.cut_reasons.values()) == ['"hero" went through a wall']
    assert track.times[track.cuts[0]] == pytest.approx(2, abs=0.04)
    assert_clear_and_smooth(rooms.world, track)
    assert in_view(rooms.world, track, motion)[abs(track.times - 2) > 0.07].all()


def test_a_gap_too_narrow_for_the_camera_is_a_reported_cut():
    world = world_of(*two_rooms(door_width=0.3))
    motion = walk([(-4, 0, 0), (1, 0, 0), (1.5, 3, 0)], wait_s=8)
    track = dg.film(dg.Roadmap.bake(world), {"hero": motion})
    assert list(track.cut_reasons.values()) == ["the camera had no clear way to stay with its subject"]
    assert_clear_and_smooth(world, track)
    assert in_view(world, track, motion).mean() > 0.98


@pytest.mark.parametrize("frames", [1, 2, 3, 9])
def test_the_shortest_takes(rooms, frames):
    motion = dg.Motion(np.arange(frames) / 60, np.tile((3.0, 2.0, 0.0), (frames, 1)))
    track = dg.film(rooms, {"hero": motion})
    assert len(track) == frames and in_view(rooms.world, track, motion).all()


def test_the_same_take_gives_the_same_track_and_tells_its_progress(rooms):
    motions, told = {"hero": walk(THERE_AND_BACK)}, []
    assert np.array_equal(dg.film(rooms, motions).positions, dg.film(rooms, motions, progress=told.append).positions)
    assert told == sorted(told) and told[-1] == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "folow"}, 'did you mean "follow"'),
        ({"fps": 0}, "fps must be above 0"),
        ({"distance": -1}, "distance must be above 0"),
        ({"pins": {9: (3, 0, 1)}}, "pin at 9 s is outside the take"),
        ({"pins": {1: (0, 3, 1)}}, "pin at 1 s puts the camera"),
        ({"pins": {1: (3, 2, 1)}}, "pin at 1 s puts the camera"),
        ({"pins": {1: (3, 0)}}, "must be three numbers"),
        ({"pins": {"soon": (3, 0, 1)}}, "a pin's time"),
        ({"pins": {1: (3, 0, 1), 1.01: (3, 0, 2)}}, "at least 0.1 s after"),
        ({"pins": {1: (3, 0, 1)}, "live": True}, "pins"),
    ],
)
def test_bad_requests_are_explained(rooms, options, message):
    with pytest.raises(dg.BadInput, match=message):
        dg.film(rooms, {"hero": dg.Motion([0, 2], [(3, 2, 0)] * 2)}, **options)


def test_it_leads_where_a_corridor_is_too_narrow_to_pass_its_subject():
    world, motion = world_of(*shell((-15, -0.5, 0), (15, 0.5, 2.2))), walk([(-10, 0, 0), (4, 0, 0), (-10, 0, 0)])
    assert_flawless(world, dg.film(dg.Roadmap.bake(world), {"hero": motion}, fps=30), motion)


def test_it_rides_in_a_lift_shaft():
    world, motion = world_of(*shell((-1, -1, 0), (1, 1, 15))), dg.Motion([0, 4], [(0, 0, 0), (0, 0, 10)])
    assert_flawless(world, dg.film(dg.Roadmap.bake(world), {"hero": motion}, fps=30), motion)


@pytest.mark.parametrize(("style", "live"), [("follow", True), ("coverage", True), ("moves", True), ("moves", False)])
def test_rigs_are_run_through_the_take(style, live):
    world = world_of(GROUND)
    world.add_mover("cart", *box((-1, -1, 0), (1, 1, 1)), poses=dg.Poses([0, 3], [(15, 15, 0), (-15, 15, 0)]))
    motions, before = (
        {"hero": walk([(0, 0, 0), (6, 0, 0)]), "friend": walk([(0, 2, 0), (6, 2, 0)])},
        world.solids.copy(),
    )
    track = dg.film(dg.Roadmap.bake(world), motions, fps=24, style=style, live=live)
    assert len(track) == 73 and dg.score(world, track, motions, allow=["short-shot"]).passed
    assert (world.solids == before).all()

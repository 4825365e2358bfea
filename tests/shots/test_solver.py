import gc
import itertools

import numpy as np
import pinhole
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import GROUND, shell, two_rooms, world_of
from shot_checker import CHEST, HEAD, SIZES, Cameras, Checker, NaiveLevel, point

import dollygrip as dg
from dollygrip.geometry.primitives import box

FIELD, ROOMS = world_of(GROUND), world_of(*two_rooms())
ANN = {"ann": dg.Subject((0, 0, 0), (1, 0, 0))}
PAIR = ANN | {"bob": dg.Subject((1.6, 0, 0), (-1, 0, 0), height=1.7)}
FRONT, BACK, LEVEL = (-20, 0, 20), (160, 180, 200), (-10, 5, 30)


def checked(world, subjects, constraints, **options):
    framing = dg.frame(world, subjects, constraints, **options)
    assert Checker(NaiveLevel(world), subjects, constraints, options.get("camera_radius", 0.2)).faults(framing) == []
    assert all(abs(pinhole.roll_deg(shot.camera.rotation_xyzw)) < 1e-6 for shot in framing.shots)
    return framing


def whole(world, subjects, constraints, **options):
    """The camera of a request that one shot must meet in full."""
    framing = checked(world, subjects, constraints, **options)
    assert (len(framing.shots), framing.relaxed) == (1, ())
    return framing.camera


def test_in_the_open_the_camera_is_at_the_optimum():
    camera = whole(FIELD, ANN, [dg.Vantage("ann", (40, 90, 100), (0, 30, 35)), dg.Distance("ann", (2, 4, 9))])
    assert camera.position == pytest.approx((0, 4 * np.cos(np.pi / 6), 1.3 + 2), abs=0.05)
    assert camera.lens.focus_distance == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("height", [0.1, 1.8, 20])
def test_every_shot_size_at_every_scale(size, height):
    subjects = {"ann": dg.Subject((5e5, 0, 0), (1, 0, 0), height=height)}
    world = world_of(((5e5 - 50 * height, -50 * height, -height), (5e5 + 50 * height, 50 * height, 0)))
    camera = whole(world, subjects, [dg.Size("ann", size)], camera_radius=height / 9)
    assert camera.position[0] > 5e5


def test_a_given_lens_is_kept():
    camera = whole(FIELD, ANN, [dg.Size("ann", "medium")], lens=dg.Lens(fov_y_deg=20, aspect=9 / 16))
    assert (camera.lens.fov_y_deg, camera.lens.aspect) == (20, 9 / 16)


def test_a_small_room_gets_a_wider_lens_for_the_same_size():
    closet = world_of(*shell((-1.7, -1.7, 0), (1.7, 1.7, 2.4)))
    assert (
        whole(closet, ANN, [dg.Size("ann", "full")]).lens.fov_y_deg
        > whole(FIELD, ANN, [dg.Size("ann", "full")]).lens.fov_y_deg
    )


@pytest.mark.parametrize("within", [0, 0.05])
def test_two_subjects_are_placed_to_a_tenth_of_a_pixel(within):
    places = np.array([(-1 / 3, 1 / 3), (0.5, 0.2)])
    wanted = [dg.Place(name, *((v - within, v, v + within) for v in at)) for name, at in zip(PAIR, places, strict=True)]
    camera = dg.frame(FIELD, PAIR, wanted).camera
    assert (
        abs((pinhole.through(camera, [point(each, HEAD) for each in PAIR.values()]) - places) * (960, 540)).max() < 0.1
    )


@pytest.mark.parametrize(("bearing", "x"), [(90, 1 / 3), (-90, -1 / 3), (0, 0)])
def test_lead_room_and_headroom(bearing, x):
    wanted = [
        dg.Vantage("ann", (bearing, bearing), LEVEL),
        dg.LeadRoom("ann", (0.6, 2 / 3, 0.72)),
        dg.Headroom("ann", (0.05, 0.1, 0.2)),
    ]
    camera = whole(FIELD, ANN, wanted)
    assert pinhole.through(camera, point(ANN["ann"], HEAD))[0] == pytest.approx(x, abs=0.02)
    assert pinhole.through(camera, point(ANN["ann"], 1))[1] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(("shoulder", "side"), [("left", 1), ("right", -1)])
def test_over_a_shoulder_the_near_head_is_on_the_other_side_of_the_picture(shoulder, side):
    camera = whole(FIELD, PAIR, [dg.OverShoulder("ann", "bob", shoulder), dg.Size("ann", "medium")])
    far, near = pinhole.through(camera, [point(each, HEAD) for each in PAIR.values()])[:, 0]
    assert side * near > 0 > side * far


def test_point_of_view_and_side_of_the_line():
    assert whole(FIELD, PAIR, [dg.PointOfView("ann", "bob")]).position == pytest.approx((1.1, 0, 1.56), abs=0.1)
    assert whole(FIELD, PAIR, [dg.Side("ann", "bob", "right"), dg.Include("bob")]).position[1] < 0


def test_another_subject_is_seen_past():
    camera = whole(FIELD, PAIR, [dg.Vantage("ann", (-40, 0, 40), (-5, 0, 5)), dg.Distance("ann", (3, 4, 5))])
    assert abs(camera.position[1]) > 0.3


def test_a_subject_is_found_through_a_doorway():
    subjects = {"ann": dg.Subject((-2, 2, 0), (1, 0, 0))}
    camera = whole(ROOMS, subjects, [dg.Distance("ann", (5, 6, 7)), dg.Vantage("ann", (-47, 0, 45), LEVEL)])
    assert camera.position[0] > 0


def test_a_subject_can_be_asked_for_partly_hidden():
    world = world_of(GROUND, ((1, -3, 0), (1.1, 3, 1.15)))
    whole(world, ANN, [dg.Unhidden("ann", (0.3, 1 / 3, 0.7)), dg.Distance("ann", (3, 4, 5))])


@pytest.mark.parametrize("weak", [0, 1])
def test_the_weaker_of_two_gives_way_and_says_to_which(weak):
    wanted = [dg.Vantage("ann", each, LEVEL, strength=1 + (n != weak)) for n, each in enumerate((FRONT, BACK))]
    framing = checked(FIELD, ANN, [*wanted, dg.Distance("ann", (3, 4, 5), strength=0.1)])
    assert framing.why_relaxed == {wanted[weak]: (wanted[1 - weak],)}
    assert [set(pair) for pair in framing.incompatible_pairs] == [set(wanted)]


def test_constraints_that_agree_in_pairs_but_not_together():
    wanted = [
        dg.Vantage("ann", (best - 70, best, best + 70), LEVEL, strength=3 - n) for n, best in enumerate((0, 120, 240))
    ]
    framing = checked(FIELD, ANN, wanted)
    assert (framing.incompatible_pairs, framing.why_relaxed) == ([], {wanted[2]: tuple(wanted[:2])})


def test_required_constraints_on_one_subject_are_split():
    wanted = [dg.Vantage("ann", each, LEVEL, relax=False) for each in (FRONT, BACK)]
    framing = checked(FIELD, ANN, wanted)
    assert [np.sign(shot.camera.position[0]) for shot in framing.shots] == [1, -1]
    assert framing.why_split == {(0, 1): tuple(wanted)}
    with pytest.raises(dg.NoShot, match=r"bearing -20 to 20 .* and ann from bearing 160 to 200") as refusal:
        dg.frame(FIELD, ANN, wanted, split=False)
    assert refusal.value.constraints == tuple(wanted)


def test_a_split_takes_the_fewest_shots_where_first_fit_would_take_more():
    """Only neighbours in the row can share a shot, and the middle two are met first."""
    subjects = {name: dg.Subject((x, 0, 0)) for name, x in zip("bcad", (3, 6, 0, 9), strict=True)}
    framing = checked(FIELD, subjects, [dg.Distance(name, (1, 2.5, 3.2), relax=False) for name in subjects])
    assert sorted(sorted(shot.subjects) for shot in framing.shots) == [["a", "b"], ["c", "d"]]


def test_what_the_level_rules_out_is_named():
    far = dg.Distance("ann", (20, 25, 30), relax=False)
    with pytest.raises(dg.NoShot, match="ann from 20 to 30 m away and ann unhidden"):
        dg.frame(ROOMS, {"ann": dg.Subject((-3, 0, 0))}, [dg.Vantage("ann", 0), far])


def test_a_request_of_nothing_but_wishes_leaves_out_the_weakest_subject():
    subjects = {"ann": dg.Subject((-5, 3, 0)), "bob": dg.Subject((5, 3, 0))}
    wanted = [
        kind(name, 1.0, relax=True, strength=n + 1)
        for n, name in enumerate(subjects)
        for kind in (dg.Unhidden, dg.Include)
    ]
    framing = dg.frame(world_of(*two_rooms(0.01)), subjects, wanted)
    assert framing.shots[0].subjects[0] == "bob"
    assert wanted[0] in framing.relaxed


def test_reasons_are_for_the_world_as_it_was_solved():
    world = world_of(GROUND)
    world.add_mover("screen", *box((0.5, -9, 0), (0.6, 9, 9)))
    framing = dg.frame(world, ANN, [front := dg.Vantage("ann", FRONT, LEVEL)])
    world.remove_mover("screen")
    del world
    gc.collect()
    assert [str(each) for each in framing.why_relaxed[front]] == ["ann unhidden"]


def test_a_crowd_is_framed_together():
    crowd = {f"{x},{y}": dg.Subject((3 * x, 3 * y, 0)) for x in range(7) for y in range(7)}
    assert len(whole(FIELD, crowd, []).subjects) == 49


def test_the_camera_stays_where_it_was_while_a_subject_fidgets():
    camera = first = dg.frame(FIELD, PAIR).camera
    for x, y in np.random.default_rng(0).uniform(-0.05, 0.05, (20, 2)):
        camera = dg.frame(FIELD, PAIR | {"ann": dg.Subject((x, y, 0), (1, y, 0))}, near=camera).camera
        assert camera.position.tolist() == first.position.tolist()


def test_views_differ_from_one_another_and_all_meet_the_request():
    wanted = [dg.Distance("ann", (3, 4, 5)), dg.Vantage("ann", (-100, 0, 100), LEVEL)]
    shots = dg.views(dg.frame(FIELD, ANN, wanted), 5)
    offsets = np.array([shot.camera.position for shot in shots]) - point(ANN["ann"], CHEST)
    directions = offsets / np.linalg.norm(offsets, axis=1, keepdims=True)
    assert len(shots) == 5
    assert max(a @ b for a, b in itertools.combinations(directions, 2)) <= np.cos(np.radians(30)) + 1e-9
    assert directions[0, 0] > directions[1, 0] > directions[-1, 0]
    checker = Checker(NaiveLevel(FIELD), ANN, wanted)
    assert all(checker.meets(each, Cameras.of(shot.camera)) for shot in shots for each in shot.met)


@given(st.integers(0, 2**32), st.integers(1, 4))
def test_whatever_is_reported_as_met_is_met(seed, count):
    random = np.random.default_rng(seed)
    spots = random.permutation([(x, y, 0) for x in (-4.5, -2, 2, 4.5) for y in (-2.5, 0, 2.5)])
    subjects = {
        name: dg.Subject(spot, random.normal(size=3)) for name, spot in zip("abcd"[:count], spots, strict=False)
    }
    wanted = [dg.Size("a", random.choice(list(SIZES))), dg.LeadRoom("a", (0.6, 0.65, 0.7))]
    for name in subjects:
        bearing, x = random.uniform(-180, 180), random.uniform(-0.6, 0.6)
        wanted += [
            dg.Vantage(name, (bearing - 50, bearing, bearing + 50), LEVEL, strength=random.uniform(1, 3)),
            dg.Distance(name, (1, 3, random.uniform(3, 8)), relax=False),
            dg.Place(name, (x - 0.2, x, x + 0.2), (0, 0.3, 0.6)),
        ]
    framing = checked(ROOMS, subjects, wanted)
    assert {*framing.met, *framing.relaxed} >= set(wanted)
    assert all(each.relax for each in framing.relaxed)
    assert str(framing).count("Relaxed") == len(framing.relaxed)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: dg.Size("ann", "clos-up"), 'did you mean "close-up"'),
        (lambda: dg.Distance("ann", (5, 2)), "from least to most"),
        (lambda: dg.Distance("ann", 0), "above 0"),
        (lambda: dg.Distance("ann", None), "must be a number"),
        (lambda: dg.Distance("ann", True), "must be a number"),
        (lambda: dg.Vantage("ann", float("nan")), "must be a number"),
        (lambda: dg.Unhidden("ann", (0.4, 0.5)), "0, 1/3, 2/3 or 1"),
        (lambda: dg.Place("ann", "left thrid"), 'did you mean "left third"'),
        (lambda: dg.Include("ann", strength=0), "strength"),
        (lambda: dg.OverShoulder("ann", "ann"), "second subject"),
        (lambda: dg.frame(FIELD, ANN, [dg.Include("anne")]), 'did you mean "ann"'),
        (lambda: dg.frame(FIELD, {}), "no subject"),
        (lambda: dg.frame(FIELD, {"ann": (0, 0, 0)}), "must be a Subject"),
        (lambda: dg.frame("level.glb", ANN), "needs a World"),
        (lambda: dg.frame(FIELD, ANN, [dg.Include("ann")] * 1001), "over the limit"),
    ],
)
def test_bad_requests_say_what_is_wrong(make, message):
    with pytest.raises(dg.BadInput, match=message):
        make()

"""The character system, and the two stories' behaviour, with no camera."""

import itertools
import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dollygrip.stories.animation import BLEND_S, Animation
from dollygrip.stories.cops import bodies as people_bodies
from dollygrip.stories.cops.plot import EPOCHS, Plot
from dollygrip.stories.cops.story import CopsAndRobbers
from dollygrip.stories.cops.town import DOORS, town
from dollygrip.stories.dog import bodies
from dollygrip.stories.dog.animals import Dog, Rabbit
from dollygrip.stories.dog.scent import LASTS_S, Scent
from dollygrip.stories.dog.story import DogAndRabbit
from dollygrip.stories.dog.streets import HALF_STREET, street_map
from dollygrip.stories.ground import Ground, Obstacle, cylinder
from dollygrip.stories.motor import Motor

DT = 1 / 30
FIELD = Ground((-50, -50, 50, 50), [], 2.0, 0.5)
POND = Ground((-10, -10, 10, 10), [cylinder(0, 0, 1.5)], 0.25, 0.55)


def defaults(kind, **changed):
    return {each.name: each.default for each in kind.controls} | {k.replace("_", " "): v for k, v in changed.items()}


def hunt(seed, seconds, trail=True, **changed):
    chance, scent, settings = random.Random(seed), Scent(), defaults(DogAndRabbit, **changed)
    streets = street_map(chance)
    rabbit = Rabbit(streets, chance, settings)
    dog = rabbit.dog = Dog(streets.ground, rabbit, scent, chance, settings)
    for frame in range(round(seconds / DT)):
        rabbit.step(DT)
        scent.step(frame * DT, rabbit.motor.place if trail else None)
        dog.step(DT)
        yield dog, rabbit, streets


def plot_of(seed, **changed):
    said = []
    return Plot(town(), random.Random(seed), defaults(CopsAndRobbers, **changed), said.append), said


def play(plot, seconds):
    for _ in range(round(seconds / DT)):
        for person in plot.people:
            person.step(DT)
        yield plot.epoch()


@pytest.mark.parametrize("radius", [0.5, 1.5, 4.0])
def test_an_about_turn_at_speed_is_as_wide_as_the_turning_circle(radius):
    motor = Motor(FIELD, (0.0, 0.0), 0.0, 0.3, radius, slowest_in_turn=1.0, speed=3.0)
    motor.go(math.pi - 0.01, 3.0)
    while motor.heading < math.pi - 0.05:
        motor.step(0.005)
    assert motor.place[1] == pytest.approx(2 * radius, abs=0.15)


@given(st.floats(-math.pi, math.pi), st.floats(0.5, 2.5))
def test_an_obstacle_is_gone_round_untouched_from_any_direction(angle, turning_radius):
    far_side = 7 * math.cos(angle), 7 * math.sin(angle)
    motor = Motor(POND, (-far_side[0], -far_side[1]), angle, 0.35, turning_radius)
    for _ in range(round(6 / DT)):
        motor.go_towards(far_side, 4.0)
        motor.step(DT)
        assert math.hypot(*motor.place) > 1.5 + 0.36
        if math.dist(motor.place, far_side) < 1.0:
            return
    pytest.fail("it never arrived")


def test_a_route_takes_the_near_end_of_a_wall():
    ground = Ground((-12, -12, 12, 12), [Obstacle((0, -3, 0.2, 8))], 1.0, 0.75)
    motor, gone = Motor(ground, (-6.0, 0.0), 0.0, 0.35, 0.6), 0.0
    for _ in range(round(10 / DT)):
        motor.go_to((6.0, 0.0), 3.0, short_by=0.2)
        motor.step(DT)
        gone += motor.speed * DT
    assert math.dist(motor.place, (6, 0)) < 0.4
    assert gone < 1.15 * 2 * math.hypot(6, 3 + 0.75)


@pytest.mark.parametrize(("clip", "speed"), [(bodies.WALK, 1.2), (bodies.TROT, 2.8), (bodies.RUN, 6.0)])
def test_a_foot_on_the_ground_does_not_slide_even_in_a_turn(clip, speed):
    motor = Motor(FIELD, (0.0, 0.0), 0.0, 0.3, 1.5)
    animation, feet = Animation(motor, clip, bodies.DOG_FEET, 0.3), []
    for frame in range(400):
        motor.go(frame / 100, speed)
        motor.step(0.01)
        animation.step(0.01)
        turn = np.exp(1j * motor.heading)
        feet.append([(complex(*motor.place) + turn * complex(x, y), z) for x, y, z in animation.feet()])
    places, down = np.array(feet)[..., 0], np.array(feet)[..., 1] == 0
    planted = down[1:] & down[:-1]
    assert planted.mean() > 0.1
    assert abs(np.diff(places, axis=0))[planted].max() < 1e-9


def test_the_drawn_shoes_are_where_the_feet_are_planted():
    plot, misses = plot_of(1)[0], []
    for _ in itertools.islice(play(plot, 30), 0, None, 7):
        person = plot.people[0]
        joints = people_bodies.person_figure(person, laden=False).rows()[:, :3]
        for x, y, z in person.animation.feet():
            foot = complex(*person.motor.place) + np.exp(1j * person.motor.heading) * complex(x, y)
            if z == 0:
                misses.append(np.linalg.norm(joints - (foot.real - 0, foot.imag, 0.06), axis=1).min())
    assert len(misses) > 50
    assert np.percentile(misses, 95) < 0.05


def test_an_interrupted_blend_goes_on_from_where_it_was():
    animation, nods = Animation(Motor(FIELD, (0.0, 0.0), 0.0, 0.3, 1.0), bodies.WALK, bodies.DOG_FEET, 0.3), []
    for clip, seconds in ((bodies.SNIFF_GROUND, BLEND_S / 2), (bodies.SNIFF_AIR, 2 * BLEND_S)):
        animation.play(clip)
        for _ in range(round(seconds / 0.005)):
            animation.step(0.005)
            nods.append(animation.pose.nod)
    assert abs(np.diff(nods)).max() < 0.05
    assert 0.3 < max(nods) < bodies.SNIFF_GROUND.nod
    assert animation.pose == pytest.approx(bodies.SNIFF_AIR)


def test_scent_leads_the_way_that_the_rabbit_went_and_fades():
    scent = Scent()
    for step in range(100):
        scent.step(step / 10, (step / 10, 0.0))
    assert scent.lead((2.0, 0.5), 2.0)[0] > 4.0
    assert scent.lead((2.0, 3.0)) is None
    opacities = [mark.opacity for mark in scent.marks()]
    assert opacities == sorted(opacities)
    scent.step(LASTS_S + 5.0, (9.9, 0.0))
    assert scent.lead((2.0, 0.0)) is None
    assert scent.lead((8.0, 0.0)) is not None


def test_the_dog_passes_through_every_state_by_the_allowed_ways():
    allowed = {
        "wander": {"rest", "chase", "sniff the ground"},
        "sniff the ground": {"track", "wander"},
        "track": {"rest", "prick up", "sniff the ground"},
        "prick up": {"chase"},
        "chase": {"rest", "sniff the air"},
        "sniff the air": {"track", "wander"},
        "rest": {"wander", "track", "chase"},
    }
    seen = set()
    for seed in range(3):
        states = [state for state, _ in itertools.groupby(dog.state for dog, _, _ in hunt(seed, 180))]
        assert all(after in allowed[before] for before, after in itertools.pairwise(states))
        assert all(a == c for a, b, c in zip(states, states[1:], states[2:], strict=False) if b == "rest")
        seen.update(states)
    assert seen == allowed.keys()


def test_with_no_trail_the_dog_never_tracks():
    assert "track" not in {dog.state for dog, _, _ in hunt(0, 120, trail=False)}


@pytest.mark.parametrize(("seed", "dog_speed", "rabbit_speed", "radius"), [(1, 7, 2, 4), (2, 7, 7, 0.5), (3, 2, 7, 4)])
def test_the_rabbit_keeps_to_the_streets_and_only_it_passes_barriers(seed, dog_speed, rabbit_speed, radius):
    frames = hunt(seed, 120, dog_speed=dog_speed, rabbit_speed=rabbit_speed, dog_turning_radius=radius)
    dogs, rabbits, maps = zip(
        *((dog.motor.place, rabbit.motor.place, each) for dog, rabbit, each in frames), strict=True
    )
    streets = [Obstacle((*a, *b)) for a, ends in maps[0].ways.items() for b in ends if a < b]

    def gaps(things, places):
        return np.min([each.gaps(*np.transpose(places)) for each in things], axis=0)

    assert gaps(streets, rabbits).max() < HALF_STREET
    assert gaps(maps[0].ground.obstacles, rabbits).min() < 0
    assert gaps(maps[0].ground.obstacles, dogs).min() > 0.34


def test_buildings_and_distance_limit_eyesight():
    officer = plot_of(0, Murphy_eyesight=20.0)[0].people[0]
    officer.motor.place = (0.0, 8.0)
    assert officer.sees((19.0, 8.0))
    assert not officer.sees((21.0, 8.0))
    assert not officer.sees((0.0, 22.0))


def test_every_epoch_comes_and_each_takes_the_money_to_their_own_door():
    epochs, doors = set(), set()
    for seed in range(3):
        plot, said = plot_of(seed)
        for epoch in play(plot, 180):
            epochs.add(epoch.name)
            if epoch.name == "delivery":
                assert math.dist(plot.bag.holder.motor.place, DOORS[epoch.subjects[1]]) < 3.5
                doors.add(epoch.subjects)
            if epoch.name == "arrest":
                assert plot.bag.holder.state == "held"
        assert not any("None" in line for line in said)
    assert epochs == set(EPOCHS)
    assert doors == {("Murphy", "bank"), ("Sam", "hideout"), ("Jake", "hideout")}


def test_a_quick_and_keen_officer_gets_the_money_to_the_bank():
    plot, said = plot_of(4, Murphy_speed=6.5, Murphy_eyesight=40, Sam_speed=1.5, Jake_speed=1.5)
    list(play(plot, 150))
    assert sum("to the bank" in line for line in said) >= 3
    assert not any("to the hideout" in line for line in said)

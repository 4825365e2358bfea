import levels
import naive
import numpy as np
import pytest

from dollygrip.planning.prediction import new_futures, predict
from dollygrip.planning.watch import new_watch, observe

STEPS, STEP_S = 12, 0.125


def foreseen(world, path, seconds=1.0):
    """The futures of a person who has gone along `path(t)` up to the time 0."""
    watch, futures = new_watch(np.array(path(-seconds), float), 0.0), new_futures(STEPS)
    for frame, t in enumerate(np.linspace(-seconds, 0, round(60 * seconds) + 1)):
        observe(watch, bool(frame) / 60, tuple(map(float, path(t))), (0.0, 0.0, 0.0), 1.8)
    predict(np.tile(world.solids, (STEPS + 1, 1)), watch, 1.8, STEP_S, futures)
    return futures


def test_a_runner_in_the_open_most_likely_carries_on():
    futures = foreseen(levels.world_of(levels.GROUND), lambda t: (4 * t, 0, 0))
    assert futures.chests[0, -1] == pytest.approx((6, 0, 1.3), abs=1e-3)
    assert futures.odds.argmax() == 0 and futures.odds.sum() == pytest.approx(1)


def test_no_future_goes_through_a_wall():
    world = levels.world_of(*levels.two_rooms())
    chests = foreseen(world, lambda t: (6 * t - 0.8, 3 + t, 0), 0.5).chests
    assert not naive.blocked(world, chests[:, :-1], chests[:, 1:]).any()


def test_a_runner_who_would_just_miss_a_door_takes_it():
    futures = foreseen(levels.world_of(*levels.two_rooms()), lambda t: (4 * t - 2, 0.7, 0), 0.5)
    assert futures.chests[0, -1, 0] > 2


def test_some_future_hides_round_the_corner():
    world = levels.world_of(levels.GROUND, ((-15, 0, 0), (0, 15, 8)))
    chests = foreseen(world, lambda t: (4 * t - 1.5, -0.7, 0)).chests
    assert naive.blocked(world, np.array([-5.5, -0.7, 2.3]), chests[:, -1]).any()


def test_a_runner_falls_off_a_ledge():
    world = levels.world_of(levels.GROUND, ((-15, -5, 0), (0, 5, 3)))
    heights = foreseen(world, lambda t: (4 * t - 1, 0, 3)).chests[0, :, 2]
    assert heights[1] == pytest.approx(4.3, abs=1e-3) and heights[-1] == pytest.approx(1.3, abs=1e-3)


def test_a_bird_flies_on():
    futures = foreseen(levels.world_of(levels.GROUND), lambda t: (4 * t, 0, 10 + t))
    assert futures.chests[0, -1] == pytest.approx((6, 0, 12.8), abs=1e-3)


def test_a_subject_that_has_long_stood_still_stays():
    assert foreseen(levels.world_of(levels.GROUND), lambda t: (0, 0, 0), 3).odds[0] == 1

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from dollygrip.rigs.damping import damp, damp_angle

numbers = st.floats(-10, 10)


@given(numbers, numbers, numbers, numbers, st.floats(0.05, 2), st.floats(0.001, 2))
def test_a_step_solves_the_spring_equation_for_a_moving_target(value, rate, was, target, lag_s, dt):
    def spring(t, state):
        return state[1], (2 / lag_s) ** 2 * (was + (target - was) * t / dt - state[0]) - 4 / lag_s * state[1]

    expected = solve_ivp(spring, (0, dt), (value, rate), "DOP853", rtol=1e-10, atol=1e-10).y[:, -1]
    assert damp(value, rate, was, target, lag_s, dt) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_a_runner_is_trailed_by_the_lag_at_any_frame_rate(fps):
    value = rate = 0.0
    for frame in range(5 * fps):
        value, rate = damp(value, rate, 5 * frame / fps, 5 * (frame + 1) / fps, 0.3, 1 / fps)
    assert 25 - value == pytest.approx(5 * 0.3)


def test_an_angle_takes_the_short_way_through_a_half_turn():
    angle, rate, angles = math.radians(170), 0.0, []
    for _ in range(120):
        angle, rate = damp_angle(angle, rate, math.radians(-170), math.radians(-170), 0.2, 1 / 60)
        angles.append(math.degrees(angle))
    assert (np.diff(angles) >= 0).all()
    assert angles[-1] == pytest.approx(190, abs=0.01)

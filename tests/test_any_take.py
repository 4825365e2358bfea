"""Random levels, casts, walks and frame rates, filmed in every style. Whatever else happens, the promise holds."""

import functools

import numpy as np
import pytest
from driving import RADIUS, baked_soup, least_clearance, peak_acceleration
from hypothesis import given, settings
from hypothesis import strategies as st

import dollygrip as dg

soup = functools.cache(baked_soup)


def random_motion(random):
    """It heeds no wall, may stand still or leap, and is sampled unevenly."""
    times = np.cumsum(random.choice([0.01, 0.3, 1.0], random.integers(4, 12), p=[0.1, 0.4, 0.5]))
    strides = random.normal(0, (1, 1, 0.3), (len(times), 3)) * random.choice([0, 0.3, 2], (len(times), 1))
    return dg.Motion(times, random.uniform(-4, 4, 3) + np.cumsum(strides, axis=0), height=random.choice([1, 1.8]))


@pytest.mark.parametrize("live", [False, True], ids=["known", "live"])
@pytest.mark.parametrize("style", ["follow", "coverage", "moves"])
@settings(max_examples=15)
@given(level=st.integers(0, 3), seed=st.integers(0, 2**32))
def test_no_take_is_ever_in_a_wall_or_nan(style, live, level, seed):
    roadmap, random = soup(level, 30 + 30 * (level % 4)), np.random.default_rng(seed)
    motions = {name: random_motion(random) for name in "abc"[: random.integers(1, 4)]}
    track = dg.film(roadmap, motions, style=style, live=live, fps=random.choice([5, 24, 60]))  # A track refuses NaN.
    assert least_clearance(roadmap.world, track, 0.05) >= RADIUS * (1 - 1e-5)
    assert peak_acceleration(track) <= 40
    assert sorted(track.cut_reasons) == track.cuts

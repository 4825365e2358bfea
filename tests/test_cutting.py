"""The editor's dynamic programme, against trying every edit."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dollygrip.directing.editing.cutting import BROKEN, CUT_PER_PACE, STALE, Pacing, Reel, best_edit

CAMERAS, BEATS = 3, 8


def price(shown, costs, joins, edges_s, pacing):
    """The cost of showing those cameras, one for each beat."""
    total, first = 0.0, 0
    oldest = np.ceil(max(STALE * pacing.pace_s, 2 * pacing.min_shot_s) / pacing.beat_s)
    for camera, run in itertools.groupby(shown):
        stop = first + len(list(run))
        total += BROKEN * (edges_s[stop] - edges_s[first] < pacing.min_shot_s)
        total += joins[first, shown[first - 1], camera] + CUT_PER_PACE * pacing.pace_s if first else 0.0
        for beat in range(first, stop):
            age_s = min(beat - first, oldest) * pacing.beat_s
            total += costs[beat, camera] + 2 * CUT_PER_PACE * age_s / pacing.pace_s * (
                edges_s[beat + 1] - edges_s[beat]
            )
        first = stop
    return total


@settings(max_examples=40)
@given(st.integers(0, 10_000), st.sampled_from([1.0, 1.5, 4.0]))
def test_it_finds_the_cheapest_of_all_edits(seed, pace_s):
    random, pacing = np.random.default_rng(seed), Pacing(pace_s, min(pace_s, 2.0), 1.0)
    costs, edges_s = random.exponential(2.0, (BEATS, CAMERAS)), np.r_[0, np.cumsum(random.uniform(0.7, 1.3, BEATS))]
    costs[: random.integers(4), 1] = costs[BEATS - random.integers(4) :, 2] = np.inf
    joins = random.random((BEATS, CAMERAS, CAMERAS)) + BROKEN * (random.random((BEATS, CAMERAS, CAMERAS)) < 0.5)
    running = [np.flatnonzero(np.isfinite(row)) for row in costs]
    reel = Reel(edges_s, running, [row[np.isfinite(row)] for row in costs])

    shots = best_edit(reel, lambda beat, before, after: joins[beat][np.ix_(before, after)], pacing)

    starts, cameras = zip(*shots, strict=True)
    found = price(np.repeat(cameras, np.diff([*starts, BEATS])).tolist(), costs, joins, edges_s, pacing)
    cheapest = min(price(shown, costs, joins, edges_s, pacing) for shown in itertools.product(*running))
    assert found == pytest.approx(cheapest, abs=1e-6)


@pytest.mark.parametrize("pace_s", [2.0, 5.0, 12.0])
def test_with_nothing_to_choose_between_cameras_shots_last_the_pace(pace_s):
    reel = Reel(np.arange(241) / 4, [np.arange(2)] * 240, [np.zeros(2)] * 240)
    shots = best_edit(reel, lambda *_: np.zeros((2, 2)), Pacing(pace_s, 2.0, 0.25))
    assert np.diff([*(beat for beat, _ in shots), 240]) / 4 == pytest.approx(pace_s, abs=0.3)

"""Normalising, retargeting and the starter moves."""

import numpy as np
import pinhole
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recorded import chests, filmed, standing, strolling, turn_deg

import dollygrip as dg
from dollygrip.moves.normalise import normalise
from dollygrip.moves.retarget import retarget
from dollygrip.moves.starter import starter_moves

TIMES = np.linspace(10, 14, 121)
PIXELS = np.array([960, 540])
WALKER = strolling(TIMES, (1, 2, 0), heading=0.4, height=1.7)
PARTNER = strolling(TIMES, (2, 3.5, 0), heading=0.2, height=1.9)
SWOOP = np.column_stack([np.linspace(6, 9, 121), np.linspace(-4, 0, 121), 2 + np.sin(TIMES)])
RECORDINGS = {
    "fixed": (filmed(TIMES, np.tile((4, -3, 1.5), (121, 1)), chests(WALKER, TIMES)), [WALKER]),
    "one-subject": (filmed(TIMES, SWOOP, chests(WALKER, TIMES)), [WALKER]),
    "two-subject": (filmed(TIMES, SWOOP, chests(WALKER, TIMES)), [WALKER, PARTNER]),
}
STARTERS = {move.name: move for move in starter_moves()}


def on_screen(track, motion):
    points = chests(motion, track.times)
    return pinhole.screen(track.positions, track.rotations_xyzw, points, track.fov_y_deg, track.aspect)


@pytest.mark.parametrize("kind", RECORDINGS)
def test_a_move_on_its_own_subjects_is_the_recording(kind):
    track, subjects = RECORDINGS[kind]
    move = normalise(track, subjects)
    again = retarget(move, subjects, times=TIMES)
    assert move.kind == kind
    assert abs(again.positions - track.positions).max() < 1e-6
    assert turn_deg(again, track).max() < 1e-4
    for value in ("fov_y_deg", "focus_distance", "f_stop"):
        assert getattr(again, value) == pytest.approx(getattr(track, value))


@pytest.mark.parametrize("kind", RECORDINGS)
@given(st.floats(0.1, 20), st.floats(0.6, 1.5), st.floats(1, 4), st.floats(-3.1, 3.1))
def test_other_subjects_keep_their_places_on_screen(kind, height, ratio, spacing, heading):
    track, subjects = RECORDINGS[kind]
    first = strolling(TIMES, (5e5, 0, 30), heading=heading, height=height)
    second = strolling(TIMES, (5e5, spacing * height, 30), heading=heading, height=ratio * height)
    others = [first, second][: len(subjects)]
    played = retarget(normalise(track, subjects), others, times=TIMES)
    for old, new in zip(subjects, others, strict=True):
        assert (abs(on_screen(played, new) - on_screen(track, old)) * PIXELS).max() < 0.01


def test_a_lone_subject_keeps_its_size_and_focus():
    track, subjects = RECORDINGS["one-subject"]
    giant = strolling(TIMES, (0, 0, 0), heading=2.0, height=17.0)
    played = retarget(normalise(track, subjects), giant, times=TIMES)
    reach = np.linalg.norm(played.positions - chests(giant, TIMES), axis=1)
    assert reach == pytest.approx(10 * np.linalg.norm(track.positions - chests(WALKER, TIMES), axis=1))
    assert played.focus_distance == pytest.approx(10 * track.focus_distance)


def test_a_fixed_camera_stays_put_while_its_subject_walks():
    played = retarget(normalise(*RECORDINGS["fixed"]), strolling(TIMES, (9, 9, 0), heading=-2.0))
    assert np.ptp(played.positions, axis=0).max() < 1e-9


def test_level_keeps_the_horizon_for_subjects_of_unlike_height():
    pair = [standing((0, 0, 0)), standing((1.5, 0, 0), height=1.1)]
    exact, level = (retarget(STARTERS["two-shot-left"], pair, level=level) for level in (False, True))
    assert abs(pinhole.roll_deg(exact.rotations_xyzw[0])) > 10
    assert abs(pinhole.roll_deg(level.rotations_xyzw[0])) < 1e-6


def test_sparse_keys_leave_no_corners():
    times = np.arange(0, 4.1, 0.5)
    circle = np.column_stack([4 * np.cos(times), 4 * np.sin(times), 2 + 0.5 * np.sin(2 * times)])
    subject = standing((0, 0, 0))
    played = retarget(normalise(filmed(times, circle, chests(subject, times)), subject), subject)
    assert np.linalg.norm(np.diff(played.positions, 2, axis=0), axis=1).max() * 60**2 < 8  # The path itself has 4.5.


@pytest.mark.parametrize("name", STARTERS)
def test_starter_moves_are_level_above_ground_and_show_heads_and_chests(name):
    move = STARTERS[name]
    subjects = [standing((0, 0, 0)), standing((1.5, 0, 0))][: move.subject_count]
    track = retarget(move, subjects, fps=10)
    assert move.source == "generated"
    assert track.positions[:, 2].min() > 0.5
    assert max(abs(pinhole.roll_deg(each)) for each in track.rotations_xyzw) < 2.5
    for subject in subjects:
        for z in (1.3, 1.8):
            point = subject.positions[0] + (0, 0, z)
            assert abs(pinhole.screen(track.positions, track.rotations_xyzw, point, track.fov_y_deg)).max() < 0.9


def test_starter_moves_are_what_they_are_called():
    def played(name):
        move = STARTERS[name]
        return retarget(move, [standing((0, 0, 0)), standing((1.5, 0, 0))][: move.subject_count])

    assert len(STARTERS) >= 2 * 20
    zoom = played("dolly-zoom-left")
    reach = np.linalg.norm(zoom.positions - (0, 0, 1.3), axis=1)
    assert reach[0] > 3 * reach[-1]
    assert np.ptp(reach * np.tan(np.radians(zoom.fov_y_deg) / 2)) < 1e-3
    orbit = played("orbit-left").positions
    assert np.ptp(np.unwrap(np.arctan2(orbit[:, 1], orbit[:, 0]))) == pytest.approx(2 * np.pi)
    assert np.diff(played("crane-up-left").positions[:, 2]).min() > 0
    for name in ("tracking-side", "two-shot", "over-first-shoulder"):
        left, right = played(f"{name}-left").positions, played(f"{name}-right").positions
        assert left[:, 1].min() > 0
        assert right == pytest.approx(left * (1, -1, 1))


@pytest.mark.parametrize(
    ("subjects", "message"),
    [
        (standing((30, -20, 0)), "0.00 s into the recording, a subject is beside or behind"),
        ([WALKER, WALKER], "same place"),
        (strolling(TIMES + 100, (1, 2, 0)), "same clock"),
        ([WALKER] * 3, "one or two"),
    ],
)
def test_subjects_that_cannot_be_the_recordings_are_refused(subjects, message):
    with pytest.raises(dg.BadInput, match=message):
        normalise(RECORDINGS["one-subject"][0], subjects)


def test_a_cut_in_a_recording_is_refused():
    track = RECORDINGS["one-subject"][0]
    with pytest.raises(dg.BadInput, match=r"cut or a gap 2\.00 s in"):
        normalise(dg.Track(TIMES, track.positions, track.rotations_xyzw, shots=TIMES >= 12), WALKER)

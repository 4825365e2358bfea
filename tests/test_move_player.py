import functools
import itertools

import levels
import numpy as np
import pinhole
import pytest
from edit_checker import check_edit, in_view
from hypothesis import given, settings
from hypothesis import strategies as st
from recorded import jolts, looking, standing
from shot_checker import NaiveLevel

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse
from dollygrip.geometry.primitives import box
from dollygrip.moves.move import BEARING

STARTERS = {move.name: move for move in dg.starter_moves()}
FAULTS = ("wall contacts", "jolts", "jump cuts", "crossed lines", "short shots")
WALK = dg.Motion([0, 7], [(-6, 0, 0), (4.5, 0, 0)])  # At 1.5 m/s, and at x = 0 after 4 s.
PAIR = {"ann": standing((0, 0, 0)), "bo": standing((1.5, 0, 0), (-1, 0, 0))}


def baked(*boxes):
    return dg.Roadmap.bake(levels.world_of(*boxes))


@functools.cache
def field():
    return baked(levels.GROUND)


@functools.cache
def alongside(offset=(0, 4, 0)):
    """A move that keeps that far from the subject's chest."""
    eyes, target = np.tile(np.add(offset, (0, 0, 1.3)), (2, 1)), (0, 0, 1.3)
    track = dg.Track([0, 10], eyes, looking(eyes, target).as_quat())
    return dg.normalise(track, standing((0, 0, 0)), name=f"from {offset}", fixed=False)


class Logged:
    """Notes each frame's move, and changes the context at given times."""

    def __init__(self, rig, changes=None):
        self.rig, self.changes, self.clock_s, self.moves, self.whom = rig, dict(changes or {}), 0.0, [], []

    def update(self, dt, subjects):
        self.clock_s += dt
        for due in [each for each in self.changes if each <= self.clock_s]:
            self.rig.set_context(*self.changes.pop(due))
        camera = self.rig.update(dt, subjects)
        self.moves.append(self.rig.move)
        self.whom.append(camera.subjects)
        return camera

    @property
    def played(self):
        return [move for move, _ in itertools.groupby(self.moves)]


def shoot(roadmap, motions, seconds=7.0, *, fps=60, changes=None, known=False, **options):
    """The track and the log of a take, which must be free of faults."""
    rig = dg.MovePlayer(roadmap, next(iter(motions)), future=motions if known else None, **options)
    log = Logged(rig, changes)
    track = rehearse(log, roadmap.world, motions, np.arange(round(seconds * fps)) / fps)
    log.edit = check_edit(NaiveLevel(roadmap.world), track, motions, whom=log.whom, camera_radius=roadmap.camera_radius)
    assert not any(log.edit[fault] for fault in FAULTS), log.edit
    assert not len(jolts(track))
    return track, log


def hidden_s(roadmap, track, motion):
    return (~in_view(NaiveLevel(roadmap.world), track, {"hero": motion.resampled(track.times)}, "hero")).sum() / 60


@pytest.mark.parametrize("known", [False, True])
def test_a_short_occlusion_causes_a_cut_only_if_it_is_not_tolerated(known):
    """Sanokho, figure 9. The sight line sweeps a pillar 0.45 m wide at 1.5 m/s."""
    roadmap = baked(levels.GROUND, ((-0.225, 1.99, 0), (0.225, 2, 5)))
    moves = [alongside(), alongside((-3, 0.4, 1))]
    options = {"moves": moves, "thickness": 0, "known": known, "seed": 1, "changes": {0.01: ("hero",)}}
    patient, log = shoot(roadmap, {"hero": WALK}, longest_occlusion_s=0.6, contexts=moves[0].name, **options)
    assert (patient.cuts, log.played) == ([], moves[:1])
    assert hidden_s(roadmap, patient, WALK) == pytest.approx(0.3, abs=0.02)

    strict, log = shoot(roadmap, {"hero": WALK}, longest_occlusion_s=0, contexts=moves[0].name, **options)
    assert (list(strict.cut_reasons.values()), log.played) == (["the view was about to fail"], moves)
    assert hidden_s(roadmap, strict, WALK) == 0

    picky = shoot(roadmap, {"hero": WALK}, longest_occlusion_s=0.6, visibility=0.95, contexts=moves[0].name, **options)
    assert len(picky[0].cuts) == 1


def test_a_new_context_goes_from_a_one_subject_move_to_a_two_subject_move():
    """Sanokho, figure 11."""
    track, log = shoot(field(), PAIR, contexts="standing", changes={3: (["ann", "bo"], "Talking")})
    first, second = log.played
    assert (first.subject_count, second.kind) == (1, "two-subject")
    assert "standing" in first.contexts and "talking" in second.contexts
    assert 3 <= track.times[log.moves.index(second)] <= 3.15
    assert log.edit["in view %"] == 100


def test_a_new_context_waits_for_the_shot_to_have_lasted():
    track, log = shoot(field(), PAIR, 4, contexts="push-in", changes={0.5: ("bo", "tracking-high")})
    assert track.times[track.cuts] == pytest.approx([2.1], abs=0.11)
    assert (log.whom[0], log.whom[-1]) == (("ann",), ("bo",))


def test_a_thick_path_bends_round_a_post_and_comes_back():
    roadmap = baked(levels.GROUND, ((-0.1, 3.9, 0), (0.1, 4.1, 3)))
    track, log = shoot(roadmap, {"hero": WALK}, moves=[alongside()], known=True)
    assert log.played == [alongside()] and not track.cuts
    assert abs(track.positions[:, 1] - 4).max() > 0.3
    assert track.positions[[60, -1], 1:] == pytest.approx(np.array([(4, 1.3)] * 2), abs=0.02)
    assert None in shoot(roadmap, {"hero": WALK}, moves=[alongside()], known=True, thickness=0)[1].played


def test_a_blocked_move_is_cut_forward_within_itself():
    roadmap = baked(levels.GROUND, ((-0.5, 1.5, 0), (0.5, 6, 5)))
    keys = alongside().keys.copy()
    keys[:, BEARING] = np.radians([15, 175])
    arc = dg.Move("arc", "one-subject", [0, 10], keys)
    track, log = shoot(roadmap, {"hero": standing((0, 0, 0))}, 5, moves=[arc])
    bearings = np.degrees(np.arctan2(track.positions[:, 1], track.positions[:, 0]))
    (cut,) = track.cuts
    assert len(log.played) == 1 and bearings[cut - 1] < 80 < 100 < bearings[cut]


def test_it_does_not_go_to_a_move_that_is_about_to_fail():
    roadmap = baked(levels.GROUND, ((-4, 1, 0), (9, 1.2, 5)))
    for seed in range(4):
        log = shoot(roadmap, {"hero": WALK}, 2, moves=[alongside(), alongside((0, -4, 0))], known=True, seed=seed)[1]
        assert log.played == [alongside((0, -4, 0))]


def test_a_fixed_camera_is_left_before_the_subject_passes_under_it():
    overhead = dg.Move("overhead", "fixed", [0, 10], alongside((5, 0.1, 3)).keys)
    assert shoot(field(), {"hero": WALK}, moves=[overhead])[1].edit["in view %"] == 100


def test_like_moves_are_joined_without_a_cut():
    moves = [STARTERS["push-in-behind-left"], STARTERS["pull-out-behind-left"]]
    track, log = shoot(field(), {"hero": standing((0, 0, 0))}, 18, fps=30, moves=moves)
    assert len(log.played) == 3 and None not in log.played and not track.cuts
    assert np.linalg.norm(np.diff(track.positions, 2, axis=0), axis=1).max() * 30**2 < 8


def test_it_follows_when_no_move_fits_and_returns_when_one_does():
    track, log = shoot(field(), {"hero": WALK}, contexts="walking", changes={2.5: ("hero", "flying"), 5: ("hero",)})
    assert [move is None for move in log.played] == [False, True, False]
    assert log.rig.fallback_share == pytest.approx(2.5 / 7, abs=0.03)
    assert log.edit["in view %"] == 100 and all(track.times[cut] >= 5 for cut in track.cuts)


def test_it_does_not_repeat_itself_and_a_seed_fixes_the_edit():
    motions = {"hero": standing((0, 0, 0))}
    (track, log), (again, _), (other, _) = (shoot(field(), motions, 70, fps=10, seed=seed) for seed in (1, 1, 2))
    assert len(set(log.played)) == len(log.played) >= 9 and None not in log.played
    assert np.array_equal(track.positions, again.positions) and not np.array_equal(track.positions, other.positions)


def test_in_the_open_a_move_is_played_as_recorded_tremor_and_all():
    move, hero = STARTERS["hand-held-walk-left"], standing((1, 2, 0), (1, 1, 0))
    track, wanted = shoot(field(), {"hero": hero}, 8, moves=[move])[0], dg.retarget(move, hero)
    assert track.positions == pytest.approx(wanted.positions[: len(track)], abs=1e-6)
    assert track.rotations_xyzw == pytest.approx(wanted.rotations_xyzw[: len(track)], abs=1e-6)


def test_one_lens_keeps_the_size_of_the_subject():
    move, hero = STARTERS["push-in-left"], standing((0, 0, 0))
    kept = shoot(field(), {"hero": hero}, 3, moves=[move], lens=dg.Lens(fov_y_deg=25), keep_lens=True)[0]
    heads = [pinhole.through(track.camera(150), (0, 0, 1.8))[1] for track in (kept, dg.retarget(move, hero))]
    assert kept.fov_y_deg == pytest.approx(25) and heads[0] == pytest.approx(heads[1], abs=0.01)


@settings(max_examples=8)
@given(st.sampled_from([24, 60, 144]), st.floats(-2.5, 2.5), st.sampled_from([0.06, 1, 11]), st.booleans())
def test_through_a_door_at_any_frame_rate_and_size(fps, door_y, size, known):
    world = levels.world_of(*(size * np.array(corners) for corners in levels.two_rooms(door_y=door_y)))
    times = np.linspace(0, 6, 361)
    x = -4 * np.cos(times * np.pi / 6)
    walk = dg.Motion(times, size * np.column_stack([x, door_y * np.exp(-(x**2) / 16), 0 * x]), height=1.8 * size)
    roadmap = dg.Roadmap.bake(world, camera_radius=0.2 * size)
    rig = dg.MovePlayer(roadmap, "hero", future={"hero": walk} if known else None)
    track = rehearse(rig, world, {"hero": walk}, np.arange(6 * fps) / fps)
    edit = check_edit(NaiveLevel(world), track, {"hero": walk}, camera_radius=0.2 * size)
    assert edit["in view %"] > 95 and not any(edit[fault] for fault in FAULTS if fault != "jolts")


def test_with_the_take_known_it_leaves_before_a_shutter_falls():
    world = levels.world_of(levels.GROUND)
    world.add_mover("shutter", *box((-9, 2, 0), (9, 2.1, 6)), poses=dg.Poses([3, 3.2], [(0, 0, 9), (0, 0, 0)]))
    moves = [alongside(), alongside((-3, 0.4, 1))]
    options = {"moves": moves, "contexts": moves[0].name, "changes": {0.01: ("hero",)}, "known": True}
    track, log = shoot(dg.Roadmap.bake(world), {"hero": WALK}, **options)
    assert log.played == moves and 2 < track.times[track.cuts[0]] < 3


def test_the_director_shows_it_like_any_rig():
    director, moves = dg.Director(field()), dg.MovePlayer(field(), "hero", contexts="tracking-side")
    director.post("plain", "hero")
    director.post("styled", moves, priority=1, seconds=4)
    track = rehearse(director, field().world, {"hero": WALK}, np.arange(420) / 60)
    edit = check_edit(NaiveLevel(field().world), track, {"hero": WALK})
    assert edit["in view %"] == 100 and not any(edit[fault] for fault in FAULTS)
    assert abs(track.positions[:230, 1]).min() > 3 and track.fov_y_deg[[200, -1]] == pytest.approx([45, 50])


def test_a_respawn_or_a_vanished_partner_is_a_clean_cut():
    rig = dg.MovePlayer(field(), ["ann", "bo"])
    ann, bo = dg.Subject((0, 0, 0)), dg.Subject((1.5, 0, 0))
    rig.update(0, {"ann": ann, "bo": bo})
    with pytest.raises(dg.BadInput, match='no subject "bo"'):
        rig.update(1 / 60, {"ann": ann})
    rig.set_context("ann")
    for shot, place in ((1, (0, 0, 0)), (2, (15, 15, 0))):
        camera = rig.update(1 / 60, {"ann": dg.Subject(place)})
        assert camera.shot == shot and abs(pinhole.through(camera, np.add(place, (0, 0, 1.3)))).max() < 0.6


@pytest.mark.parametrize(
    "options", [{"visibility": 2}, {"thickness": -1}, {"moves": []}, {"subjects": ["a", "a"]}, {"contexts": [""]}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(dg.BadInput):
        dg.MovePlayer(field(), **{"subjects": "hero", **options})

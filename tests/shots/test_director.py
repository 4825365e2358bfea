import numpy as np
import pinhole
import pytest
from edit_checker import check_edit
from levels import GROUND, two_rooms, world_of
from shot_checker import HEAD, NaiveLevel, point

import dollygrip as dg
from dollygrip.rigs.rig import Rig

FPS = 30
FAULTS = ("wall contacts", "jolts", "jump cuts", "crossed lines", "short shots")


@pytest.fixture(scope="module")
def field():
    return dg.Roadmap.bake(world_of(GROUND))


@pytest.fixture(scope="module")
def rooms():
    return dg.Roadmap.bake(world_of(*two_rooms(1.4)))


def standing(x, y, forward=(1, 0, 0), **options):
    return dg.Motion([0], [(x, y, 0)], forwards=[forward], **options)


def talkers(scale=1.0):
    return {
        "ann": standing(-4 * scale, 0, height=1.8 * scale),
        "bob": standing(-2.5 * scale, 0, (-1, 0, 0), height=1.8 * scale),
    }


class Run:
    """Plays the motions. Each cue is a time, and what to do to the director then."""

    def __init__(self, director, motions, seconds, *cues):
        times, cues = np.arange(seconds * FPS) / FPS, list(cues)
        self.motions = {name: motion.resampled(times) for name, motion in motions.items()}
        self.director, self.layouts, self.changes, self.goals = director, [], [], []
        for frame, time in enumerate(times):
            while cues and cues[0][0] <= time:
                cues.pop(0)[1](director)
            director.update(1 / FPS, self.subjects(frame))
            self.layouts.append(director.layout)
            self.goals.append(director.goal)
            self.changes += [(time, director.change)] if director.change else []
        self.track = dg.Track.from_cameras(times, [each.main for each in self.layouts])

    def subjects(self, frame):
        return {name: motion.subject(frame) for name, motion in self.motions.items()}

    def assert_well_edited(self, least_in_view=99, **options):
        roadmap, whom = self.director.roadmap, [each.main.subjects for each in self.layouts]
        found = check_edit(
            NaiveLevel(roadmap.world),
            self.track,
            self.motions,
            whom=whom,
            camera_radius=roadmap.camera_radius,
            **options,
        )
        assert {fault: found[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
        assert found["in view %"] >= least_in_view
        assert [round(time * FPS) for time, change in self.changes if change.kind == "cut"] == self.track.cuts


def post(time, *arguments, **options):
    return time, lambda director: director.post(*arguments, **options)


class Tripod(Rig):
    def __init__(self, roadmap, position):
        super().__init__(roadmap)
        self.position = position

    def propose(self, dt, subjects):
        return dg.Camera(np.array(self.position, float), np.array([0.5**0.5, 0, 0, 0.5**0.5]))


def test_a_dialogue_opens_on_both_then_goes_to_whoever_speaks(rooms):
    turns = [post(3 * turn, "talk", dg.dialogue("ann", "bob", speaker=("ann", "bob")[turn % 2])) for turn in range(6)]
    run = Run(dg.Director(rooms), talkers(), 18, *turns)
    run.assert_well_edited()
    assert run.layouts[0].main.subjects == ("ann", "bob")
    assert [run.layouts[(3 * turn + 3) * FPS - 1].main.subjects for turn in range(6)] == [("ann",), ("bob",)] * 3
    assert len(set(np.sign(run.track.positions[:, 1]))) == 1


@pytest.mark.parametrize("scale", [0.1, 10])
def test_a_dialogue_of_mice_or_giants(scale):
    roadmap = dg.Roadmap.bake(world_of(np.multiply(GROUND, scale)), camera_radius=0.2 * scale)
    run = Run(dg.Director(roadmap), talkers(scale), 4, post(0, "talk", dg.dialogue("ann", "bob", speaker="bob")))
    run.assert_well_edited()
    assert [change.setup for _, change in run.changes] == ["over the shoulder"]


def test_the_camera_is_locked_off_on_people_who_stand_still(rooms):
    run = Run(dg.Director(rooms), talkers(), 4, post(0, "all", dg.group("ann", "bob")))
    assert np.ptp(run.track.positions, axis=0).max() < 1e-9


def test_quick_cues_do_not_shorten_a_shot(field):
    turns = [post(turn / 2, "talk", dg.dialogue("ann", "bob", speaker=("ann", "bob")[turn % 2])) for turn in range(24)]
    run = Run(dg.Director(field, min_shot_s=3), talkers(), 12, *turns)
    run.assert_well_edited(min_shot_s=3)
    assert run.track.cuts


def test_a_chase_round_a_field_keeps_both_in_view(field):
    times = np.linspace(0, 16, 200)

    def runner(lag):
        return dg.Motion(times, 12 * np.column_stack([np.cos(times / 4 - lag), np.sin(times / 4 - lag), 0 * times]))

    run = Run(dg.Director(field), {"dog": runner(0.3), "cat": runner(0)}, 16, post(0, "run", dg.chase("dog", "cat")))
    run.assert_well_edited()
    assert np.mean([len(each.main.subjects) == 2 for each in run.layouts]) > 0.7
    assert len({change.setup for _, change in run.changes}) > 1


def test_with_no_goal_everyone_gets_a_turn(rooms):
    walks = {"a": dg.Motion([0, 14], [(-4, -3, 0), (-4, 3, 0)]), "b": dg.Motion([0, 14], [(4, 3, 0), (2, -3, 0)])}
    run = Run(dg.Director(rooms), walks, 14)
    run.assert_well_edited()
    assert {name for each in run.layouts for name in each.main.subjects} == {"a", "b"}


def test_the_higher_goal_has_the_screen_until_it_lapses(field):
    cues = (
        post(0, "hero", "ann"),
        post(2.5, "alarm", [dg.Size("bob", "close-up")], priority=1, seconds=3),
        post(3, "idle", "bob", priority=-1),
    )
    run = Run(dg.Director(field), talkers(), 7, *cues)
    assert [(round(time, 1), change.goal) for time, change in run.changes] == [(2.5, "alarm"), (5.5, "hero")]
    assert run.director.goals == ["hero", "idle"]


def test_a_goal_that_cannot_be_shown_waits(rooms):
    far = [dg.Setup("far", [dg.Distance("ann", 40, relax=False)])] * 2
    assert set(
        Run(dg.Director(rooms), talkers(), 3, post(0, "hero", "bob"), post(0, "far", far, priority=1)).goals
    ) == {"hero"}


def test_a_blend_goes_through_the_door(rooms):
    apart = {"ann": standing(-4, 2.5), "bob": standing(4, 2.5, (-1, 0, 0))}
    cues = post(0, "shot", [dg.Size("ann", "medium")]), post(2, "shot", [dg.Size("bob", "medium")], blend_s=3)
    run = Run(dg.Director(rooms), apart, 7, *cues)
    run.assert_well_edited(least_in_view=50)
    assert ([change.kind for _, change in run.changes], run.track.cuts) == (["blend"], [])
    assert abs(pinhole.through(run.layouts[-1].main, point(run.subjects(0)["bob"], HEAD))).max() < 0.7


def test_a_rig_that_would_be_a_jump_cut_is_blended_to(field):
    def tripod(x):
        return dg.Setup("tripod", Tripod(field, (x, -5, 1.3)), subjects=("ann",))

    run = Run(dg.Director(field), talkers(), 6, post(0, "a", tripod(-4)), post(2.5, "b", tripod(-5)))
    assert [change.kind for _, change in run.changes] == ["blend"]
    assert run.track.positions[-1] == pytest.approx((-5, -5, 1.3), abs=0.01)


def test_of_two_rigs_the_one_that_sees_is_chosen(rooms):
    setups = [
        dg.Setup(name, Tripod(rooms, (x, -3.5, 1.3)), subjects=("ann",)) for name, x in (("west", -2), ("east", 2))
    ]
    run = Run(
        dg.Director(rooms), {"ann": dg.Motion([0, 2, 6], [(-2, 0, 0), (-2, 0, 0), (2, 0, 0)])}, 7, post(0, "a", setups)
    )
    assert run.track.positions[[0, -1], 0].tolist() == [-2, 2]
    assert len(run.track.cuts) == 1


def test_a_subject_is_not_in_the_way_of_its_own_point_of_view(field):
    walks = {name: dg.Motion([0, 4], [(x, 0, 0), (x + 8, 0, 0)]) for name, x in (("dog", -10), ("cat", -6))}
    setups = [
        dg.Setup("eyes", dg.FirstPerson(field, "dog"), subjects=("cat",)),
        dg.Setup("follow", "dog", preference=0.5),
    ]
    run = Run(dg.Director(field), walks, 4, post(0, "run", setups))
    assert (run.director.setup.name, run.changes) == ("eyes", [])


def test_an_establishing_shot_is_wide_and_high(field):
    camera = Run(dg.Director(field), talkers(), 1, post(0, "open", dg.establishing("ann", "bob"))).layouts[-1].main
    assert np.linalg.norm(camera.position - (-4, 0, 0)) > 10
    assert camera.position[2] > 4


@pytest.mark.parametrize("information", ["low", "medium", "high"])
def test_a_split_goal_shows_everyone_in_turn_or_in_insets(rooms, information):
    apart = {"a": standing(-4, 3), "b": standing(4, 3), "c": standing(4, -3, (0, -1, 0))}
    wanted = [dg.Size(name, "medium", relax=False) for name in apart]
    director = dg.Director(rooms, information=information, max_shot_s=2, lens=dg.Lens())
    run = Run(director, apart, 9, post(0, "all", wanted))
    run.assert_well_edited()
    views = [[each.main, *(inset.camera for inset in each.insets)] for each in run.layouts]
    assert {name for frame in views for camera in frame for name in camera.subjects} == set(apart)
    assert max(map(len, views)) == {"low": 1, "medium": 2, "high": 3}[information]
    for layout, cameras in zip(run.layouts, views, strict=True):
        assert len({camera.subjects for camera in cameras}) == len(cameras)
        x, y = (1 + pinhole.through(layout.main, point(run.subjects(0)[layout.main.subjects[0]], HEAD)) * (1, -1)) / 2
        assert not any(0 < x - each.left < each.width and 0 < y - each.top < each.height for each in layout.insets)


def test_no_inset_repeats_the_main_view(field):
    run = Run(dg.Director(field, information="high"), talkers(), 2, post(0, "all", dg.group("ann", "bob")))
    assert not any(each.insets for each in run.layouts)


def test_a_subject_who_leaves_or_leaps_is_cut_away_from(field):
    director, ann, bob = dg.Director(field), dg.Subject((0, 0, 0)), dg.Subject((5, 0, 0))
    director.post("hero", "ann")
    director.update(0, {"ann": ann, "bob": bob})
    assert director.update(0.02, {"ann": dg.Subject((-15, 9, 0)), "bob": bob}).cut_reason == '"ann" was teleported'
    camera = director.update(0.02, {"bob": bob})
    assert (camera.cut_reason, camera.subjects, director.goal) == ('"ann" has gone', ("bob",), "coverage")


def test_an_origin_shift_moves_the_insets_too(rooms):
    apart = {"a": standing(-4, 3), "b": standing(4, 3)}
    director = Run(dg.Director(rooms, information="medium"), apart, 1.5).director
    before = director.layout
    director.shift_origin((100, 0, 0))
    director.update(
        1 / FPS, {name: dg.Subject(each.positions[0] + (100, 0, 0), (1, 0, 0)) for name, each in apart.items()}
    )
    assert director.layout.insets[0].camera.position == pytest.approx(
        before.insets[0].camera.position + np.array([100, 0, 0]), abs=0.1
    )


def test_reset_replays_the_same_film(field):
    director = dg.Director(field, max_shot_s=2)
    director.post("talk", dg.dialogue("ann", "bob"))
    first = Run(director, talkers(), 5).track
    director.reset()
    assert np.array_equal(Run(director, talkers(), 5).track.positions, first.positions)


def test_mistakes_are_named(field):
    director = dg.Director(field)
    director.post("talk", dg.dialogue("ann", "bobb"))
    with pytest.raises(dg.BadInput, match='goal "talk": there is no subject "bobb"; did you mean "bob"'):
        Run(director, talkers(), 1)
    for mistake, message in [
        (lambda: dg.Director("level.glb"), "needs a Roadmap"),
        (lambda: dg.Director(field, information="hi"), '"high"'),
        (lambda: director.post("talk", 3), "must be an idiom"),
        (lambda: director.post("talk", "ann", blend_s=-1), "blend_s"),
        (lambda: dg.dialogue("ann", "bob", speaker="cy"), "speaker must be"),
        (lambda: dg.chase("ann", "ann"), "different subjects"),
        (lambda: dg.Director(field).update(0, {}), "at least one subject"),
    ]:
        with pytest.raises(dg.BadInput, match=message):
            mistake()

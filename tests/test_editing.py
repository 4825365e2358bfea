"""Coverage with hindsight, and the shot list."""

import levels
import naive
import numpy as np
import pinhole
import pytest
from driving import open_ground, two_rooms
from edit_checker import check_edit
from shot_checker import NaiveLevel

import dollygrip as dg
from dollygrip.directing.editing.cues import Cue
from dollygrip.formats.shot_lists import read_shot_list
from dollygrip.framing.composition import OverShoulder, Side, Size
from dollygrip.framing.constraints import Distance
from dollygrip.geometry.primitives import box

FAULTS = ("wall contacts", "jolts", "jump cuts", "crossed lines", "short shots")


def standing(place, facing, seconds=20, **size):
    return dg.Motion([0, seconds], [place] * 2, forwards=[np.subtract(facing, place)] * 2, **size)


def talk(seconds=20, scale=1.0):
    ann, bob = np.array([(2, 0.5, 0), (3.4, 1, 0)]) * scale
    size = {"height": 1.8 * scale}
    return {"ann": standing(ann, bob, seconds, **size), "bob": standing(bob, ann, seconds, **size)}


def chase():
    route, times = [(-5, 3, 0), (-4, -2, 0), (-1, 0, 0), (1, 0, 0), (4, 3, 0), (5, -3, 0)], np.arange(6) * 2.0
    return {
        "fox": dg.Motion(times + 1.2, [(-3, 3, 0), *route[1:-1], (5, -1, 0)]),
        "hare": dg.Motion(times - 1.0, route),
    }


def filmed(roadmap, motions, **options):
    """The track, once it is seen to keep every rule."""
    track = dg.film(roadmap, motions, fps=30, **options)
    figures = check_edit(NaiveLevel(roadmap.world), track, motions, camera_radius=roadmap.camera_radius)
    assert {fault: figures[fault] for fault in FAULTS} == dict.fromkeys(FAULTS, 0)
    assert figures["in view %"] >= 99
    return track


def share_of(track, name, start=-np.inf, end=np.inf):
    shots = track.shots[(track.times >= start) & (track.times < end)]
    return np.mean([name in track.shot_subjects[shot] for shot in shots])


def test_a_dialogue_opens_on_both_and_then_shows_each_from_one_side():
    track = filmed(two_rooms(), motions := talk())
    assert track.shot_labels[0] == "two-shot of ann and bob"
    assert {("ann",), ("bob",)} < set(track.shot_subjects.values())
    ann, bob = (motion.positions[0] for motion in motions.values())
    assert len(set(np.sign(np.cross(bob - ann, track.positions - ann)[:, 2]))) == 1
    assert dg.score(two_rooms().world, track, motions).passed


def test_a_chase_through_a_door_keeps_the_rules():
    track = filmed(two_rooms(), chase())
    assert len(track.cuts) >= 2 and share_of(track, "fox") > 0.2 and share_of(track, "hare") > 0.2


def test_everyone_gets_a_turn_however_far_apart():
    places = {"a": (-15, -15, 0), "b": (15, -15, 0), "c": (0, 15, 0)}
    track = filmed(open_ground(), {name: standing(place, (0, 0, 0)) for name, place in places.items()})
    assert min(share_of(track, name) for name in places) > 0.2


def test_a_group_is_shown_together():
    ring = [(1.5 * np.cos(angle), 1.5 * np.sin(angle), 0) for angle in (0, 1.2, 2.4, 3.6)]
    track = filmed(open_ground(), {f"guest {n}": standing(place, (0, 0, 0), 12) for n, place in enumerate(ring)})
    assert max(map(len, track.shot_subjects.values())) == 4


def test_one_subject_can_be_covered_too():
    assert filmed(two_rooms(), {"hare": chase()["hare"]}, style="coverage").cuts


def test_mice_are_covered_like_people():
    world = levels.world_of(*(np.array(corners) / 20 for corners in levels.two_rooms()))
    assert len(filmed(dg.Roadmap.bake(world, camera_radius=0.01), talk(12, 1 / 20)).cuts) >= 2


@pytest.mark.parametrize("pace_s", [2.5, 8.0])
def test_shots_last_about_the_pace(pace_s):
    track = filmed(two_rooms(), talk(32), pace_s=pace_s)
    assert 32 / (len(track.cuts) + 1) == pytest.approx(pace_s, rel=0.3)


def test_a_given_lens_is_kept():
    assert set(filmed(two_rooms(), talk(8), lens=dg.Lens(fov_y_deg=44)).fov_y_deg.round(6)) == {44}


def test_no_camera_stands_where_a_mover_will_pass():
    world, cart = levels.world_of(levels.GROUND), box((-0.2, -12, 0), (0.2, -0.3, 3))
    world.add_mover("cart", *cart, poses=dg.Poses([0, 10], [(-4, 0, 0), (9, 0, 0)]))
    track = dg.film(dg.Roadmap.bake(world), talk(10), fps=30)
    moved = np.interp(track.times, [0, 10], [-4, 9])[:, None] * (1, 0, 0)
    assert naive.clearance(dg.World(*cart), track.positions - moved).min() >= 0.2


def test_a_teleport_is_edited_round():
    leaper = dg.Motion([0, 5.3, 5.32, 12], [(-3, 2, 0), (-4, -2, 0), (4, -3, 0), (5, -1, 0)])
    filmed(two_rooms(), {"leaper": leaper, "ann": talk(12)["ann"]})


def test_a_take_too_short_to_cut_is_one_shot():
    assert not dg.film(two_rooms(), talk(3.5)).cuts
    assert len(dg.film(two_rooms(), {name: each.resampled([0]) for name, each in talk().items()})) == 1


def test_cues_say_who_is_on_screen():
    track = filmed(two_rooms(), talk(), cues=[Cue(0, 9, ["bob"]), Cue(9, 20, "ann")])
    assert share_of(track, "bob", 0, 9) > 0.95 and share_of(track, "ann", 9, 20) > 0.95
    assert share_of(track, "bob", 9, 20) < 0.5


def test_a_shot_that_is_asked_for_is_taken_whole():
    cues = [
        Cue(3.1, 12, constraints=[Size("ann", "close-up")]),
        Cue(12, 15, constraints=[OverShoulder("bob", "ann"), Size("bob", "medium")], label="the answer"),
    ]
    track = dg.film(two_rooms(), motions := talk(), fps=30, cues=cues)
    (close,), (over,) = set(track.shots[93:360]), set(track.shots[360:450])
    assert (track.shot_labels[close], track.shot_labels[over]) == ("close-up of ann", "the answer")
    chin, crown = pinhole.through(track.camera(200), np.array([(2, 0.5, 1.55), (2, 0.5, 1.8)]))[:, 1]
    assert -1 < chin < crown < 1 and crown - chin > 0.8
    assert dg.score(two_rooms().world, track, motions).passed


def test_requests_that_break_a_rule_are_obeyed_and_reported():
    cues = [
        Cue(t, t + 3, constraints=[Side("ann", "bob", side, relax=False)]) for t, side in ((0, "left"), (3, "right"))
    ]
    cues = [Cue(each.start_s, each.end_s, ["ann", "bob"], each.constraints) for each in cues]
    assert "against the editing rules" in dg.film(two_rooms(), talk(6), fps=30, cues=cues).cut_reasons[90]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cues": [Cue(0, 2, ["anne"])]}, 'did you mean "ann"'),
        ({"cues": [Cue(30, 32, ["ann"])]}, "outside the take"),
        ({"cues": [Cue(t, 3, constraints=[Size("ann", "full")]) for t in (0, 1)]}, "must not overlap"),
        ({"cues": [Cue(0, 3, constraints=[Distance("ann", 50, relax=False)])]}, "cannot be shot: .* from 40 to 60 m"),
        ({"cues": [Cue(0, 3, constraints=[OverShoulder("ann", "rob")])]}, 'did you mean "bob"'),
        ({"pace_s": 1}, "pace must be from 2 to 60"),
        ({"pace_s": 5, "style": "follow"}, 'only with the style "coverage"'),
    ],
)
def test_bad_requests_are_explained(options, message):
    with pytest.raises(dg.BadInput, match=message):
        dg.film(two_rooms(), talk(4), **options)


SHOT_LIST = """
pace = 3

[[cue]]
start = 0
end = 4
subjects = "bob"

[[cue]]
Start = 4
End = 8
shot.ann = { size = "Medium close up", over-shoulder = "bob" }
"""


def test_a_shot_list_is_read_and_filmed(tmp_path):
    (tmp_path / "list.toml").write_text(SHOT_LIST, encoding="utf-8-sig", newline="\r\n")
    cues, pace_s = read_shot_list(tmp_path / "list.toml")
    track = filmed(two_rooms(), talk(8), cues=cues, pace_s=pace_s)
    assert pace_s == 3 and share_of(track, "bob", 0, 4) == 1
    assert track.shot_labels[track.shots[-1]] == "ann over the shoulder of bob"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pace", "pase", 'list.toml: there is no key "pase"; did you mean "pace"'),
        ("subjects", "subject", r'cue\[1\]: there is no key "subject"; did you mean "subjects"'),
        ("size", "sise", r'cue\[2\].shot.ann: there is no key "sise"; did you mean "size"'),
        ("Medium close", "Medum close", r'cue\[2\].shot.ann.size: .* did you mean "medium close-up"'),
        ("end = 4", "", r"cue\[1\].end is missing"),
        ("end = 4", "end = 0", r"cue\[1\]: a cue must end after it starts"),
        ('subjects = "bob"', "", r"cue\[1\]: .* names no subject"),
        ("pace = 3", "version = 2", "version"),
    ],
)
def test_a_mistake_in_a_shot_list_is_named(tmp_path, old, new, message):
    (tmp_path / "list.toml").write_text(SHOT_LIST.replace(old, new))
    with pytest.raises(dg.BadInput, match=message):
        read_shot_list(tmp_path / "list.toml")

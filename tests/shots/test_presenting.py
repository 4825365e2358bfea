import numpy as np
import pinhole
import pytest
from levels import GROUND, scene_of, two_rooms, world_of
from shot_checker import HEAD, point

import dollygrip as dg
from dollygrip.render.renderer import Renderer

FIELD = scene_of(GROUND)
SPREAD = {name: dg.Subject(place) for name, place in zip("abc", [(-8, 0, 0), (8, 0, 0), (0, 9, 0)], strict=True)}


def portraits(world, subjects):
    return dg.frame(world, subjects, [dg.Size(name, "medium", relax=False) for name in subjects], lens=dg.Lens())


@pytest.mark.parametrize(("information", "insets"), [("low", [0, 0, 0, 0]), ("medium", [1, 1, 1]), ("high", [3])])
def test_an_overview_opens_and_every_shot_is_shown_once(information, insets):
    framing = portraits(FIELD.world, SPREAD)
    screens = dg.present(framing, information)
    assert [len(each.insets) for each in screens] == insets
    assert abs(pinhole.through(screens[0].main, [point(each, HEAD) for each in SPREAD.values()])).max() < 1
    details = [inset.camera for each in screens for inset in each.insets] or [each.main for each in screens[1:]]
    assert details == [shot.camera for shot in framing.shots]


@pytest.mark.parametrize("seed", range(6))
def test_insets_cover_no_subject_and_no_other_inset(seed):
    places = np.random.default_rng(seed).permutation([(x, y, 0) for x in (-9, 0, 9) for y in (-9, 0, 9)])
    subjects = {name: dg.Subject(place) for name, place in zip("abcd", places, strict=False)}
    screens = dg.present(portraits(FIELD.world, subjects), "high")
    assert screens[0].insets
    for screen in screens:
        frame = Renderer(FIELD, (160, 90)).frame(screen.main, subjects)
        layers = np.any([frame.mask(name) for name in subjects], axis=0).astype(int)
        for each in screen.insets:
            layers[
                round(90 * each.top) : round(90 * (each.top + each.height)),
                round(160 * each.left) : round(160 * (each.left + each.width)),
            ] += 1
        assert layers.max() == 1


def test_a_shot_that_repeats_another_is_left_out():
    wanted = [dg.Vantage("a", each, (0, 5), relax=False) for each in ((0, 5), (10, 15), (170, 190))]
    framing = dg.frame(FIELD.world, {"a": SPREAD["a"]}, wanted)
    (screen,) = dg.present(framing, "high")
    assert len(framing.shots) == 3
    assert [screen.main, *(each.camera for each in screen.insets)] == [framing.shots[0].camera, framing.shots[2].camera]


def test_with_no_overview_to_be_had_the_first_shot_is_the_main_view():
    framing = portraits(world_of(*two_rooms(0.01)), {"a": dg.Subject((-4, 3, 0)), "b": dg.Subject((4, 3, 0))})
    (screen,) = dg.present(framing, "medium")
    assert (screen.main.subjects, screen.insets[0].camera.subjects) == (("a",), ("b",))

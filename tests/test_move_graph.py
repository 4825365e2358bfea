import numpy as np
import pytest
from recorded import chests, filmed, looking, standing

import dollygrip as dg
from dollygrip.moves.graph import MoveGraph
from dollygrip.moves.normalise import normalise

TIMES = np.linspace(0, 4, 41)
HERO = standing((0, 0, 0))


def circling(from_deg, to_deg=None, metres=4.0, fov_y_deg=50.0):
    angles = np.radians(np.linspace(from_deg, from_deg if to_deg is None else to_deg, len(TIMES)))
    eyes = np.column_stack([metres * np.cos(angles), metres * np.sin(angles), 1.3 + 0 * angles])
    track = dg.Track(TIMES, eyes, looking(eyes, chests(HERO, TIMES)).as_quat(), fov_y_deg=fov_y_deg)
    return normalise(track, HERO, fixed=False)


def costs(old, new, old_s=2.0, new_s=2.0):
    graph = MoveGraph([old, new])
    return [each[graph.node(1, new_s)] for each in graph.edges(graph.node(0, old_s))]


def test_nodes_are_a_fifth_of_a_second_apart():
    graph = MoveGraph([circling(20, 120), circling(40)])
    assert len(graph) == 2 * 21
    assert np.degrees(np.arctan2(graph.nodes.eyes[:21, 1], graph.nodes.eyes[:21, 0])) == pytest.approx(
        range(20, 121, 5)
    )


@pytest.mark.parametrize(
    ("new", "cost"),
    [
        (circling(100), 0),
        (circling(70), np.radians(30 - 10) + 0.2),  # A jump cut, at the same size.
        (circling(70, metres=2), 0),
        (circling(70, fov_y_deg=25), 0),
        (circling(-60), 1),  # Across the line.
    ],
)
def test_what_a_cut_costs(new, cost):
    assert costs(circling(60), new)[0] == pytest.approx(cost)


@pytest.mark.parametrize(
    ("new", "cost"),
    [
        (circling(45, 85), 0),
        (circling(45, 85, metres=6), pytest.approx(2.045, abs=0.001)),  # By the law of cosines.
        (circling(120, 0), 1),  # The other way.
        (circling(45, 85, fov_y_deg=25), 1),
    ],
)
def test_what_a_glide_costs(new, cost):
    assert costs(circling(40, 80), new)[1] == cost


def test_a_glide_needs_a_like_aim():
    eyes = np.tile((0, 4, 1.3), (len(TIMES), 1))
    aims = [normalise(filmed(TIMES, eyes, (x, 0, 1.3)), HERO) for x in (-1.5, -1.0, 1.5)]
    assert (costs(aims[0], aims[1])[1], costs(aims[0], aims[2])[1]) == (0, 1)


def test_landing_near_the_end_costs():
    assert costs(circling(60), circling(100), new_s=3.4)[0] == costs(circling(60), circling(62), new_s=3.4)[1] == 1


def test_within_a_move_there_are_only_cuts_forward():
    graph = MoveGraph([circling(10, 170)])
    cuts, glides = graph.edges(graph.node(0, 1.2))
    assert np.flatnonzero(cuts == 0).tolist() == list(range(10, 16))  # From 32 degrees on, to 1 s before the end.
    assert glides.min() > 0

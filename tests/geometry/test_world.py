from types import SimpleNamespace

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import GROUND, scene_of, world_of
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry.primitives import box

WALL = ((-0.1, -2, 0), (0.1, 2, 3))
seeds = st.integers(0, 2**32)


def soup(seed, offset=0.0):
    """Random triangles, with a sliver and two that have no area; and points among them."""
    random = np.random.default_rng(seed)
    corners = random.uniform(-3, 3, (20, 1, 3)) + random.normal(size=(20, 3, 3))
    corners[0, 2] = corners[0, 0] + 300 * (corners[0, 1] - corners[0, 0]) + 1e-3
    corners[1, 2], corners[2, 1:] = corners[1, 1], corners[2, 0]
    world = dg.World(corners.reshape(-1, 3) + offset, np.arange(60).reshape(-1, 3))
    return world, *random.uniform(-4, 4, (2, 60, 3)) + offset


@given(seeds, st.sampled_from([0.0, 5e5]))
def test_clearance_and_sight_match_plain_geometry_even_far_from_the_origin(seed, offset):
    world, starts, ends = soup(seed, offset)
    assert world.clearance(starts) == pytest.approx(naive.clearance(world, starts), abs=1e-7)
    assert world.blocked(starts, ends).tolist() == naive.blocked(world, starts, ends).tolist()


@given(seeds)
def test_a_swept_sphere_stops_where_it_first_touches(seed):
    world, starts, ends = soup(seed)
    for start, end, gone in list(zip(starts, ends, world.sweep(starts, ends, 0.3), strict=True))[:12]:
        length = np.linalg.norm(end - start)
        room = naive.clearance(world, np.linspace(start, start + (end - start) * min(gone / length, 1), 80))
        assert room[0] < 0.3 if gone == 0 else room.min() > 0.3 - 1e-9
        assert gone in (0, np.inf) or room[-1] == pytest.approx(0.3)


@given(seeds)
def test_a_mover_blocks_like_the_same_triangles_built_in_place(seed):
    shape, starts, ends = soup(seed)
    turn, shift = Rotation.random(rng=seed), np.array([1.0, -2.0, 0.5])
    world = dg.World([], [])
    world.add_mover("junk", shape.vertices, shape.faces)
    world.place("junk", shift, turn.as_quat())
    placed = SimpleNamespace(vertices=turn.apply(shape.vertices) + shift, faces=shape.faces)
    assert world.clearance(starts) == pytest.approx(naive.clearance(placed, starts), abs=1e-7)
    assert world.blocked(starts, ends).tolist() == naive.blocked(placed, starts, ends).tolist()
    assert world.sweep(starts, ends, 0.2) == pytest.approx(dg.World(**vars(placed)).sweep(starts, ends, 0.2))


def test_first_hit_gives_the_distance_the_facing_normal_and_the_name():
    hits = world_of(ground=GROUND, wall=WALL).first_hit((3, 0, 1), [(-5, 0, 0), (0, 0, -1), (0, 0, 1)])
    assert hits.distances == pytest.approx([2.9, 1, np.inf])
    assert hits.normals[:2] == pytest.approx(np.array([(1, 0, 0), (0, 0, 1)]))
    assert hits.names == ["wall", "ground", None]


def test_no_sight_line_slips_through_the_seam_between_two_faces():
    world = dg.World([(0, -1, -1), (0, 1, -1), (0, 1, 1), (0, -1, 1)], [(0, 1, 2), (2, 0, 3)])
    on_seam = np.linspace((0, -0.9, -0.9), (0, 0.9, 0.9), 500)
    assert world.blocked(on_seam - (1, 0.3, 0), on_seam + np.array([1, 0.3, 0])).all()


def test_a_point_on_a_wall_is_not_hidden_by_that_wall():
    assert not world_of(WALL).blocked((3, 1, 2), (0.1, 0, 1))


def test_glass_stops_the_camera_but_not_the_view_and_an_ignored_object_stops_neither():
    scene, line = scene_of(ground=GROUND, Pane_01=WALL), ((-2, 0, 1), (2, 0, 1))
    glazed, gone = scene.marked(see_through=["pane*"]).world, scene.marked(ignore=["PANE_01"]).world
    assert (glazed.blocked(*line), glazed.sweep(*line, 0.2)) == (False, pytest.approx(1.7))
    assert (gone.blocked(*line), gone.sweep(*line, 0.2)) == (False, np.inf)
    with pytest.raises(dg.BadInput, match='did you mean "ground"'):
        scene.marked(ignore=["gruond"])


def test_a_snapshot_keeps_its_movers_where_they_were():
    world = world_of(GROUND)
    world.add_mover("door", *box(*WALL), poses=dg.Poses([0, 2], [(0, 0, 0), (0, 10, 0)]))
    frozen = world.snapshot()
    world.seek(1.0)
    assert world.first_hit((-2, 5, 1), (1, 0, 0)).names == ["door"]
    world.remove_mover("door")
    assert not world.blocked((-2, 5, 1), (2, 5, 1))
    assert frozen.blocked([(-2, 0, 1), (-2, 5, 1)], [(2, 0, 1), (2, 5, 1)]).tolist() == [True, False]


@pytest.mark.parametrize(
    ("vertices", "faces", "cause"),
    [
        ([(0, 0, 0), (1, 0, np.nan), (0, 1, 0)], [(0, 1, 2)], r"vertices\[1\] holds nan"),
        (np.eye(3), [(0, 1, 3)], r"faces\[0\] is \[0, 1, 3\], but there are 3 vertices"),
        (np.eye(3), [(0, 1, 2, 0)], r"shape \(n, 3\)"),
        (1e20 * np.eye(3), [(0, 1, 2)], "from the origin"),
    ],
)
def test_bad_triangles_are_refused_with_the_cause(vertices, faces, cause):
    with pytest.raises(dg.BadInput, match=cause):
        dg.World(vertices, faces)


def test_a_long_sweep_over_small_triangles_stops_at_the_first_that_it_touches():
    random = np.random.default_rng(0)
    corners = random.uniform((0, -0.6, -0.6), (60, 0.6, 0.6), (150, 1, 3)) + random.normal(0, 0.02, (150, 3, 3))
    world = dg.World(corners.reshape(-1, 3), np.arange(450).reshape(-1, 3))
    starts = random.uniform((-5, -0.9, -0.9), (-1, 0.9, 0.9), (12, 3))
    ahead = np.arange(0, 70, 0.02)
    for start, gone in zip(starts, world.sweep(starts, starts + np.array([70, 0, 0]), 0.2), strict=True):
        touching = ahead[naive.clearance(world, start + ahead[:, None] * (1, 0, 0)) < 0.2]
        assert gone == pytest.approx(touching.min(initial=np.inf), abs=0.02)

import math
from concurrent.futures import ThreadPoolExecutor

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import GROUND, shell, two_rooms, world_of
from scipy import sparse

import dollygrip as dg
from dollygrip.geometry.primitives import box
from dollygrip.planning.routes import search
from dollygrip.planning.routes.entries import enter_nearby, quick_entries
from dollygrip.planning.routes.request import Request

WEST, EAST = (-4, 3, 1.5), (4, 3, 1.5)
HALL = shell((-10, -8, 0), (10, 8, 3))
BLOCK = ((-3, -1, 0), (3, 3, 3))
"""From (-6, 2) to (6, 2), the north side of the block is the shorter way and the south side the longer."""
BESIDE_BLOCK = (-6, 2, 1.5), (6, 2, 1.5)


@pytest.fixture(scope="module")
def rooms():
    return dg.Roadmap.bake(world_of(*two_rooms()))


@pytest.fixture(scope="module")
def hall():
    return dg.Roadmap.bake(world_of(*HALL, BLOCK))


def sharpest_turn_deg(points):
    alongs = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    marks = np.column_stack([np.interp(np.arange(0, alongs[-1], 0.1), alongs, axis) for axis in points.T])
    steps = np.diff(marks, axis=0)
    steps /= np.linalg.norm(steps, axis=1, keepdims=True)
    return np.degrees(np.arccos((steps[1:] * steps[:-1]).sum(axis=1).min(initial=1.0).clip(-1, 1)))


def assert_sound(world, route, start, end, sharpest=35):
    assert route.points[[0, -1]] == pytest.approx(np.array([start, end]))
    assert naive.clearance(world, naive.densify(route.points, 0.04)).min() >= 0.2 - 1e-9
    assert sharpest_turn_deg(route.points) < sharpest


def hidden_metres(world, route, focus):
    return naive.blocked(world, route.points, focus).mean() * route.length


def test_with_no_focus_the_route_is_nearly_the_taut_string_through_the_door(rooms):
    route = dg.plan(rooms, WEST, EAST)
    assert_sound(rooms.world, route, WEST, EAST)
    assert route.length == pytest.approx(2 * math.hypot(3.9, 2.7) + 0.2, rel=0.05)


def test_a_focus_takes_the_route_the_long_way_round_to_stay_in_sight(hall):
    focus = (0, -7, 1.5)
    shortest, seeing = (dg.plan(hall, *BESIDE_BLOCK, focus=focus, hidden_weight=weight) for weight in (1, 20))
    assert hidden_metres(hall.world, shortest, focus) > 8
    assert hidden_metres(hall.world, seeing, focus) < 0.2
    assert seeing.hidden_length < 0.2
    assert_sound(hall.world, seeing, *BESIDE_BLOCK)


def test_from_a_shadow_the_route_makes_straight_for_its_edge(hall):
    # The focus at (0, -7) sees past the block's corner (3, -1) along a line that the start is 2.24 m from.
    route = dg.plan(hall, (4, 6, 1.5), (5, -5, 1.5), focus=(0, -7, 1.5))
    assert hidden_metres(hall.world, route, (0, -7, 1.5)) == pytest.approx(5 / math.sqrt(5), abs=0.3)


def test_the_side_with_more_of_the_foci_wins(hall):
    north, south = [(-1, 7, 1.5), (1, 7, 1.5)], [(-1, -7, 1.5), (1, -7, 1.5)]
    assert dg.plan(hall, *BESIDE_BLOCK, focus=[*south, north[0]]).points[:, 1].min() < -1
    assert dg.plan(hall, *BESIDE_BLOCK, focus=[*north, south[0]]).points[:, 1].max() > 3


def test_a_moving_focus_is_kept_in_sight(hall):
    walk = dg.Motion([2, 14], [(-7, -3, 0), (7, -3, 0)])
    track = dg.plan(hall, *BESIDE_BLOCK, focus=walk).track(fps=10)
    assert track.times[[0, -1]] == pytest.approx([2, 14])
    chests = walk.resampled(track.times).positions + np.array([0, 0, 1.3])
    assert not naive.blocked(hall.world, track.positions, chests).any()


@pytest.mark.parametrize(
    "waypoints", [[(0, -5, 2)], [(-6, -6, 1), (-6, -6, 1), (8, -6, 2)], [(-6, -5, 1.5), (-6, 5, 1.5)]]
)
def test_the_route_passes_through_its_waypoints_in_order_without_a_kink(hall, waypoints):
    route = dg.plan(hall, *BESIDE_BLOCK, waypoints=waypoints)
    assert_sound(hall.world, route, *BESIDE_BLOCK)
    gaps = np.linalg.norm(route.points[:, None] - waypoints, axis=2)
    assert gaps.min(axis=0).max() < 1e-9
    assert (np.diff(gaps.argmin(axis=0)) >= 0).all()


@pytest.mark.parametrize("gap", [0.45, 0.8, 1.3])
def test_routes_go_round_movers_and_say_so_when_they_cannot(gap):
    roadmap = dg.Roadmap.bake(world_of(*two_rooms(1.6)))
    roadmap.world.add_mover("gate", *box((-0.05, -0.8, 0), (0.05, 0.8, 2.1)))
    with pytest.raises(dg.NoRoute, match=r'movers \("gate"\) block every way'):
        dg.plan(roadmap, WEST, EAST)
    roadmap.world.place("gate", (0, gap, 0))
    assert_sound(
        world_of(*two_rooms(1.6), ((-0.05, gap - 0.8, 0), (0.05, 3, 2.1))), dg.plan(roadmap, WEST, EAST), WEST, EAST
    )


def test_a_door_that_the_camera_only_just_fits_is_passed_smoothly():
    roadmap = dg.Roadmap.bake(world_of(*two_rooms(0.42)))
    assert_sound(roadmap.world, dg.plan(roadmap, WEST, EAST, focus=(5, 0, 1)), WEST, EAST)


def test_the_camera_gets_out_of_a_crooked_blind_alley():
    fill = [((0, -4, 0), (6, -0.3, 3)), ((0, 0.3, 0), (3, 4, 3)), ((3.6, -0.3, 0), (6, 4, 3)), ((3, 3, 0), (3.6, 4, 3))]
    roadmap = dg.Roadmap.bake(world_of(*shell((-6, -4, 0), (6, 4, 3)), *fill))
    assert_sound(roadmap.world, dg.plan(roadmap, (3.3, 2.6, 1.5), WEST), (3.3, 2.6, 1.5), WEST, sharpest=60)


def test_ends_may_be_far_above_the_level_against_a_wall_or_the_same():
    roadmap = dg.Roadmap.bake(world_of(GROUND, ((-3, -3, 2), (3, 3, 2.2))))
    assert_sound(roadmap.world, dg.plan(roadmap, (0, 0, 200), (0, 0, 0.2)), (0, 0, 200), (0, 0, 0.2))
    assert len(dg.plan(roadmap, WEST, WEST).track(seconds=1, fps=10)) == 11


@pytest.mark.parametrize(
    ("end", "cause"), [((3, 0, 0.1), "the end 3,0,0.1 is in a wall"), ((2.5, 0, 1.5), "inside a wall or sealed off")]
)
def test_a_refusal_names_the_cause_and_a_point_that_would_do(hall, end, cause):
    with pytest.raises(dg.NoRoute, match=cause) as refusal:
        dg.plan(hall, BESIDE_BLOCK[0], end)
    typed = [float(part) for part in str(refusal.value).split()[-1].split(",")]
    assert math.dist(typed, end) < 1
    assert dg.plan(hall, BESIDE_BLOCK[0], typed).length > 9


@pytest.mark.parametrize("budget", [1, 37])
def test_slices_and_another_thread_give_the_same_route_from_a_snapshot_of_the_movers(budget):
    roadmap = dg.Roadmap.bake(world_of(*two_rooms()))
    roadmap.world.add_mover("crate", *box((-2, 0, 0), (-1, 2, 2)))
    whole = dg.plan(roadmap, WEST, EAST, focus=(5, -3, 1))
    planning, route, slices = dg.Planning(roadmap, WEST, EAST, focus=(5, -3, 1)), None, 0
    roadmap.world.place("crate", (1.5, -1, 0))
    with ThreadPoolExecutor(1) as other:
        while route is None:
            route, slices = other.submit(planning.advance, budget).result(), slices + 1
    assert slices > 2
    assert np.array_equal(route.points, whole.points)


def test_the_search_matches_dijkstra_within_its_inflation(hall):
    focus, start, end = np.array([0.0, -7.0, 1.5]), (1.0, 6.0, 1.5), (-7.0, -6.0, 1.0)
    request, entries = Request(hall.world.solids, focus.reshape(1, 1, 3), start, end, 0.202, 20.0), quick_entries()
    enter_nearby(request, hall.grid, entries)
    costs = {}
    for inflation in (search.INFLATION, 1.0, 0.0):
        frontier = search.new_frontier(hall.graph)
        search.search(request, hall.graph, entries, frontier, search.Guess(inflation, 0.0, False), True, 10**9)
        costs[inflation] = frontier.nodes["cost"][0]

    count, seen = len(hall.radii), search.looked_at(frontier)
    anchors = np.vstack([frontier.nodes["anchor"][frontier.node_of], start])
    entered = [(count + 1 - side, sphere) for side in (0, 1) for sphere in entries.spheres[side] if sphere >= 0]
    links = np.vstack([hall.links, entered])
    links = links[np.isin(links, [*seen, count, count + 1]).all(axis=1)]
    a, b = anchors[links.T]
    ends, middle = (
        sum(naive.blocked(hall.world, focus, each) for each in (a, b)),
        naive.blocked(hall.world, focus, (a + b) / 2),
    )
    weights = np.linalg.norm(a - b, axis=1) * (1 + 19 * np.where(ends == 2, 1, ends / 4 + middle / 2))
    least = sparse.csgraph.dijkstra(sparse.csr_array((weights, links.T), (count + 2,) * 2), False, count + 1)[count]
    assert costs[1.0] == pytest.approx(least)
    assert least <= costs[search.INFLATION] * (1 + 1e-9) <= search.INFLATION * least


@given(st.integers(0, 2**32))
def test_in_any_triangle_soup_a_route_and_its_frames_are_clear(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(-3, 3, (30, 1, 3)) + 1.5 * random.normal(size=(30, 3, 3))
    world = dg.World(corners.reshape(-1, 3), np.arange(90).reshape(-1, 3))
    points = random.uniform(-3, 3, (60, 3))
    start, end, focus = points[naive.clearance(world, points) > 0.2][:3]
    route = dg.plan(dg.Roadmap.bake(world), start, end, focus=focus)
    assert_sound(world, route, start, end, sharpest=60)
    assert naive.clearance(world, naive.densify(route.track(fps=24).positions, 0.04)).min() >= 0.2 - 1e-6

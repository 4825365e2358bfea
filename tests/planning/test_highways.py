"""Routes on a level large enough to have highways, and bakes that are thrifty with a vast or a dense one."""

import itertools

import naive
import numpy as np
import pytest
from levels import shell, two_rooms, world_of

import dollygrip as dg
from dollygrip.roadmap import bake
from dollygrip.roadmap.highways import find_highways
from dollygrip.roadmap.nearby import Nearby

START, END = (3, 3, 1.5), (127, 3, 1.5)
DOOR = (119.9, 2.5, 0), (120.1, 3.5, 2.1)


@pytest.fixture(scope="module")
def plain():
    """Two long lanes, joined at both ends. Only the further one sees a focus at its end. The end is in a room."""
    room = [((119.9, 0, 0), (120.1, 2.5, 3)), ((119.9, 3.5, 0), (120.1, 6, 3)), ((119.9, 2.5, 2.1), (120.1, 3.5, 3))]
    between = [((8, 6, 0), (112, 20, 3)), ((119.9, 6, 0), (130, 6.2, 3))]
    return dg.Roadmap.bake(world_of(*shell((0, 0, 0), (130, 26, 3)), *room, *between))


@pytest.fixture
def lanes(plain):
    roadmap = dg.Roadmap(plain.world.snapshot(), plain.camera_radius, plain.graph.spheres, plain.links)
    roadmap.highways = find_highways(roadmap.graph, roadmap.links, roadmap.regions)
    return roadmap


@pytest.mark.parametrize(("focus", "lane_y"), [(None, 3), ((1, 23, 1.5), 23)])
def test_highways_lead_down_the_lane_that_is_shorter_or_that_sees(plain, lanes, focus, lane_y):
    route, best = (dg.plan(roadmap, START, END, focus=focus) for roadmap in (lanes, plain))
    assert route.points[abs(route.points[:, 0] - 60).argmin(), 1] == pytest.approx(lane_y, abs=3)
    assert route.length + 19 * route.hidden_length < 1.1 * (best.length + 19 * best.hidden_length)
    assert naive.clearance(lanes.world, route.points).min() >= 0.2


def test_a_route_by_highways_is_the_same_however_it_is_sliced(lanes):
    planning = dg.Planning(lanes, START, END, focus=(1, 23, 1.5))
    route = next(filter(None, (planning.advance(1) for _ in itertools.count())))
    assert np.array_equal(route.points, dg.plan(lanes, START, END, focus=(1, 23, 1.5)).points)


def test_a_mover_across_the_highway_sends_the_route_down_the_other_lane(lanes):
    lanes.world.add_mover("shutter", *dg.box((60, -1, -1), (60.2, 7, 4)))
    route = dg.plan(lanes, START, END)
    assert route.points[:, 1].max() > 20
    assert lanes.world.clearance(route.points).min() >= 0.2


def test_a_shut_door_at_the_end_is_found_without_a_search_of_the_level(lanes):
    lanes.world.add_mover("door", *dg.box(*DOOR))
    planning = dg.Planning(lanes, START, END)
    with pytest.raises(dg.NoRoute, match='movers \\("door"\\) block every way'):
        planning.advance(1 << 40)
    assert planning.spent < len(lanes.radii) / 2


def test_the_nearest_spheres_are_those_that_a_look_at_each_finds(plain):
    random, spheres = np.random.default_rng(0), np.tile(plain.graph.spheres, (3, 1))
    for point in random.uniform(-200, 200, (20, 3)):
        gaps = np.linalg.norm(spheres[:, :3] - point, axis=1) - spheres[:, 3]
        found = Nearby(spheres).nearest(tuple(point), 40, lambda some: some % 7 == 0)
        assert gaps[found] == pytest.approx(np.sort(gaps[::7])[:40])


@pytest.fixture(params=["vast", "dense"])
def thrifty(request, monkeypatch):
    """Bakes a small level as it would one of that kind."""
    if request.param == "vast":
        monkeypatch.setattr(bake, "_grain", lambda cells: 4.0)
    else:
        monkeypatch.setattr(bake, "_DENSE", 0)
        monkeypatch.setattr(bake, "_MANY_FACES", 0)


@pytest.mark.parametrize("width", [0.43, 0.6, 1.0])
def test_a_thrifty_bake_still_finds_the_only_door(thrifty, width):
    roadmap = dg.Roadmap.bake(world_of(*two_rooms(width)))
    assert (naive.clearance(roadmap.world, roadmap.centres) >= roadmap.radii + 0.2).all()
    assert dg.plan(roadmap, (-3, 3, 1.5), (3, 3, 1.5)).length < 9.5


@pytest.mark.parametrize("width", [0.9, 1.3])
def test_a_thrifty_bake_still_joins_two_rooms_by_a_winding_passage(thrifty, width):
    xs = 8 + (width + 0.2) * np.arange(6)
    walls = [((x, width * (index % 2), 0), (x + 0.2, 8 - width * (1 - index % 2), 3)) for index, x in enumerate(xs)]
    roadmap = dg.Roadmap.bake(world_of(*shell((0, 0, 0), (24, 8, 3)), *walls))
    assert 5 * (8 - 2 * width) < dg.plan(roadmap, (4, 4, 1.5), (20, 4, 1.5)).length < 65

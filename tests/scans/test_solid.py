"""What a camera meets in a generated scan, against the mesh that was scanned."""

import levels
import numpy as np
import pytest
import scanner
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse

RADIUS = 0.2


def corners_of(world):
    return world.vertices[world.faces]


def sheet(corner, one, other, spacing=0.03, noise=0.005):
    """Points at random on a parallelogram."""
    random = np.random.default_rng(0)
    shares = random.random((round(np.linalg.norm(np.cross(one, other)) / spacing**2), 2))
    return random.normal(corner + shares @ np.array([one, other], float), noise)


def floor(**options):
    return sheet((-3, -3, 0), (6, 0, 0), (0, 6, 0), **options)


def wall(**options):
    return sheet((0, -3, 0), (0, 6, 0), (0, 0, 3), **options)


def without_ball(points, centre, width):
    return points[np.linalg.norm(points - centre, axis=1) > width / 2]


def world_of(*parts):
    return dg.scene_from_points(np.vstack(parts)).world


def passes(world, start, end):
    return world.sweep(start, end, RADIUS) == np.inf


@pytest.fixture(scope="module")
def rooms():
    """The true world, and the roadmap of a scan of it."""
    true = levels.world_of(*levels.two_rooms(door_width=0.8, door_y=2))
    return true, dg.Roadmap.bake(world_of(scanner.scan(corners_of(true), 0.04, holes=0.04)[0]))


def test_a_route_finds_the_door_and_is_clear_of_the_true_walls(rooms):
    true, roadmap = rooms
    points = dg.plan(roadmap, (-4, -3, 1.5), (4, -3, 1.5)).track(fps=60).positions
    assert points[abs(points[:, 0]).argmin(), 1] == pytest.approx(2, abs=0.2)
    assert true.clearance(points).min() >= RADIUS


def test_nothing_leaks_out_of_a_closed_scan(rooms):
    with pytest.raises(dg.NoRoute):
        dg.plan(rooms[1], (-4, -3, 1.5), (0, 0, 4.5))


def test_follow_film_and_tour_are_clear_of_the_true_walls(rooms):
    true, roadmap = rooms
    cast = {"hero": dg.Motion([0, 2, 4, 6], [(-3, -1, 0), (-1.5, 2, 0), (1.5, 2, 0), (3, -1, 0)])}
    live = rehearse(dg.Follow(roadmap, "hero"), roadmap.world, cast, np.arange(181) / 30)
    for track in (live, dg.film(roadmap, cast, fps=30), dg.tour(roadmap, seconds=15).track):
        assert dg.score(true, track).clearance.min() >= RADIUS


def test_a_tilted_noisy_floor_is_flat_and_has_few_triangles():
    tilt = Rotation.from_euler("xy", [17, 31], degrees=True)
    world, up = world_of(tilt.apply(floor(noise=0.01))), tilt.apply((0, 0, 1))
    hits = world.first_hit(tilt.apply(floor(spacing=0.2, noise=0) * 0.8) + up, -up)
    assert np.ptp(np.percentile(hits.distances, [0.5, 99.5])) < 0.01
    assert 0.96 < hits.distances.min() < np.percentile(hits.distances, 99.5) < 1
    assert np.percentile(np.degrees(np.arccos(abs(hits.normals @ up).clip(max=1))), 95) < 2
    assert len(world.faces) < 4000


@pytest.mark.parametrize("angles", [(0, 0), (17, 31)])
def test_no_light_comes_through_an_unevenly_scanned_floor(angles):
    tilt = Rotation.from_euler("xy", angles, degrees=True)
    points = scanner.scan(np.array([[(-9, -6, 0), (9, -6, 0), (0, 9, 0)]], float), floaters=0)[0]
    spots, up = tilt.apply(floor(spacing=0.02, noise=0)), tilt.apply((0, 0, 1))
    assert world_of(tilt.apply(points)).blocked(spots + up, spots - up).all()


def test_floaters_go_and_a_pole_and_a_rail_stay():
    random, heights = np.random.default_rng(1), np.arange(0, 2, 0.03)[:, None]
    pole = random.normal(np.add((2, 2, 0), heights * (0, 0, 1)), 0.005)
    rail = random.normal(np.add((-1, 2, 1), heights * (1, 0, 0)), 0.005)
    strays = random.uniform((-3, -3, 0.3), (3, 1, 3), (300, 3))
    clump, far = random.normal((0, 0, 1.5), 0.04, (100, 3)), random.normal(0, 1e4, (200, 3))
    world = world_of(floor(), pole, rail, strays, clump, far, [(1e30, 0, 0), (np.nan, 0, 0)])
    assert world.clearance(np.vstack([pole, rail])).max() < 0.06
    assert world.clearance(np.vstack([strays, clump])).min() > 0.2
    assert abs(world.bounds).max() < 3.2


def test_clumps_among_many_strays_in_a_dense_scan_go_and_a_wire_stays():
    random = np.random.default_rng(2)
    clumps = np.array([(x, y, 0.5 + abs(x + y) / 4) for x in (-2, -1, 0, 1, 2) for y in (-2, -1, 0, 1)])
    wire = np.add((-2, 2.5, 0.5), np.arange(0, 4, 0.03)[:, None] * (1, 0, 0))
    strays = random.uniform((-3, -3, 0), (3, 2, 2), (1200, 3))
    world = world_of(floor(spacing=0.01), random.normal(clumps.repeat(60, axis=0), 0.02), strays, wire)
    assert world.clearance(clumps).min() > 0.3
    assert world.clearance(wire).max() < 0.06


@pytest.mark.parametrize(
    ("centre", "width"), [((0, 0, 1.5), 1.0), ((1.5, 0, 0), 1.1), ((0, 1, 0.2), 0.9)], ids=["wall", "floor", "both"]
)
def test_a_hole_is_closed(centre, width):
    points = np.vstack([floor(), wall()])
    lost = points[np.linalg.norm(points - centre, axis=1) < width / 2]
    assert world_of(without_ball(points, centre, width)).clearance(lost).max() < 0.12


@pytest.mark.parametrize("turn", [0, 15, 40])
def test_a_bite_out_of_an_edge_is_closed(turn):
    points = without_ball(floor(), (2.8, 0, 0), 0.9)
    turned = Rotation.from_euler("z", turn, degrees=True).apply
    assert not passes(world_of(turned(points)), turned((3.05, 0, 1)), turned((3.05, 0, -1)))


@pytest.mark.parametrize("width", [0.7, 0.9, 1.1, 1.2, 1.3, 1.5, 2.5])
def test_a_doorway_keeps_its_corners(width):
    points = wall(spacing=0.04)
    world = world_of(floor(spacing=0.04), points[(abs(points[:, 1]) > width / 2) | (points[:, 2] > 2)])
    corners = np.array([(0, side * (width / 2 - 0.2), z) for side in (-1, 1) for z in (0.2, 1.8)])
    assert world.clearance(corners).min() > 0.05


@pytest.mark.parametrize("spacing", [0.02, 0.07])
@pytest.mark.parametrize("shelves", [[], [0.4], [0.4, -1.4]])
def test_a_door_stays_open_from_top_to_bottom(spacing, shelves):
    points = wall(spacing=spacing)
    parts = [floor(spacing=spacing), points[(abs(points[:, 1]) > 0.4) | (points[:, 2] > 2)]]
    world = world_of(*parts, *(sheet((-0.5, y, 1), (1, 0, 0), (0, 1, 0), spacing) for y in shelves))
    assert all(passes(world, (-1, 0, z), (1, 0, z)) for z in (0.4, 1.0, 1.6))


def test_a_wall_that_is_scanned_far_more_sparsely_than_the_rest_is_whole():
    world = world_of(floor(spacing=0.015), wall(spacing=0.15))
    spots = sheet((0, -2.5, 0.4), (0, 5, 0), (0, 0, 2.2), 0.1, noise=0)
    assert not passes(world, spots - (1, 0, 0), spots + np.array([1, 0, 0])).any()


def flat_splat(centre, size, opacity):
    """It stands across the X axis."""
    return [*centre, size, size, 0.002, *Rotation.from_euler("y", 90, degrees=True).as_quat(), opacity]


def splat_world(*splats):
    ground = [[*point, 0.06, 0.06, 0.002, 0, 0, 0, 1, 0.9] for point in floor(spacing=0.08)]
    points, sizes, turns, opacities = np.split(np.array([*ground, *splats]), [3, 6, 10], axis=1)
    return dg.scene_from_points(points, sizes=sizes, rotations_xyzw=turns, opacities=opacities[:, 0]).world


def test_a_large_splat_covers_its_disc_and_no_more():
    world = splat_world(flat_splat((0, 0, 1.5), 0.6, 0.95))
    assert world.blocked((-1, 0.7, 1.5), (1, 0.7, 1.5))
    assert passes(world, (-1, 1.4, 1.5), (1, 1.4, 1.5))
    assert passes(world, (0.3, -1, 1.5), (0.3, 1, 1.5))


def test_a_faint_splat_is_nothing_and_many_in_one_place_are_a_wall():
    world = splat_world(flat_splat((-1, 0, 1.5), 0.5, 0.15), *[flat_splat((1, 0, 1.5), 0.5, 0.15)] * 12)
    assert passes(world, (-2, 0, 1.5), (0, 0, 1.5))
    assert world.blocked((0, 0, 1.5), (2, 0, 1.5))


def test_the_note_counts_a_large_haze_as_the_few_splats_that_it_is():
    ground = floor(spacing=0.1)
    haze = np.add(ground[: len(ground) // 99], (0, 0, 2))
    sizes, opacities = (
        [first] * len(ground) + [second] * len(haze)
        for first, second in (((0.08, 0.08, 0.002), (0.2,) * 3), (0.9, 0.05))
    )
    assert "; 1.0% left out" in dg.scene_from_points([*ground, *haze], sizes=sizes, opacities=opacities).notes[0]


def test_the_sky_of_a_splat_is_left_out():
    world = splat_world(*(flat_splat((60, y, z), 4, 0.95) for y in range(-20, 20, 5) for z in range(0, 30, 5)))
    assert abs(world.bounds).max() < 3.3


def test_a_preview_shows_the_scans_pattern():
    points = floor()
    red = (np.floor(points[:, 0] / 0.5) + np.floor(points[:, 1] / 0.5)) % 2 == 0
    scene = dg.scene_from_points(points, np.where(red[:, None], (200, 30, 30), (30, 30, 200)))
    overhead = dg.Camera(np.array([0, 0, 2.0]), np.array([0, 0, 0, 1.0]), dg.Lens(fov_y_deg=90, aspect=1))
    middles = dg.Renderer(scene, (64, 64)).draw(overhead)[4::8, 4::8].astype(int)
    assert (
        np.sign(middles[..., 0] - middles[..., 2]).tolist() == (2 * (np.indices((8, 8)).sum(axis=0) % 2) - 1).tolist()
    )
    assert abs(middles[..., 0] - middles[..., 2]).min() > 80


@settings(max_examples=12)
@given(st.integers(0, 10**6), st.integers(1, 3000), st.sampled_from([1e-6, 0.01, 1, 30, 1e5]), st.integers(0, 3))
def test_any_points_give_a_sound_level_or_a_reason(seed, count, size, dimensions):
    random = np.random.default_rng(seed)
    points = size * random.normal(size=(count, dimensions)) @ random.normal(size=(dimensions, 3))
    try:
        world = world_of(points)
    except dg.BadInput as error:
        assert "no surface" in str(error)
    else:
        assert (abs(world.vertices).max(axis=0) <= abs(points).max(axis=0) + 2 * np.ptp(points)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"points": np.zeros((9, 2))}, r"shape \(n, 3\)"),
        ({"points": np.zeros((0, 3))}, "no points"),
        ({"points": "abc"}, "array of numbers"),
        ({"colours": np.zeros((4, 3))}, r"colours must have shape \(9, 3\)"),
        ({"sizes": -3.0}, "no logarithms"),
        ({"opacities": 0.5}, "need sizes"),
        ({"sizes": 0.1, "opacities": 0.001}, "too faint"),
    ],
)
def test_bad_arrays_are_named(arguments, message):
    with pytest.raises(dg.BadInput, match=message):
        dg.scene_from_points(**{"points": np.arange(27.0).reshape(9, 3)} | arguments)

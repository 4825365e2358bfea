from pathlib import Path

import naive
import numpy as np
import pytest
from levels import GROUND, shell, two_rooms, world_of
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry import threads


@pytest.fixture(scope="module")
def rooms():
    return dg.Roadmap.bake(world_of(*two_rooms()))


def are_joined(roadmap, one, other):
    return roadmap.regions[roadmap.sphere_at(one)] == roadmap.regions[roadmap.sphere_at(other)]


def test_a_camera_anywhere_in_a_sphere_is_clear_and_linked_spheres_overlap(rooms):
    assert (naive.clearance(rooms.world, rooms.centres) >= rooms.radii + 0.2).all()
    one, other = rooms.links.T
    assert (
        np.linalg.norm(rooms.centres[one] - rooms.centres[other], axis=1) < rooms.radii[one] + rooms.radii[other]
    ).all()


@pytest.mark.parametrize(("width", "fits"), [(0.39, False), (0.415, True), (0.5, True), (0.8, True), (1.6, True)])
@pytest.mark.parametrize("seed", range(3))
def test_a_door_joins_the_rooms_if_the_camera_fits_however_the_level_is_turned(width, fits, seed):
    level, turn = (
        world_of(*two_rooms(width, door_y=1.37 * seed)),
        Rotation.from_rotvec(np.array([0.2, 0.1, 0.7]) * seed),
    )
    roadmap = dg.Roadmap.bake(dg.World(turn.apply(level.vertices), level.faces))
    assert are_joined(roadmap, *turn.apply([(-3, 0, 1.5), (3, 0, 1.5)])) == fits


def test_a_window_that_the_camera_only_just_fits_joins_the_rooms():
    sill = ((-0.1, -0.22, 0), (0.1, 0.22, 1.66))
    assert are_joined(dg.Roadmap.bake(world_of(*two_rooms(0.44), sill)), (-3, 0, 1.5), (3, 0, 1.5))


def test_a_ground_plane_100_times_as_wide_adds_few_spheres(rooms):
    def count(half):
        ground = [(-half, -half, -0.2), (half, -half, -0.2), (half, half, -0.2), (-half, half, -0.2)]
        faces = np.vstack([rooms.world.faces + 4, [(0, 1, 2), (0, 2, 3)]])
        return len(dg.Roadmap.bake(dg.World(np.vstack([ground, rooms.world.vertices]), faces)).radii)

    assert count(2000) < 3 * count(20)


@pytest.mark.parametrize("thickness", [1, 5])
def test_the_inside_of_a_vast_slab_of_ground_is_not_filled(thickness):
    assert len(dg.Roadmap.bake(world_of(((-900, -900, -thickness), (900, 900, 0)))).radii) < 20_000


def test_a_long_bare_tunnel_is_joined_from_end_to_end():
    assert are_joined(dg.Roadmap.bake(world_of(*shell((0, 0, 0), (400, 1.5, 2.5)))), (1, 0.7, 1), (399, 0.7, 1))


def test_a_level_and_camera_a_hundredth_the_size_bake_alike(rooms):
    small = dg.Roadmap.bake(dg.World(rooms.world.vertices / 100, rooms.world.faces), camera_radius=0.002)
    assert len(small.radii) == pytest.approx(len(rooms.radii), rel=0.2)
    assert are_joined(small, (-0.03, 0, 0.015), (0.03, 0, 0.015))


def test_the_bake_does_not_depend_on_the_threads(rooms, monkeypatch):
    with threads.ThreadPoolExecutor(1) as alone:
        monkeypatch.setattr(threads, "pool", lambda: alone)
        assert np.array_equal(dg.Roadmap.bake(rooms.world).graph.spheres, rooms.graph.spheres)


def test_progress_rises_to_one_and_ctrl_c_stops_the_bake(rooms):
    shares = []
    dg.Roadmap.bake(rooms.world, progress=shares.append)
    assert shares[-1] == 1 and len(shares) > 3 and shares == sorted(shares)

    def interrupt(done):
        if done > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dg.Roadmap.bake(rooms.world, progress=interrupt)


def test_visibility_is_a_half_across_the_top_of_a_wall_and_nothing_beyond_the_cut_off():
    wall = dg.World([(0, -50, -50), (0, 50, -50), (0, 50, 0), (0, -50, 0)], [(0, 1, 2), (0, 2, 3)])
    spheres = np.array([(-4, 0, 0, 1), (4, 0, 0, 1), (4, 0, 5, 1), (4, 0, -5, 1), (-40, 0, 0, 1.0)])
    table = dg.Visibility(wall, spheres, rays=255, cut_off=20)
    assert [table.between(0, other) for other in range(5)] == pytest.approx([1, 0.5, 1, 0, 0], abs=0.08)
    assert table.seen_from(0)[0].tolist() == [0, 1, 2]


def test_the_table_is_the_same_filled_ahead_on_demand_or_from_a_file(rooms, tmp_path):
    rooms.visibility.fill()
    rooms.save(tmp_path / "rooms.roadmap")
    loaded, lazy = (
        dg.Roadmap.load(tmp_path / "rooms.roadmap", rooms.world),
        dg.Visibility(rooms.world, rooms.graph.spheres),
    )
    for sphere in range(0, len(rooms.radii), 17):
        for table in (loaded.visibility, lazy):
            assert np.array_equal(table.seen_from(sphere), rooms.visibility.seen_from(sphere))


def test_a_file_refuses_another_level_and_says_when_it_is_cut_off(rooms, tmp_path):
    path = tmp_path / "rooms.roadmap"
    rooms.save(path)
    with pytest.raises(dg.BadInput, match="baked for another level"):
        dg.Roadmap.load(path, world_of(*two_rooms(1.01)))
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(dg.BadInput, match="cut off or damaged"):
        dg.Roadmap.load(path, rooms.world)


def test_a_roadmap_of_format_version_1_opens_and_plans():
    roadmap = dg.Roadmap.load(Path(__file__).with_name("two-rooms-version-1.roadmap"), world_of(*two_rooms()))
    assert dg.plan(roadmap, (-3, 3, 1.5), (3, 3, 1.5)).length == pytest.approx(8.3, abs=0.5)


def test_the_nearest_free_point_to_one_on_the_floor_is_just_above_it():
    assert dg.Roadmap.bake(world_of(GROUND)).nearest_free((1, 2, 0.05)) == pytest.approx((1, 2, 0.21), abs=0.02)

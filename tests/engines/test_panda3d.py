import sys

import naive
import numpy as np
import pytest
from engine_takes import MARKS, example, from_screen, pixels, red_spot, take
from scipy.spatial.transform import Rotation

import dollygrip as dg

core = pytest.importorskip("panda3d.core")

SIZE = 320, 240
DOWN = 0, 0, -1


@pytest.fixture
def base():
    """Draws in software, so it needs no display and no OpenGL."""
    from direct.showbase.ShowBase import ShowBase

    settings = "load-display p3tinydisplay", "window-type offscreen", "audio-library-name null", "model-cache-dir"
    page = core.load_prc_file_data("", "\n".join([*settings, "win-size {} {}".format(*SIZE)]))
    clock = core.ClockObject.get_global_clock()
    try:
        base = ShowBase()
    except Exception as error:  # It raises nothing more particular.
        pytest.skip(f"Panda3D cannot render here: {error}")
    clock.mode, clock.dt = clock.M_non_real_time, 1 / 30
    yield base
    for name in ("dollygrip", "play"):
        base.task_mgr.remove(name)
    base.destroy()
    clock.mode = clock.M_normal
    core.unload_prc_file(page)


def block(base, name, corner=(0, 0, 0), size=(1, 1, 1), parent=None):
    path = base.loader.load_model("models/box")
    path.name = name
    path.reparent_to(parent or base.render)
    path.set_pos_hpr_scale(corner, (0, 0, 0), size)
    path.set_texture_off(1)
    path.set_color(0.5, 0.5, 0.5, 1)
    return path


def staged(base, **options):
    block(base, "ground", (-12, -12, -1), (24, 24, 1))
    hero = base.render.attach_new_node("hero")
    block(base, "body", (-0.25, -0.25, 0), (0.5, 0.5, 1.8), hero)
    return dg.Panda3D(base, {"hero": hero}, **options), hero


def actor(base):
    from direct.actor.Actor import Actor

    panda = Actor("models/panda", {"walk": "models/panda-walk"})
    panda.reparent_to(base.render)
    panda.set_scale(0.15)
    return panda


def picture(base):
    base.graphics_engine.render_frame()
    return np.frombuffer(base.win.get_screenshot().get_ram_image_as("RGB"), np.uint8).reshape(*SIZE[::-1], 3)[::-1]


def missed_by(base, camera, marks, size):
    """Pixels between where Panda3D projects each mark and where the camera should."""
    screen = [core.Point2() for _ in marks]
    for mark, place in zip(marks.tolist(), screen, strict=True):
        base.camLens.project(base.cam.get_relative_point(base.render, tuple(mark)), place)
    return np.linalg.norm(from_screen(np.array(screen), size) - pixels(camera, marks, size), axis=1)


def test_models_and_cards_have_the_bounds_and_triangles_that_panda3d_reports(base):
    parent = base.render.attach_new_node("parent")
    parent.set_pos_hpr_scale((3, -2, 1), (30, 10, 5), (-1, 2, 0.5))
    base.loader.load_model("models/environment").reparent_to(parent)
    base.loader.load_model("models/teapot").instance_to(base.render).set_z(300)
    base.render.attach_new_node(core.CardMaker("card").generate()).set_x(-2000)
    base.render.flatten_light()  # Or Panda3D's bounds are those of boxes that were turned.
    parent.set_z(7)
    counter = core.SceneGraphAnalyzer()
    counter.add_node(base.render.node())
    world = dg.Panda3D(base).world
    assert len(world.faces) == counter.get_num_tris()
    assert world.bounds == pytest.approx(np.array(base.render.get_tight_bounds()), abs=1e-2)


@pytest.mark.parametrize("kind", ["GeoMipTerrain", "ShaderTerrainMesh"])
def test_terrain_has_its_heights(base, kind):
    side = 65 if kind == "GeoMipTerrain" else 64
    image = core.PNMImage(side, side, 1, 65535)
    for x, y in np.ndindex(side, side):  # A slope that rises twice as fast to the north as to the east.
        image.set_gray(x, y, (x + 2 * (side - 1 - y)) / 192)
    if kind == "GeoMipTerrain":
        terrain = core.GeoMipTerrain("hills")
        terrain.set_heightfield(image)
        terrain.generate()
        terrain.get_root().reparent_to(base.render)
        terrain.get_root().set_sz(19.2)
    else:
        terrain, texture = core.ShaderTerrainMesh(), core.Texture()
        texture.load(image)
        terrain.heightfield = texture
        terrain.generate()
        base.render.attach_new_node(terrain).set_pos_hpr_scale((-0.5, -0.5, 0), (0, 0, 0), (64, 64, 19.2))
    distances = dg.Panda3D(base).world.first_hit([(10, 40, 50), (50.5, 7, 50)], DOWN).distances
    assert 50 - distances == pytest.approx([9, 6.45], abs=0.01)


def test_what_has_no_place_is_left_out_and_glass_stops_only_the_camera(base):
    blocks = [block(base, f"block {x}", (2 * x, 0, 0)) for x in range(10)]
    blocks[0].hide()
    blocks[1].stash()
    blocks[2].set_billboard_axis()
    blocks[3].set_bin("background", 0)
    blocks[4].reparent_to(base.camera)
    levels = base.render.attach_new_node(core.LODNode("levels"))
    for path, switch in ((blocks[6], (900, 50)), (blocks[9], (50, 0))):
        levels.node().add_switch(*switch)
        path.reparent_to(levels)
    blocks[7].set_transparency(True)
    blocks[7].set_alpha_scale(0.3)
    world = dg.Panda3D(base, ignore=["Block 5"]).world
    starts, ends = ([(2 * x + 0.5, y, 0.4) for x in range(10)] for y in (-1, 2))
    assert world.blocked(starts, ends).tolist() == [False] * 8 + [True] * 2
    assert np.isfinite(world.sweep(starts, ends, 0.1)).tolist() == [False] * 7 + [True] * 3


def test_a_skinned_actor_and_what_it_carries_are_no_part_of_the_world(base):
    block(base, "ground", (-9, -9, -1), (18, 18, 0.9))
    panda = actor(base)
    panda.pose("walk", 7)
    panda.update(force=True)
    low, high = panda.get_tight_bounds()
    block(base, "parcel", (0, 0, 5), parent=panda)
    host = dg.Panda3D(base, {"hero": panda}, movers=["parcel"], forward="-y")
    assert (len(host.world.faces), host.world.movers) == (12, [])
    panda.set_pos_hpr((3, 4, 0), (90, 0, 0))
    hero = host.subjects()["hero"]
    assert hero.height == pytest.approx(high.z - low.z, abs=0.01)
    middle = (low + high) / 2
    assert hero.position == pytest.approx([3 - middle.y, 4 + middle.x, low.z], abs=0.01)
    assert hero.forward == pytest.approx([1, 0, 0], abs=1e-6)


def test_other_actors_and_physics_bodies_are_movers_unasked(base):
    from panda3d import bullet

    panda = actor(base)
    for name, mass, x in (("crate", 1, 5), ("rock", 0, 8)):
        body = base.render.attach_new_node(bullet.BulletRigidBodyNode(name))
        body.node().mass = mass
        block(base, "shape", (x, 0, 0), parent=body)
    host = dg.Panda3D(base)
    assert len(host.world.movers) == 2 and "crate" in host.world.movers and len(host.world.faces) == 12
    panda.set_y(6)
    host.subjects()
    assert host.world.blocked([(-2, 0, 1), (-2, 6, 1)], [(2, 0, 1), (2, 6, 1)]).tolist() == [False, True]


@pytest.mark.parametrize("scale", [(2, 0.5, 3), (-2, 0.5, 3)])
def test_a_mover_keeps_to_its_node_under_a_turning_parent(base, scale):
    hinge = base.render.attach_new_node("hinge")
    doors = [block(base, "door", (x, 1, 0), scale, hinge) for x in (0, 9)]
    host = dg.Panda3D(base, movers=["DOOR"])
    for turn in [(70, 0, 0), (200, 35, -120)]:
        hinge.set_pos_hpr((1, 2, 3), turn)
        host.subjects()
        corners = [base.render.get_relative_point(door, corner) for door in doors for corner in np.ndindex(2, 2, 2)]
        assert host.world.clearance(np.array(corners)).max() < 1e-4


def test_movers_and_subjects_come_and_go(base):
    host, hero = staged(base)

    def top():
        host.subjects()
        return 9 - host.world.first_hit((5.5, 5.5, 9), DOWN).distances

    crate = block(base, "crate", (5, 5, 0))
    host.add_mover(crate)
    assert top() == pytest.approx(1, abs=1e-5)
    crate.hide()
    assert top() == pytest.approx(0, abs=1e-5)
    crate.set_z(1)
    crate.show()
    assert top() == pytest.approx(2, abs=1e-5)
    crate.stash()
    assert top() == pytest.approx(0, abs=1e-5)
    crate.unstash()
    assert top() == pytest.approx(2, abs=1e-5)
    crate.remove_node()
    assert top() == pytest.approx(0, abs=1e-5)
    host.add_subject("dog", block(base, "dog", (2, 2, 0)))
    hero.remove_node()
    assert {name: each.position.round(5).tolist() for name, each in host.subjects().items()} == {"dog": [2.5, 2.5, 0]}


@pytest.mark.parametrize(
    ("kind", "size"), [("rolling", (1920, 1080)), ("rolling", (1080, 1920)), ("director", (1920, 1080))]
)
def test_marked_points_project_within_half_a_pixel(base, kind, size):
    host, hero = staged(base)
    region, misses = base.cam.node().get_display_region(0), []
    wide, tall = np.array(size) // 8
    region.set_dimensions(0, (wide + 0.1) / SIZE[0], 0, min(1, (tall + 0.1) / SIZE[1]))
    for camera in take(host, lambda x, y: hero.set_pos(x, y, 0), kind):
        misses.append(missed_by(base, camera, MARKS, size))
    assert np.isfinite(misses).sum() > 100
    assert np.nanmax(misses) < 0.5


@pytest.mark.parametrize(("up", "unit"), [("Y", 1), ("Z", 100)])
def test_the_corners_of_a_y_up_level_or_one_in_centimetres_project_as_well(base, up, unit, tmp_path):
    written = (MARKS if up == "Z" else MARKS[:, [0, 2, 1]] * (1, 1, -1)) * unit
    pool = "".join(f"<Vertex> {index} {{ {x} {y} {z} }}" for index, (x, y, z) in enumerate(written))
    faces = "".join(f"<Polygon> {{ <VertexRef> {{ {k} {k + 1} {k + 3} <Ref> {{ p }} }} }}" for k in (0, 12, 30, 42))
    (tmp_path / "level.egg").write_text(f"<CoordinateSystem> {{ {up}-Up }} <VertexPool> p {{ {pool} }} {faces}")
    base.loader.load_model(core.Filename.from_os_specific(str(tmp_path / "level.egg"))).reparent_to(base.render)
    hero = block(base, "hero", size=(0.5 * unit, 0.5 * unit, 1.8 * unit))
    host = dg.Panda3D(base, {"hero": hero})
    assert host.world.clearance(MARKS[[0, 13, 33, 45]] * unit).max() < 1e-5 * unit
    cameras = take(host, lambda x, y: hero.set_pos(x * unit, y * unit, 0), "rolling")
    misses = [missed_by(base, camera, MARKS * unit, (1920, 1440)) for camera in cameras]
    assert np.isfinite(misses).sum() > 100
    assert np.nanmax(misses) < 0.5
    assert base.camLens.get_near() > 0.05 * unit


def test_the_near_plane_fits_the_camera_in_a_window_wider_than_the_rig_expects(base):
    host, _ = staged(base)
    base.cam.node().get_display_region(0).set_dimensions(0, 1, 0, 0.25)
    host.update(dg.ThirdPerson(host.roadmap, "hero", lens=dg.Lens(fov_y_deg=80)), 0)
    near, far = core.Point3(), core.Point3()
    base.camLens.extrude((1, 1), near, far)
    assert near.length() == pytest.approx(0.2, abs=1e-4)


def test_an_inset_is_drawn_in_its_place_and_closed(base):
    host, _ = staged(base)
    main, inset = (dg.Camera(np.array([x, 5.0, 3]), Rotation.from_euler("z", 0.3).as_quat()) for x in (5.0, -5.0))
    spot = base.loader.load_model("models/misc/sphere")
    spot.reparent_to(base.render)
    spot.set_pos_hpr_scale((-4.6, 5.3, 1), (0, 0, 0), (0.08,) * 3)
    spot.set_color(1, 0, 0, 1)
    host.show(dg.Layout(main, (dg.Viewport(inset, 0.5, 0.125, 0.5, 0.5),)))
    expected = pixels(inset, spot.get_pos(), (160, 120)) + np.array([160, 30])
    assert red_spot(picture(base)) == pytest.approx(expected, abs=1)  # The software renderer snaps to whole pixels.
    host.show(main)
    assert np.ptp(picture(base), axis=2).max() == 0


def test_an_attached_rig_sees_this_frames_move_until_it_is_detached(base):
    host, hero = staged(base)
    host.attach(dg.ThirdPerson(host.roadmap, "hero"))
    before = base.camera.get_pos()
    base.task_mgr.add(lambda task: hero.set_x(0.01), "play")
    base.task_mgr.step()
    assert base.camera.get_x() > before.x + 1e-5
    host.detach()
    before = base.camera.get_pos()
    hero.set_x(0.5)
    base.task_mgr.step()
    assert base.camera.get_pos() == before


def test_mistakes_are_named(base, monkeypatch):
    door = block(base, "door")
    for options, message in [
        ({"movers": ["dor"]}, 'did you mean "door"'),
        ({"subjects": door}, "subjects must be like"),
        ({"subjects": {"hero": core.NodePath("hero")}}, "reparent it to render"),
        ({"subjects": {"hero": "door"}}, "must be a NodePath"),
    ]:
        with pytest.raises(dg.BadInput, match=message):
            dg.Panda3D(base, **options)
    monkeypatch.setitem(sys.modules, "panda3d.core", None)
    with pytest.raises(dg.DollygripError, match=r"pip install .*\[panda3d\]"):
        dg.Panda3D(base)


def test_the_example_game_is_played_by_its_keys(base):
    game, path = example("panda_game")["Game"](base), []
    base.win.set_active(False)

    def hold(key, frames):
        base.messenger.send(key)
        for _ in range(frames):
            base.task_mgr.step()
            path.append(base.camera.get_pos())
        base.messenger.send(f"{key}-up")

    hold("w", 100)
    assert game.hero.get_y() > 6.5 and game.score.text == "Gold: 1 of 5"  # Through the sliding door.
    hold("nothing", 10)
    heading = base.camera.get_h()
    hold("arrow_left", 30)
    assert base.camera.get_h() - heading > 30
    hold("tab", 1)
    hold("w", 40)
    assert game.rig.rig is game.follow and game.rig.camera.shot == 0
    assert naive.clearance(game.host.world, naive.densify(np.array(path))).min() >= game.host.camera_radius - 1e-4
    base.win.set_active(True)
    assert (picture(base)[80:200, 120:200].min(axis=2) > 200).sum() > 100  # The panda's white back.

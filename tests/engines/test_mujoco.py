import ctypes.util
import os
import sys
from functools import partial

import naive
import numpy as np
import pytest
from engine_takes import MARKS, example, from_screen, pixels, red_spot, take
from PIL import Image
from scipy.spatial.transform import Rotation

import dollygrip as dg

if ctypes.util.find_library("EGL"):
    os.environ.setdefault("MUJOCO_GL", "egl")
mujoco = pytest.importorskip("mujoco")

STAGE = """
<geom type="plane" size="12 12 1"/><camera name="film"/>
<body name="hero" mocap="true"><geom type="capsule" pos="0 0 .9" size=".25 .65"/></body>
"""
SPOT = '<body mocap="true"><geom name="spot" size=".01" rgba="1 0 0 1" material="glow"/></body>'
ROBOT = """
<body name="robot" pos="1 2 .6" euler="0 0 90"><freejoint/><geom type="box" size=".3 .1 .1"/>
  <body name="thigh" pos=".2 0 0"><joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0 0 -.3" size=".04"/>
    <body name="shin" pos="0 0 -.3"><joint axis="0 1 0"/><geom type="capsule" fromto="0 0 0 0 0 -.26" size=".04"/>
  </body></body>
  <body name="sensor" pos="0 0 .2"><geom size=".1"/></body>
</body>
"""


def built(bodies, assets=""):
    model = mujoco.MjModel.from_xml_string(f"<mujoco><asset>{assets}</asset><worldbody>{bodies}</worldbody></mujoco>")
    return model, mujoco.MjData(model)


def staged(unit=1, **options):
    model, data = built(STAGE + SPOT, '<material name="glow" emission="1" specular="0"/>')
    model.geom_size[:] *= unit
    model.geom_pos[:] *= unit
    return model, data, dg.MuJoCo(model, data, "hero", ignore=["spot"], **options)


def move_hero(model, data, x, y):
    data.mocap_pos[0] = x, y, 0
    mujoco.mj_forward(model, data)


@pytest.fixture
def renderer_for():
    made = []

    def make(model, width, height):
        try:
            made.append(mujoco.Renderer(model, height, width))
        except Exception as error:  # Each OpenGL back end fails in its own way.
            pytest.skip(f"MuJoCo cannot render here: {error}")
        return made[-1]

    yield make
    for renderer in made:
        renderer.close()


def test_every_kind_of_geom_is_where_mujocos_own_rays_find_it_as_bodies_move():
    random = np.random.default_rng(0)
    heights = " ".join(map(str, random.random(20)))
    model, data = built(
        """
        <geom type="plane" size="9 9 1" pos="0 0 -2"/>
        <geom type="hfield" hfield="hills" pos="0 -3 0" euler="0 0 20"/>
        <body pos="-3 0 0" euler="10 20 30"><geom type="box" size=".3 .5 .7"/>
          <body pos="0 2 0"><joint axis="1 1 0"/><geom type="capsule" size=".3 .6" pos=".2 0 0"/>
            <body pos="1 1 0" euler="40 0 0"><geom type="cylinder" size=".4 .5"/></body></body></body>
        <body mocap="true" pos="2 2 0"><body><geom type="ellipsoid" size=".3 .6 .9" euler="0 50 10"/></body></body>
        <body pos="3 -1 0"><freejoint/><geom type="mesh" mesh="wedge"/><geom size=".5" pos="0 0 2"/></body>
        """,
        f"""<hfield name="hills" nrow="4" ncol="5" size="2 1 .8 .3" elevation="{heights}"/>
        <mesh name="wedge" vertex="0 0 0 1 0 0 0 2 0 0 0 1" scale="1 .7 1.3"/>""",
    )
    host = dg.MuJoCo(model, data)
    assert len(host.world.movers) == 3
    data.qpos[0], data.qpos[1:4], data.qpos[4:], data.mocap_pos[0] = 1.0, (2, 0, 1), (0.6, 0, 0.8, 0), (1, 3, 1)
    mujoco.mj_forward(model, data)
    host.subjects()
    for geom, centre in enumerate(data.geom_xpos):
        origins = centre + random.normal(size=(60, 3)) * (2, 2, 0) + (0, 0, 4)
        ways = centre + random.normal(size=(60, 3)) * (0.7 if geom == 1 else 0.1) - origins
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        hit = np.zeros((60, 1), np.int32)
        theirs = [
            mujoco.mj_ray(model, data, *ray, None, 1, -1, id) for *ray, id in zip(origins, ways, hit, strict=True)
        ]
        on_it = hit[:, 0] == geom
        assert on_it.sum() > 10
        assert host.world.clearance((origins + ways * np.c_[theirs])[on_it]).max() < 0.006, geom
        assert np.median(abs(host.world.first_hit(origins, ways).distances - theirs)[on_it]) < 0.006


def test_no_link_of_the_robot_is_in_the_world_and_it_is_measured_where_it_stands():
    model, data = built('<geom name="floor" type="plane" size="0 0 1"/>' + ROBOT)
    host = dg.MuJoCo(model, data, {"dog": "robot"})
    assert host.world.movers == []
    assert host.world.clearance(data.geom_xpos[1:]) == pytest.approx(data.geom_xpos[1:, 2])
    dog = host.subjects()["dog"]
    assert [*dog.position, *dog.forward, dog.height] == pytest.approx([1, 2, 0, 0, 1, 0, 0.9], abs=1e-6)
    assert host.camera_radius == pytest.approx(0.1)
    data.qpos[2] = 0.3  # It crouches.
    mujoco.mj_forward(model, data)
    assert host.subjects()["dog"].position == pytest.approx([1, 2, 0], abs=1e-5)
    assert dg.MuJoCo(model, data).world.movers == ["robot", "thigh", "shin"]


def test_a_rolling_ball_keeps_its_feet_on_the_floor():
    model, data = built(
        '<geom type="plane" size="5 5 1"/><body name="ball" pos="0 0 .2"><freejoint/><geom size=".2"/></body>'
    )
    host = dg.MuJoCo(model, data, "ball", forward=None)
    data.qpos[:] = 1, 0, 0.2, 0.6, 0, 0.8, 0
    mujoco.mj_forward(model, data)
    ball = host.subjects()["ball"]
    assert ball.forward is None
    assert ball.position == pytest.approx([1, 0, 0], abs=1e-6)


def test_what_is_not_drawn_is_left_out_and_glass_stops_only_the_camera():
    looks = ['group="3"', 'rgba="1 1 1 0"', 'name="Sky"', 'material="glass"', 'name="net"', ""]
    geoms = "".join(f'<geom type="box" size=".4 .1 1" pos="{x} 0 0" {look}/>' for x, look in enumerate(looks))
    model, data = built(geoms, '<material name="glass" rgba="1 1 1 .3"/>')
    world = dg.MuJoCo(model, data, ignore=["sky"], see_through=["net"]).world
    starts, ends = ([(x, y, 0) for x in range(6)] for y in (-1, 1))
    assert world.blocked(starts, ends).tolist() == [False] * 5 + [True]
    assert np.isfinite(world.sweep(starts, ends, 0.1)).tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("kind", "name", "unit"), [("level", None, 1), ("level", None, 100), ("director", None, 1), ("rolling", "film", 1)]
)
def test_marked_points_project_within_half_a_pixel(kind, name, unit):
    size, marks = (1920, 1080), MARKS * unit
    model, data, host = staged(unit, camera=name)
    scene, misses = mujoco.MjvScene(model, 10), []
    for camera in take(host, lambda x, y: move_hero(model, data, x * unit, y * unit), kind):
        mujoco.mjv_updateScene(model, data, mujoco.MjvOption(), None, host.camera, mujoco.mjtCatBit.mjCAT_ALL, scene)
        eye = mujoco.mjv_averageCamera(*scene.camera)
        local = (marks - eye.pos) @ np.array([np.cross(eye.forward, eye.up), eye.up, eye.forward]).T
        screen = local[:, :2] / local[:, 2:] * eye.frustum_near / eye.frustum_top / (size[0] / size[1], 1)
        misses.append(np.linalg.norm(from_screen(screen, size) - pixels(camera, marks, size), axis=1))
        assert eye.frustum_near == pytest.approx(camera.lens.near, rel=1e-5)
    assert np.isfinite(misses).sum() > 100
    assert np.nanmax(misses) < 0.5


def spotted(model, data, camera):
    """Puts the red spot off centre, in front of everything else."""
    across = 0.5 * camera.lens.half_height
    data.mocap_pos[-1] = camera.position + Rotation.from_quat(camera.rotation_xyzw).apply(
        (0.7 * across, 0.4 * across, -0.5)
    )
    model.geom("spot").size[0] = across / 15
    mujoco.mj_forward(model, data)
    return data.mocap_pos[-1]


@pytest.mark.parametrize("name", [None, "film"])
def test_a_marked_point_is_drawn_within_half_a_pixel_under_roll(name, renderer_for):
    model, data, host = staged(camera=name)
    renderer, misses = renderer_for(model, 320, 240), []
    for camera in take(host, partial(move_hero, model, data), "rolling", 18):
        spot = spotted(model, data, camera)
        misses.append(np.linalg.norm(red_spot(host.render(renderer)) - pixels(camera, spot, (320, 240))))
    assert np.max(misses) < 0.5


def test_an_inset_is_drawn_in_its_place(renderer_for):
    model, data, host = staged()
    main, inset = (
        dg.Camera(np.array([5.0, 5, 3]), np.array([0.0, 0, 0, 1])),
        dg.Camera(np.array([-5.0, 0, 3]), np.array([0.0, 0, 0, 1])),
    )
    spot = spotted(model, data, inset)
    host.show(dg.Layout(main, (dg.Viewport(inset, 0.5, 0.1, 0.4, 0.4),)))
    picture = host.render(renderer_for(model, 400, 300))
    assert red_spot(picture) == pytest.approx(pixels(inset, spot, (160, 120)) + np.array([200, 30]), abs=0.5)


def test_time_is_the_simulations_and_a_reset_is_a_cut():
    model, data = built(STAGE)
    host = dg.MuJoCo(model, data, "hero")
    rig = dg.ThirdPerson(host.roadmap, "hero")
    first = host.update(rig)
    data.mocap_pos[0, 0] = 0.1
    mujoco.mj_forward(model, data)
    assert host.update(rig).position == pytest.approx(first.position)
    mujoco.mj_step(model, data, 50)
    moved = host.update(rig)
    assert moved.position[0] > first.position[0] and moved.shot == first.shot
    mujoco.mj_resetData(model, data)
    mujoco.mj_forward(model, data)
    assert host.update(rig).shot == first.shot + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subjects": "robt"}, 'no body "robt"; did you mean "robot"'),
        ({"camera": "flim"}, 'no camera "flim"; did you mean "film"'),
        ({"camera": "rider"}, "directly in the <worldbody>"),
        ({"subjects": "empty"}, "give its height"),
        ({"subjects": "robot", "height": {"hero": 1}}, 'no subject "hero"'),
        ({"subjects": "robot", "forward": "north"}, "forward axis"),
    ],
)
def test_mistakes_are_named(options, message):
    with pytest.raises(dg.BadInput, match=message):
        dg.MuJoCo(*built(STAGE + ROBOT + '<body name="empty"><camera name="rider"/></body>'), **options)


def test_a_pose_that_is_not_finite_is_named_and_kept_out_of_the_world():
    model, data = built(STAGE + ROBOT)
    host = dg.MuJoCo(model, data, "hero")
    data.body("shin").xquat[0] = np.nan
    with pytest.raises(dg.BadInput, match='"shin" is not finite'):
        host.subjects()
    assert np.isfinite(host.world.solids["centre"]).all()


def test_a_rig_of_another_world_is_refused():
    one, other = (dg.MuJoCo(*built(STAGE), "hero") for _ in range(2))
    with pytest.raises(dg.BadInput, match="own roadmap"):
        one.update(dg.ThirdPerson(other.roadmap, "hero"))


def test_a_missing_extra_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(dg.DollygripError, match=r"pip install .*\[mujoco\]"):
        dg.MuJoCo(None, None)


def test_the_example_robot_is_kept_in_view_through_the_rooms():
    rooms = example("mujoco_rooms")
    model = mujoco.MjModel.from_xml_string(rooms["ROOMS"])
    data, cameras, seen = mujoco.MjData(model), [], []
    for host, camera in rooms["take"](model, data):  # noqa: B007
        cameras.append(camera)
        hit = np.zeros(1, np.int32)
        mujoco.mj_ray(model, data, camera.position, data.body("head").xpos - camera.position, None, 1, -1, hit)
        seen.append(model.body_rootid[model.geom_bodyid[hit[0]]] == model.body("robot").id)
    assert np.linalg.norm(data.body("robot").xpos[:2] - rooms["ROUTE"][-1]) < 0.6
    assert np.mean(seen) > 0.98 and cameras[-1].shot == 0
    path = naive.densify(np.array([camera.position for camera in cameras]))
    assert naive.clearance(host.world, path).min() >= host.camera_radius - 1e-6


def test_the_example_writes_a_clip(renderer_for, tmp_path):
    main = example("mujoco_rooms")["main"]
    renderer_for(built(STAGE)[0], 16, 16)
    main.__globals__.update(SECONDS=2, FPS=3, WIDTH=160, HEIGHT=90)
    main(tmp_path / "robot.webp")
    with Image.open(tmp_path / "robot.webp") as clip:
        red, _, blue = np.array(clip.convert("RGB"), int)[30:, 60:100].transpose(2, 0, 1)
        assert clip.n_frames == 6
    assert (red - blue > 100).sum() > 50  # The orange robot is in the middle.

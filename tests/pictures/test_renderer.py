from dataclasses import replace

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from levels import GROUND, scene_of, two_rooms
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.geometry.primitives import box
from dollygrip.geometry.scene import Mover
from dollygrip.render.exposure import BRIGHTEST, TONES
from dollygrip.render.figures import Figure, Mark, bent
from dollygrip.render.renderer import Renderer
from dollygrip.render.walker import WHITE, Walker

SIZE = (160, 90)
RED, GREY = dg.Material("red", (0.8, 0.02, 0.02)), dg.Material("grey", (0.5, 0.5, 0.5))


def camera(eye, target, shot=0, **lens):
    back = np.subtract(eye, target) / np.linalg.norm(np.subtract(eye, target))
    right = np.cross((0, 0, 1), back) / np.hypot(*back[:2])
    rotation = Rotation.from_matrix(np.column_stack([right, np.cross(back, right), back]))
    return dg.Camera(np.array(eye, float), rotation.as_quat(), dg.Lens(**lens), shot)


def rays(view, size=SIZE):
    """Through the middle of each pixel, one metre deep."""
    y, x = np.indices(size[::-1]) + 0.5
    pixel = 2 * np.tan(np.radians(view.lens.fov_y_deg / 2)) / size[1]
    local = np.dstack([(x - size[0] / 2) * pixel, (size[1] / 2 - y) * pixel, -np.ones_like(x)])
    return Rotation.from_quat(view.rotation_xyzw).apply(local.reshape(-1, 3)).reshape(local.shape)


def at(picture, view, point):
    """The pixel that shows a point."""
    directions = rays(view, picture.shape[1::-1])
    facing = directions @ (point - view.position) / np.linalg.norm(directions, axis=-1)
    return picture[np.unravel_index(facing.argmax(), facing.shape)].astype(float)


def yard(*more):
    return dg.Scene(
        [dg.Mesh("ground", *box(*GROUND), GREY), dg.Mesh("crate", *box((-1, -1, 0), (1, 1, 2)), RED), *more]
    )


FRONT = camera((0, -8, 3), (0, 0, 1))


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(0.5, 2.5), st.sampled_from([(64, 36), (37, 51), (1, 1), (3, 2)]))
def test_depths_lie_on_the_first_surface_of_each_ray(x, y, z, size):
    scene, view = scene_of(*two_rooms()), camera((-5.5, y, z), (x, 0.3, 1.2), fov_y_deg=60)
    depth = Renderer(scene, size).frame(view).depth
    ends = view.position + rays(view, size) * depth[..., None]
    assert naive.clearance(scene.world, ends).max() < 1e-3
    assert naive.blocked(scene.world, view.position, view.position + 0.999 * (ends - view.position)).mean() < 0.01


def test_masks_name_what_each_pixel_shows():
    frame = Renderer(yard(), SIZE).frame(FRONT, {"hero": dg.Subject((3, -1, 0))})
    for name, point in {"crate": (0, -1, 1), "ground": (-3, -2, 0), "hero": (3, -1, 1.2), "sky": (0, 40, 5)}.items():
        assert at(frame.mask(name), FRONT, point)
    assert np.isinf(frame.depth[frame.mask("sky")]).all()
    red, green, blue = at(frame.colour, FRONT, (0, -1, 1))
    assert red > 3 * max(green, blue)
    with pytest.raises(dg.BadInput, match='did you mean "crate"'):
        frame.mask("crat")


def test_a_level_far_from_the_origin_looks_the_same():
    shift = np.array([500_000.0, -300_000.0, 0.0])
    far = dg.Scene([replace(mesh, vertices=mesh.vertices + shift) for mesh in yard().meshes])
    here = Renderer(yard(), SIZE).draw(FRONT, {"a": dg.Subject((3, -1, 0))})
    there = Renderer(far, SIZE).draw(
        replace(FRONT, position=FRONT.position + shift), {"a": dg.Subject(shift + np.array([3, -1, 0]))}
    )
    assert abs(here.astype(int) - there).mean() < 0.1


def test_shadows_fall_away_from_the_sun():
    picture = Renderer(yard(), SIZE, sun=(-1, 0, 0.6)).draw(FRONT)
    assert at(picture, FRONT, (3.2, 0, 0)).sum() < 0.9 * at(picture, FRONT, (-3.2, 0, 0)).sum()


def test_a_key_light_that_follows_the_shot_lights_what_each_shot_sees():
    def brightness(key_light):
        renderer, views = Renderer(yard(), SIZE, key_light=key_light), [FRONT, camera((0, 8, 3), (0, 0, 1), shot=1)]
        return [at(renderer.draw(view), view, (0, view.position[1] / 8, 1))[0] for view in views]

    assert np.ptp(brightness("sun")) > 20
    assert np.ptp(brightness("shot")) < 3


def test_a_roofed_level_without_colours_reads():
    view = camera((-5.5, -3, 1.6), (0, 2, 1.2), fov_y_deg=70)
    picture = Renderer(scene_of(*two_rooms()), SIZE).draw(view)
    floor, end, side = (at(picture, view, point) for point in ((-2.5, -0.5, 0), (-0.1, -1.5, 1.5), (-2.5, 4, 1.5)))
    assert min(floor.mean(), end.mean(), side.mean()) > 80
    assert min(abs(floor - end).max(), abs(end - side).max()) > 12


def test_a_slanting_edge_is_smoothed():
    black = dg.Material("black", (0.0, 0.0, 0.01))
    wedge = dg.Mesh("wedge", np.array([(-50, 0, -5.0), (50, 0, 5), (0, 0, -50)]), np.array([(0, 1, 2)]), black)
    wall = dg.Mesh("wall", *box((-90, 9, -90), (90, 10, 90)), dg.Material("wall", (0.3, 0.3, 0.2)))
    picture = Renderer(dg.Scene([wedge, wall]), SIZE).draw(camera((0, -8, 0), (0, 0, 0)))[:, 60:100, 0]
    light = np.interp(picture, TONES, np.linspace(0, BRIGHTEST, len(TONES)))
    heights = (light[35:55] / light[35]).sum(axis=0)
    off_line = heights - np.polyval(np.polyfit(np.arange(40), heights, 1), np.arange(40))
    assert off_line.std() < 0.1  # Plain steps are 0.29 of a pixel off.


def test_glass_tints_but_hides_nothing():
    pane = dg.Mesh("pane", *box((-3, -4.1, 0), (3, -4, 4)), see_through=True)
    clear, glazed = (Renderer(scene, SIZE).frame(FRONT) for scene in (yard(), yard(pane)))
    assert (clear.mask("crate") == glazed.mask("crate")).all()
    assert at(glazed.colour, FRONT, (0, -1, 1))[2] > at(clear.colour, FRONT, (0, -1, 1))[2] + 20


def test_movers_are_drawn_where_they_are_then():
    poses = dg.Poses([0, 1], [(-3, -2, 0), (3, -2, 0)], Rotation.from_euler("z", [[0], [90]], degrees=True).as_quat())
    scene = replace(yard(), movers={"door": Mover([dg.Mesh("leaf", *box((-0.1, -1, 0), (0.1, 1, 2)), RED)], poses)})
    renderer = Renderer(scene, SIZE)
    assert at(renderer.frame(FRONT, time_s=1.0).mask("door"), FRONT, (3.8, -2.1, 1))
    assert not at(renderer.frame(FRONT, time_s=0.0).mask("door"), FRONT, (3.8, -2.1, 1))
    scene.world.add_mover("cart", *box((-1, -4, 0), (1, -3, 1)))
    assert at(renderer.frame(FRONT).mask("cart"), FRONT, (0, -4, 0.5))


def poster(texture, repeats):
    corners = np.array([(-2.0, 0, 2), (2, 0, 2), (2, 0, -2), (-2, 0, -2)])
    uvs = repeats * np.array([(0.0, 0), (1, 0), (1, 1), (0, 1)])
    paint = dg.Material("poster", (0.6, 0.6, 0.6), texture)
    return dg.Scene([dg.Mesh("poster", corners, np.array([(0, 1, 2), (0, 2, 3)]), paint, uvs=uvs)])


def test_a_texture_is_the_right_way_up():
    quarters = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (0, 0, 0)]], np.uint8).repeat(20, 0).repeat(30, 1)
    view = camera((0, -6, 0), (0, 0, 0))
    picture = Renderer(poster(quarters, 1), SIZE).draw(view)
    assert [at(picture, view, point).argmax() for point in ((-1, 0, 1), (1, 0, 1), (-1, 0, -1))] == [0, 1, 2]


def test_a_fine_texture_does_not_shimmer():
    checks = (255 * (np.indices((64, 64)).sum(axis=0) % 2)).astype(np.uint8)[..., None].repeat(3, 2)
    renderer = Renderer(poster(checks, 7), SIZE)
    one, other = (renderer.draw(camera((x, -6, 0), (x, 0, 0)))[30:60, 65:95].astype(int) for x in (0, 0.013))
    assert abs(one - other).max() <= 2


@pytest.mark.parametrize(("millimetres", "f_stop", "focus", "depth"), [(85, 1.4, 2, 8), (85, 2, 6, 2), (50, 1, 1, 3)])
def test_the_blur_of_a_point_is_the_thin_lens_circle(millimetres, f_stop, focus, depth):
    lens = dg.Lens.from_mm(millimetres, f_stop=f_stop, focus_distance=focus)
    half = depth * 36 / millimetres / 640
    backdrop = dg.Mesh("backdrop", *box((-9, 0.001, -9), (9, 1, 9)), dg.Material("black", (0, 0, 0)))
    dot = dg.Mesh("dot", *box((-half, 0, -half), (half, 0.001, half)), dg.Material("dot", (9.0, 9.0, 8.0)))
    view = replace(camera((0, -depth, 0), (0, 0, 0)), lens=lens)
    picture = Renderer(dg.Scene([backdrop, dot])).draw(view)[140:220, 280:360, 0]
    light = np.interp(picture, TONES, np.linspace(0, BRIGHTEST, len(TONES)))
    light -= light[0, 0]
    diameter = 2 * np.sqrt((light > light.max() / 2).sum() / np.pi)
    on_sensor_mm = millimetres / f_stop * abs(depth - focus) / depth * millimetres / (1000 * focus - millimetres)
    assert diameter == pytest.approx(on_sensor_mm * 640 / 36, rel=0.1)


def test_a_blurred_background_leaves_the_subject_sharp():
    view = camera((0, -4, 1), (0, 0, 1), fov_y_deg=40, focus_distance=3, f_stop=0.1)
    blurred, sharp = (Renderer(yard(), SIZE, depth_of_field=on).frame(view) for on in (True, False))
    differences = abs(blurred.colour.astype(int) - sharp.colour).max(axis=2)
    assert np.percentile(differences[sharp.mask("crate")], 95) <= 1
    assert differences[~sharp.mask("crate")].max() > 20


def test_an_inset_is_its_own_cameras_picture():
    side = camera((7, 0, 2), (0, 0, 1))
    renderer = Renderer(yard(), (160, 100))
    picture = renderer.draw(dg.Layout(FRONT, (dg.Viewport(side, 0.5, 0.1, 0.4, 0.3),)))
    assert (picture[10:40, 80:144] == Renderer(yard(), (64, 30)).draw(side)).all()
    assert (picture[45:] == renderer.draw(FRONT)[45:]).all()


def test_a_caption_is_at_the_foot_and_a_label_at_the_top():
    renderer = Renderer(yard(), (320, 180))
    for words, rows in (({"caption": "far too long " * 50}, slice(120, 180)), ({"label": "<b>é\n"}, slice(0, 30))):
        changed = (renderer.draw(FRONT, **words) != renderer.draw(FRONT)).any(axis=(1, 2))
        assert changed.sum() == changed[rows].sum() > 0


def test_a_hosts_figure_and_marks_are_drawn():
    rabbit = Figure((3, -2, 0), heading_deg=90, scale=2)
    rabbit.ball((0.5, 0, 0.25), 0.25, (0.9, 0.9, 0.9))
    options = {"figures": {"rabbit": rabbit}, "marks": [Mark((-3, -2, 0), 0.6, (0, 0, 1))]}
    frame = Renderer(yard(), SIZE).frame(FRONT, {"rabbit": dg.Subject((3, -2, 0))}, **options)
    points = (FRONT.position + rays(FRONT) * frame.depth[..., None].clip(0, 99))[frame.mask("rabbit")]
    assert len(points) > 50
    assert np.linalg.norm(points - (3, -1, 0.5), axis=1) == pytest.approx(0.5, abs=0.06)
    assert at(frame.colour, FRONT, (-3, -2, 0))[2] > 200 > at(frame.colour, FRONT, (-3, -2, 0))[0] + 150


def test_a_subjects_own_view_is_not_filled_by_its_head():
    frame = Renderer(yard(), SIZE).frame(camera((0, -5, 1.65), (0, 0, 1)), {"me": dg.Subject((0, -5, 0), (0, 1, 0))})
    assert not frame.mask("me").any()


@pytest.mark.parametrize("height", [0.1, 1.8, 20])
def test_a_figure_is_as_tall_as_its_subject(height):
    rows = Walker().pose(0.0, dg.Subject((0, 0, 5), height=height)).rows()
    balls = rows[:, :8].reshape(-1, 4)
    assert (balls[:, 2] + balls[:, 3]).max() - 5 == pytest.approx(height, rel=0.02)
    assert (balls[:, 2] - balls[:, 3]).min() - 5 == pytest.approx(0, abs=0.02 * height)


@pytest.mark.parametrize("speed", [0.8, 1.4, 4.0])
def test_feet_point_ahead_and_do_not_slide(speed):
    walker, times = Walker(), np.arange(0, 3, 1 / 120)
    poses = np.array([walker.pose(time, dg.Subject((0, -speed * time, 0))).rows() for time in times])[120:]
    foot = poses[:, (poses[0, :, 8:] == WHITE).all(axis=1)][:, 0]
    assert (foot[:, 5] < foot[:, 1]).all()
    planted = foot[:, 2] < foot[:, 2].min() + 1e-4
    assert 0.2 < planted.mean() < 0.6
    assert abs(np.diff(foot[:, 1]) * 120)[planted[1:] & planted[:-1]].max() < 0.05 * speed


@given(st.tuples(*[st.floats(-1, 1)] * 3).filter(lambda tip: abs(tip[2]) > 0.15))
def test_a_bent_limb_keeps_the_lengths_of_its_bones(tip):
    joint, end = bent((0, 0, 0), tip, 0.5, 0.4, (1, 0, 0))
    assert (np.linalg.norm(joint), np.linalg.norm(end - joint)) == pytest.approx((0.5, 0.4))
    assert np.linalg.norm(end - tip) == pytest.approx(max(np.linalg.norm(tip) - 0.9, 0), abs=1e-9)


@pytest.mark.parametrize("options", [{"size": (0, 5)}, {"size": (9000, 9)}, {"key_light": "moon"}, {"sun": (0, 0, 0)}])
def test_bad_settings_are_refused(options):
    with pytest.raises(dg.BadInput):
        Renderer(yard(), **options)


def test_an_empty_scene_is_all_sky():
    assert Renderer(dg.Scene([]), SIZE).frame(FRONT).mask("sky").all()

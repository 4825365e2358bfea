"""Takes with a zoom and cuts, for either engine, and where a plain pinhole camera puts their marked points."""

import itertools
import runpy
from pathlib import Path

import numpy as np
import pinhole

import dollygrip as dg

MARKS = np.array(list(itertools.product((-3, -1, 1, 3), (-3, -1, 1, 3), (0.3, 1.2, 2.1))), float)


def example(name):
    return runpy.run_path(str(Path(__file__).parents[1] / "examples" / f"{name}.py"))


def take(host, move_hero, kind, frames=60):
    """Yields each frame's camera, once the host has it. "rolling" is hand-held, and "director" makes its own cuts."""
    zoom, cameras = dg.Zoom(fov_y_deg=65), []
    if kind == "director":
        rig = dg.Director(host.roadmap, min_shot_s=0.5)
    else:
        shake = [dg.HandHeld(angle_deg=6)] if kind == "rolling" else []
        rig = dg.ThirdPerson(host.roadmap, "hero", zoom, *shake, lens=host.lens)
    for frame in range(frames):
        third = 3 * frame // frames
        move_hero(frame / frames - 2 + (0 if kind == "director" else 4 * (third % 2)), -2.0)
        if frame == 2:
            zoom.to(fov_y_deg=25)
        if frame % (frames // 3) == 0 and kind == "director":
            size = dg.Size("hero", ("long", "close-up", "medium")[third])
            rig.post(f"shot {third}", [size], priority=third)
        elif frame % (frames // 3) == 0 and frame:
            rig.teleport()
        cameras.append(host.update(rig, 3 / frames))
        yield cameras[-1]
    assert cameras[-1].shot - cameras[0].shot >= 2
    assert np.ptp([camera.lens.fov_y_deg for camera in cameras]) > 5


def pixels(camera, points, size):
    """From the picture's top left corner; NaN for a point that is out of it."""
    screen = pinhole.screen(camera.position, camera.rotation_xyzw, points, camera.lens.fov_y_deg, size[0] / size[1])
    return np.where((abs(screen) < 1).all(axis=-1, keepdims=True), from_screen(screen, size), np.nan)


def from_screen(screen, size):
    return (np.multiply(screen, (1, -1)) + 1) / 2 * size


def red_spot(picture):
    """The centre of what is red in a picture whose other colours are greys."""
    weights = picture[..., 0].astype(float) - picture[..., 1]
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([np.average(columns, weights=weights), np.average(rows, weights=weights)])

"""Frames a second of the preview renderer at 640x360, on every core, by the wall clock.

In each case, a camera on a boom is held behind the first walk, and 60 frames spread over the walk are drawn, figure
and all, through the default lens. "Shallow focus" is 20 of them through a 50 mm lens at f/1.4, focused on the walker.
Encoding is left out of these, and timed on its own for 60 successive frames of the demo level.

The blur is that of one bright pixel, against the thin-lens formula. Its diameter is that of the even disc with the same
second moment.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import cases, print_table, timed

import dollygrip as dg
from dollygrip.geometry.rotations import looking_along
from dollygrip.render.focus import focused

FRAMES = 60


def boom(world, subject, shallow):
    chest, back = subject.position + np.array([0, 0, 1.3]), np.array([0, 0, 0.26]) - 0.966 * subject.forward
    length = float(np.clip(world.sweep(chest, chest + 4 * back, 0.2), 0.5, 4))
    lens = dg.Lens.from_mm(50, f_stop=1.4, focus_distance=length) if shallow else dg.Lens()
    return dg.Camera(chest + length * back, np.array(looking_along(tuple(-back))), lens)


def drawn(scene, motion, times, shallow=False):
    renderer, subjects = dg.Renderer(scene), list(motion.resampled(times))
    cameras = [boom(scene.world, subject, shallow) for subject in subjects]
    renderer.draw(cameras[0])
    moments = zip(cameras, subjects, times, strict=True)
    started = time.process_time()
    frames, seconds = timed(lambda: [renderer.draw(camera, {"a": each}, time_s=at) for camera, each, at in moments])
    return frames, len(frames) / seconds, 1000 * (time.process_time() - started) / len(frames)


def speeds():
    for case in cases(sys.argv[1:]):
        walk = case.walks()[0]
        times = np.linspace(walk.times[0], walk.times[-1], FRAMES)
        _, rate, processor_ms = drawn(case.scene, walk, times)
        yield {
            "case": case.name,
            "triangles": f"{len(case.scene.world.faces):,}",
            "plain, frames/s": rate,
            "processor ms a frame": processor_ms,
            "shallow focus, frames/s": drawn(case.scene, walk, times[::3], shallow=True)[1],
        }


def encoding():
    frames, *_ = drawn(dg.demo_level(), dg.demo_run(), 3 + np.arange(FRAMES) / 30)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("mp4", "webp", "gif"):
            path = Path(folder, f"clip.{suffix}")
            seconds = timed(dg.save_clip, path, frames, 30)[1]
            yield {
                "format": suffix,
                "encoded, frames/s": FRAMES / seconds,
                "kB a frame": path.stat().st_size / 1e3 / FRAMES,
            }


def blurs():
    for millimetres, f_stop, focus, depth in ((50, 1.4, 2, 20), (50, 2, 4, 1), (85, 1.8, 3, 6), (135, 2.8, 5, 3)):
        light = np.zeros((360, 640, 3), np.float32)
        light[180, 320] = 1
        lens = dg.Lens.from_mm(millimetres, f_stop=f_stop, focus_distance=focus)
        spot = focused(lens, light, np.full((360, 640), depth, np.float32))[..., 0]
        y, x = np.indices(spot.shape)
        measured = np.sqrt(8 * np.average((x - 320) ** 2 + (y - 180) ** 2, weights=spot))
        formula = millimetres**2 * abs(depth - focus) / (f_stop * depth * (1000 * focus - millimetres)) * 640 / 36
        yield {
            "lens": f"{millimetres} mm f/{f_stop}, focus {focus} m, point {depth} m",
            "formula, px": formula,
            "measured, px": measured,
            "off, %": 100 * abs(measured / formula - 1),
        }


if __name__ == "__main__":
    print_table(speeds())
    print_table(encoding())
    print_table(blurs())

"""What an adapter adds to a frame: reading the engine's bodies, placing the movers, making the subjects and setting the
engine's camera. It is the thread's CPU time in `update`, with a rig that hands back ready cameras, so the rig's own
work is left out. Every body moves and the lens zooms on every frame; the median of 2,000 frames is given, and the 99th
percentile. "Build" is from the engine's scene to a world, without the bake. The scenes are generated.
"""

import time

import mujoco
import numpy as np
from cases import print_table, timed
from direct.showbase.ShowBase import ShowBase
from panda3d import core

import dollygrip as dg

FRAMES = 2000
CROWDS = [(1, 0, 100), (1, 10, 100), (4, 10, 100), (1, 100, 2000)]
"""Subjects, movers and fixed boxes."""


class Ready(dg.Rig):
    def __init__(self, roadmap):
        super().__init__(roadmap)
        turns = np.random.default_rng(0).normal(size=(FRAMES, 4))
        zoom = np.linspace(30, 60, FRAMES)
        self.cameras = iter(list(dg.Track(np.arange(FRAMES), turns[:, :3], turns, fov_y_deg=zoom)))

    def propose(self, dt, subjects):
        return next(self.cameras)

    update = propose


def places(count):
    return np.random.default_rng(count).uniform((-20, -20, 0.5), (20, 20, 0.5), (count, 3)).tolist()


def in_mujoco(subjects, movers, fixed, camera=None):
    geom = '<geom type="box" size=".2 .2 .5" pos="{} {} {}"/>'
    bodies = [
        f'<body name="{n}" mocap="true">{geom.format(*at)}</body>' for n, at in enumerate(places(subjects + movers))
    ]
    level = "".join(geom.format(*at) for at in places(fixed)) + '<geom type="plane" size="0 0 1"/><camera name="film"/>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{level}{''.join(bodies)}</worldbody></mujoco>")
    data = mujoco.MjData(model)

    def move():
        data.mocap_pos[:, 0] += 1e-3
        mujoco.mj_kinematics(model, data)

    return lambda: dg.MuJoCo(model, data, map(str, range(subjects)), camera=camera), move


def in_panda(base, subjects, movers, fixed):
    for old in base.render.find_all_matches("box*"):
        old.remove_node()
    box = base.loader.load_model("models/box")
    nodes = [box.copy_to(base.render) for _ in range(subjects + movers + fixed)]
    for node, at in zip(nodes, places(len(nodes)), strict=True):
        node.set_pos(*at)

    def move():
        for node in nodes[: subjects + movers]:
            node.set_pos_hpr(node, (1e-3, 0, 0), (0.1, 0, 0))
        core.TransformState.garbage_collect()  # As ShowBase does on each frame.

    cast = {str(n): node for n, node in enumerate(nodes[:subjects])}
    return lambda: dg.Panda3D(base, cast, movers=nodes[subjects : subjects + movers]), move


def row(engine, crowd, build, move):
    build()
    host, build_s = timed(build)
    rig, times = Ready(host.roadmap), []
    for _ in range(FRAMES):
        move()
        start = time.thread_time()
        host.update(rig, 1 / 60)
        times.append(time.thread_time() - start)
    median, slow = np.percentile(times, [50, 99]) * 1e3
    counts = dict(zip(("subjects", "movers", "fixed boxes"), crowd, strict=True))
    return {"engine": engine, **counts, "ms a frame": median, "p99, ms": slow, "build, s": build_s}


def rows():
    settings = "load-display p3tinydisplay", "window-type offscreen", "audio-library-name null", "print-pipe-types 0"
    core.load_prc_file_data("", "\n".join(settings))
    base = ShowBase()
    for crowd in CROWDS:
        yield row("Panda3D", crowd, *in_panda(base, *crowd))
    for crowd in CROWDS:
        yield row("MuJoCo", crowd, *in_mujoco(*crowd))
    yield row("MuJoCo, named camera", CROWDS[1], *in_mujoco(*CROWDS[1], camera="film"))


if __name__ == "__main__":
    print_table(rows())

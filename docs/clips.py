"""Makes the README's clip: a spring arm and Follow, both live, on the same run through the demo level.

Run `python docs/clips.py`.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import dollygrip as dg

START_S, END_S, EVERY, QUALITY = 6, 20.5, 4, 40
"""The cameras run at 60 Hz, and every fourth frame is drawn, which keeps the clip under 2 MB."""


class GameSpringArm:
    """The usual one: a boom behind the runner, which snaps in at an obstacle and eases out again.

    dollygrip's own `SpringArm` is gentler, since it passes through the guard.
    """

    def __init__(self, roadmap):
        self.world, self.boom, self.share = roadmap.world, dg.ThirdPerson(roadmap, "runner"), 1.0

    def update(self, dt, subjects):
        wish, pivot = self.boom.propose(dt, subjects), subjects["runner"].position + np.array([0, 0, 1.4])
        arm = wish.position - pivot
        free = min(self.world.sweep(pivot, wish.position, 0.2) / np.linalg.norm(arm), 1.0)
        self.share = min(free, self.share + (free - self.share) * dt / 0.25)
        return replace(wish, position=pivot + self.share * arm)


scene, run = dg.demo_level(), dg.demo_run(END_S)
roadmap = dg.Roadmap.bake(scene.world)
rigs = {"Spring arm": GameSpringArm(roadmap), "dollygrip Follow": dg.Follow(roadmap, "runner")}
renderer = dg.Renderer(scene, (400, 240), supersample=2)


def frames():
    for frame, (time_s, runner) in enumerate(zip(run.times, run, strict=True)):
        subjects = {"runner": runner}
        cameras = {label: rig.update(1 / 60, subjects) for label, rig in rigs.items()}
        if time_s >= START_S and frame % EVERY == 0:
            left, right = (renderer.draw(cameras[label], subjects, time_s=time_s, label=label) for label in rigs)
            yield np.hstack([left, np.full_like(left[:, :4], 255), right])


dg.save_clip(Path(__file__).parent / "pictures" / "follow.webp", frames(), 60 / EVERY, quality=QUALITY)

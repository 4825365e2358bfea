"""Makes the README's clip: a spring arm and Follow, both live and as they come, on the same run through the demo level.

Run `python docs/clips.py`.
"""

from pathlib import Path

import numpy as np

import dollygrip as dg

SECONDS, EVERY, QUALITY = 16, 4, 40
"""The cameras run at 60 Hz, and every fourth frame is drawn, which keeps the clip under 2 MB."""

scene, run = dg.demo_level(), dg.demo_run(SECONDS)
roadmap = dg.Roadmap.bake(scene.world)
rigs = {"Spring arm": dg.SpringArm(roadmap, "runner"), "dollygrip Follow": dg.Follow(roadmap, "runner")}
renderer = dg.Renderer(scene, (400, 240), supersample=2)


def frames():
    for frame, (time_s, runner) in enumerate(zip(run.times, run, strict=True)):
        subjects = {"runner": runner}
        cameras = {label: rig.update(1 / 60, subjects) for label, rig in rigs.items()}
        if frame % EVERY == 0:
            left, right = (renderer.draw(cameras[label], subjects, time_s=time_s, label=label) for label in rigs)
            yield np.hstack([left, np.full_like(left[:, :4], 255), right])


dg.save_clip(Path(__file__).parent / "pictures" / "follow.webp", frames(), 60 / EVERY, quality=QUALITY)

"""The editor, on three scenes for two in each case: both walks together, a staged dialogue and a staged chase.

Each is filmed with the default settings, and judged by tests/edit_checker.py on Open3D's rays, which share no code with
the product. "Shots" counts all; the faults count frames or cuts. The generated walkers pass through one another:
"merged" is the share of frames with one's axis inside the other, where the checker calls both hidden from any camera.
Speed is seconds of take for each second of processor time, with the kernels compiled. Arguments name cases to run.
"""

import sys
import time

import numpy as np
import staged
from cases import cases, print_table
from open3d_level import Open3dLevel

import dollygrip as dg

# isort: split
from edit_checker import check_edit


def scenes(case):
    first, second = case.walks()
    yield "both walks", {"first": first, "second": second}
    yield "dialogue", staged.dialogue(case.scene.world, first)[0]
    yield "chase", staged.chase(second, case.scene.world)


def merged(motions, times):
    first, second = (motion.resampled(times) for motion in motions.values())
    return np.linalg.norm(first.positions - second.positions, axis=1) < first.radius


def rows(names):
    for index, case in enumerate(cases(names)):
        level, roadmap = Open3dLevel(case.scene), case.roadmap
        if index == 0:
            dg.film(roadmap, staged.dialogue(case.scene.world, case.walks()[0], seconds=5.0)[0])
        for name, motions in scenes(case):
            start = time.process_time()
            track = dg.film(roadmap, motions)
            speed = np.ptp(track.times) / (time.process_time() - start)
            figures = check_edit(level, track, motions)
            figures["in view %"] = f"{figures['in view %']:.2f}"
            figures["merged %"] = f"{100 * merged(motions, track.times).mean():.2f}"
            yield {"case": case.name, "scene": name, **figures, "x real time": speed}


if __name__ == "__main__":
    print_table(rows(sys.argv[1:]))

"""match-move on clips that are rendered from a known camera, and encoded as H.264.

Each clip is 5 s at 24 fps and 640x360, of a generated yard with noise for texture. The "arc" and the "dolly" are
hand-held, and the "pan" is from a tripod. A figure walks through the picture, and is boxed once a second. With --case,
the clip is a starter move in that benchmark case's own level and textures, and nobody is marked.

Position error is the root mean square after the best shift, turn and scaling, over the length of the true path. Aim
error is the worst after the best single turn. Scale error is that of the path's length, as the boxes gave it.
The time is that of the whole solve from the video file, on the clock and summed over the cores.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from cases import cases, print_table, timed
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.jobs.match_move import match_move
from dollygrip.jobs.tracking.marks import Marks
from dollygrip.render.clips import save_clip
from dollygrip.render.renderer import Renderer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import naive
import recorded
import textured

SECONDS, FPS, SIZE = 5, 24, (640, 360)


def in_yard(kind):
    truth = textured.shot(kind, SECONDS, FPS)
    walk = dg.Motion([0, SECONDS], [(-1, 0.5, 0), (1, 0.5, 0)]).resampled(truth.times)
    marked = [*range(0, len(truth), FPS), len(truth) - 1]
    boxes = {frame: recorded.box_round(truth, frame, walk.positions[frame], 1.8, SIZE) for frame in marked}
    return kind, truth, textured.frames(truth, SIZE, {"ann": walk}), {"ann": Marks(boxes=boxes)}


def in_case(case):
    walk = case.walks()[0]
    spot = dg.Motion([0], walk.positions[:1], forwards=walk.forwards[:1])
    rig = dg.MovePlayer(
        case.roadmap, "spot", contexts=["arc-to-back", "arc-to-front", "crane-up"], future={"spot": spot}
    )
    times = np.arange(SECONDS * FPS) / FPS
    truth = dg.Track.from_cameras(times, (rig.update(1 / FPS, {"spot": spot.subject(0)}) for _ in times))
    return case.name, truth, map(Renderer(case.scene, SIZE, depth_of_field=False).draw, truth), {}


def measured(name, truth, frames, marks):
    with tempfile.TemporaryDirectory() as folder:
        save_clip(clip := Path(folder) / "clip.mp4", frames, FPS)
        start = time.process_time()
        solved, seconds = timed(match_move, clip, subjects=marks)
    track, length = solved.track, naive.length(truth.positions)
    turns = Rotation.from_quat(track.rotations_xyzw) * Rotation.from_quat(truth.rotations_xyzw).inv()
    return {
        "clip": name,
        "position error, %": 100 * recorded.aligned_error(track.positions, truth.positions) / length if length else "",
        "aim error, degrees": np.degrees((turns * turns.mean().inv()).magnitude().max()),
        "field of view error, degrees": abs(track.fov_y_deg[0] - truth.fov_y_deg[0]),
        "scale error, %": 100 * abs(naive.length(track.positions) / length - 1) if length and marks else "",
        "seconds": seconds,
        "CPU seconds": time.process_time() - start,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", nargs="*", help="arc, dolly or pan; by default the arc and the pan")
    parser.add_argument("--case", help="the name of a benchmark case with textures")
    options = parser.parse_args()
    clips = map(in_case, cases([options.case])) if options.case else map(in_yard, options.clips or ["arc", "pan"])
    print_table(measured(*clip) for clip in clips)


if __name__ == "__main__":
    main()

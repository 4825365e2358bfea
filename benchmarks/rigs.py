"""The third-person rig wrapped in Travel, beside the same rig on a spring arm, on every walk of every case.

Each is updated at 60 Hz from Python. Clearance is the least along the path, sampled every 2 cm between frames, by
Open3D's distance query; the camera's radius is 0.2 m. A frame is lost if fewer than two of hips, chest and head are in
the picture and unhidden, crowded if the chest is within 1.2 m, and a jolt past the limits in framing/limits.py, cuts
aside. Times are those of `update`, on the thread's own clock. Name cases to run only those.

The guard's cost is that of `Guard.step` from Python, along the wrapped rig's own path, which is safe and smooth. The
long run walks the last case to and fro for 50,000 frames, and counts Python's live memory blocks.
"""

import argparse
import gc
import itertools
import sys
import time

import numpy as np
import open3d
from cases import cases, print_table
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.framing import limits
from dollygrip.model.track import frame_times
from dollygrip.planning.guard import MAX_ACCELERATION, PASSED, Guard
from dollygrip.rigs.presets import SpringArm, ThirdPerson
from dollygrip.rigs.travel import Travel
from dollygrip.rigs.warm import warm_rigs

RIGS = {
    "Travel(ThirdPerson)": lambda roadmap: Travel(ThirdPerson(roadmap, "hero")),
    "SpringArm": lambda roadmap: SpringArm(roadmap, "hero"),
}


def film(rig, motion, fps):
    """The track, the feet on each frame, and the seconds that each update took."""
    motion = motion.resampled(frame_times(motion.times[0], motion.times[-1], fps))
    cameras, seconds = [], []
    for subject in motion:
        start = time.thread_time()
        cameras.append(rig.update(1 / fps, {"hero": subject}))
        seconds.append(time.thread_time() - start)
    return dg.Track.from_cameras(motion.times, cameras), motion.positions, seconds


def least_clearance(world, track):
    points = []
    for frame, (start, end) in enumerate(itertools.pairwise(track.positions)):
        pieces = 1 if track.shots[frame] != track.shots[frame + 1] else 1 + int(np.linalg.norm(end - start) / 0.02)
        points.append(np.linspace(start, end, pieces + 1))
    scene = open3d.t.geometry.RaycastingScene(nthreads=1)
    scene.add_triangles(world.vertices.astype(np.float32), world.faces.astype(np.uint32))
    return float(scene.compute_distance(np.vstack(points).astype(np.float32), nthreads=1).numpy().min())


def faults(world, track, feet, fps):
    """A flag for each frame: lost, crowded, and a jolt."""
    rotations, shown = Rotation.from_quat(track.rotations_xyzw), 0
    half_height = np.tan(np.radians(track.fov_y_deg) / 2)
    for height in (0.9, 1.3, 1.65):
        points = feet + np.array([0, 0, height])
        x, y, z = rotations.inv().apply(points - track.positions).T
        framed = np.maximum(abs(y), abs(x) / track.aspect) < -z * half_height
        shown += framed & ~world.blocked(track.positions, points)
    spin = (rotations[1:] * rotations[:-1].inv()).as_rotvec(degrees=True) * fps
    jolt = np.linalg.norm(np.diff(track.positions, 2, axis=0), axis=1) * fps**2 > limits.JOLT_ACCELERATION
    jolt |= np.linalg.norm(spin[1:], axis=1) > limits.JOLT_TURN_RATE_DEG
    jolt |= np.linalg.norm(np.diff(spin, axis=0), axis=1) * fps > limits.JOLT_TURN_ACCELERATION_DEG
    crowded = np.linalg.norm(track.positions - feet - np.array([0, 0, 1.3]), axis=1) < limits.NEAREST
    return shown < 2, crowded, np.pad(jolt & (track.shots[2:] == track.shots[:-2]), 1)


def row(case, name, fps):
    world = case.scene.world
    takes = [film(RIGS[name](case.roadmap), walk, fps) for walk in case.walks()]
    lost, crowded, jolt = np.hstack([faults(world, track, feet, fps) for track, feet, _ in takes])
    milliseconds = 1000 * np.concatenate([seconds for _, _, seconds in takes])
    return {
        "Case": case.name,
        "Rig": name,
        "Least clearance, m": f"{min(least_clearance(world, track) for track, _, _ in takes):.4f}",
        "Cuts": sum(len(track.cuts) for track, _, _ in takes),
        "Lost, %": 100 * lost.mean(),
        "Crowded, %": 100 * crowded.mean(),
        "Jolts, %": 100 * jolt.mean(),
        "Median, ms": np.median(milliseconds),
        "p99, ms": np.percentile(milliseconds, 99),
        "Worst, ms": milliseconds.max(),
    }


def guard_cost(case):
    walk = case.walks()[0]
    track = film(RIGS["Travel(ThirdPerson)"](case.roadmap), walk, 60.0)[0]
    (start, *wishes), subjects = map(tuple, track.positions.tolist()), list(walk.resampled(track.times))
    guard = Guard(case.scene.world, case.roadmap.camera_radius)
    guard.place(start, {"hero": subjects[0]}, None)
    began = time.thread_time()
    steps = zip(wishes, subjects[1:], strict=True)
    verdicts = [guard.step(1 / 60, wish, {"hero": subject}, MAX_ACCELERATION) for wish, subject in steps]
    microseconds = 1e6 * (time.thread_time() - began) / len(wishes)
    return {"Case": case.name, "Guard, us": microseconds, "Passed, %": 100 * verdicts.count(PASSED) / len(wishes)}


def long_run(case):
    walk, rig = case.walks()[0], RIGS["Travel(ThirdPerson)"](case.roadmap)
    way = [{"hero": dg.Subject(each.position)} for each in walk.resampled(walk.times[0] + np.arange(2500) / 60)]
    for lap in range(1, 11):
        began = time.thread_time()
        for subjects in way + way[::-1]:
            rig.update(1 / 60, subjects)
        milliseconds = 1000 * (time.thread_time() - began) / 5000
        gc.collect()
        if lap in (2, 10):
            yield {"Frames": 5000 * lap, "Mean update, ms": milliseconds, "Memory blocks": sys.getallocatedblocks()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--fps", type=float, default=60.0)
    options = parser.parse_args()
    chosen = cases(options.names)
    warm_rigs()
    print_table(row(case, name, options.fps) for case in chosen for name in RIGS)
    print_table(map(guard_cost, chosen))
    print_table(long_run(chosen[-1]))

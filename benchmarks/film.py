"""`dg.film` with hindsight, on one subject.

Spoiled frames are counted by `dg.score(follow=True)`, on each case's own two walks at 60 and at 30 frames a second, on
the same walks sampled at uneven steps of 1/120 s to 1/24 s, and on walks generated here (walks.py). The target is 1/100
of the share that the best of six spring arms spoils, as recorded in case.toml. Jerk, and the angle from straight behind
the subject, are those of the own walks at 60 frames a second. Speed is seconds of take for each second of processor
time, on the slowest of them, with the kernels compiled.

The second table films ever longer generated walks in the most cramped case. Memory is the peak that Python allocates,
in a second run. `--minutes 60` adds an hour.
"""

import argparse
import time
import tracemalloc

import numpy as np
from cases import cases, print_table
from walks import walks

import dollygrip as dg


def filmed(case, motion, fps=60):
    """The score, and the speed."""
    roadmap, start = case.roadmap, time.process_time()
    track = dg.film(roadmap, {"hero": motion}, fps=fps)
    speed = np.ptp(track.times) / (time.process_time() - start)
    return dg.score(case.roadmap.world, track, {"hero": motion}, follow=True), speed


def uneven(motion):
    times = np.cumsum(np.random.default_rng(0).uniform(1 / 120, 1 / 24, 2 * len(motion.times)))
    sampled = motion.resampled(times[times < motion.times[-1]])
    return dg.Motion(sampled.times, sampled.positions)


def off_behind_deg(score, motion):
    towards = (motion.positions - score.track.positions)[:, :2]
    cosines = (towards * motion.forwards[:, :2]).sum(axis=1) / np.linalg.norm(towards, axis=1)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def quality(case, generated, seed):
    own = case.walks()
    usual, speeds = zip(*(filmed(case, motion) for motion in own), strict=True)
    runs = {
        "60 Hz": usual,
        "30 Hz": [filmed(case, motion, 30)[0] for motion in own],
        "uneven": [filmed(case, uneven(motion))[0] for motion in own],
        "generated": [filmed(case, new)[0] for new in walks(case.scene.world, own[0].positions, generated, seed=seed)],
    }
    return {
        "case": case.name,
        "spring arm spoils, %": case.settings["spring_arm"]["spoiled_percent"],
        **{f"{name}, %": 100 * np.concatenate([each.spoiled for each in some]).mean() for name, some in runs.items()},
        "cuts": sum(len(each.track.cuts) for some in runs.values() for each in some),
        "jerk p90, m/s³": np.percentile([each.movement.jerk for each in usual], 90),
        "off behind, median °": np.median(list(map(off_behind_deg, usual, own))),
        "x real time": min(speeds),
    }


def length(case, minutes):
    motion = walks(case.scene.world, case.walks()[0].positions, 1, seconds=60 * minutes)[0]
    score, speed = filmed(case, motion)
    tracemalloc.start()
    dg.film(case.roadmap, {"hero": motion})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    figures = {"spoiled frames": score.spoiled.sum(), "cuts": len(score.track.cuts)}
    return {"minutes": minutes, **figures, "x real time": speed, "MB": peak / 1e6}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--walks", type=int, default=2, help="generated, on each case")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--minutes", type=float, action="append", default=[1, 8])
    options = parser.parse_args()
    chosen = cases(options.cases)
    filmed(chosen[0], chosen[0].walks()[0].resampled([0, 1]))
    print_table(quality(case, options.walks, options.seed) for case in chosen)
    cramped = max(chosen, key=lambda case: case.settings["spring_arm"]["jerk_p90"])
    print_table(length(cramped, minutes) for minutes in options.minutes)

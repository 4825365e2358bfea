"""`dg.Follow` on the benchmark cases, live: it is told where the subject is, one frame at a time.

Spoiled frames are counted by `dg.score(follow=True)`, and given over those of a spring arm on the same walks. For the
cases' own walks that is the best of six ordinary spring arms, as recorded in case.toml. For the walks that are
generated here (walks.py) it is `dg.SpringArm`, which passes through the guard and so never jolts. Uneven steps are
drawn evenly from 1/120 s to 1/24 s. The target is 0.05.

The update time is that of the thread, round the call from Python, at 60 frames a second.

Settling. The subject stops dead at places along a walk. The table gives the longest time until the camera's speed
stays under 1 cm/s, and its greatest speed between 12 s and 14 s.
"""

import argparse
import time

import numpy as np
from cases import cases, print_table
from walks import walks

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse
from dollygrip.rigs.presets import SpringArm


class Timed:
    def __init__(self, rig, seconds):
        self.rig, self.seconds = rig, seconds

    def update(self, dt, subjects):
        start = time.thread_time()
        camera = self.rig.update(dt, subjects)
        self.seconds.append(time.thread_time() - start)
        return camera


def scores(case, motions, pick_times, kind=dg.Follow, seconds=None):
    for motion in motions:
        rig = Timed(kind(case.roadmap, "hero"), [] if seconds is None else seconds)
        track = rehearse(rig, case.roadmap.world, {"hero": motion}, pick_times(motion.times))
        yield dg.score(case.roadmap.world, track, {"hero": motion}, follow=True)


def percent(some):
    return 100 * np.concatenate([score.spoiled for score in some]).mean()


def uneven(times):
    drawn = np.cumsum(np.random.default_rng(0).uniform(1 / 120, 1 / 24, 2 * len(times)))
    return times[0] + drawn[drawn < np.ptp(times)]


def quality(case, generated, seed):
    own, arm, seconds = case.walks(), case.settings["spring_arm"]["spoiled_percent"], []
    new = walks(case.scene.world, own[0].positions, generated, seed=seed)
    runs = {
        "60 Hz": list(scores(case, own, np.copy, seconds=seconds)),
        "30 Hz": list(scores(case, own, lambda times: times[::2])),
        "uneven": list(scores(case, own, uneven)),
    }
    on_new, arm_on_new = list(scores(case, new, np.copy)), percent(scores(case, new, np.copy, SpringArm))
    every = [score for some in (*runs.values(), on_new) for score in some]
    return {
        "case": case.name,
        "spring arm spoils, %": arm,
        **{f"{name}, over arm": percent(some) / arm for name, some in runs.items()},
        "generated: arm, %": arm_on_new,
        "generated, over arm": percent(on_new) / arm_on_new if percent(on_new) else 0.0,
        "contacts, jolts, cuts": sum(
            len(score.track.cuts) + sum(fault.kind in ("contact", "jolt") for fault in score.faults) for score in every
        ),
        "median ms": 1e3 * np.median(seconds),
        "p99 ms": 1e3 * np.percentile(seconds, 99),
    }


def settling(case, stops):
    walk, rows = case.walks()[0], []
    for stop in np.linspace(200, len(walk.times) - 1, stops).astype(int):
        motion = dg.Motion(np.arange(120) / 60, walk.positions[stop - 120 : stop])
        times = np.arange(16 * 60) / 60
        track = rehearse(dg.Follow(case.roadmap, "hero"), case.roadmap.world, {"hero": motion}, times)
        speeds = 60 * np.linalg.norm(np.diff(track.positions[119:], axis=0), axis=1)
        rows.append((np.flatnonzero(speeds > 0.01).max(initial=0) / 60, 1e3 * speeds[-120:].max()))
    longest, fastest = np.max(rows, axis=0)
    return {"case": case.name, "stops": stops, "longest to rest, s": longest, "then at most, mm/s": fastest}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--walks", type=int, default=2, help="generated, on each case")
    parser.add_argument("--stops", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    chosen = cases(options.cases)
    print_table(quality(case, options.walks, options.seed) for case in chosen)
    print_table(settling(case, options.stops) for case in chosen)

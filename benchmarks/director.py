"""The live director in the benchmark cases, at 60 frames a second, judged by tests/edit_checker.py on Open3D's rays.

Each case is filmed three ways: both its walks together, with no goal; a dialogue, with the speaker posted at each turn;
and a chase along its first walk (benchmarks/staged.py). A frame counts as in view only if every subject that the
director says it is of shows two of hips, chest and head.

A shot of two that is losing one goes on as a shot of the other, by a reported blend. "As cut to" forgives no such
thing, and wants all the subjects that each shot began with. "Merged" is the share of frames in which the generated
walkers pass through each other, so that no camera sees either. Times are those of `update`, in processor time.
"""

import argparse
import time

import numpy as np
import staged
from cases import cases, print_table
from open3d_level import Open3dLevel

import dollygrip as dg
from dollygrip.directing.idioms import chase, dialogue

# isort: split
from edit_checker import check_edit


def scenes(case, seed=0):
    """For each, the motions, and the goal to post at each time."""
    walks = case.walks()
    talkers, turns = staged.dialogue(case.scene.world, walks[seed % 2], seed=seed)
    return {
        "walks": (dict(zip("ab", walks[:: -1 if seed % 2 else 1], strict=True)), []),
        "dialogue": (talkers, [(start, dialogue("ann", "bob", speaker=name)) for start, name in turns]),
        "chase": (staged.chase(walks[seed % 2], case.scene.world), [(0.0, chase("pursuer", "quarry"))]),
    }


def direct(roadmap, motions, cues, **options):
    """The track, each frame's subjects, the changes of shot and the milliseconds of each update."""
    director, times = dg.Director(roadmap, **options), next(iter(motions.values())).times
    cues, cameras, changes, took = list(cues), [], [], []
    for frame, dt in enumerate(np.diff(times, prepend=times[0]).tolist()):
        while cues and cues[0][0] <= times[frame]:
            director.post("scene", cues.pop(0)[1])
        subjects = {name: motion.subject(frame) for name, motion in motions.items()}
        start = time.thread_time()
        cameras.append(director.update(dt, subjects))
        took.append(1e3 * (time.thread_time() - start))
        changes += [(frame, director.change)] if director.change else []
    return dg.Track.from_cameras(times, cameras), [each.subjects for each in cameras], changes, took


def rows(chosen, kinds, seed):
    for case in chosen:
        level = Open3dLevel(case.scene)
        for kind, (motions, cues) in scenes(case, seed).items():
            if not kinds or kind in kinds:
                track, whom, changes, took = direct(case.roadmap, motions, cues)
                first, second = motions.values()
                yield {
                    "case": case.name,
                    "scene": kind,
                    **check_edit(level, track, motions, whom=whom),
                    "as cut to %": check_edit(level, track, motions)["in view %"],
                    "merged %": 100
                    * np.mean(np.linalg.norm(first.positions - second.positions, axis=1) < first.radius),
                    "both on %": 100 * np.mean([len(each) > 1 for each in whom]),
                    "blends": sum(change.kind == "blend" for _, change in changes),
                    "median ms": np.median(took),
                    "p99 ms": np.percentile(took, 99),
                }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--scene", action="append", choices=["walks", "dialogue", "chase"])
    parser.add_argument("--seed", type=int, default=0, help="an odd one stages the scenes on the second walk")
    options = parser.parse_args()
    print_table(rows(cases(options.cases), options.scene, options.seed))

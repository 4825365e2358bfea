"""The experiments of Oskam and of Li and Cheng, rebuilt on generated levels (courses.py), at 60 frames a second.

Courses. A frame is spoiled as `dg.score(follow=True)` has it. The spring arm is `dg.SpringArm`, which passes through
the same guard, and so neither jolts nor touches a wall.

Dead end. The camera is asked to lead the walker, from in front and a little to one side, into a passage with no room
to get past. A cut "keeps its side" if the camera is not on opposite sides of the walker's line before and after it.

Maze. The share of the time for which the subject is hidden, against how far ahead `GraphFollow` predicts, under the
paper's five sets of preferences. `Follow` is beside it under the same ones.
"""

import argparse

import courses
import numpy as np
from cases import print_table

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse
from dollygrip.framing.preferences import Preferences
from dollygrip.rigs.graph_follow import GraphFollow
from dollygrip.rigs.presets import SpringArm

RIGS = {"spring arm": SpringArm, "GraphFollow": GraphFollow, "Follow": dg.Follow}
STYLES = {
    "no preference": {"preferences": Preferences(distance_weight=0, height_weight=0, angle_weight=0)},
    "middle, fixed distance": {"distance": 3.0, "preferences": Preferences(distance_weight=10, angle_weight=0)},
    "close, from behind": {"distance": 1.8, "preferences": Preferences(distance_weight=3, angle_weight=3)},
    "middle, from behind": {"distance": 3.0, "preferences": Preferences(distance_weight=3, angle_weight=3)},
    "long": {"distance": 6.0, "preferences": Preferences(distance_weight=3)},
}


def scored(kind, roadmap, motion, **settings):
    track = rehearse(kind(roadmap, "hero", **settings), roadmap.world, {"hero": motion}, motion.times)
    return dg.score(roadmap.world, track, {"hero": motion}, follow=True)


def obstacle_courses():
    for course in (courses.ledge_jump, courses.sharp_corner, courses.colonnade, courses.stone_circle):
        world, motion = course()
        roadmap = dg.Roadmap.bake(world)
        for name, kind in RIGS.items():
            score = scored(kind, roadmap, motion)
            yield {
                "course": course.__name__.replace("_", " "),
                "camera": name,
                "frames": len(score.track),
                "hidden": np.sum(~score.in_view["hero"]),
                "spoiled": score.spoiled.sum(),
                "cuts": len(score.track.cuts),
                "jerk p99, m/s³": np.percentile(score.movement.jerk, 99),
            }


def dead_end():
    world, motion = courses.dead_end()
    roadmap, leading = dg.Roadmap.bake(world), Preferences(angle_deg=170, elevation_deg=5, angle_weight=5)
    for name in ("GraphFollow", "Follow"):
        for cuts in (False, True):
            score = scored(RIGS[name], roadmap, motion, preferences=leading, cuts=cuts)
            offsets = score.track.positions - motion.positions
            sides = np.trunc(offsets[:, 1] / np.hypot(*offsets.T[:2]) / np.sin(np.radians(5))).clip(-1, 1)
            yield {
                "camera": name,
                "cuts allowed": "yes" if cuts else "no",
                "cuts": len(score.track.cuts),
                "that keep their side": sum(sides[cut - 1] * sides[cut] >= 0 for cut in score.track.cuts),
                "spoiled frames": score.spoiled.sum(),
            }


def maze(seconds):
    world, motion = courses.maze(seconds=seconds)
    roadmap = dg.Roadmap.bake(world)

    def hidden(kind, **settings):
        return 100 * np.mean(~scored(kind, roadmap, motion, **settings).in_view["hero"])

    for style, settings in STYLES.items():
        ahead = {f"hidden %, {each} s": hidden(GraphFollow, prediction_s=each, **settings) for each in range(4)}
        yield {"preferences": style, **ahead, "hidden %, Follow": hidden(dg.Follow, **settings)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=45.0, help="of the walk in the maze")
    options = parser.parse_args()
    print_table(obstacle_courses())
    print_table(dead_end())
    print_table(maze(options.seconds))

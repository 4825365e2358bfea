"""Plays each story from many seeds while its controls are set at random, and counts what goes wrong.

About every 10 s, one control takes a random value from its whole range. Story and director run at `--fps`.

- Stuck: a character that was told to move throughout 5 s, and stayed within 0.5 m of where it began.
- In an obstacle: a frame on which a character's circle overlaps one by over 1 cm, or the rabbit is off the streets.
- In a wall: a frame on which a camera, of the main view or an inset, is nearer to the level than its radius, on the
  way from the frame before too.
- Crossed line: a cut to the other side of the line of interest, as `dg.score` draws it. In Dog and Rabbit, also a cut
  across the eye-line, however far apart the animals are.
- In view: frames of the main view in which every subject that the goal's present shot is of has two of hips, chest and
  head in the picture and unhidden. A goal may show its subjects in turn, and a point of view leaves its owner out.
- Speed: story time over processor time for stepping story and director, without building the level or drawing.
"""

import argparse
import random
import time
from collections import Counter

import numpy as np
from cases import print_table

import dollygrip as dg
from dollygrip.directing.continuity import line_of_interest
from dollygrip.framing.rules import ON_LINE_DEG, crosses_line
from dollygrip.stories.catalogue import STORIES, story
from dollygrip.stories.controls import Slider
from dollygrip.stories.cops.plot import EPOCHS
from dollygrip.stories.dog.streets import HALF_STREET
from dollygrip.stories.ground import Obstacle
from dollygrip.stories.performance import Change, take_of

CHANGE_EVERY_S, STUCK_S, STUCK_METRES = 10.0, 5.0, 0.5


def random_changes(controls, seconds, seed):
    chance = random.Random(f"changes {seed}")
    for _ in range(round(seconds / CHANGE_EVERY_S)):
        control = chance.choice(controls)
        value = (
            chance.uniform(control.least, control.most)
            if isinstance(control, Slider)
            else chance.choice(control.choices)
        )
        yield Change(chance.uniform(0, seconds), control.name, value)


def stuck(places, told_to_move, fps):
    frames = round(STUCK_S * fps)
    spans = (slice(first, first + frames) for first in range(0, len(places) - frames, round(fps)))
    return sum(
        told_to_move[span].all() and np.hypot(*(places[span] - places[span][0]).T).max() < STUCK_METRES
        for span in spans
    )


def in_obstacles(game, character, places):
    if character.name == "rabbit":
        streets = [Obstacle((*a, *b)) for a, ends in game.streets.ways.items() for b in ends if a < b]
        return (np.min([street.gaps(*places.T) for street in streets], axis=0) > HALF_STREET).sum()
    gaps = np.min([obstacle.gaps(*places.T) for obstacle in character.motor.ground.obstacles], axis=0)
    return (gaps < character.motor.radius - 0.01).sum()


def side_of_eye_line(camera, subjects):
    dog, rabbit = (subjects[name].position[:2] - camera.position[:2] for name in ("dog", "rabbit"))
    off_line = (dog[0] * rabbit[1] - dog[1] * rabbit[0]) / np.hypot(*(rabbit - dog))
    return np.sign(off_line) * (
        abs(off_line) > np.sin(np.radians(ON_LINE_DEG)) * max(np.hypot(*dog), np.hypot(*rabbit))
    )


def crosses(world, before, after, subjects):
    line = line_of_interest(world.solids, subjects, before.subjects, after.subjects)
    if line and crosses_line(tuple(before.position), tuple(after.position), *line):
        return True
    return "dog" in subjects and side_of_eye_line(before, subjects) * side_of_eye_line(after, subjects) < 0


def run(name, seed, seconds, fps):
    """What was counted, and the states that occurred."""
    game = story(name, seed)
    layouts, casts, bodies, states, spent = [], [], [], set(), 0.0
    waiting = sorted(random_changes(game.controls, seconds, seed), reverse=True)
    for _ in range(round(seconds * fps)):
        while waiting and waiting[-1].time_s <= game.time_s:
            game.set(*waiting.pop()[1:])
        start = time.thread_time()
        layouts.append(game.step(1 / fps))
        spent += time.thread_time() - start
        casts.append(game.subjects)
        bodies.append([(*each.motor.place, each.motor.wished_speed) for each in game.characters])
        states.add(game.state)
    cameras, world, least = [layout.main for layout in layouts], game.scene.world, 0.99 * game.roadmap.camera_radius
    track, motions = take_of(cameras, casts, fps)
    score = dg.score(world, track, motions, camera_radius=game.roadmap.camera_radius)
    insets = np.reshape([inset.camera.position for layout in layouts for inset in layout.insets], (-1, 3))
    counts = Counter(frames=len(cameras), cuts=len(track.cuts), spent=spent)
    counts["in view"] = sum(
        all(score.in_view[each][frame] for each in camera.subjects) for frame, camera in enumerate(cameras)
    )
    counts["in a wall"] = (score.clearance < least).sum() + (world.clearance(insets) < least).sum()
    counts["crossed"] = sum(crosses(world, cameras[cut - 1], cameras[cut], casts[cut]) for cut in track.cuts)
    for character, rows in zip(game.characters, np.array(bodies).swapaxes(0, 1), strict=True):
        counts["stuck"] += stuck(rows[:, :2], rows[:, 2] > 0, fps)
        counts["in an obstacle"] += in_obstacles(game, character, rows[:, :2])
    return counts, states, set(game.dog.states if name == "dog-and-rabbit" else EPOCHS)


def row(name, options):
    dg.warm_up(director=True)
    story(name).step(2.0)
    runs = []
    for seed in range(options.first, options.first + options.seeds):
        runs.append(run(name, seed, options.seconds, options.fps))
        if options.each:
            print(name, seed, {key: round(float(value), 2) for key, value in runs[-1][0].items()}, flush=True)
    total, wanted = sum((counts for counts, _, _ in runs), Counter()), runs[0][2]
    return {
        "Story": name,
        "Runs": f"{options.seeds} of {options.seconds:g} s at {options.fps:g} Hz",
        "Stuck": total["stuck"],
        "In an obstacle": total["in an obstacle"],
        "In a wall": total["in a wall"],
        "Crossed lines": f"{total['crossed']} of {total['cuts']:,} cuts",
        "In view": f"{total['in view'] / total['frames']:.2%}",
        "In view, worst run": f"{min(counts['in view'] / counts['frames'] for counts, _, _ in runs):.2%}",
        "Epochs or dog states": f"{len(wanted & set().union(*(states for _, states, _ in runs)))} of {len(wanted)}",
        "Runs with them all": sum(states >= wanted for _, states, _ in runs),
        "Times real time": total["frames"] / options.fps / total["spent"],
        "Slowest run": min(counts["frames"] / options.fps / counts["spent"] for counts, _, _ in runs),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stories", nargs="*", default=list(STORIES))
    parser.add_argument("--seeds", type=int, default=4, help="how many; the whole trial is 100")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=float, default=180.0)
    parser.add_argument("--fps", type=float, default=30.0)
    parser.add_argument("--each", action="store_true", help="print each run's counts")
    arguments = parser.parse_args()
    print_table(row(name, arguments) for name in arguments.stories)

"""Tours of 60 s at eye height with the default settings, 100 seeds on each case, judged by `tour_measures.py`.

A tour is valid if it has no contact, in steps of 2 cm, and no jolt. The first call includes the survey of the level.
Two tours are as far apart as the mean distance between their cameras at the same moment. A tour stares while over half
of the picture is nearer than 1.5 m. Off course is the angle between the view and the way of travel.

Surface is counted on points drawn evenly over both sides of every triangle: one is seen if it is in the picture,
unhidden and within 30 m, looking four times a second. All that can be seen is what is in view from a flood of the
walkable floor. The random walk has the tour's lens and its speed at each moment, and looks where it is going. Its
heading drifts by 20° in a second, and before a wall or a ledge it takes any that is free. It starts anywhere on that
floor; as a harder baseline, it is also given the start that the tour chose. All round is what a camera that faced every
way at once would see on the tours' paths, which bounds any gaze.
"""

import argparse

import city
import dense_levels
import numpy as np
import tour_measures as measures
from cases import cases, print_table, timed

import dollygrip as dg
from dollygrip.framing import limits

JOLT = limits.JOLT_ACCELERATION, limits.JOLT_TURN_RATE_DEG, limits.JOLT_TURN_ACCELERATION_DEG
MEASURED_SEEDS, FLOOD_EYES = 20, 3000


def is_valid(world, track):
    return not measures.touches(world, track) and (measures.peaks(track) <= JOLT).all()


def planning(case, tours, seconds):
    world, tracks = case.scene.world, [tour.track for tour in tours]
    apart, off_course = measures.apart(tracks), np.concatenate([measures.off_course_deg(each) for each in tracks])
    peaks = np.max([measures.peaks(each) for each in tracks], axis=0)
    return {
        "case": case.name,
        "valid": f"{sum(is_valid(world, each) for each in tracks)}/{len(tracks)}",
        "first s": seconds[0],
        "later s, median": np.median(seconds[1:]),
        "later s, most": max(seconds[1:]),
        "apart m, median": np.median(apart),
        "apart m, least": apart.min(),
        "staring %": 100 * np.mean([measures.staring(world, each) for each in tracks]),
        "off course °, median": np.median(off_course),
        "peak m/s²": peaks[0],
        "peak °/s": peaks[1],
    }


def coverage(case, tours):
    world, tracks = case.scene.world, [tour.track for tour in tours]
    floor = measures.walkable(world, np.vstack([each.positions[::200] for each in tracks]))
    floor = np.random.default_rng(0).permutation(floor)
    surface = measures.Surface(world, floor[:FLOOD_EYES])
    seen, walk, same_start = (
        100 * np.mean([surface.seen(each) for each in some], axis=0)
        for some in (
            tracks,
            measures.random_walks(world, 3 * tracks, floor[: 3 * len(tracks)]),
            measures.random_walks(world, 3 * tracks),
        )
    )
    return {
        "case": case.name,
        "reported %": 100 * np.mean([tour.seen for tour in tours]),
        "seen %": seen.mean(),
        "all round %": 100 * np.mean([surface.in_sight(measures.looks(each)[0]).mean() for each in tracks[:5]]),
        "walk %": walk.mean(),
        "tour / walk": seen.mean() / walk.mean(),
        "tour / walk from its start": seen.mean() / same_start.mean(),
        "tour / walk, without flat ground": seen[~surface.is_ground].mean() / walk[~surface.is_ground].mean(),
    }


def large_levels():
    makers = {
        "city, 200 m": lambda: city.city(blocks=2),
        "city, 1 km": city.city,
        "building, 5 million triangles": dense_levels.scan,
        "hall of props, 5 million": dense_levels.props,
        "terrain, 5 million": dense_levels.terrain,
    }
    for name, make in makers.items():
        roadmap = dg.Roadmap.bake(make().scene.world)
        tours, seconds = zip(*(timed(dg.tour, roadmap, seed=seed) for seed in range(4)), strict=True)
        valid = sum(is_valid(roadmap.world, tour.track) for tour in tours)
        yield {"generated level": name, "valid": f"{valid}/4", "first s": seconds[0], "later s": np.median(seconds[1:])}


def lengths(case):
    for minutes in (1, 6, 60):
        tour, seconds = timed(dg.tour, case.roadmap, seconds=60 * minutes)
        valid = "yes" if is_valid(case.scene.world, tour.track) else "no"
        yield {"case": case.name, "minutes": minutes, "valid": valid, "s": seconds, "reported %": 100 * tour.seen}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of cases; by default all of them, and then the large levels")
    parser.add_argument("--seeds", type=int, default=100)
    options = parser.parse_args()
    dg.warm_up(tours=True)
    chosen, rows, kept = cases(options.names), [], []
    for case in chosen:
        tours, seconds = zip(*(timed(dg.tour, case.roadmap, seed=seed) for seed in range(options.seeds)), strict=True)
        rows.append(planning(case, tours, seconds))
        kept.append(tours[:MEASURED_SEEDS])
    print_table(rows)
    print_table(map(coverage, chosen, kept))
    print_table(lengths(chosen[-1]))
    if not options.names:
        print_table(large_levels())

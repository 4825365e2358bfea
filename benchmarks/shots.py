"""The shot solver on seeded problems in the benchmark cases, judged by tests/shot_checker.py on Open3D's rays.

Problems. One to four subjects stand on a case's walks, within 2 to 12 m of the first. Each has an inclusion, an
occlusion, a vantage and a distance constraint, of random ranges and strengths. In half the problems the vantages agree
roughly on a compass direction, or few with several subjects would have a single shot. In a third, the first subject
also has a shot size, a place on screen, headroom or lead room. Vantage and composition may be relaxed.

Completeness. Each problem is given to 100,000 level cameras, at a random direction and distance from the subjects'
middle and aimed near it. Where one meets every constraint, the solver should too, in one shot.

Speed. Four subjects and 16 constraints. The time is that of `dg.frame`, from constraints to cameras. Reasons in words
are worked out on request, and timed apart.

SciPy. Differential evolution over eye, yaw and pitch maximises the strength met, required constraints first, as
judged by the checker on whole populations at once, and stops when all is met. It is told how the solver grouped the
subjects into shots. Satisfaction is the share of all strength that is met.

Toric. The worst error of two points placed on a 1920x1080 screen, alone and through `dg.frame`.
"""

import argparse
import functools
import time

import numpy as np
from cases import cases, print_table
from open3d_level import Open3dLevel
from scipy.optimize import differential_evolution
from scipy.spatial.transform import Rotation

import dollygrip as dg
from dollygrip.framing.composition import Headroom, LeadRoom, Place, Size
from dollygrip.framing.constraints import Distance, Include, Unhidden, Vantage
from dollygrip.framing.outcome import NoShot
from dollygrip.framing.toric import Pair, place_level, screen_ray

# isort: split
import pinhole
from shot_checker import CHEST, HEAD, Cameras, Checker, point

LENS, EFFORT = dg.Lens(), 20
RANDOM_CAMERAS, BATCH = 100_000, 20_000
CHEAP_FIRST = ["Distance", "Vantage", "Include", "Size", "Place", "Headroom", "LeadRoom", "Unhidden"]


def standing(walks, count, random):
    """Subjects on the walks, near the first and clear of one another."""
    positions, forwards = (np.vstack([getattr(walk, each) for walk in walks]) for each in ("positions", "forwards"))
    while True:
        chosen = [random.integers(len(positions))]
        free = np.linalg.norm(positions - positions[chosen[0]], axis=1) < random.uniform(2, 12)
        while (
            len(chosen) < count
            and (free := free & (np.linalg.norm(positions - positions[chosen[-1]], axis=1) > 0.9)).any()
        ):
            chosen.append(random.choice(np.flatnonzero(free)))
        if len(chosen) == count:
            return {"abcd"[order]: dg.Subject(positions[row], forwards[row]) for order, row in enumerate(chosen)}


def constraints_on(subjects, random, composed):
    def around(best, allowance):
        return best - allowance, best, best + allowance

    def strength():
        return {"strength": random.uniform(0.5, 3)}

    wanted, compass = [], random.uniform(-180, 180) if random.random() < 0.5 else None
    for name, subject in subjects.items():
        facing = np.degrees(np.arctan2(subject.forward[1], subject.forward[0]))
        bearing = random.uniform(-180, 180) if compass is None else compass - facing + random.uniform(-30, 30)
        bearings = around((bearing + 180) % 360 - 180, random.uniform(20, 100))
        nearest = random.uniform(1, 4)
        wanted += [
            Include(name, (random.choice([0.3, 0.5, 1.0]), 1.0, 1.0), **strength()),
            Unhidden(name, **strength()),
            Vantage(name, bearings, around(random.uniform(0, 30), random.uniform(10, 35)), **strength()),
            Distance(name, (nearest, 1.5 * nearest, nearest * random.uniform(2, 5)), relax=False, **strength()),
        ]
    if composed:
        choices = [
            Size("a", random.choice(["medium long", "full", "long"])),
            Place("a", around(random.choice([-1 / 3, 1 / 3]), 0.1), around(1 / 3, 0.15)),
            Headroom("a", around(0.12, 0.05)),
            LeadRoom("a", around(2 / 3, 0.06)),
        ]
        wanted.append(choices[random.integers(len(choices))])
    return wanted


def problems(case, count, seed, subjects=None):
    walks = case.walks()
    for number in range(count):
        random = np.random.default_rng([seed, number, *case.name.encode()])
        cast = standing(walks, subjects or 1 + number % 4, random)
        yield cast, constraints_on(cast, random, composed=not subjects and number % 3 == 0)


def attempt(world, subjects, constraints, effort=1):
    try:
        return dg.frame(world, subjects, constraints, lens=LENS, effort=effort)
    except NoShot:
        return None


def level_cameras(eyes, yaws, pitches):
    turns = np.column_stack([np.pi / 2 + pitches, yaws - np.pi / 2])
    return Cameras(eyes, Rotation.from_euler("xz", turns).as_quat())


def aimed(eyes, target, pan, tilt):
    x, y, z = (target - eyes).T
    return level_cameras(eyes, np.arctan2(y, x) + pan, np.arctan2(z, np.hypot(x, y)) + tilt)


def bounds_of(subjects, constraints):
    """The middle of the subjects that are asked for, and how far from it a camera might be."""
    ranges = {each.subject: each.metres[2] for each in constraints if isinstance(each, Distance)}
    middle = np.mean([point(subjects[name], CHEST) for name in ranges], axis=0)
    return middle, min(far + np.linalg.norm(point(subjects[name], CHEST) - middle) for name, far in ranges.items())


def chance_finds(checker, constraints, draws):
    middle, reach = bounds_of(checker.subjects, constraints)
    ordered = sorted(constraints, key=lambda each: CHEAP_FIRST.index(type(each).__name__))
    for batch in np.split(draws, RANDOM_CAMERAS // BATCH):
        cameras = Cameras(middle + reach * batch[:, :3], batch[:, 3:])  # The pan and tilt wait in place of a rotation.
        for each in ordered:
            if cameras.rotations.shape[1] == 2 and not isinstance(each, Distance | Vantage):
                cameras = aimed(cameras.eyes, middle, *cameras.rotations.T)
            if not len((cameras := cameras.some(checker.meets(each, cameras))).eyes):
                break
        else:
            if checker.is_clear(cameras).any():
                return True
    return False


def completeness(chosen, count, seed, effort=1):
    random = np.random.default_rng(seed)
    directions = random.normal(size=(RANDOM_CAMERAS, 3))
    offsets = directions / np.linalg.norm(directions, axis=1, keepdims=True) * random.random((RANDOM_CAMERAS, 1))
    draws, total = np.hstack([offsets, random.normal(0, (0.2, 0.12), (RANDOM_CAMERAS, 2))]), np.zeros(7, int)
    columns = (
        "problems",
        "refused",
        "reported met",
        "of those, not met",
        "chance finds a shot",
        "solver too",
        "solver only",
    )
    for case, level in chosen:
        counts = np.zeros(7, int)
        for subjects, constraints in problems(case, count, seed):
            checker, framing = (
                Checker(level, subjects, constraints),
                attempt(case.scene.world, subjects, constraints, effort),
            )
            single = framing is not None and len(framing.shots) == 1 and not framing.relaxed
            met, faults = (
                (sum(len(shot.met) for shot in framing.shots), checker.faults(framing)) if framing else (0, [])
            )
            lucky = chance_finds(checker, constraints, draws)
            counts += 1, framing is None, met, len(faults), lucky, lucky and single, single and not lucky
        total += counts
        yield {"case": case.name, **dict(zip(columns, counts, strict=True)), "share %": 100 * counts[5] / counts[4]}
    yield {"case": "all", **dict(zip(columns, total, strict=True)), "share %": 100 * total[5] / total[4]}


def milliseconds(work, *arguments):
    start = time.thread_time()
    return work(*arguments), 1e3 * (time.thread_time() - start)


def speed(chosen, count, seed):
    rows = []
    for case, _ in chosen:
        work = list(problems(case, count, seed, subjects=4))
        timed = [milliseconds(attempt, case.scene.world, *problem) for problem in work]
        rows += [(len(each.shots) if each else 0, took, milliseconds(str, each)[1]) for each, took in timed]
    shots, took, explained = np.array(rows).T
    for label, some in [("any", shots >= 0), *((each or "refused", shots == each) for each in (1, 2, 3, 4, 0))]:
        if some.any():
            figures = {"median ms": np.median(took[some]), "p99 ms": np.percentile(took[some], 99)}
            yield {"shots": label, "problems": some.sum(), **figures, "reasons, median ms": np.median(explained[some])}


def evolved(checker, constraints, seed):
    """The strength that differential evolution meets in one shot. Constraints that may not be relaxed come first."""
    middle, reach = bounds_of(checker.subjects, constraints)
    strengths = np.array([each.strength for each in constraints])
    weights = strengths + [0 if each.relax else strengths.sum() for each in constraints]

    def met(population):
        cameras = aimed(middle + population[:3].T, middle, *population[3:])
        return np.array([checker.meets(each, cameras) for each in constraints]) & checker.is_clear(cameras)

    def all_met(intermediate_result):
        return intermediate_result.fun <= 1e-9 - weights.sum()

    box = [(-reach, reach)] * 3 + [(-0.7, 0.7), (-0.45, 0.45)]
    options = {"vectorized": True, "updating": "deferred", "polish": False, "maxiter": 100, "tol": 0.001}
    best = differential_evolution(lambda each: -weights @ met(each), box, rng=seed, callback=all_met, **options)
    return strengths @ met(best.x[:, None])[:, 0]


def beside_scipy(chosen, count, seed):
    results = {"dollygrip": [], f"dollygrip, effort={EFFORT}": [], "SciPy differential_evolution": []}
    for case, level in chosen:
        for subjects, constraints in problems(case, count, seed, subjects=4):
            ours = [milliseconds(attempt, case.scene.world, subjects, constraints, effort) for effort in (1, EFFORT)]
            if all(framing for framing, _ in ours):
                checker, whole = Checker(level, subjects, constraints), sum(each.strength for each in constraints)
                groups = [[each for each in constraints if each.subject in shot.subjects] for shot in ours[1][0].shots]
                theirs = np.sum([milliseconds(evolved, checker, group, seed) for group in groups], axis=0)
                figures = [(sum(each.strength for each in framing.met), took) for framing, took in ours]
                for rows, (met, took) in zip(results.values(), [*figures, theirs], strict=True):
                    rows.append((100 * met / whole, took))
    slowest = np.median(results["SciPy differential_evolution"], axis=0)[1]
    for name, rows in results.items():
        met, took = np.transpose(rows)
        figures = {
            "satisfaction %": met.mean(),
            "median ms": np.median(took),
            "times as fast": slowest / np.median(took),
        }
        yield {"solver": name, "problems": len(rows), **figures}


def toric(count, seed):
    random, world, half = (
        np.random.default_rng(seed),
        dg.World(np.zeros((0, 3)), np.zeros((0, 3), int)),
        LENS.half_height,
    )
    errors = {"place_level": [], "dg.frame": []}
    for _ in range(count):
        subjects = {"a": dg.Subject((0, 0, 0)), "b": dg.Subject((random.uniform(1.5, 8), 0, random.uniform(-0.5, 0.5)))}
        heads = [point(each, HEAD) for each in subjects.values()]
        places = random.uniform([(-0.7, 0), (0.2, 0)], [(-0.2, 0.5), (0.7, 0.5)])
        rays = (screen_ray(x, y, half * LENS.aspect, half) for x, y in places.tolist())
        poses = {
            "place_level": place_level(Pair(*(tuple(each.tolist()) for each in heads), *rays), random.random(), 0.0)
        }
        framing = attempt(world, subjects, [Place(name, *each) for name, each in zip("ab", places, strict=True)])
        if not framing.relaxed:
            poses["dg.frame"] = framing.camera.position, framing.camera.rotation_xyzw
        for name, pose in poses.items():
            errors[name].append(np.linalg.norm((pinhole.screen(*pose, heads) - places) * (960, 540), axis=1).max())
    for name, each in errors.items():
        yield {
            "through": name,
            "pairs": len(each),
            "within 0.1 pixel": np.sum(np.less(each, 0.1)),
            "worst, pixels": max(each),
        }


if __name__ == "__main__":
    parts = {"completeness": (completeness, 125), "speed": (speed, 125), "scipy": (beside_scipy, 2)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=[*parts, "toric"])
    parser.add_argument("--times", type=int, default=1, help="multiplies the number of problems")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--effort", type=float, default=1.0, help="of the solver, in the test of completeness")
    options = parser.parse_args()
    parts["completeness"] = functools.partial(completeness, effort=options.effort), 125
    levels = [(case, Open3dLevel(case.scene)) for case in cases()] if options.only != "toric" else []
    for case, _ in levels[:1]:
        attempt(case.scene.world, *next(problems(case, 1, 0)))
    for name, (part, count) in parts.items():
        if options.only in (None, name):
            print_table(part(levels, count * options.times, options.seed))
    if options.only in (None, "toric"):
        print_table(toric(1000 * options.times, options.seed))

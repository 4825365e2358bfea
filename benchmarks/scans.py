"""Generated scans of the cases, scored against the true mesh, and the time that large scans take.

A scan (tests/scanner.py) samples the level to 10 m beyond its transitions. It has 8 mm of noise, a density that varies
fourfold, a hole 0.3 to 0.9 m wide in every 50 m², and 0.5% of floaters: single, in clumps and far off. Points are 3 cm
apart where densest, or as near as keeps them under about 3 million. Splats are twice as far apart, of mixed size and
opacity, in a faint haze and under a sky. Each is written as PLY and read by `dg.load` with no settings.

Cameras are made on the scan and judged on the true mesh. "Left open" is the share of the true surface that is over a
camera radius from the scan's. Cost is as in the transitions benchmark, over that of the route planned on the true mesh.
Clearance is the least of any route, `Follow` and `film` on both walks, or a 60 s tour; the camera's radius is 0.2 m.
A tour is valid if it has no contact and no jolt, and in the right space if a route on the true mesh joins it to the
transitions. Splats are made of the small cases, unless others are named.

The last table times commands on scans of the office, each in a new process with its kernels compiled: `info` on a new
scan, `info` again, and then `plan`, which bakes.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import cases, print_table, timed
from peaks import command

import dollygrip as dg
from dollygrip.directing.rehearsal import rehearse

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import scanner

RADIUS, SURROUND_M, MOST_POINTS = 0.2, 10.0, 3e6
THINNING = 0.56
"""The share of the points that the varying density leaves."""


def scanned_part(case):
    """The triangles near the transitions. Large ones are split, so that a plain can be cut short."""
    world, places = case.scene.world, case.transitions().reshape(-1, 3)
    corners, low, high = world.vertices[world.faces], places.min(axis=0) - SURROUND_M, places.max(axis=0) + SURROUND_M
    while True:
        corners = corners[((corners.max(axis=1) >= low) & (corners.min(axis=1) <= high))[:, :2].all(axis=1)]
        large = (np.ptp(corners, axis=1).max(axis=1) > 4) & ((corners < low) | (corners > high))[..., :2].any((1, 2))
        if not large.any():
            return corners
        six = np.hstack([corners[large], (corners[large] + np.roll(corners[large], -1, axis=1)) / 2])
        corners = np.vstack([corners[~large], six[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3, 3)])


def spacing_for(corners, count):
    area = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1).sum() / 2
    return np.sqrt(THINNING * area / count)


def write_scan(path, corners, kind, spacing):
    """Gives the number of points or splats."""
    if kind == "splats":
        columns = scanner.splat_scan(corners, spacing)
    else:
        points, normals = scanner.scan(corners, spacing)
        columns = scanner.point_columns(points, (120 + 100 * abs(normals)).astype(np.uint8))
    scanner.write_ply(path, columns)
    return len(columns["x"])


def cost(world, points, focus):
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return lengths @ (1 + 19 * world.blocked((points[1:] + points[:-1]) / 2, focus))


def dense(points):
    alongs = np.r_[0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))]
    return np.column_stack([np.interp(np.arange(0, alongs[-1], 0.02), alongs, axis) for axis in points.T])


def routes(case, roadmap):
    world, rows = case.scene.world, []
    for start, end, focus in case.transitions():
        try:
            route, seconds = timed(dg.plan, roadmap, start, end, focus=focus)
        except dg.NoRoute:
            continue
        ours, true = dense(route.points), dense(dg.plan(case.roadmap, start, end, focus=focus).points)
        rows.append((seconds, world.clearance(ours).min(), cost(world, ours, focus), cost(world, true, focus)))
    seconds, room, ours, true = np.transpose(rows)
    solved = f"{len(rows)}/{len(case.transitions())}"
    return {"solved": solved, "plan ms": 1e3 * np.median(seconds), "cost": ours.sum() / true.sum()}, room.min()


def is_joined(case, point):
    try:
        dg.plan(case.roadmap, case.transitions()[0, 0], point)
    except dg.NoRoute:
        return False
    return True


def takes(case, roadmap, seeds):
    world, figures, room = case.scene.world, {}, []
    makers = {
        "Follow": lambda cast: rehearse(dg.Follow(roadmap, "hero"), roadmap.world, cast, cast["hero"].times),
        "film": lambda cast: dg.film(roadmap, cast, fps=60),
    }
    for name, make in makers.items():
        scores = [dg.score(world, make({"hero": walk}), {"hero": walk}, follow=True) for walk in case.walks()]
        figures[f"{name} spoils, %"] = 100 * np.concatenate([score.spoiled for score in scores]).mean()
        room += [score.clearance.min() for score in scores]
    tracks = [dg.tour(roadmap, seed=seed).track for seed in range(seeds)]
    scores = [dg.score(world, track) for track in tracks]
    valid = sum(not any(fault.kind in ("contact", "jolt") for fault in score.faults) for score in scores)
    placed = sum(is_joined(case, track.positions[0]) for track in tracks)
    figures |= {"valid tours": f"{valid}/{seeds}", "in the right space": f"{placed}/{seeds}"}
    return figures, min(room + [score.clearance.min() for score in scores])


def quality(case, kind, folder, seeds):
    corners, path = scanned_part(case), folder / "scan.ply"
    spacing = max(0.03, spacing_for(corners, MOST_POINTS)) * (2 if kind == "splats" else 1)
    count = write_scan(path, corners, kind, spacing)
    world = dg.load(path).world
    roadmap, bake_s = timed(dg.Roadmap.bake, world)
    surface = scanner.surface_points(corners, 0.3, np.random.default_rng(1))[0]
    (planned, route_room), (filmed, take_room) = routes(case, roadmap), takes(case, roadmap, seeds)
    return {
        "case": case.name,
        kind: f"{count:,}",
        "triangles": f"{len(world.faces):,}",
        "bake s": bake_s,
        "left open, %": 100 * (world.clearance(surface, within=1) > RADIUS).mean(),
        **planned,
        **filmed,
        "clearance, m": min(route_room, take_room),
    }


def speed(case, kind, count, folder):
    corners, path = scanned_part(case), folder / "scan.ply"
    shift = np.random.default_rng().random(3) / 1000  # So that no earlier run's result is in the cache.
    count = write_scan(path, corners + shift, kind, spacing_for(corners, count))
    start, end, _ = (",".join(map(str, point)) for point in case.transitions()[0])
    (first_s, memory), (again_s, _) = command("info", path), command("info", path)
    plan_s, _ = command("plan", path, "--from", start, "--to", end, "-o", folder / "route.json")
    about = {"scan": f"{count:,} {kind}", "file MB": path.stat().st_size / 1e6}
    return about | {"first s": first_s, "GB": memory, "again s": again_s, "bake and plan s": plan_s}


SIZES = [("points", 1e6), ("points", 1e7), ("splats", 3e5), ("splats", 3e6)]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--only", choices=["points", "splats", "speed"])
    parser.add_argument("--tours", type=int, default=3, help="seeds, on each scan")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dg.warm_up()
        for kind, usual in (("points", ()), ("splats", ("cellar", "office", "rooms"))):
            if options.only in (None, kind):
                chosen = cases(options.cases or usual)
                print_table(quality(case, kind, Path(scratch), options.tours) for case in chosen)
        if options.only in (None, "speed"):
            print_table(speed(cases(["office"])[0], *size, Path(scratch)) for size in SIZES)

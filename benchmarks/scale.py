"""Every call and command on generated levels of 5 million triangles, and on a one-hour take.

"City" is 1 km square with interiors (city.py), and "block" is its first 100 m square alone. "Scan" is a building in
noisy triangles of 4 cm, "terrain" 1 km of hills, and "props" a hall of carvings (dense_levels.py). Each is written as
glTF, and is ready once that is loaded and baked, in a process of its own with kernels compiled. Memory is that
process's peak during the call, the level included. `python benchmarks/scale.py city takes` runs only some parts.

Transitions join 20 pairs of places, rooms in the city, that are at least 0.8 of the level's width apart. The focus is
by the end, or at the place nearest halfway, which in the city is a crossing of two streets. Refusals end in a locked
room, or against the floor. Rigs and films take a generated 20 s walk at 30 frames a second, the same in the block as in
the city. Commands reuse the bake. The long takes are generated walks through the block's rooms and streets, at 30
frames a second, in processor time. The whole script takes about 10 minutes.
"""

import contextlib
import functools
import multiprocessing
import os
import sys
import tempfile
import time
from pathlib import Path

import dense_levels
import numpy as np
import scale_calls as calls
from cases import print_table, timed
from city import city
from peaks import command, measured
from scale_calls import EYE, FPS
from walks import walks

import dollygrip as dg
from dollygrip.jobs import bakes

LEVELS = {
    "block": functools.partial(city, blocks=1),
    "city": city,
    "scan": dense_levels.scan,
    "terrain": dense_levels.terrain,
    "props": dense_levels.props,
}
WITH_COMMANDS, PAIRS, WALK_S, QUICK_S = ("block", "city"), 20, 20, 1.5


def rehearse(folder):
    """Loads every kernel and library, so that no row pays for that."""
    dg.warm_up(director=True, moves=True, tours=True)
    scene, walk = dg.demo_level(), dg.demo_run(3)
    roadmap = dg.Roadmap.bake(scene.world)
    track = dg.film(roadmap, {"hero": walk}, fps=FPS)
    for call in (
        calls.in_a_level(scene, roadmap, walk, folder) | calls.on_a_track(scene, track, walk, folder)
    ).values():
        call()


def walk_in(name, world, places, seconds=WALK_S):
    if name in ("block", "city"):
        block = city(blocks=1)
        world, places = block.scene.world, block.rooms
    return walks(world, places[0], 1, seconds)[0]


def cell(seconds, gigabytes):
    return f"{seconds:.3g} ({gigabytes:.1f})"


def far_pairs(places):
    pairs = np.random.default_rng(0).choice(places, (100_000, 2))
    apart = np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1)
    return pairs[apart > 0.8 * np.ptp(places[:, :2], axis=0).max()][:PAIRS]


def transitions(roadmap, places, sights, locked):
    def milliseconds(requests, refused=False):
        def ask(start, end, focus):
            with contextlib.suppress(dg.NoRoute) if refused else contextlib.nullcontext():
                assert dg.plan(roadmap, start, end, focus=focus) and not refused

        return "{:.3g}, {:.3g}".format(*1e3 * np.percentile([timed(ask, *each)[1] for each in requests], [50, 100]))

    pairs = far_pairs(places) + EYE
    halfway = sights[np.linalg.norm(sights - pairs.mean(axis=1)[:, None], axis=2).argmin(axis=1)] + EYE
    shut = [(start, end + EYE, None) for (start, _), end in zip(pairs, locked, strict=False)]
    return {
        "no focus": milliseconds((start, end, None) for start, end in pairs),
        "focus by the end": milliseconds((start, end, end - EYE / 3) for start, end in pairs),
        "focus halfway": milliseconds((*ends, focus) for ends, focus in zip(pairs, halfway, strict=True)),
        "refused: locked": milliseconds(shut, True) if shut else "",
        "refused: floor": milliseconds(((start, end - 0.95 * EYE, None) for start, end in pairs), True),
    }


def written(name, path):
    level = LEVELS[name]()
    calls.write_level(path, level.scene)
    return level._replace(scene=None)


def in_level(name, level, folder):
    rehearse(folder)
    path, places = folder / "level.glb", level[1]
    scene, load_s, load_gb = measured(lambda: dg.load(path))
    world, index_s, index_gb = measured(lambda: scene.world)
    roadmap, bake_s, bake_gb = measured(lambda: dg.Roadmap.bake(world))
    regions = roadmap.regions[[roadmap.sphere_at(place + EYE) for place in places]]
    ready = {
        "triangles": f"{len(world.faces):,}",
        "spheres": f"{len(roadmap.radii):,}",
        "load s": load_s,
        "index s": index_s,
        "bake s": bake_s,
        "ready s": load_s + index_s + bake_s,
        "peak GB": max(load_gb, index_gb, bake_gb),
        "places joined": f"{np.bincount(regions).max():,} of {len(places):,}",
    }
    sights = level.crossings if name == "city" else places
    routes, walk = transitions(roadmap, places, sights, getattr(level, "locked", [])), walk_in(name, world, places)
    cells = {row: cell(*measured(call)[1:]) for row, call in calls.in_a_level(scene, roadmap, walk, folder).items()}
    if name in WITH_COMMANDS:
        bakes.keep(roadmap)
        for row, words in calls.commands(path, walk, far_pairs(places)[0] + EYE, folder).items():
            cells[row] = cell(*command(*words, allowed=(0, 3), cwd=folder))
    return ready, routes, cells


def loading(folder):
    scene = dense_levels.terrain().scene
    for suffix in ("glb", "stl", "ply", "obj", "usdc"):
        calls.write_level(folder / f"terrain.{suffix}", scene)


def loaded(path):
    _, seconds, gigabytes = measured(lambda: dg.load(path))
    return {"terrain as": path.suffix, "MB": path.stat().st_size / 1e6, "load s": seconds, "peak GB": gigabytes}


def growth(row, short, long):
    """Each is a call. Those that are quick are run three times, and the least taken."""
    short_s, (long_s, _, gigabytes) = processor_s(short), measured(lambda: processor_s(long))
    for _ in range(2 * (long_s < QUICK_S)):
        short_s, long_s = min(short_s, processor_s(short)), min(long_s, processor_s(long))
    return {"call": row, "6 minutes, s": short_s, "60 minutes, s": long_s, "ratio": long_s / short_s, "GB": gigabytes}


def processor_s(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def long_films(rows, both, folder):
    """Those films of both walks, and then all that can be done with the first film's tracks if there is a `folder`."""
    scene, tracks = city(blocks=1).scene, {}
    roadmap = dg.Roadmap.bake(scene.world)
    brief, short, long = (calls.films(roadmap, walk) for walk in (first_of(both[0], 5), *both))

    def kept(key, film):
        return lambda: tracks.setdefault(key, film())

    results = [brief[row]() and growth(row, kept(0, short[row]), kept(1, long[row])) for row in rows]
    if folder:
        for each in "01":
            (folder / each).mkdir()
        short, long = (calls.on_a_track(scene, tracks[each], both[each], folder / str(each)) for each in range(2))
        results += [growth(row, short[row], long[row]) for row in short]
    return results


def first_of(walk, seconds):
    return walk.resampled(walk.times[walk.times <= seconds])


def takes(folder):
    hour = walk_in("block", None, None, 3600)
    both = first_of(hour, 360), hour
    quicker = ["`film`, follow", "`film`, follow, live", "`film`, moves"]
    shares = (quicker, both, folder), (["`film`, coverage"], both, None)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        return [row for rows in pool.starmap(long_films, shares) for row in rows]


def apart(work, *arguments):
    """In a new process, whose standard output would spoil the tables."""
    with multiprocessing.get_context("spawn").Pool(1, os.dup2, (2, 1)) as pool:
        return pool.apply(work, arguments)


def levels(names, folder):
    results = {}
    for name in names:
        level = apart(written, name, folder / "level.glb")
        results[name] = apart(in_level, name, level, folder)
        if name == "city":
            print("The city has " + ", ".join(f"{count:,} {what}" for what, count in level.counts.items()) + ".\n")
    print_table({"level": name, **result[0]} for name, result in results.items())
    print_table({"`plan`, ms: median, worst": name, **result[1]} for name, result in results.items())
    rows = dict.fromkeys(row for result in results.values() for row in result[2])
    print_table({"seconds (GB)": row, **{name: each[2].get(row, "") for name, each in results.items()}} for row in rows)


if __name__ == "__main__":
    parts = sys.argv[1:] or [*LEVELS, "formats", "takes"]
    with tempfile.TemporaryDirectory() as scratch:
        if names := [name for name in LEVELS if name in parts]:
            levels(names, Path(scratch))
        if "formats" in parts:
            apart(loading, Path(scratch))
            print_table(apart(loaded, path) for path in sorted(Path(scratch).glob("terrain.*")))
        if "takes" in parts:
            print_table(takes(Path(scratch)))

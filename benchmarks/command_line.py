"""The command line, from the start of the process to its exit.

Each command runs several times in a new process, with kernels compiled, and the median is shown. "First bake" deletes
the kept roadmap before each run. "First run" has an empty cache, so it compiles every kernel that it needs: `plan` by
default, and with --all-first-runs the others too. Their clips are tiny, so that drawing adds little.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from cases import cases, print_table, timed

REPEATS = 5


def seconds(folder, cache, *arguments):
    command = [sys.executable, "-m", "dollygrip", *map(str, arguments)]
    environment = os.environ | {"DOLLYGRIP_CACHE": str(cache)}
    return timed(subprocess.run, command, cwd=folder, env=environment, check=True, capture_output=True)[1]


def rows(folder):
    (dungeon,) = cases(["dungeon"])
    start, end, focus = (
        ",".join(map(str, point)) for point in dungeon.transitions()[0] @ np.linalg.inv(dungeon.from_file).T
    )
    plan = ("plan", dungeon.level, "--from", start, "--to", end, "--focus", focus, "-o", "move.csv")
    film = ("film", dungeon.level, "--subject", dungeon.folder / "walk-1.csv", "-o", "camera.csv")
    cache = folder / "cache"

    def median(*arguments, before=lambda: None):
        return statistics.median((before(), seconds(folder, cache, *arguments))[1] for _ in range(REPEATS))

    yield "`--help`", median("--help"), 0.3
    yield "`info`, dungeon", median("info", dungeon.level), ""
    yield "`plan`, dungeon, to CSV: first run", seconds(folder, cache, *plan), 30
    yield "`plan`: first bake", median(*plan, before=lambda: shutil.rmtree(cache / "bakes")), 2
    yield "`plan`: bake reused", median(*plan), 2
    if "--all-first-runs" in sys.argv:
        others = {
            "`plan`, to MP4": (*plan, "-o", "move.mp4", "--size", "64x36"),
            "`film --live`, to MP4": (*film, "--live", "-o", "take.mp4", "--size", "64x36"),
            "`film`, to CSV": film,
            "`tour`, to CSV": ("tour", dungeon.level, "-o", "tour.csv"),
            "`demo --seconds 1`": ("demo", "--seconds", 1),
        }
        for index, (name, arguments) in enumerate(others.items()):
            yield f"{name}: first run", seconds(folder, folder / f"cache{index}", *arguments), 30
            yield f"{name}: second run", seconds(folder, folder / f"cache{index}", *arguments), ""


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table({"Command": name, "Seconds": took, "Target": target} for name, took, target in rows(Path(scratch)))

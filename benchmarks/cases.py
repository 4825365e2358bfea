"""The benchmark cases: real levels, each with generated walks and transitions. DOLLYGRIP_DATA names their folder."""

import functools
import os
import sys
import time
import tomllib
from pathlib import Path

import numpy as np

import dollygrip as dg

Z_UP_FROM = {"z": np.eye(3), "y": np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])}


def data_folder():
    return Path(os.environ.get("DOLLYGRIP_DATA") or sys.exit("set DOLLYGRIP_DATA to the folder that holds cases/"))


class Case:
    def __init__(self, folder):
        self.folder, self.name = folder, folder.name
        self.settings = tomllib.loads((folder / "case.toml").read_text())
        self.level = (folder / self.settings["level"]).resolve()
        self.from_file = Z_UP_FROM[self.settings["up"]] * self.settings["scale"]

    @functools.cached_property
    def scene(self):
        return dg.load(self.level, up=self.settings["up"], scale=self.settings["scale"])

    @functools.cached_property
    def roadmap(self):
        return dg.Roadmap.bake(self.scene.world)

    def walks(self):
        tables = map(_table, sorted(self.folder.glob("walk-*.csv")))
        return [dg.Motion(table[:, 0], table[:, 1:4] @ self.from_file.T) for table in tables]

    def transitions(self):
        """(n, 3, 3): the start, end and focus of each."""
        return _table(self.folder / "transitions.csv")[:, :9].reshape(-1, 3, 3) @ self.from_file.T


def cases(names=()):
    """The cases with those names, or all of them."""
    return [Case(folder) for folder in sorted((data_folder() / "cases").iterdir()) if not names or folder.name in names]


def timed(work, *arguments, **options):
    """The result, and the seconds that it took."""
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def print_table(rows):
    """Prints dictionaries with the same keys as a Markdown table, each row as it comes."""
    for index, row in enumerate(rows):
        if index == 0:
            print("| " + " | ".join(row) + " |\n|" + " --- |" * len(row))
        print("| " + " | ".join(map(_cell, row.values())) + " |", flush=True)
    print()


def _cell(value):
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return str(value)


def _table(path):
    return np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2)

"""Runs the benchmarks, or those named, and rewrites their sections of docs/figures.md. Run nothing else meanwhile."""

import ast
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

from dollygrip.geometry.threads import CORES
from dollygrip.model.store import whole_file

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "figures.md"

SECTIONS = {
    "transitions": "Transitions beside OMPL",
    "bake": "Baking",
    "sight_lines": "Sight lines beside Open3D",
    "rigs": "The travelling third-person rig",
    "follow": "Follow, live",
    "follow_papers": "The papers' experiments on following",
    "film": "Following with hindsight",
    "tours": "Tours",
    "shots": "The shot solver",
    "director": "The live director",
    "editing": "The editor",
    "moves": "Camera moves",
    "match_move": "Match-move",
    "stories": "The stories",
    "render": "Previews",
    "loading": "Reading levels",
    "scans": "Scans",
    "scale": "Scale",
    "hosts": "Panda3D and MuJoCo",
    "batch": "Batches",
    "command_line": "The command line",
}
OPTIONS = {"stories": ["--seeds", "100"], "command_line": ["--all-first-runs"]}


def section(name):
    script, options = FOLDER / f"{name}.py", OPTIONS.get(name, [])
    method = ast.get_docstring(ast.parse(script.read_text(encoding="utf-8")))
    python = os.environ["DOLLYGRIP_OMPL"] if name == "transitions" else sys.executable
    tables = subprocess.run([python, script, *options], stdout=subprocess.PIPE, text=True, check=True).stdout
    command = " ".join([f"python benchmarks/{name}.py", *options])
    return f"## {SECTIONS[name]}\n\n`{command}`\n\n{method}\n\n{tables.strip()}\n\n"


def processor():
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    return named[1] if named else platform.processor()


def opening():
    return f"""# Figures

Measured on {CORES} cores of {processor()}, under {platform.system()} and Python {platform.python_version()}.
`python benchmarks/figures.py` measures them again and rewrites this page. It needs `pip install ".[bench]"`, and
`DOLLYGRIP_DATA` set to a folder of cases: eight public levels, each with two generated 45 s walks and 40 transitions.
They are not in this repository; `benchmarks/cases.py` reads their layout. OMPL has no build past Python 3.13, so that
comparison runs in the Python that `DOLLYGRIP_OMPL` names, after `pip install --ignore-requires-python . ompl==2.0.1`.

"""


if __name__ == "__main__":
    for name in sys.argv[1:] or SECTIONS:
        fresh = section(name)
        print(fresh, flush=True)
        old = re.split(r"^(?=## )", PAGE.read_text(encoding="utf-8") if PAGE.exists() else "", flags=re.MULTILINE)
        texts = {text.partition("\n")[0][3:]: text.rstrip() + "\n\n" for text in (*old[1:], fresh)}
        with whole_file(PAGE) as draft:
            page = opening() + "".join(texts.get(title, "") for title in SECTIONS.values())
            draft.write_text(page.rstrip() + "\n", encoding="utf-8")

"""Finds the user's Blender, and has it sample a file."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from dollygrip.formats.source import Source
from dollygrip.model.errors import BadInput

VARIABLE = "DOLLYGRIP_BLENDER"
"""Names the Blender program, or a Python that can import bpy."""
LONGEST_WAIT_S = 3600
START = """
import importlib, os, pathlib, sys
sys.path.append({formats!r})
importlib.import_module("blender.opening").serve(pathlib.Path({folder!r}))
os._exit(0)
"""
"""Imports this package under its own name alone, since the rest of dollygrip cannot run on Blender's NumPy.

It ends abruptly because the bpy module can hang as it shuts down.
"""
WITHOUT_SCRIPTS = ("--background", "--factory-startup", "--disable-autoexec", "-noaudio", "--python-exit-code", "1")


def find_blender() -> str:
    if named := os.environ.get(VARIABLE):
        if not (found := shutil.which(Path(named).expanduser())):
            raise BadInput(f'is read through Blender, but {VARIABLE} is "{named}", which is not a program')
        return found
    windows = Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/Blender */blender.exe")
    places = ("blender", "/Applications/Blender.app/Contents/MacOS/Blender", *sorted(map(str, windows), reverse=True))
    if not (found := next(filter(None, map(shutil.which, places)), None)):
        raise BadInput(f"is read through Blender, which was not found; install it, or give its path in {VARIABLE}")
    return found


def sample_file(source: Source, folder: Path) -> Path:
    """Writes a `.sampled` file in the empty `folder`."""
    program = Path(find_blender()).absolute()
    is_fbx = source.path.suffix.lower() == ".fbx"
    request = {"path": str(source.path.resolve()), "is_fbx": is_fbx, "animations": list(source.animations)}
    (folder / "request.json").write_text(json.dumps(request), encoding="utf-8")
    script = folder / "start.py"
    script.write_text(START.format(formats=str(Path(__file__).parents[1]), folder=str(folder)), encoding="utf-8")
    options = ("-I",) if program.name.lower().startswith("python") else (*WITHOUT_SCRIPTS, "--python")
    try:
        ended = subprocess.run(
            [program, *options, script],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=LONGEST_WAIT_S,
            env=os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(folder)),  # Blender's own scratch files go too.
        )
    except subprocess.TimeoutExpired as error:
        raise BadInput(f"Blender did not finish reading it in {LONGEST_WAIT_S // 60} minutes") from error
    if (refusal := folder / "refusal.txt").exists():
        raise BadInput(refusal.read_text(encoding="utf-8"))
    if not (sampled := folder / "scene.sampled").exists():
        last_words = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
        raise BadInput(f"{program} stopped with status {ended.returncode} while reading it: {last_words}")
    return sampled

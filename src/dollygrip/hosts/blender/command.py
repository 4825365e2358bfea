"""Runs the dollygrip command in a process of its own, without keeping Blender waiting."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import bpy

from dollygrip.formats.blender.sampler import Refusal

POLL_S = 0.02
GRACE_S = 1.0
"""How long a cancelled command may take to tidy up."""
NOT_FOUND = "Install it by running 'pip install .' in its folder. Then give its path in this add-on's preferences"


class Status(NamedTuple):
    label: str
    share: float = 0.0


class Said(NamedTuple):
    report: str
    notes: list[str]


def find_command() -> list[str]:
    """The one in the preferences, or else the one that built this add-on, or else the one on the PATH."""
    if named := bpy.context.preferences.addons[__package__].preferences.command:
        if not (found := shutil.which(Path(bpy.path.abspath(named)).expanduser())):
            raise Refusal(f'The dollygrip command is not at "{named}". {NOT_FOUND}')
        return [found]
    if python := shutil.which(json.loads(Path(__file__).with_name("python.json").read_text(encoding="utf-8"))):
        return [python, "-P", "-m", "dollygrip"]
    if not (found := shutil.which("dollygrip")):
        raise Refusal(f"The dollygrip command was not found. {NOT_FOUND}")
    return [found]


def run(command: Sequence[str], folder: Path) -> Generator[Status, None, Said]:
    """Closing this generator stops the command."""
    results, remarks = folder / "stdout", folder / "stderr"
    with results.open("wb") as stdout, remarks.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=os.environ | {"DOLLYGRIP_PROGRESS": "1", "PYTHONIOENCODING": "utf-8"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    try:
        while not _ends_within(process, POLL_S):
            yield _status(_text(remarks))
    finally:
        process.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
        if not _ends_within(process, GRACE_S):
            process.kill()
            process.wait()
    lines = _text(remarks).splitlines()
    if process.returncode:
        raise Refusal(lines[-1].removeprefix("dollygrip: ") if lines else f"dollygrip ended with {process.returncode}")
    return Said(_text(results), [line.removeprefix("note: ") for line in lines if line.startswith("note: ")])


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    return process.returncode is not None


def _status(remarks: str) -> Status:
    steps = re.findall(r"^progress: (\d+) (.+)$", remarks, re.MULTILINE)
    percent, label = steps[-1] if steps else (0, "Starting")
    return Status(f"{label} (slow the first time)" if "Compiling kernels" in remarks else label, int(percent) / 100)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")

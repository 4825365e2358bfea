"""Time and peak memory, of a call or of a command. Linux only."""

import re
import subprocess
import sys
from pathlib import Path

from cases import timed

_BETWEEN = """import resource, subprocess, sys
status = subprocess.run(sys.argv[1:]).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)"""
"""A process starts with its parent's peak memory, so a small one stands between."""


def measured(work):
    """The result, the seconds, and the most gigabytes that this process held meanwhile."""
    Path("/proc/self/clear_refs").write_text("5")
    result, seconds = timed(work)
    return result, seconds, int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e6


def command(*words, allowed=(0,), **options):
    """The seconds and the gigabytes of `dollygrip`, from the start of its process to its exit."""
    line = [sys.executable, "-c", _BETWEEN, sys.executable, "-m", "dollygrip", *map(str, words)]
    done, seconds = timed(subprocess.run, line, capture_output=True, text=True, **options)
    assert done.returncode in allowed, done.stderr
    return seconds, int(done.stdout.split()[-1]) / 1e6

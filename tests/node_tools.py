"""Runs the test peers that come from npm. NODE_PATH names the node_modules folder that holds them."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

VALIDATE = """
const files = process.argv.slice(1).map(name => new Uint8Array(require("fs").readFileSync(name)));
Promise.all(files.map(bytes => require("gltf-validator").validateBytes(bytes))).then(reports =>
    console.log(JSON.stringify(reports.flatMap(report => report.issues.messages.filter(each => each.severity == 0)))));
"""


def _installed(name):
    path = Path(os.environ.get("NODE_PATH", "node_modules"), name)
    if not shutil.which("node") or not path.exists():
        pytest.skip(f"NODE_PATH has no {name}")
    return path


def run_node(script, *arguments):
    subprocess.run(["node", _installed(script), *arguments], check=True, capture_output=True)


def gltf_errors(*paths):
    """What Khronos's validator finds wrong."""
    _installed("gltf-validator")
    return json.loads(subprocess.run(["node", "-e", VALIDATE, *paths], check=True, capture_output=True).stdout)

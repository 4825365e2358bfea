"""Builds the zip that Blender installs."""

import json
import sys
import zipfile
from pathlib import Path

from dollygrip.model.store import PathLike, whole_file

ADDON = Path(__file__).parent
SAMPLER = ADDON.parents[1] / "formats" / "blender"
MODULES = (
    *(ADDON / f"{name}.py" for name in ("command", "interface", "keying", "operators", "takes")),
    *(SAMPLER / f"{name}.py" for name in ("sampler", "surfaces", "visibility")),
)
PACKAGES = ("dollygrip.hosts.blender", "dollygrip.formats.blender")
"""In the zip these are one package, whose name Blender chooses."""
ENTRY = '"""Dollygrip for Blender."""\n\nfrom .interface import register, unregister\n'
MANIFEST = """\
schema_version = "1.0.0"
id = "dollygrip"
version = "{version}"
name = "Dollygrip"
tagline = "An automatic camera operator and editor"
maintainer = "The dollygrip project"
type = "add-on"
blender_version_min = "4.2.0"
license = ["SPDX:MIT"]
tags = ["Camera", "Animation"]

[permissions]
files = "Hands the scene to the dollygrip command in a temporary folder"
"""
VERSION = "1.0.0"
"""Of the add-on."""


def pack_addon(path: PathLike) -> None:
    """The zip remembers this Python, since a Blender started from the desktop knows of no virtual environment."""
    with whole_file(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("blender_manifest.toml", MANIFEST.format(version=VERSION))
        archive.writestr("__init__.py", ENTRY)
        archive.writestr("python.json", json.dumps(sys.executable))
        for module in MODULES:
            text = module.read_text(encoding="utf-8")
            for package in PACKAGES:
                text = text.replace(f"from {package}.", "from .")
            archive.writestr(module.name, text)

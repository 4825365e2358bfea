"""The package as users get it. The new environment borrows this one's dependencies and compiled kernels."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from PIL import Image

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def call(*command, **options):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def built_wheel(folder):
    call(*PIP, "wheel", *OFFLINE, "--wheel-dir", folder, CHECKOUT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    """Of a new repository with the working tree's sources, so that changes not yet committed are tested too."""
    shutil.copytree(CHECKOUT / "src", folder / "src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, folder)
    for words in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit --no-gpg-sign -m all"):
        call("git", *words.split(), cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.skipif(os.name == "nt", reason="knows the POSIX layout of an environment")
@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_demo_runs_when_installed_outside_the_checkout(tmp_path, source):
    pytest.importorskip("hatchling")
    home = tmp_path / "environment"
    venv.create(home, symlinks=True)
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = home / "bin" / "python"
    call(*PIP, "--python", python, "install", *OFFLINE, "--ignore-installed", source(tmp_path / "source"))
    assert call(python, "-c", "import dollygrip; print(dollygrip.__file__)", cwd=tmp_path).startswith(str(home))
    call(home / "bin" / "dollygrip", "demo", "--seconds", "1", "--size", "96x54", cwd=tmp_path)
    with Image.open(tmp_path / "demo.webp") as clip:
        assert (clip.size, clip.n_frames) == ((96, 54), 31)

import os
import shutil
import subprocess
import sys
from pathlib import Path

import dollygrip

HEAD = "from dollygrip.geometry.kernel import kernel\n"


def run(sources, cache):
    environment = {**os.environ, "PYTHONPATH": str(sources), "DOLLYGRIP_CACHE": str(cache)}
    code = "from dollygrip.outer import outer; print(outer(), sum(outer.stats.cache_hits.values()))"
    return subprocess.run(
        [sys.executable, "-Bc", code], env=environment, capture_output=True, check=True
    ).stdout.split()


def test_a_kernel_is_reused_until_one_that_it_calls_changes_and_needs_no_writable_folder(tmp_path):
    package = shutil.copytree(Path(dollygrip.__file__).parent, tmp_path / "dollygrip")
    (package / "outer.py").write_text(
        f"{HEAD}from dollygrip.inner import inner\n@kernel\ndef outer(): return inner()\n"
    )
    (package / "inner.py").write_text(f"{HEAD}@kernel\ndef inner(): return 1\n")
    assert run(tmp_path, tmp_path / "cache") == [b"1", b"0"]
    assert run(tmp_path, tmp_path / "cache") == [b"1", b"1"]
    (package / "inner.py").write_text(f"{HEAD}@kernel\ndef inner(): return 2\n")
    assert run(tmp_path, tmp_path / "cache") == [b"2", b"0"]
    assert run(tmp_path, package / "inner.py" / "under a file") == [b"2", b"0"]

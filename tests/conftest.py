import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and so would every command that the tests start and then interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of real levels and recordings, with cases/ and data/ in it."""
    if "DOLLYGRIP_DATA" not in os.environ:
        pytest.skip("DOLLYGRIP_DATA names no folder of real files")
    return Path(os.environ["DOLLYGRIP_DATA"])

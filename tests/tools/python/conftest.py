import shutil
from pathlib import Path

import pytest


@pytest.fixture
def old_sweep():
    """A copy of a sweep file, and beside it the folder `sweep` that version 0.1 made of it."""
    shutil.copytree(Path(__file__).parent / "version_0_1", "old")
    return Path("old/sweep")

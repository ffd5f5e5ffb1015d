"""Installs the build that CTest names in the variable WSESIM, and gives the tests a shell that finds only that."""
import os
import subprocess
from pathlib import Path

import pytest
from follow_page import follow


class Shell:
    def __init__(self, prefix):
        self.prefix = prefix
        self.environment = os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}"}

    def __call__(self, line, folder=".", code=0):
        """All that the command line printed. With code=None it may end in any way."""
        done = subprocess.run(["bash", "-c", line], cwd=folder, env=self.environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert code in (None, done.returncode), done.stdout
        return done.stdout


@pytest.fixture(scope="session")
def build(wsesim):
    return Path(wsesim.path).parent


@pytest.fixture(scope="session")
def shell(build, tmp_path_factory):
    # Installed in one place and used in another, as an unpacked archive is.
    staged = tmp_path_factory.mktemp("staged")
    subprocess.run(["cmake", "--install", build, "--prefix", staged], check=True, capture_output=True)
    return Shell(staged.rename(staged.with_name("the prefix")))


@pytest.fixture(scope="session")
def tutorial(wsesim, shell, tmp_path_factory):
    """The folder in which the tutorial has been followed."""
    folder = tmp_path_factory.mktemp("tutorial")
    follow((wsesim.root / "docs/writing-a-kernel.md").read_text(), folder, shell)
    return folder

"""Runs the built command. CTest names it in the variable WSESIM."""
import os
import subprocess
from pathlib import Path

import pytest


class Command:
    root = Path(__file__).resolve().parents[2]
    path = os.environ.get("WSESIM", str(root / "build/wsesim"))

    def __call__(self, *arguments, code=0, **options):
        done = subprocess.run([self.path, *map(str, arguments)], capture_output=True, text=True, **options)
        assert done.returncode == code, done.stderr
        return done

    def require_systemc(self):
        config = "{kernel: {type: traffic, wavelets: 1}, machine: {mesh: [2, 1]}, run: {engine: systemc}}"
        if "SystemC" in subprocess.run([self.path, "run", "-"], input=config, capture_output=True, text=True).stderr:
            pytest.skip("built without SystemC")


@pytest.fixture(scope="session")
def wsesim():
    return Command()


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


CLUSTER_SHIM = """
#include <errno.h>
extern "C" int flock(int, int) { return errno = ENOLCK, -1; }
extern "C" int getpid() { return 7; }
"""


@pytest.fixture(scope="session")
def on_cluster(tmp_path_factory):
    """An environment in which locks are refused, as on Lustre, and all processes have one id, as in containers."""
    shim = tmp_path_factory.mktemp("shim") / "shim.so"
    subprocess.run([os.environ.get("CXX", "c++"), "-shared", "-fPIC", "-xc++", "-", "-o", shim], input=CLUSTER_SHIM,
                   text=True, check=True)
    return {**os.environ, "LD_PRELOAD": str(shim)}

"""Plug-ins that were written for 0.1 build and run unchanged. ring.* and snake.cpp are the example of 0.1."""
import json
import shutil
from pathlib import Path

import h5py
import pytest


@pytest.fixture(scope="module")
def project(shell, tmp_path_factory):
    folder = shutil.copytree(Path(__file__).with_name("released"), tmp_path_factory.mktemp("released") / "project")
    (folder / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(ring LANGUAGES CXX)\nfind_package(wsesim REQUIRED)\n"
        + "".join(f"wsesim_add_plugin({name} {name}.cpp)\n" for name in ("ring", "snake", "names")))
    shell("cmake -B build && cmake --build build", folder)
    return folder


def test_the_example_is_verified_and_its_placement_takes_under_a_third_of_the_cycles(shell, project):
    run = "wsesim run ring.yaml --json --set placement.strategy="
    contiguous, snake = (json.loads(shell(f"{run}{name} 2>log", project)) for name in ("contiguous", "snake"))
    assert contiguous["verified"] and snake["verified"]
    assert snake["cycles"] < contiguous["cycles"] / 3


def test_the_names_in_the_tables_of_the_tutorial_work(shell, project):
    Path("a.yaml").write_text(f"plugins: {project}/build/names.so\n"
                              f"machine: {{mesh: [4, 1]}}\nkernel: {{type: doubled}}")
    printed = shell("wsesim run a.yaml -o a.h5")
    assert "a line" in printed and "warning: a warning" in printed
    with h5py.File("a.h5") as file:
        assert file.attrs["verified"] and file.attrs["bound.cycles"] == 4
        assert file.attrs["mine.sum"] == file["mine/sum"][0] == 20
        assert b"doubling" in file["phase/phase"][()]
    for code in 2, 3:
        assert "refused as" in shell(f"wsesim run a.yaml --set kernel.refuse={code}", code=code)

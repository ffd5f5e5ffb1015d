"""What is not a sound plug-in for this very wsesim is refused with the reason."""
import shutil
from pathlib import Path

import pytest

ANNOUNCEMENT = "the plug-in's code ran"


def build_faulty(shell, folder, lines):
    shutil.copy(Path(__file__).with_name("faulty.cpp"), folder)
    (folder / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
project(faulty LANGUAGES CXX)
{lines}
wsesim_add_plugin(faulty faulty.cpp)
wsesim_add_plugin(unresolved faulty.cpp)
target_compile_definitions(unresolved PRIVATE CALLS_MISSING_FUNCTION)
""")
    shell("cmake -B build", folder)
    return folder / "build"


@pytest.fixture(scope="module")
def faulty(shell, tmp_path_factory):
    build = build_faulty(shell, tmp_path_factory.mktemp("faulty"), "find_package(wsesim 0.1 REQUIRED)")
    shell("cmake --build .", build)
    return build


def check(shell, plugins, placement="{}", name="mine", code=2):
    Path("c.yaml").write_text(f"plugins: {plugins}\nmachine: {{mesh: [2, 2]}}\nplacement: {placement}\n"
                              "kernel: {type: gnn, graph: {generate: {model: uniform, vertices: 20, entries: 50}}}\n")
    return shell(f"PLACEMENT='{name}' wsesim check c.yaml", code=code)


def test_one_built_against_other_headers_is_refused_before_any_of_its_code_runs(wsesim, shell, tmp_path):
    """The other wsesim has the same version number and one changed header, and comes through FetchContent."""
    shutil.copytree(wsesim.root, "other", ignore=shutil.ignore_patterns(".*", "build", "build[-_]*", "*.h5"))
    with open("other/pe/pe.hpp", "a") as header:
        header.write("namespace wsesim { struct Added {}; }\n")
    shell("git init -q -b main && git add -A && git -c user.name=test -c user.email= commit -q -m other", "other")
    build = build_faulty(shell, tmp_path, f"""include(FetchContent)
FetchContent_Declare(wsesim GIT_REPOSITORY file://{tmp_path}/other GIT_TAG main)
FetchContent_MakeAvailable(wsesim)""")
    shell("cmake --build . --target unresolved", build)
    message = check(shell, build / "unresolved.so")
    assert "unresolved.so was built for another wsesim. Build it again" in message
    assert message.count("version 0.") == 2 and ANNOUNCEMENT not in message


def test_a_symbol_that_does_not_resolve_is_named(shell, faulty):
    message = check(shell, faulty / "unresolved.so")
    assert "cannot load" in message and "removed_from_wsesim" in message and ANNOUNCEMENT not in message


@pytest.mark.parametrize("plugins, reason", [
    ("[absent.so]", "absent.so: No such file"),
    ("[.]", "Is a directory"),
    ("[c.yaml]", "c.yaml is not a plug-in: expected the .so file"),
    ("[empty.so]", "empty.so is not a plug-in: expected the .so file"),
    ("[half.so]", "half.so is cut short"),
    ("[/bin/bash]", "bash is not a plug-in: none of its sources has WSESIM_PLUGIN()"),
    ("[wsesim]", "wsesim is not a plug-in"),
    ("[{path: half.so}]", "expected a path, or {file: PATH, hash: HASH}"),
    ("[{file: half.so, sum: 1}]", "expected a path, or {file: PATH, hash: HASH}"),
])
def test_a_file_that_is_no_plug_in_is_refused_at_its_line(shell, faulty, plugins, reason):
    whole = (faulty / "faulty.so").read_bytes()
    Path("half.so").write_bytes(whole[:len(whole) // 2])
    Path("empty.so").touch()
    Path("wsesim").symlink_to(shell.prefix / "bin/wsesim")
    message = check(shell, plugins)
    assert "c.yaml:1: plugins: " in message and reason in message


@pytest.mark.parametrize("name, reason", [
    ("cyclic", "already the name of a placement"),
    ("gnn", "already the name of a kernel"),
    ("wse3", "already the name of a preset"),
    ("My Own", "a name is made of a-z, 0-9, _ and -"),
])
def test_a_name_must_be_new_and_plain(shell, faulty, name, reason):
    message = check(shell, faulty / "faulty.so", name=name)
    assert f"faulty.so has a placement called '{name}'" in message and reason in message


def test_two_plug_ins_cannot_share_a_name(shell, faulty):
    shutil.copy(faulty / "faulty.so", "copy.so")
    assert "copy.so has a placement called 'mine'" in check(shell, f"[{faulty}/faulty.so, copy.so]")


def test_one_that_adds_nothing_is_refused(shell, faulty):
    assert "adds neither a kernel nor a placement" in shell(f"wsesim describe --plugin {faulty}/faulty.so", code=2)


def test_a_placement_must_give_every_vertex_a_pe_of_the_mesh(shell, faulty):
    plugin = faulty / "faulty.so"
    assert ANNOUNCEMENT in check(shell, plugin, "{strategy: mine, unit: 3, seed: 7}", code=0)
    assert "vertex 0 on unit 4, but the units are 0 to 3" in check(shell, plugin, "{strategy: mine, unit: 4}")
    assert "'mine' placed 19 of 20 vertices" in check(shell, plugin, "{strategy: mine, forgotten: 1}")

"""What `cmake --install` and CPack deliver."""
import json
import re
import shutil
from pathlib import Path

import pytest


def files_under(prefix):
    return {path.relative_to(prefix) for path in prefix.rglob("*") if path.is_file()}


def test_headers_keep_to_one_folder(shell):
    assert [path.name for path in (shell.prefix / "include").iterdir()] == ["wsesim"]


def test_only_the_headers_that_plug_ins_need_are_installed(shell):
    headers = {str(path) for path in files_under(shell.prefix / "include/wsesim")}
    assert {"kernels/plugin/plugin.hpp", "kernels/host_link/host_link.hpp", "sim/run/host.hpp"} <= headers
    assert not {"pe/core.hpp", "sim/run/run.hpp", "kernels/graph/readers.hpp"} & headers


def test_the_installed_example_iterates_until_the_host_sees_convergence(shell):
    shutil.copytree(shell.prefix / "share/wsesim/examples/relax", "relax")
    shell("cmake -B build && cmake --build build", "relax")
    fast, systemc, loose, timed = (
        json.loads(shell(f"wsesim run relax/relax.yaml --json --set {key}"))
        for key in ("run.engine=fast", "run.engine=systemc", "kernel.tolerance=1e-2", "run.data=host"))
    assert fast["verified"] and loose["verified"] and loose["relax"]["rounds"] < fast["relax"]["rounds"]
    assert fast["cycles"] == systemc["cycles"] == timed["kernel_cycles"]
    assert fast["wavelet_hops"] == fast["relax"]["rounds"] * 10 * 2 * 7
    assert timed["host_link"]["transactions"] == fast["relax"]["rounds"]


def test_nothing_that_cmake_reads_points_back_at_the_checkout(wsesim, shell):
    files = list(shell.prefix.rglob("*.cmake"))
    assert files and not [path for path in files if str(wsesim.root) in path.read_text()]


def test_an_installed_preset_file_gives_the_cycles_of_the_built_in_one(shell):
    by_name, by_file = (json.loads(shell(f"wsesim run --json --set 'machine.preset={preset}' 2>/dev/null"))
                        for preset in ("wse2", shell.prefix / "share/wsesim/configs/machines/wse2.yaml"))
    assert by_name["cycles"] == by_file["cycles"] and by_file["verified"]


def test_the_archive_holds_what_is_installed_and_runs_where_it_is_unpacked(shell, build):
    shell(f"cpack --config '{build}/CPackConfig.cmake' -G TGZ -B packages")
    shell("mkdir unpacked && tar -xzf packages/wsesim-*.tar.gz -C unpacked --strip-components=1")
    assert files_under(Path("unpacked")) == files_under(shell.prefix)
    assert "Apache License" in Path("unpacked/share/doc/wsesim/LICENSE").read_text()
    assert '"verified": true' in shell("unpacked/bin/wsesim run --json")


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="not Debian")
def test_the_debian_package_names_its_libraries_and_takes_plug_ins_though_stripped(shell, build, tutorial):
    shell(f"cpack --config '{build}/CPackConfig.cmake' -G DEB -B packages && dpkg-deb -x packages/*.deb root")
    depends = shell("dpkg-deb --field packages/*.deb Depends")
    assert all(library in depends for library in ("libfmt", "libhdf5", "libyaml-cpp", "libmetis", "libgomp"))
    assert "-dev" not in depends
    assert re.fullmatch(r"wsesim <\S+@\S+>\n", shell("dpkg-deb --field packages/*.deb Maintainer"))
    assert "License: Apache-2.0" in Path("root/usr/share/doc/wsesim/copyright").read_text()
    assert '"verified": true' in shell(f"root/usr/bin/wsesim run {tutorial}/ring.yaml --json")


def test_csl_runs_from_the_install_and_its_tools_are_on_no_path(wsesim, shell):
    shutil.copytree(shell.prefix / "share/wsesim/examples/csl/stencil", "stencil")
    assert "match NumPy" in shell("wsesim csl -- bash commands.sh", "stencil")
    assert "match NumPy" in shell("wsesim run stencil/stencil.yaml")
    assert shell("wsesim csl -- cs_python -c 'import cerebras; print(cerebras.__file__)'").startswith(str(shell.prefix))
    assert [path.name for path in (shell.prefix / "bin").iterdir()] == ["wsesim"]

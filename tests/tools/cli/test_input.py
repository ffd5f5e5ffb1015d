"""Configs, presets, sweeps and --set as people type them, the limits on their size, and the files they name."""
import json
import resource
from pathlib import Path

import numpy
import pytest

CLEAN = """\
machine:
  preset: wse2
  mesh: [4, 4]
  wafer: [4, 4]
  clock_hz: 1000000000
  fabric: {hop_cycles: 3}
kernel: {type: traffic, pattern: cross, wavelets: 1000}
"""
TYPED = """\ufeff---
# As a person might write it.
machine:
  <<: {preset: WSE-2, clock_hz: 5}
  mesh: &whole [4, 4]
  wafer: *whole
  clock_hz: 1e9
  fabric: {hop_cycles: +3.0}

kernel: {type: Traffic, pattern: CROSS, wavelets: 1_000}
"""
STENCIL = "kernel={type: stencil, grid: [4, 4, 4], %s}"
BANNER = "%%MatrixMarket matrix coordinate pattern general\n"


def save(name, text):
    Path(name).write_bytes(text.replace("\n", "\r\n").encode())
    return name


def figures(wsesim, *arguments):
    found = json.loads(wsesim("run", *arguments, "--json").stdout)
    del found["host"]
    return found


def with_changes(*changes):
    return [word for change in changes for word in ("--set", change)]


def test_a_config_a_preset_and_set_all_read_like_the_clean_config(wsesim):
    Path("clean.yaml").write_text(CLEAN)
    clean = figures(wsesim, "clean.yaml")
    assert figures(wsesim, save("typed.yaml", TYPED)) == clean

    save("preset.yaml", "\ufeffpreset: Wse2\nmesh: &m [4, 4]\nwafer: *m\nclock_hz: 1_000e6\nfabric: {hop_cycles: 3}\n")
    assert figures(wsesim, "clean.yaml", "--set", "machine={preset: preset.yaml}") == clean

    Path("bare.yaml").write_text("kernel: {type: traffic}")
    changes = ("machine={preset: WSE2, mesh: &m [4,4], wafer: *m}", "machine.clock_hz = 1E9",
               "machine.fabric.hop_cycles=3", "kernel.pattern=Cross", "kernel.wavelets=1_000")
    assert figures(wsesim, "bare.yaml", *with_changes(*changes)) == clean


def test_a_sweep_as_typed_has_the_points_of_the_clean_one(wsesim):
    save("typed.yaml", TYPED)
    Path("clean.yaml").write_text(CLEAN)
    Path("a.yaml").write_text("base: clean.yaml\nsweep:\n  kernel.wavelets: [1000, 2000]\n"
                              "  machine.fabric: [{hop_cycles: 3, filters: 1}, {hop_cycles: 3, filters: 2}]\n")
    save("b.yaml", "\ufeffbase: typed.yaml\nsweep:\n  kernel.wavelets: {from: 1_000, to: 2e3, times: 2}\n"
                   "  machine.fabric: [&slow {hop_cycles: 3, filters: 1}, {<<: *slow, filters: 2}]\n")
    assert "4 of them ran now" in wsesim("sweep", "a.yaml", "-o", "out").stdout
    assert "4 ok. 0 of them ran now" in wsesim("sweep", "b.yaml", "-o", "out").stdout


def test_a_stencil_takes_grouped_digits(wsesim):
    def work(text):
        return json.loads(wsesim("check", "--json", *with_changes(STENCIL % text, "placement=null")).stdout)["stencil"]

    assert work("constants: {c: 1_000}, update: {u: c*u_2 + 2_0.5}, inputs: u_2") == work(
        "update: {u: 1000*u_2 + 20.5}, inputs: [u_2]")


def test_a_tilde_is_the_home_folder(wsesim):
    Path("home").mkdir()
    Path("home/a.txt").write_text("0 1\n1 0\n")
    done = wsesim("check", "--json", "--set", "kernel.graph={file: ~/a.txt}", env={"HOME": Path("home").absolute()})
    assert json.loads(done.stdout)["graph"]["entries"] == 2


def aliases(width, depth, leaf="x"):
    lines = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * width)}]" for level in range(1, depth)]
    return "\n".join([f"a0: &a0 {leaf}", *lines])


def in_a_gigabyte():
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


PAST_A_LIMIT = {
    "mesh": (None, ["machine.mesh=[4097, 1]"], "1 to 4096"),
    "vertices": (None, ["kernel.graph.generate.vertices=1e9"], "1 to 250000000"),
    "entries": (None, ["kernel.graph.generate={vertices: 1e6, entries: 1e10}"], "1 to 4000000000"),
    "kept ids": (("a.txt", "0 1"), ["kernel.graph={file: a.txt, vertices: 1e9}"], "1 to 250000000"),
    "generated features": (None, ["kernel.graph.generate.vertices=2e8", "kernel.features=101"],
                           "(200,000,000 vertices x 101 features) are past the limit of 20,000,000,000"),
    "features of a file": (("a.txt", "0 1"), ["kernel.graph={file: a.txt, vertices: 2e8}", "kernel.features=101"],
                           "a.txt: 20,200,000,000 values"),
    "mtx side": (("a.mtx", BANNER + "9 900000000 1\n1 2"), ["kernel.graph={file: a.mtx}"],
                 "a.mtx:2: 900,000,000 vertices are past the limit of 250,000,000"),
    "mtx entries": (("a.mtx", BANNER + "9 9 1e12\n1 2"), ["kernel.graph={file: a.mtx}"],
                    "a.mtx:2: 1,000,000,000,000 entries are past the limit of 4,000,000,000"),
    "metis": (("a.graph", "99999999999 1\n2\n1"), ["kernel.graph={file: a.graph}"], "a.graph:1: 99,999,999,999 vert"),
    "cells": (None, ["kernel={type: stencil, grid: [1e6, 1e6, 2], star: {}}"], "limit of 1,000,000,000,000"),
    "terms": (None, [STENCIL % f"update: {{u: {'+'.join(['u'] * 10001)}}}"], "limit of 20,000 terms"),
    "nesting": (None, [STENCIL % f"update: {{u: {'(' * 200}u{')' * 200}}}"], "limit of 200 levels"),
    "fields": (None, [STENCIL % f"update: {{u: u}}, inputs: {[f'f{i}' for i in range(200)]}"], "limit of 200 fields"),
    "aliases": (("a.yaml", aliases(9, 12)), ["machine.preset=a.yaml"], "limit of 1,000,000 values"),
    "aliased text": (("a.yaml", aliases(9, 6, "x" * 100_000)), ["machine.preset=a.yaml"], "or 16 MiB"),
    "levels": (("a.yaml", "[" * 65 + "x" + "]" * 65), ["machine.preset=a.yaml"], "64 levels"),
    "file size": (("a.yaml", "#" * (17 << 20)), ["machine.preset=a.yaml"], "limit of 16,777,216 bytes"),
}


@pytest.mark.parametrize("case", PAST_A_LIMIT)
def test_what_is_past_a_limit_is_refused_before_it_is_allocated(wsesim, case):
    file, changes, words = PAST_A_LIMIT[case]
    if file:
        save(*file)
    done = wsesim("run", *with_changes("placement=null", *changes), code=2, preexec_fn=in_a_gigabyte)
    assert words in done.stderr


def test_a_graph_that_the_host_cannot_hold_is_refused_before_it_is_built(wsesim):
    save("a.mtx", BANNER + "200000000 200000000 1\n1 2")
    streamed = with_changes("kernel.graph.generate.vertices=2e8", "run.data=host")
    for arguments in (["graph", "a.mtx"], ["check", *streamed]):
        done = wsesim(*arguments, code=1, env={"SLURM_MEM_PER_NODE": "1000"}, preexec_fn=in_a_gigabyte)
        assert "needs at least 4.8 GB of memory, and this computer grants 1.0 GB" in done.stderr


@pytest.mark.parametrize("changes, victim", [
    (["output.file=machine.yaml"], "machine.yaml"),
    (["output.timeline.file=u.npy"], "u.npy"),
    (["run.engine=systemc", "output.waveform.file=link.vcd"], "a.yaml"),
])
def test_no_output_replaces_an_input(wsesim, changes, victim):
    numpy.save("u.npy", numpy.ones((2, 2)))
    Path("machine.yaml").write_text("mesh: [2, 2]")
    Path("a.yaml").write_text("machine: {preset: machine.yaml}\n"
                              "kernel: {type: stencil, grid: [2, 2], star: {}, boundary: zero, initial: {u: u.npy}}")
    Path("link.vcd").symlink_to("a.yaml")
    before = Path(victim).read_bytes()
    assert "which this run reads" in wsesim("run", "a.yaml", *with_changes(*changes), code=2).stderr
    assert Path(victim).read_bytes() == before


def test_two_outputs_cannot_share_a_file(wsesim):
    done = wsesim("run", "--set", "output.timeline.file=./a", "-o", "a", code=2)
    assert "is also written as output.file" in done.stderr


@pytest.mark.parametrize("initial", ["u.npy", "{u: u.npy}"])
def test_a_changed_initial_field_changes_the_input_hash_and_runs_a_sweep_afresh(wsesim, initial):
    Path("a.yaml").write_text("machine: {mesh: [2, 2]}\n"
                              f"kernel: {{type: stencil, grid: [4, 4], star: {{}}, initial: {initial}}}")
    Path("sweep.yaml").write_text("base: a.yaml\nsweep: {kernel.steps: [1]}")
    hashes = []
    for value in (1.0, 2.0):
        numpy.save("u.npy", numpy.full((4, 4), value))
        assert "1 of them ran now" in wsesim("sweep", "sweep.yaml", "-o", "out").stdout
        hashes.append(figures(wsesim, "a.yaml")["input_hash"]["kernel"]["initial"])
    assert hashes[0] != hashes[1]


def test_validate_predicts_all_the_steps_of_an_extrapolated_run(wsesim):
    Path("a.yaml").write_text("machine: {mesh: [2, 2]}\nkernel: {type: stencil, grid: [4, 4], steps: 900, star: {}}")
    Path("runs.csv").write_text("config,measured_cycles\na.yaml,1000")
    run = figures(wsesim, "a.yaml")
    (case,) = json.loads(wsesim("validate", "runs.csv", "--json").stdout)["cases"]
    assert case["predicted_cycles"] == run["cycles"] > run["simulated_cycles"]

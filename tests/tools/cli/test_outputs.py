"""An output may replace an earlier output of its kind, and nothing else."""
import json
import os
import resource
from pathlib import Path

import pytest

GNN = "{machine: {mesh: [2, 2]}, kernel: {type: gnn, features: 2, graph: {file: a.txt}}}"
WRITERS = {
    "a.h5": "run a.yaml -o {}",
    "a.json": "run a.yaml --set output.timeline.file={}",
    "a.vcd": "run a.yaml --set run.engine=systemc --set output.waveform.file={}",
    "a.csv": "run a.yaml --set placement.export={}",
    "a.work": "gpu-export a.yaml -o {}",
}


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    Path("a.yaml").write_text(GNN)
    Path("a.txt").write_text("0 1\n1 0\n1 2\n2 1\n")


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def write(wsesim, kind, *more, to=None, **options):
    if kind == "a.vcd":
        wsesim.require_systemc()
    return wsesim(*WRITERS[kind].format(to or kind).split(), *more, **options)


@pytest.mark.parametrize("kind", WRITERS)
def test_an_output_replaces_its_own_kind_with_the_same_mode_unless_that_is_read_only(wsesim, kind):
    write(wsesim, kind)
    first = Path(kind).read_bytes()
    Path(kind).chmod(0o600)
    write(wsesim, kind, "--set", "machine.mesh=[1, 3]", "--set", "kernel.features=4")
    assert Path(kind).read_bytes() != first and Path(kind).stat().st_mode & 0o777 == 0o600
    Path(kind).chmod(0o400)
    before = files()
    assert "read-only" in write(wsesim, kind, code=1).stderr and files() == before


@pytest.mark.parametrize("kind", WRITERS)
def test_a_users_file_and_another_kind_of_output_are_refused_before_anything_runs(wsesim, kind):
    other = "a.json" if kind == "a.h5" else "a.h5"
    write(wsesim, other)
    for contents in b"vertex,x,y\n# Placed by hand.\n0,0,0\n", Path(other).read_bytes():
        Path(kind).write_bytes(contents)
        before = files()
        refused = write(wsesim, kind, code=2)
        assert f"{kind} is not a" in refused.stderr and refused.stdout == "" and files() == before


@pytest.mark.parametrize("arguments", ["run -o a.yaml", "validate --record a.yaml", "calibrate --write ."])
def test_other_commands_leave_a_users_file_alone(wsesim, arguments):
    for preset in "wse2", "wse3":
        Path(f"{preset}.yaml").write_text("my own notes")
    before = files()
    assert "is not replaced" in wsesim(*arguments.split(), code=2).stderr and files() == before


@pytest.mark.parametrize("command, option", [
    ("run", "-o"), ("gpu-export", "-o"), ("validate", "--record"), ("calibrate", "--write")])
def test_an_empty_name_is_refused(wsesim, command, option):
    assert "empty" in wsesim(command, option, "", code=2).stderr


def test_the_timings_that_a_card_names_are_an_input(wsesim):
    cards = wsesim.root / "validation/gpu/cards"
    Path("h200.csv").write_bytes((cards / "h200.csv").read_bytes())
    Path("card.yaml").write_text((cards / "h200.yaml").read_text() + "timings: h200.csv\n")
    run = "run", "a.yaml", "--set", "gpu.card=card.yaml"
    assert "which this run reads" in wsesim(*run, "-o", "h200.csv", code=2).stderr
    wsesim(*run, "-o", "a.h5")
    Path("h200.csv").write_text("".join(Path("h200.csv").read_text().splitlines(keepends=True)[:-1]))
    assert "h200.csv has changed" in wsesim("repeat", "a.h5", code=2).stderr


@pytest.mark.parametrize("more", [[], ["--set", "run.data=host"], ["--set", "kernel.layers=[{out: 2}]"]])
def test_only_a_run_that_succeeds_exports_its_placement(wsesim, more):
    export = "a.yaml", "--set", "placement.export=a.csv", *more
    wsesim("check", *export)
    wsesim("run", *export, "--set", "run.max_cycles=5", code=4)
    assert not Path("a.csv").exists()
    wsesim("run", *export)
    assert [line.split(",")[0] for line in Path("a.csv").read_text().splitlines()] == ["vertex", "0", "1", "2"]


def test_a_point_of_a_sweep_exports_its_placement_unless_it_is_only_checked(wsesim):
    Path("s.yaml").write_text("base: a.yaml\nsweep: {placement.export: [a.csv]}")
    wsesim("sweep", "s.yaml", "-o", "out", "--check")
    assert not Path("a.csv").exists()
    wsesim("sweep", "s.yaml", "-o", "out")
    assert Path("a.csv").read_text().startswith("vertex,x,y\n")


@pytest.mark.parametrize("kind", ["a.vcd", "a.json"])
def test_a_recording_that_is_cut_short_fails_and_keeps_the_earlier_one(wsesim, kind):
    write(wsesim, kind)
    before = files()
    limit = len(before[Path(kind)]) // 2
    failed = write(wsesim, kind, code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "cannot write" in failed.stderr and files() == before


def test_a_timeline_says_when_it_stops_before_the_program_does(wsesim):
    assert "timeline" not in write(wsesim, "a.json").stderr and "recording ends" not in Path("a.json").read_text()
    assert "output.timeline.cycles" in write(wsesim, "a.json", "--set", "output.timeline.cycles=30").stderr
    last = json.loads(Path("a.json").read_text())["traceEvents"][-1]
    assert "recording ends" in last["name"] and last["ts"] == 30


@pytest.mark.parametrize("arguments, code", [
    ("run a.yaml -o {}.h5", 0), ("run {}.yaml", 2), ("gpu-export a.yaml -o {}.work", 0), ("graph {}.txt", 0),
    ("run a.yaml --set kernel.graph.file={}.absent", 2), ("repeat {}.txt", 2), ("collect {}", 2),
    ("sweep s.yaml -o {}", 0), ("{}", 2)])
def test_control_characters_in_a_name_are_spelled_out(wsesim, arguments, code):
    name = "x\x1b[31m\x07y\x9b"
    os.link("a.txt", f"{name}.txt")
    Path("s.yaml").write_text("base: a.yaml\nsweep: {run.seed: [1]}")
    done = wsesim(*arguments.format(name).split(" "), code=code)
    assert not set(done.stdout + done.stderr) & set("\x1b\x07\x9b")

"""Ctrl-C and SIGTERM leave no broken file, no temporary one and no process."""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

ENDLESS = "{machine: {mesh: [3, 3]}, kernel: {type: stencil, grid: [3, 3], star: {}, steps: 1e9, extrapolate: false}}"


def files():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def drafts(folder="."):
    return [name for name in os.listdir(folder) if ".partial" in name]


def live_members(group):
    """Zombies do not count: whether an orphan is reaped is up to the system."""
    members = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            state, _, its_group = stat.read_text().rpartition(")")[2].split()[:3]
        except OSError:
            continue
        members += int(its_group) == group and state != "Z"
    return members


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.0002)


@pytest.fixture(params=["ctrl-c", "sigterm"])
def interrupt(request):
    """Runs a command until `is_ready(pid)`, and ends it as a terminal or as `kill` does. True if that was in time."""
    send, number = (os.killpg, signal.SIGINT) if request.param == "ctrl-c" else (os.kill, signal.SIGTERM)

    def run(command, is_ready):
        process = subprocess.Popen(command, start_new_session=True,
                                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        try:
            wait_until(lambda: is_ready(process.pid) or process.poll() is not None)
            if process.returncode is None:
                send(process.pid, number)
            wait_until(lambda: live_members(process.pid) == 0)
        finally:
            if live_members(process.pid) > 0:
                os.killpg(process.pid, signal.SIGKILL)
        assert process.wait() in (0, -number, 128 + number)
        return process.returncode != 0

    return run


def test_a_waveform_in_progress_goes_with_the_systemc_process(wsesim, interrupt):
    Path("a.yaml").write_text(ENDLESS)
    Path("a.vcd").touch()
    before = files()
    command = [wsesim.path, "run", "a.yaml", "--set", "run.engine=systemc", "--set", "output.waveform.file=a.vcd"]
    assert interrupt(command, lambda pid: live_members(pid) == 2 and any(map(os.path.getsize, drafts())))
    assert files() == before


def test_a_sweep_stops_its_workers_and_keeps_its_finished_points(wsesim, interrupt):
    def write_sweep(steps):
        swept = {"run.engine": ["fast", "systemc"], "kernel.steps": steps}
        Path("s.yaml").write_text(f"base: {ENDLESS}\nsweep: {swept}")

    write_sweep([5])
    wsesim("sweep", "s.yaml", "-o", "out")
    write_sweep([5, 1e9])
    # The sweep, two workers and one SystemC process.
    assert interrupt([wsesim.path, "sweep", "s.yaml", "-o", "out", "--jobs", "2"], lambda pid: live_members(pid) == 4)
    assert len(os.listdir("out/points")) == 2 and drafts("out") == []
    assert "2 ok, 2 missing" in wsesim("collect", "out").stdout


@pytest.mark.parametrize("arguments, output", [
    ("run a.yaml -o out/a.h5", "a.h5"),
    ("run a.yaml --set placement.export=out/a.csv", "a.csv"),
    ("gpu-export a.yaml -o out/a.work", "a.work"),
    ("collect out", "results.csv"),
    ("plot report out -o out/a.html", "a.html"),
])
def test_a_file_that_is_being_written_is_whole_or_as_it_was(wsesim, interrupt, arguments, output):
    Path("a.yaml").write_text("{machine: {mesh: [2, 2]}, kernel: {type: gnn, features: 2, graph: {file: a.txt}}}")
    Path("a.txt").write_text("0 1\n1 0\n")
    Path("s.yaml").write_text("base: a.yaml\nsweep: {run.seed: [1]}")
    wsesim("sweep", "s.yaml", "-o", "out")
    wsesim("collect", "out")
    name, *rest = arguments.split()
    command = [sys.executable, "-m", "wsesim_tools", *rest] if name == "plot" else [wsesim.path, name, *rest]
    subprocess.run(command, check=True)
    path = Path("out", output)
    whole_size = path.stat().st_size
    path.write_text("")
    interrupt(command, lambda pid: drafts("out"))
    assert path.stat().st_size in (0, whole_size)
    assert drafts("out") == []

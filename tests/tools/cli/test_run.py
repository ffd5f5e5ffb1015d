"""wsesim run, check and describe."""
import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
import xarray

TRAFFIC = "machine: {mesh: [5, 3]}\nkernel: {type: traffic, wavelets: 100}\n"


@pytest.fixture
def config():
    Path("traffic.yaml").write_text(TRAFFIC)
    return "traffic.yaml"


def test_the_built_in_example_is_verified(wsesim):
    figures = json.loads(wsesim("run", "--json").stdout)
    assert figures["verified"] is True and figures["max_error"] <= figures["tolerance"]
    assert figures["seconds"] == figures["cycles"] / figures["clock_hz"]
    assert figures["graph"]["vertices"] == 4096
    assert 0 < figures["host"]["simulate_seconds"] < figures["host"]["total_seconds"]
    assert 0 < figures["bound"]["cycles"] <= figures["cycles"]


def test_plain_h5py_and_xarray_open_the_file(wsesim, config):
    wsesim("run", config, "-o", "a.h5")
    with h5py.File("a.h5") as file:
        parts = sum(file[f"pe/{part}_cycles"][()] for part in ("busy", "input_wait", "output_wait", "idle"))
        assert parts.shape == (3, 5) and (parts == file.attrs["cycles"]).all()
        assert (file["pe/idle_cycles"][()] >= 0).all()
        assert file["link/wavelets"].attrs["units"] == "wavelets"
    assert xarray.open_dataset("a.h5", group="pe")["busy_cycles"].dims == ("y", "x")
    links = xarray.open_dataset("a.h5", group="link")["wavelets"]
    assert links.sel(direction="east", y=0).values.tolist() == [100, 100, 100, 100, 0]


def test_the_stored_config_reproduces_the_run(wsesim):
    wsesim("run", "--set", "kernel.features=8", "--set", "machine.preset=WSE2", "-o", "a.h5")
    with h5py.File("a.h5") as file:
        stored, cycles = file.attrs["config"], file.attrs["cycles"]
    assert "auto" not in stored
    assert json.loads(wsesim("run", "-", "--json", input=stored).stdout)["cycles"] == cycles


def test_paths_in_a_config_are_relative_to_it(wsesim):
    Path("study").mkdir()
    Path("study/slow.yaml").write_text("clock_hz: 1e6")
    Path("study/a.yaml").write_text("machine: {preset: slow.yaml}\nkernel: {type: traffic}\noutput: {file: a.h5}")
    assert "1 MHz" in wsesim("run", "study/a.yaml").stdout
    assert Path("study/a.h5").exists()


@pytest.mark.parametrize("change, code, words", [
    ("kernel.wavelet=3", 2, "Did you mean 'wavelets'?"),
    ("machine.mesh=[2000, 2]", 3, "larger than the wafer"),
    ("run.max_cycles=5", 4, "max_cycles"),
])
def test_a_failed_run_has_its_exit_code_and_keeps_the_earlier_file(wsesim, config, change, code, words):
    wsesim("run", config, "-o", "a.h5")
    earlier = Path("a.h5").read_bytes()
    done = wsesim("run", "--set", change, config, "-o", "a.h5", "--json", code=code)
    assert words in done.stderr and done.stdout == ""
    assert Path("a.h5").read_bytes() == earlier


def test_a_write_that_fails_halfway_keeps_the_earlier_file(wsesim, config):
    wsesim("run", config, "-o", "a.h5")
    earlier = Path("a.h5").read_bytes()
    done = wsesim("run", config, "-o", "a.h5", code=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)))
    assert "cannot write" in done.stderr
    assert Path("a.h5").read_bytes() == earlier and sorted(os.listdir()) == ["a.h5", config]


def test_an_output_with_nowhere_to_go_is_refused_before_simulating(wsesim, config):
    for output, code in (("absent/a.h5", 1), (".", 1), (config, 2)):
        assert wsesim("run", config, "-o", output, code=code).stdout == ""
    assert Path(config).read_text() == TRAFFIC


def test_a_terminal_shows_progress_and_ctrl_c_leaves_no_file(wsesim, config):
    screen, terminal = os.openpty()
    stencil = "kernel={type: stencil, grid: [5, 3], star: {}, steps: 1e9, extrapolate: false}"
    endless = [wsesim.path, "run", config, "--set", stencil, "-o", "a.h5"]
    with subprocess.Popen(endless, stderr=terminal,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as run:
        os.close(terminal)
        shown = os.read(screen, 200)
        run.send_signal(signal.SIGINT)
    assert b"] cycle " in shown
    assert run.returncode == -signal.SIGINT and os.listdir() == [config]


def test_check_accounts_for_all_sram_of_the_fullest_pe(wsesim):
    figures = json.loads(wsesim("check", "--json").stdout)
    assert sum(figures["fullest_pe"]["sram_bytes"].values()) == figures["sram_peak_bytes"]
    assert "cycles" not in figures


def test_describe_knows_every_name_that_it_lists(wsesim):
    listed = json.loads(wsesim("describe", "--json").stdout)
    assert {"kernels", "placements", "presets"} <= set(listed)
    for topic in (topic for section in listed.values() for topic in section):
        assert json.loads(wsesim("describe", topic["name"], "--json").stdout) == topic
    assert "Did you mean 'gnn'?" in wsesim("describe", "gcn", code=2).stderr


def test_bad_arguments_are_bad_input(wsesim):
    assert "Did you mean 'sweep'?" in wsesim("swep", code=2).stderr
    assert "--jsno" in wsesim("run", "--jsno", code=2).stderr
    assert "absent.yaml" in wsesim("run", "absent.yaml", code=2).stderr
    assert wsesim("--version").stdout.startswith("wsesim 0.")


def test_peak_memory_leaves_out_what_a_script_ran_before(wsesim, config):
    script = '"$1" -c "b\'x\' * 600_000_000"; exec "$2" run "$3" --json'
    done = subprocess.run(["bash", "-c", script, "-", sys.executable, wsesim.path, config],
                          capture_output=True, check=True)
    assert 0 < json.loads(done.stdout)["host"]["peak_rss_bytes"] < 500_000_000

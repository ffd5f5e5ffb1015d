"""Limits on memory end in a message, and slow work shows a sign of life."""
import os
import resource
import subprocess
from pathlib import Path

import pytest

GRAPH = "graph: {generate: {model: uniform, vertices: 4000000, entries: 4000000}}"
TOO_LARGE = {
    "traffic": "type: traffic, wavelets: 1",
    "stencil": "type: stencil, grid: [600, 600, 500], star: {}",
    "aggregation": f"type: gnn, {GRAPH}",
    "layers": f"type: gnn, {GRAPH}, layers: [{{out: 64}}]",
}


@pytest.mark.parametrize("megabytes", [100, 300])
@pytest.mark.parametrize("kernel", TOO_LARGE)
def test_running_out_of_memory_names_the_limit_and_the_keys_that_need_less(wsesim, kernel, megabytes):
    Path("a.yaml").write_text(f"machine: {{mesh: [600, 600]}}\nkernel: {{{TOO_LARGE[kernel]}}}")
    limit = megabytes * 10**6
    done = wsesim("run", "a.yaml", code=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
    error = done.stderr.splitlines()[-1]
    assert error.startswith("error: ") and f"{megabytes} MB (ulimit -v)" in error and "machine.mesh" in error


def test_threads_that_do_not_fit_are_named(wsesim):
    done = wsesim("run", "--set", "run.threads=64", code=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**8, 2 * 10**8)))
    assert "200 MB (ulimit -v)" in done.stderr and "run.threads" in done.stderr


def test_a_small_run_fits_in_100_mb_however_many_cores_there_are(wsesim):
    wsesim("run", "--set", "kernel={type: traffic, wavelets: 1}", "--set", "placement=null",
           "--set", "machine.mesh=[64, 2]", env=os.environ | {"OMP_NUM_THREADS": "64"},
           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (10**8, 10**8)))


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_log_names_the_step_that_is_taking_long(wsesim, command):
    os.mkfifo("slow")
    arguments = [wsesim.path, command, "--set", "kernel.graph={file: slow, format: edges}"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        with open("slow", "w") as graph:
            first = run.stderr.readline()
            graph.write("0 1\n1 0\n")
    assert first.startswith("reading the graph, after ") and run.returncode == 0

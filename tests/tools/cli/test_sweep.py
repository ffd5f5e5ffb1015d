"""wsesim sweep and collect."""
import csv
import os
import random
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import numpy
import pytest
import xarray


def write_sweep(points, more="", name="sweep.yaml"):
    Path(name).write_text("base: {kernel: {type: traffic}}\n"
                          "sweep:\n"
                          "  machine.mesh: [[2, 2], [9, 5]]\n"
                          f"  kernel.wavelets: {{from: 1, to: {points // 2}}}\n" + more)
    return name


def collected(wsesim, folder):
    wsesim("collect", folder)
    return Path(folder, "results.csv").read_text()


def rows_of(table):
    return list(csv.DictReader(table.splitlines(keepends=True)))


def test_a_sweep_killed_at_random_moments_ends_with_the_same_table(wsesim):
    sweep = write_sweep(200)
    wsesim("sweep", sweep, "-o", "calm")
    chance = random.Random(1)
    for finished in range(10, 170, 15):
        with subprocess.Popen([wsesim.path, "sweep", sweep, "-o", "rough"], start_new_session=True) as process:
            while len(list(Path("rough/points").glob("*.h5"))) < finished and process.poll() is None:
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.01))
            if process.poll() is None:
                chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
    wsesim("sweep", sweep, "-o", "rough")
    table = collected(wsesim, "rough")
    assert table == collected(wsesim, "calm")
    assert [row["status"] for row in rows_of(table)] == ["ok"] * 200


def test_shards_run_at_once_in_one_folder(wsesim):
    sweep = write_sweep(12)
    wsesim("sweep", sweep, "-o", "out", "--shard", "1/3")
    assert "4 ok, 8 missing" in wsesim("collect", "out").stdout
    shards = [subprocess.Popen([wsesim.path, "sweep", sweep, "-o", "out", "--shard", f"{i}/3"]) for i in (2, 3)]
    assert [shard.wait() for shard in shards] == [0, 0]
    assert "12 ok. 0 of them ran now" in wsesim("sweep", sweep, "-o", "out").stdout
    for shard in ("0/3", "4/3", "1", "1/3x"):
        assert "I/N" in wsesim("sweep", sweep, "-o", "out", "--shard", shard, code=2).stderr


def test_a_failed_write_stops_the_sweep_and_harms_no_finished_point(wsesim):
    wsesim("sweep", write_sweep(4), "-o", "out")
    before = {path: path.read_bytes() for path in Path("out/points").iterdir()}
    done = wsesim("sweep", write_sweep(8), "-o", "out", code=1,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert "cannot write" in done.stderr and "are kept" in done.stderr
    assert {path: path.read_bytes() for path in Path("out/points").iterdir()} == before
    assert "8 ok. 4 of them ran now" in wsesim("sweep", "sweep.yaml", "-o", "out").stdout


def test_not_fitting_is_a_result_but_an_error_is_a_failure(wsesim):
    wsesim("sweep", write_sweep(2, "  machine.wafer: [[4, 4]]"), "-o", "out")
    small, large = rows_of(collected(wsesim, "out"))
    assert (small["status"], large["status"], large["width"], large["cycles"]) == ("ok", "does_not_fit", "9", "")
    assert xarray.open_dataset("out/results.h5")["cycles"][0] == int(small["cycles"])
    assert xarray.open_dataset(f"out/{small['file']}").attrs["cycles"] == int(small["cycles"])
    wsesim("sweep", write_sweep(2, "  run.max_cycles: [1]"), "-o", "out", code=1)


@pytest.mark.parametrize("scheduler, directive, variable, first", [
    ("slurm", "#SBATCH --array=0-2", "SLURM_ARRAY_TASK_ID", 0),
    ("sge", "#$ -t 1-3", "SGE_TASK_ID", 1),
    ("pbs", "#PBS -J 0-2", "PBS_ARRAY_INDEX", 0),
    ("nqsv", "#PBS -t 0-2", "PBS_SUBREQNO", 0),
])
def test_the_tasks_of_a_job_script_give_the_local_table(wsesim, scheduler, directive, variable, first):
    name = "it's $(touch hacked) `touch hacked`"
    sweep = write_sweep(8, "scheduler: {tasks: 3, header: [-q short], setup: [touch set-up]}", name + ".yaml")
    wsesim("sweep", sweep, "-o", name, "--scheduler", scheduler)
    script = Path(name, f"job.{scheduler}.sh")
    assert {directive, directive.split()[0] + " -q short"} <= set(script.read_text().splitlines())
    for index in range(first, first + 3):
        subprocess.run(["bash", script], env={**os.environ, variable: str(index)}, check=True)
    wsesim("sweep", sweep, "-o", "local")
    assert collected(wsesim, name) == collected(wsesim, "local")
    assert Path("set-up").exists() and not list(Path().rglob("hacked"))


def test_a_refused_submission_is_reported(wsesim):
    Path("qsub").write_text("#!/bin/sh\necho no such queue >&2\nexit 1\n")
    Path("qsub").chmod(0o755)
    done = wsesim("sweep", write_sweep(2), "-o", "out", "--scheduler", "pbs", "--submit", code=1,
                  env={**os.environ, "PATH": os.getcwd()})
    assert "no such queue" in done.stderr and "did not take the job" in done.stderr


def test_an_array_is_no_larger_than_slurm_allows_by_default(wsesim):
    done = wsesim("sweep", write_sweep(1004, "scheduler: {tasks: 2000}"), "-o", "out", "--scheduler", "slurm")
    script = Path("out/job.slurm.sh")
    assert "--array=0-1000\n" in script.read_text() and '))/1001"' in script.read_text()
    assert "max_array_size" in done.stdout
    wsesim("sweep", write_sweep(8, "scheduler: {max_array_size: 3}"), "-o", "out", "--scheduler", "slurm")
    assert "--array=0-2\n" in script.read_text()


def test_shards_complete_and_collect_with_locks_refused_and_one_process_id(wsesim, on_cluster):
    sweep = write_sweep(60)
    shards = [subprocess.Popen([wsesim.path, "sweep", sweep, "-o", "out", "--jobs", "2", "--shard", f"{i}/2"],
                               env=on_cluster) for i in (1, 2)]
    assert [shard.wait() for shard in shards] == [0, 0]
    assert "60 ok. 0 of them ran now" in wsesim("sweep", sweep, "-o", "out", env=on_cluster).stdout
    assert "60 ok" in wsesim("collect", "out", env=on_cluster).stdout
    wsesim("sweep", sweep, "-o", "calm")
    assert Path("out/results.csv").read_text() == collected(wsesim, "calm")


def test_a_log_shows_life_before_the_inputs_have_been_read(wsesim):
    os.mkfifo("slow.mtx")
    Path("sweep.yaml").write_text("base: {kernel: {type: gnn, graph: {file: slow.mtx}}}\nsweep: {run.seed: [1, 2]}")
    with subprocess.Popen([wsesim.path, "sweep", "sweep.yaml", "-o", "out"], stdout=subprocess.PIPE) as process:
        assert select.select([process.stdout], [], [], 60)[0]
        first = process.stdout.readline()
        process.kill()
    assert first.startswith(b"Checking 2 points")


GRAPH_BASE = ("base: {machine: {mesh: [4, 4]}, kernel: {type: gnn, features: 4, %s"
              "graph: {generate: {model: uniform, vertices: 32, entries: 64}}}}\n")


def test_a_key_is_left_out_of_the_points_that_it_does_not_apply_to(wsesim):
    Path("sweep.yaml").write_text(GRAPH_BASE % "" + "sweep: {kernel.mapping: [grid, shards], kernel.replicas: [1, 2]}")
    wsesim("sweep", "sweep.yaml", "-o", "out")
    rows = [(row["kernel.mapping"], row["kernel.replicas"], row["status"]) for row in rows_of(collected(wsesim, "out"))]
    assert rows == [("grid", "1", "ok"), ("grid", "2", "ok"), ("shards", "", "ok")]
    Path("sweep.yaml").write_text(GRAPH_BASE % "replicas: 2, " + "sweep: {kernel.mapping: [shards, grid]}")
    assert "2 ok. 0 of them ran now" in wsesim("sweep", "sweep.yaml", "-o", "out").stdout


def test_a_key_of_a_layer_may_apply_to_only_some_points(wsesim):
    numpy.save("w.npy", numpy.ones((2, 4), "f4"))
    Path("sweep.yaml").write_text(GRAPH_BASE % "layers: [{type: sage, out: 2, self_weight: w.npy}], "
                                  + "sweep: {kernel.layers.0.type: [sage, gcn]}")
    assert "2 ok" in wsesim("sweep", "sweep.yaml", "-o", "out").stdout


@pytest.mark.parametrize("swept, words", [
    ("kernel.mapping: [shards, owner], kernel.replicas: [1, 2]", "replicas: would be ignored"),
    ("kernel.mapping: [grid, shards], kernel.replicsa: [1, 2]", "Did you mean 'replicas'"),
    ("placement: [{strategy: random, seed: 1}, {strategy: cyclic, seed: 2}]", "seed: would be ignored"),
    ("kernel: [{type: stencil, grid: [4, 4], update: {u: 'u +* 2'}}]", "kernel.update.u"),
])
def test_a_key_that_applies_nowhere_or_a_bad_expression_refuses_the_sweep(wsesim, swept, words):
    Path("sweep.yaml").write_text(GRAPH_BASE % "" + "sweep: {%s}" % swept)
    assert words in wsesim("sweep", "sweep.yaml", "-o", "out", code=2).stderr
    assert not Path("out").exists()


def test_each_distinct_warning_is_printed_once_with_its_count(wsesim):
    Path("g.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 0.5\n2 1 3\n")
    Path("sweep.yaml").write_text("base: {machine: {mesh: [2, 2]}, kernel: {type: gnn, graph: {file: g.mtx}}}\n"
                                  "sweep: {kernel.features: [2, 4, 6]}")
    for command in (["sweep", "sweep.yaml", "-o", "out"],) * 2 + (["collect", "out"],):
        printed = wsesim(*command).stderr
        assert printed.count("values are ignored") == 1 and "warning: at 3 points: " in printed


@pytest.mark.parametrize("name, command", [
    ("sweep.json", ["sweep", "sweep.json", "-o", "."]),
    ("job.slurm.sh", ["sweep", "sweep.yaml", "-o", ".", "--scheduler", "slurm"]),
    ("results.csv", ["collect", "."]),
    ("results.h5", ["collect", "."]),
])
def test_a_users_file_is_not_replaced(wsesim, name, command):
    theirs = {"sweep.json": '{"base": {"kernel": {"type": "traffic"}}, "sweep": {"kernel.wavelets": [1]}}',
              "job.slurm.sh": "#!/bin/bash\nsrun mine\n"}.get(name, "name,status,cycles\nmine,ok,1\n")
    Path(name).write_text(theirs)
    if name != "sweep.json":
        wsesim("sweep", write_sweep(2), "-o", ".")
    before = set(os.listdir())
    assert name in wsesim(*command, code=2).stderr
    assert Path(name).read_text() == theirs and set(os.listdir()) == before


def test_a_table_keeps_its_mode_and_a_read_only_one_is_refused(wsesim):
    wsesim("sweep", write_sweep(2), "-o", "out")
    wsesim("collect", "out")
    table = Path("out/results.csv")
    table.chmod(0o600)
    wsesim("sweep", write_sweep(4), "-o", "out")
    assert table.stat().st_mode & 0o777 == 0o600 and len(rows_of(table.read_text())) == 4
    table.chmod(0o444)
    for command in (["collect", "out"], ["sweep", write_sweep(6), "-o", "out"]):
        assert "read-only" in wsesim(*command, code=1).stderr
    assert len(list(Path("out/points").iterdir())) == len(rows_of(table.read_text())) == 4


def test_keys_of_the_host_link_are_left_out_where_the_data_is_resident(wsesim):
    Path("sweep.yaml").write_text(GRAPH_BASE % "extrapolate: false, "
                                  + "sweep: {run.data: [resident, host], kernel.host_windows: [1, 2]}")
    assert "3 points: 3 ok" in wsesim("sweep", "sweep.yaml", "-o", "out").stdout

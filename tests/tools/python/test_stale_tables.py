"""A sweep's table never shows results that a rerun or a changed input has outdated."""
import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from wsesim_tools import ResultError, load_run, load_sweep
from wsesim_tools.cli import main


def write_ring(vertices):
    edges = [f"{v} {(v + step) % vertices}\n" for v in range(vertices) for step in (1, -1)]
    Path("ring.txt").write_text("".join(edges))


@pytest.fixture
def study(wsesim):
    write_ring(8)
    Path("sweep.yaml").write_text("base: {machine: {mesh: [2, 2]}, kernel: {type: gnn, graph: {file: ring.txt}}}\n"
                                  "sweep: {kernel.features: [2, 4]}")
    wsesim("sweep", "sweep.yaml", "-o", "out")
    wsesim("collect", "out", "--pareto", "max:kernel.features,seconds")


def test_a_rerun_on_a_changed_graph_renews_the_table_and_its_front(wsesim, study):
    write_ring(12)
    wsesim("sweep", "sweep.yaml", "-o", "out", "--shard", "1/2")
    assert sorted(pd.read_csv("out/results.csv")["graph.vertices"].fillna(0)) == [0, 12]
    wsesim("sweep", "sweep.yaml", "-o", "out", "--shard", "2/2")
    for table in (pd.read_csv("out/results.csv"), load_sweep("out")):
        assert table["graph.vertices"].tolist() == [12, 12] and table["pareto"].all()


def test_writing_a_job_for_changed_points_empties_their_rows(wsesim, study):
    write_ring(12)
    wsesim("sweep", "sweep.yaml", "-o", "out", "--scheduler", "slurm")
    assert load_sweep("out")["status"].tolist() == ["missing"] * 2
    assert pd.read_csv("out/results.csv")["cycles"].isna().all()


def test_a_changed_input_is_refused_by_name_unless_the_old_results_are_asked_for(wsesim, study):
    write_ring(12)
    with pytest.raises(ResultError, match="ring.txt was modified"):
        load_sweep("out")
    assert main(["report", "out", "-o", "a.html"]) == 2
    assert "ring.txt changed" in wsesim("collect", "out", code=2).stderr
    wsesim("collect", "out", "--as-run")
    assert load_sweep("out")["graph.vertices"].tolist() == [8, 8]
    assert main(["report", "out", "-o", "a.html"]) == 0 and "earlier contents of" in Path("a.html").read_text()


def test_an_input_that_is_only_touched_or_is_gone_outdates_nothing(wsesim, study):
    os.utime("ring.txt", (1, 1))
    wsesim("collect", "out")
    assert len(load_sweep("out")) == 2
    os.remove("ring.txt")
    assert len(load_sweep("out")) == 2
    assert "2 ok" in wsesim("collect", "out").stdout


def test_a_table_is_refused_once_a_point_that_it_lacks_has_ended(wsesim, study):
    point = Path("out", load_sweep("out")["file"][0])
    shutil.move(point, "aside.h5")
    wsesim("collect", "out")
    assert load_sweep("out")["status"].tolist() == ["missing", "ok"]
    shutil.move("aside.h5", point)
    with pytest.raises(ResultError, match="wsesim collect"):
        load_sweep("out")


def test_a_resumed_sweep_notices_that_the_timings_of_its_card_changed(wsesim, study):
    Path("card.yaml").write_text((wsesim.root / "validation/gpu/cards/h200.yaml").read_text() + "timings: times.csv\n")
    with open("sweep.yaml", "a") as sweep:
        sweep.write("\nzip: {gpu.card: [h200]}")
    wsesim("sweep", "sweep.yaml", "-o", "out")
    work = load_sweep("out")["gpu.workload_hash"][0]
    Path("sweep.yaml").write_text(Path("sweep.yaml").read_text().replace("h200", "card.yaml"))
    for seconds in (1e-6, 2e-6):
        Path("times.csv").write_text(f"hash,seconds\n{work},{seconds}\n")
        wsesim("sweep", "sweep.yaml", "-o", "out")
        assert load_sweep("out").loc[0, ["gpu.source", "gpu.seconds"]].tolist() == ["measured", seconds]


def test_a_folder_of_the_first_version_loads_and_collects_as_it_was(wsesim, old_sweep):
    table, csv = load_sweep(old_sweep), (old_sweep / "results.csv").read_text()
    assert table["status"].tolist() == ["ok", "does_not_fit"]
    assert load_run(old_sweep / table["file"][0]).attrs["cycles"] == table["cycles"][0]
    wsesim("collect", old_sweep)
    assert (old_sweep / "results.csv").read_text() == csv and load_sweep(old_sweep).equals(table)


def test_a_stale_table_of_the_first_version_is_refused(old_sweep):
    listed = json.loads((old_sweep / "sweep.json").read_text())
    listed["points"][0]["id"] = "0123456789abcdef"
    (old_sweep / "sweep.json").write_text(json.dumps(listed))
    with pytest.raises(ResultError, match="wsesim collect"):
        load_sweep(old_sweep)


def test_a_folder_of_the_first_version_resumes_without_mixing_versions(wsesim, old_sweep):
    old_point = old_sweep / load_sweep(old_sweep)["file"][0]
    printed = wsesim("sweep", "old/sweep.yaml", "-o", old_sweep).stdout
    assert "Another build of wsesim" in printed and "2 of them ran now" in printed
    assert old_point.exists() and old_sweep / load_sweep(old_sweep)["file"][0] != old_point

"""What every run says about its useful work, its floor, its choices and its ledger."""
import json

import h5py
import pytest

GRAPH = "graph: {generate: {model: uniform, vertices: 200, entries: 1000}}, features: 8"
KERNELS = {
    "traffic": "{type: traffic, wavelets: 300}",
    "aggregation": f"{{type: gnn, {GRAPH}}}",
    "shards": f"{{type: gnn, {GRAPH}, mapping: shards}}",
    "owner": f"{{type: gnn, {GRAPH}, mapping: owner}}",
    "layers": f"{{type: gnn, {GRAPH}, layers: [{{out: 4}}], sampling: {{fanouts: [3], batch: 9}}}}",
    "stencil": "{type: stencil, grid: [8, 8, 10], star: {}, steps: 1000}",
}


def run(wsesim, name, *more):
    config = f"{{machine: {{mesh: [4, 4]}}, kernel: {KERNELS[name]}}}"
    return json.loads(wsesim("run", "-", "--json", *more, input=config).stdout)


@pytest.mark.parametrize("name, data", [(name, data) for name in KERNELS for data in ("resident", "host")
                                        if (name, data) != ("traffic", "host")])
def test_the_accounts_add_up_and_every_figure_has_a_meaning(wsesim, name, data):
    figures = run(wsesim, name, "--set", f"run.data={data}", "-o", "run.h5")
    assert sum(charge["cycles"] for charge in figures["ledger"]) == figures["cycles"]
    assert sum(figures["phases"].values()) == pytest.approx(figures["cycles"], abs=1)
    assert 0 < figures["floor"]["cycles"] <= figures["cycles"]
    assert 0 <= figures["useful"]["share_of_peak"] < 1
    with h5py.File("run.h5") as file:
        keys = set(file.attrs) - {"format_version", "wsesim_version", "config", "summary", "figure_units",
                                  "figure_meanings"}
        assert keys <= set(json.loads(file.attrs["figure_meanings"]))
        assert not [key for key in keys if key.startswith("own_")]
        assert json.loads(file.attrs["ledger"]) == figures["ledger"]
        assert ": auto" not in file.attrs["config"]


def test_moves_are_no_useful_work(wsesim):
    figures = run(wsesim, "traffic")
    assert figures["useful"] == {"flops": 0, "share_of_peak": 0} and figures["share"]["arithmetic"] > 0.5
    assert figures["floor"] == {"cycles": 300, "resource": "link"}


def test_useful_work_and_the_floor_do_not_depend_on_the_mapping(wsesim):
    grid, owner = run(wsesim, "aggregation"), run(wsesim, "owner")
    assert grid["useful"]["flops"] == owner["useful"]["flops"] == 1000 * 8
    assert grid["useful"]["share_of_peak"] == pytest.approx(8000 / (4 * 16 * grid["cycles"]))
    assert grid["floor"] == owner["floor"]


def test_only_keys_that_were_auto_are_chosen(wsesim):
    assert run(wsesim, "stencil", "--set", "kernel.chunks=2")["chosen"] == {
        "kernel.block": [2, 2], "kernel.blocks": "even", "kernel.halos": "resent", "kernel.directions": "in_turn",
        "kernel.exchange": "neighbor"}
    assert run(wsesim, "layers")["chosen"]["kernel.layers.0.order"].endswith("_first")
    assert run(wsesim, "traffic")["chosen"] == {}


def test_the_summary_leads_with_useful_work_and_calls_no_move_arithmetic(wsesim):
    summary = wsesim("run").stdout
    assert [line.split("  ")[0] for line in summary.splitlines()[:4]] == ["Run", "Cycles", "Useful work", "Floor"]
    assert "vector operations" in summary and "arithmetic" not in summary


def test_bank_conflicts_are_counted_by_pe(wsesim):
    conflicts = {}
    for factor in 1, 2:
        figures = run(wsesim, "stencil", "-o", "run.h5", "--set", "kernel.grid=[8, 8, 16]",
                      "--set", "kernel.steps=1",
                      "--set", f"machine.pe.bank_conflict_factor={factor}")
        with h5py.File("run.h5") as file:
            conflicts[factor] = file["pe/bank_conflict_cycles"][...].sum()
        assert conflicts[factor] == figures["activity"]["bank_conflict_cycles"]
    assert conflicts[2] > conflicts[1] == 0

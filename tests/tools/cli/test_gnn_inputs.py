"""A user's own graph, features and weights: PyG's conventions in NumPy, and the range of f16."""
import json

import h5py
import numpy as np
import pytest

# Source, target, weight. Vertex 1 has a loop of its own, and nothing leads to vertex 4.
EDGES = [(0, 1, 2.0), (1, 0, 4.0), (1, 1, 3.0), (2, 1, 0.5), (3, 2, 1.5), (4, 3, 2.0), (0, 3, 1.0), (2, 3, 5.0)]
X = np.random.default_rng(1).normal(size=(5, 4)).astype(np.float32)
W = np.random.default_rng(2).normal(size=(4, 4)).astype(np.float32)
GCN = {"type": "gcn", "out": 4, "weight": "w.npy", "relu": False}
SAGE = {**GCN, "type": "sage", "self_weight": "w.npy"}


def write_config(kernel, graph=None, edges=EDGES, x=X, w=W, data="resident"):
    with open("edges.txt", "w") as file:
        file.writelines(["source,target,weight\n", *(",".join(map(str, edge)) + "\n" for edge in edges)])
    np.save("x.npy", x)
    np.save("w.npy", w)
    config = {"machine": {"mesh": [4, 4]}, "output": {"values": True}, "run": {"data": data},
              "kernel": {"type": "gnn", "graph": {"file": "edges.txt", "weighted": True, **(graph or {})},
                         "features": x.shape[1], "feature_file": "x.npy", **kernel}}
    with open("run.yaml", "w") as file:
        json.dump(config, file)
    return "run.yaml"


def run(wsesim, *arguments, **keys):
    figures = json.loads(wsesim("run", write_config(*arguments, **keys), "--json", "-o", "run.h5").stdout)
    with h5py.File("run.h5") as file:
        return figures, file["values/output/y"][:]


def adjacency():
    matrix = np.zeros((5, 5))
    for source, target, weight in EDGES:
        matrix[target, source] = weight
    return matrix


def gcn_norm(loops=True):
    matrix = adjacency()
    if loops:
        matrix += np.diag(np.diag(matrix) == 0)
    degree = matrix.sum(axis=1)
    scale = np.divide(1, np.sqrt(degree), out=np.zeros(5), where=degree > 0)
    return scale[:, None] * matrix * scale


@pytest.mark.parametrize("graph, loops", [({}, True), ({"self_loops": "keep"}, False), ({"self_loops": "gcn"}, True)])
def test_a_gcn_layer_has_self_loops_sums_of_weights_as_degrees_and_no_unasked_bias(wsesim, graph, loops):
    figures, y = run(wsesim, {"layers": [GCN]}, graph)
    np.testing.assert_allclose(y, gcn_norm(loops) @ X @ W.T, atol=1e-5)
    assert figures["chosen"].get("kernel.graph.self_loops") == (None if graph else "add")
    assert figures["chosen"]["kernel.graph.symmetrize"] is False


@pytest.mark.parametrize("data", ["resident", "host"])
def test_the_gcn_aggregator_has_sums_of_weights_as_degrees(wsesim, data):
    _, y = run(wsesim, {"aggregate": "gcn"}, data=data)
    np.testing.assert_allclose(y, gcn_norm(loops=False) @ X, atol=1e-5)


def test_a_sage_layer_gains_no_loops_from_a_gcn_layer(wsesim):
    _, y = run(wsesim, {"layers": [GCN, SAGE], "aggregate": "sum"})
    h = gcn_norm() @ X @ W.T
    np.testing.assert_allclose(y, adjacency() @ h @ W.T + h @ W.T, atol=1e-4)


@pytest.mark.parametrize("form", ["blocks", "padded"])
@pytest.mark.parametrize("data", ["resident", "host"])
def test_a_sampled_gcn_layer_always_has_its_loop(wsesim, form, data):
    _, y = run(wsesim, {"layers": [GCN, GCN], "sampling": {"fanouts": [3, 3], "batch": 5, "form": form}}, data=data)
    np.testing.assert_allclose(y, gcn_norm() @ gcn_norm() @ X @ W.T @ W.T, atol=1e-4)
    own = np.eye(5, dtype=np.float32)
    _, y = run(wsesim, {"layers": [{**GCN, "out": 5}], "sampling": {"fanouts": [1], "batch": 5, "form": form}},
               x=own, w=own, data=data)
    np.testing.assert_allclose(np.diag(y), np.diag(gcn_norm()), atol=1e-6)


@pytest.mark.parametrize("kernel, inputs, words", [
    ({"dtype": "f16"}, {"x": X * 0 + 1e5}, ["kernel.feature_file", "100000", "too large for f16"]),
    ({"accumulate": "f16"}, {"x": X * 1e-7}, ["kernel.feature_file", "too small for f16"]),
    ({"dtype": "f16"}, {"edges": [*EDGES, (0, 4, 1e-9)]}, ["weight 1e-09", "f16"]),
    ({"dtype": "f16", "layers": [GCN]}, {"w": W * 1e-9}, ["w.npy", "too small for f16"]),
    ({}, {"x": X * np.nan}, ["x.npy", "not a finite number"]),
    ({}, {"x": X.astype(float) * 1e-60}, ["x.npy", "too small for f32"]),
    ({"aggregate": "gcn"}, {"graph": {"self_loops": "gcn"}}, ["no gcn layer"]),
    ({}, {"edges": [*EDGES, (0, 4, 1e-60)]}, ["edges.txt", "too small for an f32"]),
    ({"layers": [GCN]}, {"edges": [*EDGES, (0, 4, -2)]}, ["vertex 4", "negative"]),
    ({}, {"edges": EDGES[3:6], "graph": {"vertices": 5, "symmetrize": False}}, ["from 1", "first_id"]),
])
def test_inputs_that_would_give_a_wrong_result_are_refused_by_name(wsesim, kernel, inputs, words):
    message = wsesim("run", write_config(kernel, **inputs), code=2).stderr
    assert all(word in message for word in words), message


def test_an_f16_sum_that_stalls_is_not_verified_and_says_how_far_off_it_is(wsesim):
    ones = {"edges": [(0, 1, 1)] * 3000, "x": np.ones((2, 2), np.float32),
            "graph": {"weighted": False, "symmetrize": False}}
    figures, y = run(wsesim, {"aggregate": "sum", "accumulate": "f16", "dtype": "f16"}, **ones)
    assert y[1, 0] == 2048
    assert figures["verified"] is False
    assert figures["verification"]["relative_error"] == pytest.approx(952 / 3000)
    figures, y = run(wsesim, {"aggregate": "sum", "dtype": "f16"}, **ones)
    assert y[1, 0] == 3000 and figures["verified"] is True


def test_ignored_values_are_among_the_warnings_of_the_json(wsesim):
    figures, _ = run(wsesim, {}, {"weighted": False})
    assert "values are ignored" in str(figures["warnings"])

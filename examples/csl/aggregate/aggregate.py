"""Aggregates over a graph and a placement that wsesim exported, and checks the result against NumPy."""

import argparse
import json
import sys
from typing import Any

import h5py
import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder, SdkRuntime

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("graph", help="the HDF5 file of a gnn run with output.graph")
parser.add_argument("--name", required=True, help="the folder that cslc wrote")
args = parser.parse_args()
with open(f"{args.name}/out.json", encoding="utf-8") as file:
    params = {name: int(value) for name, value in json.load(file)["params"].items()}
width, height, features, vertices = (params[name] for name in ("width", "height", "features", "vertices"))

with h5py.File(args.graph) as exported:
    starts, sources, weights = (exported[f"graph/{name}"][:] for name in ("indptr", "indices", "data"))
    column, row = exported["placement/vertex_pe"][:].T
destinations = np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def places_on_pes(pes: Any) -> Any:
    """Numbers the items of each PE from 0."""
    order = np.argsort(pes, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(pes)) - np.searchsorted(pes[order], pes[order])
    return places


vertex_pe, entry_pe = row * width + column, row[destinations] * width + column[sources]
vertex_place, entry_place = places_on_pes(vertex_pe), places_on_pes(entry_pe)
for name, used in (("width", column), ("height", row), ("vertices", vertex_place), ("entries", entry_place)):
    if used.max() >= params[name]:
        sys.exit(f"this graph and placement need the param {name} to be at least {used.max() + 1}")


def by_entry(values: Any, dtype: Any) -> Any:
    table = np.zeros((width * height, params["entries"]), dtype)
    table[entry_pe, entry_place] = values
    return table


x = np.random.default_rng(1).random((len(vertex_pe), features), np.float32)
x_by_pe = np.zeros((width * height, vertices, features), np.float32)
x_by_pe[vertex_pe, vertex_place] = x
inputs = {
    "x": x_by_pe,
    "weight": by_entry(weights, np.float32),
    "source": by_entry((row * vertices + vertex_place)[sources], np.uint32),
    "destination": by_entry((column * vertices + vertex_place)[destinations], np.uint32),
    "entry_count": np.bincount(entry_pe, minlength=width * height).astype(np.uint32),
}
y_by_pe = np.zeros_like(x_by_pe)

runner = SdkRuntime(args.name)
runner.load()
runner.run()
for name, array in inputs.items():
    bits = MemcpyDataType.MEMCPY_32BIT if array.dtype == np.float32 else MemcpyDataType.MEMCPY_16BIT
    runner.memcpy_h2d(runner.get_id(name), array.ravel(), 0, 0, width, height, array[0].size,
                      streaming=False, data_type=bits, order=MemcpyOrder.ROW_MAJOR, nonblock=True)
runner.launch("aggregate", nonblock=False)
runner.memcpy_d2h(y_by_pe.ravel(), runner.get_id("y"), 0, 0, width, height, vertices * features,
                  streaming=False, data_type=MemcpyDataType.MEMCPY_32BIT, order=MemcpyOrder.ROW_MAJOR, nonblock=False)
runner.stop()

expected = np.zeros(x.shape)
np.add.at(expected, destinations, weights[:, np.newaxis] * x[sources])
np.testing.assert_allclose(y_by_pe[vertex_pe, vertex_place], expected, rtol=1e-4)
print(f"All {expected.size:,} outputs match NumPy")

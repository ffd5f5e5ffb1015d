"""Diagnostics that need nothing but an input and the words that it must draw."""
import shlex
from pathlib import Path

import numpy
import pytest

BANNER = "%%MatrixMarket matrix "
OGB = {"edge.csv": "0,1", "num-node-list.csv": "2", "num-edge-list.csv": "1"}


@pytest.mark.parametrize("text, arguments, words", [
    ("kernel: {type: traffic}\nrun: {}\nrun: {}", "run a.yaml", "a.yaml:3: the key 'run' is repeated"),
    ("clock_hz: 1e6\nclock_hz: 2e6", "run --set machine.preset=a.yaml", "a.yaml:2: the key 'clock_hz' is repeated"),
    ("base: {}\nsweep:\n  a: [1]\n  a: [2]", "sweep a.yaml -o out", "a.yaml:4: the key 'a' is repeated"),
    ("", "run --set 'run={seed: 1, seed: 2}'", "--set: the key 'seed' is repeated"),
    ("run:\n  <<: {seed: 1}\n  <<: {seed: 2}", "run a.yaml", "a.yaml:3: '<<' is repeated"),
    ("```yaml\nrun: {}\n```", "run a.yaml", "Remove the lines of ```"),
    ("[a]: 1", "run a.yaml", "a key must be a plain name"),
    ("", "run a.yaml", "expected a config"),
    ("# nothing", "run --set machine.preset=a.yaml", "'a.yaml' is empty"),
    ("", "run --set machine=wse2", "such as 'preset: wse3'"),
    ("", "run --set kernel..features=3", "expected KEY=VALUE"),
    ("", "run --set run.seed=+-0", "expected a whole number"),
    ("", "run --set run.seed=1e18", "a smaller number"),
    ("", "run --set run.numerics=maybe", "expected true or false"),
    ("", "run --set machine.clock_hz=875MHz", "expected a number, not '875MHz'"),
    ("", "run --set machine.mesh=8x8", "a list such as"),
    ("", "run --set machine.mesh=[8]", "expected 2 numbers, not 1"),
    ("", "run --set 'output.timeline={file: t.json, origin: [32, 0]}'", "outside the 32 x 32 mesh"),
    ("", "describe gnn --markdown", "neither a name nor --json"),
    ("", "collect .", "has no sweep.json"),
    ("", "sweep a.yaml -o out --submit", "--submit needs --scheduler"),
    ("", "sweep a.yaml -o out --scheduler sge --shard 1/2", "--shard has no place"),
    ("", "sweep - -o out --scheduler sge", "from standard input"),
    ("base: {kernel: {type: traffic}}\nsweep: {run.seed: [1]}", "sweep a.yaml -o out --scheduler lsf", "slurm, sge"),
    ("base: {}\nsweep: {output.file: [a]}", "sweep a.yaml -o out", "output.file cannot be swept"),
    ("sweep: {run.seed: [1]}", "sweep a.yaml -o out", "base: required"),
    ("base: {}", "sweep a.yaml -o out", "sweep: required"),
    ("cache_bytes: 1e6", "gpu-fit a.yaml", "device: is required"),
    ("base: {}\nsweep: [a]", "sweep a.yaml -o out", "expected dotted keys"),
    ("", "validate a.yaml --record b.csv", "--record is for the tables that ship"),
    ("replay,machine,algorithm,pe_x,words,measured_cycles\nreduce_row,wse2,chain,2,2,9", "calibrate a.yaml",
     "nothing to fit"),
])
def test_a_mistake_in_a_config_or_a_command_is_named(wsesim, text, arguments, words):
    Path("a.yaml").write_text(text)
    assert words in wsesim(*shlex.split(arguments), code=2).stderr


@pytest.mark.parametrize("files, words", [
    ({"a.mtx": BANNER + "array pattern general"}, "neither an array nor skew"),
    ({"a.mtx": BANNER + "coordinate real general"}, "ends before its line of sizes"),
    ({"a.graph": "% nothing"}, "has no METIS header"),
    ({"a.graph": "2 1 7"}, "is not a METIS header"),
    ({"a.graph": "1 0 10\n\n"}, "lacks the vertex weights"),
    ({"a.npy": "\x93NUMPY\x01\x00\x7f\x00{'descr'"}, "truncated within its header"),
    ({**OGB, "num-node-list.csv": "2,2"}, "one count a line"),
    ({**OGB, "num-node-list.csv": "2\n2"}, "vertices of 2 graphs, but the edges of 1"),
    ({**OGB, "num-edge-list.csv": "2"}, "fewer edges than"),
    ({**OGB, "edge.csv": "0,1\n1,0"}, "goes on after the edges"),
    ({**OGB, "num-node-list.csv": "900000000"}, "past the limit"),
])
def test_a_mistake_in_a_graph_file_is_named(wsesim, files, words):
    for name, text in files.items():
        Path(name).write_text(text, encoding="latin-1")
    assert words in wsesim("graph", next(iter(files)), code=2).stderr


@pytest.mark.parametrize("arrays, words", [
    ({"edge_index": [0]}, "but an edge_index has shape"),
    ({"format": [1]}, "is not one string"),
    ({"format": "coo", "shape": [2]}, "has 1 elements, not 2"),
    ({"format": "coo", "shape": [2, 10**9], "data": []}, "past the limit"),
])
def test_an_archive_that_is_no_sparse_matrix_is_refused(wsesim, arrays, words):
    numpy.savez("a.npz", **arrays)
    assert words in wsesim("graph", "a.npz", code=2).stderr


def test_a_graph_comes_through_a_pipe_once_its_format_is_given(wsesim):
    assert "format must be given" in wsesim("graph", "/dev/stdin", input="0 1", code=2).stderr
    done = wsesim("check", "--set", "kernel.graph={file: /dev/stdin, format: edges}", input="0 1\n1 0\n")
    assert "2 vertices, 2 entries" in done.stdout


@pytest.mark.parametrize("keys, code, words", [
    ("type: gnn, graph: {generate: {entries: 1}}", 2, "vertices: is required"),
    ("type: gnn, graph: {generate: {vertices: 2, entries: 5}}", 2, "cannot be distinct"),
    ("type: gnn, graph: {generate: {vertices: 2, entries: 1, a: 1}}", 2, "generate: a, b and c"),
    ("update: {u: 1e200*1e200}", 2, "the result is too large"),
    ("update: {u: 1e999}", 2, "out of range"),
    ("update: {u: 'u[1 0]'}", 2, "expected , or ]"),
    ("update: {star: {radius: 1}}", 2, "directly under kernel"),
    ("update: {2u: 1}", 2, "'2u' is not a name"),
    ("star: {}, initial: random", 2, "not a number, noise or a .npy file"),
    ("star: {}, margin: -1", 2, "outside the range"),
    ("star: {}, margin: [1, 1, 1]", 2, "one for each of the 2 axes"),
    ("star: {}, axes: [x, x]", 2, "expected x, y and z"),
    ("star: {}, block: [0, 1]", 2, "two sizes from 1"),
    ("star: {}, chunks: 2", 2, "more than the 1 updated cells"),
    ("star: {}, block: [1, 1]", 3, "machine.mesh: [4, 4] would fit"),
    ("star: {}, block: [4, 4]", 0, "uses 1 x 1 of the 2 x 2 PEs"),
    ("star: {radius: 2}", 2, "no cell of 'u'"),
])
def test_a_mistake_in_a_kernel_is_named(wsesim, keys, code, words):
    kernel = keys if keys.startswith("type") else "type: stencil, grid: [4, 4], " + keys
    config = f"{{machine: {{mesh: [2, 2]}}, kernel: {{{kernel}}}, output: {{values: true}}}}"
    assert words in wsesim("run", "-", input=config, code=code).stderr


def test_a_sweeps_folder_that_cannot_be_used_is_named(wsesim):
    Path("s.yaml").write_text("base: {kernel: {type: traffic}}\nsweep: {run.seed: [1]}")
    assert "cannot make the folder" in wsesim("sweep", "s.yaml", "-o", "s.yaml", code=1).stderr
    assert "line break" in wsesim("sweep", "s.yaml", "-o", "a\nb", "--scheduler", "sge", code=2).stderr
    Path("sweep.json").write_text("{")
    assert "sweep.json is damaged" in wsesim("collect", ".", code=2).stderr

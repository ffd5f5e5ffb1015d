"""The helpers of SDK 0.9 and before. A port map says which PE and index each element of a tensor has:

    { A[j=0:5][i=0:3] -> [PE[i//2, j//3] -> index[i%2, j%3]] }

Its data is in the order MemcpyOrder.COL_MAJOR.
"""

from __future__ import annotations

import ast
import operator
import re
from typing import Any

import numpy as np

from .._transfers import Array
from ..debug.debug_util import debug_util
from ..sdk_utils import input_array_to_u32, memcpy_view

__all__ = ["convert_input_tensor", "debug_util", "format_output_tensor", "input_array_to_u32", "output_array_from_u32",
           "prepare_output_tensor"]

_PORT_MAP = re.compile(r"{\w+((?:\[\w+=\d+(?::\d+)?\])+)->\[PE\[(.+)\]->index\[(.+)\]\]}")
_OPERATORS: dict[type, Any] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul,
                               ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod}


def _evaluate(node: ast.expr, indices: dict[str, Array]) -> Any:
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_evaluate(node.left, indices), _evaluate(node.right, indices))
    if isinstance(node, ast.Tuple):
        return [_evaluate(item, indices) for item in node.elts]
    if isinstance(node, ast.Name) and node.id in indices:
        return indices[node.id]
    if isinstance(node, ast.Constant):
        return node.value
    raise ValueError(f"'{ast.unparse(node)}' in a port map is not supported")


def _places(port_map: str) -> tuple[tuple[int, int, int, int, int], Array]:
    """The rectangle with its elements a PE, and where each element of the tensor lies in the data."""
    match = _PORT_MAP.fullmatch(re.sub(r"\s", "", port_map))
    if not match:
        raise ValueError(f"this form of port map is not supported: {port_map}")
    ranges = {name: np.arange(int(first), int(last or first) + 1)
              for name, first, last in re.findall(r"(\w+)=(\d+):?(\d*)", match[1])}
    indices = dict(zip(ranges, np.meshgrid(*ranges.values(), indexing="ij")))
    values = _evaluate(ast.parse(f"{match[2]},{match[3]}", mode="eval").body, indices)
    x, y, *local = np.broadcast_arrays(*values, *indices.values())[:len(values)]
    element = np.ravel_multi_index(local, [index.max() + 1 for index in local])
    px, py = int(x.min()), int(y.min())
    w, h = int(x.max()) + 1 - px, int(y.max()) + 1 - py
    return (px, py, w, h, int(element.max()) + 1), y - py + h * (x - px + w * element)


def prepare_output_tensor(port_map: str, dtype: Any) -> tuple[int, int, int, int, int, Array]:
    (px, py, w, h, count), _ = _places(port_map)
    return px, py, w, h, count, np.zeros(w * h * count, dtype if np.dtype(dtype).itemsize == 4 else np.uint32)


def convert_input_tensor(port_map: str, tensor: Array) -> tuple[int, int, int, int, int, Array]:
    prepared = prepare_output_tensor(port_map, tensor.dtype)
    memcpy_view(prepared[-1], tensor.dtype)[_places(port_map)[1].ravel()] = tensor.ravel()
    return prepared


def format_output_tensor(port_map: str, dtype: Any, data: Array) -> Array:
    return memcpy_view(data, dtype)[_places(port_map)[1]]


def output_array_from_u32(words: Array, dtype: Any) -> Array:
    return memcpy_view(words, dtype).copy()

"""From a script's arrays and arguments to the bytes that PEs hold, and back."""

from __future__ import annotations

import enum
import numbers
import operator
from typing import Any, Callable

import numpy as np

from ._folder import Folder

Array = Any  # A NumPy array.


class MemcpyDataType(enum.Enum):
    MEMCPY_32BIT = 0
    MEMCPY_16BIT = 1


class MemcpyOrder(enum.Enum):
    ROW_MAJOR = 0
    COL_MAJOR = 1


class Transfer:
    """The PEs of a copy or stream, and how the host's array is laid out over them."""

    def __init__(self, folder: Folder, region: tuple[int, int, int, int], values: int, options: dict[str, Any],
                 steps: tuple[int, int] = (1, 1), broadcast: str = "") -> None:
        x, y, width, height = map(operator.index, region)
        if min(x, y) < 0 or min(width, height) < 1 or x + width > folder.width or y + height > folder.height:
            raise RuntimeError(f"the {width} x {height} PEs at ({x}, {y}) must be inside the program's rectangle of "
                               f"{folder.width} x {folder.height}")
        step_x, step_y = map(operator.index, steps)
        if min(step_x, step_y) < 1:
            raise RuntimeError("row_stride and col_stride must be positive")
        self.streams = bool(options.get("streaming", False))
        self._order = MemcpyOrder(options.get("order", MemcpyOrder.ROW_MAJOR))
        data_type = MemcpyDataType(options.get("data_type", MemcpyDataType.MEMCPY_32BIT))
        is_short = data_type == MemcpyDataType.MEMCPY_16BIT and not self.streams
        self._on_pe = np.dtype(np.uint16 if is_short else np.uint32)

        pes = (1 + (width - 1) // step_x, 1 + (height - 1) // step_y)
        parts = (1 if broadcast == "along rows" else pes[0], 1 if broadcast == "along columns" else pes[1])
        self._shape = (parts[1], parts[0], operator.index(values))
        self.fields = (x, y, *pes, step_x, step_y, *parts, self._shape[2], self._on_pe.itemsize)

    def _require_fit(self, array: Array) -> None:
        if array.dtype.itemsize != 4:
            raise RuntimeError(f"the host's array must have 32-bit items, not {array.dtype}. A 16-bit value goes in "
                               "the low half of one: see sdk_utils.memcpy_view")
        rows, columns, values = self._shape
        if array.size != rows * columns * values:
            raise RuntimeError(f"the host's array has {array.size} items, but {columns} x {rows} PEs of {values} "
                               f"each need {rows * columns * values}")

    def bytes_of(self, source: Array) -> memoryview:
        source = np.asarray(source)
        self._require_fit(source)
        words = source.ravel().view(np.uint32)
        by_pe = words.reshape(self._shape, order="F") if self._order == MemcpyOrder.COL_MAJOR else words
        return memoryview(np.ascontiguousarray(by_pe, self._on_pe).reshape(-1).view(np.uint8))

    def filler_of(self, destination: Array) -> Callable[[bytes], None]:
        if not isinstance(destination, np.ndarray) or not destination.flags.writeable:
            raise RuntimeError("a copy out needs a NumPy array that can be written")
        self._require_fit(destination)

        def fill(data: bytes) -> None:
            by_pe = np.frombuffer(data, self._on_pe).reshape(self._shape)
            words = by_pe.ravel(order="F") if self._order == MemcpyOrder.COL_MAJOR else by_pe
            destination.view(np.uint32)[...] = words.reshape(destination.shape)
        return fill


def argument_bits(function: str, parameter: dict[str, Any], value: Any) -> int:
    """The bits of an argument of launch(), by the parameter's entry in out_rpc.json."""
    name, bits = parameter["type"], 8 * parameter["bytes"]
    if isinstance(value, (np.ndarray, np.bool_)) and value.size == 1:
        value = value.item()
    is_number = isinstance(value, numbers.Real)
    if is_number and parameter["class"] == "float":
        if name == "f16":
            return int(np.float16(value).view(np.uint16))
        single = int(np.float32(value).view(np.uint32))
        if name not in ("f32", "bf16"):
            raise RuntimeError(f"an argument of type {name} is not supported")
        return single if name == "f32" else (single + 0x7fff + (single >> 16 & 1)) >> 16
    least = -(1 << bits - 1) if parameter["class"] == "signed" else 0
    most = 1 if parameter["class"] == "bool" else least + (1 << bits) - 1
    if not is_number or not least <= value <= most or value != int(value):
        raise RuntimeError(f"{parameter['name']} of '{function}' has the type {name}, which cannot hold {value!r}")
    return int(value) % (1 << bits)

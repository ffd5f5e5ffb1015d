"""A folder that cslc wrote. kernels/csl/runtime/build.hpp lists its files."""

from __future__ import annotations

import io
import json
import os
from typing import Any, Union

import numpy as np

from . import _messages

Path = Union[str, "os.PathLike[str]"]
MEMORY_MARK = b"wsesim CSL memory 1\n"


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = os.path.abspath(path)
        if not os.path.exists(self.file("program")):
            raise RuntimeError(f"{os.fspath(path)} holds no program. It must be a folder that wsesim's cslc wrote")
        with open(self.file("out_rpc.json"), encoding="utf-8") as file:
            described = json.load(file)
        self.exports: list[dict[str, Any]] = described["rpc_symbols"]
        self.width, self.height = described["rectangle"]
        self.offsets: list[int] = described["offsets"]

    def file(self, name: str) -> str:
        return os.path.join(self.path, "bin", name)

    def pe_number(self, x: int, y: int) -> int:
        """Of a PE that is given by its place in the fabric."""
        column, row = x - self.offsets[0], y - self.offsets[1]
        if not (0 <= column < self.width and 0 <= row < self.height):
            raise RuntimeError(f"({x}, {y}) is not among the program's {self.width} x {self.height} PEs. Here the "
                               f"coordinates include the fabric offsets, so the first is {tuple(self.offsets)}")
        return int(row * self.width + column)


class Memory:
    """The PEs' variables and traces, as the last run of a folder left them."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        try:
            with open(folder.file("memory"), "rb") as file:
                if file.read(len(MEMORY_MARK)) != MEMORY_MARK:
                    raise EOFError
                traces, table_numbers, self._bytes, *tables = _messages.read(file)
        except (FileNotFoundError, EOFError):
            raise RuntimeError(f"{folder.path} holds no final memory. It is kept when a run reaches stop(), and above "
                               "256 MB only if the script calls dump_core() first") from None
        self._tables = [{name: (int(address), int(size)) for name, address, size in map(str.split, lines)}
                        for lines in (table.decode().splitlines() for table in tables)]
        self._table_numbers = np.frombuffer(table_numbers, np.uint32)
        ends = [max((address + size for address, size in table.values()), default=0) for table in self._tables]
        sizes = np.array(ends)[self._table_numbers]
        self._starts = np.cumsum(sizes) - sizes

        self._traces: dict[tuple[int, str], list[Any]] = {}
        fields = iter(field.decode(errors="replace") for field in _messages.read(io.BytesIO(traces)))
        for pe, key, kind, text in zip(fields, fields, fields, fields):
            value = text == "1" if kind == "bool" else {"str": str, "int": int, "float": np.float32}[kind](text)
            self._traces.setdefault((int(pe), key), []).append(value)

    def symbol(self, x: int, y: int, name: str) -> bytes:
        pe = self._folder.pe_number(x, y)
        table = self._tables[self._table_numbers[pe]]
        if name not in table:
            raise RuntimeError(f"the PE at ({x}, {y}) has no variable '{name}'. One that its code does not use is "
                               "kept only by `export var`")
        address, size = table[name]
        start = self._starts[pe] + address
        return self._bytes[start:start + size]

    def trace(self, x: int, y: int, key: str) -> list[Any]:
        return list(self._traces.get((self._folder.pe_number(x, y), key), []))

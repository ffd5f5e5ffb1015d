"""Reads what the last run of a compiled folder left. Its coordinates include the fabric offsets."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._folder import Folder, Memory, Path
from .._platform import require_no_system
from .._transfers import Array


class debug_util:
    def __init__(self, bindir: Path, cmaddr: str | None = None) -> None:
        require_no_system(cmaddr)
        self._folder = Folder(bindir)
        self._read: Memory | None = None

    def _memory(self) -> Memory:
        self._read = self._read or Memory(self._folder)
        return self._read

    def get_symbol(self, col: int, row: int, symbol: str, dtype: Any) -> Array:
        return np.frombuffer(self._memory().symbol(col, row, symbol), dtype).copy()

    def get_symbol_rect(self, rectangle: tuple[tuple[int, int], tuple[int, int]], symbol: str, dtype: Any) -> Array:
        """By column, row and element."""
        (col, row), (width, height) = rectangle
        return np.array([[self.get_symbol(col + x, row + y, symbol, dtype) for y in range(height)]
                         for x in range(width)])

    def read_trace(self, px: int, py: int, name: str) -> list[Any]:
        return self._memory().trace(px, py, name)

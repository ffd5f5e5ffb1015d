"""SdkRuntime. Each command runs as far as it can before its call returns, whether or not it blocks."""

from __future__ import annotations

import itertools
import json
import operator
import os
import sys
import time
import weakref
from dataclasses import dataclass
from typing import Any, Sequence

import numpy as np

from ._folder import Folder, Memory, Path
from ._messages import Field
from ._platform import SdkExecutionPlatform, require_no_system
from ._simulator import Simulator
from ._transfers import Array, Transfer, argument_bits

# A script that only asks is_task_done() for so long is taken to wait for that task.
POLLING_SECONDS = 5
COMMAND_OPTIONS = {"streaming", "data_type", "order", "nonblock"}


@dataclass(frozen=True)
class Task:
    number: int


class SdkRuntime:
    def __init__(self, bindir: Path, platform: SdkExecutionPlatform | None = None, **options: Any) -> None:
        """Of the options, only cmaddr is looked at. The others tune the vendor's simulator."""
        require_no_system(options.get("cmaddr"))
        self._folder = Folder(bindir)
        self._keeps_memory = platform is not None and platform.config.dump_core
        self._state = "made"
        self._numbers = itertools.count()
        self._polling_since: float | None = None
        self._memory: Memory | None = None
        self._ports: list[dict[str, Any]] = []
        self._first_values: list[dict[str, Any]] = []
        if os.path.exists(self._folder.file("regions.json")):
            with open(self._folder.file("regions.json"), encoding="utf-8") as file:
                regions = json.load(file)
            self._ports, self._first_values = regions["ports"], regions["symbols"]

    def _require(self, call: str, *states: str) -> None:
        if self._state not in states:
            last = {"made": "before load()", "loaded": "between load() and run()",
                    "running": "between run() and stop()", "stopped": "after stop()"}[self._state]
            raise RuntimeError(f"cannot call {call} {last}. The order is load(), run(), the commands, and stop()")

    def load(self) -> None:
        self._require("load()", "made")
        self._began = time.monotonic()
        self._simulator = Simulator(self._folder)
        # The points of a sweep share the script's folder, so there the log goes to standard error.
        self._output = self._folder.path if self._simulator.is_parent else os.getcwd()
        log = os.path.join(self._output, "sim.log")
        with open(log, "w", encoding="utf-8"):
            self._simulator.ask("load", "" if self._simulator.is_parent else log)
        for values in self._first_values:
            self._simulator.ask("write_symbol", *values["transfer"], values["name"], bytes.fromhex(values["data"]))
        self._state = "loaded"

    def run(self) -> None:
        self._require("run()", "loaded")
        self._simulator.ask("run")
        self._state = "running"
        self._unstopped = weakref.finalize(self, _warn_of_no_stop)

    def stop(self) -> None:
        self._require("stop()", "running")
        sys.stdout.flush()
        cycles = int(self._ask("stop", self._folder.file("memory"), int(self._keeps_memory)))
        self._unstopped.detach()
        self._simulator.close()
        self._state = "stopped"
        _warn_of_narrow_shifts(cycles)
        seconds, pes = time.monotonic() - self._began, self._folder.width * self._folder.height
        with open(os.path.join(self._output, "sim_stats.json"), "w", encoding="utf-8") as file:
            json.dump({"cycle_count": cycles, "cycles_per_second": cycles / seconds, "fabric_x": self._folder.width,
                       "fabric_y": self._folder.height, "hwtile_count": pes, "idle_ce_cycles": 0, "sim_time": seconds,
                       "simulated_tile_count": pes, "simulator": "wsesim",
                       "tile_cycles_per_second": cycles * pes / seconds, "total_time": seconds}, file, indent=4)

    def _ask(self, *request: Field) -> bytes:
        try:
            return self._simulator.ask(*request)
        except RuntimeError:
            self._unstopped.detach()  # The error says more than that warning would.
            raise

    def _command(self, word: str, options: dict[str, Any], *fields: Field, receiver: Any = None) -> Task:
        self._require("a copy or a launch", "running")
        for name in options.keys() - COMMAND_OPTIONS:
            raise TypeError(f"the keyword '{name}' is not supported. These are: {', '.join(sorted(COMMAND_OPTIONS))}")
        self._polling_since = None
        task = Task(next(self._numbers))
        if word == "stream_out":
            self._simulator.receivers[task.number] = receiver
        value = self._ask(word, task.number, int(not options.get("nonblock", False)), *fields)
        if word == "copy_out":
            receiver(value)
        return task

    def get_id(self, symbol: str) -> Any:
        """An integer, or None if the name is not exported."""
        return next((int(each["id"]) for each in self._folder.exports if each["name"] == symbol), None)

    def _export(self, name_or_id: str | int | None, kind: str) -> dict[str, Any]:
        exports = [each for each in self._folder.exports if each["kind"] == kind]
        for each in exports:
            if name_or_id in (each["name"], each["id"]):
                return each
        what = "function" if kind == "Func" else "variable"
        given = "get_id() gave None, so its name" if name_or_id is None else repr(name_or_id)
        raise RuntimeError(f"{given} is not an exported {what}. These are: "
                           f"{', '.join(each['name'] for each in exports) or 'none'}")

    def _in(self, target: int, source: Array, transfer: Transfer, options: dict[str, Any]) -> Task:
        if transfer.streams:
            return self._command("stream_in", options, *transfer.fields, _color(target), transfer.bytes_of(source))
        name = self._export(target, "Var")["name"]
        return self._command("copy_in", options, *transfer.fields, name, transfer.bytes_of(source))

    def memcpy_h2d(self, dest: int, src: Array, px: int, py: int, w: int, h: int, elem_per_pe: int,
                   **options: Any) -> Task:
        return self._in(dest, src, Transfer(self._folder, (px, py, w, h), elem_per_pe, options), options)

    def memcpy_h2d_rowbcast(self, dest: int, src: Array, px: int, py: int, w: int, h: int, elem_per_pe: int,
                            **options: Any) -> Task:
        transfer = Transfer(self._folder, (px, py, w, h), elem_per_pe, options, broadcast="along rows")
        return self._in(dest, src, transfer, options)

    def memcpy_h2d_colbcast(self, dest: int, src: Array, px: int, py: int, w: int, h: int, elem_per_pe: int,
                            **options: Any) -> Task:
        transfer = Transfer(self._folder, (px, py, w, h), elem_per_pe, options, broadcast="along columns")
        return self._in(dest, src, transfer, options)

    def memcpy_h2d_stride(self, dest: int, src: Array, px: int, py: int, w: int, h: int, elem_per_pe: int,
                          row_stride: int, col_stride: int, **options: Any) -> Task:
        transfer = Transfer(self._folder, (px, py, w, h), elem_per_pe, options, steps=(row_stride, col_stride))
        return self._in(dest, src, transfer, options)

    def memcpy_d2h(self, dest: Array, src: int, px: int, py: int, w: int, h: int, elem_per_pe: int,
                   **options: Any) -> Task:
        transfer = Transfer(self._folder, (px, py, w, h), elem_per_pe, options)
        word = "stream_out" if transfer.streams else "copy_out"
        source = _color(src) if transfer.streams else self._export(src, "Var")["name"]
        return self._command(word, options, *transfer.fields, source, receiver=transfer.filler_of(dest))

    def _parameters(self, symbol: str, arguments: int) -> tuple[str, list[dict[str, Any]]]:
        function = self._export(symbol, "Func")
        if arguments != len(function["inputs"]):
            raise RuntimeError(f"'{function['name']}' takes {len(function['inputs'])} arguments, not {arguments}")
        return function["name"], function["inputs"]

    def launch(self, symbol: str, *arguments: Any, **options: Any) -> Task:
        name, parameters = self._parameters(symbol, len(arguments))
        bits = [argument_bits(name, parameter, value) for parameter, value in zip(parameters, arguments)]
        return self._command("launch", options, name, *bits)

    def call(self, symbol: str, words: Sequence[int], **options: Any) -> Task:
        """Like launch(), with the bits of each argument in a 32-bit word."""
        name, parameters = self._parameters(symbol, len(words))
        bits = [int(word) % (1 << 8 * min(parameter["bytes"], 4)) for parameter, word in zip(parameters, words)]
        return self._command("launch", options, name, *bits)

    def task_wait(self, task_handle: Task) -> None:
        self._require("task_wait()", "running", "stopped")
        if self._state == "running":
            self._ask("wait", task_handle.number)

    def is_task_done(self, task_handle: Task) -> bool:
        self._require("is_task_done()", "running", "stopped")
        if self._state == "stopped" or self._ask("has_ended", task_handle.number):
            return True
        self._polling_since = self._polling_since or time.monotonic()
        if time.monotonic() - self._polling_since > POLLING_SECONDS:
            self.task_wait(task_handle)
        return False

    def coord_logical_to_physical(self, logical_coords: tuple[int, int]) -> tuple[int, int]:
        return logical_coords[0] + self._folder.offsets[0], logical_coords[1] + self._folder.offsets[1]

    def read_symbol(self, x: int, y: int, symbol_name: str, dtype: Any = "uint8") -> Array:
        self._require("read_symbol()", "loaded", "running", "stopped")
        place = self.coord_logical_to_physical((x, y))
        self._folder.pe_number(*place)
        if self._state == "stopped":
            self._memory = self._memory or Memory(self._folder)
            data = self._memory.symbol(*place, symbol_name)
        else:
            data = self._simulator.ask("read_symbol", int(x), int(y), symbol_name)
        return np.frombuffer(data, dtype).copy()

    def dump_core(self, corefile: str) -> None:
        """Keeps the memory for debug_util, in the program's folder. There is no file for the vendor's debugger."""
        self._require("dump_core()", "loaded", "running", "stopped")
        self._keeps_memory = True
        if self._state != "stopped":
            self._simulator.ask("dump", self._folder.file("memory"))

    dump_elf_core = dump_core

    def get_port_id(self, port_name: str) -> int | None:
        return next((number for number, port in enumerate(self._ports) if port["name"] == port_name), None)

    def report_port_infos(self) -> None:
        for port in self._ports:
            print("{name}: color {color} at ({x}, {y})".format(**port))

    def _port(self, name_or_id: str | int) -> dict[str, Any]:
        for number, port in enumerate(self._ports):
            if name_or_id in (port["name"], number):
                return port
        raise RuntimeError(f"{name_or_id!r} is not a stream of this program's SdkLayout")

    def send(self, port: str | int, src: Array, n_wavelets: int | None = None, **options: Any) -> Task:
        found = self._port(port)
        words = np.ascontiguousarray(src).reshape(-1).view(np.uint32)
        count = len(words) if n_wavelets is None else n_wavelets
        return self.memcpy_h2d(found["color"], words[:count], found["x"], found["y"], 1, 1, count, streaming=True,
                               **options)

    def receive(self, port: str | int, dest: Array, n_wavelets: int, **options: Any) -> Task:
        found = self._port(port)
        if not dest.flags.c_contiguous:
            raise RuntimeError("receive() needs a contiguous array")
        words = dest.reshape(-1).view(np.uint32)[:n_wavelets]
        return self.memcpy_d2h(words, found["color"], found["x"], found["y"], 1, 1, n_wavelets, streaming=True,
                               **options)

    def receive_tofile(self, port: str | int, outfile: str, **options: Any) -> Task:
        """Writes as many wavelets as the port's data_size."""
        found = self._port(port)
        transfer = Transfer(self._folder, (found["x"], found["y"], 1, 1), found["size"], {"streaming": True})
        path = os.path.abspath(outfile)
        return self._command("stream_out", options, *transfer.fields, found["color"],
                             receiver=lambda data: np.frombuffer(data, np.uint8).tofile(path))


def _color(number: int) -> int:
    if not 0 <= operator.index(number) < 256:
        raise RuntimeError(f"with streaming=True the id is a colour, and {number} is none")
    return int(number)


def _warn_of_narrow_shifts(cycles: int) -> None:
    """Scripts join a timestamp's three words by shifting them, which works only where NumPy widens the result."""
    if cycles >= 1 << 16 and np.uint16(1) << 16 == 0:
        print(f"warning: with NumPy {np.__version__}, `word << 16` is 0 for a 16-bit word. A script that joins "
              "timestamps so, as the vendor's examples do, gives wrong cycles for a run of this length. Write "
              "`int(word) << 16`, or name a Python with NumPy 1 in WSESIM_PYTHON", file=sys.stderr)


def _warn_of_no_stop() -> None:
    print("warning: a program ran, but SdkRuntime.stop() was not called, so it has no report", file=sys.stderr)

"""SdkLayout: a layout that is made in Python. It becomes a CSL layout file, which is compiled like any other."""

from __future__ import annotations

import enum
import json
import os
from typing import Any, Sequence

from .._cslc import compile_folder
from ..geometry.geometry import IntVector
from ._platform import SdkCompileArtifacts, SdkExecutionPlatform, SdkTarget
from ._regions import Cell, CodeRegion, Color, Edge, PortHandle, Route, RoutingPosition
from ._wiring import Wiring, opposite, step


class FP16TYPE(enum.Enum):
    F16 = 0
    BF16 = 1
    CB16 = 2


class SdkLayout:
    def __init__(self, platform: SdkExecutionPlatform | SdkTarget, **options: Any) -> None:
        if not isinstance(platform, (SdkExecutionPlatform, SdkTarget)):
            raise RuntimeError("an SdkLayout from a fabric file is not supported: give it a platform or a target")
        self._target = platform if isinstance(platform, SdkTarget) else platform.target
        self._regions: list[CodeRegion] = []
        self._connections: list[tuple[PortHandle, PortHandle]] = []
        self._streams: list[tuple[PortHandle, IntVector | None]] = []

    def create_code_region(self, source: str, name: str, width: int, height: int) -> CodeRegion:
        if any(region.name == name for region in self._regions):
            raise RuntimeError(f"there is a region '{name}' already")
        self._regions.append(CodeRegion(os.fspath(source), name, width, height))
        return self._regions[-1]

    def hstack(self, children: Sequence[CodeRegion], origin: IntVector | None = None) -> int:
        x, y = origin or children[0].corner
        for index, child in enumerate(children):
            child.place(x + sum(before.width for before in children[:index]), y)
        return sum(child.width for child in children)

    def vstack(self, children: Sequence[CodeRegion], origin: IntVector | None = None) -> int:
        x, y = origin or children[0].corner
        for index, child in enumerate(children):
            child.place(x, y + sum(before.height for before in children[:index]))
        return sum(child.height for child in children)

    def connect(self, tx: PortHandle, rx: PortHandle) -> None:
        if tx.is_input or not rx.is_input:
            raise RuntimeError("connect() takes an output port and then an input port")
        if tx.size != rx.size or len(tx.cells()) != len(rx.cells()):
            raise RuntimeError(f"cannot connect '{tx.name}', of {tx.size} values on {len(tx.cells())} PEs, to "
                               f"'{rx.name}', of {rx.size} on {len(rx.cells())}")
        self._connections.append((tx, rx))

    def _add_stream(self, port: PortHandle, is_input: bool, io_loc: IntVector | None) -> str:
        if port.is_input != is_input or len(port.cells()) != 1:
            raise RuntimeError(f"this stream needs an {'input' if is_input else 'output'} port of one PE")
        self._streams.append((port, io_loc))
        return port.name

    def create_input_stream(self, port: PortHandle, io_loc: IntVector | None = None, io_buffer_size: int = 1024) -> str:
        """The buffer's size has no effect, since the host queues any number of words."""
        return self._add_stream(port, True, io_loc)

    def create_output_stream(self, port: PortHandle, io_loc: IntVector | None = None,
                             io_buffer_size: int = 1024) -> str:
        return self._add_stream(port, False, io_loc)

    def create_input_stream_from_loc(self, loc: IntVector, color: Color, prefix: str = "") -> str:
        raise RuntimeError("create_input_stream_from_loc is not supported: use a port and create_input_stream")

    def create_output_stream_from_loc(self, loc: IntVector, color: Color, prefix: str = "") -> str:
        raise RuntimeError("create_output_stream_from_loc is not supported: use a port and create_output_stream")

    def compile(self, out_prefix: str, libs: Sequence[str] = (), cslc_prefix: str = "", save_port_map: bool = False,
                f16_type: FP16TYPE = FP16TYPE.F16) -> SdkCompileArtifacts:
        """Writes the folder `out_prefix`."""
        if not self._regions:
            raise RuntimeError("the layout has no region")
        regions, connections, gates = list(self._regions), list(self._connections), []
        for port, place in self._streams:
            gate, its_port, host_color = _gate_for(port, place, regions)
            regions.append(gate)
            connections.append((its_port, port) if port.is_input else (port, its_port))
            gates.append((port, gate.corner, host_color))
        wiring = Wiring(regions, connections)

        os.makedirs(os.path.join(out_prefix, "bin"), exist_ok=True)
        layout = os.path.abspath(os.path.join(out_prefix, "bin", "regions.csl"))
        with open(layout, "w", encoding="utf-8") as file:
            file.write(wiring.as_csl())
        keys = {"layout": layout, "arch": self._target.name, "memcpy": False, "fabric_offsets": [0, 0],
                "fp16_format": f16_type.name, "import_paths": [os.path.abspath(folder) for folder in libs]}
        if compile_folder(out_prefix, keys) != 0:
            raise RuntimeError("the layout did not compile. The reason is on standard error")

        ports = [{"name": port.name, "x": x, "y": y, "color": wiring.number_of(color), "size": port.size}
                 for port, (x, y), color in gates]
        symbols = [{"name": name, "data": blocks.tobytes().hex(),
                    "transfer": [*region.corner, region.width, region.height, 1, 1, region.width, region.height,
                                 blocks.shape[2], blocks.itemsize]}
                   for region in regions for name, blocks in region.symbols.items()]
        with open(os.path.join(out_prefix, "bin", "regions.json"), "w", encoding="utf-8") as file:
            json.dump({"ports": ports, "symbols": symbols}, file)
        return SdkCompileArtifacts(out_prefix)


def _gate_for(port: PortHandle, place: IntVector | None,
              regions: list[CodeRegion]) -> tuple[CodeRegion, PortHandle, Color]:
    """The PE at which a port's stream meets the host, that PE's own port, and the colour of the host's side."""
    taken = {region.placed(cell) for region in regions for cell in region.params}
    outside = step(port.cells()[0], port.edge.value)
    corner: Cell = place or outside
    # The nearest free place that lies straight out from the port, or else south of that.
    while place is None and corner in taken:
        corner = step(corner, port.edge.value if min(step(corner, port.edge.value)) >= 0 else Route.SOUTH)
    if min(corner) < 0:
        raise RuntimeError(f"the port '{port.name}' faces the fabric's edge, where its stream has no room")
    gate = CodeRegion("<wsesim/gate>", f"gate of {port.name}", 1, 1)
    gate.place(*corner)
    host, fabric = gate.color("host"), gate.color("fabric")
    gate.set_param_all(host)
    gate.set_param_all(fabric)
    gate.set_param_all("is_input", port.is_input)
    facing = opposite(port.edge.value)
    edge = Edge(facing if min(step(corner, facing)) >= 0 else port.edge.value)
    if port.is_input:
        return gate, gate.create_output_port(fabric, edge, [RoutingPosition().add_input(Route.RAMP)], port.size), host
    return gate, gate.create_input_port(fabric, edge, [RoutingPosition().add_output(Route.RAMP)], port.size), host

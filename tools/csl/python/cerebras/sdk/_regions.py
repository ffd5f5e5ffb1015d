"""The parts of an SdkLayout: regions of code, with their colours, routes and ports."""

from __future__ import annotations

import enum
import functools
import operator
import os
import re
from dataclasses import dataclass
from typing import Any, Iterable, Sequence

import numpy as np

from ..geometry.geometry import IntRectangle, IntVector
from ._transfers import Array

Cell = tuple[int, int]
COLORS = 24


class Route(enum.Enum):
    """Each is the step to the neighbour on that side."""

    RAMP = (0, 0)
    EAST = (1, 0)
    WEST = (-1, 0)
    NORTH = (0, -1)
    SOUTH = (0, 1)


class Edge(enum.Enum):
    TOP = Route.NORTH
    BOTTOM = Route.SOUTH
    LEFT = Route.WEST
    RIGHT = Route.EAST


class Color:
    def __init__(self, name: str, value: int | None = None) -> None:
        if value is not None and not 0 <= value < COLORS:
            raise RuntimeError(f"the colour '{name}' must have a value from 0 to {COLORS - 1}, not {value}")
        self.name, self.value, self.global_name = name, value, name

    def get_global_name(self) -> str:
        return self.global_name

    def get_local_param_name(self) -> str:
        return self.name

    def get_value(self) -> int | None:
        return self.value


class RoutingPosition:
    def __init__(self) -> None:
        self._input: list[Route] = []
        self._output: list[Route] = []

    def set_input(self, routes: Iterable[Route]) -> RoutingPosition:
        self._input = list(routes)
        return self

    def set_output(self, routes: Iterable[Route]) -> RoutingPosition:
        self._output = list(routes)
        return self

    def add_input(self, route: Route) -> RoutingPosition:
        return self.set_input([*self._input, route])

    def add_output(self, route: Route) -> RoutingPosition:
        return self.set_output([*self._output, route])

    def get_input(self) -> list[Route]:
        return list(self._input)

    def get_output(self) -> list[Route]:
        return list(self._output)


# The inputs and outputs at each position of a switch.
Routing = list[tuple[list[Route], list[Route]]]


def _routing(routes: Sequence[RoutingPosition]) -> Routing:
    if not 1 <= len(routes) <= 4:
        raise RuntimeError(f"a colour has 1 to 4 routing positions, not {len(routes)}")
    return [(position.get_input(), position.get_output()) for position in routes]


@dataclass(frozen=True)
class EdgeRouteInfo:
    edge: Edge
    routing: Routing


def get_edge_routing(edge: Edge, routes: Sequence[RoutingPosition]) -> EdgeRouteInfo:
    return EdgeRouteInfo(edge, _routing(routes))


@dataclass(frozen=True, eq=False)
class PortHandle:
    name: str
    region: CodeRegion
    color: Color
    edge: Edge
    routing: Routing
    is_input: bool
    size: int

    def cells(self) -> list[Cell]:
        return [self.region.placed(cell) for cell in self.region.edge_cells(self.edge)]


class CodeRegion:
    def __init__(self, source: str, name: str, width: int, height: int) -> None:
        if min(width, height) < 1:
            raise RuntimeError(f"the region '{name}' must be at least 1 x 1")
        self.source = source if source.startswith("<") else os.path.abspath(source)
        self.name, self.width, self.height = name, width, height
        self.corner = (0, 0)
        self.params: dict[Cell, dict[str, int | Color]] = {(x, y): {} for y in range(height) for x in range(width)}
        self.painted: dict[tuple[Cell, Color], Routing] = {}
        self.ports: dict[str, PortHandle] = {}
        self.symbols: dict[str, Array] = {}  # By row, column and element.

    @functools.cached_property
    def color_params(self) -> list[str]:
        """Those of type `color`. SDK 1.4 declares them so, and later versions as integers."""
        if not os.path.isfile(self.source):
            return []
        with open(self.source, encoding="utf-8", errors="replace") as file:
            return re.findall(r"^\s*param\s+(\w+)\s*:\s*color\b", file.read(), re.MULTILINE)

    def place(self, x: int, y: int) -> None:
        self.corner = (x, y)

    def placed(self, cell: Cell) -> Cell:
        return self.corner[0] + cell[0], self.corner[1] + cell[1]

    def edge_cells(self, edge: Edge) -> list[Cell]:
        dx, dy = edge.value.value
        return [(x, y) for x, y in self.params if (x + dx, y + dy) not in self.params]

    def colors(self) -> list[Color]:
        named = [value for params in self.params.values() for value in params.values() if isinstance(value, Color)]
        routed = [color for _, color in self.painted] + [port.color for port in self.ports.values()]
        return list(dict.fromkeys(named + routed))

    def _cells(self, rect: IntRectangle) -> list[Cell]:
        (left, top), (right, bottom) = rect
        if not (0 <= left < right <= self.width and 0 <= top < bottom <= self.height):
            raise RuntimeError(f"the PEs from ({left}, {top}) up to ({right}, {bottom}) are not inside the region "
                               f"'{self.name}' of {self.width} x {self.height}")
        return [(x, y) for y in range(top, bottom) for x in range(left, right)]

    def _whole(self) -> IntRectangle:
        return IntRectangle(IntVector(0, 0), IntVector(self.width, self.height))

    def color(self, name: str, value: int | None = None) -> Color:
        color = Color(name, value)
        color.global_name = f"{self.name}_{name}"
        return color

    def paint_range(self, rect: IntRectangle, color: Color, routes: Sequence[RoutingPosition]) -> None:
        self.painted.update(dict.fromkeys([(cell, color) for cell in self._cells(rect)], _routing(routes)))

    def paint(self, coord: IntVector, color: Color, routes: Sequence[RoutingPosition]) -> None:
        self.paint_range(_one(coord), color, routes)

    def paint_all(self, color: Color, routes: Sequence[RoutingPosition],
                  edge_routes: Sequence[EdgeRouteInfo] = ()) -> None:
        self.paint_range(self._whole(), color, routes)
        for info in edge_routes:
            self.painted.update({(cell, color): info.routing for cell in self.edge_cells(info.edge)})

    def set_param_range(self, rect: IntRectangle, name: Any, value: Any = None) -> None:
        """Takes a name and a value, or a colour, which has a name of its own."""
        if isinstance(name, Color):
            name, value = name.name, name
        if not name.isidentifier():
            raise RuntimeError(f"'{name}' is not the name of a param")
        for cell in self._cells(rect):
            self.params[cell][name] = value if isinstance(value, Color) else int(operator.index(value))

    def set_param(self, coord: IntVector, name: Any, value: Any = None) -> None:
        self.set_param_range(_one(coord), name, value)

    def set_param_all(self, name: Any, value: Any = None) -> None:
        self.set_param_range(self._whole(), name, value)

    def set_symbol_all(self, symbol: str, data: Array, width: int, height: int) -> None:
        """Gives each PE its block of a matrix."""
        if width % self.width or height % self.height or data.size != width * height or data.itemsize not in (2, 4):
            raise RuntimeError(f"the data of '{symbol}' must be {width} x {height} values of 16 or 32 bits, which the "
                               f"region's {self.width} x {self.height} PEs must divide")
        blocks = np.reshape(data, (self.height, height // self.height, self.width, width // self.width))
        self.symbols[symbol] = blocks.swapaxes(1, 2).reshape(self.height, self.width, -1).copy()

    def _add_port(self, color: Color, edge: Edge, routing: Routing, is_input: bool, size: int,
                  prefix: str) -> PortHandle:
        name = f"{prefix}{self.name}_{color.name}_port"
        if name in self.ports:
            raise RuntimeError(f"the port '{name}' exists already. Give this one a prefix")
        if any(inputs if is_input else outputs for inputs, outputs in routing):
            kind = "input" if is_input else "output"
            raise RuntimeError(f"the {kind} port '{name}' cannot have an {kind} route: that is its edge")
        whole = [([edge.value], outputs) if is_input else (inputs, [edge.value]) for inputs, outputs in routing]
        self.ports[name] = PortHandle(name, self, color, edge, whole, is_input, size)
        return self.ports[name]

    def create_input_port(self, color: Color, edge: Edge, routes: Sequence[RoutingPosition], data_size: int,
                          prefix: str = "") -> PortHandle:
        return self._add_port(color, edge, _routing(routes), True, data_size, prefix)

    def create_output_port(self, color: Color, edge: Edge, routes: Sequence[RoutingPosition], data_size: int,
                           prefix: str = "") -> PortHandle:
        return self._add_port(color, edge, _routing(routes), False, data_size, prefix)


def _one(coord: IntVector) -> IntRectangle:
    return IntRectangle(coord, IntVector(coord.x + 1, coord.y + 1))

"""Places an SdkLayout's regions on one mesh, routes its connections, numbers its colours, and writes it as CSL.

A connection has one colour from end to end, and takes a shortest path through the PEs that have no region.
"""

from __future__ import annotations

import json
from collections import deque

from ._regions import COLORS, Cell, CodeRegion, Color, PortHandle, Route, Routing

# The empty PEs east and south of the regions, for paths that must go round them.
MARGIN = 2
SIDES = [route for route in Route if route != Route.RAMP]


def step(cell: Cell, side: Route) -> Cell:
    return cell[0] + side.value[0], cell[1] + side.value[1]


def opposite(side: Route) -> Route:
    return Route((-side.value[0], -side.value[1]))


class Wiring:
    def __init__(self, regions: list[CodeRegion], connections: list[tuple[PortHandle, PortHandle]]) -> None:
        self._code: dict[Cell, tuple[CodeRegion, Cell]] = {}
        for region in regions:
            for cell in region.params:
                other, _ = self._code.setdefault(region.placed(cell), (region, cell))
                if other is not region or min(region.corner) < 0:
                    raise RuntimeError(f"the region '{region.name}' overlaps '{other.name}' or the fabric's edge at "
                                       f"{region.placed(cell)}. place() puts a region elsewhere")
        self._width, self._height = (max(axis) + 1 + (MARGIN if connections else 0) for axis in zip(*self._code))

        self._leaders: dict[Color, Color] = {}
        for sender, receiver in connections:
            self._leaders[self._net(receiver.color)] = self._net(sender.color)
        self._routes: dict[tuple[Cell, Color], Routing] = {}
        for region in regions:
            self._paint(region)
        for sender, receiver in connections:
            self._connect(sender, receiver)
        self._numbers = self._number_colors(regions)

    def _net(self, color: Color) -> Color:
        """The colour that stands for all those that connections join to this one."""
        while self._leaders.get(color, color) is not color:
            color = self._leaders[color]
        return color

    def number_of(self, color: Color) -> int:
        return self._numbers[self._net(color)]

    def _paint(self, region: CodeRegion) -> None:
        nets: dict[Color, Color] = {}
        for color in region.colors():
            other = nets.setdefault(self._net(color), color)
            if other is not color:
                raise RuntimeError(f"connections that join the colours '{other.name}' and '{color.name}' of one "
                                   f"region, '{region.name}', are not supported")
        for (cell, color), routing in region.painted.items():
            self._routes[region.placed(cell), self._net(color)] = routing
        for port in region.ports.values():
            self._routes.update({(cell, self._net(port.color)): port.routing for cell in port.cells()})

    # Round a bend the lanes must not cross, which may take the other order.
    def _connect(self, sender: PortHandle, receiver: PortHandle) -> None:
        lanes = list(zip(sender.cells(), receiver.cells()))
        before = dict(self._routes)
        for order in (lanes, lanes[::-1]):
            if all(self._route(self._net(sender.color), start, sender.edge.value, end, receiver.edge.value)
                   for start, end in order):
                return
            self._routes = dict(before)
        raise RuntimeError(f"there is no free path from the port '{sender.name}' to '{receiver.name}'")

    def _route(self, net: Color, start: Cell, leaves_by: Route, end: Cell, enters_by: Route) -> bool:
        if step(start, leaves_by) == end and opposite(leaves_by) == enters_by:
            return True
        last = step(end, enters_by)
        came_from: dict[Cell, Route] = {}
        waiting = deque([(step(start, leaves_by), opposite(leaves_by))])
        while waiting and last not in came_from:
            cell, side = waiting.popleft()
            is_inside = 0 <= cell[0] < self._width and 0 <= cell[1] < self._height
            is_closed = cell in self._code and not self._code[cell][0].source.startswith("<")
            if is_inside and not is_closed and cell not in came_from and (cell, net) not in self._routes:
                came_from[cell] = side
                waiting.extend((step(cell, onward), opposite(onward)) for onward in SIDES)
        if last not in came_from:
            return False
        cell, onward = last, opposite(enters_by)
        while cell != start:
            self._routes[cell, net] = [([came_from[cell]], [onward])]
            cell, onward = step(cell, came_from[cell]), opposite(came_from[cell])
        return True

    def _number_colors(self, regions: list[CodeRegion]) -> dict[Color, int]:
        numbers: dict[Color, int] = {}
        cells: dict[Color, set[Cell]] = {}
        for region in regions:
            for color in region.colors():
                cells.setdefault(self._net(color), set()).update(map(region.placed, region.params))
                if color.value is not None and numbers.setdefault(self._net(color), color.value) != color.value:
                    raise RuntimeError(f"connecting '{color.global_name}' to another fixed value is not supported")
        for cell, net in self._routes:
            cells[net].add(cell)
        for net in sorted(cells, key=lambda each: each not in numbers):
            taken = {number for other, number in numbers.items() if other is not net and cells[other] & cells[net]}
            free = [number for number in range(COLORS) if number not in taken]
            if not free or numbers.setdefault(net, free[0]) in taken:
                raise RuntimeError(f"no value is free for the colour '{net.global_name}' on all of its PEs")
        return numbers

    def _field(self, region: CodeRegion, name: str, value: int | Color) -> str:
        number = self.number_of(value) if isinstance(value, Color) else value
        return f".{name} = @get_color({number})" if name in region.color_params else f".{name} = {number}"

    def as_csl(self) -> str:
        lines = [f"@set_rectangle({self._width}, {self._height});"]
        for x, y in ((x, y) for y in range(self._height) for x in range(self._width)):
            source, fields = "<empty>", ""
            if (x, y) in self._code:
                region, cell = self._code[x, y]
                source = region.source
                fields = ", ".join(self._field(region, name, value) for name, value in region.params[cell].items())
            lines.append(f"@set_tile_code({x}, {y}, {json.dumps(source, ensure_ascii=False)}, .{{ {fields} }});")
        for ((x, y), net), routing in self._routes.items():
            lines.append(f"@set_color_config({x}, {y}, @get_color({self._numbers[net]}), {_config_of(routing)});")
        return "// Written by SdkLayout.\nlayout {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _config_of(routing: Routing) -> str:
    def names(routes: list[Route]) -> str:
        return ".{" + ", ".join(route.name for route in routes) + "}"

    switches = []
    for number, ((rx, tx), (rx_before, tx_before)) in enumerate(zip(routing[1:], routing), 1):
        changes = [f".rx = {rx[0].name}"] if rx and rx != rx_before else []
        changes += [f".tx = {names(tx)}"] if tx and (tx != tx_before or not changes) else []
        switches.append(f".pos{number} = .{{ {', '.join(changes)} }}")
    config = f".routes = .{{ .rx = {names(routing[0][0])}, .tx = {names(routing[0][1])} }}"
    return f".{{ {config}, .switches = .{{ {', '.join(switches)} }} }}" if switches else f".{{ {config} }}"

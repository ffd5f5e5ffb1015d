"""Layouts that are made in Python."""
from pathlib import Path

import numpy as np
import pytest
from cerebras.sdk.runtime.sdkruntimepybind import Edge, Route, RoutingPosition, SdkLayout, SdkRuntime, SdkTarget

ADDER = """
param from: u16;
param to: color;
export var terms: [4]f32;
const inward = @get_input_queue(2);
const outward = @get_output_queue(2);
task add() void {
  @fadds(@get_dsd(fabout_dsd, .{ .fabric_color = to, .output_queue = outward, .extent = 4 }),
         @get_dsd(mem1d_dsd, .{ .base_address = &terms, .extent = 4 }),
         @get_dsd(fabin_dsd, .{ .input_queue = inward, .extent = 4 }), .{ .async = true });
}
comptime {
  @initialize_queue(inward, .{ .color = @get_color(from) });
  if (@is_arch("wse3")) @initialize_queue(outward, .{ .color = to });
  @bind_local_task(add, @get_local_task_id(8));
  @activate(@get_local_task_id(8));
}
"""


def adder(layout, name, place, terms, edges):
    Path("adder.csl").write_text(ADDER)
    region = layout.create_code_region("adder.csl", name, 1, 1)
    region.place(*place)
    taken, sent = region.color("from"), region.color("to")
    region.set_param_all(taken)
    region.set_param_all(sent)
    region.set_symbol_all("terms", np.float32(terms), 4, 1)
    return (region.create_input_port(taken, edges[0], [RoutingPosition().set_output([Route.RAMP])], 4),
            region.create_output_port(sent, edges[1], [RoutingPosition().set_input([Route.RAMP])], 4))


@pytest.mark.parametrize("target", SdkTarget)
def test_a_stream_passes_through_regions_whose_ports_face_apart(sdk, target):
    layout = SdkLayout(target)
    inlet, first_out = adder(layout, "first", (4, 1), [1, 2, 3, 4], (Edge.RIGHT, Edge.RIGHT))
    second_in, outlet = adder(layout, "second", (1, 2), [10, 20, 30, 40], (Edge.LEFT, Edge.TOP))
    layout.connect(first_out, second_in)
    streams = layout.create_input_stream(inlet), layout.create_output_stream(outlet)
    runner, sums = SdkRuntime(layout.compile("out")), np.zeros(4, np.float32)
    runner.load()
    runner.run()
    runner.send(streams[0], np.float32([100, 200, 300, 400]), nonblock=True)
    runner.receive(streams[1], sums, 4, nonblock=True)
    runner.stop()
    assert sums.tolist() == [111, 222, 333, 444]
    assert runner.read_symbol(1, 2, "terms", "float32").tolist() == [10, 20, 30, 40]


def test_regions_that_overlap_are_refused(sdk):
    layout = SdkLayout(SdkTarget.WSE3)
    for name in "ab":
        adder(layout, name, (1, 1), [0] * 4, (Edge.LEFT, Edge.RIGHT))
    with pytest.raises(RuntimeError, match="'b' overlaps 'a'"):
        layout.compile("out")

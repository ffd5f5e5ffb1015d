"""SdkRuntime, on a rectangle that is not square and with data that is not symmetric."""
import json
from pathlib import Path

import numpy as np
import pytest
from cerebras.sdk import sdk_utils
from cerebras.sdk.debug.debug_util import debug_util
from cerebras.sdk.runtime import runtime_utils
from cerebras.sdk.runtime.sdkruntimepybind import MemcpyDataType, MemcpyOrder, SdkRuntime

WIDTH, HEIGHT = 4, 3
SHORT = {"data_type": MemcpyDataType.MEMCPY_16BIT}
ARRAYS = """
export var first = @zeros([5]u32);
export var second = @zeros([5]u32);
export var shorts = @zeros([5]u16);
var words: [*]u32 = &first;
var halves: [*]u16 = &shorts;
export var given = @zeros([4]f32);
fn swap() void { words = &second; sys.unblock_cmd_stream(); }
fn take(a: i16, b: f32, c: u32, d: f16) void {
  given[0] = @as(f32, a); given[1] = b; given[2] = @as(f32, c); given[3] = @as(f32, d);
  sys.unblock_cmd_stream();
}
"""
EXPORTS = {"words": "[*]u32", "halves": "[*]u16", "swap": "fn() void", "take": "fn(i16, f32, u32, f16) void"}
DOUBLER = """
const inward = @get_input_queue(2);
const outward = @get_output_queue(3);
const out = sys.get_streaming_fabout_dsd(@get_color(sys.MEMCPYD2H_1), 1, outward);
task double(word: u32) void { @mov32(out, 2 * word); }
comptime {
  @initialize_queue(inward, .{ .color = @get_color(sys.MEMCPYH2D_1) });
  if (@is_arch("wse3")) @initialize_queue(outward, .{ .color = @get_color(sys.MEMCPYD2H_1) });
  @bind_data_task(double, @get_data_task_id(if (@is_arch("wse3")) inward else @get_color(sys.MEMCPYH2D_1)));
}
"""
STREAMS = ", .MEMCPYH2D_1 = 5, .MEMCPYD2H_1 = 6"


@pytest.fixture
def runner(sdk):
    sdk.compile(ARRAYS, EXPORTS, size=(WIDTH, HEIGHT))
    with sdk.running() as running:
        yield running


def held(runner, name="first", dtype=np.uint32):
    """By row, column and element, and not through a copy out."""
    return np.array([[runner.read_symbol(x, y, name, dtype) for x in range(WIDTH)] for y in range(HEIGHT)])


def numbers(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.uint32).reshape(shape)


@pytest.mark.parametrize("order, letter", [(MemcpyOrder.ROW_MAJOR, "C"), (MemcpyOrder.COL_MAJOR, "F")])
def test_a_copy_has_its_order_and_keeps_to_its_region(runner, order, letter):
    data, back = numbers(2, 3, 4), np.zeros(24, np.uint32)
    runner.memcpy_h2d(runner.get_id("words"), data.ravel(letter), 1, 1, 3, 2, 4, order=order)
    expected = np.zeros((HEIGHT, WIDTH, 5))
    expected[1:, 1:, :4] = data
    np.testing.assert_array_equal(held(runner), expected)
    runner.memcpy_d2h(back, runner.get_id("words"), 1, 1, 3, 2, 4, order=order)
    np.testing.assert_array_equal(back, data.ravel(letter))


def test_16_bit_values_lie_densely_on_the_pe_and_in_low_halves_on_the_host(runner):
    data, back = numbers(HEIGHT, WIDTH, 5), np.full(60, 0xffffffff, np.uint32)
    runner.memcpy_h2d(runner.get_id("halves"), data.ravel() + 0x70000, 0, 0, WIDTH, HEIGHT, 5, **SHORT)
    np.testing.assert_array_equal(held(runner, "shorts", np.uint16), data)
    runner.memcpy_d2h(back, runner.get_id("halves"), 0, 0, WIDTH, HEIGHT, 5, **SHORT)
    np.testing.assert_array_equal(back, data.ravel())


def test_broadcasts_and_strides_reach_their_pes(runner):
    words = runner.get_id("words")
    runner.memcpy_h2d_rowbcast(words, numbers(HEIGHT * 5), 0, 0, WIDTH, HEIGHT, 5)
    assert (held(runner) == numbers(HEIGHT, 1, 5)).all()
    runner.memcpy_h2d_colbcast(words, numbers(WIDTH, 5).ravel("F"), 0, 0, WIDTH, HEIGHT, 5, order=MemcpyOrder.COL_MAJOR)
    expected = held(runner)
    assert (expected == numbers(1, WIDTH, 5)).all()
    runner.memcpy_h2d_stride(words, 100 * numbers(20), 0, 0, WIDTH, HEIGHT, 5, 3, 2)
    expected[::2, ::3] = 100 * numbers(2, 2, 5)
    np.testing.assert_array_equal(held(runner), expected)


def test_a_pointer_is_followed_when_the_copy_runs(runner):
    runner.launch("swap", nonblock=True)
    runner.memcpy_h2d(runner.get_id("words"), numbers(5), 2, 1, 1, 1, 5, nonblock=True)
    assert held(runner, "second")[1, 2].tolist() == [1, 2, 3, 4, 5] and not held(runner).any()


def test_a_copy_out_fills_a_view_and_keeps_every_bit(runner):
    bits, table = np.array([0x7f800001, 0xffc12345], np.uint32), np.zeros((2, 3), np.float32)
    runner.memcpy_h2d(runner.get_id("words"), bits.view(np.float32), 3, 2, 1, 1, 2)
    runner.memcpy_d2h(table[:, 1], runner.get_id("words"), 3, 2, 1, 1, 2)
    assert table.view(np.uint32).tolist() == [[0, 0x7f800001, 0], [0, 0xffc12345, 0]]


def test_launch_converts_its_arguments_and_call_takes_their_bits(runner):
    runner.launch("take", -3, 2, np.uint32(70000), 0.5)
    assert (held(runner, "given", np.float32) == [-3, 2, 70000, 0.5]).all()
    runner.call("take", [sdk_utils.cast_uint32(each) for each in (-4, 1.5, 9, np.float16(3))])
    assert (held(runner, "given", np.float32) == [-4, 1.5, 9, 3]).all()


def test_a_wrong_command_is_refused_and_the_run_goes_on(runner):
    words = runner.get_id("words")
    for reason, command in {
        "inside the program's rectangle": lambda: runner.memcpy_h2d(words, numbers(4), 0, 0, 1, 4, 1),
        "has 7 items": lambda: runner.memcpy_h2d(words, numbers(7), 0, 0, 2, 1, 4),
        "32-bit items, not float64": lambda: runner.memcpy_h2d(words, np.ones(1), 0, 0, 1, 1, 1),
        "past the end of 'words' on PE .0, 0.": lambda: runner.memcpy_h2d(words, numbers(6), 0, 0, 1, 1, 6),
        "These are: words, halves": lambda: runner.memcpy_d2h(numbers(1), runner.get_id("wrods"), 0, 0, 1, 1, 1),
        "colour 3 is not a stream": lambda: runner.memcpy_h2d(3, numbers(1), 0, 0, 1, 1, 1, streaming=True),
        "takes 4 arguments, not 1": lambda: runner.launch("take", 1),
        "i16, which cannot hold 40000": lambda: runner.launch("take", 40000, 0, 0, 0),
        "cannot call load": runner.load,
    }.items():
        with pytest.raises(RuntimeError, match=reason):
            command()
    assert not held(runner).any()


def test_a_copy_out_past_its_variable_reads_zeros_and_draws_a_warning(sdk, capfd):
    sdk.compile(ARRAYS, EXPORTS)
    back = numbers(7)
    with sdk.running() as runner:
        runner.memcpy_h2d(runner.get_id("words"), numbers(5), 0, 0, 1, 1, 5)
        runner.memcpy_d2h(back, runner.get_id("words"), 0, 0, 1, 1, 7)
    assert back.tolist() == [1, 2, 3, 4, 5, 0, 0]
    assert "warning: a copy of 28 bytes runs past the end of 'words'" in capfd.readouterr().err


def test_a_real_system_is_refused_by_name():
    with pytest.raises(RuntimeError, match="cmaddr .* is not supported"):
        SdkRuntime("out", cmaddr="a system")


@pytest.mark.parametrize("arch", ["wse2", "wse3"])
def test_streams_out_are_filled_in_order_once_their_words_come(sdk, arch):
    sdk.compile(DOUBLER, size=(WIDTH, HEIGHT), streams=STREAMS, arch=arch)
    data, early, late = numbers(2, 3, 5), np.zeros((2, 3, 2), np.uint32), np.zeros((2, 3, 3), np.uint32)
    with sdk.running() as runner:
        tasks = [runner.memcpy_d2h(part, 6, 1, 0, 3, 2, part.shape[2], streaming=True, nonblock=True)
                 for part in (early, late)]
        assert not runner.is_task_done(tasks[0])
        runner.memcpy_h2d(5, data.ravel("F"), 1, 0, 3, 2, 5, streaming=True, order=MemcpyOrder.COL_MAJOR)
        assert runner.is_task_done(tasks[1])
    np.testing.assert_array_equal(np.concatenate([early, late], axis=2), 2 * data)


def test_a_task_that_keeps_activating_itself_lets_the_others_take_their_turns(sdk):
    sdk.set_up("--set", "run.max_cycles=10000")
    sdk.compile("""
        export var is_set = false;
        task poll() void { if (is_set) sys.unblock_cmd_stream() else @activate(@get_local_task_id(8)); }
        task set() void { is_set = true; }
        fn main() void { @activate(@get_local_task_id(8)); @activate(@get_local_task_id(9)); }
        comptime { @bind_local_task(poll, @get_local_task_id(8)); @bind_local_task(set, @get_local_task_id(9)); }
        """, {"main": "fn() void"})
    with sdk.running() as runner:
        assert runner.is_task_done(runner.launch("main"))


def test_a_short_send_is_not_starved_by_the_code_that_follows_it(sdk):
    sdk.compile(DOUBLER + """
        export var word = [1]u16{ 7 };
        export var count: u16 = 0;
        fn main() void {
          @mov16(out, @get_dsd(mem1d_dsd, .{ .base_address = &word, .extent = 1 }),
                 .{ .async = true, .unblock = late });
          while (count < 50) count += 1;
          @activate(late);
          @activate(later);
        }
        task late() void { count += 1; }
        task later() void { word[0] = count; sys.unblock_cmd_stream(); }
        comptime {
          @bind_local_task(late, @get_local_task_id(8)); @bind_local_task(later, @get_local_task_id(9)); @block(late);
        }""", {"main": "fn() void"}, streams=STREAMS)
    with sdk.running() as runner:
        runner.launch("main")
        assert runner.read_symbol(0, 0, "word", np.uint16) == 51


def test_a_control_wavelet_that_names_its_own_colour_runs_the_data_task(sdk):
    assert sdk.results("""
        export var out: u16 = 0;
        const loop = @get_color(3);
        task take(data: u16) void { out = data; }
        comptime {
          @bind_data_task(take, @get_data_task_id(loop));
          @set_local_color_config(loop, .{ .routes = .{ .rx = .{RAMP}, .tx = .{RAMP} } });
        }""", "@mov32(@get_dsd(fabout_dsd, .{ .fabric_color = loop, .extent = 1, .control = true }), 0x30007);",
                       np.uint16, arch="wse2") == 7


def test_a_stream_that_never_comes_is_a_deadlock(sdk):
    sdk.compile(DOUBLER, size=(WIDTH, HEIGHT), streams=STREAMS)
    with pytest.raises(RuntimeError, match=r"(?s)deadlock.*PE \(2, 1\) has yet to send 3 wavelets"):
        with sdk.running() as runner:
            runner.memcpy_d2h(numbers(3), 6, 2, 1, 1, 1, 3, streaming=True)


def test_debug_util_reads_the_final_memory_by_the_fabrics_coordinates(sdk):
    sdk.compile(ARRAYS, EXPORTS, size=(WIDTH, HEIGHT))
    data = numbers(HEIGHT, WIDTH, 5)
    with sdk.running() as runner:
        runner.memcpy_h2d(runner.get_id("words"), data, 0, 0, WIDTH, HEIGHT, 5)
        runner.launch("swap")
    debug = debug_util("out")
    np.testing.assert_array_equal(debug.get_symbol_rect(((4, 1), (WIDTH, HEIGHT)), "first", np.uint32),
                                  data.swapaxes(0, 1))
    np.testing.assert_array_equal(held(runner), data)
    with pytest.raises(RuntimeError, match="include the fabric offsets"):
        debug.get_symbol(0, 0, "first", np.uint32)
    assert json.loads(Path("sim_stats.json").read_text())["cycle_count"] > 0


def test_the_helpers_for_16_bit_values_and_timestamps():
    words = np.zeros(3, np.uint32)
    sdk_utils.memcpy_view(words, np.float16)[:] = [1, 2, -2]
    assert words.tolist() == [0x3c00, 0x4000, 0xc000]
    values = np.array([-1, 2, 3], np.int16)
    assert sdk_utils.input_array_to_u32(values, None, 2).tolist() == [0xffff, 2, 3]
    assert sdk_utils.input_array_to_u32(values, 0, 2).tolist() == [0xffff, 0x10002, 3]
    assert sdk_utils.calculate_cycles(np.array([0xffff, 1, 0, 4, 2, 1], np.uint16).view(np.float32)) == 5 + 2**32


def test_a_port_map_lays_a_tensor_out_in_column_order():
    port_map, tensor = "{ A[j=0:1][i=0:5] -> [PE[i//2 + 1, j] -> index[i%2]] }", numbers(2, 6)
    *region, data = runtime_utils.convert_input_tensor(port_map, tensor)
    assert region == [1, 0, 3, 2, 2]
    np.testing.assert_array_equal(data, tensor.reshape(2, 3, 2).ravel("F"))
    np.testing.assert_array_equal(runtime_utils.format_output_tensor(port_map, np.uint32, data), tensor)

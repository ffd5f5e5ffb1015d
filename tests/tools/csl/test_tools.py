"""cslc, cs_python and `wsesim csl`, and what happens when something fails."""
import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path

import pytest

MAIN = {"main": "fn() void"}
COUNTER = "export var count: u16 = 0; fn main() void { count += 1; sys.unblock_cmd_stream(); }"
ENDLESS = "export var count: u32 = 0; fn main() void { while (true) count += 1; }"
STUCK = """
export var buffer = @zeros([4]u32);
const queue = @get_input_queue(2);
fn main() void {
  @mov32(@get_dsd(mem1d_dsd, .{ .base_address = &buffer, .extent = 4 }), @get_dsd(fabin_dsd, .{ .input_queue = queue, .extent = 4 }));
  sys.unblock_cmd_stream();
}
comptime { @initialize_queue(queue, .{ .color = @get_color(3) }); }
"""  # noqa: E501
START = """
import os, sys
from cerebras.sdk.runtime.sdkruntimepybind import SdkRuntime
runner = SdkRuntime(sys.argv[-1])
runner.load()
runner.run()
"""
CONFIG = "kernel: {type: csl, layout: layout.csl, host: [run.py]}"


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    try:
        return "zombie" not in status.read_text()
    except OSError:
        return False


def assert_ends(pid):
    for _ in range(3000):
        if not is_alive(pid):
            return
        time.sleep(0.01)
    os.kill(pid, signal.SIGKILL)
    pytest.fail("the process stayed")


def test_the_command_gets_its_words_as_they_are_and_gives_its_status(wsesim):
    done = wsesim("csl", "--", "sh", "-c", 'printf "%s|" "$@"; exit 7', "sh", "[a,b]", "", "--set", "--", code=7)
    assert done.stdout == "[a,b]||--set|--|"


def test_env_prints_lines_that_do_the_same(wsesim, sdk):
    sdk.write(COUNTER, MAIN)
    Path("run.py").write_text(START + "runner.launch('main'); runner.stop()")
    lines = wsesim("csl", "--env", "--set", "machine.clock_hz=1e9", "-o", "it's.h5").stdout
    script = f"{lines}\nmkdir below; cd below; cslc ../layout.csl && cs_python ../run.py out"
    done = subprocess.run(["sh", "-c", script], env={"PATH": os.defpath, "WSESIM_PYTHON": os.environ["WSESIM_PYTHON"]},
                          capture_output=True, text=True, check=True)
    assert "of wse2" in done.stderr and "1 GHz" in done.stderr and Path("it's.h5").exists()


def test_a_wrong_setting_is_refused_before_the_command_runs(wsesim):
    assert "sram_bytes" in wsesim("csl", "--set", "machine.pe.sram_byte=1", "--", "touch", "ran", code=2).stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("turns", [1, 30000])
@pytest.mark.parametrize("promotion", ["legacy", "weak"])
def test_a_long_run_warns_if_numpy_would_drop_a_timestamps_high_words(sdk, monkeypatch, promotion, turns):
    sdk.compile(f"""export var sum: u16 = 0;
        fn main() void {{ for (@range(u16, {turns})) |turn| sum = sum * sum + turn; sys.unblock_cmd_stream(); }}""",
                {"main": "fn() void"})
    # NumPy 1 follows the rules of NumPy 2 with "weak". Later versions have no others.
    monkeypatch.setenv("NPY_PROMOTION_STATE", promotion)
    Path("run.py").write_text(START + "runner.launch('main'); runner.stop()\n"
                              "import numpy; print(numpy.uint16(1) << 16)")
    done = subprocess.run(["cs_python", "run.py", "out"], capture_output=True, text=True, check=True)
    assert ("gives wrong cycles" in done.stderr) == (turns > 1 and int(done.stdout) == 0)
    assert promotion == "legacy" or int(done.stdout) == 0


def test_the_modules_of_a_real_cluster_are_absent(sdk):
    for module, error in {"sdk.client": "ModuleNotFoundError", "appliance": "ModuleNotFoundError",
                          "elf.cs_elf_runner": "CSELFRunner and ELFMemory, is not supported"}.items():
        assert error in subprocess.run(["cs_python", "-c", f"import cerebras.{module}"], capture_output=True,
                                       text=True).stderr


def test_cslc_takes_flags_in_every_spelling_and_writes_out_json(sdk):
    Path("libs").mkdir()
    Path("libs/sizes.csl").write_text("const height = 2;")
    Path("a.csl").write_text("""param w: u16; param n: i16; param c: color;
        layout {
          @set_rectangle(w, @import_module("<sizes>").height);
          for (@range(u16, 2 * w)) |i| @set_tile_code(i % w, i / w, "<empty>");
          @comptime_print(n);
        }""")
    done = sdk.cslc("--params", "w:3", "-o=here", "a.csl", "--params=n:-0x10", "--colors=c:4", "--arch", "wse3",
                    "--import-path", "libs", "--fabric-dims=10,4", "--fabric-offsets", "4,1", "--memcpy",
                    "--channels=1",
                    "--width-west-buf=0", "--width-east-buf", "0", "--max-inlined-iterations=1000", "--verbose",
                    "--max-parallelism=2", "--comptime-func-depth-limit=50", "--fp16-format=f16",
                    "--warnings-as-errors")
    assert json.loads(Path("here/out.json").read_text()) == {"params": {"w": "3", "n": "-16"}, "colors": {"c": 4}}
    assert "-16" in done.stdout and "3 x 2" in done.stdout and not done.stderr


@pytest.mark.parametrize("flag, code, reason", [
    ("--params=n", 2, "'n' is not NAME:INTEGER"), ("more.o", 2, "linking with the object file more.o is not supported"),
    ("--dump-dsr-alloc-graph", 2, "--dump-dsr-alloc-graph is not supported"), ("--fabric-dims=2,2", 3, "does not fit")])
def test_cslc_refuses_a_flag_by_name(sdk, flag, code, reason):
    sdk.write(COUNTER, MAIN, size=(3, 1))
    assert reason in sdk.cslc("layout.csl", flag, code=code).stderr


def test_a_compile_error_has_its_place_and_its_line(sdk):
    error = sdk.compile("\nfn main() void {\n  missing = 1;\n}", MAIN, code=2).stderr
    assert re.match(r"pe\.csl:3:3: error: .*missing.*\n  missing = 1;\n  \^", error) and not Path("out").exists()


def test_a_program_that_is_too_large_does_not_fit_until_the_machine_grows(sdk):
    source = "export var big = @zeros([13000]f32);"
    assert "does not fit" in sdk.compile(source, code=3).stderr
    sdk.set_up("--set", "machine.pe.sram_bytes=65536")
    sdk.compile(source)


def test_a_compiled_folder_needs_nothing_else(sdk):
    sdk.compile(COUNTER, MAIN)
    Path("pe.csl").write_text("spoilt")
    Path("layout.csl").unlink()
    Path("out").rename("moved")
    with sdk.running("moved") as runner:
        runner.launch("main")
    assert runner.read_symbol(0, 0, "count", "uint16") == 1


def test_a_deadlock_raises_with_the_pe_and_the_line_that_wait(sdk):
    sdk.compile(STUCK, MAIN, size=(2, 1))
    with pytest.raises(RuntimeError, match=r"(?s)deadlock.*pe\.csl:5.*unblock_cmd_stream.* on PE \(0, 0\), \(1, 0\)"):
        with sdk.running() as runner:
            assert not runner.is_task_done(runner.launch("main", nonblock=True))


def test_a_deadlock_is_exit_4_of_a_run_even_if_the_script_hides_it(wsesim, sdk):
    sdk.write(STUCK, MAIN)
    Path("run.py").write_text(START + "runner.launch('main')\ntry: runner.stop()\nexcept RuntimeError: pass")
    assert "pe.csl:5" in wsesim("run", "-", input=CONFIG, code=4).stderr


@pytest.mark.parametrize("ending, reason", [("runner.stop(); sys.exit(3)", "status 3"), ("", "never called"),
                                            ("os.system('sleep 5 >&- 2>&- &'); os.kill(os.getpid(), 9)", "signal 9")])
def test_a_script_that_fails_is_exit_5_of_a_run(wsesim, sdk, ending, reason):
    sdk.write(COUNTER, MAIN)
    Path("run.py").write_text(START + ending)
    assert reason in wsesim("run", "-", "-o", "run.h5", input=CONFIG, code=5).stderr
    assert not Path("run.h5").exists()


@pytest.mark.parametrize("under_run", [False, True])
def test_killing_either_side_of_an_endless_simulation_ends_the_other(wsesim, sdk, under_run):
    sdk.compile(ENDLESS, MAIN)
    Path("run.py").write_text(START + "print(flush=True, file=sys.stderr); runner.launch('main')")
    Path("run.yaml").write_text(CONFIG)
    command = [wsesim.path, "run", "run.yaml"] if under_run else ["cs_python", "run.py", "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as parent:
        while parent.stderr.readline().strip():
            pass
        child = int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text())
        parent.kill()
    assert_ends(child)

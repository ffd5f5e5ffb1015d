"""Gives the tests the environment of `wsesim csl`, so that they are host scripts themselves."""
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[3]
sys.path.insert(0, str(ROOT / "tools/csl/python"))

LAYOUT = """
const memcpy = @import_module("<memcpy/get_params>", .{{ .width = {width}, .height = {height}{streams} }});
{layout}
layout {{
  @set_rectangle({width}, {height});
  for (@range(u16, {height})) |y| {{
    for (@range(u16, {width})) |x| {{
      @set_tile_code(x, y, "pe.csl", .{{ .memcpy_params = memcpy.get_params(x){params} }});
    }}
  }}
  {names}
}}
"""
PE = """param memcpy_params; const sys = @import_module("<memcpy/memcpy>", memcpy_params);{source}
comptime {{ {symbols} }}
"""


class Toolkit:
    def __init__(self, wsesim, monkeypatch):
        self._wsesim, self._monkeypatch = wsesim, monkeypatch
        monkeypatch.setenv("WSESIM_PYTHON", sys.executable)
        monkeypatch.setenv("TMPDIR", os.getcwd())  # A run that is killed leaves its compiled folder behind.
        self.set_up()

    def set_up(self, *options):
        printed = self._wsesim("csl", "--set", "run.threads=1", *options, "--", "env", "-0").stdout
        for name, _, value in (line.partition("=") for line in printed.split("\0")):
            if name == "PATH" or name.startswith("WSESIM"):
                self._monkeypatch.setenv(name, value)

    def write(self, source, exports=None, size=(1, 1), streams="", layout="", params=""):
        """The source keeps its line numbers in pe.csl. `exports` has the type of each name."""
        exports = exports or {}
        names = [f'@export_name("{name}", {kind}{"" if kind.startswith("fn") else ", true"});'
                 for name, kind in exports.items()]
        Path("layout.csl").write_text(LAYOUT.format(width=size[0], height=size[1], names="\n  ".join(names),
                                                    streams=streams, layout=layout, params=params))
        symbols = " ".join(f"@export_symbol({name});" for name in exports)
        Path("pe.csl").write_text(PE.format(source=source, symbols=symbols))

    def cslc(self, *flags, code=0):
        done = subprocess.run(["cslc", *flags], capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return done

    def compile(self, *program, arch="wse3", code=0, **options):
        self.write(*program, **options)
        return self.cslc("layout.csl", f"--arch={arch}", "--memcpy", code=code)

    @contextmanager
    def running(self, folder="out"):
        from cerebras.sdk.runtime.sdkruntimepybind import SdkRuntime
        runner = SdkRuntime(folder)
        runner.load()
        runner.run()
        yield runner
        runner.stop()

    def results(self, declarations, body, dtype=np.float32, **options):
        """Runs `body` on one PE, and gives what it leaves in the array `out`, which `declarations` declares."""
        self.compile(f"{declarations}\nfn main() void {{\n{body}\nsys.unblock_cmd_stream();\n}}",
                     {"main": "fn() void"}, **options)
        with self.running() as runner:
            runner.launch("main")
            return runner.read_symbol(0, 0, "out", dtype)


@pytest.fixture
def sdk(wsesim, monkeypatch, in_scratch_folder):
    return Toolkit(wsesim, monkeypatch)


@pytest.fixture
def example(wsesim, monkeypatch):
    """Copies one of examples/csl here."""
    monkeypatch.setenv("WSESIM_PYTHON", sys.executable)
    return lambda name: subprocess.run(["cp", "-r", f"{ROOT}/examples/csl/{name}/.", os.getcwd()], check=True)

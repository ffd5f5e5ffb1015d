"""cslc: turns the vendor compiler's flags into the keys of wsesim's kernel `csl`, and has wsesim compile."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from typing import Any

# The columns and rows of the copy library's frame: west, east, and each of north and south.
FRAME_WEST, FRAME_EAST, FRAME_ROWS = 4, 3, 1


def executable() -> str:
    return os.environ.get("WSESIM", "wsesim")


def compile_folder(folder: str, keys: dict[str, Any], *flags: str) -> int:
    """Gives the exit status. Errors and warnings go to standard error."""
    command = [executable(), "serve", "--compile", *flags, os.path.abspath(folder)]
    return subprocess.run(command, input=os.fsencode(json.dumps(keys, ensure_ascii=False)), check=False).returncode


def _integer(text: str) -> int:
    word = text.strip().lower()
    if word in ("true", "false"):
        return int(word == "true")
    return int(word, 0 if word.lstrip("+-")[:2] in ("0x", "0b", "0o") else 10)


def _named_integers(text: str) -> list[tuple[str, int]]:
    named = []
    for item in filter(str.strip, text.split(",")):
        name, _, value = item.partition(":")
        try:
            named.append((name.strip(), _integer(value)))
        except ValueError:
            raise argparse.ArgumentTypeError(f"'{item}' is not NAME:INTEGER") from None
    return named


def _two_integers(text: str) -> list[int]:
    try:
        x, y = map(int, text.split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"'{text}' is not two integers, as in 8,3") from None
    return [x, y]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="cslc", description="wsesim's compiler for CSL.")
    add = parser.add_argument
    add("file", help="the CSL file with the layout block")
    add("-o", dest="folder", default="out", help="the folder to write (default: out)")
    add("--arch", type=str.lower, choices=["wse2", "wse3"], default="wse2", help="the generation (default: wse2)")
    for flag, what in (("params", "values of params"), ("colors", "values of colours"),
                       ("link-section-start-address-bytes", "addresses of link sections")):
        add(f"--{flag}", type=_named_integers, action="extend", default=[], metavar="NAME:VALUE,...", help=what)
    add("--fabric-dims", type=_two_integers, metavar="W,H", help="the fabric; only the rectangle is simulated")
    add("--fabric-offsets", type=_two_integers, metavar="X,Y", help="the rectangle's corner in it")
    add("--memcpy", action="store_true", help="leave room for the copy library")
    add("--channels", type=int, help="the channels of the host link")
    for side in ("west", "east"):
        add(f"--width-{side}-buf", type=int, default=0, metavar="N", help="buffer columns, which are not simulated")
    add("--import-path", action="append", default=[], metavar="DIR", help="where to look for <name>")
    add("--fp16-format", choices=["f16", "bf16", "cb16"], help="the 16-bit float type")
    add("--max-inlined-iterations", type=int, metavar="N", help="the most turns of an inline loop")
    add("--comptime-func-depth-limit", type=int, metavar="N", help="the deepest nesting of calls at compile time")
    add("--warnings-as-errors", action="store_true", help="fail if there is a warning")
    add("--max-parallelism", type=int, metavar="N", help="accepted; the compiler has one thread")
    add("--verbose", action="store_true", help="say what was written")
    return parser


def _keys_of(flags: argparse.Namespace) -> dict[str, Any]:
    folders = flags.import_path + os.environ.get("CSL_IMPORT_PATH", "").split(os.pathsep)
    keys = {
        "layout": os.path.abspath(flags.file),
        "arch": flags.arch,
        "params": dict(flags.params),
        "colors": dict(flags.colors),
        "sections": dict(flags.link_section_start_address_bytes),
        "import_paths": [os.path.abspath(folder) for folder in folders if folder],
        "memcpy": flags.memcpy,
        "channels": flags.channels or None,
        "fabric_dims": flags.fabric_dims,
        "fabric_offsets": flags.fabric_offsets or ([FRAME_WEST, FRAME_ROWS] if flags.memcpy else [0, 0]),
        "fp16_format": flags.fp16_format,
        "inlined_iterations": flags.max_inlined_iterations or None,
        "call_depth": flags.comptime_func_depth_limit or None,
    }
    return {key: value for key, value in keys.items() if value is not None}


def _warn_of_a_tight_fabric(flags: argparse.Namespace, program: dict[str, Any]) -> None:
    (width, height), (x, y) = program["rectangle"], program["offsets"]
    west = FRAME_WEST + flags.width_west_buf
    needed = [max(x, west) + width + FRAME_EAST + flags.width_east_buf, max(y, FRAME_ROWS) + height + FRAME_ROWS]
    if x < west or y < FRAME_ROWS or needed[0] > flags.fabric_dims[0] or needed[1] > flags.fabric_dims[1]:
        print(f"warning: the vendor's copy library would need --fabric-offsets of at least {west},{FRAME_ROWS} and "
              f"--fabric-dims of at least {needed[0]},{needed[1]}", file=sys.stderr)


def main() -> int:
    parser = _parser()
    flags, others = parser.parse_known_args()
    for word in [flags.file, *others]:
        if word.endswith((".o", ".a", ".elf")):
            parser.error(f"linking with the object file {word} is not supported")
    if others:
        parser.error(f"{others[0]} is not supported")
    status = compile_folder(flags.folder, _keys_of(flags), *["--warnings-as-errors"] * flags.warnings_as_errors)
    if status != 0:
        return status
    with open(os.path.join(flags.folder, "bin", "out_rpc.json"), encoding="utf-8") as file:
        program = json.load(file)
    if flags.memcpy and flags.fabric_dims:
        _warn_of_a_tight_fabric(flags, program)
    if flags.verbose:
        print("Compiled {} x {} PEs into {}".format(*program["rectangle"], flags.folder))
    return 0

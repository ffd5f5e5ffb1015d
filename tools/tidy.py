"""Runs clang-tidy over every C++ file of a build: tidy.py BUILD_FOLDER [FOLDER_TO_CHECK]...

Nearly all of clang-tidy's time goes into the standard headers. So the files that are compiled alike are checked as
one translation unit, and a unit whose private names clash is halved until they do not.
"""
from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Unit:
    files: list[Path]
    flags: tuple[str, ...]
    build: Path


def flags_of(command: str) -> tuple[str, ...]:
    """Those of a compile command that decide what the code means."""
    words = shlex.split(command)
    return tuple(word for before, word in zip(words, words[1:])
                 if before == "-isystem" or word.startswith(("-I", "-isystem", "-D", "-std", "-m", "-fopenmp")))


def sources_in(file: Path) -> list[Path]:
    """The file itself, or those that it joins if CMake wrote it for a unity build."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name).resolve() for name in re.findall(r'^#include "(.+)"', file.read_text(), re.MULTILINE)]


def units_of(build: Path, wanted: list[Path]) -> list[Unit]:
    groups = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in sources_in(Path(entry["directory"], entry["file"]).resolve()):
            is_ours = file.suffix == ".cpp" and not file.is_relative_to(build)
            if is_ours and any(file.is_relative_to(folder) for folder in wanted):
                groups[file.parent, flags_of(entry["command"])].append(file)
    units = [Unit(sorted(set(files)), flags, build) for (_, flags), files in groups.items()]
    return sorted(units, key=lambda unit: -len(unit.files))


def findings_in(unit: Unit) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp", dir=unit.build) as source:
        source.writelines(f'#include "{file}"\n' for file in unit.files)
        source.flush()
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", source.name, "--", *unit.flags]
        done = subprocess.run(command, cwd=unit.build, capture_output=True, text=True)
    if "clang-diagnostic-error" in done.stdout and len(unit.files) > 1:
        half = len(unit.files) // 2
        print(f"Halving {unit.files[0].parent.relative_to(ROOT)}, which does not compile as one unit", flush=True)
        return "".join(findings_in(replace(unit, files=part)) for part in (unit.files[:half], unit.files[half:]))
    return "" if done.returncode == 0 else done.stdout + done.stderr + f"clang-tidy ended with {done.returncode}\n"


def main() -> int:
    build, *wanted = (Path(argument).resolve() for argument in sys.argv[1:])
    units = units_of(build, wanted or [ROOT])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = "".join(pool.map(findings_in, units))
    print(f"{findings}clang-tidy checked {sum(len(unit.files) for unit in units)} files")
    return 1 if findings or not units else 0


if __name__ == "__main__":
    sys.exit(main())

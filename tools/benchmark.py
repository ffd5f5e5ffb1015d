#!/usr/bin/env python3
"""Measures how fast wsesim simulates, and prints the table of docs/performance.md."""
from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
Config = dict[str, Any]


@dataclass(frozen=True)
class Case:
    name: str
    title: str
    mesh: tuple[int, int]
    kernel: Config
    threads: int = 1
    numerics: bool = True
    engine: str = "fast"
    repeats: int = 3
    is_long: bool = False  # Left out unless named, or with --all.

    def config(self) -> Config:
        return {"machine": {"mesh": self.mesh}, "kernel": self.kernel,
                "run": {"threads": self.threads, "numerics": self.numerics, "engine": self.engine}}


@dataclass(frozen=True)
class Measurement:
    cycles: int
    pe_cycles_a_second: float
    seconds: float  # Of the whole command.
    peak_bytes: int


def seismic(width: int, height: int) -> Config:
    return {"type": "stencil", "grid": [width, height, 450], "steps": 1, "star": {"radius": 4, "weights": 0.04}}


def rmat(vertices: int, entries: int, features: int) -> Config:
    graph = {"generate": {"model": "rmat", "vertices": vertices, "entries": entries}}
    return {"type": "gnn", "graph": graph, "features": features}


def cases(cora: Path | None) -> list[Case]:
    traffic = {"type": "traffic", "pattern": "neighbor"}
    wafer = (750, 994)
    listed = [
        Case("start-up", "`traffic` (start-up alone)", (1, 1), traffic),
        Case("traffic", "`traffic`", (256, 256), traffic),
        Case("systemc", "`traffic`, SystemC engine", (16, 16), traffic, engine="systemc", repeats=1),
        Case("seismic", "seismic, z = 450, one step", (256, 256), seismic(256, 256)),
        Case("cached", "seismic, 60 steps, no numerics", (32, 32),
             {**seismic(32, 32), "steps": 60, "extrapolate": False}, numerics=False),
        Case("arxiv", "R-MAT of ogbn-arxiv's size, 128 features", (256, 256), rmat(169343, 2315598, 128), 2, repeats=1),
        Case("tenth", "seismic", (237, 314), seismic(237, 314), 2, is_long=True),
        Case("wafer", "seismic", wafer, seismic(*wafer), 2, repeats=1, is_long=True),
        Case("wafer-1", "seismic", wafer, seismic(*wafer), 1, repeats=1, is_long=True),
        Case("wafer-timing", "seismic, no numerics", wafer, seismic(*wafer), 2, False, repeats=1, is_long=True),
        Case("products", "R-MAT of ogbn-products' size, 100 features, no numerics", (755, 1170),
             rmat(2449029, 123718280, 100), 2, False, repeats=1, is_long=True),
    ]
    if cora is not None:
        kernel = {"type": "gnn", "graph": {"file": str(cora.resolve())}, "features": 128}
        listed.insert(3, Case("cora", "Cora, 128 features", (32, 32), kernel))
    return listed


def measure(wsesim: Path, case: Case) -> Measurement:
    began = time.perf_counter()
    done = subprocess.run([wsesim, "run", "-", "--json"], input=json.dumps(case.config()), text=True, check=True,
                          stdout=subprocess.PIPE, env={**os.environ, "OMP_NUM_THREADS": str(case.threads)})
    seconds = time.perf_counter() - began
    run = json.loads(done.stdout)
    rate = run["pes"] * run["simulated_cycles"] / run["host"]["simulate_seconds"]
    return Measurement(run["simulated_cycles"], rate, seconds, run["host"]["peak_rss_bytes"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="CASE", help=", ".join(case.name for case in cases(Path())))
    parser.add_argument("--all", action="store_true", help="include the whole-wafer cases")
    parser.add_argument("--cora", type=Path, metavar="FILE", help="the Cora graph, which does not ship with wsesim")
    parser.add_argument("--wsesim", type=Path, default=ROOT / "build" / "wsesim", metavar="BINARY")
    arguments = parser.parse_args()
    known = cases(arguments.cora)
    if unknown := set(arguments.names) - {case.name for case in known}:
        parser.error(f"no such case: {', '.join(sorted(unknown))} (cora needs --cora)")

    print("| Workload | Mesh | Threads | Cycles | Million PE-cycles/s | Whole command | Peak memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for case in known:
        if not (case.name in arguments.names if arguments.names else arguments.all or not case.is_long):
            continue
        best = min((measure(arguments.wsesim, case) for _ in range(case.repeats)), key=lambda run: run.seconds)
        print(f"| {case.title} | {case.mesh[0]} x {case.mesh[1]} | {case.threads} | {best.cycles:,} "
              f"| {best.pe_cycles_a_second / 1e6:,.1f} | {best.seconds:.2f} s | {best.peak_bytes / 1e6:,.0f} MB |",
              flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())

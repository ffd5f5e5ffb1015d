"""wsesim-plot: draws one plot, or the HTML report, of a run or a sweep."""
from __future__ import annotations

import argparse
import signal
import sys
from pathlib import Path
from typing import Sequence

import pandas as pd
from matplotlib.figure import Figure

from . import field_plots, plots, report, run_views, sweep_views
from .files import check_replaceable, draft_of
from .load import ResultError, is_sweep, load_run, load_sweep

KINDS = {
    "pes": "heat map of the PEs of a run",
    "links": "heat maps of its links, by direction",
    "sram": "heat map of its SRAM",
    "activity": "its busy PEs over time",
    "field": "a slice of a stencil's field, from a run with output.values",
    "traces": "what the receivers of a stencil recorded",
    "time": "time by cause, of a run or of each point of a sweep",
    "scaling": "curves of a sweep, with its GPU lines",
    "pareto": "the front that `wsesim collect --pareto` marked",
    "report": "one HTML page of a run or a sweep, with zoom and hover",
}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="wsesim-plot", description="Plots the results of wsesim.")
    parser.set_defaults(where=[])
    kinds = parser.add_subparsers(dest="kind", required=True, metavar="KIND")
    for kind, description in KINDS.items():
        sub = kinds.add_parser(kind, help=description, description=description)
        sub.add_argument("result", help="the HDF5 file of a run, or the folder of a collected sweep")
        sub.add_argument("-o", "--output", required=True, help=" or ".join(_suffixes(kind)))
        if kind == "pes":
            sub.add_argument("--of", default="busy_cycles", help="a dataset under /pe (default: busy_cycles)")
        if kind == "field":
            sub.add_argument("--of", help="the field (default: the first)")
            sub.add_argument("--at", metavar="AXIS=CELL", help="the plane of a 3D grid (default: the middle of z)")
        if kind in ("scaling", "report"):
            sub.add_argument("--x", help="a column of the sweep (default: pes, or else the first swept key)")
            sub.add_argument("--y", help="a column of the sweep (default: seconds)")
        if kind in ("time", "scaling", "pareto", "report"):
            sub.add_argument("--where", action="append", default=[], metavar="COLUMN=VALUE",
                             help="keep only these points of a sweep; may be repeated")
    return parser


def _suffixes(kind: str) -> list[str]:
    return [".html"] if kind == "report" else [".png", ".pdf", ".svg"]


def _points(args: argparse.Namespace) -> pd.DataFrame:
    table = load_sweep(args.result)
    for condition in args.where:
        table = sweep_views.where(table, condition)
    return table


def _of_sweep(args: argparse.Namespace) -> Figure | str:
    if args.kind == "report":
        return report.sweep_report(_points(args), args.x, args.y)
    if args.kind == "time":
        return plots.time_by_cause(sweep_views.sweep_bars(_points(args)))
    if args.kind == "scaling":
        return plots.scaling(sweep_views.scaling(_points(args), args.x, args.y))
    if args.kind == "pareto":
        return plots.pareto(sweep_views.pareto(_points(args)))
    raise ResultError(f"`{args.kind}` shows one run. The sweep's `file` column names each point's file")


def _of_run(args: argparse.Namespace) -> Figure | str:
    if args.kind in ("scaling", "pareto") or args.where or vars(args).get("x") or vars(args).get("y"):
        raise ResultError(f"{args.result} holds one run, and this needs a sweep")
    if args.kind == "field":
        return field_plots.field(field_plots.load_outputs(args.result), args.of, args.at)
    if args.kind == "traces":
        return field_plots.traces(field_plots.load_outputs(args.result))
    run = load_run(args.result)
    if args.kind == "report":
        return report.run_report(run)
    if args.kind == "time":
        return plots.time_by_cause(run_views.run_bars(run))
    if args.kind == "pes":
        return plots.pes(run, args.of)
    return {"links": plots.links, "sram": plots.sram, "activity": plots.activity}[args.kind](run)


def main(argv: Sequence[str] | None = None) -> int:
    args = _parser().parse_args(argv)
    try:
        if Path(args.output).suffix.lower() not in _suffixes(args.kind):
            raise ResultError(f"-o {args.output}: the name must end in {' or '.join(_suffixes(args.kind))}")
        check_replaceable(args.output)
        drawn = _of_sweep(args) if is_sweep(args.result) else _of_run(args)
        if isinstance(drawn, str):
            with draft_of(args.output) as draft:
                draft.write_text(drawn, encoding="utf-8")
        else:
            plots.save(drawn, args.output)
    except ResultError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except OSError as error:
        print(f"error: cannot write {args.output}: {error.strerror}", file=sys.stderr)
        return 1
    print(f"Wrote {args.output}")
    return 0


def command() -> int:
    """As `main`, in a process of its own: a signal ends it quietly, by an exception that removes a draft."""
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    return main()

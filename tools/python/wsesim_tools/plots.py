"""The plots, as matplotlib figures that a script may go on to change."""
from __future__ import annotations

import os
import textwrap
from itertools import compress
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import xarray as xr
from matplotlib import ticker
from matplotlib.artist import setp
from matplotlib.figure import Figure

from . import run_views
from .files import MARK, draft_of
from .load import ResultError
from .sweep_views import Chart, Curve

STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "figure.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a user's name is a $.
}
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
MARKERS = "osD^v"
DASHES = ["--", ":", "-."]
UNITS = {"time (s)": "s", "estimated energy (J)": "J"}
METADATA_FOR_MARK = {".png": "Software", ".pdf": "Creator", ".svg": "Creator", ".eps": "Creator"}
NOTE_LETTERS_PER_INCH = 17
MOST_LABELLED_POINTS = 12
MOST_OWN_TICKS = 7  # Up to this many values of x each get a tick.


def new_figure(width: float, height: float, note: str) -> Figure:
    """The note, which says what the plot covers, goes below it."""
    lines = textwrap.wrap(note, int(NOTE_LETTERS_PER_INCH * width))
    figure = Figure(figsize=(width, height + 0.13 * len(lines)), layout="constrained")
    figure.supxlabel("\n".join(lines), fontsize=7, color="#555555")
    return figure


def _with_commas() -> Any:
    return ticker.FuncFormatter(lambda value, _: f"{value:,.10g}")


def _heat_maps(run: xr.Dataset, maps: dict[str, xr.DataArray], label: str) -> Figure:
    """One or four maps on one colour scale. North is up, as on the wafer."""
    side = 1 if len(maps) == 1 else 2
    shape = run.attrs["height"] / run.attrs["width"]
    figure = new_figure(4.4 + 0.9 * side, 0.5 + 0.35 * side + (3 + 0.5 * side) * np.clip(shape, 0.25, 1.4),
                        run_views.coverage_of_map(run, next(iter(maps.values()))))
    least = min(float(values.min()) for values in maps.values())
    most = max(least + 1, *(float(values.max()) for values in maps.values()))
    grid = figure.subplots(side, side, sharex=True, sharey=True, squeeze=False)
    for axes, (name, values) in zip(grid.flat, maps.items()):
        image = axes.imshow(values.values, vmin=least, vmax=most, cmap="viridis",
                            aspect="equal" if 0.25 <= shape <= 4 else "auto")
        axes.set(title=name, xlabel="x", ylabel="y")
        axes.label_outer()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(ticker.MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    figure.colorbar(image, ax=grid, label=label, format=_with_commas())
    figure.suptitle(run_views.title_of(run))
    return figure


@matplotlib.rc_context(STYLE)
def pes(run: xr.Dataset, name: str = "busy_cycles") -> Figure:
    maps = run_views.pe_maps(run)
    if name not in maps:
        raise ResultError(f"the run has no map '{name}'. It has: {', '.join(maps)}")
    return _heat_maps(run, {"": maps[name]}, run_views.words_for(name))


@matplotlib.rc_context(STYLE)
def sram(run: xr.Dataset) -> Figure:
    return _heat_maps(run, {"": run["sram_bytes"]}, "SRAM in use (bytes)")


@matplotlib.rc_context(STYLE)
def links(run: xr.Dataset) -> Figure:
    return _heat_maps(run, run_views.link_maps(run), "wavelets leaving the router")


@matplotlib.rc_context(STYLE)
def time_by_cause(bars: run_views.Bars) -> Figure:
    labels = [textwrap.fill(label, 48) for label in bars.cycles.index]
    figure = new_figure(7, 1.4 + len(labels) * (0.14 + 0.13 * max(label.count("\n") + 1 for label in labels)),
                        bars.note)
    axes = figure.subplots()
    starts = bars.cycles.cumsum(axis=1) - bars.cycles
    for cause in bars.cycles:
        axes.barh(range(len(labels)), bars.cycles[cause], left=starts[cause], color=run_views.CAUSES[cause],
                  label=run_views.words_for(cause))
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="cycles", ylim=(len(labels) - 0.4, -0.6))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(5))
    axes.xaxis.set_major_formatter(_with_commas())
    axes.legend(ncol=3, loc="lower right", bbox_to_anchor=(1, 1), handlelength=1,
                columnspacing=1, borderaxespad=0)
    figure.suptitle(bars.title)
    return figure


@matplotlib.rc_context(STYLE)
def activity(run: xr.Dataset) -> Figure:
    edges, busy = run_views.activity(run)
    figure = new_figure(6, 2.6, run_views.coverage(run))
    axes = figure.subplots()
    axes.stairs(busy, edges, fill=True, color=COLORS[0])
    axes.set(xlabel="cycle", ylabel="busy PEs (%)", xlim=(0, max(edges[-1], 1)), ylim=(0, 100))
    axes.xaxis.set_major_formatter(_with_commas())
    figure.suptitle(run_views.title_of(run))
    return figure


def _label_axes(axes: Any, chart: Chart) -> None:
    axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    axes.grid(color="#e4e4e4")
    axes.set_axisbelow(True)
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name == "x" and not chart.has_numeric_x:
            setp(axes.get_xticklabels(), rotation=30, horizontalalignment="right")
            continue
        if chart.is_wide(name):
            axes.set(**{name + "scale": "log"})
            least, most = axis.get_data_interval()
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if most < 1000 * least else (1,)))
            axis.set_minor_formatter(ticker.NullFormatter())
        elif name == "y" and axis.get_data_interval()[0] >= 0:
            axes.set_ylim(0, 1.05 * axis.get_data_interval()[1] or 1)
        axis.set_major_formatter(ticker.EngFormatter(UNITS.get(axis.get_label_text(), "")))


def _draw(axes: Any, curve: Curve, color: str, marker: str) -> None:
    axes.plot(curve.x, curve.y, color=color, marker=marker, markersize=5, linestyle="-" if curve.is_joined else "",
              label=textwrap.fill(curve.label or "wafer", 36))
    if any(curve.is_hollow):
        axes.plot(list(compress(curve.x, curve.is_hollow)), list(compress(curve.y, curve.is_hollow)), color=color,
                  marker=marker, markersize=5, markerfacecolor="white", linestyle="")


@matplotlib.rc_context(STYLE)
def scaling(chart: Chart) -> Figure:
    has_legend = len(chart.curves) + len(chart.gpu_curves) > 1
    figure = new_figure(7 if has_legend else 5, 3.6, chart.note)
    axes = figure.subplots()
    for i, curve in enumerate(chart.curves):
        _draw(axes, curve, COLORS[i % len(COLORS)], MARKERS[i % len(MARKERS)])
    for i, curve in enumerate(chart.gpu_curves):
        axes.plot(curve.x, curve.y, color=str(0.3 * (i // len(DASHES) % 3)), linestyle=DASHES[i % len(DASHES)],
                  linewidth=1, marker="_" if len(curve.x) == 1 else "",
                  label=textwrap.fill(curve.label, 36))
    _label_axes(axes, chart)
    swept = sorted({x for curve in chart.curves for x in curve.x})
    if chart.has_numeric_x and len(swept) <= MOST_OWN_TICKS:
        axes.set_xticks(swept, [f"{value:,.6g}" for value in swept], minor=False)
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    if has_legend:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


@matplotlib.rc_context(STYLE)
def pareto(chart: Chart) -> Figure:
    everything, front = chart.curves
    figure = new_figure(5.5, 3.8, chart.note)
    axes = figure.subplots()
    _draw(axes, everything, "#b0b0b0", "o")
    _draw(axes, front, COLORS[1], "o")
    if len(front.points) <= MOST_LABELLED_POINTS:
        for x, y, words in zip(front.x, front.y, front.points):
            axes.annotate(textwrap.fill(words, 24), (x, y), xytext=(5, 3), textcoords="offset points", fontsize=6)
    _label_axes(axes, chart)
    axes.legend()
    return figure


# Fonts stay text, and of a kind that publishers accept.
@matplotlib.rc_context({**STYLE, "pdf.fonttype": 42, "svg.fonttype": "none"})
def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """It replaces only a plot that it wrote itself, which it knows by a mark in the file's metadata."""
    field = METADATA_FOR_MARK.get(Path(path).suffix.lower())
    with draft_of(path) as draft:
        figure.savefig(draft, dpi=200, **({"metadata": {field: MARK}} if field else {}))

"""One HTML page for a run or a sweep. It carries plotly.js and its data, so it needs no network."""
from __future__ import annotations

import base64
import html
import json
import zlib
from contextlib import suppress
from importlib import resources
from string import Template
from typing import Any, Iterable, Sequence

import pandas as pd
import xarray as xr
from plotly.offline import get_plotlyjs

from . import run_views, sweep_views
from .load import ResultError

MOST_TABLE_ROWS = 2000
MOST_SVG_POINTS = 5000

Json = dict[str, Any]


def _text(value: Any) -> str:
    """For the page and for plotly, which reads tags in its labels too."""
    if isinstance(value, float):
        value = "" if value != value else f"{value:,.0f}" if value.is_integer() else f"{value:.4g}"
    elif isinstance(value, int) and not isinstance(value, bool):
        value = f"{value:,}"
    return html.escape(str(value), quote=False)


def _table(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
    lines = ["".join(f"<th>{_text(name)}</th>" for name in header)]
    lines += ["".join(f"<td>{_text(cell)}</td>" for cell in row) for row in rows]
    return '<div class="scroll"><table>' + "".join(f"<tr>{line}</tr>" for line in lines) + "</table></div>"


def _map(name: str, values: xr.DataArray) -> Json:
    """Packed, and unpacked only when chosen: as JSON numbers, a wafer's maps would be slow to open."""
    packed = zlib.compress(values.values.astype("<f8").tobytes(), 3)
    return {"name": name, "units": _text(values.attrs["units"]), "width": values.sizes["x"],
            "packed": base64.b64encode(packed).decode()}


def _bars(bars: run_views.Bars) -> Json:
    labels = [_text(label) for label in bars.cycles.index]
    rows = list(range(len(labels)))
    traces = [{"type": "bar", "orientation": "h", "name": cause.replace("_", " "), "y": rows,
               "x": bars.cycles[cause].tolist(), "marker": {"color": color}, "hoverinfo": "x+name"}
              for cause, color in run_views.CAUSES.items()]
    layout = {"barmode": "stack", "height": 150 + 26 * len(labels), "xaxis": {"title": {"text": "cycles"}},
              "legend": {"traceorder": "normal", "orientation": "h", "yanchor": "bottom", "y": 1},
              "yaxis": {"autorange": "reversed", "automargin": True, "tickvals": rows, "ticktext": labels}}
    return {"title": "Time by cause", "traces": traces, "layout": layout}


def _activity(run: xr.Dataset) -> Json:
    edges, busy = run_views.activity(run)
    trace = {"x": edges, "y": busy + busy[-1:], "mode": "lines", "line": {"shape": "hv"}, "fill": "tozeroy"}
    layout = {"height": 300, "xaxis": {"title": {"text": "cycle"}},
              "yaxis": {"title": {"text": "busy PEs (%)"}, "range": [0, 100]}}
    return {"title": "Activity over time", "traces": [trace], "layout": layout}


def _chart(title: str, chart: sweep_views.Chart, joins_first: bool = True) -> Json:
    def trace(curve: sweep_views.Curve, **style: Any) -> Json:
        return {"type": "scatter" if len(curve.x) <= MOST_SVG_POINTS else "scattergl",
                "name": _text(curve.label or "wafer"), "y": curve.y, "text": [_text(p) for p in curve.points],
                "x": curve.x if chart.has_numeric_x else [_text(x) for x in curve.x], **style}

    joined = [chart.has_numeric_x and (joins_first or i > 0) for i in range(len(chart.curves))]
    traces = [trace(c, mode="lines+markers" if joins else "markers") for c, joins in zip(chart.curves, joined)]
    traces += [trace(curve, mode="lines", line={"dash": "dash"}) for curve in chart.gpu_curves]
    layout = {f"{axis}axis": {"title": {"text": _text(label)}, "type": "log" if chart.is_wide(axis) else "-",
                              "automargin": True, "exponentformat": "SI", "minexponent": 0}
              for axis, label in (("x", chart.x_label), ("y", chart.y_label))}
    return {"title": title, "traces": traces, "layout": layout}


def _page(title: str, lead: str, maps: list[Json], charts: list[Json], rest: str) -> str:
    template = Template((resources.files(__package__) / "report.html").read_text(encoding="utf-8"))
    # With "<" escaped, no text in the data can close its script element.
    data = json.dumps({"maps": maps, "charts": charts}, allow_nan=False).replace("<", "\\u003c")
    return template.substitute(title=_text(title), lead=_text(lead), rest=rest, data=data, plotly=get_plotlyjs())


def run_report(run: xr.Dataset) -> str:
    maps = run_views.pe_maps(run)
    packed = [_map(name.replace("_", " "), maps[name]) for name in sorted(maps, key="busy_cycles".__ne__)]
    packed += [_map(f"wavelets leaving {side}", values) for side, values in run_views.link_maps(run).items()]
    lead = ["The result matches the host reference." if run.attrs.get("verified") else "Not verified."]
    if run.attrs["left_out"]:
        lead.append(f"Not timed: {run.attrs['left_out']}.")
    figures = [(key, value) for key, value in run.attrs.items() if key != "config"]
    rest = (f"<h2>Figures</h2>{_table(['figure', 'value'], figures)}"
            f"<h2>Config</h2><pre>{_text(run.attrs['config'])}</pre>")
    charts = [_bars(run_views.run_bars(run)), _activity(run)]
    return _page(run_views.title_of(run), " ".join([*lead, run.attrs["warnings"]]), packed, charts, rest)


def sweep_report(table: pd.DataFrame, x: str | None = None, y: str | None = None) -> str:
    """It has those charts that the sweep has the data for. One asked for by `x` or `y` must be possible."""
    charts = []
    with suppress(*(() if x or y else (ResultError,))):
        charts.append(_chart("Scaling", sweep_views.scaling(table, x, y)))
    with suppress(ResultError):
        charts.append(_chart("Pareto front", sweep_views.pareto(table), joins_first=False))
    with suppress(ResultError):
        charts.append(_bars(sweep_views.sweep_bars(table)))
    keys = table.attrs["swept_keys"]
    shown = ["status", "cycles", "seconds", "sram_peak_bytes", "energy_estimate.joules", "bound.resource", "pareto",
             "message"]
    rows = table[keys + [column for column in shown if column in table]].head(MOST_TABLE_ROWS)
    heading = "Points" if len(rows) == len(table) else f"The first {len(rows):,} points"
    tally = ", ".join(f"{count:,} {status}" for status, count in table["status"].value_counts().items())
    rest = f"<h2>{heading}</h2>{_table(rows.columns, rows.itertuples(index=False))}"
    return _page(f"A sweep over {', '.join(keys)}", f"{len(table):,} points: {tally}.", [], charts, rest)

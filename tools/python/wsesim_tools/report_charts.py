"""The maps and charts of the report, as the JSON that its script hands to plotly."""
from __future__ import annotations

import base64
import html
import zlib
from typing import Any

import xarray as xr

from . import run_views, sweep_views

MOST_SVG_POINTS = 5000

Json = dict[str, Any]


def _label(value: Any) -> str:
    """Plotly reads tags in its labels."""
    return html.escape(str(value), quote=False)


def maps(run: xr.Dataset) -> list[Json]:
    """Packed, and unpacked only when chosen: as JSON numbers, a wafer's maps would be slow to open."""
    of_pes = run_views.pe_maps(run)
    named = {run_views.words_for(name): of_pes[name] for name in sorted(of_pes, key="busy_cycles".__ne__)}
    named.update({f"wavelets leaving {side}": values for side, values in run_views.link_maps(run).items()})
    return [{"name": name, "units": _label(values.attrs["units"]), "width": values.sizes["x"],
             "note": run_views.coverage_of_map(run, values),
             "packed": base64.b64encode(zlib.compress(values.values.astype("<f8").tobytes(), 3)).decode()}
            for name, values in named.items()]


def bars(title: str, view: run_views.Bars) -> Json:
    labels = [_label(label) for label in view.cycles.index]
    rows = list(range(len(labels)))
    traces = [{"type": "bar", "orientation": "h", "name": run_views.words_for(cause), "y": rows,
               "x": view.cycles[cause].tolist(), "marker": {"color": run_views.CAUSES[cause]}, "hoverinfo": "x+name"}
              for cause in view.cycles]
    layout = {"barmode": "stack", "height": 180 + 26 * len(labels), "xaxis": {"title": {"text": "cycles"}},
              "legend": {"traceorder": "normal", "orientation": "h", "yanchor": "bottom", "y": 1},
              "yaxis": {"autorange": "reversed", "automargin": True, "tickvals": rows, "ticktext": labels}}
    return {"title": title, "note": view.note, "traces": traces, "layout": layout}


def activity(run: xr.Dataset) -> Json:
    edges, busy = run_views.activity(run)
    trace = {"x": edges, "y": busy + busy[-1:], "mode": "lines", "line": {"shape": "hv"}, "fill": "tozeroy"}
    layout = {"height": 300, "xaxis": {"title": {"text": "cycle"}},
              "yaxis": {"title": {"text": "busy PEs (%)"}, "range": [0, 100]}}
    return {"title": "Activity over time", "note": run_views.coverage(run), "traces": [trace], "layout": layout}


def curves(title: str, chart: sweep_views.Chart) -> Json:
    def trace(curve: sweep_views.Curve, **style: Any) -> Json:
        return {"type": "scatter" if len(curve.x) <= MOST_SVG_POINTS else "scattergl",
                "name": _label(curve.label or "wafer"), "y": curve.y,
                "x": curve.x if chart.has_numeric_x else [_label(x) for x in curve.x], **style}

    traces = [trace(curve, mode="lines+markers" if curve.is_joined else "markers",
                    text=[f"{_label(point)} ({basis})" for point, basis in zip(curve.points, curve.bases)],
                    marker={"size": 9, "symbol": ["circle-open" if hollow else "circle" for hollow in curve.is_hollow]})
              for curve in chart.curves]
    traces += [trace(curve, mode="lines" if len(curve.x) > 1 else "markers", line={"dash": "dash"})
               for curve in chart.gpu_curves]
    layout = {f"{axis}axis": {"title": {"text": _label(label)}, "type": "log" if chart.is_wide(axis) else "-",
                              "automargin": True, "exponentformat": "SI", "minexponent": 0}
              for axis, label in (("x", chart.x_label), ("y", chart.y_label))}
    return {"title": title, "note": chart.note, "traces": traces, "layout": layout}

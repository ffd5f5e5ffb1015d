"""What is shown of a sweep, apart from how: the plots and the report both draw these."""
from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, Sequence

import numpy as np
import pandas as pd

from . import claims
from .load import ResultError
from .run_views import Bars, job_bars

MOST_BARS = 60


@dataclass(frozen=True)
class Curve:
    label: str
    x: list[Any]
    y: list[float]
    points: list[str]  # Each one's swept values, in words.
    bases: list[str]  # Where each one's cycles come from.
    is_joined: bool

    @property
    def is_hollow(self) -> list[bool]:
        return [basis != claims.SIMULATED for basis in self.bases]


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    curves: list[Curve]
    gpu_curves: list[Curve]
    note: str  # What the chart covers.

    @property
    def has_numeric_x(self) -> bool:
        return not isinstance(self.curves[0].x[0], str)

    def is_wide(self, axis: str) -> bool:
        """Whether the values along "x" or "y" call for a logarithmic scale."""
        values = [value for curve in self.curves + self.gpu_curves for value in getattr(curve, axis)]
        if not values or isinstance(values[0], str):
            return False
        return bool(0 < 8 * min(values) <= max(values))


def _require_column(table: pd.DataFrame, column: str) -> None:
    if column not in table:
        raise ResultError(f"the sweep has no column '{column}'. It has: {', '.join(table.columns)}")


def finished(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The rows that ended well and have all of these columns."""
    rows = table[table["status"] == "ok"]
    if rows.empty:
        raise ResultError("no point of the sweep has the status ok")
    for column in columns:
        if rows["cycles"].isna().all() and (column not in table or rows[column].isna().all()):
            raise ResultError(f"no point has {column}, since the sweep was only checked. Run it without --check")
        _require_column(table, column)
        rows = rows[rows[column].notna() & ~rows[column].isin([np.inf, -np.inf])]
    if rows.empty:
        raise ResultError(f"no point has {' and '.join(columns)}")
    return rows


def _holds_numbers(column: pd.Series) -> bool:
    return bool(pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column))


def _varying_keys(table: pd.DataFrame) -> list[str]:
    return [key for key in table.attrs["swept_keys"] if table[key].nunique(dropna=False) > 1]


def _words(rows: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """For each row, the values of these keys. A number needs its key's name, but a word speaks for itself."""
    def word(key: str, value: Any) -> str:
        name = key.rpartition(".")[2]
        if pd.isna(value) or value == "":
            return f"{name} unset"
        if not isinstance(value, str):
            return f"{name} {value:.10g}"
        return f"{name} {value}" if value.lower() in ("true", "false", "auto") else value

    return [", ".join(word(key, rows.at[row, key]) for key in keys) for row in rows.index]


def _curve(label: str, rows: pd.DataFrame, x: str, y: str, keys: Sequence[str]) -> Curve:
    is_numeric = _holds_numbers(rows[x])
    if is_numeric:
        rows = rows.sort_values(x, kind="stable")
    return Curve(label, (rows[x] if is_numeric else rows[x].astype(str)).tolist(), rows[y].tolist(),
                 _words(rows, keys), [claims.basis(row) for row in rows.to_dict("records")], is_numeric)


def label_of(table: pd.DataFrame, column: str) -> str:
    names = {"pes": "PEs", "energy_estimate.joules": "estimated energy (J)", "seconds": "time (s)",
             "share.arithmetic": "share of vector operations"}
    unit = table.attrs["units"].get(column, "1")
    return names.get(column, column if unit in ("1", "unknown") or unit.lower() in column else f"{column} ({unit})")


def selection(table: pd.DataFrame) -> str:
    """The conditions that `where` has applied, or nothing."""
    conditions = table.attrs.get("conditions", [])
    return f"Only the points with {' and '.join(conditions)}." if conditions else ""


def _note(table: pd.DataFrame, shown: pd.DataFrame, *more: str) -> str:
    count = f"Shows all {len(table):,} points." if len(shown) == len(table) else (
        f"Shows {len(shown):,} of {len(table):,} points. The others lack a result or these figures.")
    return " ".join(filter(None, [selection(table), count, *more]))


def _hollow_note(curves: Sequence[Curve]) -> str:
    bases = {basis for curve in curves for basis in curve.bases}
    if claims.ONLY_CHECKED in bases:
        return "Hollow points were only checked, or not wholly simulated."
    others = [name for name in claims.BASES[1:] if any(name in basis for basis in bases)]
    return f"The cycles of hollow points are partly {' or '.join(others)}." if others else ""


def _gpu_curves(name: str, rows: pd.DataFrame, x: str) -> list[Curve]:
    """The GPU times that these rows were compared with. Each label says whether it is measured or a model."""
    if "gpu.seconds" not in rows:
        return []
    return [_curve(", ".join(filter(None, [f"{device} ({source})", name])), part, x, "gpu.seconds", [])
            for (device, source), part in rows.dropna(subset=["gpu.seconds"]).groupby(["gpu.device", "gpu.source"])]


def scaling(table: pd.DataFrame, x: str | None = None, y: str | None = None) -> Chart:
    """y against x, with a curve for each setting of the other swept keys."""
    keys = _varying_keys(table)
    if x is None:
        x = "pes" if "pes" in table and table["pes"].nunique() > 1 else (keys or table.attrs["swept_keys"])[0]
    y = y or "seconds"
    rows = finished(table, [x, y])
    if not _holds_numbers(rows[y]):
        held = "true or false" if pd.api.types.is_bool_dtype(rows[y]) else "text"
        raise ResultError(f"the column '{y}' holds {held}, not numbers. --where {y}=VALUE picks points by it")
    others = [key for key in keys if key != x and rows.groupby(x)[key].nunique(dropna=False).max() > 1]
    groups = list(rows.groupby(pd.Series(_words(rows, others), rows.index), sort=False))
    curves = [_curve(name, part, x, y, keys) for name, part in groups]
    # Curves that differ only in what a GPU does not care about, such as placement, share their GPU lines.
    gpu_curves = _gpu_curves("", rows, x) if y == "seconds" else []
    if any(len(set(zip(curve.x, curve.y))) != len(set(curve.x)) for curve in gpu_curves):
        gpu_curves = [curve for name, part in groups for curve in _gpu_curves(name, part, x)]
    return Chart(label_of(table, x), label_of(table, y), curves, gpu_curves, _note(table, rows, _hollow_note(curves)))


def pareto(table: pd.DataFrame) -> Chart:
    """The first two objectives of `wsesim collect --pareto`: every point, and then the front."""
    objectives = table.attrs["pareto_objectives"]
    columns = [objective.rpartition(":")[2] for objective in objectives]
    if len(columns) < 2:
        raise ResultError("the sweep has no Pareto front. `wsesim collect DIR --pareto pes,cycles` marks one")
    x, y, *unseen = columns
    rows = finished(table, [*columns, "pareto"])
    keys = list(dict.fromkeys(_varying_keys(table) + unseen))
    everything = replace(_curve("all points", rows, x, y, keys), is_joined=False)
    # With more objectives, a line through the front would pass through points that these two axes show as beaten.
    front = replace(_curve("Pareto front", rows[rows["pareto"]], x, y, keys), is_joined=not unseen)
    aims = [f"{'higher' if objective.startswith('max:') else 'lower'} {column}"
            for objective, column in zip(objectives, columns)]
    about = f"The front is that of the whole sweep, for {', '.join(aims[:-1])} and {aims[-1]}."
    if unseen:
        about += f" A point of it that looks beaten here is better in {' or '.join(unseen)}, which has no axis."
    note = _note(table, rows, about, _hollow_note([everything]))
    return Chart(label_of(table, x), label_of(table, y), [everything, front], [], note)


def sweep_bars(table: pd.DataFrame) -> Bars:
    rows = finished(table, ["cycles"])
    if len(rows) > MOST_BARS:
        raise ResultError(f"{len(rows)} bars would be unreadable. --where picks at most {MOST_BARS} points")
    bars = job_bars(rows.to_dict("records"), _words(rows, _varying_keys(table) or table.attrs["swept_keys"]))
    return replace(bars, note=_note(table, rows, bars.note))


def where(table: pd.DataFrame, condition: str) -> pd.DataFrame:
    """The rows that meet "COLUMN=VALUE". An empty value picks those in which the column is unset."""
    name, has_value, value = (part.strip() for part in condition.partition("="))
    if not has_value:
        raise ResultError(f"--where {condition}: expected COLUMN=VALUE")
    _require_column(table, name)
    column = table[name]
    texts = column.astype(str).where(column.notna(), "")
    if _holds_numbers(column) and value:
        matches = column == pd.to_numeric(value, errors="coerce")
    else:
        is_flag = value.lower() in ("true", "false")
        typed = value.replace(" ", "")
        matches = texts.str.lower() == typed.lower() if is_flag else texts.str.replace(" ", "") == typed
    if not matches.any():
        raise ResultError(f"no point has {condition}. It takes: {'; '.join(texts.unique())}")
    rows = table[matches]
    rows.attrs = {**table.attrs, "conditions": [*table.attrs.get("conditions", []), f"{name}={value}"]}
    return rows

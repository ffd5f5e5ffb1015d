"""What is shown of a sweep, apart from how: the plots and the report both draw these."""
from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence

import pandas as pd

from .load import ResultError
from .run_views import CAUSES, Bars

MOST_BARS = 60


@dataclass(frozen=True)
class Curve:
    label: str
    x: list[Any]
    y: list[float]
    points: list[str]  # Each one's swept values, in words.


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    curves: list[Curve]
    gpu_curves: list[Curve]

    @property
    def has_numeric_x(self) -> bool:
        return not isinstance(self.curves[0].x[0], str)

    def is_wide(self, axis: str) -> bool:
        """Whether the values along "x" or "y" call for a logarithmic scale."""
        values = [value for curve in self.curves + self.gpu_curves for value in getattr(curve, axis)]
        if not values or isinstance(values[0], str):
            return False
        return bool(0 < 8 * min(values) <= max(values))


def finished(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The rows that ended well and have all of these columns."""
    rows = table[table["status"] == "ok"]
    if rows.empty:
        raise ResultError("no point of the sweep has the status ok")
    for column in columns:
        if column not in table:
            raise ResultError(f"the sweep has no column '{column}'. It has: {', '.join(table.columns)}")
    rows = rows.dropna(subset=list(columns))
    if rows.empty:
        raise ResultError(f"no point has {' and '.join(columns)}. Was the sweep run with --check?")
    return rows


def _require_numbers(rows: pd.DataFrame, column: str) -> None:
    if not pd.api.types.is_numeric_dtype(rows[column]):
        raise ResultError(f"the column '{column}' holds text, not numbers")


def _varying_keys(table: pd.DataFrame) -> list[str]:
    return [key for key in table.attrs["swept_keys"] if table[key].nunique() > 1]


def _words(rows: pd.DataFrame, keys: Sequence[str]) -> list[str]:
    """For each row, the values of these keys. A number needs its key's name, but a word speaks for itself."""
    def word(key: str, value: Any) -> str:
        name = key.rpartition(".")[2]
        if not isinstance(value, str):
            return f"{name} {value:.10g}"
        return f"{name} {value or 'unset'}" if value.lower() in ("true", "false", "auto", "") else value

    return [", ".join(word(key, rows.at[row, key]) for key in keys) for row in rows.index]


def _curve(label: str, rows: pd.DataFrame, x: str, y: str, keys: Sequence[str]) -> Curve:
    if pd.api.types.is_numeric_dtype(rows[x]):
        rows = rows.sort_values(x, kind="stable")
    return Curve(label, rows[x].tolist(), rows[y].tolist(), _words(rows, keys))


def _label(column: str) -> str:
    names = {"pes": "PEs", "energy_estimate.joules": "estimated energy (J)", "seconds": "time (s)"}
    return names.get(column, column)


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
    _require_numbers(rows, y)
    others = [key for key in keys if key != x and rows.groupby(x)[key].nunique().max() > 1]
    groups = list(rows.groupby(pd.Series(_words(rows, others), rows.index), sort=False))
    curves = [_curve(name, part, x, y, keys) for name, part in groups]
    if y != "seconds":
        return Chart(_label(x), _label(y), curves, [])
    # Curves that differ only in what a GPU does not care about, such as placement, share their GPU lines.
    shared = _gpu_curves("", rows, x)
    if all(len(set(zip(curve.x, curve.y))) == len(set(curve.x)) for curve in shared):
        return Chart(_label(x), _label(y), curves, shared)
    return Chart(_label(x), _label(y), curves, [c for name, part in groups for c in _gpu_curves(name, part, x)])


def pareto(table: pd.DataFrame) -> Chart:
    """The first two objectives of `wsesim collect --pareto`: every point, and then the front."""
    objectives = [objective.rpartition(":")[2] for objective in table.attrs["pareto_objectives"]]
    if len(objectives) < 2:
        raise ResultError("the sweep has no Pareto front. `wsesim collect DIR --pareto pes,cycles` marks one")
    x, y = objectives[:2]
    rows = finished(table, [x, y])
    keys = _varying_keys(table)
    curves = [_curve("all points", rows, x, y, keys), _curve("Pareto front", rows[rows["pareto"]], x, y, keys)]
    return Chart(_label(x), _label(y), curves, [])


def sweep_bars(table: pd.DataFrame) -> Bars:
    rows = finished(table, ["cycles"])
    if len(rows) > MOST_BARS:
        raise ResultError(f"{len(rows)} bars would be unreadable. --where picks at most {MOST_BARS} points")
    # The shares are those of the kernel, whose PEs are idle while the host link works.
    kernel = rows.get("kernel_cycles", rows["cycles"]).fillna(rows["cycles"])
    cycles = pd.DataFrame({cause: rows[f"share.{cause}"] * kernel for cause in CAUSES})
    cycles["idle"] += rows["cycles"] - kernel
    cycles.index = _words(rows, _varying_keys(table))
    return Bars(cycles, "Time of the mean PE")


def where(table: pd.DataFrame, condition: str) -> pd.DataFrame:
    """The rows that meet "COLUMN=VALUE"."""
    column, _, value = condition.partition("=")
    finished(table, [column])
    if pd.api.types.is_numeric_dtype(table[column]):
        rows = table[table[column] == pd.to_numeric(value, errors="coerce")]
    else:
        rows = table[table[column].str.replace(" ", "") == value.replace(" ", "")]
    if rows.empty:
        raise ResultError(f"no point has {condition}. It takes: {'; '.join(map(str, table[column].unique()))}")
    return rows

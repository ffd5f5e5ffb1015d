"""What is shown of a run, apart from how: the plots and the report both draw these."""
from __future__ import annotations

from dataclasses import dataclass

import pandas as pd
import xarray as xr

# In the order of stacking, with colours that colour-blind readers can tell apart (Okabe and Ito).
CAUSES = {
    "arithmetic": "#0072b2",
    "overhead": "#56b4e9",
    "input_wait": "#e69f00",
    "output_wait": "#d55e00",
    "idle": "#cccccc",
}


@dataclass(frozen=True)
class Bars:
    """Cycles, with a row for each bar and a column for each cause."""

    cycles: pd.DataFrame
    title: str


def title_of(run: xr.Dataset) -> str:
    """The arrays cover what was simulated, which is only a part of a run whose length is extrapolated."""
    title = "{kernel} on {width} x {height} PEs of {preset}, {simulated_cycles:,} cycles".format_map(run.attrs)
    is_whole = run.attrs["cycles"] == run.attrs["simulated_cycles"]
    return title if is_whole else f"{title} of {run.attrs['cycles']:,}"


def pe_maps(run: xr.Dataset) -> dict[str, xr.DataArray]:
    return {str(name): array for name, array in run.data_vars.items() if array.dims == ("y", "x")}


def link_maps(run: xr.Dataset) -> dict[str, xr.DataArray]:
    return {str(side): run["wavelets"].sel(direction=side) for side in run["direction"].values}


def run_bars(run: xr.Dataset) -> Bars:
    """The mean PE, beside the busiest one."""
    at = {axis: run.attrs[f"busiest_pe.{axis}"] for axis in "xy"}
    rows = {
        "mean PE": [float(run[f"{cause}_cycles"].mean()) for cause in CAUSES],
        "busiest PE ({x}, {y})".format_map(at): [float(run[f"{cause}_cycles"].sel(at)) for cause in CAUSES],
    }
    return Bars(pd.DataFrame(list(rows.values()), index=list(rows), columns=list(CAUSES)), title_of(run))


def activity(run: xr.Dataset) -> tuple[list[int], list[float]]:
    """The edges of the bins in cycles, and the percentage of PEs that were busy in each."""
    edges = [*run["cycle"].values.tolist(), run.attrs["simulated_cycles"]]
    return edges, (100 * run["busy_pes"].values / run.attrs["pes"]).tolist()

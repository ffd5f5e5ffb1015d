"""Plots of what a stencil computed: a slice of a field, and the traces of its receivers."""
from __future__ import annotations

import matplotlib
import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from .load import Location, ResultError, load_run
from .plots import COLORS, STYLE, new_figure

AXES = ("x", "y", "z")


def load_outputs(location: Location) -> xr.Dataset:
    """The outputs that a run stored, with its figures."""
    load_run(location)  # A file that is no run has a better reason.
    try:
        return load_run(location, "values/output")
    except ResultError as error:
        raise ResultError(f"{location} has no values. Run it with output.values: true") from error


def _plane(values: xr.DataArray, at: str | None) -> tuple[str, int]:
    if at is None:
        axis = min(reversed(AXES), key=lambda name: values.sizes[name] > 1)
        return axis, values.sizes[axis] // 2
    axis, _, cell = (part.strip() for part in at.lower().partition("="))
    if axis not in AXES or not cell.isdecimal() or int(cell) >= values.sizes[axis]:
        sizes = ", ".join(f"{name}=0 to {values.sizes[name] - 1}" for name in AXES)
        raise ResultError(f"--at {at}: expected a plane of the grid: {sizes}")
    return axis, int(cell)


@matplotlib.rc_context(STYLE)
def field(outputs: xr.Dataset, name: str | None = None, at: str | None = None) -> Figure:
    """`at` is a plane such as "z=10". Values of both signs get a scale that is white at 0."""
    names = [str(key) for key, array in outputs.data_vars.items() if array.dims == AXES]
    name = names[0] if name is None and names else name
    if name not in names:
        raise ResultError(f"the run has no field{f' {name!r}' if name else ''}. It has: {', '.join(names) or 'none'}")
    axis, cell = _plane(outputs[name], at)
    plane = outputs[name].isel({axis: cell})
    shown = np.ma.masked_invalid(plane.values.T)
    has_both_signs = bool(shown.count()) and shown.min() < 0 < shown.max()
    limit = np.abs(shown).max() if has_both_signs else None
    steps = outputs.attrs.get("stencil.steps_simulated")
    figure = new_figure(5, 4, f"After {steps:,} steps.")
    axes = figure.subplots()
    image = axes.imshow(shown, cmap="RdBu_r" if has_both_signs else "viridis", vmin=limit and -limit, vmax=limit,
                        aspect="equal" if 0.25 <= shown.shape[0] / shown.shape[1] <= 4 else "auto")
    axes.set(xlabel=plane.dims[0], ylabel=plane.dims[1])
    figure.colorbar(image, ax=axes, label=name)
    figure.suptitle(name if outputs.sizes[axis] == 1 else f"{name} at {axis} = {cell}")
    return figure


@matplotlib.rc_context(STYLE)
def traces(outputs: xr.Dataset) -> Figure:
    """One above the other, each scaled to its own largest value."""
    if "receivers" not in outputs:
        raise ResultError("the run has no traces. Give it kernel.receivers")
    recorded = outputs["receivers"].values
    largest = np.abs(np.nan_to_num(recorded, posinf=0, neginf=0)).max(axis=0)
    count = len(largest)
    figure = new_figure(6, min(1.6 + 0.5 * count, 8), "Each trace is scaled to its own largest magnitude.")
    axes = figure.subplots()
    axes.plot(np.arange(count) - 0.48 * recorded / np.where(largest > 0, largest, 1), color=COLORS[0], linewidth=1)
    labelled = range(0, count, 1 + count // 20)
    axes.set_yticks(labelled, [f"{number} (up to {largest[number]:.2g})" for number in labelled])
    axes.set(xlabel="step", ylabel="receiver", ylim=(count - 0.4, -0.6))
    return figure

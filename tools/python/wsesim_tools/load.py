"""Reads the HDF5 files of `wsesim run` and `wsesim collect`."""
from __future__ import annotations

import io
import os
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator, Union

import h5py
import numpy as np
import pandas as pd
import xarray as xr

Location = Union[str, "os.PathLike[str]"]

FORMAT_VERSION = 1
RUN_GROUPS = ("pe", "link", "time", "phase")


class ResultError(ValueError):
    """A file is not the result that was asked for, or lacks what a plot needs."""


@contextmanager
def _opened(path: Path) -> Iterator[h5py.File]:
    try:
        # Through a Python file, HDF5 takes no lock, which Lustre and NFS may refuse.
        stream = io.FileIO(path)
    except OSError as error:
        raise ResultError(f"cannot read {path}: {error.strerror}") from error
    with stream:
        try:
            file = h5py.File(stream, "r")
        except OSError as error:
            raise ResultError(f"{path} is not a whole HDF5 file") from error
        with file:
            if file.attrs.get("format_version") != FORMAT_VERSION:
                raise ResultError(f"{path} is not a result of wsesim in format {FORMAT_VERSION}")
            yield file


def _values(dataset: h5py.Dataset) -> Any:
    return dataset.asstr()[()] if h5py.check_string_dtype(dataset.dtype) else dataset[()]


def _arrays(group: h5py.Group) -> Iterator[tuple[str, xr.DataArray]]:
    for name, dataset in group.items():
        if isinstance(dataset, h5py.Dataset) and not h5py.h5ds.is_scale(dataset.id):
            axes = [(axis[0].name.rpartition("/")[2], _values(axis[0])) for axis in dataset.dims]
            yield name, xr.DataArray(_values(dataset), axes, attrs={"units": dataset.attrs["units"]})


def is_sweep(location: Location) -> bool:
    """Whether this is the folder of a sweep, or its table."""
    path = Path(location)
    if path.is_dir() or path.name == "results.csv":
        return True
    with _opened(path) as file:
        return "swept_keys" in file.attrs


def load_run(location: Location, group: str | None = None) -> xr.Dataset:
    """The arrays of one group, or by default of pe, link, time and phase. The figures are in `attrs`."""
    path = Path(location)
    with _opened(path) as file:
        if "pe" not in file:
            raise ResultError(f"{path} holds no simulated run. {file.attrs.get('message', '')}".strip())
        if group is not None and group not in file:
            raise ResultError(f"{path} has no group '{group}'. It has: {', '.join(file)}")
        arrays = dict(pair for name in ([group] if group else RUN_GROUPS) for pair in _arrays(file[name]))
        figures = {key: np.asarray(value).item() for key, value in file.attrs.items()}
    return xr.Dataset(arrays, attrs=figures)


def load_sweep(location: Location) -> pd.DataFrame:
    """The table of a collected sweep. `attrs` lists its `swept_keys` and `pareto_objectives`."""
    path = Path(location)
    if path.is_dir() or path.name == "results.csv":
        path = (path if path.is_dir() else path.parent) / "results.h5"
        if not path.exists():
            raise ResultError(f"{path} is not there. `wsesim collect {path.parent}` makes it")
    with _opened(path) as file:
        if "swept_keys" not in file.attrs:
            raise ResultError(f"{path} holds one run, not a sweep")
        table = pd.DataFrame({name: _values(file[name]) for name in file.attrs["columns"].splitlines()})
        lists = {key: file.attrs[key].splitlines() for key in ("swept_keys", "pareto_objectives")}
    for flag in {"verified", "pareto"}.intersection(table.columns):
        table[flag] = table[flag].astype("boolean")
    table.attrs.update(lists)
    return table

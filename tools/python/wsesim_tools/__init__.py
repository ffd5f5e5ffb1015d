"""Loads the results of wsesim: a run as xarray, and a sweep as pandas."""
from .load import ResultError, load_run, load_sweep

__all__ = ["ResultError", "load_run", "load_sweep"]

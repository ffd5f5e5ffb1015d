"""Writes a file so that it is either whole or as it was."""
from __future__ import annotations

import os
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator


@contextmanager
def draft_of(path: str) -> Iterator[Path]:
    """A temporary name with the same ending. It takes the place of `path` unless an exception comes first."""
    destination = Path(path).resolve()  # So that a link is written through.
    draft = destination.with_name(f".wsesim-plot.{os.getpid()}.partial{Path(path).suffix}")
    try:
        yield draft
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)

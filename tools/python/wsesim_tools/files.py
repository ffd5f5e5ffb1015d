"""Writes a plot or a report so that nothing is lost: it is whole or as it was, and replaces only an earlier one."""
from __future__ import annotations

import errno
import os
import secrets
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from .load import ResultError

MARK = "Drawn by wsesim-plot"

# By a file's ending: how ours begin, and what they hold. A paper that includes a plot may hold its mark, but
# does not begin as matplotlib's PDF does.
SIGNS = {
    ".png": (b"\x89PNG", b"Software\0" + MARK.encode()),
    ".pdf": (b"%PDF-1.4\n%\xac\xdc \xab\xba\n", MARK.encode()),
    ".svg": (b"<?xml", MARK.encode()),
    ".eps": (b"%!PS", MARK.encode()),
    ".html": (b"<!DOCTYPE html>", b'<section id="maps" hidden>'),
}


def _is_earlier_output(path: Path, suffix: str) -> bool:
    if suffix not in SIGNS:
        return False
    opening, sign = SIGNS[suffix]
    with path.open("rb") as file:
        return file.read(len(opening)) == opening and sign in file.read()


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Raises a ResultError for a file that is not ours, and an OSError for one that may not be written."""
    file = Path(path)
    if not file.exists():
        return
    if not file.is_file():
        raise OSError(errno.EINVAL, "it is not a plain file")
    if file.stat().st_size > 0 and not _is_earlier_output(file, file.suffix.lower()):
        raise ResultError(f"{path} exists, and wsesim-plot did not mark it as its own. Remove it, or use another name")
    # The mode counts for root too, whom the system would let through.
    if not file.stat().st_mode & 0o222 or not os.access(file, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")


@contextmanager
def draft_of(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A temporary name with the same ending. It takes the place of `path` unless an exception comes first."""
    check_replaceable(path)
    destination = Path(path).resolve()  # So that a link is written through.
    # Process ids would not do, since containers that share a folder also share those.
    draft = destination.with_name(f".wsesim-plot.{secrets.token_hex(8)}.partial{Path(path).suffix}")
    try:
        draft.touch(0o600 if destination.exists() else 0o666, exist_ok=False)
        yield draft
        if destination.exists():
            with suppress(PermissionError):  # Only a member of a group may give a file to it.
                os.chown(draft, -1, destination.stat().st_gid)
            shutil.copymode(destination, draft)
        draft.replace(destination)
    finally:
        draft.unlink(missing_ok=True)

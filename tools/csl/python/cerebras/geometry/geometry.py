"""Points and rectangles of PEs, for SdkLayout."""

from typing import NamedTuple


class IntVector(NamedTuple):
    x: int
    y: int


class IntRectangle(NamedTuple):
    """From `origin` up to the opposite corner `end`, which is left out. That is how the vendor's examples use it."""

    origin: IntVector
    end: IntVector

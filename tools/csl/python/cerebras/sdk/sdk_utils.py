"""Helpers for 16-bit data and for timestamps."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._transfers import Array


def memcpy_view(arr: Array, dtype: Any) -> Array:
    """A view, which can be written, of the low 8, 16 or 32 bits of each item of a 32-bit array."""
    size = np.dtype(dtype).itemsize
    if arr.dtype.itemsize != 4 or size > 4:
        raise ValueError(f"memcpy_view needs an array of 32-bit items and a type no wider, not {arr.dtype} and "
                         f"{np.dtype(dtype)}")
    return arr[..., np.newaxis].view(dtype)[..., 0]


def input_array_to_u32(np_arr: Array, sentinel: int | None, fast_dim_sz: int) -> Array:
    """A wavelet for each value. Unless `sentinel` is None, a 16-bit value gets its innermost index as the high half."""
    values = np.ravel(np_arr)
    if values.dtype.itemsize == 4:
        return values.view(np.uint32)
    if values.dtype.itemsize != 2:
        raise ValueError(f"input_array_to_u32 needs 16-bit or 32-bit items, not {values.dtype}")
    words = values.view(np.uint16).astype(np.uint32)
    if sentinel is not None:
        words |= (np.arange(words.size) % fast_dim_sz << 16).astype(np.uint32)
    return words


def cast_uint32(x: Any) -> Any:
    """The bits of a number, as call() takes them."""
    value = np.float32(x) if isinstance(x, float) else np.uint32(x % (1 << 32)) if isinstance(x, int) else x
    return np.uint32(value.view(f"u{value.itemsize}"))


def float_to_hex(f: Any) -> str:
    return hex(np.float32(f).view(np.uint32))


def make_u48(words: Array) -> Any:
    return np.int64(int(words[0]) + (int(words[1]) << 16) + (int(words[2]) << 32))


def sub_ts(words: Array) -> Any:
    """The cycles from the timestamp in the first three 16-bit words to that in the next three."""
    return make_u48(words[3:]) - make_u48(words[:3])


def calculate_cycles(timestamp_buf: Array) -> Any:
    """The same for three 32-bit items that hold those six words."""
    items = np.ravel(timestamp_buf)
    return sub_ts((items if items.dtype.itemsize == 4 else items.astype(np.float32)).view(np.uint16))

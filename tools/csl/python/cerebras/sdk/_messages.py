"""Lists of byte strings, as wsesim sends and stores them. kernels/csl/runtime/message.hpp has the format."""

from __future__ import annotations

import os
import socket
import struct
from typing import BinaryIO, Sequence, Union

Field = Union[int, str, bytes, memoryview]


def send(channel: socket.socket, fields: Sequence[Field]) -> None:
    parts = [os.fsencode(str(field)) if isinstance(field, (int, str)) else field for field in fields]
    channel.sendall(struct.pack(f"<{len(parts) + 1}Q", len(parts), *map(len, parts)))
    for part in filter(len, parts):
        channel.sendall(part)


def read(source: BinaryIO) -> list[bytes]:
    """Raises EOFError if the message is cut short."""
    def take(count: int) -> bytes:
        data = source.read(count)
        if len(data) < count:
            raise EOFError
        return data

    count, = struct.unpack("<Q", take(8))
    return [take(length) for length in struct.unpack(f"<{count}Q", take(8 * count))]

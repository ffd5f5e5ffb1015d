"""The connection to the wsesim that runs a program. kernels/csl/runtime/requests.hpp has the requests."""

from __future__ import annotations

import os
import socket
import subprocess
import sys
import threading
import weakref
from typing import Callable

from .._cslc import executable
from . import _messages
from ._folder import Folder

BAD_INPUT = b"2"


def _disconnect(channel: socket.socket, child: subprocess.Popen[bytes] | None) -> None:
    if child is not None:
        channel.shutdown(socket.SHUT_RDWR)
        child.wait()
    channel.close()


class Simulator:
    """Under `wsesim csl` it is a child, which ends when the socket closes. Under `wsesim run` it is the parent."""

    def __init__(self, folder: Folder) -> None:
        child = None
        parents_program = os.environ.get("WSESIM_CSL_PROGRAM")
        self.is_parent = parents_program is not None
        if parents_program is None:
            self._channel, theirs = socket.socketpair()
            script = sys.argv if os.path.isfile(sys.argv[0]) else []
            with theirs:
                # In a session of its own, so that Ctrl-C reaches only the script.
                child = subprocess.Popen([executable(), "serve", folder.path, "--", *script], stdin=theirs.fileno(),
                                         start_new_session=True)
        elif os.path.samefile(parents_program, folder.path):
            self._channel = socket.socket(fileno=os.dup(int(os.environ["WSESIM_CSL_SOCKET"])))
        else:
            raise RuntimeError(f"as kernel.host, a script must open the folder that --name gives it, not {folder.path}")
        self._replies = self._channel.makefile("rb")
        self._lock = threading.Lock()
        self._failure = ""
        self.close = weakref.finalize(self, _disconnect, self._channel, child)
        # What takes the data of each stream out that has yet to end, by its command's number.
        self.receivers: dict[int, Callable[[bytes], None]] = {}

    def ask(self, *request: _messages.Field) -> bytes:
        with self._lock:
            if self._failure:
                raise RuntimeError(self._failure)
            self._failure = "an earlier command was interrupted, so the simulation cannot go on"
            code, value, *ended = self._exchange(request)
            self._failure = "" if code in (b"0", BAD_INPUT) else value.decode(errors="replace")
            if code != b"0":
                raise RuntimeError(value.decode(errors="replace"))
            for command, data in zip(ended[::2], ended[1::2]):
                self.receivers.pop(int(command))(data)
            return value

    def _exchange(self, request: tuple[_messages.Field, ...]) -> list[bytes]:
        try:
            _messages.send(self._channel, request)
        except ConnectionError:
            pass  # Its last reply may say why it has gone.
        try:
            return _messages.read(self._replies)
        except (EOFError, ConnectionError):
            return [b"1", b"wsesim ended without an answer. It may have been killed, or have run out of memory"]

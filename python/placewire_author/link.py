"""Messages to and from the harness. Each is a length, a header in JSON, and the header's blobs."""

import json
import os
import select
import socket
import threading
from collections.abc import Sequence
from typing import Any

Header = dict[str, Any]

_LENGTH_BYTES = 4


class Link:
    """This process ends when the harness does, whatever the problem's code is doing."""

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=descriptor)
        self._socket.set_inheritable(False)
        threading.Thread(target=self._await_hangup, daemon=True).start()

    def receive(self) -> tuple[Header, list[bytearray]]:
        length = int.from_bytes(self._read(_LENGTH_BYTES), "little")
        header = json.loads(self._read(length))
        return header, [self._read(size) for size in header["sizes"]]

    def send(self, header: Header, blobs: Sequence[memoryview] = ()) -> None:
        text = json.dumps({**header, "sizes": [blob.nbytes for blob in blobs]}).encode()
        self._socket.sendall(len(text).to_bytes(_LENGTH_BYTES, "little") + text)
        for blob in blobs:
            self._socket.sendall(blob)

    def _read(self, size: int) -> bytearray:
        data = bytearray(size)
        rest = memoryview(data)
        while rest:
            count = self._socket.recv_into(rest)
            if count == 0:
                raise ConnectionError
            rest = rest[count:]
        return data

    def _await_hangup(self) -> None:
        watch = select.poll()
        watch.register(self._socket, select.POLLHUP)
        watch.poll()
        os._exit(0)

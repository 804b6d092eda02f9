"""Parses the body of a device's reply. See docs/formats.md."""

import struct
from typing import Any


class ReplyReader:
    def __init__(self, body: bytes) -> None:
        self._body, self._offset = body, 0

    @property
    def is_exhausted(self) -> bool:
        return self._offset == len(self._body)

    def read_numbers(self, layout: str) -> tuple[Any, ...]:
        """Read little-endian values in the `struct` format `layout`."""
        values = struct.unpack_from(f"<{layout}", self._body, self._offset)
        self._offset += struct.calcsize(f"<{layout}")
        return values

    def read_text(self) -> str:
        """Read a NUL-terminated string."""
        start, self._offset = self._offset, self._body.index(0, self._offset) + 1
        return self._body[start : self._offset - 1].decode(errors="replace")

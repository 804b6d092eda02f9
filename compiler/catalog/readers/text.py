"""Reads a file as bytes or as text."""

import io
import re
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import BynameError
from . import ReadOptions
from .encoding import decode_bytes, find_decoding_error
from .rows import check_count

MAX_FILE_BYTES = 1 << 29


@dataclass(frozen=True)
class Text:
    path: Path
    content: str
    notes: tuple[str, ...]  # see `Decoded`
    byte_error: str  # empty if every byte was decoded

    def split_lines(self) -> list[str]:
        """Return the lines with their terminators: LF, CR or CRLF."""
        terminator_count = max(self.content.count("\n"), self.content.count("\r"))
        check_count(self.path, terminator_count - 1, "lines")
        return io.StringIO(self.content, newline="").readlines()

    def check_decoded(self) -> None:
        """Raise `BynameError` for the first byte that is invalid or ambiguous."""
        if self.byte_error:
            for line_number, line in enumerate(self.split_lines(), 1):
                if message := find_decoding_error(line, self.byte_error):
                    raise BynameError(f"{self.path}:{line_number}: {message}")


def read_bytes(path: Path) -> bytes:
    """Return the content of `path`. Raise `BynameError` if it is unreadable or larger than `MAX_FILE_BYTES`."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= MAX_FILE_BYTES and len(data := file.read(MAX_FILE_BYTES + 1)) <= MAX_FILE_BYTES:
                return data
    except OSError as error:
        raise BynameError(f"{path}: cannot read the file: {error.strerror}") from error
    raise BynameError(f"{path}: the file is larger than the limit of {MAX_FILE_BYTES >> 20} MB")


def decode_text(path: Path, data: bytes, encoding: str | None) -> Text:
    """Decode `data`, the content of `path`, escaping undecoded bytes. Raise `BynameError` if it is binary or blank."""
    decoded = decode_bytes(data, encoding)
    if decoded is None or decoded.content.count("\0", 0, 16) > 1:
        raise BynameError(
            f"{path}:1: the file is not text in {encoding or 'a detectable encoding'}. "
            "Save it as UTF-8, or pass its encoding, as in --encoding utf-16-le."
        )
    content = decoded.content
    if content.startswith("```"):  # The text was copied from a page, with its code fence.
        content = re.sub(r"(?<![^\r\n])```[^\r\n]*", "", content)
    if not content or content.isspace():
        raise BynameError(f"{path}: the file is empty")
    has_undecoded_bytes = find_decoding_error(content, decoded.byte_error)
    return Text(path, content, decoded.notes, decoded.byte_error if has_undecoded_bytes else "")


def decode_catalog(path: Path, data: bytes, options: ReadOptions) -> Text:
    """Like `decode_text`, but an undecoded byte is an error if it may be in a heading that `options` selects."""
    text = decode_text(path, data, options.encoding)
    if any(not heading.isascii() and heading not in text.content.lower() for heading in options.fields_by_heading):
        text.check_decoded()
    return text


def read_text(path: Path, encoding: str | None = None) -> Text:
    """Return the text of `path`, all of which must decode. `encoding` is detected if it is None."""
    text = decode_text(path, read_bytes(path), encoding)
    text.check_decoded()
    return text

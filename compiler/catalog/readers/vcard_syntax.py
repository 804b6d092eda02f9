"""Parses vCard 2.1, 3.0 and 4.0 into cards of decoded properties. Each property may have its own character set, so
lines are unfolded as bytes."""

import binascii
import codecs
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from vobject.base import ParseError, parseLine

from ...core.errors import BynameError
from .encoding import UNDECODED_BYTE, decode_as, find_decoding_error
from .rows import Table, ValidationError, check_count
from .text import decode_text, read_bytes

UNDECODED = "\udcff"  # occurs in a value that has an entry in `Card.errors`

_NAME = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:[\w-]+\.)?([\w-]+) *[;:]")
_HEAD = re.compile(rb'(?:[^:"]|"[^"]*")*(?=:)')  # the name and the parameters
_DEFAULT_PREFERENCE = 101  # PREF is 1 to 100, and the lowest wins


@dataclass(slots=True)
class _Property:
    name: str
    line: int
    segments: list[bytes]  # the first physical line, then the folded ones with their leading whitespace
    data: bytes = b""
    preference: int = _DEFAULT_PREFERENCE
    value: str = ""


@dataclass
class Card:
    line: int
    properties: dict[str, list[_Property]] = field(default_factory=dict)  # by lower-case name
    errors: list[str] = field(default_factory=list)  # of the properties that could not be decoded

    def get_values(self, name: str) -> list[str]:
        """Return the non-empty, still escaped values of the property `name`, the preferred one first."""
        if name not in self.properties:
            return []
        return [item.value for item in sorted(self.properties[name], key=lambda item: item.preference) if item.value]

    def get_raw_values(self, name: str) -> list[str]:
        """Return the values of the property `name` for hashing, without applying its parameters."""
        lines = (_unfold_line(item.segments, keep_whitespace=False) for item in self.properties.get(name, ()))
        return [line.partition(b":")[2].decode(errors="replace").strip() for line in lines]

    def add_error(self, item: _Property, message: str) -> None:
        """Record that `item` is unreadable. If it has undecoded bytes, only the components with them are."""
        self.errors.append(f"{item.name.upper()} on line {item.line}: {message}")
        item.value = UNDECODED_BYTE.sub(UNDECODED, item.value) or UNDECODED


def _split_properties(data: bytes) -> Iterator[_Property]:
    """Yield the logical lines of `data`, with quoted-printable soft line breaks removed."""
    item, has_soft_break = None, False
    for line_number, line in enumerate(data.splitlines(), 1):
        if item and has_soft_break and line.strip().upper() != b"END:VCARD":
            item.segments.append(b" " + line)
        elif item and line[:1] in (b" ", b"\t") and not line.strip().upper().endswith(b":VCARD"):
            item.segments.append(line)
        else:
            if item:
                yield item
            match = _NAME.match(line)
            item = _Property(match[1].decode().lower(), line_number, [line[match.start(1) :]]) if match else None
        has_soft_break = bool(item and line.rstrip().endswith(b"=") and _is_quoted_printable(item.segments))
        if item and has_soft_break:
            item.segments[-1] = item.segments[-1].rstrip()[:-1]
    if item:
        yield item


def _is_quoted_printable(segments: list[bytes]) -> bool:
    return b"QUOTED-PRINTABLE" in _unfold_line(segments[:4], keep_whitespace=False).partition(b":")[0].upper()


def _unfold_line(segments: list[bytes], keep_whitespace: bool) -> bytes:
    """Join `segments`. Whitespace between two non-ASCII bytes that could be one UTF-8 character is never kept."""
    line = bytearray(segments[0])
    for segment in segments[1:]:
        is_inside_character = line[-1:] >= b"\x80" and b"\x80" <= segment[1:2] <= b"\xbf"
        line += segment if keep_whitespace and not is_inside_character else segment[1:]
    return bytes(line)


def _group_cards(data: bytes, names: Collection[str], errors: list[ValidationError]) -> Iterator[Card]:
    """Yield the cards of `data` with the properties in `names`, and append structural errors to `errors`."""
    open_cards: list[Card] = []  # In 2.1, a card may contain its agent's.
    previous_name = ""
    for item in _split_properties(data):
        if item.name == "begin":
            if open_cards and previous_name != "agent":
                errors.append((open_cards.pop().line, "the card has no END:VCARD"))
            open_cards.append(Card(item.line))
        elif item.name == "end" and open_cards:
            card = open_cards.pop()
            if not open_cards:
                yield card
        elif item.name in names and open_cards:
            open_cards[-1].properties.setdefault(item.name, []).append(item)
        elif item.name in ("fn", "n"):
            errors.append((item.line, f"{item.name.upper()} is outside a card: BEGIN:VCARD is missing"))
        previous_name = item.name
    errors += [(card.line, "the card has no END:VCARD. Is the file truncated?") for card in open_cards]


@lru_cache(maxsize=256)
def _parse_parameters(head: bytes) -> tuple[str, str, int]:
    """Return the transfer encoding, the character set and the preference in `head`. The first two may be empty."""
    _, parameters, _, _ = parseLine(re.sub(r"\s", "", head.decode("latin-1").upper()) + ":")
    values = {parameter[0]: parameter[-1] for parameter in parameters}
    words = {word for parameter in parameters for word in parameter}
    transfer_encoding = (
        "BASE64" if values.get("ENCODING") == "B" else min(words & {"QUOTED-PRINTABLE", "BASE64"} or {""})
    )
    preference = values.get("PREF", "")
    default_preference = 1 if "PREF" in words else _DEFAULT_PREFERENCE
    return (
        transfer_encoding,
        values.get("CHARSET", ""),
        int(preference) if preference.isdecimal() else default_preference,
    )


def _extract_data(item: _Property, is_version_2: bool) -> tuple[bool, str]:
    """Set `item.data` and `item.preference`. Return whether it had a transfer encoding, and its character set."""
    line = _unfold_line(
        item.segments, is_version_2 and len(item.segments) > 1 and not _is_quoted_printable(item.segments)
    )
    head = _HEAD.match(line)
    if head is None:
        raise ParseError("no colon")
    transfer_encoding, charset, item.preference = _parse_parameters(head[0])
    item.data = line[head.end() + 1 :].strip()
    if transfer_encoding:
        item.data = (binascii.a2b_base64 if transfer_encoding == "BASE64" else binascii.a2b_qp)(item.data)
    return bool(transfer_encoding), charset


def _set_value(card: Card, item: _Property, value: str, byte_error: str) -> None:
    item.value = value
    if message := find_decoding_error(value, byte_error):
        card.add_error(item, message)


def _decode_together(path: Path, items: list[tuple[Card, _Property]], encoding: str | None) -> tuple[str, ...]:
    """Decode `items` as one text, since one value is too short to detect an encoding. Return the notes."""
    values = [item.data.replace(b"\n", b"\r").replace(b"\0", b"") for _, item in items]
    text = decode_text(path, b"\n".join([b"vCard", *values, b""]), encoding)  # The first line prevents an empty text.
    for (card, item), value in zip(items, text.content.split("\n")[1:], strict=False):
        _set_value(card, item, value.replace("\r\r", "\r").replace("\r", "\n"), text.byte_error)
    return text.notes


def _decode_cards(path: Path, cards: list[Card], names: Collection[str], encoding: str | None) -> tuple[str, ...]:
    """Set the value of each property in `names`. Return the notes."""
    undeclared: dict[bool, list[tuple[Card, _Property]]] = {}  # by whether they had a transfer encoding
    for card in cards:
        is_version_2 = card.get_raw_values("version") == ["2.1"]
        for item in (item for name, items in card.properties.items() if name in names for item in items):
            try:
                is_transfer_encoded, charset = _extract_data(item, is_version_2)
                if not charset or (encoding and not is_transfer_encoded):
                    undeclared.setdefault(is_transfer_encoded, []).append((card, item))
                elif not is_transfer_encoded and item.data.decode(errors="ignore").encode() == item.data:
                    item.value = item.data.decode()  # An editor that converts a file to UTF-8 does not change CHARSET.
                else:
                    _set_value(card, item, decode_as(item.data, charset).content, f"is not valid in CHARSET={charset}")
            except ParseError:
                card.add_error(item, "expected NAME;PARAMETERS:value")
            except binascii.Error:
                card.add_error(item, "the value is not valid BASE64")
            except BynameError:
                card.add_error(item, f"CHARSET={charset} is not a known encoding")
    return tuple(note for items in undeclared.values() for note in _decode_together(path, items, encoding))[:1]


def read_cards(
    path: Path, encoding: str | None, decoded_names: Collection[str], raw_names: Collection[str]
) -> tuple[list[Card], Table]:
    """Return the cards in `path`, and a table without rows that has the errors and notes. Cards keep the properties in
    `decoded_names` and `raw_names`. `encoding` applies to the file, and to transfer-encoded values without CHARSET."""
    data = read_bytes(path)
    if b"\0" in data[:16] or not data.removeprefix(codecs.BOM_UTF8).strip():  # UTF-16, UTF-32 or an empty file
        content = decode_text(path, data, encoding).content
        data, encoding = UNDECODED_BYTE.sub(UNDECODED, content).encode(errors="surrogateescape"), "utf-8"
    check_count(path, data.count(b"BEGIN:") + data.count(b"begin:"), "cards")
    errors: list[ValidationError] = []
    cards = list(_group_cards(data, {"version", *decoded_names, *raw_names}, errors))
    return cards, Table((), (), tuple(errors), _decode_cards(path, cards, decoded_names, encoding))

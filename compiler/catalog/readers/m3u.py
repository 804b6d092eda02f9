"""M3U playlists, plain and extended."""

import re
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from ...core.errors import BynameError
from . import ReadOptions
from .rows import Row, RowNumber, Table, ValidationError, format_omission_note
from .text import decode_catalog, read_bytes

# The length in seconds, any attributes, and the title. A comma inside an attribute's quotes is not a separator.
_INFO = re.compile(
    r'#EXTINF:\s*(?P<length>[-\d.]*)(?P<attributes>(?:[^",]|"[^"]*")*)(?:,(?P<title>.*))?', re.IGNORECASE
)
_ATTRIBUTE = re.compile(r'(?<![\w-])([\w-]+)="([^"]*)"')
_DASH = re.compile(r"\s[-–—]\s")
_TRACK_NUMBER = re.compile(r"(?:\d-)?(?:\d{1,2}(?:\.| -)|0\d) +")
_TAGS = {"#EXTART": "artist", "#EXTALB": "album", "#EXTGENRE": "genre", "#EXTGRP": "group-title"}
_MAX_LINE = 100_000


def _get_file_title(location: str) -> str:
    stem = PureWindowsPath(unquote(location) if location.lower().startswith("file:") else location).stem
    number = _TRACK_NUMBER.match(stem)
    return stem[number.end() :] if number else stem


def _parse_track(location: str, cells: dict[str, str], has_duration: bool) -> dict[str, str]:
    """Return the name and qualifier from "Artist - Title". The title of a stream without a duration is not split."""
    is_remote = "://" in location and not location.lower().startswith("file:")
    title = cells.get("title") or cells.get("tvg-name") or ("" if is_remote else _get_file_title(location))
    artist, *rest = _DASH.split(title, maxsplit=1)
    if rest and (has_duration or not is_remote) and cells.get("artist", artist) == artist:
        return {"name": rest[0].strip(), "qualifier": artist.strip()}
    return {"name": title.strip(), "qualifier": cells.get("artist", "")}


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return the tracks in `path`. The default id is the track's position, since its URI may contain a password."""
    text = decode_catalog(path, read_bytes(path), options)
    if "#EXT-X-TARGETDURATION" in text.content or "#EXT-X-STREAM-INF" in text.content:
        raise BynameError(f"{path}: the file lists the segments of one stream (HLS), which have no names")
    errors: list[ValidationError] = []
    tracks: list[Row] = []
    cells: dict[str, str] = {}
    start, has_duration = 0, False  # of the #EXTINF that awaits its location
    for number, line in enumerate(map(str.strip, text.split_lines()), 1):
        tag, _, value = line.partition(":")
        if tag.upper() == "#EXTINF":
            errors += [(start, "#EXTINF has no path or address under it")] if start else []
            start, info = number, _INFO.fullmatch(line[:_MAX_LINE])
            if info is None and line.count(",") == 1:  # An attribute's quote is unclosed, but the title is unambiguous.
                info = _INFO.fullmatch(line[:_MAX_LINE].replace(",", '",'))
            if info is None:
                errors.append((number, "#EXTINF has a quote that is not closed before its title"))
                continue
            cells |= {name.lower(): value.strip() for name, value in _ATTRIBUTE.findall(info["attributes"])}
            cells["title"], has_duration = (info["title"] or "").strip(), bool(re.match(r"0*[1-9]", info["length"]))
        elif tag.upper() in _TAGS and value.strip():
            cells[_TAGS[tag.upper()]] = value.strip()
        elif line and not line.startswith("#"):
            track_cells = {
                "id": RowNumber(len(tracks) + 1),
                "location": line,
                **_parse_track(line, cells, has_duration),
            }
            tracks.append(
                Row(start or number, cells | track_cells, stable_id=line.encode(errors="backslashreplace").decode())
            )
            cells, start, has_duration = {}, 0, False
    errors += [(start, "#EXTINF has no path or address under it. Is the file truncated?")] if start else []

    # A track that is played twice is one entry: two would always be ambiguous.
    first_rows = {(row["location"], row["name"]): row for row in reversed(tracks) if row["name"]}
    rows = tuple(row for row in tracks if first_rows.get((row["location"], row["name"])) is row)
    repeats = [row.line for row in tracks if first_rows.get((row["location"], row["name"]), row) is not row]
    notes = format_omission_note([row.line for row in tracks if not row["name"]], "with no title")
    notes += format_omission_note(repeats, "repeated")
    columns = tuple(dict.fromkeys(column for row in rows for column in row.cells))
    return [Table(columns, rows, tuple(errors), text.notes + notes, byte_error=text.byte_error)]

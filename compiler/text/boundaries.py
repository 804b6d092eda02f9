"""Finds the byte offsets at which a sentence may be split between a pattern's affixes and the mention."""

FIRST_WIDE_BYTE = 0xE3  # the lowest UTF-8 lead byte from U+3000 on, where scripts have no spaces


def _is_delimiter(byte: int) -> bool:
    return byte <= ord(" ") or byte in b",;:"


def _is_boundary(text: bytes, offset: int) -> bool:
    if offset in (0, len(text)):
        return True
    previous_offset = offset - 1
    while text[previous_offset] & 0xC0 == 0x80:
        previous_offset -= 1
    is_wide = max(text[previous_offset], text[offset]) >= FIRST_WIDE_BYTE
    return text[offset] & 0xC0 != 0x80 and (
        is_wide or _is_delimiter(text[previous_offset]) or _is_delimiter(text[offset])
    )


def find_start_boundaries(text: bytes) -> list[int]:
    """Return the offsets in `text` at which a mention may start, in ascending order."""
    return [offset for offset in range(len(text)) if not _is_delimiter(text[offset]) and _is_boundary(text, offset)]


def find_end_boundaries(text: bytes) -> list[int]:
    """Return the offsets in `text` at which a mention may end, in descending order."""
    return [
        offset
        for offset in range(len(text), 0, -1)
        if not _is_delimiter(text[offset - 1]) and _is_boundary(text, offset)
    ]


def trim_punctuation(text: bytes, start: int, stop: int) -> tuple[int, int]:
    """Return the range `(start, stop)` of `text` without quotes and final punctuation; or unchanged, if nothing
    would remain."""
    first, last = start, stop
    while first < last and text[first] == ord('"'):
        first += 1
    while first < last and (_is_delimiter(text[last - 1]) or text[last - 1] in b'".?!'):
        last -= 1
    return (first, last) if first < last else (start, stop)

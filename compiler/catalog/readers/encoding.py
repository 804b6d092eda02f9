"""Decodes bytes. A byte that is invalid or ambiguous becomes a lone surrogate, so that it is an error only in a field
that is used."""

import codecs
import math
import re
from dataclasses import dataclass

from ...core.errors import BynameError

_SURROGATE_BASE = 0xDC00  # plus the byte's value
UNDECODED_BYTE = re.compile("[\udc00-\udcff]")
_ESCAPE_HANDLER = "byname.escape"
_SAVE_HINT = 'Save the file as UTF-8 (in Excel, "CSV UTF-8" or xlsx), or pass --encoding'

# The best decoding is ambiguous if a different one has this fraction of its confidence. Windows-1252 is the most
# common, so only a tie is ambiguous. The detector overrates Korean and KOI8 on lists of names.
_AMBIGUITY_RATIOS = {"cp1252": 0.999, "cp949": 0.2, "koi8-r": 0.5, "koi8-u": 0.5}
_DEFAULT_AMBIGUITY_RATIO = 0.75


@dataclass(frozen=True)
class Decoded:
    content: str
    notes: tuple[str, ...] = ()  # which code page was detected
    byte_error: str = ""  # completes "byte 0xf8 ..." for an undecoded byte of `content`


def _escape_byte(error: UnicodeError) -> tuple[str, int]:
    """Like `surrogateescape`, which fails on the ASCII bytes of an invalid UTF-16 sequence."""
    assert isinstance(error, UnicodeDecodeError)
    return chr(_SURROGATE_BASE + error.object[error.start]), error.end


codecs.register_error(_ESCAPE_HANDLER, _escape_byte)


def find_decoding_error(text: str, byte_error: str) -> str | None:
    """Return the message for the first undecoded byte in `text`, or None. `byte_error` is that of its `Decoded`."""
    match = UNDECODED_BYTE.search(text) if byte_error and not text.isascii() else None
    return f"byte 0x{ord(match[0]) - _SURROGATE_BASE:02x} {byte_error}" if match else None


def decode_as(data: bytes, encoding: str) -> Decoded:
    """Decode `data` without its byte-order mark. Raise `BynameError` if `encoding` is unknown."""
    try:
        content = data.decode(encoding, _ESCAPE_HANDLER).removeprefix("\ufeff")
    except (LookupError, ValueError) as error:
        raise BynameError(f"there is no text encoding {encoding!r}. Try utf-8, cp1250 or shift_jis.") from error
    return Decoded(content, byte_error=f"is not valid {encoding}. {_SAVE_HINT}.")


def _get_word_at(content: str, index: int) -> str:
    before = re.split(r"[\0-@|]", content[max(index - 20, 0) : index])[-1]
    return before + re.split(r"[\0-@|]", content[index : index + 20])[0]


def _format_encoding(encoding: str) -> str:
    return encoding.replace("cp125", "Windows-125")


def _escape_ambiguous(decodings: dict[str, str]) -> Decoded:
    """Escape the characters on which `decodings` (the encoding of each distinct text, best first) disagree."""
    (content, encoding), *others = decodings.items()
    pairs = {pair for other, _ in others for pair in zip(content, other, strict=False) if pair[0] != pair[1]}
    escapes = {
        ord(character): _SURROGATE_BASE + character.encode(encoding, "replace")[0]
        for character, _ in pairs
        if not character.isascii()
    }
    index = next((index for index, pair in enumerate(zip(content, others[0][0], strict=False)) if pair in pairs), 0)
    choices = [f"{_format_encoding(name)} ({_get_word_at(text, index)!r})" for text, name in decodings.items()]
    options = " or ".join(f"--encoding {name}" for name in decodings.values())
    byte_error = f"is ambiguous: the file may be in {' or '.join(choices)}. Pass {options}, or save it as UTF-8."
    return Decoded(content.translate(escapes), byte_error=byte_error)


def _is_utf8(data: bytes, content: str) -> bool:
    """Return whether `data`, which decodes to `content`, is UTF-8. Damaged UTF-8 must not be read as a code page, whose
    text has almost no valid multi-byte sequences."""
    if data.count(b"\0", 0, 16) > 1:
        return False
    valid_count = len(data.decode(errors="ignore"))
    invalid_count = len(content) - valid_count
    return invalid_count <= 0 or invalid_count <= 3 * (valid_count - len(data.decode("ascii", "ignore")))


def _detect_encodings(data: bytes) -> dict[str, float]:
    """Return the confidence of each encoding in which `data` is text."""
    import chardet  # Loading its models takes 0.1 s, which UTF-8 files do not pay.

    era = chardet.EncodingEra.MODERN_WEB
    results = chardet.detect_all(data, ignore_threshold=True, encoding_era=era, max_bytes=len(data), compat_names=False)
    return {result["encoding"]: result["confidence"] for result in results if result["encoding"]}


def _find_likely_encodings(data: bytes) -> list[str]:
    """Return the best encoding for `data`, then those that are almost as likely. The list is empty for binary data."""
    confidences = _detect_encodings(data)
    if len(confidences) > 1:
        # In the whole file, many English names outweigh a few Czech ones. The non-ASCII cells have an equal weight.
        cells = (cell for cell in re.split(rb"[\0-\x1f,;]+", data) if not cell.isascii())
        cell_confidences = _detect_encodings(b" %s " % b" ".join(cells))
        confidences = {name: math.sqrt(value * cell_confidences.get(name, 0)) for name, value in confidences.items()}
    ranking = sorted(confidences, key=confidences.__getitem__, reverse=True)
    ratio = _AMBIGUITY_RATIOS.get(ranking[0], _DEFAULT_AMBIGUITY_RATIO) if ranking else 0
    return [name for name in ranking if confidences[name] >= ratio * confidences[ranking[0]]]


def decode_bytes(data: bytes, encoding: str | None) -> Decoded | None:
    """Decode `data` in `encoding`, or in the detected encoding if that is None. Return None if `data` is not text."""
    decoded = decode_as(data, encoding or "utf-8")
    if encoding or data.startswith(codecs.BOM_UTF8) or _is_utf8(data, decoded.content):
        return decoded
    encodings = _find_likely_encodings(data)
    if not encodings:
        return None
    decodings: dict[str, str] = {}
    for name in encodings:
        decodings.setdefault(decode_as(data, name).content, name)
    if len(decodings) > 1:
        return _escape_ambiguous(decodings)
    decoded = decode_as(data, encodings[0])
    match = re.search(r"[^\0-\x7f]", decoded.content)
    if match is None or encodings[0].startswith("utf"):
        return decoded
    word = _get_word_at(decoded.content, match.start())
    note = f"not UTF-8, so read as {_format_encoding(encodings[0])}. If {word!r} is wrong, pass --encoding"
    return Decoded(decoded.content, (note,), decoded.byte_error)

"""Compares and hashes keys and phrases for exact lookup."""

import re

_SPACE_TO_DROP = re.compile(r"(?<![0-9]) | (?![0-9])")


def strip_spaces(key: str) -> str:
    """Return `key` without spaces, except those between two digits."""
    return _SPACE_TO_DROP.sub("", key)


def hash_key(key: str) -> int:
    """Return the 32-bit FNV-1a hash of `strip_spaces(key)`, with the high half XORed into the low half."""
    value = 0x811C9DC5
    for code_unit in strip_spaces(key):
        value = (value ^ ord(code_unit)) * 0x01000193 & 0xFFFFFFFF
    return value ^ value >> 16

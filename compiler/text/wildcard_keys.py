"""Matches short ideographic names with one wrong character, which is too large a change for the encoder.

Such a key is also hashed with a wildcard instead of each character.
"""

from ..core.limits import FIRST_IDEOGRAPH

WILDCARD = "?"
MAX_WILDCARD_KEY_LENGTH = 5


def make_wildcard_keys(key: str) -> list[str]:
    """Return `key` with WILDCARD at each index in turn, if it is a short run of ideographs; otherwise an empty list."""
    if not 1 < len(key) <= MAX_WILDCARD_KEY_LENGTH or ord(min(key)) < FIRST_IDEOGRAPH:
        return []
    return [key[:index] + WILDCARD + key[index + 1 :] for index in range(len(key))]


def get_key_parts(key: str) -> list[str]:
    """Return the parts under which `key` is also indexed: its words, or the wildcard keys of a single word."""
    return key.split(" ") if " " in key else make_wildcard_keys(key)


def differs_by_one(key: str, other: str) -> bool:
    """Return whether `key` and `other` have the same length and differ in exactly one code unit."""
    return len(key) == len(other) and sum(map(str.__ne__, key, other)) == 1

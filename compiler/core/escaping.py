"""Escapes user text for display."""

import re

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_control_characters(text: str) -> str:
    """Return `text` with control and bidirectional characters escaped, so that a terminal does not interpret them."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)

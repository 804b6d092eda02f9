"""Validates the texts that users pass in."""

from .changes import ChangeError, ErrorCode
from .limits import MAX_TEXT


def find_text_error(field_name: str, text: str, limit: int | None = MAX_TEXT) -> ChangeError | None:
    """Return the error, naming `field_name`, unless `text` is valid UTF-8 without NUL of at most `limit` bytes."""
    if "\0" in text:
        return ChangeError(ErrorCode.ARGUMENT, f"the {field_name} contains a NUL character: {text[:80]!r}")
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        return ChangeError(
            ErrorCode.UTF8, f"the {field_name} {text[:80]!a} is not valid UTF-8: it has a lone surrogate"
        )
    if limit and size > limit:
        message = f"the {field_name} is {size} bytes long, and the limit is {limit}. Shorten {text[:40]!r}..."
        return ChangeError(ErrorCode.TOO_LARGE, message)
    return None


def check_text(field_name: str, text: str, limit: int | None = MAX_TEXT) -> str:
    """Return `text`, or raise the error of `find_text_error`."""
    if error := find_text_error(field_name, text, limit):
        raise error
    return text

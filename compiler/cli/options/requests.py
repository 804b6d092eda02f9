"""Parses the lines of standard input that the query commands read."""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ...core.errors import InvalidRequestError
from ...core.hypotheses import Hypothesis
from ...core.resolver import Utterance

INPUT_FORMATS = ("text", "jsonl")


class Request(NamedTuple):
    utterance: Utterance
    context: str | bytes = b""


class _JsonHypothesis(msgspec.Struct):
    text: str
    log_probability: float | None = None


class _JsonRequest(msgspec.Struct):
    """Other fields are ignored, so that a line can carry its own labels."""

    mention: str | None = None
    sentence: str | None = None
    hypotheses: list[_JsonHypothesis | str] | None = None
    context: str = ""


def read_input_lines() -> Iterator[bytes]:
    return (line.removeprefix(b"\xef\xbb\xbf").rstrip(b"\r\n") for line in sys.stdin.buffer)


def parse_text_request(line: bytes) -> Request:
    """A context may follow the text, after a tab."""
    text, _, context = line.partition(b"\t")
    return Request(text, context)


def parse_json_request(line: bytes) -> Request:
    """`hypotheses` takes precedence over `mention` and `sentence`."""
    try:
        request = msgspec.json.decode(line, type=_JsonRequest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InvalidRequestError(f"not a JSON request: {error}") from error
    if request.hypotheses is not None:
        items = (
            item if isinstance(item, str) else Hypothesis(item.text, item.log_probability)
            for item in request.hypotheses
        )
        return Request([*items], request.context)
    text = request.sentence if request.mention is None else request.mention
    if text is None:
        raise InvalidRequestError('a request needs "mention", "sentence" or "hypotheses"')
    return Request(text, request.context)

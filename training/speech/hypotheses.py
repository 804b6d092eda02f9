"""N-best lists."""

import re
from collections.abc import Iterable
from typing import NamedTuple

# A sentence that occurs twice or more, or a phrase that occurs four times or more, and nothing else.
_REPETITION_LOOP = re.compile(r"(.{3,}?)[.!?](?: \1[.!?]?)+|(.+?)(?:\W+\2){3,}\W*", re.IGNORECASE)


class Hypothesis(NamedTuple):
    text: str
    log_probability: float


def merge_hypotheses(hypotheses: Iterable[Hypothesis]) -> list[Hypothesis]:
    """Keep the first of the hypotheses that differ only in case and punctuation; drop empty ones and loops."""
    merged: dict[tuple[str, ...], Hypothesis] = {}
    for hypothesis in hypotheses:
        text = " ".join(hypothesis.text.split())
        words = tuple(re.findall(r"\w+", text.casefold().replace("'", "")))
        if words and not _REPETITION_LOOP.fullmatch(text):
            merged.setdefault(words, hypothesis._replace(text=text))
    return list(merged.values())

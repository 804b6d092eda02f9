"""Finds the mention in a sentence: splits it as the patterns allow, and keeps the span that resolves best."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ...core.limits import MAX_CANDIDATES
from ...core.results import Status
from ...image.pattern_affixes import PatternAffix
from ...model.parameters import MAX_BOUNDARIES, MAX_SPANS, SPAN_MARGIN
from ...text.boundaries import find_end_boundaries, find_start_boundaries, trim_punctuation
from ...text.normalize import normalize_text
from ...text.tables import LanguageTables
from ..decision.decide import Result
from ..query.stages import Effort
from ..score.token_compare import count_shared_code_units
from ..view.scope import Scope

Resolve = Callable[[str, tuple[int, ...], Effort], Result]  # resolves a mention in some catalogs


@dataclass(frozen=True)
class Span:
    start: int
    stop: int
    mention: str
    affixes: list[PatternAffix]  # of both sides together
    catalogs: tuple[int, ...]


class SpanResult(NamedTuple):
    span: Span
    result: Result

    def compute_score(self) -> int:
        status, candidates, _ = self.result
        return (1 + (status != Status.NO_MATCH) << 24) + candidates[0].score if candidates else 0


def _find_boundaries(
    tables: LanguageTables, scope: Scope, text: bytes, side: int
) -> list[tuple[int, list[PatternAffix]]]:
    """Those that leave a pattern's words on this side, innermost first."""
    affixes, found = scope.image.pattern_affixes, []
    for number, offset in enumerate(
        (find_end_boundaries if side else find_start_boundaries)(text)[: affixes.max_word_counts[side] + 1]
    ):
        outside = (text[offset:] if side else text[:offset]) if number else b""
        if matching_affixes := affixes.find_affixes(normalize_text(tables, outside.decode()), side):
            found.append((offset, matching_affixes))
    return found[:MAX_BOUNDARIES][::-1]


def _generate_spans(tables: LanguageTables, scope: Scope, text: bytes) -> Iterator[Span]:
    """A span comes before any that holds it."""
    pattern_catalogs, tails = scope.image.pattern_affixes.catalogs, _find_boundaries(tables, scope, text, 1)
    for start, heads in _find_boundaries(tables, scope, text, 0):
        for stop, ends in tails:
            after = dict(ends)
            both = [
                PatternAffix(pattern, tuple(map(max, choices, after[pattern])))
                for pattern, choices in heads
                if pattern in after and pattern_catalogs[pattern] in scope.catalogs
            ]
            if both and start < stop:
                first, last = trim_punctuation(text, start, stop)
                catalogs = tuple(sorted({pattern_catalogs[affix.pattern] for affix in both}))
                yield Span(first, last, text[first:last].decode(), both, catalogs)


def _is_redundant_span(tables: LanguageTables, scope: Scope, best: SpanResult, span: Span) -> bool:
    """A shorter span has matched, and none of its candidates has a word that this one adds."""
    inner = best.span
    if best.result.status != Status.MATCH or span.start > inner.start or span.stop < inner.stop:
        return False
    longer, shorter = normalize_text(tables, span.mention), normalize_text(tables, inner.mention)
    names = (normalize_text(tables, scope.image.texts[found.entry]) for found in best.result.candidates)
    same = all(count_shared_code_units(longer, name) <= count_shared_code_units(shorter, name) for name in names)
    return same and set(span.catalogs) <= set(inner.catalogs)


def _choose_result(best: SpanResult, new: SpanResult, exact: bool) -> SpanResult:
    """Of equals, the later, which is the longer. Near ties between different entries are ambiguous."""
    best, other = (new, best) if new.compute_score() >= best.compute_score() else (best, new)
    if exact or not best.result.status == other.result.status == Status.MATCH:
        return best
    first, competitor = best.result.candidates[0], other.result.candidates[0]
    if first.entry == competitor.entry or best.compute_score() - other.compute_score() >= SPAN_MARGIN:
        return best
    # Either span is as likely, so each has half of the probability.
    competitor = competitor._replace(probability=min(first.probability, competitor.probability))
    rest = [found for found in best.result.candidates[1:] if found.entry != competitor.entry]
    candidates = [found._replace(probability=found.probability // 2) for found in (first, competitor, *rest)]
    return SpanResult(best.span, Result(Status.AMBIGUOUS, candidates[:MAX_CANDIDATES], 2))


def find_mention(
    tables: LanguageTables, scope: Scope, sentence: str, resolve: Resolve
) -> tuple[SpanResult, PatternAffix] | None:
    """An exact name in any span wins, so all are looked up before any is searched for."""
    spans = list(islice(_generate_spans(tables, scope, sentence.encode()), MAX_SPANS))
    best: SpanResult | None = None
    for exact in (True, False)[len(spans) < 2 :]:
        for span in spans:
            if exact or not (best and _is_redundant_span(tables, scope, best, span)):
                new = SpanResult(span, resolve(span.mention, span.catalogs, Effort.EXACT if exact else Effort.SEARCH))
                best = _choose_result(best, new, exact) if best else new
        if best and best.result.candidates:
            break
    if not best:
        return None
    pattern_catalogs = scope.image.pattern_affixes.catalogs
    catalog = scope.image.get_catalog_index(best.result.candidates[0].entry) if best.result.candidates else None
    return best, next(affix for affix in best.span.affixes if catalog in (None, pattern_catalogs[affix.pattern]))

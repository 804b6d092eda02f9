"""Finds the mention in an N-best list of sentences."""

from collections.abc import Callable, Sequence

from ...core.hypotheses import Hypothesis, quantize_log_probabilities
from ...core.limits import MAX_TEXT, NAT
from ...core.results import Status
from ...image.pattern_affixes import PatternAffix
from ...text.tables import LanguageTables
from ..decision.decide import Result
from ..query.stages import Effort
from ..view.scope import Scope
from .find import SpanResult, find_mention

ResolveHypotheses = Callable[[Sequence[Hypothesis], tuple[int, ...], Effort], Result]


def find_in_hypotheses(
    tables: LanguageTables, scope: Scope, sentences: Sequence[Hypothesis], resolve: ResolveHypotheses
) -> tuple[int, SpanResult, PatternAffix] | None:
    """Return the index of the first sentence that matches a pattern, its span and its affix; or None.

    The result is that of the mentions of all sentences with the same pattern and alternatives. It is no match unless
    the first sentence is among them, since another may be a different command.
    """

    def resolve_span(mention: str, catalogs: tuple[int, ...], effort: Effort) -> Result:
        return resolve([Hypothesis(mention)], catalogs, effort)

    matches = [
        (index, *found)
        for index, (text, _) in enumerate(sentences)
        if len(text.encode()) <= MAX_TEXT and (found := find_mention(tables, scope, text, resolve_span))
    ]
    if not matches:
        return None
    first_index, (span, result), affix = matches[0]
    scores = quantize_log_probabilities(sentences)
    mentions = [
        Hypothesis(found.span.mention, scores[index] / NAT) for index, found, other in matches if other == affix
    ]
    if mentions[1:]:
        result = resolve(mentions, (scope.image.pattern_affixes.catalogs[affix.pattern],), Effort.SEARCH)
    if first_index and result.status == Status.MATCH:
        result = result._replace(status=Status.AMBIGUOUS)
    return first_index, SpanResult(span, result), affix

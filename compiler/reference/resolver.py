"""The reference: the answer that every device must give, bit for bit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from zlib import crc32

from ..core.errors import BynameError
from ..core.hypotheses import Hypothesis
from ..core.limits import MAX_NEXT, MAX_TEXT, PROBABILITY_ONE
from ..core.resolver import NO_PATTERNS_MESSAGE, EntryInfo, PrefixQuery, Query, Resolver, SentenceQuery, check_catalog
from ..core.results import Answer, Candidate, Completions, Found, Stage, Status, Trace, TraceStep
from ..grammar.patterns import parse_pattern
from ..model.encoders.graph import EncodeFunction
from ..model.model_file import Model
from ..text.word_hash import hash_text_words
from .decision.decide import Decision, Result, ResultCandidate, decide_status, summarize_decision
from .grammar.nbest import find_in_hypotheses
from .query.complete import complete_prefix, get_completion_rank
from .query.nbest import CandidatePool, pool_hypotheses
from .query.stages import Effort, QueryPipeline
from .score.context import KeywordContext
from .score.lsh import LshContext
from .score.top_k import ScoredCandidate
from .view.catalog_view import CatalogView
from .view.scope import Context, Scope


class Reference(Resolver):
    def __init__(self, model: Model, image: CatalogView, encoder: EncodeFunction | None = None) -> None:
        self.model, self.image, self.catalogs = model, image, image.all_catalogs
        self._encoder = encoder or model.encoder

    def create_scope(self, query: Query) -> Scope:
        chosen = (number for number, name in enumerate(self.catalogs) if query.catalog in (None, name))
        return Scope(self.image, tuple(chosen), query.tags, query.accept, self._create_context(query.context))

    def _create_context(self, text: str) -> Context | None:
        signatures = self.image.signatures
        if not (signatures and (words := hash_text_words(self.model.tables, text))):
            return None
        return (
            LshContext(words, signatures.array, 8 * signatures.size) if len(signatures.array) else KeywordContext(words)
        )

    def _decide_mention(self, query: Query, scope: Scope, trace: Trace, effort: Effort = Effort.SEARCH) -> Decision:
        if len(query.mention.encode()) > MAX_TEXT:
            return Decision(Status.TOO_LONG, [])
        pipeline = QueryPipeline(self.model, self._encoder, scope, trace)
        decision = decide_status(
            pipeline.rank_mention(query.mention, effort, []), query.strictness, query.min_probability
        )
        return (
            decision._replace(candidates=pipeline.list_by_words()) if decision.status == Status.NO_MATCH else decision
        )

    def pool_hypotheses(self, query: Query, scope: Scope, trace: Trace) -> CandidatePool | None:
        """Return the candidates of the N-best list of `query`, or None if its first hypothesis alone decides."""

        def rank_hypothesis(text: str, effort: Effort, shared_hits: list[int]) -> list[ScoredCandidate]:
            return QueryPipeline(self.model, self._encoder, scope, trace).rank_mention(text, effort, shared_hits)

        if len(query.hypotheses) < 2 or len(query.mention.encode()) > MAX_TEXT:
            return None
        return pool_hypotheses(self.model.tables, rank_hypothesis, query.hypotheses)

    def decide_query(self, query: Query, scope: Scope, trace: Trace, effort: Effort = Effort.SEARCH) -> Decision:
        if pool := self.pool_hypotheses(query, scope, trace):
            candidates = pool.fuse_candidates(self.model.confidence.fusion, scope.entry_count)
            decision = decide_status(candidates, query.strictness, query.min_probability)
        else:
            decision = self._decide_mention(query, scope, trace, effort)
        trace.append(TraceStep(Stage.DECIDE, crc32(bytes([list(Status).index(decision.status)])), output=decision))
        return decision

    def run_query(self, query: Query, trace: Trace | None = None) -> Answer:
        trace = [] if trace is None else trace
        if isinstance(query, PrefixQuery):
            return self._run_complete(query)
        if isinstance(query, SentenceQuery):
            return self._run_find(query, trace)
        status, candidates, offer_count = summarize_decision(self.decide_query(query, self.create_scope(query), trace))
        return Answer(query.mention, status, self._create_candidates(candidates), offer_count=offer_count)

    def _run_find(self, query: SentenceQuery, trace: Trace) -> Found:
        scope = self.create_scope(query)

        def resolve_spans(spans: Sequence[Hypothesis], catalogs: tuple[int, ...], effort: Effort) -> Result:
            span_query = replace(query, mention=spans[0].text, hypotheses=tuple(spans))
            return summarize_decision(self.decide_query(span_query, replace(scope, catalogs=catalogs), trace, effort))

        if not self.image.pattern_affixes.texts:
            raise BynameError(NO_PATTERNS_MESSAGE)
        if len(query.mention.encode()) > MAX_TEXT:
            return Found("", Status.TOO_LONG, (), sentence=query.mention)
        hypotheses = query.hypotheses or (Hypothesis(query.mention),)
        if not (found := find_in_hypotheses(self.model.tables, scope, hypotheses, resolve_spans)):
            return Found("", Status.NO_MATCH, (), sentence=query.mention)
        index, (span, result), affix = found
        pattern = self.image.pattern_affixes.texts[affix.pattern]
        return Found(
            span.mention,
            result.status,
            self._create_candidates(result.candidates),
            offer_count=result.offer_count,
            sentence=hypotheses[index].text,
            pattern=pattern,
            alternatives=parse_pattern(pattern).get_alternatives(affix.choices),
            span=(span.start, span.stop),
        )

    def _run_complete(self, query: PrefixQuery) -> Completions:
        if len(query.mention.encode()) > MAX_TEXT:
            return Completions(query.mention, Status.TOO_LONG, ())
        if query.cursor > self.image.entry_count and query.cursor - 1 not in self.image.visible_entries:
            raise query.make_cursor_error()
        scope = self.create_scope(query)
        entries, characters = complete_prefix(self.model.tables, scope, query.mention, query.words)
        later = [
            entry
            for entry in entries
            if not query.cursor or get_completion_rank(scope, entry) > get_completion_rank(scope, query.cursor - 1)
        ]
        return Completions(
            query.mention,
            Status.MATCH if entries else Status.NO_MATCH,
            tuple(self._create_candidate(entry, 0) for entry in later[: query.limit]),
            count=len(entries),
            next_characters="".join(characters[:MAX_NEXT]),
            more_characters=len(characters) > MAX_NEXT,
            cursor=later[query.limit - 1] + 1 if len(later) > query.limit else None,
        )

    def entries(self, catalog: str | None = None) -> Iterator[EntryInfo]:
        check_catalog(catalog, self.catalogs)
        for entry in self.image.visible_entries:
            found = self._create_candidate(entry, 0)
            if catalog in (None, found.catalog):
                yield EntryInfo(found.catalog, found.id, found.name, found.qualifier, self.image.get_synonyms(entry))

    def _create_candidates(self, candidates: Sequence[ResultCandidate]) -> tuple[Candidate, ...]:
        return tuple(
            replace(self._create_candidate(entry, score), probability=probability / PROBABILITY_ONE)
            for entry, score, probability in candidates
        )

    def _create_candidate(self, entry: int, score: int) -> Candidate:
        image = self.image
        return Candidate(
            image.get_catalog_name(entry),
            image.get_id(entry),
            image.texts[entry],
            score,
            image.texts.get_qualifier(entry),
        )

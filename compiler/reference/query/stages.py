"""One mention, stage by stage, from its text to the decision."""

import struct
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from zlib import crc32

from ...core.limits import INDEX_BITS
from ...core.results import Stage, Trace, TraceStep
from ...model.encode import encode_texts
from ...model.encoders.graph import EncodeFunction
from ...model.model_file import Model
from ...model.parameters import MAX_SPARSE_ENTRIES
from ...text.match_flags import EQUIVALENT, EXACT
from ...text.normalize import normalize_text
from ...text.numeral import convert_spelled_numerals
from ...text.paraphrase import simplify_mention
from ...text.query_expansion import QueryExpansion, canonicalize_key, expand_query
from ...text.spelling import MIN_ALPHABET_LETTERS, decode_spelling
from ...text.verbalize import verbalize_key
from ..decision.confidence import apply_word_rules, estimate_log_odds, raise_named_entry
from ..score.cost_budget import COST_BUDGET, LOOKUP_BUDGET, OVERLAP_BUDGET
from ..score.token_compare import count_compared_words
from ..score.top_k import ScoredCandidate, TopK
from ..search.lazy_embeddings import embed_keys
from ..search.lookup import LookupMode, look_up_key
from ..search.opposites import demote_opposites, remove_other_signs
from ..search.rerank import Mention, rerank_shortlist
from ..search.tree_search import search_nearest_keys
from ..search.word_overlap import rank_by_words
from ..store.records import ADDED, ADDED_KEY
from ..view.scope import Scope

_CANDIDATE = struct.Struct("<IiiIHhhHI12BIi")


class Effort(Enum):
    """How candidates are found for a mention without an exact match."""

    EXACT = auto()  # not at all
    SHARED = auto()  # among the hits of other hypotheses, and by the lookup
    SEARCH = auto()  # also by the search
    FIRST = auto()  # as SEARCH, and all are checked for opposites, since any may win an N-best list


def _pack_candidate(candidate: ScoredCandidate) -> bytes:
    """Return the bytes of `bn_scored_candidate_t`, without the addresses of added entries and texts."""
    scores = candidate.score, candidate.phonetic_score, candidate.flags, candidate.phoneme_penalty
    evidence = candidate.prior, candidate.evidence, candidate.shared_words
    entry, text = min(candidate.entry, ADDED), min(candidate.text, ADDED)
    return _CANDIDATE.pack(entry, *scores, *evidence, text, *candidate.comparison, candidate.hit >> INDEX_BITS, 0)


@dataclass
class QueryPipeline:
    """One mention's stages. Each notes a checksum of the bytes that its counterpart in C makes."""

    model: Model
    encoder: EncodeFunction
    scope: Scope
    trace: Trace
    top_k: TopK = field(default_factory=TopK)
    key: str = ""  # the mention's
    shortlist: list[int] = field(default_factory=list)  # the last one
    self_score: int = 0  # the mention's alignment with itself

    def record_step(self, stage: Stage, output: object, as_bytes: bytes) -> None:
        self.trace.append(TraceStep(stage, crc32(as_bytes), output=output))

    def record_hits(self, stage: Stage, hits: list[int]) -> None:
        """Where an added key or entry lies in a device's flash is no part of an answer."""
        masked = [hit & -ADDED_KEY if hit & ADDED_KEY and self.scope.image.added else hit for hit in hits]
        self.record_step(stage, hits, struct.pack(f"<{len(hits)}I", *masked))

    def look_up(self, key: str, mode: LookupMode) -> tuple[list[int], bool]:
        self.record_step(Stage.NORMALIZE, key, key.encode("utf-16-le", "surrogatepass"))
        shortlist, needs_exhaustive_search = look_up_key(self.model.tables, self.scope, key, mode, self.top_k)
        self.record_hits(Stage.LOOKUP, shortlist)
        return shortlist, needs_exhaustive_search

    def look_up_mention(self, mention: str, key: str) -> tuple[list[int], bool]:
        result = self.look_up(key, LookupMode.MENTION)
        remove_other_signs(self.scope.image, mention, key, self.top_k)
        return result

    def run_search(self, spoken_form: str, is_exhaustive: bool) -> list[int]:
        embedding = encode_texts(self.encoder, [spoken_form])[0]
        self.record_step(Stage.ENCODE, (spoken_form, embedding), embedding.tobytes())
        embed = partial(embed_keys, self.model.tables, self.encoder, self.scope.image)
        shortlist = search_nearest_keys(
            replace(self.scope, is_exhaustive=True) if is_exhaustive else self.scope, embedding, embed
        )
        self.record_hits(Stage.SEARCH, shortlist)
        return shortlist

    def run_rerank(self, mention: Mention) -> int:
        self_score = rerank_shortlist(self.model, self.scope, mention, self.top_k)
        candidates = self.top_k.candidates
        self.record_step(Stage.RERANK, candidates, b"".join(map(_pack_candidate, candidates)))
        return self_score

    def rank_expansion(self, expansion: QueryExpansion, may_search: bool) -> None:
        budget = self.top_k.budget
        self.shortlist, _ = self.look_up(expansion.key, LookupMode.EXPANSION)
        spoken_form = verbalize_key(self.model.tables.lexicon, expansion.key)
        if (
            self.shortlist or (may_search and expansion.needs_search and budget.charge_search(spoken_form))
        ) and budget.charge_preparation(expansion.key, spoken_form):
            self.shortlist = self.shortlist or self.run_search(spoken_form, False)
            self.run_rerank(
                Mention(
                    expansion.key,
                    spoken_form,
                    self.shortlist,
                    expansion.is_canonical,
                    self.self_score,
                    expansion.is_spelled,
                )
            )

    def rank_inexact(self, mention: str, needs_exhaustive_search: bool, effort: Effort, shared_hits: list[int]) -> None:
        tables, key, budget, may_search = self.model.tables, self.key, self.top_k.budget, effort != Effort.SHARED
        if not self.shortlist and budget.remaining and (simplified := simplify_mention(key)):
            is_sparse = self.scope.entry_count <= MAX_SPARSE_ENTRIES
            self.shortlist, needs_exhaustive_search = self.look_up(
                simplified, LookupMode.EXPANSION if is_sparse else LookupMode.EQUAL_KEY
            )
        spoken_form = verbalize_key(tables.lexicon, key)
        # The first search and its ranking are paid for in advance, so they always run.
        budget.remaining += COST_BUDGET - LOOKUP_BUDGET
        budget.charge_search(spoken_form)
        budget.charge_preparation(key, spoken_form)
        reserved_budget = (
            budget.reserve_for_canonical_form(spoken_form, count_compared_words(key))
            if canonicalize_key(tables.thesaurus, key)
            else 0
        )
        if self.shortlist and budget.charge_preparation(key, spoken_form):
            self.run_rerank(Mention(key, spoken_form, self.shortlist))
        if shared_hits and may_search and budget.charge_preparation(key, spoken_form):
            self.run_rerank(Mention(key, spoken_form, shared_hits))
        self.shortlist = self.run_search(spoken_form, needs_exhaustive_search) if may_search else shared_hits
        self.self_score = self.run_rerank(Mention(key, spoken_form, self.shortlist))
        budget.remaining += reserved_budget
        spelled = decode_spelling(tables, mention)
        expansions = [QueryExpansion(spelled, True, False, True)] if spelled else []
        for expansion in (*expansions, *expand_query(tables, key)):
            if (self.top_k.candidates and self.top_k.candidates[0].flags & EQUIVALENT) or not budget.charge_read(key):
                break
            self.rank_expansion(expansion, may_search)
        demote_opposites(tables, self.scope.image, mention, key, self.top_k, effort == Effort.FIRST)
        estimate_log_odds(self.model.confidence.candidate, self.top_k, self.self_score, self.scope.entry_count)

    def convert_key(self, mention: str) -> str:
        """Return the key with digits for spelled Roman numerals; or its letters, if it is in the spelling alphabet."""
        spelled = decode_spelling(self.model.tables, mention)
        if len(spelled) >= MIN_ALPHABET_LETTERS and 2 * len(spelled) < len(self.key):
            return spelled
        return convert_spelled_numerals(self.model.tables.lexicon, self.key)

    def rank_mention(self, mention: str, effort: Effort, shared_hits: list[int]) -> list[ScoredCandidate]:
        """Return the candidates for `mention`, of at most MAX_TEXT bytes, with their log-odds."""
        tables, top_k = self.model.tables, self.top_k
        self.key = normalize_text(tables, mention)
        if not self.key:
            return []
        if self.scope.context:
            self.scope = replace(self.scope, context=self.scope.context.exclude_mention(self.key))
        self.shortlist, needs_exhaustive_search = self.look_up_mention(mention, self.key)
        if not top_k.candidates and top_k.budget.remaining and (converted := self.convert_key(mention)) != self.key:
            self.key = converted
            self.shortlist, needs_exhaustive_search = self.look_up_mention(mention, self.key)
        is_inexact = not top_k.candidates and effort != Effort.EXACT
        if is_inexact:
            self.rank_inexact(mention, needs_exhaustive_search, effort, shared_hits)
        apply_word_rules(top_k)
        if is_inexact:
            raise_named_entry(top_k, self.scope.entry_count)
        return top_k.candidates

    def list_by_words(self) -> list[ScoredCandidate]:
        """Return the candidates of a `no_match`, with the names that share words with the mention."""
        if " " in self.key and self.top_k.candidates and not self.top_k.candidates[0].flags & EXACT:
            self.top_k.budget.remaining += OVERLAP_BUDGET
            rank_by_words(self.model.tables, self.scope, self.key, self.shortlist, self.top_k)
        return self.top_k.candidates

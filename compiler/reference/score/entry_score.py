"""Ranks the entries that share a key, by popularity and context."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...core.limits import MAX_CANDIDATES
from ...image.popularity import compute_popularity_prior
from ...model import parameters
from ...text.key_forms import Form
from ...text.match_flags import CONTEXT_COMPARED, NO_POPULARITY, TOKEN_CONFLICT
from ..store.records import ADDED_KEY
from .top_k import ScoredCandidate, TopK

if TYPE_CHECKING:
    from ..view.scope import Scope


def _add_prior_and_evidence(
    scope: Scope, candidate: ScoredCandidate, is_synonym: bool, form_penalty: int, accepted_count: int
) -> ScoredCandidate | None:
    """Return None if the pre-filter drops `candidate`; `accepted_count` more popular entries have passed it."""
    image, evidence, flags = scope.image, 0, candidate.flags
    if scope.context:
        signature = image.signatures[candidate.entry]
        if accepted_count >= image.signatures.top and (
            not any(signature) or scope.context.compute_similarity(signature) < image.signatures.min_similarity
        ):
            return None
        if any(signature):
            evidence, flags = scope.context.compute_evidence(signature), flags | CONTEXT_COMPARED
    # Context, and never popularity, may rank "Melbourne (Florida)" equal to "Melbourne".
    restored_penalty = form_penalty if evidence >= parameters.EVIDENCE_MARGIN else 0
    prior, penalty = compute_popularity_prior(image.popularity, candidate.entry, is_synonym or restored_penalty > 0)
    evidence -= penalty
    popularity = image.popularity[candidate.entry]
    score = candidate.score + restored_penalty + (prior + evidence >> parameters.EVIDENCE_SHIFT)
    flags |= 0 if popularity else NO_POPULARITY
    return replace(
        candidate,
        score=score,
        phonetic_score=candidate.phonetic_score + restored_penalty,
        flags=flags,
        prior=prior,
        evidence=evidence,
        popularity=popularity,
    )


def _insert_listed_entries(
    scope: Scope,
    texts: Sequence[int],
    form: int,
    name: ScoredCandidate,
    top_k: TopK,
    exact: bool,
    has_unmatched_qualifier: bool,
) -> None:
    """The texts come likeliest first."""
    image, accepted_count = scope.image, 0
    form_penalty = form * parameters.EXACT_FORM_PENALTY if exact and form <= Form.TITLE else 0
    remaining_count = parameters.MAX_POSTINGS if scope.context else MAX_CANDIDATES
    for text in texts:
        if not remaining_count:
            break
        if not scope.accepts_entry(entry := image.get_text_entry(text)):
            continue
        remaining_count -= 1
        candidate = replace(name, entry=entry, text=text)
        if has_unmatched_qualifier and not name.flags & TOKEN_CONFLICT and image.texts.get_qualifier(entry):
            candidate = replace(
                candidate, score=name.score - parameters.CONFLICT_PENALTY, flags=name.flags | TOKEN_CONFLICT
            )
        if not (image.popularity or image.signatures):
            top_k.insert_candidate(candidate)
        elif scored_candidate := _add_prior_and_evidence(scope, candidate, text != entry, form_penalty, accepted_count):
            accepted_count += 1
            top_k.insert_candidate(scored_candidate)


def insert_postings(
    scope: Scope, key: int, name: ScoredCandidate, top_k: TopK, exact: bool, has_unmatched_qualifier: bool = False
) -> None:
    """Insert each accepted entry that has `key` into `top_k`, with the score of `name` plus its own prior and
    evidence.

    `has_unmatched_qualifier` means that the mention continues with a qualifier that this key does not match.
    """
    texts, form = scope.image.sources[key]
    if not key & ADDED_KEY or not scope.image.added:
        _insert_listed_entries(scope, texts, form, name, top_k, exact, has_unmatched_qualifier)
        return
    # Added entries with one key are unordered, so the best are first collected in a separate top-k list.
    best_added = TopK()
    for text in texts:
        _insert_listed_entries(scope, [text], form, name, best_added, exact, has_unmatched_qualifier)
    for candidate in best_added.candidates:
        top_k.insert_candidate(candidate)

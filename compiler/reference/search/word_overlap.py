"""Where nothing sounds like the mention, lists first the names that share its rarer words.

A written alias, such as "Club Atlético Boca Juniors" for Boca Juniors, has whole words right and others that no
recogniser would have made up. This changes only the candidates of a `no_match`.
"""

from dataclasses import replace
from math import isqrt

from ...core.limits import INDEX_MASK
from ...model import parameters
from ...text.key_forms import Form
from ...text.match_flags import OPPOSITE
from ...text.tables import LanguageTables
from ..score.cost_budget import WORD_COMPARISON_COST
from ..score.entry_score import insert_postings
from ..score.top_k import ScoredCandidate, TopK
from ..view.scope import Scope
from .lookup import LookupMode, look_up_key, read_key


def compute_word_weight(word: str, keys: int) -> int:
    """The look-up gives more keys for a commoner word. The third and fourth each halve what the word says."""
    return (parameters.RARE_WORD_WEIGHT >> min(max(keys - 2, 0), 2)) * min(len(word), parameters.MAX_WEIGHTED_LENGTH)


def _insert_sharing_names(tables: LanguageTables, scope: Scope, key: str, shortlist: list[int], top_k: TopK) -> None:
    words = list(dict.fromkeys(key.split(" ")))[: parameters.MAX_SHARED_WORDS]
    key_indexes: list[int] = []
    weights = {}
    for word in words:
        if not top_k.budget.remaining:
            return
        found, _ = look_up_key(tables, scope, word, LookupMode.WORD, top_k)
        weights[word] = compute_word_weight(word, len(found))
        key_indexes += found[: parameters.OVERLAP_KEYS_PER_WORD]
    key_indexes += (hit & INDEX_MASK for hit in shortlist[: parameters.OVERLAP_SHORTLIST_KEYS])
    for key_index in dict.fromkeys(key_indexes):
        name_key = read_key(tables, scope.image, key_index, top_k.budget)
        if not top_k.budget.charge_cost(WORD_COMPARISON_COST * len(words) * len(name_key)):
            return
        name = name_key.split(" ")
        common = [word for word in words if word in name]
        shared = [weights[word] for word in common]
        omitted_count = sum(word not in weights for word in name)
        if shared:
            lengths = sum(weights.values()) * (sum(shared) + omitted_count * parameters.OMITTED_WORD_WEIGHT)
            cosine = isqrt((sum(shared) << 6) ** 2 // lengths)  # in 64ths
            score = parameters.OVERLAP_LOG_ODDS + (parameters.OVERLAP_WEIGHT * cosine >> 6)
            score += parameters.FIRST_WORD_BONUS * ((name[0] == words[0]) + (name[0] in words))
            score -= parameters.ONE_WORD_PENALTY * (len(shared) == 1 and omitted_count > 0)
            score -= parameters.SHORT_OVERLAP_PENALTY * max(parameters.MIN_SHARED_LENGTH - sum(map(len, common)), 0)
            score -= min(scope.image.get_source(key_index)[1], Form.TITLE) * parameters.OVERLAP_FORM_PENALTY
            insert_postings(scope, key_index, ScoredCandidate(0, score, score), top_k, exact=False)


def rank_by_words(tables: LanguageTables, scope: Scope, key: str, shortlist: list[int], top_k: TopK) -> None:
    """Insert the names that share rare words with the mention `key` into `top_k`, which is not empty."""
    best = top_k.candidates[0]
    max_log_odds = best.log_odds if best.flags & OPPOSITE else max(best.log_odds, parameters.UNMATCHABLE_LOG_ODDS)
    limit = 0
    for index, candidate in enumerate(top_k.candidates):
        limit = min(candidate.log_odds, limit - 1) if index else candidate.log_odds  # keeps the order of equals
        top_k.candidates[index] = replace(candidate, score=limit)
    _insert_sharing_names(tables, scope, key, shortlist, top_k)
    top_k.candidates = [
        replace(candidate, log_odds=min(candidate.score, max_log_odds - index * parameters.OVERLAP_RANK_PENALTY))
        for index, candidate in enumerate(top_k.candidates)
    ]

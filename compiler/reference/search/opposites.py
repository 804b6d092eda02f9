"""Keeps the leading candidates from matching a mention that contradicts them.

This compares the mention as it was given with each name or synonym as it was written, so no form of a name and no
rewording of the mention avoids the check.
"""

from dataclasses import replace

from ...core.limits import MAX_KEY
from ...image.read import Image
from ...model import parameters
from ...text.contrasts import compile_contrasts
from ...text.match_flags import COVERS_MENTION, EQUIVALENT, OPPOSITE, PHONEMES_COMPARED, REWORDED, TOKEN_CONFLICT
from ...text.normalize import is_number, normalize_text
from ...text.signs import NUMBER_SIGN, TRAILING_SIGN, scan_symbols
from ...text.tables import LanguageTables
from ..score.contradiction import is_contradiction
from ..score.cost_budget import OPPOSITES_BUDGET, CostBudget
from ..score.tokens import find_terms, split_tokens
from ..score.top_k import ScoredCandidate, TopK


def remove_other_signs(image: Image, mention: str, key: str, top_k: TopK) -> None:
    """Remove from `top_k` the exact matches of `key` whose minus signs differ from those of `mention`."""
    mask = TRAILING_SIGN | NUMBER_SIGN * any(map(is_number, key.split(" ")))
    symbols = scan_symbols(mention)
    top_k.candidates = [
        candidate for candidate in top_k.candidates if not (scan_symbols(image.texts[candidate.text]) ^ symbols) & mask
    ]


def _sounds_different(candidate: ScoredCandidate) -> bool:
    """A nickname or synonym, which is REWORDED, may sound different and still be the same person."""
    is_homophone = candidate.flags & PHONEMES_COMPARED and candidate.phoneme_penalty < parameters.OTHER_OWNER_LOSS
    return not is_homophone and not candidate.flags & REWORDED


def demote_opposites(
    tables: LanguageTables, image: Image, mention: str, key: str, top_k: TopK, check_all: bool
) -> None:
    """Flag and penalize the candidates of `top_k` that `mention`, whose key is `key`, contradicts.

    Candidates are checked until one passes. All are with `check_all`, or if the mention has terms, so that an
    opposite is no competitor. The first is checked whatever the cost. Another that the budget
    leaves unchecked cannot match.
    """
    contrasts = tables.get_compiled(compile_contrasts)
    mention_tokens = split_tokens(contrasts, key, len(key), scan_symbols(mention))
    mention_terms = find_terms(contrasts, mention_tokens, len(mention_tokens.words))
    budget = CostBudget(OPPOSITES_BUDGET)
    budget.charge_read(key, mention)
    candidates, top_k.candidates = top_k.candidates, []
    has_passed = False
    for index, candidate in enumerate(candidates):
        is_required = check_all or not has_passed
        if (mention_terms or is_required) and not candidate.flags & TOKEN_CONFLICT:
            is_opposite = is_required
            if not index or budget.remaining:
                text, qualifier = image.texts[candidate.text], image.texts.get_qualifier(candidate.entry)
                name_key = own_key = normalize_text(tables, text)
                if qualifier:
                    name_key = f"{own_key} {normalize_text(tables, qualifier)}"[:MAX_KEY].rstrip(" ")
                budget.charge_read(name_key, text, qualifier)
                name = split_tokens(contrasts, name_key, len(own_key), scan_symbols(text))
                if budget.charge_token_comparison(len(mention_tokens.tokens), len(name.tokens)) or not index:
                    is_opposite = is_contradiction(
                        contrasts, mention_tokens, mention_terms, name, _sounds_different(candidate)
                    )
                if (mention_tokens.symbols ^ name.symbols) & TRAILING_SIGN:
                    candidate = replace(candidate, flags=candidate.flags & ~EQUIVALENT)
            if is_opposite:
                score = candidate.score - parameters.CONFLICT_PENALTY
                candidate = replace(
                    candidate,
                    score=score,
                    flags=candidate.flags & ~(COVERS_MENTION | EQUIVALENT) | TOKEN_CONFLICT | OPPOSITE,
                )
            else:
                has_passed = True
        top_k.insert_candidate(candidate)

"""Finds the keys that equal the mention's, have it as one of their words, or share a wildcard key with it."""

from dataclasses import dataclass, field
from enum import Enum, auto

from ...image.lookup import KEYS_PER_DESCRIBED_WORD, KEYS_PER_WORD, compute_posting_limit
from ...image.read import Image
from ...model.parameters import EXACT_FORM_PENALTY, EXACT_SCORE, EXACT_SPACING_PENALTY, OVERLAP_KEYS_PER_WORD, SHORTLIST
from ...text.key_forms import Form, derive_key
from ...text.key_hash import hash_key, strip_spaces
from ...text.match_flags import EXACT
from ...text.tables import LanguageTables
from ...text.wildcard_keys import differs_by_one, make_wildcard_keys
from ..score.cost_budget import CostBudget
from ..score.entry_score import insert_postings
from ..score.top_k import ScoredCandidate, TopK
from ..store.records import SHARED_KEY, USER_SYNONYM_BONUS
from ..view.scope import Scope


class LookupMode(Enum):
    MENTION = auto()  # equal keys in the user's own words are also inserted into the top-k list
    EXPANSION = auto()
    EQUAL_KEY = auto()  # as EXPANSION, but without the keys that have it as a word
    WORD = auto()  # for the listing by shared words, which needs only a few of its entries


def read_key(tables: LanguageTables, image: Image, key_index: int, budget: CostBudget) -> str:
    text, form = image.get_source(key_index)
    written, qualifier = image.texts[text], image.get_text_qualifier(text) if form == Form.QUALIFIED else ""
    key = derive_key(tables, written, form, qualifier)
    budget.charge_read(key, written, qualifier)
    return key


@dataclass
class _Probe:
    tables: LanguageTables
    scope: Scope
    key: str
    mode: LookupMode
    top_k: TopK
    shortlist: list[int] = field(default_factory=list)
    has_rejected_key: bool = False  # the filter has rejected a longer key

    def confirm_key(self, key_index: int, hashed_text: str) -> tuple[str, bool, bool]:
        """The key's text; whether it equals the mention's; and whether it is one that the hash stands for."""
        other = read_key(self.tables, self.scope.image, key_index, self.top_k.budget)
        equal = strip_spaces(other) == strip_spaces(self.key)
        if hashed_text != self.key:
            return other, equal, differs_by_one(self.key, other)
        return other, equal, equal or (self.mode != LookupMode.EQUAL_KEY and self.key in other.split(" "))

    def add_hit(self, key_index: int, other: str, equal: bool, is_user_synonym: bool = False) -> None:
        _, form = self.scope.image.get_source(key_index)
        if len(self.shortlist) < SHORTLIST:
            self.shortlist.append(key_index)
        if equal and self.mode == LookupMode.MENTION and form != Form.CANONICAL:
            score = EXACT_SCORE - form * EXACT_FORM_PENALTY - (other != self.key) * EXACT_SPACING_PENALTY
            score += USER_SYNONYM_BONUS * (is_user_synonym and form == Form.FULL)
            candidate = ScoredCandidate(0, score, score, EXACT, hit=key_index)
            insert_postings(self.scope, key_index, candidate, self.top_k, exact=True)

    def has_enough(self) -> bool:
        """Asked after a key that is not equal. Whole keys come first, so no equal one is missed."""
        limit = OVERLAP_KEYS_PER_WORD if self.mode == LookupMode.WORD else SHORTLIST
        return len(self.shortlist) >= limit or not self.top_k.budget.remaining

    def probe_image(self, hashed_text: str) -> None:
        image = self.scope.image
        for key_index in image.lookup.find_keys(hash_key(hashed_text)):
            if (
                image.get_catalog_index(image.get_text_entry(image.get_source(key_index)[0]))
                not in self.scope.compiled_catalogs
            ):
                continue
            other, equal, is_confirmed = self.confirm_key(key_index, hashed_text)
            if is_confirmed and self.scope.accepts_key(key_index):
                self.add_hit(key_index, other, equal)
            else:
                self.has_rejected_key |= is_confirmed and not equal
            if not equal and self.has_enough():
                break

    def probe_added(self, hashed_text: str) -> None:
        """As in an image, a few entries of a word are enough to show that it has more than one."""
        if not (added := self.scope.image.added):
            return
        key_indexes, remaining_entries = added.find_by_hash(hash_key(hashed_text), self.scope.contains_entry)
        remaining_entries = compute_posting_limit(
            KEYS_PER_DESCRIBED_WORD if self.scope.image.signatures else KEYS_PER_WORD, remaining_entries
        )
        previous_entry = None
        for key_index in key_indexes:
            found, (other, equal, is_confirmed) = (
                added.keys[key_index & SHARED_KEY - 1],
                self.confirm_key(key_index, hashed_text),
            )
            if is_confirmed and (equal or found.owner != previous_entry):
                self.add_hit(key_index, other, equal, found.key.is_user_synonym)
                if not equal:
                    remaining_entries, previous_entry = remaining_entries - 1, found.owner
            if not equal and (not remaining_entries or self.has_enough()):
                break


def look_up_key(
    tables: LanguageTables, scope: Scope, key: str, mode: LookupMode, top_k: TopK
) -> tuple[list[int], bool]:
    """Return the matching keys as a shortlist at distance 0, and whether the search must be exhaustive.

    The hash table lists only a few entries for each word. If the filter leaves fewer than two, it may accept others.
    """
    probe = _Probe(tables, scope, key, mode, top_k)
    for hashed_text in (key, *make_wildcard_keys(key)):
        probe.probe_image(hashed_text)
        probe.probe_added(hashed_text)
        if (mode == LookupMode.MENTION and top_k.candidates) or not top_k.budget.remaining:
            break
    return probe.shortlist, probe.has_rejected_key and len(probe.shortlist) < 2

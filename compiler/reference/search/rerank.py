"""Ranks a shortlist as a cascade: reads the nearer names, and aligns the similar ones."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from ...core.limits import INDEX_BITS, INDEX_MASK
from ...model import parameters
from ...model.model_file import Model
from ...text.g2p import compute_phoneme_distance, compute_phonemes
from ...text.key_forms import Form, derive_key, lower_initialisms
from ...text.match_flags import (
    COVERS_MENTION,
    EQUIVALENT,
    INFLECTED,
    OMITS_NUMBER,
    PHONEMES_COMPARED,
    PHONETIC_MISMATCH,
    QUALIFIER_ONLY,
    REWORDED,
    ROTATED,
    SAME_END,
    SAME_START,
    SINGLE_WORD,
    SPELLED,
    TOKEN_CONFLICT,
)
from ...text.normalize import is_number
from ...text.paraphrase import compare_tokens, count_optional_symbols, read_tokens
from ...text.phrase_table import Sense
from ...text.preposition import Preposition, find_preposition
from ...text.query_expansion import canonicalize_key
from ...text.suffix import strip_omitted_suffixes
from ...text.tables import LanguageTables
from ...text.verbalize import verbalize_key
from ..score.align import MIN_SCORE, align_names
from ..score.cost_budget import CostBudget
from ..score.entry_score import insert_postings
from ..score.lcs import compute_lcs_length, compute_symbol_masks, find_best_rotation
from ..score.token_compare import (
    compare_words,
    compute_shared_fraction,
    count_compared_words,
    find_semantic_groups,
    find_unshared_words,
)
from ..score.top_k import Comparison, ScoredCandidate, TopK
from ..view.scope import Scope


@dataclass(frozen=True)
class Mention:
    """The mention, or one expansion of it."""

    key: str
    spoken_form: str
    shortlist: list[int]
    is_canonical: bool = False
    original_self_score: int | None = None  # of the original mention, if this is an expansion
    is_spelled: bool = False


class _Name(NamedTuple):
    """A shortlisted name, in the form in which it is compared with the mention."""

    hit: int
    form: int
    qualifier: str
    key: str
    is_reworded: bool
    spoken_form: str
    rotated_form: str | None
    common_length: int  # with the mention's spoken form


class _Features(NamedTuple):
    """How one name compares with the mention, apart from their alignment."""

    name: _Name
    flags: int
    has_unmatched_qualifier: bool


def _get_form_penalty(mention: Mention, form: int) -> int:
    if form != Form.CANONICAL:
        return min(form, Form.TITLE) * parameters.FORM_PENALTY
    return 0 if mention.is_canonical else parameters.EXPANSION_PENALTY


class _NameReader:
    """Derives a name's key in the form in which one mention is compared with it."""

    def __init__(self, tables: LanguageTables, mention: Mention, has_qualifiers: bool, budget: CostBudget) -> None:
        self._tables, self._mention, self._budget = tables, mention, budget
        self.preposition = find_preposition(mention.key) if has_qualifiers else Preposition()
        self.tokens = read_tokens(mention.key)
        self.has_device = has_qualifiers and bool(
            find_semantic_groups(tables.thesaurus, mention.key.split(" "), Sense.THING)
        )

    def read_key(self, text: str, qualifier: str, form: int) -> tuple[str, bool]:
        """Return the key, and whether it was reworded because it covers the mention only then."""
        mention, thesaurus = self._mention, self._tables.thesaurus
        key = derive_key(self._tables, text, form, qualifier, self.preposition.text)
        if form != Form.QUALIFIED:
            key = strip_omitted_suffixes(mention.key, key, text if form == Form.FULL else "")
        if mention.is_canonical:
            return (form != Form.CANONICAL and canonicalize_key(thesaurus, key)) or key, False
        # A qualified name has no stored CANONICAL form, by which "kitchen light" could find Lamp (Kitchen).
        other = (
            form == Form.QUALIFIED
            and self.has_device
            and self._budget.charge_read(key)
            and canonicalize_key(thesaurus, key)
        )
        if other and compare_tokens(self.tokens, other) & ~compare_tokens(self.tokens, key) & COVERS_MENTION:
            return other, True
        return key, False


class _Ranker:
    """Ranks the shortlist of one mention."""

    def __init__(self, model: Model, scope: Scope, mention: Mention, top_k: TopK) -> None:
        self._model, self._scope, self._mention, self._top_k = model, scope, mention, top_k
        self._reader = _NameReader(model.tables, mention, scope.image.texts.has_qualifiers, top_k.budget)
        self._masks = compute_symbol_masks(mention.spoken_form)
        self._required_length = len(mention.spoken_form) - 1 - count_optional_symbols(self._reader.tokens)
        self._phonemes = (
            b"" if mention.is_spelled else compute_phonemes(model.tables.pronunciation, mention.spoken_form)
        )
        self._best_score = MIN_SCORE

    def _read_name(self, hit: int) -> _Name | None:
        """Return the name of `hit`, or None if reading it exhausts the budget."""
        image = self._scope.image
        text_index, form = image.get_source(hit & INDEX_MASK)
        text, qualifier = (
            image.texts[text_index],
            image.get_text_qualifier(text_index) if form == Form.QUALIFIED else "",
        )
        key, is_reworded = self._reader.read_key(text, qualifier, form)
        if not self._top_k.budget.charge_read(key, text, qualifier):
            return None
        spoken_form = verbalize_key(self._model.tables.lexicon, key)
        common_length, rotated_form = find_best_rotation(self._masks, spoken_form)
        key = lower_initialisms(key) if form == Form.INITIALISMS else key
        return _Name(hit, form, qualifier, key, is_reworded, spoken_form, rotated_form, common_length)

    def _has_only_qualifier(self, name: _Name, is_covering: bool) -> bool:
        """Return whether the mention has the qualifier of `name` and little else of it: "adele" is not Hello."""
        key, _ = self._reader.read_key("", name.qualifier, name.form)
        self._top_k.budget.charge_read(key, name.qualifier)
        if is_covering:
            return bool(compare_tokens(self._reader.tokens, key) & COVERS_MENTION)
        qualifier = verbalize_key(self._model.tables.lexicon, key)
        title_length = len(name.spoken_form) - len(qualifier)
        return 2 * (name.common_length - compute_lcs_length(self._masks, qualifier)) < title_length

    def _compute_features(self, name: _Name) -> _Features:
        mention = self._mention
        may_cover = name.common_length + parameters.MIN_ROTATION_GAIN > self._required_length
        flags = compare_tokens(self._reader.tokens, name.key) if may_cover else 0
        is_whole_name = flags & (EQUIVALENT | INFLECTED) == EQUIVALENT and name.form == Form.FULL
        if flags & SINGLE_WORD and self._scope.entry_count > parameters.MAX_SPARSE_ENTRIES and not is_whole_name:
            flags = 0
        if name.form == Form.QUALIFIED and self._has_only_qualifier(name, bool(flags & COVERS_MENTION)):
            flags = TOKEN_CONFLICT | QUALIFIER_ONLY
        flags |= compare_words(self._model.tables, mention.key, name.key)
        if name.is_reworded or mention.original_self_score is not None or name.form == Form.CANONICAL:
            flags = flags & ~EQUIVALENT | REWORDED
        if mention.is_spelled:  # its digits were dropped, so it cannot support a number
            flags |= SPELLED | TOKEN_CONFLICT * any(map(is_number, name.key.split(" ")))
        has_unmatched_qualifier = name.form != Form.QUALIFIED and len(name.key) <= self._reader.preposition.offset
        return _Features(name, flags, has_unmatched_qualifier)

    def select_names(self) -> list[_Features]:
        """Return the features of the names that are near and similar enough to align, within the budget."""
        mention, budget = self._mention, self._top_k.budget
        word_count = count_compared_words(mention.key)
        max_distance = (sum(mention.shortlist[:1]) >> INDEX_BITS) + parameters.READ_MARGIN
        selected: list[_Features] = []
        selected_flags = max_similarity = 0
        for hit in mention.shortlist:
            is_required = len(self._top_k.candidates) + len(selected) < parameters.MIN_ALIGNED
            # A device that has the mention's words and more may tie with one whose code is far: Lamp, for "lights".
            may_tie = self._reader.has_device and selected_flags & (COVERS_MENTION | EQUIVALENT) == COVERS_MENTION
            is_too_far = not is_required and not may_tie and hit >> INDEX_BITS > max_distance
            if len(selected) == parameters.MAX_ALIGNED or is_too_far or not (name := self._read_name(hit)):
                break
            similarity = (name.common_length << 9) // (len(mention.spoken_form) + len(name.spoken_form) - 2)
            max_similarity = max(max_similarity, similarity)
            is_similar = similarity + parameters.ALIGN_MARGIN >= max_similarity
            if is_required or name.common_length >= self._required_length or is_similar:
                is_rotated = bool(name.rotated_form)
                if not budget.charge_comparison(
                    word_count, mention.spoken_form, name.key, name.spoken_form, is_rotated
                ):
                    break
                selected.append(self._compute_features(name))
                selected_flags |= selected[-1].flags
        return selected

    def score_alignment(self, features: _Features, score: int, self_score: int) -> ScoredCandidate:
        """Return the candidate for a name with `features`, whose best alignment has `score`."""
        ranker, name, flags = self._model.ranker, features.name, features.flags
        mention, confidence = self._mention, self._model.confidence
        shared_words, unshared = find_unshared_words(confidence, mention.key, name.key)
        comparison = Comparison(
            max(0, min(self_score - score >> 1, 255)),
            name.form != Form.FULL,
            len(mention.spoken_form),
            len(name.spoken_form),
            name.common_length,
            count_compared_words(mention.key),
            *unshared,
            *find_unshared_words(confidence, name.key, mention.key)[1],
        )
        flags |= SAME_START * (mention.spoken_form[1] == name.spoken_form[1])
        flags |= SAME_END * (mention.spoken_form[-2] == name.spoken_form[-2])
        shared_fraction = 0 if flags & COVERS_MENTION else compute_shared_fraction(mention.key, name.key)
        if shared_fraction and score - (self_score * shared_fraction >> 6) < parameters.MIN_UNSHARED_SCORE:
            flags |= PHONETIC_MISMATCH
        if mention.is_spelled:  # a recognizer confuses letters by their names, which the edit costs do not know
            loss = parameters.SPELLED_LETTER_PENALTY * (len(mention.spoken_form) - 1 - name.common_length)
            loss += parameters.UNSPELLED_LETTER_PENALTY * (len(name.spoken_form) - 1 - name.common_length)
            score = score + self_score - loss >> 1
        if flags & EQUIVALENT:
            loss = min(self_score - score >> parameters.PARAPHRASE_SHIFT, parameters.MAX_PARAPHRASE_PENALTY)
            score = self_score - loss - (parameters.INFLECTION_PENALTY if flags & INFLECTED else 0)
        penalty = _get_form_penalty(self._mention, Form.CANONICAL if name.is_reworded else name.form)
        penalty += 0 if flags & EQUIVALENT else (name.hit >> INDEX_BITS) * ranker.code_weight >> 6
        penalty += parameters.CONFLICT_PENALTY if flags & TOKEN_CONFLICT else 0
        total = score + ranker.offset - penalty
        return ScoredCandidate(0, total, score, flags, hit=name.hit, comparison=comparison, shared_words=shared_words)

    def score_phonemes(self, candidate: ScoredCandidate, spoken_form: str) -> ScoredCandidate:
        """Return `candidate` with its phoneme penalty. Only a name near the best score has its phonemes computed."""
        pronunciation, phonemes, flags = self._model.tables.pronunciation, self._phonemes, candidate.flags
        self._best_score = max(self._best_score, candidate.score)
        if not phonemes:
            return candidate
        distance = limit = min(len(phonemes) * parameters.DISTANCE_LIMIT_PER_PHONEME, parameters.MAX_PHONEME_DISTANCE)
        if flags & COVERS_MENTION:
            distance = 0
        elif candidate.score + parameters.PHONEME_MARGIN >= self._best_score:
            distance = compute_phoneme_distance(
                pronunciation, phonemes, compute_phonemes(pronunciation, spoken_form), limit
            )
        flags |= PHONETIC_MISMATCH if len(phonemes) <= parameters.SHORT_MENTION_PHONEMES and distance == limit else 0
        penalty = distance * parameters.PHONEME_WEIGHT >> 4
        penalty += parameters.EXPANSION_PHONEME_PENALTY if flags & REWORDED else 0
        penalty += parameters.OMITTED_NUMBER_LOSS if flags & OMITS_NUMBER else 0
        return replace(candidate, flags=flags | PHONEMES_COMPARED, phoneme_penalty=penalty)


def rerank_shortlist(model: Model, scope: Scope, mention: Mention, top_k: TopK) -> int:
    """Insert the entries of the mention's shortlist into `top_k`, and return the mention's alignment with itself.

    The names of an expansion score as far below the original's self-score as below its own, less a penalty.
    """
    ranker = _Ranker(model, scope, mention, top_k)
    selected = ranker.select_names()
    names = [features.name for features in selected]
    forms = [form for name in names for form in (name.spoken_form, name.rotated_form or name.spoken_form)]
    self_score, *scores = align_names(model.ranker, mention.spoken_form, [mention.spoken_form, *forms])
    original_score = mention.original_self_score
    shift = (
        0
        if original_score is None
        else original_score - self_score - parameters.EXPANSION_PENALTY * (not mention.is_spelled)
    )
    for index, features in enumerate(selected):
        score, rotated_score = scores[2 * index], scores[2 * index + 1] - parameters.ROTATION_PENALTY
        candidate = ranker.score_alignment(features, max(score, rotated_score), self_score)
        candidate = ranker.score_phonemes(candidate, forms[2 * index + (rotated_score > score)])
        change = shift - candidate.phoneme_penalty
        candidate = replace(
            candidate,
            score=candidate.score + change,
            phonetic_score=candidate.phonetic_score + change,
            flags=candidate.flags | ROTATED * (rotated_score > score),
        )
        insert_postings(
            scope, features.name.hit & INDEX_MASK, candidate, top_k, False, features.has_unmatched_qualifier
        )
    return self_score

"""The constants that the C shares with the reference. Each is defined once, in Python, and has the prefix BN_ in C."""

from collections import Counter
from collections.abc import Mapping
from enum import IntEnum
from types import ModuleType

from ..core import limits
from ..image import (
    bits,
    container,
    identity,
    lookup,
    packed,
    pairs,
    pattern_affixes,
    popularity,
    prefix_index,
    projection_tree,
    tree,
)
from ..image.features import Features
from ..model import confidence, parameters, ranker
from ..model.encoders import graph
from ..model.model_file import Model
from ..reference.decision import features as decision_features
from ..reference.decision import probability
from ..reference.query import nbest
from ..reference.score import context, contradiction, cost_budget, lcs, lsh, token_compare, tokens, top_k
from ..reference.search import added_search
from ..reference.search import projection_tree as projection_search
from ..reference.store import records
from ..reference.update import anchors
from ..reference.view import added_entries
from ..text import (
    boundaries,
    contrasts,
    folding,
    key_forms,
    lexicon,
    match_flags,
    normalize,
    paraphrase,
    phrase_table,
    pronunciation,
    query_expansion,
    radio_frequency,
    signs,
    spelling,
    suffix,
    verbalize,
    wildcard_keys,
    word_hash,
)
from .language import collect_language_constants
from .layout import LANES, compute_pair_filter


def _get_constants(module: ModuleType, names: str) -> dict[str, int]:
    return {name: getattr(module, name) for name in names.split()}


def _get_all_constants(module: ModuleType, *other_modules: ModuleType) -> dict[str, int]:
    """Return the integer constants of `module`, except those that it imports from `other_modules`."""
    constants = {name: value for name, value in vars(module).items() if name.isupper() and isinstance(value, int)}
    return {
        name: value for name, value in constants.items() if not any(hasattr(other, name) for other in other_modules)
    }


def _get_enum_members(kind: type[IntEnum]) -> dict[str, int]:
    return {f"{kind.__name__.upper()}_{member.name}": member.value for member in kind}


def _get_opposites_constants(model: Model) -> dict[str, int]:
    table = model.tables.get_compiled(contrasts.compile_contrasts)
    suffixes = [text for text, flags in table.affixes.items() if flags & contrasts.Affix.SUFFIX]
    return {
        **_get_constants(
            contrasts, "TERM_BITS ROLE_BITS MEMBER_BITS FIRST_PAIR_TERM FIRST_PREFIX_TERM MIN_STEM_LENGTH"
        ),
        **_get_enum_members(contrasts.Role),
        **_get_enum_members(contrasts.Affix),
        "TERM_ITEM_COUNT": len(table.terms),
        "MAX_STEM_TERMS": max(Counter(item >> contrasts.TERM_BITS for item in table.terms).values()),
        "MINUS_TERM": table.minus_term,
        "ROLE_ITEM_COUNT": len(table.roles),
        "PREFIX_FILTER": compute_pair_filter(text[:2] for text in table.affixes if text not in suffixes),
        "SUFFIX_FILTER": compute_pair_filter(text[-2:] for text in suffixes),
        "NEGATING_AFFIX_COUNT": len(table.affixes),
        "MAX_AFFIX_SIZE": max(map(len, (*table.inflections, *table.affixes))) + 1,
        **_get_constants(signs, "NUMBER_SIGN NUMBER_HYPHEN TRAILING_SIGN POSSESSIVE"),
        **_get_constants(tokens, "LEADING_WORDS TRAILING_WORDS MAX_TERMS"),
        **_get_constants(contradiction, "MAX_COMPOUND_PAIRS MAX_SPLIT_SHIFT MIN_TAIL_LENGTH"),
    }


def collect_runtime_constants(model: Model, features: Features) -> dict[str, Mapping[str, int | str]]:
    """By heading."""
    return {
        "Limits": _get_constants(limits, "MAX_KEY MAX_SYMBOLS MAX_CATALOGS MAX_ENTRIES MAX_SIGNATURE_BITS CODE_BITS"),
        "The image": {
            **_get_constants(container, "FORMAT_VERSION MAX_SECTION_BYTES"),
            **_get_enum_members(container.Section),
            "PACKED_SECTIONS": sum(1 << section for section in container.PACKED),
            "REFUSED_SECTIONS": sum(1 << section for section in features.unsupported_sections),
            **_get_constants(packed, "MAX_WIDTH"),
            **_get_constants(bits, "SELECT_STEP"),
            **_get_constants(pairs, "MAX_PAIR_SIZE"),
            **_get_constants(tree, "MAX_DEPTH"),
            **_get_constants(wildcard_keys, "MAX_WILDCARD_KEY_LENGTH"),
            "WILDCARD": ord(wildcard_keys.WILDCARD),
        },
        "Normalising": {
            "FOLD_RUNS": len(model.tables.folding.runs),
            **_get_constants(folding, "KIND_BITS"),
            **_get_enum_members(folding.Fold),
            **_get_enum_members(lexicon.Word),
            **_get_constants(lexicon, "HUNDRED THOUSAND CARDINAL_TEXTS ORDINAL_TEXTS LETTER_TEXTS POINT_TEXT"),
            **_get_constants(lexicon, "ZERO_LETTER_TEXT FIRST_COMPOUND_TEN TENS_INDEX_BASE"),
            "ORDINAL_MARKER": ord(normalize.ORDINAL_MARKER),
            **_get_constants(normalize, "MIN_CALL_SIGN_LENGTH"),
            **_get_constants(key_forms, "FORM_BITS MAX_PART_SIZE MAX_INITIALISM_LENGTH"),
            **_get_enum_members(key_forms.Form),
            **_get_constants(verbalize, "HEAD_SYMBOLS"),
        },
        "Rewording": {
            **_get_constants(phrase_table, "IS_HEAD MAX_PHRASE_WORDS"),
            **_get_enum_members(phrase_table.Sense),
            **_get_constants(query_expansion, "MAX_NICKNAMES MAX_PERSON_WORDS"),
            **_get_constants(radio_frequency, "MIN_FREQUENCY_TENTHS MAX_FREQUENCY_TENTHS"),
        },
        "Language": collect_language_constants(),
        "Paraphrases": {
            **_get_constants(paraphrase, "MAX_TOKENS MIN_COMPOUND_HEAD_LENGTH NUMBER_SYMBOLS"),
            **_get_constants(suffix, "FIRST_MARKER_SYMBOL LAST_MARKER_SYMBOL"),
        },
        "Encoding and searching": {
            "LANES": LANES,
            **_get_constants(graph, "LETTERS TAPS TAP_LIMIT"),
            **_get_constants(limits, "FIRST_IDEOGRAPH"),
            **_get_constants(limits, "INDEX_BITS INDEX_MASK"),
            **_get_constants(projection_tree, "ZERO_STEP PLANE_BYTES"),
            **_get_constants(projection_search, "POINT_SHIFT MAX_PENDING_BRANCHES"),
        },
        "Pronunciation": {
            "HAS_G2P": int(bool(model.tables.pronunciation)),
            "PHONEMES": len(pronunciation.PHONEMES) + 1,
            **_get_constants(pronunciation, "MAX_LETTER_PHONEMES MAX_EDGE_DISTANCE LEAVES"),
        },
        "Ranking": {
            **_get_constants(lcs, "SYMBOL_SLOTS MAX_ROTATIONS"),
            **_get_constants(ranker, "OTHER CLASSES WINDOW SAME INSERT DELETE SKIP PROFILE"),
            "OMITTED_RUN_SCORE": model.ranker.omitted_run_score,
            "OMITTED_WORD_SCORE": model.ranker.omitted_word_score,
            "CODE_WEIGHT": model.ranker.code_weight,
            "OFFSET": model.ranker.offset,
            **_get_all_constants(match_flags),
            "NO_SCORE": top_k.NO_SCORE,
            **_get_constants(token_compare, "MIN_JOINED_DIGITS MAX_SEMANTIC_GROUPS MAX_COMPARED_WORDS STEM_LENGTH"),
        },
        "Confidence": {
            **_get_all_constants(confidence),
            "KNOWN_WORD_BYTES": len(model.confidence.known_words),
            **_get_all_constants(decision_features, confidence, limits, match_flags, top_k),
            **_get_constants(probability, "WEIGHT_BITS"),
            "WEIGHT_NATS": len(probability.NAT_WEIGHTS),
        },
        "N-best lists": _get_all_constants(nbest, limits, match_flags),
        "Spelling": {
            **_get_all_constants(spelling, limits),
            **_get_enum_members(spelling.Spelling),
            "SPELLING_WORD_COUNT": len(spelling.compile_spelling_words()),
        },
        "Opposites": _get_opposites_constants(model),
        "Qualifiers, popularity and context": {
            **_get_constants(popularity, "MANTISSA_BITS"),
            "STOP_WORDS": len(word_hash.STOP_HASHES),
            **_get_constants(word_hash, "CONTEXT_STEM_LENGTH MAX_CONTEXT_WORDS"),
            **_get_constants(context, "FILTER_BITS MAX_MENTION_KEYWORDS"),
            **_get_constants(lsh, "LSH_TOTAL_BITS"),
        },
        "Sentences and spellers": {
            **_get_constants(limits, "MAX_PATTERN_AFFIXES"),
            **_get_constants(pattern_affixes, "AFFIX_RECORD_SIZE SIDE_BIT"),
            **_get_constants(boundaries, "FIRST_WIDE_BYTE"),
            **_get_constants(prefix_index, "MAX_RUN_LENGTH BLOCK_BITS BLOCK_LEVELS"),
        },
        "Changes": {
            "RELOCATED_ID_PREFIX": ord(anchors.RELOCATED_ID_PREFIX),
            "NULL_IDENTITY_KEY": identity.NO_IDENTITY.key,
            **_get_constants(records, "ADDED_KEY SHARED_KEY MAX_RECORD_SIZE MAX_DESCRIPTION_WORDS USER_SYNONYM_BONUS"),
            **_get_constants(added_entries, "DEFAULT_SIGNATURE_SIZE DEFAULT_PREFILTER_TOP"),
            **_get_constants(added_search, "MANY_ADDED VERY_MANY_ADDED FIRST_WORD_FRACTION SECOND_WORD_FRACTION"),
            **_get_constants(lookup, "KEYS_PER_WORD KEYS_PER_DESCRIBED_WORD COMMON_WORD_COUNT VERY_COMMON_WORD_COUNT"),
            **_get_constants(limits, "MAX_TAGS"),
        },
        "The work of one mention": _get_all_constants(cost_budget, limits),
        "Budgets and thresholds": _get_all_constants(parameters),
    }

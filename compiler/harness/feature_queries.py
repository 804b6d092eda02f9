"""Generates `verify` queries for the features of an image other than its names."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from ..core.hypotheses import Hypothesis
from ..core.limits import MAX_HYPOTHESES
from ..core.resolver import PrefixQuery, Query, SentenceQuery
from ..grammar.patterns import parse_pattern
from ..languages.confusions import QUALIFIER_PHRASES
from ..reference.view.catalog_view import CatalogView
from ..text.perturb import generate_variant, spell_text
from .device import NAMES_PER_SECOND

_CONTEXT_NAMES = 200
_SPELLED_FRACTION = 0.3
_Query = TypeVar("_Query", bound=Query)


def _generate_sentence(image: CatalogView, rng: random.Random) -> SentenceQuery:
    pattern_index = rng.randrange(len(image.pattern_affixes.texts))
    pattern, catalog_index = (
        parse_pattern(image.pattern_affixes.texts[pattern_index]),
        image.pattern_affixes.catalogs[pattern_index],
    )
    entries: Sequence[int] = range(*image.first_entries[catalog_index : catalog_index + 2])
    if image.added and rng.random() < 0.5:
        entries = [entry for entry in image.added.entries if image.get_catalog_index(entry) == catalog_index] or entries
    name = image.texts[rng.choice(entries)] if entries else "x"
    head, tail = ("".join(rng.choice([*part.texts.values()]) for part in side) for side in pattern.sides)
    return SentenceQuery(head + rng.choice((name, generate_variant(name, rng))) + tail)


def _add_hypotheses(query: _Query, other_text: str, rng: random.Random) -> _Query:
    """Return `query` with an N-best list: variants of its mention, and `other_text`."""
    texts = [generate_variant(query.mention or "x", rng) for _ in range(rng.randrange(1, MAX_HYPOTHESES - 1))]
    texts = rng.sample([*texts, query.mention, other_text], len(texts) + 1)
    has_scores = rng.random() < 0.5
    hypotheses = tuple(Hypothesis(text, rng.uniform(-4, 0) if has_scores else None) for text in texts)
    return replace(query, mention=texts[0], hypotheses=hypotheses, min_probability=rng.choice((0, 0, 5000, 9900)))


def generate_feature_queries(image: CatalogView, rng: random.Random) -> Iterator[Query]:
    """Yield one query for each feature. The image stores no description text, so a context consists of names."""
    entry = rng.choice(image.visible_entries)
    name = image.texts[entry]
    mention = rng.choice((name, generate_variant(name, rng)))
    yield _add_hypotheses(Query(mention), image.texts[rng.choice(image.visible_entries)], rng)
    if rng.random() < _SPELLED_FRACTION:
        yield Query(spell_text(mention, rng))
    if qualifier := image.texts.get_qualifier(entry):
        phrase = rng.choice((*QUALIFIER_PHRASES, ""))
        yield Query(f"{mention} {phrase} {rng.choice((qualifier, generate_variant(qualifier, rng)))}")
    if tags := image.tags[entry]:
        yield Query(mention, tags=(rng.choice(tags),))
    if image.signatures:
        others = rng.choices(image.visible_entries, k=rng.choice((1, 10, _CONTEXT_NAMES)))
        yield Query(mention, context=" ".join(image.texts[other] for other in others))
    if image.pattern_affixes.texts:
        sentence = _generate_sentence(image, rng)
        yield rng.choice((sentence, sentence, _add_hypotheses(sentence, _generate_sentence(image, rng).mention, rng)))


def generate_prefix_queries(image: CatalogView, rng: random.Random, count: int) -> Iterator[PrefixQuery]:
    """Yield `count` prefix queries; without a prefix index, only as many as a slow board answers in a second."""
    indexed = image.prefix_index.root_count // len(image.catalogs)
    for _ in range(count if indexed else min(count, NAMES_PER_SECOND // len(image.visible_entries))):
        name, words = image.texts[rng.choice(image.visible_entries)], indexed != 1 and rng.random() < 0.5
        yield PrefixQuery(name[: rng.randint(0, 6)], words=words)

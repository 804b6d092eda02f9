"""Compiles catalogs into an image."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ..catalog.entries import Catalog
from ..core.errors import BynameError
from ..core.limits import INDEX_MASK
from ..core.options import ContextOptions, SeededTree
from ..grammar.patterns import Pattern
from ..model.encode import encode_texts
from ..model.model_file import Model
from ..text.key_forms import Form, derive_keys
from ..text.tables import LanguageTables
from ..text.verbalize import verbalize_key
from .container import Section, Sections, read_checksum, write_container
from .identity import write_identities
from .ids import write_ids
from .lookup import KEYS_PER_DESCRIBED_WORD, KEYS_PER_WORD, collect_word_items, write_lookup
from .packed import pack_integers
from .pattern_affixes import write_pattern_affixes
from .popularity import Popularity, compute_popularity_prior, write_popularity, write_popularity_scales
from .prefix_index import write_prefix_index
from .signatures import write_signatures
from .sources import write_sources
from .tags import write_tags
from .tree import write_tree
from .trie import write_trie
from .uncompressed_texts import write_uncompressed_texts


class _Text(NamedTuple):
    number: int
    text: str
    qualifier: str
    entry: int
    catalog: int


class _Key(NamedTuple):
    form: int
    key: str
    catalog: int
    texts: list[_Text]


def _list_texts(catalogs: Sequence[Catalog]) -> list[_Text]:
    """Text n is the name of entry n; the synonyms follow the names."""
    entries = list(
        enumerate((entry, catalog_index) for catalog_index, catalog in enumerate(catalogs) for entry in catalog.entries)
    )
    found = [(entry.name, entry.qualifier, number, catalog_index) for number, (entry, catalog_index) in entries]
    found += [
        (text, entry.qualifier, number, catalog_index)
        for number, (entry, catalog_index) in entries
        for text in entry.synonyms
    ]
    return [_Text(number, *text) for number, text in enumerate(found)]


def _derive_unique_keys(tables: LanguageTables, texts: Sequence[_Text]) -> list[_Key]:
    """Return the distinct keys of `texts`, sorted by form and otherwise in the order of `texts`."""
    found: dict[tuple[int, str, int], dict[int, _Text]] = {}
    for text in tqdm(texts, desc="names", disable=None, delay=2, leave=False):
        for form, key in derive_keys(tables, text.text, text.qualifier):
            found.setdefault((form, key, text.catalog), {}).setdefault(text.entry, text)
    if len(found) > INDEX_MASK:
        raise BynameError(f"the names have {len(found):,} spoken forms, and the limit is {INDEX_MASK:,}")
    return sorted((_Key(*key, list(key_texts.values())) for key, key_texts in found.items()), key=lambda key: key.form)


def _write_keys(
    model: Model, keys: Sequence[_Key], catalogs: int, texts: int, keys_per_word: int, seeded: SeededTree | None
) -> Sections:
    embeddings = encode_texts(model.encoder, [verbalize_key(model.tables.lexicon, key.key) for key in keys])
    key_catalogs = np.array([key.catalog for key in keys])
    tree, order = write_tree(
        embeddings, [np.flatnonzero(key_catalogs == catalog_index) for catalog_index in range(catalogs)], seeded
    )
    ordered = [keys[index] for index in order.tolist()]
    numbers = np.argsort(order).tolist()
    unqualified_keys = (
        (key_index, key.key, key.catalog, key.texts[0].entry)
        for key_index, key in enumerate(keys)
        if key.form < Form.QUALIFIED
    )
    words = collect_word_items(unqualified_keys, keys_per_word)
    return {
        **tree,
        **write_sources([key.form for key in ordered], [[text.number for text in key.texts] for key in ordered], texts),
        **write_lookup(
            [key.key for key in keys] + [word for word, _ in words],
            numbers + [numbers[index] for _, index in words],
            len(keys),
        ),
    }


def write_image(
    catalogs: Sequence[Catalog],
    model: Model,
    context: ContextOptions | None = None,
    patterns: Sequence[Pattern] = (),
    speller: str | None = None,
    tree: SeededTree | None = None,
    features: Collection[str] = (),
) -> bytes:
    """Return the bytes of catalog.bin for `catalogs` and `model`. The other arguments are those of `byname.build`."""
    entries = [entry for catalog in catalogs for entry in catalog.entries]
    qualifiers = [entry.qualifier for entry in entries]
    texts = _list_texts(catalogs)
    ids = write_ids(catalogs, "updates" in features)  # first, since too many bytes of them are refused
    popularity_sections, signatures = (
        write_popularity(catalogs),
        write_signatures(model.tables, entries, context or ContextOptions()),
    )
    popularity = Popularity(popularity_sections)

    def get_sort_key(text: _Text) -> tuple[int, int, int]:
        prior, penalty = compute_popularity_prior(popularity, text.entry, text.number != text.entry)
        return penalty - prior, -popularity[text.entry], text.entry

    ordered = sorted(texts, key=get_sort_key if popularity or signatures else lambda text: (text.entry,))
    keys = _derive_unique_keys(model.tables, ordered)
    keys_per_word = KEYS_PER_DESCRIBED_WORD if signatures else KEYS_PER_WORD
    key_sections = _write_keys(model, keys, len(catalogs), len(texts), keys_per_word, tree)
    trie_texts = [text.text for text in texts], qualifiers if any(qualifiers) else []
    sections = {
        Section.CATALOG_ENTRIES: pack_integers([0, *accumulate(len(catalog.entries) for catalog in catalogs)]),
        Section.CATALOG_NAMES: b"".join(catalog.name.encode() + b"\0" for catalog in catalogs),
        Section.SYNONYM_OWNERS: pack_integers([text.entry for text in texts[len(entries) :]]),
        **key_sections,
        **(write_uncompressed_texts(*trie_texts, key_sections) if "reader" in features else write_trie(*trie_texts)),
        **ids,
        **popularity_sections,
        **signatures,
        **write_tags(entries),
        **write_pattern_affixes(model.tables, patterns, [catalog.name for catalog in catalogs]),
        **(write_prefix_index(model.tables, catalogs, popularity, speller == "words") if speller else {}),
    }
    base_checksum = read_checksum(write_container(sections, model.hash))
    sections |= {**write_identities(catalogs, base_checksum), **write_popularity_scales(catalogs)}
    return write_container(sections, model.hash)

"""The uncompressed texts that replace the trie in an image for external storage, to minimize sector reads."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from .container import Section, Sections
from .packed import pack_integers, unpack_integers
from .sources import Sources


def write_uncompressed_texts(texts: Sequence[str], qualifiers: Sequence[str], key_sections: Sections) -> Sections:
    """Return the texts in key order, with offsets as node values. Each key source gains the offset of its first
    text."""
    values, sources = unpack_integers(key_sections[Section.KEY_SOURCES]), Sources(key_sections, len(texts))
    by_key = [texts[sources[key][0][0]] for key in range(len(values))]
    pool = [*dict.fromkeys(["", *by_key, *texts, *qualifiers])]
    offsets = dict(zip(pool, accumulate((len(text.encode()) + 1 for text in pool), initial=0), strict=False))
    return {
        Section.UNCOMPRESSED_TEXTS: "".join(f"{text}\0" for text in pool).encode(),
        Section.TEXT_NODES: pack_integers([offsets[text] for text in texts]),
        Section.QUALIFIER_NODES: pack_integers([offsets[text] for text in qualifiers]),
        Section.KEY_SOURCES: pack_integers(np.column_stack([values, [offsets[text] for text in by_key]]).ravel()),
    }

"""Encodes keys again from their names, for a tree that stores no embeddings."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ...image.projection_tree import ProjectionTree
from ...image.read import Image
from ...model.encode import encode_texts, normalize_embeddings
from ...model.encoders.graph import EncodeFunction
from ...model.model_file import Model
from ...text.key_forms import derive_key
from ...text.tables import LanguageTables
from ...text.verbalize import verbalize_key


def embed_keys(tables: LanguageTables, encoder: EncodeFunction, image: Image, keys: Iterable[int]) -> NDArray[np.int8]:
    sources = map(image.get_source, keys)
    derived = (derive_key(tables, image.texts[text], form, image.get_text_qualifier(text)) for text, form in sources)
    return encode_texts(encoder, [verbalize_key(tables.lexicon, key) for key in derived])


def store_points(model: Model, image: Image) -> None:
    """Give an opened image the embeddings that it lacks, for work that reaches them all. No answer changes."""
    tree = image.tree
    if isinstance(tree, ProjectionTree) and not tree.points.size:
        tree.points = normalize_embeddings(
            embed_keys(model.tables, model.encoder, image, range(tree.first_key[-1]))
        ).ravel()

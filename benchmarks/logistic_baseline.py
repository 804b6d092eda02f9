"""The SmallER paper's baseline: logistic regression on Levenshtein, Jaro-Winkler and pre-trained word vectors."""

import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import JaroWinkler, Levenshtein
from sklearn.linear_model import LogisticRegression

from byname.train.corpus import Pair

WORD_VECTORS = "sentence-transformers/all-MiniLM-L6-v2"
_EXTRA_NAME_COUNT = 2000  # names that each training mention is compared with, to find its negatives
_NEGATIVE_COUNT = 8  # of each kind: the nearest by edit distance, the nearest by meaning, and random ones


class WordVectors:
    """A text's vector is the mean of its word pieces' input embeddings."""

    def __init__(self) -> None:
        from transformers import AutoModel, AutoTokenizer  # installed only with the bench extra

        self._tokenizer = AutoTokenizer.from_pretrained(WORD_VECTORS)
        self._table = AutoModel.from_pretrained(WORD_VECTORS).get_input_embeddings().weight.detach().numpy()

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        rows = self._tokenizer(list(texts), add_special_tokens=False)["input_ids"]
        vectors = np.array([self._table[row].sum(axis=0) for row in rows])
        unit_vectors: NDArray[np.float32] = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
        return unit_vectors


class LogisticBaseline:
    def __init__(self, vectors: WordVectors, pairs: Sequence[Pair], names: Sequence[str]) -> None:
        """Fit on the (mention, name) `pairs` of a domain, with negatives drawn from `names`."""
        self._vectors, rng = vectors, random.Random(0)
        pair_names = list(dict.fromkeys(name for _, name in pairs))
        catalog = list(dict.fromkeys([*pair_names, *rng.sample(names, min(len(names), _EXTRA_NAME_COUNT))]))
        samples, labels = [], []
        for (_, name), row in zip(
            pairs, self._compute_features([mention for mention, _ in pairs], catalog), strict=True
        ):
            nearest = (np.argsort(-row[:, feature], kind="stable")[:_NEGATIVE_COUNT].tolist() for feature in (0, 2))
            indexes = sorted({catalog.index(name), *rng.sample(range(len(catalog)), _NEGATIVE_COUNT)}.union(*nearest))
            samples.append(row[indexes])
            labels += [catalog[index] == name for index in indexes]
        self._weights = LogisticRegression(C=100, max_iter=1000).fit(np.concatenate(samples), labels).coef_[0]

    def _compute_features(self, mentions: Sequence[str], names: Sequence[str]) -> NDArray[np.float32]:
        texts = [text.strip() for text in mentions], [text.strip() for text in names]
        spelling = [process.cdist(*texts, scorer=kind.normalized_similarity) for kind in (Levenshtein, JaroWinkler)]
        return np.stack([*spelling, self._vectors(mentions) @ self._vectors(names).T], axis=2)

    def find_nearest(self, mentions: Sequence[str], names: Sequence[str]) -> list[int]:
        indexes: list[int] = (self._compute_features(mentions, names) @ self._weights).argmax(axis=1).tolist()
        return indexes

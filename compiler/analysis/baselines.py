"""Optional baselines for `byname eval`: string matchers that a host application would use instead of byname."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec

import numpy as np
from numpy.typing import NDArray

# Returns the similarity of each mention to each name: [mentions, names].
Scorer = Callable[[Sequence[str]], NDArray[np.floating]]
_MAX_SCORES = 1 << 23  # in memory at once


def fold_text(text: str) -> str:
    """Normalise `text` with RapidFuzz's default processor."""
    from rapidfuzz import utils

    return " ".join(utils.default_process(text).split())


def _create_rapidfuzz_scorer(names: Sequence[str]) -> Scorer:
    from rapidfuzz import fuzz, process

    choices = [*map(fold_text, names)]
    return lambda mentions: process.cdist([*map(fold_text, mentions)], choices, scorer=fuzz.ratio)


def _create_tf_idf_scorer(names: Sequence[str]) -> Scorer:
    from sklearn.feature_extraction.text import TfidfVectorizer

    def strip_punctuation(texts: Sequence[str]) -> list[str]:
        return ["".join(char if char.isalnum() else " " for char in text) for text in texts]

    grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 3), strip_accents="unicode")
    cleaned_names = strip_punctuation(names)
    if not any(map(grams.build_analyzer(), cleaned_names)):  # scikit-learn rejects an empty vocabulary
        return lambda mentions: np.zeros((len(mentions), len(names)))
    vectors = grams.fit_transform(cleaned_names).T.tocsr()
    return lambda mentions: (grams.transform(strip_punctuation(mentions)) @ vectors).toarray()


_BASELINES = {"RapidFuzz": ("rapidfuzz", _create_rapidfuzz_scorer), "TF-IDF": ("sklearn", _create_tf_idf_scorer)}


def list_installed_baselines() -> list[str]:
    return [baseline for baseline, (module, _) in _BASELINES.items() if find_spec(module)]


def find_nearest_names(baseline: str, mentions: Sequence[str], names: Sequence[str]) -> list[tuple[int, float]]:
    """For each mention, return the index of the most similar of `names` by `baseline`, and its similarity."""
    score, block = _BASELINES[baseline][1](names), _MAX_SCORES // len(names) + 1
    nearest: list[tuple[int, float]] = []
    for start in range(0, len(mentions), block):
        scores = score(mentions[start : start + block])
        nearest += zip(scores.argmax(axis=1).tolist(), scores.max(axis=1).tolist(), strict=True)
    return nearest

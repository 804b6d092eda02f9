"""Samples training pairs: real ones, and generated mentions of real names."""

import random
import string
from collections import defaultdict

from ..core.limits import MAX_SYMBOLS
from ..languages.confusions import FILLERS
from ..languages.grammar import PLURAL_SUFFIXES
from ..text.perturb import perturb_character
from .corpus import Corpus, Pair
from .splice import Splicer, learn_splicer

_SPELLING_PAIRS = 20_000
_SPLICER_PAIRS = 60_000
_LARGE_LIST = 20_000  # lists of at least this size are sampled equally often


class MentionGenerator:
    def __init__(self, corpus: Corpus, rng: random.Random, error_model: Splicer | None = None) -> None:
        """`error_model` defaults to one learned from the recognised pairs of `corpus`."""
        self._lists = corpus.names
        self._weights = [min(len(names), _LARGE_LIST) ** 0.6 * _compute_list_weight(names) for names in self._lists]
        self._recognized = [pair for pair in corpus.recognized_pairs if pair[0] != pair[1]]
        self._variants = [pair for pair in corpus.variants if pair[0] != pair[1]]
        self._other_words: dict[str, list[str]] = defaultdict(list)
        words = [pair for pair in self._variants if pair[0].count(" ") == pair[1].count(" ") == 2]
        for mention, name in words:
            self._other_words[name.strip()].append(mention.strip())
            self._other_words[mention.strip()].append(name.strip())
        self.error_model = error_model or learn_splicer(_sample_at_most(self._recognized, _SPLICER_PAIRS, rng))
        self._respell = learn_splicer(_sample_at_most(words, _SPELLING_PAIRS, rng))

    def sample_names(self, count: int, rng: random.Random) -> list[str]:
        return [rng.choice(names) for names in rng.choices(self._lists, self._weights, k=count)]

    def sample_pairs(self, count: int, recognized_fraction: float, rng: random.Random) -> list[Pair]:
        pairs = rng.choices(self._recognized, k=int(count * recognized_fraction) if self._recognized else 0)
        pairs += rng.choices(self._variants, k=count // 25 if self._variants else 0)
        pairs += (_generate_other_script_pair(rng) for _ in range(count // 30))
        return pairs + [(self.generate_mention(name, rng), name) for name in self.sample_names(count - len(pairs), rng)]

    def generate_mention(self, name: str, rng: random.Random) -> str:
        text, random_value = name, rng.random()
        if random_value < 0.14:
            text = self.swap_word(text, rng)
        elif random_value < 0.24:
            text = _pad_spoken_form(self._respell(text, rng.uniform(0.3, 1), rng))
        elif random_value < 0.29:
            text = _pad_spoken_form(perturb_character(text.strip(), rng))
        elif random_value < 0.39:
            text = self._change_words(text, rng)
        elif random_value < 0.6:
            text = _pad_spoken_form(self.error_model(text, 1, rng))  # real errors cluster, so apply the model twice
        probability = 1 if random_value >= 0.39 else rng.choice((0, 0, 0.5))
        for _ in range(4):
            transcript = _pad_spoken_form(self.error_model(text, probability, rng))
            if transcript != name:
                break
            probability = 1
        return transcript if transcript.strip() else name

    def swap_word(self, text: str, rng: random.Random) -> str:
        words = text.split()
        index = rng.randrange(len(words))
        words[index] = rng.choice(self._other_words.get(words[index]) or [words[index]])
        return _pad_spoken_form(" ".join(words))

    def _change_words(self, text: str, rng: random.Random) -> str:
        words, random_value = text.split(), rng.random()
        index = rng.randrange(len(words))
        remaining = (
            words[:index] + words[index + 1 :] if random_value < 0.2 else rng.choice((words[:index], words[index:]))
        )
        if random_value < 0.4 and len(" ".join(remaining)) > max(len(text) // 4, 4):
            words = remaining
        elif random_value < 0.55:
            words = words[index:] + words[:index]
        elif random_value < 0.7:
            words.insert(rng.choice((0, index)), rng.choice(FILLERS))
        elif random_value < 0.88:
            extra = self.sample_names(1, rng)[0].split()[: rng.randint(1, min(len(words), 2))]
            words = rng.choice((words + extra, extra + words))
        else:
            words[-1] = (
                words[-1][:-1] if words[-1].endswith(PLURAL_SUFFIXES) else words[-1] + "".join(PLURAL_SUFFIXES[:1])
            )
        return _pad_spoken_form(" ".join(words))


def _sample_at_most(pairs: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    return rng.sample(pairs, min(len(pairs), count))


def _generate_other_script_pair(rng: random.Random) -> Pair:
    """Simulate another script, which reaches the encoder as random letters or, for ideographs, random words."""
    size, parts = rng.choice(((1, rng.randint(5, 14)), (3, rng.randint(3, 6))))
    name = ["".join(rng.choices(string.ascii_lowercase, k=size)) for _ in range(parts + 1)]
    other, index = name.pop(), rng.randrange(parts)
    separator = " " if size > 1 else ""
    return _pad_spoken_form(separator.join([*name[:index], other, *name[index + 1 :]])), _pad_spoken_form(
        separator.join(name)
    )


def _compute_list_weight(names: list[str]) -> float:
    """Return a lower weight for a list of single words, such as surnames, which are only parts of names."""
    return 1 if sum(name.count(" ") > 2 for name in names) > len(names) / 10 else 0.4


def _pad_spoken_form(text: str) -> str:
    return f" {' '.join(text.split())[: MAX_SYMBOLS - 2].rstrip()} "

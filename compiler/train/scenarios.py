"""Generates catalogs of every size with labelled queries, on which the confidence model is fitted.

The mix of queries is the prior that probabilities are calibrated for.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ..core.hypotheses import Hypothesis
from ..languages.confusions import FILLERS
from ..languages.grammar import PLURAL_SUFFIXES
from ..text.key_forms import Form, derive_key
from ..text.perturb import perturb_character, perturb_spelling, spell_text
from ..text.query_expansion import expand_query
from ..text.tables import LanguageTables
from .corpus import Corpus, Transcript
from .mentions import MentionGenerator

_CATALOG_SIZES = (4, 12, 40, 150, 300, 1000, 2000, 5000, 10_000, 10_000, 25_000)
_QUERIES_PER_SIZE = 400
_DENSE_FRACTION = 0.3  # of catalogs consist of few words in many combinations, as common first names and surnames do
_OTHER_SCRIPT_FRACTION = 0.08
# Cyrillic letters and ideographs, with the words in a name and the letters in a word.
_OTHER_SCRIPTS = (
    ([*map(chr, range(0x430, 0x450))], (1, 2), range(4, 10)),
    ([*map(chr, range(0x4E00, 0x5200))], (1,), range(2, 7)),
)
# Of a transcript whose name is present or absent; and of an N-best list, as those were recorded in harder conditions.
_TRANSCRIPT_WEIGHTS = ((1, 0.45), (0.2, 0.1))
_SMALL_LIST_WEIGHT = 0.06  # a list with a lower fraction of the transcripts is sampled this often


class Example(NamedTuple):
    hypotheses: tuple[Hypothesis, ...]
    name: str  # the name that was meant, which the catalog may lack
    weight: float


class Scenario(NamedTuple):
    names: list[str]
    examples: list[Example]


def _combine_names(names: Sequence[str], rng: random.Random) -> str:
    """Return the start of the first of two `names` with the end of the second."""
    head, tail = map(str.split, names)
    return " ".join(head[: rng.randint(1, max(len(head) - 1, 1))] + tail[rng.randint(1, max(len(tail) - 1, 1)) :])


class ScenarioGenerator:
    def __init__(self, tables: LanguageTables, corpus: Corpus, mentions: MentionGenerator, rng: random.Random) -> None:
        self._tables, self._mentions, self._rng, self._lists = tables, mentions, rng, corpus.written_names
        list_indexes = {name: index for index, names in enumerate(self._lists) for name in names}
        self._transcripts: dict[int, list[Transcript]] = defaultdict(list)
        for transcript in corpus.transcripts:
            self._transcripts[list_indexes.get(transcript.name, 0)].append(transcript)
        count = max(len(corpus.transcripts), 1)
        self._weights = [
            max(len(self._transcripts[index]) / count, _SMALL_LIST_WEIGHT) for index in range(len(self._lists))
        ]

    def _respell_name(self, name: str) -> str:
        key = derive_key(self._tables, name, Form.NO_BRACKETS)
        if self._rng.random() < 0.3:
            return perturb_spelling(key or name, self._rng)
        return self._mentions.swap_word(key, self._rng) if key else name

    def _spell_name(self, name: str) -> str:
        """Return `name`, or its first word, letter by letter and with some letters wrong."""
        words = derive_key(self._tables, name, Form.NO_BRACKETS).split(" ")
        letters = "".join(words[: self._rng.choice((1, 2, 2, 3))])
        for _ in range(self._rng.choice((0, 0, 1, 1, 2, 3, 5))):
            letters = perturb_character(letters or name, self._rng)
        return spell_text(letters, self._rng)

    def _reword_name(self, name: str) -> str:
        """Return `name` with a synonym or a nickname, or with its words dropped, moved, added or inflected."""
        rng, key = self._rng, derive_key(self._tables, name, Form.NO_BRACKETS)
        words, random_value = key.split(" "), rng.random()
        if random_value < 0.5 and (expansions := expand_query(self._tables, key)):
            return rng.choice(expansions).key
        index = rng.randrange(len(words))
        new_words = rng.choice(
            (
                [words[index]],
                words[:index] + words[index + 1 :],
                words[index:] + words[:index],
                [rng.choice(FILLERS), *words],
                words + rng.choice(rng.choice(self._lists)).split()[:1],
                words + rng.choice(rng.choice(self._lists)).split()[-2:],
                [*words[:index], words[index] + rng.choice(PLURAL_SUFFIXES or [""]), *words[index + 1 :]],
            )
        )
        return " ".join(new_words)

    def _generate_scenario(self, size: int, query_count: int) -> Scenario:
        rng = self._rng
        (list_index,) = rng.choices(range(len(self._lists)), self._weights)
        all_names, transcripts = self._lists[list_index], self._transcripts[list_index]
        size = min(size, len(all_names) * 2 // 3)
        spoken = rng.sample(transcripts, min(len(transcripts), query_count * 3 // 4))
        present_count = min(len(spoken) * 3 // 4, size)
        names = [name for name, _ in spoken[:present_count]] + rng.sample(all_names, size - present_count)
        if rng.random() < _DENSE_FRACTION:
            sources = names[: max(present_count, size // 10, 1)]
            names[len(sources) :] = (_combine_names(rng.choices(sources, k=2), rng) for _ in names[len(sources) :])
        examples = [
            Example(hypotheses, name, _TRANSCRIPT_WEIGHTS[len(hypotheses) > 1][index >= present_count])
            for index, (name, hypotheses) in enumerate(spoken[: present_count * 4 // 3 + 1])
        ]

        def add_examples(
            fraction: float, weight: float, get_name: Callable[[], str], to_mention: Callable[[str], str]
        ) -> None:
            for _ in range(int(fraction * query_count + rng.random())):
                name = get_name()
                examples.append(Example((Hypothesis(to_mention(name)),), name, weight))

        def get_stranger() -> str:
            return _combine_names(rng.sample([rng.choice(names), rng.choice(rng.choice((names, all_names)))], 2), rng)

        add_examples(0.12, 1.5, lambda: rng.choice(names), self._respell_name)
        add_examples(0.14, 1.5, lambda: rng.choice(names), self._reword_name)
        add_examples(0.03, 1, lambda: rng.choice(names), self._spell_name)
        add_examples(0.01, 1, get_stranger, self._spell_name)
        add_examples(0.14, 1.8, get_stranger, str)
        add_examples(0.12, 0.65, lambda: rng.choice(all_names), str)
        add_examples(0.05, 0.45, lambda: rng.choice(rng.choice(self._lists)), str)
        return Scenario([*dict.fromkeys(names)], examples)

    def _generate_script_scenario(self, size: int, query_count: int) -> Scenario:
        """Return random names in another script, where only spelling counts. One name in four is absent."""
        rng = self._rng
        letters, word_counts, lengths = rng.choice(_OTHER_SCRIPTS)

        def generate_name() -> str:
            words = (rng.choices(letters, k=rng.choice(lengths)) for _ in range(rng.choice(word_counts)))
            return " ".join(map("".join, words))

        names = [*dict.fromkeys(generate_name() for _ in range(size))]
        examples = []
        for _ in range(query_count):
            name = rng.choice(names) if rng.random() < 0.75 else generate_name()
            index = rng.randrange(len(name))
            mention = name[:index] + rng.choice(letters) * (rng.random() < 0.8) + name[index + (rng.random() < 0.8) :]
            examples.append(Example((Hypothesis(mention),), name, 1))
        return Scenario(names, examples)

    def generate_scenarios(self, query_count: int) -> Iterator[Scenario]:
        """Yield scenarios with about `query_count` examples in all, equally many for each catalog size."""
        while query_count > 0:
            size = self._rng.choice(_CATALOG_SIZES)
            remaining_count = min(_QUERIES_PER_SIZE, query_count)
            while remaining_count > 0:
                is_other_script = self._rng.random() < _OTHER_SCRIPT_FRACTION
                generate = self._generate_script_scenario if is_other_script else self._generate_scenario
                scenario = generate(size, min(2 * size, remaining_count, 100 if is_other_script else remaining_count))
                remaining_count -= len(scenario.examples) or 1
                query_count -= len(scenario.examples) or 1
                yield scenario

"""Makes compiler/languages/en/pronunciation.npz, which every new model with meaning takes over.

    python training/make_pronunciation.py DATA

eSpeak NG pronounces the words of DATA/names/*.tsv, in British English, and a decision tree for each letter learns to do
the same. The costs are half counted in DATA's recognised pairs, and half set by the sounds' classes.
Needs the `hear` extra.
"""

import argparse
import heapq
import math
import re
from collections import Counter, defaultdict
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from piper_tts.phonemize_espeak import EspeakPhonemizer

from byname.languages import get_file
from byname.text.compile_tables import make_tables
from byname.text.g2p import compute_phonemes, extract_letter_features
from byname.text.pronunciation import LEAVES, MAX_LETTER_PHONEMES, MAX_PHONEME_COST, PHONEMES, Pronunciation
from byname.train.corpus import load_corpus, read_transcripts
from byname.train.splice import align_edits

NODES = 8000
_RARE_SOUNDS = str.maketrans("ɐxrɬðo", "əkɹlθɔ")
_LETTER_SETS = (
    "aeiouy",
    "aeiou",
    "eiy",
    "aou",
    " aeiouy",
    "bcdfghjklmnpqrstvwxz",
    "lr",
    "mn",
    "bdgv",
    "ckpt",
    " s",
    " sd",
    "wy",
)
SETS = [
    *(1 << value for value in range(32)),
    *(sum(1 << (ord(letter) & 31) for letter in letters) for letters in _LETTER_SETS),
    *((2 << most) - 1 for most in range(1, 6)),
]
_VOWELS = "aɑɒɔeɛəɜiɪʊuʌ"
_CLASSES = ("pbtdkɡ", "fvθ", "szʃʒ", "mnŋ", "lɹw", "aɑʌɒ", "eɛəɜ", "iɪj", "ɔɒʊuw")
Indexes = NDArray[np.int64]


def encode_phonemes(sounds: str) -> bytes:
    return bytes(PHONEMES.index(sound) + 1 for sound in sounds.translate(_RARE_SOUNDS) if sound in PHONEMES)


def build_dictionary(data: Path) -> tuple[dict[str, bytes], Counter[str]]:
    """Each word that occurs twice, and is not spelled out as an initialism."""
    texts = (path.read_text(encoding="utf-8").lower().replace("'", "") for path in sorted(data.glob("names/*.tsv")))
    counts = Counter(word for text in texts for word in re.findall(r"\b[a-z]{2,15}\b", text))
    speaker = EspeakPhonemizer()
    words = (word for word, count in counts.most_common() if count > 1 and re.search("[aeiouy]", word))
    pronunciations = {word: encode_phonemes("".join(map("".join, speaker.phonemize("en", word)))) for word in words}
    return {word: sounds for word, sounds in pronunciations.items() if len(sounds) <= len(word) + 2}, counts


def align_letters(word: str, sounds: bytes, costs: dict[str, dict[bytes, float]]) -> list[bytes]:
    """The cheapest way to give each letter its sounds."""
    best: dict[int, tuple[float, list[bytes]]] = {0: (0, [])}
    for letter in word:
        paths = defaultdict(list)
        for index, (cost, letter_phonemes) in best.items():
            for stop in range(index, min(index + MAX_LETTER_PHONEMES, len(sounds)) + 1):
                paths[stop].append(
                    (
                        cost + costs[letter].get(sounds[index:stop], 14 + 2 * (stop - index)),
                        [*letter_phonemes, sounds[index:stop]],
                    )
                )
        best = {stop: min(found) for stop, found in paths.items()}
    return best[len(sounds)][1]


def align_dictionary(pronunciations: dict[str, bytes]) -> dict[str, list[bytes]]:
    """It starts from the words that have as many sounds as letters."""
    alignments = {
        word: [bytes([sound]) for sound in sounds]
        for word, sounds in pronunciations.items()
        if len(word) == len(sounds)
    }
    for step in (10, 10, 10, 1):
        counts: dict[str, Counter[bytes]] = defaultdict(Counter)
        for word, letter_phonemes in alignments.items():
            for letter, phonemes in zip(word, letter_phonemes, strict=True):
                counts[letter][phonemes] += 1
        for letter_counts in counts.values():
            letter_counts[b""] = letter_counts[b""] or letter_counts.total() // 20
        costs = {
            letter: {phonemes: math.log(letter_counts.total() / count) for phonemes, count in letter_counts.items()}
            for letter, letter_counts in counts.items()
        }
        alignments = {word: align_letters(word, pronunciations[word], costs) for word in list(pronunciations)[::step]}
    return alignments


def compute_entropy(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    def compute_n_log_n(values: NDArray[np.float64]) -> NDArray[np.float64]:
        return values * np.log(np.maximum(values, 1e-9))

    found: NDArray[np.float64] = compute_n_log_n(counts.sum(axis=-1)) - compute_n_log_n(counts).sum(axis=-1)
    return found


def grow_trees(features: Indexes, letters: Indexes, labels: Indexes, weights: Indexes) -> list[tuple[int, ...]]:
    """All the trees at once, always by the split that gains most. The first 26 items are the roots; each item is
    a leaf's label alone, or a feature, a set, and the items for yes and no."""
    members = np.array([[bits >> value & 1 for value in range(32)] for bits in SETS], float)
    items: list[tuple[int, ...]] = []
    splits: list[tuple[float, int, int, int, Indexes]] = []

    def add_leaf(rows: Indexes) -> int:
        kinds, kind = np.unique(labels[rows], return_inverse=True)
        totals = np.bincount(kind, weights[rows]).astype(float)
        items.append((int(kinds[totals.argmax()]),))
        tallies = [
            np.bincount(column * len(kinds) + kind, weights[rows], 32 * len(kinds)) for column in features[rows].T
        ]
        yes = members @ np.reshape(tallies, (-1, 32, len(kinds)))
        gains = compute_entropy(totals) - compute_entropy(yes) - compute_entropy(totals - yes)
        if len(kinds) > 1 and gains.max() > 1e-3:
            urgency = gains.max() * (1 - totals.max() / totals.sum()) ** 0.3
            heapq.heappush(splits, (-urgency, len(items) - 1, *divmod(int(gains.argmax()), len(SETS)), rows))
        return len(items) - 1

    for letter in range(26):
        add_leaf(np.flatnonzero(letters == letter))
    for _ in range(NODES):
        _, item, feature, chosen, rows = heapq.heappop(splits)
        inside = members[chosen][features[rows, feature]] > 0
        items[item] = feature, chosen, add_leaf(rows[inside]), add_leaf(rows[~inside])
    for index, (*question, yes, no) in reversed([(index, item) for index, item in enumerate(items) if len(item) > 1]):
        items[index] = items[yes] if len(items[yes]) == 1 and items[yes] == items[no] else (*question, yes, no)
    return items


def make_trees(alignments: dict[str, list[bytes]], counts: Counter[str]) -> Pronunciation:
    leaves = [
        phonemes
        for phonemes, _ in Counter(
            phonemes for letter_phonemes in alignments.values() for phonemes in letter_phonemes
        ).most_common(LEAVES)
    ]
    labels = {phonemes: label for label, phonemes in enumerate(leaves)}
    rows = np.array(
        [
            [
                ord(word[index]) - ord("a"),
                labels[phonemes],
                counts[word],
                *extract_letter_features(word, index, sum(letter_phonemes[index - 1][-1:]) if index else 0),
            ]
            for word, letter_phonemes in alignments.items()
            for index, phonemes in enumerate(letter_phonemes)
            if phonemes in labels
        ]
    )
    items, nodes = grow_trees(rows[:, 3:], rows[:, 0], rows[:, 1], rows[:, 2]), list[int]()

    def encode_branch(item: tuple[int, ...]) -> int:
        if len(item) == 1:
            return item[0]
        index = len(nodes)
        nodes.append(0)
        nodes[index] = (
            item[0] << 28
            | item[1] << 22
            | min(encode_branch(items[item[2]]), LEAVES) << 14
            | encode_branch(items[item[3]])
        )
        return LEAVES + index

    roots = np.array([encode_branch(item) for item in items[:26]], np.uint16)
    padded = np.array([[*phonemes.ljust(MAX_LETTER_PHONEMES, b"\0")] for phonemes in leaves], np.uint8)
    return Pronunciation(roots, np.array(nodes, np.uint32), np.array(SETS, np.uint32), padded, np.zeros(0, np.uint8))


def make_class_costs() -> NDArray[np.float64]:
    """Model-labelled, in units of the cost between unlike sounds."""
    costs = np.ones((len(PHONEMES) + 1,) * 2)
    for sounds, cost in ((_VOWELS, 0.6), *((sounds, 0.35) for sounds in _CLASSES)):
        costs[np.ix_([*encode_phonemes(sounds)], [*encode_phonemes(sounds)])] = cost
    costs[0] = costs[:, 0] = 0.7
    np.fill_diagonal(costs, 0)
    return costs


def estimate_costs(pairs: list[tuple[bytes, bytes]]) -> NDArray[np.float64]:
    """How much less likely each confusion is than hearing both sounds rightly, in the same units."""
    costs = make_class_costs()
    for _ in range(2):
        table, counts = costs.tolist(), np.full(costs.shape, 0.5)

        def get_cost(old: str, new: str, table: list[list[float]] = table) -> float:
            return table[ord(old or "\0")][ord(new or "\0")]

        for mention, name in pairs:
            for old, new in align_edits(mention.decode(), name.decode(), get_cost):
                counts[ord(old or "\0"), ord(new or "\0")] += 1
        counts += counts.T
        right = np.log(np.diag(counts))
        nats = (right[:, None] + right) / 2 - np.log(counts)
        nats[0] = nats[:, 0] = right - np.log(counts[0]) + 0.7
        costs = np.clip(nats / 5, 0.05, 1.4)
        np.fill_diagonal(costs, 0)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", nargs="+", type=Path, default=[], help="further transcripts, for the phoneme costs")
    options = parser.parse_args()
    pronunciations, counts = build_dictionary(options.data)
    table = make_trees(align_dictionary(pronunciations), counts)
    transcripts = [*read_transcripts([options.data / "pairs" / "recognised.tsv", *options.pairs])]
    recognized_pairs = load_corpus(make_tables(meaning=False), None, [], transcripts).recognized_pairs
    pairs = [
        (compute_phonemes(table, mention), compute_phonemes(table, name))
        for mention, name in recognized_pairs
        if mention != name
    ]
    costs = np.round((estimate_costs(pairs) + make_class_costs()) / 2 * MAX_PHONEME_COST).astype(np.uint8)
    table = replace(table, costs=costs)
    np.savez(get_file("pronunciation.npz"), **{field.name: getattr(table, field.name) for field in fields(table)})
    right = sum(counts[word] for word, sounds in pronunciations.items() if compute_phonemes(table, word) == sounds)
    print(f"{len(table.nodes):,} nodes get {right / sum(counts[word] for word in pronunciations):.1%} right")


if __name__ == "__main__":
    main()

"""Writes compiler/languages/en/antonyms.txt from WordNet 3.0's database files (Debian's wordnet-base)."""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from byname import Status
from byname.catalog.entries import Catalog, Entry
from byname.core.resources import BUNDLED_MODELS, find_model
from byname.image.read import Image
from byname.image.write import write_image
from byname.model.model_file import Model, load_model
from byname.reference.resolver import Reference
from byname.reference.score.contradiction import is_contradiction
from byname.reference.score.tokens import find_terms, split_tokens
from byname.reference.view.catalog_view import CatalogView
from byname.text.contrasts import compile_contrasts

OUTPUT_PATH = Path(__file__).parent.parent / "compiler" / "languages" / "en" / "antonyms.txt"
HEADER = "# Antonyms from WordNet 3.0, Copyright 2006 by Princeton University. Written by training/make_antonyms.py.\n"
MIN_WORD_LENGTH = 3
COMMON_TAG_COUNT = 10  # occurrences of each word in WordNet's sense-tagged texts
TEMPLATES = ("{} valve", "second station {} control mode")
EXCLUDED_PAIRS = {("here", "there")}  # recognisers confuse these


def read_antonym_pairs(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the words that an antonym pointer joins in the data file at `path`."""
    synsets = [line.split(" | ")[0].split() for line in path.read_text().splitlines() if not line.startswith(" ")]
    words = {fields[0]: [word.split("(")[0] for word in fields[4::2][: int(fields[3], 16)]] for fields in synsets}
    for fields in synsets:
        for index in (index for index, symbol in enumerate(fields) if symbol == "!"):
            offset, _, word_numbers = fields[index + 1 : index + 4]
            yield words[fields[0]][int(word_numbers[:2], 16) - 1], words[offset][int(word_numbers[2:], 16) - 1]


def read_tag_counts(path: Path) -> Counter[str]:
    tag_counts: Counter[str] = Counter()
    for sense_key, _, count in map(str.split, path.read_text().splitlines()):
        tag_counts[sense_key.split("%")[0]] += int(count)
    return tag_counts


def is_confused(model: Model, name_word: str, mention_word: str) -> bool:
    """Return true if a mention with `mention_word` matches a name that has `name_word` instead."""
    entries = tuple(Entry(str(index), template.format(name_word)) for index, template in enumerate(TEMPLATES))
    reference = Reference(model, CatalogView(Image(write_image([Catalog("names", entries)], model), model.hash)))
    return any(reference.resolve(template.format(mention_word)).status == Status.MATCH for template in TEMPLATES)


def is_covered(model: Model, pair: tuple[str, str]) -> bool:
    """Return true if the two words already contradict each other."""
    contrasts = model.tables.get_compiled(compile_contrasts)
    one, other = (split_tokens(contrasts, word, len(word), 0) for word in pair)
    return is_contradiction(contrasts, one, find_terms(contrasts, one, 1), other, sounds_different=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet_directory", type=Path, help="such as /usr/share/wordnet")
    directory = parser.parse_args().wordnet_directory
    tag_counts = read_tag_counts(directory / "cntlist.rev")
    OUTPUT_PATH.write_text(HEADER)  # so that the check has only the rules and groups of opposites.toml
    models = [load_model(find_model(name)) for name in BUNDLED_MODELS]
    paths = (directory / f"data.{part_of_speech}" for part_of_speech in ("adj", "adv", "noun", "verb"))
    pairs = {(min(pair), max(pair)) for path in paths for pair in read_antonym_pairs(path)} - EXCLUDED_PAIRS
    lines = []
    for one, other in sorted(pairs):
        if all(word.isalpha() and word.islower() and len(word) >= MIN_WORD_LENGTH for word in (one, other)):
            if not (tag_counts[one] or tag_counts[other]) or is_covered(models[0], (one, other)):
                continue
            # Each pair takes 8 bytes of flash, so a rare one is kept only if its words are alike enough to match.
            if min(tag_counts[one], tag_counts[other]) >= COMMON_TAG_COUNT or any(
                is_confused(model, *words) for model in models for words in ((one, other), (other, one))
            ):
                lines.append(f"{one} {other}\n")
    OUTPUT_PATH.write_text(HEADER + "".join(lines))


if __name__ == "__main__":
    main()

"""Loads the training data: as written for the confidence model, and as spoken forms in the letters a to z."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from ..catalog.entries import read_catalogs
from ..catalog.readers.delimited import read_table
from ..catalog.readers.hypotheses import HYPOTHESIS_COLUMNS, read_hypotheses
from ..core.errors import BynameError
from ..core.hypotheses import Hypothesis
from ..languages import DEFAULT_LANGUAGE
from ..text.key_forms import Form, derive_key
from ..text.tables import LanguageTables
from ..text.verbalize import verbalize_key

Pair = tuple[str, str]  # mention, name

RECOGNISED = "recognised"
HELD_OUT_INTERVAL = 12  # one recognized name in this many is kept to calibrate the ranker
_PAIRS_PER_TRANSCRIPT = 3  # later hypotheses are unlike a recognizer's usual errors
_ALPHABET = re.compile(r" [a-z][a-z ]*")


class Transcript(NamedTuple):
    """What a recognizer wrote for a spoken name."""

    name: str
    hypotheses: tuple[Hypothesis, ...]


@dataclass(frozen=True)
class Corpus:
    written_names: list[list[str]]  # by file
    transcripts: list[Transcript]
    names: list[list[str]]  # by file; this and the following are spoken forms
    variants: list[Pair]  # other spellings of a name
    recognized_pairs: list[Pair]  # from `transcripts`, as is the next
    held_out: list[Pair]  # of names that the edit costs do not see, to calibrate them


def _to_spoken_form(tables: LanguageTables, text: str, form: Form) -> str:
    return verbalize_key(tables.lexicon, derive_key(tables, text, form))


def _collect_names(tables: LanguageTables, texts: Iterable[str]) -> set[str]:
    return {*filter(_ALPHABET.fullmatch, (_to_spoken_form(tables, text, Form.NO_BRACKETS) for text in texts))}


def _collect_pairs(tables: LanguageTables, transcripts: Iterable[Transcript]) -> list[Pair]:
    verbalize = lru_cache(partial(_to_spoken_form, tables))
    pairs = (
        (verbalize(hypothesis.text, Form.FULL), verbalize(name, Form.NO_BRACKETS))
        for name, hypotheses in transcripts
        for hypothesis in hypotheses[:_PAIRS_PER_TRANSCRIPT]
    )
    return [pair for pair in pairs if all(map(_ALPHABET.fullmatch, pair))]


def read_transcripts(paths: Iterable[Path]) -> Iterator[Transcript]:
    """Yield the rows of tables with the columns mention and name, and optionally those of an N-best list."""
    for path in paths:
        for row in read_table(path, ("mention", "name"), HYPOTHESIS_COLUMNS).rows:
            yield Transcript(row["name"], read_hypotheses(path, row))


def hash_name(name: str) -> int:
    """Return a hash that assigns all transcripts of `name` to one split of the data."""
    return zlib.crc32(name.casefold().encode())


def load_corpus(
    tables: LanguageTables, data_directory: Path | None, catalogs: Sequence[Path], transcripts: Sequence[Transcript]
) -> Corpus:
    """Read the training data, and hold out part of the transcripts.

    `catalogs` are catalog files. `data_directory` contains `names/*.tsv`, and further transcripts in
    `pairs/recognised.tsv` and `transcripts/<language>.tsv`. Its other `pairs/*.tsv` are spelling variants.
    """
    lists = [[entry.name for entry in catalog.entries] for catalog in (read_catalogs(catalogs) if catalogs else ())]
    recognised: list[Path] = []
    spellings: list[Path] = []
    if data_directory is not None:
        files = sorted(data_directory.glob("names/*.tsv"))
        if not files:
            raise BynameError(f"{data_directory}: there is no names/*.tsv here to train on")
        lists += ([row["name"] for row in read_table(path, ["name"]).rows] for path in files)
        for path in sorted(data_directory.glob("pairs/*.tsv")):
            (recognised if path.stem == RECOGNISED else spellings).append(path)
        recognised += data_directory.glob(f"transcripts/{DEFAULT_LANGUAGE}.tsv")
    training: list[Transcript] = []
    held_out: list[Transcript] = []
    for transcript in (*transcripts, *read_transcripts(recognised)):
        (training if hash_name(transcript.name) % HELD_OUT_INTERVAL else held_out).append(transcript)
    lists = lists or [[*dict.fromkeys(name for name, _ in (*training, *held_out))]]
    held_out_names = _collect_names(tables, (name for name, _ in held_out))
    names = [sorted(found) for texts in lists if (found := _collect_names(tables, texts) - held_out_names)]
    if not names:
        raise BynameError("there is no name in the letters a to z to train on")
    pairs = (_collect_pairs(tables, rows) for rows in (read_transcripts(spellings), training, held_out))
    return Corpus(lists, training + held_out, names, *pairs)

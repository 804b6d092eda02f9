"""Speaks names with synthetic voices and transcribes them, to make real recogniser errors with N-best lists.

    python training/transcribe_names.py people.tsv places.tsv --weights 3 1 --exclude test.tsv -o transcripts.tsv

Each utterance has one voice and is transcribed in 1 to 3 conditions. The columns are `name`, `mention`,
`alternatives` (a JSON list), `log_probabilities` (a JSON list, `mention` first), `voice`, `condition` and
`recogniser`. Correct transcripts are kept. Repeat a voice, condition or recogniser to increase its share.
An interrupted run resumes when it is repeated: names that are already in the output are skipped.

Uses CUDA where it is available. Needs the `hear` extra, and the programs `flite` and `pico2wave` for their
voices. The Piper voices and the recognisers are downloaded from huggingface.co.
"""

import argparse
import os
import random
from collections.abc import Iterable
from pathlib import Path

from byname.catalog.entries import read_catalogs
from byname.catalog.readers.delimited import read_table
from speech.conditions import CONDITIONS
from speech.corpus import RecordingDataset, Utterance, append_transcripts
from speech.recognisers import RECOGNISERS
from speech.utterances import SPELLING_MODES, build_phrases, filter_names, sample_names
from speech.voices import VOICES, find_missing_programs


def read_names(paths: Iterable[Path]) -> list[str]:
    return [entry.name for path in paths for catalog in read_catalogs([path]) for entry in catalog.entries]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("catalogs", nargs="+", type=Path, help="catalogs, in any format that a build takes")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--weights", nargs="+", type=float, help="relative share of each catalog (default: equal)")
    parser.add_argument("--exclude", nargs="+", type=Path, default=[], metavar="CATALOG", help="names to skip")
    parser.add_argument("--count", type=int, default=1000, help="number of utterances")
    parser.add_argument("--spell", choices=SPELLING_MODES, help="spell whole names, or the initialisms in names")
    parser.add_argument("--voices", nargs="+", choices=VOICES, default=VOICES)
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=CONDITIONS)
    parser.add_argument("--recognisers", nargs="+", choices=RECOGNISERS, default=["whisper-tiny", "whisper-base"])
    parser.add_argument("--workers", type=int, default=os.cpu_count(), help="number of synthesis processes")
    parser.add_argument("--seed", type=int, default=0)
    return parser


def main() -> None:
    parser = build_parser()
    options = parser.parse_args()
    weights = options.weights or [1] * len(options.catalogs)
    if len(weights) != len(options.catalogs):
        parser.error(f"--weights has {len(weights)} values for {len(options.catalogs)} catalogs")
    if missing_programs := find_missing_programs(options.voices):
        parser.error(f"--voices needs programs that are not on PATH: {', '.join(missing_programs)}")

    excluded_names = read_names(options.exclude)
    name_lists = [filter_names(read_names([path]), excluded_names, options.spell) for path in options.catalogs]
    for path, names in zip(options.catalogs, name_lists, strict=True):
        if not names:
            parser.error(f"{path}: every name is excluded, too long, unpronounceable or unsuitable for --spell")

    has_output = options.output.exists() and options.output.stat().st_size > 0
    completed_names = {row["name"] for row in read_table(options.output, ["name"]).rows} if has_output else set()
    rng = random.Random(options.seed)
    utterances = [
        Utterance(name, build_phrases(name, options.spell, rng))
        for name in sample_names(name_lists, weights, options.count, rng)
        if name not in completed_names
    ]
    dataset = RecordingDataset(utterances, options.voices, options.conditions, options.recognisers, options.seed)
    append_transcripts(dataset, options.output, options.workers)


if __name__ == "__main__":
    main()

"""Writes the reference's answer to every query of every suite, one per line, so that `diff` compares two commits."""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import byname


def format_answers(suite: Path, model: str) -> Iterator[str]:
    """Yield one line per query of `suite`: its status, candidates and scores. Sentences go through `find`."""
    patterns = suite / "patterns.txt" if (suite / "patterns.txt").exists() else None
    with tempfile.TemporaryDirectory() as directory, (suite / "queries.tsv").open(encoding="utf-8", newline="") as file:
        byname.build(suite / "catalog.tsv", directory, model=model, patterns=patterns)
        resolver = byname.load(directory)
        for row in csv.DictReader(file, delimiter="\t"):
            answer = resolver.find(row["sentence"]) if patterns else resolver.resolve(row["mention"])
            yield f"{suite.name}\t{json.dumps(answer.to_json(), ensure_ascii=False)}\n"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_directory", type=Path, help="contains suites/")
    parser.add_argument("output_file", type=Path)
    parser.add_argument("--suite", action="append", help="repeatable (default: all)")
    parser.add_argument("--model", default="default")
    options = parser.parse_args(arguments)
    suites = options.data_directory / "suites"
    with options.output_file.open("w", encoding="utf-8") as file:
        for name in options.suite or sorted(path.parent.name for path in suites.glob("*/queries.tsv")):
            file.writelines(format_answers(suites / name, options.model))


if __name__ == "__main__":
    main()

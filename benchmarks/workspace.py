"""Shared by all sections: the suites, cached builds, and statistics of answers."""

import csv
import tempfile
from argparse import Namespace
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import byname
from byname import Answer, Resolver, Status
from byname.analysis.evaluation import Evaluation
from byname.analysis.in_memory import index_catalogs
from byname.catalog.entries import Catalog, Entry, read_catalog
from byname.catalog.readers.delimited import read_table
from byname.harness.connect import connect_device
from byname.harness.device import Device
from byname.model.model_file import Model
from byname.output.directory import open_build_directory
from byname.pipeline.builder import Build
from byname.reference.resolver import Reference

DOMAINS = ("books", "contacts", "artists", "songs", "music_services", "smarthome", "radio", "places")
M4 = "cortex-m4"

# Table name, row label, and cells by column. A cell is a number, a string, a list of numbers or a goal.
Row = tuple[str, str, dict[str, Any]]
Tables = dict[str, dict[str, dict[str, Any]]]


class Sample(NamedTuple):
    mention: str
    expected_id: str


@dataclass
class Workspace:
    """The inputs and temporary files of one run."""

    data_directory: Path
    temp_directory: Path
    options: Namespace
    evaluations: dict[tuple[object, ...], Evaluation] = field(default_factory=dict)  # a cache, by suite and options
    _builds: dict[str, Build] = field(default_factory=dict)

    def get_catalog_path(self, suite: str) -> Path:
        return self.data_directory / "suites" / suite / "catalog.tsv"

    def get_queries_path(self, suite: str) -> Path:
        return self.get_catalog_path(suite).with_name("queries.tsv")

    def read_entries(self, suite: str) -> tuple[Entry, ...]:
        return read_catalog(self.get_catalog_path(suite)).entries

    def read_names(self, suite: str) -> list[str]:
        return [entry.name for entry in self.read_entries(suite)]

    def read_samples(
        self, suite: str, kinds: Collection[str] = ("misheard", "reworded"), column: str = "mention"
    ) -> list[Sample]:
        """Return the queries of `suite` whose kind is in `kinds`, with the text in `column` as the mention."""
        rows = read_table(self.get_queries_path(suite), [column, "id", "kind"]).rows
        return [Sample(row[column], row["id"]) for row in rows if row["kind"] in kinds]

    def create_directory(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.temp_directory))

    def write_csv(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
        """Write a new file and return its path. As a catalog it is named "catalog", like those of the suites."""
        path = self.create_directory() / "catalog.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return path

    def write_file(self, name: str, text: str) -> Path:
        path = self.create_directory() / name
        path.write_text(text, encoding="utf-8")
        return path

    def build_catalog(self, catalog: str | Path | None, target: str | Path = M4, **options: Any) -> Build:
        """Build a suite (by name), a file or no catalog, by default without updates. Equal calls share one build."""
        options = {"target": target, "model": "default", "updates": False, **options}
        paths = self.get_catalog_path(catalog) if isinstance(catalog, str) else catalog or ()
        key = repr((paths, sorted(options.items())))
        if key not in self._builds:
            self._builds[key] = byname.build(paths, self.create_directory() / "build", **options)
        return self._builds[key]


def open_device(build: Build, location: str = "emulator") -> Device:
    return connect_device(open_build_directory(build.folder), location)


def create_reference(model: Model, entries: Sequence[Entry]) -> Reference:
    return index_catalogs(model, [Catalog("catalog", tuple(entries))])


def compute_entry_size(build: Build) -> float:
    """Return the bytes of catalog.bin per entry."""
    return sum(build.image_parts.values()) / len(build.catalogs[0].entries)


def resolve_samples(resolver: Resolver, samples: Iterable[Sample]) -> list[Answer]:
    return [resolver.resolve(sample.mention) for sample in samples]


def compute_percentage(outcomes: Iterable[bool]) -> float:
    values = list(outcomes)
    return 100 * sum(values) / len(values)


def is_ranked_first(answer: Answer, expected_id: str) -> bool:
    return any(candidate.id == expected_id for candidate in answer.candidates[:1])


def compute_recall(answers: Sequence[Answer], samples: Sequence[Sample], require_match: bool = False) -> float:
    """Return the percentage of `answers` whose first candidate is right; with `require_match`, and is a match."""
    return compute_percentage(
        is_ranked_first(answer, sample.expected_id) and (not require_match or answer.status == Status.MATCH)
        for answer, sample in zip(answers, samples, strict=True)
    )


def get_instruction_counts(answers: Iterable[Answer]) -> list[int]:
    counts = [answer.instructions for answer in answers]
    assert None not in counts, "answers must come from an emulator, which counts instructions"
    return [count or 0 for count in counts]


def compute_median(values: Iterable[float]) -> int:
    return round(median(values))


def compute_median_instructions(answers: Iterable[Answer]) -> int:
    return compute_median(get_instruction_counts(answers))


def summarize_thousands(counts: Sequence[int]) -> list[float]:
    """Return the median and the maximum of `counts`, in thousands."""
    return [round(count / 1000, None if count >= 9950 else 1) for count in (median(counts), max(counts))]


def attach_goal(value: float, **bound: float) -> dict[str, float]:
    """Return a cell for `value` with its goal: an inclusive `maximum` or `minimum`."""
    return {"value": value, **bound}

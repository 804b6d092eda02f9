"""One reader per catalog file format. A reader is a function `read_tables(path, options)` that returns a table for each
catalog in the file. `catalog` converts the rows to entries and validates them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

FIELDS = ("name", "id", "synonyms", "qualifier", "tags", "popularity", "description")

# Each format with its file extensions. Its reader is the module of that name; `table` also reads lists.
FORMATS = {
    "table": (),
    "list": (),
    "xlsx": (".xlsx", ".xlsm"),
    "json": (".json", ".jsonl", ".ndjson"),
    "vcard": (".vcf", ".vcard"),
    "m3u": (".m3u", ".m3u8"),
}


@dataclass(frozen=True)
class ReadOptions:
    """Options that resolve ambiguous files. Each applies to all the files of a build."""

    # By field: the column to take it from, several to join, or "" to leave it out. A file that has no such column
    # keeps its own.
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    format: str | None = None  # one of FORMATS
    encoding: str | None = None  # any that Python knows
    decimal: str | None = None  # the decimal separator of popularities: "." or ","

    def get_headings(self, field: str) -> list[str]:
        """Return the normalized headings that `columns` selects for `field`."""
        selection = self.columns.get(field, ())
        return [*filter(None, map(normalize_heading, [selection] if isinstance(selection, str) else selection))]

    @property
    def fields_by_heading(self) -> dict[str, str]:
        """The field of each normalized heading in `columns`."""
        return {heading: field for field in FIELDS for heading in self.get_headings(field)}


def normalize_heading(text: str) -> str:
    """Return `text` in lower case, with single spaces."""
    return " ".join(text.lower().split())

"""The names and synonyms of a build, indexed by key."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...catalog.entries import Catalog, Entry
from ...core.results import Candidate
from ...text.key_hash import strip_spaces
from ...text.normalize import normalize_text
from ...text.tables import LanguageTables


@dataclass(frozen=True, slots=True)
class IndexedName:
    """One text of one entry."""

    text: str
    key: str
    catalog: str
    entry: Entry
    entry_index: int  # index of the entry in the build

    @property
    def is_synonym(self) -> bool:
        return self.text != self.entry.name

    @property
    def has_alphanumeric(self) -> bool:
        return any(map(str.isalnum, self.text))

    def is_entry_of(self, candidate: Candidate) -> bool:
        return (candidate.catalog, candidate.id) == (self.catalog, self.entry.id)


class NameIndex:
    def __init__(self, catalogs: Sequence[Catalog], tables: LanguageTables) -> None:
        self._tables = tables
        entries = [(catalog.name, entry) for catalog in catalogs for entry in catalog.entries]
        texts = [(entry_index, entry.name) for entry_index, (_, entry) in enumerate(entries)]
        texts += [(entry_index, text) for entry_index, (_, entry) in enumerate(entries) for text in entry.synonyms]
        self.entry_count = len(entries)
        # In the order of the image's texts.
        self.all = [
            IndexedName(text, self.compute_key(text), *entries[entry_index], entry_index) for entry_index, text in texts
        ]
        # Each entry once. An exact look-up ignores spacing, and so does this.
        self.by_key: dict[str, dict[int, IndexedName]] = {}
        for name in self.all:
            if name.key:
                self.by_key.setdefault(strip_spaces(name.key), {}).setdefault(name.entry_index, name)

    def compute_key(self, text: str) -> str:
        return normalize_text(self._tables, text)

    def find_by_text(self, text: str) -> list[IndexedName]:
        return list(self.by_key.get(strip_spaces(self.compute_key(text)), {}).values())

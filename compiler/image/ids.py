"""The user's ids, in the smallest of three forms: row numbers (free), other numbers, or text."""

import re
from collections.abc import Sequence
from itertools import accumulate

from ..catalog.entries import Catalog
from .container import Section, Sections
from .packed import MAX_WIDTH, pack_integers, unpack_integers

_NUMBER = re.compile("0|[1-9][0-9]{0,7}")


def _sort_entries_by_id(catalogs: Sequence[Catalog], as_text: bool) -> list[int]:
    """Return the entry indexes sorted by catalog, id length and id. With `as_text`, ids compare from the last byte."""
    ids = [
        (catalog_index, entry.id.encode())
        for catalog_index, catalog in enumerate(catalogs)
        for entry in catalog.entries
    ]
    keys = [(catalog_index, len(id_), id_[::-1] if as_text else id_) for catalog_index, id_ in ids]
    return sorted(range(len(keys)), key=keys.__getitem__)


def write_ids(catalogs: Sequence[Catalog], indexed: bool = False) -> Sections:
    """Return the id sections. With `indexed`, a device can find an id by binary search."""
    ids = [entry.id for catalog in catalogs for entry in catalog.entries]
    numbers: list[int] = []
    text = b""
    if ids != [str(row) for catalog in catalogs for row in range(1, len(catalog.entries) + 1)]:
        if all(_NUMBER.fullmatch(id_) and int(id_) < 1 << MAX_WIDTH for id_ in ids):
            numbers = [int(id_) for id_ in ids]
        else:
            numbers = [0, *accumulate(len(id_.encode()) for id_ in ids)]
            text = "".join(ids).encode()
    order = _sort_entries_by_id(catalogs, bool(text)) if indexed and numbers else []
    return {Section.ID_NUMBERS: pack_integers(numbers), Section.ID_TEXT: text, Section.ID_ORDER: pack_integers(order)}


class Ids:
    def __init__(self, sections: Sections) -> None:
        self._numbers = unpack_integers(sections[Section.ID_NUMBERS])
        self._text = sections[Section.ID_TEXT]

    def get_id(self, entry: int, row: int) -> str:
        """Return the id of `entry`, whose number in its catalog is `row`, from 1."""
        if self._text:
            return self._text[self._numbers[entry] : self._numbers[entry + 1]].decode()
        return str(self._numbers[entry] if len(self._numbers) else row)

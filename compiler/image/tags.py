"""Each entry's tags, as a list of numbers. Entries with the same tags share their list."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile

from ..catalog.entries import Entry
from ..core.errors import BynameError
from ..core.limits import MAX_TAGS
from .container import Section, Sections
from .packed import pack_integers, unpack_integers


def write_tags(entries: Sequence[Entry]) -> Sections:
    """Return the tag sections of `entries`. Tags are numbered from 1, and a zero terminates each list."""
    names = sorted({tag for entry in entries for tag in entry.tags})
    if len(names) > MAX_TAGS:
        raise BynameError(f"the catalogs use {len(names):,} different tags, and the limit is {MAX_TAGS:,}")
    if not names:
        return {}
    numbers = {name: number for number, name in enumerate(names, 1)}
    lists: list[int] = []
    starts: dict[frozenset[str], int] = {}
    for tags in dict.fromkeys(frozenset(entry.tags) for entry in entries):
        starts[tags] = len(lists)
        lists += [*sorted(numbers[tag] for tag in tags), 0]
    return {
        Section.TAG_NAMES: b"".join(name.encode() + b"\0" for name in names),
        Section.TAG_STARTS: pack_integers([starts[frozenset(entry.tags)] for entry in entries]),
        Section.TAG_LISTS: pack_integers(lists),
    }


class Tags:
    def __init__(self, sections: Sections) -> None:
        self.names = sections[Section.TAG_NAMES].decode().split("\0")[:-1]
        self._starts = unpack_integers(sections[Section.TAG_STARTS])
        numbers = unpack_integers(sections[Section.TAG_LISTS])
        self._read_list = cache(lambda start: [self.names[number - 1] for number in takewhile(bool, numbers[start:])])

    def __getitem__(self, entry: int) -> Sequence[str]:
        return self._read_list(self._starts.item(entry)) if self.names else ()

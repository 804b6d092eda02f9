"""An image together with the changes to it, behind the interface of an image."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from ...core.changes import Put
from ...image.popularity import UNRATED, Popularity, compute_log_popularity
from ...image.read import Image
from ...image.signatures import Signatures
from ...image.sources import Sources
from ...image.tags import Tags
from ...image.trie import Trie
from ..store.records import ADDED, ADDED_KEY, encode_item_popularity
from .added_entries import DEFAULT_PREFILTER_TOP, DEFAULT_SIGNATURE_SIZE, AddedEntries

_SYNONYM = ADDED | 1 << 30  # flags an added synonym's text index, whose other bits index one of its keys
_CACHED_KEY_COUNT = 1 << 15  # a filtered search tests thousands of keys, and the next one mostly the same


def _get_item(added: AddedEntries, entry: int) -> Put:
    return added.items[entry - ADDED]


class _Texts(Trie):
    def __init__(self, image: Image, added: AddedEntries) -> None:
        self.__dict__.update(vars(image.texts))
        self._compiled, self._added = image.texts, added
        self.has_qualifiers |= "qualifiers" in added.indexer.features.names and any(
            item.qualifier for item in added.items
        )

    def __getitem__(self, index: int) -> str:
        if index >= _SYNONYM:
            return self._added.keys[index - _SYNONYM].key.text
        return _get_item(self._added, index).name if index >= ADDED else self._compiled[index]

    def get_qualifier(self, entry: int) -> str:
        return _get_item(self._added, entry).qualifier if entry >= ADDED else self._compiled.get_qualifier(entry)


class _Sources(Sources):
    def __init__(self, image: Image, added: AddedEntries) -> None:
        self._compiled, self._added = image.sources, added

    def __getitem__(self, key: int) -> tuple[list[int], int]:
        if not key & ADDED_KEY:
            return self._compiled[key]
        keys, numbers = self._added.keys, self._added.get_postings(key)
        texts = [keys[index].owner if keys[index].key.is_name else _SYNONYM + index for index in numbers]
        return texts, keys[numbers[0]].key.form


class _Popularity(Popularity):
    def __init__(self, image: Image, added: AddedEntries) -> None:
        self._image, self._added = image, added
        self._is_enabled = "popularity" in added.indexer.features.names
        levels = [
            compute_log_popularity(encode_item_popularity(item))
            for item in added.items
            if item.popularity and self._is_enabled
        ]
        self._has_values = bool(image.popularity or levels)
        self.median_log_popularity = (
            image.popularity.median_log_popularity if image.popularity or not levels else sum(levels) // len(levels)
        )

    def __bool__(self) -> bool:
        return self._has_values

    def __getitem__(self, entry: int) -> int:
        """Return the code of `entry`. A blank counts as zero if its catalog has popularities, and else as UNRATED."""
        image = self._image
        if entry < ADDED:
            return image.popularity[entry]
        item = _get_item(self._added, entry)
        if item.popularity or item.catalog not in image.catalogs:
            return encode_item_popularity(item) if item.popularity and self._is_enabled else UNRATED
        first, stop = image.first_entries[image.catalogs.index(item.catalog) :][:2]
        return int(first < stop and image.popularity[first] != UNRATED)


class _Signatures(Signatures):
    def __init__(self, image: Image, added: AddedEntries) -> None:
        self.__dict__.update(vars(image.signatures))
        self._image, self._added = image, added
        if not self.size and "context" in added.indexer.features.names and any(i.description for i in added.items):
            self.size, self.top, self.min_similarity = DEFAULT_SIGNATURE_SIZE, DEFAULT_PREFILTER_TOP, 1

    def __getitem__(self, entry: int) -> bytes:
        if entry < ADDED:
            return self._image.signatures[entry]
        return self._added.indexer.compute_signature(_get_item(self._added, entry), self._image)


class _Tags(Tags):
    def __init__(self, image: Image, added: AddedEntries) -> None:
        self.names, self._compiled, self._added = image.tags.names, image.tags, added

    def __getitem__(self, entry: int) -> Sequence[str]:
        return _get_item(self._added, entry).tags if entry >= ADDED else self._compiled[entry]


class CatalogView(Image):
    """The catalog that queries search: here, an image with no changes."""

    added: AddedEntries | None = None

    def __init__(self, image: Image) -> None:
        self.__dict__.update(vars(image))
        self.get_key_entries = lru_cache(_CACHED_KEY_COUNT)(self._list_key_entries)

    def _list_key_entries(self, key: int) -> tuple[int, ...]:
        return tuple(map(self.get_text_entry, self.sources[key][0]))


class ChangedCatalogView(CatalogView):
    """An image with its added and hidden entries."""

    added: AddedEntries

    def __init__(self, image: Image, added: AddedEntries) -> None:
        super().__init__(image)
        self.added = added
        self.texts, self.sources, self.tags = _Texts(image, added), _Sources(image, added), _Tags(image, added)
        self.popularity, self.signatures = _Popularity(image, added), _Signatures(image, added)
        self.all_catalogs = [*dict.fromkeys([*image.catalogs, *(item.catalog for item in added.items)])]
        for cached in ("visible_entries", "entry_counts"):
            self.__dict__.pop(cached, None)

    @cached_property
    def visible_entries(self) -> list[int]:
        visible = (
            entry
            for catalog in range(len(self.catalogs))
            if catalog not in self.added.cleared
            for entry in range(*self.first_entries[catalog : catalog + 2])
        )
        return [*(entry for entry in visible if entry not in self.added.tombstones), *self.added.entries]

    @property
    def all_texts(self) -> list[int]:
        synonyms = {
            (key.owner, key.key.text): index for index, key in enumerate(self.added.keys) if not key.key.is_name
        }
        return [*range(len(self.texts)), *self.added.entries, *(_SYNONYM + index for index in synonyms.values())]

    def get_text_entry(self, text: int) -> int:
        if text >= _SYNONYM:
            return self.added.keys[text - _SYNONYM].owner
        return text if text >= ADDED else super().get_text_entry(text)

    def get_synonyms(self, entry: int) -> tuple[str, ...]:
        record = self.added.records.get(entry)
        own = _get_item(self.added, entry).synonyms if entry >= ADDED else super().get_synonyms(entry)
        return own + (record.user_synonyms if record else ())

    def get_catalog_index(self, entry: int) -> int:
        return (
            self.all_catalogs.index(_get_item(self.added, entry).catalog)
            if entry >= ADDED
            else super().get_catalog_index(entry)
        )

    def get_id(self, entry: int) -> str:
        return _get_item(self.added, entry).id if entry >= ADDED else super().get_id(entry)

"""Binds the store's records to entries by identity, and moves them when the rows of a catalog change."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from ...image.identity import NO_IDENTITY, IdentityIndex
from ...image.read import Image
from ..store.records import Anchor, Kind, Record

RELOCATED_ID_PREFIX = "+"  # for an added entry whose id became a row number


def create_anchor(image: Image, entry: int) -> Anchor:
    """Return the anchor of the compiled `entry`."""
    return Anchor(
        image.get_catalog_version(image.get_catalog_name(entry)), image.get_identity(entry), image.texts[entry]
    )


class _Binder:
    def __init__(self, image: Image, cleared: set[str], is_same_image: bool) -> None:
        self._image, self._cleared, self._is_same_image = image, cleared, is_same_image
        self._get_identity_index = cache(self._index_identities)

    def _index_identities(self, catalog: str) -> IdentityIndex:
        entries = self._image.entry_indexes.items()
        return IdentityIndex(
            (id_, self._image.get_identity(entry)) for (name, id_), entry in entries if name == catalog
        )

    def _get_row(self, record: Record) -> int | None:
        return self._image.entry_indexes.get((record.item.catalog, record.item.id))

    def is_outdated(self, record: Record) -> bool:
        catalog = record.item.catalog
        if self._cleared & {"", catalog}:
            return False
        version = self._image.get_catalog_version(catalog)
        if record.anchor:
            return record.anchor.version != version
        return bool(version) and not record.is_orphan and self._get_row(record) is not None

    def _find_entry(self, record: Record) -> int | None:
        image, item, anchor = self._image, record.item, record.anchor
        if anchor and anchor.version == image.identities.base_checksum and not record.is_orphan:
            return self._get_row(record)
        if anchor:
            id_ = self._get_identity_index(item.catalog).find_unique_id(anchor.identity)
            return None if id_ is None else image.entry_indexes[item.catalog, id_]
        row = self._get_row(record)
        assert row is not None
        is_same_name = (image.texts[row], image.texts.get_qualifier(row)) == (item.name, item.qualifier)
        return row if self._is_same_image or is_same_name else None

    def bind_record(self, record: Record, used_addresses: set[tuple[str, str]]) -> Record | None:
        """Return `record` as it applies to the image, or None if it has become meaningless."""
        image, item, entry = self._image, record.item, self._find_entry(record)
        if entry is not None and (item.catalog, image.get_id(entry)) not in used_addresses:
            item = replace(item, id=image.get_id(entry))
            return replace(record, item=item, anchor=create_anchor(image, entry), is_orphan=False)
        if not record.anchor and record.kind == Kind.ENTRY:
            while item == record.item or (item.catalog, item.id) in used_addresses:
                item = replace(item, id=RELOCATED_ID_PREFIX + item.id)
            return replace(record, item=item)
        if record.anchor and record.anchor.identity == NO_IDENTITY:
            return None
        anchor = record.anchor and replace(record.anchor, version=image.get_catalog_version(item.catalog))
        return replace(record, anchor=anchor, is_orphan=True)


def bind_records(image: Image, records: Iterable[Record], cleared: set[str], is_same_image: bool) -> list[Record]:
    """Return `records`, in order, each with the id that its entry has in `image`, or as an orphan if it has none.

    `cleared` has the names of the cleared catalogs. `is_same_image` means that records without an anchor, as version
    0.1.0 wrote them, were made for the rows of `image`.
    """
    binder = _Binder(image, cleared, is_same_image)
    results: list[Record | None] = [*records]
    outdated = {index: record for index, record in enumerate(results) if record and binder.is_outdated(record)}
    used_addresses = {
        record.address
        for index, record in enumerate(results)
        if record and index not in outdated and not record.is_orphan
    }
    # Where two records claim one entry, the one that applied to it before takes precedence.
    for index in sorted(outdated, key=lambda index: outdated[index].is_orphan or not outdated[index].anchor):
        results[index] = bound = binder.bind_record(outdated[index], used_addresses)
        if bound and not bound.is_orphan:
            used_addresses.add(bound.address)
    return [record for record in results if record]

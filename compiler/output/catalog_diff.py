"""Computes the changes that bring the entries of catalog files into a build."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..catalog.entries import Catalog
from ..core.changes import AddSynonym, Change, DetachSynonym, Put, Remove, RowPut, RowRemove
from ..core.errors import BynameError
from ..image.identity import NO_IDENTITY, IdentityIndex, compute_identities
from ..reference.store.records import MAX_POPULARITY, Kind
from ..reference.update.changes import Store


@dataclass(frozen=True)
class CatalogUpdate:
    """`byname update put` or `sync`."""

    catalogs: Sequence[Catalog]
    destination: str  # a catalog, which may be new; if empty, each file updates the catalog of its own name
    is_sync: bool  # also remove the destination's other entries


def make_puts(catalog: Catalog, name: str) -> list[Put]:
    """Return a put into the catalog `name` for each entry of `catalog`."""
    return [
        Put(e.id, e.name, name, e.synonyms, e.tags, e.qualifier, e.description, min(e.popularity or 0, MAX_POPULARITY))
        for e in catalog.entries
    ]


def _list_names_by_id(store: Store, catalog: str) -> dict[str, str]:
    view = store.create_view()
    return {
        view.get_id(entry): view.texts[entry]
        for entry in view.visible_entries
        if view.get_catalog_name(entry) == catalog
    }


def _choose_destination(store: Store, catalog: Catalog, update: CatalogUpdate) -> str:
    """A file of another name updates a build's only catalog if that removes and renames nothing."""
    names = store.create_view().all_catalogs
    if update.destination or catalog.name in names:
        return update.destination or catalog.name
    if len(update.catalogs) == len(names) == 1:
        new_names = {entry.id: entry.name for entry in catalog.entries}
        old_names = _list_names_by_id(store, names[0]).items()
        if all(new_names.get(id_, None if update.is_sync else name) == name for id_, name in old_names):
            return names[0]
    raise BynameError(f"there is no catalog {catalog.name!r}. Pass --catalog: {', '.join(names)}, or a new one.")


def _sync_rows(store: Store, catalog: Catalog, name: str) -> Iterator[Change]:
    """Yield the changes that renumber the catalog `name` as the file's rows. User synonyms move with their entries."""
    identities = compute_identities(catalog.entries)
    index = IdentityIndex(zip((entry.id for entry in catalog.entries), identities, strict=True))
    moved_synonyms = []
    records = [record for record in store.records.values() if record.item.catalog == name]
    for record in records:
        new_id = index.find_unique_id(store.find_anchor(record).identity) if record.user_synonyms else None
        if record.is_orphan or new_id != record.item.id:
            yield from (
                DetachSynonym(record.item.id, text, name) for text in record.user_synonyms if not record.is_orphan
            )
            moved_synonyms += [AddSynonym(new_id, text, name) for text in record.user_synonyms if new_id]

    # A row past the file's end is hidden only until the image changes: its entry may have moved to another row.
    old_ids = [*_list_names_by_id(store, name)]
    old_ids += [record.item.id for record in records if record.kind == Kind.REMOVED and not record.is_orphan]
    new_ids = {entry.id for entry in catalog.entries}
    yield from (RowRemove(id_, name, NO_IDENTITY) for id_ in old_ids if id_ not in new_ids)
    for item, identity in zip(make_puts(catalog, name), identities, strict=True):
        yield RowPut(**vars(item), identity=identity)
    yield from moved_synonyms


def diff_catalogs(store: Store, update: CatalogUpdate) -> list[Change]:
    """Return the changes that apply `update` to `store`. Removals come first, to free space."""
    destinations = [_choose_destination(store, catalog, update) for catalog in update.catalogs]
    items: dict[str, dict[str, Put]] = {}
    row_changes: list[Change] = []
    for catalog, name in zip(update.catalogs, destinations, strict=True):
        if catalog.has_ids:
            for item in make_puts(catalog, name):
                if items.setdefault(name, {}).setdefault(item.id, item) is not item:
                    raise BynameError(f"the id {item.id!r} is in two of the files. Ids must differ.")
        elif update.is_sync and destinations.count(name) == 1:
            row_changes += _sync_rows(store, catalog, name)
        else:
            raise BynameError(
                f"{catalog.name} has no ids, so its rows would replace the entries 1, 2 and so on. Add an id column, "
                "or replace the whole catalog with `sync` and this file alone."
            )
    removals = [
        Remove(id_, name)
        for name, ids in items.items()
        for id_ in (_list_names_by_id(store, name) if update.is_sync else ())
        if id_ not in ids
    ]
    return [*removals, *row_changes, *(item for ids in items.values() for item in ids.values())]

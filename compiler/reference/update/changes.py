"""The changes in a device's store, independent of its flash: the counterpart of changes.c and install.c."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial

from ...core.changes import (
    AddSynonym,
    Change,
    ChangeError,
    Clear,
    DetachSynonym,
    DropChanges,
    ErrorCode,
    Install,
    Put,
    Remove,
    RemoveSynonym,
    RowPut,
    RowRemove,
    Uninstall,
)
from ...core.validation import check_text
from ...image.container import ImageError
from ...image.features import Features
from ...image.identity import NO_IDENTITY, Identity, hash_content
from ...image.popularity import find_scale
from ...image.read import Image
from ...model.model_file import Model
from ..store.records import (
    MAX_POPULARITY,
    MAX_RECORD_SIZE,
    Anchor,
    Kind,
    Record,
    encode_item_popularity,
    normalize_item,
)
from ..view.added_entries import AddedEntries, Indexer
from ..view.catalog_view import CatalogView, ChangedCatalogView
from .anchors import RELOCATED_ID_PREFIX, bind_records, create_anchor

ALL = ""  # in `cleared_catalogs`: every catalog
Address = tuple[str, str]  # catalog, id
Commit = Callable[[], object]


class Store:
    def __init__(self, model: Model, built_in: Image, features: Features) -> None:
        self.model, self.features, self.built_in_image = model, features, built_in
        self.image = built_in
        self.records: dict[Address, Record] = {}  # in the order of their first puts; an orphan's id here is unique
        self.cleared_catalogs: set[str] = set()
        self.needs_resend = False  # a change had effects that a device cannot derive from it
        self._popularity_scales: dict[str, int] = {}  # of the catalogs that have records with a weight
        self._indexer = Indexer(model, features)

    @property
    def has_installed_image(self) -> bool:
        return self.image is not self.built_in_image

    def __copy__(self) -> "Store":
        """Return a store whose changes are independent of this one's. It shares the images and the indexer."""
        other = object.__new__(Store)
        vars(other).update(
            {name: copy(value) if isinstance(value, dict | set) else value for name, value in vars(self).items()}
        )
        return other

    @property
    def active_records(self) -> dict[Address, Record]:
        return {address: record for address, record in self.records.items() if not record.is_orphan}

    def _set_records(self, records: Iterable[Record]) -> None:
        self.records = {
            (record.item.catalog, f"\0{index}") if record.is_orphan else record.address: record
            for index, record in enumerate(records)
        }

    def bind_records(self, records: Iterable[Record], is_same_image: bool) -> None:
        """Replace the records by `records`, moved to their entries' rows and to the image's popularity scale."""
        self._set_records(bind_records(self.image, records, self.cleared_catalogs, is_same_image))
        self._popularity_scales = {}
        for record in self.records.values():
            if record.weight:
                self._popularity_scales[record.item.catalog] = self._get_popularity_scale(record.item, record.weight)
        self._rescale_popularity()

    def find_anchor(self, record: Record) -> Anchor:
        """Return the anchor of `record`; for a record without one, an anchor to the entry that it now applies to."""
        base_entry = None if record.kind == Kind.ENTRY or record.is_orphan else self.find_base_entry(*record.address)
        if record.anchor or base_entry is not None:
            return record.anchor or create_anchor(self.image, base_entry or 0)
        item = record.item
        identity = Identity(0, hash_content(item.name, item.qualifier)) if item.name else NO_IDENTITY
        return Anchor(self.image.get_catalog_version(item.catalog), identity, item.name)

    def describe_unapplied_changes(self) -> list[str]:
        """Return a sentence for each change whose entry no longer exists, and for each added entry with a new id."""
        sentences = []
        for record in self.records.values():
            item, name = record.item, record.anchor.name if record.anchor else ""
            if record.is_orphan or (record.kind != Kind.ENTRY and not name and self._has_lost_entry(record)):
                actions = {Kind.ENTRY: [f"the put of {item.name!r}"], Kind.REMOVED: ["the removal"]}.get(
                    record.kind, []
                )
                actions += [f"the synonym {text!r}" for text in record.user_synonyms]
                entry = f"{name!r} (formerly id {item.id})" if name else f"the entry that had id {item.id}"
                sentences.append(f"{item.catalog}: {entry} was not found. Not applied: {', '.join(actions)}.")
            elif not record.anchor and item.id.startswith(RELOCATED_ID_PREFIX) and self._has_row_number_id(item):
                sentences.append(f"{item.catalog}: {item.name!r} has the id {item.id}, since a row has its former id.")
        return sentences

    def _has_lost_entry(self, record: Record) -> bool:
        return self.find_base_entry(*record.address) is None and not (
            record.anchor and record.anchor.identity == NO_IDENTITY
        )

    def _has_row_number_id(self, item: Put) -> bool:
        row_id = item.id.lstrip(RELOCATED_ID_PREFIX)
        return (
            bool(self.image.get_catalog_version(item.catalog))
            and self.find_base_entry(item.catalog, row_id) is not None
        )

    def _get_popularity_scale(self, item: Put, weight: float) -> int:
        """Return the compiled catalog's scale; if it has no popularity, one that suits `weight` and all other puts."""
        image = self.image
        if item.catalog in image.catalogs and image.popularity:
            index = image.catalogs.index(item.catalog)
            if image.popularity.scales and image.popularity.scales[index]:
                return image.popularity.scales[index]
            if not image.popularity.scales and image.popularity[image.first_entries[index]]:
                return 1 if weight == int(weight) else 0
        return max(self._popularity_scales.get(item.catalog, 1), find_scale([weight]))

    def _rescale_popularity(self) -> None:
        for address, record in self.records.items():
            if record.weight and (scale := self._popularity_scales[record.item.catalog]):
                item = replace(record.item, popularity=min(round(record.weight * scale), MAX_POPULARITY))
                self.needs_resend |= item != record.item
                self.records[address] = replace(record, item=item)

    def scale_popularity(self, item: Put) -> Put:
        """Return `item` as a device takes it: with its popularity as a count on the scale of its catalog."""
        if not normalize_item(item).popularity:
            return replace(item, popularity=0)
        scale = self._get_popularity_scale(
            replace(item, catalog=self._resolve_address(item.catalog, item.id)[0]), item.popularity
        )
        if not scale:
            message = f"id {item.id!r} has the popularity {item.popularity}, and the image does not record its scale"
            raise ChangeError(ErrorCode.VERSION, f"{message}. Run `byname build` again.")
        return replace(item, popularity=min(round(item.popularity * scale), MAX_POPULARITY))

    def find_base_entry(self, catalog: str, id_: str) -> int | None:
        """Return the compiled entry `id_` of `catalog`; or None if there is none, or the catalog is cleared."""
        return None if self.cleared_catalogs & {ALL, catalog} else self.image.entry_indexes.get((catalog, id_))

    def create_view(self) -> CatalogView:
        """Return the catalog with the changes applied."""
        records = [(record, self.find_base_entry(*address)) for address, record in self.active_records.items()]
        if not records and not self.cleared_catalogs:
            return CatalogView(self.image)
        cleared = {number for number, name in enumerate(self.image.catalogs) if self.cleared_catalogs & {ALL, name}}
        return ChangedCatalogView(self.image, AddedEntries(self._indexer, self.image, records, cleared))

    def list_replay_changes(self) -> Iterator[Change]:
        """Yield the changes that put any device in the state of this store."""
        yield Install(self.image.data, drop_changes=True) if self.has_installed_image else Uninstall(drop_changes=True)
        yield from (Clear(name) for name in sorted(self.cleared_catalogs) if name in (ALL, *self.image.catalogs))
        for (catalog, id_), record in self.active_records.items():
            has_base_entry = self.find_base_entry(catalog, id_) is not None
            if record.anchor and record.kind == Kind.REMOVED:
                yield RowRemove(id_, catalog, record.anchor.identity)
                continue
            # A put that only repeats the compiled entry would be ignored.
            if has_base_entry and (
                record.kind == Kind.REMOVED or (record.kind == Kind.ENTRY and self._equals_compiled(record.item))
            ):
                yield Remove(id_, catalog)
            if record.kind == Kind.ENTRY:
                yield RowPut(**vars(record.item), identity=record.anchor.identity) if record.anchor else record.item
            if has_base_entry or record.kind == Kind.ENTRY:
                yield from (AddSynonym(id_, text, catalog) for text in record.user_synonyms)

    def apply_change(self, change: Change) -> bool:
        """Apply `change`, and return whether it altered anything. Raises ChangeError."""
        if commit := self.prepare_change(change):
            commit()
        return commit is not None

    def prepare_change(self, change: Change) -> Commit | None:
        """Validate `change`, and return the function that commits it; or None if it would alter nothing."""
        match change:
            case Put():
                return self._prepare_put(change)
            case Remove():
                return self._prepare_remove(change)
            case AddSynonym() | RemoveSynonym():
                return self._prepare_synonym_change(change)
            case Clear():
                return self._prepare_clear(check_text("catalog's name", change.catalog))
            case Install():
                return partial(self._switch_image, self._open_image(change.image), change.drop_changes)
            case Uninstall():
                changes = self.has_installed_image or (change.drop_changes and (self.records or self.cleared_catalogs))
                return partial(self._switch_image, self.built_in_image, change.drop_changes) if changes else None
            case DropChanges():
                return partial(self._switch_image, self.image, True) if self.records or self.cleared_catalogs else None

    def _open_image(self, data: bytes) -> Image:
        try:
            image = Image(data, self.model.hash)
        except ImageError as error:
            raise ChangeError(ErrorCode[error.code_name], str(error)) from error
        if missing_features := self.features.find_missing_options(image.sections):
            raise ChangeError(ErrorCode.FEATURE, f"the image needs a library that was built with `{missing_features}`")
        return image

    def _switch_image(self, image: Image, drop: bool) -> None:
        self.image = image
        if drop:
            self.records, self.cleared_catalogs = {}, set()
        # A device that was sent the active records has no orphans to bind again.
        self.needs_resend |= any(record.is_orphan for record in self.records.values())
        self.bind_records(self.records.values(), is_same_image=False)

    def _resolve_address(self, catalog: str, id_: str) -> Address:
        if not id_:
            raise ChangeError(ErrorCode.ARGUMENT, "the id is empty")
        if not catalog and len(self.image.catalogs) > 1:
            raise ChangeError(
                ErrorCode.ARGUMENT, f"name the catalog: one of {', '.join(map(repr, self.image.catalogs))}"
            )
        return check_text("catalog's name", catalog) or self.image.catalogs[0], check_text("id", id_)

    def _is_compiled(self, address: Address) -> bool:
        old = self.records.get(address)
        return self.find_base_entry(*address) is not None and not (old and old.kind != Kind.USER_SYNONYMS)

    def _find_existing_record(self, catalog: str, id_: str) -> tuple[Address, Record | None]:
        address = self._resolve_address(catalog, id_)
        old = self.records.get(address)
        if not (old and old.kind == Kind.ENTRY) and not self._is_compiled(address):
            raise ChangeError(ErrorCode.NOT_FOUND, f"the catalog {address[0]!r} has no entry with the id {id_!r}")
        return address, old

    def _get_anchor(self, address: Address, change: Change | None = None) -> Anchor | None:
        """Return the anchor of the record that `change` writes at `address`."""
        version = self.image.get_catalog_version(address[0])
        if isinstance(change, RowPut | RowRemove):
            return Anchor(version, Identity(*change.identity), change.name if isinstance(change, Put) else "")
        old, base_entry = self.records.get(address), self.find_base_entry(*address)
        if old and old.anchor:
            return old.anchor
        return create_anchor(self.image, base_entry) if version and base_entry is not None else None

    def _prepare_write(self, record: Record) -> Commit:
        if (size := self._indexer.compute_record_size(record, self.image)) > MAX_RECORD_SIZE:
            raise ChangeError(
                ErrorCode.TOO_LARGE,
                f"id {record.item.id!r} takes {size:,} bytes with its keys, and the limit is {MAX_RECORD_SIZE:,}. "
                "Give it fewer synonyms or tags.",
            )
        return partial(self.records.__setitem__, record.address, record)

    def _equals_compiled(self, item: Put) -> bool:
        """The image keeps no description's text, so an entry that has one never counts as equal."""
        image, entry = self.image, self.image.entry_indexes[item.catalog, item.id]
        return (
            max(image.popularity[entry], 1) == encode_item_popularity(item)
            and not (item.description or any(image.signatures[entry]))
            and (image.texts[entry], image.texts.get_qualifier(entry)) == (item.name, item.qualifier)
            and image.get_synonyms(entry) == item.synonyms
            and sorted(image.tags[entry]) == sorted(item.tags)
        )

    def _prepare_put(self, item: Put) -> Commit | None:
        address = self._resolve_address(item.catalog, item.id)
        if missing_features := [
            name for name in Record(Kind.ENTRY, item).required_features if name not in self.features.names
        ]:
            field = {"qualifiers": "qualifier", "context": "description"}.get(missing_features[0], missing_features[0])
            raise ChangeError(
                ErrorCode.FEATURE,
                f"id {item.id!r} has a {field}, and this build's library cannot use one. Build with "
                f"`--with {missing_features[0]}`, or leave it out with `--column {field}=`.",
            )
        weight, anchor, old = item.popularity or None, self._get_anchor(address, item), self.records.get(address)
        item = normalize_item(self.scale_popularity(replace(item, catalog=address[0])))
        is_equal = self._equals_compiled(item) if self._is_compiled(address) else old and old.item == item
        if is_equal and anchor == self._get_anchor(address):
            return None
        write_record = self._prepare_write(
            Record(Kind.ENTRY, item, old.user_synonyms if old else (), anchor, weight=weight)
        )

        def commit_put() -> None:
            write_record()
            if weight and (scale := self._get_popularity_scale(item, weight)) != self._popularity_scales.get(
                item.catalog
            ):
                self._popularity_scales[item.catalog] = scale
                self._rescale_popularity()

        return commit_put

    def _prepare_remove(self, change: Remove) -> Commit | None:
        if isinstance(change, RowRemove):
            address = self._resolve_address(change.catalog, change.id)
        else:
            address, _ = self._find_existing_record(change.catalog, change.id)
        old, anchor = self.records.get(address), self._get_anchor(address, change)
        if self.find_base_entry(*address) is None and (not anchor or anchor.identity == NO_IDENTITY):
            return partial(self.records.pop, address) if old else None
        record = Record(Kind.REMOVED, Put(address[1], "", address[0]), anchor=anchor)
        return None if record == old else self._prepare_write(record)

    def _prepare_synonym_change(self, change: AddSynonym | RemoveSynonym) -> Commit | None:
        if not change.synonym:
            raise ChangeError(ErrorCode.ARGUMENT, "the synonym is empty")
        address, old = self._find_existing_record(change.catalog, change.id)
        old = old or Record(Kind.USER_SYNONYMS, Put(address[1], "", address[0]), anchor=self._get_anchor(address))
        if isinstance(change, AddSynonym):
            user_synonyms = (*old.user_synonyms, check_text("synonym", change.synonym))
            if change.synonym in old.user_synonyms:
                return None
            return partial(
                self._attach_synonym,
                self._prepare_write(replace(old, user_synonyms=user_synonyms)),
                old,
                change.synonym,
            )
        if change.synonym not in old.user_synonyms:
            raise ChangeError(ErrorCode.NOT_FOUND, f"id {change.id!r} has no user synonym {change.synonym!r}")
        user_synonyms = tuple(text for text in old.user_synonyms if text != change.synonym)
        is_empty = not user_synonyms and old.kind == Kind.USER_SYNONYMS
        commit = (
            partial(self.records.pop, address)
            if is_empty
            else self._prepare_write(replace(old, user_synonyms=user_synonyms))
        )
        return (
            partial(self._detach_synonym, commit, old, change.synonym) if isinstance(change, DetachSynonym) else commit
        )

    def _detach_synonym(self, commit: Commit, old: Record, synonym: str) -> None:
        orphan = Record(
            Kind.USER_SYNONYMS, Put(old.item.id, "", old.item.catalog), (synonym,), self.find_anchor(old), True
        )
        commit()
        self._set_records([*self.records.values(), orphan])

    def _attach_synonym(self, commit: Commit, old: Record, synonym: str) -> None:
        """Commit a new user synonym, and remove it from any orphan of the catalog: it now has an entry."""
        commit()
        for address, record in [*self.records.items()]:
            if record.is_orphan and address[0] == old.item.catalog and synonym in record.user_synonyms:
                self.records[address] = replace(
                    record, user_synonyms=tuple(text for text in record.user_synonyms if text != synonym)
                )
                if record.kind == Kind.USER_SYNONYMS and len(record.user_synonyms) == 1:
                    del self.records[address]

    def _prepare_clear(self, catalog: str) -> Commit | None:
        view = self.create_view()
        if catalog and catalog not in view.all_catalogs:
            raise ChangeError(ErrorCode.NOT_FOUND, f"there is no catalog {catalog!r}")
        if not any(catalog in (ALL, view.get_catalog_name(entry)) for entry in view.visible_entries):
            return None

        def commit_clear() -> None:
            self.records = {
                address: record for address, record in self.records.items() if catalog not in (ALL, address[0])
            }
            self.cleared_catalogs = self.cleared_catalogs - {catalog} if catalog else set()
            if any(catalog in (ALL, name) for name, _ in self.image.entry_indexes):
                self.cleared_catalogs.add(catalog)

        return commit_clear

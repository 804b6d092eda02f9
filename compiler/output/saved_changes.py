"""Saves a build's changes in its output directory, for the reference and for each newly started emulator."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ..core.changes import Put
from ..core.errors import BynameError
from ..core.validation import check_text
from ..image.identity import NO_IDENTITY, Identity
from ..image.read import Image
from ..model.model_file import Model
from ..reference.store.records import Anchor, Kind, Record, normalize_item
from ..reference.update.changes import Store
from ..reference.view.catalog_view import CatalogView
from .directory import CATALOG, CHANGES, BuildDirectory
from .publish import compute_digest, replace_files

_INSTALLED = "installed-{}.bin"
_KINDS = {"entry": Kind.ENTRY, "removed": Kind.REMOVED, "learned": Kind.USER_SYNONYMS}


def _parse_record(
    kind: str,
    taught: list[str],
    anchor: dict[str, Any] | None = None,
    orphan: bool = False,
    weight: float | None = None,
    **fields: Any,
) -> Record:
    item = Put(**fields)
    item = normalize_item(item) if _KINDS[kind] == Kind.ENTRY else Put(item.id, "", item.catalog)
    for text in (item.catalog, item.id, *taught):
        check_text("text", text)
    parsed_anchor = anchor and Anchor(int(anchor["version"]), Identity(*map(int, anchor["identity"])), anchor["name"])
    return Record(_KINDS[kind], item, tuple(taught), parsed_anchor or None, bool(orphan), weight and float(weight))


def _serialize_record(record: Record) -> dict[str, object]:
    optional = {"anchor": record.anchor and asdict(record.anchor), "orphan": record.is_orphan, "weight": record.weight}
    kind = next(name for name, value in _KINDS.items() if value == record.kind)
    fields = {"kind": kind, **asdict(record.item), "taught": record.user_synonyms}
    return fields | {name: value for name, value in optional.items() if value}


def _mark_ambiguous_anchors(store: Store) -> None:
    """An image of version 0.1.0 has no keys for duplicates, so their records cannot follow them to other rows."""
    image = store.image
    counts = Counter((image.get_catalog_index(entry), image.get_identity(entry)) for entry in range(image.entry_count))
    for address, record in store.records.items():
        entry = image.entry_indexes.get(address)
        if record.anchor and entry is not None and counts[image.get_catalog_index(entry), record.anchor.identity] > 1:
            identity = Identity(NO_IDENTITY.key, record.anchor.identity.content)
            store.records[address] = replace(record, anchor=replace(record.anchor, identity=identity))


def create_empty_store(build_directory: BuildDirectory) -> Store:
    """Return a store with no changes for the build in `build_directory`."""
    return Store(*build_directory.model_and_image, build_directory.features)


def load_store(build_directory: BuildDirectory) -> Store:
    """Return the store with the changes that are saved in `build_directory`."""
    store, path = create_empty_store(build_directory), build_directory.path / CHANGES
    try:
        saved = json.loads(path.read_bytes())
        records = [_parse_record(**record) for record in saved["records"]]
        store.cleared_catalogs = {check_text("catalog's name", name) for name in saved["cleared"]}
        if saved["installed"]:
            data = (build_directory.path / _INSTALLED.format(f"{int(saved['installed'], 16):016x}")).read_bytes()
            store.image = Image(data, store.model.hash, store.features)
        store.bind_records(records, saved.get("checksum", store.image.checksum) == store.image.checksum)
        if "checksum" not in saved:
            _mark_ambiguous_anchors(store)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, BynameError) as error:
        if not isinstance(error, FileNotFoundError) or path.exists():
            raise BynameError(
                f"{path}: cannot read the build's changes: {error}. "
                f"`byname update {build_directory.path} reset` drops them."
            ) from error
    return store


def load_current_image(build_directory: BuildDirectory) -> tuple[Model, CatalogView]:
    """Return the model of the build in `build_directory`, and its catalog with the saved changes."""
    if not build_directory.has_changes:
        return build_directory.model_and_image[0], CatalogView(build_directory.model_and_image[1])
    store = load_store(build_directory)
    return store.model, store.create_view()


def serialize_store(directory: Path, store: Store) -> tuple[dict[str, bytes], list[str]]:
    """Return the files that save `store` in `directory`, and the names of the files there that it no longer needs."""
    installed = compute_digest(store.image.data) if store.has_installed_image else None
    files = {_INSTALLED.format(installed): store.image.data} if installed else {}
    records = [*map(_serialize_record, store.records.values())]
    saved = {"installed": installed, "cleared": sorted(store.cleared_catalogs), "records": records}
    if any(saved.values()):
        files[CHANGES] = json.dumps(saved | {"checksum": store.image.checksum}, ensure_ascii=False).encode() + b"\n"
    obsolete = [CHANGES]
    for path in directory.glob(_INSTALLED.format("[0-9a-f]" * 16)):
        with suppress(OSError):
            obsolete += [path.name] if path.name == _INSTALLED.format(compute_digest(path.read_bytes())) else []
    return files, [name for name in obsolete if name not in files]


def save_store(build_directory: BuildDirectory, store: Store) -> None:
    """Save `store` in `build_directory`. A new file gets the mode of catalog.bin, since it contains names too."""
    replace_files(build_directory.path, *serialize_store(build_directory.path, store), mode_source=CATALOG)

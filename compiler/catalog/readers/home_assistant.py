"""Reads the entities that are exposed to Assist from the registries in Home Assistant's `.storage` directory."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import BynameError
from . import ReadOptions
from .document import JsonArray, get_nested_value, make_structure_error, parse_values
from .rows import ListCell, Row, Table, raise_validation_errors
from .text import Text, decode_text, read_bytes

ENTITIES, _DEVICES, _AREAS = "core.entity_registry", "core.device_registry", "core.area_registry"
_FLOORS, _SETTINGS = "core.floor_registry", "homeassistant.exposed_entities"
_CATALOG = "home"

# Exposed to Assist by default: these domains, and sensors of these classes.
_EXPOSED_DOMAINS = "climate cover fan humidifier light media_player scene switch todo vacuum water_heater"
_EXPOSED_CLASSES = {
    "binary_sensor": "door garage_door lock motion opening presence window",
    "sensor": "aqi carbon_dioxide carbon_monoxide humidity pm10 pm25 temperature volatile_organic_compounds",
}
_RENAMES_ARE_PARTS = 24  # From this minor version, the device's name is put before a name that the user gave, too.


def is_registry(document: Any) -> bool:
    """Return whether `document` is one of the registries that this module reads."""
    keys = (ENTITIES, _DEVICES, _AREAS, _FLOORS, _SETTINGS)
    return isinstance(get_nested_value(document, "data"), dict) and get_nested_value(document, "key") in keys


def _get_text(record: Any, *keys: str) -> str:
    """Return the first non-empty string among the `keys` of `record`, or an empty string."""
    return next(
        (value.strip() for key in keys if isinstance(value := get_nested_value(record, key), str) and value.strip()), ""
    )


def _read_sibling_registry(path: Path, key: str, options: ReadOptions, is_required: bool) -> Any:
    """Return the data of the registry `key`, or `key`.json, beside `path`. Return None if it is absent and optional."""
    candidates = [other for other in (path.with_name(key), path.with_name(f"{key}.json")) if other.is_file()]
    if not candidates:
        if is_required:
            raise BynameError(
                f"{path}: its entities take their names from {key}. Copy that file into the same directory."
            )
        return None
    text = decode_text(candidates[0], read_bytes(candidates[0]), options.encoding)
    values, errors = parse_values(text, by_line=False)
    raise_validation_errors(text.path, errors)
    if get_nested_value(values[0], "key") != key:
        raise make_structure_error(text, f"Home Assistant's {key}")
    return get_nested_value(values[0], "data")


def _index_by_id(data: Any, *lists: str, id_key: str = "id") -> dict[str, Any]:
    candidates = (get_nested_value(data, name) for name in lists)
    return {
        _get_text(record, id_key): record for records in candidates if isinstance(records, list) for record in records
    }


def _is_exposed(entity: Any, expose_new: bool) -> bool:
    if get_nested_value(entity, "disabled_by"):
        return False
    if (should_expose := get_nested_value(entity, "options", "conversation", "should_expose")) is not None:
        return bool(should_expose)
    if not expose_new or get_nested_value(entity, "entity_category") or get_nested_value(entity, "hidden_by"):
        return False
    domain, device_class = (
        _get_text(entity, "entity_id").partition(".")[0],
        _get_text(entity, "device_class", "original_device_class"),
    )
    return domain in _EXPOSED_DOMAINS.split() or device_class in _EXPOSED_CLASSES.get(domain, "").split()


def _remove_prefix(prefix: str, name: str) -> str:
    """Return `name` without the words of `prefix` at its start, ignoring case."""
    has_prefix = name.casefold().startswith(prefix.casefold()) and not name[len(prefix) : len(prefix) + 1].isalnum()
    return name[len(prefix) :].lstrip(" -:") if prefix and has_prefix else name


def _add_prefix(prefix: str, name: str) -> str:
    """Return `name` after `prefix`, unless it starts with it: older integrations include the device's name."""
    return f"{prefix} {name}".strip() if _remove_prefix(prefix, name) == name else name


def _get_aliases(record: Any, key: str = "aliases", computed_name: str = "") -> list[str]:
    """Return the aliases of `record` under `key`. A null alias represents `computed_name`."""
    aliases = get_nested_value(record, key)
    texts = (computed_name if alias is None else alias for alias in aliases) if isinstance(aliases, list) else ()
    return [text.strip() for text in texts if isinstance(text, str) and text.strip()]


@dataclass(frozen=True)
class _Entity:
    id: str
    names: list[str]  # those that Assist matches; the first is the entry's name
    area: str
    area_name: str  # its name without the device's, after the area's, as in "Kitchen Temperature"; may be empty
    located_names: list[str]  # its names after each alias of its area, and each name of its floor


def _compute_name(record: Any, device: Any, parent: Any, version: int) -> tuple[str, str]:
    """Return the name that Home Assistant computes for the entity `record`, and the entity's part of it."""
    device_name, entity_name = _get_text(device, "name_by_user", "name"), _get_text(record, "name", "original_name")
    if version < _RENAMES_ARE_PARTS:
        if _get_text(record, "name"):
            return entity_name, entity_name
    elif _get_text(record, "area_id"):
        is_prefixed = not _get_text(record, "name") and not get_nested_value(record, "has_entity_name")
        if name := _remove_prefix(device_name, entity_name) if is_prefixed else entity_name:
            return name, name
    name = _add_prefix(device_name, entity_name)
    return name if _get_text(device, "area_id") else _add_prefix(
        _get_text(parent, "name_by_user", "name"), name
    ), entity_name


def _make_entity(
    record: Any, devices: dict[str, Any], areas: dict[str, Any], floors: dict[str, Any], version: int
) -> _Entity:
    device = devices.get(_get_text(record, "device_id"))
    parent = devices.get(_get_text(device, "parent_device_id"))
    area = areas.get(_get_text(record, "area_id") or _get_text(device, "area_id") or _get_text(parent, "area_id"))
    floor = floors.get(_get_text(area, "floor_id"))
    entity_id, qualifier = _get_text(record, "entity_id"), _get_text(area, "name")
    name, short_name = _compute_name(record, device, parent, version)
    name = name or entity_id.partition(".")[2].replace("_", " ")
    names = _get_aliases(record, "aliases_v2", name) if "aliases_v2" in record else [name, *_get_aliases(record)]
    if name in names or not names:
        names.insert(0, name)
    short_names = [short_name] if qualifier and name in names and short_name not in ("", name) else []
    locations = filter(None, [*_get_aliases(area), _get_text(floor, "name"), *_get_aliases(floor)])
    base_names = [_remove_prefix(qualifier, text) or text for text in (*names, *short_names)]
    located_names = [_add_prefix(location, text) for location in locations for text in base_names]
    return _Entity(
        entity_id, names, qualifier, _add_prefix(qualifier, short_name) if short_names else "", located_names
    )


def read_exposed_entities(text: Text, document: Any, options: ReadOptions) -> list[Table]:
    """Return the catalog if `document` is the entity registry. Other registries return none, so all may be passed."""
    if document["key"] != ENTITIES:
        return []
    records = get_nested_value(document, "data", "entities")
    if not isinstance(records, JsonArray):
        raise make_structure_error(text, "a registry with a list of entities")
    settings = _read_sibling_registry(text.path, _SETTINGS, options, is_required=False)
    expose_new = get_nested_value(settings, "assistants", "conversation", "expose_new") is not False
    exposed = [(line, record) for line, record in records.get_numbered_items() if _is_exposed(record, expose_new)]
    if not exposed:
        raise BynameError(f"{text.path}: no entity is exposed. Choose some under Settings, Voice assistants, Expose.")
    has_devices = any(get_nested_value(record, "device_id") for _, record in exposed)
    devices = _index_by_id(
        _read_sibling_registry(text.path, _DEVICES, options, has_devices), "devices", "child_devices"
    )
    has_areas = any(
        get_nested_value(record, "area_id") for record in (*devices.values(), *(record for _, record in exposed))
    )
    areas = _index_by_id(_read_sibling_registry(text.path, _AREAS, options, has_areas), "areas")
    floor_registry = _read_sibling_registry(text.path, _FLOORS, options, is_required=False)
    floors = _index_by_id(floor_registry, "floors", id_key="floor_id")
    minor_version = _get_text(document, "minor_version")
    version = int(minor_version) if minor_version.isdecimal() else 1
    entities = [(line, _make_entity(record, devices, areas, floors, version)) for line, record in exposed]

    # A generated synonym must not be another entity's name. Entities on one floor may share one, and are ambiguous.
    real_names = {name.casefold() for _, entity in entities for name in entity.names}
    area_name_counts = Counter(entity.area_name.casefold() for _, entity in entities)
    rows = []
    for line, entity in entities:
        generated = [entity.area_name] if area_name_counts[entity.area_name.casefold()] == 1 else []
        generated = [name for name in generated + entity.located_names if name.casefold() not in real_names]
        name, *synonyms = dict.fromkeys(entity.names + generated)
        cells = {"id": entity.id, "name": name, "synonyms": ListCell(synonyms), "qualifier": entity.area}
        rows.append(Row(line, cells | {"tags": entity.id.partition(".")[0]}))
    omitted_count = len(records) - len(rows)
    notes = [f"left out {omitted_count:,} that are disabled or not exposed to Assist"] if omitted_count else []
    if floor_registry is None and any(get_nested_value(area, "floor_id") for area in areas.values()):
        notes.append(f"left out the names of floors. Copy {_FLOORS} into the same directory")
    return [Table(tuple(rows[0].cells), tuple(rows), notes=tuple(notes), name=_CATALOG)]

import json

import pytest

from byname import BynameError
from byname.catalog.entries import Entry, read_catalog, read_catalogs

AREAS = [{"id": "kitchen", "name": "Kitchen"}, {"id": "loft", "name": "Loft"}]
DEVICES = [
    {"id": "d1", "name": "TH-01", "name_by_user": "Fridge Probe", "area_id": "kitchen"},
    {"id": "d2", "name": "Desk Lamp", "name_by_user": None, "area_id": "kitchen"},
    {"id": "d3", "name": "Power Strip", "area_id": "loft"},
]
CHILDREN = [{"id": "d4", "name": "Outlet 1", "parent_device_id": "d3", "area_id": None}]


def make_entity(entity_id, expose=None, **fields):
    options = {} if expose is None else {"conversation": {"should_expose": expose}}
    return {"entity_id": entity_id, "name": None, "original_name": None, "aliases": [], "options": options, **fields}


ENTITIES = [
    make_entity("sensor.t", device_id="d1", original_name="Temperature", original_device_class="temperature"),
    make_entity("sensor.battery", device_id="d1", original_name="Battery", original_device_class="battery"),
    make_entity("light.desk", True, device_id="d2", area_id="loft", aliases_v2=[None, "reading light"]),
    make_entity("switch.outlet", device_id="d4"),
    make_entity("switch.led", device_id="d2", original_name="LED", entity_category="config"),
    make_entity("switch.old", device_id="d2", original_name="Desk Lamp night mode"),
    make_entity("light.private", False, original_name="Private"),
    make_entity("light.gone", True, original_name="Gone", disabled_by="user"),
    make_entity("script.good_night", True, aliases=["bedtime"]),
]


def write_registry(directory, key, minor_version=1, **data):
    directory.mkdir(exist_ok=True)
    document = {"version": 1, "minor_version": minor_version, "key": key, "data": data}
    (directory / key).write_text(json.dumps(document, indent=2))
    return directory / key


def write_registries(tmp_path, entities=ENTITIES, minor_version=22):
    directory = tmp_path / ".storage"
    write_registry(directory, "core.area_registry", areas=AREAS)
    write_registry(directory, "core.device_registry", devices=DEVICES, child_devices=CHILDREN)
    deleted = [make_entity("light.deleted", True)]
    return write_registry(directory, "core.entity_registry", minor_version, entities=entities, deleted_entities=deleted)


def test_exposed_entities_are_joined_with_their_devices_and_areas(tmp_path):
    catalog = read_catalog(write_registries(tmp_path))
    assert catalog.entries == (
        Entry("sensor.t", "Fridge Probe Temperature", ("Kitchen Temperature",), "Kitchen", ("sensor",)),
        Entry("light.desk", "Desk Lamp", ("reading light",), "Loft", ("light",)),
        Entry("switch.outlet", "Power Strip Outlet 1", (), "Loft", ("switch",)),
        Entry("switch.old", "Desk Lamp night mode", (), "Kitchen", ("switch",)),
        Entry("script.good_night", "good night", ("bedtime",), "", ("script",)),
    )
    assert (catalog.name, catalog.notes) == ("home", ("left out 4 that are disabled or not exposed to Assist",))


def test_directory_and_registry_paths_are_equivalent(tmp_path):
    registry = write_registries(tmp_path)
    for paths in ([tmp_path], [registry.parent], sorted(registry.parent.iterdir())):
        assert read_catalogs(paths) == (read_catalog(registry),)


@pytest.mark.parametrize(("minor_version", "name"), [(22, "Glow"), (24, "Desk Lamp Glow")])
def test_rename_replaces_the_full_name_only_in_older_registries(tmp_path, minor_version, name):
    renamed = [make_entity("light.desk", device_id="d2", name="Glow", original_name="Light")]
    assert read_catalog(write_registries(tmp_path, renamed, minor_version)).entries[0].name == name


def test_generated_synonym_never_duplicates_an_entity_name(tmp_path):
    entities = [
        make_entity("light.a", device_id="d1", original_name="Light"),
        make_entity("light.b", name="Kitchen Light"),
    ]
    assert [entry.synonyms for entry in read_catalog(write_registries(tmp_path, entities)).entries] == [(), ()]


def test_new_entities_are_omitted_if_expose_new_is_false(tmp_path):
    registry = write_registries(tmp_path)
    write_registry(
        registry.parent, "homeassistant.exposed_entities", assistants={"conversation": {"expose_new": False}}
    )
    assert [entry.id for entry in read_catalog(registry).entries] == ["light.desk", "script.good_night"]


@pytest.mark.parametrize("missing", ["core.device_registry", "core.area_registry"])
def test_missing_registry_is_reported(tmp_path, missing):
    registry = write_registries(tmp_path)
    registry.with_name(missing).unlink()
    with pytest.raises(BynameError, match=f"{missing}. Copy that file"):
        read_catalog(registry)


def test_registry_without_exposed_entities_is_rejected(tmp_path):
    with pytest.raises(BynameError, match="no entity is exposed"):
        read_catalog(write_registries(tmp_path, [make_entity("light.a", False), 7]))
    with pytest.raises(BynameError, match=r"pass core.entity_registry"):
        read_catalog(tmp_path / ".storage" / "core.area_registry")


@pytest.mark.parametrize(
    ("aliases", "expected"),
    [
        (["Reading lamp", "Glow"], ["Reading lamp", "Glow"]),
        (["Reading lamp", None], ["Desk Lamp", "Reading lamp"]),
        ([], ["Desk Lamp"]),
    ],
)
def test_computed_name_is_used_only_for_a_null_alias(tmp_path, aliases, expected):
    (entry,) = read_catalog(
        write_registries(tmp_path, [make_entity("light.a", device_id="d2", aliases_v2=aliases)], 24)
    ).entries
    assert [entry.name, *entry.synonyms] == expected


@pytest.mark.parametrize(("has_entity_name", "expected"), [(False, "Outlet"), (True, "Power Strip - Outlet")])
def test_entity_with_an_area_loses_the_device_prefix(tmp_path, has_entity_name, expected):
    fields = {"original_name": "Power Strip - Outlet", "has_entity_name": has_entity_name}
    registry = write_registries(tmp_path, [make_entity("switch.a", device_id="d3", area_id="kitchen", **fields)], 24)
    assert read_catalog(registry).entries[0].name == expected


def test_area_aliases_and_floors_become_synonyms(tmp_path):
    registry = write_registries(tmp_path, [make_entity("light.a", name="Living Room Ceiling", area_id="living")])
    area = {"id": "living", "name": "Living Room", "aliases": ["Lounge"], "floor_id": "ground"}
    write_registry(registry.parent, "core.area_registry", areas=[area])
    catalog = read_catalog(registry)
    assert catalog.entries[0].synonyms == ("Lounge Ceiling",)
    assert "core.floor_registry" in catalog.notes[0]
    floor = {"floor_id": "ground", "name": "Ground Floor", "aliases": ["Downstairs"]}
    write_registry(registry.parent, "core.floor_registry", floors=[floor])
    (catalog,) = read_catalogs(sorted(registry.parent.iterdir()))
    assert catalog.entries[0].synonyms == ("Lounge Ceiling", "Ground Floor Ceiling", "Downstairs Ceiling")

"""The calls that change a catalog, as a firmware engineer makes them."""

import re

import pytest

import byname
from byname.boards.toolchain import compile_objects
from byname.catalog.entries import Catalog, Entry
from byname.core.resources import find_model
from byname.image.write import write_image
from byname.model.model_file import load_model
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.helpers import ROOT, generate_person_names, run_command, write_table
from support.programs import SANITIZERS, link_program, run_program

CASES = {
    "invalid_arguments_are_rejected": [],
    "repeated_sync_writes_nothing": [],
    "entries_can_be_removed_during_iteration": [],
    "ram_store_reclaims_space": [],
    "invalid_images_are_rejected": ["second", "other model", "tagged", "large"],
    "full_store_tombstones_by_id": ["second"],
    "corrupt_store_is_reported": [],
    "read_errors_are_reported": ["large", "other model"],
    "unmapped_slots_use_the_reader": ["second"],
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    temp_directory = tmp_path_factory.mktemp("library")
    rows = [("a", "Ann Lee"), ("b", "Marla Kendall"), ("c", "Cy Twombly")]
    table = write_table(temp_directory / "people.csv", ["id", "name"], rows)
    return byname.build(table, temp_directory / "out", model="small", features=["updates", "reader"]).folder


@pytest.fixture(scope="module")
def changes_program(library, tmp_path_factory):
    return link_program(library, tmp_path_factory.mktemp("program"), "changes", SANITIZERS)


@pytest.mark.parametrize("case", CASES)
def test_update_contract_tests_pass_under_the_sanitizers(changes_program, model, tmp_path, case):
    second = Entry("c", "Cy Young"), Entry("d", "Dee Dee")
    entries = {
        "tagged": (Entry("c", "Cy Young", tags=("pitcher",)),),
        "large": tuple(Entry(f"id{index}", name) for index, name in enumerate(generate_person_names(800))),
    }
    for name in CASES[case]:
        made_with = model if name == "other model" else load_model(find_model("small"))
        (tmp_path / name).write_bytes(write_image([Catalog("people", entries.get(name, second))], made_with))
    run_program(changes_program, case, *(tmp_path / name for name in CASES[case]))


def test_adapters_persist_changes_in_a_flash_area_and_in_a_partition(library, tmp_path):
    sdks = ROOT / "tests" / "sdks" / "fake_sdks"
    headers = {
        "harness/esp_partition.h": (sdks / "idf/include/esp_partition.h").read_bytes(),
        "harness/zephyr/storage/flash_map.h": (sdks / "zephyr/include/zephyr/storage/flash_map.h").read_bytes(),
        "harness/zephyr/drivers/flash.h": b"",
    }
    flags = ["-O0", "-Werror", "-DESP_PLATFORM", "-D__ZEPHYR__", "-DCONFIG_FLASH_MAP", "-DCONFIG_FLASH_PAGE_LAYOUT"]
    run_program(link_program(library, tmp_path, "adapters", flags, headers))


def test_default_library_excludes_the_update_code(host_build, tmp_path):
    files = open_build_directory(host_build).read_library_files()
    write_files(tmp_path, files)
    objects = compile_objects("cc", ["-DCORE_HZ=0"], tmp_path, files)
    symbols = run_command("nm", *objects, cwd=tmp_path)
    assert "byname_resolve" in symbols
    assert not re.findall("byname_(?:put|mount|install|open_reader)|bn_(?:log|added|fetch|is_hidden)", symbols)

"""The output directory in each SDK.

CMake and Arduino's builder are real. ESP-IDF and Zephyr are not packaged, so their build files run against the fakes
in fake_sdks, and the vendors' tools parse the manifests.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import kconfiglib
import pytest
import yaml
from idf_component_tools.manager import ManifestManager
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema
from platformio.package.pack import PackagePacker

import byname
from byname import BynameError
from byname.codegen.manifests import generate_manifest_files
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.fake_serial import Board, open_fake_port
from support.helpers import EXAMPLES, ROOT, generate_person_names, run_cli, run_command, write_names
from support.manual import list_examples

FAKES = ROOT / "tests" / "sdks" / "fake_sdks"
EXPECTED_OUTPUT = "John Smith has the id 001\n"
IDF_HEADERS = (
    "driver/uart driver/usb_serial_jtag esp_cpu esp_system esp_task freertos/FreeRTOS freertos/task soc/soc_caps"
)


def run_cmake(source, build, *options):
    run_command("cmake", "-G", "Ninja", "-S", source, "-B", build, *options)
    return run_command("cmake", "--build", build)


def test_cmake_example_runs_from_any_directory(host_build, tmp_path):
    output_directory = shutil.copytree(host_build, tmp_path / "my names")
    run_cmake(output_directory / "examples" / "cmake", tmp_path / "build")
    assert run_command(tmp_path / "build" / "example", "jon smyth") == EXPECTED_OUTPUT


def test_cmake_function_rebuilds_when_a_catalog_changes(host_build, tmp_path):
    project, build = tmp_path / "my project", tmp_path / "build"
    project.mkdir()
    shutil.copy(host_build / "cmake" / "byname.cmake", project)
    shutil.copy(host_build / "examples" / "cmake" / "main.c", project)
    (project / "CMakeLists.txt").write_text(list_examples("docs/c-library.md", "cmake")[0])
    write_names(project / "contacts.csv", ["Ada Lovelace"])
    run_cmake(project, build, f"-DBYNAME_EXECUTABLE={shutil.which('byname', path=os.path.dirname(sys.executable))}")
    assert run_command(build / "app", "grace hopper").startswith("No single entry")
    assert "no work to do" in run_command("cmake", "--build", build)

    write_names(project / "contacts.csv", ["Ada Lovelace", "Grace Hopper"])
    assert run_command("cmake", "--build", build).count("Building C object") == 1
    assert run_command(build / "app", "grace hopper") == "Grace Hopper has the id 2\n"

    (project / "contacts.csv").write_text("name\n")
    for _ in range(2):
        assert subprocess.run(["cmake", "--build", build], capture_output=True).returncode


@pytest.mark.parametrize("catalog_path", ["config", "config/.storage", "config/.storage/core.entity_registry"])
def test_cmake_function_depends_on_each_home_assistant_registry(host_build, tmp_path, catalog_path):
    registries = {f"config/.storage/core.{kind}_registry": b"" for kind in ("entity", "device", "area")}
    registries["config/.storage/homeassistant.exposed_entities"] = b""
    project = f"""cmake_minimum_required(VERSION 3.16)
        project(app NONE)
        include("{host_build}/cmake/byname.cmake")
        byname_generate(OUTPUT names CATALOGS {catalog_path})"""
    write_files(tmp_path, registries | {"CMakeLists.txt": project.encode()})
    run_cmake(tmp_path, tmp_path / "build", f"-DBYNAME_EXECUTABLE={shutil.which('true')}")
    inputs = run_command("ninja", "-C", tmp_path / "build", "-t", "query", "build.ninja")
    assert [name for name in registries if name not in inputs] == []


def test_arduino_builder_finds_the_library_and_the_sketch_runs(host_build, tmp_path):
    library = shutil.copytree(host_build, tmp_path / "libraries" / "byname")
    shutil.copytree(FAKES / "arduino", tmp_path / "hardware" / "test")
    (tmp_path / "build").mkdir()
    run_command(
        *("arduino-builder", "-compile", "-fqbn", "test:pc:pc", "-build-path", tmp_path / "build"),
        *("-hardware", "/usr/share/arduino-builder", "-hardware", tmp_path / "hardware", "-tools", "/usr/bin"),
        *("-libraries", library.parent, library / "examples" / "Resolve" / "Resolve.ino"),
    )
    assert run_command(tmp_path / "build" / "sketch.elf", input="jon smyth\r\n") == EXPECTED_OUTPUT


def test_platformio_accepts_the_manifests_and_packs_every_source(host_build, tmp_path, monkeypatch):
    monkeypatch.setenv("PLATFORMIO_CORE_DIR", str(tmp_path))
    for name in ("library.json", "library.properties"):
        manifest = ManifestParserFactory.new_from_file(str(host_build / name)).as_dict()
        assert ManifestSchema().load_manifest(manifest)["name"] == "byname"
    with tarfile.open(PackagePacker(str(host_build)).pack(str(tmp_path))) as package:
        assert set(package.getnames()) >= set(open_build_directory(host_build).read_library_files())


@pytest.mark.parametrize("tflm", [False, True])
def test_espressif_and_zephyr_parsers_accept_the_manifests(tmp_path, tflm):
    write_files(tmp_path, generate_manifest_files({"src/encoder.cpp" if tflm else "src/encoder.c": b""}))
    manager = ManifestManager(tmp_path, "byname")
    assert manager.is_valid, manager.validation_errors
    assert {requirement.name for requirement in manager.load().raw_requirements} == {
        "idf",
        *["espressif/esp-tflite-micro"] * tflm,
    }

    module = yaml.safe_load((tmp_path / "zephyr" / "module.yml").read_text())
    assert (tmp_path / module["build"]["cmake"] / "CMakeLists.txt").is_file()
    options = "".join(f'config {name}\n\tbool "-"\n' for name in ("CPP", "STD_CPP17", "TENSORFLOW_LITE_MICRO"))
    options += f'config MAIN_STACK_SIZE\n\tint "-"\nrsource "{module["build"]["kconfig"]}"\n'
    (tmp_path / "Kconfig").write_text(options)
    tree = kconfiglib.Kconfig(str(tmp_path / "Kconfig"))
    tree.warn_assign_undef = True
    tree.load_config(str(tmp_path / "examples" / "zephyr" / "prj.conf"))
    assert (tree.syms["BYNAME"].str_value, tree.warnings) == ("y", [])


def test_zephyr_example_runs_on_the_fake_sdk(host_build, tmp_path):
    run_cmake(host_build / "examples" / "zephyr", tmp_path, f"-DZephyr_DIR={FAKES / 'zephyr'}")
    assert run_command(tmp_path / "app") == EXPECTED_OUTPUT


@pytest.fixture
def idf(tmp_path, monkeypatch):
    idf_directory = shutil.copytree(FAKES / "idf", tmp_path / "idf")
    write_files(idf_directory, {f"include/{name}.h": b'#include "esp_partition.h"\n' for name in IDF_HEADERS.split()})
    monkeypatch.setenv("IDF_PATH", str(idf_directory))
    monkeypatch.setenv("IDF_PYTHON_ENV_PATH", sys.prefix)
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))


@pytest.mark.usefixtures("idf")
def test_esp_idf_example_runs_on_the_fake_sdk(host_build, tmp_path):
    run_cmake(host_build / "examples" / "esp-idf", tmp_path / "build")
    assert run_command(tmp_path / "build" / "example.elf") == EXPECTED_OUTPUT


@pytest.mark.usefixtures("idf")
def test_esp_idf_project_is_built_and_flashed_through_idf_py(tmp_path, capfd):
    byname.build(EXAMPLES, tmp_path / "out", target="esp32s3", model="small")
    capfd.readouterr()
    names = write_names(tmp_path / "names.csv", generate_person_names(50))
    output_directory = byname.build([*EXAMPLES, names], tmp_path / "out", target="esp32s3", model="small").folder
    assert 0 < capfd.readouterr().err.count("Building C object") < 5

    (output_directory / "firmware.elf").chmod(0o755)
    assert b"byname_catalog_size" not in (output_directory / "firmware.elf").read_bytes()
    for serial_port in ("uart", "usb"):
        with open_fake_port(
            Board([output_directory / "firmware.elf", output_directory / "firmware.bin", serial_port])
        ) as port:
            assert byname.verify(output_directory, port, limit=10).passed
            with byname.load(output_directory, port) as device:
                assert device.updater.apply_change(byname.Put("new", "Ada Lovelace", "contacts")).programs
                assert device.resolve("ada love lace").candidates[0].id == "new"

    byname.flash(output_directory, port=str(tmp_path / "port"))
    arguments, project = json.loads((tmp_path / "port").read_text())
    assert arguments == ["--port", str(tmp_path / "port"), "flash"]
    assert 'CONFIG_IDF_TARGET="esp32s3"' in (Path(project) / "sdkconfig.defaults").read_text()


@pytest.mark.skipif(bool(shutil.which("idf.py")), reason="ESP-IDF is installed")
def test_project_is_written_without_esp_idf_and_emulator_reports_its_substitute(tmp_path):
    status, _, stderr = run_cli("build", *EXAMPLES, "-o", tmp_path, "--target", "esp32")
    assert (status, (tmp_path / "esp-idf" / "partitions.csv").exists()) == (0, True)
    assert "is not built: ESP-IDF was not found" in stderr
    status, stdout, stderr = run_cli("resolve", tmp_path, "jon smyth", "--on", "emulator")
    assert "John Smith" in stdout
    assert "on an Xtensa core" in stderr
    assert "not the esp32 firmware" in stderr
    with pytest.raises(BynameError, match="ESP-IDF was not found"):
        byname.flash(tmp_path, port=str(tmp_path / "port"))

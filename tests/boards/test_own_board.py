"""Custom targets in users' directories."""

import re
import shutil

import pytest

import byname
from byname import BynameError
from byname.boards.target import RECORD, find_target
from byname.boards.target_keys import Region
from support.helpers import EXAMPLES, ROOT, run_cli
from support.manual import list_examples

PAGE = "docs/boards.md"


def create_target_directory(target_directory, text):
    target_directory.mkdir()
    (target_directory / "target.toml").write_text(text)
    return target_directory


def test_documented_target_passes_verify_after_its_directory_is_deleted(tmp_path):
    target_directory = create_target_directory(tmp_path / "my board", list_examples(PAGE, "toml")[1])
    (target_directory / "uart.c").write_text(list_examples(PAGE, "c")[0])
    assert run_cli("build", *EXAMPLES, "--model", "small", "--target", "my board", cwd=tmp_path)[0] == 0
    shutil.rmtree(target_directory)
    assert byname.verify(tmp_path / "byname-out", limit=20).passed


def test_target_inherits_from_extended_target(tmp_path):
    target_directory = create_target_directory(tmp_path / "stm32f405", "\ufeff" + list_examples(PAGE, "toml")[0])
    build = byname.build(EXAMPLES, tmp_path / "out", target=target_directory, model="small")
    assert {"-DUART_PORT=1", "-DUART_TX_PIN=6", "-mcpu=cortex-m4"} <= set(build.target.flags)
    assert (build.target.tested, build.target.flasher.chip) == ("", "stm32f4x")
    assert byname.verify(build.folder, limit=5).passed


def test_tables_are_merged_and_removed_at_any_depth(tmp_path):
    text = 'extends = "cortex-m4"\nemulator = {}\n[memory]\nram.kb = 64\nspare = {}'
    target = find_target(create_target_directory(tmp_path / "mine", text))
    assert target.memory == {"flash": Region(0, kb=4096), "ram": Region(0x20000000, kb=64)}
    assert target.emulator is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sources = [", "target.toml: Invalid value"),
        ('extends = "nrf"', "stm32f405, got 'nrf'"),
        ('extends = "microbit"\ncore_mhz = 16', "unknown field `core_mhz`"),
        ('extends = "microbit"\ncore_hz = "16M"', "Expected `int`, got `str` - at `$.core_hz`"),
        ('extends = "microbit"\nsources = "a.c"', "Expected `array`, got `str` - at `$.sources`"),
        ('extends = "microbit"\nsources = ["a.c"]', "names a.c, which is not in"),
        ('extends = "microbit"\nsources = ["main.c"]', "harness/main.c already exists"),
        ('extends = "microbit"\nmemory.spare = { kb = 8 }', "missing required field `origin` - at `$.memory"),
        ('extends = "microbit"\nmemory.ram = {}', "memory.ram is missing"),
        ('extends = "microbit"\ncore_hz = 0', "core_hz must be the core's clock frequency in Hz, got 0"),
        ('extends = "microbit"\nstack = 2050', "multiple of 16 - at `$.stack`"),
        ('extends = "esp32c3"\nflash.tool = "idf.py"', 'flash.tool idf.py needs sdk = "esp-idf"'),
        ('extends = "microbit"\nmemory.ram.kb = 8', "bytes more of ram"),
        ('extends = "esp32c3"\nmemory.flash = { origin = 0, kb = 64 }', "bytes more of flash"),
        ('extends = "esp32"\nmemory.catalog = { origin = 0x110000, kb = 1 }', "bytes more of catalog"),
        (
            'extends = "microbit"\nflash.tool = "jlink"',
            "flash.tool must be one of esptool, idf.py, openocd, pyocd, got 'jlink'",
        ),
        ('extends = "microbit"\nflash.identity = []', "`identity` must list at least one word"),
        ('sources = ["a.c"]', "toolchain.compiler is missing"),
    ],
)
def test_invalid_target_file_reports_the_key(tmp_path, text, message):
    with pytest.raises(BynameError, match=re.escape(message)):
        byname.build(
            EXAMPLES[0], tmp_path / "out", target=create_target_directory(tmp_path / "mine", text), model="small"
        )


def test_esp32c3_sends_replies_of_any_length_over_usb(shared_build, tmp_path):
    output_directory = shutil.copytree(
        shared_build("small-esp32c3", target="esp32c3", model="small"), tmp_path / "copy"
    )
    (output_directory / RECORD).write_text((output_directory / RECORD).read_text().replace("arg=uart0", "arg=usb"))
    assert byname.verify(output_directory, limit=150).passed


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0x8F1D312A", "0x8F1D312B", "A watchdog is still running"),
        ("0xAEDB041D", "0xAEDB041E", "direct boot magic number"),
    ],
)
def test_esp32c3_model_rejects_firmware_that_would_not_boot(tmp_path, old, new, message):
    target_directory = create_target_directory(tmp_path / "mine", 'extends = "esp32c3"')
    for name in ("chip.c", "sections.ld"):
        (target_directory / name).write_text((ROOT / "targets" / "esp32c3" / name).read_text().replace(old, new))
    with pytest.raises(BynameError, match=message):
        byname.load(byname.build(EXAMPLES, tmp_path / "out", target=target_directory, model="small").folder, "emulator")

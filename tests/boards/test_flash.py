"""`byname flash`, with the real esptool, pyOCD and OpenOCD, and simulated chips."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from pyocd.core.helpers import ConnectHelper
from pyocd.target.builtin import BUILTIN_TARGETS
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

import byname
from byname import BynameError
from byname.boards.target import RECORD, find_target
from byname.flashing import openocd
from byname.flashing.checks import WrongChipError
from byname.harness.ports import find_port
from support.fake_debug_probe import INITIAL_BYTE, M0, M4, Nordic, Probe, Stm32, open_fake_jtag
from support.fake_serial import DevKit, open_fake_port
from support.helpers import ROOT, run_cli


@pytest.fixture
def build_for_target(shared_build):
    return lambda target: shared_build(f"small-{target}", target=target, model="small")


@pytest.fixture
def create_dev_kit(build_for_target, monkeypatch, tmp_path):
    shutil.copy(build_for_target("esp32c3") / "emulator.elf", tmp_path)
    return lambda **options: DevKit(monkeypatch, tmp_path, **options)


def test_esptool_writes_the_image_and_the_bytes_read_back_pass_verify(build_for_target, create_dev_kit):
    output_directory, board = build_for_target("esp32c3"), create_dev_kit()
    with open_fake_port(board) as port:
        status, stdout, progress = run_cli("flash", output_directory, "--port", port)
        assert status == 0, progress
        assert stdout.endswith(f"verified it.\nNext: byname verify {output_directory} --on {port}\n")
        assert "100.0%" in progress
        assert board.flash.data.startswith((output_directory / "firmware.bin").read_bytes())
        assert byname.verify(output_directory, port, limit=20).passed


@pytest.mark.parametrize(
    ("options", "message"),
    [({"chip": "esp32s3"}, "the chip is an ESP32-S3"), ({"revision": 2}, "revision v0.2.*v0.3 or later")],
)
def test_esptool_does_not_erase_another_chip(build_for_target, create_dev_kit, options, message):
    board = create_dev_kit(**options)
    board.flash.data[:4] = b"mine"
    with open_fake_port(board) as port, pytest.raises(WrongChipError, match=f"{message}.*Nothing was erased"):
        byname.flash(build_for_target("esp32c3"), port=port)
    assert board.flash.data.rstrip(b"\xff") == b"mine"


def test_esptool_detects_a_failed_write(build_for_target, create_dev_kit):
    board = create_dev_kit()
    write = board.flash.write_defl_block
    board.flash.write_defl_block = lambda block: (write(block), board.flash.data.__setitem__(0, 0))
    with open_fake_port(board) as port, pytest.raises(BynameError, match="could not write or verify the firmware"):
        byname.flash(build_for_target("esp32c3"), port=port)


def test_device_tests_pass_over_an_unreliable_port(create_dev_kit):
    """pytest builds, flashes and tests despite dropped, duplicated and corrupt bytes, boot messages and a reset."""
    requests, replies = [], []

    def corrupt_request(board, data):
        requests.append(data)
        if len(requests) == 100:
            board.restart_firmware()
        return data[:3] + data[4:] if len(requests) == 40 else data

    def corrupt_reply(data):
        replies.append(data)
        corrupted = {20: data[:5] + data[4:], 60: data[:4] + bytes([data[4] ^ 0x55]) + data[5:]}
        return corrupted.get(len(replies), data)

    with open_fake_port(create_dev_kit(to_board=corrupt_request, to_host=corrupt_reply)) as port:
        command = [sys.executable, "-m", "pytest", f"--port={port}", "--target=esp32c3"]
        process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout
    assert len(requests) > 240
    assert sum(b"ESP-ROM" in reply for reply in replies) >= 2


def mock_serial_ports(monkeypatch, *ids):
    ports = [ListPortInfo(f"/dev/ttyTEST{index}", skip_link_detection=True) for index in range(len(ids))]
    for port, pair in zip(ports, ids, strict=True):
        port.vid, port.pid = pair
    monkeypatch.setattr(list_ports, "comports", lambda: ports)


def test_single_matching_port_is_selected(monkeypatch):
    mock_serial_ports(monkeypatch, (None, None), (0x0D28, 0x0204), (0x303A, 0x1001))
    assert find_port(find_target("esp32c3"), "--port") == "/dev/ttyTEST2"
    assert find_port(find_target("microbit"), "--on") == "/dev/ttyTEST1"


@pytest.mark.parametrize(
    ("ids", "message"),
    [
        ([(0x303A, 0x1001), (0x1A86, 0x7523)], r"(?s)several ports.*--port PORT.*ttyTEST0.*ttyTEST1"),
        ([(0x2341, 0x0043)], r"(?s)no esp32c3 board was found.*other ports.*ttyTEST0"),
    ],
)
def test_several_matching_ports_or_none_is_an_error(build_for_target, monkeypatch, ids, message):
    mock_serial_ports(monkeypatch, *ids)
    with pytest.raises(BynameError, match=message):
        byname.flash(build_for_target("esp32c3"))
    with pytest.raises(BynameError, match=message.replace("--port", "--on")):
        byname.load(build_for_target("esp32c3"), "board")


def create_nrf51():
    return Nordic(BUILTIN_TARGETS["nrf51"], M0, 1024, {})


def create_nrf52(part=0x52840):
    return Nordic(BUILTIN_TARGETS["nrf52840"], M4, 4096, {0x10000100: part})


def mock_probes(monkeypatch, *probes):
    monkeypatch.setattr(ConnectHelper, "get_all_connected_probes", lambda **_: probes)


@pytest.mark.parametrize(("target", "chip"), [("microbit", create_nrf51), ("nrf52840-dk", create_nrf52)])
def test_pyocd_writes_the_image_through_the_chosen_probe(build_for_target, monkeypatch, capsys, target, chip):
    chosen, other, image = chip(), chip(), (build_for_target(target) / "firmware.bin").read_bytes()
    mock_probes(monkeypatch, Probe(other, "1111"), Probe(chosen, "2222"))
    with pytest.raises(BynameError, match=r"(?s)several debug probes.*Nothing was erased.*1111.*2222"):
        byname.flash(build_for_target(target))
    assert chosen.is_unmodified
    assert byname.flash(build_for_target(target), probe="22").connection == "2222"
    assert chosen.flash.startswith(image)
    assert chosen.flash[-1] == INITIAL_BYTE
    assert not chosen.halted
    assert other.is_unmodified
    assert "100%" in capsys.readouterr().err


def test_pyocd_erases_neither_another_chip_nor_a_locked_one(build_for_target, monkeypatch):
    locked = create_nrf52()
    locked.locked = True
    for target, chip, message in [
        ("microbit", create_nrf52(0x52833), "not the microbit's"),
        ("nrf52840-dk", create_nrf52(0x52833), "contains 0x52833, expected 0x52840"),
        ("nrf52840-dk", locked, "Nothing was erased. If the chip is locked"),
    ]:
        mock_probes(monkeypatch, Probe(chip, "1"))
        with pytest.raises(BynameError, match=message):
            byname.flash(build_for_target(target))
        assert chip.is_unmodified


def test_pyocd_detects_a_stuck_byte(build_for_target, monkeypatch):
    chip = create_nrf51()
    chip.stuck_offset = 0x5
    mock_probes(monkeypatch, Probe(chip, "1"))
    with pytest.raises(BynameError, match="differs from the firmware at 0x00000005"):
        byname.flash(build_for_target("microbit"))


@pytest.fixture
def flash_stm32(build_for_target, tmp_path):
    """Flashes only the start of the image, since the JTAG simulation runs Python code for each bit."""
    output_directory = shutil.copytree(build_for_target("stm32f405"), tmp_path / "copy")
    lines = (output_directory / "firmware.hex").read_text().splitlines(keepends=True)
    (output_directory / "firmware.hex").write_text("".join([*lines[:200], lines[-1]]))

    def flash_chip(chip):
        with open_fake_jtag(chip) as adapter:
            record = json.loads((output_directory / RECORD).read_text())
            record["flash"]["adapter"] = adapter
            (output_directory / RECORD).write_text(json.dumps(record))
            byname.flash(output_directory)

    return flash_chip


def test_openocd_writes_the_image_and_checks_it(build_for_target, flash_stm32):
    chip = Stm32(0x413)
    flash_stm32(chip)
    assert chip.flash.startswith((build_for_target("stm32f405") / "firmware.bin").read_bytes()[:3000])
    assert chip.flash[-1] == INITIAL_BYTE
    chip.stuck_offset = 0x7
    with pytest.raises(BynameError, match="could not write or verify"):
        flash_stm32(chip)


def test_openocd_does_not_erase_another_chip(flash_stm32):
    chip = Stm32(0x419)
    with pytest.raises(WrongChipError, match="contains 0x419, expected 0x413"):
        flash_stm32(chip)
    assert chip.is_unmodified


@pytest.mark.parametrize("kind", ["StlinkProbe", "CMSISDAPProbe", "JLinkProbe"])
def test_openocd_accepts_the_arguments_for_each_probe_type(monkeypatch, kind):
    mock_probes(monkeypatch, type(kind, (SimpleNamespace,), {})(unique_id="000683123456"))
    adapter, _ = openocd._find_adapter(None)
    command = ["openocd", *adapter, "-f", "target/stm32f4x.cfg", "-c", "echo [transport select]; shutdown"]
    process = subprocess.run(command, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    assert "swd\n" in process.stderr


def test_flash_rejects_a_build_without_a_board(m4_build):
    status, _, error = run_cli("flash", m4_build)
    assert status == 2
    assert "built for cortex-m4, which has no [flash] table" in error

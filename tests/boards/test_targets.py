import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import byname
from byname import BynameError, Status
from byname.boards.target import find_target
from support.helpers import EXAMPLES, generate_person_names, run_cli, write_names
from support.manual import read_page

KERNEL_INSTRUCTIONS = {"DSP": {"smlad", "uqsub8"}, "Helium": {"vaddva.u16", "vqsub.u8"}, "portable": set()}


def corrupt_symbol(elf, symbol, offset, mask):
    with elf.open("r+b") as file:
        program = ELFFile(file)
        address = program.get_section_by_name(".symtab").get_symbol_by_name(symbol)[0]["st_value"]
        file.seek(next(program.address_offsets(address)) + offset)
        old = file.read(1)[0]
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([old ^ mask]))


def test_manual_lists_every_target_with_its_kernels():
    rows = re.findall(r"(?m)^\| (`.*?) \| (DSP|Helium|portable) \|", read_page("docs/boards.md"))
    documented = {name: kernels for names, kernels in rows for name in re.findall("`(.*?)`", names)}
    assert documented == {target.name: target.kernels for target in byname.targets()}
    assert [target.name for target in byname.targets()][:4] == ["host", "cortex-m0", "cortex-m3", "cortex-m4"]


def test_verify_command_passes_without_a_limit(m4_build):
    status, stdout, _ = run_cli("verify", m4_build)
    assert status == 0
    assert re.fullmatch(r"Passed: all \d,\d+ answers equal the reference's, at every stage.\n", stdout)


@pytest.mark.parametrize("name", [target.name for target in byname.targets() if "arm" in target.compiler])
def test_firmware_has_the_kernels_that_its_target_names(name, board_build):
    target, output_directory = find_target(name), board_build(name)
    listing = subprocess.run(
        ["arm-none-eabi-objdump", "-d", "-m", "armv8.1-m.main", output_directory / "firmware.elf"],
        capture_output=True,
        text=True,
    )
    assert (
        set(listing.stdout.split()) & set().union(*KERNEL_INSTRUCTIONS.values()) == KERNEL_INSTRUCTIONS[target.kernels]
    )
    assert (output_directory / "firmware.hex").read_text().startswith(":")


@pytest.mark.parametrize(
    ("symbol", "offset", "stage"),
    [("bn_dense_weights", 1001, "encode"), ("bn_fold_ascii", ord("J"), "normalize"), ("bn_name_pairs", 2, "rerank")],
)
def test_verify_fails_on_one_corrupted_byte_and_names_the_stage(m4_build, tmp_path, symbol, offset, stage):
    output_directory = shutil.copytree(m4_build, tmp_path / "copy")
    corrupt_symbol(output_directory / "firmware.elf", symbol, offset, 0x10)
    status, stdout, _ = run_cli("verify", output_directory)
    assert status == 1
    assert stdout.endswith(f"First stage that differs: {stage}.\n")


def test_corrupt_catalog_in_flash_is_reported(m4_build, tmp_path):
    output_directory = shutil.copytree(m4_build, tmp_path / "copy")
    corrupt_symbol(output_directory / "firmware.elf", "byname_catalog", 700, 1)
    with pytest.raises(BynameError, match="the catalog in flash is damaged"):
        byname.load(output_directory, "emulator")


def test_emulator_instruction_count_is_repeatable(m4_build):
    with byname.load(m4_build, "emulator") as device:
        exact, first, *repeats = (device.resolve(mention) for mention in ["john smith", *["jon smyth"] * 40])
        assert 0 < exact.instructions < first.instructions / 10
        assert all(abs(answer.instructions - first.instructions) < 50 for answer in repeats)


def test_any_build_runs_on_the_host(m4_build):
    assert byname.verify(m4_build, "host", limit=20).passed


def test_oversized_image_is_rejected_with_a_size_table(tmp_path):
    names = write_names(tmp_path / "names.csv", generate_person_names(6000))
    message = r"(?s)does not fit cortex-m0: it needs [\d,]+ bytes more of flash.*encoder weights.*catalog: codes"
    with pytest.raises(BynameError, match=message):
        byname.build(names, tmp_path / "out", target="cortex-m0")
    assert not (tmp_path / "out").exists()


def test_missing_tool_error_includes_the_install_command(m4_build, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BynameError, match=r"arm-none-eabi-gcc is not on the PATH.*install.*gcc-arm"):
        byname.build(EXAMPLES, tmp_path / "out", target="cortex-m4")
    with pytest.raises(BynameError, match=r"qemu-system-arm is not on the PATH.*install qemu"):
        byname.load(m4_build, "emulator")
    assert byname.load(byname.build(EXAMPLES, tmp_path / "out").folder).resolve("jon smyth").status == Status.MATCH


def test_emulator_start_failure_is_reported(m4_build, tmp_path):
    output_directory = shutil.copytree(m4_build, tmp_path / "copy")
    (output_directory / "firmware.elf").write_bytes(b"")
    with pytest.raises(BynameError, match="qemu-system-arm exited with status"):
        byname.load(output_directory, "emulator")


def find_emulator_processes(output_directory):
    processes = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").resolve() == output_directory and b"qemu" in (process / "cmdline").read_bytes():
                processes.append(process)
        except OSError:
            pass
    return processes


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
@pytest.mark.parametrize("exit_method", ["close", "kill"])
def test_emulator_exits_with_the_command(m4_build, tmp_path, exit_method):
    output_directory = shutil.copytree(m4_build, tmp_path / "copy")
    command = [sys.executable, "-m", "byname", "resolve", output_directory, "--on", "emulator"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"john smith\n")
        assert b"match" in process.stdout.readline()
        assert find_emulator_processes(output_directory)
        process.kill() if exit_method == "kill" else process.communicate()
    deadline = time.monotonic() + 20
    while find_emulator_processes(output_directory) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not find_emulator_processes(output_directory)

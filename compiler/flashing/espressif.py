"""Flashes Espressif chips through their serial boot loader. esptool is GPL-licensed, so it runs as a subprocess."""

import re
import subprocess
import sys
from collections.abc import Callable

from ..boards.firmware import BIN, materialize_files
from ..boards.idf import IDF_MISSING_MESSAGE, find_idf, flash_project
from ..boards.target_keys import Flasher
from ..core.errors import BynameError
from ..output.directory import BuildDirectory
from .checks import NOTHING_ERASED_MESSAGE, WrongChipError, require_package

BAUD_RATE = 460_800


def _check_chip(esptool: list[str], build_directory: BuildDirectory, flasher: Flasher, port: str) -> None:
    process = subprocess.run(
        [*esptool, "--no-stub", "--after", "no-reset", "read-mac"], capture_output=True, text=True, errors="replace"
    )
    output = " ".join(re.sub(r"\x1b\[[\d;]*[A-Za-z]", "", process.stdout + process.stderr).split())
    if chip_match := re.search(r"This chip is ([\w-]+)", output):
        raise WrongChipError(
            f"{port}: the chip is an {chip_match[1]}, and the build is for {build_directory.target}. "
            f"{NOTHING_ERASED_MESSAGE}"
        )
    if process.returncode:
        raise BynameError(
            f"{port}: esptool cannot reach the boot loader. Close any terminal that has the port; or hold BOOT, press "
            f"RESET, and try again. {NOTHING_ERASED_MESSAGE}\n{process.stderr.strip()}"
        )
    revision = re.search(r"revision v(\d+)\.(\d+)", output)
    if flasher.min_revision and (not revision or int(revision[1]) * 100 + int(revision[2]) < flasher.min_revision):
        raise WrongChipError(
            f"{port}: the chip has {revision[0] if revision else 'an unknown revision'}, and the firmware boots on "
            f"v{flasher.min_revision // 100}.{flasher.min_revision % 100} or later. {NOTHING_ERASED_MESSAGE}"
        )


def flash_with_esptool(build_directory: BuildDirectory, flasher: Flasher, choose_port: Callable[[], str]) -> str:
    """Write firmware.bin through the port that `choose_port` returns, and return that port."""
    require_package("esptool")
    image, port = build_directory.read_file(BIN), choose_port()
    esptool = [sys.executable, "-m", "esptool", "--chip", flasher.chip, "--port", port]
    _check_chip(esptool, build_directory, flasher, port)
    with materialize_files({BIN: image}) as temp_directory:
        # esptool compares the flash's MD5 with the image's after it has written.
        if subprocess.run(
            [*esptool, "--baud", str(BAUD_RATE), "write-flash", "0", temp_directory / BIN], stdout=2
        ).returncode:
            raise BynameError(f"{port}: esptool could not write or verify the firmware. Its output is above.")
    return port


def flash_with_idf(build_directory: BuildDirectory, flasher: Flasher, choose_port: Callable[[], str]) -> str:
    """Build and flash the ESP-IDF project through the port that `choose_port` returns, and return that port."""
    command = find_idf()
    if command is None:
        raise BynameError(IDF_MISSING_MESSAGE)
    files = {
        name: build_directory.read_file(name)
        for name in build_directory.files
        if not name.startswith(("firmware.", "model."))
    }
    port = choose_port()
    flash_project(command, files, port)
    return port

"""Writes a build's firmware to its board with the tool that the target names.

Each tool's module identifies the chip before it erases anything, and verifies what it wrote.
"""

from dataclasses import dataclass

from ..boards.firmware import load_build_target
from ..core.errors import BynameError
from ..harness.ports import find_port
from ..output.directory import BuildDirectory
from .espressif import flash_with_esptool, flash_with_idf
from .openocd import flash_with_openocd
from .probes import flash_with_pyocd


@dataclass(frozen=True)
class FlashResult:
    target: str
    tool: str
    connection: str  # the serial port or the debug probe id
    port: str | None  # the board's serial port, if known


def flash_build(build_directory: BuildDirectory, port: str | None, probe: str | None) -> FlashResult:
    """Flash `build_directory` through `port` or `probe`. If that is None, the only connected one is used."""
    target = load_build_target(build_directory)
    if target.flasher is None:
        raise BynameError(
            f"{build_directory.path} was built for {target.name}, which has no [flash] table. "
            "Build with the --target of a board: see `byname targets`."
        )
    tool = target.flasher.tool
    if tool in ("esptool", "idf.py"):
        if probe:
            raise BynameError(f"{target.name} is flashed through its serial port, not a probe. Pass --port.")
        connection = (flash_with_esptool if tool == "esptool" else flash_with_idf)(
            build_directory, target.flasher, lambda: port or find_port(target, "--port")
        )
        return FlashResult(target.name, tool, connection, connection)
    connection = (flash_with_pyocd if tool == "pyocd" else flash_with_openocd)(build_directory, target.flasher, probe)
    return FlashResult(target.name, tool, connection, port)

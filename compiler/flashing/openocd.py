"""Flashes with OpenOCD, for chips that pyOCD does not support."""

import re
import subprocess

from ..boards.firmware import HEX
from ..boards.target_keys import Flasher
from ..boards.toolchain import find_tool
from ..core.errors import BynameError
from ..output.directory import BuildDirectory
from .checks import NOTHING_ERASED_MESSAGE, check_identity
from .probes import find_probe

_SWD = ("-c", "transport select swd")
# OpenOCD arguments by pyOCD probe class.
_ADAPTERS = {
    "StlinkProbe": ("-f", "interface/stlink.cfg"),
    "CMSISDAPProbe": ("-f", "interface/cmsis-dap.cfg", *_SWD),
    "JLinkProbe": ("-f", "interface/jlink.cfg", *_SWD),
}
_NO_SERVERS = "gdb_port disabled; tcl_port disabled; telnet_port disabled"


def _find_adapter(probe_id: str | None) -> tuple[tuple[str, ...], str]:
    """Return OpenOCD's arguments for the probe, and its id. pyOCD selects it, since OpenOCD would take the first."""
    probe = find_probe(probe_id)
    if type(probe).__name__ not in _ADAPTERS or not re.fullmatch(r"[\w.-]+", probe.unique_id):
        raise BynameError(f"OpenOCD cannot be set up for {probe.description}. Set flash.adapter in a custom target.")
    return (*_ADAPTERS[type(probe).__name__], "-c", f"adapter serial {probe.unique_id}"), probe.unique_id


def flash_with_openocd(build_directory: BuildDirectory, flasher: Flasher, probe_id: str | None) -> str:
    """Write firmware.hex through the probe `probe_id`, or the only connected one. Return the probe's id."""
    tool = find_tool("openocd")
    build_directory.read_file(HEX)  # reports a missing file before the chip is touched
    if flasher.adapter and probe_id:
        raise BynameError(f"the target {build_directory.target} sets flash.adapter, so --probe does not apply")
    adapter, name = (flasher.adapter, "its adapter") if flasher.adapter else _find_adapter(probe_id)
    command = [tool, *adapter, "-f", f"target/{flasher.chip}.cfg", "-f", "mem_helper.tcl", "-c", _NO_SERVERS]

    reads = [f'catch {{echo "word {word.address} [mrw {word.address}]"}}' for word in flasher.identity]
    # A sleeping chip may return invalid data for flash reads.
    script = "; ".join(["init", "catch halt", *reads, "catch resume", "shutdown"])
    process = subprocess.run(
        [*command, "-c", script], cwd=build_directory.path, capture_output=True, text=True, errors="replace"
    )
    words = {
        int(address): int(word, 0)
        for address, word in re.findall(r"(?m)^word (\d+) (\w+)", process.stdout + process.stderr)
    }
    if not words:
        errors = "".join(f"\n{line}" for line in process.stderr.splitlines() if line.startswith("Error"))
        raise BynameError(
            f"OpenOCD found no {build_directory.target} chip behind the probe. {NOTHING_ERASED_MESSAGE}{errors}"
        )
    check_identity(build_directory, flasher, words.get)

    if subprocess.run(
        [*command, "-c", f"program {HEX} verify reset exit"], cwd=build_directory.path, stdout=2
    ).returncode:
        raise BynameError("OpenOCD could not write or verify the firmware. Its output is above.")
    return name

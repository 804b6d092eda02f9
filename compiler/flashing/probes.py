"""Finds debug probes, and flashes through one with pyOCD."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from tqdm import tqdm

from ..boards.firmware import ELF
from ..boards.target_keys import Flasher
from ..core.errors import BynameError
from ..output.directory import BuildDirectory
from .checks import NOTHING_ERASED_MESSAGE, check_identity, require_package

# By default pyOCD erases a locked chip as it connects, and runs a script that it finds in the current directory.
_SESSION_OPTIONS = {
    "auto_unlock": False,
    "no_config": True,
    "user_script": os.devnull,
    "warning.cortex_m_default": False,
}


def find_probe(probe_id: str | None) -> Any:
    """Return the only connected probe whose id contains `probe_id`; None matches any."""
    require_package("pyocd")
    from pyocd.core.helpers import ConnectHelper

    probes = ConnectHelper.get_all_connected_probes(blocking=False, print_wait_message=False)
    matching = [probe for probe in probes if (probe_id or "").lower() in probe.unique_id.lower()]
    if len(matching) == 1:
        return matching[0]
    listing = "".join(f"\n  {probe.unique_id}  {probe.description}" for probe in matching or probes)
    if matching:
        raise BynameError(
            f"several debug probes are plugged in. {NOTHING_ERASED_MESSAGE} Choose one with --probe ID:{listing}"
        )
    if probes:
        raise BynameError(f"no debug probe has the id {probe_id!r}. These are plugged in:{listing}")
    raise BynameError(
        "no debug probe was found. Plug the board in. On Linux a probe needs its udev rules, and a J-Link needs "
        "SEGGER's software."
    )


def _read_segments(build_directory: BuildDirectory) -> list[tuple[int, bytes]]:
    """Return the load address and contents of each segment of firmware.elf."""
    try:
        loaded = ELFFile(BytesIO(build_directory.read_file(ELF))).iter_segments("PT_LOAD")
        return [(segment["p_paddr"], segment.data()) for segment in loaded if segment["p_filesz"]]
    except ELFError as error:
        raise BynameError(f"{build_directory.path / ELF} is damaged. Run `byname build` again.") from error


@contextmanager
def _open_session(probe: Any, chip: str, mode: str, hint: str) -> Iterator[Any]:
    from pyocd.core.exceptions import Error
    from pyocd.core.session import Session

    logging.getLogger("pyocd").setLevel(logging.CRITICAL)
    try:
        with Session(probe, options=_SESSION_OPTIONS | {"target_override": chip, "connect_mode": mode}) as session:
            yield session
    except (Error, OSError) as error:
        raise BynameError(f"pyOCD: {str(error).rstrip('.')}. {hint}") from error


def flash_with_pyocd(build_directory: BuildDirectory, flasher: Flasher, probe_id: str | None) -> str:
    """Write and verify firmware.elf through the probe `probe_id`, or the only connected one. Return the probe's id."""
    segments, probe = _read_segments(build_directory), find_probe(probe_id)
    from pyocd.core.exceptions import TransferFaultError
    from pyocd.flash.loader import MemoryLoader

    def read_word(address: int) -> int | None:
        try:
            return int(session.target.read32(address))
        except TransferFaultError:
            return None

    unlock_command = f"pyocd erase --mass -t {flasher.chip}"
    locked_hint = (
        f"{NOTHING_ERASED_MESSAGE} If the chip is locked, `{unlock_command}` unlocks it and erases all of its flash."
    )
    # Attach as a generic Cortex-M, so that no chip-specific sequence runs on the wrong chip.
    with _open_session(probe, "cortex_m", "attach", locked_hint) as session:
        check_identity(build_directory, flasher, read_word)

    with _open_session(probe, flasher.chip, "halt", "The flash may be partly written. Try again.") as session:
        session.target.reset_and_halt()
        with tqdm(total=sum(len(data) for _, data in segments), desc="flash", unit="B", unit_scale=True) as bar:
            loader = MemoryLoader(session, lambda fraction: bar.update(round(fraction * bar.total) - bar.n), "sector")
            for address, data in segments:
                loader.add_data(address, list(data))
            loader.commit()
        for address, data in segments:
            readback = bytes(session.target.read_memory_block8(address, len(data)))
            if readback != data:
                mismatch = address + next(
                    offset for offset, pair in enumerate(zip(readback, data, strict=True)) if len(set(pair)) > 1
                )
                raise BynameError(
                    f"the flash differs from the firmware at {mismatch:#010x}. Check the power, and try again."
                )
        session.target.reset()
    return str(probe.unique_id)

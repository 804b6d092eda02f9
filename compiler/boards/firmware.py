"""Links the test firmware from the library, the serial test application and the target's start-up code."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath

from ..codegen import protocol
from ..codegen.library import Files, copy_firmware_files
from ..codegen.render import render_template
from ..core.errors import BynameError
from ..output.directory import BuildDirectory
from ..output.publish import write_files
from .footprint import MemoryUsage, check_memory_usage, measure_firmware
from .target import HOST, RECORD, Target, find_target, parse_recorded_target
from .toolchain import compile_program, run_tool

ELF, HEX, BIN, ROM = "firmware.elf", "firmware.hex", "firmware.bin", "emulator.elf"
WITH_UPDATES = "-DBYNAME_WITH_UPDATES=1"  # so that `byname update` works on any build
_MIN_STORE_SIZE = 8192  # bytes of unused flash below which the firmware is optimized for size
_LINK_FLAGS = ("-Tharness/link.ld", "-Wl,--gc-sections")


class _RegionOverflowError(BynameError):
    """The firmware does not fit a memory region."""

    def __init__(self, message: str, memory_usage: dict[str, MemoryUsage]) -> None:
        super().__init__(message)
        self.memory_usage = memory_usage


@dataclass(frozen=True)
class Firmware:
    files: Files
    memory_usage: dict[str, MemoryUsage]


@contextmanager
def materialize_files(files: Files) -> Iterator[Path]:
    """Write `files` to a temporary directory and yield its path."""
    with tempfile.TemporaryDirectory(prefix="byname-") as name:
        write_files(Path(name), files)
        yield Path(name)


def load_build_target(build_directory: BuildDirectory) -> Target:
    """Return the target that `build_directory` was built for."""
    return (
        find_target(HOST)
        if build_directory.target == HOST
        else parse_recorded_target(build_directory.target, build_directory.read_file(RECORD))
    )


def generate_harness_files(target: Target, build_id: str) -> Files:
    """Return the sources of the test application and of `target`, by path in the output directory."""
    files = copy_firmware_files("harness", "harness")
    files["harness/build_id.h"] = render_template(
        "harness/build_id.h", build_id=build_id, target=json.dumps(target.name)[1:-1]
    )
    files |= {"harness/protocol.h": render_template("harness/protocol.h", protocol=protocol), RECORD: target.record}
    for source in target.sources:
        name = f"harness/{PurePath(source).name}"
        if name in files:
            raise BynameError(f"the target {target.name} names {source}, but {name} already exists. Rename the file.")
        files[name] = target.read_source(source)
    return files


def _generate_linker_script(target: Target) -> bytes:
    """Return the memory regions of `target`, followed by its linker script or the default Cortex-M sections."""
    sections = target.read_source(target.linker_script) if target.linker_script else b""
    return render_template("harness/link.ld", target=target) + sections


def _link_rom(target: Target, sources: tuple[str, ...]) -> bytes:
    files = {source: target.read_source(source) for source in sources}
    with materialize_files(files) as temp_directory:
        compile_program(
            target, temp_directory, files, ROM, link=[f"-T{name}" for name in files if name.endswith(".ld")]
        )
        return (temp_directory / ROM).read_bytes()


def link_firmware(
    target: Target, library: Files, build_id: str, image_sizes: dict[str, int], updates: bool = False
) -> Firmware:
    """Compile and link `library` for `target`; raise if the result does not fit its memory.

    With `updates`, the firmware includes update support even if the library does not, provided that it fits. It is
    optimized for size if it would otherwise leave too little flash for the store. `image_sizes` has the bytes of each
    part of the catalog image.
    """
    attempts = [[WITH_UPDATES], [WITH_UPDATES, "-Os"]] * updates + [[], ["-Os"]]
    while True:
        flags = attempts.pop(0)
        try:
            firmware = _link_with_flags(target, library, build_id, image_sizes, flags)
        except _RegionOverflowError as error:
            if not attempts:
                check_memory_usage(error.memory_usage, target.name)
                raise
            if any(map(_is_data_over_capacity, error.memory_usage.values())):
                del attempts[:-1]  # The last attempt gives the smallest sizes for the error message.
            continue
        flash = firmware.memory_usage["flash"]
        if flags != [WITH_UPDATES] or not flash.capacity or flash.capacity - flash.total >= _MIN_STORE_SIZE:
            return firmware


def _is_data_over_capacity(usage: MemoryUsage) -> bool:
    """Return whether the region overflows even without the parts that compiler flags can shrink."""
    return usage.total - usage.parts.get("code", 0) - usage.parts.get("test application", 0) > usage.capacity


def _link_with_flags(
    target: Target, library: Files, build_id: str, image_sizes: dict[str, int], flags: list[str]
) -> Firmware:
    files = generate_harness_files(target, build_id) | {"harness/link.ld": _generate_linker_script(target)}
    sources = library | files
    with materialize_files(sources) as temp_directory:
        try:
            compile_program(target, temp_directory, sources, ELF, flags, _LINK_FLAGS)
        except BynameError as error:
            if "overflowed" not in str(error):
                raise
            # Force the link, to measure each part.
            compile_program(target, temp_directory, sources, ELF, flags, (*_LINK_FLAGS, "-Wl,--noinhibit-exec"))
            raise _RegionOverflowError(
                str(error), measure_firmware(temp_directory / ELF, target, image_sizes)
            ) from None
        # A flat binary of two flash regions would include the address range between them.
        formats = {HEX: "ihex"} | ({} if "catalog" in target.memory else {BIN: "binary"})
        objcopy = re.sub(r"gcc(?!.*gcc)(-[\d.]+$)?", "objcopy", target.compiler)
        for file, output_format in formats.items():
            run_tool(objcopy, ["-O", output_format, ELF, file], temp_directory)
        files |= {file: (temp_directory / file).read_bytes() for file in (ELF, *formats)}
        if target.emulator and target.emulator.rom:
            files[ROM] = _link_rom(target, target.emulator.rom)
        return Firmware(files, measure_firmware(temp_directory / ELF, target, image_sizes))

"""Checks the library alone against --max-flash and --max-ram, without a board."""

import shlex
from dataclasses import dataclass

from elftools.common.exceptions import ELFError

from ..codegen.library import Files
from ..core.errors import BynameError
from ..core.limits import STACK
from .firmware import materialize_files
from .footprint import MemoryUsage, check_memory_usage, compute_flash_sizes, label_catalog_sizes, read_sizes
from .target import Target
from .toolchain import compile_objects

# The objects that a caller allocates, compiled to measure their sizes.
_CALLER_SOURCE = b'#include "byname.h"\nbyname_t bn_state = {0};\nuint8_t bn_scratch[BYNAME_SCRATCH_SIZE] = {0};\n'


@dataclass(frozen=True)
class MemoryLimits:
    flash: int | None = None  # bytes
    ram: int | None = None
    cc: str | None = None  # compiler command with flags; default: the target's


def check_memory_limits(
    limits: MemoryLimits, target: Target, library: Files, image_sizes: dict[str, int]
) -> dict[str, MemoryUsage]:
    """Compile `library` and return the usage of each memory that has a limit; raise if one is exceeded.

    Unreferenced functions count too. `image_sizes` has the bytes of each part of the catalog image.
    """
    capacities = {region: size for region, size in (("flash", limits.flash), ("ram", limits.ram)) if size is not None}
    if not capacities:
        return {}
    try:
        compiler, *flags = shlex.split(limits.cc) if limits.cc else (target.compiler or "cc", *target.flags)
    except ValueError as error:
        raise BynameError(f"cc must be a compiler command, got {limits.cc!r}") from error
    files = library | {"caller.c": _CALLER_SOURCE}
    if "string.h" in target.sources and not limits.cc:
        files["harness/string.h"] = target.read_source("string.h")
    with materialize_files(files) as temp_directory:
        try:
            sizes = read_sizes(
                [temp_directory / name for name in compile_objects(compiler, flags, temp_directory, files)]
            )
        except ELFError as error:
            raise BynameError(f"{compiler} does not write ELF objects. Pass your cross compiler with --cc.") from error
    scratch_size, state_size = sizes.symbols["bn_scratch"], sizes.symbols["bn_state"]
    parts = {
        "flash": compute_flash_sizes(sizes, image_sizes) | label_catalog_sizes(image_sizes),
        "ram": {
            "scratch": scratch_size,
            "stack": STACK,
            "byname_t": state_size,
            "static data": sizes.ram - scratch_size - state_size,
        },
    }
    usage = {region: MemoryUsage(size, parts[region]) for region, size in capacities.items()}
    check_memory_usage(usage, f"its limits, compiled with {compiler}")
    return usage

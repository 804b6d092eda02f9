"""Loads targets. Each is a directory with a `target.toml` and the sources that it names; see docs/boards.md."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import tomli

from ..core.errors import BynameError
from ..core.limits import STACK
from ..core.resources import get_resource_directory
from .target_keys import Emulator, Flasher, Region, TargetFile

HOST = "host"
DESCRIPTION = "target.toml"
RECORD = "harness/target.json"  # in the output directory, so that it runs and flashes without the target directory

Spec = dict[str, Any]


@dataclass(frozen=True)
class Target:
    name: str
    description: str
    tested: str
    kernels: str
    sdk: str  # "esp-idf" if ESP-IDF builds the firmware, else empty
    sources: tuple[str, ...]
    compiler: str
    flags: tuple[str, ...]
    link_flags: tuple[str, ...]
    linker_script: str
    core_hz: int
    stack_size: int  # bytes
    memory: dict[str, Region]  # flash and ram; optionally catalog, and `spare` for the store and the image slots
    usb: tuple[str, ...]  # vendor:product of the board's serial ports
    emulator: Emulator | None
    flasher: Flasher | None
    source_directories: tuple[Path, ...]  # searched in order for `sources`
    record: bytes  # the merged target.toml as JSON

    def read_source(self, source: str) -> bytes:
        """Return the contents of the file `source` from the first source directory that has it."""
        for directory in self.source_directories:
            if (directory / source).is_file():
                return (directory / source).read_bytes()
        raise BynameError(f"the target {self.name} names {source}, which is not in {self.source_directories[0]}")


def _create_target(name: str, spec: Spec, directories: tuple[Path, ...], is_board: bool) -> Target:
    """Validate `spec`; raise ValueError with the path of the invalid key."""
    file = msgspec.convert(spec, TargetFile)
    file.check_required_keys(is_board)
    return Target(
        name=name,
        description=file.description or name,
        tested=file.tested,
        kernels=file.kernels,
        sdk=file.sdk,
        sources=file.sources,
        compiler=file.toolchain.compiler,
        flags=(*file.toolchain.flags, *(f"-D{macro}={value}" for macro, value in file.defines.items())),
        link_flags=file.toolchain.link_flags,
        linker_script=file.toolchain.linker_script,
        core_hz=file.core_hz,
        stack_size=file.stack or STACK,
        memory={str(region_name): region for region_name, region in file.memory.items()},
        usb=file.usb,
        emulator=file.emulator,
        flasher=file.flash,
        source_directories=directories,
        record=json.dumps(spec, indent=2).encode() + b"\n",
    )


def _list_bundled_targets() -> dict[str, Path]:
    directories = {path.parent.name: path.parent for path in get_resource_directory("targets").glob(f"*/{DESCRIPTION}")}
    order = sorted(
        directories, key=lambda name: (name != HOST, re.sub(r"\d+", lambda digits: digits[0].zfill(8), name))
    )
    return {name: directories[name] for name in order}


def _merge_tables(base: Spec, override: Spec) -> Spec:
    """Merge `override` into `base` recursively. An empty table in `override` removes the key."""
    merged = base | override
    for key, value in override.items():
        if value == {}:
            del merged[key]
        elif isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _merge_tables(base[key], value)
    return merged


def _read_spec(directory: Path) -> tuple[Spec, tuple[Path, ...]]:
    """Return the `target.toml` of `directory` merged with the one that it extends, and their source directories."""
    path = directory / DESCRIPTION
    try:
        spec = tomli.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BynameError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise BynameError(f"{path}: {error}") from error
    if "extends" not in spec:
        return spec, (directory, get_resource_directory("targets") / "common")
    parent = str(spec.pop("extends"))
    if parent not in _list_bundled_targets():
        raise BynameError(f"{path}: extends must be one of {', '.join(_list_bundled_targets())}, got {parent!r}")
    base, source_directories = _read_spec(_list_bundled_targets()[parent])
    del base["tested"]
    return _merge_tables(base, spec), (directory, *source_directories)


def read_target(directory: Path) -> Target:
    """Load the target in `directory`."""
    spec, source_directories = _read_spec(directory)
    try:
        return _create_target(
            directory.resolve().name, spec, source_directories, is_board=directory != _list_bundled_targets()[HOST]
        )
    except ValueError as error:
        raise BynameError(f"{directory / DESCRIPTION}: {error}. docs/boards.md lists the valid keys.") from error


def parse_recorded_target(name: str, record: bytes) -> Target:
    """Load a target from the `record` that a build saved. It has no source directories."""
    try:
        return _create_target(name, json.loads(record), (), is_board=True)
    except ValueError as error:
        raise BynameError(f"{RECORD} is damaged: {error}. Run `byname build` again.") from error


def list_targets() -> list[Target]:
    """Return every bundled target, the host first."""
    return [read_target(directory) for directory in _list_bundled_targets().values()]


def find_target(name: str | os.PathLike[str]) -> Target:
    """Load the bundled target `name`, or else the target directory or `target.toml` at that path."""
    bundled, directory = _list_bundled_targets(), Path(name)
    if name in bundled:
        return read_target(bundled[str(name)])
    if directory.name == DESCRIPTION:
        directory = directory.parent
    if not os.path.exists(directory / DESCRIPTION):
        raise BynameError(
            f"there is no target {os.fspath(name)!r}. Choose one of {', '.join(bundled)}, or a directory with a "
            f"{DESCRIPTION}."
        )
    if directory.resolve().name == HOST:
        raise BynameError(f"{directory}: a target directory cannot be named {HOST!r}. Rename it.")
    return read_target(directory)

"""Finds and runs the C compilers."""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PurePosixPath

from ..core.errors import BynameError
from .cache import load_cache_entry, save_cache_entry, trim_cache
from .target import Target

# How to install each tool on Debian or Ubuntu (WSL too), and on macOS; by name prefix.
_INSTALL_COMMANDS = {
    "cc": ("sudo apt install build-essential", "xcode-select --install"),
    "arm-none-eabi-": (
        "sudo apt install gcc-arm-none-eabi libnewlib-arm-none-eabi",
        "brew install --cask gcc-arm-embedded",
    ),
    "riscv64-unknown-elf-": (
        "sudo apt install gcc-riscv64-unknown-elf",
        "brew install riscv-software-src/riscv/riscv-gnu-toolchain",
    ),
    "xtensa-lx106-elf-": ("sudo apt install gcc-xtensa-lx106", "Espressif's ESP8266 toolchain"),
    "qemu-system-arm": ("sudo apt install qemu-system-arm", "brew install qemu"),
    "qemu-system-": ("sudo apt install qemu-system-misc", "brew install qemu"),
    "openocd": ("sudo apt install openocd", "brew install open-ocd"),
    "renode": ("the package from https://renode.io",) * 2,
}
_FLAGS = ("-O2", "-pipe", "-Wall", "-Wextra", "-ffunction-sections", "-fdata-sections", "-Iinclude", "-Iharness")
_CPP = ("-std=c++17", "-fno-exceptions", "-fno-rtti", "-fno-threadsafe-statics")
_LANGUAGES = {".c": ("-std=c99",), ".cpp": _CPP, ".cc": _CPP, ".S": (), ".s": ()}
_LINE_MARKER = re.compile(rb'^# \d+ "([^<\n].*)"', re.MULTILINE)  # names a file that the preprocessor has read
_DIRECTORY_MARKER = re.compile(rb'\n# 1 ".*//"')  # with -g, GCC names the working directory, which is temporary
# Flags with which a compiler reads nothing but sources and headers, and writes nothing but the object.
_CACHEABLE_FLAG = re.compile(r"-[DUIOWm]|-isystem|-g[0-2]?$|-std=|--target=|-f(?!plugin|profile|stack-usage|callgraph)")


def _format_install_hint(tool: str) -> str:
    matching_commands = next(
        (commands for prefix, commands in _INSTALL_COMMANDS.items() if tool.startswith(prefix)), None
    )
    return f" Install it with: {matching_commands[sys.platform == 'darwin']}" if matching_commands else ""


def find_tool(tool: str) -> str:
    """Return the absolute path of `tool`, or raise with the command that installs it."""
    path = shutil.which(tool)
    if path is None:
        raise BynameError(f"{tool} is not on the PATH.{_format_install_hint(tool)}")
    return os.path.abspath(path)


def run_tool(tool: str, arguments: Sequence[str], directory: Path) -> bytes:
    """Run `tool` in `directory` and return its output, or raise with its errors. The locale is C, for parsing them."""
    command, environment = [find_tool(tool), *arguments], os.environ | {"LC_ALL": "C"}
    process = subprocess.run(command, cwd=directory, env=environment, capture_output=True)
    if process.returncode and b"string.h: No such file" in process.stderr:
        raise BynameError(f"{tool} has no C library.{_format_install_hint(tool)}")
    if process.returncode:
        raise BynameError(f"{tool} failed:\n{process.stderr.decode(errors='replace').strip()}")
    return process.stdout


def _compute_key(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()


def compile_objects(compiler: str, flags: Sequence[str], directory: Path, files: Iterable[str]) -> list[str]:
    """Compile the sources among `files` in `directory`, in parallel and through the cache. Return the object paths.

    An object is cached by its preprocessed source, so that configurations share the files that they do not affect. To
    skip the preprocessor as well, it is also cached by the contents of the files that the preprocessor last read.
    """
    files = sorted(files)
    sources = [file for file in files if PurePosixPath(file).suffix in _LANGUAGES]
    program = Path(find_tool(compiler)).resolve()
    version = (program, program.stat().st_size, program.stat().st_mtime_ns)
    headers = [file for file in files if file not in sources]  # a new one can shadow a header that was read before

    @functools.cache
    def hash_file(name: bytes) -> object:
        path = directory / os.fsdecode(name)
        return hashlib.sha256(path.read_bytes()).digest() if path.is_file() else uuid.uuid4()

    def compile_source(source: str) -> bool:
        """Write the object of `source`, and return whether the cache has grown."""
        arguments, output = [*_LANGUAGES[PurePosixPath(source).suffix], *_FLAGS, *flags, source], f"{source}.o"
        if source.endswith((".s", ".S")) or not all(map(_CACHEABLE_FLAG.match, flags)):
            run_tool(compiler, [*arguments, "-c", "-o", output], directory)
            return False
        command_key = _compute_key(version, arguments, headers)
        inputs = load_cache_entry(command_key).splitlines()
        if data := load_cache_entry(_compute_key(command_key, inputs, *map(hash_file, inputs))):
            (directory / output).write_bytes(data)
            return False
        text = _DIRECTORY_MARKER.sub(b"", run_tool(compiler, [*arguments, "-E"], directory), count=1)
        code_flags = [argument for argument in arguments if not argument.startswith(("-D", "-U"))]
        text_key = _compute_key(version, code_flags, hashlib.sha256(text).digest())
        if data := load_cache_entry(text_key):
            (directory / output).write_bytes(data)
        else:
            run_tool(compiler, [*arguments, "-c", "-o", output], directory)
            save_cache_entry(text_key, data := (directory / output).read_bytes())
        inputs = sorted({os.fsencode(source), *_LINE_MARKER.findall(text)})
        save_cache_entry(command_key, b"\n".join(inputs))
        save_cache_entry(_compute_key(command_key, inputs, *map(hash_file, inputs)), data)
        return True

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if any(list(pool.map(compile_source, sources))):
            trim_cache()
    return [f"{source}.o" for source in sources]


def compile_program(
    target: Target,
    directory: Path,
    files: Iterable[str],
    output: str,
    extra_flags: Sequence[str] = (),
    link: Sequence[str] = (),
) -> None:
    """Compile and link the sources among `files` into `output`.

    `extra_flags` apply to both steps and `link` only to the linker. Paths stay relative, so that the result does not
    depend on `directory`.
    """
    flags = [*target.flags, f"-DCORE_HZ={target.core_hz}", *extra_flags]
    objects = compile_objects(target.compiler, flags, directory, files)
    run_tool(target.compiler, [*flags, *objects, *link, *target.link_flags, "-o", output], directory)

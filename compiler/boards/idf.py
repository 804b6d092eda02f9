"""Generates the test firmware as an ESP-IDF project, and builds and flashes it with idf.py if that is installed."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ..codegen.library import Files
from ..codegen.manifests import list_sources, render_directory
from ..core.errors import BynameError
from ..output.publish import compute_digest, replace_files
from .cache import get_cache_directory
from .firmware import BIN, ELF, Firmware, generate_harness_files
from .footprint import MemoryUsage, check_memory_usage, label_catalog_sizes
from .target import Target

PROJECT = "esp-idf"
IDF_MISSING_MESSAGE = "ESP-IDF was not found. Install version 5.3 or later, and run its export script in this shell."


def find_idf() -> list[str] | None:
    """Return the command that runs idf.py with ESP-IDF's own Python interpreter, or None if it is not installed."""
    idf_path, python_environment = os.environ.get("IDF_PATH"), os.environ.get("IDF_PYTHON_ENV_PATH")
    if idf_path and python_environment:
        python = shutil.which("python", path=Path(python_environment, "Scripts" if sys.platform == "win32" else "bin"))
        if python and Path(idf_path, "tools", "idf.py").is_file():
            return [python, str(Path(idf_path, "tools", "idf.py"))]
    executable = shutil.which("idf.py")
    return [executable] if executable else None


@contextmanager
def _open_cached_project(command: Sequence[str], files: Files) -> Iterator[Path]:
    """Update a locked copy of the project in the cache and yield its path, so that ESP-IDF is compiled only once."""
    try:
        # ESP-IDF reads the defaults only into a new project, so each configuration has its own copy.
        cache_directory = get_cache_directory("esp-idf") / compute_digest(
            repr((command, files[f"{PROJECT}/sdkconfig.defaults"])).encode()
        )
        with FileLock(cache_directory.with_suffix(".lock")):
            component_directory = cache_directory / "byname"
            # Unchanged files keep their timestamps, so that they are not compiled again.
            sources = (path for name in ("src", "include", "harness") for path in component_directory.glob(f"{name}/*"))
            names = {path.relative_to(component_directory).as_posix() for path in sources}
            component_directory.mkdir(parents=True, exist_ok=True)
            replace_files(component_directory, files, names - files.keys())
            yield component_directory / PROJECT
    except OSError as error:
        raise BynameError(f"cannot run idf.py: {error}. BYNAME_CACHE sets its working directory.") from error


def _run_idf(command: Sequence[str], project: Path) -> None:
    """Run `command` in `project`, with its output on standard error as progress."""
    environment = {name: value for name, value in os.environ.items() if name != "IDF_TARGET"}
    if subprocess.run(command, cwd=project, env=environment, stdin=subprocess.DEVNULL, stdout=2).returncode:
        raise BynameError(f"idf.py {command[-1]} failed. Its output is above.")


def _merge_flash_image(build_directory: Path) -> bytes:
    """Return the boot loader, partition table, application and catalog as one image for flash offset 0."""
    parts = json.loads((build_directory / "flasher_args.json").read_bytes())["flash_files"]
    image = b""
    for offset in sorted(parts, key=lambda offset: int(offset, 0)):
        image = image.ljust(int(offset, 0), b"\xff") + (build_directory / parts[offset]).read_bytes()
    return image


def build_idf_firmware(
    target: Target, output: Files, build_id: str, image_sizes: dict[str, int], updates: bool = False
) -> Firmware:
    """Return the ESP-IDF project for the component files `output`, and its firmware if ESP-IDF is installed."""
    usage = {"catalog": MemoryUsage(target.memory["catalog"].size, label_catalog_sizes(image_sizes))}
    check_memory_usage(usage, target.name)
    files = generate_harness_files(target, build_id)
    end = max(region.origin + region.size for region in target.memory.values())
    project = render_directory(
        f"harness/{PROJECT}",
        target=target,
        updates=updates,
        sources=list_sources(files, "harness"),
        flags="".join(f" {json.dumps(flag)}" for flag in target.flags),
        megabytes=1 << ((end - 1) >> 20).bit_length(),
    )
    files |= {f"{PROJECT}/{name}": data for name, data in project.items()}
    command = find_idf()
    if command is None:
        print(f"The project in {PROJECT}/ is not built: {IDF_MISSING_MESSAGE}", file=sys.stderr)
        return Firmware(files, usage)
    with _open_cached_project(command, output | files) as project_directory:
        _run_idf([*command, "build"], project_directory)
        files |= {
            ELF: (project_directory / "build" / ELF).read_bytes(),
            BIN: _merge_flash_image(project_directory / "build"),
        }
        application = MemoryUsage(
            target.memory["flash"].size, {"application": (project_directory / "build" / BIN).stat().st_size}
        )
    return Firmware(files, {"flash": application, **usage})


def flash_project(command: Sequence[str], files: Files, port: str) -> None:
    """Flash the project `files` through `port`. idf.py runs esptool, which checks the chip and verifies each write."""
    with _open_cached_project(command, files) as project_directory:
        _run_idf([*command, "--port", port, "flash"], project_directory)

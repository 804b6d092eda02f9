"""Writes to an output directory: under a lock, all files or none, and never over a user's file or edit."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..core.errors import BynameError

REPORT = "report.json"
_LOCK = ".byname.lock"
_STAGING_PREFIX = ".byname-"
_JOURNAL = "journal.json"  # in a staging directory: its files are complete, and it lists those to remove
_DATA_PREFIXES = ("catalog.bin", "model.", "firmware.", "emulator.", "report.", "harness/target.json")  # not editable
_SOURCE_PREFIXES = ("src/", "include/", "harness/", "cmake/sources.cmake")  # must belong to one build


def compute_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def read_report(output_directory: Path) -> dict[str, Any] | None:
    """Return the parsed report.json of an output directory, or None."""
    try:
        report = json.loads((output_directory / REPORT).read_bytes())
    except (OSError, ValueError, RecursionError):
        return None
    match report:
        case {"byname": _, "files": dict()}:
            return dict(report)
    return None


def write_files(output_directory: Path, files: Mapping[str, bytes]) -> None:
    for name, data in files.items():
        (output_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (output_directory / name).write_bytes(data)


def write_atomically(path: Path, data: bytes) -> None:
    """Replace the file `path` with `data`, so that no reader sees a part of it. Only its owner can read the file."""
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(data)
    os.replace(file.name, path)


def _is_inside(name: str) -> bool:
    return not (Path(name).anchor or ".." in Path(name).parts)


def _compute_file_digest(path: Path) -> str | None:
    return compute_digest(path.read_bytes()) if path.is_file() else None


def _commit_staged_files(directory: Path, staging_directory: Path) -> None:
    """Apply the journal of `staging_directory`. After an interruption, calling it again completes the work."""
    names, obsolete = json.loads((staging_directory / _JOURNAL).read_bytes())
    for name in filter(_is_inside, names):
        if (staging_directory / "new" / name).exists():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / "new" / name).replace(directory / name)
    for name in filter(_is_inside, obsolete):
        (directory / name).unlink(missing_ok=True)
        if "/" in name:
            _remove_empty_directory((directory / name).parent)


def _restore_files(directory: Path, staging_directory: Path, names: Collection[str]) -> None:
    (staging_directory / _JOURNAL).unlink()
    for name in names:
        if (staging_directory / "old" / name).exists():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (staging_directory / "old" / name).replace(directory / name)
        else:
            (directory / name).unlink(missing_ok=True)


def _recover_interrupted_writes(directory: Path) -> None:
    for staging_directory in directory.glob(_STAGING_PREFIX + "?" * 8):
        if (staging_directory / _JOURNAL).exists():
            _commit_staged_files(directory, staging_directory)
        shutil.rmtree(staging_directory, ignore_errors=True)
    for pattern in (".changes.json.new", ".installed-*.bin.new"):  # of version 0.1.0
        for path in directory.glob(pattern):
            path.unlink()


@contextmanager
def _report_write_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BynameError(f"{directory}: cannot write the output: {error.strerror}") from error


def _remove_empty_directory(directory: Path) -> None:
    with suppress(OSError):
        directory.rmdir()


@contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Wait until no other command writes to `directory`, and complete or discard what a killed one left.

    The directory is created if necessary, and removed again if it stays empty.
    """
    with ExitStack() as stack:
        with _report_write_errors(directory):
            for path in [*reversed(directory.parents), directory]:
                if not path.exists():
                    path.mkdir(exist_ok=True)
                    stack.callback(_remove_empty_directory, path)
            stack.enter_context(FileLock(directory / _LOCK))
            if os.name == "posix":  # On Windows, filelock removes the file itself.
                stack.callback((directory / _LOCK).unlink, missing_ok=True)
            _recover_interrupted_writes(directory)
        yield


def replace_files(
    directory: Path, files: Mapping[str, bytes], obsolete: Collection[str], mode_source: str = ""
) -> None:
    """Write `files` to the locked `directory` and remove the `obsolete` ones, as one transaction.

    A replaced file keeps its mode, and an identical one is not touched. A new file gets the mode of the file
    `mode_source`, if that is given.
    """
    with _report_write_errors(directory), tempfile.TemporaryDirectory(None, _STAGING_PREFIX, directory) as temp_name:
        staging_directory = Path(temp_name)
        changed = {
            name: data for name, data in files.items() if _compute_file_digest(directory / name) != compute_digest(data)
        }
        write_files(staging_directory / "new", changed)
        for name in [*changed, *obsolete]:
            if (directory / name).exists():
                (staging_directory / "old" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(directory / name, staging_directory / "old" / name)
            source = next((directory / path for path in (name, mode_source) if (directory / path).is_file()), None)
            if source and name in changed:
                shutil.copymode(source, staging_directory / "new" / name)
        write_atomically(staging_directory / _JOURNAL, json.dumps([[*changed], [*obsolete]]).encode())
        try:
            _commit_staged_files(directory, staging_directory)
        except BaseException:
            _restore_files(directory, staging_directory, [*changed, *obsolete])
            raise


def plan_publication(directory: Path, files: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str], list[str]]:
    """Return which of a build's `files` to write to `directory`, the files to remove, and notes for the user.

    A file that was edited since the last build is kept. Raise if that would leave the library inconsistent, or if a
    file that no build wrote is in the way.
    """
    report = read_report(directory)
    previous: dict[str, str] = report["files"] | {REPORT: ""} if report else {}
    writable, obsolete, notes = dict(files), [], []
    for name in filter(_is_inside, {**previous, **files}):
        path, new_digest = directory / name, compute_digest(files[name]) if name in files else None
        with _report_write_errors(directory):
            current_digest = _compute_file_digest(path)
        if not path.exists() or (current_digest and current_digest == new_digest):
            continue
        if name in files and (name not in previous or path.is_dir()):
            raise BynameError(
                f"{path} is in the way, and no build of byname wrote it. Move it, or choose another output directory."
            )
        if current_digest == previous[name] or (name in files and name.startswith(_DATA_PREFIXES)):
            obsolete += [] if name in files else [name]
        elif name not in files:
            notes.append(f"{path} is no longer generated. It was edited, so it was not removed.")
        elif new_digest != previous[name] and name.startswith(_SOURCE_PREFIXES):
            raise BynameError(f"{path} was edited, and this build must replace it. Move or delete it, and build again.")
        else:
            del writable[name]
            notes.append(f"{path} was edited, so it was kept. Delete it and build again to restore it.")
    return writable, obsolete, notes

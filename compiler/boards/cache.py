"""Caches compiled objects between runs. A missing cache only makes builds slower."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_dir

from ..output.publish import write_atomically

MAX_BYTES = 256 << 20


def get_cache_directory(part: str) -> Path:
    """Return the cache's subdirectory `part`. It has mode 700, since objects contain the names of catalogs."""
    path = Path(os.environ.get("BYNAME_CACHE") or user_cache_dir("byname")).absolute() / part
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def load_cache_entry(key: str) -> bytes:
    """Return the data saved under `key`, or no bytes if there is none."""
    try:
        path = get_cache_directory("objects") / key
        os.utime(path)
        return path.read_bytes()
    except OSError:
        return b""


def save_cache_entry(key: str, data: bytes) -> None:
    with suppress(OSError):
        write_atomically(get_cache_directory("objects") / key, data)


def trim_cache() -> None:
    """Delete the least recently used entries beyond MAX_BYTES."""
    with suppress(OSError):
        total = 0
        for entry in sorted(os.scandir(get_cache_directory("objects")), key=lambda entry: -entry.stat().st_mtime):
            total += entry.stat().st_size
            if total > MAX_BYTES:
                os.remove(entry)

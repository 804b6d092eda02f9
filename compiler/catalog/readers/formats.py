"""Selects the reader for a file."""

import os
from importlib import import_module
from pathlib import Path

from ...core.errors import BynameError
from . import FORMATS, ReadOptions
from .rows import Table

_REGISTRY = "core.entity_registry"


def find_catalog_file(path: Path) -> Path:
    """Return the entity registry if `path` is a Home Assistant directory, and otherwise `path`."""
    return next(
        (candidate for candidate in (path / _REGISTRY, path / ".storage" / _REGISTRY) if os.path.isfile(candidate)),
        path,
    )


def _select_reader(path: Path, requested_format: str | None) -> str:
    if requested_format is not None and requested_format not in FORMATS:
        raise BynameError(f"there is no format {requested_format!r}. Choose one of {', '.join(FORMATS)}.")
    if path.name.endswith(("_registry", ".exposed_entities")):
        return "json"
    detected_format = next((name for name, extensions in FORMATS.items() if path.suffix.lower() in extensions), None)
    return detected_format or (requested_format if requested_format and FORMATS[requested_format] else "table")


def read_tables(path: Path, options: ReadOptions) -> list[Table]:
    """Return the tables in `path`. `options.format` applies only if the extension selects no reader. A reader's library
    is imported on first use."""
    tables: list[Table] = import_module(f".{_select_reader(path, options.format)}", __package__).read_tables(
        path, options
    )
    return tables

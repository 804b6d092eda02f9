"""Writes catalog files and reads them back."""

from byname import ReadOptions
from byname.catalog.entries import read_catalog


def write_file(directory, content, name="people.csv"):
    (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return directory / name


def read_content(directory, content, name="people.csv", **options):
    return read_catalog(write_file(directory, content, name), ReadOptions(**options))


def get_names(catalog):
    return [entry.name for entry in catalog.entries]

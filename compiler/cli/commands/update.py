"""Change the entries of a build, or replace its catalog, on a device and in the reference."""

from __future__ import annotations

import json
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path
from typing import TYPE_CHECKING

from ... import api
from ...core.changes import AddSynonym, Change, Clear, DropChanges, Install, Put, Remove, RemoveSynonym, Uninstall
from ...core.errors import BynameError
from ...core.escaping import escape_control_characters
from ..options.query import add_device_option
from ..options.reading import add_read_options, get_read_options
from . import add_directory_argument

if TYPE_CHECKING:
    from ...output.catalog_diff import CatalogUpdate

_ACTIONS = {
    "add": ("ID NAME", "add an entry, or replace the one with this id"),
    "put": ("FILE...", "add or replace the entries of catalog files that have ids"),
    "sync": ("FILE...", "the same, and remove the catalog's other entries"),
    "remove": ("ID...", "remove entries"),
    "clear": ("", "remove every entry of --catalog, or of all"),
    "teach": ("ID TEXT", "add a synonym that wins over any name, and outlasts a put"),
    "forget": ("ID TEXT", "remove such a synonym"),
    "install": ("FILE", "replace the image with a catalog.bin, or with that of another output directory"),
    "uninstall": ("", "go back to the build's own image"),
    "drop": ("", "undo all changes to entries"),
    "reset": ("", "uninstall and drop"),
    "resend": ("", "give a board the saved changes, replacing its own"),
    "list": ("", "print the entries"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "actions:\n" + "\n".join(f"  {f'{a} {takes}':<16}{does}" for a, (takes, does) in _ACTIONS.items())
    add_directory_argument(parser)
    add = parser.add_argument
    add("action", metavar="ACTION", choices=_ACTIONS, help="see below")
    add("arguments", metavar="ARGUMENT", nargs="*")
    add_device_option(parser)
    add("--catalog", metavar="NAME", default="", help="default: the only one, or the one named as the file is")
    add("--drop-changes", action="store_true", help="with install or uninstall: undo the changes to entries too")
    add("--json", action="store_true", help="print JSON")
    add = parser.add_argument_group("with add").add_argument
    for name in ("synonyms", "tags"):
        add(f"--{name}", metavar="A|B", default="")
    for name in ("qualifier", "description"):
        add(f"--{name}", metavar="TEXT", default="")
    add("--popularity", metavar="N", type=float, default=0)
    add_read_options(parser)


def _check_arguments(options: Namespace) -> None:
    takes, given = _ACTIONS[options.action][0], len(options.arguments)
    if not given if takes.endswith("...") else given != len(takes.split()):
        raise BynameError(f"`{options.action}` takes {takes or 'no arguments'}, and was given {given}")
    only: dict[str, tuple[str, ...]] = dict.fromkeys(
        ("synonyms", "tags", "qualifier", "description", "popularity"), ("add",)
    )
    only |= {"drop_changes": ("install", "uninstall")}
    only |= {"catalog": ("add", "put", "sync", "remove", "clear", "teach", "forget", "list")}
    for name, actions in only.items():
        if getattr(options, name) and options.action not in actions:
            raise BynameError(f"--{name.replace('_', '-')} does not go with `{options.action}`")
    if options.action == "resend" and options.on == api.REFERENCE:
        raise BynameError("`resend` is for a board. Name it with --on.")


def _update_from_files(options: Namespace) -> CatalogUpdate:
    from ...catalog.entries import read_catalogs
    from ...output.catalog_diff import CatalogUpdate

    catalogs = read_catalogs([*map(Path, options.arguments)], get_read_options(options))
    return CatalogUpdate(catalogs, options.catalog, is_sync=options.action == "sync")


def _read_image(path: Path) -> bytes:
    from ...output.directory import CATALOG

    try:
        return (path / CATALOG if path.is_dir() else path).read_bytes()
    except OSError as error:
        raise BynameError(f"{error.filename}: {error.strerror}") from error


def _parse_changes(options: Namespace) -> list[Change] | CatalogUpdate:
    given, catalog = options.arguments, options.catalog
    match options.action:
        case "add":
            lists = (options.synonyms,), (options.tags,)
            return [
                Put(given[0], given[1], catalog, *lists, options.qualifier, options.description, options.popularity)
            ]
        case "put" | "sync":
            return _update_from_files(options)
        case "remove":
            return [Remove(id_, catalog) for id_ in dict.fromkeys(given)]
        case "teach" | "forget":
            return [(AddSynonym if options.action == "teach" else RemoveSynonym)(given[0], given[1], catalog)]
        case "install":
            return [Install(_read_image(Path(given[0])), options.drop_changes)]
    plain_ones: dict[str, list[Change]] = {
        "clear": [Clear(catalog)],
        "uninstall": [Uninstall(options.drop_changes)],
        "drop": [DropChanges()],
        "reset": [Uninstall(drop_changes=True)],
    }
    return plain_ones.get(options.action, [])


def _print_entries(options: Namespace) -> None:
    with api.load(options.directory, options.on) as resolver:
        for entry in resolver.entries(options.catalog or None):
            texts = entry.catalog, entry.id, entry.name, entry.qualifier, "|".join(entry.synonyms)
            print(
                json.dumps(vars(entry))
                if options.json
                else "\t".join(map(escape_control_characters, texts)).rstrip("\t")
            )


def run_command(options: Namespace) -> int:
    _check_arguments(options)
    if options.action == "list":
        _print_entries(options)
        return 0
    done = api.update(options.directory, _parse_changes(options), options.on, resend=options.action == "resend")
    room = f" The store uses {done.used:,} of {done.capacity:,} bytes." if done.capacity else ""
    summary = f"{done.changed:,} changed, {done.unchanged:,} already so. There are {done.entries:,} entries.{room}"
    print(json.dumps(vars(done)) if options.json else summary)
    for sentence in done.unapplied:
        print(escape_control_characters(sentence), file=sys.stderr)
    return 0

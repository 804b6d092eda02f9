"""List the entries that start with a prefix, and the characters that can come next."""

import json
import os
from argparse import ArgumentParser, Namespace

from ... import api
from ...core.escaping import escape_control_characters
from ...core.limits import DEFAULT_PAGE_SIZE
from ...core.results import Completions, Status
from ..display import format_cost, format_entry
from ..options.query import add_common_options, add_filter_options, get_filter_arguments
from . import add_directory_argument


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_directory_argument(parser)
    add("prefix", metavar="PREFIX", help="the text typed so far")
    add("--words", action="store_true", help="the prefix may begin any word of a name")
    add("--limit", metavar="N", type=int, default=DEFAULT_PAGE_SIZE, help="entries on a page (default: %(default)s)")
    add("--cursor", metavar="N", type=int, help="the cursor that the previous page printed")
    add_common_options(parser)
    add_filter_options(parser)


def format_completions(completions: Completions) -> str:
    total = (
        completions.status.value
        if completions.status == Status.TOO_LONG
        else f"{completions.count:,} entr{'y' if completions.count == 1 else 'ies'}"
    )
    lines = [
        f'"{completions.mention}": {total}{format_cost(completions)}',
        *(f"  {format_entry(entry)}" for entry in completions.candidates),
    ]
    if completions.next_characters:
        characters = " ".join("space" if char == " " else char for char in completions.next_characters)
        lines.append(f"Next: {characters}{' ...' * completions.more_characters}")
    if completions.cursor:
        lines.append(f"More: --cursor {completions.cursor}")
    return "\n".join(map(escape_control_characters, lines))


def run_command(options: Namespace) -> int:
    with api.load(options.directory, options.on) as resolver:
        completions = resolver.complete(
            os.fsencode(options.prefix),
            words=options.words,
            limit=options.limit,
            cursor=options.cursor,
            **get_filter_arguments(options),
        )
    print(json.dumps(completions.to_json()) if options.json else format_completions(completions))
    return 0

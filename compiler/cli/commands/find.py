"""Find the entry that each sentence names, using the build's patterns."""

from argparse import ArgumentParser, Namespace

from ... import api
from ...core.escaping import escape_control_characters
from ...core.results import Found, Status
from ..display import format_answer
from ..options.query import add_query_options, run_queries
from . import add_directory_argument


def add_arguments(parser: ArgumentParser) -> None:
    add_directory_argument(parser)
    parser.add_argument("sentences", metavar="SENTENCE", nargs="*", help="default: each line of the standard input")
    add_query_options(parser)


def format_found(found: Found) -> str:
    if found.pattern is None:
        reason = " (no pattern matches)" if found.status == Status.NO_MATCH else ""
        return escape_control_characters(f'"{found.sentence}": {found.status.value}{reason}')
    alternatives = ", ".join(filter(None, found.alternatives))
    return (
        escape_control_characters(
            f'"{found.sentence}" matches {found.pattern}' + (f", with {alternatives}" if alternatives else "")
        )
        + f"\n{format_answer(found)}"
    )


def run_command(options: Namespace) -> int:
    def make_rejected_answer(sentence: str) -> Found:
        return Found("", Status.NO_MATCH, (), sentence=sentence)

    with api.load(options.directory, options.on) as resolver:
        return run_queries(resolver.find, options.sentences, options, format_found, make_rejected_answer)

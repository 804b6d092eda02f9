"""Check that a device answers exactly as the reference does."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from ... import api
from ...core.escaping import escape_control_characters
from ..display import format_answer
from ..exit_status import EXIT_FAILURE
from . import add_directory_argument

if TYPE_CHECKING:
    from ...harness.verification import Verdict


def add_arguments(parser: ArgumentParser) -> None:
    add_directory_argument(parser)
    parser.add_argument(
        "--on", metavar="WHERE", help="host, emulator, board, tflm, a port or a URL (default: emulator, or host)"
    )
    parser.add_argument("--limit", metavar="N", type=int, help="send at most N names and N variants")


def format_verdict(result: Verdict) -> str:
    lines = [f"The device reset {result.resets} time(s), and the query was repeated."] if result.resets else []
    if result.passed:
        return "\n".join([*lines, f"Passed: all {result.checked:,} answers equal the reference's, at every stage."])
    first = result.differences[0]
    lines += [f"reference: {format_answer(first.expected)}", f"device:    {format_answer(first.actual)}"]
    lines += [
        f'differs at {difference.stage}: "{escape_control_characters(difference.query.mention)}"'
        for difference in result.differences
    ]
    summary = f"FAILED: {len(result.differences)} of the {result.checked:,} queries sent differ."
    return "\n".join([*lines, f"{summary} First stage that differs: {first.stage}."])


def run_command(options: Namespace) -> int:
    result = api.verify(options.directory, options.on, limit=options.limit)
    print(format_verdict(result))
    return 0 if result.passed else EXIT_FAILURE

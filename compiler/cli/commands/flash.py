"""Write a build's firmware to its board."""

import shlex
from argparse import ArgumentParser, Namespace

from ... import api
from ...core.escaping import escape_control_characters
from . import add_directory_argument


def add_arguments(parser: ArgumentParser) -> None:
    add_directory_argument(parser)
    parser.add_argument("--port", metavar="PORT", help="an ESP32's serial port (default: the one that is plugged in)")
    parser.add_argument(
        "--probe", metavar="ID", help="part of a debug probe's id (default: the one that is plugged in)"
    )


def run_command(options: Namespace) -> int:
    result = api.flash(options.directory, port=options.port, probe=options.probe)
    print(
        escape_control_characters(
            f"Wrote the {result.target} firmware with {result.tool} through {result.connection}, and verified it."
        )
    )
    print(
        escape_control_characters(
            f"Next: {shlex.join(['byname', 'verify', options.directory, '--on', result.port or 'board'])}"
        )
    )
    return 0

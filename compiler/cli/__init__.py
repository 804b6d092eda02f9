"""The command line: parses the arguments and calls the command's module."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import BynameError
from .display import print_error
from .exit_status import EXIT_FAILURE, EXIT_INTERRUPTED, EXIT_INVALID_INPUT

_COMMANDS = ("demo", "build", "resolve", "find", "complete", "flash", "verify", "update", "eval", "train", "targets")


def _create_parser() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        "byname",
        description="Compile lists of names into C that tells a microcontroller which entry someone meant.",
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in _COMMANDS:
        module = import_module(f".commands.{name}", __package__)
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(run=module.run_command)
        module.add_arguments(command)
    return parser, commands.choices


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser, commands = _create_parser()
    # Options may stand between a command's positional arguments, which only its own parser allows.
    if arguments and arguments[0] in commands:
        options = commands[arguments[0]].parse_intermixed_args(arguments[1:])
    else:
        options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options))
    except BynameError as error:
        print_error(error)
        return EXIT_INVALID_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_FAILURE

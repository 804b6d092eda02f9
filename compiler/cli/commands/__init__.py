"""One module for each command.

Its docstring is the command's summary. `add_arguments` defines the arguments; `run_command` calls the Python API,
prints the result and returns the exit status.
"""

from argparse import ArgumentParser


def add_directory_argument(parser: ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", help="the output of `byname build`")

"""The interactive prompt of `byname resolve`."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress
from copy import copy

from ..core.errors import BynameError
from ..core.escaping import escape_control_characters
from ..core.results import Answer
from .display import print_error
from .options.query import run_queries

_HELP = """\
Type a name as a recogniser might transcribe it. The arrow keys recall earlier lines.
  :explain        show or hide the output of each stage
  :catalog NAME   search only this catalog
  :context TEXT   compare this with the descriptions
  :tag TAG        find only entries with this tag; separate several with |
  :strictness N   above 0, fewer matches
  :quit           or Ctrl-D
A setting without a value is cleared."""

QueryFactory = Callable[[Namespace], Callable[..., Answer]]  # returns the query function for these options


def is_interactive(options: Namespace) -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not options.json and options.input == "text"


def _apply_setting(options: Namespace, setting: str, value: str) -> Namespace:
    new_options = copy(options)
    match setting:
        case "explain":
            new_options.explain = not options.explain
        case "catalog":
            new_options.catalog = value or None
        case "context":
            new_options.context = value
        case "tag":
            new_options.tag = [value] if value else []
        case "strictness" if re.fullmatch(r"(-?[0-9]{1,9})?", value):
            new_options.strictness = int(value or 0)
        case "strictness":
            raise BynameError(f"strictness must be an integer, got {value!r}")
        case _:
            raise BynameError(f"there is no command :{setting}. Type :help")
    return new_options


def _format_prompt(options: Namespace) -> str:
    settings = [options.catalog, *options.tag, options.context and "context", options.explain and "explain"]
    settings.append(options.strictness and f"strictness {options.strictness}")
    return escape_control_characters(", ".join(filter(None, settings))) + "> "


def _handle_line(line: str, get_query_function: QueryFactory, options: Namespace) -> Namespace:
    if not (line.startswith(":") and line[1:2].isalpha()):
        mention, _, context = line.partition("\t")
        run_queries(
            get_query_function(options), [mention], _apply_setting(options, "context", context or options.context)
        )
        return options
    setting, _, value = line[1:].partition(" ")
    if setting == "help":
        print(_HELP)
        return options
    new_options = _apply_setting(options, setting, value.strip())
    # An empty mention validates the settings cheaply, so that a rejected one is not kept.
    get_query_function(new_options)(
        "", catalog=new_options.catalog, strictness=new_options.strictness, tags=new_options.tag
    )
    return new_options


def run_prompt(get_query_function: QueryFactory, options: Namespace, banner: str) -> int:
    with suppress(ImportError):
        import readline  # noqa: F401 (adds line editing and history to `input`)
    print(f"{escape_control_characters(banner)}. Type a name, :help or :quit.")
    while True:
        try:
            line = input(_format_prompt(options)).strip(" ")
        except KeyboardInterrupt:  # It drops the line, as in a shell.
            print()
            continue
        except EOFError:
            print()
            return 0
        except UnicodeDecodeError:
            print_error(BynameError("the line is not text in the terminal's encoding"))
            continue
        if line in (":quit", ":q"):
            return 0
        try:
            options = _handle_line(line, get_query_function, options) if line else options
        except BynameError as error:
            print_error(error)

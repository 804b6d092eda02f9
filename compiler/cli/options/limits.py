"""Options that limit the library's flash and RAM."""

import re
from argparse import ArgumentParser, ArgumentTypeError

_UNITS = {"": 1, "k": 1 << 10, "m": 1 << 20}


def _parse_size(text: str) -> int:
    match = re.fullmatch(r"(?i)(0x[\da-f]+)|(\d+(?:\.\d+)?) *(?:([km])i?)?b?", text.strip())
    if not match:
        raise ArgumentTypeError(f"{text!r} is not a size. Write it as 200K, 1.5M, 16384 or 0x4000.")
    hexadecimal, number, unit = match.groups("")
    return int(hexadecimal, 16) if hexadecimal else int(float(number) * _UNITS[unit.lower()])


def add_limit_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("limits for the library alone").add_argument
    add("--max-flash", metavar="SIZE", type=_parse_size, help="fail if the library is larger, such as 200K")
    add("--max-ram", metavar="SIZE", type=_parse_size, help="the same for its scratch, state and stack")
    add("--cc", metavar="COMMAND", help="the compiler and flags that measure it (default: the target's, or cc)")

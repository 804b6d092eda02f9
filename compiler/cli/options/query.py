"""Options and input handling that the query commands share."""

import json
import os
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import Any

from ... import api
from ...core.errors import BynameError, InvalidRequestError
from ...core.limits import MIN_PROBABILITY, PROBABILITY_ONE
from ...core.resolver import Only
from ...core.results import Answer, Status
from ..display import format_answer, print_error
from ..exit_status import EXIT_INVALID_INPUT
from .requests import INPUT_FORMATS, Request, parse_json_request, parse_text_request, read_input_lines


def add_device_option(parser: ArgumentParser) -> None:
    locations = "reference, host, emulator, board, a serial port or a pyserial URL"
    parser.add_argument("--on", metavar="WHERE", default=api.REFERENCE, help=f"{locations} (default: %(default)s)")


def add_common_options(parser: ArgumentParser) -> None:
    add_device_option(parser)
    parser.add_argument("--catalog", metavar="NAME", help="search only this catalog")
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_strictness_options(parser: ArgumentParser) -> None:
    add_common_options(parser)
    parser.add_argument("--strictness", metavar="N", type=int, default=0, help="above 0, fewer matches; try 16")
    help_text = f"the least probability of a match (default: {MIN_PROBABILITY / PROBABILITY_ONE})"
    parser.add_argument("--min-probability", metavar="P", type=float, help=help_text)


def add_filter_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tag", metavar="TAG", action="append", default=[], help="find only entries with this tag; may be repeated")
    add("--only", metavar="ID", action="append", help="find only the entries with these ids; may be repeated")


def add_query_options(parser: ArgumentParser) -> None:
    """Add every option that the query loop reads."""
    add_strictness_options(parser)
    add_filter_options(parser)
    help_text = (
        'each line of standard input is a text, or JSON such as {"hypotheses": [{"text": "jon"}, {"text": "joan"}]}'
    )
    parser.add_argument("--input", choices=INPUT_FORMATS, default=INPUT_FORMATS[0], help=help_text)
    parser.add_argument(
        "--context", metavar="TEXT", default="", help="surrounding text, to compare with the entries' descriptions"
    )


def get_filter_arguments(options: Namespace) -> dict[str, Any]:
    return {"catalog": options.catalog, "tags": options.tag, "accept": Only(options.only) if options.only else None}


def _make_no_match(mention: str) -> Answer:
    return Answer(mention, Status.NO_MATCH, ())


def run_queries(
    run_query: Callable[..., Answer],
    texts: Sequence[str],
    options: Namespace,
    format_result: Callable[[Any], str] = format_answer,
    make_rejected_answer: Callable[[str], Answer] = _make_no_match,
) -> int:
    """Print the answer to each of `texts`, or else of each line of standard input, and return the exit status.

    An invalid line is reported and still produces a line of output, so that input and output lines correspond.
    """
    arguments = get_filter_arguments(options) | {
        "strictness": options.strictness,
        "min_probability": options.min_probability,
    }
    status, is_json = 0, options.input == "jsonl"
    parse_request = parse_json_request if is_json else Request if texts else parse_text_request
    for line_number, line in enumerate(map(os.fsencode, texts) if texts else read_input_lines(), 1):
        try:
            utterance, context = parse_request(line)
            answer = run_query(utterance, context=context or os.fsencode(options.context), **arguments)
        except InvalidRequestError as error:
            print_error(BynameError(f"line {line_number}: {error}") if is_json else error)
            text = "" if is_json else line.partition(b"\t")[0].decode(errors="replace")
            answer, status = make_rejected_answer(text), EXIT_INVALID_INPUT
        print(json.dumps(answer.to_json()) if options.json or is_json else format_result(answer), flush=True)
    return status

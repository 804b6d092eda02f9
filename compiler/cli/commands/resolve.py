"""Find the entry that each mention means."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import cache
from pathlib import Path

from ... import api
from ...core.resolver import Resolver, check_catalog
from ...core.results import Answer
from ..interactive import is_interactive, run_prompt
from ..options.query import add_query_options, run_queries
from . import add_directory_argument


def add_arguments(parser: ArgumentParser) -> None:
    add_directory_argument(parser)
    help_text = "default: a prompt at a terminal, or else each line of the standard input"
    parser.add_argument("mentions", metavar="MENTION", nargs="*", help=help_text)
    parser.add_argument("--explain", action="store_true", help="show the output of each stage")
    add_query_options(parser)


def run_command(options: Namespace) -> int:
    with api.load(options.directory, options.on) as resolver:

        @cache
        def get_explainer() -> Resolver:
            from ...analysis.explain import create_explainer

            return create_explainer(resolver, Path(options.directory))

        def get_query_function(current_options: Namespace) -> Callable[..., Answer]:
            return (get_explainer() if current_options.explain else resolver).resolve

        check_catalog(options.catalog, resolver.catalogs)
        if options.mentions or not is_interactive(options):
            return run_queries(get_query_function(options), options.mentions, options)
        return run_prompt(get_query_function, options, f"Querying {', '.join(resolver.catalogs)} on the {options.on}")

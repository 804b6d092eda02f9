"""Compile catalogs into a C library and firmware."""

import sys
from argparse import ArgumentParser, Namespace

from ... import api
from ...boards.target import HOST
from ...core.options import CONTEXT_METHODS, FEATURES, PREFIX_INDEX_MODES, ContextOptions
from ..options.limits import add_limit_options
from ..options.reading import CATALOG_HELP, add_read_options, get_read_options
from ..options.smaller import add_backend_options, add_tree_options, get_backend_options, get_tree_options


def _add_context_options(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument_group("descriptions").add_argument, ContextOptions()
    add("--context-method", choices=CONTEXT_METHODS, default=usual.method, help="default: %(default)s")
    for name, metavar, summary in (
        ("bits", "N", "kept of each description"),
        ("top", "N", "the pre-filter keeps this many duplicates by popularity"),
        ("threshold", "SHARE", "and any other with more of its LSH bits right than this"),
    ):
        value = getattr(usual, name)
        add(f"--context-{name}", metavar=metavar, type=type(value), default=value, help=f"{summary} (default: {value})")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("catalogs", metavar="CATALOG", nargs="*", help=CATALOG_HELP)
    add("-o", "--output", metavar="DIR", default=api.DEFAULT_OUTPUT, help="default: %(default)s")
    add("--target", metavar="NAME", default=HOST, help="one of `byname targets`, or a path (default: %(default)s)")
    add("--model", metavar="FILE", default="default", help="default, small, or a model from `byname train`")
    add("--patterns", metavar="FILE", help="carrier patterns for `byname find`, one a line")
    add(
        "--speller",
        choices=PREFIX_INDEX_MODES,
        help="index the starts of names, or all their words, for `byname complete`",
    )
    add("--json", action="store_true", help="print the build's report.json in place of the summary")
    add(
        "--with",
        dest="features",
        choices=FEATURES,
        action="append",
        default=[],
        help="compile this too, for later catalogs; may be repeated",
    )
    about = "a catalog with no entries yet, for the device to fill (default name: entries); may be repeated"
    add("--empty", metavar="NAME", nargs="?", const="entries", action="append", default=[], help=about)
    add("--no-updates", action="store_true", help="leave `byname update` out of the test firmware too")
    add_limit_options(parser)
    add_read_options(parser)
    _add_context_options(parser)
    add_tree_options(parser)
    add_backend_options(parser)


def run_command(options: Namespace) -> int:
    from ...core.escaping import escape_control_characters
    from ..summary import format_build

    build = api.build(
        options.catalogs,
        options.output,
        target=options.target,
        model=options.model,
        max_flash=options.max_flash,
        max_ram=options.max_ram,
        cc=options.cc,
        reading=get_read_options(options),
        context=ContextOptions(
            options.context_method, options.context_bits, options.context_top, options.context_threshold
        ),
        features=options.features,
        patterns=options.patterns,
        speller=options.speller,
        tree=get_tree_options(options),
        tflm=get_backend_options(options),
        empty=options.empty,
        updates=not options.no_updates,
    )
    print(format_build(build, options.json))
    if build.missing:
        print(f"There is no firmware. To link it, give {' and '.join(build.missing)}.", file=sys.stderr)
    for note in build.notes:
        print(escape_control_characters(note), file=sys.stderr)
    return 0

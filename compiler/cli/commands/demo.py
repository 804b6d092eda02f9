"""Build the example catalogs and query an emulated device."""

import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from ... import api
from ...core.resources import get_resource_directory
from ..display import format_answer
from ..exit_status import EXIT_FAILURE
from .verify import format_verdict


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--target", metavar="NAME", default="cortex-m4", help="default: %(default)s")


def run_command(options: Namespace) -> int:
    return 0 if run_demo(options.target, lambda text: print(text, flush=True)) else EXIT_FAILURE


MENTIONS = (
    "jon smyth",
    "catherine oh brian",
    "living room lamp two",
    "kitchen sealing light",
    "the blew dan yoob",
    "maria",
    "living room lamp three",
    "order a pizza",
)


def run_demo(target: str, print_text: Callable[[str], None]) -> bool:
    from ...boards.footprint import format_memory_usage
    from ...harness.connect import get_default_device
    from ...output.directory import open_build_directory

    with tempfile.TemporaryDirectory(prefix="byname-demo-") as output:
        print_text(f"Building the example catalogs in {get_resource_directory('examples')} for {target}.\n")
        build = api.build(sorted(get_resource_directory("examples").glob("*.csv")), output, target=target)
        print_text(", ".join(f"{len(catalog.entries)} {catalog.name}" for catalog in build.catalogs))
        location = get_default_device(open_build_directory(Path(output)))
        print_text(f"{format_memory_usage(build.memory)}\n\nQuerying the {location} over its serial port.\n")
        with api.load(output, location) as device:
            for mention in MENTIONS:
                print_text("\n".join(format_answer(device.resolve(mention)).splitlines()[:3]))
        print_text("\nComparing it with the Python reference.")
        result = api.verify(output, limit=300)
        print_text(format_verdict(result))
    print_text(f"\nNext, with your own names: byname build names.csv --target {target}")
    return result.passed

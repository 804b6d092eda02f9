"""List the targets."""

from argparse import ArgumentParser, Namespace

from ... import api
from ...boards.target import Target


def add_arguments(parser: ArgumentParser) -> None:
    """There are no arguments."""


def _list_properties(target: Target) -> list[str]:
    flash = sum(region.size for name, region in target.memory.items() if name in ("flash", "catalog"))
    properties = [f"{flash >> 10:,} KB of flash"] if flash else []
    properties += [f"{target.memory['ram'].size >> 10:,} KB of RAM"] if "ram" in target.memory else []
    properties += [f"{target.kernels} kernels"]
    return properties + ([f"flashed with {target.flasher.tool}"] if target.flasher else [])


def format_targets(targets: list[Target]) -> str:
    width = max(len(target.name) for target in targets) + 2
    lines = []
    for target in targets:
        lines.append(f"{target.name:<{width}}{target.description}: {', '.join(_list_properties(target))}")
        lines.append(f"{'':<{width}}Tested on {target.tested}.")
    return "\n".join(
        [*lines, "", "No target has been tested on silicon. For another board, pass its directory to --target."]
    )


def run_command(options: Namespace) -> int:
    print(format_targets(api.targets()))
    return 0

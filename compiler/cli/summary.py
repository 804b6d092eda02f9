"""What `byname build` prints when it is done."""

import json
import os
import shlex
from collections import Counter

from ..analysis.review.confusions import ConfusionList
from ..analysis.review.html_report import HTML_REPORT
from ..boards.firmware import ELF
from ..boards.footprint import MemoryUsage, format_memory_usage
from ..core.escaping import escape_control_characters
from ..output.publish import read_report
from ..pipeline.builder import Build


def _merge_catalog_parts(region: str, usage: MemoryUsage) -> MemoryUsage:
    """Return `usage` with the catalog's parts as one, unless `region` is the catalog's own."""
    parts: Counter[str] = Counter()
    for part, size in usage.parts.items():
        parts[part.split(": ")[-1 if region == "catalog" else 0]] += size
    return MemoryUsage(usage.capacity, dict(+parts))


def _format_sizes(build: Build, scratch: int) -> list[str]:
    lines = format_memory_usage(
        {region: _merge_catalog_parts(region, usage) for region, usage in build.memory.items()}
    ).splitlines()
    if not lines:
        total = sum(build.image_parts.values())
        lines = [f"{'catalog':<26}{total:>11,} bytes; --target adds the code and a chip's limits"]
        lines += [f"  {part:<24}{size:>11,}" for part, size in build.image_parts.items() if size]
    return lines if "ram" in build.memory else [*lines, f"{'ram for scratch':<26}{scratch:>11,} bytes"]


def _format_example(listing: ConfusionList) -> str:
    return " and ".join(dict.fromkeys(f'"{name.text[:40]}"' for name in listing.groups[0].names[:2]))


def _format_findings(build: Build) -> list[str]:
    confusions, overall = build.review.confusions, build.review.estimate.overall
    kinds = {
        "Duplicate names": confusions.same,
        "Names with no pronounceable text": confusions.unsayable,
        "Sets of names that rhyme": confusions.rhyming,
    }
    lines = [
        f"{kind}: {listing.count:,}, such as {_format_example(listing)}"
        for kind, listing in kinds.items()
        if listing.count
    ]
    if confusions.alike.count:
        lines.append(f"Most similar: {_format_example(confusions.alike)}")
    if overall.outcomes:
        lines.append(f"Recall on generated variants, an estimate: {overall.recall_at_1.percent:.0f}%")
    return lines


def format_build(build: Build, as_json: bool = False) -> str:
    report = read_report(build.folder) or {}
    if as_json:
        return json.dumps(report)
    lines = []
    for catalog in build.catalogs:
        count = len(catalog.entries)
        lines += [f"{catalog.name}: {count:,} {'entry' if count == 1 else 'entries'}"]
        lines += [f"  {remark}" for remark in catalog.remarks]
    # A name that starts with a dash would be taken for an option.
    output_directory = shlex.quote(os.path.join("." if str(build.folder).startswith("-") else "", build.folder))
    if ELF in report["files"]:
        artifacts, command = f", {build.target.name} firmware", "flash" if build.target.flasher else "verify"
    else:
        artifacts, command = ", a test project" if build.target.sdk else "", "resolve"
    lines += ["", *_format_sizes(build, report["scratch"]), "", *_format_findings(build)]
    if max_instructions := report["worst_m4_instructions"]:
        lines.append(f"A mention takes at most about {max_instructions / 1e6:.1f} million instructions on a Cortex-M4")
    lines += [f"Wrote the C library{artifacts} and {HTML_REPORT} to {output_directory}", ""]
    return "\n".join(map(escape_control_characters, [*lines, f"Next: byname {command} {output_directory}"]))

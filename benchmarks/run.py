"""Measures benchmark sections, stores their results, and renders docs/benchmarks.md and the README's figures."""

import argparse
import json
import os
import platform
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import accuracy
import confidence
import context
import fine_tuning
import fuzzing
import instructions
import memory
import queries
import shapes
import tflm
import timing
import updates
from page import RESULTS_DIRECTORY, ROOT, load_results, render_documents
from plots import PLOTS
from workspace import Row, Tables, Workspace


def measure_smaller(workspace: Workspace) -> Iterable[Row]:
    from smaller import measure_paper  # imports PyTorch and Transformers, which take seconds to load

    return measure_paper(workspace)


Section = Callable[[Workspace], Iterable[Row]]
DEFAULT_SECTIONS: dict[str, Section] = {
    "timing": timing.measure_timing,
    "accuracy": accuracy.measure_accuracy,
    "confidence": confidence.measure_confidence,
    "instructions": instructions.measure_instructions,
    "memory": memory.measure_memory,
    "shapes": shapes.measure_shapes,
    "sentences": queries.measure_sentences,
    "completion": queries.measure_completion,
    "qualifiers": queries.measure_qualifiers,
    "filters": queries.measure_filters,
    "context": context.measure_context,
    "updates": updates.measure_updates,
    "storage": updates.measure_external_storage,
}
SECTIONS: dict[str, Section] = DEFAULT_SECTIONS | {
    "ablation": accuracy.measure_ablation,
    "recognizer": accuracy.measure_unseen_recognizer,
    "million": shapes.measure_million,
    "lsh": context.measure_lsh,
    "tflm": tflm.measure_backends,
    "smaller": measure_smaller,
    "tuning": fine_tuning.measure_fine_tuning,
    "fuzzing": fuzzing.measure_fuzzing,
}
REQUIRED_OPTIONS = {"recognizer": "transcripts", "tflm": "tflm_library"}


def describe_machine() -> str:
    cpu_info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpu_info.read_text() if cpu_info.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def describe_version() -> str:
    """Return the package version, followed by the commit in a Git checkout."""
    commit = subprocess.run(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, capture_output=True, text=True).stdout
    return version("byname") + (f" at commit {commit.strip()}" if commit else "")


def measure_section(name: str, workspace: Workspace) -> Tables:
    """Run the section `name`. Rows with the same table and label are merged, and floats rounded to three decimals."""
    tables: Tables = {}
    for table, label, cells in SECTIONS[name](workspace):
        rounded_cells = json.loads(json.dumps(cells), parse_float=lambda text: round(float(text), 3))
        tables.setdefault(table, {}).setdefault(label, {}).update(rounded_cells)
    return tables


def format_result(tables: Tables, package_version: str, machine: str) -> str:
    """Return the JSON of a section's result, with one line per table row."""
    text = json.dumps({"version": package_version, "machine": machine, "tables": tables}, indent=1)
    return re.sub(r"\n {4,}|\n {3}(?=})", " ", text) + "\n"


def parse_arguments(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data_directory", type=Path, nargs="?", help="contains suites/, linking/ and train/; omit it to render only")
    add("--section", action="append", choices=SECTIONS, help=f"repeatable (default: {', '.join(DEFAULT_SECTIONS)})")
    add("--transcripts", type=Path, metavar="FILE", help="recognizer: the output of training/transcribe_names.py")
    add("--checkpoints", type=Path, default=Path("smaller-work"), help="smaller: the directory for its training state")
    add("--smaller-model", type=Path, metavar="FILE", help="tflm: also measure this model from the smaller section")
    add("--tflm-include", metavar="DIRECTORY", action="append", default=[], help="tflm: as for `byname build`")
    add("--tflm-library", metavar=("TARGET", "FILE"), nargs=2, action="append", help="tflm: repeat for each target")
    options = parser.parse_args(arguments)
    if (options.section or options.data_directory) and not Path(options.data_directory or "", "suites").is_dir():
        parser.error(f"data_directory must contain suites/, got {options.data_directory}")
    for section, option in REQUIRED_OPTIONS.items():
        if section in (options.section or ()) and not getattr(options, option):
            parser.error(f"--section {section} requires --{option.replace('_', '-')}")
    return options


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse_arguments(arguments)
    with tempfile.TemporaryDirectory(prefix="byname-benchmark-") as temp_directory:
        workspace = Workspace(options.data_directory, Path(temp_directory), options)
        for name in (options.section or DEFAULT_SECTIONS) if options.data_directory else ():
            start_time, start_cpu_time = time.perf_counter(), sum(os.times()[:4])
            tables = measure_section(name, workspace)
            result = format_result(tables, describe_version(), describe_machine())
            (RESULTS_DIRECTORY / f"{name}.json").write_text(result, encoding="utf-8")
            if name in PLOTS:
                file_name, draw_plot = PLOTS[name]
                draw_plot(tables).savefig(ROOT / "docs" / file_name, dpi=100)
            cpu_time = sum(os.times()[:4]) - start_cpu_time
            print(f"{name}: {time.perf_counter() - start_time:.0f} s, {cpu_time:.0f} s of CPU time", flush=True)
    for path, text in render_documents(load_results()).items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()

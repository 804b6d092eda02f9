"""Firmware variants that make the serial harness measure something other than `byname_resolve`."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from rapidfuzz import fuzz

from byname import Answer
from byname.analysis.baselines import fold_text
from byname.boards.firmware import generate_harness_files, link_firmware, materialize_files
from byname.boards.target import find_target
from byname.boards.toolchain import compile_program
from byname.harness.connect import connect_device
from byname.harness.device import Device, TickConverter
from byname.harness.link import Link, Timeouts
from byname.harness.process import start_program
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from byname.pipeline.builder import Build
from workspace import Sample, Workspace


def open_substitute(workspace: Workspace, build: Build, source_name: str, prelude: str = "") -> Device:
    """Emulate a copy of `build` whose `byname_resolve` is that of the C file `source_name`, preceded by `prelude`."""
    path = shutil.copytree(build.folder, workspace.create_directory() / "build")
    directory = open_build_directory(path)
    files = {
        name: b"#define byname_resolve unused_resolve\n" + text
        if name.endswith(".c") and b"byname_status_t byname_resolve(" in text
        else text
        for name, text in directory.read_library_files().items()
    }
    files[f"src/benchmark_{source_name}"] = prelude.encode() + Path(__file__).with_name(source_name).read_bytes()
    write_files(path, link_firmware(build.target, files, directory.build_id, {}).files)
    return connect_device(directory, "emulator")


def run_scan(workspace: Workspace, build: Build, samples: Sequence[Sample]) -> tuple[list[Answer], int]:
    """Return the answers of scan.c on the target and catalog of `build`, and the size of its tables in bytes."""
    keys = [(fold_text(entry.name).encode()[:255], index) for index, entry in enumerate(build.catalogs[0].entries)]
    keys.sort(key=lambda item: len(item[0]))
    counts = Counter(len(key) for key, _ in keys)
    arrays = {
        "uint8_t scan_letters": list(b"".join(key for key, _ in keys)),
        "uint32_t scan_entries": [index for _, index in keys],
        "uint32_t scan_starts": [0, *accumulate(counts[length] for length in range(256))],
        "uint32_t scan_offsets": [0, *accumulate(counts[length] * length for length in range(256))],
    }
    tables = "".join(f"static const {name}[] = {{{','.join(map(str, values))}}};\n" for name, values in arrays.items())
    with open_substitute(workspace, build, "scan.c", f"#include <stdint.h>\n{tables}") as device:
        answers = [device.resolve(fold_text(sample.mention)) for sample in samples]
    for answer in answers[:5]:
        expected = max(fuzz.ratio(answer.mention.encode()[:64], key) for key, _ in keys)
        assert abs(answer.candidates[0].score - expected) <= 1, f"expected RapidFuzz's score {expected}, got {answer}"
    return answers, sum(len(values) * (1 if "uint8" in name else 4) for name, values in arrays.items())


@contextmanager
def open_read_counter(build: Build) -> Iterator[Device]:
    """Run `build` on the host, reporting image bytes read instead of instructions. Requires clang."""
    directory, host = open_build_directory(build.folder), replace(find_target("host"), compiler="clang")
    files = directory.read_library_files() | generate_harness_files(host, directory.build_id)
    files["harness/host_board.h"] = files["harness/board.c"]
    files["harness/board.c"] = Path(__file__).with_name("flash_reads.c").read_bytes()
    with materialize_files(files) as path:
        flags = ["-fsanitize-coverage=inline-bool-flag,trace-loads", "-fno-sanitize-link-runtime"]
        compile_program(host, path, files, "counter", flags)
        with start_program("counter", lambda _: [str(path / "counter")], on_stdio=True, directory=path) as (
            port,
            is_alive,
        ):
            yield Device(
                directory, Link(port, "counter", Timeouts(), is_alive), TickConverter("instructions", 1), lambda: None
            )

"""Times of commands, Python calls and file readers on the host. Run this section on an idle machine."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import openpyxl
from rapidfuzz import fuzz, process

import byname
from byname.analysis.baselines import fold_text
from byname.catalog.entries import read_catalog
from workspace import Row, Workspace, attach_goal

# A child process inherits its parent's peak memory, so commands start from this small launcher.
_LAUNCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""
BUILD_GOALS = {"contacts": 5, "places_100k": 45}  # seconds
REPEAT_COUNT = 3


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # including compilers and emulators
    peak_megabytes: int  # of the largest process


def time_command(*arguments: object, repeat_count: int = 1) -> Usage:
    """Run `byname` with `arguments` `repeat_count` times, and return the usage of the fastest run."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "byname", *map(str, arguments)]
    outputs = (subprocess.check_output(command, stdin=subprocess.DEVNULL).split() for _ in range(repeat_count))
    shift = 20 if sys.platform == "darwin" else 10
    return min(Usage(float(seconds), float(cpu_seconds), int(peak) >> shift) for seconds, cpu_seconds, peak in outputs)


def measure_rate(resolve: Callable[[str], object], mentions: Sequence[str]) -> int:
    """Return the mentions per second of `resolve`."""
    start_time = time.perf_counter()
    for mention in mentions:
        resolve(mention)
    return round(len(mentions) / (time.perf_counter() - start_time))


def write_formats(workspace: Workspace, names: Sequence[str]) -> dict[str, Path]:
    """Write `names` in each input format, and return the paths by format."""
    rows = [{"id": str(index), "name": name, "synonyms": f"{name} x"} for index, name in enumerate(names)]
    card = "BEGIN:VCARD\nVERSION:3.0\nN:{0};;;;\nFN:{0}\nTEL;TYPE=CELL:+44 7700 900123\nEND:VCARD\n"
    values = [{"id": row["id"], "name": {"value": row["name"], "synonyms": [row["synonyms"]]}} for row in rows]
    entities = [{"entity_id": f"light.l{row['id']}", "original_name": row["name"], "aliases": []} for row in rows]
    registry = {"key": "core.entity_registry", "data": {"entities": entities}}
    table, workbook = [[*rows[0]], *([*row.values()] for row in rows)], openpyxl.Workbook(write_only=True)
    sheet, workbook_path = workbook.create_sheet(), workspace.create_directory() / "names.xlsx"
    for cells in table:
        sheet.append(cells)
    workbook.save(workbook_path)
    return {
        "List": workspace.write_file("names.txt", "\n".join(names)),
        "CSV": workspace.write_csv(table[0], table[1:]),
        "M3U": workspace.write_file("names.m3u", "".join(f"#EXTINF:200,A - {name}\n{name}.mp3\n" for name in names)),
        "JSON": workspace.write_file("names.json", json.dumps(rows, indent=2)),
        "Alexa": workspace.write_file("names.json", json.dumps({"values": values}, indent=2)),
        "Home Assistant": workspace.write_file("core.entity_registry", json.dumps(registry, indent=2)),
        "vCard": workspace.write_file("names.vcf", "".join(map(card.format, names))),
        "xlsx": workbook_path,
    }


def measure_timing(workspace: Workspace) -> Iterator[Row]:
    time_fastest = partial(time_command, repeat_count=REPEAT_COUNT)
    for suite, build_goal in BUILD_GOALS.items():
        directory = workspace.create_directory() / "build"
        mentions = [sample.mention for sample in workspace.read_samples(suite)]
        usage = time_command("build", workspace.get_catalog_path(suite), "-o", directory)
        choices = [*map(fold_text, workspace.read_names(suite))]
        scan = partial(process.extractOne, choices=choices, scorer=fuzz.ratio)
        baseline_rate = measure_rate(scan, [*map(fold_text, mentions)])
        with byname.load(directory, "host") as host:
            host_rate = measure_rate(host.resolve, mentions)
        rates = {
            "C": attach_goal(host_rate, minimum=10 * baseline_rate) if suite == "places_100k" else host_rate,
            "Reference": measure_rate(byname.load(directory).resolve, mentions),
            "RapidFuzz": baseline_rate,
        }
        cells = {
            "`build`": attach_goal(usage.seconds, maximum=build_goal),
            "`build`, MB": attach_goal(usage.peak_megabytes, maximum=1024),
            "`resolve`": attach_goal(time_fastest("resolve", directory, "new yorc").seconds, maximum=0.5),
            "`complete`": time_command("complete", directory, "ne").seconds,
            "`eval`": time_command("eval", directory, workspace.get_queries_path(suite), "--no-peers").seconds,
            "`verify`": time_command("verify", directory, "--limit", 40).seconds,
            "`update add`": time_command("update", directory, "add", "new", "A New Name").seconds,
        }
        yield from (("commands", suite, cells), ("rates", suite, rates))
    yield "startup", "help", {"seconds": attach_goal(time_fastest("--help").seconds, maximum=0.2)}
    for label, path in write_formats(workspace, workspace.read_names("contacts")).items():
        start_time = time.process_time()
        read_catalog(path)
        yield "readers", "CPU seconds", {label: round(time.process_time() - start_time, 2)}

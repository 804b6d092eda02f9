"""Instruction counts of `byname_resolve` on each emulated core, beside a linear scan; and the worst case."""

import json
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from byname.core.limits import MAX_TEXT
from byname.core.resolver import Query
from byname.core.results import Stage, Trace
from byname.harness.device import Device
from byname.output.publish import REPORT
from byname.pipeline.builder import Build
from instrumented import open_read_counter, open_substitute, run_scan
from workspace import (
    M4,
    Row,
    Sample,
    Workspace,
    attach_goal,
    compute_median,
    compute_median_instructions,
    compute_recall,
    get_instruction_counts,
    open_device,
    resolve_samples,
    summarize_thousands,
)

# No emulated Cortex-M0 has flash for 10,000 names, so its code runs on the Cortex-M3 board.
_M0_TARGET = 'extends = "cortex-m3"\n[toolchain]\nflags = ["-mthumb", "-mcpu=cortex-m0"]\n'
# The scan's tables must fit beside the catalog of 100,000 names.
_LARGE_M4_TARGET = 'extends = "cortex-m4"\n[memory]\nspare = {}\ncatalog = { origin = 0x21000000, kb = 16384 }\n'
# By core: a target name or description, and the maximum ratio to the M4's median.
OTHER_CORES = {"M55": ("cortex-m55", 0.5), "ESP32-C3": ("esp32c3", 3), "M0": (_M0_TARGET, 3)}
SEARCH_STEP_COUNT = 300


def prepare_target(workspace: Workspace, target: str) -> str | Path:
    """Return `target` if it is a name, or else a directory that contains it as target.toml."""
    return workspace.write_file("target.toml", target).parent if "\n" in target else target


def measure_stages(device: Device, samples: Sequence[Sample]) -> list[int]:
    """Return the median instructions of encoding, search and rerank, in thousands."""
    totals = []
    for sample in samples:
        trace: Trace = []
        device.run_query(Query(sample.mention), trace)
        totals.append(sum((Counter({step.stage: step.cost or 0}) for step in trace), Counter[Stage]()))
    stages = Stage.ENCODE, Stage.SEARCH, Stage.RERANK
    return [compute_median(total[stage] / 1000 for total in totals) for stage in stages]


def find_worst_case(build: Build) -> int:
    """Return the highest instruction count that hill climbing from long mentions with query expansions reaches."""
    rng, names = random.Random(0), sorted((entry.name for entry in build.catalogs[0].entries), key=len)
    fragments = [*names[-200:], *" ".join(names[::50]).split(), *["lounge", "1051", "the", "v", "chris", "%", "a"] * 40]
    with open_device(build) as device:

        def measure_mention(text: str) -> tuple[int, str]:
            text = text.encode()[:MAX_TEXT].decode(errors="ignore")
            return get_instruction_counts([device.resolve(text)])[0], text

        seeds = "a b " * 63, "lounge 1051 the v " * 13, "chris lounge v", " ".join(names[-9:])
        trials = [*map(measure_mention, seeds)]
        for _ in range(SEARCH_STEP_COUNT):
            words = rng.choice(sorted(trials)[-5:])[1].split()
            index = rng.randrange(len(words))
            words[index : index + rng.randint(0, 2)] = rng.choices(fragments, k=rng.randint(1, 2))
            trials.append(measure_mention(" ".join(words)))
    return max(trials)[0]


def measure_instructions(workspace: Workspace) -> Iterator[Row]:
    cases = [  # suite, core, model, target, goal
        ("contacts", "M4", "default", M4, 400_000),
        ("contacts", "M4", "small", M4, 0),
        ("songs", "M4", "default", M4, 400_000),
        ("places_100k", "M4", "default", _LARGE_M4_TARGET, 1_000_000),
        *(("contacts", core, "default", target, ratio) for core, (target, ratio) in OTHER_CORES.items()),
    ]
    m4_medians: dict[str, int] = {}
    for suite, core, model, target, goal in cases:
        label = f"{suite}, {core}" + (", small model" if model == "small" else "")
        build = workspace.build_catalog(suite, prepare_target(workspace, target), model=model)
        samples = workspace.read_samples(suite)
        with open_device(build) as device:
            answers = resolve_samples(device, samples)
            median = compute_median_instructions(answers)
            m4_median = m4_medians.setdefault(suite, median)
            maximum = goal if core == "M4" else round(goal * m4_median)
            exact_answers = [device.resolve(entry.name) for entry in build.catalogs[0].entries[:100]]
            cells = {
                "Median": attach_goal(median, maximum=maximum) if goal else median,
                "Maximum": max(get_instruction_counts(answers)),
                "Exact name": compute_median_instructions(exact_answers),
                "Encode / search / rerank, thousands": measure_stages(device, samples),
            }
        flash_parts = build.memory["flash"].parts
        systems = {f"byname {model}": (answers, sum(flash_parts.values()) - flash_parts["code"])}
        if model == "default":
            systems["RapidFuzz scan"] = run_scan(workspace, build, samples)
            cells["Scan, median"] = compute_median_instructions(systems["RapidFuzz scan"][0])
        yield "instructions", label, cells
        for system, (answers, size) in systems.items() if target == M4 and core == "M4" else ():
            point = {"instructions": compute_median_instructions(answers) / 1000, "flash": size / 1024}
            yield "plot", f"{system}, {suite}", {**point, "recall": compute_recall(answers, samples)}

    build = workspace.build_catalog("contacts")
    with open_read_counter(build) as counter:
        read_size = compute_median_instructions(resolve_samples(counter, workspace.read_samples("contacts")))
    yield "calls", "contacts", {"bytes_read": read_size}
    indexes = random.Random(0).choices(range(len(build.catalogs[0].entries)), k=40)
    with open_substitute(workspace, build, "entry_calls.c") as device:
        for call, arguments in (("open", [0]), ("get_entry", indexes), ("next_entry", indexes)):
            counts = get_instruction_counts(device.resolve(f"{call[0]}{index}") for index in arguments)
            yield "calls", "contacts", {call: summarize_thousands(counts)[0]}

    builds = [workspace.build_catalog(suite) for suite in ("contacts", "songs", "books")]
    bound = max(json.loads((build.folder / REPORT).read_bytes())["worst_m4_instructions"] for build in builds)
    values = {"bound": bound, "search": max(map(find_worst_case, builds))}
    yield "worst_case", "M4", {name: attach_goal(value, maximum=2_000_000) for name, value in values.items()}

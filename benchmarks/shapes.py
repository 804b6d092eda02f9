"""Every query and update call on generated catalogs that the defaults were not tuned to."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import byname
from byname import Put, Remove
from byname.output.directory import CATALOG
from byname.text.perturb import generate_variant
from instructions import prepare_target
from timing import time_command
from workspace import Row, Workspace, compute_entry_size, get_instruction_counts, open_device, summarize_thousands

# Cortex-M4 code on the one emulated board that has memory for any catalog.
_TARGET = """extends = "cortex-m55"
[toolchain]
flags = ["-mthumb", "-mcpu=cortex-m4"]
[memory]
catalog = { origin = 0x60000000, kb = 262144 }
spare = { origin = 0x80000000, kb = 262144 }
"""
_PATTERNS = "[please] (play|call) {catalog} [please]\n(what|who|where) is {catalog}\n"
_PREFIX = "Symphony Orchestra of the Northern Provinces Conducted by"
MENTION_COUNT, CHANGE_COUNT, TAG_COUNT = 40, 200, 100


def generate_shapes(workspace: Workspace) -> dict[str, list[str]]:
    """Return the names of each catalog."""
    rng, books, people = random.Random(0), workspace.read_names("books"), workspace.read_names("contacts")
    ideographs = [chr(0x4E00 + index) for index in range(2500)]
    return {
        "contacts": people,
        "long": [" ".join(rng.sample(books, 9)).encode()[:200].decode(errors="ignore").strip() for _ in books[::3]],
        "prefix": [f"{_PREFIX} {name}" for name in people],
        "duplicates": people[:5] * (len(people) // 5),
        "Cyrillic": ["".join(rng.choices("оеаинтсрвлкмдпу", k=rng.randint(6, 12))) for _ in people],
        "CJK": ["".join(rng.choices(ideographs, k=rng.randint(2, 5))) for _ in people],
    }


def write_full_catalog(workspace: Workspace, names: Sequence[str], words: Sequence[str]) -> Path:
    """Write `names` with string ids, tags, Zipf popularities, and descriptions drawn from `words`."""
    rng = random.Random(0)
    ranks = rng.sample(range(1, len(names) + 1), len(names))
    rows = (
        [f"e{index}", name, f"t{index % TAG_COUNT}", 10**7 // rank, " ".join(rng.choices(words, k=8))]
        for index, (name, rank) in enumerate(zip(names, ranks, strict=True))
    )
    return workspace.write_csv(["id", "name", "tags", "popularity", "description"], rows)


def draw_mentions(names: Sequence[str]) -> list[tuple[int, str]]:
    """Return random indexes into `names`, each with a perturbation of its name."""
    rng = random.Random(0)
    return [(index, generate_variant(names[index], rng)) for index in rng.choices(range(len(names)), k=MENTION_COUNT)]


def measure_shapes(workspace: Workspace) -> Iterator[Row]:
    words = " ".join(workspace.read_names("books")).split()
    context = " ".join(random.Random(0).choices(words, k=30))
    target, patterns = prepare_target(workspace, _TARGET), workspace.write_file("patterns.txt", _PATTERNS)
    for shape, names in generate_shapes(workspace).items():
        catalog, mentions = write_full_catalog(workspace, names, words), draw_mentions(names)
        build = workspace.build_catalog(
            catalog, target, patterns=patterns, speller="words", features=["updates"], updates=True
        )
        yield "shapes", shape, {"Bytes per entry": round(compute_entry_size(build))}
        with open_device(build) as device:
            start_traffic = device.link.transferred_size
            answers = {"resolve": [device.resolve(text) for _, text in mentions]}
            yield (
                "shapes",
                shape,
                {"Serial bytes": round((device.link.transferred_size - start_traffic) / len(mentions))},
            )
            answers["context"] = [device.resolve(text, context=context) for _, text in mentions]
            answers["tag"] = [device.resolve(text, tags=f"t{index % TAG_COUNT}") for index, text in mentions]
            answers["filter"] = [
                device.resolve(text, accept=lambda _, id_: id_[-1] == "0") for _, text in mentions[:12]
            ]
            answers["find"] = [device.find(f"please play {text}") for _, text in mentions]
            answers["complete"] = [device.complete(names[mentions[index][0]][: 1 + index % 6]) for index in range(12)]
            counts = {call: get_instruction_counts(values) for call, values in answers.items()}
            puts = [Put(f"new{index}", f"{names[index % len(names)]} {index}") for index in range(CHANGE_COUNT)]
            removals = [Remove(f"e{index}") for index in range(min(CHANGE_COUNT, len(names) // 2))]
            for call, changes in (("put", puts), ("remove", removals)):
                counts[call] = [device.convert_ticks(device.updater.apply_change(change).ticks) for change in changes]
        yield "shapes", shape, {call: summarize_thousands(values) for call, values in counts.items()}


def measure_million(workspace: Workspace) -> Iterator[Row]:
    rng, people = random.Random(0), workspace.read_names("contacts")
    names = [f"{rng.choice(people).split()[0]} {place}" for place in workspace.read_names("places_100k") * 10]
    words, patterns = " ".join(workspace.read_names("books")).split(), workspace.write_file("patterns.txt", _PATTERNS)
    full_options = "--patterns", patterns, "--speller", "words", "--with", "updates"
    for label, arguments in (
        ("Names only", (workspace.write_csv(["name"], zip(names)),)),
        ("Every column and feature", (write_full_catalog(workspace, names, words), *full_options)),
    ):
        directory = workspace.create_directory() / "build"
        usage = time_command("build", *arguments, "-o", directory, "--target", prepare_target(workspace, _TARGET))
        with byname.load(directory, "emulator") as device:
            counts = get_instruction_counts(device.resolve(text) for _, text in draw_mentions(names))
        yield "million", label, {"Build, CPU seconds": round(usage.cpu_seconds), "Build, MB": usage.peak_megabytes}
        yield "million", label, {"Bytes per entry": round((directory / CATALOG).stat().st_size / len(names))}
        yield "million", label, {"resolve": summarize_thousands(counts)}

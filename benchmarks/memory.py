"""Flash and RAM on a Cortex-M4."""

from collections.abc import Iterator, Sequence

from marisa_trie import Trie

from byname.boards.firmware import materialize_files
from byname.boards.footprint import compute_flash_sizes, read_sizes
from byname.boards.toolchain import compile_program
from byname.image.trie import write_trie
from byname.output.directory import open_build_directory
from byname.pipeline.builder import Build
from workspace import DOMAINS, Row, Workspace, attach_goal, compute_entry_size, open_device, resolve_samples

_CALLER = b"""#include "byname.h"
byname_t bn_state;
void (*const calls[])(void) = {(void (*)(void))byname_open, (void (*)(void))byname_resolve, (void (*)(void))byname_get};
"""


def measure_library(build: Build) -> tuple[int, int]:
    """Return the bytes of code that open, resolve and get link, including the C library's, and sizeof(byname_t)."""
    files = open_build_directory(build.folder).read_library_files() | {"caller.c": _CALLER}
    with materialize_files(files) as directory:
        link_flags = ["-Wl,--gc-sections,--entry=0,--undefined=calls,--undefined=bn_state"]
        compile_program(build.target, directory, files, "library.elf", link=link_flags)
        sizes = read_sizes([directory / "library.elf"])
    return compute_flash_sizes(sizes, {})["code"], sizes.symbols["bn_state"]


def measure_stack(workspace: Workspace, suite: str) -> int:
    """Return the peak stack use in bytes over the mentions of `suite`."""
    with open_device(workspace.build_catalog(suite)) as device:
        resolve_samples(device, workspace.read_samples(suite))
        return device.handshake()


def compute_model_size(build: Build) -> int:
    parts = build.memory["flash"].parts
    return sum(size for part, size in parts.items() if part != "code" and not part.startswith("catalog"))


def compute_trie_size(names: Sequence[str]) -> int:
    return sum(len(body) for section, body in write_trie(names).items() if section.name.startswith("TRIE"))


def measure_memory(workspace: Workspace) -> Iterator[Row]:
    build = workspace.build_catalog("contacts")
    code_size, state_size = measure_library(build)
    stack_size = max(measure_stack(workspace, suite) for suite in ("contacts", "songs", "books"))
    ram_size = build.memory["ram"].parts["scratch"] + state_size + stack_size
    sizes: dict[str, object] = {
        "Code of open, resolve and get": attach_goal(code_size, maximum=24 << 10),
        "Default model and tables": attach_goal(compute_model_size(build), maximum=192 << 10),
        "Small model and tables": compute_model_size(workspace.build_catalog("contacts", model="small")),
        "Catalog, per contact": attach_goal(compute_entry_size(build), maximum=30),
        "RAM: scratch, `byname_t` and stack": attach_goal(ram_size, maximum=8 << 10),
    }
    yield from (("library", label, {"Bytes": size}) for label, size in sizes.items())
    for label, updates in (("Without updates", False), ("With updates", True)):
        memory = workspace.build_catalog("music_services", updates=updates).memory
        static_size = memory["ram"].total - memory["ram"].parts["stack"]
        yield "firmware", label, {"Flash": attach_goal(memory["flash"].total, maximum=232 << 10)}
        yield "firmware", label, {"Static RAM": attach_goal(static_size, maximum=12 << 10)}

    compiler = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4"
    base_size, *code_sizes = (
        workspace.build_catalog("contacts", "host", features=features, cc=compiler, max_flash=1 << 30, updates=True)
        .memory["flash"]
        .parts["code"]
        for features in ([], ["updates"], ["reader"])
    )
    yield "features", "code", {"updates": code_sizes[0] - base_size, "reader": code_sizes[1] - base_size}

    names = {suite: workspace.read_names(suite) for suite in (*DOMAINS, "places_100k")}
    tries = {suite: (compute_trie_size(texts), len(Trie(texts).tobytes())) for suite, texts in names.items()}
    text_size = sum(len(name.encode()) + 1 for name in names["contacts"])
    yield "trie", "contacts", {"byname": attach_goal(text_size / tries["contacts"][0], minimum=2.5)}
    yield "trie", "contacts", {"marisa": text_size / tries["contacts"][1]}
    yield "trie", "worst", {"ratio": attach_goal(max(size / marisa for size, marisa in tries.values()), maximum=1)}

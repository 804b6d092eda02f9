"""Builds the one instrumented program that holds every target, and runs it."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from byname.boards.firmware import generate_harness_files
from byname.boards.target import find_target
from byname.boards.toolchain import compile_objects, run_tool
from byname.codegen.library import generate_library_files
from byname.core.options import FEATURES
from byname.core.resources import find_model
from byname.image.container import read_container
from byname.image.features import choose_features
from byname.model.model_file import load_model
from byname.output.publish import compute_digest, write_files

from . import catalogs
from .seeds import generate_all_seeds

HERE = Path(__file__).parent
TARGETS = {"mention": 700, "sentence": 700, "prefix": 700, "context": 4096, "frame": 4096, "image": 1024, "store": 4096}

_SANITIZERS = ["-O1", "-g1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
_COUNTED = ["-fprofile-instr-generate", "-fcoverage-mapping", "-Dmain=harness_main"]
_GUIDED = ["-fsanitize=fuzzer-no-link"]
# Comparisons in the encoder and the scan do not guide the fuzzer, and tracing them would dominate the run time.
_UNGUIDED = re.compile(r"src/(kernels_\w+|encoder|l2_normalize)\.c")


def _generate_library(image):
    model = load_model(find_model("default"))
    sections = read_container(image, model.hash)
    files = generate_library_files(model, image, sections, choose_features(sections, FEATURES, catalogs.LSH_OPTIONS))
    harness = generate_harness_files(find_target("host"), "fuzz")
    return files | {name: data for name, data in harness.items() if name != "harness/board.c"}


def _compile_changed(directory, files, sources, flags):
    """Compile the sources that changed since the last build in `directory`."""
    headers = [name for name in files if name.endswith(".h") and not name.startswith("fuzz/")]
    common = repr(flags).encode() + b"".join(files[name] for name in headers)
    stamps = {name: directory / f"{name}.{compute_digest(common + files[name])}" for name in sources}
    compile_objects("clang", flags, directory, [name for name, stamp in stamps.items() if not stamp.exists()])
    for name, stamp in stamps.items():
        for old in directory.glob(f"{name}.??*"):
            old.unlink()
        stamp.touch()
    return [f"{name}.o" for name in sources]


def build_program(directory):
    images = catalogs.create_images()
    library = _generate_library(images[catalogs.UNCOMPRESSED])
    fuzz_sources = {f"fuzz/{path.name}": path.read_bytes() for path in HERE.glob("*.[ch]")}
    seeds = {
        f"seeds/{name}/{index}": seed
        for name, some in generate_all_seeds(images).items()
        for index, seed in enumerate(some)
    }
    shutil.rmtree(directory / "seeds", ignore_errors=True)
    write_files(
        directory, library | fuzz_sources | seeds | {f"images/{index}": image for index, image in enumerate(images)}
    )
    sources = [name for name in library if name.endswith(".c")]
    unguided = [*filter(_UNGUIDED.match, sources)]
    objects = [
        *_compile_changed(directory, library, unguided, [*_SANITIZERS, *_COUNTED, "-O2"]),
        *_compile_changed(directory, library, sorted({*sources} - {*unguided}), [*_SANITIZERS, *_COUNTED, *_GUIDED]),
        *compile_objects(
            "clang", [*_SANITIZERS, "-Werror", "-Wno-missing-field-initializers"], directory, fuzz_sources
        ),
    ]
    run_tool("clang", [*_SANITIZERS, *_COUNTED, "-fsanitize=fuzzer", *objects, "-o", "program"], directory)


@dataclass(frozen=True)
class Run:
    passed: bool
    log: str

    def get_statistic(self, name):
        return int(re.findall(rf"stat::{name}: *(\d+)", self.log)[-1])


def run_target(directory, target, *arguments, profile=os.devnull):
    """Run `target`. A failing input is saved in `directory`, with the target's name as its prefix."""
    options = ["-timeout=0", "-detect_leaks=0", "-print_final_stats=1", f"-artifact_prefix={directory}/{target}-"]
    done = subprocess.run(
        [directory / "program", f"--target={target}", *options, *arguments],
        cwd=directory,
        capture_output=True,
        text=True,
        errors="replace",
        env=os.environ
        | {
            "LLVM_PROFILE_FILE": str(profile),
            "ASAN_OPTIONS": "detect_leaks=0:quarantine_size_mb=16",
            "UBSAN_OPTIONS": "print_stacktrace=1",
        },
    )
    return Run(done.returncode == 0, done.stderr)


def list_input_directories(directory, target):
    """Return the directories of the seeds and regression inputs of `target`."""
    return [
        input_directory
        for input_directory in (directory / "seeds" / target, HERE / "regressions" / target)
        if input_directory.exists()
    ]


def fuzz_target(directory, target, *limits):
    """Fuzz `target`. The corpus is saved in `directory` for the next run."""
    corpus = directory / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    return run_target(
        directory, target, f"-max_len={TARGETS[target]}", *limits, corpus, *list_input_directories(directory, target)
    )


def replay_inputs(directory, target):
    """Runs each starting input once, and leaves the counts in its profile. "limits" needs only an empty input."""
    return run_target(
        directory,
        target,
        "-runs=0",
        *list_input_directories(directory, target),
        profile=get_profile_path(directory, target),
    )


def get_profile_path(directory, target):
    return directory / f"{target}.profile"

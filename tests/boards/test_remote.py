"""The voice remote in examples/remote, on the host and on an emulated Cortex-M4."""

from contextlib import ExitStack
from dataclasses import replace

import pytest

import byname
from byname.boards.firmware import ELF, materialize_files
from byname.boards.target import find_target
from byname.boards.toolchain import compile_program
from byname.harness.emulators import start_emulator
from byname.output.directory import open_build_directory
from support.helpers import REMOTE, ROOT, run_command

DIALOG = {
    "turn the kitchen fan off": "off fan.kitchen",
    "Shuffle hello.": "which: Hello (Adele) or Hello (Lionel Richie) or Hello (Evanescence)?",
    "lionel ritchy": "shuffle 2",
    "turn on the sealing light": "which: Ceiling Light (Studio) or Ceiling Light (Kitchen)?",
    "in the studio": "on light.studio",
    "call reception": "which: Reception (North Clinic) or Reception (Harbour Hotel)?",
    "call the mechanic": "call garage",
    "harbour hotel": "unknown command",
    "x" * 600: "unknown command",
    "play the star spangled banner": "unknown name",
}


@pytest.fixture(scope="module")
def build_directory(shared_build):
    catalogs, patterns = sorted(REMOTE.glob("*.csv")), REMOTE / "patterns.txt"
    return open_build_directory(
        shared_build("remote-m4", catalogs, patterns=patterns, speller="words", target="cortex-m4")
    )


def collect_sources(build_directory, target):
    """Return the library and board sources, with the remote instead of the test application."""
    board = {"harness/board.h": (ROOT / "firmware" / "harness" / "board.h").read_bytes()}
    board |= {f"harness/{name}": target.read_source(name) for name in target.sources}
    return build_directory.read_library_files() | board | {"remote.c": (REMOTE / "remote.c").read_bytes()}


def test_remote_catalogs_pass_verify(build_directory):
    assert byname.verify(build_directory.path, "host", limit=200).passed


def test_remote_replies_to_the_dialog_on_the_host(build_directory):
    host = find_target("host")
    with materialize_files(files := collect_sources(build_directory, host)) as temp_directory:
        compile_program(host, temp_directory, files, "remote")
        assert run_command(temp_directory / "remote", input="\r\n".join(DIALOG) + "\n").splitlines() == [
            "ready",
            *DIALOG.values(),
        ]


def test_remote_replies_to_the_dialog_on_a_cortex_m4(build_directory):
    target = find_target("cortex-m4")
    files = collect_sources(build_directory, target) | {
        name: build_directory.read_file(name) for name in ("harness/link.ld", "harness/target.json")
    }
    with materialize_files(files) as temp_directory, ExitStack() as stack:
        compile_program(target, temp_directory, files, ELF, link=["-Tharness/link.ld", "-Wl,--gc-sections"])
        (port, _), _ = start_emulator(replace(build_directory, path=temp_directory, files=()), stack)
        port.timeout = 60
        assert port.readline() == b"ready\n"
        for sentence, reply in DIALOG.items():
            port.write(f"{sentence}\r\n".encode())
            assert port.readline().decode() == f"{reply}\n"

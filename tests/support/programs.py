"""Links the C programs of tests/runtime/c, and the test application, against a build's library."""

from byname.boards.firmware import WITH_UPDATES, generate_harness_files
from byname.boards.target import find_target
from byname.boards.toolchain import compile_program
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.helpers import ROOT, run_command

SANITIZERS = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def link_program(build, directory, name, flags=(), extra_files=None):
    """Link the test program `name` against the library of `build` in `directory`, and return its path."""
    sources = {
        f"harness/{file}": (ROOT / "tests" / "runtime" / "c" / file).read_bytes() for file in (f"{name}.c", "flash.h")
    }
    files = open_build_directory(build).read_library_files() | sources | (extra_files or {})
    write_files(directory, files)
    compile_program(find_target("host"), directory, files, name, flags)
    return directory / name


def link_test_application(build, directory):
    """Link the serial test application for the host, and return its command."""
    host, build_directory = find_target("host"), open_build_directory(build)
    files = build_directory.read_library_files() | generate_harness_files(host, build_directory.build_id)
    write_files(directory, files)
    compile_program(host, directory, files, "program", [WITH_UPDATES])
    return [directory / "program"]


def run_program(program, *arguments, stdin=""):
    return run_command(program, *map(str, arguments), input=stdin, env={"ASAN_OPTIONS": "detect_leaks=0"})

"""The library as a firmware engineer uses it: compiled into a program of their own."""

import os
import re
import shutil
from importlib.metadata import version

import pytest

import byname
from byname.boards.firmware import generate_harness_files
from byname.boards.target import find_target
from byname.boards.toolchain import compile_objects, compile_program
from byname.catalog.entries import read_catalogs
from byname.core.changes import ErrorCode
from byname.core.options import FEATURES
from byname.core.results import Stage, Status
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.helpers import EXAMPLES, ROOT, run_command
from support.programs import SANITIZERS, link_program

WARNINGS = [
    "-Werror",
    "-Wpedantic",
    "-Wshadow",
    "-Wconversion",
    "-Wcast-qual",
    "-Wundef",
    "-Wvla",
    "-Wstrict-prototypes",
]


def test_api_contract_tests_pass_under_the_sanitizers(host_build, tmp_path):
    link_program(host_build, tmp_path, "api", SANITIZERS)
    listed = [
        f"{catalog.name}\t{entry.id}\t{entry.name}" for catalog in read_catalogs(EXAMPLES) for entry in catalog.entries
    ]
    assert run_command(tmp_path / "api").splitlines() == listed


@pytest.fixture(scope="module")
def full_build(shared_build):
    return open_build_directory(shared_build("full", model="small", features=FEATURES))


@pytest.mark.parametrize("target", [t for t in byname.targets() if not t.sdk], ids=lambda target: target.name)
def test_all_sources_compile_with_warnings_as_errors(full_build, tmp_path, target):
    files = full_build.read_library_files() | generate_harness_files(target, "id")
    write_files(tmp_path, files)
    compile_program(target, tmp_path, files, "all.o", WARNINGS, ["-r", "-nostdlib"])
    assert (tmp_path / "all.o").stat().st_size


# clang 14's arm_acle.h declares __uxtab16 with signed types.
@pytest.mark.parametrize("core", ["", "-mcpu=cortex-m4 -Wno-sign-conversion", "-mcpu=cortex-m55 -mfloat-abi=hard"])
def test_clang_compiles_each_kernel_with_warnings_as_errors(full_build, tmp_path, core):
    files = full_build.read_library_files() | {
        "harness/string.h": (ROOT / "targets" / "common" / "string.h").read_bytes()
    }
    write_files(tmp_path, files)
    flags = ["--target=arm-none-eabi", "-ffreestanding", *core.split()] if core else []
    objects = [tmp_path / name for name in compile_objects("clang", [*WARNINGS, *flags], tmp_path, files)]
    assert any(b"byname_resolve" in path.read_bytes() for path in objects)


def test_clang_build_passes_verify(full_build, tmp_path, monkeypatch):
    (tmp_path / "cc").symlink_to(shutil.which("clang"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert byname.verify(full_build.path, "host", limit=50).passed


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_header_compiles_as_cpp_without_warnings(full_build, compiler, standard):
    warnings = ["-Wall", "-Wextra", "-Wold-style-cast", *(flag for flag in WARNINGS if "prototypes" not in flag)]
    run_command(
        compiler, f"-std={standard}", *warnings, "-fsyntax-only", "-xc++", full_build.path / "include" / "byname.h"
    )


def test_library_has_no_heap_floats_or_mutable_globals(host_build, tmp_path):
    files = open_build_directory(host_build).read_library_files()
    write_files(tmp_path, files)
    compile_program(find_target("cortex-m0"), tmp_path, files, "all.o", link=["-r", "-nostdlib"])
    symbols = [line.split()[-2:] for line in run_command("arm-none-eabi-nm", tmp_path / "all.o").splitlines()]
    assert {kind.upper() for kind, _ in symbols} == {"T", "R", "U"}
    needed = {name for kind, name in symbols if kind == "U"}
    assert all(
        re.fullmatch(r"mem(cpy|set|move|cmp)|__aeabi_(u?idiv(mod)?|llsl)|__gnu_thumb1_case_\w+", name)
        for name in needed
    )
    assert all(name.startswith(("bn_", "byname_")) for kind, name in symbols if kind in "TR")


def test_header_has_the_version_of_the_package(host_build):
    macros = "BYNAME_VERSION BYNAME_VERSION_MAJOR BYNAME_VERSION_MINOR BYNAME_VERSION_PATCH"
    output = run_command("cc", "-E", "-P", f"-I{host_build / 'include'}", "-", input=f'#include "byname.h"\n{macros}\n')
    expected = version("byname")
    assert output.split()[-4:] == [f'"{expected}"', *expected.split(".")]


def test_status_and_stage_numbers_equal_the_python_ones(host_build):
    numbers = {f"ERROR_{code.name}": code.value for code in ErrorCode}
    numbers |= {status.name: number for number, status in enumerate(Status, 1)}
    numbers |= {f"STAGE_{stage.name}": stage.value for stage in Stage}
    checks = "".join(f'_Static_assert(BYNAME_{name} == {value}, "{name}");\n' for name, value in numbers.items())
    command = ["cc", "-std=c11", "-fsyntax-only", f"-I{host_build / 'include'}", "-xc", "-"]
    assert run_command(*command, input=f'#include "byname.h"\n{checks}') == ""

"""Running the compilers: the object cache, and the library's memory limits."""

import json
import os

import pytest

import byname
from byname import BynameError
from byname.boards import cache, firmware, toolchain
from byname.boards.firmware import materialize_files
from byname.boards.toolchain import compile_objects
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.helpers import EXAMPLES, run_cli, run_command


def test_memory_limits_use_the_sizes_from_the_given_compiler(tmp_path):
    cc = "arm-none-eabi-gcc -mcpu=cortex-m0"
    status, stdout, _ = run_cli(
        "build", *EXAMPLES, "-o", tmp_path, "--max-flash=1M", "--max-ram=64 KB", "--cc", cc, "--json"
    )
    flash, ram = (json.loads(stdout)["memory"][region] for region in ("flash", "ram"))
    assert (status, flash["capacity"], ram["capacity"]) == (0, 1 << 20, 64 << 10)
    assert not (tmp_path / "harness").exists()

    objects = compile_objects(
        "arm-none-eabi-gcc", ["-mcpu=cortex-m0"], tmp_path, open_build_directory(tmp_path).read_library_files()
    )
    assert flash["total"] == int(
        run_command("arm-none-eabi-size", "-t", *objects, cwd=tmp_path).splitlines()[-1].split()[0]
    )

    assert byname.build(EXAMPLES, tmp_path, max_flash=flash["total"], max_ram=ram["total"], cc=cc)
    for region, usage in (("flash", flash), ("ram", ram)):
        with pytest.raises(BynameError, match=f"does not fit its limits.* 1 bytes more of {region}"):
            byname.build(EXAMPLES, tmp_path / "out", cc=cc, **{f"max_{region}": usage["total"] - 1})
    assert "is not a size" in run_cli("build", *EXAMPLES, "--max-flash", "lots")[2]


def test_object_cache_key_includes_headers_and_flags(tmp_path, monkeypatch):
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.c").write_text('#include "b.h"\nconst char text[] = FIRST SECOND;')
    (tmp_path / "b.h").write_text('#include "c.h"')

    def is_compiled_with(first, second, files=("a.c", "b.h", "c.h")):
        (tmp_path / "c.h").write_text(f'#define FIRST "{first}"')
        (name,) = compile_objects("cc", [f'-DSECOND="{second}"'], tmp_path, files)
        return f"{first}{second}".encode() in (tmp_path / name).read_bytes()

    assert all(
        is_compiled_with(*texts) for texts in [("one", "two"), ("three", "two"), ("three", "four"), ("one", "two")]
    )
    assert all(is_compiled_with(first, "two", ["a.c", "b.h"]) for first in ("five", "six"))
    cache_directory = tmp_path / "cache" / "objects"
    objects = {data for path in cache_directory.iterdir() if (data := path.read_bytes()).startswith(b"\x7fELF")}
    assert (len(objects), cache_directory.stat().st_mode & 0o077) == (5, 0)

    monkeypatch.setattr(cache, "MAX_BYTES", 0)
    assert is_compiled_with("seven", "two")
    assert not list(cache_directory.iterdir())
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "a.c"))
    assert is_compiled_with("eight", "two")


def test_second_compilation_uses_only_the_cache(host_build, monkeypatch):
    files = open_build_directory(host_build).read_library_files()
    with materialize_files(files) as temp_directory:
        toolchain.compile_objects("cc", [], temp_directory, files)
        monkeypatch.setattr(toolchain, "run_tool", lambda *arguments: pytest.fail(f"compiled again: {arguments}"))
        toolchain.compile_objects("cc", [], temp_directory, files)


def test_object_is_reused_if_a_macro_does_not_affect_it(tmp_path, monkeypatch):
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))
    write_files(tmp_path, {"used.c": b"int value = VALUE;", "unused.c": b"int value = 1;"})
    compile_objects("cc", ["-DVALUE=1"], tmp_path, ["used.c", "unused.c"])
    commands, run_tool = [], toolchain.run_tool
    monkeypatch.setattr(toolchain, "run_tool", lambda *call: commands.append(call[1]) or run_tool(*call))
    compile_objects("cc", ["-DVALUE=2"], tmp_path, ["used.c", "unused.c"])
    assert [command[-1] for command in commands if "-c" in command] == ["used.c.o"]


@pytest.mark.parametrize("compiler", ["cc", "clang"])
def test_object_with_debug_information_is_reused_in_another_directory(tmp_path, monkeypatch, compiler):
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))
    for name in ("first", "second"):
        write_files(tmp_path / name, {"a.c": b"#include <stddef.h>\nsize_t value = 1;"})
        compile_objects(compiler, ["-g", "-Werror"], tmp_path / name, ["a.c"])
        monkeypatch.setattr(toolchain, "run_tool", lambda *arguments: pytest.fail(f"compiled again: {arguments}"))
    assert (tmp_path / "first" / "a.c.o").read_bytes() == (tmp_path / "second" / "a.c.o").read_bytes()


def test_object_cache_notices_a_new_include_and_a_shadowing_header(tmp_path, monkeypatch):
    monkeypatch.setenv("BYNAME_CACHE", str(tmp_path / "cache"))
    files = {"a.c": b'#include "b.h"\nconst char text[] = TEXT;'}
    for text, changes in (
        (b"first", {"harness/b.h": b'#define TEXT "first"'}),
        (b"second", {"harness/b.h": b'#include "c.h"', "harness/c.h": b'#define TEXT "second"'}),
        (b"third", {"harness/c.h": b'#define TEXT "third"'}),
        (b"fourth", {"include/b.h": b'#define TEXT "fourth"'}),
    ):
        files |= changes
        write_files(tmp_path, files)
        (name,) = compile_objects("cc", [], tmp_path, files)
        assert text in (tmp_path / name).read_bytes()


def test_firmware_whose_data_cannot_fit_is_compiled_twice(tmp_path, monkeypatch):
    attempts, compile_program = set(), firmware.compile_program
    monkeypatch.setattr(
        firmware, "compile_program", lambda *call: attempts.add(tuple(call[4])) or compile_program(*call)
    )
    write_files(tmp_path, {"tiny/target.toml": b'extends = "microbit"\nmemory.ram.kb = 8'})
    with pytest.raises(BynameError, match="bytes more of ram"):
        byname.build(EXAMPLES, tmp_path / "out", target=tmp_path / "tiny")
    assert attempts == {(firmware.WITH_UPDATES,), ("-Os",)}


def test_compiler_runs_in_the_c_locale(tmp_path, monkeypatch):
    script = 'test "$LC_ALL" = C && why="No such file" || why="Datei nicht gefunden"; echo "string.h: $why" >&2; exit 1'
    (tmp_path / "arm-none-eabi-gcc").write_text(f"#!/bin/sh\n{script}")
    (tmp_path / "arm-none-eabi-gcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    with pytest.raises(BynameError, match=r"has no C library\. Install it with"):
        toolchain.run_tool("arm-none-eabi-gcc", [], tmp_path)

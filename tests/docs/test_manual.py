"""Runs the manual's examples, and checks its option names, C names and links."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache

import pytest

from byname.boards.toolchain import compile_objects
from byname.output.directory import open_build_directory
from byname.output.publish import write_files
from support.helpers import ROOT, create_reference, run_command
from support.manual import PAGES, list_code_blocks, list_examples, read_page

# By page: the catalog and features that its C fragments are built with, and their expected output.
C_EXAMPLES = {
    "README.md": ("contacts.csv", [], "John Smith has the id 001\n"),
    "docs/c-library.md": ("contacts.csv", [], "Which one?\nMaria Delgado\nMaria Kowalska\n"),
    "docs/matching.md": ("context/places.csv", [], "cambridge-ma\n"),
    "docs/updates.md": ("contacts.csv", ["updates"], "Siobhan O'Connor has the id 42\n"),
}
FRAGMENT_TEMPLATE = """#include <stdio.h>
#include <string.h>
#include "byname.h"
byname_t names;
uint8_t scratch[BYNAME_SCRATCH_SIZE];
byname_entry_t entry;
byname_result_t result;
int main(void)
{
    byname_open(&names, byname_catalog, byname_catalog_size);
    { %s }
    return 0;
}
"""
OTHER_TOOLS = r"(?:cc|arm-none-eabi-\w+|qemu-system-\w+|pyocd|brew|wsl|xcode-select|pip|cmake)\b[^`\n]*"


@pytest.fixture
def run_shell(tmp_path):
    """Return a function that runs a command line in a partial clone, and returns its stdout and stderr."""
    for name in ("examples", "firmware", "targets"):
        shutil.copytree(ROOT / name, tmp_path / name)
    environment = os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]}

    def run_line(line):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = ["bash", "-o", "pipefail", "-c", line]
        process = subprocess.run(command, cwd=tmp_path, env=environment, text=True, timeout=600, **streams)
        assert process.returncode == 0, f"{line}\n{process.stdout}"
        return process.stdout

    return run_line


def mask_numbers(output):
    """Return `output` with N for scores, probabilities, instruction counts and sizes, which depend on the model."""
    return re.sub(r"(?m)^ +-?\d+(?=  )| *\b\d{1,3}(,\d{3})+\b| +\d+\.\d%$", " N", output)


@pytest.mark.parametrize("page", [page for page in PAGES if list_examples(page, "console")])
def test_console_examples_print_the_documented_output(page, run_shell, tmp_path):
    """A command without documented output may print anything, and `...` matches any text."""
    for language, text, file in list_code_blocks(page):
        if file:
            (tmp_path / file).write_text(text, encoding="utf-8")
        for step in re.split(r"(?m)^\$ ", text)[1:] if language == "console" else ():
            command, expected = re.fullmatch(r"(?s)(.*?[^\\]\n)(.*)", step).groups()
            output = run_shell(command)
            parts = re.split(r"(?m)^ *\.\.\.\n|\.\.\.", mask_numbers(expected or "..."))
            assert re.fullmatch(".*".join(map(re.escape, parts)), mask_numbers(output), re.DOTALL), step + output


def test_readme_commands_succeed(run_shell):
    lines = re.findall(r"(?m)^    (byname .*)", read_page("README.md"))
    output = "".join(map(run_shell, lines))
    assert "John Smith" in output
    assert "Passed: all" in output


def test_documented_mentions_match_their_names(model):
    table = (
        read_page("docs/matching.md").partition("| Kind | Mention | Finds |\n|---|---|---|\n")[2].partition("\n\n")[0]
    )
    mentions, names = zip(*(row.strip("| ").split(" | ")[1:] for row in table.splitlines()), strict=True)
    answers = map(create_reference(model, names).resolve, mentions)
    assert [(answer.status, answer.candidates[0].name) for answer in answers] == [("match", name) for name in names]


def test_documented_contradictions_do_not_match(model):
    section = " ".join(read_page("docs/matching.md").partition("## What never")[2].partition("\n## ")[0].split())
    examples = re.findall(r'"([^"]+)" is not ([\w\' -]+)', section)
    assert len(examples) >= 16
    for mention, name in examples:
        answer = create_reference(model, [name]).resolve(mention)
        assert (answer.status, answer.candidates[0].name) == ("no_match", name)


def list_c_fragments(page):
    """Return the C blocks of `page`, except those that its console examples or test_own_board.py compile."""
    return [
        text
        for language, text, file in list_code_blocks(page)
        if language == "c" and not file and page != "docs/boards.md"
    ]


@pytest.mark.parametrize("page", [*filter(list_c_fragments, PAGES)])
def test_c_fragments_run_as_c_and_as_cpp(page, shared_build, tmp_path):
    catalog, features, expected = C_EXAMPLES[page]
    name = "-".join(["manual", os.path.basename(catalog), *features])
    files = open_build_directory(
        shared_build(name, ROOT / "examples" / catalog, features=features)
    ).read_library_files()
    write_files(tmp_path, files)
    objects = compile_objects("cc", ["-DCORE_HZ=0"], tmp_path, files)
    for compiler, file in (("cc -std=c99", "main.c"), ("c++ -std=c++20", "main.cpp")):
        output = ""
        for source in list_c_fragments(page):
            (tmp_path / file).write_text(FRAGMENT_TEMPLATE % source)
            run_command(*compiler.split(), "-Wall", "-Werror", "-Iinclude", file, *objects, "-o", "main", cwd=tmp_path)
            output += run_command(tmp_path / "main")
        assert output == expected


@pytest.mark.parametrize("page", [page for page in PAGES if list_examples(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "examples" / "contacts.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(list_examples(page, "python")), {})
    assert "John Smith" in capsys.readouterr().out


@cache
def collect_source_words():
    """Return the words and options in the sources, and the options that the commands generate from settings."""
    directories = ("benchmarks", "compiler", "firmware", "targets", "templates", "tests", "training")
    paths = (
        path for name in directories for path in (ROOT / name).rglob("*") if path.suffix in (".py", ".c", ".h", ".j2")
    )
    texts = [path.read_text(encoding="utf-8") for path in paths if path.name != "test_manual.py"]
    texts += [
        run_command(sys.executable, "-m", "byname", command, "--help") for command in ("build", "train", "update")
    ]
    return {word for text in texts for word in re.findall(r"--[\w-]+|\w+", text)}


@pytest.mark.parametrize("page", PAGES)
def test_documented_options_and_c_names_exist(page):
    text = re.sub(rf"(?<![\w-]){OTHER_TOOLS}", "", read_page(page).replace("\\\n", ""))
    names = re.findall(r"(?<![\w-])--[a-z][\w-]*\w|(?i:byname_\w*[a-z0-9]\b)", text)
    assert set(names) - collect_source_words() == set()


@pytest.mark.parametrize("page", PAGES)
def test_link_targets_exist(page):
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", read_page(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"(?m)^#+ (.*)", read_page(target))
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert heading in anchors, f"{path}#{heading}"


def test_readme_links_to_every_page():
    assert {"README.md", *re.findall(r"\]\(([\w/-]+\.md)", read_page("README.md"))} == set(PAGES)

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import byname
from byname import BynameError
from byname.core.resources import find_model
from byname.model.model_file import load_model, serialize_model
from support.helpers import EXAMPLES, generate_person_names, read_directory_files, run_cli, write_names, write_table


def test_build_is_reproducible(tmp_path):
    names = write_names(tmp_path / "names.csv", generate_person_names(1500))
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed, "OPENBLAS_NUM_THREADS": seed}
        assert (
            run_cli("build", names, *EXAMPLES, "-o", tmp_path / seed, "--target", "cortex-m4", env=environment)[0] == 0
        )
    assert read_directory_files(tmp_path / "1") == read_directory_files(tmp_path / "2")


def test_output_directory_has_the_files_that_the_report_lists(m4_build):
    report = json.loads((m4_build / "report.json").read_text())
    assert set(read_directory_files(m4_build)) == {*report["files"], "report.json"}
    assert {"include/byname.h", "model.tflite", "catalog.bin", "firmware.elf", "firmware.hex"} < set(report["files"])
    assert (
        report["image"]["total"] == sum(report["image"]["parts"].values()) == (m4_build / "catalog.bin").stat().st_size
    )


def test_generated_c_contains_the_bytes_of_catalog_bin(host_build):
    initialiser = (host_build / "src" / "catalog.h").read_text().partition("= {")[2]
    assert bytes(map(int, re.findall(r"\d+", initialiser))) == (host_build / "catalog.bin").read_bytes()


@pytest.mark.parametrize(("name", "limit"), [("default", 192), ("small", 54)])
def test_bundled_model_stays_within_its_flash_limit(tmp_path, name, limit):
    parts = byname.build(EXAMPLES, tmp_path, target="cortex-m4", model=name).memory["flash"].parts
    constant = sum(size for part, size in parts.items() if part != "code" and not part.startswith("catalog"))
    assert limit * 512 < constant <= limit * 1024


HOSTILE_TEXTS = ['*/ "Zork" \\', "??/ {{ 7*7 }} Zork", "#include <Zork>\n\x1b[31m", "$(Zork) `x` ${y}; %s\u202e"]


@pytest.mark.parametrize(("target", "location"), [("host", "host"), ("cortex-m4", "emulator"), ("esp32", "reference")])
def test_catalog_text_is_escaped_in_generated_files(tmp_path, target, location):
    fields = ["id", "name", "qualifier", "tags", "description", "\x1b[2J Zork"]
    catalog = write_table(
        tmp_path / 'Zork *\\ {{ b }} $(x)"\x1b[2J.csv', fields, [[text] * 6 for text in HOSTILE_TEXTS]
    )
    output_directory = tmp_path / 'Zork\'s "out" $(x) \x1b[2J'
    status, out, error = run_cli("build", catalog, "-o", output_directory, "--target", target)
    assert status == 0
    # Sources and build files contain the text only as numeric bytes.
    matching_files = {name for name, data in read_directory_files(output_directory).items() if b"Zork" in data}
    assert matching_files - {"firmware.elf", "firmware.bin"} == {"catalog.bin", "report.html", "report.json"}
    with byname.load(output_directory, location) as device:
        found = [device.resolve(text).candidates[0] for text in HOSTILE_TEXTS]
    assert [(each.catalog, each.id, each.name, each.qualifier) for each in found] == [
        (catalog.stem, text, text, text) for text in HOSTILE_TEXTS
    ]
    invalid_catalog = write_table(catalog, ["id", "name"], [[HOSTILE_TEXTS[2], "a"], [HOSTILE_TEXTS[2], "b"]])
    shown = [
        out,
        error,
        *run_cli("resolve", output_directory, "--explain", *HOSTILE_TEXTS)[1:],
        *run_cli("build", invalid_catalog)[1:],
    ]
    assert "already used" in shown[-1]
    assert not re.search("[\x1b\u202e]", "".join(shown))


def test_failed_build_preserves_the_previous_output(m4_build, tmp_path):
    output_directory = shutil.copytree(m4_build, tmp_path / "out")
    for names, target in (([], "cortex-m4"), (generate_person_names(6000), "cortex-m0")):
        with pytest.raises(BynameError):
            byname.build(write_names(tmp_path / "names.csv", names), output_directory, target=target)
        assert read_directory_files(output_directory) == read_directory_files(m4_build)


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("moves", [0, 2, 4])
def test_failure_while_moving_files_is_rolled_back(m4_build, tmp_path, monkeypatch, moves, failure):
    output_directory, replace, calls = shutil.copytree(m4_build, tmp_path / "out"), Path.replace, []

    def fail_replace(source, destination):
        calls.append(source)
        if len(calls) == moves + 1:
            raise failure
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", fail_replace)
    with pytest.raises((BynameError, KeyboardInterrupt)):
        byname.build(write_names(tmp_path / "names.csv", ["Other"]), output_directory)
    assert read_directory_files(output_directory) == read_directory_files(m4_build)


def test_build_removes_only_generated_files(m4_build, tmp_path):
    output_directory = shutil.copytree(m4_build, tmp_path / "out")
    user_files = {"notes.txt": b"mine", "src/mine.c": b"int mine;", "harness/link.ld": b"edited"}
    for name, data in user_files.items():
        (output_directory / name).write_bytes(data)
    byname.build(EXAMPLES, output_directory)
    assert user_files.items() <= read_directory_files(output_directory).items()
    assert not (output_directory / "firmware.elf").exists()


@pytest.mark.parametrize("name", ["report.json", "src/tree_search.c"])
def test_build_does_not_overwrite_user_files(tmp_path, name):
    (tmp_path / "src").mkdir()
    (tmp_path / name).write_bytes(b"{}")
    with pytest.raises(BynameError, match=f"{name} is in the way"):
        byname.build(EXAMPLES, tmp_path)
    assert read_directory_files(tmp_path) == {name: b"{}"}


def test_report_cannot_make_a_build_delete_outside_its_directory(host_build, tmp_path):
    output_directory = shutil.copytree(host_build, tmp_path / "out")
    report = json.loads((output_directory / "report.json").read_text())
    shutil.copy(output_directory / "catalog.bin", tmp_path / "outside")
    report["files"]["../outside"] = report["files"]["catalog.bin"]
    (output_directory / "report.json").write_text(json.dumps(report))
    byname.build(EXAMPLES, output_directory)
    assert (tmp_path / "outside").exists()


def test_model_file_round_trips_unchanged():
    assert serialize_model(load_model(find_model("default"))) == find_model("default").read_bytes()


def test_invalid_model_file_is_rejected(tmp_path):
    arrays = dict(np.load(find_model("default")))
    np.savez(tmp_path / "newer.npz", **arrays | {"format": np.array(2)})
    np.savez(tmp_path / "loud.npz", **arrays | {"convolution_weights": arrays["convolution_weights"] * 2})
    (tmp_path / "text.npz").write_text("not a model")
    for name, message in {
        "newer": "has format 2",
        "loud": "within ±25",
        "text": "not a model",
        "none": "cannot read",
    }.items():
        with pytest.raises(BynameError, match=message):
            byname.build(EXAMPLES, tmp_path / "out", model=tmp_path / f"{name}.npz")

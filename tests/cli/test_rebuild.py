"""Opening an output directory."""

import json
import shutil

import pytest

import byname


@pytest.mark.parametrize("damage", [{"files": 3}, {"catalogs": None}, {"catalogs": [{}]}, {"catalogs": ["a"]}], ids=str)
def test_report_with_an_invalid_field_is_rejected(host_build, tmp_path, damage):
    report = shutil.copytree(host_build, tmp_path / "out") / "report.json"
    report.write_text(json.dumps(json.loads(report.read_text()) | damage))
    with pytest.raises(byname.BynameError, match=r"report\.json is missing or damaged"):
        byname.load(report.parent)


def test_directory_of_the_first_release_runs_on_the_host_and_its_firmware_is_not_verified(m4_build, tmp_path):
    report = shutil.copytree(m4_build, tmp_path / "out") / "report.json"
    fields = json.loads(report.read_text())
    del fields["features"], fields["files"]["include/byname_testing.h"]
    report.write_text(json.dumps(fields))
    shutil.rmtree(report.parent / "src")
    assert byname.verify(report.parent, "host", limit=5).passed
    with pytest.raises(byname.BynameError, match=r"0\.1\.0 built this firmware"):
        byname.verify(report.parent)

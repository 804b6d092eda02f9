import json
import subprocess
import sys

import pytest

import byname
from support.helpers import EXAMPLES, run_cli, write_table

QUERIES = [
    ("jon smyth", "001", "misheard"),  # first, and a match
    ("maria", "005", "exact"),  # not a match
    ("elizabeth moss", "002", "misheard"),  # a wrong match
    ("yuki tanaka", "", "absent"),  # a wrong match
    ("order a pizza", "", "absent"),
]


def test_resolve_answers_each_line_in_order(host_build):
    lines = "jon smyth\r\n\nmaria\tthe one from work\n" + "x" * 300
    status, out, _ = run_cli("resolve", host_build, "--json", stdin=lines.encode())
    answers = [json.loads(line) for line in out.splitlines()]
    assert status == 0
    assert [(answer["mention"][:9], answer["status"]) for answer in answers] == [
        ("jon smyth", "match"),
        ("", "no_match"),
        ("maria", "ambiguous"),
        ("x" * 9, "too_long"),
    ]
    assert set(answers[0]) == {"mention", "status", "candidates", "offer_count"}
    assert list(answers[0]["candidates"][0].items())[:3] == [
        ("catalog", "contacts"),
        ("id", "001"),
        ("name", "John Smith"),
    ]


def test_invalid_utf8_line_is_reported_and_later_lines_are_resolved(host_build):
    status, out, error = run_cli("resolve", host_build, "--json", stdin=b"caf\xe9\njohn smith\n")
    assert (status, [json.loads(line)["status"] for line in out.splitlines()]) == (2, ["no_match", "match"])
    assert "not valid UTF-8 at byte 4" in error


def test_emulator_answer_equals_the_reference_and_has_an_instruction_count(m4_build):
    on_chip = json.loads(run_cli("resolve", m4_build, "--on", "emulator", "--json", "jon smyth")[1])
    assert on_chip.pop("instructions") > 0
    assert on_chip == json.loads(run_cli("resolve", m4_build, "jon smyth", "--json")[1])


@pytest.mark.parametrize("location", ["reference", "host"])
def test_eval_reports_metrics_baselines_and_failures(host_build, tmp_path, location):
    queries = write_table(tmp_path / "queries.tsv", ["mention", "id", "kind"], QUERIES)
    result = json.loads(run_cli("eval", host_build, queries, "--json", "--on", location)[1])
    assert result["recall_at_1"] == {"percent": 50, "count": 1, "of": 2}
    assert (result["right_matches"]["count"], result["right_matches"]["of"]) == (1, 3)
    assert result["wrong_matches"] == {"percent": 40, "count": 2, "of": 5}
    assert result["peer_recall_at_1"] == dict.fromkeys(["RapidFuzz", "TF-IDF"], result["recall_at_1"])
    assert [failure["mention"] for failure in result["failures"]] == ["elizabeth moss", "yuki tanaka", "maria"]
    assert (
        '"elizabeth moss": match, Elizabeth Moss; expected Kathryn O\'Brien' in run_cli("eval", host_build, queries)[1]
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [(("x", "999", ""), "no entry has the id '999'"), (("x", "001", "odd"), "kind"), (("x", "", "exact"), "empty")],
)
def test_eval_rejects_an_invalid_label(host_build, tmp_path, row, message):
    with pytest.raises(byname.BynameError, match=f"queries.csv:2: .*{message}"):
        byname.evaluate(host_build, write_table(tmp_path / "queries.csv", ["mention", "id", "kind"], [row]))


def test_usage_errors_print_a_message_without_a_traceback(host_build, tmp_path):
    (tmp_path / "file").touch()
    usage_errors = {
        ("build", tmp_path / "absent.csv"): "cannot read the file",
        ("build", EXAMPLES[0], "--target", "z80"): "no target 'z80'",
        ("build", EXAMPLES[0], "-o", tmp_path / "file"): "cannot write the output",
        ("resolve", tmp_path, "x"): "there is no build here",
        ("resolve", host_build, "x", "--on", "emulator"): "has no emulator",
        ("resolve", host_build, "x", "--strictness", "5000"): "strictness 5000 is outside",
        ("verify", host_build, "--on", "reference"): "against itself",
    }
    for arguments, message in usage_errors.items():
        status, out, error = run_cli(*arguments, cwd=tmp_path)
        assert (status, out) == (2, "")
        assert error.startswith("byname: ")
        assert message in error


def test_targets_command_lists_the_test_status_of_each_target():
    out = run_cli("targets")[1]
    assert "QEMU mps3-an547" in out
    assert "No target has been tested on silicon" in out


def test_demo_runs_on_the_emulator():
    status, out, _ = run_cli("demo")
    assert status == 0
    assert '"jon smyth": match  (' in out
    assert '"maria": ambiguous' in out
    assert '"living room lamp three": no_match' in out
    assert "Passed: all" in out


def test_build_works_without_pytorch_and_train_reports_its_absence(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from byname.cli import main; sys.exit(main())"

    def run_without_torch(*arguments):
        return subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path)

    assert run_without_torch("build", EXAMPLES[0]).returncode == 0
    assert "train extra" in run_without_torch("train", tmp_path).stderr

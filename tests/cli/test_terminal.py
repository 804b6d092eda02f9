"""Terminal output: the prompt, explanations and progress."""

import fcntl
import json
import os
import re
import select
import struct
import subprocess
import sys
import termios
from dataclasses import replace

import pytest

import byname
from byname.analysis.explain import Explainer
from byname.core.resolver import Resolver
from byname.core.results import Stage
from support.helpers import run_cli


class Terminal:
    def __init__(self, *arguments):
        self.master_descriptor, slave_descriptor = os.openpty()
        fcntl.ioctl(slave_descriptor, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "INPUTRC": os.devnull, "COLUMNS": "100"}
        command = [sys.executable, *map(str, arguments)]
        self.process = subprocess.Popen(
            command, stdin=slave_descriptor, stdout=slave_descriptor, stderr=slave_descriptor, env=environment
        )
        os.close(slave_descriptor)

    def read_until(self, expected):
        output = b""
        while expected.encode() not in output:
            assert select.select([self.master_descriptor], [], [], 60)[0], f"expected {expected!r}, received {output!r}"
            output += os.read(self.master_descriptor, 4096)
        return output.decode()

    def send_line(self, line, prompt="> "):
        os.write(self.master_descriptor, line.encode() + b"\n")
        return self.read_until(f"\n{prompt}")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.master_descriptor)


def test_resolve_at_a_terminal_prompts_and_keeps_settings(host_build):
    with Terminal("-m", "byname", "resolve", host_build) as terminal:
        assert "contacts" in terminal.read_until("\n> ")
        assert "\x1b[1;32mmatch" in terminal.send_line("jon smyth")
        assert "John Smith" in terminal.send_line("\x1b[A")
        assert "no catalog 'nope'" in terminal.send_line(":catalog nope")
        assert "must be an integer, got 'high'" in terminal.send_line(":strictness high")
        assert "no command :what" in terminal.send_line(":what")
        terminal.send_line(":catalog songs", "songs> ")
        assert "John Smith" not in terminal.send_line("jon smyth", "songs> ")
        terminal.send_line(":catalog")
        terminal.send_line(":explain", "explain> ")
        assert 'key "living room lamp 2"' in terminal.send_line("living room lamp two", "explain> ")
        os.write(terminal.master_descriptor, b"\4")
        assert terminal.process.wait(60) == 0


PROGRESS_SCRIPT = (
    "from byname.core.progress import show_progress as show\nimport time\n"
    "with show('Quick'): pass\nwith show('Slow'): time.sleep(1.6)"
)


def test_progress_is_shown_at_a_terminal_and_not_in_a_pipe():
    with (
        subprocess.Popen([sys.executable, "-c", PROGRESS_SCRIPT], stderr=subprocess.PIPE) as piped,
        Terminal("-c", PROGRESS_SCRIPT) as terminal,
    ):
        assert "Quick" not in terminal.read_until("Slow ... 00:01")
        assert piped.stderr.read() == b""


def run_explain(build, mention, *options):
    answer = json.loads(run_cli("resolve", build, mention, "--explain", "--json", *options)[1])
    return answer, answer.pop("stages")


def test_explain_describes_each_stage_and_does_not_change_the_answer(host_build):
    answer, explanations = run_explain(host_build, "Lounge lamb TWO")
    assert answer == byname.load(host_build).resolve("Lounge lamb TWO").to_json()
    first = {step["stage"]: step["lines"] for step in reversed(explanations)}
    assert [*first][::-1] == ["normalize", "lookup", "encode", "search", "rerank", "decide"]
    assert first["normalize"] == ['key "lounge lamb 2"']
    assert first["encode"][0].startswith('spoken as "lounge lamb two", code ')
    assert ['reworded as "living room lamb 2"'] in [step["lines"] for step in explanations]
    assert "Living Room Lamp 2" in explanations[-2]["lines"][1]


def test_explain_reports_the_threshold_that_the_strictness_sets(host_build):
    _, output, _ = run_cli("resolve", host_build, "jon smyth", "--explain", "--strictness", "16")
    assert re.search(r"match: the first has a probability of 9\d\.\d%, and a match needs 95\.2%", output)


def test_explain_reports_the_reason_for_no_match(host_build):
    stdout = run_cli("resolve", host_build, "--explain", "pond pump c", " ", "x" * 256, "\x1b[2J")[1]
    assert all(reason in stdout for reason in ("another number, letter", "is empty", "may have 255 bytes"))
    assert "\x1b" not in stdout


def test_explain_reports_the_device_cost_of_each_stage(m4_build):
    answer, explanations = run_explain(m4_build, "jon smyth", "--on", "emulator")
    assert sum(step["cost"] for step in explanations) == pytest.approx(answer["instructions"], rel=0.1)
    assert "OUTPUT DIFFERS" not in str(explanations)


def test_explain_reports_the_stage_where_a_device_differs(host_build):
    reference = byname.load(host_build)

    class Faulty(Resolver):
        catalogs = reference.catalogs

        def run_query(self, query, trace=None):
            answer = reference.run_query(query, trace := [] if trace is None else trace)
            trace[:] = [replace(step, checksum=0) if step.stage == Stage.ENCODE else step for step in trace]
            return answer

    explanations = Explainer(Faulty(), reference).resolve("jon smyth").stages
    assert {step.stage for step in explanations if "OUTPUT DIFFERS" in step.lines[-1]} == {"encode"}

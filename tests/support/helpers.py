"""Catalog generators, command runners and assertions that several test modules share."""

import csv
import random
import subprocess
import sys
from pathlib import Path

import byname
from byname.analysis.in_memory import index_catalogs
from byname.catalog.entries import Catalog, Entry
from byname.core.limits import MAX_TEXT
from byname.harness.verification import compare_answers

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted((ROOT / "examples").glob("*.csv"))
REMOTE = ROOT / "examples" / "remote"
KERNEL_TARGETS = ["host", "cortex-m0", "cortex-m4", "cortex-m55"]


def create_reference(model, names):
    catalog = Catalog("names", tuple(Entry(str(row), name) for row, name in enumerate(names, 1)))
    return index_catalogs(model, [catalog])


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows([header, *rows])
    return path


def write_names(path, names):
    return write_table(path, ["name"], ([name] for name in names))


def generate_word(rng):
    onsets = ["b", "br", "c", "ch", "d", "f", "g", "h", "k", "l", "m", "n", "p", "r", "s", "st", "t", "v", "w"]
    vowels = ["a", "e", "i", "o", "u", "ar", "en", "il", "or"]
    return "".join(rng.choice(onsets) + rng.choice(vowels) for _ in range(rng.randint(2, 3))).title()


def generate_person_names(count, seed=0):
    rng = random.Random(seed)
    given = [generate_word(rng) for _ in range(count // 10 + 5)]
    return [f"{rng.choice(given)} {generate_word(rng)}" for _ in range(count)]


def read_directory_files(output_directory):
    return {
        str(path.relative_to(output_directory)): path.read_bytes()
        for path in output_directory.rglob("*")
        if path.is_file()
    }


def run_command(*command, **options):
    """Run `command`, assert that it succeeds, and return its standard output."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_cli(*arguments, stdin=b"", **options):
    command = [sys.executable, "-m", "byname", *(a if isinstance(a, bytes) else str(a) for a in arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300, **options)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


TEXT_FRAGMENTS = """one two nine ten twelve twenty forty hundred thousand and oh point zero first second
    twentieth zeroth
    hundredth ii xiv st dr mr a i b n v kay zee bee see you double u
    the in my lounge lamp lights living room kitchen fridge fan front
    back left guest liz bob al william fm 88.1 105.1 1051 956 0 007 2 12 1,200 3.50 21st 2nd 1984 40000 ( ) [ ] : - –
    | feat. & + % . , ' ’ é ß İ ﬃ 東 京 한 が ж Σ ٣ ½ 😀 𝓐 𠀀 \u0301 \u200d ！ x smith jon""".split()  # noqa: SIM905


def truncate_text(text):
    return text.encode()[:MAX_TEXT].decode(errors="ignore")


def generate_random_unicode(rng):
    pieces = rng.choices(TEXT_FRAGMENTS, k=rng.choice((1, 2, 2, 3, 3, 4, 6, 12, 90)))
    return truncate_text("".join(piece + rng.choice(("", " ", " ", " ", " ")) for piece in pieces))


def assert_device_equals_reference(output_directory, target, queries):
    reference = byname.load(output_directory)
    with byname.load(output_directory, "host" if target == "host" else "emulator") as device:
        for query in queries:
            assert compare_answers(reference, device, query) is None

"""The reference and the C runtime take their words and rules from the language directory."""

import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import byname
from support.helpers import ROOT, generate_random_unicode, run_command, write_table

TWENTIES = "".join(f'\n2{digit} = ["veinti{end}", "vigesi{end}"]' for digit, end in enumerate("abcdefghi", 1))
# Replacements of lines, by file and key. They differ from English in every rule of grammar.toml.
CHANGED_VALUES = {
    "grammar.toml": {
        "decimal_separator": '","',
        "ordinal_suffixes": '["e", "er", "eme"]',
        "conjunction_after_tens": "true",
        "one_before_scale": "false",
        "year_pairs": "false",
        "frequency_words": '["ukw", "mhz"]',
        "words": '["y"]',
        "double_letter": '["v", "w"]',
        "definite_articles": '["le", "les"]',
        "plural_suffixes": '["n", "x"]',
        "min_plural_length": "5",
        "possessive_suffixes": "[]",
        "doubles_final_letter": "false",
        "featuring_markers": '["avec"]',
    },
    "lexicon.toml": {
        "number_conjunction": '"et"',
        "100": '["cent cents", "centieme"]',
        "20": '["twenty", "twentieth"]' + TWENTIES,
    },
}
NAMES = [
    ("Louis 14", ""),
    ("Henri the Fourth", ""),
    ("Les Halles", ""),
    ("The Doors", ""),
    ("Hello", "Les Rita"),
    ("Hello", "Rita Ora"),
    ("Kzqv 88,1 UKW", ""),
    ("Danse avec Somebody Altogether Different", ""),
    ("Lampe", ""),
    ("Anna", ""),
    ("Stop Pump", ""),
    ("Pump Y Left", ""),
    ("Pump A Left", ""),
]
EXPECTED = {
    "21er": {"key": "21#"},
    "2eme 3e": {"key": "2# 3#"},
    "21st": {"key": "21 street"},
    "1.200,5": {"key": "1200.5"},
    "thirty et one": {"key": "31"},
    "thirty et forty": {"key": "30 et 40"},
    "two cents et six": {"key": "206", "spoken_form": "two cent six"},
    "veintic": {"key": "23", "spoken_form": "veintic"},
    "vigesib": {"key": "22#", "spoken_form": "vigesib"},
    "145": {"spoken_form": "cent forty five"},
    "1984": {"spoken_form": "thousand nine cent eighty four"},
    "double vee see be": {"key": "wcb"},
    "double you see be": {"key": "double you see be"},
    "y see be": {"key": "y see be"},
    "a see be": {"key": "acb"},
    "louis le 14e": {"match": "Louis 14"},
    "hal": {"completions": ["Les Halles"]},
    "le hal": {"completions": ["Les Halles"]},
    "doo": {"completions": []},
    "hello rita": {"match": "Hello"},
    "kzqv": {"match": "Kzqv 88,1 UKW"},
    "danse": {"match": "Danse avec Somebody Altogether Different"},
    "lampen": {"match": "Lampe"},
}
# Compared between the backends only.
OTHER_TEXTS = ["henri 4", "anna's dog", "annas sister", "started pump", "stopped pump", "pump z left", "fanx", "lampx"]


def copy_package(directory, changed_values):
    """Copy the package into `directory` with `changed_values`, and return the environment that imports the copy."""
    package = shutil.copytree(Path(byname.__file__).parent, directory / "byname")
    for file_name, values in changed_values.items():
        path = package / "languages" / "en" / file_name
        text = path.read_text(encoding="utf-8")
        for key, value in values.items():
            text, count = re.subn(f"(?m)^{key} = .*", f"{key} = {value}", text)
            assert count == 1, key
        path.write_text(text, encoding="utf-8")
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(directory), str(ROOT / "tests")])}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("language"), random.Random(0)
    catalog_path = write_table(directory / "names.csv", ["name", "qualifier"], NAMES)
    texts = [*EXPECTED, *OTHER_TEXTS, *(generate_random_unicode(rng) for _ in range(100))]
    command = (sys.executable, "-m", "support.language_report", catalog_path, directory / "out")
    return json.loads(run_command(*command, input=json.dumps(texts), env=copy_package(directory, CHANGED_VALUES)))


def test_changed_data_determines_the_results_and_both_backends_have_equal_bits(report):
    assert {text: {field: report[text][field] for field in fields} for text, fields in EXPECTED.items()} == EXPECTED
    assert {text: result["different_stages"] for text, result in report.items() if result["different_stages"]} == {}


@pytest.mark.parametrize(
    ("file_name", "key", "value", "message"),
    [
        ("grammar.toml", "plural_suffixes", '["en"]', "words.plural_suffixes must match [a-z], got 'en'"),
        ("grammar.toml", "definite_articles", "[]", "words.definite_articles must be a list of 1 or more items"),
        ("lexicon.toml", "13", '["one", "x"]', "must be unique and in the letters a to z, got 'one'"),
    ],
)
def test_invalid_data_is_rejected_with_its_key_and_value(tmp_path, file_name, key, value, message):
    command = [sys.executable, "-c", "from byname.text import normalize, lexicon; lexicon.compile_lexicon()"]
    environment = copy_package(tmp_path, {file_name: {key: value}})
    process = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert process.returncode
    assert message in process.stderr

"""A build's summary, report.json and report.html."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import byname
from byname.analysis.evaluation import Ratio
from byname.analysis.review import analyze_build
from byname.analysis.review.estimate import compute_confidence_interval
from byname.catalog.entries import Catalog, Entry
from byname.image.read import Image
from byname.image.write import write_image
from support.helpers import EXAMPLES, generate_person_names, run_cli, write_table

UNSAFE_TEXTS = [
    "<script>document.title='run'</script>",
    '"><img src=x onerror=alert(1)> {{ 7*7 }}',
    "\x1b[31m</table>\u202e",
]
HOME_ROWS = [
    ("light.porch_left", "Porch Lamp", "", ""),
    ("light.porch_right", "porch lamp", "", ""),
    ("t1", "Temperature", "", "Kitchen"),
    ("t2", "Temperature", "", "Loft"),
    ("jon", "Jon Smith", "boss", ""),
    ("john", "John Smith", "boss", ""),
    ("b", "Pump B", "", ""),
    ("d", "Pump D", "", ""),
    ("15", "Room 15", "", ""),
    ("50", "Room 50", "", ""),
    ("1", "Desk Lamp 1", "", ""),
    ("2", "Desk Lamp 2", "", ""),
    ("q", "???", "", ""),
    ("w", "Washing Machine", "washing machine", ""),
]


@pytest.fixture(scope="module")
def home_build(tmp_path_factory):
    directory = tmp_path_factory.mktemp("home")
    return byname.build(
        write_table(directory / "home.csv", ["id", "name", "synonyms", "qualifier"], HOME_ROWS), directory / "out"
    )


def analyze_entries(model, entries):
    catalogs = [Catalog("names", tuple(entries))]
    return analyze_build(catalogs, model, Image(write_image(catalogs, model), model.hash))


def list_ids(listing):
    return [[name.entry.id for name in group.names] for group in listing.groups]


def list_suggestions(listing):
    return [
        (suggestion.name.entry.id, suggestion.action, suggestion.text)
        for group in listing.groups
        for suggestion in group.suggestions
    ]


def test_analysis_finds_each_confusion_kind_without_false_positives(home_build):
    assert {kind: list_ids(listing) for kind, listing in vars(home_build.review.confusions).items()} == {
        "same": [["light.porch_left", "light.porch_right"], ["jon", "john"]],
        "alike": [["jon", "john"]],
        "rhyming": [["b", "d"], ["15", "50"]],
        "qualified": [["t1", "t2"]],
        "unsayable": [["q"]],
    }


def test_suggestions_use_the_fields_of_an_entry(home_build):
    confusions = home_build.review.confusions
    assert list_suggestions(confusions.same) == [
        ("light.porch_left", "rename", "Porch Lamp Left"),
        ("light.porch_right", "rename", "porch lamp Right"),
        ("john", "remove synonym", "boss"),
    ]
    assert list_suggestions(confusions.rhyming) == [
        ("b", "add synonym", "Pump Bravo"),
        ("d", "add synonym", "Pump Delta"),
        ("50", "rename", "Room 50 Yellow"),
    ]


def test_applied_suggestions_remove_duplicate_names(home_build, tmp_path):
    entries = {entry.id: entry for entry in home_build.catalogs[0].entries}
    suggestions = [
        suggestion
        for listing in vars(home_build.review.confusions).values()
        for suggestion in list_suggestions(listing)
    ]
    for id_, action, text in suggestions:
        changes = {"rename": {"name": text}, "add synonym": {"synonyms": (text,)}, "remove synonym": {"synonyms": ()}}
        entries[id_] = replace(entries[id_], **changes.get(action, {}))
    rows = [(entry.id, entry.name, "|".join(entry.synonyms), entry.qualifier) for entry in entries.values()]
    fixed_build = byname.build(
        write_table(tmp_path / "a.csv", ["id", "name", "synonyms", "qualifier"], rows), tmp_path / "o"
    )
    assert fixed_build.review.confusions.same.count == 0
    resolver = byname.load(fixed_build.folder)
    for id_, action, text in suggestions:
        answer = resolver.resolve(text)
        assert (answer.status, answer.candidates[0].id) == ("match", "jon" if action == "remove synonym" else id_)


def test_similar_pair_is_found_among_thousands_of_names(model):
    people = generate_person_names(5000)
    people[17], people[4321] = "Marguerite Featherstonehaugh", "Margueritte Featherstonehaugh"
    analysis = analyze_entries(model, (Entry(str(row), name) for row, name in enumerate(people)))
    assert ["17", "4321"] in list_ids(analysis.confusions.alike)
    assert len(analysis.estimate.overall.outcomes) == 400


def test_estimate_falls_with_duplicate_names(model):
    people = generate_person_names(40)
    distinct = analyze_entries(model, (Entry(str(row), name) for row, name in enumerate(people))).estimate.overall
    fourfold = analyze_entries(model, (Entry(str(row), people[row // 4]) for row in range(40))).estimate.overall
    assert distinct.recall_at_1.percent > 90
    assert fourfold.recall_at_1.percent < 40
    assert compute_confidence_interval(Ratio(50, 100)) == pytest.approx((40.38, 59.62), abs=0.01)


def test_catalog_of_unpronounceable_names_has_a_report(tmp_path):
    status, stdout, _ = run_cli("build", write_table(tmp_path / "a.csv", ["name"], [["???"]]), cwd=tmp_path)
    assert (status, 'Names with no pronounceable text: 1, such as "???"' in stdout, "Recall" in stdout) == (
        0,
        True,
        False,
    )


def test_long_confusion_list_is_truncated_and_counted(tmp_path):
    names = [[name] for name in dict.fromkeys(generate_person_names(400))][:300] * 2 + [["Lamp"]] * 500
    page = (
        byname.build(write_table(tmp_path / "a.csv", ["name"], names), tmp_path / "o").folder / "report.html"
    ).read_text()
    assert all(part in page for part in ('class="badge">301<', "The first 200 are listed", "and 494 more"))
    assert len(page) < 200_000


def test_summary_lists_memory_usage_and_the_next_command(tmp_path):
    catalog = write_table(tmp_path / "a.csv", ["name", "phone"], [["Lamp", "1"], ["Lamp", "2"]])
    status, stdout, stderr = run_cli("build", catalog, "--target", "cortex-m4", "-o=-my out", cwd=tmp_path)
    report = json.loads((tmp_path / "-my out" / "report.json").read_text())
    assert (status, stderr, "\x1b" in stdout) == (0, "", False)
    for title in ("flash", "ram"):
        usage = report["memory"][title]
        table = re.search(rf"^{title} +{usage['total']:,} of {usage['capacity']:,} bytes.*\n((  .*\n)+)", stdout, re.M)[
            1
        ]
        assert sum(int(line.split()[-1].replace(",", "")) for line in table.splitlines()) == usage["total"]
    assert stdout.startswith("a: 2 entries\n  columns not used: phone\n")
    assert 'Duplicate names: 1, such as "Lamp"' in stdout
    assert stdout.endswith("Next: byname verify './-my out'\n")


def test_summary_omits_firmware_that_was_not_built(tmp_path):
    status, stdout, _ = run_cli("build", EXAMPLES[0], "--target", "esp32", cwd=tmp_path, env={"PATH": ""})
    assert (status, "firmware" in stdout) == (0, False)
    assert stdout.endswith("a test project and report.html to byname-out\n\nNext: byname resolve byname-out\n")


def test_json_option_prints_only_the_report(tmp_path):
    catalog = write_table(tmp_path / "a.csv", ["Title", "Artist"], [["Iris", "Dolls"], ["Iris", "Cats"]])
    columns = ["--column", "name=Title", "--column", "qualifier=Artist"]
    status, stdout, stderr = run_cli("build", catalog, "--json", *columns, cwd=tmp_path)
    assert (status, stderr) == (0, "")
    assert json.loads(stdout) == json.loads((tmp_path / "byname-out" / "report.json").read_text())
    assert json.loads(stdout)["confusions"]["qualified"]["groups"][0]["mends"][1]["text"] == "Iris Cats"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, value in attributes if not (name == "href" and value.startswith("#"))}

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def unsafe_page(tmp_path_factory):
    directory = tmp_path_factory.mktemp("unsafe")
    rows = [(f"{text}{copy}", text, f"{text} x", text, "") for text in UNSAFE_TEXTS for copy in "12"]
    catalog = write_table(
        directory / "<b onclick=x>{{ 1 }}.csv", ["id", "name", "synonyms", "qualifier", "<iframe>"], rows
    )
    return byname.build(catalog, directory / "out").folder / "report.html"


def check_is_text(html):
    page = Page(html)
    assert page.tags.isdisjoint({"script", "img", "iframe", "link"})
    assert page.attributes <= {"lang", "charset", "name", "content", "http-equiv", "class", "id", "style"}
    assert all(
        text in page.text for text in (*UNSAFE_TEXTS[:2], r"\x1b[31m</table>\u202e", "<b onclick=x>{{ 1 }}", "estimate")
    )


def test_report_page_is_self_contained_and_escapes_catalog_text(unsafe_page):
    check_is_text(unsafe_page.read_text(encoding="utf-8"))


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_report_page_escapes_catalog_text_in_a_browser(unsafe_page, tmp_path):
    disabled_features = "gpu quic background-networking component-update sync"
    flags = [
        "--headless",
        "--no-first-run",
        f"--user-data-dir={tmp_path}",
        *(f"--disable-{x}" for x in disabled_features.split()),
    ]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    process = subprocess.run(["chromium", *flags, "--dump-dom", unsafe_page.as_uri()], capture_output=True, timeout=120)
    check_is_text(process.stdout.decode())

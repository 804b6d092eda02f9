"""The committed page matches the stored results, and each section runs on a small data directory."""

import importlib
import json
import random

import pytest

from byname.text.perturb import generate_variant
from support.helpers import ROOT, generate_person_names, write_table

NAMES = generate_person_names(12)
NBEST_SUITES = ("callers_nbest", "callers_spelled", "callers_pl")
# The other sections need training, TFLite Micro's library or an hour of fuzzing.
TESTED_SECTIONS = [
    path.stem
    for path in sorted((ROOT / "benchmarks" / "results").glob("*.json"))
    if path.stem not in ("smaller", "tuning", "tflm", "fuzzing")
]


@pytest.fixture(scope="module")
def import_script():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.syspath_prepend(ROOT / "benchmarks")
        yield importlib.import_module


@pytest.fixture(scope="module")
def workspace(import_script, tmp_path_factory):
    """Every suite has the same 12 names, so that all share the cached objects of one image."""
    rng, directory = random.Random(0), tmp_path_factory.mktemp("data")
    queries = [(generate_variant(name, rng), id_, "misheard") for id_, name in enumerate(NAMES, 1)]
    files = {"train/names/albums.tsv": (["name"], zip(generate_person_names(40, seed=1)))}
    files["transcripts.tsv"] = ["mention", "name"], [(f"{name}x", name) for name in NAMES]
    for suite in (*import_script("workspace").DOMAINS, *import_script("accuracy").OTHER_SUITES, *NBEST_SUITES):
        files[f"suites/{suite}/catalog.tsv"] = ["id", "name"], enumerate(NAMES, 1)
        files[f"suites/{suite}/queries.tsv"] = ["mention", "id", "kind"], queries
    for linking_set in import_script("context").LINKING_SETS:
        entries = [(index, NAMES[index // 2], f"{name}s", index, name) for index, name in enumerate(NAMES)]
        links = [(NAMES[index // 2], name, index) for index, name in enumerate(NAMES)] + [(NAMES[0], "unrelated", "")]
        files[f"linking/{linking_set}/catalog.tsv"] = ["id", "name", "synonyms", "popularity", "description"], entries
        files[f"linking/{linking_set}/test.tsv"] = ["mention", "context", "id"], links
    for name, (header, rows) in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        write_table(directory / name, header, rows)
    options = import_script("run").parse_arguments([str(directory), f"--transcripts={directory / 'transcripts.tsv'}"])
    return import_script("workspace").Workspace(directory, tmp_path_factory.mktemp("temp"), options)


@pytest.fixture
def small_sample_sizes(import_script, monkeypatch):
    shapes = import_script("shapes")
    for script, settings in {
        "accuracy": {"CATALOG_SIZES": (3,)},
        "context": {"PRE_FILTERS": {"no pre-filter": (1000, [1.0]), "top 7": (7, [0.56])}},
        "instructions": {"SEARCH_STEP_COUNT": 2, "OTHER_CORES": {"M55": ("cortex-m4", 0.5)}},
        "queries": {"SONG_COUNT": 40, "TYPED_NAME_COUNT": 2},
        "shapes": {"CHANGE_COUNT": 3, "generate_shapes": _select_shape(shapes.generate_shapes, "CJK")},
        "timing": {"REPEAT_COUNT": 1, "BUILD_GOALS": {"places_100k": 45}},
        "updates": {"SCENARIOS": ((12, 0), (6, 6))},
    }.items():
        for name, value in settings.items():
            monkeypatch.setattr(import_script(script), name, value)


def _select_shape(generate_shapes, shape):
    return lambda workspace: {shape: generate_shapes(workspace)[shape]}


def test_committed_documents_equal_rendered_results(import_script):
    page = import_script("page")
    assert set(page.load_results()) == set(import_script("run").SECTIONS)
    for path, text in page.render_documents(page.load_results()).items():
        assert path.read_text(encoding="utf-8") == text, "run `python benchmarks/run.py` to render it again"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"value": 30, "maximum": 30}, "30 (goal ≤ 30)"),
        ({"value": 31, "maximum": 30}, "**31 (misses goal ≤ 30)**"),
        ({"value": 2.5, "minimum": 2.5}, "2.5 (goal ≥ 2.5)"),
        ({"value": 2.49, "minimum": 2.5}, "**2.49 (misses goal ≥ 2.5)**"),
    ],
)
def test_goal_cell_states_whether_goal_is_missed(import_script, cell, expected):
    assert import_script("page").format_cell(cell) == expected


@pytest.mark.usefixtures("small_sample_sizes")
@pytest.mark.parametrize("section", TESTED_SECTIONS)
def test_section_measures_every_table_that_page_renders(section, import_script, workspace, tmp_path):
    run, page = import_script("run"), import_script("page")
    results, tables = page.load_results(), run.measure_section(section, workspace)
    assert set(tables) >= set(results[section]["tables"])
    results[section] = json.loads(run.format_result(tables, "9.9.9", "test machine"))
    assert results[section]["tables"] == tables
    text = page.render_documents(results)[ROOT / "docs" / "benchmarks.md"]
    assert f"| 9.9.9 | test machine | {section} |" in text
    if section in run.PLOTS:
        assert all(axes.lines for axes in run.PLOTS[section][1](tables).axes)
    if section == "instructions":  # the M4 substitutes for the M55, so it must miss the goal of half the instructions
        assert "instructions: contacts, M55, Median" in text
        assert tables["instructions"]["contacts, M55"]["Maximum"] == tables["instructions"]["contacts, M4"]["Maximum"]
    if section == "context":  # each name has two entries, and only the context distinguishes them
        assert tables["context"]["Accuracy: without / with context"]["bible"][0] == 50


def test_smaller_search_with_unlimited_tree_equals_exhaustive_search(import_script, workspace, model):
    smaller = import_script("smaller")
    suite = smaller.read_suite(workspace, "books", model.tables, ["misheard"])
    embeddings = smaller.Embeddings(*(smaller.embed_texts(model, texts) for texts in (suite.keys, suite.mentions)))
    recall, count = smaller.measure_search(suite, embeddings, None)
    assert (recall > 50, count) == (True, len(suite.keys))
    assert smaller.measure_search(suite, embeddings, smaller.SeededTree(spill=1, budget=0), 12)[0] == pytest.approx(
        recall
    )


def test_section_without_required_option_is_rejected(import_script, workspace, capsys):
    with pytest.raises(SystemExit):
        import_script("run").main([str(workspace.data_directory), "--section", "recognizer"])
    assert "--section recognizer requires --transcripts" in capsys.readouterr().err


def test_answer_dump_has_one_line_per_query(import_script, workspace, tmp_path):
    import_script("dump_answers").main([str(workspace.data_directory), str(tmp_path / "answers"), "--suite", "books"])
    suites, answers = zip(*(line.split("\t") for line in (tmp_path / "answers").read_text().splitlines()), strict=True)
    assert suites == ("books",) * len(NAMES)
    assert json.loads(answers[0])["candidates"][0]["name"] == NAMES[0]

import json
import random

import numpy as np
import pytest

import byname
from byname import BynameError, ContextOptions
from byname.image.packed import MAX_WIDTH
from byname.image.popularity import compute_log_popularity, encode_popularity
from byname.image.signatures import create_lsh_array, project_words
from support.helpers import ROOT, generate_word, run_cli, write_names, write_table

PLACES = ROOT / "examples" / "context" / "places.csv"
COLUMNS = ["name", "popularity", "description"]


@pytest.fixture(scope="module", params=[ContextOptions(), ContextOptions("lsh", 1024)], ids=["keywords", "lsh"])
def places(tmp_path_factory, request):
    return byname.build(PLACES, tmp_path_factory.mktemp("places"), context=request.param).folder


def get_first_candidate(answer):
    return answer.status, answer.candidates[0].id


def load_reference(tmp_path, rows, **options):
    return byname.load(byname.build(write_table(tmp_path / "n.csv", COLUMNS, rows), tmp_path / "out", **options).folder)


@pytest.mark.parametrize("on", ["reference", "host"])
def test_context_selects_among_duplicate_names(places, on):
    with byname.load(places, on) as resolver:
        for mention in ("cambridge", "came bridge"):
            assert get_first_candidate(resolver.resolve(mention)) == ("ambiguous", "cambridge-uk")
            mention_text = "from Boston across the Charles, in Massachusetts"
            assert get_first_candidate(resolver.resolve(mention, context=mention_text)) == ("match", "cambridge-ma")
        assert get_first_candidate(resolver.resolve("melbourne")) == ("match", "melbourne-au")
        mention_text = "rocket launches on Florida's Space Coast, Florida, near Orlando"
        assert resolver.resolve("melburn", context=mention_text).candidates[0].id == "melbourne-fl"
        for empty in ("", " ", "of the ?"):
            assert resolver.resolve("portland", context=empty) == resolver.resolve("portland")


def test_context_has_no_length_limit_and_may_be_split_inside_a_character(places):
    context = "é" * 255 + " x " + " ".join(["café 東京 nothing"] * 4000) + " Maine lobster"
    with byname.load(places, "host") as device:
        assert device.resolve("portland", context=context) == byname.load(places).resolve("portland", context=context)


def test_resolve_command_reads_a_context_after_a_tab(places):
    lines = b"cambridge\tBoston Massachusetts Charles\ncambridge\n"
    out = run_cli("resolve", places, "--json", "--context", "punting colleges in England", stdin=lines)[1]
    assert [json.loads(line)["candidates"][0]["id"] for line in out.splitlines()] == ["cambridge-ma", "cambridge-uk"]


def test_strict_query_rejects_a_name_whose_context_differs(places):
    resolver = byname.load(places)
    assert resolver.resolve("york", context="a town in Pennsylvania").status == "match"
    assert resolver.resolve("york", context="a town in Pennsylvania", strictness=32).status == "no_match"
    assert resolver.resolve("york", context="the walled city in Yorkshire", strictness=32).status == "match"
    assert resolver.resolve("york", strictness=32).status == "match"


def test_popularity_orders_ties_and_decides_only_with_a_large_ratio(tmp_path):
    rows = [("Alex", 1000, ""), ("Alex", 1001, ""), ("Sam", 2, ""), ("Sam", 90, ""), ("Kim", 5, ""), ("Kim", 5, "")]
    resolver = load_reference(tmp_path, rows)
    answers = [get_first_candidate(resolver.resolve(name)) for name in ("alex", "sam", "kim")]
    assert answers == [("ambiguous", "2"), ("match", "4"), ("ambiguous", "5")]


def test_fractional_popularity_ranks_as_counts_do(tmp_path):
    assert get_first_candidate(load_reference(tmp_path, [("Sam", 0.01, ""), ("Sam", 0.95, "")]).resolve("sam")) == (
        "match",
        "2",
    )


def test_popularity_never_outweighs_a_clearly_better_name(tmp_path):
    rows = [("Hello", 0, ""), ("Hello (Live)", 10**14, ""), ("Marian Webb", 0, ""), ("Martin Webb", 10**14, "")]
    resolver = load_reference(tmp_path, [*rows, ("Other", 10**7, "")])
    assert [resolver.resolve(mention).candidates[0].id for mention in ("hello", "marien web")] == ["1", "3"]


def test_context_applies_to_first_names_and_names_with_brackets(tmp_path):
    rng = random.Random(0)
    rows = [
        (f"Alex {generate_word(rng)}", "", f"{generate_word(rng)} {trade}") for trade in ["tutor"] * 9 + ["plumber"]
    ]
    resolver = load_reference(tmp_path, [*rows, ("Perth", "", "Australia"), ("Perth (Scotland)", "", "Tay, Highlands")])
    assert resolver.resolve("alex").status == "ambiguous"
    assert get_first_candidate(resolver.resolve("alex", context=rows[-1][2] + " " + rows[-1][0])) == ("match", "10")
    assert resolver.resolve("perth", context="Scotland: the Tay and the Highlands").candidates[0].id == "12"


def test_catalog_without_popularity_is_not_penalized(tmp_path):
    rated = write_table(tmp_path / "a.csv", COLUMNS, [("Hello", 10**6, ""), ("A", 1, ""), ("B", 1, "")])
    built = byname.build([rated, write_names(tmp_path / "b.csv", ["Hello"])], tmp_path / "out")
    assert byname.load(built.folder).resolve("hello").status == "ambiguous"


@pytest.mark.parametrize("method", ["keywords", "lsh"])
def test_last_of_many_duplicates_passes_the_pre_filter_on_its_context(method, tmp_path):
    rng = random.Random(1)
    rows = [("Zechariah", 80 - row, " ".join(generate_word(rng) for _ in range(12))) for row in range(80)]
    resolver = load_reference(tmp_path, [*rows, ("Zechariah", 0, "")], context=ContextOptions(method))
    for mention in ("zechariah", "zack a riah"):
        assert resolver.resolve(mention, context=rows[-1][2]).candidates[0].id == "80"


def test_pre_filter_drops_unpopular_dissimilar_entries(tmp_path):
    rows = [("Sam", 9 - row, word) for row, word in enumerate(["red", "green", "blue", "pink"])]
    resolver = load_reference(tmp_path, rows, context=ContextOptions(top=2))
    assert sorted(entry.id for entry in resolver.resolve("sam", context="pink").candidates) == ["1", "2", "4"]


def test_catalogs_without_popularity_or_description_have_no_overhead(tmp_path):
    blank = byname.build(write_table(tmp_path / "n.csv", COLUMNS, [("Sam", "", "")]), tmp_path / "blank").folder
    plain = byname.build(write_names(tmp_path / "n.csv", ["Sam"]), tmp_path / "plain").folder
    assert (blank / "catalog.bin").read_bytes() == (plain / "catalog.bin").read_bytes()
    assert "#define BYNAME_WITH_CONTEXT 0" in (blank / "include" / "byname_config.h").read_text()
    with byname.load(plain, "host") as device:
        assert device.resolve("sam", context="anything") == byname.load(plain).resolve("sam")


def test_lsh_array_has_prime_length_no_bias_and_strided_rows():
    for bits in (256, 4096):
        array = create_lsh_array(bits)
        assert len(array) > bits
        assert all(len(array) % divisor for divisor in range(2, 129))
        assert array.sum(dtype=int) == 0
    array, hashed = create_lsh_array(64), 0xDEADBEEF
    row = [array[(hashed // 2053 + index * (hashed % 2052 + 1)) % 2053] for index in range(64)]
    assert project_words(array, [hashed, hashed], 64).tolist() == [2 * int(value) for value in row]


def test_popularity_codes_are_monotonic_and_logarithmic():
    counts = sorted({*range(100), *(int(1.7**power) for power in range(64))})
    codes = [encode_popularity(count) for count in counts]
    assert codes == sorted(set(codes))
    assert np.abs(np.array([*map(compute_log_popularity, codes)]) / 16 - np.log1p(counts)).max() < 0.4
    assert encode_popularity(10**30) < 1 << MAX_WIDTH


@pytest.mark.parametrize("options", [{"method": "x"}, {"bits": 100}, {"top": 0}, {"threshold": 2}])
def test_invalid_options_are_rejected(options):
    with pytest.raises(BynameError):
        ContextOptions(**options)

"""After random changes, a device and the reference return equal results."""

import random
from dataclasses import replace

import pytest

import byname
from byname import AddSynonym, ChangeError, Clear, DropChanges, Install, Put, Remove, RemoveSynonym, Uninstall
from byname.core.resolver import PrefixQuery, Query, SentenceQuery
from byname.harness.connect import connect_device
from byname.harness.verification import compare_answers
from byname.output.directory import open_build_directory
from byname.output.saved_changes import load_store, save_store
from byname.reference.resolver import Reference
from byname.text.perturb import generate_variant
from support.helpers import generate_person_names, write_table

PEOPLE = generate_person_names(60)
NAMES = [
    *PEOPLE,
    "Hello",
    "Hello",
    "Hello (Live)",
    "The Wall: Part II",
    "Lounge Lamp 2",
    "KQED 88.5 FM",
    "東京都",
    "Liz Moss",
]
WORDS = ["river", "stone", "piano", "jazz", "market", "winter", "garden", "train", "poet", "north"]
COLUMNS = ["id", "name", "synonyms", "tags", "qualifier", "description", "popularity"]
KINDS = {
    "plain": {"columns": 3},
    "rich": {"columns": 7, "features": ["updates"], "speller": "words"},
    "lsh from a card": {"columns": 7, "features": ["reader"], "context": byname.ContextOptions("lsh")},
    "features unused by the image": {"columns": 2, "features": ["popularity", "context", "qualifiers"]},
    "the paper's tree": {"columns": 2, "tree": byname.SeededTree()},
}


def generate_item(rng, rich, catalogs=("people", "things")):
    def choose_sometimes(value, none=""):
        return value if rng.random() < 0.4 else none

    item = Put(f"id{rng.randrange(40)}", rng.choice(NAMES), rng.choice(catalogs))
    item = replace(
        item,
        synonyms=choose_sometimes(tuple(rng.sample(NAMES, 2)), ()),
        tags=choose_sometimes(tuple(rng.sample("abc", 2)), ()),
    )
    more = {
        "qualifier": choose_sometimes(rng.choice(("Adele", "The Studio"))),
        "popularity": choose_sometimes(10 ** rng.randrange(9), 0),
    }
    return (
        replace(item, description=choose_sometimes(" ".join(rng.choices(WORDS, k=rng.choice((3, 70))))), **more)
        if rich
        else item
    )


def build_random(rng, output_directory, columns, **options):
    items = {(item.catalog, item.id): item for item in (generate_item(rng, True) for _ in range(50))}.values()
    output_directory.mkdir()
    files = []
    for name in ("people", "things"):
        rows = [
            [i.id, i.name, "|".join(i.synonyms), "|".join(i.tags), i.qualifier, i.description, i.popularity][:columns]
            for i in items
            if i.catalog == name
        ]
        files.append(write_table(output_directory / f"{name}.csv", COLUMNS[:columns], rows))
    (output_directory / "patterns.txt").write_text("call {people}\nplay {things} [now]\n")
    return byname.build(
        files, output_directory / "out", patterns=output_directory / "patterns.txt", **options
    ).folder, [*items]


def generate_change(rng, rich, compiled, images):
    item = generate_item(rng, rich, ("people", "things", "people", "things", "later"))
    drop = rng.random() < 0.2
    changes = {
        item: 50,
        rng.choice(compiled) if rich else item: 8,
        Remove(item.id, item.catalog): 25,
        AddSynonym(item.id, rng.choice(NAMES[-10:]), item.catalog): 15,
        RemoveSynonym(item.id, rng.choice(NAMES[-10:]), item.catalog): 15,
        Clear(rng.choice(("", item.catalog, item.catalog))): 0.7,
        Install(rng.choice(images), drop): 2,
        Uninstall(drop): 1,
        DropChanges(): 0.5,
    }
    return rng.choices([*changes], [*changes.values()])[0]


def generate_query(rng, catalogs):
    name = rng.choice(NAMES)
    mention_text = rng.choice(
        (name, generate_variant(name, rng), generate_variant(name, rng), name.split()[0], f"{name} by adele")
    )
    query = Query(
        mention_text, rng.choice((None, None, *catalogs)), context=" ".join(rng.sample(WORDS, rng.choice((0, 3))))
    )
    query = rng.choice(
        (query, query, replace(query, tags=("a",)), replace(query, accept=lambda _, id_: id_[-1] in "1357"))
    )
    fields = vars(query)
    return rng.choice(
        (
            query,
            query,
            SentenceQuery(**fields | {"mention": f"{rng.choice(('call', 'play'))} {mention_text}"}),
            PrefixQuery(**fields | {"mention": name[: rng.randrange(3)]}, words=rng.random() < 0.5, limit=3),
        )
    )


def get_outcome(apply, change):
    try:
        return apply(change)
    except ChangeError as error:
        return error.code


def assert_equal_results(rng, store, device, queries):
    reference = Reference(store.model, store.create_view())
    device.image, device.catalogs = reference.image, reference.catalogs
    assert [*device.entries()] == [*reference.entries()]
    assert device.updater.matches_store(store)
    for query in (generate_query(rng, reference.catalogs) for _ in range(queries)):
        assert compare_answers(reference, device, query) is None
        if isinstance(query, PrefixQuery) and (cursor := reference.run_query(query).cursor):
            assert compare_answers(reference, device, replace(query, cursor=cursor)) is None


def run_random_changes(tmp_path, seed, kind, steps, location="host", **options):
    rng, options = random.Random(seed), KINDS[kind] | options
    rich = options["columns"] == 7 or "qualifiers" in options.get("features", ())
    path, compiled = build_random(rng, tmp_path / "first", **options)
    other, _ = build_random(rng, tmp_path / "second", **options | {"target": "host"})
    images = [(output_directory / "catalog.bin").read_bytes() for output_directory in (path, other)]
    output_directory = open_build_directory(path)
    store, erases = load_store(output_directory), 0
    with connect_device(output_directory, location) as device:
        for step in range(1, steps + 1):
            change = generate_change(rng, rich, compiled, images)
            expected, actual = get_outcome(store.apply_change, change), get_outcome(device.updater.apply_change, change)
            if not isinstance(expected, bool):
                assert actual == expected, change
            elif not isinstance(change, Uninstall | DropChanges):
                assert bool(actual.programs) == expected, change
                erases += actual.erases
            if step % 50 == 0:
                device.updater.restart_device()
            if step % 20 == 0:
                assert_equal_results(rng, store, device, 15)
    save_store(output_directory, store)
    with connect_device(output_directory, location) as fresh:
        assert_equal_results(rng, load_store(output_directory), fresh, 20)
    return erases


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "plain"])
def test_random_changes_agree_with_the_reference(tmp_path, kind):
    assert run_random_changes(tmp_path, 1, kind, 400) > 10


def test_random_changes_agree_with_the_reference_on_microbit_flash(tmp_path):
    assert run_random_changes(tmp_path, 2, "plain", 200, "emulator", target="microbit", model="small") > 10

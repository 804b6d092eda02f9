"""Seeded property tests: the C answers as the reference does, whatever the text."""

import random

import pytest

import byname
from byname.core.resolver import Query
from byname.image import tree
from byname.text.perturb import generate_variant
from support.helpers import (
    KERNEL_TARGETS,
    assert_device_equals_reference,
    generate_person_names,
    generate_random_unicode,
    write_names,
    write_table,
)


def generate_code_points(rng):
    points = (rng.randrange(1, rng.choice((0x80, 0x600, 0x3400, 0x10000, 0x20000, 0x110000))) for _ in range(40))
    return "".join(chr(point) for point in points if not 0xD800 <= point < 0xE000)[: rng.randint(1, 40)]


@pytest.mark.parametrize("target", KERNEL_TARGETS)
def test_device_equals_the_reference_on_random_unicode(target, tmp_path):
    rng = random.Random(target)
    names, files = [], []
    for number, size in enumerate((1, 40, 300)):
        catalog_names = [
            text
            for _ in range(size)
            if (text := rng.choice((generate_random_unicode, generate_code_points))(rng).strip())
        ] or ["x"]
        rows = [
            (f"id {row}", name, generate_random_unicode(rng) if row % 5 == 0 else "")
            for row, name in enumerate(catalog_names)
        ]
        files.append(write_table(tmp_path / f"{number}.csv", ["id", "name", "synonyms"], rows))
        names += catalog_names
    makers = (
        generate_random_unicode,
        generate_random_unicode,
        generate_code_points,
        lambda r: r.choice(names),
        lambda r: generate_variant(r.choice(names), r),
    )
    queries = (
        Query(rng.choice(makers)(rng), rng.choice((None, None, "0", "2")), rng.randint(-200, 200))
        for _ in range(2500 if target == "host" else 400)
    )
    model = "small" if target == "cortex-m0" else "default"  # for its flash
    directory = byname.build(files, tmp_path / "out", target=target, model=model).folder
    assert_device_equals_reference(directory, target, queries)


def test_device_equals_the_reference_on_names_that_end_in_numbers(tmp_path):
    texts = [
        f"{start} {end}" for start in ("Rocky", "the", "Henry the") for end in ("V", "I", "x", "8", "eighth", "5th")
    ]
    output_directory = byname.build(write_names(tmp_path / "names.csv", texts[::2]), tmp_path / "out").folder
    assert_device_equals_reference(output_directory, "host", map(Query, texts))


def test_device_equals_the_reference_on_short_ideographic_names(tmp_path):
    rng = random.Random(0)
    texts = ["".join(rng.choices("東京大阪山川田中がく𠀀", k=rng.randint(1, 6))) for _ in range(900)]
    output_directory = byname.build(write_names(tmp_path / "names.csv", texts[:600]), tmp_path / "out").folder
    assert_device_equals_reference(output_directory, "host", map(Query, texts))


def test_device_equals_the_reference_on_every_folding_table_range(host_build, model):
    starts = (model.tables.folding.runs >> 3).tolist()
    points = sorted({point for start in starts for point in (start - 1, start, start + 1) if point >= 0})
    chars = [chr(point) for point in points if not 0xD800 <= point < 0xE000]
    assert_device_equals_reference(
        host_build, "host", (Query("".join(chars[index : index + 12])) for index in range(0, len(chars), 12))
    )


@pytest.mark.parametrize(("most_children", "levels"), [(tree.MAX_CHILDREN, 2), (200, 3), (6, 5)])
def test_device_equals_the_reference_on_wide_and_deep_trees_with_duplicates(
    tmp_path, monkeypatch, most_children, levels
):
    monkeypatch.setattr(tree, "MAX_CHILDREN", most_children)
    rng = random.Random(0)
    names = [*generate_person_names(16_000), *["Same Name"] * 500]
    output_directory = byname.build(write_names(tmp_path / "names.csv", names), tmp_path / "out").folder
    assert len([*byname.load(output_directory).image.tree.iterate_levels(0)]) >= levels
    mentions = [*(generate_variant(name, rng) for name in rng.sample(names, 300)), "same name", "saim name", "same"]
    assert_device_equals_reference(output_directory, "host", map(Query, mentions))

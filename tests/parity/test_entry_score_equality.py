"""Seeded property tests: with every column and option, the C answers as the reference does."""

import random

import pytest

import byname
from byname.core.resolver import Query
from byname.text.perturb import generate_variant
from support.helpers import assert_device_equals_reference, generate_random_unicode, generate_word, write_table

PREPOSITIONS = ["by", "by the", "in the", "at", "of my", ""]
COLUMNS = ["name", "synonyms", "qualifier", "tags", "popularity", "description"]


def generate_duplicate_rows(rng, size, words, rated=True):
    """Return `size` rows with few distinct names."""
    names = [" ".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(size // 4)]
    names += [f"{name} (Live)" for name in names[:5]] + [generate_random_unicode(rng).strip() or "x" for _ in range(5)]
    return [
        (
            rng.choice(names[: rng.choice((2, size))]),
            rng.choice(("", "", rng.choice(names))).replace("|", ""),
            rng.choice(("", rng.choice(words), f"The {rng.choice(names)}"[:60], generate_random_unicode(rng))),
            "|".join(tag for tag, share in (("most", 0.8), ("some", 0.2), ("rare", 0.01)) if rng.random() < share),
            rng.choice(("", 3, rng.randrange(10 ** rng.randint(1, 15)))) if rated else "",
            " ".join(rng.choices([*words, "東京", "the"], k=rng.choice((0, 2, 40)))),
        )
        for _ in range(size)
    ]


def generate_query(rng, rows, words):
    name, _, qualifier, _, _, description = rng.choice(rows)
    text = rng.choice((name, name, name.split()[0], f"{name} {rng.choice(PREPOSITIONS)} {qualifier}", qualifier))
    context = [description, generate_random_unicode(rng), *rng.choices(words, k=rng.choice((0, 3, 300)))]
    modulus = rng.choice((2, 50))
    return Query(
        rng.choice((text, generate_variant(text or "x", rng))),
        rng.choice((None, None, "large")),
        rng.choice((0, 0, 40, -40)),
        rng.choice(("", " ".join(context[1:]), " ".join(context))),
        rng.choice(((), (), (), ("rare",), ("most", "some"), ("unknown",))),
        rng.choice((None, None, None, lambda _, id_: int(id_) % modulus == 0)),
    )


@pytest.mark.parametrize(
    ("target", "context", "size", "count"),
    [
        ("host", byname.ContextOptions(), 4000, 500),
        ("host", byname.ContextOptions("lsh", 1024, 2), 300, 300),
        ("cortex-m4", byname.ContextOptions("lsh", 64), 200, 100),
        ("cortex-m0", byname.ContextOptions(bits=128), 100, 100),
    ],
)
def test_device_equals_the_reference_with_duplicate_names_and_every_column(target, context, size, count, tmp_path):
    rng = random.Random(size)
    words = [generate_word(rng) for _ in range(size // 2)] + ["lamp", "kitchen", "lounge", "2"]
    large, small = generate_duplicate_rows(rng, size, words), generate_duplicate_rows(rng, 30, words[:9], rated=False)
    files = [
        write_table(tmp_path / f"{name}.csv", COLUMNS, rows) for name, rows in (("large", large), ("small", small))
    ]
    output_directory = byname.build(files, tmp_path / "out", target=target, context=context).folder
    assert_device_equals_reference(
        output_directory, target, (generate_query(rng, rng.choice((large, small)), words) for _ in range(count))
    )

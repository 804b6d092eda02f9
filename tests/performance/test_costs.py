"""Instructions and bytes are repeatable, so a rise in either fails here. After a gain, lower the figure."""

import json
import random
from statistics import median

import pytest

import byname
from byname.core.resolver import Query
from byname.text.perturb import generate_variant
from support.helpers import (
    assert_device_equals_reference,
    generate_person_names,
    generate_word,
    truncate_text,
    write_names,
    write_table,
)

NAMES = generate_person_names(3000)
TOLERANCE = 1.02
RECORDED = {
    "cortex-m4": {"median": 263261, "exact": 6438, "code": 45780, "tables": 192696, "image": 92204, "ram": 7840},
    "cortex-m55": {"median": 132315},
}
# Long, and with a rewording of each kind.
WORST_CASE_MENTIONS = [
    truncate_text(text)
    for text in ("lounge 1051 the v " * 13 + "v", "a b " * 63, "chris " + "lounge" * 9 + " v", "% " * 120)
]


def measure_costs(build, max_bound_ratio):
    rng, parts = random.Random(0), build.memory["flash"].parts
    with byname.load(build.folder, "emulator") as device:
        costs = [
            device.resolve(generate_variant(generate_variant(name, rng), rng)).instructions for name in NAMES[:150]
        ]
        exact = [device.resolve(name).instructions for name in NAMES[:30]]
        stack = device.handshake()
        worst = max(device.resolve(text).instructions for text in WORST_CASE_MENTIONS)
    report = json.loads((build.folder / "report.json").read_text())
    # The bound must hold, and be tight enough to be useful.
    assert worst <= report["worst_m4_instructions"] <= max_bound_ratio * worst
    return {
        "median": median(costs),
        "exact": median(exact),
        "code": parts["code"],
        "tables": sum(size for part, size in parts.items() if part != "code" and not part.startswith("catalog")),
        "image": report["image"]["total"],
        "ram": report["scratch"] + stack,
    }


@pytest.mark.parametrize("target", RECORDED)
def test_costs_do_not_exceed_the_recorded_values(target, tmp_path):
    names = [
        *NAMES,
        *(
            f"{name} and the Lounge Lamp Band of {other} 105.1 V"
            for name, other in zip(NAMES[:40], NAMES[40:], strict=False)
        ),
    ]
    costs = measure_costs(
        byname.build(write_names(tmp_path / "names.csv", names), tmp_path / "out", target=target, updates=False),
        2 if target == "cortex-m4" else 4,
    )
    assert {name: costs[name] for name, limit in RECORDED[target].items() if costs[name] > limit * TOLERANCE} == {}


def test_long_names_with_descriptions_stay_within_the_cost_bound(tmp_path):
    """A lookup reads up to eighteen entries for each word, where there are descriptions."""
    rng = random.Random(0)
    words = [generate_word(rng) for _ in range(60)]
    titles = [truncate_text(" ".join(rng.sample(words, 45))) for _ in range(300)]
    table = write_table(tmp_path / "titles.csv", ["name", "description"], ((title, "a book") for title in titles))
    output_directory = byname.build(table, tmp_path / "out", target="cortex-m4", updates=False).folder
    mentions = [
        truncate_text(" ".join(rng.sample(words, count))) for count in (1, 2, 4, 8, 16, 17, 45) for _ in range(3)
    ]
    with byname.load(output_directory, "emulator") as device:
        worst = max(device.resolve(mention).instructions for mention in mentions)
    assert worst <= json.loads((output_directory / "report.json").read_text())["worst_m4_instructions"] <= 3 * worst
    assert_device_equals_reference(output_directory, "cortex-m4", map(Query, mentions))

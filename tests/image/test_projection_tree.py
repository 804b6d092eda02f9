"""The SmallER paper's tree: how it is built, each part of its search, and the C's answers."""

import random
from dataclasses import replace

import numpy as np
import pytest

import byname
from byname import BynameError, SeededTree
from byname.core.resolver import Query
from byname.harness.verification import compare_answers
from byname.image.container import Section
from byname.image.projection_tree import ProjectionTree, compute_directions, write_projection_tree
from byname.model.encoders.layers import Dense, l2_normalize
from byname.model.model_file import serialize_model
from byname.model.parameters import MAX_DISTANCE, SHORTLIST
from byname.reference.search.projection_tree import POINT_SHIFT, ProjectionSearch
from byname.reference.search.tree_search import INDEX_BITS
from byname.text.perturb import perturb_character
from support.helpers import EXAMPLES, generate_person_names, run_cli, write_names, write_table

EXHAUSTIVE = SeededTree(spill=1, budget=0)


def generate_clustered_points(count, seed=0):
    """Return `count` points near the span of three projection directions, so that pruning is effective."""
    rng = np.random.default_rng(seed)
    points = (
        rng.normal(size=(count, 3)) @ compute_directions(128)[[7, 50, 200]] * 20 + rng.normal(size=(count, 128)) * 2
    )
    return l2_normalize(points.clip(-127, 127).astype(np.int8))


def generate_uniform_points(count, seed=0):
    return l2_normalize(np.random.default_rng(seed).integers(-60, 60, (count, 128)).astype(np.int8))


def run_searches(points, queries, options):
    """Return the finished search for each of `queries`, and `points` in leaf order."""
    sections, order = write_projection_tree(points, [np.arange(len(points))], options)
    tree, ordered = ProjectionTree(sections), points[order]
    searches = [ProjectionSearch(tree, query, lambda keys: ordered[keys], lambda _: True) for query in queries]
    for search in searches:
        search.search_catalog(0)
    return searches, ordered


def search_exhaustively(points, query):
    distances = np.square(points.astype(int) - query).sum(axis=1) >> POINT_SHIFT
    return sorted(np.minimum(distances, MAX_DISTANCE) << INDEX_BITS | np.arange(len(points)))[:SHORTLIST]


def measure_recall(points, queries, options):
    searches, ordered = run_searches(points, queries, options)
    return np.mean([search.hits[0] == search_exhaustively(ordered, search.point)[0] for search in searches])


def test_branch_splits_at_the_median_of_the_best_of_256_seeds():
    points = generate_uniform_points(501)
    sections, order = write_projection_tree(points, [np.arange(501)], SeededTree(grouping=8, spill=0.2))
    tree, projections = ProjectionTree(sections), points[order] @ compute_directions(128).T.astype(float)
    plane, left = tree.get_node(0)
    assert plane.seed == projections.var(axis=0).argmax()
    assert (tree.get_node(left), tree.get_node(left + 1)) == (range(250), range(250, 501))
    along = projections[:, plane.seed] - plane.threshold
    assert along[:250].max() <= 0 <= along[250:].min()
    assert np.mean(np.abs(along) <= plane.spill) == pytest.approx(0.2, abs=0.02)


def test_tree_uses_two_bits_per_node_and_five_bytes_per_branch():
    sections, _ = write_projection_tree(
        generate_uniform_points(1000), [np.arange(1000)], SeededTree(grouping=0, lazy=True)
    )
    assert len(sections[Section.TREE_SHAPE]) == 2 * 2000 // 8
    assert len(sections[Section.TREE_PLANES]) == 5 * 999
    assert not sections[Section.KEY_POINTS]


@pytest.mark.parametrize("make", [generate_clustered_points, generate_uniform_points])
@pytest.mark.parametrize("prioritise", [True, False])
@pytest.mark.parametrize("grouping", [0, 3])
def test_pruning_without_a_budget_equals_exhaustive_search(make, prioritise, grouping):
    options = replace(EXHAUSTIVE, prioritise=prioritise, grouping=grouping)
    pruned, ordered = run_searches(make(1000), make(8, seed=1), options)
    assert [search.hits for search in pruned] == [search_exhaustively(ordered, search.point) for search in pruned]
    if make is generate_clustered_points:
        whole, _ = run_searches(make(1000), make(1, seed=1), replace(options, prune=False))
        assert whole[0].calculations > 1000
        assert max(search.calculations for search in pruned) < whole[0].calculations / 2


def test_spill_prioritisation_and_budget_each_affect_the_search():
    points, rng = generate_uniform_points(2000), np.random.default_rng(1)
    queries = l2_normalize((points[:150] + rng.normal(size=(150, 128)) * 8).astype(np.int8))
    default_options = SeededTree(grouping=2)
    assert (
        measure_recall(points, queries, default_options)
        > measure_recall(points, queries, replace(default_options, spill=0)) + 0.1
    )
    wide = replace(default_options, spill=1)
    assert (
        measure_recall(points, queries, wide) > measure_recall(points, queries, replace(wide, prioritise=False)) + 0.1
    )
    assert {search.calculations for search in run_searches(points, queries, replace(wide, budget=70))[0]} == {70}
    assert all(search.hits for search in run_searches(points, queries, replace(wide, budget=1))[0])


@pytest.mark.parametrize(
    ("target", "tree"),
    [
        ("cortex-m4", SeededTree()),
        ("host", SeededTree(lazy=True, spill=0.6, prioritise=False, budget=40, grouping=1)),
        ("host", SeededTree(budget=1, prune=False, grouping=0)),
    ],
)
def test_runtime_equals_the_reference(target, tree, tmp_path):
    people = write_names(tmp_path / "people.csv", generate_person_names(400))
    output_directory = byname.build([*EXAMPLES, people], tmp_path / "out", target=target, tree=tree).folder
    assert byname.verify(output_directory, limit=100).passed


def test_runtime_equals_the_reference_with_pruning_and_queue_overflow(model, tmp_path):
    dense = model.encoder.dense
    flat = (compute_directions(128)[[7, 50]].T @ dense.weights[:2] // 3 + dense.weights // 8).astype(np.int8)
    graph = replace(model.encoder, dense=Dense(flat, 0 * dense.bias, dense.shift))
    (tmp_path / "flat.npz").write_bytes(serialize_model(replace(model, encoder=graph)))
    people, costs = write_names(tmp_path / "people.csv", generate_person_names(1000)), []
    for prune in (True, False):
        tree = replace(EXHAUSTIVE, grouping=0, prune=prune, budget=1500)
        output_directory = byname.build(
            people, tmp_path / "out", target="cortex-m4", model=tmp_path / "flat.npz", tree=tree
        ).folder
        assert byname.verify(output_directory, limit=8).passed
        with byname.load(output_directory, "emulator") as device:
            costs.append(device.resolve("kamilo bronte").instructions)
    assert costs[0] < costs[1] / 2


def test_lazy_embeddings_equal_stored_embeddings_with_a_smaller_image(tmp_path):
    names, rng = generate_person_names(300), random.Random(0)
    catalogs = [write_names(tmp_path / "people.csv", names), *EXAMPLES]
    stored, lazy = (byname.build(catalogs, tmp_path / f"{lazy}", tree=SeededTree(lazy=lazy)) for lazy in (False, True))
    assert sum(stored.image_parts.values()) - sum(lazy.image_parts.values()) > 128 * len(names)
    first, second, right = byname.load(stored.folder), byname.load(lazy.folder), 0
    for name in names[:40]:
        query = Query(perturb_character(name, rng))
        assert compare_answers(first, second, query) is None
        right += first.run_query(query).candidates[0].name == name
    assert right > 20


def test_selective_filter_finds_its_entry_at_any_budget(tmp_path):
    names = generate_person_names(1000)
    rows = [(name, "few" if index % 100 == 0 else "") for index, name in enumerate(names)]
    catalog = write_table(tmp_path / "people.csv", ["name", "tags"], rows)
    output_directory = byname.build(catalog, tmp_path / "out", tree=SeededTree(budget=1, spill=0, grouping=0)).folder
    reference = byname.load(output_directory)
    with byname.load(output_directory, "host") as device:
        for name in names[::100]:
            query = Query(f"z{name[2:]}", tags=("few",))
            assert reference.run_query(query).candidates[0].name == name
            assert compare_answers(reference, device, query) is None


def test_default_build_excludes_the_projection_tree(host_build):
    assert not {"projection_tree.c", "l2_normalize.c", "lstm.c"} & {
        path.name for path in (host_build / "src").iterdir()
    }


def test_build_command_accepts_tree_options_only_with_the_seeded_tree(tmp_path):
    options = ["--budget=7", "--no-prune", "--embeddings=lazy"]
    assert run_cli("build", EXAMPLES[0], "-o", tmp_path / "out", "--tree=seeded", *options)[0] == 0
    assert byname.load(tmp_path / "out").image.tree.settings == SeededTree(budget=7, prune=False, lazy=True)
    assert "--budget needs --tree seeded" in run_cli("build", EXAMPLES[0], "-o", tmp_path / "out", *options)[2]
    for wrong in ({"spill": float("nan")}, {"budget": -1}, {"grouping": 99}):
        with pytest.raises(BynameError, match=next(iter(wrong))):
            SeededTree(**wrong)

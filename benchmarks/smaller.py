"""Trains the model of the SmallER paper, and reproduces its two tables beside the default model."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

import byname
from byname import BynameError, SeededTree
from byname.core.limits import INDEX_MASK
from byname.core.resources import find_model
from byname.image.projection_tree import ProjectionTree, write_projection_tree
from byname.model.encode import encode_texts, normalize_embeddings
from byname.model.model_file import Model, load_model, serialize_model
from byname.output.publish import compute_digest
from byname.reference.search.projection_tree import ProjectionSearch
from byname.text.key_forms import derive_keys
from byname.text.normalize import normalize_text
from byname.text.tables import LanguageTables
from byname.text.verbalize import verbalize_key
from byname.train.corpus import Corpus, load_corpus
from byname.train.mentions import MentionGenerator
from byname.train.recipe import BILSTM_RECIPE
from byname.train.run import calibrate_on_corpus
from byname.train.smaller_encoder import train_bilstm_encoder, train_floats
from byname.train.smaller_network import BiLstmNetwork
from logistic_baseline import LogisticBaseline, WordVectors
from workspace import DOMAINS, Row, Workspace, compute_median, compute_median_instructions, open_device, resolve_samples

TRAINING_LISTS = {"songs": "albums", "music_services": "brands"}  # other domains use the list of the same name
CATALOG_SIZES = (50, 150, 250, 600, 2000)
DRAW_COUNT = 5
TREE_VARIANTS = {
    "The paper's settings": SeededTree(),
    "No spill": SeededTree(spill=0),
    "No pruning": SeededTree(prune=False),
    "No prioritisation": SeededTree(prioritise=False),
    "No budget": SeededTree(budget=0),
    "No leaf grouping": SeededTree(grouping=0),
    "Spill 1": SeededTree(spill=1),
    "Spill 1, no prioritisation": SeededTree(spill=1, prioritise=False),
    "Spill 1, no budget": SeededTree(spill=1, budget=0),
}
Vectors = NDArray[np.float32]


@dataclass(frozen=True)
class Suite:
    """Keys and mentions in spoken form, so that every system receives the same input."""

    keys: list[str]
    key_entries: NDArray[np.int64]
    mentions: list[str]
    expected_entries: list[int]


class Embeddings(NamedTuple):
    """Vectors with a norm of 128."""

    keys: Vectors
    mentions: Vectors


def read_suite(workspace: Workspace, name: str, tables: LanguageTables, kinds: Sequence[str]) -> Suite:
    entries, samples = workspace.read_entries(name), workspace.read_samples(name, kinds)
    indexes = {entry.id: index for index, entry in enumerate(entries)}
    keys = sorted((form, indexes[entry.id], key) for entry in entries for form, key in derive_keys(tables, entry.name))
    return Suite(
        [verbalize_key(tables.lexicon, key) for *_, key in keys],
        np.array([index for _, index, _ in keys]),
        [verbalize_key(tables.lexicon, normalize_text(tables, sample.mention)) for sample in samples],
        [indexes[sample.expected_id] for sample in samples],
    )


def train_encoders(corpus: Corpus, default_model: Model, directory: Path) -> tuple[BiLstmNetwork, Model]:
    """Return the float network and the 8-bit model, which has the recalibrated edit costs of `default_model`."""
    rng = random.Random(BILSTM_RECIPE.seed)
    mentions = MentionGenerator(corpus, rng)
    checkpoints = directory / f"{compute_digest(repr((BILSTM_RECIPE, corpus)).encode())}.checkpoints"
    checkpoints.mkdir(parents=True, exist_ok=True)
    network, graph = (
        train_floats(mentions, BILSTM_RECIPE, checkpoints),
        train_bilstm_encoder(mentions, BILSTM_RECIPE, checkpoints),
    )
    ranker = calibrate_on_corpus(default_model.ranker, graph, corpus, mentions, rng)
    return network, replace(default_model, encoder=graph, ranker=ranker)


@torch.no_grad()
def embed_texts(encoder: BiLstmNetwork | Model, texts: Sequence[str]) -> Vectors:
    if isinstance(encoder, Model):
        return normalize_embeddings(encode_texts(encoder.encoder, texts)).astype(np.float32)
    outputs = torch.cat([encoder(texts[start : start + 1024]) for start in range(0, len(texts), 1024)])
    return (128 * torch.nn.functional.normalize(outputs)).numpy()


def search_keys(keys: Vectors, mentions: Vectors, tree: SeededTree | None) -> list[tuple[int, int]]:
    """Return the nearest key and the calculation count for each mention. Without `tree` the search is exhaustive."""
    if not tree:
        nearest = (np.square(keys).sum(axis=1) - 2 * mentions @ keys.T).argmin(axis=1)
        return [(key, len(keys)) for key in nearest.tolist()]
    points = keys.round().clip(-128, 127).astype(np.int8)
    sections, order = write_projection_tree(points, [np.arange(len(keys))], tree)
    partition, results = ProjectionTree(sections), []
    for mention in mentions:
        walk = ProjectionSearch(
            partition, mention.round().astype(np.int64), lambda rows: points[order[rows]], lambda _: True
        )
        walk.search_catalog(0)
        visited = np.sort(order[np.array(walk.hits) & INDEX_MASK])
        results.append((visited[search_keys(keys[visited], mention[None], None)[0][0]], walk.calculations))
    return results


def draw_catalogs(suite: Suite, size: int | None) -> Iterator[tuple[list[int], NDArray[np.int64]]]:
    """Yield mention indexes and the key indexes of `size` entries (None: all) that include their expected entries."""
    if not size:
        yield [*range(len(suite.mentions))], np.arange(len(suite.keys))
        return
    rng, entry_count = random.Random(size), int(suite.key_entries.max()) + 1
    for _ in range(DRAW_COUNT):
        order = rng.sample(range(len(suite.mentions)), len(suite.mentions))
        for start in range(0, len(order), size // 2):
            indexes = order[start : start + size // 2]
            entries = [*(suite.expected_entries[index] for index in indexes), *rng.sample(range(entry_count), size)]
            yield indexes, np.flatnonzero(np.isin(suite.key_entries, [*dict.fromkeys(entries)][:size]))


def measure_search(
    suite: Suite, embeddings: Embeddings, tree: SeededTree | None, size: int | None = None
) -> tuple[float, int]:
    """Return recall@1 and the median calculation count, on catalogs of `size` entries."""
    outcomes, counts = [], []
    for indexes, keys in draw_catalogs(suite, size):
        results = search_keys(embeddings.keys[keys], embeddings.mentions[indexes], tree)
        for index, (key, count) in zip(indexes, results, strict=True):
            outcomes.append(suite.key_entries[keys[key]] == suite.expected_entries[index])
            counts.append(count)
    return 100 * float(np.mean(outcomes)), compute_median(counts)


def measure_system(workspace: Workspace, suite: str, model: Path | str, tree: SeededTree | None = None) -> float:
    build = workspace.build_catalog(suite, "host", model=model, tree=tree)
    return byname.evaluate(build.folder, workspace.get_queries_path(suite)).recall_at_1.percent or 0


def measure_firmware(workspace: Workspace, suite: str, model_path: Path) -> Iterator[Row]:
    builds: dict[str, tuple[Path | str, SeededTree | None]] = {
        "Default": ("default", None),
        "Default, seeded tree": ("default", SeededTree()),
        "SmallER, sign codes": (model_path, None),
        "SmallER, seeded tree": (model_path, SeededTree()),
        "SmallER, seeded tree, lazy": (model_path, SeededTree(lazy=True)),
    }
    for label, (model, tree) in builds.items():
        try:
            build = workspace.build_catalog(suite, model=model, tree=tree, updates=True)
        except BynameError as error:
            if "does not fit" not in str(error):
                raise
            yield suite, label, {"Code and model": "does not fit"}
            continue
        with open_device(build) as device:
            answers = resolve_samples(device, workspace.read_samples(suite)[:40])
        catalog_size = sum(build.image_parts.values())
        cells = {
            "Code and model": build.memory["flash"].total - catalog_size,
            "Catalog": catalog_size,
            "Scratch": build.memory["ram"].parts["scratch"],
            "Instructions": compute_median_instructions(answers),
            "Recall@1": measure_system(workspace, suite, model, tree and replace(tree, lazy=False)),  # equal answers
        }
        yield suite, label, cells


def measure_paper(workspace: Workspace) -> Iterator[Row]:
    torch.set_num_threads(1)  # the order of floating-point sums, and so the weights, depend on the thread count
    default_model, train_directory = load_model(find_model("default")), workspace.data_directory / "train"
    tables, model_path, tree = default_model.tables, workspace.options.checkpoints / "smaller.npz", SeededTree()
    corpus = load_corpus(tables, train_directory, [], [])
    network, model = train_encoders(corpus, default_model, model_path.parent)
    model_path.write_bytes(serialize_model(model))

    def embed_suite(suite: Suite) -> list[Embeddings]:
        encoders = network, model, default_model
        return [Embeddings(embed_texts(item, suite.keys), embed_texts(item, suite.mentions)) for item in encoders]

    vectors, misheard_pairs, rows = WordVectors(), [pair for pair in corpus.recognized_pairs if pair[0] != pair[1]], {}
    for domain in DOMAINS:
        suite = read_suite(workspace, domain, tables, ["misheard"])
        floats, integers, defaults = embed_suite(suite)
        list_path = train_directory / "names" / f"{TRAINING_LISTS.get(domain, domain)}.tsv"
        names = load_corpus(tables, None, [list_path], []).names[0]
        name_set = set(names)
        pairs = [pair for pair in misheard_pairs if pair[1] in name_set] or misheard_pairs[::5]  # smarthome has none
        nearest = LogisticBaseline(vectors, pairs, names).find_nearest(suite.mentions, suite.keys)
        rows[domain] = {
            "Regression": 100 * float(np.mean(suite.key_entries[nearest] == suite.expected_entries)),
            "Float": measure_search(suite, floats, None)[0],
            "8-bit": measure_search(suite, integers, None)[0],
            "8-bit, tree": measure_search(suite, integers, tree)[0],
            "Default encoder": measure_search(suite, defaults, None)[0],
            "byname, SmallER": measure_system(workspace, domain, model_path),
            "byname": measure_system(workspace, domain, "default"),
        }
    yield from (("domains", domain, cells) for domain, cells in rows.items())
    yield "domains", "mean", {system: mean(cells[system] for cells in rows.values()) for system in rows["books"]}

    for table, kinds in (("sizes", ["misheard", "exact"]), ("sizes, misheard", ["misheard"])):
        suite = read_suite(workspace, "books", tables, kinds)
        floats, integers, defaults = embed_suite(suite)
        searches = {
            "Float": (floats, None),
            "Float, tree": (floats, tree),
            "8-bit, tree": (integers, tree),
            "Default encoder": (defaults, None),
            "Default encoder, tree": (defaults, tree),
        }
        for size in (*CATALOG_SIZES, None):
            results = {system: measure_search(suite, *search, size) for system, search in searches.items()}
            label = f"{size:,}" if size else "all"
            yield table, label, {"Calculations": [results["Float"][1], results["8-bit, tree"][1]]}
            yield table, label, {system: recall for system, (recall, _) in results.items()}
    for label, variant in TREE_VARIANTS.items():
        recall, count = measure_search(suite, integers, variant, 600)
        yield "tree", label, {"Recall@1": recall, "Calculations": count}
    for domain in ("smarthome", "contacts"):
        yield from measure_firmware(workspace, domain, model_path)

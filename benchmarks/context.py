"""Popularity and context, and the LSH results of Hughes, Nothman and Curran (2014)."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np
from scipy.stats import pearsonr, spearmanr

import byname
from byname import Answer, ContextOptions, Resolver, Status
from byname.catalog.entries import Entry, read_catalog
from byname.catalog.readers.delimited import read_table
from byname.core.resources import find_model
from byname.image.signatures import compute_lsh_signature, create_lsh_array
from byname.model.model_file import load_model
from byname.reference.score.lsh import LshContext
from byname.text.perturb import perturb_spelling
from byname.text.word_hash import hash_text_words
from instrumented import open_read_counter
from workspace import (
    Row,
    Workspace,
    compute_median,
    compute_percentage,
    get_instruction_counts,
    is_ranked_first,
    open_device,
)

LINKING_SETS = ("wikitables", "bible")
PRE_FILTERS = {"no pre-filter": (1000, [1.0])} | {f"top {top}": (top, [0.52, 0.56, 0.6, 1.0]) for top in (1, 2, 7)}


class LinkingQuery(NamedTuple):
    mention: str
    context: str
    expected_id: str  # empty if the entity is not in the catalog
    candidates: Sequence[Entry]  # the entries whose name or synonym equals the mention


def read_linking_set(workspace: Workspace, name: str) -> tuple[Path, list[LinkingQuery], list[LinkingQuery]]:
    """Return the catalog path, the test queries whose entity is among their candidates, and those with no entity."""

    def split_words(text: str) -> tuple[str, ...]:
        return tuple(re.findall(r"[^\W_]+", text.lower()))

    catalog, entries_by_words = workspace.data_directory / "linking" / name / "catalog.tsv", defaultdict(list)
    for entry in read_catalog(catalog).entries:
        for words in {split_words(text) for text in (entry.name, *entry.synonyms)}:
            entries_by_words[words].append(entry)
    queries = [
        LinkingQuery(row["mention"], row["context"], row["id"], entries_by_words[split_words(row["mention"])])
        for row in read_table(catalog.with_name("test.tsv"), ["mention"]).rows
    ]
    present = [query for query in queries if any(entry.id == query.expected_id for entry in query.candidates)]
    return catalog, present, [query for query in queries if not query.expected_id]


def resolve_queries(resolver: Resolver, queries: Sequence[LinkingQuery], strictness: int = 0) -> list[Answer]:
    return [resolver.resolve(query.mention, context=query.context, strictness=strictness) for query in queries]


def measure_linking_accuracy(resolver: Resolver, queries: Sequence[LinkingQuery]) -> float:
    pairs = zip(resolve_queries(resolver, queries), queries, strict=True)
    return compute_percentage(is_ranked_first(answer, query.expected_id) for answer, query in pairs)


def remove_contexts(queries: Sequence[LinkingQuery]) -> list[LinkingQuery]:
    return [query._replace(context="") for query in queries]


def measure_context(workspace: Workspace) -> Iterator[Row]:
    for name in LINKING_SETS:
        rng, (catalog, queries, absent_queries) = random.Random(0), read_linking_set(workspace, name)
        respelled = [query._replace(mention=perturb_spelling(query.mention, rng)) for query in queries]
        build, cells = workspace.build_catalog(catalog), dict[str, object]()
        with open_device(build, "host") as device:
            for label, subset in (("Accuracy", queries), ("Accuracy, respelled", respelled)):
                accuracies = [measure_linking_accuracy(device, run) for run in (remove_contexts(subset), subset)]
                cells[f"{label}: without / with context"] = accuracies
            outcomes = [
                is_ranked_first(answer, query.expected_id)
                for answer, query in zip(resolve_queries(device, queries), queries, strict=True)
                if answer.status == Status.MATCH
            ]
            cells["Right / wrong matches"] = [
                round(100 * outcomes.count(flag) / len(queries), 1) for flag in (True, False)
            ]
            if absent_queries:
                runs = (resolve_queries(device, absent_queries, strictness) for strictness in (0, 16, 48))
                rates = [compute_percentage(answer.status == Status.NO_MATCH for answer in run) for run in runs]
                cells["Absent entities rejected: strictness 0 / 16 / 48"] = [round(rate, 1) for rate in rates]
        lsh_build = workspace.build_catalog(catalog, "host", context=ContextOptions("lsh", 256))
        cells["Accuracy with `lsh`"] = measure_linking_accuracy(byname.load(lsh_build.folder), queries)
        padded = [query._replace(context=" ".join((query.context.split() * 100)[:100])) for query in queries[::5]]
        with open_device(build) as device:
            counts = [get_instruction_counts(resolve_queries(device, run)) for run in (padded, remove_contexts(padded))]
        increases = [total - base for total, base in zip(*counts, strict=True)]
        cells["Instructions added by 100 words: median / maximum"] = [compute_median(increases), max(increases)]
        yield from (("context", label, {name: cell}) for label, cell in cells.items())


def measure_correlations(queries: Sequence[LinkingQuery]) -> dict[str, dict[str, float]]:
    """Return the correlation of word-count cosine and LSH similarity, by statistic and signature bits."""
    tables = load_model(find_model("default")).tables
    texts = [(query.context, entry.description) for query in queries for entry in query.candidates]
    hashes = [
        [hash_text_words(tables, text) for text in pair]
        for pair in random.Random(0).sample(texts, min(len(texts), 1500))
    ]
    pairs, cosines = [pair for pair in hashes if all(pair)], []
    for first, second in (map(Counter, pair) for pair in pairs):
        norm = np.linalg.norm([*first.values()]) * np.linalg.norm([*second.values()])
        cosines.append(sum(count * second[word] for word, count in first.items()) / norm)
    correlations = defaultdict[str, dict[str, float]](dict)
    for bits in (1 << power for power in range(6, 14)):
        array = create_lsh_array(bits)
        values = [
            LshContext(context, array, bits).compute_similarity(compute_lsh_signature(array, words, bits))
            for context, words in pairs
        ]
        for name, correlate in (("Pearson", pearsonr), ("Spearman", spearmanr)):
            correlations[name][str(bits)] = correlate(cosines, values).statistic
    return correlations


def measure_pre_filter(
    workspace: Workspace, catalog: Path, queries: Sequence[LinkingQuery], options: ContextOptions
) -> list[float]:
    """Return the accuracy, the mean instructions after hashing the context, and the mean image bytes read."""
    build, subset = workspace.build_catalog(catalog, context=options), queries[::5]
    with open_device(build) as device, open_read_counter(build) as counter:
        runs = (device, subset), (device, [query._replace(mention="") for query in subset]), (counter, queries)
        total, hashing, read_size = (mean(get_instruction_counts(resolve_queries(*run))) for run in runs)
        return [measure_linking_accuracy(counter, queries), round(total - hashing), round(read_size)]


def measure_lsh(workspace: Workspace) -> Iterator[Row]:
    for name in LINKING_SETS:
        catalog, queries, _ = read_linking_set(workspace, name)
        correlations, results = measure_correlations(queries), {}
        yield from ((f"{name} correlation", statistic, cells) for statistic, cells in correlations.items())
        for label, (top, thresholds) in PRE_FILTERS.items():
            for threshold in thresholds:
                options = ContextOptions("lsh", 1024, top, threshold)
                results[top, threshold] = measure_pre_filter(workspace, catalog, queries, options)
                yield f"{name} pre-filter", label, {str(threshold): results[top, threshold]}
        unfiltered, filtered = results[1000, 1.0], results[7, 0.56]
        yield "claims", name, {"Spearman correlation with the cosine": round(correlations["Spearman"]["1024"], 2)}
        yield "claims", name, {"Accuracy lost, points": round(unfiltered[0] - filtered[0], 1)}
        yield "claims", name, {"Remaining work, %": round(100 * filtered[1] / unfiltered[1])}

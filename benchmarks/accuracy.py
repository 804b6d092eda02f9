"""Accuracy of the reference beside the baselines. Every device returns the same answers as the reference."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.stats import binomtest

from byname.analysis.evaluation import (
    Evaluation,
    LabelledQuery,
    Ratio,
    compute_baseline_recalls,
    evaluate_queries,
    read_queries,
    run_baseline,
)
from byname.catalog.entries import Entry, read_catalog
from byname.catalog.readers.delimited import read_table
from byname.core.resources import find_model
from byname.model import parameters
from byname.model.model_file import Model, load_model
from byname.output.directory import open_build_directory
from byname.output.saved_changes import load_current_image
from byname.reference.resolver import Reference
from byname.reference.search import tree_search
from byname.text.compile_tables import make_tables
from byname.text.normalize import normalize_text
from byname.text.pronunciation import create_empty_pronunciation
from workspace import DOMAINS, Row, Workspace, attach_goal, create_reference

MODELS = ("default", "small")
OTHER_SUITES = ("callers", "earnings_people", "earnings_organisations", "slurp_slots", "places_100k", "home_synonyms")
STRICTNESS_VALUES = (-24, 0, 24)
CATALOG_SIZES = (3, 30, 300, 3000)
ALIAS_COUNT = 3000

Suite = tuple[Reference, Sequence[LabelledQuery]]


def load_suite(workspace: Workspace, name: str, model: str = "default", hypothesis_count: int = 1) -> Suite:
    reference = Reference(
        *load_current_image(open_build_directory(workspace.build_catalog(name, "host", model=model).folder))
    )
    queries = read_queries(workspace.get_queries_path(name), reference.image, None)
    return reference, [replace(query, hypotheses=query.hypotheses[:hypothesis_count]) for query in queries]


def evaluate_suite(
    workspace: Workspace, name: str, model: str = "default", strictness: int = 0, hypothesis_count: int = 1
) -> Evaluation:
    """Equal calls share one evaluation."""
    key = name, model, strictness, hypothesis_count
    if key not in workspace.evaluations:
        workspace.evaluations[key] = evaluate_queries(
            *load_suite(workspace, name, model, hypothesis_count), None, strictness
        )
    return workspace.evaluations[key]


def create_query(mention: str, entry: Entry) -> LabelledQuery:
    return LabelledQuery(mention, ("catalog", entry.id), entry.name, True)


def pool_evaluations(evaluations: Iterable[Evaluation]) -> Evaluation:
    return Evaluation(tuple(outcome for evaluation in evaluations for outcome in evaluation.outcomes))


def evaluate_suites(suites: Iterable[Suite]) -> Evaluation:
    return pool_evaluations(evaluate_queries(reference, queries, None, 0) for reference, queries in suites)


def get_percentage(ratio: Ratio) -> float:
    return ratio.percent or 0.0


def compute_match_rates(evaluation: Evaluation) -> list[float]:
    return [get_percentage(evaluation.right_matches), round(get_percentage(evaluation.wrong_matches), 2)]


def compare_systems(suite: Suite, evaluation: Evaluation, small_evaluation: Evaluation) -> dict[str, Any]:
    """Return the cells of one row of the recall table."""
    (reference, queries), recall = suite, evaluation.recall_at_1
    interval = binomtest(recall.count, recall.of).proportion_ci(method="wilson")
    return {
        "Entries": reference.image.entry_count,
        "Mentions": recall.of,
        "default": get_percentage(recall),
        "±": round(50 * (interval.high - interval.low), 1),
        "small": get_percentage(small_evaluation.recall_at_1),
        **{
            name: get_percentage(ratio)
            for name, ratio in compute_baseline_recalls(reference.image, queries, None).items()
        },
        "Right / wrong matches": compute_match_rates(evaluation),
    }


def compare_on_entries(entries: Sequence[Entry], queries: Sequence[LabelledQuery]) -> dict[str, Any]:
    default, small = ((create_reference(load_model(find_model(name)), entries), queries) for name in MODELS)
    return compare_systems(default, evaluate_suites([default]), evaluate_suites([small]))


def compare_on_aliases(workspace: Workspace) -> dict[str, Any]:
    """Query article titles with the link texts that only one article has."""
    articles = read_catalog(workspace.data_directory / "linking" / "wikitables" / "catalog.tsv").entries
    entries = [entry for entry in articles if entry.synonyms]
    counts = Counter(text.lower() for entry in entries for text in {entry.name, *entry.synonyms})
    queries = [create_query(text, entry) for entry in entries for text in entry.synonyms if counts[text.lower()] == 1]
    queries = random.Random(0).sample(queries, min(len(queries), ALIAS_COUNT))
    return compare_on_entries([replace(entry, synonyms=()) for entry in entries], queries)


def measure_thresholds(baseline: str, suites: Sequence[Suite]) -> dict[str, float]:
    """Return the best right-match percentage of a score threshold, by maximum wrong-match percentage."""
    answers = [
        answer for reference, queries in suites for answer in run_baseline(baseline, reference.image, queries, None)
    ]
    is_right, scores = map(np.array, zip(*answers, strict=True))
    present_count = sum(query.entry is not None for _, queries in suites for query in queries)
    masks = [scores >= threshold for threshold in np.unique(scores)]
    points = [(100 * (mask & ~is_right).mean(), 100 * (mask & is_right).sum() / present_count) for mask in masks]
    limits = (0.25, 0.5, 1, 2, 3, 4, 6)
    return {str(limit): max((right for wrong, right in points if wrong <= limit), default=0.0) for limit in limits}


def measure_catalog_sizes(workspace: Workspace) -> Iterator[Row]:
    """Query random subsets of the large domains for their own names and for as many absent names."""
    rng, model = random.Random(0), load_model(find_model("default"))
    domains = ("books", "contacts", "artists", "songs", "places")
    sources = {name: (workspace.read_entries(name), load_suite(workspace, name)[1]) for name in domains}
    contacts = sources["contacts"][0]
    for size in CATALOG_SIZES:
        suites: list[Suite] = []
        for entries, queries in sources.values():
            queried_ids = {query.entry[1] for query in queries if query.entry}
            for _ in range(max(60 // size, 1)):
                ids = set(rng.sample(sorted(queried_ids), min(size, 60)))
                ids |= set(rng.sample([entry.id for entry in entries if entry.id not in queried_ids], size - len(ids)))
                present = [query for query in queries if query.entry and query.entry[1] in ids]
                absent = rng.sample([query for query in queries if query not in present], len(present))
                reference = create_reference(model, [entry for entry in entries if entry.id in ids])
                suites.append((reference, present + [replace(query, entry=None) for query in absent]))
        evaluation = evaluate_suites(suites)
        subset = rng.sample(contacts, size)
        pairs = (rng.sample([rng.choice(subset), rng.choice(contacts)], 2) for _ in range(500))
        mentions = [f"{first.name.split()[0]} {second.name.split()[-1]}" for first, second in pairs]
        names = {entry.name for entry in subset}
        similar = [LabelledQuery(mention, None, "", False) for mention in mentions if mention not in names]
        for label, ratio in (
            ("Right matches", evaluation.right_matches),
            ("Absent names matched", evaluation.absent_matches),
            ("Similar names matched", evaluate_suites([(create_reference(model, subset), similar)]).wrong_matches),
        ):
            percent = get_percentage(ratio)
            yield "sizes", label, {f"{size:,}": attach_goal(percent, maximum=2) if "Similar" in label else percent}


def measure_accuracy(workspace: Workspace) -> Iterator[Row]:
    names, baselines = (*DOMAINS, *OTHER_SUITES), ("RapidFuzz", "TF-IDF")
    suites = {name: load_suite(workspace, name) for name in names}
    rows = {
        name: compare_systems(suites[name], *(evaluate_suite(workspace, name, model) for model in MODELS))
        for name in names
    }
    means = {system: mean(rows[name][system] for name in DOMAINS) for system in (*MODELS, *baselines)}
    yield from (("recall", name, rows[name]) for name in DOMAINS)
    yield "recall", "mean of the eight domains", means
    yield from (("recall", name, rows[name]) for name in OTHER_SUITES)
    cells = compare_on_aliases(workspace)
    yield "recall", "Wikipedia aliases", cells | {"default": attach_goal(cells["default"], minimum=57)}
    for name in ("smarthome", "contacts", "songs", "places"):
        estimate = get_percentage(workspace.build_catalog(name, "host").review.estimate.overall.recall_at_1)
        yield "estimate", "excess", {name: round(estimate - rows[name]["default"])}
    for model in MODELS:
        for strictness in STRICTNESS_VALUES:
            evaluation = pool_evaluations(evaluate_suite(workspace, name, model, strictness) for name in DOMAINS)
            yield "strictness", model, {str(strictness): compute_match_rates(evaluation)}
    for baseline in baselines:
        yield "thresholds", baseline, measure_thresholds(baseline, [suites[name] for name in DOMAINS])
    yield from measure_catalog_sizes(workspace)


def read_transcripts(path: Path) -> list[tuple[str, str]]:
    """Return the (mention, name) pairs in an output file of training/transcribe_names.py."""
    return [(row["mention"], row["name"]) for row in read_table(path, ["mention", "name"]).rows]


def measure_unseen_recognizer(workspace: Workspace) -> Iterator[Row]:
    entries, tables = workspace.read_entries("contacts"), load_model(find_model("default")).tables
    entries_by_name = {entry.name: entry for entry in entries}
    queries = [
        create_query(mention, entries_by_name[name])
        for mention, name in read_transcripts(workspace.options.transcripts)
        if normalize_text(tables, mention) != normalize_text(tables, name)
    ]
    yield "recall", "contacts, unseen recognizer", compare_on_entries(entries, queries)


def measure_ablation(workspace: Workspace) -> Iterator[Row]:
    """Measure recall@1 with one component disabled at a time, without retraining."""
    model = load_model(find_model("default"))
    no_thesaurus = replace(make_tables(meaning=False), pronunciation=model.tables.pronunciation)
    no_pronunciation_tables = replace(model.tables, pronunciation=create_empty_pronunciation())
    budgets: dict[str, Any] = dict.fromkeys(
        ("BEAM", "BRANCH_BUDGET", "CENTRE_BUDGET", "CODE_BUDGET", "MIN_CODES"), 1 << 20
    )
    variants: dict[str, tuple[Model, AbstractContextManager[Any]]] = {
        "Nothing": (model, nullcontext()),
        "Alignment": (model, patch.object(tree_search, "SHORTLIST", 1)),
        "Code distance in the rerank": (replace(model, ranker=replace(model.ranker, code_weight=0)), nullcontext()),
        "Pronunciation": (replace(model, tables=no_pronunciation_tables), nullcontext()),
        "Shared words": (model, patch.object(parameters, "OVERLAP_LOG_ODDS", -999)),
        "Thesaurus": (replace(model, tables=no_thesaurus), nullcontext()),
        "Tree": (model, patch.multiple(tree_search, **budgets)),
    }
    for label, (variant, patched_settings) in variants.items():
        recalls = {}
        with patched_settings:
            for name in (*DOMAINS, "callers", "home_synonyms"):
                suite = create_reference(variant, workspace.read_entries(name)), load_suite(workspace, name)[1]
                recalls[name] = get_percentage(evaluate_suites([suite]).recall_at_1)
        yield "ablation", "eight domains", {label: mean(recalls.pop(name) for name in DOMAINS)}
        yield from (("ablation", name, {label: recall}) for name, recall in recalls.items())

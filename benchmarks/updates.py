"""The cost of entries added on a Cortex-M4, and the sectors that a query reads from external storage."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product

import byname
from byname import ChangeError, Put
from byname.catalog.entries import read_catalog
from byname.core.resources import find_model
from byname.model.model_file import load_model
from byname.output.catalog_diff import make_puts
from byname.text.key_forms import derive_keys
from context import LINKING_SETS, measure_linking_accuracy, read_linking_set
from workspace import (
    Row,
    Workspace,
    compute_median,
    compute_median_instructions,
    compute_recall,
    open_device,
    resolve_samples,
)

SCENARIOS = ((2000, 0), (2000, 8000), (20_000, 0))  # added and compiled entries
CACHE_SECTOR_COUNT = 4


def generate_contacts(workspace: Workspace, count: int) -> list[tuple[str, str]]:
    """Return `count` (id, name) pairs: the queried contacts, the other contacts, then recombined names."""
    queried_ids = {sample.expected_id for sample in workspace.read_samples("contacts")}
    entries = sorted(workspace.read_entries("contacts"), key=lambda entry: entry.id not in queried_ids)
    words, names = [entry.name.split() for entry in entries], {entry.name for entry in entries}
    pairs = [*product(sorted({name[0] for name in words[:1000]}), sorted({name[-1] for name in words[1000:3000]}))]
    recombined = map(" ".join, random.Random(0).sample(pairs, min(count, len(pairs))))
    extra = [(f"x{index}", name) for index, name in enumerate(recombined) if name not in names]
    return [*((entry.id, entry.name) for entry in entries), *extra][:count]


def measure_updates(workspace: Workspace) -> Iterator[Row]:
    samples, tables = workspace.read_samples("contacts"), load_model(find_model("default")).tables
    for added_count, compiled_count in SCENARIOS:
        contacts = generate_contacts(workspace, added_count + compiled_count)
        catalog = workspace.write_csv(["id", "name"], contacts[added_count:]) if compiled_count else None
        build = workspace.build_catalog(catalog, features=["updates"], updates=True, empty=() if catalog else "catalog")
        with open_device(build) as device:
            put_costs = [
                device.convert_ticks(device.updater.apply_change(Put(id_, name)).ticks)
                // len(derive_keys(tables, name))
                for id_, name in contacts[:added_count]
            ]
            runs, store_size = [resolve_samples(device, samples)], device.updater.get_state().used
        with open_device(
            workspace.build_catalog(workspace.write_csv(["id", "name"], contacts), updates=True)
        ) as device:
            runs.append(resolve_samples(device, samples))
        cells = {
            "Median instructions": [compute_median_instructions(answers) for answers in runs],
            "Recall@1": [compute_recall(answers, samples) for answers in runs],
            "Put, instructions per key": compute_median(put_costs[-500:]),
            "Store bytes per entry": store_size // added_count,
        }
        yield "updates", f"{added_count:,} added, {compiled_count:,} compiled", cells
    for name in LINKING_SETS:
        catalog, queries, _ = read_linking_set(workspace, name)
        with open_device(workspace.build_catalog(None, "host", empty="catalog", updates=True), "host") as device:
            for change in make_puts(read_catalog(catalog), "catalog"):
                with suppress(ChangeError):  # an entry that is too large to add counts as missing
                    device.updater.apply_change(replace(change, popularity=round(change.popularity)))
            yield "linking", "accuracy", {name: measure_linking_accuracy(device, queries)}


def measure_external_storage(workspace: Workspace) -> Iterator[Row]:
    for suite in ("contacts", "places_100k"):
        builds = (
            workspace.build_catalog(suite, "host"),
            workspace.build_catalog(suite, "host", features=["reader"], updates=True),
        )
        mentions, names = (
            [sample.mention for sample in workspace.read_samples(suite)],
            workspace.read_names(suite)[:200],
        )
        reference, sector_counts = byname.load(builds[0].folder), {}
        with open_device(builds[1], "host") as device:
            for mention in (*mentions, *names):
                start_count = device.updater.get_state(CACHE_SECTOR_COUNT).sectors  # empties the cache
                assert device.resolve(mention) == reference.resolve(mention), f"the answers differ for {mention!r}"
                sector_counts[mention] = device.updater.get_state().sectors - start_count
        counts = sorted(sector_counts[mention] for mention in mentions)
        mapped_size, external_size = (sum(build.image_parts.values()) for build in builds)
        cells = {
            "Median": compute_median(counts),
            "90th percentile": counts[len(counts) * 9 // 10],
            "Exact name": compute_median(sector_counts[name] for name in names),
            "Image growth, %": round(100 * (external_size / mapped_size - 1)),
        }
        yield "storage", suite, cells

"""Sentences, completion, qualifiers and filters: accuracy, and instructions on a Cortex-M4."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterator

from byname import Status
from byname.catalog.entries import read_catalog
from byname.core.limits import MAX_NEXT
from byname.core.resources import find_model
from byname.model.model_file import load_model
from byname.text.prefix_key import fold_prefix, list_prefix_keys
from workspace import (
    Row,
    Sample,
    Workspace,
    compute_median_instructions,
    compute_percentage,
    compute_recall,
    create_reference,
    get_instruction_counts,
    open_device,
    resolve_samples,
)

_PATTERNS = """[please] (play|put on) {catalog} [please]
call {catalog} [on speaker]
turn [the] {catalog} (on|off)
(navigate|drive|take me) to {catalog}
(what|who|where) is {catalog}
"""
_SENTENCES = (
    "please play {}",
    "put on {} please",
    "call {} on speaker",
    "turn the {} off",
    "take me to {}",
    "who is {}",
)
SONG_COUNT = 20_000
TYPED_NAME_COUNT = 150


def measure_sentences(workspace: Workspace) -> Iterator[Row]:
    rng, patterns = random.Random(0), workspace.write_file("patterns.txt", _PATTERNS)
    for suite in ("contacts", "songs", "smarthome"):
        samples = workspace.read_samples(suite)
        with open_device(workspace.build_catalog(suite, patterns=patterns)) as device:
            sentence_answers = [device.find(rng.choice(_SENTENCES).format(sample.mention)) for sample in samples]
            runs = resolve_samples(device, samples), sentence_answers
        yield "sentences", suite, {"Recall@1": [compute_recall(answers, samples) for answers in runs]}
        yield "sentences", suite, {"Median instructions": [compute_median_instructions(answers) for answers in runs]}


def measure_completion(workspace: Workspace) -> Iterator[Row]:
    """Measure each keystroke, and check its answer against a scan of all names."""
    rng, tables = random.Random(0), load_model(find_model("default")).tables
    places = workspace.read_names("places_100k")
    # With a word index, more than 75,000 names exceed the board's flash.
    for index_kind, names in (("starts", places), ("words", places[:75_000])):
        popularities = [10**7 // rank for rank in rng.sample(range(1, len(names) + 1), len(names))]
        catalog = workspace.write_csv(["name", "popularity"], zip(names, popularities, strict=True))
        typed_names = rng.sample(names, TYPED_NAME_COUNT)
        prefixes = [name[:length] for name in typed_names for length in range(1, min(len(name), 8) + 1)]
        build = workspace.build_catalog(catalog, speller=index_kind)
        with open_device(build) as device:
            answers = [device.complete(prefix, words=index_kind == "words") for prefix in prefixes]
        suffixes_by_initial = defaultdict(list)
        for index, name in enumerate(names):
            for suffix in list_prefix_keys(tables, name, index_kind == "words"):
                for initial in {suffix[:1], ""}:
                    suffixes_by_initial[initial].append((suffix, index))
        for answer in answers:
            prefix = fold_prefix(tables, answer.mention)
            matches = [item for item in suffixes_by_initial[prefix[:1]] if item[0].startswith(prefix)]
            indexes = sorted({index for _, index in matches}, key=lambda index: (-popularities[index], index))
            characters = "".join(sorted({suffix[len(prefix) :][:1] for suffix, _ in matches}))[:MAX_NEXT]
            actual = [int(entry.id) - 1 for entry in answer.candidates], answer.count, answer.next_characters
            assert actual == (indexes[:8], len(indexes), characters), f"completion differs from a scan: {answer}"
        cells = {
            "Entries": len(names),
            "Median": compute_median_instructions(answers),
            "First letter": compute_median_instructions(answer for answer in answers if len(answer.mention) == 1),
            "Maximum": max(get_instruction_counts(answers)),
            "Index bytes per entry": round(build.image_parts["completion"] / len(names), 1),
        }
        yield "completion", f"`{index_kind}`", cells


def generate_songs(
    workspace: Workspace, queried_ids: Collection[str], has_duplicates: bool, rng: random.Random
) -> list[tuple[str, str, str]]:
    """Return (id, title, artist) rows. A third share their title: all of `queried_ids` if `has_duplicates`, or none."""
    albums = rng.sample(read_catalog(workspace.data_directory / "train" / "names" / "albums.tsv").entries, SONG_COUNT)
    songs = {entry.name.lower(): (f"a{entry.id}", entry.name) for entry in albums}
    songs |= {entry.name.lower(): (entry.id, entry.name) for entry in workspace.read_entries("songs")}
    queried = [song for song in songs.values() if song[0] in queried_ids]
    others = sorted((song for song in songs.values() if song[0] not in queried_ids), key=lambda song: song[0][0] == "a")
    offset, artists = 0 if has_duplicates else SONG_COUNT * 3 // 20, workspace.read_names("artists")
    rows: list[tuple[str, str]] = []
    for id_, title in others[:offset] + queried + others[offset:]:
        copy_count = rng.choice((1, 1, 2, 3, 8)) if len(rows) < SONG_COUNT // 3 else 0
        rows += [(id_, title), *((f"{id_}-{copy}", title) for copy in range(copy_count))]
    return [(*row, rng.choice(artists)) for row in rows[:SONG_COUNT]]


def measure_qualifiers(workspace: Workspace) -> Iterator[Row]:
    rng, titles = random.Random(0), workspace.read_samples("songs")
    artists = workspace.read_samples("artists", ("misheard", "exact"))
    artist_names = {entry.id: entry.name for entry in workspace.read_entries("artists")}
    song_artists = {id_: rng.choice(artists) for _, id_ in titles}
    cases = {
        "alone": titles,
        "with its artist": [Sample(f"{text.rstrip('.!?')} by {song_artists[id_][0]}", id_) for text, id_ in titles],
        "with another artist": [
            Sample(f"{text.rstrip('.!?')} by {rng.choice(artists)[0]}", id_) for text, id_ in titles
        ],
    }
    for has_duplicates in (False, True):
        rows = [
            (id_, title, artist_names[song_artists[id_].expected_id] if id_ in song_artists else artist)
            for id_, title, artist in generate_songs(workspace, song_artists, has_duplicates, rng)
        ]
        catalog = workspace.write_csv(["id", "name", "qualifier"], rng.sample(rows, len(rows)))
        with open_device(workspace.build_catalog(catalog)) as device:
            for case, samples in cases.items():
                answers = resolve_samples(device, samples)
                cells = {
                    "Recall@1": compute_recall(answers, samples),
                    "Match": compute_percentage(answer.status == Status.MATCH for answer in answers),
                    "Match with that song": compute_recall(answers, samples, require_match=True),
                    "Ambiguous": compute_percentage(answer.status == Status.AMBIGUOUS for answer in answers),
                    "Median instructions": compute_median_instructions(answers),
                }
                yield "qualifiers", f"{'Shared' if has_duplicates else 'Unique'} title, {case}", cells


def measure_filters(workspace: Workspace) -> Iterator[Row]:
    model = load_model(find_model("default"))
    for suite in ("contacts", "places"):
        entries, samples = workspace.read_entries(suite), workspace.read_samples(suite)
        tags = {entry.id: index % 100 for index, entry in enumerate(entries)}
        catalog = workspace.write_csv(["id", "name", "tags"], ((item.id, item.name, tags[item.id]) for item in entries))
        with open_device(workspace.build_catalog(catalog)) as device:
            answers = [device.resolve(mention, tags=str(tags[id_])) for mention, id_ in samples]
        references = {tag: create_reference(model, entries[tag::100]) for tag in set(tags.values())}
        subset_answers = [references[tags[id_]].resolve(mention) for mention, id_ in samples]
        cells = {
            "Recall@1": compute_recall(answers, samples),
            "Recall@1, separate catalog": compute_recall(subset_answers, samples),
            "Median instructions": compute_median_instructions(answers),
            "Maximum": max(get_instruction_counts(answers)),
        }
        yield "filters", suite, cells

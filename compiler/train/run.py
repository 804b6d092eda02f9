"""One training run, from data files to a model file."""

import hashlib
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.errors import BynameError
from ..core.resources import find_model
from ..model.encoders.graph import Encoder
from ..model.model_file import Model, load_bundled_confidence, load_model, serialize_model
from ..model.ranker import Ranker
from ..output.publish import write_atomically
from ..text.compile_tables import make_tables
from ..text.tables import LanguageTables
from .adaptation import FOLDS, MIN_TEST_MENTIONS, Adaptation, LabelledData, choose_adaptation, read_labelled_data
from .confidence import train_confidence
from .corpus import Corpus, load_corpus
from .costs import CHOICES, calibrate_ranker, train_costs
from .encoder import train_encoder
from .hard_negatives import CATALOG_SIZE
from .known_words import select_known_words
from .mentions import MentionGenerator
from .recipe import BILSTM_RECIPE, Recipe
from .scenarios import ScenarioGenerator
from .smaller_encoder import train_bilstm_encoder
from .splice import sampled_splicer

KNOWN_WORD_BYTES = 2048
_MIN_PAIRS = 500  # recognised pairs, to learn an error model from scratch
_CALIBRATION_PAIRS = 1000  # generated mentions make up any shortfall of real ones


@dataclass(frozen=True)
class TrainingSources:
    data_directory: Path | None
    catalogs: Sequence[Path]
    pairs: Sequence[Path]


def _has_enough_names(corpus: Corpus) -> bool:
    return len({name for names in corpus.names for name in names}) >= 4 * CHOICES


def _check_corpus(corpus: Corpus, base: Model | None) -> None:
    if not _has_enough_names(corpus):
        raise BynameError(f"there are too few names to train on: pass at least {4 * CHOICES}")
    if base is None and len(corpus.recognized_pairs) + len(corpus.held_out) < _MIN_PAIRS:
        raise BynameError(f"a new model needs at least {_MIN_PAIRS} recognised pairs. With fewer, fine-tune one.")
    if base and not base.errors:
        raise BynameError("the copy of a model in an output directory cannot be fine-tuned. Pass the original file.")


def _train_encoder(
    mentions: MentionGenerator, recipe: Recipe, checkpoint_directory: Path, base: Encoder | None
) -> Encoder:
    trainers: dict[str, Callable[..., Encoder]] = {"compact": train_encoder, "smaller": train_bilstm_encoder}
    return trainers[base.architecture if base else recipe.arch](mentions, recipe, checkpoint_directory, base)


def calibrate_on_corpus(
    ranker: Ranker, graph: Encoder, corpus: Corpus, mentions: MentionGenerator, rng: random.Random
) -> Ranker:
    """Calibrate `ranker` on the held-out pairs of `corpus`."""
    held_out = [pair for pair in corpus.held_out if pair[0] != pair[1]]  # exact mentions never reach the ranker
    held_out += (
        (mentions.generate_mention(name, rng), name)
        for name in mentions.sample_names(_CALIBRATION_PAIRS - len(held_out), rng)
    )
    return calibrate_ranker(ranker, graph, held_out, mentions.sample_names(CATALOG_SIZE, rng))


def _train_stages(
    corpus: Corpus, tables: LanguageTables, output: Path, recipe: Recipe, base: Model | None, is_full_corpus: bool
) -> tuple[Model, Path]:
    """Return the model trained on `corpus`, and the directory of its checkpoints. Without `is_full_corpus`, the error
    model and the confidence model of `base` are kept."""
    run_id = hashlib.sha256(repr((recipe, corpus, base and serialize_model(base))).encode()).hexdigest()[:12]
    checkpoint_directory = output.with_name(f"{output.name}.{run_id}.checkpoints")
    checkpoint_directory.mkdir(parents=True, exist_ok=True)
    rng = random.Random(recipe.seed)
    mentions = MentionGenerator(corpus, rng, sampled_splicer(base.errors) if base and not is_full_corpus else None)
    graph = _train_encoder(mentions, recipe, checkpoint_directory, base.encoder if base else None)
    ranker = train_costs(mentions, graph, recipe, checkpoint_directory, base.ranker if base else None)
    ranker = calibrate_on_corpus(ranker, graph, corpus, mentions, rng)
    if base and not is_full_corpus:
        return replace(base, encoder=graph, ranker=ranker), checkpoint_directory
    known_words = select_known_words(tables, corpus, KNOWN_WORD_BYTES if tables.pronunciation else 1)
    confidence = replace(load_bundled_confidence(tables), known_words=known_words)
    model = Model(tables, graph, ranker, confidence, mentions.error_model.serialize_sample())
    return train_confidence(
        model, ScenarioGenerator(tables, corpus, mentions, rng), recipe.round_pairs, rng
    ), checkpoint_directory


def run_training(sources: TrainingSources, output: Path, recipe: Recipe, base_name: str | None) -> Adaptation | None:
    """Train a model on `sources`, or fine-tune `base_name`, and write it to `output`.

    Checkpoints are kept beside `output` until it is written. Only a run with the same data and recipe resumes from
    them.
    """
    if not (sources.data_directory or sources.catalogs or sources.pairs):
        raise BynameError("there is nothing to train on. Pass a data directory, --catalog or --pairs.")
    if output.is_dir():
        raise BynameError(f"{output} is a directory. Pass the name of the model file.")
    base = load_model(find_model(base_name)) if base_name else None
    if base and recipe.arch == BILSTM_RECIPE.arch != base.encoder.architecture:
        raise BynameError(
            f"{base_name} is a compact model. To train --arch smaller, pass a data directory and no --base."
        )
    tables = base.tables if base else make_tables(recipe.meaning)
    data = (
        read_labelled_data(base or load_model(find_model("small")), sources.catalogs, sources.pairs)
        if sources.pairs
        else LabelledData([], [])
    )
    is_adapted = bool(base and sources.pairs and not sources.data_directory)
    if is_adapted and (test_count := len(data.select_folds(0))) < MIN_TEST_MENTIONS:
        raise BynameError(
            f"of {len(data.queries)} pairs, {test_count} are held out, and a comparison needs {MIN_TEST_MENTIONS}. "
            f"Pass about {2 * FOLDS * MIN_TEST_MENTIONS} or more, of different names."
        )
    transcripts = data.get_transcripts(range(2 if is_adapted else 0, FOLDS))
    corpus = load_corpus(tables, sources.data_directory, sources.catalogs, transcripts)
    trained = checkpoint_directory = adaptation = None
    if not is_adapted or _has_enough_names(corpus):
        _check_corpus(corpus, base)
        is_full_corpus = bool(sources.data_directory) and len(corpus.transcripts) >= _MIN_PAIRS
        trained, checkpoint_directory = _train_stages(corpus, tables, output, recipe, base, is_full_corpus)
    if base and is_adapted:
        trained, adaptation = choose_adaptation(base, trained, data)
    assert trained
    write_atomically(output, serialize_model(trained))
    if checkpoint_directory:
        shutil.rmtree(checkpoint_directory)
    return adaptation

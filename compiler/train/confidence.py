"""Trains the confidence model of a model whose encoder and ranker are final."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from tqdm import tqdm

from ..analysis.in_memory import index_catalogs
from ..catalog.entries import Catalog, Entry
from ..core.hypotheses import Hypothesis
from ..core.resolver import Query
from ..model.model_file import Model
from ..reference.resolver import Reference
from .choices import Choice, record_candidate_choice, record_fusion_choice
from .confidence_network import fit_network
from .scenarios import Scenario, ScenarioGenerator

_MIN_CHOICES = 500  # with fewer, a network of the bundled model is the better one
_FUSION_FRACTION = 0.2  # of the queries; each has several hypotheses
_MAX_TEMPERATURE = 2.0  # recognizers scale their scores differently

Recorder = Callable[[Reference, Query, int | None, float], list[Choice]]


def record_choices(model: Model, scenarios: Iterable[Scenario], record: Recorder) -> Iterator[Choice]:
    for names, examples in tqdm(scenarios, "confidence", unit="catalog", disable=None):
        reference = index_catalogs(model, [Catalog("catalog", tuple(Entry(name, name) for name in names))])
        entries = {name: entry for entry, name in enumerate(names)}
        for hypotheses, name, weight in examples:
            yield from record(reference, Query(hypotheses[0].text, hypotheses=hypotheses), entries.get(name), weight)


def vary_hypotheses(hypotheses: tuple[Hypothesis, ...], rng: random.Random) -> tuple[Hypothesis, ...]:
    """Return the start of an N-best list, with its scores rescaled or removed."""
    scale = _MAX_TEMPERATURE ** rng.uniform(-1, 1) if rng.random() < 0.5 else None
    return tuple(
        Hypothesis(text, None if scale is None or log_probability is None else scale * log_probability)
        for text, log_probability in hypotheses[: rng.choice((2, 3, 5, 5, 8))]
    )


def generate_fusion_scenarios(generator: ScenarioGenerator, query_count: int, rng: random.Random) -> Iterator[Scenario]:
    for names, examples in generator.generate_scenarios(query_count):
        lists = (example for example in examples if example.hypotheses[1:])
        if varied := [example._replace(hypotheses=vary_hypotheses(example.hypotheses, rng)) for example in lists]:
            yield Scenario(names, varied)


def train_confidence(model: Model, generator: ScenarioGenerator, query_count: int, rng: random.Random) -> Model:
    """Return `model` with networks fitted to about `query_count` generated queries. A network that has too few
    examples is kept."""
    for name, scenarios, record in (
        ("candidate", generator.generate_scenarios(query_count), record_candidate_choice),
        (
            "fusion",
            generate_fusion_scenarios(generator, int(query_count * _FUSION_FRACTION), rng),
            record_fusion_choice,
        ),
    ):
        choices = list(record_choices(model, scenarios, record))
        if len(choices) >= _MIN_CHOICES:
            network = fit_network(choices, rng.getrandbits(32))
            model = replace(model, confidence=replace(model.confidence, **{name: network}))  # type: ignore[arg-type]
    return model

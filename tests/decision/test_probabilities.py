"""Probabilities, thresholds and the number of candidates to offer."""

import math
import random

import numpy as np
import pytest

import byname
from byname import BynameError, Status
from byname.analysis.evaluation import Evaluation, LabelledQuery, QueryOutcome
from byname.core.limits import MIN_PROBABILITY, NAT, PROBABILITY_ONE
from byname.core.resources import find_model
from byname.model.model_file import load_model
from byname.reference.decision.probability import compute_probabilities, shift_probability
from byname.text.perturb import generate_variant
from support.helpers import ROOT, create_reference, generate_person_names, generate_word, run_cli, write_names

NAMES = generate_person_names(1500)
RELEASE_MODEL = ROOT / "tests" / "fixtures" / "release" / "model.npz"


@pytest.fixture(scope="module")
def resolver(model):
    return create_reference(model, NAMES)


@pytest.fixture(scope="module")
def outcomes(resolver):
    """Names with up to six errors, a third of them absent."""
    rng, results = random.Random(0), []
    for index, name in [*enumerate(NAMES[:300], 1), *((None, name) for name in generate_person_names(150, seed=5))]:
        mention = name
        for _ in range(rng.randint(1, 3)):
            mention = generate_variant(mention, rng)
        query = LabelledQuery(mention, index and ("names", str(index)), name, True)
        results.append(QueryOutcome(query, resolver.resolve(mention)))
    return results


def test_integer_softmax_equals_the_real_one():
    rng = random.Random(0)
    for _ in range(300):
        log_odds = [rng.randint(-200, 200) for _ in range(rng.randint(1, 5))]
        weights = np.exp(np.array(log_odds) / NAT)
        probabilities = compute_probabilities(log_odds)
        np.testing.assert_allclose(probabilities, PROBABILITY_ONE * weights / (1 + weights.sum()), atol=3)
        assert sum(probabilities) < PROBABILITY_ONE


@pytest.mark.parametrize("shift", [-64, -16, 16, 40])
def test_strictness_shifts_the_threshold_by_its_log_odds(shift):
    assert shift_probability(8000, shift) == pytest.approx(PROBABILITY_ONE / (1 + math.exp(-shift / NAT) / 4), abs=3)


def test_status_and_offer_count_follow_the_probabilities(outcomes):
    for answer in (outcome.answer for outcome in outcomes):
        probabilities, scores = (
            [getattr(found, name) for found in answer.candidates] for name in ("probability", "score")
        )
        assert (probabilities, scores) == (sorted(probabilities, reverse=True), sorted(scores, reverse=True))
        assert 0 <= sum(probabilities) < 1
        assert answer.status != Status.MATCH or (
            probabilities[0] >= MIN_PROBABILITY / PROBABILITY_ONE and answer.offer_count == 1
        )
        assert (answer.offer_count == 0) == (answer.status == Status.NO_MATCH)
    assert {(outcome.answer.status, min(outcome.answer.offer_count, 2)) for outcome in outcomes} == {
        (Status.MATCH, 1),
        (Status.AMBIGUOUS, 1),
        (Status.AMBIGUOUS, 2),
        (Status.NO_MATCH, 0),
    }


def test_probabilities_are_calibrated_on_generated_errors(outcomes):
    evaluation = Evaluation(tuple(outcomes))
    assert evaluation.calibration_error < 10
    assert evaluation.wrong_matches.percent < 1.5
    assert evaluation.right_matches.percent > 45


def test_min_probability_is_the_exact_threshold(resolver, outcomes):
    answer = next(outcome.answer for outcome in outcomes if 0.6 < outcome.answer.candidates[0].probability < 0.8)
    probability = answer.candidates[0].probability
    at_threshold, above = (resolver.resolve(answer.mention, min_probability=probability + step) for step in (0, 1e-4))
    assert (answer.status, at_threshold.status, above.status) == (Status.AMBIGUOUS, Status.MATCH, Status.AMBIGUOUS)
    assert at_threshold.candidates == above.candidates == answer.candidates


@pytest.mark.parametrize("value", [-0.1, 1.5, math.nan])
def test_min_probability_outside_its_range_is_rejected(resolver, value):
    with pytest.raises(BynameError, match=f"min_probability must be from 0 to 1, got {value}"):
        resolver.resolve("x", min_probability=value)


def test_no_threshold_makes_an_opposite_or_a_duplicate_match(model):
    resolver = create_reference(model, ["Lock Front Door", "Track", "Track"])
    for mention, status in (("unlock front door", Status.NO_MATCH), ("track", Status.AMBIGUOUS)):
        assert resolver.resolve(mention, min_probability=0, strictness=-1000).status == status
    assert [found.probability for found in resolver.resolve("track").candidates] == [pytest.approx(0.5, abs=0.01)] * 2


@pytest.mark.parametrize("model_name", ["default", "small"])
def test_stranger_with_half_of_a_name_is_not_a_match(model_name):
    names = ["Rolando Bryant", "Andrea Jenkins", "Marvin Stewart", "Peter Okafor", "Henry Fowler"]
    resolver = create_reference(load_model(find_model(model_name)), names)
    strangers = ["Blanca Bryant", "Andrew Johnson", "Melissa Stewart", "Peter Olsen", "Helen Fowler"]
    assert Status.MATCH not in {resolver.resolve(mention).status for mention in strangers}
    assert [resolver.resolve(mention).status for mention in ("rolando brian", "peter o'cafor")] == [Status.MATCH] * 2


@pytest.mark.parametrize("model_name", ["default", "small"])
def test_text_unlike_any_training_query_is_not_offered(model_name):
    rng = random.Random(0)
    resolver = create_reference(
        load_model(find_model(model_name)), ["FX", "Pump AB", "John Smith", "Living Room Ceiling Lamp"]
    )
    mentions = [letter * count for letter in ("a", "é", "%", "a ", "7 ", "the ") for count in (20, 60)]
    mentions += (" ".join(generate_word(rng) for _ in range(count)) for count in range(4, 28))
    assert [mention for mention in mentions if resolver.resolve(mention).offer_count] == []


def test_explanation_gives_the_probability_and_the_threshold(host_build):
    _, output, _ = run_cli("resolve", host_build, "jon smyth", "maria", "--explain", "--min-probability", "1")
    probability = byname.load(host_build).resolve("jon smyth").candidates[0].probability
    assert f"ambiguous: the first has a probability of {probability:.1%}, and a match needs 100.0%; offer 1" in output
    assert "ambiguous: another entry fits the mention as well" in output
    assert "none of these" in output


def test_model_of_the_release_gets_the_bundled_confidence(tmp_path):
    with np.load(RELEASE_MODEL) as archive:
        assert "known_words" not in archive
    build = byname.build(
        write_names(tmp_path / "names.csv", ["John Smith", "Ann Lee"]), tmp_path / "out", model=RELEASE_MODEL
    )
    for location in ("reference", "host"):
        with byname.load(build.folder, location) as resolver:
            assert [resolver.resolve(text).status for text in ("jon smith", "peter jones")] == [
                Status.MATCH,
                Status.NO_MATCH,
            ]
    assert load_model(RELEASE_MODEL).hash == load_model(find_model("small")).hash

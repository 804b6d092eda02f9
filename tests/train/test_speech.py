"""The parts of training/transcribe_names.py that need no voice or recogniser."""

import random
import re

import numpy as np
import pytest

from speech.audio import SAMPLE_RATE
from speech.conditions import apply_condition
from speech.hypotheses import Hypothesis, merge_hypotheses
from speech.utterances import build_phrases, filter_names, sample_names


def test_merge_keeps_first_variant_and_drops_loops():
    texts = [" Duran Duran.", "duran, duran", "...", "Do run. Do run.", "no no no no", "Do run"]
    merged = merge_hypotheses(Hypothesis(text, -index) for index, text in enumerate(texts))
    assert merged == [("Duran Duran.", 0), ("Do run", -5)]


def test_filter_excludes_names_regardless_of_case_and_brackets():
    names = ["DUNE", "Emma (Annotated)", "Zoë", "Москва", "(Untitled)", "x" * 41]
    assert filter_names(names, ["Dune (Dune, #1)", "emma"], None) == ["Zoë"]


def test_initialisms_are_spoken_as_letters():
    assert filter_names(["BBC One (UK)", "Rocky II", "BIG BANG", "Heart"], [], "initialisms") == ["BBC One (UK)"]
    assert build_phrases("BBC One (UK)", "initialisms", random.Random(0)) == ["B.B.C. One"]


def test_spelling_has_every_letter_in_order():
    for seed in range(100):
        text = " ".join(build_phrases("Anna O'Neill", "names", random.Random(seed))).replace("O'Neill", "")
        assert "".join(re.findall(r"\b[A-Z]\b", re.sub(r"Double (\w)", r"\1 \1", text))) == "ANNAONEILL"


def test_sample_exhausts_a_list_before_repeating():
    assert sorted(sample_names(["abc", "xyz"], [1, 0], 6, random.Random(0))) == list("aabbcc")


@pytest.mark.parametrize(("condition", "minimum_share", "maximum_share"), [("clean", 0.3, 0.5), ("phone", 0, 0.01)])
def test_phone_condition_removes_high_frequencies(condition, minimum_share, maximum_share):
    rng = np.random.default_rng(0)
    audio = apply_condition(rng.standard_normal(SAMPLE_RATE).astype(np.float32), condition, [], rng)
    power = np.abs(np.fft.rfft(audio)) ** 2
    share = power[np.fft.rfftfreq(len(audio), 1 / SAMPLE_RATE) > 4500].sum() / power.sum()
    assert minimum_share < share < maximum_share

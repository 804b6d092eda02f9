import random
from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
import torch
from scipy.special import expit

import byname
from byname import BynameError, Recipe
from byname.model.encode import encode_texts
from byname.model.model_file import load_model, serialize_model
from byname.reference.score.align import align_names
from byname.text.compile_tables import make_tables
from byname.text.perturb import generate_variant, perturb_character
from byname.train import encoder
from byname.train.aligner import Aligner
from byname.train.choices import Choice
from byname.train.confidence_network import fit_network
from byname.train.network import CompactNetwork, _compute_windows, _ConvolveAndSum
from support.helpers import generate_person_names, run_cli, write_names, write_table

TINY_RECIPE = Recipe(filters=32, encoder_rounds=3, costs_rounds=2, round_pairs=2048, heard_share=0.2)
TEXTS = [" a ", " jon smyth ", " smith john paul ", " веранда ", " верандa two ", " 東京 ", f" {'long name ' * 6}"]
# A systematic recogniser error that no bundled model was trained on.
SUBSTITUTIONS = str.maketrans("bcdghklmnprstvw", "ghklmnprstvwbcd")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    data_directory, rng, names = tmp_path_factory.mktemp("data"), random.Random(0), generate_person_names(1500)
    (data_directory / "names").mkdir()
    (data_directory / "pairs").mkdir()
    write_names(data_directory / "names" / "people.tsv", names)
    write_table(
        data_directory / "pairs" / "recognised.tsv",
        ["mention", "name"],
        [(generate_variant(n, rng), n) for n in names[:600]],
    )
    return data_directory


def measure_recall(tmp_path, model, names, mentions):
    resolver = byname.load(
        byname.build(write_names(tmp_path / "names.csv", names), tmp_path / "out", model=model).folder
    )
    return np.mean(
        [resolver.resolve(mention).candidates[0].name == name for mention, name in zip(mentions, names, strict=False)]
    )


def test_network_output_equals_the_exported_integer_graph(model):
    network = CompactNetwork(len(model.encoder.convolution.bias))
    np.testing.assert_array_equal(network(TEXTS).detach().numpy(), encode_texts(network.export_encoder(), TEXTS))
    network.load_encoder(model.encoder)
    np.testing.assert_array_equal(network(TEXTS).detach().numpy(), encode_texts(model.encoder, TEXTS))


def test_sparse_convolution_gradient_equals_the_dense_one():
    torch.manual_seed(0)
    table, (rows, lengths) = torch.randn(140, 96, requires_grad=True), _compute_windows(TEXTS)
    dense_sums = torch.stack([part.sum(0) for part in table[rows].sum(1).relu().split(lengths.tolist())])
    outer = torch.randn_like(dense_sums)
    sparse_sums = _ConvolveAndSum.apply(table, rows, lengths)
    torch.testing.assert_close(
        *(torch.autograd.grad(sums, table, outer)[0] for sums in (sparse_sums, dense_sums)), atol=1e-4, rtol=0
    )


def test_aligner_scores_equal_the_reference(model):
    aligner = Aligner()
    aligner.load_ranker(model.ranker)
    assert aligner(TEXTS, TEXTS * len(TEXTS)).tolist() == [
        align_names(model.ranker, mention, TEXTS) for mention in TEXTS
    ]


def test_bundled_model_has_the_current_thesaurus_and_lexicon(model):
    tables = make_tables()
    assert tables.lexicon == model.tables.lexicon
    for table_name in ("thesaurus", "nicknames"):
        assert getattr(tables, table_name).values_by_hash == getattr(model.tables, table_name).values_by_hash


def test_training_learns_and_a_resumed_run_equals_an_uninterrupted_one(data, tmp_path, monkeypatch):
    byname.train_model(data, tmp_path / "whole.npz", TINY_RECIPE)
    names, rng = generate_person_names(500, seed=9), random.Random(1)
    assert (
        measure_recall(tmp_path, tmp_path / "whole.npz", names, [perturb_character(name, rng) for name in names[:100]])
        > 0.9
    )

    similar_batches, rounds = encoder.make_similar_batches, []

    def interrupt_the_third_round(*arguments):
        rounds.append(None)
        if len(rounds) == 3:
            raise KeyboardInterrupt
        return similar_batches(*arguments)

    monkeypatch.setattr(encoder, "make_similar_batches", interrupt_the_third_round)
    with pytest.raises(KeyboardInterrupt):
        byname.train_model(data, tmp_path / "resumed.npz", TINY_RECIPE)
    byname.train_model(data, tmp_path / "resumed.npz", TINY_RECIPE)
    assert len(rounds) == 4
    assert (tmp_path / "resumed.npz").read_bytes() == (tmp_path / "whole.npz").read_bytes()
    assert not list(tmp_path.glob("*.checkpoints"))

    byname.train_model(data, tmp_path / "other.npz", replace(TINY_RECIPE, seed=1))
    assert load_model(tmp_path / "other.npz").hash != load_model(tmp_path / "whole.npz").hash


def test_fine_tuning_learns_a_systematic_error(tmp_path):
    training_names, names = generate_person_names(700, seed=1), generate_person_names(1000, seed=2)
    pairs = write_table(
        tmp_path / "pairs.csv", ["mention", "name"], [(name.translate(SUBSTITUTIONS), name) for name in training_names]
    )
    recipe_options = [
        "--encoder-rounds=6",
        "--costs-rounds=6",
        "--round-pairs=4096",
        "--heard-share=0.5",
        "--rate=0.02",
    ]
    assert run_cli("train", "--pairs", pairs, "-o", tmp_path / "tuned.npz", *recipe_options)[0] == 0
    mentions = [name.translate(SUBSTITUTIONS) for name in names[:100]]
    assert (
        measure_recall(tmp_path, tmp_path / "tuned.npz", names, mentions)
        > measure_recall(tmp_path, "default", names, mentions) + 0.1
    )


def test_adaptation_recalibrates_to_an_eval_table_or_keeps_the_base(tmp_path, model):
    """A recognizer that makes four errors in every name gives matches that the base model doubts."""
    names, rng = [*dict.fromkeys(generate_person_names(400))], random.Random(0)
    catalog = write_table(tmp_path / "names.csv", ["id", "name"], enumerate(names))
    garbled = [(reduce(perturb_character, [rng] * 4, name), index) for index, name in enumerate(names)]
    options = ["--catalog", catalog, "--encoder-rounds=0", "--costs-rounds=0", "-o", tmp_path / "adapted.npz"]
    status, output, _ = run_cli(
        "train", "--pairs", write_table(tmp_path / "garbled.tsv", ["mention", "id"], garbled), *options
    )
    base, recalibrated = ([float(cell.rstrip("%")) for cell in line.split()[1:]] for line in output.splitlines()[2:4])
    assert (status, "Chose the" in output) == (0, True)
    assert recalibrated[1] > base[1] + 5  # right matches
    assert recalibrated[4] < base[4]  # log loss
    assert load_model(tmp_path / "adapted.npz").hash == model.hash

    rows = [*((name, index) for index, name in enumerate(names)), *(("q" * count, "") for count in range(20, 50))]
    exact = write_table(tmp_path / "exact.tsv", ["mention", "id"], rows)
    assert "Kept the base model" in run_cli("train", "--pairs", exact, *options)[1]
    assert (tmp_path / "adapted.npz").read_bytes() == serialize_model(model)
    with pytest.raises(BynameError, match="by id, so it needs --catalog"):
        byname.train_model(None, tmp_path / "other.npz", pairs=[exact], base="default")
    few = write_table(tmp_path / "few.tsv", ["mention", "name"], zip(names[:8], names[:8], strict=True))
    with pytest.raises(BynameError, match=r"of 8 pairs, \d are held out"):
        byname.train_model(None, tmp_path / "other.npz", pairs=[few], base="default")


def test_quantized_network_learns_the_probabilities_of_its_choices():
    rng = random.Random(0)
    rows = [[0, rng.randint(-300, 300), rng.randint(0, 1)] for _ in range(6000)]

    def compute_nats(row):
        return row[1] / 100 * (1 - 2 * row[2])

    network = fit_network([Choice([row], -int(rng.random() > expit(compute_nats(row))), 1) for row in rows], 0)
    assert np.mean([abs(network.compute_log_odds(row) / 16 - compute_nats(row)) for row in rows[:200]]) < 0.25


def test_fine_tuning_on_a_catalog_alone_produces_a_working_model(tmp_path):
    names = generate_person_names(300)
    catalog = tmp_path / "mine.vcf"  # any format that a build takes
    catalog.write_text("".join(f"BEGIN:VCARD\nFN:{name}\nEND:VCARD\n" for name in names))
    recipe = replace(TINY_RECIPE, rate=0.003)
    byname.train_model(None, tmp_path / "tuned.npz", recipe, catalogs=[catalog], base="small")
    resolver = byname.load(byname.build(catalog, tmp_path / "out", model=tmp_path / "tuned.npz").folder)
    rng = random.Random(0)
    assert (
        sum(resolver.resolve(perturb_character(name, rng)).status == byname.Status.MATCH for name in names[:100]) > 80
    )
    assert resolver.resolve("what is the weather like").status == byname.Status.NO_MATCH


def test_insufficient_training_data_is_rejected(tmp_path):
    output, few = tmp_path / "model.npz", write_names(tmp_path / "few.csv", ["Ann", "Bob"])
    with pytest.raises(BynameError, match=r"no names/\*.tsv"):
        byname.train_model(tmp_path, output)
    with pytest.raises(BynameError, match="too few names"):
        byname.train_model(None, output, catalogs=[few], base="default")
    with pytest.raises(BynameError, match="needs at least 500 recognised pairs"):
        byname.train_model(None, output, catalogs=[write_names(tmp_path / "many.csv", generate_person_names(99))])
    with pytest.raises(BynameError, match="multiple of 32"):
        Recipe(filters=50)
    with pytest.raises(BynameError, match="rate must be finite and at least 0, got nan"):
        Recipe(rate=float("nan"))

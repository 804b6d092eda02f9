"""SmallER's BiLSTM encoder: its inference in each back end, its model file and its training."""

import io
import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import byname
from byname import BynameError, Recipe, SeededTree
from byname.core.resolver import Query
from byname.core.results import Stage
from byname.model.encode import encode_texts
from byname.model.encoders import lstm, smaller
from byname.model.encoders.layers import l2_normalize
from byname.model.model_file import load_model, serialize_model
from byname.model.tflite.flatbuffer import FlatbufferWriter, Operator, Tensor
from byname.text.perturb import generate_variant, perturb_character
from byname.train.smaller_encoder import MARGIN, compute_triplet_loss
from byname.train.smaller_network import BiLstmNetwork
from support.graphs import (
    assert_tflm_equals_numpy,
    create_random_bilstm_encoder,
    generate_mentions_of_every_length,
    needs_tflm,
)
from support.helpers import generate_person_names, run_cli, write_names, write_table

TEXTS = [" a ", " jon smyth ", " ab cd ef gh ", " веранда ", " 東京 ", f" {'long name ' * 6}"]


@pytest.fixture(scope="module")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("smaller") / "model.npz"
    path.write_bytes(serialize_model(replace(model, encoder=create_random_bilstm_encoder())))
    return path


def test_encoder_has_three_million_weights():
    arrays = create_random_bilstm_encoder().to_arrays()
    assert sum(array.size for array in arrays.values() if array.dtype == np.int8) == pytest.approx(3e6, rel=0.01)


def test_embedding_is_independent_of_the_batch():
    together = encode_texts(create_random_bilstm_encoder(), TEXTS)
    np.testing.assert_array_equal(together, [encode_texts(create_random_bilstm_encoder(), [text])[0] for text in TEXTS])
    assert np.linalg.norm(together.astype(float), axis=1) == pytest.approx(128, abs=2)


def create_operator_runner(name, options, source, result):
    """Return a function that runs one operator in TFLite Micro."""
    from tflite_micro.python.tflite_micro.runtime import Interpreter

    writer = FlatbufferWriter()
    writer.end_graph([source], writer.add_operator(Operator(name, 1, options), [source], result))
    interpreter = Interpreter.from_bytes(writer.serialize_model()[0], arena_size=1 << 20)

    def run_operator(values):
        interpreter.set_input(values, 0)
        interpreter.invoke()
        return interpreter.get_output(0)

    return run_operator


@needs_tflm
def test_activations_equal_tflite_micro_for_every_input():
    all_values = np.arange(1 << 16).astype(np.int16)[None]
    source, result = (Tensor(f"{bits}", all_values.shape, "int16", 2.0**-bits) for bits in (12, 15))
    for name, table in zip(("LOGISTIC", "TANH"), lstm._create_activation_tables(), strict=True):
        np.testing.assert_array_equal(create_operator_runner(name, "AbsOptions", source, result)(all_values)[0], table)


@needs_tflm
def test_l2_normalization_equals_tflite_micro_at_every_scale():
    rng = np.random.default_rng(0)
    vectors = rng.integers(-128, 128, (600, 512)) // (1 << rng.integers(0, 8, (600, 1)))
    vectors = (vectors * (rng.random((600, 512)) < 2.0 ** -rng.integers(0, 11, (600, 1)))).astype(np.int8)
    vectors[0] = -128
    source, result = (Tensor(f"{bits}", vectors.shape, "int8", 2.0**-bits) for bits in (0, 7))
    actual = create_operator_runner("L2_NORMALIZATION", "L2NormOptions", source, result)(vectors)
    np.testing.assert_array_equal(actual, l2_normalize(vectors))


@needs_tflm
def test_tflite_micro_equals_numpy_at_every_length():
    assert_tflm_equals_numpy(create_random_bilstm_encoder(), smaller.COLUMNS)


@pytest.mark.parametrize(
    ("target", "tree"),
    [("host", None), ("cortex-m4", SeededTree(lazy=True, budget=6, grouping=1)), ("cortex-m55", SeededTree())],
)
def test_generated_c_equals_numpy_at_every_length(model_file, target, tree, tmp_path):
    names = write_names(tmp_path / "names.csv", generate_person_names(40))
    output_directory = byname.build(names, tmp_path / "out", target=target, model=model_file, tree=tree).folder
    reference = byname.load(output_directory)
    with byname.load(output_directory, "host" if target == "host" else "emulator") as device:
        for mention in generate_mentions_of_every_length():
            expected, actual = [], []
            assert device.run_query(Query(mention), actual) == reference.run_query(Query(mention), expected)
            assert Stage.ENCODE in [step.stage for step in actual]
            assert actual == expected


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        ("forward_recurrent", lambda values: np.full_like(values, 16), "must sum to at most 4095"),
        ("vocabulary", lambda values: values[::-1], "ascending"),
        ("joint_weights", lambda values: values[:-1], "joint_weights must be"),
    ],
)
def test_model_outside_the_kernel_limits_is_rejected(model_file, tmp_path, name, corrupt, message):
    arrays = dict(np.load(io.BytesIO(model_file.read_bytes())))
    np.savez(tmp_path / "bad.npz", **arrays | {name: corrupt(arrays[name])})
    with pytest.raises(BynameError, match=message):
        load_model(tmp_path / "bad.npz")


def test_triplet_loss_selects_the_semi_hard_negative():
    angles = torch.tensor([0.3, 0.1, 0.5, 0.6])  # the target name, a nearer one, and two further
    names = torch.stack([angles.cos(), angles.sin()], dim=1)
    loss = compute_triplet_loss(torch.tensor([[1.0, 0.0]]), names, torch.tensor([0]))
    assert loss.item() == pytest.approx(2 * (np.cos(0.5) - np.cos(0.3)) + MARGIN)
    assert compute_triplet_loss(torch.tensor([[1.0, 0.0]]), names, torch.tensor([3])).item() == 0


def test_grid_penalty_has_a_gradient_for_every_layer():
    torch.manual_seed(0)
    network = BiLstmNetwork(create_random_bilstm_encoder().vocabulary)
    assert network.compute_grid_penalty().item() == pytest.approx(1 - 2 / np.pi, abs=0.01)
    network.compute_grid_penalty().backward()
    layers = [values for name, values in network.named_parameters() if not name.endswith("bias")]
    assert len(layers) == 9
    assert all(values.grad.abs().mean() > 0 for values in layers)
    network.load_encoder(create_random_bilstm_encoder())
    assert network.compute_grid_penalty().item() == pytest.approx(0, abs=1e-4)


def test_training_improves_recall_and_exports_the_trained_weights(tmp_path):
    rng, training_names = random.Random(0), generate_person_names(1500)
    (tmp_path / "names").mkdir()
    (tmp_path / "pairs").mkdir()
    write_names(tmp_path / "names" / "people.tsv", training_names)
    write_table(
        tmp_path / "pairs" / "recognised.tsv",
        ["mention", "name"],
        [(generate_variant(n, rng), n) for n in training_names[:600]],
    )
    recipe_options = ["--encoder-rounds=4", "--costs-rounds=0", "--round-pairs=2048"]
    assert run_cli("train", tmp_path, "--arch", "smaller", "-o", tmp_path / "model.npz", *recipe_options)[0] == 0
    graph = load_model(tmp_path / "model.npz").encoder

    names = [f" {name.lower()} " for name in generate_person_names(1000, seed=9)]
    mentions = [
        f" {perturb_character(perturb_character(perturb_character(name.strip(), rng), rng), rng)} "
        for name in names[:300]
    ]

    def measure_recall(encoder):
        similarities = encode_texts(encoder, mentions).astype(float) @ encode_texts(encoder, names).astype(float).T
        return np.mean(similarities.argmax(axis=1) == np.arange(len(mentions)))

    torch.manual_seed(0)
    network = BiLstmNetwork(graph.vocabulary)
    assert measure_recall(graph) > measure_recall(network.export_encoder()) + 0.04
    network.load_encoder(graph)
    network.quantised = True
    texts = TEXTS + names[:20]
    similarities = torch.cosine_similarity(network(texts), torch.tensor(encode_texts(graph, texts)).float())
    assert similarities.min() > 0.995

    tuning = Recipe(encoder_rounds=1, costs_rounds=0, round_pairs=512)
    catalog = tmp_path / "names" / "people.tsv"
    byname.train_model(None, tmp_path / "tuned.npz", tuning, catalogs=[catalog], base=tmp_path / "model.npz")
    tuned = load_model(tmp_path / "tuned.npz").encoder
    np.testing.assert_array_equal(tuned.vocabulary.hashes, graph.vocabulary.hashes)
    assert (tuned.output_layer.weights != graph.output_layer.weights).any()


def test_fine_tuning_cannot_change_the_architecture(tmp_path):
    status, _, errors = run_cli("train", "--arch", "smaller", "--catalog", write_names(tmp_path / "a.csv", ["Ann"]))
    assert status != 0
    assert "default is a compact model" in errors

"""NumPy, TFLite Micro and the generated C compute the same bits for an encoder."""

import random
import string
from dataclasses import replace

import numpy as np
import pytest

import byname
from byname.core.limits import CODE_BITS, MAX_FILTERS, MAX_SYMBOLS
from byname.core.resolver import Query
from byname.core.resources import find_model
from byname.core.results import Stage
from byname.model.encoders.graph import BIAS_LIMIT, LETTERS, TAP_LIMIT, TAPS, CompactEncoder, Convolution
from byname.model.encoders.layers import Dense, l2_normalize, rescale
from byname.model.model_file import load_model, serialize_model
from byname.model.tflite.export import write_tflite
from support.graphs import assert_tflm_equals_numpy, needs_tflm
from support.helpers import KERNEL_TARGETS, write_names


def create_extreme_encoder():
    """Return the widest valid encoder, with sums that reach the limits of every accumulator."""
    rng = np.random.default_rng(0)
    taps = rng.choice([-TAP_LIMIT, TAP_LIMIT], (TAPS, LETTERS, MAX_FILTERS))
    bias = rng.integers(-BIAS_LIMIT, BIAS_LIMIT + 1, MAX_FILTERS)
    taps[:, :, :8], bias[:8] = TAP_LIMIT, BIAS_LIMIT
    taps[:, :, 8:16], bias[8:16] = -TAP_LIMIT, -BIAS_LIMIT
    dense = rng.integers(-127, 128, (CODE_BITS, MAX_FILTERS))
    dense[:4], dense[4:8] = 127, -127
    return CompactEncoder(
        Convolution(taps.astype(np.int8), bias.astype(np.int32)),
        3,
        Dense(dense.astype(np.int8), rng.integers(-9999, 9999, CODE_BITS).astype(np.int32), 12),
    )


@pytest.fixture(params=["default", "small", "extreme"])
def any_model(request):
    """The extreme encoder has the small model's tables, so that it fits every target."""
    model = load_model(find_model("default" if request.param == "default" else "small"))
    return replace(model, encoder=create_extreme_encoder()) if request.param == "extreme" else model


def test_rescaling_rounds_twice():
    values = np.array([-7, -6, -5, -3, -2, -1, 0, 1, 2, 3, 5, 6])
    assert rescale(values, 1).tolist() == [-3, -3, -2, -1, -1, 0, 0, 1, 1, 2, 3, 3]
    assert rescale(values, 2).tolist() == [-2, -2, -1, -1, -1, 0, 0, 1, 1, 1, 2, 2]


def test_l2_normalization_yields_length_128():
    vectors = np.random.default_rng(0).integers(-128, 128, (50, 512)) >> np.arange(50)[:, None] % 7
    exact = 128 * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert np.abs(l2_normalize(vectors.astype(np.int8)) - exact).max() < 1
    assert l2_normalize(np.array([[0, 0], [1, 0], [0, -128]], np.int8)).tolist() == [[0, 0], [127, 0], [0, -128]]


@needs_tflm
def test_tflite_micro_equals_numpy_at_every_length(any_model):
    assert_tflm_equals_numpy(any_model.encoder, MAX_SYMBOLS)


@pytest.mark.parametrize("target", KERNEL_TARGETS)
def test_generated_c_equals_numpy_at_every_length(any_model, target, tmp_path):
    (tmp_path / "model.npz").write_bytes(serialize_model(any_model))
    names = write_names(tmp_path / "names.csv", ["The Only Name"])
    output_directory = byname.build(names, tmp_path / "out", target=target, model=tmp_path / "model.npz").folder
    reference, rng = byname.load(output_directory), random.Random(2)
    with byname.load(output_directory, "host" if target == "host" else "emulator") as device:
        for length in range(1, MAX_SYMBOLS + 2):
            query, expected, actual = Query("".join(rng.choices(string.ascii_lowercase, k=length))), [], []
            assert device.run_query(query, actual) == reference.run_query(query, expected)
            assert Stage.ENCODE in [step.stage for step in actual]
            assert actual == expected


@needs_tflm
def test_verify_runs_the_exported_file_and_can_fail(tmp_path, model):
    output_directory = byname.build(
        write_names(tmp_path / "names.csv", ["John Smith", "Hall Lamp"]), tmp_path / "out"
    ).folder
    assert byname.verify(output_directory, "tflm", limit=10).passed
    (output_directory / "model.tflite").write_bytes(write_tflite(replace(model.encoder, pool_shift=2)))
    assert byname.verify(output_directory, "tflm", limit=10).differences[0].stage == "encode"

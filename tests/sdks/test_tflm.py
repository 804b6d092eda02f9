"""TFLite Micro as a back end, and the exported file in TensorFlow's own interpreter.

For the tests of firmware, set BYNAME_TFLM_INCLUDE to TFLite Micro's source directory, and BYNAME_TFLM_CORTEX_M4 and
BYNAME_TFLM_CORTEX_M55 to its library for each core.
"""

import os
import re
import struct
import subprocess
from dataclasses import replace

import numpy as np
import pytest
import tflite
from ai_edge_litert.interpreter import Interpreter

import byname
from byname import BynameError, SeededTree, TfliteMicro
from byname.codegen.encoder import generate_encoder_files
from byname.core.limits import MAX_SYMBOLS
from byname.core.resolver import Query
from byname.harness.interpreter import create_tflm_encoder
from byname.harness.verification import compare_answers, make_queries
from byname.model.model_file import serialize_model
from byname.model.tflite.export import Shape, get_max_shape, make_inputs, write_tflite
from support.graphs import (
    create_random_bilstm_encoder,
    generate_mentions_of_every_length,
    generate_symbol_rows,
    needs_tflm,
)
from support.helpers import EXAMPLES, run_cli

LITERT_TOLERANCE = 4  # steps of int8, in any dimension


@pytest.fixture(params=["compact", "smaller"])
def model_of_each_architecture(request, model):
    return model if request.param == "compact" else replace(model, encoder=create_random_bilstm_encoder())


def get_tflm_options(target, **options):
    names = ("BYNAME_TFLM_INCLUDE", f"BYNAME_TFLM_{target.upper().replace('-', '_')}")
    if not all(map(os.environ.get, names)):
        pytest.skip(f"no TFLite Micro library was given: set {' and '.join(names)}")
    return TfliteMicro(os.environ[names[1]], os.environ[names[0]].split(os.pathsep), **options)


def parse_generated_sources(graph):
    """Return the flatbuffer in the generated sources, the offset of each shape's model, and encoder.cpp."""
    files = generate_encoder_files(graph, False, TfliteMicro())
    shapes, _, array = files["src/tflite.h"].decode().partition("alignas(16)")
    data = np.array([int(word, 16) for word in re.findall(r"0x\w+", array)], "<u4").tobytes()
    rows = [map(int, row) for row in re.findall(r"\{(\d+), (\d+), (\d+)\}", shapes)]
    return (
        data,
        {Shape(positions, words): offset for positions, words, offset in rows},
        files["src/encoder.cpp"].decode(),
    )


@needs_tflm
def test_every_subgraph_equals_numpy_and_only_used_operators_are_registered(model_of_each_architecture):
    data, offsets, source = parse_generated_sources(model_of_each_architecture.encoder)
    rng = np.random.default_rng(0)
    for shape, offset in offsets.items():
        symbols = rng.integers(1, 27, (1, shape.positions)).astype(np.uint8)
        symbols[0, 1 : 2 * max(shape.words - 1, 0) : 2] = 0
        interpreter = create_tflm_encoder(
            struct.pack("<I", offset) + data[4:], model_of_each_architecture.encoder, shape
        )
        for text in (symbols, symbols[:, :3] | 1):
            np.testing.assert_array_equal(interpreter(text % 27), model_of_each_architecture.encoder(text % 27))
    root = tflite.Model.GetRootAs(data)
    used = {tflite.opcode2name(root.OperatorCodes(index).BuiltinCode()) for index in range(root.OperatorCodesLength())}
    assert {name.upper() for name in re.findall(r"resolver\.Add(\w+)", source)} == {n.replace("_", "") for n in used}
    assert f"MicroMutableOpResolver<{len(used)}>" in source


def test_exported_file_runs_in_litert_within_its_tolerance(model_of_each_architecture):
    graph, rng = model_of_each_architecture.encoder, np.random.default_rng(1)
    interpreter = Interpreter(model_content=write_tflite(graph))
    interpreter.allocate_tensors()
    for symbols in (text for length in range(1, MAX_SYMBOLS + 1) for text in generate_symbol_rows(length, rng)):
        interpreter.reset_all_variables()
        inputs = make_inputs(graph, symbols.tobytes(), get_max_shape(graph))
        for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
            interpreter.set_tensor(details["index"], values)
        interpreter.invoke()
        actual = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
        assert np.abs(actual.astype(int) - graph(symbols[None])).max() <= LITERT_TOLERANCE


@needs_tflm
def test_verify_runs_the_bilstm_model_in_tflite_micro(model, tmp_path):
    (tmp_path / "model.npz").write_bytes(serialize_model(replace(model, encoder=create_random_bilstm_encoder())))
    output_directory = byname.build(EXAMPLES[0], tmp_path / "out", model=tmp_path / "model.npz").folder
    assert byname.verify(output_directory, "tflm", limit=5).passed
    (output_directory / "model.tflite").write_bytes(write_tflite(model.encoder))
    with pytest.raises(BynameError, match="not this build's model"):
        byname.verify(output_directory, "tflm", limit=5)


def test_build_without_a_library_writes_sources_and_reports_missing_options(tmp_path):
    output_directory = tmp_path / "out"
    status, _, errors = run_cli("build", *EXAMPLES, "-o", output_directory, "--target=cortex-m4", "--backend=tflm")
    assert status == 0
    assert "--tflm-library" in errors
    assert "--tflm-include" in errors
    assert (output_directory / "src" / "encoder.cpp").exists()
    assert not [
        *output_directory.glob("firmware.*"),
        *output_directory.glob("src/encoder.c"),
        *output_directory.glob("src/weights.h"),
    ]
    assert byname.verify(output_directory, "host", limit=10).passed
    # Even with no library to link, the headers that encoder.cpp includes must stay C++.
    cpp = ["c++", "-std=c++17", "-fsyntax-only", "-Wall", "-Werror", "-Iinclude", "-Isrc", "-xc++", "-"]
    subprocess.run(
        cpp, input=b'extern "C" {\n#include "bn_encoder.h"\n}\n#include "tflite.h"\n', cwd=output_directory, check=True
    )


def test_invalid_paths_are_rejected(tmp_path):
    def build_with_tflm(*arguments):
        byname.build(EXAMPLES[0], tmp_path / "out", target="cortex-m4", tflm=TfliteMicro(*arguments))

    with pytest.raises(BynameError, match="no such TFLite Micro library"):
        build_with_tflm(tmp_path / "lib.a")
    with pytest.raises(BynameError, match=r"micro_interpreter\.h"):
        build_with_tflm(None, tmp_path)
    assert "--tflm-library needs --backend tflm" in run_cli("build", EXAMPLES[0], "--tflm-library=lib.a")[2]


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m55"])
def test_tflm_firmware_equals_native_firmware(model_of_each_architecture, target, tmp_path):
    tflm = get_tflm_options(target)
    (tmp_path / "model.npz").write_bytes(serialize_model(model_of_each_architecture))
    native, interpreted = (
        byname.build(EXAMPLES, tmp_path / name, target=target, model=tmp_path / "model.npz", tflm=backend).folder
        for name, backend in (("native", None), ("tflm", tflm))
    )
    queries = [*map(Query, generate_mentions_of_every_length()), *make_queries(byname.load(native).image, 30)]
    with byname.load(native, "emulator") as first, byname.load(interpreted, "emulator") as second:
        assert [difference for query in queries if (difference := compare_answers(first, second, query))] == []


def test_lazy_embeddings_pass_verify_and_a_small_arena_is_an_error(tmp_path):
    def build_with_tflm(**options):
        tflm, tree = get_tflm_options("cortex-m4", **options), SeededTree(lazy=True, budget=8, grouping=1)
        return byname.build(EXAMPLES, tmp_path / "out", target="cortex-m4", tflm=tflm, tree=tree).folder

    assert byname.verify(build_with_tflm(), limit=10).passed
    with byname.load(build_with_tflm(arena=16_000), "emulator") as device, pytest.raises(BynameError, match="-11"):
        device.resolve("jon smyth of the long and winding name")

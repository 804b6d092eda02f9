"""Generates the encoder's part of the C library, for either architecture and either back end."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from ..core.limits import CODE_BITS, MAX_SYMBOLS
from ..core.options import TfliteMicro
from ..core.resources import get_resource_directory
from ..model.encoders import lstm, smaller
from ..model.encoders.graph import TAPS, CompactEncoder, Encoder
from ..model.encoders.smaller import BiLstmEncoder
from ..model.parameters import BEAM
from ..model.tflite.export import FILTER_BLOCK, Shape, write_graphs
from . import weights
from .render import render_template

_REGISTRATIONS = {
    "GATHER": "AddGather()",
    "DEPTHWISE_CONV_2D": "AddDepthwiseConv2D(tflite::Register_DEPTHWISE_CONV_2D_INT8())",
    "CONCATENATION": "AddConcatenation()",
    "FULLY_CONNECTED": "AddFullyConnected(tflite::Register_FULLY_CONNECTED_INT8())",
    "UNIDIRECTIONAL_SEQUENCE_LSTM": (
        "AddUnidirectionalSequenceLSTM(tflite::Register_UNIDIRECTIONAL_SEQUENCE_LSTM_INT8())"
    ),
    "L2_NORMALIZATION": "AddL2Normalization()",
}
_VOCABULARY_FILES = frozenset({"bn_bilstm.h", "vocabulary.c"})
_BILSTM_FILES = _VOCABULARY_FILES | {"lstm.c", "l2_normalize.c"}
_PROJECTION_TREE_FILES = frozenset({"projection_tree.c", "l2_normalize.c"})
OPTIONAL_FILES = _BILSTM_FILES | _PROJECTION_TREE_FILES
# Upper bounds in bytes. The C asserts at compile time that the scratch is large enough.
_PROJECTION_SCRATCH = 1352  # the projection tree search, without its two embeddings and the encoder
_SEARCH_SCRATCH = 4096 + 4 * BEAM + 1148  # distance tables, beam, pool and bins; part of every build


@dataclass(frozen=True)
class _Architecture:
    """What the generated C needs for one encoder."""

    template: str
    runtime_files: frozenset[str]  # hand-written C that the native encoder calls
    constants: dict[str, int]
    lay_out_weights: Callable[[], weights.Weights]
    scratch_size: int  # bytes, of the native encoder
    tflm_shapes: list[Shape]  # TFLite Micro has fixed shapes, so the firmware has a subgraph for each
    tflm_arena_size: int  # bytes for the largest shape, with CMSIS-NN's buffers on any core
    tflm_symbol: str  # of the flatbuffer; a linker script may place it by prefix


@singledispatch
def _describe_architecture(graph: Encoder) -> _Architecture:
    raise NotImplementedError(graph.architecture)


@_describe_architecture.register
def _describe_compact(graph: CompactEncoder) -> _Architecture:
    filter_count = len(graph.convolution.bias)
    activation_size = MAX_SYMBOLS * min(filter_count, FILTER_BLOCK)
    helium_buffer_size = 512 * MAX_SYMBOLS  # of the sum over positions
    return _Architecture(
        template="library/encoder.c",
        runtime_files=frozenset(),
        constants={"NORMALISED": 0, "FILTERS": filter_count},
        lay_out_weights=lambda: weights.lay_out_compact(graph),
        scratch_size=2816,
        tflm_shapes=[Shape(positions) for positions in (8, 10, 12, 14, 16, 18, 20, 24, 28, 32, 40, 48, MAX_SYMBOLS)],
        tflm_arena_size=activation_size
        + max(TAPS * activation_size, helium_buffer_size)
        + 20 * filter_count
        + 9 * 1024,
        tflm_symbol="bn_tflite",
    )


@_describe_architecture.register
def _describe_bilstm(graph: BiLstmEncoder) -> _Architecture:
    names_by_module = (
        (smaller, "FILTERS LETTER_OUTPUTS WORD_SIZE MAX_WORDS HIDDEN WORD_OUTPUTS"),
        (lstm, "INPUT_SHIFT RECURRENT_SHIFT HIDDEN_BITS CELL_BITS GATE_BITS"),
        (weights, "POSITION_BLOCK LSTM_BLOCK WORD_INPUTS"),
    )
    sizes = {name: getattr(module, name) for module, names in names_by_module for name in names.split()}
    word_counts = (1, 2, 3, 4, 5, 6, 8, smaller.MAX_WORDS)
    return _Architecture(
        template="library/smaller.c",
        runtime_files=_BILSTM_FILES,
        constants={"NORMALISED": 1, **sizes, "VOCABULARY": len(graph.vocabulary.hashes)},
        lay_out_weights=lambda: weights.lay_out_bilstm(graph),
        scratch_size=5888,
        # Each number of positions needs another copy of the largest layer, so there are only three.
        tflm_shapes=[Shape(positions, words) for positions in (16, 24, MAX_SYMBOLS) for words in word_counts],
        tflm_arena_size=42 * 1024,
        tflm_symbol="bn_smaller_tflite",
    )


def _get_arena_size(graph: Encoder, tflm: TfliteMicro) -> int:
    return tflm.arena or _describe_architecture(graph).tflm_arena_size


def _read_runtime_files(names: Collection[str]) -> dict[str, bytes]:
    """Return the runtime's files that have one of the base names `names`."""
    paths = sorted((get_resource_directory("firmware") / "runtime").rglob("*.[ch]"))
    return {f"src/{path.name}": path.read_bytes() for path in paths if path.name in names}


def _get_constants(graph: Encoder) -> dict[str, int]:
    return {"DIMENSIONS": graph.dimensions, **_describe_architecture(graph).constants}


def _generate_native_files(graph: Encoder) -> dict[str, bytes]:
    architecture = _describe_architecture(graph)
    return {
        "src/graph.h": render_template("library/graph.h", constants=_get_constants(graph)),
        "src/weights.h": render_template("library/weights.h", **vars(architecture.lay_out_weights())),
        "src/encoder.c": render_template(architecture.template, graph=graph),
        **_read_runtime_files(architecture.runtime_files),
    }


def _generate_tflm_files(graph: Encoder, arena: int) -> dict[str, bytes]:
    architecture = _describe_architecture(graph)
    writer = write_graphs(graph, architecture.tflm_shapes)
    data, offsets = writer.serialize_model()
    vocabulary = graph.vocabulary.hashes if graph.vocabulary else None
    shapes, words = dict(zip(architecture.tflm_shapes, offsets, strict=True)), np.frombuffer(data, "<u4")
    operators = [_REGISTRATIONS[operator.name] for operator in writer.operators]
    name = architecture.tflm_symbol
    return {
        "src/graph.h": render_template(
            "library/graph.h", constants=_get_constants(graph) | {"TFLM": 1, "ARENA_SIZE": arena}
        ),
        "src/tflite.h": render_template(
            "library/tflite.h", name=name, shapes=shapes, words=words, vocabulary=vocabulary
        ),
        "src/encoder.cpp": render_template(
            "library/encoder.cpp",
            name=name,
            operators=operators,
            window=graph.tap_offsets,
            words=vocabulary is not None,
        ),
        **(_read_runtime_files(_VOCABULARY_FILES) if vocabulary is not None else {}),
    }


def generate_encoder_files(graph: Encoder, seeded: bool, tflm: TfliteMicro | None) -> dict[str, bytes]:
    """Return the encoder's sources; with `seeded`, also the projection tree search, which may call the encoder."""
    files = _generate_tflm_files(graph, _get_arena_size(graph, tflm)) if tflm else _generate_native_files(graph)
    return files | (_read_runtime_files(_PROJECTION_TREE_FILES) if seeded else {})


def compute_encoder_scratch_size(graph: Encoder, tflm: TfliteMicro | None) -> int:
    """Return the encoder's scratch size in bytes. With `tflm`, it also covers the native encoder that the host runs."""
    native_size = _describe_architecture(graph).scratch_size
    return max(native_size, _get_arena_size(graph, tflm) + 2 * MAX_SYMBOLS) if tflm else native_size


def compute_extra_scratch_size(graph: Encoder, features: Collection[str], tflm: TfliteMicro | None) -> int:
    """Return how many more bytes of scratch a query needs than in a default build."""
    encoder, search = compute_encoder_scratch_size(graph, tflm), _SEARCH_SCRATCH + 8 * BEAM * ("reader" in features)
    if "seeded" in features:
        search += encoder + _PROJECTION_SCRATCH + 2 * graph.dimensions
    return max(encoder, search) - _SEARCH_SCRATCH + graph.dimensions - CODE_BITS


def substitute_native_encoder(library: dict[str, bytes], graph: Encoder) -> dict[str, bytes]:
    """Return the TFLite Micro `library` with the native encoder instead."""
    return {name: data for name, data in library.items() if not name.endswith(".cpp")} | _generate_native_files(graph)

"""Runs `model.tflite` in the TFLite Micro interpreter."""

import struct

import numpy as np
from numpy.typing import NDArray

from ..core.errors import BynameError
from ..model.encoders.graph import PAD, EncodeFunction, Encoder
from ..model.tflite.export import Shape, get_max_shape, make_inputs

_ARENA_SIZE = 1 << 18


def create_tflm_encoder(model: bytes, graph: Encoder, shape: Shape | None = None) -> EncodeFunction:
    """Return a function that encodes symbols with the flatbuffer `model`.

    `graph` supplies only the input layout and the vocabulary. `shape` is that of `model`; the default is the
    largest.
    """
    try:
        from tflite_micro.python.tflite_micro.runtime import Interpreter
    except ImportError as error:
        raise BynameError(
            "TFLite Micro's interpreter is not installed. Install byname with its tflm extra: pip install '.[tflm]'"
        ) from error
    try:
        interpreter = Interpreter.from_bytes(model, arena_size=_ARENA_SIZE)
    except (RuntimeError, ValueError, TypeError, IndexError, struct.error) as error:
        raise BynameError(f"TFLite Micro cannot load model.tflite: {error}") from error

    def encode_symbols(symbols: NDArray[np.uint8]) -> NDArray[np.int8]:
        embeddings = []
        for text in symbols:
            interpreter.reset()  # clears the LSTM state
            try:
                for index, values in enumerate(
                    make_inputs(graph, text[text != PAD].tobytes(), shape or get_max_shape(graph))
                ):
                    interpreter.set_input(values, index)
            except (ValueError, IndexError) as error:
                raise BynameError(f"model.tflite is not this build's model: {error}") from error
            interpreter.invoke()
            embeddings.append(interpreter.get_output(0)[0].copy())
        return np.array(embeddings, np.int8)

    return encode_symbols

"""Encodes spoken forms as embeddings and sign codes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..core.limits import CODE_BITS, FIRST_IDEOGRAPH, MAX_SYMBOLS
from .encoders.graph import LETTERS, PAD, EncodeFunction
from .encoders.layers import l2_normalize
from .encoders.smaller import BiLstmEncoder

_BATCH = 64


class _Rows(dict[int, str]):
    """Letters outside the alphabet borrow its rows. An ideograph says more, so it hashes to a short word."""

    def __missing__(self, unit: int) -> str:
        mixed = unit * 0x9E3779B1 & 0xFFFFFFFF
        word = "".join(chr(1 + ((mixed >> shift & 0xFF) * (LETTERS - 1) >> 8)) for shift in (24, 16, 8))
        self[unit] = f"{word}\0" if unit >= FIRST_IDEOGRAPH else chr(1 + unit % (LETTERS - 1))
        return self[unit]


_ROWS = _Rows({ord(letter): chr(row) for row, letter in enumerate(" abcdefghijklmnopqrstuvwxyz")})


def to_encoder_symbols(spoken_form: str) -> bytes:
    return spoken_form.translate(_ROWS)[:MAX_SYMBOLS].encode("ascii")


def pad_symbols(texts: Sequence[bytes], width: int) -> NDArray[np.uint8]:
    padded = b"".join(text.ljust(width, bytes([PAD])) for text in texts)
    return np.frombuffer(padded, np.uint8).reshape(len(texts), width)


def encode_texts(encoder: EncodeFunction, texts: Sequence[str]) -> NDArray[np.int8]:
    """Return the int8 embedding of each spoken form in `texts`, one per row."""
    symbols = [to_encoder_symbols(spoken_form) for spoken_form in texts]
    order = sorted(range(len(texts)), key=lambda index: len(symbols[index]))
    batches = ([symbols[index] for index in order[start : start + _BATCH]] for start in range(0, len(order), _BATCH))
    embeddings = [encoder(pad_symbols(batch, len(batch[-1]))) for batch in batches]
    return np.concatenate(embeddings)[np.argsort(order)] if texts else np.empty((0, CODE_BITS), np.int8)


def normalize_embeddings(embeddings: NDArray[np.int8]) -> NDArray[np.int8]:
    """With a length of 128, as the paper's encoder gives them already."""
    return embeddings if embeddings.shape[-1] == BiLstmEncoder.dimensions else l2_normalize(embeddings)


def compute_sign_codes(embeddings: NDArray[np.number]) -> NDArray[np.uint8]:
    """One bit for each of the first CODE_BITS dimensions, lowest first, set where the value is negative."""
    return np.packbits(embeddings[..., :CODE_BITS] < 0, axis=-1, bitorder="little")

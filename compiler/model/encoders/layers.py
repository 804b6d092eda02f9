"""Layers that both architectures use, in NumPy with TFLite Micro's integer arithmetic.

Every scale is a power of two. A ReLU output is 0 to 255 here; in the `.tflite` it is int8 with a zero point of -128.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

LETTERS = 27  # space, then a to z
PAD = LETTERS  # fills the input past the text's end
L2_NORM_BITS = 7  # a normalised vector has length 2**UNIT_BITS

Integers = NDArray[np.int64]
Arrays = dict[str, NDArray[Any]]  # by name in the model file


def rescale(values: Integers, shift: int) -> Integers:
    """Divide by 2**shift as TFLite Micro does: halve, rounding up; then shift, rounding away from zero."""
    half = values + 1 >> 1
    if shift == 1:
        return half
    result: Integers = half + (1 << shift - 2) - (half < 0) >> shift - 1
    return result


@dataclass(frozen=True)
class Dense:
    weights: NDArray[np.int8]  # [outputs, inputs]
    bias: NDArray[np.int32]
    shift: int

    @cached_property
    def _float_weights(self) -> NDArray[np.float64]:
        """float64 represents the sums exactly, and BLAS multiplies it much faster than integers."""
        return np.ascontiguousarray(self.weights.T, np.float64)

    def __call__(self, inputs: NDArray[np.integer]) -> Integers:
        """Return the rescaled outputs, not clamped. Missing trailing inputs count as zero."""
        total = (inputs.astype(np.float64) @ self._float_weights[: inputs.shape[1]]).astype(np.int64)
        return rescale(total + self.bias, self.shift)

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}_weights": self.weights, f"{name}_bias": self.bias}


def saturate_int8(values: Integers) -> NDArray[np.int8]:
    return np.clip(values, -128, 127).astype(np.int8)


def _multiply_q31(a: Integers, b: Integers | int) -> Integers:
    """Return the rounded product of two Q31 fixed-point values."""
    return a * b + (1 << 30) >> 31


def _shift_left_saturating(values: Integers, bits: int) -> Integers:
    shifted: Integers = np.clip(values << bits, -(1 << 31), (1 << 31) - 1)
    return shifted


def l2_normalize(vectors: NDArray[np.int8]) -> NDArray[np.int8]:
    """Scale each row to a length of 128, as L2_NORMALIZATION does: five Newton steps to the inverse root, in
    fixed point with 28 bits of fraction."""
    values = vectors.astype(np.int64)
    squares = np.maximum((values * values).sum(axis=-1, keepdims=True), 1)
    bit_pairs = 29 - np.frexp(squares)[1].astype(np.int64) >> 1  # scales the sum to between 2**27 and 2**29
    half = (squares << 2 * bit_pairs >> 1) + 1 >> 1
    root = np.full_like(squares, 1 << 28)
    for _ in range(5):
        cube = _shift_left_saturating(_multiply_q31(_multiply_q31(root, root), root), 6)
        root = _shift_left_saturating(_multiply_q31(root, 3 << 27) - _multiply_q31(half, cube), 3)
    root = np.where(squares == 1, (1 << 28) - 1, _multiply_q31(root, 1518500250))  # 1 / sqrt(2) in Q31
    left, right = np.maximum(bit_pairs - 4, 0), np.maximum(4 - bit_pairs, 0)
    scaled = _multiply_q31(values << left, root)
    return saturate_int8(np.sign(scaled) * (np.abs(scaled) + (1 << right >> 1) >> right))

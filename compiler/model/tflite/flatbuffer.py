"""Writes the TFLite flatbuffer format: tensors and operators in subgraphs that share their constant buffers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
import tflite
from numpy.typing import NDArray


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[int, ...]
    dtype: str
    scale: float | None = None
    zero_point: int = 0
    buffer: int = 0
    variable: bool = False


@dataclass(frozen=True)
class Operator:
    name: str
    version: int
    options: str  # the schema's table


class FlatbufferWriter:
    def __init__(self) -> None:
        self._builder = flatbuffers.Builder(1 << 18)
        self._buffers = {b"": self._write_table("Buffer")}  # the schema reserves buffer 0 for tensors with no data
        self._tensor_offsets: dict[Tensor, int] = {}
        self._graphs: list[int] = []
        self._tensors: list[Tensor] = []  # of the current subgraph, like the operator offsets
        self._operator_offsets: list[int] = []
        self.operators: list[Operator] = []

    def _write_table(self, kind: str, **fields: float) -> int:
        getattr(tflite, f"{kind}Start")(self._builder)
        for field, value in fields.items():
            getattr(tflite, f"{kind}Add{field}")(self._builder, value)
        return int(getattr(tflite, f"{kind}End")(self._builder))

    def _write_vector(self, values: Sequence[float], dtype: type = np.int32) -> int:
        return int(self._builder.CreateNumpyVector(np.array(values, dtype)))

    def _write_table_vector(self, offsets: Sequence[int]) -> int:
        self._builder.StartVector(4, len(offsets), 4)
        for offset in reversed(offsets):
            self._builder.PrependUOffsetTRelative(offset)
        return int(self._builder.EndVector())

    def _write_tensor_indexes(self, tensors: Sequence[Tensor | None]) -> int:
        self._tensors += [tensor for tensor in dict.fromkeys(tensors) if tensor and tensor not in self._tensors]
        return self._write_vector([self._tensors.index(tensor) if tensor else -1 for tensor in tensors])

    def _write_tensor(self, tensor: Tensor) -> int:
        if tensor not in self._tensor_offsets:
            fields = {"Name": self._builder.CreateSharedString(tensor.name), "Shape": self._write_vector(tensor.shape)}
            if tensor.scale is not None:
                scales, zeros = (
                    self._write_vector([tensor.scale], np.float32),
                    self._write_vector([tensor.zero_point], np.int64),
                )
                fields["Quantization"] = self._write_table("QuantizationParameters", Scale=scales, ZeroPoint=zeros)
            kind = getattr(tflite.TensorType, tensor.dtype.upper())
            self._tensor_offsets[tensor] = self._write_table(
                "Tensor", Type=kind, Buffer=tensor.buffer, IsVariable=tensor.variable, **fields
            )
        return self._tensor_offsets[tensor]

    def add_constant(self, name: str, values: NDArray[Any], scale: float | None = None) -> Tensor:
        """Return a constant tensor of `values`. Equal data shares one buffer."""
        data = values.tobytes()
        if data not in self._buffers:
            self._builder.Prep(16, len(data))  # kernels may load 16 bytes at once
            self._buffers[data] = self._write_table("Buffer", Data=self._builder.CreateByteVector(data))
        return Tensor(name, values.shape, values.dtype.name, scale, buffer=list(self._buffers).index(data))

    def add_operator(
        self,
        operator: Operator,
        inputs: Sequence[Tensor | None],
        output: Tensor,
        intermediates: Sequence[Tensor] = (),
        **options: float,
    ) -> Tensor:
        """Append `operator` to the current subgraph, and return `output`."""
        if operator not in self.operators:
            self.operators.append(operator)
        fields = {"Inputs": self._write_tensor_indexes(inputs), "Outputs": self._write_tensor_indexes([output])}
        if intermediates:
            fields["Intermediates"] = self._write_tensor_indexes(intermediates)
        self._operator_offsets.append(
            self._write_table(
                "Operator",
                OpcodeIndex=self.operators.index(operator),
                BuiltinOptionsType=getattr(tflite.BuiltinOptions, operator.options),
                BuiltinOptions=self._write_table(operator.options, **options),
                **fields,
            )
        )
        return output

    def end_graph(self, inputs: Sequence[Tensor], output: Tensor) -> None:
        self._graphs.append(
            self._write_table(
                "SubGraph",
                Inputs=self._write_tensor_indexes(inputs),
                Outputs=self._write_tensor_indexes([output]),
                Tensors=self._write_table_vector([*map(self._write_tensor, self._tensors)]),
                Operators=self._write_table_vector(self._operator_offsets),
            )
        )
        self._tensors, self._operator_offsets = [], []

    def _write_operator_code(self, operator: Operator) -> int:
        code = getattr(tflite.BuiltinOperator, operator.name)
        return self._write_table("OperatorCode", DeprecatedBuiltinCode=code, BuiltinCode=code, Version=operator.version)

    def serialize_model(self) -> tuple[bytes, list[int]]:
        """Return the file, and the byte offset of each subgraph's Model table. The last one is the root.

        Each subgraph has its own Model table, so that an interpreter prepares only the one that it runs.
        """
        shared = {
            "OperatorCodes": self._write_table_vector([*map(self._write_operator_code, self.operators)]),
            "Description": self._builder.CreateString("byname encoder"),
            "Buffers": self._write_table_vector([*self._buffers.values()]),
        }
        models = [
            self._write_table("Model", Version=3, Subgraphs=self._write_table_vector([graph]), **shared)
            for graph in self._graphs
        ]
        self._builder.Finish(models[-1], file_identifier=b"TFL3")
        data = bytes(self._builder.Output())
        return data, [len(data) - model for model in models]

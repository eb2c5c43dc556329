"""Runs an exported method in ONNX Runtime, on one CPU core."""

import os
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from .graph_store import MethodGraph
from .inputs import flatten_arrays
from .sequence_packing import Floats
from .weights import decompress_weights

# A method's input is named "<method>:<index>", and a weight by its key in the `state_dict`.
INPUT_SEPARATOR = ":"
# The one large table, which its method's first input indexes. Only the rows that a call reads
# are decompressed, since all would take four times the memory.
_PIECE_TABLE = "encoder.embedding.pieces.weight"

# Field numbers and one enum value of onnx.proto.
_MODEL_GRAPH, _GRAPH_INITIALIZER = 7, 5
_TENSOR_DIMS, _TENSOR_DATA_TYPE, _TENSOR_NAME, _TENSOR_RAW_DATA = 1, 2, 8, 9
_FLOAT32 = 1


class OnnxSession:
    """A graph bound to `weights`, the network's arrays by name, compressed or not."""

    def __init__(self, graph: MethodGraph, weights: Mapping[str, Floats]) -> None:
        # ONNX Runtime's official builds report to Microsoft unless this is set when they start.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Without a thread pool, a session survives a fork. At this size one would gain little.
        options.intra_op_num_threads = 1
        # Memory that one method frees is still in the processor's cache when the next allocates.
        options.enable_mem_pattern = options.enable_cpu_mem_arena = False
        options.log_severity_level = 3
        initializers = {name: decompress_weights(weights[name]) for name in graph["weights"]}
        model = _add_initializers(zlib.decompress(graph["model"]), initializers)
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._input_indices: dict[str, int] = {}
        # Embedding tables are inputs, which ONNX Runtime reads without copying.
        self._tables: dict[str, Floats] = {}
        for name in (node.name for node in self._session.get_inputs()):
            if INPUT_SEPARATOR in name:
                self._input_indices[name] = int(name.partition(INPUT_SEPARATOR)[2])
            else:
                is_lazy = name == _PIECE_TABLE
                self._tables[name] = weights[name] if is_lazy else decompress_weights(weights[name])

    def run_graph(self, *inputs: Any) -> Any:
        """The method's output array, or a list if it has several."""
        arrays, tables = flatten_arrays(inputs), self._tables
        if _PIECE_TABLE in tables:
            rows = decompress_weights(tables[_PIECE_TABLE].take(arrays[0], 0))
            arrays[0], tables = np.arange(len(rows)), tables | {_PIECE_TABLE: rows}
        feed = {name: arrays[index] for name, index in self._input_indices.items()}
        outputs = self._session.run(None, feed | tables)
        return outputs if len(outputs) > 1 else outputs[0]


def _add_initializers(model: bytes, initializers: Mapping[str, Floats]) -> bytes:
    """Protobuf merges concatenated messages, so this needs neither a parser nor `onnx`.

    ONNX Runtime's `add_external_initializers` would fix each tensor's shape at export time.
    """
    fields = []
    for name, array in initializers.items():
        tensor = [
            *(_encode_field(_TENSOR_DIMS, size) for size in array.shape),
            _encode_field(_TENSOR_DATA_TYPE, _FLOAT32),
            _encode_field(_TENSOR_NAME, name.encode()),
            _encode_field(_TENSOR_RAW_DATA, array.astype("<f4", copy=False).tobytes()),
        ]
        fields.append(_encode_field(_GRAPH_INITIALIZER, b"".join(tensor)))
    return model + _encode_field(_MODEL_GRAPH, b"".join(fields))


def _encode_field(field_number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _encode_varint(field_number << 3) + _encode_varint(value)
    return _encode_varint(field_number << 3 | 2) + _encode_varint(len(value)) + value


def _encode_varint(value: int) -> bytes:
    if value < 0x80:
        return bytes([value])
    return bytes([value & 0x7F | 0x80]) + _encode_varint(value >> 7)

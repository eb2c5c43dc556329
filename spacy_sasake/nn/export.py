"""Exports a network's inference methods to ONNX graphs that contain no weights."""

import logging
import threading
import warnings
import zlib
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import onnxscript.optimizer
import torch
from onnxscript import ir
from onnxscript import opset18 as op
from torch import Tensor, nn

from ..runtime.graph_store import MethodGraph
from ..runtime.inputs import flatten_arrays, map_arrays
from ..runtime.onnx_session import INPUT_SEPARATOR
from .bilstm import BiLSTM
from .export_examples import build_example_inputs
from .torch_backend import build_module

_OPSET_VERSION = 18
# The lowest that has this opset. The exporter's default may be too new for ONNX Runtime.
_IR_VERSION = 8
_WEIGHT_PREFIX = "network."
# The exporter has global state.
_export_lock = threading.Lock()

# Two messages of the exporter about its own code, which a user cannot act on.
warnings.filterwarnings("ignore", r"`isinstance\(treespec, LeafSpec\)`", FutureWarning)
logging.getLogger("torch.onnx._internal.exporter._registration").addFilter(
    lambda record: "torchvision is not installed" not in record.getMessage()
)


def export_network(kind: str, arguments: dict[str, Any]) -> dict[str, MethodGraph]:
    """The graphs, by method name, of the module that `build_module` makes of these arguments."""
    with _export_lock, torch.random.fork_rng(devices=[]), torch.inference_mode(False):
        module = build_module(kind, arguments)
        return export_methods(module, build_example_inputs(kind, module, arguments))


def export_methods(module: nn.Module, examples: dict[str, Any]) -> dict[str, MethodGraph]:
    """`examples` has each method's inputs. Afterwards, `module` can no longer run in torch.

    A call of the exporter has a fixed cost of seconds, so all methods are exported as one graph,
    which is then split.
    """
    for layer in list(module.modules()):
        if isinstance(layer, BiLSTM):
            layer.kernel = _OnnxLstmKernel()
    output_counts: dict[str, int] = {}
    model = _run_exporter(_CombinedMethods(module, examples, output_counts.__setitem__), examples)
    weight_names = _convert_weights_to_inputs(model, set(module.state_dict()))
    onnxscript.optimizer.optimize(model)
    _remove_metadata(model)
    graphs, output_start = {}, 0
    for method, output_count in output_counts.items():
        outputs = slice(output_start, output_start := output_start + output_count)
        graphs[method] = _extract_method(model.clone(), outputs, weight_names)
    return graphs


def _run_exporter(module: nn.Module, examples: dict[str, Any]) -> ir.Model:
    tensors = {
        f"{method}{INPUT_SEPARATOR}{index}": torch.tensor(array)
        for method, inputs in examples.items()
        for index, array in enumerate(flatten_arrays(inputs))
    }
    shapes = [dict.fromkeys(range(t.ndim), torch.export.Dim.AUTO) for t in tensors.values()]
    with torch.no_grad(), torch.autocast("cpu", enabled=False):
        program = torch.onnx.export(
            module.eval(),
            (list(tensors.values()),),
            dynamo=True,
            dynamic_shapes=(shapes,),
            input_names=list(tensors),
            opset_version=_OPSET_VERSION,
            custom_translation_table={
                torch.ops.aten.index_add.default: _translate_index_add,
                torch.ops.aten.index_select.default: _translate_index_select,
                torch.ops.aten.scatter_reduce.two: _translate_scatter_max,
                torch.ops.aten.scaled_dot_product_attention.default: _translate_attention,
            },
            # The optimizer would fold the weights into constants.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    return program.model


def _convert_weights_to_inputs(model: ir.Model, state_names: set[str]) -> set[str]:
    """Returns the names of the new inputs, which are keys of the module's `state_dict`."""
    graph = model.graph
    for name in list(graph.initializers):
        if name.removeprefix(_WEIGHT_PREFIX) in state_names:
            weight = graph.initializers.pop(name)
            weight.const_value, weight.name = None, name.removeprefix(_WEIGHT_PREFIX)
            graph.inputs.append(weight)
    return state_names & {value.name for value in graph.inputs}


def _extract_method(model: ir.Model, outputs: slice, weight_names: set[str]) -> MethodGraph:
    """Reduces `model` to the given `outputs`. Of its weights, only embedding tables stay inputs."""
    graph = model.graph
    kept_outputs = graph.outputs[outputs]
    graph.outputs.clear()
    graph.outputs.extend(kept_outputs)
    onnxscript.optimizer.remove_unused_nodes(model)
    initializer_names = []
    for value in list(graph.inputs):
        uses = {(node.op_type, index) for node, index in value.uses()}
        if not uses:
            graph.inputs.remove(value)
        elif value.name in weight_names and uses == {("Gather", 0)}:
            value.shape = ir.Shape([None, *value.shape[1:]])  # type: ignore[index]
        elif value.name in weight_names:
            graph.inputs.remove(value)
            initializer_names.append(value.name)
    serialized = ir.to_proto(model).SerializeToString()
    return {"model": zlib.compress(serialized, 9), "weights": initializer_names}


def _remove_metadata(model: ir.Model) -> None:
    """Removes stack traces, file paths, and the shapes that depend on the count of labels."""
    graph = model.graph
    model.ir_version = _IR_VERSION
    outputs = [value for node in graph for value in node.outputs]
    parts: list[Any] = [model, graph, *graph, *graph.inputs, *graph.initializers.values(), *outputs]
    for part in parts:
        part.metadata_props.clear()
        part.doc_string = None
    for value in outputs:
        value.shape = None


class _CombinedMethods(nn.Module):
    """Calls each method in `examples`, from one flat list of inputs to one of outputs."""

    def __init__(
        self,
        network: nn.Module,
        examples: dict[str, Any],
        on_output_count: Callable[[str, int], None],
    ) -> None:
        super().__init__()
        self.network, self._examples, self._on_output_count = network, examples, on_output_count

    def forward(self, tensors: list[Tensor]) -> list[Tensor]:
        remaining, outputs = iter(tensors), []
        for method, example in self._examples.items():
            inputs = map_arrays(lambda _: next(remaining), example)
            results = flatten_arrays((attrgetter(method)(self.network)(*inputs),))
            self._on_output_count(method, len(results))
            outputs += results
        return outputs


class _OnnxLstmKernel(nn.Module):
    """`LstmKernel` as one ONNX operator. `torch.export` would decompose it into its steps."""

    def forward(self, inputs: Tensor, weights: list[Tensor]) -> Tensor:
        steps, lanes, _ = inputs.shape
        width = weights[1].shape[1]

        def reorder_gates(index: int) -> Tensor:
            both_directions = torch.stack([weights[index], weights[index + 4]])
            input_gate, forget_gate, cell_gate, output_gate = both_directions.split(width, 1)
            return torch.cat([input_gate, output_gate, forget_gate, cell_gate], 1)

        biases = torch.cat([reorder_gates(2), reorder_gates(3)], 1)
        states = torch.onnx.ops.symbolic(
            "LSTM",
            (inputs, reorder_gates(0), reorder_gates(1), biases),
            {"direction": "bidirectional", "hidden_size": width},
            dtype=inputs.dtype,
            shape=(steps, 2, lanes, width),
            version=_OPSET_VERSION,
        )
        return states.transpose(1, 2).reshape(steps, lanes, 2 * width)


def _translate_index_add(totals: Any, dim: int, index: Any, source: Any, alpha: float = 1) -> Any:
    """Scatters whole rows. The default translation scatters elements, which is far slower."""
    assert (dim, alpha) == (0, 1)
    axes: Any = [1]
    return op.ScatterND(totals, op.Unsqueeze(index, axes), source, reduction="add")


def _translate_scatter_max(
    maxima: Any, dim: int, index: Any, src: Any, reduce: str, include_self: bool = True
) -> Any:
    """As `_translate_index_add`, for `reduce_group_max`, whose `index` has equal columns."""
    assert (dim, reduce, include_self) == (0, "amax", True)
    first_column: Any = [0]
    return op.ScatterND(maxima, op.Gather(index, first_column, axis=1), src, reduction="max")


def _translate_index_select(source: Any, dim: int, index: Any) -> Any:
    return op.Gather(source, index, axis=dim)


def _translate_attention(
    query: Any,
    key: Any,
    value: Any,
    attn_mask: Any,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: Any = 1.0,
) -> Any:
    """Without the default translation's NaN checks, since `attn_mask` is always finite."""
    scores = op.MatMul(op.Mul(query, scale), op.Transpose(key, perm=[0, 1, 3, 2]))
    return op.MatMul(op.Softmax(op.Add(scores, attn_mask), axis=-1), value)

"""A network's weights and graphs, as a thinc shim that imports torch only when it must."""

import hashlib
import uuid
from typing import TYPE_CHECKING, Any

import safetensors.numpy
import srsly
from thinc.api import Optimizer, Shim, get_current_ops

from ..annotations.array_types import Array
from ..runtime.graph_store import NetworkGraphs, compute_graph_key, read_bundled_graphs
from ..runtime.onnx_session import OnnxSession
from ..runtime.optional_dependencies import EXPORT_MODULES, require_train_extra
from ..runtime.weights import compress_weights

if TYPE_CHECKING:
    from ..nn.torch_backend import TorchBackend

_CONVERSION_MESSAGE = (
    "This model has no ONNX graphs for this release, and its architecture is not a bundled one. "
    "Converting it once, with `sasake convert`,"
)
# Model files store each graph under a fixed key, which is the method's name unless listed here.
_GRAPH_KEYS = {
    "encoder.embed_types": "encoder.of_types",
    "score_sentence_starts": "sentence_starts",
    "score_syntax": "syntax",
    "score_tree_labels": "tree_labels",
    "graph": "graph_scores",
    "graph.score_labels": "graph_labels",
    "predict_arguments": "arguments",
    "screen_phrases": "screen",
    "phrase_head": "rank",
}


class Network(Shim):
    """Runs in ONNX Runtime if it is on the CPU and its architecture has graphs, else in torch.

    `kind` names the torch module. `settings` come from the config or from a model file. The rest
    of the module's arguments, `cfg`, come from the training data, so there are weights only
    after `init_weights` or `from_parts`. An existing torch module has the current weights.
    """

    def __init__(self, kind: str, settings: dict[str, Any]) -> None:
        super().__init__(None)
        self.kind = kind
        self.settings = settings
        self.weights_id = ""
        self.graphs: NetworkGraphs | None = None
        # For callers' results that are valid until the weights change.
        self.output_cache: dict[str, bytes] = {}
        self._stored_weights: bytes | None = None
        self._backend: TorchBackend | None = None
        self._sessions: dict[str, OnnxSession] = {}
        self._is_on_cpu = True

    @property
    def module(self) -> Any:
        """The torch module. Call `mark_weights_changed` after changing its weights."""
        return self._get_backend().module

    @property
    def architecture(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if "dropout" not in name}

    def require_weights(self) -> None:
        if not self.weights_id:
            raise ValueError(
                "This component has no weights, because `pretrained` is false. "
                "Train it, or load it from disk."
            )

    def init_weights(self, **from_data: Any) -> Any:
        """Draws random weights, and returns the torch module."""
        require_train_extra()
        self._reset_state(from_data, None, self.graphs)
        return self.module

    def _reset_state(
        self, from_data: dict[str, Any], weights: bytes | None, graphs: NetworkGraphs | None
    ) -> None:
        self.cfg, self._stored_weights, self._backend = from_data, weights, None
        key = compute_graph_key(self.kind, self.architecture, from_data)
        # Graphs with one key compute the same, and the bundled ones may be faster.
        self.graphs = read_bundled_graphs(key) or (
            graphs if graphs and graphs["key"] == key else None
        )
        self._is_on_cpu = get_current_ops().device_type == "cpu"
        self.mark_weights_changed()

    def mark_weights_changed(self) -> None:
        """Discards the sessions, outputs and ID of the previous weights. Graphs stay valid."""
        self.weights_id = uuid.uuid4().hex
        self._sessions, self.output_cache = {}, {}

    def to_device(self, device_type: str, device_id: int) -> None:
        if device_type != "cpu":
            require_train_extra("Running on a GPU")
        if self.weights_id and (device_type != "cpu" or self._backend):
            self._get_backend().to_device(device_type, device_id)
        self._is_on_cpu = device_type == "cpu"

    def run_inference(self, method: str, *inputs: Any) -> Any:
        """Calls the module's `method` for inference, from arrays to arrays."""
        if self.graphs is None or not self._is_on_cpu:
            return self._get_backend().run_inference(method, *inputs)
        sessions = self._sessions
        if method not in sessions:
            graph = self.graphs["methods"][_GRAPH_KEYS.get(method, method)]
            sessions[method] = OnnxSession(graph, self._get_weights())
        return sessions[method].run_graph(*inputs)

    def run_training(self, method: str, *inputs: Any) -> Any:
        """As `run_inference`, but applies dropout and returns tensors with gradients."""
        return self._get_backend().run_training(method, *inputs)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._backend:
            self._backend.finish_update(optimizer)
            self.mark_weights_changed()

    def _get_backend(self) -> "TorchBackend":
        if self._backend is None:
            self.require_weights()
            require_train_extra()
            from ..nn.torch_backend import TorchBackend, build_module

            weights = self._get_weights() if self._stored_weights else None
            self._backend = TorchBackend(build_module(self.kind, self.settings | self.cfg, weights))
        return self._backend

    def _get_weights(self) -> dict[str, Array]:
        if self._backend:
            return self._backend.get_weights()
        assert self._stored_weights is not None
        return safetensors.numpy.load(self._stored_weights)

    def _serialize_weights(self) -> bytes | None:
        if self._backend is None:
            return self._stored_weights
        weights = self._backend.get_weights()
        return safetensors.numpy.save({name: compress_weights(w) for name, w in weights.items()})

    def export_graphs(self) -> NetworkGraphs:
        """Takes seconds, so `to_parts` calls it only for an architecture that has no graphs."""
        require_train_extra("Saving a model of a new architecture", EXPORT_MODULES)
        from ..nn.export import export_network

        key = compute_graph_key(self.kind, self.architecture, self.cfg)
        exported = export_network(self.kind, self.settings | self.cfg)
        methods = {_GRAPH_KEYS.get(method, method): graph for method, graph in exported.items()}
        self.graphs = {"key": key, "methods": methods}
        self._sessions = {}
        return self.graphs

    def to_parts(self) -> dict[str, Any] | None:
        if not self.weights_id:
            return None
        return {
            "architecture": self.architecture,
            "from_data": self.cfg,
            "weights": self._serialize_weights(),
            "graphs": self.graphs or self.export_graphs(),
        }

    def from_parts(self, parts: dict[str, Any] | None) -> "Network":
        """Only dropout stays as configured. Parts of formats 1 and 2 have no graphs."""
        if parts is None:
            return self
        rates = {name: rate for name, rate in self.settings.items() if "dropout" in name}
        self.settings = parts["architecture"] | rates
        self._reset_state(parts["from_data"], parts["weights"], parts.get("graphs"))
        # Stored Docs name their analyser by this digest, so it must not depend on the graphs.
        content = {name: value for name, value in parts.items() if name != "graphs"}
        self.weights_id = hashlib.sha256(srsly.msgpack_dumps(content)).hexdigest()[:32]
        if self.graphs is None or not self._is_on_cpu:
            require_train_extra(_CONVERSION_MESSAGE if self._is_on_cpu else "Running on a GPU")
            self._get_backend()
        return self

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.to_parts())

    def from_bytes(self, bytes_data: bytes) -> "Network":
        return self.from_parts(srsly.msgpack_loads(bytes_data) if bytes_data else None)

    def __getstate__(self) -> dict[str, Any]:
        """Without sessions or torch objects, so that a process without torch can unpickle it."""
        caches: dict[str, Any] = {"_backend": None, "_sessions": {}, "output_cache": {}}
        return vars(self) | caches | {"_stored_weights": self._serialize_weights()}

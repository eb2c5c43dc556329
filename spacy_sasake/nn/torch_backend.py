"""The adapter between torch modules and thinc."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

import torch
from thinc.api import Optimizer, PyTorchShim, torch2xp, xp2torch
from torch import Tensor, nn

from ..runtime.inputs import map_arrays, to_numpy
from ..runtime.sequence_packing import Floats
from ..runtime.weights import decompress_weights
from .analyser import AnalyserHeads
from .encoders import EncoderNetwork
from .labeller import SpanLabeller
from .tagger import TaggerNetwork

_MODULE_CLASSES: dict[str, Callable[..., nn.Module]] = {
    "analyser": AnalyserHeads,
    "encoder": EncoderNetwork,
    "labeller": SpanLabeller,
    "tagger": TaggerNetwork,
}


def build_module(
    kind: str, arguments: dict[str, Any], weights: Mapping[str, Floats] | None = None
) -> nn.Module:
    """A float32 module, whatever torch's default dtype, with `weights` or else random ones."""
    # Drawing weights that are overwritten at once must not advance the user's random state.
    with torch.random.fork_rng(devices=[], enabled=weights is not None):
        module = _MODULE_CLASSES[kind](**arguments).float().eval()
    if weights is not None:
        tensors = {name: torch.tensor(decompress_weights(w)) for name, w in weights.items()}
        module.load_state_dict(tensors)
    return module


def call_method(module: nn.Module, method: str, *inputs: Any) -> Any:
    """Calls `method` in float32, on arrays or tensors, and returns tensors."""
    device = next(module.parameters()).device

    def to_tensor(array: Any) -> Tensor:
        tensor = torch.as_tensor(array, device=device)
        return tensor.float() if tensor.is_floating_point() else tensor

    with torch.autocast(device.type, enabled=False):
        return attrgetter(method)(module)(*map_arrays(to_tensor, inputs))


def run_inference(module: nn.Module, method: str, *inputs: Any) -> Any:
    """As `call_method`, without gradients, and returns arrays."""
    with torch.inference_mode():
        return map_arrays(to_numpy, call_method(module, method, *inputs))


class TorchBackend(PyTorchShim):
    """Holds a torch module on thinc's current device."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__(module)
        self.module = module

    def run_inference(self, method: str, *inputs: Any) -> Any:
        return run_inference(self._set_mode(training=False), method, *inputs)

    def run_training(self, method: str, *inputs: Any) -> Any:
        return call_method(self._set_mode(training=True), method, *inputs)

    def _set_mode(self, *, training: bool) -> nn.Module:
        return self.module if self.module.training == training else self.module.train(training)

    def get_weights(self) -> dict[str, Floats]:
        """Arrays that may share memory with the module's parameters."""
        return {name: to_numpy(w.contiguous()) for name, w in self.module.state_dict().items()}

    def finish_update(self, optimizer: Optimizer) -> None:
        # thinc's implementation chains each tensor to the last, which leaks megabytes per step.
        for name, weights in self.module.named_parameters():
            if weights.grad is not None:
                arrays: Any = torch2xp(weights.data), torch2xp(weights.grad)
                updated, _ = optimizer((self.id, name), *arrays)
                weights.data.copy_(xp2torch(updated))
                weights.grad = None

"""Updates a component's weights with torch optimizers, which are faster than thinc's."""

import os
from contextlib import nullcontext
from typing import Any

import safetensors.torch
import torch
from thinc.api import Adam

from ..runtime.threads import use_one_thread
from .driver import apply_gradient_step

# oneDNN caches a kernel for each input shape, 1,024 by default. Our shapes recur only within a
# batch, and the stale ones fragment the heap by hundreds of megabytes.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "48")

_MOMENTUM = 0.95
# In fine-tuning, the labeller alone starts from random weights.
_LABELLER_LEARN_SHARE = 5.0
# Narrower matrices, such as those of output layers, are left to AdamW.
_MIN_MUON_WIDTH = 16
# A model with fewer weights in its layers' matrices trains on one thread.
_MIN_THREADED_WEIGHTS = 1_000_000


class _Muon(torch.optim.Optimizer):
    """Nesterov momentum with orthogonalized updates, scaled to the RMS of AdamW's.

    After Jordan et al., 2024. Torch's implementation uses bfloat16, which many processors lack.
    """

    def __init__(self, groups: list[dict[str, Any]], *, weight_decay: float) -> None:
        super().__init__(groups, {"weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weights in (weights for weights in group["params"] if weights.grad is not None):
                momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
                lookahead = weights.grad.lerp(
                    momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM
                )
                weights.mul_(1 - group["lr"] * group["weight_decay"])
                size = 0.2 * max(weights.shape) ** 0.5
                weights.sub_(_orthogonalize_matrix(lookahead), alpha=group["lr"] * size)


def _orthogonalize_matrix(matrix: torch.Tensor) -> torch.Tensor:
    """Moves every singular value close to 1, with five Newton-Schulz iterations."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize_matrix(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        polynomial = gram.addmm(gram, gram, beta=-4.775, alpha=2.0315)
        matrix = matrix.addmm(polynomial, matrix, beta=3.4445)
    return matrix


class Optimizer:
    """AdamW for `component`; with `muon`, Muon for its layers' matrices.

    Settings are named as in spaCy's `Adam.v1`. `learn_rate` is the peak of the schedule.
    """

    def __init__(
        self,
        component: Any,
        *,
        learn_rate: float,
        beta1: float = 0.9,
        beta2: float = 0.98,
        L2: float = 0.01,
        grad_clip: float = 1.0,
        muon: bool = False,
        **_: Any,
    ) -> None:
        self._component, self._model = component, component.model
        self._peak_rate, self._grad_clip = learn_rate, grad_clip
        shares = {"encoder": self._model.encoder_learn_share, "labeller": _LABELLER_LEARN_SHARE}
        adam_groups, muon_groups = [], []
        for network in self._model.networks:
            share = shares.get(network.kind, 1.0)
            matrices = _collect_matrices(network.module) if muon else []
            rest = [w for w in network.module.parameters() if not any(w is m for m in matrices)]
            adam_groups.append({"params": rest, "share": share})
            muon_groups.append({"params": matrices, "share": share})
        self._optimizers = [
            torch.optim.AdamW(adam_groups, betas=(beta1, beta2), weight_decay=L2, fused=True),
            _Muon(muon_groups, weight_decay=L2),
        ]
        self._thinc_adam = Adam(beta1=beta1, beta2=beta2, L2=L2, use_averages=False)
        size = sum(
            m.numel() for network in self._model.networks for m in _collect_matrices(network.module)
        )
        is_small = self._model.has_builtin_encoder and size < _MIN_THREADED_WEIGHTS
        self._thread_context = use_one_thread if is_small else nullcontext

    def train_batch(self, batch: Any, learn_rate_factor: float) -> float:
        """Applies one update at `learn_rate_factor` times the peak rate, and returns the loss."""
        rate = self._peak_rate * learn_rate_factor
        with self._thread_context():
            loss = self._component.compute_loss(batch)
            loss_value = apply_gradient_step(loss, self._optimizers, rate, self._grad_clip)
        for network in self._model.networks:
            network.mark_weights_changed()
        if not self._model.has_builtin_encoder:
            self._thinc_adam.learn_rate = rate * self._model.encoder_learn_share
            self._model.tok2vec.finish_update(self._thinc_adam)
        return loss_value

    def to_bytes(self) -> bytes:
        tensors = {
            f"{index} {parameter_index} {name}": value.cpu()
            for index, optimizer in enumerate(self._optimizers)
            for parameter_index, state in optimizer.state_dict()["state"].items()
            for name, value in state.items()
        }
        return safetensors.torch.save(tensors)

    def from_bytes(self, data: bytes) -> None:
        states: list[dict[int, dict[str, Any]]] = [{} for _ in self._optimizers]
        for key, value in safetensors.torch.load(data).items():
            index, parameter_index, name = key.split()
            states[int(index)].setdefault(int(parameter_index), {})[name] = value
        for optimizer, state in zip(self._optimizers, states, strict=True):
            optimizer.load_state_dict({**optimizer.state_dict(), "state": state})


def _collect_matrices(network: torch.nn.Module) -> list[torch.Tensor]:
    layers = (m for m in network.modules() if isinstance(m, torch.nn.Linear | torch.nn.LSTM))
    parameters = (weights for layer in layers for weights in layer.parameters())
    return [w for w in parameters if w.ndim == 2 and min(w.shape) >= _MIN_MUON_WIDTH]

"""The training loop and the gradient step that all training uses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch


def train_rounds(
    train_batch: Callable[[Any, float], float],
    rounds: Iterable[Sequence[Any]],
    *,
    round_count: int,
    step_count: int,
    first_round: int = 0,
    warm_up: bool = True,
) -> Iterator[list[float]]:
    """Calls `train_batch(batch, learn_rate_factor)` on each batch, and yields each round's losses.

    The factor decays linearly from 1 to 0 over `round_count` rounds. The warm-up takes 5% of
    `step_count`, and at most 200 steps. `rounds` starts at the index `first_round`.
    """
    warm_up_steps = max(min(step_count / 20, 200), 1) if warm_up else 1
    for round_index, batches in enumerate(rounds, first_round):
        losses = []
        for index, batch in enumerate(batches):
            progress = (round_index + index / len(batches)) / round_count
            factor = min((progress * step_count + 1) / warm_up_steps, 1.0) * (1 - progress)
            losses.append(train_batch(batch, factor))
        yield losses


def apply_gradient_step(
    loss: torch.Tensor,
    optimizers: Sequence[torch.optim.Optimizer],
    learn_rate: float,
    grad_clip: float | None = None,
) -> float:
    """Backpropagates and returns `loss`. A parameter group's `share` scales `learn_rate`."""
    loss.backward()
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    if grad_clip is not None:
        torch.nn.utils.clip_grad_norm_([p for group in groups for p in group["params"]], grad_clip)
    for group in groups:
        group["lr"] = learn_rate * group.get("share", 1.0)
    for optimizer in optimizers:
        optimizer.step()
        optimizer.zero_grad()
    return loss.item()

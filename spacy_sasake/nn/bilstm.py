"""Bidirectional LSTMs over flat rows."""

import warnings

import torch
from torch import Tensor, nn

from ..runtime.sequence_packing import PackedSequences
from .dropout import Dropout
from .sequence_packing import pack_rows, unpack_rows

_CLOSED_GATE_WEIGHT = -50.0

# cuDNN warns about non-contiguous weights. Ours are small, and concatenated at each call.
warnings.filterwarnings("ignore", "RNN module weights are not part", module=__name__)


class LstmKernel(nn.Module):
    """One bidirectional layer. The exporter replaces this module by ONNX's LSTM operator."""

    def forward(self, inputs: Tensor, weights: list[Tensor]) -> Tensor:
        """(steps, lanes, input_width) to (steps, lanes, width); `weights` as in `torch.lstm`."""
        start = inputs.new_zeros(2, inputs.shape[1], weights[1].shape[1])
        # With biases, one layer, no dropout, bidirectional, steps first.
        options = (True, 1, 0.0, self.training, True, False)
        return torch.lstm(inputs, (start, start), weights, *options)[0]


class BiLSTM(nn.Module):
    """Residual layers, (rows, input_width) to (rows, width), half of it from each direction.

    A lane holds several sequences. One more input marks the gaps between them and closes every
    gate there, so each sequence starts from a zero state, in both directions.
    """

    def __init__(
        self, *, input_width: int, width: int, depth: int = 1, dropout: float = 0.0
    ) -> None:
        super().__init__()
        self.direction_width = width // 2
        self.layers = nn.ModuleList(
            nn.ModuleList(nn.LSTM(layer_width, self.direction_width) for _ in range(2))
            for layer_width in [input_width] + [width] * (depth - 1)
        )
        self.dropout = Dropout(dropout)
        self.kernel: nn.Module = LstmKernel()
        for name, weights in self.named_parameters():
            if "weight" in name:
                for gate in weights.data.chunk(4):
                    nn.init.xavier_uniform_(gate)

    def forward(self, rows: Tensor, packing: PackedSequences) -> Tensor:
        states = pack_rows(rows, packing)
        is_gap = (packing.sequence_ids < 0)[:, :, None].float()
        for depth, directions in enumerate(self.layers):
            inputs = torch.cat([self.dropout(states) if depth else states, is_gap], 2)
            outputs = self._run_layer(directions, inputs)
            states = states + outputs if depth else outputs
        return unpack_rows(states, packing)

    def _run_layer(self, directions: nn.Module, inputs: Tensor) -> Tensor:
        weights = []
        for lstm in directions.children():
            input_weights, *rest = lstm.parameters()
            weights += [nn.functional.pad(input_weights, (0, 1), value=_CLOSED_GATE_WEIGHT), *rest]
        return self.kernel(inputs, weights)

"""SaSAKE above its sentence encoder: two graph encoders, a BiLSTM and a CRF."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from ..runtime.inputs import WordInputs
from .bilstm import BiLSTM
from .crf import CRF
from .dropout import Dropout
from .graph_attention import GraphAttentionLayer
from .phrase_head import PhraseHead


class TaggerNetwork(nn.Module):
    """A depth or width of 0 omits that layer; `n_proposals` of 0 omits the phrase head."""

    def __init__(
        self,
        *,
        input_width: int,
        labels: Mapping[str, Sequence[str]],
        features: Mapping[str, Sequence[str]],
        syntactic_depth: int,
        semantic_depth: int,
        graph_heads: int,
        edge_width: int,
        hidden_width: int,
        lstm_width: int,
        crf: bool,
        scheme: str,
        document: bool,
        n_proposals: int,
        phrase_width: int,
        phrase_depth: int,
        phrase_skip: bool,
        dropout: float,
        phrase_gated: bool = False,
    ) -> None:
        super().__init__()
        self.document = document
        self.phrase_skip = phrase_skip
        if document:
            self.tags = nn.Embedding(len(labels["tag"]) + 1, input_width)
            nn.init.normal_(self.tags.weight, std=0.2)
            self.features = nn.Linear(len(features["word"]), input_width)
        self.syntactic, self.semantic = (
            nn.ModuleList(
                GraphAttentionLayer(
                    width=input_width,
                    edge_width=edge_width,
                    hidden_width=hidden_width,
                    n_heads=graph_heads,
                    n_types=len(labels[kind]) + 1,
                    dropout=dropout,
                )
                for _ in range(depth)
            )
            for kind, depth in (("dep", syntactic_depth), ("graph", semantic_depth))
        )
        width = input_width * (2 if syntactic_depth and semantic_depth else 1)
        self.aggregation = BiLSTM(input_width=width, width=lstm_width) if lstm_width else None
        width = lstm_width or width
        self.state_width = width + input_width * phrase_skip
        self.dropout = Dropout(dropout)
        self.crf = CRF(scheme=scheme, learned=crf)
        self.emissions = nn.Linear(width, self.crf.n_tags)
        if n_proposals:
            self.phrase_head = PhraseHead(
                input_width=self.state_width,
                width=phrase_width,
                depth=phrase_depth,
                gated=phrase_gated,
                n_features=len(features["phrase"]),
                n_mention_features=len(features["mention"]),
                dropout=dropout,
            )

    def forward(self, vectors: Tensor, inputs: WordInputs) -> tuple[Tensor, Tensor, Tensor]:
        """Returns the word states, their emissions (words, tags), and the CRF's transitions."""
        if self.document:
            vectors = vectors + self.tags(inputs.tags) + self.features(inputs.features)
        encodings = []
        for layers, edges in ((self.syntactic, inputs.syntactic), (self.semantic, inputs.semantic)):
            nodes = vectors
            for layer in layers:
                nodes = layer(nodes, edges)
            encodings += [nodes] if layers else []
        states = torch.cat(encodings or [vectors], 1)
        if self.aggregation:
            states = self.aggregation(states, inputs.contexts)
        emissions = self.emissions(states := self.dropout(states))
        if self.phrase_skip:
            states = torch.cat([states, self.dropout(vectors)], 1)
        return states, emissions, self.crf.compute_transitions()

    def screen_phrases(self, features: Tensor, marginals: Tensor) -> Tensor:
        """Returns first-pass logits (phrases,) from phrase `features` and pooled `marginals`."""
        return self.phrase_head.screen(torch.cat([features, marginals], 1))[:, 0]

"""A torch network on top of any `tok2vec` layer."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, Optimizer, torch2xp, xp2torch

from ..annotations.array_types import Array
from ..text.batch_words import BatchWords
from .network import Network
from .tok2vec import Encoder, EncoderInputs

if TYPE_CHECKING:
    from torch import Tensor

_LABELLER_WIDTH = 64
# Without its upstream component's output on a Doc, each of these layers returns zeros.
_HAS_UPSTREAM_OUTPUT: dict[str, Callable[[Doc], bool]] = {
    "tok2vec-listener": lambda doc: bool(doc.tensor.size),
    "transformer-listener": lambda doc: getattr(doc._, "trf_data", None) is not None,
}


class WordModel(Model[list[Doc], list[Any]]):
    """A `tok2vec` layer, and the `head` that reads its vectors of the words.

    The built-in encoder reads `BatchWords` directly. Another layer reads the Docs, through thinc.
    A tagger whose training spans had several labels also has a `labeller`.
    """

    def __init__(
        self,
        name: str,
        tok2vec: Model[Any, Any],
        head_kind: str,
        settings: dict[str, Any],
        encoder_learn_share: float = 1.0,
    ) -> None:
        self.head = Network(head_kind, settings)
        self.labeller: Network | None = None
        self.encoder_learn_share = encoder_learn_share
        # Another layer's config, from which a model file can build it.
        self._tok2vec_config: dict[str, Any] | None = None
        super().__init__(
            name, _run_forward, layers=[tok2vec], refs={"tok2vec": tok2vec}, shims=[self.head]
        )

    @property
    def tok2vec(self) -> Any:
        return self.layers[0]

    @property
    def has_builtin_encoder(self) -> bool:
        return isinstance(self.tok2vec, Encoder)

    @property
    def networks(self) -> list[Network]:
        encoder = self.tok2vec.network if self.has_builtin_encoder else None
        return [network for network in (self.head, encoder, self.labeller) if network]

    @property
    def weights_id(self) -> str:
        """An identifier that changes whenever the weights do."""
        return "".join(network.weights_id for network in self.networks)

    @property
    def labels(self) -> dict[str, list[str]]:
        self.head.require_weights()
        return self.head.cfg["labels"]

    def init_weights(
        self, docs: list[Doc], config: dict[str, Any] | None, **from_data: Any
    ) -> None:
        """Initializes random weights. `config` is the model's section of the pipeline config."""
        self._tok2vec_config = config and config["tok2vec"]
        self.tok2vec.initialize(X=docs)
        # A listener gets its width only from the pipeline, and a transformer from its output.
        width = self.tok2vec.maybe_get_dim("nO") or self.tok2vec.predict(docs[:1])[0].shape[1]
        self.head.init_weights(input_width=int(width), **from_data)

    def init_labeller(self, labels: Sequence[str]) -> None:
        """Initializes a labeller of the head's states, or removes it for fewer than 2 `labels`."""
        self._set_labeller(len(labels) > 1)
        if self.labeller:
            width = 2 * self.head.module.state_width
            self.labeller.init_weights(input_width=width, labels=list(labels))

    def _set_labeller(self, is_present: bool) -> None:
        settings = {"hidden_width": _LABELLER_WIDTH}
        self.labeller = Network("labeller", settings) if is_present else None
        self.shims[1:] = [self.labeller] if self.labeller else []

    def init_from_wider(self, wider: "WordModel") -> None:
        """Copies the vocabulary, the labels and a subset of the weights from `wider`."""
        from ..nn.narrowing import copy_narrowed_weights

        self.tok2vec.network.init_weights(**wider.tok2vec.network.cfg)
        self.head.init_weights(**wider.head.cfg | {"input_width": self.tok2vec.get_dim("nO")})
        for source, network in zip(wider.networks, self.networks, strict=True):
            copy_narrowed_weights(source.module, network.module)

    def build_encoder_inputs(self, words: BatchWords) -> EncoderInputs | BatchWords:
        return EncoderInputs.from_words(words) if self.has_builtin_encoder else words

    def encode_words(self, words: BatchWords) -> Array:
        """Returns the vectors of `words`, (words, width)."""
        if self.has_builtin_encoder:
            return self.tok2vec.encode_words(EncoderInputs.from_words(words))
        self._check_listeners(words.docs)
        rows = self._concatenate_docs(self.tok2vec.predict(list(words.docs)))
        return self.ops.to_numpy(rows[words.token_rows])

    def _check_listeners(self, docs: Sequence[Doc]) -> None:
        for layer in self.tok2vec.walk():
            has_output = _HAS_UPSTREAM_OUTPUT.get(layer.name)
            if has_output and not all(has_output(doc) for doc in docs if len(doc)):
                raise ValueError(
                    f"{self.name!r} listens to a {layer.name.removesuffix('-listener')!r} "
                    "component that has not run on this Doc. Load and enable that component, or "
                    "copy its weights into this one with nlp.replace_listeners."
                )

    def encode_for_training(self, inputs: EncoderInputs | BatchWords) -> "Tensor":
        """Encodes the result of `build_encoder_inputs`. Gradients flow into `tok2vec`."""
        if isinstance(inputs, EncoderInputs):
            return self.tok2vec.encode_for_training(inputs)
        per_doc, backprop = self.tok2vec.begin_update(list(inputs.docs))
        rows = self._concatenate_docs(per_doc)
        vectors = xp2torch(rows[inputs.token_rows], requires_grad=True)

        def backprop_gradient(_: "Tensor") -> None:
            gradient: Any = self.ops.alloc2f(*rows.shape)
            gradient[inputs.token_rows] = torch2xp(vectors.grad, ops=self.ops)  # type: ignore[arg-type]
            backprop(self.ops.xp.split(gradient, inputs.doc_token_offsets[1:-1].tolist()))

        vectors.register_post_accumulate_grad_hook(backprop_gradient)
        return vectors

    def _concatenate_docs(self, per_doc: list[Any]) -> Any:
        # A transformer gives an empty Doc the shape (0, 0).
        width = self.head.cfg["input_width"]
        return self.ops.xp.concatenate([array.reshape(len(array), width) for array in per_doc])

    def finish_update(self, optimizer: Optimizer) -> None:
        """Updates the head, and the encoder at `encoder_learn_share` of the learning rate."""
        for network in self.shims:
            network.finish_update(optimizer)
        self.tok2vec.finish_update(partial(optimizer, lr_scale=self.encoder_learn_share))

    def to_parts(self) -> dict[str, Any]:
        parts = {"head": self.head.to_parts()}
        if self.labeller:
            parts["labeller"] = self.labeller.to_parts()
        if self.has_builtin_encoder:
            return parts | {"encoder": self.tok2vec.network.to_parts()}
        layer = {"config": self._tok2vec_config, "weights": self.tok2vec.to_bytes()}
        return parts | {"tok2vec": layer}

    def from_parts(self, parts: dict[str, Any]) -> "WordModel":
        """Loads `parts`, whose architecture overrides the configured one."""
        self.head.from_parts(parts["head"])
        self._set_labeller("labeller" in parts)
        if self.labeller:
            self.labeller.from_parts(parts["labeller"])
        if "encoder" in parts:
            if not self.has_builtin_encoder:
                width = self.head.cfg["input_width"]
                encoder = Encoder(None, width=width, dropout=0.0, word_dropout=0.0)
                self.replace_node(self.tok2vec, encoder)
            self.tok2vec.network.from_parts(parts["encoder"])
            return self
        self._tok2vec_config = parts["tok2vec"]["config"]
        if self.has_builtin_encoder:
            layer = registry.resolve({"layer": self._tok2vec_config})["layer"]
            self.replace_node(self.tok2vec, layer)
        self.tok2vec.from_bytes(parts["tok2vec"]["weights"])
        return self


def _run_forward(model: WordModel, docs: list[Doc], is_train: bool) -> Any:
    return model.tok2vec(docs, is_train)

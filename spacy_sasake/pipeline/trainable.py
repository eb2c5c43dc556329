"""Base class of the trainable components: pretrained weights and the update step."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer

from ..encoder.model import WordModel
from ..runtime.optional_dependencies import require_train_extra
from .batching import annotate_stream
from .model_file import Scorer, SerializableComponent

if TYPE_CHECKING:
    from torch import Tensor

# How many examples `initialize` reads for labels and a vocabulary.
INITIALIZATION_SAMPLE_SIZE = 2000


class TorchPipe(SerializableComponent, TrainablePipe):
    """A component whose model is a torch network over a `tok2vec` layer."""

    def __init__(
        self, vocab: Vocab, model: WordModel, name: str, pretrained: Any, scorer: Scorer | None
    ) -> None:
        super().__init__(name, pretrained, scorer)
        self.vocab, self.model = vocab, model
        if pretrained is True and vocab.lang != "en":
            raise ValueError(
                f"The pretrained {self.factory_name} is for English, but the language is "
                f"{vocab.lang!r}. Use semantic_rank, or train your own with pretrained = false."
            )

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return annotate_stream(self, stream, batch_size, self.predict)

    def build_training_batch(self, examples: Sequence[Example]) -> Any:
        """Returns the input of `compute_loss`. At least one example must contain a word."""
        return examples

    def compute_loss(self, batch: Any) -> "Tensor":
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """`drop` is not used: dropout is a setting of the architecture."""
        require_train_extra()
        self.ensure_loaded()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if has_words(batch := list(examples)):
            loss = self.compute_loss(self.build_training_batch(batch))
            loss.backward()
            losses[self.name] += loss.item()
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._pending_weights_path is None:
            self.model.finish_update(sgd)

    def _init_model(
        self, examples: Sequence[Example], nlp: Language | None, **from_data: Any
    ) -> None:
        config = nlp.config.interpolate()["components"][self.name]["model"] if nlp else None
        self.model.init_weights([example.predicted for example in examples], config, **from_data)

    def _load_pretrained(self, path: Path) -> None:
        configured = [network.architecture for network in self.model.networks]
        super()._load_pretrained(path)
        if self.pretrained is True and configured != [n.architecture for n in self.model.networks]:
            warnings.warn(
                f"{self.name!r} has the architecture of its pretrained weights, and not the one "
                "in its config. To train that one, set pretrained = false.",
                stacklevel=1,
            )

    def _get_parts(self, exclude: Sequence[str]) -> dict[str, Any]:
        return {"model": self.model.to_parts()}

    def _load_parts(self, parts: dict[str, Any]) -> None:
        self.model.from_parts(parts["model"])


def has_words(examples: Iterable[Example]) -> bool:
    return any(not token.text.isspace() for example in examples for token in example.predicted)

"""The `semantic_parser` component, which is also the English analyser."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..analyser.decoding import Analysis, analyse_batch
from ..analyser.labels import collect_labels
from ..annotations.semantics import ROLES_KEY
from ..annotations.syntax import write_missing_syntax
from ..encoder.model import WordModel
from ..phrases.controls import check_choice
from ..runtime.optional_dependencies import require_train_extra
from ..text.batch_words import BatchWords
from .annotator import LAYER_BY_KEY, load_analyser_model, register_analyser, store_analysis
from .trainable import INITIALIZATION_SAMPLE_SIZE, TorchPipe

if TYPE_CHECKING:
    from torch import Tensor


class SemanticParser(TorchPipe):
    """Sets the DM graph and the PropBank roles, unless the Doc has them.

    `set_syntax` also sets missing tags, sentences and parse; `set_roles=False` omits the roles. A
    `deferred` layer is computed on first access. `options` are those of `TorchPipe`.
    """

    factory_name = "semantic_parser"

    def __init__(
        self,
        vocab: Vocab,
        model: WordModel,
        name: str,
        set_syntax: bool,
        set_roles: bool,
        deferred: Sequence[str],
        **options: Any,
    ) -> None:
        super().__init__(vocab, model, name, **options)
        self.set_syntax = set_syntax
        for layer in deferred:
            check_choice("deferred", layer, list(LAYER_BY_KEY))
        enabled = [layer for layer in LAYER_BY_KEY if set_roles or layer != ROLES_KEY]
        self._deferred = [layer for layer in enabled if layer in deferred]
        self._layers = [LAYER_BY_KEY[layer] for layer in enabled if layer not in deferred]

    @property
    def label_data(self) -> dict[str, list[str]] | None:
        self.ensure_loaded()
        return self.model.head.cfg.get("labels")

    def predict(self, docs: Iterable[Doc]) -> list[Analysis]:
        self.ensure_loaded()
        if not (batch := list(docs)):
            return []
        return analyse_batch(self.model, BatchWords(batch, share=True), self._layers)

    def set_annotations(self, docs: Iterable[Doc], analyses: list[Analysis]) -> None:
        labels = self.model.labels
        if self.set_syntax:
            for label in [*labels["tag"], *labels["dep"], "_SP"]:
                self.vocab.strings.add(label)
        for doc, analysis in zip(docs, analyses, strict=True):
            if self.set_syntax and labels["dep"]:
                write_missing_syntax(doc, analysis.syntax)
            store_analysis(doc, analysis, self.model, self._deferred)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
        wider: str | None = None,
    ) -> None:
        """`wider` is the path of a trained analyser, whose weights this one starts from."""
        if self.pretrained:
            self.ensure_loaded()
            return
        require_train_extra()
        if wider:
            self.model.init_from_wider(load_analyser_model(wider))
            return
        examples = list(islice(get_examples(), INITIALIZATION_SAMPLE_SIZE))
        labels = labels or collect_labels(example.reference for example in examples)
        if not labels["graph"] and not labels["role"]:
            raise ValueError(
                f"{self.name!r} has no training data: no training Doc has "
                "doc._.semantic_graph or doc._.semantic_roles."
            )
        self._init_model(examples, nlp, labels=labels)

    def _load_parts(self, parts: dict[str, Any]) -> None:
        super()._load_parts(parts)
        register_analyser(self.model)

    def compute_loss(self, batch: Sequence[Example]) -> "Tensor":
        from ..losses.analyser import compute_analyser_loss

        for example in batch:
            if not np.array_equal(example.x.to_array("ORTH"), example.y.to_array("ORTH")):
                raise ValueError(
                    f"{self.name!r} trains on the tokens of its gold Docs, but the tokenizer "
                    f"split {example.y.text[:60]!r} differently. "
                    "Read the corpus with spacy_sasake.ShuffledCorpus.v1."
                )
        words = BatchWords([example.predicted for example in batch])
        return compute_analyser_loss(self.model, words, [example.reference for example in batch])

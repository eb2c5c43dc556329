"""The `sasake_tagger` component."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import srsly
from spacy.language import Language
from spacy.training import Example
from spacy.util import dot_to_object, minibatch
from spacy.vocab import Vocab

from ..analyser.decoding import Analysis
from ..annotations.array_types import Array
from ..annotations.keyphrases import Keyphrase
from ..annotations.syntax import get_label_indices
from ..encoder.model import WordModel
from ..phrases.analysed_text import AnalysedText
from ..phrases.controls import Controls
from ..phrases.default_list import ListRatios
from ..phrases.gold import align_gold_spans, expand_keyword_forms, get_gold_keywords
from ..phrases.selection import PhraseSelector, ScoredPhrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.optional_dependencies import require_train_extra
from ..runtime.sequence_packing import Chunk
from ..runtime.tag_schemes import TAG_SCHEMES
from ..tagger.corpus_statistics import CorpusStatistics, CorpusUpdate
from ..tagger.decoding import Calibration, Decoder
from ..tagger.features import compute_feature_columns
from ..tagger.inputs import BatchInputs
from ..tagger.passages import PassageSettings
from ..tagger.related_keywords import KeywordSuggester
from ..tagger.span_labels import label_keyphrases
from ..text.batch_words import BatchWords
from .annotator import Annotator, RequiredAnnotations
from .extractor import Extractor, RelatedKeywords
from .scorers import migrate_score_weights
from .trainable import INITIALIZATION_SAMPLE_SIZE, TorchPipe
from .training_data import (
    CORPUS_SUMMARY,
    LANGUAGE_SAMPLE_SIZE,
    GoldSummary,
    check_english,
    format_missing_gold,
    iter_unique_examples,
)

if TYPE_CHECKING:
    from torch import Tensor

    from ..losses.tagger import TrainingBatch

# The architecture setting that makes the network read each annotation layer.
_SETTING_BY_LAYER = {"tag": "document", "dep": "syntactic_depth", "graph": "semantic_depth"}


class SasakeTagger(Extractor, TorchPipe):
    """`cfg` holds the `Calibration` and `PassageSettings`, and is saved with the weights."""

    factory_name = "sasake_tagger"
    extra_controls = ("related",)

    def __init__(
        self,
        vocab: Vocab,
        model: WordModel,
        name: str,
        controls: Controls,
        spans_key: str,
        **options: Any,
    ) -> None:
        super().__init__(vocab, model, name, **options)
        self.language, self.spans_key = vocab.lang, spans_key
        self.annotator = Annotator()
        self.corpus_statistics = CorpusStatistics.create_empty()
        self.suggester: KeywordSuggester | None = None
        self._source_weights: Mapping[str, float] = {}
        self.configure_decoding(Calibration(), PassageSettings(), controls)

    def configure_decoding(
        self, calibration: Calibration, passages: PassageSettings, controls: Controls | None = None
    ) -> None:
        self.calibration, self.passage_settings = calibration, passages
        self.cfg = {"calibration": calibration._asdict(), "passages": passages._asdict()}
        has_phrase_head = bool(self.model.head.settings["n_proposals"])
        self.make_selector = partial(
            PhraseSelector,
            language=self.language,
            apply_quality_rules=has_phrase_head,
            keep_heads=True,
            get_default_length=calibration.choose_list_length if has_phrase_head else len,
            list_ratios=ListRatios(calibration.min_nested_ratio, calibration.min_fill_ratio),
        )
        self.selector = self.make_selector(controls or self.selector.controls)
        self._last_selector = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, list[str]] | None = None,
        corpus: str | None = None,
        source_weights: dict[str, float] | None = None,
    ) -> None:
        """Loads pretrained weights, or builds new ones, and adopts the gold spans' labels.

        `corpus` is a prepared directory with corpus statistics; without it they are computed.
        `source_weights` maps source files to loss weights, which default to 1.
        """
        self._source_weights = source_weights or {}
        self.ensure_loaded()
        summary = srsly.read_json(Path(corpus, CORPUS_SUMMARY)) if corpus else {}
        if (language := summary.get("language", self.language)) != self.language:
            raise ValueError(f"The language of {corpus} is {language!r}. Set nlp.lang to that.")
        examples = list(islice(get_examples(), INITIALIZATION_SAMPLE_SIZE))
        if not self.pretrained:
            self._check_training_sample(examples)
        elif not any(self.spans_key in example.reference.spans for example in examples):
            return
        # A prepared corpus has its labels in `summary`, and may be too large to read here.
        counted = examples if corpus else iter_unique_examples(get_examples, nlp)
        gold = GoldSummary((example.reference for example in counted), self.spans_key)
        if nlp is not None:
            migrate_score_weights(nlp)
            if _has_training_corpus(nlp):
                print(f"{self.name} read {gold}")
        corpus_labels = summary.get("labels", gold.labels)
        if not self.pretrained:
            if labels is None and self.language == "en":
                labels = self.annotator.model.labels
            self._init_weights(examples, nlp, labels or corpus_labels)
            if self.model.head.settings["document"] and corpus:
                parts = srsly.read_msgpack(Path(corpus, "memory"))
                self.corpus_statistics = CorpusStatistics.from_parts(parts)
            elif self.model.head.settings["document"]:
                self.update_corpus_statistics(iter_unique_examples(get_examples, nlp))
        self.set_labels(corpus_labels["span"])

    def _check_training_sample(self, examples: Sequence[Example]) -> None:
        require_train_extra()
        self._check_gold(examples)
        if not any(len(example.reference.spans[self.spans_key]) for example in examples):
            self._raise_missing_gold(examples)
        if self.language == "en":
            docs = [example.reference for example in examples[:LANGUAGE_SAMPLE_SIZE]]
            check_english(docs, "the training data", "Set nlp.lang to their language.")

    def _init_weights(
        self, examples: Sequence[Example], nlp: Language | None, labels: dict[str, list[str]]
    ) -> None:
        self.corpus_statistics, self.suggester = CorpusStatistics.create_empty(), None
        self.configure_decoding(Calibration(), PassageSettings())
        features = self._get_feature_names(max(examples, key=len))
        kinds = [*_SETTING_BY_LAYER, *["pos"] * (self.language != "en" and "pos" in labels)]
        layer_labels = {kind: labels[kind] for kind in kinds}
        self._init_model(examples, nlp, labels=layer_labels, features=features)
        self.model.init_labeller(())

    @property
    def labels(self) -> tuple[str, ...]:
        """The span labels that the tagger assigns: none, or at least two."""
        # No `ensure_loaded`: `nlp.meta` reads this before a saved pipeline's weights are loaded.
        return tuple(self.model.labeller.cfg["labels"]) if self.model.labeller else ()

    def set_labels(self, labels: Sequence[str]) -> None:
        """Prepares to train on spans with `labels`. Keeps a labeller that has all of them."""
        self.ensure_loaded()
        if not (labels and set(labels).issubset(self.labels)):
            self.model.init_labeller(labels)

    def _get_feature_names(self, example: Example) -> dict[str, list[str]]:
        """Returns all feature names by kind: a new model uses every feature."""
        words = BatchWords([example.predicted])
        text = AnalysedText(words, [np.zeros((len(example.predicted), 5), np.int64)], self.language)
        paper = PhraseStatistics(text, np.diff(words.doc_word_offsets))
        columns = compute_feature_columns(paper, self.corpus_statistics.lookup_features(paper))
        return {kind: list(by_name) for kind, by_name in columns.items()}

    def update_corpus_statistics(self, examples: Iterable[Example]) -> None:
        """Adds the `examples` that are not yet indexed to the counts and the paper index."""
        self.ensure_loaded()
        self.corpus_statistics = self.corpus_statistics.add_papers(
            update for batch in minibatch(examples, 64) for update in self._iter_updates(batch)
        )

    def _iter_updates(self, examples: list[Example]) -> Iterator[CorpusUpdate]:
        text, _ = self._analyse_examples(examples)
        papers = PhraseStatistics(text, np.diff(text.words.doc_word_offsets))
        keywords = list(map(self._get_keyword_forms, examples))
        is_known = self.corpus_statistics.contains_papers(papers, keywords)
        if not is_known.any():
            term_bits = self.corpus_statistics.paper_index.settings.term_bits
            yield CorpusUpdate.from_papers(papers, keywords, term_bits)
        elif not is_known.all():
            yield from self._iter_updates([examples[i] for i in np.flatnonzero(~is_known)])

    def _analyse_examples(self, examples: Sequence[Example]) -> tuple[AnalysedText, list[Analysis]]:
        docs = [example.predicted for example in examples]
        text, annotation = self._analyse_batch(BatchWords(docs))
        annotation.store_analyses(docs)
        return text, annotation.analyses

    def build_training_batch(self, examples: Sequence[Example]) -> "TrainingBatch":
        from ..losses.tagger import LabelledSpans, TrainingBatch, build_targets

        self._check_gold(examples)
        text, analyses = self._analyse_examples(examples)
        words = text.words
        passages = PhraseStatistics(text, self.passage_settings.compute_lengths(text))
        passage_examples = [examples[i] for i in words.doc_ids[passages.group_lengths.cumsum() - 1]]
        # Seeded by the batch, so that every process builds the same training batch.
        rng = np.random.default_rng(zlib.crc32(words.type_ids.tobytes()))
        keywords = list(map(self._get_keyword_forms, passage_examples))
        features = self.corpus_statistics.lookup_training_features(passages, keywords, rng)
        graphs = [analysis.graph for analysis in analyses]
        whole_batch = Chunk(
            slice(0, len(passage_examples)), slice(0, len(text)), passages.group_lengths
        )
        gold = [example.reference.spans[self.spans_key] for example in examples]
        starts, ends, label_ids = align_gold_spans(words, gold)
        label_indices = get_label_indices(label_ids, self.labels)
        return TrainingBatch(
            self.model.build_encoder_inputs(words),  # type: ignore[arg-type]
            BatchInputs(self.model.head, passages, graphs, features).slice_chunk(whole_batch),
            *build_targets(passages, TAG_SCHEMES[self.model.head.settings["scheme"]], starts, ends),
            [eg.y.spans[self.spans_key].attrs.get("source", "") for eg in passage_examples],
            LabelledSpans(*(array[label_indices >= 0] for array in (starts, ends, label_indices))),
        )

    def compute_loss(self, batch: "TrainingBatch") -> "Tensor":
        from ..losses.tagger import compute_tagger_loss

        return compute_tagger_loss(self.model, batch, self.get_passage_weights(batch))

    def get_passage_weights(self, batch: "TrainingBatch") -> Array:
        """Returns the (passages,) loss weights that `source_weights` gives `batch`."""
        return np.array([self._source_weights.get(source, 1.0) for source in batch.sources])

    def _get_keyword_forms(self, example: Example) -> list[str]:
        return expand_keyword_forms(get_gold_keywords(example.reference, self.spans_key))

    def _check_gold(self, examples: Sequence[Example]) -> None:
        if unannotated := [eg for eg in examples if self.spans_key not in eg.reference.spans]:
            self._raise_missing_gold(unannotated)

    def _raise_missing_gold(self, examples: Sequence[Example]) -> None:
        keys = (key for example in examples for key in example.reference.spans)
        message = format_missing_gold(self.spans_key, keys, f"components.{self.name}.spans_key")
        raise ValueError(f"{self.name!r} cannot train on reference Docs that have {message}")

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return super().score(examples, **{"spans_key": self.spans_key, **options})

    def _get_required_annotations(self) -> RequiredAnnotations:
        """Requires the layers that the training Docs had. Only English ones need known labels."""
        labels, settings = self.model.labels, self.model.head.settings
        layers: dict[str, Sequence[str] | None] = {"pos": None} if labels.get("pos", True) else {}
        layers["sentences"] = None
        for layer, setting in _SETTING_BY_LAYER.items():
            if settings[setting] and labels[layer]:
                layers[layer] = labels[layer] if self.language == "en" else None
        return RequiredAnnotations(layers, optional=["sentences", "graph"])

    def _score_phrases(
        self, text: AnalysedText, analyses: Sequence[Analysis], controls: Controls
    ) -> ScoredPhrases:
        decoder = self._build_decoder(text, analyses)
        if not self.model.head.settings["n_proposals"]:
            scored = decoder.decode_tagged_phrases()
        else:
            scored = decoder.decode_ranked_phrases(
                self.calibration, self.passage_settings, self.corpus_statistics.counts
            )
        return scored._replace(word_states=decoder.compute_word_states()) if self.labels else scored

    def _select_keyphrases(
        self, scored: ScoredPhrases, selector: PhraseSelector
    ) -> list[list[Keyphrase]]:
        lists = selector.select_keyphrases(scored)
        if self.model.labeller is None or scored.word_states is None:
            return lists
        return label_keyphrases(self.model.labeller, scored.text.words, scored.word_states, lists)

    def _suggest_keywords(self, scored: ScoredPhrases, controls: Controls) -> list[RelatedKeywords]:
        if self.suggester is None:
            raise ValueError(
                f"The weights of {self.name!r} cannot suggest related keywords. The bundled ones "
                "can, and so can those that were fine-tuned from them or made by the project."
            )
        assert scored.passages is not None
        return self.suggester.suggest_keywords(
            scored.passages, self.corpus_statistics, controls.related
        )

    def predict_word_probabilities(self, words: BatchWords) -> Array:
        """Returns (words,) probabilities of being inside a keyphrase, from the tagging layer."""
        text, annotation = self._analyse_batch(words)
        return self._build_decoder(text, annotation.analyses).compute_word_probabilities()

    def _build_decoder(self, text: AnalysedText, analyses: Sequence[Analysis]) -> Decoder:
        passages = PhraseStatistics(text, self.passage_settings.compute_lengths(text))
        graphs = [analysis.graph for analysis in analyses]
        vectors = self.model.encode_words(text.words)
        features = self.corpus_statistics.lookup_features(passages)
        inputs = BatchInputs(self.model.head, passages, graphs, features)
        return Decoder(self.model.head, passages, vectors, inputs)

    def _get_parts(self, exclude: Sequence[str]) -> dict[str, Any]:
        return {
            **TorchPipe._get_parts(self, exclude),
            **self._get_analyser_parts(exclude),
            "settings": self.cfg,
            "memory": self.corpus_statistics.to_parts(),
            "suggester": self.suggester and self.suggester.to_parts(),
        }

    def _load_parts(self, parts: dict[str, Any]) -> None:
        TorchPipe._load_parts(self, parts)
        settings = parts["settings"]
        self.configure_decoding(
            Calibration(**settings["calibration"]), PassageSettings(**settings["passages"])
        )
        self.corpus_statistics = CorpusStatistics.from_parts(parts["memory"])
        self.suggester = parts["suggester"] and KeywordSuggester.from_parts(parts["suggester"])
        self.annotator = Annotator(parts["analyser"])


def _has_training_corpus(nlp: Language) -> bool:
    """Whether `nlp` is from a training config, as in `spacy train` and `spacy debug data`."""
    config = nlp.config.interpolate()
    return bool(dot_to_object(config, config["training"]["train_corpus"]).get("path", True))

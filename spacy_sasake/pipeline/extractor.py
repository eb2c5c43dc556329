"""Base class of the extractor components: runs analysis, scoring and selection on Docs."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, ClassVar, NamedTuple

from spacy.tokens import Doc
from spacy.training import Example

from ..analyser.decoding import Analysis
from ..annotations.keyphrases import Keyphrase, write_keyphrases
from ..lang.english_check import NotEnglishWarning, find_skip_reasons
from ..phrases.analysed_text import AnalysedText
from ..phrases.controls import Controls
from ..phrases.selection import PhraseSelector, ScoredPhrases
from ..text.batch_words import BatchWords
from .annotator import Annotator, BatchAnnotation, RequiredAnnotations
from .batching import annotate_stream
from .model_file import SerializableComponent

RelatedKeywords = list[tuple[str, float]]

_is_skip_warning_enabled = ContextVar("is_skip_warning_enabled", default=True)


@contextmanager
def suppress_skip_warnings() -> Iterator[None]:
    """Disables `NotEnglishWarning` in this thread; `catch_warnings` would affect all threads."""
    token = _is_skip_warning_enabled.set(False)
    try:
        yield
    finally:
        _is_skip_warning_enabled.reset(token)


class ExtractionResult(NamedTuple):
    """The keyphrases and related keywords of one Doc, or the reason why it was skipped."""

    keyphrases: Sequence[Keyphrase] = ()
    related: RelatedKeywords | None = None
    skip_reason: str | None = None


class BatchExtraction(NamedTuple):
    results: list[ExtractionResult]
    annotation: BatchAnnotation


class Extractor(SerializableComponent):
    """Scores the phrases of each Doc and writes the selected ones to `doc.spans[name]`.

    `__call__` and `pipe` accept per-call controls from spaCy's `component_cfg`.
    """

    # The controls that the subclass accepts in addition to the common ones.
    extra_controls: ClassVar[Sequence[str]]

    language: str
    make_selector: Callable[[Controls], PhraseSelector]
    selector: PhraseSelector
    annotator: Annotator
    _last_selector: PhraseSelector | None = None

    def _get_required_annotations(self) -> RequiredAnnotations:
        raise NotImplementedError

    def _score_phrases(
        self, text: AnalysedText, analyses: Sequence[Analysis], controls: Controls
    ) -> ScoredPhrases:
        raise NotImplementedError

    def _select_keyphrases(
        self, scored: ScoredPhrases, selector: PhraseSelector
    ) -> list[list[Keyphrase]]:
        return selector.select_keyphrases(scored)

    def _suggest_keywords(self, scored: ScoredPhrases, controls: Controls) -> list[RelatedKeywords]:
        """Returns up to `controls.related` absent keywords for each Doc, best first."""
        raise NotImplementedError

    # `nlp.pipe` writes `batch_size` into the user's `component_cfg`, which they may use again.
    def __call__(self, doc: Doc, *, batch_size: int | None = None, **controls: Any) -> Doc:
        self.set_annotations([doc], self.predict([doc], self._get_selector(controls)))
        return doc

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 128, **controls: Any
    ) -> Iterator[Doc]:
        predict = partial(self.predict, selector=self._get_selector(controls))
        return annotate_stream(self, stream, batch_size, predict)

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        return super().score(examples, **{"component": self.name, **options})  # type: ignore[misc]

    def predict(
        self, docs: Iterable[Doc], selector: PhraseSelector | None = None
    ) -> BatchExtraction:
        batch = list(docs)
        if not batch:
            return BatchExtraction([], BatchAnnotation([], {}))
        selector = selector or self._get_selector({})
        controls = selector.controls
        text, annotation = self._analyse_batch(BatchWords(batch))
        if not len(text):
            return BatchExtraction([ExtractionResult()] * len(batch), annotation)
        scored = self._score_phrases(text, annotation.analyses, controls)
        related: Sequence[RelatedKeywords | None] = [None] * len(batch)
        if controls.related:
            related = self._suggest_keywords(scored, controls)
        results = list(map(ExtractionResult, self._select_keyphrases(scored, selector), related))
        skip_reasons = find_skip_reasons(text.words) if self.language == "en" else []
        for index, skip_reason in enumerate(skip_reasons):
            if skip_reason:
                results[index] = ExtractionResult(skip_reason=skip_reason)
        return BatchExtraction(results, annotation)

    def set_annotations(self, docs: Iterable[Doc], extraction: BatchExtraction) -> None:
        batch = list(docs)
        extraction.annotation.store_analyses(batch)
        for doc, (keyphrases, related, skip_reason) in zip(batch, extraction.results, strict=True):
            write_keyphrases(doc, self.name, keyphrases, related=related, skip_reason=skip_reason)
            if skip_reason and _is_skip_warning_enabled.get():
                warnings.warn(skip_reason, NotEnglishWarning, stacklevel=1)

    def _get_selector(self, overrides: dict[str, Any]) -> PhraseSelector:
        self.ensure_loaded()
        if not overrides:
            return self.selector
        controls = self.selector.controls.apply_overrides(overrides, self.extra_controls)
        # Cached, so that repeated calls hash `vocabulary` once. The local is for thread safety.
        selector = self._last_selector
        if selector is None or selector.controls != controls:
            selector = self._last_selector = self.make_selector(controls)
        return selector

    def _analyse_batch(self, words: BatchWords) -> tuple[AnalysedText, BatchAnnotation]:
        self.ensure_loaded()
        annotation = self.annotator.complete_annotations(
            words, self._get_required_annotations(), language=self.language, name=self.name
        )
        syntax = [analysis.syntax for analysis in annotation.analyses]
        return AnalysedText(words, syntax, self.language), annotation

    def _get_analyser_parts(self, exclude: Sequence[str]) -> dict[str, Any]:
        is_saved = self.language == "en" and "analyser" not in exclude
        return {"analyser": self.annotator.to_parts() if is_saved else None}
